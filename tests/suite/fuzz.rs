//! Seeded damage to good files. Each is refused, or gives a world that steps, stays finite and can be saved.
//! `ROCKFALL_FUZZ_SECONDS=N` goes on for that long. The input in hand is kept, so a crash or a hang leaves it behind.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rockfall::{Backend, Error, Playback, Scene};
use serde_json::{Value, json};

use crate::snapshots::with_checksum;
use crate::support::Random;

const QUICK_CASES: u32 = 300;
/// None is a count that is large and allowed, which would only be slow.
const NUMBERS: [f64; 18] = [
    0.0,
    -1.0,
    1.0,
    2.0,
    3.0,
    0.5,
    0.99,
    255.0,
    1e-45,
    1e-15,
    1e-9,
    1e-6,
    1e-3,
    999999.5,
    -1e6,
    4294967296.0,
    1e18,
    1e300,
];
const WORDS: [&str; 24] = [
    "\"",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "\0",
    "\u{feff}",
    "é",
    "-",
    ".",
    "e",
    "(",
    ")",
    "[",
    "{",
    "/*",
    "nan",
    "inf",
    "1e999",
    "9999999999",
    "x (mm)",
    "mass",
    "1.000,5",
];

fn pick<T: Clone>(items: &[T], random: &mut Random) -> T {
    items[random.below(items.len())].clone()
}

fn damage_bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    let [one, other] = [(); 2].map(|()| random.below(bytes.len() + 1));
    let span = |start: usize, length: usize| start..bytes.len().min(start + length);
    let (range, new) = match random.below(7) {
        0 => (span(one, 1), vec![random.below(256) as u8]),
        1 => (span(one, 1), bytes[span(one, 1)].iter().map(|byte| byte ^ (1 << random.below(8))).collect()),
        2 => (span(one, 4), (pick(&NUMBERS, random) as f32).to_le_bytes().into()),
        3 => (span(one, 1), vec![random.below(4) as u8]),
        4 => (span(one, random.below(12)), Vec::new()),
        5 => (span(one, 0), bytes[span(other, random.below(40))].into()),
        _ => (span(one, random.below(3)), pick(&WORDS, random).into()),
    };
    bytes.splice(range, new);
}

fn pointers(value: &Value, own: String, list: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
    for (key, child) in items.chain(value.as_object().into_iter().flatten().map(|(key, child)| (key.clone(), child))) {
        pointers(child, format!("{own}/{key}"), list);
    }
    list.push(own);
}

/// It stays JSON, and so gets past the parser. `donor` is a source of keys and values.
fn damage_json(scene: &mut Value, donor: &Value, random: &mut Random) {
    let [own, other] = [&*scene, donor].map(|value| {
        let mut list = Vec::new();
        pointers(value, String::new(), &mut list);
        pick(&list, random)
    });
    let graft = donor.pointer(&other).unwrap().clone();
    match (scene.pointer_mut(&own).unwrap(), random.below(8)) {
        (place, 0) => *place = graft,
        (place @ Value::Number(_), _) => *place = json!(pick(&NUMBERS, random)),
        (Value::Array(items), 1..4) => items.truncate(random.below(items.len() + 1)),
        (Value::Array(items), _) => items.extend(items.first().cloned()),
        (Value::Object(keys), 1..4) => keys.retain(|_, _| random.below(4) > 0),
        (Value::Object(keys), _) => _ = keys.insert(other.rsplit('/').next().unwrap().into(), graft),
        (place, _) => {
            *place = json!(pick(&["auto", "hertz", "penalty", "static", "kinematic", "plane", "hull", ""], random))
        }
    }
}

fn exercise(mut playback: Playback, scratch: &Path) {
    if playback.handles().len() > 2000 {
        return;
    }
    for _ in 0..3 {
        match playback.step() {
            Ok(()) | Err(Error::Invalid { .. }) => {}
            Err(other) => panic!("{other}"),
        }
    }
    for state in playback.states().unwrap().into_iter().flatten() {
        assert!((state.position + state.velocity + state.angular_velocity).is_finite() && state.rotation.is_finite());
    }
    playback.save(scratch).unwrap();
    Playback::load(scratch, Backend::Cpu).unwrap();
}

