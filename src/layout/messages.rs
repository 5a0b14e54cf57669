//! What passes between the host and the device. The shaders have the same records, in `package::layout`.

use glam::{IVec3, Quat, UVec3, Vec3};

use super::declare::records;
use super::{JointParams, Position, TransmissionParams};
use crate::constants::{BodyFlags, EditKind, JointEditKind, JointFlags, PoseFlags};

records! {
    /// An edit to a body. Each kind uses the fields that it needs.
    struct Edit {
        value: Vec3,
        kind: EditKind,
        /// With `fine`, a point in the world.
        coarse: IVec3,
        body: u32,
        fine: UVec3,
        /// The edit's place among the step's edits, before they were sorted by body.
        order: u32,
        rotation: Quat,
        /// The index of a `BodyInsert`, the number of a world, or some bits.
        word: u32,
        _pad: [u32; 3],
    }

    /// An edit to a joint. Only a `CREATE` uses the fields from `position` to `anchor_b`. Those are in the world's
    /// frame.
    struct JointEdit {
        joint: u32,
        kind: JointEditKind,
        flags: JointFlags,
        position: f32,
        a: u32,
        b: u32,
        /// The joint's slot on the device.
        slot: u32,
        /// An articulated joint's first speed. With passive terms it is measured, unless the joint `SHARES_BODIES`.
        speed: f32,
        frame_a: Quat,
        frame_b: Quat,
        anchor_a: Position,
        anchor_b: Position,
        transmission: TransmissionParams,
        params: JointParams,
        _end: [u32; 3],
    }

    /// New targets for a PD drive, which is all that a control loop changes in each step.
    struct Control {
        /// An id, or on the device a slot.
        joint: u32,
        target_position: f32,
        speed: f32,
        force: f32,
    }

    /// A frame on a body, whose state an observation has. It is given in the body's principal axes.
    struct WatchedFrame {
        origin: Vec3,
        /// An id, or on the device a slot.
        body: u32,
        rotation: Quat,
    }

    /// An entry of the [`PoseBuffer`](crate::interop::PoseBuffer). Users' shaders depend on this layout.
    struct Pose {
        position: Vec3,
        flags: PoseFlags,
        rotation: Quat,
        previous_position: Vec3,
        measure: f32 as atomic,
        previous_rotation: Quat,
    }

    /// A contact point on its way to the host. It is `offset` from the position of `a`, and names bodies by id.
    struct ContactReadback {
        coarse: IVec3,
        a: u32,
        fine: UVec3,
        b: u32,
        offset: Vec3,
        separation: f32,
        normal: Vec3,
        normal_force: f32,
        friction_force: Vec3,
        colour_and_point: u32,
        part_a: u32,
        part_b: u32,
        is_bonded: u32,
        _pad: u32,
    }

    /// Statistics over some of the manifolds and bodies.
    struct PartialStats {
        pairs: u32,
        points: u32,
        /// A bit for each colour that is in use.
        colours: u32,
        peak_impulse: f32,
        depth: f32,
        /// The ids of the deepest pair, the lower first.
        deepest_a: u32,
        deepest_b: u32,
        residual: f32,
        kinetic_energy: f32,
        squared_speed: f32,
        dynamic: u32,
        asleep: u32,
        /// The most substeps of any awake body, and the sum over all of them.
        most_substeps: u32,
        substep_sum: u32,
    }

    /// An event. Bodies are named by id, and a contact that began is `offset` from the position of `a`. For a joint
    /// that broke, `a` is the joint.
    struct RawEvent {
        coarse: IVec3,
        a: u32,
        fine: UVec3,
        b: u32,
        offset: Vec3,
        kind: u32,
        normal: Vec3,
        impulse: f32,
    }

    /// What users read of a body.
    struct BodyReadback {
        coarse: IVec3,
        flags: BodyFlags,
        fine: UVec3,
        id: u32,
        rotation: Quat,
        velocity: Vec3,
        _pad: u32,
        angular_velocity: Vec3,
        _end: u32,
    }

    /// A query: a sphere that is cast, perhaps of no size, or a shape that stays where it is.
    struct Query {
        coarse: IVec3,
        mask: u32,
        fine: UVec3,
        world: u32,
        /// A cast's unit direction. An overlap has none.
        direction: Vec3,
        radius: f32,
        rotation: Quat,
        half_extents: Vec3,
        /// How far the sphere or the shape is cast.
        reach: f32,
        /// An id, or `NO_BODY`.
        ignored: u32,
        shape: u32,
        /// A composite takes a query for each of its parts.
        part: u32,
        _pad: u32,
    }

    /// A body that a query met.
    struct QueryHit {
        normal: Vec3,
        distance: f32,
        query: u32,
        /// An id, or `NO_BODY`.
        body: u32,
        _pad: [u32; 2],
        /// The point on the body's surface, from where the cast has taken the query's position.
        point: Vec3,
        _end: u32,
    }
}
