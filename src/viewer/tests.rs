//! Tests of the rendered pictures, and of picking. `tests/suite/window.rs` tests the window itself.

use glam::{DVec3, Quat, Vec2, Vec3};
use pollster::FutureExt;
use rockfall::{Backend, Body, BuiltInScene, Joint, Scene, SceneSource, Shape};
use winit::event::{DeviceId, Touch, TouchPhase, WindowEvent};

use super::camera::{Camera, PickRay, Viewport};
use super::controls::Controls;
use super::device::Device;
use super::input::Input;
use super::session::{Session, SettingsOverride};
use super::worker::{Command, Job, Request, Switch, WorkerEvent, WorkerState};
use super::{Colouring, ContactOverlay, OffscreenCamera, Options, Viewer};

const PLAIN: Options = Options {
    colouring: Colouring::Body,
    contacts: ContactOverlay::Off,
    bounds: false,
    joints: true,
    see_through: true,
    names: false,
    world: None,
};
const SIZE: [u32; 2] = [320, 240];
const GREEN: [u8; 3] = [0, 255, 0];

fn scene(bodies: impl IntoIterator<Item = Body>) -> Scene {
    let mut scene = Scene::default();
    bodies.into_iter().for_each(|body| _ = scene.add_body(body).unwrap());
    scene
}

fn offscreen(scene: Scene, options: Options, on_cpu: bool, steps: usize) -> (Vec<u8>, u32) {
    let camera = OffscreenCamera { size: SIZE, seen_from: [0.0, 10.0], zoom: 1.0 };
    let mut offscreen = Viewer::new().options(options).on_cpu(on_cpu).render_scene(&scene, &camera).unwrap();
    (0..steps).for_each(|_| offscreen.step().unwrap());
    (offscreen.pixels().unwrap(), offscreen.draw_calls())
}

/// The pixels in which one channel outweighs both of the others.
fn count_tinted(pixels: &[u8], channel: usize) -> usize {
    let stands_out =
        |pixel: &&[u8]| [1, 2].iter().all(|other| pixel[channel].saturating_sub(pixel[(channel + other) % 3]) > 70);
    pixels.chunks(3).filter(stands_out).count()
}

#[test]
fn draw_calls_do_not_grow_with_the_bodies() {
    let everything = Options { contacts: ContactOverlay::Forces, bounds: true, ..PLAIN };
    for (options, calls) in [(PLAIN, 3), (everything, 5)] {
        for bodies in [10, 5000] {
            assert_eq!(offscreen(Scene::built_in("pile", Some(bodies)).unwrap(), options, false, 1).1, calls);
        }
    }
}

#[test]
fn a_wall_does_not_hide_what_it_holds() {
    let ball = Body::dynamic(Shape::sphere(1.0)).at([0.0, 1.0, 0.0]).color(GREEN);
    let wall = Body::fixed(Shape::cuboid([2.0, 2.0, 0.1])).at([0.0, 2.0, 1.5]);
    let seen = |see_through: bool| {
        count_tinted(&offscreen(scene([ball.clone(), wall.clone()]), Options { see_through, ..PLAIN }, false, 0).0, 1)
    };
    assert!(seen(true) > 2000 && seen(false) == 0);
}

#[test]
fn contacts_are_red_with_blue_normals_from_either_back_end() {
    let resting =
        scene([Body::fixed(Shape::plane()), Body::dynamic(Shape::cuboid([0.5; 3])).at([0.0, 0.5, 0.0]).color(GREEN)]);
    let picture =
        |contacts: ContactOverlay, on_cpu: bool| offscreen(resting.clone(), Options { contacts, ..PLAIN }, on_cpu, 5).0;
    assert_eq!(count_tinted(&picture(ContactOverlay::Off, false), 0), 0);
    let [gpu, cpu] = [false, true].map(|on_cpu| picture(ContactOverlay::Forces, on_cpu));
    assert!(count_tinted(&gpu, 0) > 20 && count_tinted(&gpu, 2) > 20);
    assert!(gpu.iter().zip(&cpu).filter(|(a, b)| a.abs_diff(**b) > 8).count() < 100);
}

