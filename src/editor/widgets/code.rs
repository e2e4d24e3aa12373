//! An editor for a script's text, with line numbers.

use egui::{FontId, Label, RichText, Role, ScrollArea, TextEdit, Ui, WidgetInfo, text::LayoutJob};

use super::theme;

/// Returns the new text once the editor has lost the focus. It can be opened in a window of its own, named `title`.
pub fn editor(ui: &mut Ui, label: &str, title: &str, text: &str) -> Option<String> {
    let id = ui.scope_id().with(label);
    let mut is_large = ui.data(|data| data.get_temp(id.with("large"))).unwrap_or(false);
    is_large ^= ui.add(egui::Button::new("Open in a window").selected(is_large)).clicked();
    let mut edited = None;
    if is_large {
        let window =
            egui::Window::new(title).id(id.with("window")).default_size([620.0, 420.0]).default_pos([240.0, 90.0]);
        window.collapsible(false).open(&mut is_large).show(ui.ctx(), |ui| {
            ScrollArea::both().auto_shrink(false).show(ui, |ui| edited = lines(ui, id, label, text, 13.0));
        });
    } else {
        ScrollArea::horizontal().show(ui, |ui| edited = lines(ui, id, label, text, 11.5));
    }
    ui.data_mut(|data| data.insert_temp(id.with("large"), is_large));
    edited
}

fn lines(ui: &mut Ui, id: egui::Id, label: &str, text: &str, size: f32) -> Option<String> {
    let (kept, font) = (ui.data_mut(|data| data.remove_temp::<String>(id)), FontId::monospace(size));
    let mut draft = kept.clone().unwrap_or_else(|| text.to_owned());
    let numbers: Vec<String> = (1..=draft.split('\n').count()).map(|number| format!("{number:>3}")).collect();
    // Lines are not wrapped, so that each stays beside its number.
    let mut layout = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        ui.painter().layout_job(LayoutJob::simple(text.as_str().into(), font.clone(), theme::TEXT, f32::INFINITY))
    };
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.add_space(2.0);
            ui.add(Label::new(RichText::new(numbers.join("\n")).font(font.clone()).color(theme::MUTED)).extend());
        });
        let field = TextEdit::multiline(&mut draft).code_editor().desired_rows(10).layouter(&mut layout);
        let response = ui.add(field.id(id).desired_width(ui.available_width() - 8.0));
        response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, label));
    });
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    (kept.is_some() && draft != text).then_some(draft)
}
