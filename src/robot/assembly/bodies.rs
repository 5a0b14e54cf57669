//! Makes the bodies of a group of links.

use super::groups::Group;
use super::{Assembly, Piece};
use crate::model::geometry::principal_axes;
use crate::model::{Body, BodyType, Error, Result, Shape};
use crate::robot::description::{Description, Geom, WORLD};
use crate::robot::mass::Mass;
use crate::robot::pose::Pose;

/// The radius of the sphere that stands for a link with no geometry.
const PLACEHOLDER_RADIUS: f32 = 0.01;
/// The density of a moving link that its file gives no mass.
const DENSITY: f32 = 1000.0;
/// A centre of mass within this share of a shape's radius from the shape's own is taken to be that.
const CENTRE_TOLERANCE: f64 = 1e-6;
/// A principal moment below this share of the largest is rounding.
const LEAST_MOMENT: f64 = 1e-9;

/// The links whose description could not be followed, by cause.
#[derive(Debug, Default)]
pub(super) struct Repairs {
    pub massless: Vec<String>,
    pub without_inertia: Vec<String>,
    pub mixed_friction: Vec<String>,
}

impl Assembly {
    /// Each geom of the world is a body of its own, since a compound has one friction and cannot hold a plane. Joints
    /// to the world hold on to a further body, so that they filter no collisions.
    pub(super) fn add_world(&mut self, description: &Description, group: &Group, has_joints: bool) -> Result<()> {
        let is_empty = |&link: &usize| link != WORLD && description.links[link].geoms.is_empty();
        if has_joints || group.links.iter().any(is_empty) {
            self.add_body(description, group, WORLD, &[WORLD], Vec::new())?;
            group.links.iter().for_each(|&link| self.body_of[link] = Some(0));
            self.body_of_group[WORLD] = 0;
        }
        for &link in &group.links {
            let (first, geoms) = (self.bodies.len(), &description.links[link].geoms);
            for geom in geoms {
                self.add_body(description, group, WORLD, &[link], vec![(link, geom.clone())])?;
            }
            if !geoms.is_empty() && (link != WORLD || self.body_of[WORLD].is_none()) {
                self.body_of[link] = Some(first);
            }
        }
        Ok(())
    }

    pub(super) fn add_group(&mut self, description: &Description, group: &Group, index: usize) -> Result<()> {
        let of_link = |&link: &usize| description.links[link].geoms.iter().map(move |geom| (link, geom.clone()));
        let mut geoms = Vec::from_iter(group.links.iter().flat_map(of_link));
        if geoms.iter().any(|(_, geom)| description.collides(geom)) {
            geoms.retain(|(_, geom)| description.collides(geom));
        }
        self.body_of_group[index] = self.bodies.len();
        group.links.iter().for_each(|&link| self.body_of[link] = Some(self.bodies.len()));
        self.add_body(description, group, index, &group.links, geoms)
    }

    /// `geoms` all collide, or none does. Each comes with its link.
    fn add_body(
        &mut self,
        description: &Description,
        group: &Group,
        group_index: usize,
        links: &[usize],
        mut geoms: Vec<(usize, Geom)>,
    ) -> Result<()> {
        let (first, name) = (links[0], &description.links[links[0]].name);
        let in_first = |link: usize| self.at_zero[first].inverse() * self.at_zero[link];
        let mass: Mass = links.iter().map(|&link| description.links[link].mass.placed(in_first(link))).sum();
        let pose_of = |(link, geom): &(usize, Geom)| in_first(*link) * geom.pose;
        // A lone geom gives the body its frame, since a primitive collides faster than a compound of one.
        let (shape, frame) = match &geoms[..] {
            [] => (Shape::sphere(PLACEHOLDER_RADIUS), Pose::shift(mass.centre)),
            [only] => (only.1.shape.clone(), pose_of(only)),
            several => {
                let child = |geom: &(usize, Geom)| {
                    let (position, rotation) = pose_of(geom).frame();
                    (geom.1.shape.clone(), position.as_vec3(), rotation)
                };
                (Shape::compound(several.iter().map(child)), Pose::default())
            }
        };
        let mut body = Body::new(if group.is_static { BodyType::Static } else { BodyType::Dynamic }, shape);
        body.color = geoms.iter().find_map(|(_, geom)| geom.color);
        geoms.retain(|(_, geom)| description.collides(geom));
        body.friction = geoms.iter().map(|(_, geom)| geom.friction).reduce(f32::max).unwrap_or(body.friction);
        if geoms.iter().any(|(_, geom)| geom.friction != body.friction) {
            self.repairs.mixed_friction.push(name.clone());
        }
        let of_link = |error: Error| error.within(format_args!("link `{name}`"));
        body.validate().map_err(of_link)?;
        if !group.is_static {
            let weights =
                links.iter().map(|&link| description.links[link].mass.mass * description.links[link].gravity_scale);
            body.gravity_scale = if mass.mass > 0.0 { (weights.sum::<f64>() / mass.mass) as f32 } else { 1.0 };
            body = self.with_mass(body, mass.placed(frame.inverse()), name).map_err(of_link)?;
        }
        self.bodies.push(body);
        self.pieces.push(Piece { link: first, frame, group: group_index, geoms });
        Ok(())
    }

    fn with_mass(&mut self, body: Body, mass: Mass, name: &str) -> Result<Body> {
        if mass.mass == 0.0 {
            self.repairs.massless.push(name.into());
            let body = body.density(DENSITY);
            return body.validate().map(|()| body);
        }
        let cooked = body.cooked();
        let is_centred =
            mass.centre.distance(cooked.frame().centre) <= CENTRE_TOLERANCE * f64::from(cooked.properties.radius);
        let mut body = Body { centre_of_mass: (!is_centred).then_some(mass.centre), ..body.mass(mass.mass as f32) };
        let moments = principal_axes(mass.tensor).1;
        // Summing masses about another origin leaves a point mass with some rounding in place of no inertia.
        let scale = moments.max_element().max(mass.mass * f64::from(PLACEHOLDER_RADIUS).powi(2));
        if moments.min_element() > LEAST_MOMENT * scale {
            body = body.inertia_tensor(mass.tensor.as_mat3());
        } else {
            self.repairs.without_inertia.push(name.into());
        }
        body.validate().map(|()| body)
    }
}
