//! Walks the subject's [`Form`], and lays out a row for each key, with tables and lists as branches that fold.

use egui::collapsing_header::CollapsingState;
use egui::{Label, RichText, TextStyle, Ui, vec2};

use super::comparison::{Comparison, show_in_effect};
use super::context::Context;
use super::property::{MAX_LISTED, Property, child_path, text_width};
use super::{defaults, instance, key_row, material, model, value_widget};
use crate::editor::command::Command;
use crate::editor::view::FieldError;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::{code, fields, theme};
use crate::scene::{Entry, Form, MATERIAL_KEYS, Motion, Object, Value, mass_warning, shortened};

/// The least and the greatest width of the column of labels, in points.
const LABEL_WIDTH: [f32; 2] = [112.0, 140.0];

pub fn show(ui: &mut Ui, context: &mut Context, comparison: &Comparison, error: Option<&FieldError>) {
    let Context { scene, subject, .. } = *context;
    let Some(form) = scene.form(subject) else { return };
    let column = ui.cursor().left() + widest_label(ui, &form).clamp(LABEL_WIDTH[0], LABEL_WIDTH[1]);
    let mut tree = PropertyTree { context, comparison, error: error.filter(|error| error.subject == *subject), column };
    // Only the cues are a list at the top level, so only their rows show this explanation.
    let entry = Entry { key: "", doc: "Sets a path or removes an object at a given time.", bounds: 0.0..=0.0, form };
    tree.contents(
        ui,
        Property { keys: "", entry: &entry, value: &scene.value(subject), parent: &Value::Absent },
        &entry.form,
    );
    tree.error_at(ui, "");
}

fn widest_label(ui: &Ui, form: &Form) -> f32 {
    let Form::Table(entries) = form else { return 0.0 };
    entries.iter().map(|entry| text_width(ui, entry.key.replace('_', " "), TextStyle::Body) + 2.0).fold(0.0, f32::max)
}

struct PropertyTree<'a, 'b> {
    context: &'a mut Context<'b>,
    comparison: &'a Comparison,
    error: Option<&'a FieldError>,
    /// The screen x at which the labels end, so that the widgets line up at any depth.
    column: f32,
}

