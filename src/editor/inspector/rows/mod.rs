//! Walks a form, and gives each key a row: its name with its explanation, and its place in the tree.

mod binding;
mod widget;

use egui::collapsing_header::CollapsingState;
use egui::{Label, RichText, TextStyle, Ui, vec2};

use super::{Refusal, Request, suggest};
use crate::editor::meters::muted;
use crate::editor::{fields, theme};
use crate::scene::{AXIS_KEYS, Entry, Form, Joint, Motion, Object, Scene, Subject, Value, shortened};
use crate::sim::Sim;

/// In points: the least and the most room that the labels get.
const LABEL_WIDTH: [f32; 2] = [112.0, 140.0];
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

fn text_width(ui: &Ui, text: String, style: TextStyle) -> f32 {
    ui.painter().layout_no_wrap(text, style.resolve(ui.style()), theme::TEXT).size().x.ceil()
}

fn widest_label(ui: &Ui, form: &Form) -> f32 {
    let Form::Table(entries) = form else { return 0.0 };
    entries.iter().map(|entry| text_width(ui, entry.key.replace('_', " "), TextStyle::Body) + 2.0).fold(0.0, f32::max)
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
        self.column = ui.cursor().left() + widest_label(ui, &form).clamp(LABEL_WIDTH[0], LABEL_WIDTH[1]);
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

    /// The joint and the index of its axis, if `keys` name one.
    fn axis_at(&self, keys: &str) -> Option<(&'a Joint, usize)> {
        let Object::Joint(joint) = self.object()? else { return None };
        Some((joint, AXIS_KEYS.iter().position(|axis| *axis == keys)?))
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
                ui.add(Label::new(muted(self.summary(place))).truncate());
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
        match self.axis_at(place.keys) {
            Some((joint, axis)) => (0..6).filter(|&axis| joint.motion(axis) != Motion::Locked).eq([axis]),
            None => {
                matches!(place.value, Value::List(items) if items.len() < 3)
                    || ["drive", "winch"].contains(&place.last_key())
            }
        }
    }

    /// A few words on a folded table.
    fn summary(&self, place: Place) -> String {
        match (self.axis_at(place.keys), place.value) {
            (Some((joint, axis)), _) => joint.motion(axis).word().into(),
            (None, Value::List(items)) => items.len().to_string(),
            (None, table) => ["type", "path", "set", "remove"]
                .iter()
                .find_map(|key| if let Value::Text(text) = table.entry(key) { Some(shortened(text, 20)) } else { None })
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
            ui.label(muted(place.keys).monospace());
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

    fn refusal_at(&self, ui: &mut Ui, keys: &str) {
        if let Some(refusal) = self.refusal.filter(|refusal| refusal.field() == keys) {
            ui.add(Label::new(RichText::new(refusal.reason.replace('`', "")).color(theme::ERROR)).wrap());
        }
    }
}