#[test]
fn a_force_chain_shows_through_its_grains_at_any_scale_and_grows_with_its_load() {
    // The row of each pixel that is redder than it is green, as the ramp is and the dimmed grains and the sky are not.
    let rows = |radius: f32, steps: usize, on_cpu: bool| {
        let grain = |level: u8| {
            Body::dynamic(Shape::sphere(radius))
                .at([0.0, f64::from(radius * f32::from(2 * level + 1)), 0.0])
                .color(GREEN)
        };
        let mut column = scene((0..4).map(grain).chain([Body::fixed(Shape::plane()).color(GREEN)]));
        column.settings.dt *= f64::from(radius).sqrt();
        let (pixels, calls) = offscreen(column, Options { contacts: ContactOverlay::Chains, ..PLAIN }, on_cpu, steps);
        assert_eq!(calls, 4);
        let above_legend = (0..SIZE[0] * 165).zip(pixels.chunks(3));
        let hot = above_legend.filter(|(_, pixel)| pixel[0].saturating_sub(pixel[1]) > 30);
        Vec::from_iter(hot.map(|(place, _)| place / SIZE[0]))
    };
    let (large, small) = (rows(0.5, 20, false), rows(0.001, 20, true));
    assert!(rows(0.5, 0, true).is_empty());
    assert!(
        large.len() > 100 && large.len().abs_diff(small.len()) < large.len() / 10,
        "{} {}",
        large.len(),
        small.len()
    );
    let width = |row: u32| large.iter().filter(|&&other| other == row).count();
    assert!(width(160) > width(large[0] + 10), "{large:?}");
}

#[test]
fn emitted_bodies_are_framed_and_drawn_until_a_sink_takes_them() {
    for shape in [r#"{"type": "sphere", "radius": 0.3}"#, r#"{"type": "capsule", "radius": 0.2, "half_height": 0.2}"#] {
        let text = r##"{"version": 1, "bodies": [], "sinks": [{"region": {"low": [-9, -9, -9], "high": [9, 4.5, 9]}}],
            "emitters": [{"region": {"low": [4, 5, -1], "high": [6, 6, 1]}, "total": 4,
                          "body": {"shape": SHAPE, "color": "#00ff00"}}]}"##;
        let scene = Scene::parse(&text.replace("SHAPE", shape)).unwrap();
        let [before, during, after] =
            [0, 3, 50].map(|steps| count_tinted(&offscreen(scene.clone(), PLAIN, true, steps).0, 1));
        assert!(before == 0 && during > 1000 && after == 0, "{before} {during} {after}");
    }
}

#[test]
fn the_pointer_drags_and_shoots_among_grains() {
    let scene = Scene::built_in("mixer", Some(20)).unwrap();
    let mut session =
        Session::of_scene(&Device::find(None).unwrap(), &scene, &SettingsOverride::of(&scene.settings), true)
            .block_on()
            .unwrap();
    let start = scene.bodies().last().unwrap().info().unwrap().position;
    let pick_ray =
        |rise: f64| PickRay { eye: start + DVec3::new(0.0, rise, 0.2), direction: Vec3::NEG_Z, focus_distance: 0.2 };
    session.grab(pick_ray(0.0)).block_on().unwrap();
    session.drag(Some(pick_ray(0.01)));
    session.shoot(pick_ray(0.1)).block_on().unwrap();
    session.step(1500).block_on().unwrap();
    let held = session.frame(&PLAIN).block_on().unwrap().selected.unwrap().state.precise_position;
    assert!((held.y - start.y - 0.01).abs() < 0.004, "{start} to {held}");
}

#[test]
fn a_joint_is_drawn_until_it_breaks() {
    let bob = Body::dynamic(Shape::sphere(0.5)).at([0.0, 1.0, 0.0]).color([128; 3]);
    let hinge = Joint::hinge([0.0, 1.0, 0.0], Vec3::X);
    let seen = |joint: Joint, joints: bool| {
        let mut hung = scene([Body::fixed(Shape::plane()), bob.clone()]);
        hung.add_joint(0, 1, joint).unwrap();
        count_tinted(&offscreen(hung, Options { joints, ..PLAIN }, false, 2).0, 1)
    };
    assert!(seen(hinge, true) > 100);
    assert_eq!([seen(hinge, false), seen(hinge.break_force(1.0), true)], [0, 0]);
}