fn fuzz(name: &str, make: impl Fn(&mut Random) -> Vec<u8>, open: impl Fn(&Path) -> Result<Playback, Error>) {
    let (path, start) = (PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name), Instant::now());
    let seconds = std::env::var("ROCKFALL_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (mut cases, mut opened, mut failures) = (0, 0, Vec::new());
    let mut slowest = Duration::ZERO;
    while cases < QUICK_CASES || (start.elapsed().as_secs() < seconds && failures.len() < 20) {
        std::fs::write(&path, make(&mut Random::new(cases))).unwrap();
        let before = start.elapsed();
        let attempt = || open(&path).map(|playback| exercise(playback, &path.with_extension("saved"))).is_ok();
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt)) {
            Ok(is_open) => opened += u32::from(is_open),
            Err(_) => {
                failures.push(path.with_file_name(format!("{cases}-{name}")));
                std::fs::copy(&path, failures.last().unwrap()).unwrap();
            }
        }
        if start.elapsed() - before > slowest {
            slowest = start.elapsed() - before;
            std::fs::copy(&path, path.with_file_name(format!("slowest-{name}"))).unwrap();
        }
        cases += 1;
    }
    println!(
        "{name}: {cases} cases in {:.0?}, of which {opened} opened; the slowest took {slowest:.1?}",
        start.elapsed()
    );
    assert!(failures.is_empty(), "{failures:?}");
    assert!((cases / 50..cases).contains(&opened), "the damage is too heavy or too light to tell anything");
}

#[test]
fn scenes() {
    let texts = [include_str!("../fixtures/version_1.json"), include_str!("../fixtures/version_1_grains.json")];
    let scenes = texts.map(|text| serde_json_lenient::from_str::<Value>(text).unwrap());
    let make = |random: &mut Random| {
        let mut scene = pick(&scenes, random);
        (0..1 + random.below(3)).for_each(|_| damage_json(&mut scene, &scenes[random.below(2)], random));
        let mut bytes = scene.to_string().into_bytes();
        (0..random.below(8) / 7).for_each(|_| damage_bytes(&mut bytes, random));
        bytes
    };
    fuzz("scene.json", make, |path| Scene::load(path)?.start(Backend::Cpu));
}

#[test]
fn tables() {
    let tables = [
        "x,y,z,radius,vx,mass,name,color\n0,1,0,0.5,1,2,\"a, b\",#ff8000\n2,1,0,0.25,-1,3,c,\n4,1.5,0,1e-1,0,,d,\n",
        "sep=;\nGrains\n\nid;X (mm);Y [mm];z_mm;Diameter (cm);material;qx;qy;qz;qw;wy (rpm)\r\n\
         1;12,5;40;-3,75;4,2;glass;0;0;0;1;60\r\n2;1.250,5;40;0;1;Glass;0;1;0;1;\r\n",
        "Points:0\tPoints:1\tPoints:2\tscale\trho (g/cm3)\tfriction\n0\t1\t0\t2\t2.5\t0.3\n3\t1\t0\t0.5\t1\t0\n",
    ];
    let make = |random: &mut Random| {
        let mut bytes = pick(&tables, random).into();
        (0..1 + random.below(4)).for_each(|_| damage_bytes(&mut bytes, random));
        bytes
    };
    fuzz("table.csv", make, |path| {
        let body = json!({"shape": {"type": "sphere", "radius": 0.5}, "table": path});
        Scene::parse(&json!({"version": 1, "materials": {"glass": {}}, "bodies": [body]}).to_string())?
            .start(Backend::Cpu)
    });
}

#[test]
fn snapshots() {
    let files = [
        &include_bytes!("../fixtures/version_1.rock")[..],
        include_bytes!("../fixtures/version_1_grains.rock"),
        include_bytes!("../fixtures/version_2.rock"),
    ];
    let make = |random: &mut Random| {
        let (header, contents) = pick(&files, random).split_at(24);
        let mut contents = contents.into();
        (0..1 + random.below(3)).for_each(|_| damage_bytes(&mut contents, random));
        with_checksum([&header[..12], &(contents.len() as u64).to_le_bytes(), &[0; 4], &contents].concat())
    };
    fuzz("snapshot.rock", make, |path| Playback::load(path, Backend::Cpu));
}
