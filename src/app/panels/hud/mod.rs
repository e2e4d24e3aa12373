//! What floats over the scene: its hint, its keys, its readouts and its objects' labels.

pub mod axes;
mod card;
mod crane_display;
mod key_list;
mod labels;
mod overlays;
mod strain;

use egui::{Align2, FontId, Rect, RichText, Ui, Vec2};

use super::context::AppView;
use crate::app::input::ActiveMachine;
use crate::editor::{Notice, Projection, theme};
use crate::scene::Rig;
use crate::sim::Sim;
use card::{MARGIN, float, float_in, or_name};

/// The space between two cards, in points.
const GAP: f32 = 6.0;
const MAX_SCRIPT_LINES: usize = 6;

pub fn show(ui: &mut Ui, view: AppView, projection: &Projection, shows_keys: bool) {
    let (sim, scene, machine) = (view.sim(), view.sim().scene(), view.playback().machine());
    let prompt = || view.session.editor().prompt().or_else(|| latch_prompt(sim, machine)).map(Notice::info);
    let notice = view.session.notice().cloned().or_else(prompt);
    labels::show(ui, sim, projection);
    overlays::show(ui, view.playback(), view.overlays, projection);
    strain::show(ui, sim, view.overlays, projection);
    let lines: Vec<&str> = sim.shown_lines().take(MAX_SCRIPT_LINES).collect();
    let hint = Some(&scene.view.hint).filter(|hint| !hint.is_empty() && !view.overlays.shows_any());
    let heading = (hint.is_some() || !lines.is_empty()).then(|| {
        float(ui, Align2::CENTER_TOP, |ui| {
            hint.into_iter().for_each(|hint| _ = ui.label(hint));
            lines.into_iter().for_each(|line| _ = ui.label(RichText::new(line).size(17.0).color(theme::ACCENT)));
        })
    });
    let (room, display) = (ui.max_rect().shrink(MARGIN), display(ui, sim, machine, projection));
    let room = heading.map_or(room, |heading| room.with_min_y(heading.bottom() + GAP));
    let display_size = display.map_or(Vec2::ZERO, |display| display.size() + Vec2::splat(GAP));
    let keys = shows_keys.then(|| key_list::show(ui, view.playback(), room, display_size)).flatten();
    if let Some(notice) = notice {
        show_notice(ui, notice, room, &Vec::from_iter(display.into_iter().chain(keys)));
    }
}

/// Shows the readouts and the crane's display, if the machine has any, and returns where they lie.
fn display(ui: &Ui, sim: &Sim, machine: ActiveMachine, projection: &Projection) -> Option<Rect> {
    let Some((crane, measurement)) = sim.cranes().find(|(crane, _)| machine.shows(&crane.name)) else {
        let has_readouts = sim.scene().readouts().any(|readout| readout.enabled && machine.shows(&readout.name));
        return has_readouts.then(|| float(ui, Align2::RIGHT_BOTTOM, |ui| readouts(ui, sim, machine)));
    };
    crane_display::mark_landing(ui, sim, measurement, projection);
    Some(float(ui, Align2::RIGHT_BOTTOM, |ui| {
        crane_display::show(ui, sim, crane, measurement, projection.rect.size(), |ui| readouts(ui, sim, machine))
    }))
}

/// Shows the notice at the foot of `room`, or at its top if it would cover one of the `cards` there.
fn show_notice(ui: &Ui, notice: Notice, room: Rect, cards: &[Rect]) {
    let border = theme::card().total_margin().sum();
    let text =
        ui.painter().layout(notice.text, FontId::proportional(15.0), notice.color, (room.width() - border.x).max(40.0));
    let foot = Align2::CENTER_BOTTOM.align_size_within_rect(text.size() + border, room);
    let bottom =
        if cards.iter().any(|card| card.intersects(foot)) { room.top() + foot.height() } else { room.bottom() };
    float_in(ui, room.with_max_y(bottom), Align2::CENTER_BOTTOM, |ui| ui.label(text));
}

fn latch_prompt(sim: &Sim, machine: ActiveMachine) -> Option<String> {
    let control =
        machine.controls().find(|control| control.latch.is_some() && sim.rig_of(&control.name) != Rig::Direct);
    let ready = sim.latchable().find(|(latch, _)| machine.controls().any(|control| control.name == latch.name));
    let control = ready.map(|(control, _)| control).or(control)?;
    let (key, gear) = (control.keys.first()?.word(), sim.rig_of(&control.name));
    let gear = match gear {
        Rig::Direct => return Some(format!("Press {key} to latch {}", sim.name_of(ready?.1))),
        Rig::TwoSlings => "two slings",
        Rig::FourSlings => "four slings",
        Rig::SpreaderBar => "the spreader bar",
    };
    match ready {
        Some((_, body)) => Some(format!("Press {key} to take {} on {gear}", sim.name_of(body))),
        None if sim.is_true_at(&format!("{}.latched", control.name)) => None,
        None => Some(format!("Bring the hook over a load, to take it on {gear}")),
    }
}

fn readouts(ui: &mut Ui, sim: &Sim, machine: ActiveMachine) {
    egui::Grid::new("readouts").spacing([12.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        for readout in sim.scene().readouts().filter(|readout| readout.enabled && machine.shows(&readout.name)) {
            let decimals = readout.decimals as usize;
            let value = sim.number_at(&readout.path);
            let text = value.map_or("–".into(), |value| {
                let (shown, place) = (value * readout.scale + readout.offset, 10_f64.powi(decimals as i32));
                // Adding zero turns a rounded −0 into 0.
                format!("{:.decimals$}", (shown.max(readout.min) * place).round() / place + 0.0)
            });
            ui.label(RichText::new(or_name(&readout.label, sim.scene().short_name(&readout.name))).color(theme::MUTED));
            ui.label(RichText::new(format!("{text:>5}")).font(FontId::monospace(26.0)));
            ui.label(RichText::new(&readout.unit).color(theme::MUTED));
            ui.end_row();
        }
    });
}
