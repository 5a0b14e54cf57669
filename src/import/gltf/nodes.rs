//! Where a glTF file's nodes, and their instances, put its meshes.

use std::collections::BTreeMap;

use glam::{DMat4, DQuat, DVec3, DVec4};
use serde::Deserialize;

use super::{Data, Layout, item, malformed};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    children: Vec<usize>,
    mesh: Option<usize>,
    pub skin: Option<usize>,
    /// The weights of the morph targets, in place of the mesh's own.
    pub weights: Option<Vec<f64>>,
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    visibility: Option<Visibility>,
}

#[derive(Deserialize)]
struct Instancing {
    attributes: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

fn transform(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DMat4 {
    let rotation = DQuat::from_vec4(rotation.map_or(DVec4::W, DVec4::from).normalize_or(DVec4::W));
    let (translation, scale) = (translation.map_or(DVec3::ZERO, DVec3::from), scale.map_or(DVec3::ONE, DVec3::from));
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}

impl Node {
    fn transform(&self) -> DMat4 {
        self.matrix
            .as_ref()
            .map_or_else(|| transform(self.translation, self.rotation, self.scale), DMat4::from_cols_array)
    }

    pub fn instance_count(&self, data: &Data) -> Result<usize, String> {
        let first = self.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.values().next());
        first.map_or(Ok(1), |&accessor| data.count(accessor))
    }

    /// The transforms of the node's instances, relative to the node. A node without instancing has one.
    pub fn instances(&self, data: &Data) -> Result<Vec<DMat4>, String> {
        let Some(Instancing { attributes }) = &self.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
        let count = self.instance_count(data)?;
        if attributes.values().any(|&accessor| data.count(accessor) != Ok(count)) {
            return Err(malformed("the attributes of its instances differ in number"));
        }
        fn read<const N: usize>(data: &Data, accessor: Option<&usize>) -> Result<Vec<[f64; N]>, String> {
            accessor.map_or(Ok(Vec::new()), |&accessor| data.numbers(accessor))
        }
        let (places, turns) = (read(data, attributes.get("TRANSLATION"))?, read(data, attributes.get("ROTATION"))?);
        let scales = read(data, attributes.get("SCALE"))?;
        let instance =
            |index| transform(places.get(index).copied(), turns.get(index).copied(), scales.get(index).copied());
        Ok((0..count).map(instance).collect())
    }
}

pub(super) struct Graph {
    /// From each node's frame to the scene's.
    pub transforms: Vec<DMat4>,
    /// The nodes of the scene that show a mesh, each with that mesh.
    pub shown: Vec<(usize, usize)>,
    is_reached: Vec<bool>,
}

impl Graph {
    /// A file with no scene gets a node for each mesh.
    pub fn new(layout: &mut Layout) -> Result<Self, String> {
        let roots = match layout.scene.or((!layout.scenes.is_empty()).then_some(0)) {
            Some(scene) => item(&layout.scenes, scene, "scene")?.nodes.clone().unwrap_or_default(),
            None => {
                layout.nodes =
                    (0..layout.meshes.len()).map(|mesh| Node { mesh: Some(mesh), ..Node::default() }).collect();
                (0..layout.nodes.len()).rev().collect()
            }
        };
        let nodes = &layout.nodes;
        let (transforms, is_reached) = (vec![DMat4::IDENTITY; nodes.len()], vec![false; nodes.len()]);
        let mut graph = Self { transforms, shown: Vec::new(), is_reached };
        graph.walk(nodes, roots, true)?;
        // Some exporters leave a skin's joints out of the scene.
        if graph.shown.iter().any(|&(node, _)| nodes[node].skin.is_some()) {
            let children = std::collections::HashSet::<&usize>::from_iter(nodes.iter().flat_map(|node| &node.children));
            let others = (0..nodes.len()).filter(|node| !graph.is_reached[*node] && !children.contains(node));
            graph.walk(nodes, others.collect(), false)?;
        }
        Ok(graph)
    }

    fn walk(&mut self, nodes: &[Node], roots: Vec<usize>, is_shown: bool) -> Result<(), String> {
        let mut pending = Vec::from_iter(roots.into_iter().map(|root| (root, DMat4::IDENTITY, is_shown)));
        while let Some((index, parent, is_parent_shown)) = pending.pop() {
            let node = item(nodes, index, "node")?;
            if std::mem::replace(&mut self.is_reached[index], true) {
                return Err(malformed(format_args!("node {index} has two parents, or is its own")));
            }
            let is_shown =
                is_parent_shown && node.extensions.visibility.as_ref().is_none_or(|own| own.visible != Some(false));
            self.transforms[index] = parent * node.transform();
            self.shown.extend(node.mesh.filter(|_| is_shown).map(|mesh| (index, mesh)));
            pending.extend(node.children.iter().map(|&child| (child, self.transforms[index], is_shown)));
        }
        Ok(())
    }
}
