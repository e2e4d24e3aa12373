//! What an instance has changed in its scene, and which instance a member lies in.

use egui::{Label, RichText, Ui};

use super::context::Context;
use super::property::MAX_LISTED;
use crate::editor::command::Command;
use crate::editor::selection::Selection;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::theme;
use crate::scene::{Instance, Object, shortened};

/// Says where a member's changes are kept. Other objects get no such line.
pub fn show_holder(ui: &mut Ui, context: &mut Context) {
    let Some((holder, _)) = context.object().and_then(|object| context.scene.holder_of(object.name())) else { return };
    ui.horizontal(|ui| {
        ui.label(muted("Changes are overrides of"));
        if ui.link(shortened(&holder.name, 20)).on_hover_text("Select the whole instance").clicked() {
            context.commands.push(Command::Select(Selection::only(&holder.name)));
        }
    });
}

/// Whether the subject is a member whose key at `keys`, or a part of that, is overridden.
pub fn is_overridden(context: &Context, keys: &str) -> bool {
    let holder = context.object().and_then(|object| context.scene.holder_of(object.name()));
    holder.is_some_and(|(holder, name)| holder.set.touches(&format!("{name}.{keys}")))
}

/// A line under an overridden key, with a button that takes the override back.
pub fn show_revert(ui: &mut Ui, context: &mut Context, keys: &str, column: f32) {
    let Some(name) = context.object().map(Object::name).filter(|_| is_overridden(context, keys)) else { return };
    ui.horizontal(|ui| {
        ui.add_space(column - ui.cursor().left() + 4.0);
        context.commands.extend(revert_button(ui, "Revert", format!("{name}.{keys}")));
    });
}

pub fn show_changes(ui: &mut Ui, context: &mut Context, instance: &Instance) {
    if context.scene.is_member(&instance.name) {
        return;
    }
    ui.separator();
    let count = instance.without.len() + instance.set.0.len();
    ui.label(
        RichText::new(if count == 0 { "No overrides".into() } else { format!("Overrides ({count})") })
            .color(theme::LINK),
    );
    let removed = instance.without.iter().map(|name| ("Restore", name, format!("without {name}")));
    let changed = instance.set.0.iter().map(|(path, value)| ("Revert", path, format!("{path} = {value}")));
    for (word, path, text) in removed.chain(changed).take(MAX_LISTED) {
        ui.horizontal(|ui| {
            context.commands.extend(revert_button(ui, word, format!("{}/{path}", instance.name)));
            ui.add(Label::new(shortened(&text, 200)).truncate());
        });
    }
    ui.add_space(6.0);
    if ui.button("Unpack").on_hover_text("Make its objects this scene's own, with no tie to its file").clicked() {
        context.commands.push(Command::Unpack(instance.name.clone()));
    }
}

fn revert_button(ui: &mut Ui, word: &str, path: String) -> Option<Command> {
    let button = ui.small_button(word).on_hover_text("Go back to what the instance's own scene has");
    button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("{word} {path}")));
    button.clicked().then_some(Command::Revert(path))
}
