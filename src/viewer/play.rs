//! Walking a character or driving a vehicle with the keyboard, while the camera follows it.

use glam::{DVec3, Vec2, Vec3};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::camera::Camera;
use super::render::Player;
use super::worker::Command;

/// The keys that walk, by their places on the keyboard, each with its direction on the screen.
const WALK_KEYS: [(KeyCode, Vec2); 8] = [
    (KeyCode::KeyW, Vec2::Y),
    (KeyCode::KeyA, Vec2::NEG_X),
    (KeyCode::KeyS, Vec2::NEG_Y),
    (KeyCode::KeyD, Vec2::X),
    (KeyCode::ArrowUp, Vec2::Y),
    (KeyCode::ArrowLeft, Vec2::NEG_X),
    (KeyCode::ArrowDown, Vec2::NEG_Y),
    (KeyCode::ArrowRight, Vec2::X),
];
/// These three are in lengths of the capsule, and the speeds are for each second.
const WALK_SPEED: f32 = 2.0;
const RUN_SPEED: f32 = 4.0;
const CAMERA_DISTANCE: f32 = 9.0;

#[derive(Default)]
pub(super) struct Play {
    pub player: Option<Player>,
    pub is_running: bool,
    /// Where a finger holds the pad on the screen, from -1 to 1 each way.
    pub pad: Vec2,
    /// Whether the user has given the keys and the camera their usual meanings back.
    has_left: bool,
    held: [bool; WALK_KEYS.len()],
    /// The last velocity that was sent. Until the keys change it, the character walks as its scene or program says.
    sent: Vec3,
    /// Where the character was when the camera last moved with it.
    followed: Option<DVec3>,
}

impl Play {
    pub fn is_active(&self) -> bool {
        self.player.is_some() && !self.has_left
    }

    pub fn toggle(&mut self) {
        if self.is_active() { self.leave() } else { self.has_left = false }
    }

    pub fn leave(&mut self) {
        (self.has_left, self.followed) = (true, None);
        self.release_all();
    }

    /// The scene has started again, so its character has not had the last velocity.
    pub fn restart(&mut self) {
        self.sent = Vec3::ZERO;
    }

    /// Returns whether the key walks the character, and so does nothing else.
    pub fn press(&mut self, key: PhysicalKey) -> bool {
        let index = WALK_KEYS.iter().position(|&(code, _)| key == code).filter(|_| self.is_active());
        index.map(|index| self.held[index] = true).is_some()
    }

    pub fn release(&mut self, key: PhysicalKey) {
        self.held.iter_mut().zip(WALK_KEYS).for_each(|(held, (code, _))| *held &= key != code);
    }

    pub fn release_all(&mut self) {
        self.held = Default::default();
    }

    /// Returns what the keys ask for, if it has changed.
    pub fn take_command(&mut self, camera: &Camera) -> Option<Command> {
        let held = WALK_KEYS.iter().zip(self.held).filter(|(_, is_held)| *is_held);
        let direction = held.map(|((_, direction), _)| direction).sum::<Vec2>() + self.pad;
        if self.player?.is_vehicle {
            let input = direction.clamp(Vec2::NEG_ONE, Vec2::ONE).extend(0.0);
            return (std::mem::replace(&mut self.sent, input) != input).then_some(Command::Drive(input.truncate()));
        }
        let speed = self.player?.length * if self.is_running { RUN_SPEED } else { WALK_SPEED };
        let velocity = speed * camera.level_direction(direction.clamp_length_max(1.0));
        (std::mem::replace(&mut self.sent, velocity) != velocity).then_some(Command::Walk(velocity))
    }

    /// Moves the camera as far as the character has moved, so that the user can still orbit, pan and zoom.
    pub fn follow(&mut self, camera: &mut Camera) {
        let Some(Player { position, length, .. }) = self.player.filter(|_| self.is_active()) else { return };
        match self.followed.replace(position) {
            Some(before) => camera.focus += position - before,
            None => (camera.focus, camera.distance) = (position, CAMERA_DISTANCE * length),
        }
    }
}
