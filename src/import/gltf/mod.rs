//! glTF and GLB: the meshes of the default scene, as a viewer shows them before any animation starts.

mod data;
mod nodes;
mod primitive;

use std::path::Path;

use glam::{DMat3, DMat4};
use serde::Deserialize;
use serde_json::Value;

use super::{Soup, check_size, decode};
use data::Data;
use nodes::{Graph, Node};
use primitive::{Pose, Primitive};

/// Geometry that is stored in these ways cannot be read.
const COMPRESSION_EXTENSIONS: [&str; 3] = ["draco_mesh_compression", "meshopt_compression", "mesh_quantization"];

/// Only what bears on the geometry is read. An extension for materials, say, must not get a file refused. It is not
/// read by the gltf crate, which would round a node's map coordinates to `f32`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Layout {
    extensions_required: Vec<String>,
    scene: Option<usize>,
    scenes: Vec<Scene>,
    nodes: Vec<Node>,
    meshes: Vec<Mesh>,
    skins: Vec<Skin>,
}

#[derive(Deserialize)]
struct Scene {
    nodes: Option<Vec<usize>>,
}

#[derive(Deserialize)]
struct Mesh {
    primitives: Vec<Primitive>,
    weights: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Skin {
    joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

pub(super) fn read(bytes: Vec<u8>, folder: &Path) -> Result<Soup, String> {
    let (text, blob) = if bytes.starts_with(b"glTF") { unpack(&bytes)? } else { (bytes, None) };
    let root: Value = serde_json::from_str(decode(text)?.trim_end_matches('\0')).map_err(malformed)?;
    let mut layout = Layout::deserialize(&root).map_err(malformed)?;
    if let Some(name) =
        layout.extensions_required.iter().find(|name| COMPRESSION_EXTENSIONS.iter().any(|end| name.ends_with(end)))
    {
        return Err(format!("its meshes need {name}; export it without compression"));
    }
    let (graph, mut data) = (Graph::new(&mut layout)?, Data::new(root)?);
    check_counts(&layout, &graph, &data)?;
    let mut soup = Soup { buffers: data.read_buffers(blob, folder)?, ..Soup::default() };
    for &(node, mesh) in &graph.shown {
        add_mesh(&mut soup, (node, mesh), &layout, &graph, &data)
            .map_err(|problem| format!("mesh {mesh}: {problem}"))?;
    }
    Ok(soup)
}

/// Checks the size before anything is read. A small file can exceed it, since nodes can show one mesh many times and an
/// accessor needs no data.
fn check_counts(layout: &Layout, graph: &Graph, data: &Data) -> Result<(), String> {
    let mut totals = [0_usize; 2];
    graph.shown.iter().try_for_each(|&(node, mesh)| {
        let copies = layout.nodes[node].instance_count(data)?;
        item(&layout.meshes, mesh, "mesh")?.primitives.iter().try_for_each(|primitive| {
            for (total, count) in totals.iter_mut().zip(primitive.counts(data)?) {
                *total = total.saturating_add(count.saturating_mul(copies));
            }
            check_size(totals[0], totals[1])
        })
    })
}

/// Adds a node's mesh, deformed in the specification's order: morph targets, then the skin or else the instances and
/// the node.
fn add_mesh(
    soup: &mut Soup,
    (index, mesh): (usize, usize),
    layout: &Layout,
    graph: &Graph,
    data: &Data,
) -> Result<(), String> {
    let (node, mesh) = (&layout.nodes[index], &layout.meshes[mesh]);
    let joints = node.skin.map(|skin| joint_matrices(item(&layout.skins, skin, "skin")?, graph, data)).transpose()?;
    let weights = node.weights.as_ref().or(mesh.weights.as_ref()).map_or(&[][..], Vec::as_slice);
    let instances = node.instances(data)?;
    for primitive in &mesh.primitives {
        let joints = joints.as_deref().filter(|_| primitive.is_skinned());
        let own = primitive.read(data, Pose { weights, joints })?;
        let parent = if joints.is_some() { DMat4::IDENTITY } else { graph.transforms[index] };
        for transform in instances.iter().filter(|_| !own.vertices.is_empty()).map(|&instance| parent * instance) {
            let (copy, first) = (own.clone(), soup.vertices.len() as u32);
            let copy = copy.transformed(DMat3::from_mat4(transform), transform.w_axis.truncate());
            soup.vertices.extend(copy.vertices);
            soup.triangles.extend(copy.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
        }
    }
    Ok(())
}

fn joint_matrices(skin: &Skin, graph: &Graph, data: &Data) -> Result<Vec<DMat4>, String> {
    let inverse_binds = skin.inverse_bind_matrices.map(|accessor| data.numbers::<16>(accessor)).transpose()?;
    let matrix = |(place, &joint): (usize, &usize)| {
        let inverse_bind = inverse_binds.as_ref().map(|all| item(all, place, "inverse bind matrix")).transpose()?;
        Ok(*item(&graph.transforms, joint, "node")? * inverse_bind.map_or(DMat4::IDENTITY, DMat4::from_cols_array))
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}

fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| malformed(format_args!("there is no {kind} {index}")))
}

fn malformed(problem: impl std::fmt::Display) -> String {
    format!("it is not valid glTF 2.0: {problem}")
}

fn unpack(bytes: &[u8]) -> Result<(Vec<u8>, Option<Vec<u8>>), String> {
    let length = bytes.get(8..12).map_or(0, |length| u32::from_le(bytemuck::pod_read_unaligned(length)) as usize);
    let whole = bytes.get(..length).filter(|_| length >= 20).ok_or("it is cut short")?;
    gltf::Glb::from_slice(whole).map(|glb| (glb.json.into_owned(), glb.bin.map(Into::into))).map_err(malformed)
}
