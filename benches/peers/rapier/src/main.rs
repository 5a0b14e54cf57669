//! Runs a benchmark scene on Rapier, behind the command line of `rockfall run`. Only the last state is traced.

use std::error::Error;
use std::time::Instant;

use rapier3d::prelude::*;
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn number(value: &Value) -> Outcome<f32> {
    Ok(value.as_f64().ok_or_else(|| format!("expected a number, not {value}"))? as f32)
}

fn vector(value: &Value) -> Outcome<Vector> {
    Ok(Vector::new(number(&value[0])?, number(&value[1])?, number(&value[2])?))
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Outcome<T>) -> Outcome<Vec<T>> {
    value.as_array().ok_or("expected a list")?.iter().map(item).collect()
}

fn collider_of(shape: &Value) -> Outcome<ColliderBuilder> {
    Ok(match shape["type"].as_str() {
        Some("sphere") => ColliderBuilder::ball(number(&shape["radius"])?),
        Some("hull") => ColliderBuilder::convex_hull(&list(&shape["points"], vector)?).ok_or("a hull is flat")?,
        Some("mesh") => {
            let triangles = list(&shape["triangles"], |corners| Ok(serde_json::from_value(corners.clone())?))?;
            let vertices = list(&shape["vertices"], vector)?;
            ColliderBuilder::trimesh_with_flags(vertices, triangles, TriMeshFlags::FIX_INTERNAL_EDGES)?
        }
        _ => {
            let half = vector(&shape["half_extents"])?;
            ColliderBuilder::cuboid(half.x, half.y, half.z)
        }
    })
}

fn insert(world: &mut PhysicsWorld, body: &Value, sleep: bool) -> Outcome<RigidBodyHandle> {
    let collider = collider_of(&body["shape"])?;
    let builder = if body["type"] == "static" { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
    let builder = builder.translation(vector(&body["position"])?).can_sleep(sleep).gyroscopic_forces_enabled(true);
    let collider =
        if body["mass"].is_null() { collider.density(1000.0) } else { collider.mass(number(&body["mass"])?) };
    Ok(world.insert(builder, collider.friction(0.5)).0)
}

/// The benchmark's joints are ball joints, between bodies that start unrotated.
fn join(world: &mut PhysicsWorld, joint: &Value, handles: &[RigidBodyHandle]) -> Outcome<()> {
    let body = |key: &str| joint[key].as_u64().and_then(|index| handles.get(index as usize)).ok_or("no such body");
    let (a, b, anchor) = (*body("a")?, *body("b")?, vector(&joint["anchor"])?);
    let [on_a, on_b] = [a, b].map(|handle| anchor - world.bodies[handle].translation());
    let ball = SphericalJointBuilder::new().local_anchor1(on_a).local_anchor2(on_b).contacts_enabled(false);
    world.insert_impulse_joint(a, b, ball);
    Ok(())
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let after = |word: &str| {
        let value = arguments.iter().skip_while(|argument| *argument != word).nth(1);
        value.ok_or("usage: rapier-peer run SCENE --steps N --trace FILE")
    };
    let scene: Value = serde_json::from_slice(&std::fs::read(after("run")?)?)?;
    let steps: u32 = after("--steps")?.parse()?;

    let settings = &scene["settings"];
    let mut world = PhysicsWorld::new();
    world.gravity = vector(&settings["gravity"])?;
    world.integration_parameters.dt = number(&settings["dt"])?;
    let bodies = scene["bodies"].as_array().ok_or("the scene has no bodies")?;
    let handles = bodies.iter().map(|body| insert(&mut world, body, settings["sleep"] == true));
    let handles = handles.collect::<Outcome<Vec<_>>>()?;

    scene["joints"].as_array().into_iter().flatten().try_for_each(|joint| join(&mut world, joint, &handles))?;

    let start = Instant::now();
    for _ in 0..steps {
        world.step();
    }
    let ms_per_step = 1e3 * start.elapsed().as_secs_f64() / f64::from(steps);

    let traced = |handle: &RigidBodyHandle| json!({"position": world.bodies[*handle].translation().to_array()});
    std::fs::write(after("--trace")?, json!({"bodies": Value::from_iter(handles.iter().map(traced))}).to_string())?;
    println!("{}", json!({"ms_per_step": ms_per_step}));
    Ok(())
}