#[test]
fn up_is_opposite_to_gravity_and_the_middle_of_the_free_part_looks_at_the_focus() {
    let viewport =
        Viewport { size: Vec2::new(800.0, 600.0), free: [Vec2::new(200.0, 0.0), Vec2::new(800.0, 500.0)], scale: 2.0 };
    for gravity in [Vec3::NEG_Y, Vec3::Y, Vec3::NEG_Z, Vec3::new(3.0, -1.0, 2.0)] {
        let mut camera = Camera::new([30.0, 20.0], gravity);
        camera.orbit(Vec2::new(90.0, 30.0));
        assert!(
            (camera.orientation() * Vec3::X).dot(gravity).abs() < 1e-5
                && (camera.orientation() * Vec3::Y).dot(gravity) < 0.0
        );
        assert!(camera.pick_ray(Vec2::new(500.0, 250.0), viewport).at(camera.distance).distance(camera.focus) < 1e-5);
    }
}

#[test]
fn the_pointer_picks_through_walls_and_drags_shoots_and_blasts() {
    let wall = Body::fixed(Shape::cuboid([2.0, 2.0, 0.1])).at([0.0, 0.0, 8.0]);
    let around_the_eye = [-1.4, -1.7]
        .map(|angle| Body::fixed(Shape::plane()).at([0.0, 0.0, 9.0]).rotation(Quat::from_rotation_x(angle)));
    let mut scene = scene([wall, Body::dynamic(Shape::cuboid([0.5; 3]))].into_iter().chain(around_the_eye));
    scene.settings.gravity = Vec3::ZERO;
    let pick_ray = |x: f64| PickRay { eye: DVec3::new(x, 0.0, 10.0), direction: Vec3::NEG_Z, focus_distance: 10.0 };
    let mut session =
        Session::of_scene(&Device::find(None).unwrap(), &scene, &SettingsOverride::of(&scene.settings), false)
            .block_on()
            .unwrap();
    let after = |session: &mut Session, steps: u32| {
        session.step(steps).block_on().unwrap();
        session.frame(&PLAIN).block_on().unwrap().selected.unwrap()
    };

    session.grab(pick_ray(0.0)).block_on().unwrap();
    session.drag(Some(pick_ray(3.0)));
    let dragged = after(&mut session, 60);
    assert!(dragged.index == 1 && dragged.state.position.abs_diff_eq(3.0 * Vec3::X, 0.01));
    session.drag(None);

    session.blast(pick_ray(3.4)).block_on().unwrap();
    assert!(after(&mut session, 0).state.velocity.x < -1.0);
    let cube = session.playback.handles()[1];
    session.playback.world().set_velocity(cube, Vec3::ZERO).unwrap();
    session.shoot(pick_ray(3.0)).block_on().unwrap();
    assert!(after(&mut session, 60).state.velocity.z < -3.0);

    (0..200).for_each(|shot| session.shoot(pick_ray(20.0 + 2.0 * f64::from(shot))).block_on().unwrap());
    let frame = session.frame(&PLAIN).block_on().unwrap();
    assert_eq!((frame.bodies, frame.step), (4 + 31, 120));
    session.step(300).block_on().unwrap();
    assert_eq!(session.frame(&PLAIN).block_on().unwrap().bodies, 4, "balls that missed are cleared away");
}

#[test]
fn every_built_in_scene_keeps_its_bodies_above_its_floor() {
    for (name, bodies) in BuiltInScene::ALL.iter().map(|scene| (scene.name, scene.bodies)) {
        let scene = Scene::built_in(name, Some(bodies.min(150))).unwrap();
        let mut playback = scene.start(Backend::Cpu).unwrap();
        (0..200).for_each(|_| playback.step().unwrap());
        let world = playback.world();
        let states = world.states().unwrap().into_iter();
        let moving = states.filter(|(body, _)| world.body_type(*body).unwrap() != rockfall::BodyType::Static);
        assert!(moving.map(|(_, state)| state.position.y).reduce(f32::min).unwrap() > 0.0, "{name}");
    }
}

