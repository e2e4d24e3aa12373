//! An object's readings as the scene runs, each with a button that plots it.

use egui::{Role, Sense, Ui, WidgetInfo, vec2};

use super::Request;
use crate::editor::meters::{self, muted, quantity};
use crate::editor::{Icon, theme};
use crate::scene::{Form, Scene, Value};
use crate::sim::Sim;

pub const PLOT_BUTTON_WIDTH: f32 = 18.0;

pub struct Live<'a> {
    pub scene: &'a Scene,
    pub sim: &'a Sim,
    pub requests: &'a mut Vec<Request>,
}

impl Live<'_> {
    pub fn readings(&mut self, ui: &mut Ui, name: &str) {
        let values = self.sim.readings(name);
        for entry in self.scene.reading_entries(name).iter().filter(|entry| !matches!(entry.form, Form::Rotation(_))) {
            let (value, unit, path) = (values.entry(entry.key), entry.unit(false), format!("{name}.{}", entry.key));
            let (text, parts): (_, Vec<String>) = match (value, &entry.form) {
                (Value::List(items), form) => {
                    let numbers: Vec<String> =
                        items.iter().filter_map(Value::number).map(|number| quantity(number, "")).collect();
                    let parts = match form {
                        Form::Numbers(_) => [".x", ".y", ".z", ".length"].map(String::from).into(),
                        _ => (0..items.len()).map(|index| format!(".{index}")).collect(),
                    };
                    (format!("{} {unit}", numbers.join("  ")), parts)
                }
                (Value::Number(number), _) => (quantity(*number, unit), vec![String::new()]),
                (other, _) => (if *other == true.into() { "yes" } else { "no" }.into(), Vec::new()),
            };
            let paths: Vec<String> = parts.iter().map(|part| path.clone() + part).collect();
            self.row(ui, &entry.key.replace('_', " "), &paths, |ui| {
                _ = ui.label(text).on_hover_text(entry.explanation())
            });
        }
    }

    /// `contents` are laid out from the right.
    pub fn row(&mut self, ui: &mut Ui, label: &str, paths: &[String], contents: impl FnOnce(&mut Ui)) {
        ui.horizontal(|ui| {
            ui.label(muted(label));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                plot_button(ui, self.scene, paths, self.requests);
                contents(ui);
            });
        });
    }

    /// A joint's or rope's load against its strength.
    pub fn load(&mut self, ui: &mut Ui, name: &str) {
        let Some(load) = self.sim.load_of(name) else { return };
        let parts = match load.torque {
            Some(torque) => {
                vec![("force", "force.length", load.force, "N"), ("torque", "torque.length", torque, "N·m")]
            }
            None => vec![("load", "tension", load.force, "N")],
        };
        for ((label, keys, size, unit), strength) in parts.into_iter().zip(load.strength) {
            self.row(ui, label, &[format!("{name}.{keys}")], |ui| {
                if load.is_broken {
                    return meters::badge(ui, "broken", theme::ERROR);
                }
                bounded(ui, size, strength, unit, "cannot break");
            });
        }
    }
}

/// From the right: a value against its bound, as text and as a bar.
pub fn bounded(ui: &mut Ui, value: f64, bound: f64, unit: &str, unbounded: &str) {
    if bound.is_finite() {
        meters::bar(ui, 84.0, value.abs() / bound);
        ui.label(format!("{} of {}", quantity(value, unit), quantity(bound, unit)));
    } else {
        ui.add_sized([84.0, 14.0], egui::Label::new(muted(unbounded).small()));
        ui.label(quantity(value, unit));
    }
}

/// Plots the one path, or offers a choice of several. With none it leaves its room empty.
pub fn plot_button(ui: &mut Ui, scene: &Scene, paths: &[String], requests: &mut Vec<Request>) {
    let (rect, response) = ui.allocate_exact_size(vec2(PLOT_BUTTON_WIDTH, 16.0), Sense::CLICK);
    let Some(first) = paths.first() else { return };
    let is_plotted = |path: &String| scene.view.plots.contains(path);
    let color = match (paths.iter().any(is_plotted), response.hovered()) {
        (true, _) => theme::ACCENT,
        (false, true) => theme::TEXT,
        (false, false) => theme::MUTED.gamma_multiply(0.55),
    };
    Icon::Plot.paint(ui, rect.shrink(1.5), color);
    let label = format!(
        "Plot {}",
        if paths.len() == 1 { first } else { first.rsplit_once('.').map_or("", |(whole, _)| whole) }
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
    if paths.len() > 1 {
        egui::Popup::menu(&response).show(|ui| {
            let picked = paths.iter().filter(|path| ui.selectable_label(is_plotted(path), *path).clicked());
            requests.extend(picked.cloned().map(Request::Plot));
        });
    } else if response.clicked() {
        requests.push(Request::Plot(first.clone()));
    }
    response.on_hover_text(label);
}
