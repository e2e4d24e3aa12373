//! A button that shows a key, and takes another by having it pressed.

use egui::{Button, Event, Role, TextEdit, Ui, WidgetInfo};

use crate::scene::{Key, Value};

/// `label` is the name that screen readers and tests see. A key that scenes cannot use is passed on to be refused.
pub fn key(ui: &mut Ui, label: &str, present: &str, width: f32) -> Option<Value> {
    let (id, size) = (ui.scope_id().with(label), [width, 21.0]);
    let is_waiting = ui.data_mut(|data| data.remove_temp::<bool>(id)).is_some();
    if !is_waiting {
        let button = ui.add_sized(size, Button::new(present).truncate()).on_hover_text("Click, and then press a key");
        button.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));
        if button.clicked() {
            ui.data_mut(|data| data.insert_temp(id, true));
        }
        return None;
    }
    let pressed = ui.input(|input| {
        input.events.iter().find_map(|event| match *event {
            Event::Key { key, physical_key, pressed: true, .. } => Some(physical_key.unwrap_or(key)),
            _ => None,
        })
    });
    // While a text field has the focus, keys come here and do not work the scene.
    let field = ui.add_sized(size, TextEdit::singleline(&mut String::new()).hint_text("press…").id(id.with("field")));
    if pressed.is_none() && !ui.input(|input| input.pointer.any_pressed()) {
        field.request_focus();
        ui.data_mut(|data| data.insert_temp(id, true));
    } else {
        field.surrender_focus();
    }
    let name = pressed.filter(|key| *key != egui::Key::Escape)?.name();
    Some(Key::from_word(name).map_or(name, |key| key.word()).into())
}
