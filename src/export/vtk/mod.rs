//! A VTK time series: a `.pvd` file that lists the `.vtp` files in a folder beside it.

mod blocks;
mod collection;
mod network;
mod polydata;
mod wall_loads;

use std::path::{Path, PathBuf};

use glam::{DVec3, Quat, Vec3};

use super::frame_state::{ExportBody, FrameState, SceneBounds};
use crate::constants::SPHERE;
use crate::model::{BodyHandle, BodyType, ContactPoint, Error, Periodic, Result};
use crate::world::World;
use collection::Collection;
use wall_loads::WallLoads;

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Bodies,
    Shapes,
    Walls,
    /// Separate from the still walls, so that a hopper is not written again while its gate opens.
    MovingWalls,
    Contacts,
}

/// Every frame lists all the blocks, empty or not, because ParaView's filters select a block by its index. Only a
/// series that asks for the last has it.
const BLOCK_KINDS: [(BlockKind, &str); 5] = [
    (BlockKind::Bodies, "bodies"),
    (BlockKind::Shapes, "shapes"),
    (BlockKind::Walls, "walls"),
    (BlockKind::MovingWalls, "moving_walls"),
    (BlockKind::Contacts, "contacts"),
];

impl BlockKind {
    fn includes(self, body: &ExportBody) -> bool {
        let moves = body.info.body_type == BodyType::Kinematic
            && [body.state.velocity, body.state.angular_velocity] != [Vec3::ZERO; 2];
        match self {
            Self::Bodies => body.is_dynamic(),
            Self::Shapes => body.is_dynamic() && body.info.shape.cooked.properties.kind != SPHERE,
            Self::Walls => !body.is_dynamic() && !moves,
            Self::MovingWalls => moves,
            Self::Contacts => true,
        }
    }
}

/// All that a wall's triangles depend on. While it is unchanged, the wall's file is reused.
type WallKey = (BodyHandle, DVec3, Quat, Option<SceneBounds>);

struct Block {
    block_kind: BlockKind,
    name: &'static str,
    /// The collection of this block alone.
    collection: Collection,
    file: String,
    /// The walls in that file, if it can be reused.
    wall_keys: Option<Vec<WallKey>>,
}

/// A time series for ParaView: a `.pvd` file, and a folder of frames beside it. It is valid after every frame.
pub struct VtkSeries {
    frame_state: FrameState,
    wall_loads: WallLoads,
    collection: Collection,
    folder: PathBuf,
    blocks: Vec<Block>,
}

impl VtkSeries {
    /// The folder for the frames of the series with this path.
    pub fn folder_of(path: &Path) -> PathBuf {
        path.with_file_name(format!("{}_frames", path.file_stem().unwrap_or_default().display()))
    }

    /// The collections in that folder, one for each block.
    pub fn lists_of(path: &Path) -> Vec<PathBuf> {
        BLOCK_KINDS.map(|(_, name)| Self::folder_of(path).join(format!("{name}.pvd"))).into()
    }

    /// Whether the file is a series that Rockfall wrote.
    pub fn can_resume(path: &Path) -> bool {
        collection::entries_before(path, 0.0).is_some()
    }

    /// An existing series keeps its frames from before the world's present time, so that a resumed run continues it.
    /// Its other frames are removed.
    pub fn create(path: impl AsRef<Path>, world: &mut World) -> Result<Self> {
        Self::with_blocks(path.as_ref(), world, BLOCK_KINDS.len() - 1)
    }

    /// The same, with a fifth block that has the contact network and its forces.
    pub fn create_with_contacts(path: impl AsRef<Path>, world: &mut World) -> Result<Self> {
        Self::with_blocks(path.as_ref(), world, BLOCK_KINDS.len())
    }

    fn with_blocks(path: &Path, world: &mut World, block_count: usize) -> Result<Self> {
        // The bodies at the start set the size of the squares that stand in for planes.
        let (start, mut frame_state, mut wall_loads) = (world.time(), FrameState::default(), WallLoads::default());
        frame_state.read(world)?;
        wall_loads.read(world, &frame_state)?;
        let (collection, folder) = (Collection::open(path.into(), start)?, Self::folder_of(path));
        std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
        let block = |((block_kind, name), list)| {
            Ok(Block {
                block_kind,
                name,
                collection: Collection::open(list, start)?,
                file: String::new(),
                wall_keys: None,
            })
        };
        let blocks =
            BLOCK_KINDS.into_iter().zip(Self::lists_of(path)).take(block_count).map(block).collect::<Result<_>>()?;
        let series = Self { frame_state, wall_loads, blocks, collection, folder };
        series.remove_stale_frames().map_err(Error::writing(&series.folder)).map(|()| series)
    }

