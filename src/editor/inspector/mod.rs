//! Every key of the selected object, or of the world, laid out from its [`Form`](crate::scene::Form).

mod axes;
mod live;
mod request;
mod rows;
mod soft;
mod steady;
mod suggest;

use egui::{RichText, Ui};

use super::{Editor, theme};
use crate::scene::{Object, Subject, WORLD, shortened};
use crate::sim::Sim;
pub use axes::Tunings;
use live::Live;
pub use request::Refusal;
use request::Request;
use rows::Rows;

impl Editor {
    pub fn show_inspector(&mut self, ui: &mut Ui, sim: &mut Sim) {
        // A panel grows to hold its contents, and rows grow to fill their panel. So they get a room that cannot grow.
        let room = ui.available_rect_before_wrap();
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(room));
        self.show_subjects(&mut inner, sim);
        ui.advance_cursor_after_rect(room);
    }

    fn show_subjects(&mut self, ui: &mut Ui, sim: &mut Sim) {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 4.0);
        ui.spacing_mut().button_padding = egui::vec2(4.0, 2.0);
        ui.spacing_mut().indent = 10.0;
        ui.style_mut().text_styles.values_mut().for_each(|font| font.size = font.size.min(13.0));
        let subjects = match self.selection.last().and_then(|name| self.scene().object(name)) {
            Some(object) => vec![(self.title_for(object), Subject::Object(object.name().into()))],
            None => [("World", Subject::World), ("View", Subject::View), ("Cues", Subject::Cues)]
                .map(|(title, subject)| (title.into(), subject))
                .into(),
        };
        let mut requests = Vec::new();
        let mut scrolled = egui::ScrollArea::vertical().auto_shrink(false);
        if self.inspected.as_ref() != self.selection.last() {
            self.inspected = self.selection.last().cloned();
            scrolled = scrolled.vertical_scroll_offset(0.0);
        }
        scrolled.show(ui, |ui| {
            for (title, subject) in &subjects {
                ui.label(RichText::new(title).size(15.0).color(theme::ACCENT));
                ui.push_id("live", |ui| self.show_live(ui, subject, sim, &mut requests));
                let refusal = self.refusal.as_ref().filter(|refusal| refusal.subject == *subject);
                let mut rows = Rows::new(self.document.scene(), sim, subject, refusal, &mut requests);
                ui.push_id(subject, |ui| rows.show(ui));
                ui.add_space(10.0);
            }
        });
        requests.into_iter().for_each(|request| self.carry_out(request, sim));
    }

    /// What the subject is doing now, above its keys.
    fn show_live(&mut self, ui: &mut Ui, subject: &Subject, sim: &Sim, requests: &mut Vec<Request>) {
        let name = match subject {
            Subject::World => WORLD,
            Subject::Object(name) if !self.scene().reading_entries(name).is_empty() && sim.scene().has(name) => name,
            _ => return,
        };
        if sim.find_joint(name).is_some() {
            self.tunings.keep_for(&self.fellows(name), self.document.revision(), sim);
        }
        let mut live = Live { scene: self.document.scene(), sim, requests };
        let section = |title: &str, is_open: bool| {
            egui::CollapsingHeader::new(RichText::new(title).color(theme::LINK)).default_open(is_open)
        };
        if sim.load_of(name).is_some() {
            section("Now", true).show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.spacing_mut().interact_size.y = 16.0;
                live.axes(ui, name, &mut self.tunings);
                live.load(ui, name);
            });
        }
        section("Readings", false).show_unindented(ui, |ui| live.readings(ui, name));
        if let Some(Object::SoftBody(soft)) = self.scene().object(name) {
            soft::shortcuts(ui, soft, requests);
        }
        ui.separator();
    }

    fn title_for(&self, object: &Object) -> String {
        let kind = object.kind()[..1].to_uppercase() + &object.kind()[1..].replace('_', " ");
        let title = if object.name() == object.kind() {
            kind
        } else {
            format!("{kind} “{}”", shortened(object.name(), 24))
        };
        match self.fellows(object.name()).len() {
            1 => title,
            count => format!("{title}, and {} more", count - 1),
        }
    }
}
