//! Changing a world between steps.

use glam::{DVec3, Quat, Vec3};

use super::World;
use super::handles::Entry;
use crate::constants::{EVERY_BODY, EditKind, PLANE};
use crate::layout::{Edit, Features, Shapes};
use crate::model::{
    Blast, BodyHandle, BodyType, Error, MASSES, MAX_DISTANCE, MAX_SPEED, Result, Settings, check_friction,
    check_restitution, check_rotation, check_vector, check_within,
};

/// # Edits
///
/// They travel with the next step, in the order in which they were made, and wake the bodies that they touch. Each
/// costs in proportion to itself, so a loop of them is as good as a list.
///
/// `bodies` is one handle, or a slice, array or `Vec` of them. If any of them cannot take the edit, none does.
impl World {
    /// Moves a body of any type at once, through whatever is in between. It keeps its velocities.
    pub fn set_pose(&mut self, body: BodyHandle, position: impl Into<DVec3>, rotation: Quat) -> Result<()> {
        let edit =
            Edit::new(EditKind::SET_POSE, Vec3::ZERO).posed(self.handles.get(body)?, position.into(), rotation)?;
        self.edit(&[body], edit, |_| Ok(()))
    }

    /// Gives a kinematic body the velocities that take it to this pose in the next step, after which it stops. Unlike
    /// [`set_pose`](Self::set_pose), it pushes and carries other bodies on its way.
    pub fn set_target(&mut self, body: BodyHandle, position: impl Into<DVec3>, rotation: Quat) -> Result<()> {
        let edit = Edit::new(EditKind::SET_TARGET, Vec3::X / self.settings().dt as f32).posed(
            self.handles.get(body)?,
            position.into(),
            rotation,
        )?;
        self.edit(&[body], edit, |entry| match entry.body_type {
            BodyType::Kinematic => Ok(()),
            _ => Err(Error::invalid("body", "only a kinematic body can have a target")),
        })?;
        self.end_motions(&[body])
    }

    /// Changes what moves the bodies. A dynamic one has the mass that it was last given, and a static one stops.
    /// Their contacts end and begin afresh.
    pub fn set_type(&mut self, bodies: impl AsRef<[BodyHandle]>, body_type: BodyType) -> Result<()> {
        let mut features = Features::default();
        for &body in bodies.as_ref() {
            let entry = self.handles.get(body)?;
            self.check_type_suits_joints(body, body_type)?;
            if body_type == BodyType::Dynamic {
                check_mass(entry)?;
                entry.timestep_limits.check(body_type, self.settings())?;
                features.shapes = features.shapes.max(Shapes::of_body(entry.shape, entry.dynamics.inverse_inertia));
            }
        }
        self.engine.enable(features)?;
        for &body in bodies.as_ref() {
            let entry = self.handles.get(body)?.clone();
            if entry.body_type != body_type {
                self.edit(&[body], Edit::setting_type(body_type, entry.dynamics), |_| Ok(()))?;
                self.handles.set_type(body, body_type);
                self.end_motions(&[body])?;
                self.allow_dynamic_wall(body)?;
                self.match_rotors_to(&[body])?;
                if body_type == BodyType::Dynamic {
                    self.recolour_joints_of(body)?;
                }
            }
        }
        Ok(())
    }

    /// Sets the [layers](crate::Body::layers) and the [mask](crate::Body::mask). The bodies' contacts end and begin
    /// afresh.
    pub fn set_layers(&mut self, bodies: impl AsRef<[BodyHandle]>, layers: u32, mask: u32) -> Result<()> {
        self.check_handles(bodies.as_ref())?;
        bodies.as_ref().iter().for_each(|&body| self.handles.set_layers(body, layers, mask));
        bodies.as_ref().iter().for_each(|body| self.characters.set_mask(body.id, mask));
        let mut edits = [(EditKind::SET_MASK, mask), (EditKind::SET_LAYERS, layers)].into_iter();
        edits
            .try_for_each(|(kind, word)| self.edit(bodies.as_ref(), Edit { kind, word, ..Edit::default() }, |_| Ok(())))
    }

    /// Sets the velocity of dynamic or kinematic bodies. One with a [pivot](crate::Body::pivot) leaves it, and one with
    /// [prescribed motions](crate::Body::motion) ends them.
    pub fn set_velocity(&mut self, bodies: impl AsRef<[BodyHandle]>, velocity: impl Into<Vec3>) -> Result<()> {
        let edit = Edit::new(EditKind::SET_VELOCITY, velocity.into());
        self.edit(bodies.as_ref(), edit, |entry| check_velocity(entry.body_type, edit.value))?;
        self.end_motions(bodies.as_ref())?;
        self.match_rotors_to(bodies.as_ref())
    }

    /// Sets the angular velocity of dynamic or kinematic bodies, in rad/s about the world's axes.
    pub fn set_angular_velocity(
        &mut self,
        bodies: impl AsRef<[BodyHandle]>,
        angular_velocity: impl Into<Vec3>,
    ) -> Result<()> {
        let edit = Edit::new(EditKind::SET_ANGULAR_VELOCITY, angular_velocity.into());
        self.edit(bodies.as_ref(), edit, |entry| check_velocity(entry.body_type, edit.value))?;
        self.end_motions(bodies.as_ref())?;
        self.match_rotors_to(bodies.as_ref())
    }