#[test]
fn every_shape_is_drawn_where_rays_find_it_in_two_more_calls() {
    let tetrahedron = [[0.0, 0.0, 0.0], [1.6, 0.0, 0.0], [0.0, 1.2, 0.0], [0.0, 0.0, 1.0]];
    let hull = Shape::hull(tetrahedron);
    let children = [(hull.clone(), -0.8), (Shape::cuboid([0.3; 3]), 0.6), (Shape::sphere(0.4), 1.3)];
    let shapes = [
        Shape::capsule(0.5, 0.4),
        Shape::cylinder(0.6, 0.5),
        hull,
        Shape::mesh(tetrahedron, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]),
        Shape::compound(children.map(|(shape, y)| (shape, [0.0, y, 0.0], Quat::from_rotation_z(0.4)))),
    ];
    let placed = |(x, shape): (i32, Shape)| {
        Body::dynamic(shape).at([f64::from(2 * x), 0.0, 0.0]).rotation(Quat::from_rotation_x(0.7))
    };
    let scene = scene((0..).zip(shapes).map(|entry| placed(entry).color(GREEN)));
    let (pixels, calls) = offscreen(scene.clone(), PLAIN, false, 0);
    assert_eq!(calls, 5);

    let size = glam::UVec2::from(SIZE).as_vec2();
    let (viewport, mut camera) =
        (Viewport { size, free: [Vec2::ZERO, size], scale: 1.0 }, Camera::new([0.0, 10.0], Vec3::NEG_Y));
    let bodies = Vec::from_iter(scene.bodies().iter().map(|body| body.info().unwrap()));
    camera.frame(&super::framing::Extent::of(&bodies, &[], Vec3::Y), viewport);
    let pick_rays = (0..SIZE[0] * SIZE[1])
        .map(|i| camera.pick_ray(Vec2::new((i % SIZE[0]) as f32, (i / SIZE[0]) as f32) + 0.5, viewport));
    let rays = Vec::from_iter(pick_rays.map(|pick_ray| rockfall::Ray::new(pick_ray.eye, pick_ray.direction, 1e3)));
    let hits = scene.clone().start(Backend::Cpu).unwrap().world().cast_rays(&rays).unwrap();
    let unlike =
        hits.iter().zip(pixels.chunks(3)).filter(|(hit, pixel)| hit.is_some() != (count_tinted(pixel, 1) == 1)).count();
    assert!(unlike * 15 < hits.iter().flatten().count(), "{unlike} of {}", hits.iter().flatten().count());
}

fn session_of(scene: &Scene, on_cpu: bool) -> Session {
    let overrides = SettingsOverride::of(&scene.settings);
    Session::of_scene(&Device::find(None).unwrap(), scene, &overrides, on_cpu).block_on().unwrap()
}

#[test]
fn numbered_worlds_lie_side_by_side_or_show_alone_and_each_can_be_picked() {
    let colours = [[255, 0, 0], GREEN, [0, 0, 255]];
    let in_world = |(number, colour)| {
        [Body::fixed(Shape::plane()), Body::dynamic(Shape::capsule(0.2, 0.5)).at([0.0, 0.7, 0.0]).color(colour)]
            .map(|body| body.world(number))
    };
    let scene = scene([0, 5, 9].into_iter().zip(colours).flat_map(in_world));
    let seen = |world| {
        let pixels = offscreen(scene.clone(), Options { world, ..PLAIN }, true, 0).0;
        [0, 1, 2].map(|channel| count_tinted(&pixels, channel) > 300)
    };
    assert_eq!([seen(None), seen(Some(5))], [[true; 3], [false, true, false]]);
    let lacking = Viewer::new().options(Options { world: Some(6), ..PLAIN }).render_scene(&scene, &Default::default());
    assert!(lacking.err().unwrap().to_string().contains("no body is in world 6; the scene has 3 worlds, from 0 to 9"));

    let mut session = session_of(&scene, true);
    let spheres = session.extent(None).block_on().unwrap().bounding_spheres;
    let mut picked = Vec::from_iter(spheres.iter().filter(|(_, radius)| *radius > 0.0).map(|&(centre, _)| {
        session
            .select(PickRay { eye: centre + 5.0 * DVec3::Y, direction: Vec3::NEG_Y, focus_distance: 5.0 })
            .block_on()
            .unwrap();
        let selected = session.frame(&PLAIN).block_on().unwrap().selected.unwrap();
        assert!(selected.drawn_position.unwrap().distance(centre) < 1e-5);
        selected.description.world
    }));
    picked.sort();
    assert_eq!(picked, [0, 5, 9]);
}

