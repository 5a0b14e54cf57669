//! VTK and glTF files, opened by readers that are not ours and compared with the trace.

use std::f32::consts::PI;

use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation, Property};
use rockfall::glam::{Mat4, Quat, Vec3};
use serde_json::{Value, from_value, json};

use crate::command::{Folder, read_elsewhere, stderr};
use crate::support::{G, assert_at_most, assert_near, wait_until};

/// Every kind of shape, in flight but for the first box. The ball is removed, and the capsule leaves the bounds.
const ZOO: &str = r##"{"version": 1, "settings": {"bounds": [[-50, -50, -50], [50, 50, 50]]},
  "actions": [{"step": 6, "type": "remove", "body": 2}], "bodies": [
    {"type": "static", "shape": {"type": "plane"}, "position": [900, 0, 0]},
    {"shape": {"type": "box", "half_extents": [0.5, 0.25, 1]}, "position": [0, 0.25, 0], "mass": 3},
    {"shape": {"type": "sphere", "radius": 0.3}, "position": [4, 5, 0.1], "velocity": [1, 0, 0], "color": "#ff8000"},
    {"shape": {"type": "sphere", "radius": 0.4}, "position": [0, 0.9, 0], "mass": 2, "color": "#ff8000"},
    {"shape": {"type": "capsule", "half_height": 1, "radius": 0.5}, "position": [40, 9, 0], "velocity": [75, 0, 0]},
    {"shape": {"type": "cylinder", "half_height": 1, "radius": 0.5}, "position": [8, 5, 0],
     "angular_velocity": [9, 2, 3]},
    {"shape": {"type": "hull", "points": [[1, 0, 0], [3, 0, 0], [1, 3, 0], [1, 0, 1]]}, "position": [-8, 5, 0],
     "angular_velocity": [1, 2, 3]},
    {"shape": {"type": "compound", "children": [{"shape": {"type": "sphere", "radius": 0.2}, "position": [2, 0, 0]},
       {"shape": {"type": "box", "half_extents": [1, 0.5, 0.25]}, "position": [0, 1, 0]}]}, "position": [0, 5, 8],
     "angular_velocity": [3, 0, 1]},
    {"type": "static", "position": [0, 1, -9],
     "shape": {"type": "mesh", "vertices": [[0, 0, 0], [2, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2]]}},
    {"type": "kinematic", "shape": {"type": "box", "half_extents": [1, 1, 1]}, "position": [9, 3, 9],
     "velocity": [0, 1, 0], "angular_velocity": [0, 2, 0]},
    {"type": "static", "sensor": true, "shape": {"type": "sphere", "radius": 1}, "position": [-9, 3, -9]}]}"##;
const DYNAMIC: std::ops::Range<usize> = 1..8;
const BALL: f32 = 4.0 / 3.0 * PI;
/// A body of the zoo, its volume, and its centre of mass in its own frame.
const SOLIDS: [(usize, f32, [f32; 3]); 8] = [
    (1, 1.0, [0.0; 3]),
    (2, BALL * 0.027, [0.0; 3]),
    (3, BALL * 0.064, [0.0; 3]),
    (4, BALL * 0.125 + 0.5 * PI, [0.0; 3]),
    (5, 0.5 * PI, [0.0; 3]),
    (6, 1.0, [1.5, 0.75, 0.25]),
    (7, 1.0335, [0.0648, 0.9676, 0.0]),
    (9, 8.0, [0.0; 3]),
];

fn zoo() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.path("zoo.json"), ZOO).unwrap();
    folder
}

fn series(folder: &Folder, name: &str) -> Vec<Value> {
    from_value(read_elsewhere(folder, name)).unwrap()
}

