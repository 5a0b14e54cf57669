//! An edit on its way to a back end.

use glam::{DVec3, Vec3};

use super::{BodyInsert, Edit, JointEdit, Position, RawEvent};
use crate::constants::{EVERY_BODY, EditKind, JOINT_BROKE, LEFT_BOUNDS};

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
}

impl EditList {
    pub fn len(&self) -> usize {
        self.bodies.len() + self.joints.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn then(mut self, later: Self) -> Self {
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