    /// Starts, changes or stops [conveyors](crate::Body::surface_velocity).
    pub fn set_surface_velocity(&mut self, bodies: impl AsRef<[BodyHandle]>, velocity: impl Into<Vec3>) -> Result<()> {
        let velocity = velocity.into();
        check_vector("surface_velocity", velocity, MAX_SPEED)?;
        self.check_handles(bodies.as_ref())?;
        self.engine.enable(Features { conveyors: velocity != Vec3::ZERO, ..Features::default() })?;
        bodies.as_ref().iter().try_for_each(|&body| {
            let in_own_axes = self.handles.get(body)?.frame().unwrap_or_default().rotation.conjugate() * velocity;
            self.handles.set_surface_velocity(body, in_own_axes);
            self.edit(&[body], Edit::new(EditKind::SET_SURFACE_VELOCITY, in_own_axes), |_| Ok(()))
        })
    }

    /// Sets the coefficient of friction, for contacts that exist already too.
    pub fn set_friction(&mut self, bodies: impl AsRef<[BodyHandle]>, friction: f32) -> Result<()> {
        check_friction(friction)?;
        self.edit(bodies.as_ref(), Edit::new(EditKind::SET_FRICTION, Vec3::X * friction), |_| Ok(()))
    }

    /// Sets the restitution.
    pub fn set_restitution(&mut self, bodies: impl AsRef<[BodyHandle]>, restitution: f32) -> Result<()> {
        check_restitution(restitution)?;
        self.engine.enable(Features { bounces: restitution > 0.0, ..Features::default() })?;
        self.edit(bodies.as_ref(), Edit::new(EditKind::SET_RESTITUTION, Vec3::X * restitution), |_| Ok(()))
    }

    /// Forms a [bond](crate::Body::bond) wherever one of these bodies touches another that has one, in the next step.
    /// Bonds that have broken form again.
    pub fn bond(&mut self, bodies: impl AsRef<[BodyHandle]>) -> Result<()> {
        self.edit(bodies.as_ref(), Edit::new(EditKind::BOND, Vec3::ZERO), |entry| match entry.material.bond {
            Some(_) => Ok(()),
            None => Err(Error::invalid("body", "has no `bond`")),
        })
    }

    /// Throws the dynamic bodies near a point away from it. The device finds them, so nothing is read back.
    pub fn blast(&mut self, blast: Blast) -> Result<()> {
        blast.validate()?;
        let edit = Edit::new(EditKind::BLAST, Vec3::new(blast.radius, blast.speed, 0.0)).at(blast.centre);
        self.engine.edit_body(Edit { body: EVERY_BODY, word: blast.world, ..edit }.into())
    }

    /// Changes the settings, and wakes every body. It waits for the steps in flight. A change of `solver`, `dt`,
    /// `substeps`, `slop`, `periodic` or `material_pairs` also moves the world to the host and back.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.validate()?;
        if settings != *self.settings() {
            self.check_settings_suit_world(&settings)?;
            let epoch = if settings.dt == self.settings().dt { self.epoch } else { (self.step_count(), self.time()) };
            let is_retimed = settings.dt != self.settings().dt;
            let is_remodelled = settings.contact_model != self.settings().contact_model;
            self.engine.set_settings(settings)?;
            self.epoch = epoch;
            if is_retimed || is_remodelled {
                self.bodies()
                    .into_iter()
                    .try_for_each(|body| self.send_motions(body).and(self.allow_dynamic_wall(body)))?;
            }
        }
        Ok(())
    }

    fn check_settings_suit_world(&mut self, settings: &Settings) -> Result<()> {
        if settings.contact_model != self.settings().contact_model && self.step_count() > 0 {
            return Err(Error::invalid("contact_model", "cannot change once a step has been taken"));
        }
        self.confirm_steps()?;
        if !self.joints().is_empty() {
            settings.check_takes_joints()?;
        }
        if !self.characters.is_empty() {
            settings.check_takes_characters()?;
        }
        self.handles.all().try_for_each(|body| {
            let Entry { timestep_limits, body_type, .. } = self.handles.get(body)?;
            timestep_limits
                .check(*body_type, settings)
                .map_err(|error| error.within(format_args!("bodies[{}]", body.id)))
        })
    }

    pub(super) fn edit(
        &mut self,
        bodies: &[BodyHandle],
        edit: Edit,
        check: impl Fn(&Entry) -> Result<()>,
    ) -> Result<()> {
        bodies.iter().try_for_each(|&body| check(self.handles.get(body)?))?;
        bodies.iter().try_for_each(|body| {
            if edit.sets_pose() {
                self.inserted.insert(body.id, edit.point().metres());
            }
            self.engine.edit_body(Edit { body: body.id, ..edit }.into())
        })
    }
}

impl Edit {
    pub(super) fn posed(self, entry: &Entry, position: DVec3, rotation: Quat) -> Result<Self> {
        check_vector("position", position, MAX_DISTANCE)?;
        check_rotation(rotation)?;
        let (centre, rotation) = entry.frame().unwrap_or_default().to_solver(position, rotation);
        Ok(Self { rotation, ..self.at(centre) })
    }
}

pub(super) fn check_mass(entry: &Entry) -> Result<()> {
    if entry.shape == PLANE {
        return Err(Error::invalid("type", "a plane has no mass, so it must be static or kinematic"));
    }
    if entry.geometry.as_ref().is_some_and(|geometry| geometry.properties.volume.is_infinite()) {
        return Err(Error::invalid("type", "this mesh was inserted as a surface, which has no mass; use `replace`"));
    }
    check_within("mass", entry.dynamics.inverse_mass.recip(), MASSES)
}

pub(crate) fn check_velocity(body_type: BodyType, velocity: Vec3) -> Result<()> {
    if body_type == BodyType::Static {
        return Err(Error::invalid("body", "a static body cannot move; make it kinematic"));
    }
    check_vector("velocity", velocity, MAX_SPEED)
}
