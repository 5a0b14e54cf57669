//! The handle of a body or a joint.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::values::convert;
use crate::model::{BodyHandle, JointHandle};

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Handle {
    pub index: u32,
    pub generation: NonZeroU64,
    pub tag: u64,
}

macro_rules! handles {
    ($($handle:ident),*) => {$(
        impl From<$handle> for Handle {
            fn from(handle: $handle) -> Self {
                convert!(handle => Self { generation, tag; index: handle.id })
            }
        }

        impl From<Handle> for $handle {
            fn from(handle: Handle) -> Self {
                convert!(handle => Self { generation, tag; id: handle.index })
            }
        }
    )*};
}

handles!(BodyHandle, JointHandle);
