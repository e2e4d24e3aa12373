//! The cards that float over the viewport.

use egui::{Align2, Rect, Ui};

use crate::editor::theme;

/// The space between a card and the viewport's edge, in points.
pub const MARGIN: f32 = 10.0;

/// A card in a corner of the viewport. Returns where it lies.
pub fn float<R>(ui: &Ui, corner: Align2, contents: impl FnOnce(&mut Ui) -> R) -> Rect {
    float_in(ui, ui.max_rect().shrink(MARGIN), corner, contents)
}

/// A card in a corner of `room`. Returns where it lies.
pub fn float_in<R>(ui: &Ui, room: Rect, corner: Align2, contents: impl FnOnce(&mut Ui) -> R) -> Rect {
    let (id, at) = (egui::Id::unique(corner), corner.pos_in_rect(&room));
    let before = ui.memory(|memory| memory.area_rect(id));
    let area = egui::Area::new(id).pivot(corner).fixed_pos(at);
    let shown = area.order(egui::Order::Background).interactable(false).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width((room.width() - 24.0).max(40.0));
        theme::card().show(ui, contents).response.rect.size()
    });
    // An area is placed by its size in the frame before, so a paused program needs one more frame.
    if before.is_some_and(|before| (before.size() - shown.response.rect.size()).length() > 1.0) {
        ui.ctx().request_repaint();
    }
    corner.anchor_size(at, shown.inner)
}

/// An object's label, or its name if it has no label.
pub fn or_name<'a>(label: &'a str, name: &'a str) -> &'a str {
    if label.is_empty() { name } else { label }
}
