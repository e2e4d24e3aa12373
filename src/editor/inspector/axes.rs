//! What each axis of a joint is doing, and its drive as a frequency and a damping ratio.

use egui::{Label, RichText, Stroke, Ui, pos2};

use super::Request;
use super::live::{Live, bounded};
use super::steady::has_steady_load;
use crate::editor::handle::AXIS_COLORS;
use crate::editor::meters::{self, muted, quantity};
use crate::editor::rounding::tidy_length;
use crate::editor::{bind, fields, theme};
use crate::physics::AxisGauge;
use crate::scene::{AXIS_KEYS, DriveMode, Joint, Motion, Object, Value};
use crate::sim::{Sim, Tuning};

/// No more joints than this are tuned together.
const MAX_TUNED: usize = 16;
/// Finding the masses takes a few solves of the mechanism, so they are kept for this many steps.
const FRESH_STEPS: u64 = 12;

#[derive(Default)]
pub struct Tunings {
    /// The joints, the document's revision, and the step.
    made_for: (Vec<String>, u64, u64),
    by_axis: [Option<Vec<Option<Tuning>>>; 6],
}

impl Tunings {
    /// The inspected joint comes last in `joints`.
    pub fn keep_for(&mut self, joints: &[String], revision: u64, sim: &Sim) {
        let wanted = (
            joints[joints.len().saturating_sub(MAX_TUNED)..].to_vec(),
            revision,
            sim.step_count().div_ceil(FRESH_STEPS),
        );
        if wanted != self.made_for {
            *self = Self { made_for: wanted, ..Self::default() };
        }
    }

    fn of(&mut self, axis: usize, sim: &Sim) -> (&[String], &[Option<Tuning>]) {
        (&self.made_for.0, self.by_axis[axis].get_or_insert_with(|| sim.tunings(&self.made_for.0, axis)))
    }
}