fn trace(folder: &Folder) -> Vec<Value> {
    folder.read("t").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn get<T: serde::de::DeserializeOwned>(value: &Value) -> T {
    from_value(value.clone()).unwrap()
}

fn pose(traced: &Value) -> Mat4 {
    Mat4::from_rotation_translation(get(&traced["rotation"]), get(&traced["position"]))
}

/// Triangles that are wound outwards and leave no hole enclose the body's volume, about its centre of mass.
#[track_caller]
fn assert_encloses(triangles: &[[Vec3; 3]], traced: &Value, volume: f32, centre: [f32; 3], coarseness: f32) {
    let apex = pose(traced).transform_point3(centre.into()) + 0.1;
    let cones = triangles.iter().map(|corners| corners.map(|corner| corner - apex));
    let cones = cones.map(|[a, b, c]| (a.dot(b.cross(c)) / 6.0, (a + b + c) / 4.0));
    let (sum, moment) = cones.fold((0.0, Vec3::ZERO), |(sum, moment), (own, at)| (sum + own, moment + own * at));
    assert!((1.0 - coarseness..1.0001).contains(&(sum / volume)), "{sum} of {volume}");
    assert_at_most((moment / sum + 0.1).length(), 0.02);
}

fn triangles_of(part: &Value, body: usize) -> Vec<[Vec3; 3]> {
    let cells = get::<Vec<[usize; 3]>>(&part["cells"]).into_iter().zip(get::<Vec<f32>>(&part["id"]));
    let own = cells.filter(|(_, id)| *id == body as f32);
    own.map(|(corners, _)| corners.map(|corner| get(&part["points"][corner]))).collect()
}

#[test]
fn vtk_and_the_probes_give_the_loads_of_a_bonded_pair_on_a_belt() {
    let scene = r#"{"version": 1, "settings": {"contact_model": "hertz", "dt": 5e-5, "probe_interval": 0.05,
        "periodic": {"axes": "x", "low": [-0.5, 0, 0], "high": [0.5, 0, 0]}, "fluid": {"density": 0, "viscosity": 1e-9}},
      "materials": {"stuff": {"young_modulus": 1e7, "poisson_ratio": 0.25, "friction": 0.1},
        "cement": {"young_modulus": 1e7, "poisson_ratio": 0.25, "friction": 0.1, "adhesion_energy": 1e-9,
          "liquid": {"volume": 1e-15, "surface_tension": 0}, "bond": {"tensile_strength": 1e6}}},
      "probes": [{"name": "bed", "type": "bulk", "region": {"shape": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}}}],
      "bodies": [
        {"type": "kinematic", "material": "stuff", "wear_coefficient": 1e-9,
         "motion": [{"type": "translate", "velocity": [0, 0, 1]}],
         "shape": {"type": "mesh", "vertices": [[-1, 0, -1], [0, 0, 1], [1, 0, -1]], "triangles": [[0, 1, 2]]}},
        {"shape": {"type": "sphere", "radius": 0.01}, "material": "cement", "position": [0, 0.01, 0], "mass": 0.01,
         "lock_translation": "xz", "lock_rotation": "xyz", "repeat": {"count": [1, 2, 1], "spacing": [0, 0.02, 0]}}]}"#;
    let folder = Folder::new();
    std::fs::write(folder.path("belt.json"), scene).unwrap();
    folder.stdout("scenes belt.json --output copy.json");
    let flags = "--steps 2000 --every 1000 --backend cpu";
    folder.stdout(&format!("run belt.json {flags} --trace t --vtk v.pvd --vtk-contacts --probes p.csv"));
    folder.stdout(&format!("run copy.json {flags} --trace u"));
    assert_eq!(folder.read("t"), folder.read("u"));

    let (last, weight) = (&series(&folder, "v.pvd")[2], 0.01 * G);
    let (network, belt) = (&last["contacts"], &last["moving_walls"]);
    assert_eq!((&network["cells"], &network["bonded"]), (&json!([[0, 1], [2, 3]]), &json!([0.0, 1.0])));
    assert_near(get(&network["normal_force"][0]), 2.0 * weight, 0.01 * weight);
    assert_near(get(&network["normal_force"][1]), weight, 0.01 * weight);
    // The triangle has 2 m², and has slid 0.1 m.
    assert_near(get(&belt["pressure"][0]), weight, 0.01 * weight);
    assert_near(get::<Vec3>(&belt["shear_stress"][0]).z, -0.1 * weight, 0.001 * weight);
    assert_near(get::<f32>(&belt["wear_depth"][0]) / (1e-9 * weight * 0.1), 1.0, 0.01);

    let table = folder.read("p.csv");
    let [headings, values] = [table.lines().next(), table.lines().last()].map(|line| line.unwrap().split(','));
    let row: std::collections::HashMap<_, f32> = headings.zip(values.map(|value| value.parse().unwrap())).collect();
    assert_near(row["\"bed.stress_yy\""], 0.04 * weight, 0.001 * weight);
    assert_eq!(row["\"bed.coordination\""], 1.5);
}

