//! Compiles each kernel on its first use, once for all the worlds on a device. A scene pays only for its own features.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};

use super::shaders::SIMULATION;
use super::specialise::specialise;
use crate::constants::IterationKind;
use crate::layout::Shapes;

/// What a kernel needs in order to pass bodies from lane to lane across a barrier. Without it, naga's SPIR-V and GLSL
/// let a lane read what was there before.
pub(super) const COHERENCE: wgpu::Features = wgpu::Features::MEMORY_DECORATION_COHERENT;
const KERNELS_WITH_BARRIERS: [&str; 3] = ["solve_colours", "solve_joint_colours", "solve_impacts"];

/// The shaders' `override` constants. They follow a scene's content and settings, never counts that were read back.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shapes: Shapes,
    pub locks: bool,
    pub conveyors: bool,
    pub extended_friction: bool,
    pub joints: bool,
    pub transmissions: bool,
    pub on_chip: bool,
    pub on_link: bool,
    pub hertz: bool,
    pub dynamic_walls: bool,
    pub cohesion: bool,
    pub periodic: bool,
    pub motions: bool,
    pub colouring: bool,
    pub relaxed: bool,
    pub iteration: IterationKind,
}

impl Variant {
    const NAMES: [&str; 18] = [
        "MULTI_POINT",
        "CONVEX",
        "PARTS",
        "CONVEYORS",
        "EXTENDED_FRICTION",
        "JOINTS",
        "TRANSMISSIONS",
        "ON_CHIP",
        "ON_LINK",
        "IS_HERTZ",
        "DYNAMIC_WALLS",
        "COHESION",
        "PERIODIC",
        "MOTIONS",
        "LOCKS",
        "COLOURING",
        "RELAXED",
        "ITERATION_KIND",
    ];

    fn values(self) -> Values {
        let Self { shapes, conveyors, extended_friction, joints, transmissions, on_chip, .. } = self;
        let Self { on_link, hertz, locks, colouring, relaxed, iteration, .. } = self;
        let [multi_point, convex, parts] = [shapes.is_multi_point(), shapes >= Shapes::Convex, shapes.has_parts()];
        [
            multi_point.into(),
            convex.into(),
            parts.into(),
            conveyors.into(),
            extended_friction.into(),
            joints.into(),
            transmissions.into(),
            on_chip.into(),
            on_link.into(),
            hertz.into(),
            self.dynamic_walls.into(),
            self.cohesion.into(),
            self.periodic.into(),
            self.motions.into(),
            locks.into(),
            colouring.into(),
            relaxed.into(),
            iteration.0,
        ]
    }
}

type Values = [u32; Variant::NAMES.len()];

pub(super) struct Kernels {
    device: wgpu::Device,
    /// Whether one workgroup may iterate over all the colours.
    pub are_coherent: bool,
    /// The module with every entry point.
    source: naga::Module,
    kernels: Memo<&'static str, Arc<Kernel>>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        let source = tested(naga::front::wgsl::parse_str(&SIMULATION));
        let are_coherent = device.features().contains(COHERENCE);
        Self { device: device.clone(), are_coherent, source, kernels: Memo::default() }
    }

    pub fn get(&self, name: &'static str) -> Arc<Kernel> {
        self.kernels.get(name, || Arc::new(Kernel::new(&self.device, self.source.clone(), name)))
    }

    pub fn is_compiled(&self, name: &'static str, variant: Variant) -> bool {
        self.kernels.peek(name).is_some_and(|kernel| kernel.pipelines.peek(kernel.key(variant)).is_some())
    }

    /// A kernel's name for each of its variants.
    #[cfg(test)]
    pub fn compiled_names(&self) -> Vec<&'static str> {
        self.kernels.keys().into_iter().flat_map(|name| vec![name; self.get(name).pipelines.keys().len()]).collect()
    }
}

pub(super) struct Kernel {
    pub name: &'static str,
    pub layout: wgpu::BindGroupLayout,
    pub bindings: Vec<u32>,
    source: naga::Module,
    info: ModuleInfo,
    /// Which of the constants the kernel reads. Variants that agree on those share a pipeline.
    reads: [bool; Variant::NAMES.len()],
    pipelines: Memo<Values, wgpu::ComputePipeline>,
}

impl Kernel {
    fn new(device: &wgpu::Device, mut source: naga::Module, name: &'static str) -> Self {
        source.entry_points.retain(|entry| entry.name == name);
        naga::compact::compact(&mut source, naga::compact::KeepUnused::No);
        if KERNELS_WITH_BARRIERS.contains(&name) && device.features().contains(COHERENCE) {
            let solver_bodies =
                source.global_variables.iter_mut().filter(|(_, own)| own.name.as_deref() == Some("solver_bodies"));
            solver_bodies.for_each(|(_, own)| own.memory_decorations |= naga::MemoryDecorations::COHERENT);
        }
        let info = info_of(&source);
        mark_read_only(&mut source, &info);
        let label = Some(name);
        let entries = Vec::from_iter(source.global_variables.iter().filter_map(|(_, global)| layout_entry(global)));
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let reads =
            Variant::NAMES.map(|name| source.overrides.iter().any(|(_, own)| own.name.as_deref() == Some(name)));
        let bindings = entries.iter().map(|entry| entry.binding).collect();
        Self { name, layout, bindings, source, info, reads, pipelines: Memo::default() }
    }

