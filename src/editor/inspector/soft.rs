//! Ready-made materials and pins for a soft body.

use egui::Ui;
use glam::DVec3;

use super::Request;
use crate::editor::meters::muted;
use crate::editor::rounding::tidy;
use crate::scene::{Field, SoftBody, Subject, Value};

/// Names, with the density, Young's modulus, Poisson's ratio and damping of each.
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

pub fn shortcuts(ui: &mut Ui, soft: &SoftBody, requests: &mut Vec<Request>) {
    let mut set =
        |keys: &str, value: Value| requests.push(Request::Set(Subject::Object(soft.name.clone()), keys.into(), value));
    ui.horizontal_wrapped(|ui| {
        ui.label(muted("Make it"));
        let present = [soft.density, soft.young_modulus, soft.poisson_ratio, soft.damping];
        for (label, values) in MATERIALS {
            if ui.add(egui::Button::new(label).selected(values == present)).clicked() {
                let keys = ["density", "young_modulus", "poisson_ratio", "damping"];
                set(
                    "",
                    Value::Table(keys.into_iter().zip(values).map(|(key, value)| (key.into(), value.into())).collect()),
                );
            }
        }
        ui.label(muted(format!("{} elements", soft.element_count())).small());
    });
    let Some(bounds) = soft.shape.geometry().map(|shape| shape.bounds(&soft.shape.pose())) else { return };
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
                let pin = Value::table([("min", tidy(center - half).value()), ("max", tidy(center + half).value())]);
                set("pins", Value::List(soft.pins.iter().map(Field::value).chain([pin]).collect()));
            }
        }
    });
}
