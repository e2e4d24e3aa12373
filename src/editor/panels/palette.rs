//! The "+ Add" menu, which has a column for each group of prefabs.

use std::path::PathBuf;

use egui::{Align, Layout, Ui, vec2};

use crate::editor::command::Command;
use crate::editor::edits::prefabs::{GROUPS, MACHINES};
use crate::editor::widgets::meters::muted;

/// The width of a column, in points.
const COLUMN_WIDTH: f32 = 124.0;

pub fn show(ui: &mut Ui, machines: &[PathBuf]) -> Option<Command> {
    let mut chosen = None;
    ui.horizontal_top(|ui| {
        for (title, prefabs) in GROUPS {
            ui.allocate_ui_with_layout(vec2(COLUMN_WIDTH, 0.0), Layout::top_down_justified(Align::Min), |ui| {
                ui.label(muted(title).small());
                for &prefab in prefabs {
                    if ui.button(prefab.label).clicked() {
                        chosen = Some(Command::ChoosePrefab(prefab));
                    }
                }
                if title == GROUPS[0].0
                    && ui.button("Model…").on_hover_text("A glTF, OBJ, STL or DAE file, or a PNG height map").clicked()
                {
                    chosen = Some(Command::BrowseModels);
                }
                for path in machines.iter().filter(|_| title == MACHINES) {
                    let button = egui::Button::new(path.file_stem().unwrap_or_default().to_string_lossy()).truncate();
                    if ui.add(button).on_hover_text(path.display().to_string()).clicked() {
                        chosen = Some(Command::ChooseMachine(path.clone()));
                    }
                }
            });
        }
    });
    chosen
}
