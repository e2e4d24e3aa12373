//! The card that asks how many copies an array gets, and how far apart.

use egui::{Align2, Rect, RichText, Ui, vec2};
use glam::DVec3;

use crate::editor::command::{Action, Command};
use crate::editor::edits::arrange::MAX_COPIES;
use crate::editor::placement::world_bounds;
use crate::editor::view::EditorView;
use crate::editor::widgets::meters::muted;
use crate::editor::widgets::{fields, theme};
use crate::scene::rounding::snapped;

/// `viewport` is the part of the window that shows the scene.
pub fn show(ui: &Ui, viewport: Rect, view: EditorView) -> Option<Command> {
    let (id, mut answer) = (egui::Id::unique("array"), None);
    let (mut count, mut step) = ui.data_mut(|data| data.remove_temp::<(f64, DVec3)>(id)).unwrap_or_else(|| {
        let width = world_bounds(view.sim, view.selection).map_or(1.0, |bounds| bounds.size().x);
        (3.0, DVec3::X * snapped(1.25 * width, 0.01))
    });
    let area = egui::Area::new(id).order(egui::Order::Foreground).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(viewport.center_bottom() - vec2(0.0, 14.0)).show(ui.ctx(), |ui| {
        theme::card().fill(theme::PANEL).show(ui, |ui| {
            ui.set_max_width(270.0);
            ui.label(RichText::new("Array").size(15.0).color(theme::ACCENT));
            egui::Grid::new("questions").show(ui, |ui| {
                ui.label("Copies");
                let typed = fields::number(ui, "Copies", count, &(1.0..=MAX_COPIES), "", 60.0);
                count =
                    typed.and_then(|value| value.number()).map_or(count, |count| count.round().clamp(1.0, MAX_COPIES));
                ui.end_row();
                ui.label("Step");
                let typed =
                    ui.horizontal(|ui| fields::numbers(ui, "Step", &step.to_array(), &(-1e3..=1e3), "m", 190.0)).inner;
                typed.into_iter().for_each(|(axis, value)| step[axis] = value.number().unwrap_or(step[axis]));
                ui.label(muted("m"));
                ui.end_row();
            });
            ui.horizontal(|ui| {
                if ui.add(egui::Button::new("Add copies").selected(true)).clicked() {
                    answer = Some(Command::MakeArray(count as usize, step));
                }
                if ui.button("Cancel").clicked() {
                    answer = Some(Command::Run(Action::Cancel));
                }
            });
        })
    });
    if answer.is_none() {
        ui.data_mut(|data| data.insert_temp(id, (count, step)));
    }
    answer
}
