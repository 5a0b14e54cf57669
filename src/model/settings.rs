//! The settings of a world, their defaults and their validation.

use glam::{DVec3, Vec3};

use super::check::{MAX_DISTANCE, MAX_SPEED, check_corners, check_vector, check_within};
use super::material::check_material_pairs;
use super::{Error, Fluid, MaterialPair, Periodic, Result};
use crate::constants::SUBSTEP_LEVELS;

/// The limit on solver iterations in a step, over all its substeps.
const MAX_ITERATIONS: u32 = 2000;

/// How contacts between dynamic bodies are solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Graph-coloured projected Gauss-Seidel.
    Pgs,
    /// Mass-splitting Jacobi. It needs no colouring and converges more slowly.
    Jacobi,
}

/// How bodies that touch are kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContactModel {
    /// Rigid contacts, solved by the [`Solver`]. This model takes long steps, and it alone has joints and sleep.
    Constraint,
    /// A force model for every shape: a spring and a dashpot that never pull.
    Penalty,
    /// A force model for spheres and clumps of spheres, among walls of any shape: Hertz-Mindlin contact, from their
    /// [elasticity](crate::Body::elasticity).
    Hertz,
}

/// How a world is simulated. Start from the default and change fields.
///
/// ```
/// let mut settings = rockfall::Settings::default();
/// settings.gravity.y = -1.62;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The acceleration of gravity, in m/s².
    pub gravity: Vec3,
    /// The fixed step, in seconds.
    pub dt: f64,
    /// The contact model, which cannot change once a step has been taken. [`for_model`](Self::for_model) sets it with
    /// its defaults.
    pub contact_model: ContactModel,
    /// The solver. This field, and those from `iterations` to `sleep`, apply only to the constraint model.
    pub solver: Solver,
    /// Substeps in a step, for every body. With `None`, each island of the constraint model takes what it needs: 4 for
    /// PGS or 6 for Jacobi, doubled as often as its loads call for. Penalty contact then takes 32, doubled in the
    /// same way for the whole world, and Hertz contact 1.
    pub substeps: Option<u32>,
    /// No island chooses more substeps than this, or than make 2,000 solver iterations in a step.
    pub max_substeps: u32,
    /// Solve iterations in a substep. They include the bias that pushes overlaps apart.
    pub iterations: u32,
    /// Relax iterations in a substep. They have no bias, and take back the energy that the bias put in.
    pub relax_iterations: u32,
    /// The Baumgarte factor β: overlap is pushed out at `β / dt × (depth − slop)`. An island that doubles its substeps
    /// doubles that too.
    pub baumgarte: f32,
    /// The overlap that is left alone, in metres. `None` is 0.1% of the smaller body's width, and 1 mm at most.
    pub slop: Option<f32>,
    /// How much a contact yields; 0 is rigid, and does not hold tall stacks.
    pub softness: f32,
    /// The cap on the Baumgarte speed, in m/s.
    pub max_push_speed: f32,
    /// The speed of approach below which an impact does not bounce, in m/s. `None` follows the bodies' size and
    /// gravity: it is the speed of a fall through 5% of the thinner body's width, and a tenth of that sideways.
    pub restitution_threshold: Option<f32>,
    /// Whether a step starts from the impulses of the one before.
    pub warm_start: bool,
    /// Whether bodies that rest together fall asleep.
    pub sleep: bool,
    /// The stiffness of each point of a penalty contact, in N/m. `None` derives it from the contact's mass and the
    /// substep.
    pub stiffness: Option<f32>,
    /// The damping of each point of a penalty contact, in N·s/m. `None` derives it from the pair's restitution.
    pub damping: Option<f32>,
    /// The overlap past which a penalty contact is also moved apart, in metres. `None` is 10% of the smaller body's
    /// width.
    pub max_penetration: Option<f32>,
    /// The fraction of the overlap beyond `max_penetration` that is removed in each substep, from 0.2 to 0.8.
    pub position_correction: f32,
    /// In a force model, a body that is placed deeper than this in another has its overlaps relaxed slowly, with no
    /// force from them. It is a share of the smaller body's radius.
    pub max_initial_overlap: f32,
    /// Periodic boundaries, in a force model.
    pub periodic: Option<Periodic>,
    /// The fluid that the bodies move in, in a force model.
    pub fluid: Option<Fluid>,
    /// Measured values for pairs of materials.
    pub material_pairs: Vec<MaterialPair>,
    /// The lowest and the highest corner of a box. A dynamic body whose centre ends a step outside it is removed.
    pub bounds: Option<[DVec3; 2]>,
    /// The number of pairs that the GPU has room for at the start. It grows as needed and never changes a result.
    pub contact_capacity: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            dt: 1.0 / 60.0,
            contact_model: ContactModel::Constraint,
            solver: Solver::Pgs,
            substeps: None,
            max_substeps: 512,
            iterations: 1,
            relax_iterations: 1,
            baumgarte: 0.2,
            slop: None,
            softness: 0.06,
            max_push_speed: 3.0,
            restitution_threshold: None,
            warm_start: true,
            sleep: true,
            stiffness: None,
            damping: None,
            max_penetration: None,
            position_correction: 0.5,
            max_initial_overlap: 0.1,
            periodic: None,
            fluid: None,
            material_pairs: Vec::new(),
            bounds: None,
            contact_capacity: None,
        }
    }
}

impl Settings {
    /// No island doubles its substeps more often than this.
    pub const MAX_DOUBLINGS: u32 = SUBSTEP_LEVELS - 1;

