//! A measured inertia and centre of mass, and changes to a live body's mass, inertia, gravity scale and damping.

use rockfall::glam::{DVec3, Mat3, Vec3};
use rockfall::{Backend, Body, BodyType, ContactModel, Scene, Settings, Shape};

use crate::support::*;

fn tilted_tensor() -> Mat3 {
    let axes = Mat3::from_quat(turn([1.0, 2.0, 3.0], 40.0));
    axes * Mat3::from_diagonal(Vec3::new(0.2, 0.3, 0.45)) * axes.transpose()
}

fn shapes() -> [Shape; 4] {
    let skewed = corners([0.3, 0.2, 0.1]).map(|corner| turn([1.0, 1.0, 0.0], 30.0) * corner + Vec3::X);
    [Shape::sphere(0.3), Shape::cuboid([0.3, 0.2, 0.1]), Shape::hull(skewed), Shape::mesh(skewed, box_triangles())]
}

on_both!(
    fn a_body_answers_impulses_with_the_inertia_that_it_was_given(backend: &Backend) {
        let (centre, rotation) = (DVec3::new(0.5, -0.7, 0.1), turn([0.0, 1.0, 1.0], 70.0));
        for shape in shapes() {
            let body = Body::dynamic(shape).mass(2.0).inertia_tensor(tilted_tensor()).centre_of_mass(centre);
            let mut run = Run::new(backend, weightless(), [body.at([1.0, 2.0, 3.0]).rotation(rotation)]);
            run.world = reloaded(&mut run.world, backend);
            let inertia = run.world.inertia(run.handles[0]).unwrap();
            assert!(inertia.tensor().abs_diff_eq(tilted_tensor(), 1e-5) && inertia.centre_of_mass == centre);
            let impulse = Vec3::new(0.1, -0.2, 0.3);
            run.world.apply_angular_impulse(run.handles[0], impulse).unwrap();
            let state = run.after(0)[0];
            assert_at_most(
                state.position.distance(Vec3::new(1.0, 2.0, 3.0)) + state.rotation.angle_between(rotation),
                1e-3,
            );
            assert_at_most(
                (state.centre_of_mass.as_vec3() - state.position).distance(rotation * centre.as_vec3()),
                1e-5,
            );
            let last = run.after(30)[0];
            let momentum = last.rotation * (tilted_tensor() * (last.rotation.conjugate() * last.angular_velocity));
            assert_at_most(momentum.distance(impulse), 1e-4);
            assert_at_most(last.centre_of_mass.distance(state.centre_of_mass) as f32, 1e-6);
        }
    }

    fn a_sphere_with_unequal_moments_keeps_its_angular_momentum(backend: &Backend) {
        let moments = Vec3::new(0.1, 0.2, 0.25);
        for is_set_later in [false, true] {
            let plain = ball([0.0; 3]).mass(1.0).angular_velocity([3.0, 4.0, 1.0]);
            let mut run = Run::new(backend, weightless(), [if is_set_later { plain } else { plain.inertia(moments) }]);
            run.after(2);
            run.world.set_inertia(run.handles[0], moments).unwrap();
            let [before, after] = [0, 40].map(|steps| run.after(steps)[0]);
            let [one, other] =
                [before, after].map(|it| it.rotation * (moments * (it.rotation.conjugate() * it.angular_velocity)));
            assert_at_most(one.distance(other), 1e-3);
            assert_at_most(0.5, before.angular_velocity.distance(after.angular_velocity));
        }
    }

    // A ball rolls down a slope at g sin θ / (1 + I / m r²), and I is 2/3 m r² for a shell.
    fn a_hollow_ball_rolls_more_slowly(backend: &Backend) {
        for model in [ContactModel::Constraint, ContactModel::Penalty] {
            let mut settings = Settings::for_model(model);
            settings.gravity = Vec3::new(1.0, -G, 0.0);
            let steps = (1.0 / settings.dt).round() as usize;
            let shell = ball([0.0, 0.5, 0.0]).mass(3.0).inertia([0.5; 3]);
            assert_near(Run::new(backend, settings, [ground(), shell]).after(steps)[1].velocity.x, 0.6, 0.01);
        }
    }

    fn a_weighted_ball_rights_itself_and_an_overhanging_weight_topples_a_box(backend: &Backend) {
        let toy = ball([0.0, 0.5, 0.0]).centre_of_mass([0.0, -0.3, 0.0]).rotation(turn([0.0, 0.0, 1.0], 60.0));
        let cubes = [(3.0, 0.4), (6.0, 0.6)].map(|(z, x)| cube([0.0, 0.5, z]).centre_of_mass([x, 0.0, 0.0]));
        let states =
            Run::new(backend, awake(), [ground(), toy.angular_damping(6.0)].into_iter().chain(cubes)).after(300);
        let [toy, standing, toppled] = [1, 2, 3].map(|index| (states[index].rotation * Vec3::Y).y);
        assert_near(states[1].position.y, 0.5, 0.005);
        assert!(toy > 0.999 && standing > 0.999 && toppled < 0.9, "{toy} {standing} {toppled}");
    }

    fn a_live_body_takes_a_new_mass_gravity_scale_and_damping(backend: &Backend) {
        let mut run = Run::new(backend, Settings::default(), [cube([0.0; 3]), cube([5.0, 0.0, 0.0])]);
        let (one, other) = (run.handles[0], run.handles[1]);
        run.world.set_type(other, BodyType::Static).unwrap();
        run.after(1);
        let world = &mut run.world;
        world.set_velocity(one, [0.0; 3]).unwrap();
        world.set_mass([one, other], 6.0).unwrap();
        world.set_gravity_scale([one, other], 0.0).unwrap();
        world.set_linear_damping([one, other], 1.0).unwrap();
        world.set_angular_damping([one, other], 2.0).unwrap();
        world.set_type(other, BodyType::Dynamic).unwrap();
        run.world = reloaded(&mut run.world, backend);
        for body in [one, other] {
            let world = &mut run.world;
            assert_near(world.mass(body).unwrap(), 6.0, 1e-5);
            assert_near(world.inertia(body).unwrap().moments.x, 1.0, 1e-5);
            let read = [world.gravity_scale(body), world.linear_damping(body), world.angular_damping(body)];
            assert_eq!(read.map(Result::unwrap), [0.0, 1.0, 2.0]);
            world
                .apply_impulse(body, [0.0, 6.0, 0.0])
                .and_then(|()| world.apply_angular_impulse(body, Vec3::X))
                .unwrap();
        }
        for state in run.after(60) {
            assert_near(state.velocity.y, (-1f32).exp(), 0.002);
            assert_near(state.angular_velocity.x, (-2f32).exp(), 0.002);
        }
    }
);

