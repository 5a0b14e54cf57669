//! Tests of the probes' rows, of flows in snapshots and of size distributions.

use glam::DVec3;

use super::ProbeRow;
use crate::{Backend, Playback, Scene};

/// Balls of 1 kg that fall at 10 m/s, and so pass a plane and a thin sink within one flow update.
const STREAM: &str = r#"{"version": 1, "bodies": [],
    "settings": {"gravity": [0, 0, 0], "dt": 0.01, "flow_interval": 0.05, "probe_interval": 0.2},
    "emitters": [{"region": {"low": [-1, 0.1, -1], "high": [1, 0.2, 1]}, "rate": 100, "stop": 1,
                  "body": {"shape": {"type": "sphere", "radius": 0.01}, "mass": 1, "velocity": [0, -10, 0]}}],
    "sinks": [{"name": "drain", "region": {"low": [-2, -0.101, -2], "high": [2, -0.1, 2]}}],
    "probes": [{"name": "up", "type": "flow", "point": [0, -0.1, 0], "normal": [0, 2, 0]},
               {"name": "out", "type": "flow", "sink": "drain"},
               {"name": "air", "type": "mass", "region": {"shape": {"type": "sphere", "radius": 9}}},
               {"name": "aside", "type": "flow", "point": [5, 0, 0], "normal": [0, 1, 0], "radius": 1}]}"#;

fn start(text: &str) -> Playback {
    Scene::parse(text).unwrap().start(Backend::Cpu).unwrap()
}

fn rows_after(playback: &mut Playback, steps: u32) -> Vec<ProbeRow> {
    (0..steps).for_each(|_| playback.step().unwrap());
    playback.take_probe_rows()
}

#[test]
fn every_kilogram_is_accounted_for() {
    let mut playback = start(STREAM);
    assert_eq!(playback.probe_columns()[2..5], ["out.mass_flow", "out.total_mass", "air.mass"]);
    let rows = rows_after(&mut playback, 120);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.step)), [20, 40, 60, 80, 100, 120]);
    for ProbeRow { step, values, .. } in &rows {
        assert_eq!([values[1], values[3] + values[4], values[6]], [-values[3], (*step).min(100) as f64, 0.0]);
    }
    assert!((rows[2].values[2] - 100.0).abs() < 1e-9 && rows[5].values[4] == 0.0, "{rows:?}");
}

#[test]
fn a_body_that_leaves_the_bounds_is_counted_on_its_way() {
    let bounded = STREAM.replace(r#""dt""#, r#""bounds": {"low": [-3, -0.15, -3], "high": [3, 3, 3]}, "dt""#);
    assert_eq!(rows_after(&mut start(&bounded), 120), rows_after(&mut start(STREAM), 120));
}

#[test]
fn neither_a_partial_row_nor_a_snapshot_changes_later_rows() {
    let (mut playback, folder) = (start(STREAM), tempfile::tempdir().unwrap());
    let mut rows = rows_after(&mut playback, 20);
    assert_eq!(playback.partial_probe_row().unwrap(), None);
    rows.extend(rows_after(&mut playback, 14));
    let partial = playback.partial_probe_row().unwrap().unwrap();
    assert_eq!((partial.step, partial.values[3], partial.values[4]), (34, 30.0, 0.0));
    assert_eq!(playback.emitted().count(), 5);
    playback.save(folder.path().join("s")).unwrap();
    rows.extend(rows_after(&mut Playback::load(folder.path().join("s"), Backend::Cpu).unwrap(), 46));
    assert_eq!(rows, rows_after(&mut start(STREAM), 80));
}

#[test]
fn walls_bear_a_weight_until_they_are_removed() {
    let mut playback = start(
        r#"{"version": 1, "settings": {"dt": 0.01, "sleep": false, "probe_interval": 1}, "bodies": [
            {"name": "shelf", "type": "static", "shape": {"type": "box", "half_extents": [1, 1, 1]},
             "position": [1, -1, 0], "repeat": {"count": [2, 1, 1], "spacing": [3, 0, 0]}},
            {"shape": {"type": "sphere", "radius": 0.5}, "mass": 2,
             "position": [1, 0.5, 0], "repeat": {"count": [2, 1, 1], "spacing": [3, 0, 0]}}],
            "actions": [{"time": 2.5, "type": "remove", "body": 1}],
            "probes": [{"name": "shelves", "type": "force", "wall": "shelf"}]}"#,
    );
    let rows = rows_after(&mut playback, 400);
    for (row, share_of_second) in rows[1..].iter().zip([1.0, 0.5, 0.0]) {
        let (force, torque) = (DVec3::from_slice(&row.values), DVec3::from_slice(&row.values[3..]));
        assert!(force.abs_diff_eq(-19.62 * (1.0 + share_of_second) * DVec3::Y, 0.05), "{row:?}");
        assert!(torque.abs_diff_eq(-19.62 * 3.0 * share_of_second * DVec3::Z, 0.15), "{row:?}");
    }
    assert_eq!(rows.len(), 4);
}

