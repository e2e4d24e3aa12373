//! The right side of a row: the widget that suits its form, its unit and its plot button.

use egui::{TextStyle, Ui};

use super::{MAX_LISTED, Place, Rows, text_width, under};
use crate::editor::fields;
use crate::editor::inspector::live::{PLOT_BUTTON_WIDTH, plot_button};
use crate::editor::inspector::{Request, suggest};
use crate::editor::meters::muted;
use crate::scene::{Entry, Form, Subject, Value, WORLD, angles_of};

/// In points. Units that fit in it line up.
const UNIT_WIDTH: f32 = 34.0;
const REMOVER_WIDTH: f32 = 24.0;
/// Keeps the last button clear of the scroll bar.
const RIGHT_MARGIN: f32 = 4.0;

impl Rows<'_> {
    pub(super) fn widget(&mut self, ui: &mut Ui, place: Place, form: &Form, may_be_unset: bool) {
        let Place { keys, entry: Entry { bounds, key, .. }, .. } = place;
        let (unit, is_listed) = (place.unit(), matches!(place.parent, Value::List(_)));
        let unit_width = text_width(ui, unit.into(), TextStyle::Small).max(UNIT_WIDTH);
        let after = unit_width + PLOT_BUTTON_WIDTH + RIGHT_MARGIN + 2.0 * ui.spacing().item_spacing.x;
        let width = (ui.available_width() - after - if is_listed { REMOVER_WIDTH } else { 0.0 }).max(40.0);
        let chosen = if let Value::Text(text) = place.value { Some(text.as_str()) } else { None };
        let edited = match (form, suggest::names_for(key)) {
            (Form::Number(number), _) => fields::number(ui, keys, *number, bounds, unit.starts_with('°'), width),
            (Form::Numbers(parts), _) => {
                // One part alone is set, so that several selected objects keep their other parts.
                let changed = fields::numbers(ui, keys, parts, bounds, unit.starts_with('°'), width);
                changed.into_iter().for_each(|(index, value)| self.set(&under(keys, ["x", "y", "z"][index]), value));
                None
            }
            (Form::Rotation(rotation), _) => {
                let mut angles = angles_of(*rotation).map(Value::from);
                fields::numbers(ui, keys, &angles_of(*rotation), bounds, true, width).map(|(index, value)| {
                    angles[index] = value;
                    Value::List(angles.into())
                })
            }
            (Form::Flag(flag), _) => fields::flag(ui, keys, *flag).map(Value::from),
            (Form::Color(color), _) => fields::color(ui, keys, *color),
            (Form::Any(value), _) => fields::any(ui, keys, value, width),
            (Form::Word(words), _) => fields::choice(
                ui,
                keys,
                chosen,
                may_be_unset.then(|| self.default_words(place)).as_deref(),
                width,
                || words.iter().map(|word| word.to_string()).collect(),
            ),
            (Form::Text(_), Some((fits, unset))) => {
                let names = self.scene.objects.iter().filter(|(_, object)| fits(object)).map(|(name, _)| name.clone());
                let built_in = (*key == "preset").then(|| "trigger".to_owned());
                fields::choice(ui, keys, chosen, may_be_unset.then_some(unset), width, || {
                    names.chain(built_in).take(10 * MAX_LISTED).collect()
                })
            }
            (Form::Text(text), None) if *key != "source" => fields::text(ui, keys, text, width, false)
                .map(|text| if may_be_unset && text.is_empty() { Value::Absent } else { Value::Text(text) }),
            _ => None,
        };
        if !unit.is_empty() {
            ui.label(muted(unit).small());
        }
        self.plot_button(ui, keys, form);
        match edited {
            Some(Value::Text(kind)) if *key == "type" && keys.starts_with("shape") => self
                .requests
                .push(Request::Retype(self.subject.clone(), place.parent_keys().into(), place.parent.clone(), kind)),
            // An axis that becomes limited gets a range to start from, unless it would share one.
            Some(motion) if motion == "limited".into() && self.needs_range(place) => {
                let limit = suggest::first_value(
                    self.scene,
                    self.sim,
                    self.subject,
                    &under(place.parent_keys(), "limit"),
                    form,
                    bounds,
                );
                self.set(place.parent_keys(), Value::table([("motion", motion), ("limit", limit)]));
            }
            Some(value) => self.set(keys, value),
            None => {}
        }
    }

    fn plot_button(&mut self, ui: &mut Ui, keys: &str, form: &Form) {
        let name = match self.subject {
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
        ui.add_space(
            (ui.available_width()
                - PLOT_BUTTON_WIDTH
                - RIGHT_MARGIN
                - if keys.ends_with(char::is_numeric) { REMOVER_WIDTH } else { 0.0 })
            .max(0.0),
        );
        plot_button(ui, self.scene, &paths, self.requests);
    }

    /// What leaving a word unset is called, with what that comes to where it is known.
    fn default_words(&self, place: Place) -> String {
        let keys: Vec<&str> = place.keys.split('.').collect();
        match self.object().and_then(|object| self.scene.value_in_effect(object.name(), &keys)) {
            Some(Value::Text(word)) if *place.value == Value::Absent => format!("{word} (default)"),
            _ => "default".into(),
        }
    }

    fn needs_range(&self, place: Place) -> bool {
        self.axis_at(place.parent_keys()).is_some_and(|(joint, axis)| joint.range(axis) == (0.0, 0.0))
    }
}
