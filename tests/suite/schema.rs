//! The JSON Schema agrees with the reader, and so do the manual's scenes.

use rockfall::Scene;
use serde_json::{Value, json};

use crate::command::{Folder, read_elsewhere};

/// The schema states ranges for editors, and the model checks them, so the two could drift apart.
#[test]
fn the_schemas_ranges_are_the_readers() {
    let schema: Value = serde_json::from_str(&Folder::new().stdout("schema")).unwrap();
    let plain = json!({
        "version": 1,
        "settings": {"contact_model": "penalty"},
        "materials": {"glass": {"friction": 0}},
        "material_pairs": [{"between": ["glass", "glass"]}],
        "bodies": [{"shape": {"type": "capsule", "radius": 1, "half_height": 1}, "friction": 0, "repeat": {}}],
    });
    Scene::parse(&plain.to_string()).unwrap();
    let places = [
        ("settings", "/settings"),
        ("material", "/materials/glass"),
        ("pair", "/material_pairs/0"),
        ("body", "/bodies/0"),
        ("shape", "/bodies/0/shape"),
        ("repeat", "/bodies/0/repeat"),
    ];
    let mut count = 0;
    for (name, place) in places {
        for (key, property) in schema["$defs"][name]["properties"].as_object().unwrap() {
            let number = property["anyOf"].get(0).unwrap_or(property);
            let [Some(min), Some(max)] = ["minimum", "maximum"].map(|end| number[end].as_f64()) else { continue };
            let mut scene = plain.clone();
            scene.pointer_mut(place).unwrap()[key] = json!(2.0 * max);
            let refusal = Scene::parse(&scene.to_string()).unwrap_err().to_string();
            let words = Vec::from_iter(refusal.split([' ', ',']).skip_while(|word| *word != "between"));
            // A number that does not fit in 32 bits is refused with no range.
            let stated =
                if words.is_empty() { [0.0, u32::MAX.into()] } else { [1, 3].map(|at| words[at].parse().unwrap()) };
            assert_eq!(stated, [min, max], "{name}.{key}: {refusal}");
            count += 1;
        }
    }
    assert!(count >= 40, "{count}");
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
    for name in ["car", "ragdolls", "hourglass", "mixer", "bridge", "bullets", "rocks", "shear", "screen"] {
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
