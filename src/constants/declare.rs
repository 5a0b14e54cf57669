//! Declares constants in Rust, and writes the same ones in WGSL.

/// A number that WGSL has too.
pub(super) trait Literal {
    fn declaration(&self, name: &str) -> String;
}

macro_rules! literals {
    ($($type:ty),*) => {$(
        impl Literal for $type {
            fn declaration(&self, name: &str) -> String {
                format!("const {name}: {} = {self:?};\n", stringify!($type))
            }
        }
    )*};
}
literals!(u32, i32, f32);

pub(super) fn declarations(constants: &[(&str, &dyn Literal)]) -> String {
    constants.iter().map(|(name, value)| value.declaration(name)).collect()
}

/// Numbers. It also defines `constants_wgsl`, which declares them for the shaders.
macro_rules! constants {
    ($($(#[$doc:meta])* const $name:ident: $type:ty = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: $type = $value;)*

        pub(super) fn constants_wgsl() -> String {
            $crate::constants::declare::declarations(&[$((stringify!($name), &$name)),*])
        }
    };
}

/// Words of flags, as `bitflags` types. In WGSL each flag is a `u32` of the same name.
///
/// `fields` are the bits in which the word packs numbers, and it does not compile if any bit has two uses. An `alias`
/// names bits that have a name already.
macro_rules! flags {
    ($(
        $(#[$doc:meta])* struct $name:ident(fields = $fields:expr) {
            $($(#[doc = $flag_doc:literal])* const $flag:ident = $bit:expr;)*
        }
        $(aliases {
            $($(#[doc = $alias_doc:literal])* const $alias:ident = $($part:ident)|+;)*
        })?
    )*) => {
        $(
            bitflags::bitflags! {
                $(#[$doc])*
                #[repr(transparent)]
                #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
                #[derive(bytemuck::Pod, bytemuck::Zeroable)]
                pub(crate) struct $name: u32 {
                    $($(#[doc = $flag_doc])* const $flag = $bit;)*
                    $($($(#[doc = $alias_doc])* const $alias = $(Self::$part.bits())|+;)*)?
                    const _ = $fields;
                }
            }

            const _: () = assert!($crate::constants::declare::are_disjoint(&[$fields, $($bit),*]));

            impl $name {
                /// These flags if the condition holds, and otherwise none.
                #[allow(dead_code, reason = "only the shaders set some words")]
                pub fn when(self, condition: bool) -> Self {
                    if condition { self } else { Self::empty() }
                }
            }
        )*

        pub(super) fn flags_wgsl() -> String {
            let mut text = String::new();
            $(for flag in <$name as bitflags::Flags>::FLAGS.iter().filter(|flag| flag.is_named()) {
                text += &$crate::constants::declare::Literal::declaration(&flag.value().bits(), flag.name());
            })*
            text
        }
    };
}

/// Enumerations, as words that a record can hold. In WGSL each value is a `u32` of the same name.
macro_rules! kinds {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$kind_doc:meta])* $kind:ident = $value:expr,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name(pub u32);

            impl $name {
                $($(#[$kind_doc])* pub const $kind: Self = Self($value);)*
            }
        )*

        pub(super) fn kinds_wgsl() -> String {
            $crate::constants::declare::declarations(&[$($((stringify!($kind), &$name::$kind.0)),*),*])
        }
    };
}

pub(super) const fn are_disjoint(masks: &[u32]) -> bool {
    let (mut seen, mut index) = (0, 0);
    while index < masks.len() && seen & masks[index] == 0 {
        (seen, index) = (seen | masks[index], index + 1);
    }
    index == masks.len()
}

pub(super) use {constants, flags, kinds};
