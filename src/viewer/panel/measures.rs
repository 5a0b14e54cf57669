//! The running plots, and the time that each stage takes.

use egui::{Align, Color32, Layout, ProgressBar, RichText, Ui};
use egui_plot::{Line, Plot};
use rockfall::Statistics;

use super::widgets::{ACCENT, quantity, section};
use crate::viewer::controls::Controls;
use crate::viewer::history::{CURVES, Curve, History};
use crate::viewer::render::Frame;

pub(super) fn show(ui: &mut Ui, controls: &Controls) {
    let Some(frame) = &controls.frame else { return };
    section(ui, "Time in a step", |ui| stages(ui, frame));
    section(ui, "Plots", |ui| {
        CURVES.iter().for_each(|curve| plot(ui, curve, &controls.history, &frame.statistics));
        if controls.is_own_world {
            return;
        }
        let has_previous = !controls.history.previous.is_empty();
        ui.weak(if has_previous { "The last run is in grey." } else { "Reset to compare with this run." });
    });
}

fn labelled_value(ui: &mut Ui, name: &str, value: String) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(RichText::new(value).color(ACCENT)));
    });
}

fn plot(ui: &mut Ui, curve: &Curve, history: &History, latest: &Statistics) {
    labelled_value(ui, curve.name, quantity((curve.value)(latest), curve.unit));
    let line = |name: &str, samples: &[(f64, Statistics)], color: Color32| {
        let points: Vec<[f64; 2]> = samples.iter().map(|(time, sample)| [*time, (curve.value)(sample)]).collect();
        Line::new(name, points).color(color).width(1.5)
    };
    let samples = || history.current.iter().chain(&history.previous);
    let top = samples().map(|(_, sample)| (curve.value)(sample)).fold(0.0, f64::max);
    let plot = Plot::new(curve.name).height(62.0).min_size(egui::Vec2::ZERO).include_x(0.0).include_y(0.0);
    // The labels stand above the curves.
    let plot = plot.include_y(1.3 * top);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let shown = plot.show_axes(false).show_grid(false).show(ui, |plot| {
        plot.line(line("last run", &history.previous, Color32::from_gray(120)));
        plot.line(line("this run", &history.current, ACCENT));
    });

    let end = samples().map(|(time, _)| *time).fold(0.0, f64::max);
    let (inside, font) = (shown.response.rect.shrink(3.0), egui::FontId::proportional(10.0));
    for (corner, text) in
        [(egui::Align2::LEFT_TOP, quantity(top, curve.unit)), (egui::Align2::RIGHT_TOP, quantity(end, "s"))]
    {
        ui.painter().text(corner.pos_in_rect(&inside), corner, text, font.clone(), Color32::from_gray(150));
    }
}

fn stages(ui: &mut Ui, frame: &Frame) {
    labelled_value(ui, "Whole step", frame.step_ms.map_or("none yet".into(), |ms| quantity(ms / 1e3, "s")));
    let longest = frame.stage_ms.iter().map(|(_, ms)| *ms).fold(1e-9, f64::max);
    egui::Grid::new("stages").spacing([6.0, 1.0]).min_row_height(14.0).show(ui, |ui| {
        for (stage, ms) in &frame.stage_ms {
            ui.label(*stage);
            ui.add(ProgressBar::new((ms / longest) as f32).desired_width(74.0).desired_height(6.0));
            ui.label(quantity(ms / 1e3, "s"));
            ui.end_row();
        }
    });
    ui.weak(frame.adapter.as_deref().unwrap_or("The CPU reference"));
}
