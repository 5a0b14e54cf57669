//! The egui panels, and the cards that float over the picture.

mod labels;
mod legend;
mod measures;
mod notes;
mod scene;
mod solver;
mod tools;
mod widgets;

use egui::{Panel, Rect, ScrollArea, Ui};

use super::camera::Viewport;
use super::controls::Controls;
pub(super) use labels::labels;
#[cfg(not(target_family = "wasm"))]
pub(super) use legend::legend;
use widgets::section;

/// In a window narrower than this, the plots go below the controls and not in a panel of their own.
const ROOM_FOR_TWO: f32 = 1100.0;
/// In one narrower than this, the controls are hidden at first, and open below the picture.
const ROOM_FOR_ONE: f32 = 700.0;

/// Returns the part of the window that is left for the picture.
pub(super) fn show(ui: &mut Ui, controls: &mut Controls, viewport: Viewport) -> Rect {
    let is_narrow = ui.available_width() < ROOM_FOR_ONE;
    let shows_panels = controls.shows_panels.unwrap_or(!is_narrow);
    controls.has_panel = shows_panels;
    controls.frame.iter().for_each(|frame| labels(ui, frame, &controls.camera, viewport));
    if controls.frame.is_none() {
        ui.painter().rect_filled(ui.max_rect(), 0.0, ui.visuals().panel_fill);
    } else if shows_panels {
        let is_wide = ui.available_width() >= ROOM_FOR_TWO;
        let below = Panel::bottom("controls below").exact_size(0.45 * ui.available_height());
        side(ui, if is_narrow { below } else { Panel::left("controls").exact_size(272.0) }, |ui| {
            section(ui, "Scene", |ui| scene::choice(ui, controls));
            section(ui, "Display", |ui| scene::display(ui, controls));
            if controls.frame.as_ref().is_some_and(|frame| !frame.sliders.is_empty()) {
                section(ui, "Joints", |ui| tools::joints(ui, controls));
            }
            section(ui, "Solver", |ui| solver::show(ui, &mut controls.overrides, &controls.scene_defaults));
            if !is_wide {
                measures::show(ui, controls);
            }
        });
        if is_wide {
            side(ui, Panel::right("measures").exact_size(236.0), |ui| measures::show(ui, controls));
        }
        if !is_narrow {
            Panel::bottom("keys").resizable(false).show(ui, |ui| notes::keys(ui, &controls.play));
        }
    }
    if is_narrow && controls.frame.is_some() {
        Panel::bottom("tools").resizable(false).show(ui, |ui| tools::bar(ui, controls, shows_panels));
    }
    let free = ui.available_rect_before_wrap();
    notes::show(ui, free, controls);
    if controls.play.is_active() && ui.input(|input| input.has_touch_screen()) {
        tools::pad(ui, free, controls);
    }
    free
}

fn side(ui: &mut Ui, panel: Panel, contents: impl FnOnce(&mut Ui)) {
    panel.resizable(false).show(ui, |ui| ScrollArea::vertical().auto_shrink(false).show(ui, contents));
}
