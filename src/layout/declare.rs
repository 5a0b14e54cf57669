//! Declares records that Rust and WGSL share.

/// A record's name, size and field offsets, for the test against naga's.
#[cfg(test)]
pub(crate) type Description = (&'static str, usize, Vec<(&'static str, usize)>);

macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $($(#[$field_doc])* pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }
        )*

        #[cfg(test)]
        pub(super) fn describe() -> Vec<$crate::layout::declare::Description> {
            vec![$((
                stringify!($name),
                size_of::<$name>(),
                vec![$((stringify!($field), std::mem::offset_of!($name, $field))),*],
            )),*]
        }
    };
}

pub(super) use records;
