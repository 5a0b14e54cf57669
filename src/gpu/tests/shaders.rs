//! The shaders suit every graphics API, and agree with Rust about the records.

use encase::ShaderType;
use naga::back::{hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, TypeInner};

use crate::gpu::shaders::{BANDWIDTH, RENDER, SIMULATION};
use crate::gpu::uniform_bytes;
use crate::layout::{Footprint, Manifold, Params, describe_records};
use crate::{BLOCK, CHUNK, FOOTPRINT_CHUNKS, MANIFOLD_CHUNKS};

fn validated(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

fn layout_of(module: &Module, name: &str) -> (usize, Vec<(String, usize)>) {
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
    let fields = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (*span as usize, fields.filter(|(name, _)| !name.starts_with('_')).collect())
}

#[test]
fn every_entry_point_translates_to_spirv_msl_and_hlsl() {
    for source in [SIMULATION, BANDWIDTH, RENDER] {
        let (whole, whole_info) = validated(source);
        assert!(!whole.entry_points.is_empty());
        for entry in &whole.entry_points {
            let chosen = Some((entry.stage, entry.name.as_str()));
            let (module, info) =
                pipeline_constants::process_overrides(&whole, &whole_info, chosen, &Default::default()).unwrap();
            assert!(!spv::write_vec(&module, &info, &Default::default(), None).unwrap().is_empty());

            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let (_, translated) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{} in MSL", entry.name);

            let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), Default::default());
            let translated = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).unwrap();
            assert!(translated.entry_point_names.iter().all(Result::is_ok), "{} in HLSL", entry.name);
        }
    }
}

#[test]
fn no_kernel_needs_more_storage_buffers_than_webgpu_promises() {
    let (module, info) = validated(SIMULATION);
    for (index, entry) in module.entry_points.iter().enumerate() {
        let used = module.global_variables.iter().filter(|(handle, global)| {
            matches!(global.space, AddressSpace::Storage { .. }) && !info.get_entry_point(index)[*handle].is_empty()
        });
        assert!(used.count() as u32 <= wgpu::Limits::default().max_storage_buffers_per_shader_stage, "{}", entry.name);
    }
}

/// naga leaves those out of GLSL, with no error.
#[test]
fn no_record_relies_on_layout_attributes() {
    assert!([SIMULATION, RENDER].iter().all(|source| !source.contains("@size") && !source.contains("@align")));
}

#[test]
fn records_have_nagas_offsets() {
    let (module, _) = validated(SIMULATION);
    for (name, size, fields) in describe_records() {
        let named = fields.into_iter().filter(|(field, _)| !field.starts_with('_'));
        let fields: Vec<_> = named.map(|(field, offset)| (field.to_owned(), offset)).collect();
        assert_eq!((size, fields), layout_of(&module, name), "{name}");
    }
}

#[test]
fn a_records_cells_are_in_the_order_of_nagas_columns() {
    macro_rules! columns {
        ($record:ty: $($field:ident),*) => {{
            let column = |name: &str, offset: usize| (name.to_owned(), offset * BLOCK as usize);
            let offsets = vec![$(column(stringify!($field), std::mem::offset_of!($record, $field))),*];
            (size_of::<$record>() * BLOCK as usize, offsets)
        }};
    }
    let (module, _) = validated(SIMULATION);
    assert_eq!(layout_of(&module, "Manifolds"), columns!(Manifold: heads, levers, notes, normals, loads, spans));
    let footprint =
        columns!(Footprint: anchors, impulses, centres, rebounds, built_separations, rotations_a, rotations_b);
    assert_eq!(layout_of(&module, "Footprints"), footprint);
    assert_eq!(size_of::<Manifold>() as u32, 16 * CHUNK * MANIFOLD_CHUNKS);
    assert_eq!(size_of::<Footprint>() as u32, 16 * CHUNK * FOOTPRINT_CHUNKS);
}

#[test]
fn the_parameters_have_nagas_fields_in_nagas_order() {
    let (size, fields) = layout_of(&validated(SIMULATION).0, "Params");
    assert_eq!(Params::min_size().get() as usize, size);
    let params = Params { few_from: 7, ..Params::default() };
    let printed = format!("{params:#?}");
    let names = printed
        .lines()
        .filter(|line| !line.starts_with("     "))
        .filter_map(|line| Some(line.split_once(':')?.0.trim()));
    assert!(names.eq(fields.iter().map(|(name, _)| name.as_str())));
    assert_eq!(uniform_bytes(&params)[fields.last().unwrap().1], 7);
}
