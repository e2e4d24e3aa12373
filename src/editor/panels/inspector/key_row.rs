//! The row that binds keyboard keys to a drive, a winch or a belt.

use egui::{Label, RichText, Ui};

use super::context::Context;
use super::property::{MAX_LISTED, Property, child_path};
use crate::editor::command::Command;
use crate::editor::edits::key_binding::{Binding, bound_control};
use crate::editor::selection::Selection;
use crate::editor::widgets::{key_field, theme};
use crate::scene::{Control, Object, Scene, Subject, shortened};

/// The widths of a key's button and of the More button, in points.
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
            return bind_button(ui, context, property.keys);
        };
        ui.label("keys");
        ui.add_space(column - ui.cursor().left() + 4.0);
        let each = (ui.available_width() - MORE_WIDTH) / control.keys.len().max(1) as f32;
        let width = (each - ui.spacing().item_spacing.x).min(KEY_WIDTH);
        for (index, key) in control.keys.iter().enumerate() {
            let picked = key_field::key(ui, &format!("{} key {index}", property.keys), key.word(), width);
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
    bound_control(context.scene, object.name(), property.keys)
        .into_iter()
        .for_each(|control| show_clash(ui, context.scene, control));
}

/// The button that binds keys to what lies at `keys`, in all selected objects. For a drive it asks what they should set.
pub fn bind_button(ui: &mut Ui, context: &mut Context, keys: &str) {
    let Some(object) = context.object() else { return };
    let mut bind =
        |binding| context.commands.push(Command::BindKeys { name: object.name().into(), keys: keys.into(), binding });
    let response = if matches!(object, Object::Joint(_)) {
        let choices = [
            (Binding::Position, "Position", "It moves while a key is down, and then holds, as a boom or a ram does"),
            (Binding::Speed, "Speed", "It runs while a key is down, as a wheel or a motor does"),
        ];
        let menu = ui.menu_button("Bind keys", |ui| {
            let chosen =
                choices.into_iter().filter(|(_, word, meaning)| ui.button(*word).on_hover_text(*meaning).clicked());
            chosen.for_each(|(binding, ..)| bind(binding));
        });
        menu.response
    } else {
        let button = ui.button("Bind keys");
        button.clicked().then(|| bind(Binding::Speed));
        button
    };
    response.on_hover_text("Adds a control that works this with a pair of keys");
}

/// Says so if another control of the same machine has one of these keys.
pub fn show_clash(ui: &mut Ui, scene: &Scene, control: &Control) {
    let machine = |control: &Control| scene.instances_around(&control.name).next_back().map(|around| &around.name);
    let others = scene
        .controls()
        .filter(|other| other.enabled && other.name != control.name && machine(other) == machine(control));
    for other in others.take(MAX_LISTED) {
        if let Some(key) = control.keys.iter().find(|key| other.keys.contains(key)) {
            let text = format!("{} also works {}", key.word(), shortened(&other.name, 30));
            ui.add(Label::new(RichText::new(text).color(theme::ACCENT)).wrap());
        }
    }
}
