//! Reads the triangles of STL, OBJ and glTF files, and decodes text.
//!
//! The two plain formats are read here, and not by stl_io and tobj, so that an error can name its line and a fault in a
//! normal, a texture or a material can do no harm.

mod gltf;
mod obj;
mod polygon;
mod stl;
pub(crate) mod text;

use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3};

use crate::minimal::{IS_MINIMAL, lacks};
use crate::model::{Custom, Error, MAX_TRIANGLES, MAX_VERTICES, Result, Shape, SourceFile};

/// A triangle soup. Positions keep the file's precision until they are in metres, and centred if need be.
#[derive(Clone, Default)]
pub(crate) struct Soup {
    pub vertices: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The other files that a glTF file keeps its data in.
    pub buffers: Vec<PathBuf>,
}

impl Soup {
    /// Applies an affine map. A mirror would flip the triangles' winding, so they are reversed.
    pub fn transformed(mut self, matrix: DMat3, shift: DVec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = matrix * *vertex + shift);
        self.triangles.iter_mut().filter(|_| matrix.determinant() < 0.0).for_each(|corners| corners.reverse());
        self
    }

    pub fn into_shape(self, as_hull: bool, source_file: Option<SourceFile>) -> Shape {
        let (points, triangles) = match (as_hull, self.triangles) {
            (false, triangles) => (self.vertices, Some(triangles)),
            (true, triangles) if triangles.is_empty() => (self.vertices, None),
            // Exporters leave in vertices that no face uses.
            (true, triangles) => {
                let mut is_seen = vec![false; self.vertices.len()];
                let firsts = triangles
                    .iter()
                    .flatten()
                    .filter(|&&corner| !std::mem::replace(&mut is_seen[corner as usize], true));
                (firsts.map(|&corner| self.vertices[corner as usize]).collect(), None)
            }
        };
        Custom::of_points(points, triangles, source_file).into()
    }
}

/// Each reader counts before it reads, since a mesh past the limit could fill the memory.
fn check_size(vertices: usize, triangles: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES || vertices > MAX_VERTICES {
        return Err(format!("it is past the limit of {MAX_TRIANGLES} triangles or {MAX_VERTICES} vertices"));
    }
    Ok(())
}

/// Reads a mesh file by its extension. Every index in the result is in range.
pub(crate) fn read(path: &Path) -> Result<Soup> {
    if IS_MINIMAL {
        return Err(Error::invalid("file", lacks("a mesh from a file")));
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let soup = match extension.as_str() {
        "stl" => read_bytes(path).and_then(stl::read),
        "obj" => read_bytes(path).and_then(obj::read),
        "gltf" | "glb" => read_bytes(path).and_then(|bytes| gltf::read(bytes, path.parent().unwrap_or(path))),
        _ => Err("the name must end in .stl, .obj, .gltf or .glb".into()),
    };
    let filled =
        |soup: Soup| if soup.vertices.is_empty() { Err("there is no geometry in it".into()) } else { Ok(soup) };
    soup.and_then(filled).map_err(|problem| Error::invalid("file", format!("{}: {problem}", path.display())))
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    if crate::files::is_special(path) {
        return Err("cannot be read: it is not a plain file".into());
    }
    crate::files::read(path).map_err(|error| format!("cannot be read: {error}"))
}

pub(crate) fn read_text(path: &Path) -> Result<String, String> {
    read_bytes(path).and_then(decode)
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    text::decode_lines(bytes).map_err(|error| error.to_string())
}

/// Parses the next three words as a point. Some exporters write their locale's decimal comma.
fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> Result<DVec3, String> {
    let mut next = || {
        let word = words.next().ok_or("a vertex needs three numbers")?;
        let number = word.parse().or_else(|_| word.replacen(',', ".", 1).parse::<f64>()).ok();
        number
            .filter(|number| number.is_finite())
            .ok_or_else(|| format!("`{}` is not a finite number", shortened(word)))
    };
    Ok(DVec3::new(next()?, next()?, next()?))
}

fn shortened(word: &str) -> String {
    word.chars().take(30).flat_map(char::escape_debug).collect()
}

impl Shape {
    /// Reads a [mesh](Self::mesh) from an STL, OBJ, glTF or GLB file. `scale` takes its numbers to metres: 0.001 for a
    /// file in millimetres. One in map coordinates keeps its precision, and can be [shifted](Self::shifted).
    pub fn load_mesh(path: impl AsRef<Path>, scale: f64) -> Result<Self> {
        Self::load(path.as_ref(), scale, false)
    }

    /// Reads a file as [`load_mesh`](Self::load_mesh) does, and takes the [hull](Self::hull) of its vertices.
    pub fn load_hull(path: impl AsRef<Path>, scale: f64) -> Result<Self> {
        Self::load(path.as_ref(), scale, true)
    }

    fn load(path: &Path, scale: f64, as_hull: bool) -> Result<Self> {
        crate::model::check_within("scale", scale, 1e-9..=1e9)?;
        let soup = read(path)?.transformed(DMat3::IDENTITY * scale, DVec3::ZERO);
        Ok(soup.into_shape(as_hull, Some(SourceFile { path: path.into(), is_scaled: true })))
    }
}
