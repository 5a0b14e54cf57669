//! Meshes, height fields and materials. A file is read only when a geom needs it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{DMat3, DVec3};

use super::compiler::{Compiler, quaternion};
use super::defaults::{Defaults, MAIN};
use super::{Names, section};
use crate::files::exists;
use crate::import::{Soup, read_bytes};
use crate::model::{Result, Shape};
use crate::robot::description::color_of;
use crate::robot::mass::Mass;
use crate::robot::meshes::{hull_of, read_soup};
use crate::robot::pose::Pose;
use crate::robot::xml::Element;

pub(super) struct Assets {
    /// The elements with their defaults, each with the path of its file.
    meshes: Names<(Element, Option<PathBuf>)>,
    height_fields: Names<(Element, Option<PathBuf>)>,
    pub colors: HashMap<String, [u8; 3]>,
    /// The hull and the mass of each mesh that has been read.
    made: HashMap<String, (Shape, Mass)>,
    pub inputs: Vec<PathBuf>,
}

impl Assets {
    pub fn read(root: &Element, compiler: &Compiler, defaults: &Defaults, folder: &Path) -> Result<Self> {
        let (mut meshes, mut height_fields) = (Names::new("mesh"), Names::new("height field"));
        let mut colors = HashMap::new();
        for element in section(root, "asset") {
            let mut element = defaults.apply(element, MAIN)?;
            let file = element.get("file").map(|file| PathBuf::from(file.replace('\\', "/")));
            if let (None, Some(stem)) = (element.get("name"), file.as_deref().and_then(Path::file_stem)) {
                element.set("name", stem.to_string_lossy().into());
            }
            let path = file.map(|file| {
                let file = file.file_name().filter(|_| compiler.strips_paths).map_or(file.as_path(), Path::new);
                let path = folder.join(&compiler.mesh_folder).join(file);
                // MuJoCo also looks beside the included file that names the asset.
                let beside = folder.join(element.folder()).join(file);
                if !exists(&path) && exists(&beside) { beside } else { path }
            });
            match element.tag.as_str() {
                "mesh" => meshes.add(&element, (element.clone(), path))?,
                "hfield" => height_fields.add(&element, (element.clone(), path))?,
                "material" => {
                    colors.extend(element.get("name").map(String::from).zip(element.numbers("rgba")?.map(color_of)));
                }
                _ => {}
            }
        }
        Ok(Self { meshes, height_fields, colors, made: HashMap::new(), inputs: Vec::new() })
    }

    /// The hull of a geom's mesh, and the mesh's mass at a density of 1.
    pub fn mesh(&mut self, geom: &Element) -> Result<(Shape, Mass)> {
        let (name, (element, path)) = (geom.needed("mesh")?, self.meshes.find(geom, "mesh")?);
        if let Some(made) = self.made.get(name) {
            return Ok(made.clone());
        }
        let soup = match path {
            Some(path) => read_soup(path, &mut self.inputs).map_err(|error| element.error(error))?,
            None => inline_soup(element)?,
        };
        let unturn = DMat3::from_quat(quaternion(element, "refquat")?.conjugate());
        let matrix = DMat3::from_diagonal(element.vector_or("scale", DVec3::ONE)?) * unturn;
        let soup = soup.transformed(matrix, matrix * -element.vector_or("refpos", DVec3::ZERO)?);
        let mass = match element.choice("inertia", &["legacy", "exact", "convex", "shell"])? {
            "shell" => Some(mass_of_surface(&soup)),
            "convex" => None,
            method => Some(mass_within(&soup, method == "exact")),
        };
        let mass = mass.filter(|_| !soup.triangles.is_empty());
        let hull = hull_of(soup, path.as_deref()).map_err(|error| element.error(error))?;
        let mass = mass.map_or_else(|| Mass::of_shape(&hull), Ok)?;
        Ok(self.made.entry(name.into()).or_insert((hull, mass)).clone())
    }

