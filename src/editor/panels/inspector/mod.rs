//! The inspector: the readings and every key of the active object, or of the world if nothing is selected.

mod comparison;
mod context;
mod coupling;
mod defaults;
mod drive_tuning;
mod instance;
mod joint_axes;
mod key_row;
mod material;
mod model;
mod property;
mod property_tree;
mod readings;
mod soft_body;
mod value_widget;

use egui::{RichText, Ui};

use crate::editor::command::Command;
use crate::editor::notice::Notice;
use crate::editor::view::EditorView;
use crate::editor::widgets::theme;
use crate::exchange::{Converted, joints_as_csharp};
use crate::scene::{Object, Subject, WORLD, shortened};
use comparison::Comparison;
use context::Context;
use drive_tuning::TuningCache;

#[derive(Default)]
pub struct Inspector {
    /// The active object in the last frame. The panel scrolls to the top when it changes.
    last_shown: Option<String>,
    tunings: TuningCache,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, view: EditorView) -> Vec<Command> {
        // A panel grows to hold its contents, and rows grow to fill their panel. A child of fixed size breaks that loop.
        let (rect, mut commands) = (ui.available_rect_before_wrap(), Vec::new());
        self.show_subjects(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)), view, &mut commands);
        ui.advance_cursor_after_rect(rect);
        commands
    }

    fn show_subjects(&mut self, ui: &mut Ui, view: EditorView, commands: &mut Vec<Command>) {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        ui.spacing_mut().button_padding = egui::vec2(4.0, 2.0);
        ui.spacing_mut().indent = 10.0;
        ui.style_mut().text_styles.values_mut().for_each(|font| font.size = font.size.min(13.0));
        let subjects = match view.selection.last().and_then(|name| view.scene().object(name)) {
            Some(object) => vec![(title_for(view, object), Subject::Object(object.name().into()))],
            None => [("World", Subject::World), ("View", Subject::View), ("Cues", Subject::Cues)]
                .map(|(title, subject)| (title.into(), subject))
                .into(),
        };
        let mut scrolled = egui::ScrollArea::vertical().auto_shrink(false);
        if self.last_shown.as_ref() != view.selection.last() {
            self.last_shown = view.selection.last().cloned();
            scrolled = scrolled.vertical_scroll_offset(0.0);
        }
        scrolled.show(ui, |ui| {
            for (title, subject) in &subjects {
                ui.label(RichText::new(title).size(15.0).color(theme::ACCENT));
                let context =
                    &mut Context { scene: view.scene(), sim: view.sim, subject, commands, shape: view.tools.shape() };
                instance::show_holder(ui, context);
                ui.push_id("live", |ui| self.show_live(ui, view, context));
                ui.push_id(subject, |ui| {
                    property_tree::show(ui, context, &Comparison::new(view, subject), view.field_error)
                });
                if let Some(Object::Instance(own)) = context.object() {
                    instance::show_changes(ui, context, own);
                }
                ui.add_space(10.0);
            }
        });
    }

    /// Shows what the subject is doing now, above its keys.
    fn show_live(&mut self, ui: &mut Ui, view: EditorView, context: &mut Context) {
        let sim = view.sim;
        let name = match context.subject {
            Subject::World => WORLD,
            Subject::Object(name) if !view.scene().reading_entries(name).is_empty() && sim.scene().has(name) => name,
            _ => return,
        };
        if sim.find_joint(name).is_some() {
            self.tunings.refresh(&view.selection.edited_with(view.scene(), name), view.document.revision(), sim);
        }
        let section = |title: &str, is_open: bool| {
            egui::CollapsingHeader::new(RichText::new(title).color(theme::LINK)).default_open(is_open)
        };
        if sim.load_of(name).is_some() {
            section("Now", true).show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().interact_size.y = 16.0;
                joint_axes::show(ui, context, name, &mut self.tunings);
                if let Some(Object::Coupling(own)) = sim.scene().object(name) {
                    coupling::show(ui, context, own);
                }
                readings::show_load(ui, context, name);
            });
        }
        if sim.find_joint(name).is_some() {
            copy_for_unity(ui, view, context);
        }
        section("Readings", false).show_unindented(ui, |ui| readings::show_all(ui, context, name));
        if let Some(Object::SoftBody(soft)) = view.scene().object(name) {
            soft_body::show(ui, context, soft);
        }
        ui.separator();
    }
}

fn copy_for_unity(ui: &mut Ui, view: EditorView, context: &mut Context) {
    let button = ui
        .button("Copy for Unity")
        .on_hover_text("Copy the selected joints as C# that makes them as ConfigurableJoints");
    if button.clicked() {
        let joints: Vec<String> =
            view.selection.iter().filter(|name| view.scene().joint(name).is_some()).cloned().collect();
        let Converted { result, notes } = joints_as_csharp(view.scene(), &joints);
        ui.ctx().copy_text(result);
        let rest = if notes.is_empty() { "" } else { ". Its first lines say what is approximated" };
        context.commands.push(Command::Notify(Notice::info(format!("Copied as C#{rest}"))));
    }
}

fn title_for(view: EditorView, object: &Object) -> String {
    let kind = object.kind()[..1].to_uppercase() + &object.kind()[1..].replace('_', " ");
    let title =
        if object.name() == object.kind() { kind } else { format!("{kind} “{}”", shortened(object.name(), 24)) };
    match view.selection.edited_with(view.scene(), object.name()).len() {
        1 => title,
        count => format!("{title}, and {} more", count - 1),
    }
}
