//! Choosing a scene, running it, and choosing how it is shown.

use egui::{ComboBox, DragValue, Key, Slider, TextEdit, Ui};
use rockfall::{BuiltInScene, SceneSource};

use super::widgets::{choose, row, table};
use crate::viewer::controls::{Controls, IS_PAGE, SPEEDS, Tool};
use crate::viewer::options::{Colouring, ContactOverlay};
use crate::viewer::worker::Command;

pub(super) fn choice(ui: &mut Ui, controls: &mut Controls) {
    table(ui, "scene", |ui| {
        if !controls.is_own_world {
            source(ui, controls);
        }
        row(ui, "Speed", |ui| choose(ui, &mut controls.speed, &SPEEDS));
        row(ui, "A click", |ui| choose(ui, &mut controls.tool, &Tool::ALL));
    });
    ui.columns_const(|[pause, step, reset]| {
        let button = |ui: &mut Ui, text: &str| ui.vertical_centered_justified(|ui| ui.button(text)).inner.clicked();
        controls.paused ^= button(pause, if controls.paused { "Run" } else { "Pause" });
        if button(step, "Step") {
            controls.single_step();
        }
        if reset.add_enabled_ui(!controls.is_own_world, |reset| button(reset, "Reset")).inner {
            controls.command(Command::Reset);
        }
    });
}

fn source(ui: &mut Ui, controls: &mut Controls) {
    if !IS_PAGE {
        row(ui, "Scene", |ui| picker(ui, controls));
        row(ui, "File", |ui| file(ui, controls));
    }
    if controls.source.built_in().is_some() && !IS_PAGE {
        row(ui, "Bodies", |ui| body_count(ui, controls));
    }
    if row(ui, "Back end", |ui| choose(ui, &mut controls.on_cpu, &[(false, "GPU"), (true, "CPU reference")])) {
        controls.command(Command::Reset);
    }
}

fn picker(ui: &mut Ui, controls: &mut Controls) {
    let name = controls.source.name.file_name().unwrap_or_default().display().to_string();
    ComboBox::from_id_salt("picker").width(170.0).height(480.0).truncate().selected_text(&name).show_ui(ui, |ui| {
        for scene in BuiltInScene::ALL {
            if ui.selectable_label(name == scene.name, scene.name).on_hover_text(scene.description).clicked() {
                controls.open(SceneSource::named(scene.name));
            }
        }
    });
}

/// Not every desktop lets a file be dropped on the window.
fn file(ui: &mut Ui, controls: &mut Controls) {
    let field =
        TextEdit::singleline(&mut controls.wanted_file).hint_text("drop one, or type a path").desired_width(162.0);
    if ui.add(field).lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !controls.wanted_file.is_empty()
    {
        controls.open_file(controls.wanted_file.trim().into());
    }
}

/// The scene is rebuilt once the slider is let go.
fn body_count(ui: &mut Ui, controls: &mut Controls) {
    let slider = Slider::new(&mut controls.wanted_bodies, 10..=1_000_000).logarithmic(true);
    let response = ui.add(slider.clamping(egui::SliderClamping::Edits).update_while_editing(false));
    if response.drag_stopped() || (response.changed() && !response.is_pointer_button_down_on()) {
        let mut source = controls.source.clone();
        source.bodies = Some(controls.wanted_bodies);
        controls.open(source);
    }
}

pub(super) fn display(ui: &mut Ui, Controls { options, frame, follows, .. }: &mut Controls) {
    table(ui, "display", |ui| {
        // One row would be wider than the panel.
        for (name, colourings) in ["Colour by", ""].into_iter().zip(Colouring::ALL.chunks(3)) {
            row(ui, name, |ui| choose(ui, &mut options.colouring, colourings));
        }
        row(ui, "Contacts", |ui| choose(ui, &mut options.contacts, &ContactOverlay::ALL));
        if let Some(numbers) = frame.as_ref().map(|frame| &frame.worlds).filter(|numbers| numbers.len() > 1) {
            row(ui, "Worlds", |ui| worlds(ui, &mut options.world, numbers));
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut options.bounds, "Bounds");
        ui.checkbox(&mut options.joints, "Joints");
        ui.checkbox(&mut options.see_through, "See through walls");
        ui.checkbox(&mut options.names, "Names");
        ui.checkbox(follows, "Follow the selected body");
    });
}

fn worlds(ui: &mut Ui, shown: &mut Option<u32>, numbers: &[u32]) {
    let place = shown.and_then(|number| numbers.binary_search(&number).ok());
    let (mut shows_one, mut place) = (place.is_some(), place.unwrap_or(0));
    let mut has_changed = choose(ui, &mut shows_one, &[(false, "side by side"), (true, "one")]);
    if shows_one {
        let number_at = |place: f64, _| numbers[(place as usize).min(numbers.len() - 1)].to_string();
        let place_of = |text: &str| numbers.binary_search(&text.trim().parse().ok()?).ok().map(|place| place as f64);
        let field = DragValue::new(&mut place).range(0..=numbers.len() - 1).speed(0.1);
        has_changed |= ui.add(field.custom_formatter(number_at).custom_parser(place_of)).changed();
    }
    if has_changed {
        *shown = shows_one.then_some(numbers[place]);
    }
}
