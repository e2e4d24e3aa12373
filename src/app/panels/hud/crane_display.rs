//! The crane operator's display, and the mark where the hook will land.

use std::f64::consts::TAU;
use std::ops::Range;

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, Ui, Vec2, pos2, vec2};
use glam::DVec3;

use crate::editor::meters::{muted, round_up};
use crate::editor::{Projection, draw_dot, draw_line, theme};
use crate::geometry::Ray;
use crate::scene::{Channel, Crane, CraneReading};
use crate::sim::{CraneMeasurement, Sim};

/// The display's width as one tall column, in points.
const WIDTH: f32 = 208.0;
/// The widths of the figures and of the pictures when they stand side by side, in points.
const SMALL_WIDTHS: [f32; 2] = [188.0, 152.0];
/// In a viewport of this width one tall column would hide the work, so the pictures stand beside the figures.
/// A narrower one has no room for them.
const SIDE_BY_SIDE: Range<f32> = 730.0..900.0;
/// In a viewport lower than this, the chart and the outriggers are left out.
const FULL_HEIGHT: f32 = 470.0;
/// The utilisation at which its bar is full.
const BAR_END: f64 = 1.25;

const MAX_LEGS: usize = 6;
/// A leg that is more degrees than this from the vertical carries over twice its share of the weight.
const FLAT_LEG: f64 = 60.0;

fn color_of(reading: &CraneReading) -> Color32 {
    match (reading.utilisation >= 1.0 || reading.blocks, reading.warns) {
        (true, _) => theme::ERROR,
        (false, true) => theme::ACCENT,
        (false, false) => theme::GO,
    }
}

/// `heading` goes above the figures.
pub fn show(
    ui: &mut Ui,
    sim: &Sim,
    crane: &Crane,
    measurement: &CraneMeasurement,
    viewport: Vec2,
    heading: impl FnOnce(&mut Ui),
) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let has_pictures = viewport.y >= FULL_HEIGHT && viewport.x >= SIDE_BY_SIDE.start;
    let is_tall = has_pictures && !SIDE_BY_SIDE.contains(&viewport.x);
    let pictures = |ui: &mut Ui, width: f32| {
        chart(ui, measurement, width);
        outriggers(ui, measurement, width);
    };
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            let width = if is_tall { WIDTH } else { SMALL_WIDTHS[0] };
            ui.set_width(width);
            heading(ui);
            figures(ui, sim, crane, &measurement.reading, width);
            if is_tall {
                pictures(ui, width);
            }
        });
        if has_pictures && !is_tall {
            ui.vertical(|ui| pictures(ui, SMALL_WIDTHS[1]));
        }
    });
}

