//! Turns keyboard and pointer events into camera moves and commands.

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::camera::{PickRay, Viewport};
use super::controls::{Controls, SPEEDS, Tool};
use super::options::{Colouring, ContactOverlay, next};
use super::play::Play;
use super::touch::Fingers;
use super::worker::Command;

/// The key bindings, as they are listed on the screen.
const KEYS: [(&str, &str); 19] = [
    ("Drag", "orbit"),
    ("Right drag", "pan"),
    ("Wheel", "zoom"),
    ("F", "frame all"),
    ("Click", "inspect"),
    ("L", "follow it"),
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
    ("T", "names"),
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

const DRIVING_KEYS: [(&str, &str); 3] = [("W A S D", "drive"), ("G", "leave the vehicle"), ("E", "shoot")];

/// The bindings that apply now.
pub(super) fn keys(play: &Play) -> Vec<(&'static str, &'static str)> {
    let first: &[_] = match play.player {
        Some(player) if player.is_vehicle && play.is_active() => &DRIVING_KEYS,
        Some(player) if player.is_vehicle => &[("G", "drive the vehicle")],
        Some(_) if play.is_active() => &PLAY_KEYS,
        Some(_) => &[("G", "walk the character")],
        None => &[],
    };
    let others = KEYS.iter().filter(|(_, meaning)| first.iter().all(|(_, replaced)| replaced != meaning));
    first.iter().chain(others).copied().collect()
}

/// A press that moves fewer logical pixels than this is a click.
const CLICK_SLACK: f32 = 4.0;

/// The turns of the wheel that zoom as far as two fingers do when they part by the factor e.
const NOTCHES_IN_STRETCH: f32 = 8.0;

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
    fingers: Fingers,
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
            WindowEvent::MouseInput { state, .. } if !state.is_pressed() => self.release(pick_ray, controls),
            WindowEvent::Touch(touch) => self.touch(touch, taken, controls, viewport),
            _ if taken => {}
            WindowEvent::MouseInput { button: MouseButton::Left, .. } if self.gesture.is_none() => {
                self.begin(pointer, pick_ray, controls);
            }
            WindowEvent::MouseInput { .. } => _ = self.gesture.get_or_insert(Gesture::Pan),
            WindowEvent::MouseWheel { delta, .. } => controls.camera.zoom(match delta {
                MouseScrollDelta::LineDelta(_, lines) => lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / (40.0 * viewport.scale),
            }),
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                controls.camera.zoom(NOTCHES_IN_STRETCH * delta as f32)
            }
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => press(event, pick_ray, controls),
            _ => {}
        }
    }

    fn begin(&mut self, pointer: Vec2, pick_ray: PickRay, controls: &mut Controls) {
        let pulls = self.shift || controls.tool == Tool::Pull;
        self.gesture = Some(if pulls { Gesture::Pull } else { Gesture::Click(pointer) });
        if pulls {
            controls.command(Command::Grab(pick_ray));
        }
    }

    fn release(&mut self, pick_ray: PickRay, controls: &mut Controls) {
        match (self.gesture.take(), controls.tool) {
            (Some(Gesture::Click(_)), Tool::Shoot) => controls.command(Command::Shoot(pick_ray)),
            (Some(Gesture::Click(_)), Tool::Blast) => controls.command(Command::Blast(pick_ray)),
            (Some(Gesture::Click(_)), _) => controls.command(Command::Select(pick_ray)),
            (Some(Gesture::Pull), _) => controls.command(Command::Drag(None)),
            _ => {}
        }
    }

    /// One finger is the left button, and two pan and zoom.
    fn touch(
        &mut self,
        Touch { id, phase, location, .. }: Touch,
        taken: bool,
        controls: &mut Controls,
        viewport: Viewport,
    ) {
        let pointer = Vec2::new(location.x as f32, location.y as f32);
        let pick_ray = controls.camera.pick_ray(pointer, viewport);
        match phase {
            TouchPhase::Started if taken => {}
            TouchPhase::Started if self.fingers.put_down(id, pointer) == 1 => {
                self.pointer = Some(pointer);
                self.begin(pointer, pick_ray, controls);
            }
            TouchPhase::Moved if self.gesture.is_some() && self.fingers.move_to(id, pointer).is_some() => {
                self.follow(pointer, controls, viewport)
            }
            TouchPhase::Moved => {
                let (drag, stretch) = self.fingers.move_to(id, pointer).unwrap_or((Vec2::ZERO, 1.0));
                controls.camera.pan(drag, viewport);
                controls.camera.zoom(NOTCHES_IN_STRETCH * stretch.ln());
            }
            TouchPhase::Ended | TouchPhase::Cancelled if !self.fingers.lift(id) => {}
            // A second finger, or a touch that was cancelled, is no tap.
            TouchPhase::Started | TouchPhase::Cancelled => {
                self.gesture.take_if(|gesture| matches!(gesture, Gesture::Click(_)));
                self.release(pick_ray, controls);
            }
            TouchPhase::Ended => self.release(pick_ray, controls),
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
        " " if controls.play.is_active() && controls.play.player.is_some_and(|player| !player.is_vehicle) => {
            controls.command(Command::Jump)
        }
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
        "t" => options.names = !options.names,
        "l" => controls.follows = !controls.follows,
        "h" => controls.shows_panels = Some(!controls.shows_panels.unwrap_or(true)),
        _ => {}
    }
}
