//! The camera's share of the mouse.

use egui::{PointerButton, Response, Ui};
use glam::DVec2;

use super::sandbox::Sandbox;
use crate::scene::Channel;

pub fn steer_camera(ui: &Ui, response: &Response, sandbox: &mut Sandbox) {
    if sandbox.editor.is_dragging() {
        return;
    }
    let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into())
        / f64::from(sandbox.viewport.height());
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        sandbox.camera.turn(drag);
    } else if response.dragged() {
        sandbox.camera.pan(drag);
    }
    if response.hovered() {
        sandbox.camera.zoom(ui.input(|input| (-0.003 * input.smooth_scroll_delta.y).exp() / input.zoom_delta()).into());
    }
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked_by(PointerButton::Middle) || response.secondary_clicked())
    {
        let ray = sandbox.lens().ray(pointer);
        if let Some((_, hit)) = sandbox.sim.world().cast_ray(&ray, f64::INFINITY, Channel::Visibility.bit(), |_| true) {
            sandbox.camera.orbit_about(ray.at(hit.distance));
        }
    }
}
