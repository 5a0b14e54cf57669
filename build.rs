//! Copies each shader's code for the library to embed, without its imports, comments and indentation. No two items of a
//! program share a name, so linking one then only has to join the files.

use std::path::Path;
use std::{env, fs, io};

fn code_of(source: &str) -> String {
    let (mut code, mut is_import) = (String::new(), false);
    for line in source.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim()) {
        is_import |= line.starts_with("import ");
        if !is_import && !line.is_empty() {
            code.extend([line, "\n"]);
        }
        is_import &= !line.ends_with(';');
    }
    code
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    // Editors leave hidden files beside those that are open.
    if from.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
        Ok(())
    } else if from.is_dir() {
        fs::create_dir_all(to)?;
        fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|own| copy(&own.path(), &to.join(own.file_name()))))
    } else if from.extension().is_some_and(|extension| extension == "wgsl") {
        fs::write(to, code_of(&fs::read_to_string(from)?))
    } else {
        Ok(())
    }
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    copy(Path::new("shaders"), &Path::new(&env::var("OUT_DIR").map_err(io::Error::other)?).join("shaders"))
}
