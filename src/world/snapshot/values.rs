//! Settings, handles and events, to and from a snapshot.

use glam::Quat;

use super::format as saved;
use crate::model::{
    BodyHandle, ContactModel, Event, JointHandle, Material, MaterialPair, Result, Settings, Solver, check_within,
};

/// Far tighter than the check of a contact's normal, which several rotations stretch in turn.
pub(super) fn check_unit(place: &str, rotation: Quat) -> Result<()> {
    check_within(place, rotation.length(), 0.9999..=1.0001)
}

/// Builds one struct or variant from another's fields of the same names.
macro_rules! convert {
    ($from:expr => $($to:ident)::+ { $($field:ident),* $(; $($other:ident: $value:expr),*)? }) => {
        $($to)::+ { $($field: $from.$field,)* $($($other: $value),*)? }
    };
}
pub(crate) use convert;

macro_rules! both_ways {
    ($($field:ident),*) => {
        impl From<&Settings> for saved::Settings {
            fn from(settings: &Settings) -> Self {
                convert!(settings => Self {
                    $($field),*;
                    jacobi: settings.solver == Solver::Jacobi,
                    contact_model: match settings.contact_model {
                        ContactModel::Constraint => saved::ContactModel::Constraint,
                        ContactModel::Penalty => saved::ContactModel::Penalty,
                        ContactModel::Hertz => saved::ContactModel::Hertz,
                    },
                    material_pairs: settings.material_pairs.iter().map(Into::into).collect()
                })
            }
        }

        impl From<&saved::Settings> for Settings {
            fn from(saved: &saved::Settings) -> Self {
                convert!(saved => Self {
                    $($field),*;
                    solver: if saved.jacobi { Solver::Jacobi } else { Solver::Pgs },
                    contact_model: match saved.contact_model {
                        saved::ContactModel::Constraint => ContactModel::Constraint,
                        saved::ContactModel::Penalty => ContactModel::Penalty,
                        saved::ContactModel::Hertz => ContactModel::Hertz,
                    },
                    material_pairs: saved.material_pairs.iter().map(Into::into).collect()
                })
            }
        }
    };
    ($name:ident: $($field:ident),*) => {
        impl From<&$name> for saved::$name {
            fn from(value: &$name) -> Self {
                convert!(value => Self { $($field),* })
            }
        }

        impl From<&saved::$name> for $name {
            fn from(saved: &saved::$name) -> Self {
                convert!(saved => Self { $($field),* })
            }
        }
    };
    ($($variant:ident { $($field:ident),* }),*) => {
        impl From<Event> for saved::Event {
            fn from(event: Event) -> Self {
                match event { $(Event::$variant { $($field),* } => Self::$variant { $($field: $field.into()),* },)* }
            }
        }

        impl From<saved::Event> for Event {
            fn from(event: saved::Event) -> Self {
                match event {
                    $(saved::Event::$variant { $($field),* } => Self::$variant { $($field: $field.into()),* }),*
                }
            }
        }
    };
}

both_ways! {
    gravity, dt, substeps, max_substeps, iterations, relax_iterations, baumgarte, slop, softness, max_push_speed,
    restitution_threshold, warm_start, sleep, bounds, contact_capacity, stiffness, damping, max_penetration,
    position_correction
}

both_ways!(Material: number, static_friction, rolling_friction, young_modulus, poisson_ratio);
both_ways!(MaterialPair: between, friction, static_friction, rolling_friction, restitution);

both_ways! {
    ContactBegan { step, a, b, impulse, position, normal },
    ContactEnded { step, a, b },
    SensorEntered { step, sensor, body },
    SensorLeft { step, sensor, body },
    LeftBounds { step, body },
    LeftRange { step, body },
    Diverged { step, body },
    OutOfSubsteps { step, body },
    JointBroke { step, joint, a, b }
}

macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl From<$handle> for saved::Handle {
            fn from(handle: $handle) -> Self {
                convert!(handle => Self { generation, tag; index: handle.id })
            }
        }

        impl From<saved::Handle> for $handle {
            fn from(handle: saved::Handle) -> Self {
                convert!(handle => Self { generation, tag; id: handle.index })
            }
        }
    )*};
}

handles!(BodyHandle, JointHandle);
