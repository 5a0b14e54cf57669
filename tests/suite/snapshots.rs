//! Saving and loading.

use std::path::PathBuf;

use rockfall::glam::{Quat, Vec3};
use rockfall::{Backend, Body, Error, Joint, Playback, Scene, Shape, Solver, World};
use tempfile::TempDir;

use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.rock");
    (folder, path)
}

fn advance(playback: &mut Playback, steps: usize) -> u64 {
    (0..steps).for_each(|_| playback.step().unwrap());
    playback.world().state_hash().unwrap()
}

fn every_feature() -> Scene {
    Scene::load(format!("{FIXTURES}/version_1.json")).unwrap()
}

/// The scene that a fixture was saved from. The snapshot keeps the restitution threshold that was the default then.
fn scene_as_saved(name: &str) -> Scene {
    let mut scene = Scene::load(format!("{FIXTURES}/{name}.json")).unwrap();
    scene.settings.restitution_threshold = Some(1.0);
    scene
}

on_both!(
    fn a_resumed_run_matches_the_uninterrupted_one_bit_for_bit(backend: &Backend) {
        let (_folder, path) = scratch();
        let mut jacobi = Scene::built_in("pile", Some(300)).unwrap();
        jacobi.settings.solver = Solver::Jacobi;
        // The tower is asleep at step 90, and being hit at 115.
        let tower = Scene::built_in("tower", Some(400)).unwrap();
        for (scene, stops) in [(tower, [0, 90, 25]), (jacobi, [30, 1, 20]), (every_feature(), [11, 50, 39])] {
            let mut whole = scene.clone().start(backend.clone()).unwrap();
            let mut resumed = scene.start(backend.clone()).unwrap();
            for steps in stops {
                advance(&mut resumed, steps);
                resumed.save(&path).unwrap();
                resumed = Playback::load(&path, backend.clone()).unwrap();
            }
            assert_eq!(advance(&mut resumed, 40), advance(&mut whole, stops.iter().sum::<usize>() + 40));
            let [resumed, whole] = [resumed, whole].map(|mut playback| playback.world().take_events().unwrap());
            assert!(resumed.iter().map(describe_event).eq(whole.iter().map(describe_event)));
        }
    }

    fn handles_and_waiting_forces_outlive_a_snapshot(backend: &Backend) {
        let (_folder, path) = scratch();
        let mut run = Run::new(backend, weightless(), [ball([0.0; 3]), ball([5.0; 3]).mass(1.0).tag(9)]);
        run.after(2);
        run.world.remove(run.handles[0]).unwrap();
        run.world.apply_force(run.handles[1], [60.0, 0.0, 0.0]).unwrap();
        run.world.save(&path).unwrap();
        let mut loaded = World::load(&path, backend.clone()).unwrap();
        loaded.step().unwrap();
        assert_eq!((loaded.bodies(), loaded.step_count()), (vec![run.handles[1]], 3));
        assert_at_most(loaded.state(run.handles[1]).unwrap().velocity.distance(Vec3::X), 1e-5);
    }

    // Never regenerate these files: they stand for those that users have.
    fn the_version_2_file_opens_whole(backend: &Backend) {
        let mut loaded = Playback::load(format!("{FIXTURES}/version_2.rock"), backend.clone()).unwrap();
        assert_eq!((loaded.world().step_count(), loaded.world().state_hash().unwrap()), (40, VERSION_2_HASH));
        let mut fresh = scene_as_saved("version_2").start(backend.clone()).unwrap();
        assert_eq!(loaded.world().settings(), fresh.world().settings());
        advance(&mut fresh, 41);
        advance(&mut loaded, 1);
        let [loaded, fresh] = [loaded, fresh].map(|mut playback| {
            let (statistics, events) =
                (playback.world().statistics().unwrap(), playback.world().take_events().unwrap());
            (Vec::from_iter(playback.states().unwrap().into_iter().flatten()), statistics.most_substeps, events.len())
        });
        assert_at_most(drift(&loaded.0, &fresh.0), 0.01);
        // The island that is out of substeps was reported before the save.
        assert_eq!([(loaded.1, loaded.2), (fresh.1, fresh.2)], [(16, 0), (16, 1)]);
    }

    // Joint kinds and the fields of an emitter's body are stored under the model's names, so a rename there fails here.
    fn the_version_2_file_with_every_name_opens_whole(backend: &Backend) {
        let mut loaded = Playback::load(format!("{FIXTURES}/version_2_names.rock"), backend.clone()).unwrap();
        let scene = scene_as_saved("version_2_names");
        assert_eq!((advance(&mut loaded, 0), loaded.world().settings()), (NAMES_HASH, &scene.settings));
        let mut fresh = scene.start(backend.clone()).unwrap();
        advance(&mut fresh, 35);
        advance(&mut loaded, 15);
        let [loaded, fresh] =
            [loaded, fresh].map(|mut playback| Vec::from_iter(playback.states().unwrap().into_iter().flatten()));
        assert!(loaded.len() == fresh.len() && loaded.len() > 6);
        assert_at_most(drift(&loaded, &fresh), 0.01);
    }

    fn the_version_1_file_opens_whole(backend: &Backend) {
        let mut loaded = Playback::load(format!("{FIXTURES}/version_1.rock"), backend.clone()).unwrap();
        assert_eq!(loaded.world().settings(), &every_feature().settings);
        assert_eq!((loaded.world().step_count(), loaded.world().state_hash().unwrap()), (100, FIXTURE_HASH));
        let mut fresh = every_feature().start(backend.clone()).unwrap();
        advance(&mut fresh, 130);
        advance(&mut loaded, 30);
        for (loaded, fresh) in loaded.states().unwrap().into_iter().zip(fresh.states().unwrap()) {
            assert_eq!(loaded.map(|state| state.asleep), fresh.map(|state| state.asleep));
            assert_at_most(loaded.zip(fresh).map_or(0.0, |(a, b)| a.position.distance(b.position)), 0.01);
        }
        let [joints, fresh_joints] = [&mut loaded, &mut fresh].map(|playback| {
            let handles = playback.joints().to_vec();
            Vec::from_iter(playback.world().joint_states(handles).unwrap().into_iter().flatten())
        });
        assert_eq!((joints.len(), fresh_joints.len(), loaded.joints()[1].tag()), (7, 7, 5));
        assert_at_most(largest(joints.iter().zip(fresh_joints).map(|(a, b)| (a.position - b.position).abs())), 0.01);
        assert_eq!(loaded.world().take_events().unwrap().len(), fresh.world().take_events().unwrap().len());
    }

    fn the_version_1_file_of_grains_opens_whole(backend: &Backend) {
        let scene = scene_as_saved("version_1_grains");
        let mut loaded = Playback::load(format!("{FIXTURES}/version_1_grains.rock"), backend.clone()).unwrap();
        assert_eq!((advance(&mut loaded, 0), loaded.world().settings()), (GRAINS_HASH, &scene.settings));
        let mut fresh = scene.start(backend.clone()).unwrap();
        advance(&mut fresh, 2000);
        advance(&mut loaded, 500);
        let [loaded, fresh] = [loaded, fresh].map(|mut playback| playback.states().unwrap());
        assert!(loaded.iter().map(Option::is_some).eq(fresh.iter().map(Option::is_some)));
        assert!(loaded[2].is_none() && loaded.len() > 7);
        let [loaded, fresh] = [loaded, fresh].map(|states| Vec::from_iter(states.into_iter().flatten()));
        assert_at_most(drift(&loaded, &fresh), 1e-3);
    }
);

