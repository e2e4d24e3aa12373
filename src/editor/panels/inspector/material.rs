//! Buttons that give a rigid body, or one of its shapes, a ready-made material.

use egui::Ui;

use super::context::Context;
use crate::editor::widgets::meters::muted;
use crate::scene::{MATERIAL_KEYS, Object, Value};

/// Each material's name, with typical values for [`MATERIAL_KEYS`] when it is dry and touches its like.
const MATERIALS: [(&str, [f64; 5]); 5] = [
    ("Steel", [7850.0, 0.5, 0.5, 0.0005, 0.0005]),
    ("Wood", [600.0, 0.45, 0.3, 0.0015, 0.001]),
    ("Rubber", [1100.0, 1.0, 0.8, 0.01, 0.01]),
    ("Concrete", [2400.0, 0.7, 0.1, 0.003, 0.002]),
    ("Ice", [917.0, 0.03, 0.1, 0.0002, 0.0001]),
];

/// `table` is the body or the shape, which is at the path `keys`.
pub fn show(ui: &mut Ui, context: &mut Context, keys: &str, table: &Value) {
    let has_stated_mass = matches!(context.object(), Some(Object::Body(body)) if body.mass.is_some());
    let present = MATERIAL_KEYS.map(|key| table.entry(key).number());
    ui.horizontal_wrapped(|ui| {
        ui.label(muted("Make it"));
        for (label, values) in MATERIALS {
            let button = ui.add(egui::Button::new(label).selected(values.map(Some) == present)).on_hover_ui(|ui| {
                let [density, friction, restitution, ..] = values;
                ui.label(format!("{density} kg/m³, friction {friction}, restitution {restitution}"));
                if has_stated_mass {
                    ui.label(muted("The body keeps its stated mass."));
                }
            });
            if button.clicked() {
                let entries = MATERIAL_KEYS.into_iter().zip(values).map(|(key, value)| (key.into(), value.into()));
                context.set(keys, Value::Table(entries.collect()));
            }
        }
    });
}