#[test]
fn the_back_ends_agree_on_measured_spheres() {
    for model in [ContactModel::Constraint, ContactModel::Penalty] {
        let sphere = |index: u8| {
            let moments = if index.is_multiple_of(3) { [0.1, 0.15, 0.2] } else { [0.16; 3] };
            let sphere = ball([0.999 * f64::from(index), 0.5, 0.0]).mass(1.0).inertia(moments);
            sphere.angular_velocity([1.0, f32::from(index), 2.0]).velocity([-0.1 * f32::from(index), 0.0, 0.0])
        };
        let mut run = Run::new(&shared_gpu(), Settings::for_model(model), (0..6).map(sphere).chain([ground()]));
        assert_back_ends_agree(&mut run.world, 10);
    }
}

#[test]
fn impossible_inertias_are_refused_and_change_nothing() {
    let mut run = Run::new(&Backend::Cpu, weightless(), [cube([0.0; 3]).mass(6.0), Body::fixed(Shape::plane())]);
    let (world, body, plane) = (&mut run.world, run.handles[0], run.handles[1]);
    let indefinite = Mat3::from_cols_array(&[1.0, 2.0, 0.0, 2.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    assert_invalid(world.insert(ball([0.0; 3]).inertia([1.0; 3])), "inertia");
    for tensor in [indefinite, Mat3::ZERO, Mat3::NAN] {
        assert_invalid(world.insert(ball([0.0; 3]).mass(1.0).inertia_tensor(tensor)), "inertia");
    }
    assert_invalid(world.insert(ball([0.0; 3]).centre_of_mass([f64::NAN; 3])), "centre_of_mass");
    assert_invalid(world.insert(Body::fixed(Shape::plane()).centre_of_mass([0.0; 3])), "centre_of_mass");
    assert_invalid(world.set_mass(body, 0.0), "mass");
    assert_invalid(world.set_mass([body, plane], 2.0), "type");
    assert_invalid(world.set_inertia(body, [1.0, -1.0, 1.0]), "inertia");
    assert_invalid(world.set_gravity_scale(body, f32::NAN), "gravity_scale");
    assert_invalid(world.set_linear_damping(body, -1.0), "linear_damping");
    assert_near(world.mass(body).unwrap(), 6.0, 1e-5);
}

#[test]
fn a_scene_file_keeps_a_measured_inertia() {
    let text = r#"{"version": 1, "bodies": [{"shape": {"type": "sphere", "radius": 1}, "mass": 2,
        "inertia": [3, 4, 5, 0.1, 0.2, 0.3], "centre_of_mass": [0, 2, 0]}]}"#;
    let (scene, mut written) = (Scene::parse(text).unwrap(), Vec::new());
    scene.write(&mut written).unwrap();
    assert_eq!(Scene::parse(str::from_utf8(&written).unwrap()).unwrap().bodies(), scene.bodies());
    let mut playback = scene.start(Backend::Cpu).unwrap();
    let body = playback.handles()[0];
    let tensor = Mat3::from_cols_array(&[3.0, 0.1, 0.2, 0.1, 4.0, 0.3, 0.2, 0.3, 5.0]);
    assert!(playback.world().inertia(body).unwrap().tensor().abs_diff_eq(tensor, 1e-5));
    assert_invalid(Scene::parse(&text.replace(", 0.3]", "]")), "inertia");
}

#[test]
fn a_table_scales_a_measured_inertia_with_each_row() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"{"version": 1, "bodies": [{"shape": {"type": "box", "half_extents": [1, 1, 1]}, "mass": 2,
        "inertia": [3, 4, 5], "centre_of_mass": [0.5, 0, 0], "table": "rows.csv"}]}"#;
    std::fs::write(folder.path().join("scene.json"), text).unwrap();
    std::fs::write(folder.path().join("rows.csv"), "x,y,z,scale,mass\n0,0,0,0.1,1\n").unwrap();
    let mut playback = Scene::load(folder.path().join("scene.json")).unwrap().start(Backend::Cpu).unwrap();
    let body = playback.handles()[0];
    let inertia = playback.world().inertia(body).unwrap();
    assert_near(inertia.centre_of_mass.x as f32, 0.05, 1e-6);
    assert_at_most(inertia.moments.distance(Vec3::new(0.015, 0.02, 0.025)), 1e-6);
}
