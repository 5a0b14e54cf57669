//! Replaces each `<include>` by the contents of its file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::import::read_text;
use crate::model::Result;
use crate::robot::xml::{Element, MAX_DEPTH, parse};

/// Returns the files that were read. As in MuJoCo, a file may be included only once, which also rules out loops.
pub(super) fn expand(root: &mut Element, folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let mut stack = vec![(root, 0)];
    while let Some((element, depth)) = stack.pop() {
        if depth > MAX_DEPTH {
            return Err(element.error(format_args!("elements may be nested {MAX_DEPTH} deep at most")));
        }
        let mut pending = Vec::from_iter(element.children.drain(..).rev());
        while let Some(child) = pending.pop() {
            if child.tag != "include" {
                element.children.push(child);
                continue;
            }
            let name = locate(&child, folder)?;
            let path = folder.join(&name);
            let text =
                read_text(&path).map_err(|problem| child.error(format_args!("{}: {problem}", path.display())))?;
            if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                return Err(child.error(format_args!("{} is included twice, or includes itself", path.display())));
            }
            pending.extend(parse(&text, &name.to_string_lossy())?.children.into_iter().rev());
            files.push(path);
        }
        stack.extend(element.children.iter_mut().map(|child| (child, depth + 1)));
    }
    Ok(files)
}

/// The file's path from the model's folder. MuJoCo looks there first, and then beside the file that includes it.
fn locate(include: &Element, folder: &Path) -> Result<PathBuf> {
    let name = PathBuf::from(include.needed("file")?.replace('\\', "/"));
    Ok(if crate::files::exists(&folder.join(&name)) { name } else { include.folder().join(name) })
}
