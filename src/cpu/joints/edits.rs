//! Applies the host's edits to joints.

use crate::layout::{Joint, JointEdit, State};
use crate::{AMEND, BALL, BIND, CONED, DRIVEN, GONE, HOLDING, LIMITED};

pub(crate) fn apply_joint_edit(state: &mut State, edit: &JointEdit) {
    let id = edit.joint as usize;
    match edit.kind {
        BIND => {
            state.joints.resize(state.joints.len().max(id + 1), Joint::default());
            state.joints[id] = bound_joint(edit, state);
        }
        AMEND => amend_joint(&mut state.joints[id], edit),
        _ => state.joints[id].status = GONE,
    }
}

/// The edit gives the anchors and the axis in the world, and the joint keeps them in each body's own axes.
fn bound_joint(edit: &JointEdit, state: &State) -> Joint {
    let [a, b] = [edit.a, edit.b].map(|id| &state.bodies[id as usize]);
    let (into_a, into_b) = (a.rotation.conjugate(), b.rotation.conjugate());
    let (anchor_a, anchor_b) = (into_a * a.offset_to_point(edit.anchor_a), into_b * b.offset_to_point(edit.anchor_b));
    let (far, anchor, point) = if anchor_a.length_squared() >= anchor_b.length_squared() {
        (a, anchor_a, edit.anchor_a)
    } else {
        (b, anchor_b, edit.anchor_b)
    };
    Joint {
        id: edit.joint,
        a: edit.a,
        b: edit.b,
        design: edit.design,
        status: HOLDING,
        position: edit.position,
        anchor_a,
        anchor_b,
        anchor_remainder: far.centre().moved((far.rotation * anchor).as_dvec3()).offset_to(point),
        frame_a: into_a * edit.frame,
        frame_b: into_b * edit.frame,
        terms: edit.terms,
        ..Joint::default()
    }
}

/// A drive that is switched off must not be warm started.
fn amend_joint(joint: &mut Joint, edit: &JointEdit) {
    if (joint.design ^ edit.design) & DRIVEN != 0 {
        (joint.lag, joint.driven_mass) = (0.0, 0.0);
    }
    (joint.design, joint.terms) = (edit.design, edit.terms);
    joint.drive_impulse *= f32::from(joint.has(DRIVEN));
    joint.limit_impulse *= f32::from(joint.has(LIMITED));
    joint.cone_impulse *= f32::from(joint.has(CONED));
    if joint.kind() == BALL && !joint.has(LIMITED | CONED) {
        (joint.position, joint.torque) = Default::default();
    }
}
