//! Keeps the world's articulated joints a forest, as joints and bodies come and go.

use super::World;
use crate::constants::JointEditKind;
use crate::model::{BodyHandle, BodyType, Error, Joint, JointHandle, Mount, Result};

impl World {
    /// Checks a joint that is about to be inserted, and returns its place in its tree.
    pub(super) fn mount_for(&self, joint: &Joint, bodies: [BodyHandle; 2]) -> Result<Mount> {
        if !joint.articulated {
            return Ok(Mount::default());
        }
        let (entries, step) = (self.handles.entries(), self.step_count());
        let chain_to = |child: usize| {
            let is_dynamic = entries[child].body_type == BodyType::Dynamic;
            let ids = if is_dynamic { self.joints.chain_to(child as u32, step) } else { Vec::new() };
            let joints = ids.into_iter().map(|id| &self.joints.entries()[id as usize]);
            joints.map(|entry| (entry.bodies[0].index(), entry.description)).collect()
        };
        let mount = Mount::new(joint, bodies.map(|body| entries[body.index()].link_body(body.index())), chain_to)?;
        let mut geared =
            self.joints.chain_to(bodies[1].id, step).into_iter().filter(|&id| self.joints.has_gear(id, step));
        geared.try_for_each(|id| mount.check_gear(id as usize)).map(|()| mount)
    }

    /// Tells the first joint of a chain that it has got a second.
    pub(super) fn share_bodies_of(&mut self, child: BodyHandle) -> Result<()> {
        for id in self.joints.chain_to(child.id, self.step_count()) {
            let mount = self.joints.entries()[id as usize].mount;
            if !mount.is_shared {
                self.joints.set_mount(id, Mount { is_shared: true, ..mount });
                self.send_joint(JointEditKind::UPDATE, id)?;
            }
        }
        Ok(())
    }

    /// The ids of a joint and of the others in its chain, none of which has a meaning without the rest.
    pub(super) fn chain_of(&self, joint: JointHandle) -> Vec<u32> {
        match self.joints.get(joint) {
            Ok(entry) if entry.mount.is_shared => self.joints.chain_to(entry.bodies[1].id, self.step_count()),
            _ => vec![joint.id],
        }
    }

    /// A link stays dynamic, and a fixed base never becomes so.
    pub(super) fn check_type_suits_joints(&self, body: BodyHandle, body_type: BodyType) -> Result<()> {
        let changes = (self.handles.get(body)?.body_type == BodyType::Dynamic) != (body_type == BodyType::Dynamic);
        let is_articulated = |joint: &JointHandle| self.joints.entries()[joint.index()].description.articulated;
        if changes && self.joints_of(body)?.iter().any(is_articulated) {
            let problem = "a body with articulated joints cannot start or stop being dynamic; remove those first";
            return Err(Error::invalid("type", problem));
        }
        Ok(())
    }
}
