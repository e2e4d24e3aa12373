//! Tunes a joint's spring drive by its natural frequency and damping ratio, and preloads it against its sag.

use egui::{Label, Ui};

use super::context::Context;
use super::readings::reading_row;
use super::value_widget::sweep_menu;
use crate::editor::command::Command;
use crate::editor::quantity::{Figure, Quantity, Springs};
use crate::editor::widgets::meters::{self, muted, quantity};
use crate::editor::widgets::{fields, theme};
use crate::scene::rounding::round_length;
use crate::scene::{AXIS_KEYS, AxisDrive, DriveMode, Object, Value};
use crate::sim::{Sim, Tuning};

/// A load is not steady if both of the joint's bodies accelerate faster than this (m/s²).
const MAX_ACCELERATION: f64 = 0.1;
/// A load is not steady if the target that would preload it changes faster than this (m/s or rad/s).
const MAX_DRIFT: f64 = 0.05;
/// The frequency (Hz) and the damping ratio of a new spring.
const USUAL: [f64; 2] = [2.0, 0.7];
/// The most selected joints that are tuned together.
const MAX_TUNED_JOINTS: usize = 16;
/// The number of steps for which the effective masses are cached. Finding them takes a few solves of the mechanism.
const REFRESH_STEPS: u64 = 12;

#[derive(Default)]
pub struct TuningCache {
    /// What the cache is valid for: the joints, the document's revision, and the period of `REFRESH_STEPS`.
    key: (Vec<String>, u64, u64),
    /// For each axis that has been asked for, each joint's tuning, or `None` if something else holds that axis.
    by_axis: [Option<Vec<Option<Tuning>>>; 6],
}

impl TuningCache {
    /// Empties the cache if it is out of date. The inspected joint comes last in `joints`.
    pub fn refresh(&mut self, joints: &[String], revision: u64, sim: &Sim) {
        let wanted = (
            joints[joints.len().saturating_sub(MAX_TUNED_JOINTS)..].to_vec(),
            revision,
            sim.step_count().div_ceil(REFRESH_STEPS),
        );
        if wanted != self.key {
            *self = Self { key: wanted, ..Self::default() };
        }
    }

    fn of(&mut self, axis: usize, sim: &Sim) -> (&[String], &[Option<Tuning>]) {
        (&self.key.0, self.by_axis[axis].get_or_insert_with(|| sim.tunings(&self.key.0, axis)))
    }
}

