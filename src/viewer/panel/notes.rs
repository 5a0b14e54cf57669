//! The status, the selected body, errors and the keys.

use egui::{Align2, Color32, Rect, RichText, Ui};
use glam::Vec3;
use rockfall::{BodyType, ShapeType};

use super::legend::legend;
use super::widgets::{ACCENT, card, count, quantity, row, table};
use crate::viewer::controls::{Controls, IS_PAGE};
use crate::viewer::input;
use crate::viewer::play::Play;
use crate::viewer::render::{Frame, Selected};

/// Below this share of the speed asked for, the status says that the device is too slow.
const SLOW: f64 = 0.93;

pub(super) fn show(ui: &Ui, within: Rect, controls: &mut Controls) {
    if let Some(frame) = &controls.frame {
        card(ui, "status", within, Align2::LEFT_TOP, |ui| status(ui, frame, controls));
        legend(ui, within, frame, &controls.options);
        if let Some(selected) = &frame.selected {
            // In a narrow picture it would cover the status.
            let corner = if within.width() < 560.0 { Align2::LEFT_BOTTOM } else { Align2::RIGHT_TOP };
            card(ui, "selected", within, corner, |ui| inspect(ui, selected));
        }
    }
    if let Some(name) = &controls.loading {
        // A page shows the progress itself.
        if !IS_PAGE {
            card(ui, "loading", within, Align2::CENTER_CENTER, |ui| _ = ui.heading(format!("Loading {name}…")));
        }
    } else if let Some(error) = controls.error.clone() {
        card(ui, "error", within, Align2::CENTER_CENTER, |ui| {
            ui.set_max_width(0.7 * within.width());
            ui.add(egui::Label::new(RichText::new(error).color(Color32::from_rgb(255, 138, 128)).size(14.0)).wrap());
            if ui.button("Dismiss").clicked() {
                controls.error = None;
            }
        });
    }
}

fn status(ui: &mut Ui, frame: &Frame, controls: &Controls) {
    let [bodies, contacts] = [frame.bodies, frame.statistics.contacts].map(count);
    ui.label(RichText::new(format!("{bodies} bodies, {contacts} contacts")).strong());
    ui.label(format!("{:.2} s, step {}", frame.time, frame.step));
    let share = 100.0 * frame.achieved_speed * controls.speed;
    if controls.paused {
        ui.colored_label(ACCENT, "Paused");
    } else if frame.achieved_speed < SLOW {
        ui.colored_label(ACCENT, format!("This device runs it at {share:.*}% of real time", usize::from(share < 10.0)));
    } else if controls.speed < 1.0 {
        ui.colored_label(ACCENT, format!("Slow motion: {share:.0}%"));
    }
}

fn inspect(ui: &mut Ui, Selected { index, name, description, state, contacts, load, .. }: &Selected) {
    let kind = match description.body_type {
        BodyType::Dynamic if state.asleep => "asleep",
        BodyType::Dynamic => "awake",
        BodyType::Static => "static",
        _ => "kinematic",
    };
    let title = name.as_ref().map_or_else(|| format!("Body {index}"), |name| format!("{name} (body {index})"));
    ui.label(RichText::new(format!("{title}, {kind}")).strong());
    let vector = |Vec3 { x, y, z }: Vec3, unit: &str| format!("{x:.3}, {y:.3}, {z:.3} {unit}");
    let [low, high] = description.shape.bounds();
    let size = match description.shape.shape_type() {
        ShapeType::Sphere => ("Radius", quantity(description.shape.radius().into(), "m")),
        ShapeType::Plane => ("Normal", vector(state.rotation * Vec3::Y, "")),
        _ => ("Size", vector(high - low, "m")),
    };
    let shape = [("Shape", description.shape.to_string()), size];
    let mass = (description.body_type == BodyType::Dynamic).then(|| ("Mass", mass_text(description.mass)));
    let rest = [
        ("Position", vector(state.position, "m")),
        ("Velocity", vector(state.velocity, "m/s")),
        ("Spin", vector(state.angular_velocity, "rad/s")),
        ("Material", format!("friction {}, restitution {}", description.friction, description.restitution)),
        ("Contacts", format!("{contacts} points, {} in all", quantity((*load).into(), "N"))),
    ];
    table(ui, "inspected", |ui| {
        shape.into_iter().chain(mass).chain(rest).for_each(|(name, value)| _ = row(ui, name, |ui| ui.strong(value)));
    });
}

fn mass_text(kilograms: f32) -> String {
    if kilograms < 1e3 { quantity(1e3 * f64::from(kilograms), "g") } else { quantity(f64::from(kilograms) / 1e3, "t") }
}

pub(super) fn keys(ui: &mut Ui, play: &Play) {
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(13.0, 0.0);
        for (key, meaning) in input::keys(play) {
            let (mut text, font) = (egui::text::LayoutJob::default(), egui::FontId::proportional(12.0));
            text.append(key, 0.0, egui::TextFormat::simple(font.clone(), ACCENT));
            text.append(meaning, 4.0, egui::TextFormat::simple(font, ui.visuals().text_color()));
            ui.add(egui::Label::new(text).extend());
        }
    });
}
