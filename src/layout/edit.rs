//! An edit on its way to a back end.

use std::collections::HashSet;

use glam::{DVec3, Vec3};

use super::{BodyInsert, Control, Edit, JointEdit, Position, RawEvent};
use crate::constants::{EVERY_BODY, EditKind, JOINT_BROKE, JointEditKind, LEFT_BOUNDS};

#[derive(Clone)]
pub(crate) struct BodyEdit {
    pub edit: Edit,
    /// The body that a `PLACE` or a `REPLACE` brings.
    pub new_body: Option<Box<BodyInsert>>,
}

/// The edits between two steps. Edits to joints take effect after those to bodies.
#[derive(Clone, Default)]
pub(crate) struct EditList {
    pub bodies: Vec<BodyEdit>,
    pub joints: Vec<JointEdit>,
    /// These come last, and name no joint twice.
    pub controls: Vec<Control>,
}

impl EditList {
    pub fn len(&self) -> usize {
        self.bodies.len() + self.joints.len() + self.controls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn then(mut self, later: Self) -> Self {
        if !self.controls.is_empty() {
            let edited =
                later.joints.iter().filter(|edit| edit.kind != JointEditKind::MATCH_ROTOR).map(|edit| edit.joint);
            let replaced = HashSet::<u32>::from_iter(edited.chain(later.controls.iter().map(|control| control.joint)));
            self.controls.retain(|control| !replaced.contains(&control.joint));
        }
        self.controls.extend(later.controls);
        self.bodies.extend(later.bodies);
        self.joints.extend(later.joints);
        self
    }
}

impl BodyEdit {
    pub fn waking_all() -> Self {
        Edit { body: EVERY_BODY, kind: EditKind::WAKE, ..Edit::default() }.into()
    }

    pub fn inserting(kind: EditKind, new_body: BodyInsert) -> Self {
        let edit = Edit { kind, body: new_body.body.id, ..Edit::default() };
        Self { edit, new_body: Some(Box::new(new_body)) }
    }
}

impl From<Edit> for BodyEdit {
    fn from(edit: Edit) -> Self {
        Self { edit, new_body: None }
    }
}

impl Edit {
    pub fn new(kind: EditKind, value: Vec3) -> Self {
        Self { kind, value, ..Self::default() }
    }

    pub fn at(self, point: DVec3) -> Self {
        let Position { coarse, fine, .. } = Position::new(point);
        Self { coarse, fine, ..self }
    }

    pub fn sets_pose(&self) -> bool {
        matches!(self.kind, EditKind::SET_POSE | EditKind::RESET)
    }

    pub fn point(&self) -> Position {
        Position::from_words(self.coarse, self.fine)
    }
}

impl RawEvent {
    /// Whether a body or a joint is gone.
    pub fn is_removal(&self) -> bool {
        (LEFT_BOUNDS..=JOINT_BROKE).contains(&self.kind)
    }
}
