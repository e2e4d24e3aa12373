//! The table of all joints, ropes and couplings, by what they carry.

use egui::{Align2, FontId, Rect, RichText, Sense, Ui, vec2};

use super::context::{AppView, Request};
use crate::app::input::{Command, DockTab};
use crate::app::view::load_severity;
use crate::editor::meters::{self, quantity};
use crate::editor::theme;
use crate::sim::ConstraintLoad;

const ROW_HEIGHT: f32 = 19.0;
/// Each column's title, and where it ends as a share of the width.
const COLUMNS: [(&str, f32); 5] =
    [("Force", 0.33), ("Torque", 0.46), ("Peak force", 0.6), ("Peak torque", 0.74), ("Of its strength", 0.89)];
/// The widest that a column's title is, in points.
const TITLE_WIDTH: f32 = 104.0;

#[derive(Default)]
pub struct LoadTable {
    /// An index into [`COLUMNS`].
    sorted_by: usize,
    /// The rows, in order. They are not sorted again while the pointer is over the table, so that they can be clicked.
    names: Vec<String>,
}

fn size_in(load: &ConstraintLoad, column: usize) -> f64 {
    [load.sizes[0], load.sizes[1], load.peaks[0], load.peaks[1], load.share()][column].unwrap_or(-1.0)
}

impl LoadTable {
    pub fn show(&mut self, ui: &mut Ui, view: AppView, requests: &mut Vec<Request>) {
        let (sim, whole) = (view.sim(), ui.max_rect());
        let column_end = |column: usize| whole.left() + COLUMNS[column].1 * whole.width();
        let mut is_stale = !ui.rect_contains_pointer(whole) || self.names.is_empty();
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(4.0, 1.0);
            ui.label(RichText::new("Loads").color(theme::ACCENT));
            for (column, (title, _)) in COLUMNS.into_iter().enumerate() {
                let width =
                    TITLE_WIDTH.min(column_end(column) - column.checked_sub(1).map_or(whole.left(), column_end));
                let rect = Rect::from_min_size(
                    egui::pos2(column_end(column) + 4.0 - width, whole.top()),
                    vec2(width, ROW_HEIGHT),
                );
                let tooltip =
                    if title.starts_with("Peak") { "Sort by the most in any substep so far" } else { "Sort by this" };
                if ui
                    .put(
                        rect,
                        egui::Button::selectable(self.sorted_by == column, (egui::Atom::grow(), title)).truncate(),
                    )
                    .on_hover_text(tooltip)
                    .clicked()
                {
                    (self.sorted_by, is_stale) = (column, true);
                }
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                requests.extend(ui.button("Close").clicked().then_some(Request::Run(Command::ShowDock(DockTab::Loads))))
            });
        });
        if is_stale {
            let mut loads: Vec<ConstraintLoad> = sim.loads().collect();
            loads.sort_by(|a, b| size_in(b, self.sorted_by).total_cmp(&size_in(a, self.sorted_by)));
            self.names = loads.iter().map(|load| load.name.to_owned()).collect();
        }
        let severity = load_severity(sim);
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, self.names.len(), |ui, rows| {
            for load in self.names[rows].iter().filter_map(|name| sim.load_of(name)) {
                let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
                response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Row, true, load.name));
                let is_selected = view.editor().selection.iter().any(|name| name == load.name);
                if is_selected || response.hovered() {
                    ui.painter().rect_filled(
                        rect,
                        3.0,
                        if is_selected { ui.visuals().selection.bg_fill } else { theme::RAISED },
                    );
                }
                let write = |x: f32, side: Align2, text: String| {
                    ui.painter().text(
                        egui::pos2(x, rect.center().y),
                        side,
                        text,
                        FontId::proportional(13.0),
                        theme::TEXT,
                    )
                };
                write(
                    rect.left() + 4.0,
                    Align2::LEFT_CENTER,
                    crate::scene::shortened(load.name, (whole.width() / 32.0) as usize),
                );
                let share = if load.is_broken {
                    Some("broken".into())
                } else {
                    load.share().map(|share| format!("{:.0} %", 100.0 * share))
                };
                let sizes = load.sizes.into_iter().chain(load.peaks).zip(["N", "N·m"].into_iter().cycle());
                let cells = sizes.map(|(size, unit)| Some(quantity(size?, unit))).chain([share]);
                for (column, cell) in cells.enumerate() {
                    write(column_end(column), Align2::RIGHT_CENTER, cell.unwrap_or("–".into()));
                }
                let track = Rect::from_x_y_ranges(
                    column_end(COLUMNS.len() - 1) + 14.0..=rect.right() - 8.0,
                    rect.y_range().shrink(2.0),
                );
                meters::fill(ui, track, [0.0, severity(&load)], meters::heat(severity(&load)));
                if response.clicked() && view.editor().scene().has(load.name) {
                    let toggles = ui.input(|input| input.modifiers.command || input.modifiers.shift);
                    requests.push(Request::Inspect { name: load.name.into(), toggles });
                }
            }
        });
    }
}