    /// Whether the series has no frames from an earlier run.
    pub fn is_new(&self) -> bool {
        self.collection.kept.is_empty()
    }

    /// ParaView groups the files in a folder by their names, so it would show an earlier run's frames with the new
    /// ones.
    fn remove_stale_frames(&self) -> std::io::Result<()> {
        for entry in std::fs::read_dir(&self.folder)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is_stale = |block: &Block| {
                let step = name.strip_prefix(block.name)?.strip_prefix('_')?.strip_suffix(".vtp")?.parse().ok()?;
                let is_listed = self.collection.kept.contains(&name) || block.collection.kept.contains(&name);
                Some(name == block.file_at(step) && !is_listed)
            };
            if self.blocks.iter().any(|block| is_stale(block) == Some(true)) {
                std::fs::remove_file(self.folder.join(name))?;
            }
        }
        Ok(())
    }

    /// Adds the world's bodies as they are now. A file is listed only once it is complete.
    pub fn add_frame(&mut self, world: &mut World) -> Result<()> {
        self.frame_state.read(world)?;
        self.wall_loads.read(world, &self.frame_state)?;
        let (contacts, time) = (world.contacts(world.bodies())?, world.time());
        let frame = Frame {
            step: world.step_count(),
            state: &self.frame_state,
            forces: &net_forces(world, &contacts),
            contacts: &contacts,
            wall_loads: &self.wall_loads,
            periodic: world.settings().periodic,
        };
        for block in &mut self.blocks {
            block.update(&self.folder, &frame)?;
            block.collection.add(time, [(block.name, block.file.clone())])?;
        }
        let folder = self.folder.file_name().unwrap_or_default().display();
        self.collection.add(time, self.blocks.iter().map(|block| (block.name, format!("{folder}/{}", block.file))))
    }
}

/// What the blocks of one frame are written from.
struct Frame<'a> {
    step: u64,
    state: &'a FrameState,
    forces: &'a [Vec3],
    contacts: &'a [ContactPoint],
    wall_loads: &'a WallLoads,
    periodic: Option<Periodic>,
}

impl Block {
    fn file_at(&self, step: u64) -> String {
        format!("{}_{step:09}.vtp", self.name)
    }

    fn update(&mut self, folder: &Path, frame: &Frame) -> Result<()> {
        let Frame { step, state: frame_state, forces, contacts, wall_loads, periodic } = *frame;
        let bodies = Vec::from_iter(frame_state.bodies.iter().filter(|body| self.block_kind.includes(body)));
        let wall_key = |body: &&ExportBody| {
            (
                body.handle,
                body.state.precise_position,
                body.state.rotation,
                body.is_plane().then(|| frame_state.scene_bounds()),
            )
        };
        let is_plain_wall = |body: &&ExportBody| !body.is_dynamic() && !wall_loads.stresses.contains_key(&body.handle);
        let wall_keys = bodies.iter().all(is_plain_wall).then(|| bodies.iter().map(wall_key).collect());
        if wall_keys.is_some() && wall_keys == self.wall_keys {
            return Ok(());
        }
        (self.file, self.wall_keys) = (self.file_at(step), wall_keys);
        let path = folder.join(&self.file);
        let written = match self.block_kind {
            BlockKind::Bodies => blocks::write_points(&path, &bodies, forces),
            BlockKind::Shapes => {
                blocks::write_surfaces(&path, &bodies, frame_state.scene_bounds(), Some(forces), wall_loads)
            }
            BlockKind::Walls | BlockKind::MovingWalls => {
                blocks::write_surfaces(&path, &bodies, frame_state.scene_bounds(), None, wall_loads)
            }
            BlockKind::Contacts => network::write_network(&path, &frame_state.bodies, contacts, periodic),
        };
        written.inspect_err(|_| _ = std::fs::remove_file(&path)).map_err(Error::writing(path))
    }
}

/// The net contact force on each body in the last step, by body index.
fn net_forces(world: &World, contacts: &[ContactPoint]) -> Vec<Vec3> {
    let bodies = world.bodies();
    let mut forces = vec![Vec3::ZERO; bodies.last().map_or(0, |last| last.index() + 1)];
    for contact in contacts {
        let on_b = contact.normal_force * contact.normal + contact.friction_force;
        forces[contact.a.index()] -= on_b;
        forces[contact.b.index()] += on_b;
    }
    forces
}
