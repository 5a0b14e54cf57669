//! The viewer's WGSL. Each file lists its imports in the syntax of WESL, and no two items share a name, so linking only
//! has to drop the imports and join the files.

use std::sync::LazyLock;

macro_rules! modules {
    ($($name:literal),*) => {
        [$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render/", $name, ".wgsl"))),*]
    };
}

const MODULES: &[&str] = &modules![
    "constants",
    "maths",
    "view",
    "light",
    "instance",
    "backdrop",
    "shadows",
    "bodies",
    "surfaces",
    "overlay",
    "joints",
    "tiling"
];

pub(crate) static SHADER: LazyLock<String> = LazyLock::new(|| {
    let (mut program, mut is_import) = (String::new(), false);
    for line in MODULES.iter().flat_map(|source| source.lines()) {
        is_import |= line.starts_with("import ");
        program.extend([if is_import { "" } else { line }, "\n"]);
        is_import &= !line.ends_with(';');
    }
    program
});
