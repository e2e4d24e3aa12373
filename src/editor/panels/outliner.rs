//! The outliner: a searchable list of the scene's objects, grouped by kind.

use std::sync::Arc;

use egui::{RichText, Ui};

use crate::editor::command::Command;
use crate::editor::selection::Selection;
use crate::editor::view::EditorView;
use crate::editor::widgets::theme;
use crate::scene::{Object, Objects, Scene};

/// The title of each kind of object, in the order of `Object::KINDS`.
const HEADINGS: [&str; Object::KINDS.len()] = [
    "Presets",
    "Bodies",
    "Soft bodies",
    "Joints",
    "Ropes",
    "Couplings",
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
pub struct Outliner {
    search: String,
    /// Whether each kind's group is folded.
    folded: [bool; Object::KINDS.len()],
    /// The active object when the list last scrolled to show it.
    revealed: Option<String>,
    /// The rows, with the objects that they were made from. Listing a large scene takes too long to do in every frame.
    cache: Option<(Arc<[Row]>, Objects)>,
}

enum Row {
    /// The index of a kind, and how many of its objects match the search.
    Heading(usize, usize),
    Object(String),
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, view: EditorView) -> Vec<Command> {
        let (scene, selection, mut commands) = (view.scene(), view.selection, Vec::new());
        let search = ui.add(
            egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY).margin(5),
        );
        self.cache.take_if(|_| search.changed());
        search.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Search"));
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding = egui::vec2(6.0, 1.0);
        if row_button(ui, "World, view and cues".into(), selection.is_empty()).clicked() {
            commands.push(Command::Select(Selection::default()));
        }
        let rows = self.rows(scene);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if self.revealed.as_ref() != selection.last() {
            self.revealed = selection.last().cloned();
            let place = rows.iter().position(|row| matches!(row, Row::Object(name) if Some(name) == selection.last()));
            area = area.vertical_scroll_offset(
                (place.unwrap_or(0) as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0),
            );
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            commands.extend(shown.filter_map(|index| self.show_row(ui, scene, selection, &rows, index)))
        });
        commands
    }

    fn rows(&mut self, scene: &Scene) -> Arc<[Row]> {
        let cached = self.cache.take().filter(|(_, objects)| objects.shares_names_with(&scene.objects));
        let cache = cached.unwrap_or_else(|| (self.list_rows(scene).into(), scene.objects.clone()));
        self.cache.insert(cache).0.clone()
    }

    fn list_rows(&self, scene: &Scene) -> Vec<Row> {
        let (search, mut rows) = (self.search.trim().to_lowercase(), Vec::new());
        let matches = |object: &&Object| {
            search.is_empty() || object.name().to_lowercase().contains(&search) || object.kind() == search
        };
        let objects: Vec<&Object> = scene.objects.values().map(|object| &**object).filter(matches).collect();
        for group in objects.chunk_by(|a, b| a.kind_index() == b.kind_index()) {
            rows.push(Row::Heading(group[0].kind_index(), group.len()));
            let shown = group.iter().filter(|object| !self.folded[object.kind_index()] || !search.is_empty());
            rows.extend(shown.map(|object| Row::Object(object.name().to_owned())));
        }
        rows
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        selection: &Selection,
        rows: &[Row],
        index: usize,
    ) -> Option<Command> {
        match &rows[index] {
            Row::Heading(kind, count) => {
                let sign = if self.folded[*kind] { "+" } else { "–" };
                let text = RichText::new(format!("{sign} {} ({count})", HEADINGS[*kind])).small().color(theme::LINK);
                if row_button(ui, text, false).clicked() {
                    self.folded[*kind] ^= true;
                    self.cache = None;
                }
                None
            }
            Row::Object(name) => {
                let is_enabled = scene.object(name).is_some_and(Object::is_enabled);
                let text =
                    RichText::new(name).color(if is_enabled { theme::TEXT } else { theme::MUTED.gamma_multiply(0.7) });
                let is_selected = selection.contains(name);
                let response = ui.horizontal(|ui| {
                    ui.add_space(10.0);
                    row_button(ui, text, is_selected)
                });
                response.inner.clicked().then(|| {
                    let modifiers = ui.input(|input| input.modifiers);
                    let range = modifiers.shift.then(|| range_from_active(rows, index, selection)).flatten();
                    let selection = range.unwrap_or_else(|| selection.clicked(name, modifiers.command));
                    // The clicked row is in view already, so the list must not scroll to it.
                    self.revealed = selection.last().cloned();
                    Command::Select(selection)
                })
            }
        }
    }
}

/// The objects from the active one's row to row `index`, as Shift+click selects them.
fn range_from_active(rows: &[Row], index: usize, selection: &Selection) -> Option<Selection> {
    let name_at = |index: usize| if let Row::Object(name) = &rows[index] { Some(name) } else { None };
    let active = selection.last()?;
    let from = (0..rows.len()).find(|&other| name_at(other) == Some(active))?;
    Some((from.min(index)..=from.max(index)).filter_map(name_at).cloned().collect())
}

fn row_button(ui: &mut Ui, text: RichText, is_selected: bool) -> egui::Response {
    let button = egui::Button::selectable(is_selected, (text, egui::Atom::grow())).truncate();
    ui.add_sized([ui.available_width(), ROW_HEIGHT], button)
}
