//! The world's side of its back end: the shapes that it stores, the limits of its device, and the order of edits.

use std::collections::HashSet;

use crate::constants::EditKind;
use crate::cpu::CpuSimulation;
use crate::gpu::{Device, GpuSimulation, check_body_count, check_cell_count, check_joint_count, check_sensor_count};
use crate::layout::{BodyEdit, Edit, Features, ShapePool, SharedGeometry, State, cells_of};
use crate::model::geometry::CookedShape;
use crate::model::{Result, Settings};
use crate::simulation::{Simulation, StateEdit};

/// The most bytes of shapes on the CPU, which is as much as any device's binding is used for.
const MAX_SHAPE_BYTES: u64 = 1 << 30;

pub(super) struct Engine {
    pub simulation: Box<dyn Simulation>,
    /// These four are as the back end will have them once it has taken every edit.
    pub settings: Settings,
    pub shapes: ShapePool,
    force_sensor_count: u32,
    pub has_transmissions: bool,
    /// The bodies whose joints have been edited since the edits last took effect.
    joint_dirty_bodies: HashSet<u32>,
    /// Likewise, the bodies of the joints whose rotors have yet to take their joints' speeds.
    pub rotor_dirty_bodies: HashSet<u32>,
}

impl Engine {
    /// With no device, the back end is the CPU.
    pub fn new(settings: Settings, state: State, device: Option<Device>) -> Self {
        Self::around(settings, state, |state, settings| match device {
            Some(device) => Box::new(GpuSimulation::new(device, state, settings)),
            None => Box::new(CpuSimulation::new(state, settings)),
        })
    }

    /// An engine on the same device that starts from this state.
    pub fn restarted(&self, settings: Settings, state: State) -> Self {
        Self::around(settings, state, |state, settings| self.simulation.restarted(state, settings))
    }

    fn around(settings: Settings, state: State, start: impl FnOnce(State, Settings) -> Box<dyn Simulation>) -> Self {
        Self {
            shapes: state.shapes.clone(),
            force_sensor_count: state.force_sensors.len() as u32,
            has_transmissions: state.features.transmissions,
            joint_dirty_bodies: HashSet::new(),
            rotor_dirty_bodies: HashSet::new(),
            simulation: start(state, settings.clone()),
            settings,
        }
    }

    fn binding_limit(&self) -> Option<u64> {
        self.simulation.device().map(|device| device.binding_limit)
    }

    pub fn check_body_count(&self, count: usize) -> Result<()> {
        self.simulation.check()?;
        self.binding_limit().map_or(Ok(()), |limit| check_body_count(count, limit))
    }

    /// Makes ready for this many ids of joints, of which some may need `transmissions`.
    pub fn allow_joints(&mut self, count: usize, transmissions: bool) -> Result<()> {
        self.simulation.check()?;
        let transmissions = transmissions || self.has_transmissions;
        let features = Features { joints: true, transmissions, ..Features::default() };
        self.binding_limit().map_or(Ok(()), |limit| check_joint_count(count, features, limit))?;
        self.enable(features).map(|()| self.has_transmissions = transmissions)
    }

    pub fn enable(&mut self, features: Features) -> Result<()> {
        self.simulation.apply(StateEdit::Enable(features))
    }

    /// A device applies the edits of joints after those of bodies. So a joint is made, and a rotor takes its speed, in
    /// a list of their own if a later edit would change what they measure.
    pub fn edit_body(&mut self, edit: BodyEdit) -> Result<()> {
        let (has_joint, has_rotor) =
            (self.joint_dirty_bodies.contains(&edit.edit.body), self.rotor_dirty_bodies.contains(&edit.edit.body));
        let must_flush = match edit.edit.kind {
            EditKind::SET_POSE | EditKind::RESET => has_joint || has_rotor,
            EditKind::IMPULSE | EditKind::IMPULSE_AT | EditKind::ANGULAR_IMPULSE | EditKind::SET_TARGET => has_rotor,
            EditKind::BLAST => !self.rotor_dirty_bodies.is_empty(),
            _ => false,
        };
        if must_flush {
            self.simulation.apply(StateEdit::Flush)?;
            self.end_edit_list();
        }
        self.simulation.apply(StateEdit::Body(edit))
    }

    /// Notes that the edits so far take effect before any later one.
    pub fn end_edit_list(&mut self) {
        self.joint_dirty_bodies.clear();
        self.rotor_dirty_bodies.clear();
    }

    /// Must come before any edit of a joint. It wakes the joint's bodies, once for all the edits before a step.
    pub fn wake_ends(&mut self, bodies: [u32; 2]) -> Result<()> {
        for body in bodies {
            if self.joint_dirty_bodies.insert(body) {
                self.edit_body(Edit { kind: EditKind::WAKE, body, ..Edit::default() }.into())?;
            }
        }
        Ok(())
    }

    /// Returns the sensor's number, from 1.
    pub fn add_force_sensor(&mut self, id: u32) -> Result<u32> {
        self.simulation.apply(StateEdit::AddForceSensor(id))?;
        self.force_sensor_count += 1;
        Ok(self.force_sensor_count)
    }

    /// Checks that this many more sensors fit.
    pub fn check_sensor_count(&self, additional: usize) -> Result<()> {
        check_sensor_count(self.force_sensor_count as usize + additional, self.binding_limit().unwrap_or(u64::MAX))
    }

    /// Returns the first sensor's number, from 1.
    pub fn add_triangle_sensors(&mut self, id: u32, count: u32) -> Result<u32> {
        self.simulation.apply(StateEdit::AddTriangleSensors(id, count))?;
        self.force_sensor_count += count;
        Ok(self.force_sensor_count - count + 1)
    }

    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        self.simulation.apply(StateEdit::Settings(Box::new(settings.clone())))?;
        self.settings = settings;
        Ok(())
    }

    /// Stores a hull or a composite once. Returns the pool's own copy, which stays for as long as anything holds it.
    pub fn store(&mut self, shape: CookedShape) -> Result<CookedShape> {
        let Some(geometry) = &shape.geometry else { return Ok(shape) };
        if let Some(stored) = self.shapes.find(geometry) {
            return Ok(stored.into());
        }
        let (cells, limit) = (cells_of(geometry), self.binding_limit().unwrap_or(MAX_SHAPE_BYTES));
        let count = cells.len();
        let fit = |shapes: &ShapePool| check_cell_count(u64::from(shapes.cell_count) + count as u64, limit);
        if self.shapes.is_fragmented() || (fit(&self.shapes).is_err() && self.shapes.unused_cells() > 0) {
            let compaction = self.shapes.compacted();
            let shapes = compaction.shapes.clone();
            self.simulation.apply(StateEdit::CompactShapes(Box::new(compaction)))?;
            self.shapes = shapes;
        }
        fit(&self.shapes)?;
        let shared = SharedGeometry::new(geometry);
        self.simulation.apply(StateEdit::AddShape(shared.clone(), cells))?;
        self.shapes.add(shared, count);
        Ok(shape)
    }
}
