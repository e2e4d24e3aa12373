//! The row that binds keyboard keys to a drive, a winch or a belt.

use egui::Ui;

use super::context::Context;
use super::property::{Property, child_path};
use crate::editor::command::Command;
use crate::editor::edits::key_binding::bound_control;
use crate::editor::selection::Selection;
use crate::editor::widgets::fields;
use crate::scene::{Key, Object, Subject};

pub const BIND_TOOLTIP: &str = "Adds a control that works this with a pair of keys";
/// The widths of a key's drop-down list and of the More button, in points.
const KEY_WIDTH: f32 = 62.0;
const MORE_WIDTH: f32 = 46.0;

/// Shows the keys that work the property, or a button that binds some. Other properties get no such row. The
/// widgets start at the screen x `column`.
pub fn show(ui: &mut Ui, context: &mut Context, property: Property, column: f32) {
    let Some(object) = context.object() else { return };
    if !matches!(
        (object, property.last_key()),
        (Object::Joint(_), "drive") | (Object::Rope(_), "winch") | (Object::Conveyor(_), "speed")
    ) {
        return;
    }
    ui.horizontal(|ui| {
        let Some(control) = bound_control(context.scene, object.name(), property.keys) else {
            ui.add_space(column - ui.cursor().left() + 4.0);
            if ui.button("Bind keys").on_hover_text(BIND_TOOLTIP).clicked() {
                context.commands.push(Command::BindKeys { name: object.name().into(), keys: property.keys.into() });
            }
            return;
        };
        ui.label("keys");
        ui.add_space(column - ui.cursor().left() + 4.0);
        let each = (ui.available_width() - MORE_WIDTH) / control.keys.len().max(1) as f32;
        let width = (each - ui.spacing().item_spacing.x).min(KEY_WIDTH);
        for (index, key) in control.keys.iter().enumerate() {
            let words = || Key::ALL.iter().map(|key| key.word().to_owned()).collect();
            let picked =
                fields::choice(ui, &format!("{} key {index}", property.keys), Some(key.word()), None, width, words);
            context.commands.extend(picked.map(|key| Command::SetProperty {
                subject: Subject::Object(control.name.clone()),
                keys: child_path("keys", index),
                value: key,
            }));
        }
        if ui.button("More").on_hover_text("Select the control, to change its speed and ramp").clicked() {
            context.commands.push(Command::Select(Selection::only(&control.name)));
        }
    });
}
