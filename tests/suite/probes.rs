//! What `--probes` writes.

use std::f64::consts::PI;

use crate::command::{Folder, stderr};

/// 100 beads fall from an emitter into a hopper, whose gate goes after 0.9 s.
const HOPPER: &str = r#"{"version": 1, "settings": {"contact_model": "MODEL", "dt": "auto"},
    "materials": {"m": {"density": 2000, "young_modulus": 2e6, "poisson_ratio": 0.3, "restitution": 0.1,
                        "friction": 0.3, "rolling_friction": 0.02}},
    "bodies": [{"name": "hopper", "type": "static", "material": "m", "position": [2, 0, 0], "shape": {"type": "mesh",
                "vertices": [[-0.1, 0, -0.1], [0.1, 0, -0.1], [0.1, 0, 0.1], [-0.1, 0, 0.1],
                             [-0.2, 0.4, -0.2], [0.2, 0.4, -0.2], [0.2, 0.4, 0.2], [-0.2, 0.4, 0.2]],
                "triangles": [[0, 1, 5], [0, 5, 4], [1, 2, 6], [1, 6, 5], [2, 3, 7], [2, 7, 6], [3, 0, 4], [3, 4, 7]]}},
               {"name": "hopper", "type": "static", "material": "m", "shape": {"type": "plane"}}],
    "actions": [{"time": 0.9, "type": "remove", "body": 1}],
    "emitters": [{"region": {"low": [1.9, 0.03, -0.1], "high": [2.1, 0.3, 0.1]}, "total": 100,
                  "body": {"shape": {"type": "sphere", "radius": 0.02}, "material": "m"}}],
    "sinks": [{"region": {"shape": {"type": "plane"}, "position": [0, -0.1, 0]}}],
    "probes": [{"name": "walls", "type": "force", "wall": "hopper", "about": [0, 0, 0]},
               {"name": "held", "type": "mass", "region": {"low": [1, 0, -1], "high": [3, 1, 1]}},
               {"name": "outlet", "type": "flow", "point": [2, 0, 0], "normal": [0, -1, 0]},
               {"name": "pit", "type": "flow", "sink": 0}]}"#;

pub fn column(table: &str, name: &str) -> Vec<f64> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let place = reader.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    reader.records().map(|row| row.unwrap()[place].parse().unwrap()).collect()
}

fn check_hopper(backend: &str) {
    let mass = 100.0 * 2000.0 * 4.0 / 3.0 * PI * 0.02_f64.powi(3);
    for model in ["constraint", "penalty", "hertz"] {
        let folder = Folder::new();
        std::fs::write(folder.path("hopper.json"), HOPPER.replace("MODEL", model)).unwrap();
        folder.stdout(&format!("run hopper.json --seconds 1.55 --probes out.csv --backend {backend}"));
        let table = folder.read("out.csv");
        let check = |name: &str, row: usize, wanted: f64, share: f64| {
            let value = column(&table, name)[row];
            assert!((value - wanted).abs() <= share * wanted.abs(), "{model}: {name} is not {wanted}\n{table}");
        };
        assert_eq!(column(&table, "time").len(), 16, "{table}");
        check("held.mass", 7, mass, 1e-6);
        check("walls.force_y", 7, -9.81 * mass, 0.01);
        check("walls.torque_z", 7, -2.0 * 9.81 * mass, 0.015);
        check("outlet.total_mass", 7, 0.0, 0.0);
        check("outlet.total_mass", 15, mass, 1e-6);
        check("pit.total_mass", 15, mass, 1e-6);
        check("walls.force_y", 15, 0.0, 0.0);
        let times = column(&table, "time");
        check(
            "pit.mass_flow",
            11,
            {
                let totals = column(&table, "pit.total_mass");
                (totals[11] - totals[10]) / (times[11] - times[10])
            },
            1e-9,
        );
    }
}

#[test]
fn a_hopper_carries_its_load_and_then_lets_it_all_go_on_the_cpu() {
    check_hopper("cpu");
}

#[test]
fn a_hopper_carries_its_load_and_then_lets_it_all_go_on_the_gpu() {
    check_hopper("gpu");
}

#[test]
fn a_scene_with_no_probes_is_refused_before_any_file_is_touched() {
    let folder = Folder::new();
    let output = folder.command("run drop.json --probes out.csv --trace out.jsonl --backend cpu").output().unwrap();
    assert!(output.status.code() == Some(2) && stderr(&output).contains("no `probes`"));
    assert!(!folder.path("out.csv").exists() && !folder.path("out.jsonl").exists());
}
