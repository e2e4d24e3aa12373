//! Buttons that give a soft body a ready-made material, or pin one of its sides.

use egui::Ui;
use glam::DVec3;

use super::context::Context;
use crate::editor::widgets::meters::muted;
use crate::scene::rounding::round_vector;
use crate::scene::{Field, SoftBody, Value};

/// Each material's name, with its density (kg/m³), Young's modulus (Pa), Poisson's ratio and damping.
const MATERIALS: [(&str, [f64; 4]); 3] =
    [("Jelly", [1050.0, 4e4, 0.45, 0.003]), ("Foam", [40.0, 2e4, 0.1, 0.03]), ("Rubber", [1100.0, 2e6, 0.48, 0.002])];
const SIDES: [(&str, DVec3); 6] = [
    ("Top", DVec3::Y),
    ("Bottom", DVec3::NEG_Y),
    ("+X", DVec3::X),
    ("−X", DVec3::NEG_X),
    ("+Z", DVec3::Z),
    ("−Z", DVec3::NEG_Z),
];

pub fn show(ui: &mut Ui, context: &mut Context, soft: &SoftBody) {
    ui.horizontal_wrapped(|ui| {
        ui.label(muted("Make it"));
        let present = [soft.density, soft.young_modulus, soft.poisson_ratio, soft.damping];
        for (label, values) in MATERIALS {
            if ui.add(egui::Button::new(label).selected(values == present)).clicked() {
                let keys = ["density", "young_modulus", "poisson_ratio", "damping"];
                context.set(
                    "",
                    Value::Table(keys.into_iter().zip(values).map(|(key, value)| (key.into(), value.into())).collect()),
                );
            }
        }
        ui.label(muted(format!("{} elements", soft.element_count())).small());
    });
    let Some(bounds) = soft.shape.convex_geometry().map(|shape| shape.bounds(&soft.shape.pose())) else { return };
    ui.horizontal_wrapped(|ui| {
        ui.label(muted("Pin its"));
        for (label, side) in SIDES {
            if ui
                .button(label)
                .on_hover_text("Holds that side to the world, or to a body that you then choose")
                .clicked()
            {
                let (center, half) =
                    (bounds.center() + side * bounds.size() / 2.0, bounds.size() * (0.6 - 0.59 * side.abs()));
                let pin = Value::table([
                    ("min", round_vector(center - half).value()),
                    ("max", round_vector(center + half).value()),
                ]);
                context.set("pins", Value::List(soft.pins.iter().map(Field::value).chain([pin]).collect()));
            }
        }
    });
}
