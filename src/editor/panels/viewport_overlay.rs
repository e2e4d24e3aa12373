//! What the editor draws over the scene: the origin, markers, the gizmo, the line to a grabbed body, and where a click would land.

use std::f64::consts::TAU;

use egui::{Align2, CursorIcon, Painter, Pos2, Response, Ui, vec2};

use super::viewport::Drag;
use crate::editor::edits::join::SurfacePoint;
use crate::editor::gizmos::builder::build_gizmo;
use crate::editor::gizmos::paint::{arc, axis_mark, draw_dot, draw_line};
use crate::editor::placement::object_frame;
use crate::editor::projection::Projection;
use crate::editor::tools::picking::marked_objects;
use crate::editor::view::EditorView;
use crate::editor::widgets::meters::quantity;
use crate::editor::widgets::theme;

pub fn draw(ui: &Ui, response: &Response, projection: &Projection, view: EditorView, drag: Option<&Drag>) {
    let painter = &ui.painter_at(projection.rect);
    let pointer = ui.input(|input| input.pointer.latest_pos()).filter(|_| response.hovered() || drag.is_some());
    // Seen edge on and with no perspective, the ground draws nothing.
    let is_edge_on =
        projection.viewpoint.flat_height.is_some() && projection.viewpoint.eye.y == projection.viewpoint.target.y;
    if let Some(floor) = projection.project(projection.viewpoint.target.with_y(0.0)).filter(|_| is_edge_on) {
        painter.rect_filled(projection.rect.with_min_y(floor.y), 0.0, egui::Color32::from_black_alpha(70));
    }
    if view.is_editing() {
        for (axis, color) in glam::DVec3::AXES.into_iter().zip(theme::AXIS_COLORS) {
            let ends = [glam::DVec3::ZERO, axis * projection.world_length(glam::DVec3::ZERO, 26.0)];
            draw_line(painter, projection, &ends, 1.0, color.gamma_multiply(0.8));
        }
    }
    draw_markers(painter, projection, view);
    draw_tape(painter, projection, view);
    draw_gizmo(painter, pointer, projection, view, drag);
    for (joint, axis) in view.tools.coupling().iter().flat_map(|draft| draft.axes.iter().flatten()) {
        if let Some(frame) = object_frame(view.sim, joint, projection.interpolation) {
            draw_line(painter, projection, &axis_mark(frame, *axis, projection), 2.5, theme::ACCENT);
        }
    }
    let Some(pointer) = pointer else { return };
    if let (Some(held), Some(Drag::Grab(distance))) = (view.sim.held_point(projection.interpolation), drag) {
        draw_line(painter, projection, &[held, projection.ray(pointer).at(*distance)], 2.0, theme::TEXT);
        draw_dot(painter, projection, held, 4.0, theme::ACCENT);
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
    }
    if view.tools.wants_surface_point() {
        draw_aim(painter, pointer, projection, view);
        ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
    }
}

/// Draws the dots by which objects that have no shape are picked.
fn draw_markers(painter: &Painter, projection: &Projection, view: EditorView) {
    for name in marked_objects(view.tools.tool(), view.selection, view.sim) {
        if let Some(frame) = object_frame(view.sim, name, projection.interpolation) {
            let is_selected = view.selection.iter().any(|selected| selected == name);
            draw_dot(painter, projection, frame.position, 3.5, if is_selected { theme::ACCENT } else { theme::LINK });
        }
    }
}

/// Draws the measured line, with its length and its parts along the world's axes.
fn draw_tape(painter: &Painter, projection: &Projection, view: EditorView) {
    let ends =
        Vec::from_iter(view.tools.tape.iter().flatten().map(|end| end.in_world(view.sim, projection.interpolation).0));
    draw_line(painter, projection, &ends, 2.0, theme::GO);
    ends.iter().for_each(|&end| draw_dot(painter, projection, end, 3.5, theme::GO));
    if let [from, to] = ends[..]
        && let Some(middle) = projection.project(from.midpoint(to))
    {
        let [x, y, z] = (to - from).abs().to_array();
        let text = format!("{}   (X {x:.3}, Y {y:.3}, Z {z:.3})", quantity(from.distance(to), "m"));
        theme::tag(painter, Align2::CENTER_BOTTOM, middle - vec2(0.0, 8.0), text);
    }
}

/// Draws the gizmo. The handle that is dragged or hovered is highlighted, and named beside the pointer.
fn draw_gizmo(
    painter: &Painter,
    pointer: Option<Pos2>,
    projection: &Projection,
    view: EditorView,
    drag: Option<&Drag>,
) {
    let gizmo = build_gizmo(view, projection);
    gizmo.lines.iter().for_each(|(points, width, color)| draw_line(painter, projection, points, *width, *color));
    let highlighted = match drag {
        Some(Drag::Handle(drag)) => Some((drag.tooltip(), format!("{}  {}", drag.tooltip(), drag.readout()))),
        Some(_) => None,
        None => pointer
            .and_then(|pointer| gizmo.handle_under(pointer, projection))
            .map(|handle| (handle.tooltip.as_str(), handle.tooltip.clone())),
    };
    for handle in &gizmo.handles {
        handle.draw(painter, projection, highlighted.as_ref().is_some_and(|(tooltip, _)| *tooltip == handle.tooltip));
    }
    if let Some((pointer, (_, text))) = pointer.zip(highlighted) {
        theme::tag(painter, Align2::LEFT_TOP, pointer + vec2(20.0, 18.0), text);
    }
}

/// Draws a ring on the surface where a click would land, with the axis that a hinge would get there.
fn draw_aim(painter: &Painter, pointer: Pos2, projection: &Projection, view: EditorView) {
    let hovered = SurfacePoint::under(pointer, projection, view.sim, view.tools.settings.snaps);
    let mut points = Vec::new();
    for picked in view.tools.join_points().iter().chain(&hovered) {
        let (point, normal) = picked.in_world(view.sim, projection.interpolation);
        let size = projection.world_length(point, 10.0);
        let ring = arc(point, normal, normal.any_orthonormal_vector() * size, [0.0, TAU]);
        draw_line(painter, projection, &ring, 2.0, theme::ACCENT);
        draw_line(painter, projection, &[point, point + normal * size * 2.5], 2.0, theme::ACCENT);
        points.push(point);
    }
    draw_line(painter, projection, &points, 1.0, theme::TEXT);
}
