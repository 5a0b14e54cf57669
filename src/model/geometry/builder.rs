//! Builds one composite from several shapes.

use glam::{DQuat, DVec3, Vec3};

use super::mass::MassProperties;
use super::{Content, CookedShape, Geometry, Mesh, Part, Parts, PrincipalFrame, Solid};
use crate::model::check::{MAX_SOLIDS, MAX_TRIANGLES};
use crate::model::{Error, Result};

/// The triangles and the solids gathered so far, in the user's frame.
#[derive(Default)]
pub(crate) struct CompositeBuilder {
    pub(super) surface: Mesh,
    pub(super) solids: Vec<Solid>,
}

impl From<Mesh> for CompositeBuilder {
    fn from(surface: Mesh) -> Self {
        Self { surface, ..Self::default() }
    }
}

impl CompositeBuilder {
    pub fn add(&mut self, cooked: &CookedShape, position: DVec3, rotation: DQuat) -> Result<()> {
        let frame = cooked.frame();
        let (position, rotation) = (position + rotation * frame.centre, rotation * frame.rotation.as_dquat());
        self.solids.extend(cooked.solids().iter().map(|solid| solid.placed(position, rotation)));
        if let Some(parts) = cooked.geometry.as_deref().and_then(Geometry::parts) {
            let corners = |part: &Part| if let Part::Triangle(corners) = part { Some(*corners) } else { None };
            let vertices = parts.vertices.iter().map(|vertex| (position + rotation * vertex.as_dvec3()).as_vec3());
            self.surface.append(vertices, parts.list.iter().filter_map(corners));
        }
        if self.solids.len() > MAX_SOLIDS || self.surface.triangles.len() > MAX_TRIANGLES {
            let limits = format!("{MAX_SOLIDS} convex parts and {MAX_TRIANGLES} triangles");
            return Err(Error::invalid("shape", format!("takes the compound past its limits of {limits}")));
        }
        Ok(())
    }

    pub fn has_triangles(&self) -> bool {
        !self.surface.triangles.is_empty()
    }

    /// Builds the composite, which must not be empty. One with any triangle has no `mass`, and stays in the user's
    /// frame.
    pub fn assemble(self, mass: Option<MassProperties>) -> Geometry {
        let (frame, unit_inertia) = mass.map_or((PrincipalFrame::default(), Vec3::INFINITY), MassProperties::principal);
        self.assemble_in(frame, mass.map_or(f32::INFINITY, |mass| mass.volume as f32), unit_inertia)
    }

    /// A solid shape as a composite whose solver frame is this one.
    pub fn reframed(shape: &CookedShape, frame: PrincipalFrame) -> Geometry {
        // The solids are placed about the new centre at once, since the user's origin may be too far away for `f32`.
        let own = shape.frame();
        let placed = |solid: &Solid| solid.placed(own.centre - frame.centre, own.rotation.as_dquat());
        let builder = Self { solids: shape.solids().iter().map(placed).collect(), ..Self::default() };
        let centred = PrincipalFrame { centre: DVec3::ZERO, ..frame };
        Geometry { frame, ..builder.assemble_in(centred, shape.properties.volume, shape.properties.unit_inertia) }
    }

    fn assemble_in(self, frame: PrincipalFrame, volume: f32, unit_inertia: Vec3) -> Geometry {
        let Self { surface: Mesh { vertices, triangles }, solids } = self;
        let inverse = frame.rotation.as_dquat().conjugate();
        let mut parts = Parts {
            list: triangles.into_iter().map(Part::Triangle).chain((0..solids.len() as u32).map(Part::Solid)).collect(),
            solids: solids.iter().map(|solid| solid.placed(inverse * -frame.centre, inverse)).collect(),
            vertices,
            tree: Vec::new(),
        };
        parts.sort();
        let properties = parts.build_tree(volume, unit_inertia);
        Geometry { frame, properties, content: Content::Parts(parts) }
    }
}
