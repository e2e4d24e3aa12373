//! The row that binds keys to a drive, a winch or a belt.

use egui::Ui;

use super::{Place, Rows, under};
use crate::editor::inspector::Request;
use crate::editor::{bind, fields};
use crate::scene::{Key, Object, Subject};

/// In points.
const KEY_WIDTH: f32 = 62.0;
const MORE_WIDTH: f32 = 46.0;

impl Rows<'_> {
    /// Shows the keys that work it, or a button that gives it some.
    pub(super) fn binding(&mut self, ui: &mut Ui, place: Place) {
        let Some(object) = self.object() else { return };
        if !matches!(
            (object, place.last_key()),
            (Object::Joint(_), "drive") | (Object::Rope(_), "winch") | (Object::Conveyor(_), "speed")
        ) {
            return;
        }
        ui.horizontal(|ui| {
            let Some(control) = bind::bound_control(self.scene, object.name(), place.keys) else {
                ui.add_space(self.column - ui.cursor().left() + 4.0);
                if ui.button("Bind keys").on_hover_text(bind::PURPOSE).clicked() {
                    self.requests.push(Request::Bind(object.name().into(), place.keys.into()));
                }
                return;
            };
            ui.label("keys");
            ui.add_space(self.column - ui.cursor().left() + 4.0);
            let each = (ui.available_width() - MORE_WIDTH) / control.keys.len().max(1) as f32;
            let width = (each - ui.spacing().item_spacing.x).min(KEY_WIDTH);
            for (index, key) in control.keys.iter().enumerate() {
                let words = || Key::ALL.iter().map(|key| key.word().to_owned()).collect();
                let picked =
                    fields::choice(ui, &format!("{} key {index}", place.keys), Some(key.word()), None, width, words);
                self.requests.extend(
                    picked.map(|key| Request::Set(Subject::Object(control.name.clone()), under("keys", index), key)),
                );
            }
            if ui.button("More").on_hover_text("Select the control, to change its speed and ramp").clicked() {
                self.requests.push(Request::Select(control.name.clone()));
            }
        });
    }
}
