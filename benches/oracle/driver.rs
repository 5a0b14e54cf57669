//! Rockfall's side of `scripts/oracle`: reads a request as JSON, runs its model, and prints what happened as JSON.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rockfall::{Backend, Base, Event, Model, Result, Robot, World};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    file: PathBuf,
    on_gpu: bool,
    fixed_base: Option<bool>,
    positions: BTreeMap<String, f32>,
    contacts: bool,
    limits: bool,
    dt: f64,
    /// Each row of controls is held for this many steps.
    hold: u32,
    /// By the name of each actuator's joint.
    controls: Vec<BTreeMap<String, f32>>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let mut model = Model::load(&request.file)?.with_positions(request.positions.clone())?;
    if let Some(is_fixed) = request.fixed_base {
        model = model.with_base(if is_fixed { Base::Fixed } else { Base::Floating })?;
    }
    let mut settings = model.settings();
    settings.dt = request.dt;
    let mut world = World::with_backend(settings, if request.on_gpu { Backend::Gpu } else { Backend::Cpu })?;
    let robot = world.insert_model(&model)?;
    if !request.contacts {
        world.set_layers(robot.bodies(), 0, 0)?;
    }
    for &joint in robot.joints().iter().filter(|_| !request.limits) {
        world.change_joint(joint, |joint| joint.limits(f32::NEG_INFINITY, f32::INFINITY))?;
    }

    let joints = Vec::from_iter(model.joint_names());
    let mut samples = vec![sample(&mut world, &robot)?];
    for row in &request.controls {
        let controls = Vec::from_iter(model.actuators().iter().map(|actuator| row[joints[actuator.joint()]]));
        world.set_controls(&robot, &controls)?;
        (0..request.hold).try_for_each(|_| world.step())?;
        samples.push(sample(&mut world, &robot)?);
    }
    if world.take_events()?.iter().any(|event| matches!(event, Event::Diverged { .. })) {
        return Err("a body diverged".into());
    }
    let links = model.links().iter().map(|link| {
        json!({"name": link.name(), "mass": link.mass(), "centre": link.centre_of_mass(), "inertia": link.inertia()})
    });
    let links = Vec::from_iter(links);
    println!("{}", json!({"warnings": model.warnings(), "links": links, "joints": joints, "samples": samples}));
    Ok(())
}

fn sample(world: &mut World, robot: &Robot) -> Result<Value> {
    let joints = Vec::from_iter(world.joint_states(robot.joints())?.into_iter().flatten().map(|state| state.position));
    let links = Vec::from_iter(world.link_states(robot)?.into_iter().map(|link| (link.position, link.rotation)));
    Ok(json!({"joints": joints, "links": links}))
}
