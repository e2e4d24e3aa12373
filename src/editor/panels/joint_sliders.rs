//! A slider for each axis of each joint that can move. It sets the drive's target, and gives a limp axis a servo.

use egui::{Align, Layout, RichText, Ui, vec2};

use crate::editor::command::Command;
use crate::editor::edits::key_binding::bound_control;
use crate::editor::view::EditorView;
use crate::editor::widgets::meters::{self, muted, quantity};
use crate::editor::widgets::theme;
use crate::physics::AxisState;
use crate::scene::rounding::round_length;
use crate::scene::{AXIS_KEYS, DriveMode, Field, Joint, Motion, Scene, Value, shortened};

const ROW_HEIGHT: f32 = 22.0;
/// How far the slider of an axis with no limit goes each way, in m and in degrees.
const FREE_REACH: [f64; 2] = [1.0, 180.0];

/// Returns the edits, and whether the panel is to be closed.
pub fn show(ui: &mut Ui, view: EditorView) -> (Vec<Command>, bool) {
    let joints = view.scene().joints().filter(|joint| view.sim.find_joint(&joint.name).is_some());
    let axes: Vec<(&Joint, usize)> =
        joints.flat_map(|joint| joint.moving_axes().map(move |axis| (joint, axis))).collect();
    let heading = ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = vec2(4.0, 1.0);
        ui.label(RichText::new("Joints").color(theme::ACCENT));
        ui.label(muted(if axes.is_empty() { "This scene has none that move." } else { "Drag a slider to move one." }));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close").clicked()).inner
    });
    let mut commands = Vec::new();
    ui.spacing_mut().item_spacing.y = 2.0;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, axes.len(), |ui, rows| {
        for &(joint, axis) in &axes[rows] {
            let Some(id) = view.sim.find_joint(&joint.name) else { continue };
            let (size, gauge) = (vec2(ui.available_width(), ROW_HEIGHT), view.sim.world().gauges(id)[axis]);
            let row = |ui: &mut Ui| {
                ui.push_id((&joint.name, axis), |ui| show_row(ui, view.scene(), joint, axis, gauge)).inner
            };
            let keys = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), row).inner;
            commands.extend(keys.map(|keys| Command::TuneDrives { axis, drives: vec![(joint.name.clone(), keys)] }));
        }
    });
    (commands, heading.inner)
}

/// Returns the keys of the drive that the user has changed.
fn show_row(ui: &mut Ui, scene: &Scene, joint: &Joint, axis: usize, gauge: AxisState) -> Option<Value> {
    let (drive, width) = (&joint.axes()[axis].drive, ui.available_width());
    let (value, unit) = if axis < 3 { (gauge.value, "m") } else { (gauge.value.to_degrees(), "°") };
    let (is_servo, has_spring) = (drive.mode == DriveMode::Servo, drive.mode != DriveMode::Servo && drive.spring > 0.0);
    let follows = scene.couplings_of(&joint.name).any(|coupling| coupling.terms[0].joint == joint.name)
        && !is_servo
        && !has_spring;
    let is_keyed = bound_control(scene, &joint.name, &format!("{}.drive", AXIS_KEYS[axis])).is_some();
    let mut label = shortened(&joint.name, (width / 30.0) as usize);
    if joint.moving_axes().count() > 1 {
        label += &format!(" · {}", AXIS_KEYS[axis].replace("angular_", "about "));
    }
    let cell = |ui: &mut Ui, width: f32, layout: Layout, text: RichText| {
        ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), layout, |ui| {
            ui.set_min_width(width);
            ui.add(egui::Label::new(text).truncate())
        })
    };
    cell(ui, 0.28 * width, Layout::left_to_right(Align::Center), RichText::new(&label));
    let reach = FREE_REACH[axis / 3];
    let (low, high) = if joint.motion(axis) == Motion::Limited { joint.range(axis) } else { (-reach, reach) };
    let old = if (is_servo || has_spring) && !is_keyed { drive.target } else { value };
    let mut target = old.clamp(low, high);
    ui.spacing_mut().slider_width = (0.72 * width - 210.0).max(40.0);
    let slider = ui.add_enabled(!follows && !is_keyed, egui::Slider::new(&mut target, low..=high).show_value(false));
    slider.widget_info(|| egui::WidgetInfo::slider(slider.enabled(), target, &label));
    cell(ui, 72.0, Layout::right_to_left(Align::Center), RichText::new(quantity(value, unit)));
    let (mut holds, target) = (is_servo, round_length(target));
    let word =
        [(is_keyed, "by keys"), (follows, "coupled"), (has_spring, "spring")].into_iter().find(|(is_so, _)| *is_so);
    let is_switched = match word {
        Some((_, word)) => ui.label(muted(word)).changed(),
        None => ui
            .checkbox(&mut holds, "Hold")
            .on_hover_text("On, a servo holds it at the slider. Off, it is limp")
            .changed(),
    };
    if gauge.is_saturated {
        meters::badge(ui, "at its most", theme::ERROR);
    }
    let servo = |target: f64| Value::table([("mode", DriveMode::Servo.value()), ("target", target.into())]);
    match (slider.changed(), is_switched) {
        (true, _) if has_spring => Some(Value::table([("target", target.into())])),
        (true, _) => Some(servo(target)),
        (_, true) if holds => Some(servo(round_length(value))),
        (_, true) => Some(Value::table([("mode", DriveMode::Force.value()), ("spring", 0.0.into())])),
        _ => None,
    }
}
