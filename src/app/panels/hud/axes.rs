//! The widget that shows the world's axes as the camera sees them. A click on one looks along it.

use egui::{Align2, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use crate::app::input::Command;
use crate::editor::{Projection, theme};

/// The length of an axis, and the radius of its knob, in points.
const ARM: f32 = 26.0;
const KNOB: f32 = 9.0;

pub fn show(ui: &Ui, projection: &Projection) -> Option<Command> {
    let (center, target) =
        (projection.rect.right_top() + vec2(-1.0, 1.0) * (ARM + KNOB + 10.0), projection.viewpoint.target);
    let length = projection.world_length(target, ARM.into());
    let mut arms: Vec<(usize, Vec2)> = (0..3)
        .filter_map(|axis| {
            Some((axis, projection.project(target + DVec3::AXES[axis] * length)? - projection.project(target)?))
        })
        .collect();
    arms.sort_by(|a, b| (projection.viewpoint.eye - target)[a.0].total_cmp(&(projection.viewpoint.eye - target)[b.0]));
    ui.painter().circle_filled(center, ARM + KNOB + 2.0, theme::PANEL.gamma_multiply(0.55));
    let mut clicked = None;
    for (axis, arm) in arms {
        let (command, color, knob) = (Command::LookAlong(axis), theme::AXIS_COLORS[axis], center + arm);
        let (label, _, purpose) = command.description();
        let response =
            ui.interact(Rect::from_center_size(knob, Vec2::splat(2.0 * KNOB)), ui.scope_id().with(label), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
        ui.painter().line_segment([center, knob], Stroke::new(2.0, color));
        ui.painter().circle_filled(knob, KNOB, if response.hovered() { theme::TEXT } else { color });
        ui.painter().text(knob, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], FontId::proportional(12.0), theme::PANEL);
        clicked = clicked.or(response.on_hover_text(purpose).clicked().then_some(command));
    }
    clicked
}
