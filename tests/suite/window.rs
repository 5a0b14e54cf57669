//! The real window, on a virtual display of its own. These fail, and never skip, without Xvfb and xdotool.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rockfall::viewer::Viewer;
use rockfall::{Backend, Error, Settings};
use tempfile::TempDir;

use crate::support::{Run, ball, ground, wait_until};

const MISSING: &str = "the window's tests need Xvfb and xdotool; scripts/test installs them";
const STILL: Duration = Duration::from_secs(2);

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

struct Window {
    viewer: Process,
    _server: Process,
    display: String,
    id: String,
    folder: TempDir,
}

impl Window {
    fn open(folder: TempDir, arguments: &[&str]) -> Self {
        Self::of_program(folder, Command::new(env!("CARGO_BIN_EXE_rockfall")).args(arguments))
    }

    fn of_program(folder: TempDir, viewer: &mut Command) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "900x600x24", "-fbdir"])
            .arg(folder.path());
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(MISSING));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        viewer.current_dir(folder.path()).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        let viewer = Process(viewer.spawn().unwrap());
        let mut window = Self { viewer, _server: server, display, id: String::new(), folder };
        wait_until("the window opens", || {
            window.id = window.xdotool("search --onlyvisible --name Rockfall");
            !window.id.is_empty()
        });
        window.xdotool(&format!(
            "windowsize {0} 900 600 windowmove {0} 0 0 windowfocus {0} mousemove 586 280",
            window.id
        ));
        window
    }

    fn xdotool(&self, line: &str) -> String {
        let output =
            Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output().expect(MISSING);
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.id))
    }

    fn picture(&self) -> Vec<u8> {
        std::fs::read(self.path("Xvfb_screen0")).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Waits until the picture has stopped changing.
    fn still_picture(&self) -> Vec<u8> {
        let (mut picture, mut since) = (self.picture(), Instant::now());
        wait_until("the picture is still", || {
            if self.picture() != picture {
                (picture, since) = (self.picture(), Instant::now());
            }
            since.elapsed() > STILL
        });
        picture
    }

    /// By many more pixels than the pointer or a line of text has.
    fn wait_for_change(&self, cause: &str, from: &[u8]) {
        let changed = || self.picture().chunks(4).zip(from.chunks(4)).filter(|(a, b)| a != b).count() > 3000;
        wait_until(&format!("{cause} changes the picture"), changed);
    }
}

#[test]
fn the_picture_moves_stops_when_paused_and_answers_keys() {
    let mut window = Window::open(tempfile::tempdir().unwrap(), &["view", "drum", "--bodies", "200"]);
    wait_until("the scene runs", || window.title() == "Rockfall: drum");
    (0..3).for_each(|_| window.wait_for_change("running", &window.picture()));

    window.xdotool("key space");
    wait_until("it pauses", || window.title().contains("paused"));
    let mut picture = window.still_picture();
    let step = || window.title().rsplit(' ').next().unwrap().parse::<u64>().unwrap();
    let paused_at = step();
    window.xdotool("key n");
    wait_until("it takes one step", || step() == paused_at + 1);

    let resize = format!("windowsize {} 700 500", window.id);
    let orbit = "mousedown 1 mousemove 640 300 mouseup 1";
    for input in ["key c", "key v", "key x", "click 4", orbit, "key f", "key h", "key r", &resize] {
        window.xdotool(input);
        window.wait_for_change(input, &picture);
        picture = window.still_picture();
    }
    assert_eq!(step(), 0);

    window.xdotool(&format!("windowunmap --sync {0} windowmap --sync {0} windowfocus --sync {0}", window.id));
    window.xdotool("key space key s key b");
    wait_until("it runs again", || window.title() == "Rockfall: drum");
    (0..3).for_each(|_| window.wait_for_change("running", &window.picture()));
    assert!(window.viewer.0.try_wait().unwrap().is_none());
}

