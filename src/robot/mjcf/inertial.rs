//! A body's `<inertial>`, and the compiler's corrections to masses.

use glam::{DMat3, DVec3};

use super::compiler::Compiler;
use crate::model::Result;
use crate::model::geometry::principal_axes;
use crate::robot::description::Link;
use crate::robot::mass::Mass;
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

impl Compiler {
    pub fn inertial(&self, element: &Element) -> Result<Mass> {
        let mass = element.not_negative("mass")?.ok_or_else(|| element.missing("mass"))?;
        let [xx, yy, zz] = element.numbers("diaginertia")?.unwrap_or_default();
        let entries = element.numbers("fullinertia")?.unwrap_or([xx, yy, zz, 0.0, 0.0, 0.0]);
        Ok(Mass::of_entries(mass, entries).placed(self.pose(element)?))
    }

    /// Applies `boundmass`, `boundinertia`, `balanceinertia` and `settotalmass`.
    pub fn correct_masses(&self, links: &mut [Link]) {
        for Link { mass, .. } in links.iter_mut() {
            let (axes, given) = principal_axes(mass.tensor);
            let mut moments = given.max(DVec3::splat(self.least_inertia));
            if self.balances_inertia && 2.0 * moments.max_element() > moments.element_sum() {
                moments = DVec3::splat(moments.element_sum() / 3.0);
            }
            if moments != given {
                mass.tensor = Mass { tensor: DMat3::from_diagonal(moments), ..*mass }.placed(Pose::turn(axes)).tensor;
            }
            mass.mass = mass.mass.max(self.least_mass);
        }
        let total: f64 = links.iter().map(|link| link.mass.mass).sum();
        if self.total_mass > 0.0 && total > 0.0 {
            links.iter_mut().for_each(|link| link.mass = link.mass.scaled(self.total_mass / total));
        }
    }
}
