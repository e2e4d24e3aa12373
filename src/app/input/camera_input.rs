//! Turns, moves and zooms the camera with the mouse.

use egui::{PointerButton, Response, Ui};
use glam::DVec2;

use crate::app::view::Camera;
use crate::editor::Projection;
use crate::scene::Channel;
use crate::sim::Sim;

/// `response` is that of the viewport.
pub fn control_camera(ui: &Ui, response: &Response, camera: &mut Camera, projection: &Projection, sim: &Sim) {
    let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into())
        / f64::from(projection.rect.height());
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        camera.turn(drag);
    } else if response.dragged() {
        camera.pan(drag);
    }
    if response.hovered() {
        camera.zoom(ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta()).into());
    }
    let has_menu = egui::Popup::is_id_open(ui.ctx(), egui::Popup::default_response_id(response));
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked_by(PointerButton::Middle) || response.secondary_clicked() && !has_menu)
    {
        let ray = projection.ray(pointer);
        if let Some((_, hit)) = sim.world().cast_ray(&ray, f64::INFINITY, Channel::Visibility.bit(), |_| true) {
            camera.orbit_about(ray.at(hit.distance));
        }
    }
}
