//! The remedies of docs/tuning.md do what it says.

use rockfall::{Backend, Body, BodyState, Settings};

use crate::support::*;

fn column(height: u8) -> impl Iterator<Item = Body> {
    (0..height).map(f64::from).map(|i| cube([0.01 * (7.0 * i).sin(), i + 0.5, 0.01 * (3.0 * i).cos()]))
}

fn after_seconds(seconds: f64, height: u8, change: impl FnOnce(&mut Settings)) -> Vec<BodyState> {
    let mut settings = awake();
    change(&mut settings);
    let steps = (seconds / settings.dt).round() as usize;
    Run::new(&Backend::Cpu, settings, column(height).chain([ground()])).after(steps)
}

#[test]
fn sinking_falls_with_the_substeps_and_with_the_square_of_the_step_but_not_with_the_iterations() {
    // Less the slop of each layer.
    let sinking = |change: fn(&mut Settings)| 9.5 - 0.01 - after_seconds(5.0, 10, change)[9].position.y;
    let usual = sinking(|_| ());
    assert_near(usual, 0.02, 0.002);
    assert_near(sinking(|settings| settings.substeps = Some(8)) / usual, 0.5, 0.03);
    assert_near(sinking(|settings| settings.dt /= 2.0) / usual, 0.25, 0.03);
    assert_near(sinking(|settings| settings.iterations = 3) / usual, 1.0, 0.03);
}

#[test]
fn a_shorter_step_holds_a_taller_column() {
    for (height, dt) in [(16, 1.0 / 60.0), (25, 1.0 / 120.0), (40, 1.0 / 240.0)] {
        let top = after_seconds(20.0, height, |settings| settings.dt = dt)[usize::from(height) - 1].position;
        assert_near(top.y, f32::from(height) - 0.5, 0.1);
        assert_at_most(top.with_y(0.0).length(), 0.1);
    }
}
