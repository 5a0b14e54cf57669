//! The panel that edits the solver's settings while the scene runs.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Slider, SliderClamping, Ui};
use rockfall::{ContactModel, Settings, Solver};

use super::widgets::{choose, row, table};
use crate::viewer::session::SettingsOverride;

const SLIDER_WIDTH: f32 = 96.0;
const MODELS: [(ContactModel, &str); 3] =
    [(ContactModel::Constraint, "Rigid"), (ContactModel::Penalty, "Penalty"), (ContactModel::Hertz, "Hertz")];

/// Baumgarte stabilisation as it is taught: one substep, several rigid solve iterations, and no relax iterations.
fn textbook(settings: &Settings) -> Settings {
    let mut taught = settings.clone();
    (taught.substeps, taught.iterations, taught.relax_iterations, taught.softness) = (Some(1), 10, 0, 0.0);
    taught
}

/// The settings for another contact model. Those that do not depend on the model are kept.
fn for_model(model: ContactModel, settings: &Settings, own: &Settings) -> Settings {
    let mut base = if model == own.contact_model { own.clone() } else { Settings::for_model(model) };
    let Settings { gravity, bounds, material_pairs, .. } = settings.clone();
    (base.gravity, base.dt, base.bounds, base.material_pairs) = (gravity, own.dt, bounds, material_pairs);
    (base.periodic, base.fluid) = (settings.periodic, settings.fluid);
    base
}

/// A scene's own value may lie outside the slider's range, and stays as it is until it is edited.
fn slider<T: Numeric>(value: &mut T, range: RangeInclusive<T>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).update_while_editing(false)
}

/// A check box and a slider for an optional value. While the box is not ticked, `otherwise` describes the default.
fn optional(ui: &mut Ui, value: &mut Option<f32>, first: f32, range: RangeInclusive<f32>, otherwise: &str) {
    let mut is_set = value.is_some();
    if ui.checkbox(&mut is_set, "").changed() {
        *value = is_set.then_some(first);
    }
    ui.spacing_mut().slider_width = SLIDER_WIDTH - 26.0;
    let is_wide = *range.end() > 1e3 * first;
    match value {
        Some(value) => ui.add(slider(value, range).logarithmic(is_wide)),
        None => ui.weak(otherwise),
    };
}

pub(super) fn show(ui: &mut Ui, overrides: &mut SettingsOverride, own: &SettingsOverride) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    ui.horizontal(|ui| {
        if ui.selectable_label(overrides == own, "Scene's own").clicked() {
            *overrides = own.clone();
        }
        if !overrides.settings.is_force_model() {
            let taught = textbook(&overrides.settings);
            let hint = "One step of ten rigid iterations, with no relax iteration to take the bias back out";
            if ui.selectable_label(overrides.settings == taught, "Textbook Baumgarte").on_hover_text(hint).clicked() {
                overrides.settings = taught;
            }
        }
    });
    table(ui, "solver", |ui| {
        let mut model = overrides.settings.contact_model;
        if row(ui, "Contact", |ui| choose(ui, &mut model, &MODELS)) {
            overrides.settings = for_model(model, &overrides.settings, &own.settings);
        }
        substeps(ui, &mut overrides.settings);
        match model {
            ContactModel::Constraint => {
                iterations(ui, &mut overrides.settings);
                contacts(ui, &mut overrides.settings);
            }
            ContactModel::Penalty => springs(ui, &mut overrides.settings),
            _ => {}
        }
        row(ui, "Friction", |ui| optional(ui, &mut overrides.friction, 0.5, 0.0..=2.0, "each body's own"));
        row(ui, "Restitution", |ui| optional(ui, &mut overrides.restitution, 0.5, 0.0..=1.0, "each body's own"));
        world(ui, &mut overrides.settings, &own.settings);
    });
    if !overrides.settings.is_force_model() {
        ui.horizontal(|ui| {
            ui.checkbox(&mut overrides.settings.warm_start, "Warm starting");
            ui.checkbox(&mut overrides.settings.sleep, "Sleep");
        });
    }
}

fn substeps(ui: &mut Ui, settings: &mut Settings) {
    let (mut substeps, most) = (settings.substep_count(), if settings.is_force_model() { 128 } else { 16 });
    row(ui, "Substeps", |ui| {
        let mut is_fixed = !settings.has_automatic_substeps();
        if !settings.is_force_model() && ui.checkbox(&mut is_fixed, "").changed() {
            settings.substeps = is_fixed.then_some(substeps);
        }
        if !is_fixed {
            ui.weak("as each island needs");
        } else if ui.add(slider(&mut substeps, 1..=most)).changed() {
            settings.substeps = Some(substeps);
        }
    });
}

fn springs(ui: &mut Ui, settings: &mut Settings) {
    row(ui, "Stiffness (N/m)", |ui| optional(ui, &mut settings.stiffness, 1e5, 1.0..=1e10, "by each mass"));
    row(ui, "Damping (N·s/m)", |ui| optional(ui, &mut settings.damping, 1e2, 1e-4..=1e7, "by restitution"));
    row(ui, "Deepest (m)", |ui| optional(ui, &mut settings.max_penetration, 0.05, 0.0..=0.5, "by each body's size"));
    row(ui, "Correction", |ui| {
        ui.add(slider(&mut settings.position_correction, 0.2..=0.8))
            .on_hover_text("The share of a deeper overlap that is removed in a substep")
    });
}

fn iterations(ui: &mut Ui, settings: &mut Settings) {
    row(ui, "Method", |ui| choose(ui, &mut settings.solver, &[(Solver::Pgs, "PGS"), (Solver::Jacobi, "Jacobi")]));
    row(ui, "Iterations", |ui| {
        ui.add(slider(&mut settings.iterations, 1..=50)).on_hover_text("Biased, in each substep")
    });
    row(ui, "Relax iterations", |ui| {
        let hint = "Unbiased, in each substep. They take back the energy that the bias put in";
        ui.add(slider(&mut settings.relax_iterations, 0..=8)).on_hover_text(hint)
    });
}

fn contacts(ui: &mut Ui, settings: &mut Settings) {
    row(ui, "Baumgarte β", |ui| {
        ui.add(slider(&mut settings.baumgarte, 0.0..=2.0)).on_hover_text("The share of an overlap pushed out in a step")
    });
    row(ui, "Slop (m)", |ui| optional(ui, &mut settings.slop, 0.005, 0.0..=0.05, "by each body's size"));
    row(ui, "Softness", |ui| ui.add(slider(&mut settings.softness, 0.0..=0.5)));
    row(ui, "Push cap (m/s)", |ui| ui.add(slider(&mut settings.max_push_speed, 0.0..=20.0)));
    row(ui, "Bounce (m/s)", |ui| {
        optional(ui, &mut settings.restitution_threshold, 1.0, 0.0..=5.0, "by size and gravity")
    });
}

fn world(ui: &mut Ui, settings: &mut Settings, own: &Settings) {
    row(ui, "Gravity", |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for component in settings.gravity.as_mut() {
            ui.add(DragValue::new(component).speed(0.05).range(-1e3..=1e3).clamp_existing_to_range(false));
        }
    });
    let (mut rate, fastest) = (settings.dt.recip(), (10.0 / own.dt).max(1000.0));
    if row(ui, "Steps a second", |ui| {
        ui.add(slider(&mut rate, 0.01 * fastest..=fastest).logarithmic(true).max_decimals(0))
    })
    .changed()
    {
        settings.dt = rate.recip();
    }
}