    /// The surface of a geom's height field, with y up.
    pub fn height_field(&mut self, geom: &Element) -> Result<Shape> {
        let (element, path) = self.height_fields.find(geom, "hfield")?;
        let [half_x, half_y, top, _] = element.numbers("size")?.ok_or_else(|| element.missing("size"))?;
        let rows = match path {
            Some(path) => {
                self.inputs.push(path.clone());
                binary_rows(path).map_err(|problem| element.error(format_args!("{}: {problem}", path.display())))?
            }
            None => inline_rows(element)?,
        };
        // MuJoCo scales the elevations to run from 0 to 1.
        let low = rows.iter().flatten().copied().fold(f64::MAX, f64::min);
        let span = (rows.iter().flatten().copied().fold(low, f64::max) - low).max(f64::MIN_POSITIVE);
        let scaled = |row: &Vec<f64>| Vec::from_iter(row.iter().map(|height| ((height - low) / span * top) as f32));
        let cell = |half: f64, count: usize| (2.0 * half / (count as f64 - 1.0)) as f32;
        let spacing = [cell(half_x, rows.first().map_or(0, Vec::len)), cell(half_y, rows.len())];
        Shape::height_field(&Vec::from_iter(rows.iter().map(scaled)), spacing).map_err(|error| element.error(error))
    }
}

fn inline_soup(element: &Element) -> Result<Soup> {
    let (numbers, corners) = (element.needed("vertex").and(element.list("vertex"))?, element.list("face")?);
    let is_index = |corner: &f64| corner.fract() == 0.0 && (0.0..(numbers.len() / 3) as f64).contains(corner);
    let ((vertices, []), (faces, []), true) = (numbers.as_chunks(), corners.as_chunks(), corners.iter().all(is_index))
    else {
        return Err(element.error("`vertex` needs three numbers for each vertex, and `face` three of their indices"));
    };
    let triangles = faces.iter().map(|face: &[f64; 3]| face.map(|corner| corner as u32)).collect();
    Ok(Soup { vertices: vertices.iter().copied().map(DVec3::from_array).collect(), triangles, ..Soup::default() })
}

/// The triangles, each with its area.
fn triangles_of(soup: &Soup) -> impl Iterator<Item = ([DVec3; 3], f64)> {
    let triangles = soup.triangles.iter().map(|corners| corners.map(|corner| soup.vertices[corner as usize]));
    triangles.map(|[a, b, c]| ([a, b, c], 0.5 * (b - a).cross(c - a).length()))
}

fn mass_of_surface(soup: &Soup) -> Mass {
    triangles_of(soup).map(|(corners, area)| Mass::of_triangle(corners).scaled(area)).sum()
}

/// Sums tetrahedra from an apex to each triangle. MuJoCo's default, `legacy`, counts each as positive, and so its
/// result depends on the apex: the surface's centre for the volume and the centre of mass, and that for the inertia.
fn mass_within(soup: &Soup, is_exact: bool) -> Mass {
    let about = |apex: DVec3| {
        let parts = triangles_of(soup).map(|(corners, _)| Mass::of_tetrahedron(corners.map(|corner| corner - apex)));
        let parts = parts.map(|part| if is_exact { part } else { part.scaled(part.mass.signum()) });
        parts.sum::<Mass>().placed(Pose::shift(apex))
    };
    let centre = about(mass_of_surface(soup).centre).centre;
    let whole = about(centre);
    Mass { mass: whole.mass, centre, tensor: whole.tensor_about(centre) }.scaled(whole.mass.signum())
}

/// The rows from +y to −y, which is the order in which a file lists them.
fn inline_rows(element: &Element) -> Result<Vec<Vec<f64>>> {
    let (rows, columns) = (element.number_or("nrow", 0.0)? as usize, element.number_or("ncol", 0.0)? as usize);
    match element.list("elevation")? {
        heights if heights.is_empty() => Ok(vec![vec![0.0; 2]; 2]),
        heights if Some(heights.len()) == rows.checked_mul(columns) => {
            Ok(heights.chunks(columns).map(Vec::from).collect())
        }
        _ => Err(element.error("`elevation` must have `nrow` times `ncol` numbers")),
    }
}

/// MuJoCo's own format is the counts of rows and columns, and then the rows from −y to +y.
fn binary_rows(path: &Path) -> Result<Vec<Vec<f64>>, String> {
    let bytes = read_bytes(path)?;
    let ([rows, columns, heights @ ..], []) = bytes.as_chunks() else { return Err(NOT_BINARY.into()) };
    let [rows, columns] = [rows, columns].map(|count| u32::from_le_bytes(*count) as usize);
    if heights.is_empty() || Some(heights.len()) != rows.checked_mul(columns) {
        return Err(NOT_BINARY.into());
    }
    let row = |row: &[[u8; 4]]| row.iter().map(|height| f32::from_le_bytes(*height).into()).collect();
    Ok(heights.chunks(columns).rev().map(row).collect())
}

const NOT_BINARY: &str = "it is not in MuJoCo's binary format, and images are not read; give the `elevation` instead";