const FIXTURE_HASH: u64 = 0x2e36_cba8_5625_7b75;
const VERSION_2_HASH: u64 = 0x50c9_172d_7f5d_abc2;
const NAMES_HASH: u64 = 0xf944_8531_2b96_7376;
const GRAINS_HASH: u64 = 0xd47f_c0e8_e241_010d;

#[test]
fn a_snapshot_from_one_back_end_opens_on_the_other() {
    let (_folder, path) = scratch();
    for [from, to] in [[shared_gpu(), Backend::Cpu], [Backend::Cpu, shared_gpu()]] {
        let mut saved = every_feature().start(from).unwrap();
        let hash = advance(&mut saved, 100);
        saved.save(&path).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        let mut loaded = Playback::load(&path, to).unwrap();
        loaded.world().prepare().unwrap();
        assert_eq!(advance(&mut loaded, 0), hash);
        loaded.save(&path).unwrap();
        assert!(std::fs::read(&path).unwrap() == bytes);
        let [saved, loaded] = [saved, loaded].map(|mut playback| {
            advance(&mut playback, 20);
            Vec::from_iter(playback.states().unwrap().into_iter().flatten())
        });
        assert_at_most(drift(&saved, &loaded), 1e-3);
    }
}

fn refusal(bytes: &[u8]) -> String {
    let (_folder, path) = scratch();
    std::fs::write(&path, bytes).unwrap();
    let error = World::load(&path, Backend::Cpu).unwrap_err();
    assert!(matches!(error, Error::Snapshot { .. }) && error.to_string().contains("world.rock"));
    error.to_string()
}

pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&[&bytes[..20], &bytes[24..]].concat());
    bytes[20..24].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn fixture() -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/version_1.rock")).unwrap()
}

#[test]
fn a_cut_or_altered_file_is_refused_with_the_cause() {
    let good = fixture();
    for length in (0..40).chain([good.len() / 2, good.len() - 1]) {
        assert!(refusal(&good[..length]).contains("cut short"));
    }
    let flipped = |place: usize| [&good[..place], &[good[place] ^ 2], &good[place + 1..]].concat();
    for place in (20..good.len()).step_by(97) {
        assert!(refusal(&flipped(place)).contains("checksum"));
    }
    assert!(refusal(&[&good[..], b"\n"].concat()).contains("goes on past"));
    assert!(refusal(br#"{"version": 1, "bodies": []}"#).contains("not a Rockfall snapshot"));
    assert!(refusal(&with_checksum(flipped(8))).contains("version 3"));
}

#[test]
fn a_file_with_a_name_from_a_later_release_is_refused_and_one_without_a_later_field_opens() {
    let good = std::fs::read(format!("{FIXTURES}/version_2.rock")).unwrap();
    let place_of = |name: &str| good.windows(name.len()).position(|window| window == name.as_bytes()).unwrap();
    for name in ["max_substeps", "rotation", "Constraint"] {
        let mut renamed = good.clone();
        renamed[place_of(name)] = b'Z';
        let text = refusal(&with_checksum(renamed));
        assert!(text.contains("newer Rockfall") && text.contains(&name[1..]), "{text}");
    }

    // The settings are a map with a count of two bytes, and this entry takes 14.
    let (entry, count) = (place_of("max_substeps") - 1, place_of("settings") + 10);
    let mut shorter = [&good[..entry], &good[entry + 14..]].concat();
    shorter[count] -= 1;
    let length = shorter.len() as u64 - 24;
    shorter[12..20].copy_from_slice(&length.to_le_bytes());
    let (_folder, path) = scratch();
    std::fs::write(&path, with_checksum(shorter)).unwrap();
    assert_eq!(World::load(&path, Backend::Cpu).unwrap().settings().max_substeps, 512);
}

#[test]
fn any_rotation_that_would_stretch_normals_is_refused() {
    let (_folder, path) = scratch();
    let askew = |degrees| turn([1.0, 2.0, 3.0], degrees);
    let bar = Body::dynamic(Shape::compound([(Shape::cuboid([0.1, 0.2, 0.4]), Vec3::ZERO, askew(70.0))]));
    let mut run = Run::new(&Backend::Cpu, awake(), [cube([3.0, 0.0, 0.0]).rotation(askew(40.0)), bar]);
    run.join(0, 1, Joint::fixed([1.5, 0.0, 0.0]));
    run.after(1);
    run.world.save(&path).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    // MessagePack gives a float a marker byte and four more, with the highest first.
    let float_at = |place: usize| f32::from_be_bytes(bytemuck::pod_read_unaligned(&bytes[place + 1..place + 5]));
    let quat_at = |place: usize| Quat::from_array([0, 5, 10, 15].map(|start| float_at(place + start)));
    let is_askew = |quat: Quat| quat.is_normalized() && quat.to_array().iter().all(|part| part.abs() > 0.01);
    let stretch = |place: usize| {
        let long = (quat_at(place) * 1.004).to_array().map(|part| [&[0xca], &part.to_be_bytes()[..]].concat()).concat();
        refusal(&with_checksum([&bytes[..place], &long, &bytes[place + 20..]].concat()))
    };
    let refusals = Vec::from_iter((0..bytes.len() - 20).filter(|&place| is_askew(quat_at(place))).map(stretch));
    for field in ["bodies[0].rotation", "shapes[0].rotation", "joints[0].frame"] {
        assert!(refusals.iter().any(|text| text.contains(&format!("{field} (its length)"))), "{refusals:?}");
    }
}

#[test]
fn a_save_that_fails_names_the_file_and_a_good_one_leaves_nothing_else() {
    let (folder, path) = scratch();
    let mut run = Run::new(&Backend::Cpu, awake(), pyramid(2));
    let error = run.world.save(folder.path().join("nowhere/world.rock")).unwrap_err();
    assert!(matches!(error, Error::Write { .. }) && error.to_string().contains("nowhere"));
    (0..2).for_each(|_| run.world.save(&path).unwrap());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
