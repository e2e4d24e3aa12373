//! Walks a form, and gives each key a row: its name with its explanation, its widget and its unit.

use egui::collapsing_header::CollapsingState;
use egui::{Label, RichText, Ui, vec2};

use super::live::{PLOT_BUTTON_WIDTH, plot_button};
use super::{Refusal, Request, suggest};
use crate::editor::{bind, fields, theme};
use crate::scene::{AXIS_KEYS, Entry, Form, Key, Object, Scene, Subject, Value, WORLD, angles_of};
use crate::sim::Sim;

/// In points.
const LABEL_WIDTH: f32 = 112.0;
const UNIT_WIDTH: f32 = 34.0;
/// A longer list shows only its first entries.
const MAX_LISTED: usize = 200;

pub struct Rows<'a> {
    scene: &'a Scene,
    sim: &'a Sim,
    subject: &'a Subject,
    refusal: Option<&'a Refusal>,
    requests: &'a mut Vec<Request>,
    /// Where the labels end, so that widgets line up at any depth.
    column: f32,
}

/// One key: the keys that lead to it, its declaration, its value, and the table or list that holds it.
#[derive(Clone, Copy)]
struct Place<'a> {
    keys: &'a str,
    entry: &'a Entry,
    value: &'a Value,
    parent: &'a Value,
}

impl Place<'_> {
    fn last_key(&self) -> &str {
        self.keys.rsplit('.').next().unwrap_or_default()
    }

    fn parent_keys(&self) -> &str {
        self.keys.rsplit_once('.').map_or("", |(parent, _)| parent)
    }

    fn unit(&self) -> &'static str {
        self.entry.unit(self.keys.starts_with("angular_"))
    }
}

fn under(keys: &str, key: impl std::fmt::Display) -> String {
    if keys.is_empty() { key.to_string() } else { format!("{keys}.{key}") }
}

impl<'a> Rows<'a> {
    pub fn new(
        scene: &'a Scene,
        sim: &'a Sim,
        subject: &'a Subject,
        refusal: Option<&'a Refusal>,
        requests: &'a mut Vec<Request>,
    ) -> Self {
        Self { scene, sim, subject, refusal, requests, column: 0.0 }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let Some(form) = self.scene.form(self.subject) else { return };
        self.column = ui.cursor().left() + LABEL_WIDTH;
        let entry =
            Entry { key: "", doc: "Sets a path or removes an object at a given time.", bounds: 0.0..=0.0, form };
        self.contents(
            ui,
            Place { keys: "", entry: &entry, value: &self.scene.value(self.subject), parent: &Value::Absent },
            &entry.form,
        );
        self.refusal_at(ui, "");
    }

    fn set(&mut self, keys: &str, value: Value) {
        self.requests.push(Request::Set(self.subject.clone(), keys.into(), value));
    }

