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
fn a_layer_sinks_by_the_slop_and_half_a_percent_at_most() {
    for height in [2, 10, 25] {
        let last = after_seconds(5.0, height, |_| ());
        let gaps = last[..usize::from(height)].windows(2).map(|pair| pair[1].position.y - pair[0].position.y);
        assert_at_most(largest(gaps.map(|gap| 1.0 - gap)), 0.006);
    }
}

#[test]
fn out_of_substeps_half_the_step_is_four_times_as_stiff_and_iterations_change_nothing() {
    // Less the slop of each layer.
    let sinking = |change: fn(&mut Settings)| {
        let capped = |settings: &mut Settings| {
            settings.max_substeps = 4;
            change(settings);
        };
        9.5 - 0.01 - after_seconds(5.0, 10, capped)[9].position.y
    };
    let usual = sinking(|_| ());
    assert_near(sinking(|settings| settings.dt /= 2.0) / usual, 0.25, 0.03);
    assert_near(sinking(|settings| settings.iterations = 3) / usual, 1.0, 0.03);
    assert_near(sinking(|settings| settings.substeps = Some(8)) / usual, 0.5, 0.03);
}