#[test]
fn vtk_reads_the_bodies_and_the_walls_that_the_trace_has() {
    let folder = zoo();
    folder.stdout("run zoo.json --steps 22 --every 4 --trace t --vtk a&b.pvd --backend cpu");
    let (frames, traced) = (series(&folder, "a&b.pvd"), trace(&folder));
    assert_eq!((frames.len(), traced.len()), (7, 7));
    for (frame, traced) in frames.iter().zip(&traced) {
        assert_eq!(frame["time"], traced["time"]);
        let (bodies, traced) = (&frame["bodies"], &traced["bodies"]);
        let alive = Vec::from_iter(DYNAMIC.filter(|&body| traced[body].is_object()));
        assert_eq!(get::<Vec<f32>>(&bodies["id"]), Vec::from_iter(alive.iter().map(|&body| body as f32)));
        assert_eq!(bodies["cells"], json!(Vec::from_iter((0..alive.len()).map(|point| [point]))));
        for (point, &body) in alive.iter().enumerate() {
            assert_eq!(get::<Vec3>(&bodies["points"][point]), get(&traced[body]["position"]));
            for key in ["velocity", "angular_velocity", "rotation"] {
                assert_eq!(get::<Vec<f32>>(&bodies[key][point]), get::<Vec<f32>>(&traced[body][key]));
            }
            assert_near(BALL * get::<f32>(&bodies["radius"][point]).powi(3), SOLIDS[body - 1].1, 1e-4);
        }
        for (body, volume, centre) in SOLIDS {
            let triangles = triangles_of(&frame[if body == 9 { "moving_walls" } else { "shapes" }], body);
            assert_eq!(triangles.is_empty(), traced[body].is_null() || [2, 3].contains(&body));
            if !triangles.is_empty() {
                assert_encloses(&triangles, &traced[body], volume, centre, 0.07);
            }
        }
        assert_eq!(frame["walls"], frames[0]["walls"]);
    }

    let (walls, last) = (&frames[0]["walls"], &frames[6]["bodies"]);
    assert_eq!(walls["id"], json!([0.0, 0.0, 8.0]));
    assert_eq!(triangles_of(walls, 8), [[[0.0, 1.0, -9.0], [2.0, 1.0, -9.0], [0.0, 2.0, -9.0]].map(Vec3::from)]);
    let [low, _, high] = triangles_of(walls, 0)[0];
    assert!([low.y, high.y] == [0.0; 2] && (-99.0..-9.0).contains(&low.x) && (41.0..99.0).contains(&high.x));
    // The box bears the ball as the floor bears both, so each is left with the force that meets its own weight.
    assert_eq!(last["id"], json!([1.0, 3.0, 5.0, 6.0, 7.0]));
    for (point, mass, weight) in [(0, 3.0, 3.0 * G), (1, 2.0, 2.0 * G), (3, 1000.0, 0.0)] {
        assert_near(get(&last["mass"][point]), mass, 1e-4 * mass);
        assert_at_most(get::<Vec3>(&last["force"][point]).distance(Vec3::Y * weight), 0.02 * weight);
    }
    assert_eq!(series(&folder, "a&b_frames/bodies.pvd")[6], json!({"time": frames[6]["time"], "bodies": last}));
}

