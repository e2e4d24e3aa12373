//! The box that lists every shortcut.

use egui::{RichText, Ui};

use super::questions::modal;
use crate::app::input::Command;
use crate::editor::theme;

/// Returns whether the box stays open.
pub fn show(context: &egui::Context) -> bool {
    let shown = modal(context, |ui| {
        list(ui);
        ui.add_space(6.0);
        ui.button("Close").clicked()
    });
    !shown.inner && !shown.should_close()
}

fn list(ui: &mut Ui) {
    const MOUSE: [(&str, &str); 6] = [
        ("Click", "Select; again for what lies behind"),
        ("Shift+click", "Select several"),
        ("Right click", "Orbit about that point"),
        ("Drag", "Pull a body, or turn the view"),
        ("Right-drag", "Move the view"),
        ("Scroll", "Zoom"),
    ];
    ui.heading("Shortcuts");
    let keys = Command::all().map(|command| (command.shortcut(), command.description().0));
    let rows: Vec<(String, &str)> = keys.chain(MOUSE.map(|(gesture, effect)| (gesture.to_owned(), effect))).collect();
    let half = rows.len().div_ceil(2);
    egui::Grid::new("shortcuts").spacing([16.0, 3.0]).show(ui, |ui| {
        for index in 0..half {
            for (key, effect) in [index, index + half].into_iter().filter_map(|index| rows.get(index)) {
                // A bare full stop would pass for a speck.
                let is_mark = key.chars().all(|letter| letter.is_ascii_punctuation());
                let cap = || RichText::new(format!(" {key} ")).monospace().background_color(theme::RAISED);
                ui.label(if is_mark { cap() } else { RichText::new(key) }.color(theme::ACCENT));
                ui.label(*effect);
            }
            ui.end_row();
        }
    });
}
