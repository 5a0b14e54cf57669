//! Settings, handles and events, to and from a snapshot.

use super::version_1 as saved;
use crate::model::{BodyHandle, Event, JointHandle, Settings, Solver};

/// Builds one struct or variant from another's fields of the same names.
macro_rules! convert {
    ($from:expr => $($to:ident)::+ { $($field:ident),* $(; $($other:ident: $value:expr),*)? }) => {
        $($to)::+ { $($field: $from.$field,)* $($($other: $value),*)? }
    };
}
pub(super) use convert;

macro_rules! both_ways {
    ($($field:ident),*) => {
        impl From<&Settings> for saved::Settings {
            fn from(settings: &Settings) -> Self {
                convert!(settings => Self { $($field),*; jacobi: settings.solver == Solver::Jacobi })
            }
        }

        impl From<&saved::Settings> for Settings {
            fn from(saved: &saved::Settings) -> Self {
                Self { $($field: saved.$field,)* solver: if saved.jacobi { Solver::Jacobi } else { Solver::Pgs }, ..Self::default() }
            }
        }
    };
    ($($variant:ident { $($field:ident),* }),*) => {
        impl From<Event> for saved::Event {
            fn from(event: Event) -> Self {
                match event { $(Event::$variant { $($field),* } => Self::$variant { $($field: $field.into()),* }),* }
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
    gravity, dt, substeps, iterations, relax_iterations, baumgarte, slop, softness, max_push_speed,
    restitution_threshold, warm_start, sleep, bounds, contact_capacity
}

both_ways! {
    ContactBegan { step, a, b, impulse, position, normal },
    ContactEnded { step, a, b },
    SensorEntered { step, sensor, body },
    SensorLeft { step, sensor, body },
    LeftBounds { step, body },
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
