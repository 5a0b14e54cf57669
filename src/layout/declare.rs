//! Declares records in Rust, and writes the same ones in WGSL.

use glam::{IVec3, Quat, UVec2, UVec3, Vec3, Vec4};

use crate::constants::{
    BLOCK, BodyFlags, BoundsFlags, ContactFlags, EditKind, IslandMarks, IslandPlan, IterationKind, JointEditKind,
    JointFlags, JointStatus, LinkFlags, PoseFlags, Regime,
};

/// A type that a record's field may have.
pub(crate) trait Wgsl {
    /// Whether WGSL aligns the type to 16 bytes.
    const IS_ALIGNED: bool;

    fn name() -> String;

    /// The type for a field that several threads write at once. A float is held as its bits.
    fn atomic() -> String {
        "atomic<u32>".into()
    }

    /// The type for a vector at an offset that is no multiple of 16.
    fn packed() -> String {
        "array<f32, 3>".into()
    }

    /// The type for a field that a block of contact slots holds side by side.
    fn column() -> String {
        format!("array<{}, {BLOCK}>", Self::name())
    }
}

macro_rules! types {
    ($($($type:ty),+ => $name:literal, $is_aligned:literal;)*) => {$($(
        impl Wgsl for $type {
            const IS_ALIGNED: bool = $is_aligned;

            fn name() -> String {
                $name.into()
            }
        }
    )+)*};
}

types! {
    u32, BodyFlags, BoundsFlags, ContactFlags, IslandPlan, IslandMarks, JointFlags, PoseFlags => "u32", false;
    EditKind, IterationKind, JointEditKind, JointStatus, LinkFlags, Regime => "u32", false;
    f32 => "f32", false;
    UVec2 => "vec2u", false;
    Vec3 => "vec3f", true;
    IVec3 => "vec3i", true;
    UVec3 => "vec3u", true;
    Vec4, Quat => "vec4f", true;
}

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    const IS_ALIGNED: bool = T::IS_ALIGNED;

    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }

    fn atomic() -> String {
        format!("array<{}, {N}>", T::atomic())
    }

    fn column() -> String {
        format!("array<{}, {N}>", T::column())
    }
}

/// A record as Rust lays it out, with the WGSL type of each field.
pub(crate) struct Description {
    pub name: &'static str,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test compares it with naga's"))]
    pub size: usize,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    /// A function, so that a record's fields are a table of constants and take no code.
    pub wgsl_type: fn() -> String,
    #[cfg_attr(not(test), expect(dead_code, reason = "a test compares it with naga's"))]
    pub offset: usize,
}

impl Description {
    /// WGSL pads a record with a vector in it by itself, so that has no fields that start with `_`.
    pub fn new(name: &'static str, size: usize, is_aligned: bool, fields: &[Field]) -> Self {
        let fields = fields.iter().copied().filter(|field| !(is_aligned && field.name.starts_with('_'))).collect();
        Self { name, size, fields }
    }

    pub fn wgsl(&self) -> String {
        let fields = self.fields.iter().map(|field| format!("    {}: {},\n", field.name, (field.wgsl_type)()));
        format!("struct {} {{\n{}}}\n", self.name, String::from_iter(fields))
    }
}

/// Plain records. A field's type may be followed by `as atomic` or `as packed`, which [`Wgsl`] explains. It also
/// defines `describe`, which lists the records.
macro_rules! records {
    ($(
        $(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty $(as $form:ident)?,)* }
    )*) => {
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

            impl $crate::layout::declare::Wgsl for $name {
                const IS_ALIGNED: bool = $(<$type as $crate::layout::declare::Wgsl>::IS_ALIGNED)||*;

                fn name() -> String {
                    stringify!($name).into()
                }
            }
        )*

        pub(super) fn describe() -> Vec<$crate::layout::declare::Description> {
            use $crate::layout::declare::{Description, Field, Wgsl, wgsl_type};
            vec![$(Description::new(stringify!($name), size_of::<$name>(), <$name>::IS_ALIGNED, const { &[$(Field {
                name: stringify!($field),
                wgsl_type: wgsl_type!($type $(as $form)?),
                offset: std::mem::offset_of!($name, $field),
            }),*] })),*]
        }
    };
}

macro_rules! wgsl_type {
    ($type:ty) => {
        <$type as Wgsl>::name
    };
    ($type:ty as $form:ident) => {
        <$type as Wgsl>::$form
    };
}

/// Records that the device stores in columns: WGSL's `$columns` has each field of `BLOCK` records side by side.
macro_rules! columns {
    ($($(#[$doc:meta])* struct $name:ident in $columns:ident { $($field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
            pub(crate) struct $name { $(pub $field: $type,)* }
        )*

        pub(super) fn describe() -> Vec<$crate::layout::declare::Description> {
            use $crate::layout::declare::{Description, Field, Wgsl};
            const BLOCK: usize = $crate::constants::BLOCK as usize;
            vec![$(Description::new(stringify!($columns), size_of::<$name>() * BLOCK, true, const { &[$(Field {
                name: stringify!($field),
                wgsl_type: <$type as Wgsl>::column,
                offset: std::mem::offset_of!($name, $field) * BLOCK,
            }),*] })),*]
        }
    };
}

/// A uniform, which encase lays out.
macro_rules! uniform {
    ($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, encase::ShaderType)]
        pub(crate) struct $name { $($(#[$field_doc])* pub $field: $type,)* }

        pub(super) fn describe() -> Vec<$crate::layout::declare::Description> {
            use $crate::layout::declare::{Description, Field, Wgsl};
            let fields = [$((stringify!($field), <$type as Wgsl>::name as fn() -> String)),*].into_iter().enumerate();
            let metadata = || <$name as encase::ShaderType>::METADATA;
            let offset = |index: usize| metadata().offset(index) as usize;
            let fields = fields.map(|(index, (name, wgsl_type))| Field { name, wgsl_type, offset: offset(index) });
            vec![Description::new(stringify!($name), metadata().min_size().get() as usize, true, &Vec::from_iter(fields))]
        }
    };
}

pub(super) use {columns, records, uniform, wgsl_type};
