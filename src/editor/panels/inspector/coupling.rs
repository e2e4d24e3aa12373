//! What a coupling is doing now: how fast each of its axes moves, and how far it has slipped.

use egui::Ui;

use super::context::Context;
use super::drive_tuning::{ANGULAR, LINEAR};
use super::readings::reading_row;
use crate::editor::widgets::meters::{self, quantity};
use crate::editor::widgets::theme;
use crate::scene::{AXIS_KEYS, Coupling, shortened};

/// The share of its `max_force` above which a coupling is said to slip.
const SLIPPING: f64 = 0.999;

pub fn show(ui: &mut Ui, context: &mut Context, coupling: &Coupling) {
    let (sim, name) = (context.sim, &coupling.name);
    for term in &coupling.terms {
        let Some(axis) = sim.scene().joint(&term.joint).and_then(|joint| term.axis_on(joint).ok()) else { continue };
        let units = if axis < 3 { &LINEAR } else { &ANGULAR };
        let path = format!("{}.{}.{}", term.joint, units.readings[1], AXIS_KEYS[axis % 3]);
        let speed = sim.number_at(&path).unwrap_or(0.0);
        let text = if axis < 3 { quantity(speed, "m/s") } else { quantity(speed / 6.0, "rpm") };
        reading_row(ui, context, &shortened(&term.joint, 20), &[path], |ui| _ = ui.label(text));
    }
    let (path, share) = (format!("{name}.slip"), sim.load_of(name).and_then(|load| load.share()));
    if let Some((slip, share)) = sim.number_at(&path).zip(share) {
        let text = quantity(slip, sim.scene().unit_of(&path));
        reading_row(ui, context, "slip", &[path], |ui| {
            ui.label(text);
            if share > SLIPPING {
                meters::badge(ui, "slipping", theme::ACCENT);
            }
        });
    }
}
