//! An object's readings as the scene runs, each with a button that plots it.

use egui::{Role, Sense, Ui, WidgetInfo, vec2};

use super::context::Context;
use crate::editor::command::Command;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::meters::{self, muted, quantity};
use crate::editor::widgets::theme;
use crate::scene::{Form, Object, Value};

pub const PLOT_BUTTON_WIDTH: f32 = 18.0;

/// Shows a row for each of the object's readings.
pub fn show_all(ui: &mut Ui, context: &mut Context, name: &str) {
    let (values, is_angular) = (context.sim.readings(name), context.scene.is_angular(name, ""));
    for entry in context.scene.reading_entries(name).iter().filter(|entry| !matches!(entry.form, Form::Rotation(_))) {
        let (value, unit, path) = (values.entry(entry.key), entry.unit(is_angular), format!("{name}.{}", entry.key));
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
        reading_row(ui, context, &entry.key.replace('_', " "), &paths, |ui| {
            _ = ui.label(text).on_hover_text(entry.explanation())
        });
    }
}

/// A row with a label, a button that plots `paths`, and `contents`, which are laid out from the right.
pub fn reading_row(ui: &mut Ui, context: &mut Context, label: &str, paths: &[String], contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.label(muted(label));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            plot_button(ui, context, paths);
            contents(ui);
        });
    });
}

/// Shows the load of a joint, a rope or a coupling against its strength, and its peak so far.
pub fn show_load(ui: &mut Ui, context: &mut Context, name: &str) {
    let Some(load) = context.sim.load_of(name) else { return };
    // For the force and the torque: the label, and the keys of the mean and of the peak.
    let (parts, unbounded) = match context.object() {
        Some(Object::Rope(_)) => ([["load", "tension", "peak_tension"]; 2], "cannot break"),
        Some(Object::Coupling(_)) => ([["effort", "force", "peak_force"]; 2], "cannot slip"),
        _ => ([["force", "force.length", "peak_force"], ["torque", "torque.length", "peak_torque"]], "cannot break"),
    };
    for (part, ([label, mean_keys, peak_keys], unit)) in parts.into_iter().zip(["N", "N·m"]).enumerate() {
        let Some((size, peak)) = load.sizes[part].zip(load.peaks[part]) else { continue };
        reading_row(ui, context, label, &[format!("{name}.{mean_keys}")], |ui| {
            if load.is_broken {
                return meters::badge(ui, "broken", theme::ERROR);
            }
            bounded_value(ui, size, load.strength[part], unit, unbounded);
        });
        reading_row(ui, context, "   peak so far", &[format!("{name}.{peak_keys}")], |ui| {
            ui.add_space(84.0 + ui.spacing().item_spacing.x);
            ui.label(quantity(peak, unit)).on_hover_text("The most in any substep. The plot shows each step's peak.");
        });
    }
}

/// Shows a value against its bound, as text and as a bar. An infinite bound shows the text `unbounded` in the bar's
/// place.
pub fn bounded_value(ui: &mut Ui, value: f64, bound: f64, unit: &str, unbounded: &str) {
    if bound.is_finite() {
        meters::bar(ui, 84.0, value.abs() / bound);
        ui.label(format!("{} of {}", quantity(value, unit), quantity(bound, unit)));
    } else {
        ui.add_sized([84.0, 14.0], egui::Label::new(muted(unbounded).small()));
        ui.label(quantity(value, unit));
    }
}

/// A button that toggles the plot of one path, or opens a menu of several. With no paths it leaves its space empty.
pub fn plot_button(ui: &mut Ui, context: &mut Context, paths: &[String]) {
    let Context { scene, commands, .. } = context;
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
            commands.extend(picked.cloned().map(Command::TogglePlot));
        });
    } else if response.clicked() {
        commands.push(Command::TogglePlot(first.clone()));
    }
    response.on_hover_text(label);
}
