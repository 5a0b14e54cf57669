//! The vertices and triangles of one part of a glTF mesh.

use std::collections::HashMap;

use glam::{DMat4, DVec3};
use serde::Deserialize;

use super::{Data, Soup, item, malformed};

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// An accessor for each name.
type Attributes = HashMap<String, usize>;

#[derive(Deserialize)]
pub(super) struct Primitive {
    attributes: Attributes,
    indices: Option<usize>,
    mode: Option<u32>,
    #[serde(default)]
    targets: Vec<Attributes>,
}

pub(super) struct Pose<'a> {
    /// The weights of the morph targets.
    pub weights: &'a [f64],
    /// The matrices of a skin's joints.
    pub joints: Option<&'a [DMat4]>,
}

impl Primitive {
    pub fn is_skinned(&self) -> bool {
        self.attributes.contains_key("JOINTS_0")
    }

    /// Upper bounds on the numbers of vertices and of triangles.
    pub fn counts(&self, data: &Data) -> Result<[usize; 2], String> {
        let vertices = self.attributes.get("POSITION").map_or(Ok(0), |&accessor| data.count(accessor))?;
        let corners = self.indices.map_or(Ok(vertices), |accessor| data.count(accessor))?;
        Ok([
            vertices,
            if self.mode.unwrap_or(TRIANGLES) == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) },
        ])
    }

    pub fn read(&self, data: &Data, pose: Pose) -> Result<Soup, String> {
        let Some(&positions) = self.attributes.get("POSITION") else { return Ok(Soup::default()) };
        let mut vertices = Vec::from_iter(data.numbers(positions)?.into_iter().map(DVec3::from));
        for (target, &weight) in self.targets.iter().zip(pose.weights).filter(|(_, weight)| **weight != 0.0) {
            let Some(&shifts) = target.get("POSITION") else { continue };
            let shifts = for_each_vertex(data, shifts, vertices.len())?;
            vertices.iter_mut().zip(shifts).for_each(|(vertex, shift)| *vertex += weight * DVec3::from(shift));
        }
        pose.joints.map_or(Ok(()), |joints| self.skin(&mut vertices, joints, data))?;
        Ok(Soup { triangles: self.triangles(data, vertices.len())?, vertices, ..Soup::default() })
    }

    /// Linear blend skinning: v′ = Σ wᵢ Mᵢ v / Σ wᵢ. Each pair of attributes has four of the terms.
    fn skin(&self, vertices: &mut [DVec3], matrices: &[DMat4], data: &Data) -> Result<(), String> {
        let mut sums = vec![(DVec3::ZERO, 0.0); vertices.len()];
        let attribute = |name: &str, set: u32| self.attributes.get(&format!("{name}_{set}")).copied();
        for (joints, weights) in (0..).map_while(|set| attribute("JOINTS", set).zip(attribute("WEIGHTS", set))) {
            let [joints, weights] =
                [joints, weights].map(|accessor| for_each_vertex::<4>(data, accessor, vertices.len()));
            for (((sum, vertex), joints), weights) in sums.iter_mut().zip(&*vertices).zip(joints?).zip(weights?) {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                    let moved = item(matrices, joint as usize, "joint")?.transform_point3(*vertex);
                    *sum = (sum.0 + weight * moved, sum.1 + weight);
                }
            }
        }
        let weighed = vertices.iter_mut().zip(sums).filter(|(_, (_, weight))| *weight > 0.0);
        weighed.for_each(|(vertex, (sum, weight))| *vertex = sum / weight);
        Ok(())
    }

    fn triangles(&self, data: &Data, count: usize) -> Result<Vec<[u32; 3]>, String> {
        let indices: Vec<u32> = match self.indices {
            Some(accessor) => data.numbers(accessor)?.into_iter().map(|[index]| index as u32).collect(),
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("index {index} is out of range: there are {count} vertices, counted from 0"));
        }
        let from = |corners: fn(usize) -> [usize; 3]| {
            (2..indices.len()).map(|last| corners(last).map(|place| indices[place])).collect()
        };
        Ok(match self.mode.unwrap_or(TRIANGLES) {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => from(|last| [last - 2 + last % 2, last - 1 - last % 2, last]),
            TRIANGLE_FAN => from(|last| [0, last - 1, last]),
            _ => Vec::new(),
        })
    }
}

fn for_each_vertex<const N: usize>(data: &Data, accessor: usize, vertices: usize) -> Result<Vec<[f64; N]>, String> {
    match data.count(accessor)? {
        count if count == vertices => data.numbers(accessor),
        count => Err(malformed(format_args!("accessor {accessor} has {count} values for {vertices} vertices"))),
    }
}
