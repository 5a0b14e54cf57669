//! The inertia that a joint feels while all others are free, from which MuJoCo works out a `dampratio`.

use glam::DVec3;

use crate::model::JointKind;
use crate::robot::description::{Description, Mount, WORLD};
use crate::robot::pose::Pose;

/// The cost is cubic in a tree's degrees of freedom.
pub(super) const MAX_FREEDOMS: usize = 200;

/// One degree of freedom, as the motion that a unit of its speed gives.
struct Freedom {
    angular: DVec3,
    /// The velocity at the world's origin.
    linear: DVec3,
    armature: f64,
}

impl Freedom {
    fn new(is_slider: bool, frame: Pose, anchor: DVec3, axis: DVec3, armature: f32) -> Self {
        let axis = frame.rotation * axis;
        let (angular, linear) = if is_slider { (DVec3::ZERO, axis) } else { (axis, frame.point(anchor).cross(axis)) };
        Self { angular, linear, armature: armature.into() }
    }
}

/// The reciprocal of the joint's diagonal entry in the inverse mass matrix, in the pose that the file gives. It is
/// `None` if the joint's tree has too many degrees of freedom.
pub(super) fn effective_inertia(description: &Description, joint: usize) -> Option<f64> {
    let (links, poses) = (&description.links, description.link_poses(|index| description.joints[index].reference));
    let root_of = |link| {
        std::iter::successors(Some(link), |&link: &usize| Some(links[link].parent).filter(|&up| up != WORLD)).last()
    };
    let root = root_of(links.iter().position(|link| link.joints().contains(&joint))?)?;
    let tree = root..(root + 1..links.len()).find(|&link| links[link].parent == WORLD).unwrap_or(links.len());

    // Each link's chain lists the freedoms that move it.
    let (mut freedoms, mut chains, mut own) = (Vec::new(), vec![Vec::new(); links.len()], 0);
    for index in tree.clone() {
        let (link, frame, first) = (&links[index], poses[index], freedoms.len());
        for is_slider in [true, false].into_iter().filter(|_| link.mount == Mount::Free) {
            freedoms.extend(DVec3::AXES.map(|axis| Freedom::new(is_slider, frame, DVec3::ZERO, axis, 0.0)));
        }
        for &other in link.joints() {
            let (described, kind) = (&description.joints[other], description.joints[other].joint.kind);
            own = if other == joint { freedoms.len() } else { own };
            let axes = if kind == JointKind::Ball { &DVec3::AXES[..] } else { std::slice::from_ref(&described.axis) };
            let (is_slider, armature) = (kind == JointKind::Slider, described.joint.passive.armature);
            freedoms.extend(axes.iter().map(|&axis| Freedom::new(is_slider, frame, described.anchor, axis, armature)));
        }
        if freedoms.len() > MAX_FREEDOMS {
            return None;
        }
        chains[index] = chains[link.parent].iter().copied().chain(first..freedoms.len()).collect();
    }

    let mut matrix = vec![vec![0.0; freedoms.len()]; freedoms.len()];
    freedoms.iter().enumerate().for_each(|(index, freedom)| matrix[index][index] = freedom.armature);
    for index in tree {
        let mass = links[index].mass.placed(poses[index]);
        let velocity = |freedom: &Freedom| freedom.linear + freedom.angular.cross(mass.centre);
        for &row in &chains[index] {
            for &column in &chains[index] {
                let (one, other) = (&freedoms[row], &freedoms[column]);
                matrix[row][column] +=
                    mass.mass * velocity(one).dot(velocity(other)) + one.angular.dot(mass.tensor * other.angular);
            }
        }
    }
    Some(schur_complement(matrix, own))
}

/// What Gaussian elimination of every other unknown leaves of one diagonal entry.
fn schur_complement(mut matrix: Vec<Vec<f64>>, kept: usize) -> f64 {
    for pivot in (0..matrix.len()).filter(|&pivot| pivot != kept) {
        let pivot_row = std::mem::take(&mut matrix[pivot]);
        for row in matrix.iter_mut().filter(|row| !row.is_empty() && pivot_row[pivot] > 0.0) {
            let factor = row[pivot] / pivot_row[pivot];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    matrix[kept][kept].max(0.0)
}