#[test]
fn emitted_grains_of_a_force_model_reach_both_formats() {
    let folder = Folder::new();
    std::fs::write(folder.path("g.json"), include_str!("../fixtures/version_1_grains.json")).unwrap();
    folder.stdout("run g.json --seconds 0.6 --every 500 --trace t --vtk g.pvd --gltf g.glb --backend cpu");
    let frames = series(&folder, "g.pvd");
    for (frame, traced) in frames.iter().zip(trace(&folder)) {
        let traced = Vec::from_iter(traced["bodies"].as_array().unwrap()[1..].iter().filter(|body| body.is_object()));
        let points: Vec<Vec3> = get(&frame["bodies"]["points"]);
        assert!(points.len() == traced.len() && traced.iter().all(|body| points.contains(&get(&body["position"]))));
    }
    let last = &frames[6]["bodies"];
    assert_near(get::<Vec3>(&last["force"][0]).y / get::<f32>(&last["mass"][0]), G, 0.01);

    let animation = Animation::open(&folder, "g.glb");
    let green = |node: &gltf::Node| {
        let mut materials = node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(|part| part.material());
        materials.any(|material| material.pbr_metallic_roughness().base_color_factor() == [0.0, 1.0, 0.0, 1.0])
    };
    assert_eq!(animation.file.nodes().filter(green).count(), 3 + 12);
}

#[test]
fn a_resumed_run_carries_its_series_on_and_a_new_run_replaces_it() {
    let folder = zoo();
    let run = |line: &str| folder.stdout(&format!("run {line} --every 2 --backend cpu"));
    run("zoo.json --steps 10 --vtk whole.pvd");
    run("zoo.json --steps 4 --save s");
    // As if it had been killed some time after its last snapshot.
    run("zoo.json --steps 7 --vtk halves.pvd");
    run("--resume s --seconds 0.1 --vtk halves.pvd --gltf a.glb --trace t");
    let (whole, halves) = (series(&folder, "whole.pvd"), series(&folder, "halves.pvd"));
    assert_eq!((whole.len(), halves.len()), (6, 6));
    for (whole, half) in whole.iter().zip(&halves) {
        assert!(["time", "bodies", "shapes", "moving_walls"].iter().all(|key| whole[key] == half[key]));
    }
    Animation::open(&folder, "a.glb").assert_follows(&trace(&folder), 1.0);
    run("zoo.json --steps 0 --vtk halves.pvd");
    assert_eq!(series(&folder, "halves.pvd"), whole[..1]);
}

struct Animation {
    file: gltf::Gltf,
    buffer: Vec<u8>,
}

impl Animation {
    /// Only once the validator has found nothing to say.
    fn open(folder: &Folder, name: &str) -> Self {
        assert_eq!(read_elsewhere(folder, name)["issues"]["messages"], json!([]));
        let mut file = gltf::Gltf::open(folder.path(name)).unwrap();
        let beside = || std::fs::read(folder.path(name).with_extension("bin")).unwrap();
        Self { buffer: file.blob.take().unwrap_or_else(beside), file }
    }

    fn node(&self, body: usize) -> gltf::Node<'_> {
        self.file.nodes().nth(body + 1).unwrap()
    }

    fn keys(&self, body: usize, property: Property) -> Vec<(f32, Vec<f32>)> {
        let mut channels = self.file.animations().flat_map(|animation| animation.channels());
        let own = channels.find(|own| own.target().node().index() == body + 1 && own.target().property() == property);
        let Some(channel) = own else { return Vec::new() };
        assert_eq!(channel.sampler().interpolation() == Interpolation::Step, property == Property::Scale);
        let reader = channel.reader(|_| Some(&self.buffer));
        let values: Vec<Vec<f32>> = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(values) | ReadOutputs::Scales(values) => values.map(Vec::from).collect(),
            ReadOutputs::Rotations(values) => values.into_f32().map(Vec::from).collect(),
            ReadOutputs::MorphTargetWeights(_) => panic!("no mesh has morph targets"),
        };
        reader.read_inputs().unwrap().zip(values).collect()
    }

    /// By the last keys at or before this time.
    fn transform(&self, body: usize, time: f32) -> Mat4 {
        let (position, rotation, scale) = self.node(body).transform().decomposed();
        let value = |property: Property, still: &[f32]| {
            let key = self.keys(body, property).into_iter().rfind(|(then, _)| *then <= time * 1.00001);
            key.map_or(still.to_vec(), |(_, value)| value)
        };
        Mat4::from_scale_rotation_translation(
            Vec3::from_slice(&value(Property::Scale, &scale)),
            Quat::from_slice(&value(Property::Rotation, &rotation)),
            Vec3::from_slice(&value(Property::Translation, &position)),
        )
    }

    fn triangles(&self, body: usize, time: f32) -> Vec<[Vec3; 3]> {
        let primitive = self.node(body).mesh().unwrap().primitives().next().unwrap();
        let (reader, transform) = (primitive.reader(|_| Some(&self.buffer)), self.transform(body, time));
        let points = Vec::from_iter(reader.read_positions().unwrap().map(|at| transform.transform_point3(at.into())));
        let corners = Vec::from_iter(reader.read_indices().unwrap().into_u32().map(|corner| points[corner as usize]));
        corners.as_chunks().0.to_vec()
    }

    /// The trace is of the zoo.
    fn assert_follows(&self, trace: &[Value], speed: f32) {
        for frame in trace {
            let time = (get::<f32>(&frame["time"]) - get::<f32>(&trace[0]["time"])) / speed;
            for (body, volume, centre) in SOLIDS {
                let (traced, transform) = (&frame["bodies"][body], self.transform(body, time));
                if traced.is_null() {
                    assert_eq!(transform.determinant(), 0.0);
                    continue;
                }
                let (_, rotation, position) = transform.to_scale_rotation_translation();
                assert_eq!(position, get(&traced["position"]));
                assert_near(rotation.dot(get(&traced["rotation"])).abs(), 1.0, 1e-6);
                assert_encloses(&self.triangles(body, time), traced, volume, centre, 0.03);
            }
        }
    }
}

