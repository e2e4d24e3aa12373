//! How the inspected object's keys compare with their live values, and with those of the other selected objects.

use egui::{Label, Ui};

use super::context::Context;
use super::property::Property;
use crate::editor::view::EditorView;
use crate::editor::widgets::fields::format_number;
use crate::editor::widgets::meters::muted;
use crate::scene::{Form, Subject, Value, WORLD, angles_of, shortened};

/// The most other selected objects that are compared in each frame.
const MAX_COMPARED: usize = 100;
/// A body's and a rope's keys that the physics changes. The live scene does not follow them.
const MOVING_KEYS: [&str; 5] = ["position", "rotation", "velocity", "angular_velocity", "length"];

#[derive(Default)]
pub struct Comparison {
    live: Value,
    others: Vec<Value>,
}

impl Comparison {
    pub fn new(view: EditorView, subject: &Subject) -> Self {
        let Subject::Object(name) = subject else {
            return if *subject == Subject::World {
                Self { live: view.sim.scene().value(subject), others: Vec::new() }
            } else {
                Self::default()
            };
        };
        let live = view.sim.scene().value(subject).into_entries().into_iter().map(|(key, value)| {
            let reading = MOVING_KEYS.contains(&key.as_str()).then(|| view.sim.get(&format!("{name}.{key}")).ok());
            (key, reading.flatten().unwrap_or(value))
        });
        let others = view.selection.edited_with(view.scene(), name).into_iter().filter(|other| other != name);
        Self {
            live: Value::Table(live.collect()),
            others: others.take(MAX_COMPARED).map(|other| view.scene().value(&Subject::Object(other))).collect(),
        }
    }

    /// Whether another selected object has a different value for this key.
    pub fn is_mixed(&self, property: Property) -> bool {
        property.keys != "name" && self.others.iter().any(|other| value_at(other, property.keys) != property.value)
    }

    /// Shows a line with the key's live value, if that differs. The line then stays, so that the rows do not jump about.
    pub fn show_live(&self, ui: &mut Ui, property: Property, form: &Form, column: f32) {
        let (id, pass) = (ui.scope_id().with((property.keys, "live")), ui.ctx().cumulative_pass_nr());
        let Some((start, now)) =
            short_text(property.value, form).zip(short_text(value_at(&self.live, property.keys), form))
        else {
            return;
        };
        if start != now || ui.data(|data| data.get_temp::<u64>(id)).is_some_and(|last| last + 2 >= pass) {
            ui.data_mut(|data| data.insert_temp(id, pass));
            ui.horizontal(|ui| {
                ui.add_space(column - ui.cursor().left() + 4.0);
                ui.add(Label::new(muted(format!("now {now}")).small()).truncate());
            });
        }
    }
}

/// Shows what an unset key stands for, if that is known.
pub fn show_in_effect(ui: &mut Ui, context: &Context, property: Property, form: &Form) {
    let name = context.object().map_or(WORLD, |object| object.name());
    let value = context.object().and_then(|_| context.sim.get(&format!("{name}.{}", property.keys)).ok());
    if let Some(text) = value.and_then(|value| short_text(&value, form)) {
        let label = Label::new(muted(format!("{text} {}", context.unit_of(property)))).truncate();
        ui.add(label).on_hover_text("In effect while this is not set");
    }
}

fn value_at<'a>(value: &'a Value, keys: &str) -> &'a Value {
    keys.split('.').fold(value, |value, key| match (value, key.parse::<usize>()) {
        (Value::List(items), Ok(index)) => items.get(index).unwrap_or(&Value::Absent),
        _ => value.entry(key),
    })
}

/// A value in few figures, without the noise of a body at rest. `None` for a table, a long text or nothing.
fn short_text(value: &Value, form: &Form) -> Option<String> {
    let numbers = |parts: &[f64], decimals: f64| {
        parts.iter().map(|part| format_number((part * decimals).round() / decimals)).collect::<Vec<_>>().join(", ")
    };
    Some(match (form, value) {
        (Form::Rotation(_), _) => numbers(&angles_of(glam::DQuat::from_array(value.numbers()?)), 10.0),
        (Form::Numbers(_), _) => numbers(&value.numbers::<3>()?, 100.0),
        (_, Value::Number(number)) => format_number(*number),
        (_, Value::Bool(flag)) => if *flag { "on" } else { "off" }.into(),
        (_, Value::Text(text)) if !text.contains('\n') => shortened(text, 30),
        _ => return None,
    })
}