fn figures(ui: &mut Ui, sim: &Sim, crane: &Crane, reading: &CraneReading, width: f32) {
    ui.horizontal(|ui| {
        ui.label(muted("Load"));
        ui.label(
            RichText::new(format!("{:5.2}", reading.load / 1e3)).font(FontId::monospace(22.0)).color(color_of(reading)),
        );
        ui.label(muted(format!("of {:.1} t", reading.rated_load / 1e3)));
    });
    utilisation_bar(ui, crane, reading, width);
    let (status, color) = match (sim.is_on(&crane.controls.r#override), reading.blocks, reading.warns) {
        (true, ..) => ("Limiter overridden: it can tip", theme::ERROR),
        (_, true, _) => ("Overload: lower it or come closer", theme::ERROR),
        (.., true) => ("Near the rated load", theme::ACCENT),
        _ if reading.on_outriggers => ("On outriggers", theme::MUTED),
        _ => ("On wheels", theme::MUTED),
    };
    ui.label(RichText::new(status).small().color(color));
    let figures = [
        [("Radius", reading.radius, " m"), ("Boom", reading.boom_length, " m")],
        [("Hook", reading.hook_height, " m"), ("Angle", reading.boom_angle, "°")],
    ];
    egui::Grid::new("crane").spacing([6.0, 0.0]).min_col_width((width - 24.0) / 4.0).show(ui, |ui| {
        for row in figures {
            for (label, value, unit) in row {
                ui.label(muted(label).small());
                ui.label(format!("{:.1}{unit}", (value * 10.0).round() / 10.0 + 0.0));
            }
            ui.end_row();
        }
    });
    slings(ui, reading, width);
}

/// The tension of each leg, and its angle from the vertical.
fn slings(ui: &mut Ui, reading: &CraneReading, width: f32) {
    let legs = reading.sling_tensions.iter().zip(&reading.sling_angles).take(MAX_LEGS);
    egui::Grid::new("slings").spacing([6.0, 0.0]).min_col_width((width - 24.0) / 4.0).show(ui, |ui| {
        for (index, (tension, &angle)) in legs.enumerate() {
            ui.label(muted(format!("Leg {}", index + 1)).small());
            ui.label(format!("{:.1} kN", tension / 1e3));
            ui.label(RichText::new(format!("at {angle:.0}°")).color(if angle > FLAT_LEG {
                theme::ACCENT
            } else {
                theme::TEXT
            }));
            ui.end_row();
        }
    });
}

fn small_text(ui: &Ui, at: egui::Pos2, anchor: Align2, text: String, color: Color32) {
    ui.painter().text(at, anchor, text, FontId::proportional(11.0), color);
}

fn utilisation_bar(ui: &mut Ui, crane: &Crane, reading: &CraneReading, width: f32) {
    let (row, _) = ui.allocate_exact_size(vec2(width, 12.0), Sense::hover());
    let bar = row.with_max_x(row.right() - 38.0);
    let x = |share: f64| bar.left() + bar.width() * (share / BAR_END).min(1.0) as f32;
    ui.painter().rect_filled(bar, 3.0, theme::RAISED);
    ui.painter().rect_filled(bar.with_max_x(x(reading.utilisation)), 3.0, color_of(reading));
    for share in [crane.warning, 1.0] {
        ui.painter().vline(x(share), bar.y_range(), Stroke::new(1.0, theme::TEXT));
    }
    small_text(
        ui,
        row.right_center(),
        Align2::RIGHT_CENTER,
        format!("{:.0} %", (100.0 * reading.utilisation).min(999.0)),
        theme::TEXT,
    );
}

/// The rated load against the radius, in the direction that the boom points.
fn chart(ui: &mut Ui, CraneMeasurement { reading, chart, .. }: &CraneMeasurement, width: f32) {
    const POINTS: u32 = 48;
    let (frame, _) = ui.allocate_exact_size(vec2(width, 86.0), Sense::hover());
    let plot = Rect::from_min_max(frame.min + vec2(26.0, 6.0), frame.max - vec2(2.0, 14.0));
    let far = (reading.radius / 5.0).ceil().max(3.0) * 5.0;
    let heavy = round_up(chart.rated_load(far / 5.0, 0.0).max(reading.load).max(1e3));
    let at = |radius: f64, load: f64| {
        plot.left_bottom() + vec2((radius / far) as f32, -(load / heavy).min(1.0) as f32) * plot.size()
    };
    ui.painter().rect_filled(plot, 2.0, ui.visuals().extreme_bg_color);
    for load in [0.0, heavy / 2.0, heavy] {
        ui.painter().hline(plot.x_range(), at(0.0, load).y, Stroke::new(1.0, theme::RAISED));
        small_text(ui, at(0.0, load) - vec2(3.0, 0.0), Align2::RIGHT_CENTER, format!("{} t", load / 1e3), theme::MUTED);
    }
    for radius in [far / 3.0, 2.0 * far / 3.0, far] {
        ui.painter().vline(at(radius, 0.0).x, plot.y_range(), Stroke::new(1.0, theme::RAISED));
        let anchor = if radius == far { Align2::RIGHT_TOP } else { Align2::CENTER_TOP };
        small_text(ui, at(radius, 0.0) + vec2(0.0, 1.0), anchor, format!("{radius:.0} m"), theme::MUTED);
    }
    let radii = (0..=POINTS).map(|point| far * f64::from(point) / f64::from(POINTS));
    ui.painter()
        .line(radii.map(|radius| at(radius, chart.rated_load(radius, 0.0))).collect(), Stroke::new(1.5, theme::LINK));
    ui.painter().circle(at(reading.radius, reading.load), 3.5, color_of(reading), Stroke::new(1.0, theme::PANEL));
}

/// The force on each outrigger, seen from above with the carrier's front to the right.
fn outriggers(ui: &mut Ui, CraneMeasurement { reading, feet, .. }: &CraneMeasurement, width: f32) {
    if feet.is_empty() {
        return;
    }
    let (frame, _) = ui.allocate_exact_size(vec2(width, 42.0), Sense::hover());
    let truck = Rect::from_center_size(frame.center(), vec2(76.0, 16.0));
    ui.painter().rect_filled(truck, 3.0, theme::RAISED);
    ui.painter().rect_filled(truck.with_min_x(truck.right() - 12.0), 3.0, theme::MUTED);
    small_text(
        ui,
        truck.center() - vec2(6.0, 0.0),
        Align2::CENTER_CENTER,
        format!("tilt {:.1}°", reading.tilt),
        theme::TEXT,
    );
    let span = crate::geometry::Aabb::of_points(feet.iter().copied());
    for (foot, force) in feet.iter().zip(&reading.jack_forces) {
        let share = (*foot - span.center()) / span.size().max(DVec3::splat(1e-3));
        let at = pos2(frame.center().x + 64.0 * share.z as f32, frame.center().y - 30.0 * share.x as f32);
        let color = match (*force > 100.0, reading.on_outriggers) {
            (true, _) => theme::GO,
            (false, true) => theme::ERROR,
            (false, false) => theme::MUTED,
        };
        ui.painter().circle_filled(at, 3.5, color);
        let (anchor, gap) = if share.z > 0.0 { (Align2::LEFT_CENTER, 9.0) } else { (Align2::RIGHT_CENTER, -9.0) };
        small_text(ui, at + vec2(gap, 0.0), anchor, format!("{:.0} kN", force / 1e3), theme::TEXT);
    }
}

/// A ring on the first surface under the boom's tip, where the hook will hang once it stops swinging.
pub fn mark_landing(ui: &Ui, sim: &Sim, measurement: &CraneMeasurement, projection: &Projection) {
    const RADIUS: f64 = 0.45;
    let world = sim.world();
    let hook = world.body(measurement.hanging[0]);
    if hook.is_asleep() && !measurement.reading.on_outriggers {
        return;
    }
    let ray = Ray { origin: measurement.tip.with_y(hook.center().y), direction: DVec3::NEG_Y };
    let is_carried = |body: &_| measurement.hanging.iter().any(|&id| std::ptr::eq(world.body(id), body));
    let Some((_, hit)) = world.cast_ray(&ray, 1e3, Channel::Visibility.bit(), |body| !is_carried(body)) else { return };
    let (center, painter, color) =
        (ray.at(hit.distance), ui.painter_at(projection.rect), color_of(&measurement.reading));
    let sight =
        Ray { origin: projection.viewpoint.eye, direction: (center - projection.viewpoint.eye).normalize_or(DVec3::Y) };
    let is_hidden =
        world.cast_ray(&sight, center.distance(sight.origin) - RADIUS, Channel::Visibility.bit(), |_| true).is_some();
    let color = color.gamma_multiply(if is_hidden { 0.3 } else { 1.0 });
    let ring = (0..=32)
        .map(|point| (TAU * f64::from(point) / 32.0).sin_cos())
        .map(|(x, z)| center + DVec3::new(x, 0.0, z) * RADIUS);
    draw_line(&painter, projection, &ring.collect::<Vec<_>>(), 2.0, color);
    draw_dot(&painter, projection, center, 2.0, color);
}