#[test]
fn a_scene_looks_the_same_at_five_centimetres_and_at_five_hundred_metres() {
    let [small, large] = [0.005_f32, 50.0].map(|size| {
        let cube =
            |x: f64| Body::dynamic(Shape::cuboid([size; 3])).at(DVec3::new(x, 1.0, 0.0) * f64::from(size)).color(GREEN);
        offscreen(scene([Body::fixed(Shape::plane()), cube(-4.0), cube(4.0)]), PLAIN, true, 0).0
    });
    assert!(count_tinted(&small, 1) > 3000);
    assert!(small.iter().zip(&large).filter(|(one, other)| one.abs_diff(**other) > 12).count() < 1500);
}

#[test]
fn the_car_goes_where_it_is_steered_and_is_labelled() {
    let mut session = session_of(&Scene::built_in("car", Some(11)).unwrap(), true);
    let mut drive = |input: Vec2, steps: u32| {
        session.drive(input).unwrap();
        session.step(steps).block_on().unwrap();
        let frame = session.frame(&Options { names: true, ..PLAIN }).block_on().unwrap();
        assert!(frame.player.unwrap().is_vehicle && frame.labels[0].0 == "chassis");
        frame.player.unwrap().position
    };
    // It faces +z, so its left is +x.
    let (start, back) = (drive(Vec2::ZERO, 30), drive(Vec2::NEG_Y, 90));
    assert!(back.z < start.z - 3.0 && (back.x - start.x).abs() < 0.3, "{start} {back}");
    let (stopped, left) = (drive(Vec2::ZERO, 300), drive(Vec2::new(-1.0, 1.0), 120));
    assert!(left.x > stopped.x + 2.0 && left.z > stopped.z + 2.0, "{stopped} {left}");
}

#[test]
fn a_slider_holds_a_robots_joint_where_it_is_put() {
    let mut arm =
        scene([Body::fixed(Shape::sphere(0.05)), Body::dynamic(Shape::cuboid([0.3, 0.03, 0.03])).at([0.4, 0.0, 0.0])]);
    arm.add_joint(0, 1, Joint::hinge([0.0; 3], Vec3::Z).limits(-1.0, 1.0).articulated()).unwrap();
    let mut session = session_of(&arm, true);
    assert!(session.frame(&PLAIN).block_on().unwrap().sliders.is_empty());
    session.has_sliders = true;
    let slider = session.frame(&PLAIN).block_on().unwrap().sliders.pop().unwrap();
    assert_eq!(slider.range, [-1.0, 1.0]);
    session.pose(slider.joint, 0.6).unwrap();
    session.step(60).block_on().unwrap();
    assert!((session.playback.world().joint_state(slider.joint).unwrap().position - 0.6).abs() < 0.03);
}