#[test]
fn the_validator_passes_an_animation_that_follows_the_trace() {
    for (name, options, speed) in [("a.glb", "", 1.0), ("a#é.gltf", " --gltf-speed 0.25", 0.25)] {
        let folder = zoo();
        folder.stdout(&format!("run zoo.json --steps 22 --every 4 --trace t --backend cpu --gltf {name}{options}"));
        let (animation, traced) = (Animation::open(&folder, name), trace(&folder));
        animation.assert_follows(&traced, speed);
        assert!(traced[6]["bodies"][2].is_null() && traced[6]["bodies"][4].is_null());

        // The sensor is left out, walls that stand still have no keys, and balls of any size share a mesh.
        assert_eq!(animation.file.nodes().len(), 1 + 10);
        assert!([0, 8].iter().all(|&wall| animation.keys(wall, Property::Translation).is_empty()));
        let [mesh, other] = [2, 3].map(|ball| animation.node(ball).mesh().unwrap());
        assert_eq!(mesh.index(), other.index());
        let color = mesh.primitives().next().unwrap().material().pbr_metallic_roughness().base_color_factor();
        assert!(Vec3::from_slice(&color).abs_diff_eq(Vec3::new(1.0, 0.2159, 0.0), 1e-4), "{color:?}");
        let [low, _, high] = animation.triangles(0, 0.0)[0];
        assert!([low.y, high.y] == [0.0; 2] && (-99.0..-9.0).contains(&low.x) && (41.0..99.0).contains(&high.x));
    }
}

#[test]
fn a_run_of_microseconds_is_slowed_to_a_frame_of_blender_for_each_of_its_own() {
    let folder = zoo();
    let line = "run zoo.json --set dt=1e-6 --seconds 0.0001 --every 20 --trace t --gltf a.glb --backend cpu";
    assert!(stderr(&folder.command(line).output().unwrap()).contains("2083 times slower"));
    let keys = Animation::open(&folder, "a.glb").keys(4, Property::Translation);
    assert_eq!(keys.len(), 6);
    (0..6).for_each(|frame| assert_near(24.0 * keys[frame].0, frame as f32, 1e-5));
}

#[test]
fn a_scene_with_nothing_to_show_gives_valid_files_that_stand_upright() {
    let folder = Folder::new();
    let scene = r#"{"version": 1, "settings": {"gravity": [0, 0, -9.81]},
        "bodies": [{"type": "static", "sensor": true, "shape": {"type": "sphere", "radius": 1}}]}"#;
    std::fs::write(folder.path("empty.json"), scene).unwrap();
    folder.stdout("run empty.json --steps 2 --vtk a.pvd --gltf a.glb --backend cpu");
    assert!(series(&folder, "a.pvd").iter().map(|frame| &frame["bodies"]["points"]).eq([&json!([]); 3]));
    let issues = &read_elsewhere(&folder, "a.glb")["issues"];
    assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{issues}");
    let file = gltf::Gltf::open(folder.path("a.glb")).unwrap();
    let root = Mat4::from_cols_array_2d(&file.nodes().next().unwrap().transform().matrix());
    assert!(root.transform_vector3(Vec3::Z).abs_diff_eq(Vec3::Y, 1e-6));
}