    pub fn pipeline(&self, device: &wgpu::Device, variant: Variant) -> wgpu::ComputePipeline {
        self.pipelines.get(self.key(variant), || self.compile(device, variant))
    }

    fn key(&self, variant: Variant) -> Values {
        let values = variant.values();
        std::array::from_fn(|index| values[index] * u32::from(self.reads[index]))
    }

    pub fn specialised(&self, variant: Variant) -> naga::Module {
        let read = Variant::NAMES.into_iter().zip(variant.values()).zip(self.reads).filter(|&(_, is_read)| is_read);
        tested(specialise(&self.source, &self.info, read.map(|((name, value), _)| (name.into(), value.into()))))
    }

    fn compile(&self, device: &wgpu::Device, variant: Variant) -> wgpu::ComputePipeline {
        let (label, source) = (Some(self.name), source_of(self.specialised(variant)));
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: bounds checks stay on, and every loop in the shaders ends: each counts up to a length, or follows a
        // chain or indices that only fall.
        let module =
            unsafe { device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks) };
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&self.layout)], immediate_size: 0 };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// The shaders are the library's own, and its tests compile them all. A page has no room for naga's messages.
fn tested<T>(outcome: Result<T, impl std::fmt::Debug>) -> T {
    outcome.unwrap_or_else(|error| match cfg!(target_family = "wasm") {
        true => panic!("a shader is not valid"),
        false => panic!("a shader is not valid: {error:?}"),
    })
}

fn info_of(module: &naga::Module) -> ModuleInfo {
    tested(Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module))
}

#[cfg(not(target_family = "wasm"))]
fn source_of(module: naga::Module) -> wgpu::ShaderSource<'static> {
    wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module))
}

/// wgpu would validate the module before it wrote the text, which the browser validates again.
#[cfg(target_family = "wasm")]
fn source_of(module: naga::Module) -> wgpu::ShaderSource<'static> {
    use naga::back::wgsl::{WriterFlags, write_string};
    wgpu::ShaderSource::Wgsl(tested(write_string(&module, &info_of(&module), WriterFlags::empty())).into())
}

/// wgpu puts a barrier on every writable binding of every dispatch. A buffer stays writable if WGSL wants that for its
/// atomics, or if the kernel writes it through another binding.
fn mark_read_only(source: &mut naga::Module, info: &ModuleInfo) {
    let uses = info.get_entry_point(0);
    let is_written = |(handle, global): &(naga::Handle<naga::GlobalVariable>, &naga::GlobalVariable)| {
        uses[*handle].contains(GlobalUse::WRITE) || has_atomics(&source.types, global.ty)
    };
    let buffer_of = |global: &naga::GlobalVariable| global.binding.map(|own| first_binding_of(own.binding));
    let written =
        Vec::from_iter(source.global_variables.iter().filter(is_written).map(|(_, global)| buffer_of(global)));
    for (_, global) in source.global_variables.iter_mut() {
        if matches!(global.space, naga::AddressSpace::Storage { .. }) && !written.contains(&buffer_of(global)) {
            global.space = naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        }
    }
}

/// Some bindings are a second view of an earlier one's buffer, as `Buffers::by_binding` lists them.
fn first_binding_of(binding: u32) -> u32 {
    match binding {
        9 => 8,
        17 => 13,
        18 => 14,
        19 => 12,
        28 => 27,
        _ => binding,
    }
}

fn has_atomics(types: &naga::UniqueArena<naga::Type>, ty: naga::Handle<naga::Type>) -> bool {
    match &types[ty].inner {
        naga::TypeInner::Atomic(_) => true,
        naga::TypeInner::Array { base, .. } => has_atomics(types, *base),
        naga::TypeInner::Struct { members, .. } => members.iter().any(|member| has_atomics(types, member.ty)),
        _ => false,
    }
}

fn layout_entry(global: &naga::GlobalVariable) -> Option<wgpu::BindGroupLayoutEntry> {
    let binding = global.binding?.binding;
    let ty = match global.space {
        naga::AddressSpace::Storage { access } => {
            wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
        }
        _ => wgpu::BufferBindingType::Uniform,
    };
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    Some(wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None })
}

/// Makes each value once. A thread that is making one holds up only the threads that want the same.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        cell.get_or_init(make).clone()
    }

    fn peek(&self, key: K) -> Option<V> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&key)?.get().cloned()
    }

    #[cfg(test)]
    fn keys(&self) -> Vec<K> {
        self.0.lock().unwrap().keys().copied().collect()
    }
}