/// How an axis is named and measured.
struct Kind {
    /// From m or rad.
    scale: f64,
    /// Of the value, the speed, the effort and the mass.
    units: [&'static str; 4],
    readings: [&'static str; 3],
}

const SLIDING: Kind =
    Kind { scale: 1.0, units: ["m", "m/s", "N", "kg"], readings: ["position", "velocity", "drive_force"] };
const TURNING: Kind = Kind {
    scale: 180.0 / std::f64::consts::PI,
    units: ["°", "°/s", "N·m", "kg·m²"],
    readings: ["angles", "angular_velocity", "drive_torque"],
};

impl Live<'_> {
    pub fn axes(&mut self, ui: &mut Ui, name: &str, tunings: &mut Tunings) {
        let (Some(Object::Joint(joint)), Some(id)) = (self.sim.scene().object(name), self.sim.find_joint(name)) else {
            return;
        };
        let (locked, moving): (Vec<usize>, Vec<usize>) = (0..6).partition(|&axis| joint.motion(axis) == Motion::Locked);
        let gauges = self.sim.world().gauges(id);
        for axis in moving {
            let frame = egui::Frame::new().fill(theme::RAISED.gamma_multiply(0.4)).corner_radius(5).inner_margin(6);
            ui.push_id(axis, |ui| frame.show(ui, |ui| self.axis(ui, joint, axis, gauges[axis], tunings)));
        }
        if !locked.is_empty() {
            let names: Vec<String> = locked.into_iter().map(|axis| AXIS_KEYS[axis].replace('_', " ")).collect();
            ui.add(Label::new(muted(format!("Locked: {}", names.join(", ")))).wrap());
        }
    }

    fn axis(&mut self, ui: &mut Ui, joint: &Joint, axis: usize, gauge: AxisGauge, tunings: &mut Tunings) {
        let (kind, drive) = (if axis < 3 { &SLIDING } else { &TURNING }, &joint.axes()[axis].drive);
        let path = |reading: usize| [format!("{}.{}.{}", joint.name, kind.readings[reading], AXIS_KEYS[axis % 3])];
        let value = gauge.value * kind.scale;
        ui.horizontal(|ui| {
            ui.label(
                RichText::new(AXIS_KEYS[axis].replace('_', " "))
                    .color(AXIS_COLORS[axis % 3].lerp_to_gamma(theme::TEXT, 0.3)),
            );
            self.row(ui, joint.motion(axis).word(), &path(0), |ui| {
                ui.label(quantity(value, kind.units[0]));
                for (is_on, word, color) in
                    [(gauge.is_saturated, "saturated", theme::ERROR), (gauge.is_at_limit, "at limit", theme::ACCENT)]
                {
                    if is_on {
                        meters::badge(ui, word, color);
                    }
                }
            });
        });
        let limits = (joint.motion(axis) == Motion::Limited).then(|| joint.range(axis));
        let has_target = drive.spring > 0.0 || drive.mode == DriveMode::Servo;
        scale(ui, value, limits, has_target.then_some(drive.target), kind.units[0]);
        self.row(ui, "speed", &path(1), |ui| _ = ui.label(quantity(gauge.speed * kind.scale, kind.units[1])));
        if has_target || drive.damper > 0.0 {
            self.row(ui, "effort", &path(2), |ui| {
                bounded(ui, gauge.effort, drive.max_force, kind.units[2], "no bound")
            });
        }
        if drive.mode != DriveMode::Servo && drive.spring > 0.0 {
            self.tuning(ui, axis, kind, tunings.of(axis, self.sim));
        } else if drive.mode != DriveMode::Servo && drive.damper == 0.0 {
            if ui
                .small_button("Add a spring")
                .on_hover_text("At 2 Hz and a damping ratio of 0.7, for the mass that it moves")
                .clicked()
            {
                self.retune(axis, tunings.of(axis, self.sim), |tuning| spring_keys(tuning, 2.0, 0.7));
            }
        } else if let Some(Some(tuning)) = tunings.of(axis, self.sim).1.last() {
            self.row(ui, "moves", &[], |ui| _ = ui.label(quantity(tuning.driven.mass, kind.units[3])));
        }
        self.keys(ui, &joint.name, axis);
    }

    /// The keys that work the axis, or a button that gives it some.
    fn keys(&mut self, ui: &mut Ui, name: &str, axis: usize) {
        let drive = format!("{}.drive", AXIS_KEYS[axis]);
        let (control, mut binds) = (bind::bound_control(self.scene, name, &drive), false);
        self.row(ui, "keys", &[], |ui| match control {
            Some(control) => {
                let words: Vec<&str> = control.keys.iter().map(|key| key.word()).collect();
                ui.label(if words.is_empty() { "none".into() } else { words.join(", ") });
            }
            None => binds = ui.small_button("Bind keys").on_hover_text(bind::PURPOSE).clicked(),
        });
        if binds {
            self.requests.push(Request::Bind(name.into(), drive));
        }
    }

    fn tuning(&mut self, ui: &mut Ui, axis: usize, kind: &Kind, all: (&[String], &[Option<Tuning>])) {
        let Some(Some(tuning)) = all.1.last() else {
            ui.label(muted("Something else holds this axis, so its spring has no frequency."));
            return;
        };
        let together =
            "Springs that carry one body share its mass. Select them all to tune them as they move together.";
        self.row(ui, "moves", &[], |ui| {
            _ = ui.label(quantity(tuning.driven.mass, kind.units[3])).on_hover_text(together)
        });
        let (frequency, ratio) = (tuning.frequency().unwrap_or(0.0), tuning.damping_ratio().unwrap_or(0.7));
        let mut typed = [None; 2];
        for ((label, unit, now), typed) in
            [("frequency", "Hz", frequency), ("damping ratio", "", ratio)].into_iter().zip(&mut typed)
        {
            self.row(ui, label, &[], |ui| {
                ui.add_sized([20.0, 14.0], Label::new(muted(unit).small()));
                let shown = format!("{now:.2e}").parse().unwrap_or(now);
                *typed = fields::number(ui, &format!("{} {label}", AXIS_KEYS[axis]), shown, &(0.0..=1e3), false, 70.0)
                    .and_then(|value| value.number());
            });
        }
        if typed != [None; 2] {
            self.retune(axis, all, |tuning| {
                spring_keys(tuning, typed[0].unwrap_or(frequency), typed[1].unwrap_or(ratio))
            });
        }
        let mut preloads = false;
        self.row(ui, "sag", &[], |ui| match tuning.sag() {
            Some(sag) => {
                preloads = ui
                    .small_button("Preload")
                    .on_hover_text("Moves the target so that it comes to rest at zero, under a steady load")
                    .clicked();
                ui.label(quantity(sag * kind.scale, kind.units[0]))
                    .on_hover_text("How far past its target gravity takes it");
            }
            None => meters::badge(ui, "too weak to hold", theme::ERROR),
        });
        if preloads && !has_steady_load(self.sim, all.0, axis) {
            let advice = "Not preloaded, since the load is not steady. Let it settle, or rewind to where it stands.";
            self.requests.push(Request::Tune(axis, Err(advice.into())));
        } else if preloads {
            self.retune(axis, all, |tuning| {
                Ok(Value::table([("target", tidy_length(tuning.preload() * kind.scale).into())]))
            });
        }
    }

    /// Gives each joint's drive the keys that `keys` finds for it.
    fn retune(
        &mut self,
        axis: usize,
        (names, tunings): (&[String], &[Option<Tuning>]),
        keys: impl Fn(&Tuning) -> Result<Value, String>,
    ) {
        let changes = names.iter().zip(tunings).map(|(name, tuning)| {
            Ok((name.clone(), keys(tuning.as_ref().ok_or(format!("something else holds {name}"))?)?))
        });
        self.requests.push(Request::Tune(axis, changes.collect()));
    }
}

fn spring_keys(tuning: &Tuning, frequency: f64, ratio: f64) -> Result<Value, String> {
    let [spring, damper] = tuning.spring_and_damper(frequency, ratio)?;
    Ok(Value::table([("spring", spring.into()), ("damper", damper.into())]))
}

/// The limits in orange, the target as a green diamond, and the value as a white needle.
fn scale(ui: &mut Ui, value: f64, limits: Option<(f64, f64)>, target: Option<f64>, unit: &str) {
    // With no limits, it spans a round range that changes seldom.
    let farthest = value.abs().max(target.unwrap_or(0.0).abs());
    let least = if unit == "m" { 0.25 } else { 45.0 };
    let reach = least * (farthest / least).log2().ceil().max(0.0).exp2();
    let (low, high) = limits.unwrap_or((-reach, reach));
    let [first, last] =
        [value, target.unwrap_or(value)].into_iter().fold([low, high], |[low, high], at| [low.min(at), high.max(at)]);
    let share = |at: f64| 0.03 + 0.94 * (at - first) / (last - first).max(1e-9);
    ui.horizontal(|ui| {
        let end = |ui: &mut Ui, at: f64| {
            let color = if limits.is_some() { theme::ACCENT } else { theme::MUTED };
            ui.add_sized(
                [44.0, 14.0],
                Label::new(RichText::new(fields::format_number(at)).size(11.0).color(color)).truncate(),
            );
        };
        end(ui, low);
        let (track, response) = meters::track(ui, ui.available_width() - 50.0);
        if limits.is_some() {
            meters::fill(ui, track, [share(low), share(high)], theme::ACCENT.gamma_multiply(0.25));
            [low, high]
                .into_iter()
                .for_each(|limit| meters::tick(ui, track, share(limit), Stroke::new(2.0, theme::ACCENT)));
        }
        if let Some(target) = target {
            let corners = [(0.0, -6.0), (5.0, 0.0), (0.0, 6.0), (-5.0, 0.0)]
                .map(|(x, y)| pos2(meters::along(track, share(target)) + x, track.center().y + y));
            ui.painter().add(egui::Shape::convex_polygon(corners.into(), theme::GO, Stroke::NONE));
            response.on_hover_text(format!("White: now. Green: the target, {}.", quantity(target, unit)));
        }
        meters::tick(ui, track, share(value), Stroke::new(2.5, theme::TEXT));
        end(ui, high);
    });
}
