//! Emitters and sinks.

use rockfall::{Backend, BodyState, Playback, Scene};

use crate::support::*;

/// The emitter reaches into the floor and round a post, and the sink takes what rolls to one side.
const POUR: &str = r#"{"version": 1, "settings": {"flow_interval": 0.05, "gravity": [6, -9.81, 0]}, "bodies": [
        {"type": "static", "shape": {"type": "plane"}},
        {"type": "static", "shape": {"type": "box", "half_extents": [0.1, 2, 0.1]}}],
    "emitters": [{"region": {"shape": {"type": "cylinder", "radius": 0.5, "half_height": 0.5}}, "rate": 60,
                  "body": {"shape": {"type": "sphere"}, "velocity": [2, 0, 0]}, "seed": 7,
                  "sizes": {"type": "uniform", "min": 0.1, "max": 0.2}}],
    "sinks": [{"region": {"low": [1, -1, -9], "high": [1.001, 9, 9]}}]}"#;

fn after(playback: &mut Playback, steps: u32) -> Vec<Option<BodyState>> {
    (0..steps).for_each(|_| playback.step().unwrap());
    playback.states().unwrap()
}

fn start(text: &str) -> Playback {
    Scene::parse(text).unwrap().start(Backend::Cpu).unwrap()
}

/// Weightless, with one emitter in a cube of 1 m.
fn emitting(keys: &str) -> String {
    let region = r#""region": {"low": [0, 0, 0], "high": [1, 1, 1]}"#;
    format!(
        r#"{{"version": 1, "settings": {{"gravity": [0, 0, 0]}}, "bodies": [], "emitters": [{{{region}, {keys}}}]}}"#
    )
}

on_both!(
    fn a_pour_repeats_whatever_is_read_and_across_a_snapshot(backend: &Backend) {
        let [mut quiet, mut watched] = [(); 2].map(|()| Scene::parse(POUR).unwrap().start(backend.clone()).unwrap());
        let folder = tempfile::tempdir().unwrap();
        (0..31).for_each(|_| _ = after(&mut watched, 1));
        watched.save(folder.path().join("s")).unwrap();
        let mut resumed = Playback::load(folder.path().join("s"), backend.clone()).unwrap();
        let states = after(&mut quiet, 48);
        assert!((10..45).contains(&states.iter().flatten().count()));
        assert_eq!(after(&mut resumed, 17), states);
        assert_eq!(resumed.world().state_hash().unwrap(), quiet.world().state_hash().unwrap());
    }
);

