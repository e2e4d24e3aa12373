//! Input fields for single values. Each returns the new value in the frame in which the user gives one.
//!
//! Every `label` is the name that screen readers and tests see, and is not drawn.

use std::cell::Cell;

use egui::{DragValue, Response, Role, TextEdit, Ui, WidgetInfo, vec2};

use super::quantity::parse_quantity;
use crate::scene::{Bounds, Value, parse_value};

const HEIGHT: f32 = 21.0;
/// A list with more choices than this can be searched.
const SHORT_LIST: usize = 10;
/// The most choices that are listed at once.
const LONG_LIST: usize = 300;

fn set_accessible_name(response: &Response, kind: Role, label: &str) {
    response.widget_info(|| WidgetInfo::labeled(kind, true, label));
}

/// Formats a number to about five figures. Infinity stands for a bound that is not set, so it reads "none".
pub fn format_number(number: f64) -> String {
    match number.abs() {
        f64::INFINITY => "none".into(),
        size if size >= 1e7 || (size < 1e-4 && size > 0.0) => format!("{number:.1e}"),
        size => {
            let decimals = (4 - size.max(1e-1).log10().floor() as i32).max(0) as usize;
            let text = format!("{:.decimals$}", number + 0.0);
            if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
        }
    }
}

/// A number that can be dragged, or typed as a sum and with a unit. Dragging stops at the bounds. Typed input is passed on unchecked, so that
/// validation can refuse it with a reason.
pub fn number(ui: &mut Ui, label: &str, number: f64, bounds: &Bounds, unit: &str, width: f32) -> Option<Value> {
    let (no_bound, unreadable) =
        (if bounds.start().is_infinite() { f64::NEG_INFINITY } else { f64::INFINITY }, Cell::new(None));
    let parse = |text: &str| {
        let parsed = match text.trim() {
            "" | "none" => Some(no_bound),
            text => parse_quantity(text, unit),
        };
        unreadable.set(parsed.is_none().then(|| text.into()));
        parsed
    };
    let (mut edited, speed) =
        (number, if unit.starts_with('°') { 0.5 } else { (0.005 * number.abs()).clamp(0.01, 1e9) });
    let widget = DragValue::new(&mut edited)
        .speed(speed)
        .custom_formatter(|number, _| format_number(number))
        .custom_parser(parse)
        .update_while_editing(false);
    // egui's minimum width would push a narrow row past its panel's edge.
    let usual_width = std::mem::replace(&mut ui.spacing_mut().interact_size.x, width);
    let (_, rect) = ui.allocate_space(vec2(width, HEIGHT));
    let response = ui.place(rect, widget.clip_text(true));
    ui.spacing_mut().interact_size.x = usual_width;
    set_accessible_name(&response, Role::SpinButton, label);
    let edited = if response.dragged() { edited.clamp(*bounds.start(), *bounds.end()) } else { edited };
    unreadable.take().or((format_number(edited) != format_number(number) && !edited.is_nan()).then(|| edited.into()))
}

/// A row of up to three numbers. Returns the index of the one that was changed, with its value.
pub fn numbers(
    ui: &mut Ui,
    label: &str,
    parts: &[f64],
    bounds: &Bounds,
    unit: &str,
    width: f32,
) -> Option<(usize, Value)> {
    let each = (width - ui.spacing().item_spacing.x * (parts.len() - 1) as f32) / parts.len() as f32;
    let mut changed = None;
    for (index, (&part, letter)) in parts.iter().zip(["x", "y", "z"]).enumerate() {
        changed =
            number(ui, &format!("{label}.{letter}"), part, bounds, unit, each).map(|value| (index, value)).or(changed);
    }
    changed
}

/// A text field that commits on Enter or when it loses focus. Esc discards the draft.
pub fn text(ui: &mut Ui, label: &str, text: &str, width: f32) -> Option<String> {
    let id = ui.scope_id().with(label);
    let kept = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut draft = kept.clone().unwrap_or_else(|| text.to_owned());
    let widget = TextEdit::singleline(&mut draft);
    let response = ui.add(widget.id(id).desired_width(width - 8.0));
    set_accessible_name(&response, Role::TextInput, label);
    // The response's own focus is also lost while another window is in front, which must not commit the text.
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, draft));
        return None;
    }
    let is_dropped = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (kept.is_some() && draft != text && !is_dropped).then_some(draft)
}

/// A field for a value of any type, typed as in a scene file. What does not parse is taken as text.
pub fn any(ui: &mut Ui, label: &str, value: &Value, width: f32) -> Option<Value> {
    let typed = text(ui, label, &if *value == Value::Absent { String::new() } else { value.to_string() }, width)?;
    Some(if typed.trim().is_empty() { Value::Absent } else { parse_value(&typed).unwrap_or(Value::Text(typed)) })
}

pub fn flag(ui: &mut Ui, label: &str, mut flag: bool) -> Option<bool> {
    let response = ui.checkbox(&mut flag, "");
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, flag, label));
    response.changed().then_some(flag)
}

/// A drop-down list of `words`. If `unset` is given, it is listed first, and choosing it gives an absent value.
pub fn choice(
    ui: &mut Ui,
    label: &str,
    chosen: Option<&str>,
    unset: Option<&str>,
    width: f32,
    words: impl FnOnce() -> Vec<String>,
) -> Option<Value> {
    let mut picked = None;
    let menu = egui::ComboBox::from_id_salt(label)
        .width(width)
        .height(360.0)
        .truncate()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(chosen.or(unset).unwrap_or_default());
    let choices = |ui: &mut Ui| {
        let words = words();
        let search = if words.len() > SHORT_LIST { search_field(ui, label) } else { String::new() };
        let unset = unset.filter(|_| search.is_empty()).map(|unset| (unset, chosen.is_none(), Value::Absent));
        let found = words.iter().filter(|word| word.to_lowercase().contains(&search)).take(LONG_LIST);
        let found = found.map(|word| (word.as_str(), chosen == Some(word), word.as_str().into()));
        for (word, is_chosen, value) in unset.into_iter().chain(found) {
            if ui.selectable_label(is_chosen, word).clicked() {
                picked = (!is_chosen).then_some(value);
                ui.close();
            }
        }
    };
    // egui truncates a long choice at the edge of the enclosing area, not at the menu's width, so it gets its own area.
    let shown = ui.allocate_ui(vec2(width.max(0.0), HEIGHT), |ui| menu.show_ui(ui, choices)).inner;
    set_accessible_name(&shown.response, Role::ComboBox, label);
    picked
}

/// The text that is searched for, in lower case. It starts empty each time its list opens.
fn search_field(ui: &mut Ui, label: &str) -> String {
    let (id, pass) = (ui.scope_id().with("search"), ui.ctx().cumulative_pass_nr());
    let kept = ui.data(|data| data.get_temp::<(String, u64)>(id)).filter(|(_, last)| last + 2 >= pass);
    let mut text = kept.map(|(text, _)| text).unwrap_or_default();
    let field = ui.add(TextEdit::singleline(&mut text).hint_text("Search").desired_width(120.0));
    set_accessible_name(&field, Role::TextInput, &format!("Search {label}"));
    field.request_focus();
    ui.data_mut(|data| data.insert_temp(id, (text.clone(), pass)));
    text.to_lowercase()
}

pub fn color(ui: &mut Ui, label: &str, mut color: [u8; 3]) -> Option<Value> {
    let response = ui.color_edit_button_srgb(&mut color);
    set_accessible_name(&response, Role::ColorWell, label);
    response.changed().then(|| crate::scene::Field::value(&crate::scene::Color(color)))
}
