//! The overlays that are drawn over the scene to show its forces and motion, and where the step's time goes.

use egui::{Align2, Color32, Painter, Stroke, Ui};
use glam::DVec3;

use super::card::float;
use crate::app::session::{Playback, Profiler, moving_bodies};
use crate::app::view::{Overlay, Overlays, load_severity};
use crate::editor::meters::{self, muted, quantity};
use crate::editor::{Projection, draw_box, draw_dot, draw_line, draw_mass_mark, object_frame, theme};
use crate::geometry::Pose;
use crate::physics::Body;
use crate::scene::is_possible_inertia;

/// The most marks of each kind that are drawn.
const MAX_MARKS: usize = 1500;
/// The length of an arrow at full scale, in points.
const LONGEST_ARROW: f64 = 90.0;

pub fn show(ui: &Ui, playback: &Playback, overlays: Overlays, projection: &Projection) {
    let sim = playback.sim();
    let (painter, world, mut legend) = (&ui.painter_at(projection.rect), sim.world(), Vec::new());
    let center =
        |body: &Body| body.pose_during_step(projection.interpolation).point(body.pose().local_point(body.center()));
    let joints = || {
        sim.loads().filter_map(|load| {
            Some((object_frame(sim, load.name, projection.interpolation)?.position, sim.find_joint(load.name)?, load))
        })
    };
    if overlays.shows(Overlay::Trails) {
        for trail in playback.trails().until(sim.time()) {
            draw_line(painter, projection, &trail, 1.5, theme::TEXT.gamma_multiply(0.8));
        }
    }
    if overlays.shows(Overlay::Contacts) {
        legend.push(arrows(painter, projection, world.contact_forces(), theme::ERROR, "Contact forces", "N"));
    }
    if overlays.shows(Overlay::JointForces) {
        legend.push(arrows(
            painter,
            projection,
            joints().map(|(at, id, _)| (at, world.joint(id).load().force)),
            theme::LINK,
            "Joint forces",
            "N",
        ));
    }
    if overlays.shows(Overlay::Velocities) {
        let velocities =
            moving_bodies(sim).filter(|(_, body)| !body.is_asleep()).map(|(_, body)| (center(body), body.velocity()));
        legend.push(arrows(painter, projection, velocities, theme::GO, "Velocities", "m/s"));
    }
    if overlays.shows(Overlay::Centers) {
        for at in moving_bodies(sim).take(MAX_MARKS).filter_map(|(_, body)| projection.project(center(body))) {
            draw_mass_mark(painter, at, 5.0, theme::TEXT);
        }
    }
    if overlays.shows(Overlay::Inertia) {
        let rigid = moving_bodies(sim).map(|(_, body)| body).filter(|body| body.is_dynamic() && body.soft().is_none());
        legend.extend(inertia_boxes(painter, projection, rigid));
    }
    if overlays.shows(Overlay::Loads) {
        let severity = load_severity(sim);
        joints()
            .take(MAX_MARKS)
            .for_each(|(at, _, load)| draw_dot(painter, projection, at, 6.0, meters::heat(severity(&load))));
        legend.push((meters::heat(1.0), "Red: breaking, or else the largest force".into()));
    }
    if overlays.shows(Overlay::Sleepers) {
        let count = moving_bodies(sim).filter(|(_, body)| body.is_asleep()).count();
        legend.push((theme::LINK, format!("Blue: {count} asleep")));
    }
    if !legend.is_empty() || overlays.shows(Overlay::Profile) {
        float(ui, Align2::LEFT_TOP, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            legend.into_iter().for_each(|(color, text)| _ = ui.label(egui::RichText::new(text).small().color(color)));
            if overlays.shows(Overlay::Profile) {
                show_profile(ui, playback.profiler());
            }
        });
    }
}

/// Draws, for each body, the uniform box that has its mass and inertia. Returns the legend's lines for them.
fn inertia_boxes<'a>(
    painter: &Painter,
    projection: &Projection,
    bodies: impl Iterator<Item = &'a Body>,
) -> Vec<(Color32, String)> {
    let mut legend = vec![(theme::ACCENT, "Inertia: a solid box with the same mass and moments".to_owned())];
    let is_in_view = |body: &&Body| projection.project(body.center()).is_some_and(|at| projection.rect.contains(at));
    for body in bodies.filter(is_in_view).take(MAX_MARKS / 4) {
        let (moments, axes) = body.principal_inertia();
        // A box has Ix = m·(y² + z²)/3 for the half sizes x, y and z.
        let squares = (moments.element_sum() - 2.0 * moments) * 1.5 / body.mass();
        let pose = body.pose_during_step(projection.interpolation) * Pose::new(body.local_center(), axes);
        let color = if is_possible_inertia(moments) { theme::ACCENT } else { theme::ERROR };
        draw_box(painter, projection, pose, squares.max(DVec3::ZERO).map(f64::sqrt), color);
        if color == theme::ERROR && legend.len() == 1 {
            legend.push((color, "Red: no solid has these moments".into()));
        }
    }
    legend
}

fn show_profile(ui: &mut Ui, profiler: &Profiler) {
    let total: f64 = profiler.phases().map(|(_, seconds)| seconds).sum();
    ui.label(format!("A step takes {:.2} ms", 1e3 * total));
    egui::Grid::new("profile").spacing([8.0, 0.0]).min_row_height(14.0).show(ui, |ui| {
        for (name, seconds) in profiler.phases() {
            ui.label(muted(name).small());
            let (track, _) = meters::track(ui, 70.0);
            meters::fill(ui, track, [0.0, seconds / total], theme::LINK);
            ui.label(egui::RichText::new(format!("{:.2}", 1e3 * seconds)).small());
            ui.end_row();
        }
    });
    if let Some([median, longest]) = profiler.median_and_longest_frame() {
        ui.label(format!("A frame takes {:.2} ms, at most {:.1}", 1e3 * median, 1e3 * longest));
        ui.label(muted("without its steps and the graphics driver").small());
    }
}

/// Draws vectors at their points, all to one scale that changes in round steps. Returns the legend's line for them.
fn arrows(
    painter: &Painter,
    projection: &Projection,
    all: impl Iterator<Item = (DVec3, DVec3)>,
    color: Color32,
    what: &str,
    unit: &str,
) -> (Color32, String) {
    let all: Vec<_> = all
        .filter(|(at, _)| projection.project(*at).is_some_and(|at| projection.rect.contains(at)))
        .take(MAX_MARKS)
        .collect();
    let full = meters::round_up(all.iter().map(|(_, vector)| vector.length()).fold(0.5, f64::max));
    for (at, vector) in all {
        let tip = at + vector / full * projection.world_length(at, LONGEST_ARROW);
        draw_dot(painter, projection, at, 2.5, color);
        if let Some((from, to)) =
            projection.project(at).zip(projection.project(tip)).filter(|(from, to)| from.distance(*to) > 4.0)
        {
            draw_line(painter, projection, &[at, tip], 2.0, color);
            let along = (to - from).normalized() * 4.0;
            painter.add(egui::Shape::convex_polygon(
                vec![to + along, to - along - along.rot90(), to - along + along.rot90()],
                color,
                Stroke::NONE,
            ));
        }
    }
    (color, format!("{what}: a full arrow is {}", quantity(full, unit)))
}
