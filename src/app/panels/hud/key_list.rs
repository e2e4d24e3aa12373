//! The list of a scene's own keys, in as many columns as keep it low.
//!
//! While a script's line asks for keys, it folds down to the controls that have those, and any that are being worked.

use std::sync::Arc;

use egui::{Align2, FontId, Galley, Label, Rect, Sense, Stroke, Ui, Vec2, vec2};

use super::card::{float_in, or_name};
use crate::app::input::gamepad::name_of;
use crate::app::session::Playback;
use crate::editor::theme;
use crate::scene::{Control, Key, shortened};
use crate::sim::keys_asked_for;

// Sizes, in points.
const ROW_HEIGHT: f32 = 20.0;
const CAP_HEIGHT: f32 = 18.0;
const CAP_GAP: f32 = 4.0;
const LABEL_GAP: f32 = 3.0;
const COLUMN_GAP: f32 = 12.0;
/// The list takes no more than this share of the viewport's height, if it has the width for that.
const HEIGHT_SHARE: f32 = 0.24;

/// A list of no more controls than this is always shown whole.
const SHORT: usize = 4;
const ID: &str = "key list";

/// What the list keeps from frame to frame.
#[derive(Clone, Default)]
struct Memory {
    /// The keys that a script's line last asked for.
    wanted: Vec<Key>,
    /// Whether the user has unfolded it.
    shows_all: bool,
}

#[derive(Clone, Copy)]
struct Cap {
    key: Key,
    is_lit: bool,
    is_asked: bool,
}

struct Row {
    caps: Vec<Cap>,
    label: Arc<Galley>,
}

/// Shows the list left of the crane's display, or else above it, and returns where it lies. `display` is the size of
/// that display, which is in the lower right corner of `room`.
pub fn show(ui: &Ui, playback: &Playback, room: Rect, display: Vec2) -> Option<Rect> {
    let label = |text: String| ui.painter().layout_no_wrap(text, FontId::proportional(12.0), theme::TEXT);
    let (scene, machine) = (playback.sim().scene(), playback.machine());
    let (gamepad, mut memory) =
        (playback.gamepad(), ui.data(|data| data.get_temp::<Memory>(egui::Id::unique(ID))).unwrap_or_default());
    let asked: Vec<Key> = playback.sim().shown_lines().flat_map(keys_asked_for).map(|(_, key)| key).collect();
    if !asked.is_empty() || playback.sim().shown_lines().next().is_none() {
        memory.wanted.clone_from(&asked);
    }
    let matters =
        |control: &&Control| control.value != 0.0 || control.keys.iter().any(|key| memory.wanted.contains(key));
    let can_fold = machine.controls().count() > SHORT && !memory.wanted.is_empty();
    let row = |control: &Control| {
        let (is_on, binding) = (control.toggle && control.value > 0.5, gamepad.binding_of(control));
        let mut text = shortened(or_name(&control.label, scene.short_name(&control.name)), 40);
        if gamepad.state().is_some() && binding.inputs != [None; 2] {
            let inputs = Vec::from_iter(binding.inputs.into_iter().flatten().map(name_of)).join(" / ");
            text += &format!("  ·  {}{inputs}", if binding.is_shifted { "LB + " } else { "" });
        }
        let cap =
            |&key: &Key| Cap { key, is_lit: is_on || playback.keyboard().is_held(key), is_asked: asked.contains(&key) };
        Row { caps: control.keys.iter().map(cap).collect(), label: label(text) }
    };
    let mut rows: Vec<Row> =
        machine.controls().filter(|control| !can_fold || memory.shows_all || matters(control)).map(row).collect();
    if machine.next().is_some() {
        let text = format!("{} · Tab: next", shortened(or_name(machine.name(), "This scene's own"), 24));
        let label = ui.painter().layout_no_wrap(text, FontId::proportional(12.0), theme::ACCENT);
        rows.insert(0, Row { caps: Vec::new(), label });
    }
    if can_fold {
        let text = if memory.shows_all { "Fewer keys" } else { "All keys" };
        rows.push(Row {
            caps: Vec::new(),
            label: ui.painter().layout_no_wrap(text.into(), FontId::proportional(12.0), theme::LINK),
        });
    } else if rows.is_empty() {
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
    let card = float_in(ui, room, Align2::LEFT_BOTTOM, |ui| draw(ui, &rows, per_column));
    if can_fold
        && ui
            .interact(card, egui::Id::unique(ID), Sense::CLICK)
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
    {
        memory.shows_all ^= true;
    }
    ui.data_mut(|data| data.insert_temp(egui::Id::unique(ID), memory));
    Some(card)
}

fn draw(ui: &mut Ui, rows: &[Row], per_column: usize) {
    let size = vec2(width_of(rows, per_column), (per_column - 1) as f32 * ROW_HEIGHT + CAP_HEIGHT);
    let mut corner = ui.allocate_exact_size(size, Sense::hover()).0.min;
    for column in rows.chunks(per_column) {
        let [caps_width, labels_width] = widths_in(column);
        for (index, Row { caps, label }) in column.iter().enumerate() {
            let start = corner + vec2(0.0, index as f32 * ROW_HEIGHT);
            let mut at = start;
            for &cap in caps {
                keycap(ui, Rect::from_min_size(at, vec2(cap_width(cap.key), CAP_HEIGHT)), cap);
                at.x += cap_width(cap.key) + CAP_GAP;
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
    let caps = column.iter().map(|row| row.caps.iter().map(|cap| cap_width(cap.key) + CAP_GAP).sum());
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

fn keycap(ui: &Ui, rect: Rect, Cap { key, is_lit, is_asked }: Cap) {
    let (fill, ink) = if is_lit { (theme::ACCENT, theme::PANEL) } else { (theme::RAISED, theme::TEXT) };
    ui.painter().rect_filled(rect, 4.0, fill);
    if is_asked {
        ui.painter().rect_stroke(rect, 4.0, Stroke::new(1.5, theme::ACCENT), egui::StrokeKind::Inside);
    }
    match arrow_on(key) {
        Some(direction) => {
            let (tip, back, side) = (rect.center() + direction * 5.5, direction * -4.0, direction.rot90() * 4.0);
            ui.painter().line(vec![tip + back + side, tip, tip + back - side], Stroke::new(1.4, ink));
            ui.painter().line_segment([tip - direction * 11.0, tip], Stroke::new(1.4, ink));
        }
        None => _ = ui.painter().text(rect.center(), Align2::CENTER_CENTER, key.word(), FontId::monospace(12.0), ink),
    }
}
