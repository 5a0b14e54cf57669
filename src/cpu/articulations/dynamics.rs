//! The articulated-body algorithm, for impulses. The CPU reference of `shaders/articulations/dynamics.wgsl`, which has
//! the equations.

use glam::Vec3A;

use super::{Articulation, Link, Spatial, SpatialMatrix};
use crate::constants::{LinkFlags, MIN_JOINT_INERTIA};
use crate::layout::JointLaw;

/// Where a factorisation takes each joint's law from.
#[derive(Clone, Copy)]
pub(super) enum Laws {
    /// Only armatures act, as they do in an instant.
    Armatures,
    Guessed,
    /// Each joint's regime has been updated.
    Renewed,
    Kept,
}

impl Link {
    /// D = Sᵀ I S + gain.
    fn diagonal(&self) -> f32 {
        self.axis_inertia + self.law.gain
    }

    /// The impulse that the link needs in order to follow its bias acceleration for a substep.
    fn bias_impulse(&self, h: f32) -> Spatial {
        (self.momentum_of(self.bias) + Spatial::new(self.spin.cross(self.moments * self.spin), Vec3A::ZERO)) * h
    }
}

impl Articulation<'_> {
    /// A link and its parent, which comes before it.
    fn with_parent(&mut self, index: usize) -> (&mut Link, &mut Link) {
        let (earlier, later) = self.links.split_at_mut(index);
        let parent = later[0].parent;
        (&mut later[0], &mut earlier[parent])
    }

    /// Finds the articulated inertias, from the leaves to the root.
    pub(super) fn factor(&mut self, laws: Laws) {
        let params = self.params;
        self.links
            .iter_mut()
            .for_each(|link| (link.inertia, link.split_count) = (link.own_inertia(), link.contact_count));
        for index in (1..self.links.len()).rev() {
            let (link, parent) = self.with_parent(index);
            link.axis_momentum = link.inertia * link.axis;
            let (SpatialMatrix { angular, linear, .. }, axis) = (link.inertia, link.axis);
            let trace = |matrix: glam::Mat3A| matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
            let scale = trace(angular) * axis.angular.length_squared() + trace(linear) * axis.linear.length_squared();
            link.axis_inertia = axis.dot(link.axis_momentum).max(MIN_JOINT_INERTIA * scale);
            match laws {
                Laws::Armatures => {
                    link.law = JointLaw { gain: link.transmission.params.armature, ..JointLaw::default() }
                }
                Laws::Guessed | Laws::Renewed => link.renew_law(matches!(laws, Laws::Guessed), params),
                Laws::Kept => {}
            }
            let passed = link.inertia.plus_outer(link.axis_momentum, link.axis_momentum * -link.diagonal().recip());
            parent.inertia = parent.inertia + passed.inertia_at_parent(link.offset);
            parent.split_count += link.split_count.min(1);
        }
    }

    /// Passes the pending impulses and the joints' residuals through the tree, and changes every velocity by them.
    pub(super) fn propagate(&mut self) {
        for index in (1..self.links.len()).rev() {
            let (link, parent) = self.with_parent(index);
            let taken = (link.law.residual + link.axis.dot(link.pending)) / link.diagonal();
            parent.pending += (link.pending - link.axis_momentum * taken).at_parent(link.offset);
        }
        // From here on, `pending` has the change of velocity of each link that has been visited.
        let root = &mut self.links[0];
        root.pending =
            if root.is(LinkFlags::HAS_MASS) { root.inertia.inverse() * root.pending } else { Spatial::default() };
        root.velocity += root.pending;
        let keeps_reactions = self.is_last_substep;
        for index in 1..self.links.len() {
            let (link, parent) = self.with_parent(index);
            let carried = parent.pending.at_child(link.offset);
            let load = link.axis.dot(link.pending) - link.axis_momentum.dot(carried);
            let gained = (link.law.residual + load) / link.diagonal();
            let change = carried + link.axis * gained;
            if keeps_reactions {
                link.reaction += link.inertia * change - link.pending;
            }
            link.speed += gained;
            link.impulse += link.axis_inertia * gained - load;
            link.velocity += change;
            (link.pending, link.law.residual) = (change, 0.0);
        }
        self.links.iter_mut().for_each(|link| link.pending = Spatial::default());
    }

    /// Finds the responses of the links that lead to contacts, from the root to the leaves.
    pub(super) fn find_responses(&mut self) {
        let root = &mut self.links[0];
        if root.is(LinkFlags::HAS_MASS) && root.split_count > 0 {
            root.response = root.inertia.inverse() * root.split_count as f32;
        }
        for index in 1..self.links.len() {
            let (link, parent) = self.with_parent(index);
            if link.split_count > 0 {
                let (carried, share) =
                    (parent.response.response_at_child(link.offset), link.axis_momentum * link.diagonal().recip());
                let felt = carried * share;
                let column = link.axis * (0.5 * (share.dot(felt) + link.diagonal().recip())) - felt;
                link.response =
                    carried.plus_outer(column, link.axis).plus_outer(link.axis, column) * link.split_count as f32;
            }
        }
    }

    /// Makes the pending impulses allow for the centrifugal, Coriolis and gyroscopic terms. `replaces` takes back an
    /// earlier estimate, and `is_half` is for either end of an interval.
    pub(super) fn add_bias(&mut self, replaces: bool, is_half: bool) {
        let h = self.params.substep * if is_half { 0.5 } else { 1.0 };
        let weight = if replaces && !is_half { 0.5 } else { 0.0 };
        let update = |link: &mut Link, spin: Vec3A, bias: Spatial| {
            let before = if replaces { link.bias_impulse(h) } else { Spatial::default() };
            (link.spin, link.bias) = (spin, bias);
            link.pending += before - link.bias_impulse(h);
        };
        let root = &mut self.links[0];
        update(root, root.velocity.angular + (self.start_spin - root.velocity.angular) * weight, Spatial::default());
        for index in 1..self.links.len() {
            let (link, parent) = self.with_parent(index);
            let relative = link.axis * (link.speed + (link.start_speed - link.speed) * weight);
            let spin = parent.spin + relative.angular;
            let linear =
                parent.spin.cross(parent.spin.cross(link.offset) + relative.linear) + spin.cross(relative.linear);
            update(
                link,
                spin,
                parent.bias.at_child(link.offset) + Spatial::new(parent.spin.cross(relative.angular), linear),
            );
        }
    }
}
