//! Triangulates polygonal faces.

use glam::DVec3;

use super::Soup;

impl Soup {
    /// Adds a face as a fan, or by ear clipping if it is concave. The corners must be in range.
    pub(super) fn add_face(&mut self, corners: &[u32]) {
        let point = |place: usize| self.vertices[corners[place % corners.len()] as usize];
        let fan = (2..corners.len()).map(|last| [0, last - 1, last]);
        let area = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
        let normal = fan.clone().map(area).sum::<DVec3>().normalize_or(DVec3::Y);
        let mut triangles = Vec::from_iter(fan);
        // A fan would cover the notches of a concave face.
        if triangles.iter().any(|&triangle| area(triangle).dot(normal) < 0.0) {
            let (u, v) = normal.any_orthonormal_pair();
            let (flat, mut cut) =
                ((0..corners.len()).map(|place| [point(place).dot(u), point(place).dot(v)]), Vec::new());
            earcut::Earcut::new().earcut(flat, &[] as &[usize], &mut cut);
            let outward =
                |&[a, b, c]: &[usize; 3]| if area([a, b, c]).dot(normal) < 0.0 { [c, b, a] } else { [a, b, c] };
            triangles = cut.as_chunks().0.iter().map(outward).collect();
        }
        self.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|place| corners[place])));
    }
}
