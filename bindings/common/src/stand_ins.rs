//! The library checks one row of an edit at a time, so every row is tried on a stand-in before any real body is touched.

use rockfall::{Backend, Body, BodyHandle, BodyType, Character, Result, Settings, Shape, World};

/// A body of each type and a character, in a world that never steps.
pub struct StandIns {
    pub world: World,
    dynamic: BodyHandle,
    fixed: BodyHandle,
    kinematic: BodyHandle,
    character: BodyHandle,
}

impl StandIns {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut plain = Settings::default();
        plain.dt = settings.dt;
        let mut world = World::with_backend(plain, Backend::Cpu)?;
        Ok(Self {
            dynamic: world.insert(Body::dynamic(Shape::sphere(0.5)))?,
            fixed: world.insert(Body::fixed(Shape::sphere(0.5)))?,
            kinematic: world.insert(Body::kinematic(Shape::sphere(0.5)))?,
            character: world.insert(Body::dynamic(Shape::capsule(0.5, 0.3)).character(Character::default()))?,
            world,
        })
    }

    pub fn of(&self, body_type: BodyType, is_character: bool) -> BodyHandle {
        match body_type {
            _ if is_character => self.character,
            BodyType::Dynamic => self.dynamic,
            BodyType::Kinematic => self.kinematic,
            _ => self.fixed,
        }
    }

    /// The limit on a force or an impulse is on the speed that it adds, so the stand-in needs the body's mass.
    pub fn copy_mass(&mut self, stand_in: BodyHandle, real: &World, body: BodyHandle) -> Result<()> {
        if stand_in == self.dynamic || stand_in == self.character {
            let (mass, moments) = (real.mass(body)?, real.inertia(body)?.moments);
            if self.world.mass(stand_in)? != mass {
                self.world.set_mass(stand_in, mass)?;
            }
            if stand_in == self.dynamic && self.world.inertia(stand_in)?.moments != moments {
                // A shape can have moments that no edit may give, and then the sphere's serve.
                _ = self.world.set_inertia(stand_in, moments);
            }
        }
        Ok(())
    }
}
