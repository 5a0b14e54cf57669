//! Reading and changing the mass, the inertia, the gravity scale and the damping of bodies.

use glam::Vec3;

use super::World;
use super::edits::check_mass;
use super::handles::Entry;
use crate::layout::{Dynamics, Edit, Features, Shapes};
use crate::model::{
    BodyHandle, BodyType, Inertia, MASSES, Result, check_damping, check_gravity_scale, check_moments, check_within,
};

/// Mass, inertia, gravity scale and damping. The setters are [edits](#edits), and the getters never wait. A body that
/// is not dynamic keeps its values for when it becomes so.
impl World {
    /// A body's mass, in kg. A plane, or a mesh that was inserted as a surface, has none.
    pub fn mass(&self, body: BodyHandle) -> Result<f32> {
        self.solid(body).map(|entry| entry.dynamics.inverse_mass.recip())
    }

    /// A body's centre of mass, principal axes and principal moments.
    pub fn inertia(&self, body: BodyHandle) -> Result<Inertia> {
        let entry = self.solid(body)?;
        let frame = entry.frame().unwrap_or_default();
        Ok(Inertia {
            centre_of_mass: frame.centre,
            axes: frame.rotation,
            moments: entry.dynamics.inverse_inertia.recip(),
        })
    }

    /// A body's [gravity scale](crate::Body::gravity_scale).
    pub fn gravity_scale(&self, body: BodyHandle) -> Result<f32> {
        self.handles.get(body).map(|entry| entry.dynamics.gravity_scale)
    }

    /// A body's [linear damping](crate::Body::linear_damping).
    pub fn linear_damping(&self, body: BodyHandle) -> Result<f32> {
        self.handles.get(body).map(|entry| entry.dynamics.linear_damping)
    }

    /// A body's [angular damping](crate::Body::angular_damping).
    pub fn angular_damping(&self, body: BodyHandle) -> Result<f32> {
        self.handles.get(body).map(|entry| entry.dynamics.angular_damping)
    }

    /// Sets the mass, and scales the inertia with it. The bodies keep their velocities.
    pub fn set_mass(&mut self, bodies: impl AsRef<[BodyHandle]>, mass: f32) -> Result<()> {
        check_within("mass", mass, MASSES)?;
        self.change_dynamics(bodies.as_ref(), |entry| {
            check_mass(entry)?;
            let inverse_inertia = entry.dynamics.inverse_inertia / entry.dynamics.inverse_mass / mass;
            check_moments(inverse_inertia.recip(), mass)?;
            Ok(Dynamics { inverse_mass: mass.recip(), inverse_inertia, ..entry.dynamics })
        })
    }

    /// Sets the [moments](Inertia::moments) about the principal axes. Those axes and the centre of mass stay as they
    /// are; [`replace`](Self::replace) changes them.
    pub fn set_inertia(&mut self, bodies: impl AsRef<[BodyHandle]>, moments: impl Into<Vec3>) -> Result<()> {
        let moments = moments.into();
        self.change_dynamics(bodies.as_ref(), |entry| {
            check_mass(entry)?;
            check_moments(moments, entry.dynamics.inverse_mass.recip())?;
            Ok(Dynamics { inverse_inertia: moments.recip(), ..entry.dynamics })
        })
    }

    /// Sets the gravity scale.
    pub fn set_gravity_scale(&mut self, bodies: impl AsRef<[BodyHandle]>, gravity_scale: f32) -> Result<()> {
        check_gravity_scale(gravity_scale)?;
        self.change_dynamics(bodies.as_ref(), |entry| Ok(Dynamics { gravity_scale, ..entry.dynamics }))
    }

    /// Sets the linear damping.
    pub fn set_linear_damping(&mut self, bodies: impl AsRef<[BodyHandle]>, linear_damping: f32) -> Result<()> {
        check_damping("linear_damping", linear_damping)?;
        self.change_dynamics(bodies.as_ref(), |entry| Ok(Dynamics { linear_damping, ..entry.dynamics }))
    }

    /// Sets the angular damping.
    pub fn set_angular_damping(&mut self, bodies: impl AsRef<[BodyHandle]>, angular_damping: f32) -> Result<()> {
        check_damping("angular_damping", angular_damping)?;
        self.change_dynamics(bodies.as_ref(), |entry| Ok(Dynamics { angular_damping, ..entry.dynamics }))
    }

    fn solid(&self, body: BodyHandle) -> Result<&Entry> {
        self.handles.get(body).and_then(|entry| check_mass(entry).map(|()| entry))
    }

    fn change_dynamics(&mut self, bodies: &[BodyHandle], change: impl Fn(&Entry) -> Result<Dynamics>) -> Result<()> {
        let mut features = Features::default();
        let mut check = |&body: &BodyHandle| {
            let entry = self.handles.get(body)?;
            let (dynamics, mut limits) = (change(entry)?, entry.timestep_limits);
            if dynamics.inverse_mass != entry.dynamics.inverse_mass {
                limits = limits.with_mass(dynamics.inverse_mass.recip());
                limits.check(entry.body_type, self.settings())?;
            }
            let in_effect = dynamics.as_type(entry.body_type);
            features.shapes = features.shapes.max(Shapes::of_body(entry.shape, in_effect.inverse_inertia));
            Ok((body, entry.body_type, dynamics, limits))
        };
        let changes = bodies.iter().map(&mut check).collect::<Result<Vec<_>>>()?;
        self.engine.enable(features)?;
        for (body, body_type, dynamics, limits) in changes {
            self.handles.set_dynamics(body, dynamics, limits);
            if body_type == BodyType::Dynamic {
                self.edit(&[body], Edit::setting_dynamics(dynamics), |_| Ok(()))?;
            }
        }
        Ok(())
    }
}
