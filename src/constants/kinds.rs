//! The enumerations that records hold.

use super::declare::{constants, kinds};

kinds! {
    struct EditKind {
        PLACE = 0,
        REMOVE = 1,
        WAKE = 2,
        SET_VELOCITY = 3,
        SET_ANGULAR_VELOCITY = 4,
        SET_FRICTION = 5,
        SET_RESTITUTION = 6,
        IMPULSE = 7,
        IMPULSE_AT = 8,
        BLAST = 9,
        REPLACE = 10,
        SET_POSE = 11,
        SET_TARGET = 12,
        SET_TYPE = 13,
        SET_LAYERS = 14,
        SET_MASK = 15,
        ANGULAR_IMPULSE = 16,
        FORCE = 17,
        FORCE_AT = 18,
        TORQUE = 19,
        SET_SURFACE_VELOCITY = 20,
        SET_DYNAMICS = 21,
        /// Sets the pose, stops the body, and makes it forget all that it has been through.
        RESET = 22,
        BOND = 23,
    }

    struct JointEditKind {
        CREATE = 0,
        UPDATE = 1,
        DESTROY = 2,
        /// The velocity of one of the bodies has been set, so the rotor of the joint's armature takes the joint's
        /// speed.
        MATCH_ROTOR = 3,
        /// Creates again a joint that exists, between the same bodies.
        RECREATE = 4,
    }

    struct JointStatus {
        FREE = 0,
        ACTIVE = 1,
        /// The joint is reported at the end of its step, and its id is then free.
        BROKEN = 2,
    }

    /// One pass of the solver over the joints and the manifolds.
    struct IterationKind {
        WARM_START = 0,
        /// With the Baumgarte bias.
        SOLVE = 1,
        /// Without the bias.
        RELAX = 2,
    }
}

// These are packed into words with other numbers, and so stay plain.
constants! {
    /// `Params::model`.
    const CONSTRAINT: u32 = 0;
    const PENALTY: u32 = 1;
    const HERTZ: u32 = 2;

    /// The kinds of joint, within `JOINT_KIND_BITS`.
    const BALL: u32 = 0 << 4;
    const HINGE: u32 = 1 << 4;
    const SLIDER: u32 = 2 << 4;
    const FIXED: u32 = 3 << 4;
    const DISTANCE: u32 = 4 << 4;
    const FILTER: u32 = 5 << 4;

    /// `RawEvent::kind`. The first three are also a contact's report, and have `BEGAN` added for a beginning.
    const IN_CONTACT: u32 = 1;
    const SENSED_BY_A: u32 = 2;
    const SENSED_BY_B: u32 = 3;
    const BEGAN: u32 = 4;
    const LEFT_BOUNDS: u32 = 8;
    const LEFT_RANGE: u32 = 16;
    const DIVERGED: u32 = 32;
    const JOINT_BROKE: u32 = 64;
    const OUT_OF_SUBSTEPS: u32 = 128;
    /// Added to an entry into a sensor if the body left again in the same step.
    const PASSED_THROUGH: u32 = 256;
}
