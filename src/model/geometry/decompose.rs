//! The solid that a mesh encloses, as convex parts.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use super::mass::Moments;
use super::{Geometry, Hull, Mesh, Pieces, Prepared};
use crate::model::{Error, Result};

/// A mesh that fills this share of its hull is taken as that hull.
const NEARLY_CONVEX: f64 = 0.99;
/// The share by which a closed mesh's volume may depend on where it is measured from.
const CLOSED: f64 = 1e-3;
/// Decomposing is slow, so a mesh with more concave shells than this is decomposed as a whole.
const MOST_CONCAVE_SHELLS: usize = 8;
/// V-HACD's measure of the volume that a part's hull may add.
const CONCAVITY: f32 = 0.002;
const MOST_HULLS: u32 = 64;

impl Mesh {
    /// It must be clean. The mass is that of the mesh itself if it is closed, and otherwise that of the parts.
    pub fn solid(&self) -> Result<Geometry> {
        let no_volume = |_| {
            let advice = "a dynamic body or a sensor needs one; give it a thickness, or make it static or kinematic";
            Error::invalid("vertices", format!("the mesh encloses no volume, and {advice}"))
        };
        let whole = Geometry::of_hull(Hull::around(&self.vertices).map_err(no_volume)?);
        let shells = self.mended_shells();
        let mended = Self::joined(&shells);
        if shells.is_empty() || mended.fills(&whole) {
            return Ok(whole);
        }
        let (mut hulls, mut concave) = (Vec::new(), Vec::new());
        for shell in shells {
            match Hull::around(&shell.vertices).map(Geometry::of_hull) {
                Ok(hull) if shell.fills(&hull) => hulls.push(hull),
                _ => concave.push(shell),
            }
        }
        // Shells that are open may be the faces of one solid, a little apart.
        if concave.len() > MOST_CONCAVE_SHELLS || concave.iter().any(|shell| shell.mass().is_none()) {
            (hulls, concave) = (Vec::new(), vec![mended.clone()]);
        }
        for shell in &concave {
            hulls.extend(shell.convex_parts()?);
        }
        let mass = mended.mass();
        if hulls.is_empty() || (hulls.len() == 1 && mass.is_none()) {
            return Ok(whole);
        }
        let mut pieces = Pieces::default();
        for hull in hulls {
            pieces.add(&Prepared::from(Arc::new(hull)), DVec3::ZERO, DQuat::IDENTITY)?;
        }
        pieces.masses = mass.map_or(pieces.masses, |mass| vec![mass]);
        pieces.assemble()
    }

    fn joined(shells: &[Self]) -> Self {
        let mut whole = Self::default();
        shells.iter().for_each(|shell| whole.append(shell.vertices.iter().copied(), shell.triangles.iter().copied()));
        whole
    }

    /// Whether it has a mass of its own, once its small flaws are mended.
    pub fn is_closed(&self) -> bool {
        self.cleaned().is_ok_and(|clean| Self::joined(&clean.mended_shells()).mass().is_some())
    }

    /// `None` if it is open, or not wound alike. Its tetrahedra then add up to another solid from another apex. Unlike
    /// a count of edges, this test passes T-junctions and hairline cracks.
    fn mass(&self) -> Option<Moments> {
        let [low, high] = self.bounds().map(DVec3::from);
        let from = |shares: [f64; 3]| Moments::within(self.corners(), low + (high - low) * DVec3::from(shares));
        let (moments, size) = (from([0.5; 3]), low.distance(high));
        let agrees = |other: Moments| {
            (other.volume - moments.volume).abs() < CLOSED * moments.volume
                && other.centre().distance(moments.centre()) < CLOSED * size
        };
        let is_closed = [[1.0, 0.4, 0.3], [0.2, 1.0, 0.6], [0.7, 0.1, 1.0]].map(from).into_iter().all(agrees);
        (is_closed && moments.principal().1.min_element() > 0.0).then_some(moments)
    }

    fn fills(&self, hull: &Geometry) -> bool {
        self.mass().is_some_and(|mass| mass.volume >= NEARLY_CONVEX * f64::from(hull.measures.volume))
    }

    /// By parry's V-HACD, which works on voxels and is given the mesh at unit size.
    fn convex_parts(&self) -> Result<Vec<Geometry>> {
        let [low, high] = self.bounds();
        let size = (high - low).max_element();
        let points =
            Vec::from_iter(self.vertices.iter().map(|vertex| Vector::from(((vertex - low) / size).to_array())));
        let decomposed = std::panic::catch_unwind(|| {
            let parameters =
                VHACDParameters { concavity: CONCAVITY, max_convex_hulls: MOST_HULLS, ..Default::default() };
            let parts = VHACD::decompose(&parameters, &points, &self.triangles, true);
            (parts.compute_primitive_intersections(&points, &self.triangles), parts.compute_convex_hulls(1))
        });
        let advice = "the mesh cannot be split into convex parts; use a hull or a compound";
        let (surfaces, voxel_hulls) = decomposed.map_err(|_| Error::invalid("triangles", advice))?;
        let hull = |points: &[Vector]| {
            Hull::around(&Vec::from_iter(points.iter().map(|point| low + size * Vec3::from(point.to_array())))).ok()
        };
        // The flat wall of an open mesh gets the thickness of its voxels.
        let hulls = surfaces.iter().zip(&voxel_hulls).filter_map(|(surface, (voxels, _))| {
            hull(surface).or_else(|| self.mass().is_none().then(|| hull(voxels))?)
        });
        Ok(hulls.map(Geometry::of_hull).collect())
    }
}
