//! What each axis of a joint is doing now: its position against its limits, its speed, and its drive's effort.

use egui::{Label, RichText, Stroke, Ui, pos2};

use super::context::Context;
use super::drive_tuning::{self, ANGULAR, LINEAR, TuningCache};
use super::key_row::bind_button;
use super::readings::{bounded_value, reading_row};
use crate::editor::edits::key_binding::bound_control;
use crate::editor::widgets::fields;
use crate::editor::widgets::meters::{self, muted, quantity};
use crate::editor::widgets::theme::{self, AXIS_COLORS};
use crate::physics::AxisState;
use crate::scene::{AXIS_KEYS, DriveMode, Joint, Motion, Object};

/// Shows a card for each axis of the joint `name` that is not locked.
pub fn show(ui: &mut Ui, context: &mut Context, name: &str, tunings: &mut TuningCache) {
    let (Some(Object::Joint(joint)), Some(id)) = (context.sim.scene().object(name), context.sim.find_joint(name))
    else {
        return;
    };
    let (locked, moving): (Vec<usize>, Vec<usize>) = (0..6).partition(|&axis| joint.motion(axis) == Motion::Locked);
    let gauges = context.sim.world().gauges(id);
    for axis in moving {
        let frame = egui::Frame::new().fill(theme::RAISED.gamma_multiply(0.4)).corner_radius(5).inner_margin(6);
        ui.push_id(axis, |ui| frame.show(ui, |ui| show_axis(ui, context, joint, axis, gauges[axis], tunings)));
    }
    if !locked.is_empty() {
        let names: Vec<String> = locked.into_iter().map(|axis| AXIS_KEYS[axis].replace('_', " ")).collect();
        ui.add(Label::new(muted(format!("Locked: {}", names.join(", ")))).wrap());
    }
}

fn show_axis(
    ui: &mut Ui,
    context: &mut Context,
    joint: &Joint,
    axis: usize,
    gauge: AxisState,
    tunings: &mut TuningCache,
) {
    let (units, drive) = (if axis < 3 { &LINEAR } else { &ANGULAR }, &joint.axes()[axis].drive);
    let path = |reading: usize| [format!("{}.{}.{}", joint.name, units.readings[reading], AXIS_KEYS[axis % 3])];
    let value = gauge.value * units.scale;
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(AXIS_KEYS[axis].replace('_', " "))
                .color(AXIS_COLORS[axis % 3].lerp_to_gamma(theme::TEXT, 0.3)),
        );
        reading_row(ui, context, joint.motion(axis).word(), &path(0), |ui| {
            ui.label(quantity(value, units.symbols[0]));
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
    show_gauge(ui, value, limits, has_target.then_some(drive.target), units.symbols[0]);
    reading_row(ui, context, "speed", &path(1), |ui| {
        _ = ui.label(quantity(gauge.speed * units.scale, units.symbols[1]))
    });
    if has_target || drive.damper > 0.0 {
        reading_row(ui, context, "effort", &path(2), |ui| {
            bounded_value(ui, gauge.effort, drive.max_force, units.symbols[2], "no bound")
        });
    }
    drive_tuning::show(ui, context, axis, drive, units, tunings);
    show_keys(ui, context, &joint.name, axis);
}

/// Shows the keys that work the axis, or a button that binds some.
fn show_keys(ui: &mut Ui, context: &mut Context, name: &str, axis: usize) {
    let drive = format!("{}.drive", AXIS_KEYS[axis]);
    let (control, mut commands) = (bound_control(context.scene, name, &drive), Vec::new());
    let mut own = Context { commands: &mut commands, ..*context };
    reading_row(ui, context, "keys", &[], |ui| match control {
        Some(control) => {
            let words: Vec<&str> = control.keys.iter().map(|key| key.word()).collect();
            ui.label(if words.is_empty() { "none".into() } else { words.join(", ") });
        }
        None => bind_button(ui, &mut own, &drive),
    });
    context.commands.append(&mut commands);
}

/// Draws a scale with the limits in orange, the target as a green diamond, and the value as a white needle.
fn show_gauge(ui: &mut Ui, value: f64, limits: Option<(f64, f64)>, target: Option<f64>, unit: &str) {
    // Without limits, the range doubles and halves in steps, so that it seldom changes.
    let farthest = value.abs().max(target.unwrap_or(0.0).abs());
    let min_half_range = if unit == "m" { 0.25 } else { 45.0 };
    let half_range = min_half_range * (farthest / min_half_range).log2().ceil().max(0.0).exp2();
    let (low, high) = limits.unwrap_or((-half_range, half_range));
    let [first, last] =
        [value, target.unwrap_or(value)].into_iter().fold([low, high], |[low, high], at| [low.min(at), high.max(at)]);
    let fraction = |at: f64| 0.03 + 0.94 * (at - first) / (last - first).max(1e-9);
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
            meters::fill(ui, track, [fraction(low), fraction(high)], theme::ACCENT.gamma_multiply(0.25));
            [low, high]
                .into_iter()
                .for_each(|limit| meters::tick(ui, track, fraction(limit), Stroke::new(2.0, theme::ACCENT)));
        }
        if let Some(target) = target {
            let corners = [(0.0, -6.0), (5.0, 0.0), (0.0, 6.0), (-5.0, 0.0)]
                .map(|(x, y)| pos2(meters::along(track, fraction(target)) + x, track.center().y + y));
            ui.painter().add(egui::Shape::convex_polygon(corners.into(), theme::GO, Stroke::NONE));
            response.on_hover_text(format!("White: now. Green: the target, {}.", quantity(target, unit)));
        }
        meters::tick(ui, track, fraction(value), Stroke::new(2.5, theme::TEXT));
        end(ui, high);
    });
}
