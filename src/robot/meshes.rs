//! Reads the mesh files of a model.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3};

use crate::import::{self, Soup};
use crate::model::{Error, Result, Shape, SourceFile};

/// Reads a file, and notes it and its buffers among the `inputs`.
pub(super) fn read_soup(path: &Path, inputs: &mut Vec<PathBuf>) -> Result<Soup> {
    let soup = import::read(path)?;
    inputs.push(path.into());
    inputs.extend(soup.buffers.iter().cloned());
    Ok(soup)
}

/// The convex hull, which is what both formats collide with.
pub(super) fn hull_of(soup: Soup, path: Option<&Path>) -> Result<Shape> {
    let shape = soup.into_shape(true, path.map(|path| SourceFile { path: path.into(), is_scaled: true }));
    shape.cooked(true).map(|_| shape)
}

/// The hull of each file at each scale, so that links with the same mesh share the work.
#[derive(Default)]
pub(super) struct Hulls {
    made: HashMap<(PathBuf, [u64; 3]), Shape>,
    pub inputs: Vec<PathBuf>,
}

impl Hulls {
    pub fn get(&mut self, path: &Path, scale: DVec3) -> Result<Shape> {
        let key = (path.to_owned(), scale.to_array().map(f64::to_bits));
        if let Some(shape) = self.made.get(&key) {
            return Ok(shape.clone());
        }
        let soup = read_soup(path, &mut self.inputs)?.transformed(DMat3::from_diagonal(scale), DVec3::ZERO);
        Ok(self.made.entry(key).or_insert(hull_of(soup, Some(path))?).clone())
    }
}

/// Finds the file of a URDF mesh.
///
/// `package://name/rest` is looked for in the file's folder and each one above it, as `name/rest` and then as `rest`,
/// since a package is often unpacked under another name. The folders of `ROS_PACKAGE_PATH` come last.
pub(super) fn locate(filename: &str, folder: &Path) -> Result<PathBuf> {
    let filename = filename.trim().replace('\\', "/");
    let Some(in_packages) = filename.strip_prefix("package://").or(filename.strip_prefix("model://")) else {
        return Ok(folder.join(filename.strip_prefix("file://").unwrap_or(&filename)));
    };
    let (package, in_package) = in_packages.split_once('/').unwrap_or(("", in_packages));
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let search_path = std::env::var_os("ROS_PACKAGE_PATH");
    let nearby = [in_packages, in_package].map(|rest| folder.ancestors().map(move |above| above.join(rest)));
    let installed = search_path.iter().flat_map(std::env::split_paths).map(|root| root.join(in_packages));
    nearby.into_iter().flatten().chain(installed).find(|path| crate::files::is_file(path)).ok_or_else(|| {
        let advice = format!("put the package `{package}` in or above {}, or on ROS_PACKAGE_PATH", folder.display());
        Error::invalid("file", format!("`{filename}` is not found; {advice}"))
    })
}