    fn object(&self) -> Option<&'a Object> {
        if let Subject::Object(name) = self.subject { self.scene.object(name) } else { None }
    }

    /// The keys of a table, or the entries of a list.
    fn contents(&mut self, ui: &mut Ui, place: Place, form: &Form) {
        match (form, place.value) {
            (Form::Table(entries), table) => {
                for entry in entries.iter().filter(|entry| suggest::matters(entry.key, table)) {
                    let keys = under(place.keys, entry.key);
                    self.key(
                        ui,
                        Place { keys: &keys, entry, value: table.entry(entry.key), parent: table },
                        &entry.form,
                    );
                }
            }
            (Form::List(forms, blank, _), Value::List(items)) => {
                for (index, (form, value)) in forms.iter().zip(items).enumerate().take(MAX_LISTED) {
                    self.key(ui, Place { keys: &under(place.keys, index), value, parent: place.value, ..place }, form);
                }
                let add = ui.button("+ Add");
                add.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Add to {}", place.keys))
                });
                if add.clicked() {
                    let entry = suggest::next_entry(self.scene, place.entry.key, items, blank);
                    self.set(place.keys, Value::List([items.clone(), vec![entry]].concat()));
                }
            }
            _ => {}
        }
    }

    fn key(&mut self, ui: &mut Ui, place: Place, form: &Form) {
        let (is_optional, is_set, inner) = match form {
            Form::Optional { is_set, form } => (true, *is_set, &**form),
            other => (false, true, other),
        };
        // A shape needs its sizes, and words and text have their own way of being unset.
        let is_needed =
            *place.parent.entry("solid") != Value::Absent && !["color", "finish"].contains(&place.entry.key);
        let has_switch = is_optional
            && !is_needed
            && (!matches!(inner, Form::Word(..) | Form::Text(_)) || place.entry.key == "source");
        if matches!(inner, Form::Table(_) | Form::List(..)) && is_set {
            let is_open =
                matches!(place.parent, Value::List(items) if items.len() < 3) || has_switch || self.starts_open(place);
            let state = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(place.keys), is_open);
            let mut toggles = false;
            let mut header = state.show_header(ui, |ui| {
                toggles = self.label(ui, place).clicked();
                self.switch(ui, place, inner, has_switch);
                ui.add(Label::new(RichText::new(self.summary(place)).color(theme::MUTED)).truncate());
                self.remover(ui, place);
            });
            if toggles {
                header.toggle();
            }
            header.body(|ui| {
                self.binding(ui, place);
                self.contents(ui, place, inner);
            });
        } else {
            ui.horizontal(|ui| {
                self.label(ui, place);
                self.switch(ui, place, inner, has_switch);
                if is_set || !has_switch {
                    self.widget(ui, place, inner, is_optional && !is_needed);
                }
                self.remover(ui, place);
            });
            if let (Value::Text(source), "source") = (place.value, place.entry.key) {
                fields::text(ui, place.keys, source, ui.available_width(), true)
                    .into_iter()
                    .for_each(|text| self.set(place.keys, Value::Text(text)));
            }
            self.binding(ui, place);
        }
        self.refusal_at(ui, place.keys);
    }

    fn starts_open(&self, place: Place) -> bool {
        match (self.object(), AXIS_KEYS.iter().position(|axis| *axis == place.keys)) {
            (Some(Object::Joint(joint)), Some(axis)) => {
                (0..6).filter(|&axis| joint.motion(axis) != crate::scene::Motion::Locked).eq([axis])
            }
            _ => {
                matches!(place.value, Value::List(items) if items.len() < 3)
                    || ["drive", "winch"].contains(&place.last_key())
            }
        }
    }

    /// A few words on a folded table.
    fn summary(&self, place: Place) -> String {
        match (self.object(), AXIS_KEYS.iter().position(|axis| *axis == place.keys), place.value) {
            (Some(Object::Joint(joint)), Some(axis), _) => joint.motion(axis).word().into(),
            (.., Value::List(items)) => items.len().to_string(),
            (.., table) => ["type", "path", "set", "remove"]
                .iter()
                .find_map(|key| if let Value::Text(text) = table.entry(key) { Some(text.clone()) } else { None })
                .unwrap_or_default(),
        }
    }

    fn label(&self, ui: &mut Ui, place: Place) -> egui::Response {
        let text = Label::new(place.last_key().replace('_', " "))
            .truncate()
            .show_tooltip_when_elided(false)
            .sense(egui::Sense::CLICK);
        let size = vec2((self.column - ui.cursor().left()).max(30.0), 21.0);
        let shown = ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(text)
        });
        shown.inner.on_hover_ui(|ui| {
            ui.label(place.entry.explanation());
            ui.label(RichText::new(place.keys).monospace().color(theme::MUTED));
        })
    }

    fn switch(&mut self, ui: &mut Ui, place: Place, form: &Form, is_shown: bool) {
        if is_shown
            && let Some(is_set) = fields::flag(ui, &format!("Set {}", place.keys), *place.value != Value::Absent)
        {
            let first =
                || suggest::first_value(self.scene, self.sim, self.subject, place.keys, form, &place.entry.bounds);
            self.set(place.keys, if is_set { first() } else { Value::Absent });
        }
    }

    fn remover(&mut self, ui: &mut Ui, place: Place) {
        let (Value::List(items), Ok(index)) = (place.parent, place.last_key().parse::<usize>()) else { return };
        let button = ui.small_button("×").on_hover_text("Remove this entry");
        button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Remove {}", place.keys)));
        if button.clicked() {
            self.set(place.parent_keys(), Value::List([&items[..index], &items[index + 1..]].concat()));
        }
    }

    fn widget(&mut self, ui: &mut Ui, place: Place, form: &Form, may_be_unset: bool) {
        let Place { keys, entry: Entry { bounds, key, .. }, .. } = place;
        let (unit, is_listed) = (place.unit(), matches!(place.parent, Value::List(_)));
        let unit_width = if unit.chars().count() > 5 { UNIT_WIDTH + 30.0 } else { UNIT_WIDTH };
        let width =
            (ui.available_width() - unit_width - PLOT_BUTTON_WIDTH - if is_listed { 24.0 } else { 4.0 }).max(40.0);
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
            ui.label(RichText::new(unit).small().color(theme::MUTED));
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
            (ui.available_width() - PLOT_BUTTON_WIDTH - if keys.ends_with(char::is_numeric) { 28.0 } else { 4.0 })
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
        let axis = AXIS_KEYS.iter().position(|axis| *axis == place.parent_keys());
        matches!((self.object(), axis), (Some(Object::Joint(joint)), Some(axis)) if joint.range(axis) == (0.0, 0.0))
    }

    /// Under a drive, a winch or a belt's speed: the keys that work it, or a button that gives it some.
    fn binding(&mut self, ui: &mut Ui, place: Place) {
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
                if ui.button("Bind keys").on_hover_text("Adds a control that works this with a pair of keys").clicked()
                {
                    self.requests.push(Request::Bind(object.name().into(), place.keys.into()));
                }
                return;
            };
            ui.label("keys");
            ui.add_space(self.column - ui.cursor().left() + 4.0);
            for (index, key) in control.keys.iter().enumerate() {
                let words = || Key::ALL.iter().map(|key| key.word().to_owned()).collect();
                let picked =
                    fields::choice(ui, &format!("{} key {index}", place.keys), Some(key.word()), None, 62.0, words);
                self.requests.extend(
                    picked.map(|key| Request::Set(Subject::Object(control.name.clone()), under("keys", index), key)),
                );
            }
            if ui.button("More").on_hover_text("Select the control, to change its speed and ramp").clicked() {
                self.requests.push(Request::Select(control.name.clone()));
            }
        });
    }

    fn refusal_at(&self, ui: &mut Ui, keys: &str) {
        if let Some(refusal) = self.refusal.filter(|refusal| refusal.field() == keys) {
            ui.add(Label::new(RichText::new(refusal.reason.replace('`', "")).color(theme::ERROR)).wrap());
        }
    }
}
