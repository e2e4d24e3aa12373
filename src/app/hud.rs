//! What floats over the scene: its hint, its keys, its readouts and its objects' labels.

use egui::{Align2, FontId, Rect, RichText, Ui, Vec2};

use super::sandbox::Sandbox;
use super::{key_list, labels, operator, strain};
use crate::editor::{Notice, theme};

/// In points: around the cards, and between them.
const MARGIN: f32 = 10.0;
const GAP: f32 = 6.0;
const MAX_SCRIPT_LINES: usize = 6;

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    let notice =
        sandbox.notice().or_else(|| sandbox.editor.prompt().or_else(|| latch_notice(sandbox)).map(Notice::news));
    let scene = sandbox.sim.scene();
    labels::show(ui, sandbox);
    sandbox.overlays.draw(ui, &sandbox.sim, &sandbox.lens());
    strain::show(ui, sandbox);
    let lines: Vec<&str> = sandbox.sim.shown_lines().take(MAX_SCRIPT_LINES).collect();
    let hint = Some(&scene.view.hint).filter(|hint| !hint.is_empty() && !sandbox.overlays.shows_any());
    let heading = (hint.is_some() || !lines.is_empty()).then(|| {
        float(ui, Align2::CENTER_TOP, |ui| {
            hint.into_iter().for_each(|hint| _ = ui.label(hint));
            lines.into_iter().for_each(|line| _ = ui.label(RichText::new(line).size(17.0).color(theme::ACCENT)));
        })
    });
    let (room, display) = (ui.max_rect().shrink(MARGIN), display(ui, sandbox));
    let room = heading.map_or(room, |heading| room.with_min_y(heading.bottom() + GAP));
    let display_size = display.map_or(Vec2::ZERO, |display| display.size() + Vec2::splat(GAP));
    let keys = sandbox.shows_keys.then(|| key_list::show(ui, sandbox, room, display_size)).flatten();
    if let Some(notice) = notice {
        show_notice(ui, notice, room, &Vec::from_iter(display.into_iter().chain(keys)));
    }
}

/// The readouts and the crane's display, if the scene has any.
fn display(ui: &Ui, sandbox: &Sandbox) -> Option<Rect> {
    let sim = &sandbox.sim;
    let Some((crane, survey)) = sim.cranes().next() else {
        let has_readouts = sim.scene().readouts().any(|readout| readout.enabled);
        return has_readouts.then(|| float(ui, Align2::RIGHT_BOTTOM, |ui| readouts(ui, sandbox)));
    };
    operator::mark_landing(ui, sim, survey, &sandbox.lens());
    Some(float(ui, Align2::RIGHT_BOTTOM, |ui| {
        operator::show(ui, sim, crane, survey, sandbox.viewport.size(), |ui| readouts(ui, sandbox))
    }))
}

/// At the foot of `room`, or at its top if it would cover one of the `cards` there.
fn show_notice(ui: &Ui, notice: Notice, room: Rect, cards: &[Rect]) {
    let border = theme::card().total_margin().sum();
    let text =
        ui.painter().layout(notice.text, FontId::proportional(15.0), notice.color, (room.width() - border.x).max(40.0));
    let foot = Align2::CENTER_BOTTOM.align_size_within_rect(text.size() + border, room);
    let bottom =
        if cards.iter().any(|card| card.intersects(foot)) { room.top() + foot.height() } else { room.bottom() };
    float_in(ui, room.with_max_y(bottom), Align2::CENTER_BOTTOM, |ui| ui.label(text));
}

/// A card in a corner of the viewport. Returns where it lies.
pub fn float<R>(ui: &Ui, corner: Align2, contents: impl FnOnce(&mut Ui) -> R) -> Rect {
    float_in(ui, ui.max_rect().shrink(MARGIN), corner, contents)
}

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

pub fn or_name<'a>(label: &'a str, name: &'a str) -> &'a str {
    if label.is_empty() { name } else { label }
}

fn latch_notice(sandbox: &Sandbox) -> Option<String> {
    let (control, body) = sandbox.sim.latchable().next()?;
    Some(format!("Press {} to latch {}", control.keys.first()?.word(), sandbox.sim.name_of(body)))
}

fn readouts(ui: &mut Ui, sandbox: &Sandbox) {
    egui::Grid::new("readouts").spacing([12.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        for readout in sandbox.sim.scene().readouts().filter(|readout| readout.enabled) {
            let decimals = readout.decimals as usize;
            let value = sandbox.sim.number_at(&readout.path);
            let text = value.map_or("–".into(), |value| {
                let (shown, place) = (value * readout.scale + readout.offset, 10_f64.powi(decimals as i32));
                // Adding zero turns a rounded −0 into 0.
                format!("{:.decimals$}", (shown.max(readout.min) * place).round() / place + 0.0)
            });
            ui.label(RichText::new(or_name(&readout.label, &readout.name)).color(theme::MUTED));
            ui.label(RichText::new(format!("{text:>5}")).font(FontId::monospace(26.0)));
            ui.label(RichText::new(&readout.unit).color(theme::MUTED));
            ui.end_row();
        }
    });
}
