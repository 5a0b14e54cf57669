//! Takes a wasm file, a folder and a name, and writes `NAME.js`, `NAME.d.ts` and `NAME_bg.wasm` there.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [wasm, folder, name] = &arguments[..] else { return Err("usage: bindgen WASM FOLDER NAME".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name(name).web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
