//! Controls that move bodies: the sliders of joints, and what stands in for the keyboard on a touch screen.

use egui::{Align2, Rect, Sense, Slider, SliderClamping, Ui, vec2};
use glam::Vec2;

use super::widgets::{ACCENT, card, choose, table};
use crate::viewer::controls::{Controls, Tool};
use crate::viewer::worker::Command;

const PAD_RADIUS: f32 = 48.0;

pub(super) fn joints(ui: &mut Ui, controls: &mut Controls) {
    let mut moved = None;
    // A robot's names often differ only at their ends, so they get most of the width.
    ui.spacing_mut().slider_width = 66.0;
    table(ui, "joints", |ui| {
        for slider in controls.frame.iter_mut().flat_map(|frame| &mut frame.sliders) {
            ui.add_sized([118.0, 18.0], egui::Label::new(&slider.name).truncate());
            let widget = Slider::new(&mut slider.position, slider.range[0]..=slider.range[1]);
            if ui
                .add(widget.clamping(SliderClamping::Edits).custom_formatter(|value, _| format!("{value:.2}")))
                .changed()
            {
                moved = Some(Command::Pose(slider.joint, slider.position));
            }
            ui.end_row();
        }
    });
    moved.into_iter().for_each(|command| controls.command(command));
}

/// The buttons of a narrow window, which are large enough for a finger.
pub(super) fn bar(ui: &mut Ui, controls: &mut Controls, shows_panels: bool) {
    ui.spacing_mut().interact_size.y = 36.0;
    ui.spacing_mut().item_spacing.x = 5.0;
    ui.horizontal_wrapped(|ui| {
        choose(ui, &mut controls.tool, &Tool::ALL);
        controls.paused ^= ui.button(if controls.paused { "Run" } else { "Pause" }).clicked();
        if ui.button("Reset").clicked() {
            controls.command(Command::Reset);
        }
        if ui.button(if shows_panels { "Less" } else { "More" }).clicked() {
            controls.shows_panels = Some(!shows_panels);
        }
    });
}

/// A pad that walks or drives, as the arrow keys do.
pub(super) fn pad(ui: &Ui, within: Rect, controls: &mut Controls) {
    card(ui, "pad", within, Align2::RIGHT_BOTTOM, |ui| {
        let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(2.0 * PAD_RADIUS), Sense::drag());
        let held = response.interact_pointer_pos().filter(|_| response.dragged());
        let offset = held.map_or(egui::Vec2::ZERO, |finger| (finger - rect.center()) / PAD_RADIUS);
        controls.play.pad = Vec2::new(offset.x, -offset.y).clamp_length_max(1.0);
        ui.painter().circle_stroke(rect.center(), PAD_RADIUS, (1.0, ui.visuals().text_color()));
        ui.painter().circle_filled(
            rect.center() + 0.7 * PAD_RADIUS * vec2(controls.play.pad.x, -controls.play.pad.y),
            14.0,
            ACCENT,
        );
    });
}
