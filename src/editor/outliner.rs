//! The list of the scene's objects, by kind, with a search.

use std::sync::Arc;

use egui::{RichText, Ui};

use super::{Editor, theme};
use crate::scene::{Object, Objects};

const HEADINGS: [&str; Object::KINDS.len()] = [
    "Presets",
    "Bodies",
    "Soft bodies",
    "Joints",
    "Ropes",
    "Conveyors",
    "Triggers",
    "Spawners",
    "Scripts",
    "Controls",
    "Cranes",
    "Readouts",
];
const ROW_HEIGHT: f32 = 21.0;

#[derive(Default)]
pub struct State {
    search: String,
    /// By kind.
    folded: [bool; Object::KINDS.len()],
    /// The selected object that the list last scrolled to.
    revealed: Option<String>,
    /// The rows, with the objects that they were listed from; `None` once the search or the folds have changed.
    listed: Option<(Arc<[Row]>, Objects)>,
}

enum Row {
    /// A kind, and how many of it match.
    Heading(usize, usize),
    Object(String),
}

impl Editor {
    pub fn show_outliner(&mut self, ui: &mut Ui) {
        let search = ui.add(
            egui::TextEdit::singleline(&mut self.outliner.search)
                .hint_text("Search")
                .desired_width(f32::INFINITY)
                .margin(5),
        );
        self.outliner.listed.take_if(|_| search.changed());
        search.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Search"));
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding = egui::vec2(6.0, 1.0);
        if row_button(ui, "World, view and cues".into(), self.selection.is_empty()).clicked() {
            self.selection.clear();
        }
        let rows = self.rows();
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if self.outliner.revealed.as_ref() != self.selection.last() {
            self.outliner.revealed = self.selection.last().cloned();
            let place =
                rows.iter().position(|row| matches!(row, Row::Object(name) if Some(name) == self.selection.last()));
            area = area.vertical_scroll_offset(
                (place.unwrap_or(0) as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0),
            );
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| shown.for_each(|index| self.show_row(ui, &rows, index)));
    }

    fn rows(&mut self) -> Arc<[Row]> {
        let kept = self.outliner.listed.take().filter(|(_, objects)| objects.shares_names_with(&self.scene().objects));
        let listed = kept.unwrap_or_else(|| (self.list_rows().into(), self.scene().objects.clone()));
        self.outliner.listed.insert(listed).0.clone()
    }

    fn list_rows(&self) -> Vec<Row> {
        let (search, mut rows) = (self.outliner.search.trim().to_lowercase(), Vec::new());
        let matches = |object: &&Object| {
            search.is_empty() || object.name().to_lowercase().contains(&search) || object.kind() == search
        };
        let objects: Vec<&Object> = self.scene().objects.values().map(|object| &**object).filter(matches).collect();
        for group in objects.chunk_by(|a, b| a.rank() == b.rank()) {
            rows.push(Row::Heading(group[0].rank(), group.len()));
            let shown = group.iter().filter(|object| !self.outliner.folded[object.rank()] || !search.is_empty());
            rows.extend(shown.map(|object| Row::Object(object.name().to_owned())));
        }
        rows
    }

    fn show_row(&mut self, ui: &mut Ui, rows: &[Row], index: usize) {
        match &rows[index] {
            Row::Heading(kind, count) => {
                let sign = if self.outliner.folded[*kind] { "+" } else { "–" };
                let text = RichText::new(format!("{sign} {} ({count})", HEADINGS[*kind])).small().color(theme::LINK);
                if row_button(ui, text, false).clicked() {
                    self.outliner.folded[*kind] ^= true;
                    self.outliner.listed = None;
                }
            }
            Row::Object(name) => {
                let is_enabled = self.scene().object(name).is_some_and(Object::is_enabled);
                let text =
                    RichText::new(name).color(if is_enabled { theme::TEXT } else { theme::MUTED.gamma_multiply(0.7) });
                let is_selected = self.selection.contains(name);
                let response = ui.horizontal(|ui| {
                    ui.add_space(10.0);
                    row_button(ui, text, is_selected)
                });
                if response.inner.clicked() {
                    self.click_row(rows, index, ui.input(|input| input.modifiers));
                }
            }
        }
    }

    /// Shift takes all from the last one selected.
    fn click_row(&mut self, rows: &[Row], index: usize, modifiers: egui::Modifiers) {
        let name_at = |index: usize| if let Row::Object(name) = &rows[index] { Some(name) } else { None };
        let from = (0..rows.len())
            .find(|&other| modifiers.shift && name_at(other).is_some() && name_at(other) == self.selection.last());
        match (from, name_at(index)) {
            (Some(from), _) => {
                self.selection = (from.min(index)..=from.max(index)).filter_map(name_at).cloned().collect()
            }
            (None, Some(name)) => self.select(name, modifiers.command),
            (None, None) => {}
        }
        self.outliner.revealed = self.selection.last().cloned();
    }
}

fn row_button(ui: &mut Ui, text: RichText, is_selected: bool) -> egui::Response {
    let button = egui::Button::selectable(is_selected, (text, egui::Atom::grow())).truncate();
    ui.add_sized([ui.available_width(), ROW_HEIGHT], button)
}
