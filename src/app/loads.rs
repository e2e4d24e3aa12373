//! The table of all joints and ropes, by what they carry.

use egui::{Align2, FontId, Rect, RichText, Sense, Ui, vec2};

use super::sandbox::Sandbox;
use crate::editor::meters::{self, quantity};
use crate::editor::theme;
use crate::sim::{LinkLoad, Sim};

const ROW_HEIGHT: f32 = 19.0;
/// Each column's title, and where it ends as a share of the width.
const COLUMNS: [(&str, f32); 3] = [("Force", 0.44), ("Torque", 0.6), ("Of its strength", 0.78)];

#[derive(Default)]
pub struct LoadTable {
    sorted_by: usize,
    /// The order as it last was. It is kept while the pointer is over the table, so that rows can be hit.
    names: Vec<String>,
}

fn size_in(load: &LinkLoad, column: usize) -> f64 {
    [Some(load.force), load.torque, load.share()][column].unwrap_or(-1.0)
}

/// From 0 to 1: the share of its strength or, if it cannot break, of the largest force in the scene.
pub fn severity(sim: &Sim) -> impl Fn(&LinkLoad) -> f64 + use<> {
    let largest = sim.loads().map(|load| load.force).fold(1e-9, f64::max);
    move |load| load.share().unwrap_or(load.force / largest)
}

pub fn show(ui: &mut Ui, sandbox: &mut Sandbox) {
    let (table, sim, whole) = (&mut sandbox.load_table, &sandbox.sim, ui.max_rect());
    let column_end = |column: usize| whole.left() + COLUMNS[column].1 * whole.width();
    let mut is_stale = !ui.rect_contains_pointer(whole) || table.names.is_empty();
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = vec2(4.0, 1.0);
        ui.label(RichText::new("Joints and ropes").color(theme::ACCENT));
        for (column, (title, _)) in COLUMNS.into_iter().enumerate() {
            let rect =
                Rect::from_min_size(egui::pos2(column_end(column) - 100.0, whole.top()), vec2(104.0, ROW_HEIGHT));
            if ui
                .put(rect, egui::Button::selectable(table.sorted_by == column, (egui::Atom::grow(), title)))
                .on_hover_text("Sort by this")
                .clicked()
            {
                (table.sorted_by, is_stale) = (column, true);
            }
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            sandbox.dock.take_if(|_| ui.button("Close").clicked())
        });
    });
    if is_stale {
        let mut loads: Vec<LinkLoad> = sim.loads().collect();
        loads.sort_by(|a, b| size_in(b, table.sorted_by).total_cmp(&size_in(a, table.sorted_by)));
        table.names = loads.iter().map(|load| load.name.to_owned()).collect();
    }
    let severity = severity(sim);
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, table.names.len(), |ui, rows| {
        for load in table.names[rows].iter().filter_map(|name| sim.load_of(name)) {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
            response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Row, true, load.name));
            let is_selected = sandbox.editor.selection.iter().any(|name| name == load.name);
            if is_selected || response.hovered() {
                ui.painter().rect_filled(
                    rect,
                    3.0,
                    if is_selected { ui.visuals().selection.bg_fill } else { theme::RAISED },
                );
            }
            let write = |x: f32, side: Align2, text: String| {
                ui.painter().text(egui::pos2(x, rect.center().y), side, text, FontId::proportional(13.0), theme::TEXT)
            };
            write(rect.left() + 4.0, Align2::LEFT_CENTER, crate::scene::shortened(load.name, 30));
            let share = if load.is_broken {
                Some("broken".into())
            } else {
                load.share().map(|share| format!("{:.0} %", 100.0 * share))
            };
            let cells = [Some(quantity(load.force, "N")), load.torque.map(|torque| quantity(torque, "N·m")), share];
            for (column, cell) in cells.into_iter().enumerate() {
                write(column_end(column), Align2::RIGHT_CENTER, cell.unwrap_or("–".into()));
            }
            let track = Rect::from_x_y_ranges(column_end(2) + 14.0..=rect.right() - 8.0, rect.y_range().shrink(2.0));
            meters::fill(ui, track, [0.0, severity(&load)], meters::heat(severity(&load)));
            if response.clicked() && sandbox.editor.scene().has(load.name) {
                sandbox.editor.select(load.name, ui.input(|input| input.modifiers.command || input.modifiers.shift));
                sandbox.shows_panels = true;
            }
        }
    });
}
