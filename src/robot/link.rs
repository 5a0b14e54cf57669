//! A link of a model, as its file describes it.

use glam::{DMat3, DVec3, Quat};

use super::mass::Mass;

/// A link of a URDF file or a body of an MJCF file. Links that are welded together share one body.
#[derive(Clone, Debug)]
pub struct ModelLink {
    pub(crate) name: String,
    pub(crate) body: usize,
    /// The link's frame in that body's own frame.
    pub(crate) frame: (DVec3, Quat),
    pub(super) mass: Mass,
}

impl ModelLink {
    /// Its name in the file. An MJCF body that has none is `body` and its number, as in `body3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The index of its body among the model's.
    pub fn body(&self) -> usize {
        self.body
    }

    /// The position and the rotation of the link's frame in that of its body.
    pub fn frame(&self) -> (DVec3, Quat) {
        self.frame
    }

    /// The link's own mass in kg, without the links that are welded to it.
    pub fn mass(&self) -> f64 {
        self.mass.mass
    }

    /// The centre of that mass, in the link's frame.
    #[doc(alias = "center_of_mass")]
    pub fn centre_of_mass(&self) -> DVec3 {
        self.mass.centre
    }

    /// The inertia tensor about that centre, in the link's axes and in kg·m².
    pub fn inertia(&self) -> DMat3 {
        self.mass.tensor
    }
}
