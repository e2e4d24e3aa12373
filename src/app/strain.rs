//! Shows what goes on inside soft bodies: colours by strain or stress, their legend, and the figures under the pointer.

use egui::{Align2, Color32, FontId, RichText, Sense, Ui, vec2};
use glam::{DMat3, DVec3};

use super::hud::float;
use super::overlays::{Overlay, Overlays};
use super::sandbox::Sandbox;
use crate::editor::meters::{muted, quantity, round_up};
use crate::editor::theme;
use crate::geometry::contract;
use crate::physics::Soft;
use crate::scene::Channel;
use crate::sim::Sim;

/// From none to the most. It brightens all the way, so it reads without its hues too.
const RAMP: [[f64; 3]; 4] = [[44.0, 62.0, 140.0], [30.0, 150.0, 160.0], [130.0, 205.0, 90.0], [255.0, 235.0, 60.0]];

/// What soft bodies are coloured by, and the value that gets the brightest colour.
#[derive(Clone, Copy)]
pub struct Scale {
    is_stress: bool,
    most: f64,
}

fn green_strain(deformation: &DMat3) -> DMat3 {
    (deformation.transpose() * *deformation - DMat3::IDENTITY) * 0.5
}

impl Scale {
    pub fn chosen(sim: &Sim, overlays: &Overlays) -> Option<Self> {
        let is_stress = overlays.shows(Overlay::Stress);
        let unit = (is_stress || overlays.shows(Overlay::Strain)).then_some(Self { is_stress, most: 1.0 })?;
        let most = sim.soft_bodies().flat_map(|(.., soft)| unit.shares(soft)).reduce(f64::max)?;
        Some(Self { is_stress, most: round_up(most.max(if is_stress { 1.0 } else { 1e-6 })) })
    }

    /// By node: the mean of the facets around it, as a share of the most.
    pub fn shares(&self, soft: &Soft) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); soft.grid().nodes.len()];
        for (index, facet) in soft.grid().facets.iter().enumerate() {
            let deformation = soft.deformation_at(index);
            let strain = green_strain(&deformation);
            let value = if self.is_stress {
                soft.material().density_and_stress(&deformation).1
            } else {
                contract(&strain, &strain).sqrt()
            };
            facet.nodes.iter().for_each(|&node| sums[node] = (sums[node].0 + value, sums[node].1 + self.most));
        }
        sums.into_iter().map(|(sum, count)| if count > 0.0 { sum / count } else { 0.0 }).collect()
    }
}

pub fn color(share: f64) -> [u8; 3] {
    let place = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let index = (place as usize).min(RAMP.len() - 2);
    DVec3::from(RAMP[index]).lerp(RAMP[index + 1].into(), place - index as f64).to_array().map(|part| part as u8)
}

pub fn show(ui: &Ui, sandbox: &Sandbox) {
    if let Some(scale) = Scale::chosen(&sandbox.sim, &sandbox.overlays) {
        float(ui, Align2::RIGHT_TOP, |ui| legend(ui, scale));
    }
    let is_free = |pointer: &egui::Pos2| {
        sandbox.viewport.contains(*pointer)
            && ui.ctx().layer_id_at(*pointer).is_none_or(|layer| layer.order == egui::Order::Background)
    };
    let Some(pointer) =
        ui.input(|input| input.pointer.hover_pos().filter(|_| !input.pointer.any_down())).filter(is_free)
    else {
        return;
    };
    let (world, ray) = (sandbox.sim.world(), sandbox.lens().ray(pointer));
    let first = world
        .soft_bodies()
        .first()
        .and_then(|_| world.cast_ray(&ray, f64::INFINITY, Channel::Visibility.bit(), |_| true));
    let Some((soft, (_, facet))) =
        first.and_then(|(id, _)| world.body(id).soft()).and_then(|soft| Some((soft, soft.hit(&ray)?)))
    else {
        return;
    };
    let area = egui::Area::new(egui::Id::unique("strain"))
        .fixed_pos(pointer + vec2(22.0, 22.0))
        .constrain_to(sandbox.viewport);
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

fn figures(ui: &mut Ui, soft: &Soft, facet: usize) {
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