/// Both runs fill the spool's block, so the longer one has nothing more to hold.
#[cfg(target_os = "linux")]
#[test]
fn a_long_animation_takes_no_more_memory_and_keeps_each_body_in_order() {
    let folder = Folder::new();
    let scene = r#"{"version": 1, "settings": {"gravity": [0, 0, 0], "substeps": 1}, "bodies": [{"velocity": [0, 6, 0],
        "shape": {"type": "sphere", "radius": 0.1}, "repeat": {"count": [1000, 1, 1], "spacing": [9, 9, 9]}}]}"#;
    std::fs::write(folder.path("flight.json"), scene).unwrap();
    let peak_kilobytes = |steps: usize| {
        let mut command = folder.command(&format!("run flight.json --steps {steps} --gltf a.glb --backend cpu"));
        let (mut run, mut peak) = (command.stdout(std::process::Stdio::null()).spawn().unwrap(), 0);
        while run.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", run.id())).unwrap_or_default();
            let line = status.lines().find(|line| line.starts_with("VmHWM"));
            peak = line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok()).unwrap_or(peak);
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        peak
    };
    let (short, long) = (peak_kilobytes(600), peak_kilobytes(1800));
    // The further poses take 34 MB.
    assert!(short > 0 && long < short + 5000, "{short} kB, then {long} kB");
    let animation = Animation::open(&folder, "a.glb");
    for body in [0, 143, 144, 999] {
        let keys = animation.keys(body, Property::Translation);
        assert_eq!(keys.len(), 1801);
        for (step, (time, position)) in (0..).map(|step: u16| f32::from(step)).zip(keys) {
            assert_near(60.0 * time, step, 1e-3);
            assert_at_most(Vec3::from_slice(&position).distance(Vec3::new(9.0 * body as f32, 0.1 * step, 0.0)), 1e-3);
        }
    }
}

#[cfg(unix)]
#[test]
fn the_series_opens_during_a_run_and_ctrl_c_completes_both_formats() {
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let line = "run drop.json --steps 4000000000 --every 2000000000 --trace t --vtk a.pvd --gltf a.glb --backend cpu";
    let run = folder.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let is_listed = |text: String| text.contains("moving_walls");
    wait_until("a frame is listed", || std::fs::read_to_string(folder.path("a.pvd")).is_ok_and(is_listed));
    let during = std::panic::catch_unwind(|| series(&folder, "a.pvd"));
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(130));

    let (after, traced) = (series(&folder, "a.pvd"), trace(&folder));
    assert!(during.unwrap() == after[..1] && after.len() == 2 && after[1]["time"] == traced[1]["time"]);
    let keys = Animation::open(&folder, "a.glb").keys(1, Property::Translation);
    assert_eq!(keys[1].1, get::<Vec<f32>>(&traced[1]["bodies"][1]["position"]));
}

#[test]
fn bad_names_are_refused_before_any_file_is_touched() {
    let folder = Folder::new();
    std::fs::write(folder.path("b_frames"), "").unwrap();
    for (options, words) in [
        ("--vtk a.vtk", "does not end in .pvd"),
        ("--gltf a", "does not end in .glb or .gltf"),
        ("--vtk nowhere/a.pvd", "no folder nowhere"),
        ("--gltf nowhere/a.glb", "no folder nowhere"),
        ("--vtk a.pvd --stats ./a.pvd", "already one of this run's files"),
        ("--gltf a.gltf --save a.bin", "a.bin is already one of this run's files"),
        ("--vtk a.pvd --stats a_frames/bodies.pvd", "no folder a_frames"),
        ("--vtk b.pvd", "need the folder b_frames"),
        ("--gltf a.glb --gltf-speed 0", "--gltf-speed: must be between"),
        ("--gltf-speed 2", "--gltf"),
    ] {
        let output = folder.command(&format!("run drop.json --trace t {options}")).output().unwrap();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(words), "{options}: {}", stderr(&output));
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}
