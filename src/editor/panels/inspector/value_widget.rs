//! The right side of a key's row: the input field that suits its type, its unit, and its plot button.

use egui::{TextStyle, Ui};

use super::context::Context;
use super::defaults;
use super::property::{Property, child_path, text_width};
use super::readings::{PLOT_BUTTON_WIDTH, plot_button};
use crate::editor::command::Command;
use crate::editor::quantity::Quantity;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::{fields, key_field};
use crate::scene::{Entry, Form, Subject, Value, WORLD, angles_of};

/// The width of the column of units, in points. A longer unit takes its room from the field.
const UNIT_WIDTH: f32 = 34.0;
const REMOVE_BUTTON_WIDTH: f32 = 24.0;
/// Keeps the last button clear of the scroll bar.
const RIGHT_MARGIN: f32 = 4.0;

pub fn show(ui: &mut Ui, context: &mut Context, property: Property, form: &Form, may_be_unset: bool) {
    let Property { keys, entry: Entry { bounds, key, .. }, .. } = property;
    let (unit, is_listed) = (context.unit_of(property), matches!(property.parent, Value::List(_)));
    let unit_width = text_width(ui, unit.into(), TextStyle::Small).max(UNIT_WIDTH);
    let after = unit_width + PLOT_BUTTON_WIDTH + RIGHT_MARGIN + 2.0 * ui.spacing().item_spacing.x;
    let width = (ui.available_width() - after - if is_listed { REMOVE_BUTTON_WIDTH } else { 0.0 }).max(40.0);
    let chosen = if let Value::Text(text) = property.value { Some(text.as_str()) } else { None };
    let edited = match (form, defaults::reference_targets(key)) {
        (Form::Number(number), _) => fields::number(ui, keys, *number, bounds, unit, width),
        (Form::Numbers(parts), _) => {
            // Only the changed component is set, so that several selected objects each keep their other components.
            let changed = fields::numbers(ui, keys, parts, bounds, unit, width);
            changed
                .into_iter()
                .for_each(|(index, value)| context.set(&child_path(keys, ["x", "y", "z"][index]), value));
            None
        }
        (Form::Rotation(rotation), _) => {
            let mut angles = angles_of(*rotation).map(Value::from);
            fields::numbers(ui, keys, &angles_of(*rotation), bounds, unit, width).map(|(index, value)| {
                angles[index] = value;
                Value::List(angles.into())
            })
        }
        (Form::Flag(flag), _) => fields::flag(ui, keys, *flag).map(Value::from),
        (Form::Color(color), _) => fields::color(ui, keys, *color),
        (Form::Any(value), _) => fields::any(ui, keys, value, width),
        (Form::Word(_), _) if *key == "keys" => key_field::key(ui, keys, chosen.unwrap_or_default(), width),
        (Form::Word(words), _) => fields::choice(
            ui,
            keys,
            chosen,
            may_be_unset.then(|| unset_label(context, property)).as_deref(),
            width,
            || words.iter().map(|word| word.to_string()).collect(),
        ),
        (Form::Text(_), Some((fits, unset))) => {
            let names = context.scene.objects.iter().filter(|(_, object)| fits(object)).map(|(name, _)| name.clone());
            let built_in = (*key == "preset").then(|| "trigger".to_owned());
            fields::choice(ui, keys, chosen, may_be_unset.then_some(unset), width, || names.chain(built_in).collect())
        }
        (Form::Text(text), None) if *key != "source" => fields::text(ui, keys, text, width)
            .map(|text| if may_be_unset && text.is_empty() { Value::Absent } else { Value::Text(text) }),
        _ => None,
    };
    if !unit.is_empty() {
        ui.label(muted(unit).small());
    }
    show_plot_button(ui, context, keys, form);
    match edited {
        Some(Value::Text(kind)) if *key == "type" && keys.starts_with("shape") => {
            context.commands.push(Command::ChangeShapeType {
                subject: context.subject.clone(),
                keys: property.parent_keys().into(),
                shape: property.parent.clone(),
                kind,
            })
        }
        // An axis that becomes limited gets a range to start with, unless one of the joint's shared limits applies.
        Some(motion) if motion == "limited".into() && needs_range(context, property) => {
            let limit = defaults::initial_value(context, &child_path(property.parent_keys(), "limit"), form, bounds);
            context.set(property.parent_keys(), Value::table([("motion", motion), ("limit", limit)]));
        }
        // Another joint may not have the term's axis.
        Some(Value::Text(joint)) if *key == "joint" => {
            context.set(property.parent_keys(), defaults::term_for(context.scene, &joint))
        }
        Some(value) => context.set(keys, value),
        None => {}
    }
}

fn show_plot_button(ui: &mut Ui, context: &mut Context, keys: &str, form: &Form) {
    let name = match context.subject {
        Subject::World => WORLD,
        Subject::Object(name) => name,
        Subject::View | Subject::Cues => return,
    };
    let parts = match form {
        Form::Number(_) => &[""][..],
        Form::Numbers(parts) => &[".x", ".y", ".z"][..parts.len()],
        _ => return,
    };
    let paths: Vec<String> = parts.iter().map(|part| format!("{name}.{keys}{part}")).collect();
    sweep_menu(ui, context, |context| {
        let value = |path| context.sim.number_at(path).unwrap_or_default();
        paths.iter().map(|path| (Quantity::Path(path.clone()), value(path))).collect()
    });
    ui.add_space(
        (ui.available_width()
            - PLOT_BUTTON_WIDTH
            - RIGHT_MARGIN
            - if keys.ends_with(char::is_numeric) { REMOVE_BUTTON_WIDTH } else { 0.0 })
        .max(0.0),
    );
    plot_button(ui, context, &paths);
}

/// The menu of the row so far, which offers to sweep each of the numbers that `quantities` gives with their values.
pub fn sweep_menu(ui: &Ui, context: &mut Context, quantities: impl FnOnce(&Context) -> Vec<(Quantity, f64)>) {
    // The row only senses hovering, since its fields need the clicks.
    let row = ui.interact(ui.min_rect(), ui.unique_id().with("sweep"), egui::Sense::hover());
    let opens = row.contains_pointer() && ui.input(|input| input.pointer.secondary_clicked());
    egui::Popup::menu(&row).open_memory(opens.then_some(true.into())).at_pointer_fixed().show(|ui| {
        for (quantity, value) in quantities(context) {
            if ui.button(format!("Sweep {quantity}…")).clicked() {
                context.commands.push(Command::Sweep(quantity, value));
            }
        }
    });
}

/// The label of the choice that leaves a key unset. It names the value that then applies, where that is known.
fn unset_label(context: &Context, property: Property) -> String {
    let keys: Vec<&str> = property.keys.split('.').collect();
    match context.object().and_then(|object| context.scene.value_in_effect(object.name(), &keys)) {
        Some(Value::Text(word)) if *property.value == Value::Absent => format!("{word} (default)"),
        _ => "default".into(),
    }
}

/// Whether the property belongs to a joint's axis that would have no room to move if it were limited.
fn needs_range(context: &Context, property: Property) -> bool {
    context.axis_at(property.parent_keys()).is_some_and(|(joint, axis)| joint.range(axis) == (0.0, 0.0))
}