/// The units of a linear or an angular axis.
pub struct AxisUnits {
    /// The factor from metres or radians to the unit that is shown.
    pub scale: f64,
    /// The units of the position, the speed, the drive's effort and the mass.
    pub symbols: [&'static str; 4],
    /// The names of the joint's readings for the position, the speed and the drive's effort.
    pub readings: [&'static str; 3],
}

pub const LINEAR: AxisUnits =
    AxisUnits { scale: 1.0, symbols: ["m", "m/s", "N", "kg"], readings: ["position", "velocity", "drive_force"] };
pub const ANGULAR: AxisUnits = AxisUnits {
    scale: 180.0 / std::f64::consts::PI,
    symbols: ["°", "°/s", "N·m", "kg·m²"],
    readings: ["angles", "angular_velocity", "drive_torque"],
};

/// Shows the rows that suit the drive: the tuning of its spring, a button that adds one, or the mass that it moves.
pub fn show(
    ui: &mut Ui,
    context: &mut Context,
    axis: usize,
    drive: &AxisDrive,
    units: &AxisUnits,
    tunings: &mut TuningCache,
) {
    if drive.mode != DriveMode::Servo && drive.spring > 0.0 {
        show_spring(ui, context, axis, units, tunings.of(axis, context.sim));
    } else if drive.mode != DriveMode::Servo && drive.damper == 0.0 {
        if ui
            .small_button("Add a spring")
            .on_hover_text(format!(
                "At {} Hz and a damping ratio of {}, for the mass that it moves",
                USUAL[0], USUAL[1]
            ))
            .clicked()
        {
            let drives = springs(axis, tunings.of(axis, context.sim), USUAL).drives_for(Figure::Frequency, USUAL[0]);
            context.commands.push(Command::tuning(axis, drives));
        }
    } else if let Some(Some(tuning)) = tunings.of(axis, context.sim).1.last() {
        reading_row(ui, context, "moves", &[], |ui| _ = ui.label(quantity(tuning.driven.mass, units.symbols[3])));
    }
}

fn show_spring(
    ui: &mut Ui,
    context: &mut Context,
    axis: usize,
    units: &AxisUnits,
    all: (&[String], &[Option<Tuning>]),
) {
    let Some(Some(tuning)) = all.1.last() else {
        ui.label(muted("Something else holds this axis, so its spring has no frequency."));
        return;
    };
    let together = "Springs that carry one body share its mass. Select them all to tune them as they move together.";
    reading_row(ui, context, "moves", &[], |ui| {
        _ = ui.label(quantity(tuning.driven.mass, units.symbols[3])).on_hover_text(together)
    });
    let springs = springs(axis, all, [tuning.frequency().unwrap_or(0.0), tuning.damping_ratio().unwrap_or(USUAL[1])]);
    for figure in Figure::BOTH {
        let ((label, unit), now) = (figure.name_and_unit(), springs.figures[figure as usize]);
        let (shown, mut typed) = (format!("{now:.2e}").parse().unwrap_or(now), None);
        ui.scope(|ui| {
            reading_row(ui, context, label, &[], |ui| {
                ui.add_sized([20.0, 14.0], Label::new(muted(unit).small()));
                typed = fields::number(ui, &format!("{} {label}", AXIS_KEYS[axis]), shown, &(0.0..=1e3), unit, 70.0);
            });
            sweep_menu(ui, context, |_| vec![(Quantity::Tuned(figure, springs.clone()), shown)]);
        });
        let drives = typed.and_then(|value| value.number()).map(|value| springs.drives_for(figure, value));
        context.commands.extend(drives.map(|drives| Command::tuning(axis, drives)));
    }
    let mut preloads = false;
    reading_row(ui, context, "sag", &[], |ui| match tuning.sag() {
        Some(sag) => {
            preloads = ui
                .small_button("Preload")
                .on_hover_text("Moves the target so that it comes to rest at zero, under a steady load")
                .clicked();
            ui.label(quantity(sag * units.scale, units.symbols[0]))
                .on_hover_text("How far past its target gravity takes it");
        }
        None => meters::badge(ui, "too weak to hold", theme::ERROR),
    });
    if preloads && !is_quasi_static(context.sim, all.0, axis) {
        let advice = "Not preloaded, since the load is not steady. Let it settle, or rewind to where it stands.";
        context.commands.push(Command::refusal(advice.into()));
    } else if preloads {
        let target =
            |tuning: &Tuning| Ok(Value::table([("target", round_length(tuning.preload() * units.scale).into())]));
        context.commands.push(Command::tuning(axis, springs.drives(target)));
    }
}

fn springs(axis: usize, (names, tunings): (&[String], &[Option<Tuning>]), figures: [f64; 2]) -> Springs {
    Springs { axis, joints: names.iter().cloned().zip(tunings.iter().copied()).collect(), figures }
}

/// Whether the load on an axis of these joints will last, so that it is worth preloading for. This is judged by
/// stepping a copy of the simulation once.
fn is_quasi_static(sim: &Sim, joints: &[String], axis: usize) -> bool {
    let (tunings, mut next) = (sim.tunings(joints, axis), sim.clone());
    // A spring that has just been retuned would start to sag, so in the copy each is set to rest where it is.
    for (name, tuning) in joints.iter().zip(&tunings) {
        if let Some((id, sag)) = sim.find_joint(name).zip(tuning.and_then(|tuning| tuning.sag())) {
            let target = sim.world().gauges(id)[axis].value - sag;
            _ = next.set(
                &format!("{name}.{}.drive.target", AXIS_KEYS[axis]),
                if axis < 3 { target } else { target.to_degrees() },
            );
        }
    }
    next.step();
    let acceleration = |body: &Option<String>| {
        let velocity = |sim: &Sim| Some(sim.world().body(sim.find_body(body.as_ref()?)?).velocity());
        velocity(sim).zip(velocity(&next)).map_or(0.0, |(now, then)| now.distance(then) / sim.step_time())
    };
    // If only one end accelerates, that is the spring's own bounce, which does not change the load that it must hold.
    let is_shaken = |name: &String| match sim.scene().object(name) {
        Some(Object::Joint(joint)) => {
            acceleration(&joint.body).min(acceleration(&joint.connected_body)) > MAX_ACCELERATION
        }
        _ => false,
    };
    let tunings = tunings.into_iter().zip(next.tunings(joints, axis));
    let mut drifts = tunings.filter_map(|(now, then)| Some((then?.preload() - now?.preload()).abs() / sim.step_time()));
    !joints.iter().any(is_shaken) && !drifts.any(|drift| drift > MAX_DRIFT)
}