#[test]
fn the_worker_keeps_its_scene_when_its_device_fails_and_reopens_a_snapshot() {
    let device = Device::find(None).unwrap();
    let mut worker = WorkerState::new(device.clone());
    let mut work = |switch: Option<Switch>, commands: Vec<Command>| {
        let requests = switch.map(Request::Switch).into_iter().chain(commands.into_iter().map(Request::Command));
        worker
            .work(Job { requests: requests.collect(), options: PLAIN, has_panel: true, on_cpu: true, speed: 0.0 })
            .block_on()
    };
    let ball = Box::new(scene([Body::dynamic(Shape::sphere(1.0))]));
    let mut report = work(Some(Switch::Open(Default::default(), Some(ball))), vec![Command::Step, Command::Save]);
    let Some(WorkerEvent::Saved(Ok(snapshot))) = report.events.pop() else { panic!("there is no snapshot") };
    device.device.destroy();
    let frame = work(Some(Switch::MoveTo(Device::find(None).unwrap())), vec![]).frame.unwrap();
    assert_eq!((frame.bodies, frame.step), (1, 0));
    assert_eq!(work(Some(Switch::Resume(Default::default(), snapshot)), vec![]).frame.unwrap().step, 1);
    assert_eq!(work(None, vec![Command::Step, Command::Reset]).frame.unwrap().step, 1);
}

const WHOLE: Viewport =
    Viewport { size: Vec2::new(800.0, 600.0), free: [Vec2::ZERO, Vec2::new(800.0, 600.0)], scale: 1.0 };

#[test]
fn two_fingers_zoom_as_they_part_and_pan_together_and_are_no_tap() {
    let (mut controls, mut input) = (Controls::new(&Default::default(), PLAIN, true, true), Input::default());
    let mut touch = |touches: &[(TouchPhase, u64, f64)]| {
        for &(phase, id, x) in touches {
            let touch = Touch { device_id: DeviceId::dummy(), phase, location: (x, 300.0).into(), force: None, id };
            input.handle(&WindowEvent::Touch(touch), false, &mut controls, WHOLE);
        }
        (controls.camera.distance, controls.camera.focus, controls.camera.orientation(), controls.has_commands())
    };
    let start = touch(&[(TouchPhase::Started, 1, 350.0), (TouchPhase::Started, 2, 450.0)]);
    let parted = touch(&[(TouchPhase::Moved, 1, 300.0), (TouchPhase::Moved, 2, 500.0)]);
    assert!((0.4..0.6).contains(&(parted.0 / start.0)), "{start:?} {parted:?}");
    let moved = touch(&[(TouchPhase::Moved, 1, 400.0), (TouchPhase::Moved, 2, 600.0)]);
    let leftward = (parted.1 - moved.1).as_vec3().normalize().dot(start.2 * Vec3::X);
    assert!((moved.0 / parted.0 - 1.0).abs() < 1e-4 && leftward > 0.999 && moved.2 == start.2);
    assert!(!touch(&[(TouchPhase::Ended, 1, 400.0), (TouchPhase::Ended, 2, 600.0)]).3);
    assert!(touch(&[(TouchPhase::Started, 3, 400.0), (TouchPhase::Ended, 3, 400.0)]).3);
}

#[test]
fn the_camera_follows_the_selected_body_and_the_pad_drives() {
    let mut controls = Controls::new(&Default::default(), PLAIN, true, true);
    let mut worker = WorkerState::new(Device::find(None).unwrap());
    let mut turn = |controls: &mut Controls, steps: usize| {
        (0..steps).for_each(|_| controls.single_step());
        let report = worker.work(controls.take_job().unwrap()).block_on();
        controls.apply_report(report);
        controls.fit_camera(WHOLE);
        controls.camera.focus
    };
    let ball = scene([Body::dynamic(Shape::sphere(1.0)).velocity([6.0, 0.0, 0.0])]);
    controls.load(SceneSource::named("ball"), Some(ball));
    turn(&mut controls, 0);
    controls.command(Command::Select(controls.camera.pick_ray(WHOLE.size / 2.0, WHOLE)));
    controls.follows = true;
    let (start, later) = (turn(&mut controls, 0), turn(&mut controls, 30));
    assert!((later.x - start.x - 3.0).abs() < 1e-3 && later.y < start.y - 1.0, "{start} {later}");
    controls.follows = false;
    assert_eq!(turn(&mut controls, 10), later);

    controls.load(SceneSource::named("car"), Some(Scene::built_in("car", Some(11)).unwrap()));
    let start = turn(&mut controls, 0);
    controls.play.pad = Vec2::NEG_Y;
    turn(&mut controls, 1);
    assert!(turn(&mut controls, 120).z < start.z - 3.0);
}
