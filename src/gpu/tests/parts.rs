//! Hulls, round shapes and composites on the device.

use glam::{DVec3, Vec3};

use super::queue::{bits, run_with_edits, with_binding_limit};
use super::twins::assert_valid_colouring;
use super::{Random, Rig, Specimen, device, jumble_of, state_of};
use crate::cpu;
use crate::layout::{Contact, State};
use crate::model::{Body, BodyType, Error, Settings, Shape};
use crate::world::World;

/// With conveyors, and fast bodies that ask for `ccd`.
fn every_shape(seed: u32, count: usize) -> State {
    let vary = |(index, body): (usize, Body)| match index % 9 {
        0 => body.surface_velocity([1.0, 0.0, 2.0]),
        4 if body.body_type == BodyType::Dynamic => Body { velocity: 12.0 * body.velocity, ..body.ccd() },
        _ => body,
    };
    state_of(&Vec::from_iter(jumble_of(7, seed, count, DVec3::ZERO).into_iter().enumerate().map(vary)))
}

/// The value that this share of them do not exceed.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    values.sort_by(f32::total_cmp);
    values[(share * (values.len() - 1) as f32) as usize]
}

/// GJK and EPA stop at a tolerance, so rounding now and then takes one side a turn further. The bounds are on shares.
#[test]
fn every_shape_matches_its_twin() {
    let (mut state, settings) = (every_shape(31, 500), Settings::default());
    let mut rig = Rig::new(&device(), &state, &settings);
    let (mut normals, mut gaps, mut speeds, mut keys, mut unlike) = (Vec::new(), Vec::new(), Vec::new(), 0, [0; 2]);
    for _ in 0..40 {
        cpu::step(&mut state, &settings);
        let gpu = rig.run(1);
        assert_valid_colouring(&gpu);
        assert!(gpu.contacts.is_sorted_by(|one, other| one.key() < other.key()), "a key has two records");
        for contact in &state.contacts {
            let twin = gpu.contacts.binary_search_by_key(&contact.key(), Contact::key).map(|index| gpu.contacts[index]);
            unlike[0] += usize::from(twin.is_err());
            unlike[1] += usize::from(twin.is_ok_and(|twin| twin.count != contact.count));
            if let Some(twin) = twin.ok().filter(|twin| twin.count > 0 && contact.count > 0) {
                normals.push(twin.normal.distance(contact.normal));
                gaps.push((twin.deepest_point().separation - contact.deepest_point().separation).abs());
            }
        }
        unlike[0] += gpu.contacts.len().saturating_sub(state.contacts.len());
        keys += state.contacts.len();
        speeds.extend(gpu.movers.iter().zip(&state.movers).map(|(one, other)| one.velocity.distance(other.velocity)));
        state = gpu;
    }
    let touching = normals.len();
    let found = [(normals, 0.99), (gaps, 0.99), (speeds, 0.9)]
        .map(|(values, share)| [0.5, share].map(|share| quantile(values.clone(), share)));
    let figures = format!("{keys} keys, {touching} touching, {unlike:?} unlike, {found:?}");
    assert!(touching > 10_000 && unlike[0] <= keys / 10_000 && unlike[1] <= touching / 200, "{figures}");
    assert!(
        found.iter().zip([5e-3, 1e-4, 1e-2]).all(|([median, most], bound)| *median < 1e-5 && *most < bound),
        "{figures}"
    );
    println!("{figures}");
}

#[test]
fn capacities_pages_and_uploads_change_nothing_for_parts() {
    let (state, settings) =
        (every_shape(32, 600), |capacity| Settings { contact_capacity: Some(capacity), ..Settings::default() });
    let mut ample = Rig::new(&device(), &state, &settings(100_000));
    let halfway = run_with_edits(&mut ample);
    let mut tight = Rig::new(&with_binding_limit(1_000_000), &state, &settings(0));
    assert!(bits(&run_with_edits(&mut tight)) == bits(&halfway));
    assert!(tight.simulation.replays > 0 && tight.simulation.resident.plan.params.page_count > 1);
    assert!(bits(&Rig::new(&device(), &halfway, &settings(0)).run(20)) == bits(&ample.run(20)));
}

#[test]
fn a_shape_is_stored_once_and_only_while_it_is_used() {
    let mut world = World::on_device(Settings::default(), Some(with_binding_limit(200_000))).unwrap();
    let rock = |seed: u32| Body::dynamic(Specimen::new(super::specimen::Kind::Hull, 0.5, &mut Random::new(seed)).shape);
    let cells =
        |world: &mut World| world.prepare().map(|()| world.simulation().unwrap().resident.shapes.cell_count).unwrap();
    let kept = world
        .insert_all([rock(0), rock(1).at([3.0, 0.0, 0.0]), Body::fixed(Shape::plane()).at([0.0, -1.0, 0.0])])
        .unwrap();
    let before = cells(&mut world);
    world.insert_all((0..50).map(|world| rock(1).world(1 + world))).unwrap();
    assert_eq!(cells(&mut world), before);

    // Together these would overflow the binding several times.
    for seed in 2..500 {
        world.replace(kept[0], rock(seed)).unwrap();
    }
    (0..200).for_each(|_| world.step().unwrap());
    assert!(cells(&mut world) < 8000);
    assert!(world.states_of(&kept[..2]).unwrap().iter().all(|state| (-0.9..-0.4).contains(&state.centre_of_mass.y)));

    let strip =
        Shape::mesh((0..9000).map(|i| Vec3::new(i as f32, (i % 2) as f32, 0.0)), (0..8998).map(|i| [i, i + 1, i + 2]));
    assert!(matches!(world.insert(Body::fixed(strip)), Err(Error::Limit(_))));
    assert_eq!(world.body_count(), 53);
}
