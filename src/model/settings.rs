use glam::{DVec3, Vec3};

use super::check::{MAX_DISTANCE, MAX_SPEED, check_vector, check_within};
use super::{Error, Result};

/// How contacts between dynamic bodies are solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Graph-coloured projected Gauss-Seidel.
    Pgs,
    /// Mass-splitting Jacobi. It needs no colouring and converges more slowly.
    Jacobi,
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
    /// In m/s².
    pub gravity: Vec3,
    /// The fixed step, in seconds.
    pub dt: f64,
    /// The solver.
    pub solver: Solver,
    /// Substeps in a step. `None` is 4 for PGS and 6 for Jacobi.
    pub substeps: Option<u32>,
    /// Biased sweeps in a substep.
    pub iterations: u32,
    /// Unbiased sweeps in a substep. They take back the energy that the bias put in.
    pub relax_iterations: u32,
    /// β: overlap is pushed out at `β / dt × (depth − slop)`.
    pub baumgarte: f32,
    /// The overlap that is left alone, in metres. `None` is 0.1% of the smaller body's width, and 1 mm at most.
    pub slop: Option<f32>,
    /// How much a contact yields; 0 is rigid, and does not hold tall stacks.
    pub softness: f32,
    /// The cap on the Baumgarte speed, in m/s.
    pub max_push_speed: f32,
    /// Slower impacts do not bounce, in m/s.
    pub restitution_threshold: f32,
    /// Whether a step starts from the impulses of the one before.
    pub warm_start: bool,
    /// Whether bodies that rest together fall asleep.
    pub sleep: bool,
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
            solver: Solver::Pgs,
            substeps: None,
            iterations: 1,
            relax_iterations: 1,
            baumgarte: 0.2,
            slop: None,
            softness: 0.06,
            max_push_speed: 3.0,
            restitution_threshold: 1.0,
            warm_start: true,
            sleep: true,
            bounds: None,
            contact_capacity: None,
        }
    }
}

impl Settings {
    pub(crate) fn substep_count(&self) -> u32 {
        self.substeps.unwrap_or(match self.solver {
            Solver::Pgs => 4,
            Solver::Jacobi => 6,
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_vector("gravity", self.gravity, MAX_SPEED)?;
        if let Some([low, high]) = self.bounds {
            [low, high].into_iter().try_for_each(|corner| check_vector("bounds", corner, MAX_DISTANCE))?;
            if !low.cmplt(high).all() {
                return Err(Error::invalid(
                    "bounds",
                    format!("the low corner {low} must be below the high one {high}"),
                ));
            }
        }
        check_within("dt", self.dt, 1e-9..=10.0)?;
        check_within("substeps", self.substep_count(), 1..=1000)?;
        check_within("iterations", self.iterations, 1..=1000)?;
        check_within("relax_iterations", self.relax_iterations, 0..=1000)?;
        let sweeps = self.substep_count() * (self.iterations + self.relax_iterations);
        check_within("substeps × (iterations + relax_iterations)", sweeps, 1..=2000)?;
        check_within("baumgarte", self.baumgarte, 0.0..=1e3)?;
        check_within("slop", self.slop.unwrap_or(0.0), 0.0..=1e3)?;
        check_within("softness", self.softness, 0.0..=0.99)?;
        check_within("max_push_speed", self.max_push_speed, 0.0..=1e6)?;
        check_within("restitution_threshold", self.restitution_threshold, 0.0..=1e6)
    }
}
