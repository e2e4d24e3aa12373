//! The panel that lists events, logs and script errors.

use std::collections::VecDeque;

use egui::{RichText, Ui};

use crate::editor::theme;
use crate::scene::shortened;
use crate::sim::{Event, Happening};

/// Of each kind, so that a flood of events cannot push an error out.
const MAX_LINES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Event,
    Log,
    Error,
}

const KINDS: [(Kind, &str); 3] = [(Kind::Event, "Events"), (Kind::Log, "Logs"), (Kind::Error, "Errors")];

struct Line {
    time: f64,
    kind: Kind,
    text: String,
}

#[derive(Default)]
pub struct Console {
    pub is_open: bool,
    lines: VecDeque<Line>,
    /// By kind.
    counts: [usize; 3],
    hidden: [bool; 3],
}

impl Console {
    /// A script's error opens it.
    pub fn add(&mut self, event: &Event) {
        let kind = match event.happening {
            Happening::ScriptError { .. } => Kind::Error,
            Happening::Log { .. } => Kind::Log,
            _ => Kind::Event,
        };
        if kind == Kind::Error {
            (self.is_open, self.hidden) = (true, [true, self.hidden[Kind::Log as usize], false]);
        }
        if self.counts[kind as usize] < MAX_LINES {
            self.counts[kind as usize] += 1;
        } else if let Some(oldest) = self.lines.iter().position(|line| line.kind == kind) {
            self.lines.remove(oldest);
        }
        self.lines.push_back(Line { time: event.time, kind, text: shortened(&event.happening.to_string(), 600) });
    }

    /// For a run that goes on from an earlier time.
    pub fn forget_after(&mut self, time: f64) {
        self.lines.retain(|line| line.time <= time);
        self.counts = KINDS.map(|(kind, _)| self.lines.iter().filter(|line| line.kind == kind).count());
    }

    pub fn clear(&mut self) {
        (self.lines, self.counts) = Default::default();
    }

    /// `height` is the panel's, in points.
    pub fn show(&mut self, ui: &mut Ui, height: &mut f32) {
        if self.is_open {
            let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(egui::Margin::symmetric(12, 8));
            let panel =
                egui::Panel::bottom("console").frame(frame).resizable(true).default_size(*height).min_size(80.0);
            let shown = panel.show(ui, |ui| {
                ui.horizontal(|ui| self.header(ui));
                self.list(ui);
            });
            *height = shown.response.rect.height();
        }
    }

    fn header(&mut self, ui: &mut Ui) {
        for (kind, label) in KINDS {
            let mut is_shown = !self.hidden[kind as usize];
            self.hidden[kind as usize] ^=
                ui.checkbox(&mut is_shown, format!("{label} ({})", self.counts[kind as usize])).clicked();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            self.is_open &= !ui.button("Close").clicked();
            if ui.button("Clear").clicked() {
                self.clear();
            }
        });
    }

    fn list(&self, ui: &mut Ui) {
        let shown: Vec<&Line> = self.lines.iter().filter(|line| !self.hidden[line.kind as usize]).collect();
        ui.spacing_mut().item_spacing.y = 2.0;
        let height = ui.text_style_height(&egui::TextStyle::Monospace);
        egui::ScrollArea::both().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            height,
            shown.len(),
            |ui, rows| {
                for Line { time, kind, text } in shown[rows].iter().copied() {
                    let color = [theme::MUTED, theme::TEXT, theme::ERROR][*kind as usize];
                    ui.add(
                        egui::Label::new(RichText::new(format!("{time:8.2} s  {text}")).monospace().color(color))
                            .extend(),
                    );
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_opens_it_and_outlasts_a_flood_of_events() {
        let mut console = Console::default();
        let event = |happening| Event { time: 0.0, happening };
        console.add(&event(Happening::ScriptError { name: "logic".into(), text: "a.lua:3: broken".into() }));
        (0..3 * MAX_LINES).for_each(|_| console.add(&event(Happening::Respawn { body: "shot".into() })));
        assert!(console.is_open && console.lines[0].text.starts_with("a.lua:3: broken"));
        assert_eq!(console.lines.len(), MAX_LINES + 1);
    }
}
