//! What the solver promises beyond plausible motion: the textbook rule, Jacobi, repeatability and agreement.

use rockfall::{Backend, Scene, Settings, Solver};

use crate::support::*;

const SOLVERS: [Solver; 2] = [Solver::Pgs, Solver::Jacobi];

fn textbook(solver: Solver, baumgarte: f32) -> Settings {
    let mut settings = weightless();
    (settings.substeps, settings.iterations, settings.relax_iterations) = (Some(1), 8, 0);
    (settings.solver, settings.baumgarte, settings.softness, settings.slop) = (solver, baumgarte, 0.0, Some(0.01));
    settings
}

on_both!(
    fn baumgarte_bias_follows_the_formula(backend: &Backend) {
        for (solver, baumgarte) in SOLVERS.into_iter().zip([0.1, 0.2]) {
            let bodies = [ground(), ball([0.0, 0.39, 0.0]), ball([3.0, 0.495, 0.0]), ball([6.0, -0.1, 0.0])];
            let states = Run::new(backend, textbook(solver, baumgarte), bodies).after(1);
            assert_near(states[1].velocity.y, baumgarte * 60.0 * 0.1, 0.002);
            assert_near(states[2].velocity.y, 0.0, 1e-4);
            assert_near(states[3].velocity.y, 3.0, 1e-4);
        }
    }

    fn the_textbook_bias_is_the_larger_of_baumgarte_and_restitution(backend: &Backend) {
        for solver in SOLVERS {
            // Baumgarte asks for 1.2 m/s, and restitution for 1 and for 2.5.
            let sunk = |x: f64, speed: f32| ball([x, 0.39, 0.0]).velocity([0.0, -speed, 0.0]).restitution(0.5);
            let bodies = [ground().restitution(1.0), sunk(0.0, 2.0), sunk(3.0, 5.0)];
            let states = Run::new(backend, textbook(solver, 0.2), bodies).after(1);
            assert_near(states[1].velocity.y, 1.2, 0.002);
            assert_near(states[2].velocity.y, 2.5, 0.002);
            assert_near(states[2].position.y, 0.39 + 2.5 / 60.0, 1e-4);
        }
    }

    fn the_textbook_method_has_friction(backend: &Backend) {
        let mut settings = textbook(Solver::Pgs, 0.2);
        settings.gravity.y = -G;
        let states = Run::new(backend, settings, [ground(), cube([0.0, 0.5, 0.0]).velocity([5.0, 0.0, 0.0])]).after(30);
        assert_near(states[1].velocity.x, 5.0 - 0.25 * G, 0.02);
    }

    fn the_restitution_threshold_is_a_setting(backend: &Backend) {
        for (threshold, expected) in [(1.0, 0.1), (0.05, 0.2)] {
            let mut settings = weightless();
            settings.restitution_threshold = Some(threshold);
            let balls =
                [ball([-1.1, 0.0, 0.0]).velocity([0.2, 0.0, 0.0]), ball([0.0; 3])].map(|ball| ball.restitution(1.0));
            assert_near(Run::new(backend, settings, balls).after(60)[1].velocity.x, expected, 0.01);
        }
    }

    fn jacobi_holds_a_pyramid(backend: &Backend) {
        let mut settings = awake();
        settings.solver = Solver::Jacobi;
        let mut run = Run::new(backend, settings, pyramid(8));
        let (first, last) = (run.after(0), run.after(300));
        assert_at_most(drift(&first, &last), 0.1);
        assert_at_most(top_speed(&last), 0.05);
        assert_eq!(run.world.statistics().unwrap().colours, 0);
    }

    fn warm_starting_steadies_a_stack(backend: &Backend) {
        let depth = |warm_start: bool| {
            let mut run = Run::new(
                backend,
                settings(|settings| (settings.warm_start, settings.substeps) = (warm_start, Some(4))),
                pyramid(10),
            );
            run.after(30);
            run.world.statistics().unwrap().max_penetration
        };
        assert!(depth(false) > 1.5 * depth(true));
    }

    fn runs_repeat_bit_for_bit_however_often_they_are_read(backend: &Backend) {
        let hash = |solver: Solver, read: bool| {
            let mut scene = Scene::built_in("pile", Some(500)).unwrap();
            (scene.settings.solver, scene.settings.sleep) = (solver, true);
            let mut playback = scene.start(backend.clone()).unwrap();
            for step in 0..90 {
                let kicked = playback.handles()[5 + step];
                playback.world().apply_impulse(kicked, [900.0, 0.0, 0.0]).unwrap();
                if read && step % 7 == 0 {
                    playback.states().unwrap();
                    playback.world().statistics().unwrap();
                }
                playback.step().unwrap();
            }
            playback.world().state_hash().unwrap()
        };
        let hashes = SOLVERS.map(|solver| hash(solver, false));
        assert_eq!(hashes, SOLVERS.map(|solver| hash(solver, true)));
        assert_ne!(hashes[0], hashes[1]);
    }
);

#[test]
fn the_gpu_agrees_with_the_cpu_over_a_run() {
    for solver in SOLVERS {
        for (name, count, steps) in [("pyramids", 55, 120), ("pile", 600, 30)] {
            let mut scene = Scene::built_in(name, Some(count)).unwrap();
            scene.settings.solver = solver;
            let [gpu, cpu] = [shared_gpu(), Backend::Cpu].map(|backend| {
                let mut playback = scene.clone().start(backend).unwrap();
                (0..steps).for_each(|_| playback.step().unwrap());
                playback.states().unwrap().into_iter().flatten()
            });
            let mut gaps: Vec<f32> = gpu.zip(cpu).map(|(a, b)| a.position.distance(b.position)).collect();
            gaps.sort_by(f32::total_cmp);
            assert_at_most(gaps[gaps.len() * 95 / 100], 1e-3);
        }
    }
}
