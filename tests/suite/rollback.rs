//! Checkpoints in memory.

use rockfall::{Backend, Scene, World};

use crate::support::*;

fn hashes(world: &mut World, steps: usize) -> Vec<u64> {
    (0..steps).map(|_| world.step().and_then(|()| world.state_hash()).unwrap()).collect()
}

on_both!(
    fn a_restored_world_gives_a_fresh_runs_hashes(backend: &Backend) {
        for (name, bodies) in [("ragdolls", 22), ("rocks", 30), ("grains", 200)] {
            let start = || Scene::built_in(name, Some(bodies)).unwrap().start(backend.clone()).unwrap();
            let (mut playback, fresh) = (start(), hashes(start().world(), 30));
            let world = playback.world();
            let at_first = world.checkpoint().unwrap();
            (0..20).for_each(|_| world.step().unwrap());
            let ticket = world.request_checkpoint().unwrap();

            // What follows the request is undone.
            let (kept, joints) = (*world.bodies().last().unwrap(), world.joints());
            world.remove(kept).unwrap();
            let added = world.insert(ground().at([0.0, -500.0, 0.0]).elasticity(1e6, 0.3)).unwrap();
            world.step().unwrap();
            let checkpoint = world.wait(ticket).unwrap();
            for _ in 0..2 {
                world.restore(&checkpoint);
                assert!(world.contains(kept) && !world.contains(added) && world.joints() == joints);
                assert_eq!((world.step_count(), checkpoint.step_count()), (20, 20));
                assert_eq!(hashes(world, 10), fresh[20..], "{name}");
            }
            world.restore(&at_first);
            assert_eq!(hashes(world, 5), fresh[..5], "{name}");
        }
    }
);
