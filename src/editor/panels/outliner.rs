//! The outliner: a searchable list of the scene's objects, grouped by kind, with each instance's members under it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use egui::{RichText, Ui};

use super::context_menu;
use crate::editor::command::Command;
use crate::editor::selection::Selection;
use crate::editor::view::EditorView;
use crate::editor::widgets::theme;
use crate::scene::{Object, Objects, Scene};

/// The title of each kind of object, in the order of `Object::KINDS`.
const HEADINGS: [&str; Object::KINDS.len()] = [
    "Instances",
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
/// How far each level of the tree is set in, in points.
const INDENT: f32 = 10.0;

#[derive(Default)]
pub struct Outliner {
    search: String,
    /// Whether each kind's group is folded.
    folded: [bool; Object::KINDS.len()],
    /// The instances whose members are listed.
    opened: HashSet<String>,
    /// The active object when the list last scrolled to show it.
    revealed: Option<String>,
    /// The rows, with the objects that they were made from. Listing a large scene takes too long to do in every frame.
    cache: Option<(Arc<[Row]>, Objects)>,
}

enum Row {
    /// The index of a kind, and how many of its objects match the search.
    Heading(usize, usize),
    /// A name, and the number of rows above it in the tree.
    Object(String, usize),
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
        if let Some(active) = selection.last().filter(|active| self.revealed.as_ref() != Some(active)) {
            let newly_opened =
                scene.instances_around(active).filter(|around| self.opened.insert(around.name.clone())).count();
            self.cache.take_if(|_| newly_opened > 0);
        }
        let rows = self.rows(scene);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if self.revealed.as_ref() != selection.last() {
            self.revealed = selection.last().cloned();
            let place =
                rows.iter().position(|row| matches!(row, Row::Object(name, _) if Some(name) == selection.last()));
            area = area.vertical_scroll_offset(
                (place.unwrap_or(0) as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0),
            );
        }
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            commands.extend(shown.filter_map(|index| self.show_row(ui, view, &rows, index)))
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
        let (mut objects, mut members) = (Vec::new(), HashMap::<&str, Vec<&str>>::new());
        for object in scene.objects.values().map(|object| &**object).filter(matches) {
            match scene.instances_around(object.name()).next_back().filter(|_| search.is_empty()) {
                Some(around) => members.entry(&around.name).or_default().push(object.name()),
                None => objects.push(object),
            }
        }
        for group in objects.chunk_by(|a, b| a.kind_index() == b.kind_index()) {
            rows.push(Row::Heading(group[0].kind_index(), group.len()));
            let shown = group.iter().filter(|object| !self.folded[object.kind_index()] || !search.is_empty());
            let mut pending: Vec<(&str, usize)> = shown.rev().map(|object| (object.name(), 0)).collect();
            while let Some((name, depth)) = pending.pop() {
                rows.push(Row::Object(name.to_owned(), depth));
                let below = members.get(name).filter(|_| self.opened.contains(name)).into_iter().flatten();
                pending.extend(below.rev().map(|&member| (member, depth + 1)));
            }
        }
        rows
    }

    fn show_row(&mut self, ui: &mut Ui, view: EditorView, rows: &[Row], index: usize) -> Option<Command> {
        let (scene, selection) = (view.scene(), view.selection);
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
            &Row::Object(ref name, depth) => {
                let object = scene.object(name)?;
                let color = match scene.holder_of(name) {
                    _ if !object.is_enabled() => theme::MUTED.gamma_multiply(0.7),
                    Some((holder, inner)) if holder.set.touches(inner) => theme::ACCENT,
                    _ => theme::TEXT,
                };
                let text = RichText::new(if depth > 0 { scene.short_name(name) } else { name }).color(color);
                let response = ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    ui.add_space(INDENT * (depth + 1) as f32);
                    if matches!(object, Object::Instance(_)) {
                        self.show_opener(ui, name);
                    }
                    let row = row_button(ui, text, selection.contains(name));
                    if depth > 0 { row.on_hover_text(object.kind().replace('_', " ")) } else { row }
                });
                let opens_menu = response.inner.secondary_clicked();
                if let Some(command) = context_menu::show(&response.inner, opens_menu, view) {
                    return Some(command);
                }
                (response.inner.clicked() || opens_menu && !selection.contains(name)).then(|| {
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

    /// The triangle that lists an instance's members, or hides them.
    fn show_opener(&mut self, ui: &mut Ui, name: &str) {
        let (_, response) = ui.allocate_exact_size(egui::Vec2::splat(14.0), egui::Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Members of {name}")));
        if response.clicked() {
            _ = self.opened.remove(name) || self.opened.insert(name.to_owned());
            self.cache = None;
        }
        egui::collapsing_header::paint_default_icon(ui, f32::from(u8::from(self.opened.contains(name))), &response);
    }
}

/// The objects from the active one's row to row `index`, as Shift+click selects them.
fn range_from_active(rows: &[Row], index: usize, selection: &Selection) -> Option<Selection> {
    let name_at = |index: usize| if let Row::Object(name, _) = &rows[index] { Some(name) } else { None };
    let active = selection.last()?;
    let from = (0..rows.len()).find(|&other| name_at(other) == Some(active))?;
    Some((from.min(index)..=from.max(index)).filter_map(name_at).cloned().collect())
}

fn row_button(ui: &mut Ui, text: RichText, is_selected: bool) -> egui::Response {
    let button = egui::Button::selectable(is_selected, (text, egui::Atom::grow())).truncate();
    ui.add_sized([ui.available_width(), ROW_HEIGHT], button)
}