impl PropertyTree<'_, '_> {
    /// Shows a row for each key of a table, or for each entry of a list.
    fn contents(&mut self, ui: &mut Ui, property: Property, form: &Form) {
        match (form, property.value) {
            (Form::Table(entries), table) => {
                let object = self.context.object();
                let mut shown =
                    Vec::from_iter(entries.iter().filter(|entry| defaults::is_relevant(object, entry.key, table)));
                if let (Some(Object::Joint(joint)), "") = (object, property.keys) {
                    shown.sort_by_key(|entry| defaults::rank_in_joint(joint, entry.key));
                }
                for entry in shown {
                    if entry.key == MATERIAL_KEYS[0] && matches!(object, Some(Object::Body(_))) {
                        material::show(ui, self.context, property.keys, table);
                    }
                    let keys = child_path(property.keys, entry.key);
                    self.row(
                        ui,
                        Property { keys: &keys, entry, value: table.entry(entry.key), parent: table },
                        &entry.form,
                    );
                }
            }
            (Form::List(forms, blank, _), Value::List(items)) => {
                for (index, (form, value)) in forms.iter().zip(items).enumerate().take(MAX_LISTED) {
                    self.row(
                        ui,
                        Property { keys: &child_path(property.keys, index), value, parent: property.value, ..property },
                        form,
                    );
                }
                let add = ui.button("+ Add");
                add.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Add to {}", property.keys))
                });
                if add.clicked() {
                    let entry = defaults::next_entry(self.context.scene, property.entry.key, items, blank);
                    self.context.set(property.keys, Value::List([items.clone(), vec![entry]].concat()));
                }
            }
            _ => {}
        }
    }

    fn row(&mut self, ui: &mut Ui, property: Property, form: &Form) {
        let (is_optional, is_set, inner) = match form {
            Form::Optional { is_set, form } => (true, *is_set, &**form),
            other => (false, true, other),
        };
        // An optional key gets a checkbox that sets it. A shape's sizes cannot be unset, and a choice or a text is unset
        // through its own widget.
        let is_needed = property.is_in_shape()
            && ["type", "size", "radius", "length", "points", "file", "heights", "height"]
                .contains(&property.entry.key);
        let has_checkbox = is_optional
            && !is_needed
            && (!matches!(inner, Form::Word(..) | Form::Text(_)) || property.entry.key == "source");
        if matches!(inner, Form::Table(_) | Form::List(..)) && is_set {
            let is_open = matches!(property.parent, Value::List(items) if items.len() < 3)
                || has_checkbox
                || self.starts_open(property);
            let state = CollapsingState::load_with_default_open(ui.ctx(), ui.scope_id().with(property.keys), is_open);
            let mut toggles = false;
            let mut header = state.show_header(ui, |ui| {
                toggles = self.label(ui, property).clicked();
                self.set_checkbox(ui, property, inner, has_checkbox);
                self.gizmo_button(ui, property);
                ui.add(Label::new(muted(self.summary(property))).truncate());
                self.remove_button(ui, property);
            });
            if toggles {
                header.toggle();
            }
            header.body(|ui| {
                key_row::show(ui, self.context, property, self.column);
                self.contents(ui, property, inner);
            });
        } else {
            ui.horizontal(|ui| {
                self.label(ui, property);
                self.set_checkbox(ui, property, inner, has_checkbox);
                if is_set || !has_checkbox {
                    value_widget::show(ui, self.context, property, inner, is_optional && !is_needed);
                } else {
                    show_in_effect(ui, self.context, property, inner);
                }
                self.remove_button(ui, property);
            });
            if let (Value::Text(source), "source") = (property.value, property.entry.key) {
                let edited = code::editor(ui, property.keys, self.context.object().map_or("", Object::name), source);
                edited.into_iter().for_each(|text| self.context.set(property.keys, Value::Text(text)));
            }
            self.comparison.show_live(ui, property, inner, self.column);
            instance::show_revert(ui, self.context, property.keys, self.column);
            key_row::show(ui, self.context, property, self.column);
        }
        self.error_at(ui, property.keys);
        if let (Value::Text(file), "file", true) = (property.value, property.entry.key, property.is_in_shape()) {
            self.context.scene.assets.get(file).into_iter().for_each(|asset| model::show(ui, asset));
        }
        if let (Some(Object::Control(control)), "keys") = (self.context.object(), property.keys) {
            key_row::show_clash(ui, self.context.scene, control);
        }
        if let Some(Object::Body(body)) = self.context.object()
            && property.keys.starts_with("inertia")
            && let Some((_, cause)) = mass_warning(body).filter(|(key, _)| *key == property.keys)
        {
            ui.add(Label::new(RichText::new(cause.replace('`', "")).color(theme::ACCENT)).wrap());
        }
    }

    fn starts_open(&self, property: Property) -> bool {
        match self.context.axis_at(property.keys) {
            Some((joint, axis)) => (0..6).filter(|&axis| joint.motion(axis) != Motion::Locked).eq([axis]),
            None => {
                matches!(property.value, Value::List(items) if items.len() < 3)
                    || ["drive", "winch"].contains(&property.last_key())
            }
        }
    }

    /// A few words that describe a table or a list in its header.
    fn summary(&self, property: Property) -> String {
        match (self.context.axis_at(property.keys), property.value) {
            (Some((joint, axis)), _) => joint.motion(axis).word().into(),
            (None, Value::List(items)) => items.len().to_string(),
            (None, table) => ["type", "path", "set", "remove", "joint"]
                .iter()
                .find_map(|key| if let Value::Text(text) = table.entry(key) { Some(shortened(text, 20)) } else { None })
                .unwrap_or_default(),
        }
    }

    fn label(&self, ui: &mut Ui, property: Property) -> egui::Response {
        let is_mixed = self.comparison.is_mixed(property);
        let mark = if is_mixed { "≠ " } else { "" };
        let text = RichText::new(format!("{mark}{}", property.last_key().replace('_', " ")));
        let text = Label::new(if instance::is_overridden(self.context, property.keys) {
            text.color(theme::ACCENT)
        } else {
            text
        })
        .truncate()
        .show_tooltip_when_elided(false)
        .sense(egui::Sense::CLICK);
        let size = vec2((self.column - ui.cursor().left()).max(30.0), 21.0);
        let shown = ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(text)
        });
        shown.inner.on_hover_ui(|ui| {
            ui.label(property.entry.explanation());
            if is_mixed {
                ui.label("The selected objects differ in this. The value shown is that of the last one.");
            }
            ui.label(muted(property.keys).monospace());
        })
    }

    /// The checkbox that sets or unsets an optional key.
    fn set_checkbox(&mut self, ui: &mut Ui, property: Property, form: &Form, is_shown: bool) {
        if is_shown
            && let Some(is_set) = fields::flag(ui, &format!("Set {}", property.keys), *property.value != Value::Absent)
        {
            let first = || defaults::initial_value(self.context, property.keys, form, &property.entry.bounds);
            let value = if is_set { first() } else { Value::Absent };
            match property.keys {
                "inertia" => self.context.set("", defaults::with_inertia_axes(self.context, value)),
                keys => self.context.set(keys, value),
            }
        }
    }

    /// The button that puts the gizmo on one shape of a body. Other rows get none.
    fn gizmo_button(&mut self, ui: &mut Ui, property: Property) {
        let (Some(Object::Body(body)), "shapes", Ok(index)) =
            (self.context.object(), property.parent_keys(), property.last_key().parse())
        else {
            return;
        };
        let is_on = self.context.shape == Some((&body.name, index));
        let button = ui
            .add(egui::Button::new("Gizmo").small().selected(is_on))
            .on_hover_text("Move, turn and resize this shape alone");
        button
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Gizmo on {}", property.keys)));
        self.context.commands.extend(button.clicked().then(|| Command::ChooseShape((!is_on).then_some(index))));
    }

    /// The button that removes an entry from its list. Other rows get none.
    fn remove_button(&mut self, ui: &mut Ui, property: Property) {
        let (Value::List(items), Ok(index)) = (property.parent, property.last_key().parse::<usize>()) else { return };
        let button = ui.small_button("×").on_hover_text("Remove this entry");
        button.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Remove {}", property.keys)));
        if button.clicked() {
            self.context.set(property.parent_keys(), Value::List([&items[..index], &items[index + 1..]].concat()));
        }
    }

    fn error_at(&self, ui: &mut Ui, keys: &str) {
        if let Some(error) = self.error.filter(|error| error.row == keys) {
            ui.add(Label::new(RichText::new(&error.reason).color(theme::ERROR)).wrap());
        }
    }
}
