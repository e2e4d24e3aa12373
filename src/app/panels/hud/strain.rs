//! The legend of the strain and stress overlays, and the figures for the point of a soft body under the pointer.

use egui::{Align2, Color32, FontId, RichText, Sense, Ui, vec2};

use super::card::float;
use crate::app::view::Overlays;
use crate::app::view::strain::{Scale, color, green_strain};
use crate::editor::meters::{muted, quantity};
use crate::editor::{Projection, theme};
use crate::physics::SoftBody;
use crate::scene::Channel;
use crate::sim::Sim;

pub fn show(ui: &Ui, sim: &Sim, overlays: Overlays, projection: &Projection) {
    if let Some(scale) = Scale::chosen(sim, overlays) {
        float(ui, Align2::RIGHT_TOP, |ui| legend(ui, scale));
    }
    let is_free = |pointer: &egui::Pos2| {
        projection.rect.contains(*pointer)
            && ui.ctx().layer_id_at(*pointer).is_none_or(|layer| layer.order == egui::Order::Background)
    };
    let Some(pointer) =
        ui.input(|input| input.pointer.hover_pos().filter(|_| !input.pointer.any_down())).filter(is_free)
    else {
        return;
    };
    let (world, ray) = (sim.world(), projection.ray(pointer));
    let first = world
        .soft_bodies()
        .first()
        .and_then(|_| world.cast_ray(&ray, f64::INFINITY, Channel::Visibility.bit(), |_| true));
    let Some((soft, (_, facet))) =
        first.and_then(|(id, _)| world.body(id).soft()).and_then(|soft| Some((soft, soft.hit(&ray)?)))
    else {
        return;
    };
    let area =
        egui::Area::new(egui::Id::unique("strain")).fixed_pos(pointer + vec2(22.0, 22.0)).constrain_to(projection.rect);
    area.interactable(false)
        .order(egui::Order::Background)
        .show(ui.ctx(), |ui| theme::card().fill(theme::PANEL).show(ui, |ui| figures(ui, soft, facet)));
}

fn legend(ui: &mut Ui, Scale { is_stress, most }: Scale) {
    const STEPS: u16 = 40;
    ui.set_width(150.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.label(RichText::new(if is_stress { "Von Mises stress" } else { "Size of Green's strain" }).small());
    let (bar, _) = ui.allocate_exact_size(vec2(150.0, 10.0), Sense::hover());
    for share in (0..STEPS).map(|step| f32::from(step) / f32::from(STEPS)) {
        let [red, green, blue] = color(share.into());
        ui.painter().rect_filled(
            bar.with_min_x(bar.left() + bar.width() * share),
            0.0,
            Color32::from_rgb(red, green, blue),
        );
    }
    let top = if is_stress { quantity(most, "Pa") } else { quantity(100.0 * most, "%") };
    egui::Sides::new().show(ui, |ui| ui.label(muted("0").small()), |ui| ui.label(muted(top).small()));
}

fn figures(ui: &mut Ui, soft: &SoftBody, facet: usize) {
    let deformation = soft.deformation_at(facet);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for (title, matrix) in [("Deformation gradient F", deformation), ("Green's strain E", green_strain(&deformation))] {
        let row = |index: usize| {
            matrix.row(index).to_array().map(|part| format!("{:8.4}", (part * 1e4).round() / 1e4 + 0.0)).concat()
        };
        ui.label(muted(title).small());
        ui.label(RichText::new([0, 1, 2].map(row).join("\n")).font(FontId::monospace(12.0)));
    }
    let (density, stress) = soft.material().density_and_stress(&deformation);
    ui.label(
        RichText::new(format!("Energy density {}\nStress {}", quantity(density, "J/m³"), quantity(stress, "Pa")))
            .small(),
    );
}
