//! The `rockfall` command.

use std::process::{Command, Output, Stdio};

use rockfall::Scene;
use serde_json::Value;
use tempfile::TempDir;

const DROP: &str = r#"{"version": 1, "actions": [{"step": 6, "type": "remove", "body": 2}], "bodies": [
    {"type": "static", "shape": {"type": "plane"}, "name": "floor"},
    {"shape": {"type": "box", "half_extents": [0.5, 0.5, 0.5]}, "position": [0, 0.5, 0], "mass": 1},
    {"shape": {"type": "sphere", "radius": 0.5}, "position": [5, 5, 0.1],
     "color": [1, 0.5, 0], "velocity": [1, 0, 0]}]}"#;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("drop.json"), DROP).unwrap();
        Self(folder)
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rockfall"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(line)).unwrap()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

/// VTK reports a bad file only on standard error.
pub fn read_elsewhere(folder: &Folder, name: &str) -> Value {
    let reader = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/readers/read");
    let output = Command::new("bash").arg(reader).arg(folder.path(name)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
fn run_writes_a_trace_statistics_and_a_summary() {
    for backend in ["gpu", "cpu"] {
        let folder = Folder::new();
        let summary =
            folder.json(&format!("run drop.json --steps 10 --every 4 --trace t --stats s --json --backend {backend}"));
        assert!(
            summary["steps"] == 10
                && summary["bodies"] == 3
                && summary["contacts"] == 4
                && summary["backend"] == backend
        );
        assert_eq!(summary["dispatches_per_step"] != 0 && summary["device_bytes"] != 0, backend == "gpu");

        let frames: Vec<Value> = folder.read("t").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(frames.iter().map(|frame| frame["step"].as_u64().unwrap()).collect::<Vec<_>>(), [0, 4, 8, 10]);
        assert_eq!(frames[0]["bodies"][2]["position"], serde_json::json!([5.0, 5.0, 0.1]));
        assert!(frames[1]["bodies"][2].is_object() && frames[2]["bodies"][2].is_null());

        let table = folder.read("s");
        let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
        let last =
            |column: &str| rows[10][rows[0].iter().position(|name| *name == column).unwrap()].parse::<f64>().unwrap();
        assert!(rows.len() == 11 && rows.iter().all(|row| row.len() == rows[0].len()));
        assert_eq!([last("step"), last("pairs"), last("deepest_a"), last("deepest_b")], [10.0, 1.0, 0.0, 1.0]);
        assert!((last("peak_force") - 9.81).abs() < 0.1);
    }
}

#[test]
fn with_no_adapter_auto_says_so_and_gpu_fails() {
    let folder = Folder::new();
    let run = |line: &str| {
        let no_driver =
            [("WGPU_BACKEND", "vulkan"), ("VK_ICD_FILENAMES", "none.json"), ("VK_DRIVER_FILES", "none.json")];
        folder.command(line).envs(no_driver).output().unwrap()
    };
    let fallen_back = run("run drop.json --steps 1 --json");
    assert!(stderr(&fallen_back).contains("CPU"));
    assert_eq!(serde_json::from_slice::<Value>(&fallen_back.stdout).unwrap()["backend"], "cpu");
    let refused = run("run drop.json --steps 1 --backend gpu");
    assert!(refused.status.code() == Some(1) && stderr(&refused).contains("adapter"));
}

#[test]
fn failures_have_their_exit_status_and_their_cause() {
    let folder = Folder::new();
    for (line, status, words) in [
        ("run missing.json", 2, "missing.json: cannot be read"),
        ("run pyramid", 2, "did you mean `pyramids`"),
        ("run pile --bodies 0", 2, "bodies"),
        ("run drop.json --bodies 9", 2, "built-in"),
        ("run drop.json --set subteps=2", 2, "did you mean `substeps`"),
        ("run drop.json --set dt=-1", 2, "dt: must be between"),
        ("run drop.json --set dt", 2, "KEY=VALUE"),
        ("run drop.json --every 0", 2, "--every"),
        ("run drop.json --seconds 1 --steps 5", 2, "--steps"),
        ("run drop.json --seconds -1 --backend cpu", 2, "--seconds: must be between"),
        ("run drop.json --seconds NaN --backend cpu", 2, "--seconds: must be between"),
        ("run drop.json --adapter 99", 2, "99"),
        ("run drop.json --trace ./drop.json", 2, "--trace"),
        ("run --resume drop.json", 2, "not a Rockfall snapshot"),
        ("run drop.json --resume s", 2, "--resume"),
        ("run drop.json --save drop.json", 2, "--save"),
        ("run drop.json --save nowhere/s", 2, "no folder nowhere"),
        ("run drop.json --save-every 5", 2, "--save"),
        ("run drop.json --backend cpu --trace nowhere/t", 2, "no folder nowhere"),
    ] {
        let output = folder.command(line).output().unwrap();
        assert!(output.status.code() == Some(status) && stderr(&output).contains(words), "{line}: {}", stderr(&output));
    }
    assert_eq!(folder.read("drop.json"), DROP);
}

#[test]
fn seconds_are_the_fewest_steps_that_reach_them() {
    let folder = Folder::new();
    // 0.07 / 0.01 rounds to just above 7, and 0.3 / 0.1 to just below 3.
    for (seconds, dt, steps) in [(0.07, 0.01, 7), (0.3, 0.1, 3), (0.071, 0.01, 8), (1e-12, 0.01, 1), (0.0, 0.01, 0)] {
        let summary = folder.json(&format!("run drop.json --seconds {seconds} --set dt={dt} --json --backend cpu"));
        assert_eq!(summary["steps"], steps, "{seconds} s");
    }
}

#[test]
fn set_changes_any_setting() {
    let written = Folder::new()
        .stdout("scenes drop.json --set solver=Jacobi --set gravity=0,-1.5,0 --set sleep=false --set slop=0.01");
    let settings = Scene::parse(&written).unwrap().settings;
    assert!(settings.solver == rockfall::Solver::Jacobi && settings.gravity.y == -1.5);
    assert!(!settings.sleep && settings.slop == Some(0.01));
}

#[test]
fn a_scene_that_is_written_out_reads_back_the_same() {
    let folder = Folder::new();
    assert_eq!(Scene::parse(&folder.stdout("scenes drop.json")).unwrap(), Scene::parse(DROP).unwrap());
    let every_key = include_str!("../fixtures/version_1.json");
    std::fs::write(folder.0.path().join("keys.json"), every_key).unwrap();
    assert_eq!(Scene::parse(&folder.stdout("scenes keys.json")).unwrap(), Scene::parse(every_key).unwrap());
    let listing = folder.stdout("scenes");
    assert_eq!(listing.lines().count(), 33);
    // A whole number of ragdolls, and a square net.
    for name in listing.lines().filter_map(|line| line.split(' ').next()) {
        folder.stdout(&format!("scenes {name} --bodies 121 --output out.json"));
        assert_eq!(Scene::parse(&folder.read("out.json")).unwrap(), Scene::built_in(name, Some(121)).unwrap());
        let scene = serde_json::from_str::<Value>(&folder.read("out.json")).unwrap();
        let placed = scene["bodies"].as_array().unwrap().iter().filter(|body| body["type"].is_null()).count();
        let emitted = scene["emitters"].as_array().into_iter().flatten().filter_map(|own| own["total"].as_f64());
        assert_eq!(placed as f64 + emitted.sum::<f64>(), 121.0, "{name}");
    }
}

/// Published figures are only comparable while these stay as they are.
#[test]
fn the_standard_scenes_do_not_change() {
    let folder = Folder::new();
    for (name, count, last) in [
        ("small", 221, [0.0, 9.5, 0.0]),
        ("pyramids", 10781, [72.0, 9.5, 24.0]),
        ("pile", 32005, [23.4555, 23.5, 23.3878]),
        ("balls", 50005, [29.4212, 23.5, 29.4335]),
    ] {
        let scene = folder.json(&format!("scenes {name}"));
        let bodies = scene["bodies"].as_array().unwrap();
        assert_eq!((bodies.len(), &bodies[count - 1]["position"]), (count, &serde_json::json!(last)));
    }
}

#[test]
fn bench_times_the_stages_of_the_run_that_run_makes() {
    let folder = Folder::new();
    let report = folder.json("bench pile --bodies 100 --steps 20 --json --backend gpu");
    assert_eq!(report["state_hash"], folder.json("run pile --bodies 100 --steps 20 --json --adapter 0")["state_hash"]);
    assert!(report["stage_ms"]["solve"].as_f64().unwrap() > 0.0);
    let on_cpu = folder.json("bench pile --bodies 100 --steps 20 --json --backend cpu");
    let stages = Vec::from_iter(on_cpu["stage_ms"].as_object().unwrap().values().map(|ms| ms.as_f64().unwrap()));
    assert!(stages.len() == 8 && stages.iter().all(|&ms| ms > 0.0), "{on_cpu}");
    assert!(folder.stdout("adapters").contains(report["adapter"].as_str().unwrap()));
}

#[test]
fn compare_reports_every_stage() {
    let report = Folder::new().stdout("compare pile --bodies 64 --steps 40");
    for stage in ["bounds", "broadphase", "narrowphase", "colouring", "islands", "solve", "integration"] {
        assert!(report.lines().any(|line| line.starts_with(stage)), "{report}");
    }
}

#[test]
fn compare_fails_past_its_tolerance_and_not_for_a_threshold() {
    let folder = Folder::new();
    // Rocks that lie across the internal edges of a mesh once differed by over 1 m/s.
    let rocks = folder.stdout("compare rocks --bodies 300 --steps 32");
    let velocities = rocks.lines().find(|line| line.contains("velocity")).unwrap();
    assert!(
        velocities.split(' ').filter(|word| word.contains('e')).flat_map(str::parse).all(|size: f64| size < 0.01),
        "{rocks}"
    );
    let strict = folder.command("compare pile --bodies 64 --steps 40 --tolerance 1e-9").output().unwrap();
    assert!(strict.status.code() == Some(1) && stderr(&strict).contains("velocity (m/s)"), "{strict:?}");
}

#[test]
fn a_run_in_two_halves_ends_as_the_whole_one_does() {
    let folder = Folder::new();
    let whole = folder.json("run drop.json --steps 9 --json --trace whole");
    folder.stdout("run drop.json --steps 4 --save s --save-every 3");
    let resumed = folder.json("run --resume s --save s --steps 5 --json --trace half");
    assert!(resumed["state_hash"] == whole["state_hash"] && resumed["steps"] == 5);
    assert!(folder.read("half").lines().eq(folder.read("whole").lines().skip(4)));
}

#[test]
fn run_writes_events() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("drop.json"), DROP.replace(r#""mass": 1"#, r#""events": true, "tag": 8"#))
        .unwrap();
    folder.stdout("run drop.json --steps 3 --events e");
    let table = folder.read("e");
    assert!(table.lines().count() == 2 && table.contains("\n1,contact_began,1,0,8,0,"), "{table}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_finishes_the_files() {
    let folder = Folder::new();
    let mut command = folder.command("run drop.json --steps 1000000000 --trace t --every 7 --save s");
    let run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    crate::support::wait_until("the trace starts", || {
        folder.0.path().join("t").metadata().is_ok_and(|file| file.len() > 5000)
    });
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    let output = run.wait_with_output().unwrap();
    assert!(output.status.code() == Some(130) && stderr(&output).contains("interrupted"));
    folder.stdout("run --resume s --steps 0 --trace resumed");
    assert_eq!(folder.read("t").lines().last(), folder.read("resumed").lines().next());
}

#[cfg(feature = "viewer")]
#[test]
fn render_writes_a_picture_or_numbered_frames() {
    let folder = Folder::new();
    folder.stdout("render drop.json --size 99x70");
    folder.stdout("render drop.json --size 99x70 --seconds 0.06 --every 2 --output film.png");
    let bytes = |name: &str| std::fs::read(folder.0.path().join(name)).unwrap();
    assert_eq!(png::Decoder::new(std::io::Cursor::new(bytes("drop.png"))).read_info().unwrap().info().size(), (99, 70));
    assert!(bytes("film-0000.png") == bytes("drop.png") && bytes("film-0002.png") != bytes("film-0001.png"));
    for line in ["--output a.jpg", "--size 0x9", "--output nowhere/a.png", "--zoom 0"] {
        assert_eq!(folder.command(&format!("render drop.json {line}")).output().unwrap().status.code(), Some(2));
    }
}

#[cfg(all(feature = "viewer", target_os = "linux"))]
#[test]
fn view_with_no_display_says_what_to_run_instead() {
    let folder = Folder::new();
    let output = folder.command("view drop.json").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert!(output.status.code() == Some(1) && stderr(&output).contains("rockfall run"), "{}", stderr(&output));
}

#[test]
fn check_prints_sizes_and_masses_and_points_out_millimetres() {
    let folder = Folder::new();
    let report = |scale: f32, keys: &str, body_type: &str| {
        std::fs::write(folder.0.path().join("part.stl"), crate::imports::text_stl(scale)).unwrap();
        let part = format!(r#"{{"type": "{body_type}", "shape": {{"type": "mesh", "file": "part.stl"{keys}}}}}"#);
        let grains =
            r#"{"shape": {"type": "sphere", "radius": 0.01}, "repeat": {"count": [9, 1, 1], "spacing": [1, 1, 1]}}"#;
        std::fs::write(folder.0.path().join("part.json"), format!(r#"{{"version": 1, "bodies": [{part}, {grains}]}}"#))
            .unwrap();
        folder.stdout("check part.json")
    };
    let right = report(100.0, r#", "units": "mm""#, "dynamic");
    assert!(
        ["10 bodies", "0.1 x 0.2 x 0.3", " 6  mesh", "0.004189"].iter().all(|words| right.contains(words)),
        "{right}"
    );
    assert!(!right.contains("warning") && !report(1.0, "", "static").contains("warning"));
    for body_type in ["dynamic", "static"] {
        let huge = report(100.0, "", body_type);
        assert!(huge.contains("body 0: part.stl is 300 m across") && huge.contains("millimetres"), "{huge}");
    }
    assert!(!report(1.0, r#", "units": "mm""#, "dynamic").contains("To stack such bodies"));
    let fixed = folder.stdout("check part.json --set substeps=4");
    assert!(fixed.contains("To stack such bodies"), "{fixed}");
    assert!(report(1.0, r#", "units": "mm""#, "dynamic").contains("0.003 m across. If it is drawn in metres"));
}
