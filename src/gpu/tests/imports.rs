//! Each shader lists exactly what it takes from other modules.

use std::collections::{BTreeMap, BTreeSet};

use wesl::{CompileOptions, EscapeMangler, VirtualResolver};

use crate::gpu::shaders::{SIMULATION_MODULES, generated_modules};

/// The shaders' sources by name, such as `package::joints::hinge`.
fn modules() -> BTreeMap<String, String> {
    let read = |path| std::fs::read_to_string(format!("{}/shaders/{path}.wgsl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let files = SIMULATION_MODULES.iter().map(|&(path, _)| (path, read(path)));
    files
        .chain(generated_modules())
        .map(|(path, source)| (format!("package::{}", path.replace('/', "::")), source))
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// Each import's module and items.
fn imports(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source.split("\nimport ").skip(1).map(|rest| rest.split_once(';').unwrap().0.rsplit_once("::").unwrap())
}

/// The WESL compiler gives each module's items names of their own, so one that is used without an import is not found.
#[test]
fn every_shader_imports_what_it_uses() {
    let (mut resolver, mut root) = (VirtualResolver::new(), String::new());
    for (index, (name, source)) in modules().into_iter().enumerate() {
        let mut code = source.lines().filter(|line| !line.starts_with("//")).flat_map(words);
        let first_item = code.by_ref().find(|word| ["fn", "struct", "const"].contains(word)).and(code.next()).unwrap();
        root += &format!("import {name}::{first_item} as item_{index};\n");
        resolver.add_module(name.parse().unwrap(), source.clone().into());
    }
    resolver.add_module("package::root".parse().unwrap(), root.into());
    let options = CompileOptions { strip: false, lazy: false, ..CompileOptions::default() };
    let linked = wesl::compile(&"package::root".parse().unwrap(), &resolver, &EscapeMangler, &options);
    let linked = linked.unwrap_or_else(|error| panic!("{error}")).to_string();
    let kernels = |source: &str| naga::front::wgsl::parse_str(source).unwrap().entry_points.len();
    assert_eq!(kernels(&linked), kernels(&crate::gpu::shaders::SIMULATION));
}

#[test]
fn every_shader_uses_what_it_imports() {
    for (name, source) in modules() {
        let code = Vec::from_iter(source.lines().flat_map(|line| words(line.split("//").next().unwrap())));
        for item in imports(&source).flat_map(|(_, items)| words(items)) {
            assert!(code.iter().filter(|word| **word == item).count() > 1, "{name} does not use {item}");
        }
    }
}

#[test]
fn no_shaders_import_each_other_in_a_cycle() {
    let modules = modules();
    let mut left = BTreeSet::from_iter(modules.keys().map(String::as_str));
    while let Some(leaf) =
        left.iter().copied().find(|name| imports(&modules[*name]).all(|(own, _)| !left.contains(own)))
    {
        left.remove(leaf);
    }
    assert!(left.is_empty(), "these are in a cycle, or import from one: {left:?}");
}
