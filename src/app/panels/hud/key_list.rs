//! The list of a scene's own keys, in as many columns as keep it low.

use std::sync::Arc;

use egui::{Align2, FontId, Galley, Label, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::card::{float_in, or_name};
use crate::app::session::Playback;
use crate::editor::theme;
use crate::scene::{Key, shortened};

// Sizes, in points.
const ROW_HEIGHT: f32 = 20.0;
const CAP_HEIGHT: f32 = 18.0;
const CAP_GAP: f32 = 4.0;
const LABEL_GAP: f32 = 3.0;
const COLUMN_GAP: f32 = 12.0;
/// The list takes no more than this share of the viewport's height, if it has the width for that.
const HEIGHT_SHARE: f32 = 0.24;

struct Row {
    /// The keycaps, each with whether it is lit.
    caps: Vec<(Key, bool)>,
    label: Arc<Galley>,
}

/// Shows the list left of the crane's display, or else above it, and returns where it lies. `display` is the size of
/// that display, which is in the lower right corner of `room`.
pub fn show(ui: &Ui, playback: &Playback, room: Rect, display: Vec2) -> Option<Rect> {
    let label = |text: String| ui.painter().layout_no_wrap(text, FontId::proportional(12.0), theme::TEXT);
    let (scene, machine) = (playback.sim().scene(), playback.machine());
    let mut rows: Vec<Row> = machine
        .controls()
        .map(|control| {
            let is_on = control.toggle && control.value > 0.5;
            Row {
                caps: control.keys.iter().map(|&key| (key, is_on || playback.keyboard().is_held(key))).collect(),
                label: label(shortened(or_name(&control.label, scene.short_name(&control.name)), 40)),
            }
        })
        .collect();
    if machine.next().is_some() {
        let text = format!("{} · Tab: next", shortened(or_name(machine.name(), "This scene's own"), 24));
        let label = ui.painter().layout_no_wrap(text, FontId::proportional(12.0), theme::ACCENT);
        rows.insert(0, Row { caps: Vec::new(), label });
    }
    if rows.is_empty() {
        return None;
    }
    let border = theme::card().total_margin().sum();
    let beside = room.with_max_x(room.right() - display.x);
    let fits_beside = width_of(&rows, rows.len()) + border.x <= beside.width();
    let room = if fits_beside { beside } else { room.with_max_y(room.bottom() - display.y) };
    let space = room.size() - border;
    let rows_within = |height: f32| ((height / ROW_HEIGHT) as usize).max(1);
    let (low, tallest) = (rows_within(HEIGHT_SHARE * ui.max_rect().height()), rows_within(space.y));
    let even = rows.len().div_ceil(rows.len().div_ceil(low.min(tallest)));
    let per_column = (even..tallest.min(rows.len())).find(|&count| width_of(&rows, count) <= space.x);
    let per_column = per_column.unwrap_or(tallest.min(rows.len()));

    let count = rows.len();
    while rows.len() > per_column && width_of(&rows, per_column) > space.x {
        rows.truncate((rows.len() - 1) / per_column * per_column);
        let left_out = count - rows.len() + 1;
        rows.pop();
        rows.push(Row { caps: Vec::new(), label: label(format!("and {left_out} more")) });
    }
    Some(float_in(ui, room, Align2::LEFT_BOTTOM, |ui| draw(ui, &rows, per_column)))
}

fn draw(ui: &mut Ui, rows: &[Row], per_column: usize) {
    let size = vec2(width_of(rows, per_column), (per_column - 1) as f32 * ROW_HEIGHT + CAP_HEIGHT);
    let mut corner = ui.allocate_exact_size(size, Sense::hover()).0.min;
    for column in rows.chunks(per_column) {
        let [caps_width, labels_width] = widths_in(column);
        for (index, Row { caps, label }) in column.iter().enumerate() {
            let start = corner + vec2(0.0, index as f32 * ROW_HEIGHT);
            let mut at = start;
            for &(key, is_lit) in caps {
                keycap(ui, Rect::from_min_size(at, vec2(cap_width(key), CAP_HEIGHT)), key, is_lit);
                at.x += cap_width(key) + CAP_GAP;
            }
            let indent = if caps.is_empty() { 0.0 } else { caps_width };
            let place = Align2::LEFT_CENTER.anchor_size(start + vec2(indent, CAP_HEIGHT / 2.0), label.size());
            ui.place(place, Label::new(label.clone()));
        }
        corner.x += caps_width + labels_width + COLUMN_GAP;
    }
}

fn width_of(rows: &[Row], per_column: usize) -> f32 {
    rows.chunks(per_column).flat_map(widths_in).sum::<f32>() + (rows.len().div_ceil(per_column) - 1) as f32 * COLUMN_GAP
}

/// The width of a column's keycaps, and that of its labels.
fn widths_in(column: &[Row]) -> [f32; 2] {
    let caps = column.iter().map(|row| row.caps.iter().map(|&(key, _)| cap_width(key) + CAP_GAP).sum());
    [caps.fold(0.0, f32::max) + LABEL_GAP, column.iter().map(|row| row.label.size().x).fold(0.0, f32::max)]
}

fn arrow_on(key: Key) -> Option<Vec2> {
    match key {
        Key::Up => Some(Vec2::UP),
        Key::Down => Some(Vec2::DOWN),
        Key::Left => Some(Vec2::LEFT),
        Key::Right => Some(Vec2::RIGHT),
        _ => None,
    }
}

fn cap_width(key: Key) -> f32 {
    if arrow_on(key).is_none() && key.word().len() > 1 { 44.0 } else { 20.0 }
}

fn keycap(ui: &Ui, rect: Rect, key: Key, is_lit: bool) {
    let (fill, ink) = if is_lit { (theme::ACCENT, theme::PANEL) } else { (theme::RAISED, theme::TEXT) };
    ui.painter().rect_filled(rect, 4.0, fill);
    match arrow_on(key) {
        Some(direction) => {
            let (tip, back, side) = (rect.center() + direction * 5.5, direction * -4.0, direction.rot90() * 4.0);
            ui.painter().line(vec![tip + back + side, tip, tip + back - side], Stroke::new(1.4, ink));
            ui.painter().line_segment([tip - direction * 11.0, tip], Stroke::new(1.4, ink));
        }
        None => _ = ui.painter().text(rect.center(), Align2::CENTER_CENTER, key.word(), FontId::monospace(12.0), ink),
    }
}
