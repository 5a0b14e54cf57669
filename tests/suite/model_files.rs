//! Contact models, materials and times in scene files, and with `--set`.

use std::process::Command;

use rockfall::{Backend, ContactModel, MaterialPair, Scene};

const BEADS: &str = r##"{"version": 1, "settings": {"contact_model": "hertz", "dt": "auto"},
    "materials": {"steel": {"density": 7800, "young_modulus": 2e9, "poisson_ratio": 0.3},
                  "glass": {"density": 2500, "young_modulus": 1e8, "poisson_ratio": 0.25, "color": "#80c0ff"}},
    "material_pairs": [{"between": ["glass", "steel"], "friction": 0.2}],
    "bodies": [{"type": "static", "shape": {"type": "plane"}, "material": "steel", "name": "floor"},
               {"shape": {"type": "sphere", "radius": 0.01}, "material": "glass", "rolling_friction": 0.1,
                "position": [0, 1, 0], "repeat": {"count": [2, 1, 1], "spacing": [1, 1, 1]}},
               {"shape": {"type": "sphere", "radius": 0.01}, "material": "steel", "position": [0, 2, 0]}],
    "actions": [{"time": 0.001, "type": "remove", "body": 3}],
    "emitters": [{"region": {"low": [0, 3, 0], "high": [1, 4, 1]}, "mass_rate": 2, "total": 50, "start": 1,
                  "body": {"shape": {"type": "sphere"}, "material": "glass"},
                  "sizes": {"type": "log_normal", "median": 0.03, "geometric_deviation": 1.2, "by": "mass"}}],
    "sinks": [{"name": "pit", "region": {"shape": {"type": "plane"}, "position": [0, -1, 0]}}],
    "probes": [{"name": "a", "type": "flow", "sink": "pit"}, {"name": "b", "type": "force", "wall": "floor"}]}"##;

/// The scene as `rockfall scenes` writes it back, or its complaint.
fn written(text: &str, changes: &[&str]) -> Result<Scene, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("beads.json"), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rockfall"));
    command.args(["scenes", "beads.json"]).args(changes.iter().flat_map(|change| ["--set", change]));
    let output = command.current_dir(folder.path()).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(Scene::parse(&String::from_utf8(output.stdout).unwrap()).unwrap()),
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

#[test]
fn a_scene_is_written_back_whole() {
    let scene = Scene::parse(BEADS).unwrap();
    assert_eq!((scene.settings.contact_model, scene.settings.sleep), (ContactModel::Hertz, false));
    assert_eq!(scene.settings.material_pairs, [MaterialPair::new(1, 2).friction(0.2)]);
    assert_eq!(written(BEADS, &[]).unwrap(), scene);
    let settings = written(BEADS, &["stiffness=1e4", "contact_model=penalty"]).unwrap().settings;
    assert_eq!((settings.contact_model, settings.stiffness), (ContactModel::Penalty, Some(1e4)));
}

#[test]
fn a_bodys_own_keys_win_over_its_material() {
    let body = |keys: &str| Scene::parse(&BEADS.replace(r#""position": [0, 2, 0]"#, keys)).unwrap();
    assert_eq!(body(r#""density": 7800, "young_modulus": 2e9"#), body(r#""friction": 0.5"#));
    let step = |keys: &str| body(keys).settings.dt;
    assert!(step(r#""young_modulus": 8e9"#) < 0.51 * step(r#""friction": 0.5"#));
    assert!(step(r#""mass": 0.001"#) < 0.2 * step(r#""friction": 0.5"#));
}

#[test]
fn an_automatic_step_follows_the_changes_and_the_emitters() {
    let step = |text: &str, changes: &[&str]| written(text, changes).unwrap().settings.dt;
    assert_eq!([step(BEADS, &[]), step(BEADS, &["substeps=10"])], [2.16e-5, 2.16e-4]);
    assert!(step(&BEADS.replace("0.03", "0.003"), &[]) < 1e-5);
    assert_eq!(step(&BEADS.replace(r#""auto""#, "0.01"), &["dt=auto"]), 2.16e-5);
}

#[test]
fn the_advice_on_a_long_step_works_the_first_time() {
    let message = written(BEADS, &["dt=0.01"]).unwrap_err();
    assert!(message.contains("beads.json: bodies[2].young_modulus") && message.contains("to 3.24e-5"), "{message}");
    assert!(written(BEADS, &["dt=3.24e-5"]).is_ok() && written(BEADS, &["dt=3.25e-5"]).is_err());
    assert!(written(&BEADS.replace("0.03", "0.003"), &["dt=0.01"]).unwrap_err().contains("emitters[0].body"));
}

#[test]
fn mistakes_in_models_and_materials_are_named() {
    for (old, new, words) in [
        (r#""auto""#, r#""fast""#, "settings.dt"),
        (r#""dt""#, r#""sleep": true, "dt""#, "settings.sleep"),
        ("7800", "-1", "materials.steel.density"),
        (r#""glass": {"#, r#""steel": {"#, "duplicate key `steel`"),
        (r#"["glass", "#, r#"["glas", "#, "material_pairs[0].between: no material is named `glas`"),
        (r#""friction": 0.2"#, r#""friction": -1"#, "material_pairs[0].friction"),
        (r#""material": "steel", "name""#, r#""name""#, "bodies[0].young_modulus"),
        (r#""time""#, r#""step": 1, "time""#, "actions[0].time"),
        (r#""sinks""#, r#""joints": [{"type": "ball", "a": 0, "b": 1, "anchor": [0, 0, 0]}], "sinks""#, "joints: need"),
    ] {
        let message = Scene::parse(&BEADS.replace(old, new)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_action_by_time_comes_at_the_first_step_that_reaches_it() {
    let text = r#"{"version": 1, "bodies": [{"shape": {"type": "sphere", "radius": 1}}],
                   "actions": [{"time": 0.9, "type": "remove", "body": 0}]}"#;
    // Three times 0.3 is just under 0.9.
    for (dt, step) in [(0.3, 3), (0.1, 9), (0.2, 5)] {
        let mut scene = Scene::parse(text).unwrap();
        scene.settings.dt = dt;
        let mut playback = scene.start(Backend::Cpu).unwrap();
        assert_eq!(
            (0..20).find(|_| playback.step().and_then(|()| playback.states()).unwrap()[0].is_none()),
            Some(step)
        );
    }
}
