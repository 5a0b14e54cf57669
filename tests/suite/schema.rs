//! The JSON Schema agrees with the reader, and so do the manual's scenes.

use std::collections::BTreeSet;

use rockfall::Scene;
use serde_json::{Value, json};

use crate::command::{Folder, read_elsewhere};

/// Each of the schema's objects, and the way to one in a file.
const PLACES: [(&str, &str); 20] = [
    ("", ""),
    ("settings", "settings"),
    ("bounds", "settings bounds"),
    ("material", "materials glass"),
    ("pair", "material_pairs 0"),
    ("body", "bodies 0"),
    ("shape", "bodies 0 shape"),
    ("child", "bodies 0 shape children 0"),
    ("repeat", "bodies 0 repeat"),
    ("table", "bodies 0 table"),
    ("joint", "joints 0"),
    ("motor", "joints 0 motor"),
    ("spring", "joints 0 spring"),
    ("action", "actions 0"),
    ("emitter", "emitters 0"),
    ("body", "emitters 0 body"),
    ("region", "emitters 0 region"),
    ("sizes", "emitters 0 sizes"),
    ("sink", "sinks 0"),
    ("probe", "probes 0"),
];

#[test]
fn the_schema_has_the_readers_keys_and_no_others() {
    let schema: Value = serde_json::from_str(&Folder::new().stdout("schema")).unwrap();
    for (name, way) in PLACES {
        let wrap = |inner: Value, key: &str| if key == "0" { json!([inner]) } else { json!({key: inner}) };
        let scene = way.split_whitespace().rev().fold(json!({"????????????????????????": 0}), wrap);
        let refusal = Scene::parse(&scene.to_string()).unwrap_err().to_string();
        let known = BTreeSet::from_iter(refusal.split('`').skip(3).step_by(2));
        let object = if name.is_empty() { &schema } else { &schema["$defs"][name] };
        assert_eq!(known, object["properties"].as_object().unwrap().keys().map(String::as_str).collect(), "{name}");
    }
}

fn scenes_in_the_manual() -> Vec<String> {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let text = String::from_iter(pages.filter_map(|page| std::fs::read_to_string(page.unwrap().path()).ok()));
    let blocks = text.split("```json\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.filter(|block| block.contains("\"version\"")).map(Into::into).collect()
}

#[test]
fn good_scenes_conform_and_mistaken_ones_do_not() {
    let (folder, mut texts) = (Folder::new(), scenes_in_the_manual());
    assert!(texts.len() >= 3);
    texts.iter().for_each(|text| _ = Scene::parse(text).unwrap());
    texts.extend(
        [include_str!("../fixtures/version_1.json"), include_str!("../fixtures/version_1_grains.json")].map(Into::into),
    );
    for name in ["car", "ragdolls", "hourglass", "mixer", "bridge", "bullets", "rocks"] {
        texts.push(folder.stdout(&format!("scenes {name} --bodies 20")));
    }
    let mut scenes = Vec::from_iter(texts.iter().map(|text| serde_json_lenient::from_str::<Value>(text).unwrap()));
    let mistakes = [
        json!({"shape": {"type": "box"}}),
        json!({"shape": {"type": "sphere", "radius": 1}, "restitution": 2}),
        json!({"shape": {"type": "sphere", "radius": 1}, "positon": [0, 0, 0]}),
    ];
    scenes.extend(mistakes.map(|body| json!({"version": 1, "bodies": [body]})));
    std::fs::write(folder.path("all.json"), json!(scenes).to_string()).unwrap();
    for (index, errors) in read_elsewhere(&folder, "all.json").as_array().unwrap().iter().enumerate() {
        assert_eq!(*errors == json!([]), index < texts.len(), "scene {index}: {errors}");
    }
}
