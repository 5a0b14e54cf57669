//! The egui panels, and the cards that float over the picture.

mod legend;
mod measures;
mod notes;
mod scene;
mod solver;
mod widgets;

use egui::{Panel, Rect, ScrollArea, Ui};

use super::controls::Controls;
pub(super) use legend::legend;
use widgets::section;

/// In a window narrower than this, the plots go below the controls and not in a panel of their own.
const ROOM_FOR_TWO: f32 = 1100.0;

/// Returns the part of the window that is left for the picture.
pub(super) fn show(ui: &mut Ui, controls: &mut Controls) -> Rect {
    if controls.frame.is_none() {
        ui.painter().rect_filled(ui.max_rect(), 0.0, ui.visuals().panel_fill);
    } else if controls.shows_panels {
        let is_wide = ui.available_width() >= ROOM_FOR_TWO;
        side(ui, Panel::left("controls").exact_size(272.0), |ui| {
            section(ui, "Scene", |ui| scene::choice(ui, controls));
            section(ui, "Display", |ui| scene::display(ui, &mut controls.options));
            section(ui, "Solver", |ui| solver::show(ui, &mut controls.overrides, &controls.scene_defaults));
            if !is_wide {
                measures::show(ui, controls);
            }
        });
        if is_wide {
            side(ui, Panel::right("measures").exact_size(236.0), |ui| measures::show(ui, controls));
        }
        Panel::bottom("keys").resizable(false).show(ui, |ui| notes::keys(ui, &controls.play));
    }
    let free = ui.available_rect_before_wrap();
    notes::show(ui, free, controls);
    free
}

fn side(ui: &mut Ui, panel: Panel, contents: impl FnOnce(&mut Ui)) {
    panel.resizable(false).show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, contents));
}