#[test]
fn a_snapshot_with_impossible_flows_is_refused() {
    use crate::world::snapshot::format::{Flows, Measure};
    let mut world = crate::World::with_backend(crate::Settings::default(), Backend::Cpu).unwrap();
    let mut flow_state = super::FlowState::start(*Scene::parse(STREAM).unwrap().flows, &mut world, &[], &[]).unwrap();
    (0..3).for_each(|_| world.step().and_then(|()| pollster::block_on(flow_state.update_if_due(&mut world))).unwrap());
    let damages: [fn(&mut Flows); 7] = [
        |saved| saved.description.probes[0].measure = Measure::Sink(7),
        |saved| saved.feeds.clear(),
        |saved| saved.probes.truncate(1),
        |saved| saved.last_row = f64::NAN,
        |saved| saved.tracks.reverse(),
        |saved| saved.emitted[0].as_mut().unwrap().1 = 1,
        |saved| saved.emitted[0].as_mut().unwrap().2 = -1.0,
    ];
    let load = |saved: Flows| super::FlowState::load((&saved.description).into(), saved, &world, &[]);
    assert!(load(flow_state.save(&world)).is_ok());
    for (index, damage) in damages.into_iter().enumerate() {
        let mut saved = flow_state.save(&world);
        damage(&mut saved);
        assert!(load(saved).is_err(), "{index}");
    }
}

/// The volume-weighted and the plain mean of many diameters, in millimetres.
fn mean_diameters(sizes: &str) -> [f64; 2] {
    let text = STREAM.replace(r#""mass": 1, "#, "").replace(r#""rate""#, &format!(r#""sizes": {sizes}, "rate""#));
    let template_set = Scene::parse(&text).unwrap().flows.emitters[0].validate().unwrap();
    let draw = |number| 1e3 * template_set.draw(&mut super::rng::CounterRng::new(0, super::rng::Purpose::Body, number));
    let moment = |power: i32| (0..40_000).map(|number| draw(number).powi(power)).sum::<f64>();
    [moment(4) / moment(3), moment(1) / moment(0)]
}

#[test]
fn sizes_follow_their_distributions() {
    let log_normal_mean = 4.0 * (0.5 * 1.3_f64.ln().powi(2)).exp();
    for (keys, mean) in [
        (r#""type": "uniform", "min": 0.002, "max": 0.004"#, 3.0),
        (r#""type": "normal", "mean": 0.005, "deviation": 0.0008"#, 5.0),
        (r#""type": "normal", "mean": 0.005, "deviation": 0.001, "min": 0.005"#, 5.79),
        (r#""type": "normal", "mean": 0.005, "deviation": 0"#, 5.0),
        (r#""type": "log_normal", "median": 0.004, "geometric_deviation": 1.3"#, log_normal_mean),
        (r#""type": "log_normal", "median": 0.004, "geometric_deviation": 1"#, 4.0),
        (r#""type": "list", "diameters": [0.004, 0.002, 0.001], "shares": [25, 75, 0]"#, 2.5),
    ] {
        for (basis, by) in ["mass", "number"].into_iter().enumerate() {
            let found = mean_diameters(&format!(r#"{{{keys}, "by": "{by}"}}"#))[basis];
            assert!((found / mean - 1.0).abs() < 0.01, "{keys} by {by}: {found}");
        }
    }
}
