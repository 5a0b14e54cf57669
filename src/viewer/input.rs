//! Turns keyboard and pointer events into camera moves and commands.

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::camera::{PickRay, Viewport};
use super::controls::{Controls, SPEEDS};
use super::options::{Colouring, ContactOverlay, next};
use super::play::Play;
use super::worker::Command;

/// The key bindings, as they are listed on the screen.
const KEYS: [(&str, &str); 17] = [
    ("Drag", "orbit"),
    ("Right drag", "pan"),
    ("Wheel", "zoom"),
    ("F", "frame all"),
    ("Click", "inspect"),
    ("Shift drag", "pull a body"),
    ("S", "shoot"),
    ("B", "blast"),
    ("Space", "pause"),
    ("N", "step"),
    ("M", "slow motion"),
    ("R", "reset"),
    ("C", "colours"),
    ("V", "contacts"),
    ("X", "bounds"),
    ("J", "joints"),
    ("H", "hide panels"),
];

/// The bindings that come first while the keyboard walks a character. They replace those with the same meanings.
const PLAY_KEYS: [(&str, &str); 6] = [
    ("W A S D", "walk"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("G", "leave the character"),
    ("P", "pause"),
    ("E", "shoot"),
];

/// The bindings that apply now.
pub(super) fn keys(play: &Play) -> Vec<(&'static str, &'static str)> {
    let first: &[_] = match play.player {
        Some(_) if play.is_active() => &PLAY_KEYS,
        Some(_) => &[("G", "walk the character")],
        None => &[],
    };
    let others = KEYS.iter().filter(|(_, meaning)| first.iter().all(|(_, replaced)| replaced != meaning));
    first.iter().chain(others).copied().collect()
}

/// A press that moves fewer logical pixels than this is a click.
const CLICK_SLACK: f32 = 4.0;

#[derive(Clone, Copy)]
enum Gesture {
    /// Holds the position of the press.
    Click(Vec2),
    Orbit,
    Pan,
    Pull,
}

#[derive(Default)]
pub(super) struct Input {
    /// In physical pixels.
    pointer: Option<Vec2>,
    gesture: Option<Gesture>,
    shift: bool,
}

impl Input {
    /// `taken` says that the panels consumed the event. A gesture that has begun continues over the panels.
    pub fn handle(&mut self, event: &WindowEvent, taken: bool, controls: &mut Controls, viewport: Viewport) {
        let pointer = self.pointer.unwrap_or(viewport.free[0].midpoint(viewport.free[1]));
        let pick_ray = controls.camera.pick_ray(pointer, viewport);
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift = modifiers.state().shift_key();
                controls.play.is_running = self.shift;
            }
            WindowEvent::Focused(false) => controls.play.release_all(),
            WindowEvent::KeyboardInput { ref event, .. } if !event.state.is_pressed() => {
                controls.play.release(event.physical_key);
            }
            WindowEvent::DroppedFile(ref path) => controls.open_file(path.clone()),
            WindowEvent::CursorMoved { position, .. } => {
                self.follow(Vec2::new(position.x as f32, position.y as f32), controls, viewport);
            }
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => match self.gesture.take() {
                Some(Gesture::Click(_)) => controls.command(Command::Select(pick_ray)),
                Some(Gesture::Pull) => controls.command(Command::Drag(None)),
                _ => {}
            },
            _ if taken => {}
            WindowEvent::MouseInput { button, .. } if self.gesture.is_none() => {
                self.gesture = Some(match button {
                    MouseButton::Left if self.shift => {
                        controls.command(Command::Grab(pick_ray));
                        Gesture::Pull
                    }
                    MouseButton::Left => Gesture::Click(pointer),
                    _ => Gesture::Pan,
                });
            }
            WindowEvent::MouseWheel { delta, .. } => controls.camera.zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / (40.0 * viewport.scale),
            }),
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => controls.camera.zoom(8.0 * delta as f32),
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => press(event, pick_ray, controls),
            _ => {}
        }
    }

    fn follow(&mut self, pointer: Vec2, controls: &mut Controls, viewport: Viewport) {
        let drag = pointer - self.pointer.replace(pointer).unwrap_or(pointer);
        match self.gesture {
            Some(Gesture::Click(start)) if start.distance(pointer) > CLICK_SLACK * viewport.scale => {
                self.gesture = Some(Gesture::Orbit);
                controls.camera.orbit((pointer - start) / viewport.scale);
            }
            Some(Gesture::Orbit) => controls.camera.orbit(drag / viewport.scale),
            Some(Gesture::Pan) => controls.camera.pan(drag, viewport),
            Some(Gesture::Pull) => controls.command(Command::Drag(Some(controls.camera.pick_ray(pointer, viewport)))),
            _ => {}
        }
    }
}

fn press(event: &KeyEvent, pick_ray: PickRay, controls: &mut Controls) {
    if controls.play.press(event.physical_key) {
        return;
    }
    let key = match &event.logical_key {
        Key::Named(NamedKey::Space) => " ".into(),
        Key::Named(NamedKey::ArrowRight) => "n".into(),
        Key::Character(text) => text.to_lowercase(),
        _ => return,
    };
    let is_behind = controls.has_commands();
    let options = &mut controls.options;
    match key.as_str() {
        // A held key must not pile up work faster than a slow device does it.
        _ if event.repeat && is_behind => {}
        "n" => controls.single_step(),
        "s" | "e" => controls.command(Command::Shoot(pick_ray)),
        _ if event.repeat => {}
        " " if controls.play.is_active() => controls.command(Command::Jump),
        "g" => controls.play.toggle(),
        " " | "p" => controls.paused = !controls.paused,
        "m" => controls.speed = next(&SPEEDS, controls.speed),
        "r" => controls.command(Command::Reset),
        "f" => controls.command(Command::FrameAll),
        "b" => controls.command(Command::Blast(pick_ray)),
        "c" => options.colouring = next(&Colouring::ALL, options.colouring),
        "v" => options.contacts = next(&ContactOverlay::ALL, options.contacts),
        "x" => options.bounds = !options.bounds,
        "j" => options.joints = !options.joints,
        "h" => controls.shows_panels = !controls.shows_panels,
        _ => {}
    }
}