#[test]
fn an_endless_pour_uses_its_places_again() {
    let mut playback = start(POUR);
    let states = after(&mut playback, 1200);
    assert!(states.len() < 60 && playback.world().bodies().iter().all(|body| body.index() < 70), "{}", states.len());
    assert!(states[2..].iter().flatten().all(|state| state.position.x < 1.0 && state.position.y > 0.04));
    assert_ne!(after(&mut start(&POUR.replace(r#""seed": 7"#, r#""seed": 8"#)), 9), after(&mut start(POUR), 9));
}

#[test]
fn a_crowded_emitter_overlaps_nothing() {
    let clump = r#"{"type": "compound", "children": [{"shape": {"type": "sphere", "radius": 1}, "position": [5, 0, 0]},
        {"shape": {"type": "sphere", "radius": 1}, "position": [6, 0, 0]}]}"#;
    for shape in [r#"{"type": "sphere"}"#, r#"{"type": "box", "half_extents": [1, 2, 1]}"#, clump] {
        let sizes = r#""sizes": {"type": "uniform", "min": 0.1, "max": 0.25}"#;
        let walls = r#""bodies": [{"type": "static", "shape": {"type": "plane"}, "position": [0, 0.3, 0]},
                                  {"shape": {"type": "sphere", "radius": 0.3}, "position": [0.5, 0.7, 0.5]}]"#;
        let text = emitting(&format!(r#""total": 2000, {sizes}, "body": {{"shape": {shape}}}"#));
        let mut playback = start(&text.replace(r#""bodies": []"#, walls));
        let states = Vec::from_iter(after(&mut playback, 20).into_iter().flatten());
        assert!((20..400).contains(&states.len()), "{}", states.len());
        assert!(states[2..].iter().all(|state| state.centre_of_mass.x <= 1.0 && state.centre_of_mass.y > 0.3));
        assert_eq!((top_speed(&states), playback.world().statistics().unwrap().max_penetration), (0.0, 0.0));
    }
}

#[test]
fn rates_times_and_totals_are_kept() {
    for (keys, counts) in [
        (r#""rate": 30, "start": 0.5, "stop": 1.5"#, [0, 15, 30]),
        (r#""mass_rate": 40, "total": 25"#, [10, 20, 25]),
        (r#""total_mass": 24, "start": 1"#, [0, 12, 12]),
    ] {
        let body = r#""body": {"shape": {"type": "sphere", "radius": 0.01}, "mass": 2}"#;
        let mut playback = start(&emitting(&format!("{body}, {keys}")));
        assert_eq!([30, 30, 60].map(|steps| after(&mut playback, steps).len()), counts, "{keys}");
    }
}

#[test]
fn what_does_not_fit_comes_later() {
    let text = emitting(r#""rate": 60, "stop": 0.5, "body": {"shape": {"type": "sphere", "radius": 0.02}}"#);
    let blocked = r#""bodies": [{"type": "static", "shape": {"type": "box", "half_extents": [2, 2, 2]}}],
                     "actions": [{"time": 1, "type": "remove", "body": 0}]"#;
    let mut playback = start(&text.replace(r#""bodies": []"#, blocked));
    assert_eq!(after(&mut playback, 60).len(), 1);
    let states = after(&mut playback, 3);
    assert_eq!((states[0], states.len()), (None, 31));
}

#[test]
fn no_sink_is_jumped_and_none_takes_a_near_miss() {
    for (region, survivors) in [
        (r#"{"type": "sphere", "radius": 0.1}"#, [false, true]),
        (r#"{"type": "cylinder", "radius": 0.1, "half_height": 0.001}"#, [false, true]),
        (r#"{"type": "box", "half_extents": [0.001, 0.1, 0.2]}, "rotation": [0, 1, 0, 1]"#, [false, false]),
        (r#"{"type": "plane"}"#, [false, false]),
    ] {
        let mut playback = start(&format!(
            r#"{{"version": 1, "sinks": [{{"region": {{"shape": {region}}}}}], "bodies": [
                {{"shape": {{"type": "sphere", "radius": 0.001}}, "position": [0.09, 1, 0], "velocity": [0, -200, 0],
                  "repeat": {{"count": [2, 1, 1], "spacing": [0.02, 0, 0]}}}}]}}"#
        ));
        assert_eq!(Vec::from_iter(after(&mut playback, 1).iter().map(Option::is_some)), survivors, "{region}");
    }
}

#[test]
fn mistakes_in_flows_are_named() {
    let ball = |keys: &str| emitting(&format!(r#""body": {{"shape": {{"type": "sphere", "radius": 0.01}}}}, {keys}"#));
    let sizes = |keys: &str| ball(&format!(r#""rate": 1, "sizes": {{{keys}}}"#));
    let probe = |keys: &str| POUR.replace(r#""sinks""#, &format!(r#""probes": [{{"name": "p", {keys}}}], "sinks""#));
    for (text, words) in [
        (ball(r#""seed": 1"#), "emitters[0].rate: is needed"),
        (ball(r#""rate": 1, "mass_rate": 1"#), "not both"),
        (ball(r#""rate": -1"#), "emitters[0].rate"),
        (ball(r#""mass_rate": 1e9"#), "over the limit"),
        (ball(r#""rate": 1, "start": 2, "stop": 1"#), "emitters[0].stop"),
        (POUR.replace(r#""velocity""#, r#""position""#), "emitters[0].body.position"),
        (POUR.replace(r#""velocity""#, r#""mass": 1, "velocity""#), "emitters[0].body.mass"),
        (POUR.replace("cylinder", "capsule"), "emitters[0].region.shape.type"),
        (POUR.replace("1.001", "1"), "sinks[0].region"),
        (POUR.replace("0.05", "0"), "settings.flow_interval"),
        (sizes(r#""type": "uniform", "min": 0.2, "max": 0.1"#), "sizes.max"),
        (sizes(r#""type": "normal", "mean": 0.1, "deviation": 0.1"#), "sizes.min"),
        (sizes(r#""type": "list", "diameters": [0.1], "shares": [1]"#), "sizes.by"),
        (sizes(r#""type": "list", "diameters": [0.1], "shares": [0], "by": "mass""#), "sizes.shares"),
        (sizes(r#""type": "fixed", "diameter": 1e6"#), "density"),
        (probe(r#""type": "flow", "sink": "drain""#), "no sink is named `drain`"),
        (probe(r#""type": "flow", "point": [0, 0, 0], "normal": [0, 0, 0]"#), "probes[0].normal"),
        (probe(r#""type": "force", "wall": [0, 5]"#), "no body 5"),
        (probe(r#""type": "force", "wall": 0}, {"name": "p", "type": "flow", "sink": 0"#), "probes[1].name"),
    ] {
        let message = Scene::parse(&text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
