//! Force chains: the contacts that bear more than the average load, as lines from centre to centre.

use glam::DVec3;
use rockfall::{BodyHandle, BodyType, ContactPoint, Result, World};

use crate::viewer::render::ForceChainSegment;

/// The quantile of the forces that maps to the top of the colour ramp, so that one hard impact does not dim the rest.
const RAMP_QUANTILE: f32 = 0.985;
/// Points on a wall count as one support if the cosine between their normals is above this.
const SAME_NORMAL_COSINE: f32 = 0.99;

struct PairLoad {
    ends: [DVec3; 2],
    /// The distance from the nearer centre to the contact point, which is a grain's radius.
    size: f32,
    force: f32,
}

/// Returns the segments in drawing order, from the weakest to the strongest, and the forces at the ends of the ramp.
/// `origin_of` gives what a body's segments are measured from, unless they are hidden.
pub(super) fn chain_segments(
    contacts: Vec<ContactPoint>,
    centres: &[Option<DVec3>],
    origin_of: impl Fn(BodyHandle) -> Option<DVec3>,
) -> (Vec<ForceChainSegment>, [f32; 2]) {
    let mut loads = loads(contacts, centres, origin_of);
    loads.sort_by(|a, b| a.force.total_cmp(&b.force));
    let Some(strong) = loads.get((RAMP_QUANTILE * loads.len() as f32) as usize).or(loads.last()) else {
        return (Vec::new(), [0.0; 2]);
    };
    // The contacts above the mean are a heap's chains. Where the load is more even, as in a stack, more of them show.
    let mean = loads.iter().map(|load| f64::from(load.force)).sum::<f64>() / loads.len() as f64;
    let low = (mean as f32).min(0.2 * strong.force);
    let high = strong.force;
    let segment = |load: &PairLoad| {
        ForceChainSegment::new(load.ends.map(|end| end.as_vec3()), load.size, (load.force - low) / (high - low))
    };
    (loads.iter().filter(|load| load.force >= low).map(segment).collect(), [low, high])
}

/// By index, the dynamic bodies' centres at the start of the step, when the contacts were found.
pub(super) async fn centres(world: &mut World) -> Result<Vec<Option<DVec3>>> {
    let (states, dt) = (world.states_async().await?, world.settings().dt);
    let mut centres = vec![None; states.last().map_or(0, |(last, _)| last.index() + 1)];
    for (body, state) in states {
        let is_dynamic = world.body_type(body)? == BodyType::Dynamic;
        centres[body.index()] = is_dynamic.then(|| state.centre_of_mass - dt * state.velocity.as_dvec3());
    }
    Ok(centres)
}

fn loads(
    mut contacts: Vec<ContactPoint>,
    centres: &[Option<DVec3>],
    origin_of: impl Fn(BodyHandle) -> Option<DVec3>,
) -> Vec<PairLoad> {
    contacts.retain(|contact| contact.normal_force > 0.0);
    let is_one_segment = |p: &ContactPoint, q: &ContactPoint| {
        (p.a, p.b) == (q.a, q.b) && (centres[p.b.index()].is_some() || p.normal.dot(q.normal) > SAME_NORMAL_COSINE)
    };
    let load = |points: &[ContactPoint]| {
        let force: f32 = points.iter().map(|point| point.normal_force).sum();
        let first = &points[0];
        let pull = |point: &ContactPoint| (point.position - first.position) * f64::from(point.normal_force / force);
        let touch = first.position + points.iter().map(pull).sum::<DVec3>();
        let (start, end) = (centres[first.a.index()]?, centres[first.b.index()]);
        let size = start.distance(touch).min(end.unwrap_or(start).distance(touch)) as f32;
        let origin = origin_of(first.a)?;
        Some(PairLoad { ends: [start - origin, end.unwrap_or(touch) - origin], size, force })
    };
    contacts.chunk_by(is_one_segment).filter_map(load).collect()
}
