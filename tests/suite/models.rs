//! URDF and MJCF models. `scripts/oracle` compares published ones with MuJoCo.

use std::f64::consts::PI;
use std::path::Path;

use rockfall::glam::{DVec3, Quat, Vec3};
use rockfall::{Backend, Base, ContactModel, Model, Motor, Robot, Scene, Settings, World};

use crate::support::*;

/// A link of 2 kg whose box reaches half a metre down from its origin.
fn link(name: &str) -> String {
    format!(
        r#"<link name="{name}">
             <inertial><origin xyz="0 0 -0.25"/><mass value="2"/><inertia ixx="0.05" iyy="0.05" izz="0.01"/></inertial>
             <collision><origin xyz="0 0 -0.25"/><geometry><box size="0.1 0.1 0.5"/></geometry></collision>
           </link>"#
    )
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], inside: &str) -> String {
    format!(r#"<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{inside}</joint>"#)
}

fn urdf(parts: &[String]) -> String {
    format!("<robot name=\"test\">\n{}\n</robot>", parts.join("\n"))
}

/// Hangs from 2 m: a universal joint with a massless link in its middle, an elbow, and a welded tool.
fn arm() -> String {
    urdf(&[
        r#"<link name="world"/><link name="cross"/>"#.into(),
        link("upper"),
        link("lower"),
        link("tool"),
        joint("roll", "continuous", ["world", "cross"], r#"<origin xyz="0 0 2"/>"#),
        joint("pitch", "continuous", ["cross", "upper"], r#"<axis xyz="0 1 0"/>"#),
        joint(
            "elbow",
            "revolute",
            ["upper", "lower"],
            r#"<origin xyz="0 0 -0.5"/><axis xyz="0 2 0"/><limit lower="-1" upper="2" effort="3"/>"#,
        ),
        joint("weld", "fixed", ["lower", "tool"], r#"<origin xyz="0 0 -0.5" rpy="0 0 1"/>"#),
    ])
}

fn mjcf(inside: &str) -> Model {
    Model::from_mjcf(&format!("<mujoco>{inside}</mujoco>"), "").unwrap()
}

fn start(model: &Model, settings: Settings) -> (World, Robot) {
    let mut world = World::with_backend(settings, Backend::Cpu).unwrap();
    let robot = world.insert_model(model).unwrap();
    (world, robot)
}

fn run(world: &mut World, steps: u32) {
    (0..steps).for_each(|_| world.step().unwrap());
}

#[track_caller]
fn assert_at(world: &mut World, robot: &Robot, link: &str, expected: [f64; 3]) {
    let position = world.link_state(robot, link).unwrap().position;
    assert!(position.distance(expected.into()) < 5e-3, "`{link}` is at {position}, not {expected:?}");
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: rockfall::Result<T>, wanted: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(wanted), "`{message}` does not say `{wanted}`");
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn a_urdf_arm_is_merged_turned_upright_and_posed() {
    let model = Model::from_urdf(&arm(), "").unwrap();
    assert_eq!(model.warnings(), [""; 0]);
    assert_eq!(Vec::from_iter(model.joint_names()), ["roll", "pitch", "elbow"]);
    let quarter = std::f32::consts::FRAC_PI_2;
    let model = model.with_positions([("roll", quarter), ("elbow", quarter)]).unwrap().at([10.0, 0.0, 0.0]).world(3);
    let (mut world, robot) = start(&model, weightless());
    run(&mut world, 2);

    assert_eq!(robot.bodies().len(), 3);
    assert_eq!(robot.body("tool").unwrap(), robot.body("lower").unwrap());
    let forearm = robot.body("lower").unwrap();
    assert_near(world.mass(forearm).unwrap(), 4.0, 1e-6);
    assert_near(world.inertia(forearm).unwrap().moments.max_element(), 0.1 + 4.0 * 0.25 * 0.25, 1e-5);
    // The roll swings the arm to the file's +y, and the elbow then bends it to −x.
    assert_at(&mut world, &robot, "lower", [10.0, 2.0, -0.5]);
    assert_at(&mut world, &robot, "tool", [9.5, 2.0, -0.5]);
    assert_near(world.joint_state(robot.joint("elbow").unwrap()).unwrap().position, quarter, 1e-4);
    assert_says(robot.joint("elbw"), "did you mean `elbow`?");
    assert_says(model.with_positions([("elbow", 2.5)]), "between -1.0 and 2.0");
}

on_both! {
    fn a_control_is_a_torque_within_the_effort_limit(backend: &Backend) {
        let parts = [link("post"), link("wheel"), joint("axle", "continuous", ["post", "wheel"], r#"<axis xyz="0 0 1"/><limit effort="0.02"/>"#)];
        let model = Model::from_urdf(&urdf(&parts), "").unwrap().with_base(Base::Fixed).unwrap();
        let mut world = World::with_backend(Settings::default(), backend.clone()).unwrap();
        let robot = world.insert_model(&model).unwrap();
        assert_says(world.set_controls(&robot, &[1.0, 2.0]), "has 1 actuators");
        assert_says(world.set_controls(&robot, &[f32::NAN]), "axle");
        world.set_controls(&robot, &[5.0]).unwrap();
        run(&mut world, 30);
        let spin = world.link_state(&robot, "wheel").unwrap().angular_velocity;
        assert!(spin.abs_diff_eq(Vec3::Y * 0.02 / 0.01 * 0.5, 1e-3), "{spin}");
    }
}

#[test]
fn a_mimic_joint_follows() {
    let finger = |name: &str, inside: &str| joint(name, "prismatic", ["palm", name], inside);
    let mimic = r#"<origin xyz="0 1 0"/><mimic joint="left" multiplier="-2" offset="0.1"/>"#;
    let parts = [link("palm"), link("left"), link("right"), finger("left", ""), finger("right", mimic)];
    let model = Model::from_urdf(&urdf(&parts), "").unwrap().with_base(Base::Fixed).unwrap();
    let (mut world, robot) = start(&model, Settings::default());
    assert_at(&mut world, &robot, "right", [0.1, 0.0, -1.0]);
    world.change_joint(robot.joints()[0], |joint| joint.motor(Motor::pd(0.2, 1e4, 1e3))).unwrap();
    run(&mut world, 60);
    assert_at(&mut world, &robot, "right", [-0.3, 0.0, -1.0]);
}

#[test]
fn links_that_overlap_by_design_do_not_collide_but_two_robots_do() {
    let slider = |name: &str, x: f32| joint(name, "prismatic", ["root", name], &format!(r#"<origin xyz="{x} 0 0"/>"#));
    let text = urdf(&[link("root"), link("one"), link("two"), slider("one", 0.0), slider("two", 0.05)]);
    let model = Model::from_urdf(&text, "").unwrap().with_base(Base::Fixed).unwrap();
    let (mut world, robot) = start(&model, weightless());
    run(&mut world, 10);
    assert_at(&mut world, &robot, "two", [0.05, 0.0, 0.0]);

    let above = world.insert_model(&model.with_base(Base::Floating).unwrap().at([0.0, 0.6, 0.0])).unwrap();
    world.set_settings(Settings::default()).unwrap();
    run(&mut world, 20);
    assert_near(world.link_state(&above, "root").unwrap().position.y as f32, 0.5, 0.01);
}

#[test]
fn an_mjcf_body_weighs_the_sum_of_its_geoms_with_their_classes() {
    let bodies = r#"<default><geom size="0.1 0.2 0.3"/><default class="dense"><geom type="box" density="2000"/></default></default>
        <worldbody><body name="one" childclass="dense"><freejoint/><geom/><geom size="0.2" euler="0 0 90"/></body>
        <body name="rod"><joint/><geom type="cylinder" fromto="0 0 0 1 0 0"/></body></worldbody>"#;
    let model = mjcf(bodies);
    let (one, rod) = (model.link("one").unwrap(), model.link("rod").unwrap());
    assert_near(one.mass() as f32, 96.0 + 192.0, 1e-3);
    assert_near(rod.mass() as f32, (10.0 * PI) as f32, 1e-4);
    assert!(rod.centre_of_mass().abs_diff_eq(DVec3::X / 2.0, 1e-6));
    assert_near(rod.inertia().x_axis.x as f32, (rod.mass() * 0.005) as f32, 1e-6);
    let scaled = mjcf(&format!(r#"<compiler settotalmass="7"/>{bodies}"#));
    assert_near(scaled.links().iter().map(|link| link.mass() as f32).sum(), 7.0, 1e-5);
}

#[test]
fn mjcf_servos_take_joints_from_their_references_to_their_targets() {
    let model = mjcf(
        r#"<option timestep="0.01" gravity="0 0 0"/>
        <worldbody><body pos="0 0 1">
          <joint name="lift" type="slide" ref="1"/><joint name="turn" ref="90" range="0 180"/><geom size="0.1"/>
          <body name="tip" pos="1 0 0"/>
        </body></worldbody>
        <actuator><position joint="lift" kp="400" dampratio="1" gear="2"/><position joint="turn" kp="9" kv="0.8" inheritrange="1"/></actuator>"#,
    );
    assert_eq!((model.settings().dt, model.settings().gravity), (0.01, Vec3::ZERO));
    let (mut world, robot) = start(&model, model.settings());
    assert_at(&mut world, &robot, "tip", [1.0, 1.0, 0.0]);
    world.set_controls(&robot, &[3.0, 100.0]).unwrap();
    run(&mut world, 100);
    assert_at(&mut world, &robot, "tip", [0.0, 1.5, -1.0]);
}

#[test]
fn a_damping_ratio_counts_the_recoil_of_a_floating_base() {
    let model = mjcf(
        r#"<worldbody><body><freejoint/><geom size="0.1" mass="3"/>
          <body><joint name="piston" type="slide"/><geom size="0.1" mass="6"/></body>
        </body></worldbody><actuator><position joint="piston" kp="8" dampratio="0.5"/></actuator>"#,
    );
    // The reduced mass is 2 kg, so critical damping is 8 N s/m.
    assert_eq!(model.actuators()[0].motor(0.25), Motor::pd(0.25, 8.0, 4.0));
}

#[test]
fn mjcf_filters_decide_what_rests_on_the_floor() {
    let balls = [
        ("same", 2, 0),
        ("other_way", 0, 4),
        ("neither", 4, 2),
        ("excluded", 2, 0),
        ("paired", 0, 0),
        ("high", 1 << 20, 0),
    ];
    let body = |(x, (name, kind, affinity))| {
        format!(
            r#"<body name="{name}" pos="{x} 0 0.1"><freejoint/><geom name="{name}" size="0.1" contype="{kind}" conaffinity="{affinity}"/></body>"#
        )
    };
    let model = mjcf(&format!(
        r#"<worldbody><geom name="floor" type="plane" contype="4" conaffinity="{}"/>{}</worldbody>
        <contact><exclude body1="world" body2="excluded"/><pair geom1="floor" geom2="paired"/></contact>"#,
        2 | 1 << 21,
        String::from_iter(balls.into_iter().enumerate().map(body)),
    ));
    let (mut world, robot) = start(&model, Settings::default());
    run(&mut world, 20);
    let rests = Vec::from_iter(world.link_states(&robot).unwrap().iter().map(|link| link.position.y > 0.09));
    assert_eq!(rests, [true, true, false, false, true, false]);
}

#[test]
fn an_equality_closes_a_loop_and_a_height_field_is_the_right_way_round() {
    let model = mjcf(
        r#"<asset><hfield name="step" nrow="4" ncol="2" size="1 3 0.5 0.1" elevation="7 7 7 7 3 3 3 3"/></asset>
        <worldbody><geom type="hfield" hfield="step"/>
          <body name="north" pos="0 2 0.7"><freejoint/><geom size="0.1"/></body>
          <body name="beam" pos="5 0 1"><joint axis="0 1 0"/><geom size="0.1" pos="1 0 0"/><body name="end" pos="1 0 0"/></body>
        </worldbody><equality><connect body1="end" anchor="0 0 0"/></equality>"#,
    );
    let (mut world, robot) = start(&model, Settings::default());
    run(&mut world, 30);
    assert_at(&mut world, &robot, "north", [0.0, 0.6, -2.0]);
    assert_at(&mut world, &robot, "end", [6.0, 1.0, 0.0]);
}

#[test]
fn what_is_not_supported_is_named() {
    let model = mjcf(
        r#"<option viscosity="0.1"/>
        <worldbody><body><joint name="j" range="10 20"/><geom size="1" solref="1 1"/><geom size="1" friction="2"/></body></worldbody>
        <tendon><fixed name="t"><joint joint="j" coef="1"/></fixed></tendon>
        <actuator><muscle joint="j"/><motor name="pull" tendon="t"/></actuator>"#,
    );
    let warnings = model.warnings().join("\n");
    for word in ["fluid", "<tendon>", "<muscle>", "pull", "solref", "differ in friction", "outside their limits"] {
        assert!(warnings.contains(word), "no `{word}` in:\n{warnings}");
    }
    assert!(model.actuators().is_empty());
}

#[test]
fn bad_models_are_refused_with_their_cause() {
    let hinge = |name: &str, ends| joint(name, "revolute", ends, "");
    let mesh =
        r#"<link name="a"><collision><geometry><mesh filename="package://kit/no.stl"/></geometry></collision></link>"#;
    let urdfs = [
        (vec![link("a"), link("b"), hinge("i", ["a", "b"]), hinge("j", ["b", "a"])], "cycle"),
        (vec![link("a"), link("b")], "no joint leads"),
        (vec![link("a"), link("a")], "line 2 has the same name"),
        (vec![link("a"), hinge("i", ["a", "b"])], "no link is named `b`"),
        (vec![link("a").replace("\"2\"", "\"NaN\"")], "line 3: <mass>: `value` has `NaN`"),
        (vec![link("a").replace("0.1 0.1", "0 0.1")], "<box>"),
        (vec![mesh.into()], "put the package `kit`"),
        (vec!["<xacro:property/>".into()], "expand it with xacro"),
        (vec!["<link>".into()], "line 3"),
    ];
    urdfs.into_iter().for_each(|(parts, cause)| assert_says(Model::from_urdf(&urdf(&parts), ""), cause));
    let bodies = [
        ("<body>".repeat(600), "nested 500 deep"),
        ("<body/>".repeat(3000), "the number of bodies"),
        (r#"<geom class="none"/>"#.into(), "no default class is named `none`"),
        (r#"<body quat="0 0 0 0"/>"#.into(), "`quat` cannot be zero"),
        (r#"<body pos="1e300 0 0"><geom size="1"/></body>"#.into(), "position"),
        (r#"<body><joint type="hing"/></body>"#.into(), "did you mean `hinge`?"),
        (r#"<body><joint range="2 1"/></body>"#.into(), "`range` must be a lower limit"),
        (r#"<body><geom type="plane"/><joint/></body>"#.into(), "a plane has no mass"),
    ];
    for (body, cause) in bodies {
        assert_says(Model::from_mjcf(&format!("<mujoco><worldbody>{body}</worldbody></mujoco>"), ""), cause);
    }
    let folder = tempfile::tempdir().unwrap();
    let looped = write(folder.path(), "loop.xml", r#"<mujoco><include file="loop.xml"/></mujoco>"#);
    assert_says(Model::load(looped), "includes itself");
}

#[test]
fn a_model_that_cannot_be_inserted_leaves_nothing() {
    let model = Model::from_urdf(&arm(), "").unwrap();
    let mut world = World::with_backend(Settings::default(), Backend::Cpu).unwrap();
    assert_says(world.insert_model(&model.clone().rotation(Quat::from_array([0.0; 4]))), "bodies[0]");
    world
        .set_settings(settings(|settings| (settings.contact_model, settings.sleep) = (ContactModel::Penalty, false)))
        .unwrap();
    assert_says(world.insert_model(&model), "joints");
    assert_eq!(world.body_count(), 0);
}

#[test]
fn meshes_and_includes_are_found_and_text_is_read_as_windows_saves_it() {
    let folder = tempfile::tempdir().unwrap();
    let corner = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    write(folder.path(), "kit-main/meshes/corner.obj", corner);
    let geometry = r#"<geometry><mesh filename="package://kit/meshes/corner.obj" scale="0.3 0.2 0.1"/></geometry>"#;
    let parts = [
        link("a"),
        format!(r#"<link name="b"><collision>{geometry}</collision></link>"#),
        joint("j", "continuous", ["a", "b"], ""),
    ];
    let model = Model::load(write(folder.path(), "kit-main/urdf/part.urdf", urdf(&parts))).unwrap();
    assert!(model.warnings()[0].contains("have no mass"));
    let (world, robot) = start(&model, weightless());
    assert_near(world.mass(robot.body("b").unwrap()).unwrap(), 1.0, 1e-5);

    let part = "\u{feff}<mujoco>\r\n<worldbody><body name=\"größe\"><geom type=\"mesh\" mesh=\"corner\"/></body></worldbody></mujoco>";
    write(folder.path(), "parts/part.xml", Vec::from_iter(part.encode_utf16().flat_map(u16::to_le_bytes)));
    let whole = r#"<mujoco><compiler meshdir="kit-main\meshes"/><asset><mesh file="corner.obj"/></asset><include file="parts\part.xml"/></mujoco>"#;
    let model = Model::load(write(folder.path(), "whole.xml", format!("\u{feff}{whole}"))).unwrap();
    assert_near(model.link("größe").unwrap().mass() as f32, 1000.0 / 6.0, 1e-3);
    assert_eq!(model.input_files().len(), 3);
}

#[test]
fn a_scene_file_places_drives_and_names_its_models() {
    let folder = tempfile::tempdir().unwrap();
    let model_file = write(folder.path(), "arm.URDF", arm());
    let text = r#"{"version": 1, "settings": {"gravity": [0, 0, 0]},
        "bodies": [{"name": "flag", "shape": {"type": "sphere", "radius": 0.1}, "position": [9, 0, 0], "mass": 0.01},
                   {"name": "pole", "type": "static", "shape": {"type": "sphere", "radius": 0.1}, "position": [9, 5, 0]}],
        "models": [{"file": "arm.URDF", "name": "left", "position": [3, 0, 0], "joint_positions": {"elbow": 0.2},
                    "motors": {"elbow": {"position": 1, "stiffness": 2000, "damping": 100}}}],
        "joints": [{"type": "hinge", "a": "pole", "b": "flag", "anchor": [9, 0, 0], "axis": [0, 1, 0],
                    "follows": {"joint": "left/elbow", "ratio": 2, "offset": -0.4}}],
        "actions": [{"step": 900, "type": "remove", "body": "left/tool"}]}"#;
    let scene = Scene::load(write(folder.path(), "scene.json", text)).unwrap();
    assert!(scene.input_files().contains(&model_file));
    let saved = folder.path().join("saved.json");
    scene.save(&saved).unwrap();
    assert_eq!(Scene::load(saved).unwrap(), scene);
    let mut playback = scene.start(Backend::Cpu).unwrap();
    (0..60).for_each(|_| playback.step().unwrap());
    let flag = playback.world().joints()[0];
    assert_near(playback.world().joint_state(flag).unwrap().position, 1.6, 0.01);

    let misspelt = write(folder.path(), "scene.json", text.replace("{\"elbow\": 0.2", "{\"elbo\": 0.2"));
    assert_says(Scene::load(misspelt), "models[0].joint_positions.elbo: no joint has this name");
    // By itself the arm gets a ground, under the small sphere that stands for its root.
    let mut alone = Scene::load(model_file).unwrap().start(Backend::Cpu).unwrap();
    assert_near(alone.states().unwrap()[3].unwrap().position.y, -0.01, 1e-6);
}

#[test]
fn the_ground_leaves_room_for_a_model_that_hangs() {
    let folder = tempfile::tempdir().unwrap();
    let parts = [r#"<link name="world"/>"#.into(), link("bob"), joint("pivot", "continuous", ["world", "bob"], "")];
    let scene = Scene::load(write(folder.path(), "pendulum.urdf", urdf(&parts))).unwrap();
    assert_near(scene.start(Backend::Cpu).unwrap().states().unwrap()[2].unwrap().position.y, -1.01, 1e-5);
}
