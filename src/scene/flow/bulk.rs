//! The state of the grains in a region, as a continuum: their stress, solid fraction and coordination number.

use glam::{DMat3, DVec3};

use super::Region;
use crate::gpu::block_on;
use crate::model::{BodyType, ContactPoint, Error, Result};
use crate::world::World;

/// The dynamic bodies in a region, taken together, from [`Region::bulk_state`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BulkState {
    /// How many bodies have their centres in the region.
    pub bodies: usize,
    /// The stress tensor, in pascals, with compression positive. It is the symmetric part of
    /// `(Σ m v' ⊗ v' − Σ r ⊗ f) / V`, over the bodies' velocities about their mean, and the forces on them with their
    /// lever arms.
    pub stress: DMat3,
    /// The bodies' volume over the region's.
    pub solid_fraction: f64,
    /// The mean number of bodies and walls that each of them touches.
    pub coordination: f64,
}

struct Grain {
    centre: DVec3,
    velocity: DVec3,
    mass: f64,
    volume: f64,
}

/// What [`BulkState`]s are worked out from. One reading serves any number of regions.
pub(super) struct BulkReading {
    /// By index. The others are `None`.
    grains: Vec<Option<Grain>>,
    /// By index: `Σ r ⊗ f`, and the number of other bodies that it touches.
    sums: Vec<(DMat3, u32)>,
}

fn outer(one: DVec3, other: DVec3) -> DMat3 {
    DMat3::from_cols(one * other.x, one * other.y, one * other.z)
}

impl BulkReading {
    pub async fn new(world: &mut World) -> Result<Self> {
        let bodies = world.bodies();
        let mut grains = Vec::from_iter((0..bodies.last().map_or(0, |last| last.index() + 1)).map(|_| None));
        let infos = world.read_async(World::request_body_infos).await?;
        for ((body, state), (_, info)) in world.states_async().await?.into_iter().zip(infos) {
            grains[body.index()] = (info.body_type == BodyType::Dynamic && !info.is_sensor).then(|| Grain {
                centre: state.centre_of_mass,
                velocity: state.velocity.as_dvec3(),
                mass: info.mass.into(),
                volume: info.shape.cooked.properties.volume.into(),
            });
        }
        let contacts = world.read_async(|world| world.request_contacts(world.bodies())).await?;
        let periodic = world.settings().periodic;
        let mut sums = vec![(DMat3::ZERO, 0); grains.len()];
        for pair in contacts.chunk_by(|one, other| (one.a, one.b) == (other.a, other.b)) {
            let touches = pair.iter().any(|point| point.normal_force != 0.0 || point.separation < 0.0);
            for (body, sign) in [(pair[0].a, -1.0), (pair[0].b, 1.0)] {
                let (Some(grain), (moment, count)) = (&grains[body.index()], &mut sums[body.index()]) else { continue };
                *count += u32::from(touches);
                for &ContactPoint { position, normal, normal_force, friction_force, .. } in pair {
                    let lever =
                        periodic.map_or(position - grain.centre, |cell| cell.nearest_image(position - grain.centre));
                    *moment += outer(lever, sign * (normal * normal_force + friction_force).as_dvec3());
                }
            }
        }
        Ok(Self { grains, sums })
    }

    pub fn state_in(&self, region: &Region) -> BulkState {
        let all = self.grains.iter().zip(&self.sums).filter_map(|(grain, sums)| Some((grain.as_ref()?, sums)));
        let inside = Vec::from_iter(all.filter(|(grain, _)| region.contains(grain.centre)));
        let mass: f64 = inside.iter().map(|(grain, _)| grain.mass).sum();
        let drift: DVec3 = inside.iter().map(|(grain, _)| grain.velocity * (grain.mass / mass)).sum();
        let virial = |&(grain, &(moment, _)): &(&Grain, &(DMat3, u32))| {
            outer(grain.velocity - drift, grain.velocity - drift) * grain.mass - moment
        };
        let (sum, volume): (DMat3, _) = (inside.iter().map(virial).sum(), region.volume());
        BulkState {
            bodies: inside.len(),
            stress: (sum + sum.transpose()) * (0.5 / volume),
            solid_fraction: inside.iter().fold(0.0, |sum, (grain, _)| sum + grain.volume) / volume,
            coordination: inside.iter().fold(0.0, |sum, (_, sums)| sum + f64::from(sums.1))
                / inside.len().max(1) as f64,
        }
    }
}

impl Region {
    /// Reads the state of the dynamic bodies that have their centres in the region, after waiting for every step. The
    /// region must not be a plane.
    pub fn bulk_state(&self, world: &mut World) -> Result<BulkState> {
        self.validate_with_volume()?;
        block_on(BulkReading::new(world)).map(|reading| reading.state_in(self))
    }

    pub(super) fn validate_with_volume(&self) -> Result<()> {
        if self.shape.is_plane() {
            return Err(Error::invalid(
                "region.shape.type",
                "needs a volume, so it must be `box`, `sphere` or `cylinder`",
            ));
        }
        self.validate()
    }

    fn volume(&self) -> f64 {
        self.shape.cooked(false).unwrap_or_default().properties.volume.into()
    }
}