    /// The defaults for a contact model.
    pub fn for_model(contact_model: ContactModel) -> Self {
        Self { contact_model, sleep: contact_model == ContactModel::Constraint, ..Self::default() }
    }

    /// Whether contacts are springs, as in the penalty and Hertz models, and not constraints.
    pub fn is_force_model(&self) -> bool {
        self.contact_model != ContactModel::Constraint
    }

    /// The number of substeps before any doubling.
    pub fn substep_count(&self) -> u32 {
        self.substeps.unwrap_or(match (self.contact_model, self.solver) {
            (ContactModel::Constraint, Solver::Pgs) => self.max_substeps.min(4),
            (ContactModel::Constraint, Solver::Jacobi) => self.max_substeps.min(6),
            (ContactModel::Penalty, _) => 32,
            (ContactModel::Hertz, _) => 1,
        })
    }

    /// Whether each island chooses its own number of substeps.
    pub fn has_automatic_substeps(&self) -> bool {
        self.substeps.is_none() && !self.is_force_model()
    }

    /// How often an island may double its substeps.
    pub(crate) fn max_doublings(&self) -> u32 {
        let max_count = self.max_substeps.min(MAX_ITERATIONS / (self.iterations + self.relax_iterations));
        let doublings = (max_count / self.substep_count()).checked_ilog2().filter(|_| self.has_automatic_substeps());
        doublings.unwrap_or(0).min(Self::MAX_DOUBLINGS)
    }

    /// How often penalty contact may double the world's substeps. If it may not, its contacts do not stiffen.
    pub(crate) fn max_dem_doublings(&self) -> u32 {
        let stiffens =
            self.contact_model == ContactModel::Penalty && self.substeps.is_none() && self.stiffness.is_none();
        (self.max_substeps / self.substep_count()).checked_ilog2().filter(|_| stiffens).unwrap_or(0)
    }

    pub(crate) fn has_adhesive_pairs(&self) -> bool {
        self.material_pairs.iter().any(|pair| pair.adhesion_energy.is_some_and(|energy| energy > 0.0))
    }

    pub(crate) fn substep(&self) -> f64 {
        self.dt / f64::from(self.substep_count())
    }

    pub(crate) fn check_takes_joints(&self) -> Result<()> {
        if self.is_force_model() {
            return Err(Error::invalid("joints", "need the `contact_model` to be `constraint`"));
        }
        Ok(())
    }

    fn validate_model(&self) -> Result<()> {
        check_material_pairs(&self.material_pairs)?;
        let is_penalty = self.contact_model == ContactModel::Penalty;
        let misplaced = [
            ("sleep", self.sleep && self.is_force_model(), "constraint"),
            ("solver", self.solver != Solver::Pgs && self.is_force_model(), "constraint"),
            ("stiffness", self.stiffness.is_some() && !is_penalty, "penalty"),
            ("damping", self.damping.is_some() && !is_penalty, "penalty"),
            ("max_penetration", self.max_penetration.is_some() && !is_penalty, "penalty"),
            ("periodic", self.periodic.is_some() && !self.is_force_model(), "hertz` or `penalty"),
            ("fluid", self.fluid.is_some() && !self.is_force_model(), "hertz` or `penalty"),
            (
                "material_pairs (their `adhesion_energy`)",
                self.has_adhesive_pairs() && self.contact_model != ContactModel::Hertz,
                "hertz",
            ),
        ];
        if let Some((place, _, model)) = misplaced.into_iter().find(|(_, is_misplaced, _)| *is_misplaced) {
            return Err(Error::invalid(place, format!("needs the `contact_model` to be `{model}`")));
        }
        check_within("stiffness", self.stiffness.unwrap_or(1.0), 1e-9..=1e18)?;
        check_within("damping", self.damping.unwrap_or(0.0), 0.0..=1e18)?;
        check_within("max_penetration", self.max_penetration.unwrap_or(0.0), 0.0..=1e6)?;
        check_within("position_correction", self.position_correction, 0.2..=0.8)?;
        check_within("max_initial_overlap", self.max_initial_overlap, 0.0..=1e3)?;
        self.periodic.iter().try_for_each(Periodic::validate).map_err(|error| error.within("periodic"))?;
        self.fluid.iter().try_for_each(Fluid::validate).map_err(|error| error.within("fluid"))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("gravity", self.gravity, MAX_SPEED)?;
        if let Some([low, high]) = self.bounds {
            [low, high].into_iter().try_for_each(|corner| check_vector("bounds", corner, MAX_DISTANCE))?;
            check_corners("bounds", [low, high])?;
        }
        check_within("dt", self.dt, 1e-9..=10.0)?;
        check_within("max_substeps", self.max_substeps, 1..=1000)?;
        check_within("substeps", self.substep_count(), 1..=1000)?;
        check_within("iterations", self.iterations, 1..=1000)?;
        check_within("relax_iterations", self.relax_iterations, 0..=1000)?;
        self.validate_model()?;
        let total_iterations = self.substep_count() * (self.iterations + self.relax_iterations);
        check_within("substeps × (iterations + relax_iterations)", total_iterations, 1..=MAX_ITERATIONS)?;
        check_within("baumgarte", self.baumgarte, 0.0..=1e3)?;
        check_within("slop", self.slop.unwrap_or(0.0), 0.0..=1e3)?;
        check_within("softness", self.softness, 0.0..=0.99)?;
        check_within("max_push_speed", self.max_push_speed, 0.0..=1e6)?;
        check_within("restitution_threshold", self.restitution_threshold.unwrap_or(0.0), 0.0..=1e6)
    }
}