#[test]
fn a_saved_file_is_reloaded_and_a_bad_one_leaves_the_old_scene() {
    let scene = |color: &str| {
        format!(r#"{{"version": 1, "bodies": [{{"shape": {{"type": "sphere", "radius": 1}}, "color": "{color}"}}]}}"#)
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ball.json"), scene("#ff0000")).unwrap();
    let window = Window::open(folder, &["view", "ball.json", "--paused"]);
    let is_at_step = |step: u32| window.title() == format!("Rockfall: ball.json, paused at step {step}");
    wait_until("the scene opens", || is_at_step(0));
    window.xdotool("key n");
    wait_until("it steps", || is_at_step(1));

    for (text, step) in [(scene("red"), 1), (scene("#0000ff"), 0)] {
        let before = window.still_picture();
        std::fs::write(window.path("ball.json"), text).unwrap();
        window.wait_for_change("saving", &before);
        window.still_picture();
        wait_until("the scene shows", || is_at_step(step));
    }

    std::fs::write(window.path("other.json"), scene("#00ff00")).unwrap();
    window.xdotool("mousemove 150 64 click 1");
    window.still_picture();
    window.xdotool("type other.json");
    window.xdotool("key Return");
    wait_until("a typed path opens", || window.title() == "Rockfall: other.json, paused at step 0");
}

#[test]
fn the_keys_walk_a_character_and_the_camera_follows() {
    let scene = r##"{"version": 1, "bodies": [{"type": "static", "shape": {"type": "plane"}},
        {"shape": {"type": "capsule", "half_height": 0.4, "radius": 0.3}, "position": [0, 1.05, 0], "character": {},
         "color": "#00ff00"},
        {"type": "static", "shape": {"type": "box", "half_extents": [1, 0.1, 1]}, "color": "#ff0000"}]}"##;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("walk.json"), scene).unwrap();
    let window = Window::open(folder, &["view", "walk.json", "--backend", "cpu"]);
    // The screen's pixels are blue, green, red and a spare byte.
    let tinted = |channel: usize| {
        let stands_out = |pixel: &&[u8]| (0..3).all(|other| other == channel || pixel[channel] / 2 > pixel[other]);
        window.picture().chunks_exact(4).filter(stands_out).count()
    };
    wait_until("the scene runs", || window.title() == "Rockfall: walk.json");
    window.xdotool("key h");
    wait_until("the character and the red plate show", || tinted(1) > 500 && tinted(2) > 500);
    window.xdotool("key space keydown d");
    wait_until("the plate is left behind", || tinted(2) < 100);
    window.xdotool("keyup d key p");
    wait_until("it pauses", || window.title().contains("paused"));
    assert!(tinted(1) > 500, "the character is still in the picture");
}

/// A process can open only one window, so the test runs a copy of itself as the program.
#[test]
fn a_program_shows_its_own_world_and_is_called_before_each_step() {
    const IS_PROGRAM: &str = "ROCKFALL_TEST_IS_PROGRAM";
    if std::env::var_os(IS_PROGRAM).is_some() {
        let world = Run::new(&Backend::Cpu, Settings::default(), [ground(), ball([0.0, 0.5, 0.0])]).world;
        let shown = Viewer::new().title("mine").paused(true).show_world(world, |world| match world.step_count() {
            0 => world.insert(ball([0.0, 0.5, 1.0]).color([0, 255, 0])).map(drop),
            20 => Err(Error::invalid("step", "is the last")),
            _ => Ok(()),
        });
        return shown.unwrap();
    }
    let mut program = Command::new(std::env::current_exe().unwrap());
    program.arg("a_program_shows_its_own_world").env(IS_PROGRAM, "1").stdout(Stdio::null());
    let window = Window::of_program(tempfile::tempdir().unwrap(), &mut program);
    let is_at_step = |step: u32| window.title() == format!("Rockfall: mine, paused at step {step}");
    wait_until("the world opens", || is_at_step(0));
    let before = window.still_picture();
    window.xdotool("key n");
    wait_until("it steps", || is_at_step(1));
    window.wait_for_change("the callback's ball", &before);
    window.xdotool("key r key space");
    wait_until("the callback's error pauses it", || is_at_step(20));
}
