//! The panel that lists events, logs and script errors.

use egui::{RichText, Ui};

use super::context::Request;
use crate::app::input::Command;
use crate::app::session::{EventLog, LineKind};
use crate::editor::theme;

#[derive(Default)]
pub struct Console {
    /// Whether each kind of line is filtered out.
    hidden: [bool; LineKind::ALL.len()],
    errors_seen: u64,
}

impl Console {
    /// Returns whether a script has failed since the last call. If so, events are hidden so that the error stands out.
    pub fn filter_for_new_errors(&mut self, log: &EventLog) -> bool {
        let has_new_errors = std::mem::replace(&mut self.errors_seen, log.errors_ever()) != log.errors_ever();
        if has_new_errors {
            (self.hidden[LineKind::Event as usize], self.hidden[LineKind::Error as usize]) = (true, false);
        }
        has_new_errors
    }

    pub fn show(&mut self, ui: &mut Ui, log: &EventLog, requests: &mut Vec<Request>) {
        ui.horizontal(|ui| self.header(ui, log, requests));
        self.list(ui, log);
    }

    fn header(&mut self, ui: &mut Ui, log: &EventLog, requests: &mut Vec<Request>) {
        for (kind, label) in LineKind::ALL.into_iter().zip(["Events", "Logs", "Errors"]) {
            let mut is_shown = !self.hidden[kind as usize];
            self.hidden[kind as usize] ^=
                ui.checkbox(&mut is_shown, format!("{label} ({})", log.count(kind))).clicked();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            requests.extend(ui.button("Close").clicked().then_some(Request::Run(Command::ShowConsole)));
            requests.extend(ui.button("Clear").clicked().then_some(Request::ClearLog));
        });
    }

    fn list(&self, ui: &mut Ui, log: &EventLog) {
        let shown: Vec<_> = log.lines().filter(|line| !self.hidden[line.kind as usize]).collect();
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = ui.text_style_height(&egui::TextStyle::Monospace);
        let area = egui::ScrollArea::both().auto_shrink(false).stick_to_bottom(true);
        area.show_rows(ui, height, shown.len(), |ui, rows| {
            for line in &shown[rows] {
                let color = [theme::MUTED, theme::TEXT, theme::ERROR][line.kind as usize];
                let text = RichText::new(format!("{:8.2} s  {}", line.time, line.text)).monospace().color(color);
                ui.add(egui::Label::new(text).extend());
            }
        });
    }
}
