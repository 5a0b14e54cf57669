//! Takes a wasm file and a folder, and writes `native.js`, `native.d.ts` and `native_bg.wasm` there.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [wasm, folder] = &arguments[..] else { return Err("usage: bindgen WASM FOLDER".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name("native").web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
