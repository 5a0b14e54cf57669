//! The names of bodies, drawn over the picture.

use egui::{Align2, Color32, FontId, Rect, Ui, vec2};

use crate::viewer::camera::{Camera, Viewport};
use crate::viewer::render::Frame;

/// A label that would cover an earlier one is left out.
pub(in crate::viewer) fn labels(ui: &Ui, frame: &Frame, camera: &Camera, viewport: Viewport) {
    let (painter, mut taken) = (ui.painter(), Vec::<Rect>::new());
    for (name, position) in &frame.labels {
        let Some(pixel) = camera.project(*position, viewport) else { continue };
        let point = egui::Pos2::from((pixel / viewport.scale).to_array());
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(12.0), Color32::WHITE);
        let rect = Align2::CENTER_BOTTOM.anchor_size(point - vec2(0.0, 7.0), text.size());
        if taken.iter().all(|other| !other.intersects(rect.expand(2.0))) {
            painter.rect_filled(rect.expand2(vec2(4.0, 1.0)), 3.0, Color32::from_black_alpha(190));
            painter.circle(point, 2.0, Color32::WHITE, (1.0, Color32::BLACK));
            painter.galley(rect.min, text, Color32::WHITE);
            taken.push(rect);
        }
    }
}
