//! What floats over the scene: its hint, its keys, its readouts and its objects' labels.

use egui::{Align2, FontId, RichText, Stroke, Ui, vec2};

use super::sandbox::Sandbox;
use super::{operator, strain};
use crate::editor::{Lens, frame_of, theme};
use crate::scene::{Control, Key};
use crate::sim::Look;

const MARGIN: f32 = 14.0;
const MAX_SCRIPT_LINES: usize = 6;

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    let notice = sandbox.notice().or_else(|| sandbox.editor.prompt()).or_else(|| latch_notice(sandbox));
    let scene = sandbox.sim.scene();
    labels(ui, sandbox);
    sandbox.overlays.draw(ui, &sandbox.sim, &sandbox.lens());
    strain::show(ui, sandbox);
    let lines: Vec<&str> = sandbox.sim.shown_lines().take(MAX_SCRIPT_LINES).collect();
    let hint = Some(&scene.view.hint).filter(|hint| !hint.is_empty() && !sandbox.overlays.shows_any());
    if hint.is_some() || !lines.is_empty() {
        float(ui, Align2::CENTER_TOP, |ui| {
            hint.into_iter().for_each(|hint| _ = ui.label(hint));
            lines.into_iter().for_each(|line| _ = ui.label(RichText::new(line).size(17.0).color(theme::ACCENT)));
        });
    }
    let bound: Vec<&Control> = scene.controls().filter(|control| control.enabled && !control.keys.is_empty()).collect();
    if sandbox.shows_keys && !bound.is_empty() && sandbox.viewport.height() > 20.0 * bound.len() as f32 + 170.0 {
        float(ui, Align2::LEFT_BOTTOM, |ui| keys(ui, &bound, sandbox));
    }
    let crane = sandbox.sim.cranes().next();
    crane.iter().for_each(|(_, survey)| operator::mark_landing(ui, &sandbox.sim, survey, &sandbox.lens()));
    if crane.is_some() || scene.readouts().any(|readout| readout.enabled) {
        float(ui, Align2::RIGHT_BOTTOM, |ui| {
            readouts(ui, sandbox);
            crane
                .into_iter()
                .for_each(|(crane, survey)| operator::show(ui, &sandbox.sim, crane, survey, sandbox.viewport.height()));
        });
    }
    if let Some(notice) = notice {
        float(ui, Align2::CENTER_BOTTOM, |ui| ui.label(RichText::new(notice).size(15.0).color(theme::GO)));
    }
}

pub fn float<R>(ui: &Ui, corner: Align2, contents: impl FnOnce(&mut Ui) -> R) {
    let room = ui.max_rect().shrink(MARGIN);
    let area = egui::Area::new(egui::Id::unique(corner)).pivot(corner).fixed_pos(corner.pos_in_rect(&room));
    area.order(egui::Order::Background).interactable(false).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width((room.width() - 24.0).max(40.0));
        theme::card().show(ui, contents);
    });
}

fn or_name<'a>(label: &'a str, name: &'a str) -> &'a str {
    if label.is_empty() { name } else { label }
}

fn latch_notice(sandbox: &Sandbox) -> Option<String> {
    let (control, body) = sandbox.sim.latchable().next()?;
    Some(format!("Press {} to latch {}", control.keys.first()?.word(), sandbox.sim.name_of(body)))
}

fn keys(ui: &mut Ui, bound: &[&Control], sandbox: &Sandbox) {
    egui::Grid::new("keys").spacing([8.0, 2.0]).min_row_height(18.0).show(ui, |ui| {
        for control in bound {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                control.keys.iter().for_each(|&key| {
                    keycap(ui, key, sandbox.keyboard.is_held(key) || (control.toggle && control.value > 0.5))
                });
            });
            ui.label(RichText::new(or_name(&control.label, &control.name)).small());
            ui.end_row();
        }
    });
}

fn keycap(ui: &mut Ui, key: Key, held: bool) {
    let arrow = [
        (Key::Up, vec2(0.0, -1.0)),
        (Key::Down, vec2(0.0, 1.0)),
        (Key::Left, vec2(-1.0, 0.0)),
        (Key::Right, vec2(1.0, 0.0)),
    ];
    let arrow = arrow.into_iter().find(|&(named, _)| named == key).map(|(_, direction)| direction);
    let width = if arrow.is_none() && key.word().len() > 1 { 48.0 } else { 22.0 };
    let (rect, _) = ui.allocate_exact_size(vec2(width, 18.0), egui::Sense::hover());
    let (fill, ink) = if held { (theme::ACCENT, theme::PANEL) } else { (theme::RAISED, theme::TEXT) };
    ui.painter().rect_filled(rect, 4.0, fill);
    match arrow {
        Some(direction) => {
            let (tip, back, side) = (rect.center() + direction * 5.5, direction * -4.0, direction.rot90() * 4.0);
            ui.painter().line(vec![tip + back + side, tip, tip + back - side], Stroke::new(1.4, ink));
            ui.painter().line_segment([tip - direction * 11.0, tip], Stroke::new(1.4, ink));
        }
        None => _ = ui.painter().text(rect.center(), Align2::CENTER_CENTER, key.word(), FontId::monospace(12.0), ink),
    }
}

fn readouts(ui: &mut Ui, sandbox: &Sandbox) {
    egui::Grid::new("readouts").spacing([12.0, 2.0]).min_col_width(0.0).show(ui, |ui| {
        for readout in sandbox.sim.scene().readouts().filter(|readout| readout.enabled) {
            let decimals = readout.decimals as usize;
            let value = sandbox.sim.get(&readout.path).ok().and_then(|value| value.number());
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

/// Each label stands above the shapes of its body or trigger, or at the origin of a body that has none.
fn labels(ui: &Ui, sandbox: &Sandbox) {
    let (sim, lens @ Lens { share, .. }, painter) = (&sandbox.sim, sandbox.lens(), ui.painter_at(sandbox.viewport));
    let labelled = sim.bodies().filter(|body| body.has_label).filter_map(|body| sim.scene().body(sim.name_of(body.id)));
    let bodies = labelled.map(|body| (&body.name, &body.label, sim.looks(&body.name)));
    let bodies = bodies.chain(sim.soft_bodies().map(|(soft, ..)| (&soft.name, &soft.label, sim.looks(&soft.name))));
    let triggers = sim.triggers().map(|(trigger, _, looks)| (&trigger.name, &trigger.label, looks));
    for (name, label, looks) in bodies.chain(triggers).filter(|(_, label, _)| !label.is_empty()) {
        let Some(pose) = frame_of(sim, name, share) else { continue };
        let top = Look::bounds_of(looks, pose).map_or(pose.position, |bounds| bounds.center().with_y(bounds.max.y));
        if let Some(anchor) = lens.project(top) {
            theme::tag(&painter, Align2::CENTER_BOTTOM, anchor - vec2(0.0, 8.0), label.clone());
        }
    }
}
