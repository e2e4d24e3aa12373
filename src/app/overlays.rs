//! What can be drawn over the scene to show its forces and motion, and where the step's time goes.

use std::collections::{HashMap, VecDeque};

use egui::{Align2, Color32, Painter, Stroke, Ui};
use glam::DVec3;

use super::frame_times::FrameTimes;
use super::hud::float;
use super::loads::severity;
use crate::editor::meters::{self, muted, quantity};
use crate::editor::{Lens, draw_dot, draw_line, frame_of, theme};
use crate::physics::{Body, BodyId, Phase, Profile};
use crate::sim::Sim;

/// Of each kind of mark, this many are drawn.
const MAX_MARKS: usize = 1500;
const MAX_TRAILS: usize = 64;
/// Seconds.
const TRAIL_TIME: f64 = 4.0;
/// In points.
const LONGEST_ARROW: f64 = 90.0;

#[derive(Clone, Copy)]
pub enum Overlay {
    Contacts,
    JointForces,
    Velocities,
    Centers,
    Trails,
    Sleepers,
    Loads,
    Strain,
    Stress,
    Profile,
}

const LABELS: [&str; 10] = [
    "Contact points and forces",
    "Joint forces",
    "Velocities",
    "Centres of mass",
    "Trails",
    "Sleeping bodies",
    "Colour by load",
    "Colour soft bodies by strain",
    "Colour soft bodies by stress",
    "Profile",
];

#[derive(Default)]
pub struct Overlays {
    shown: [bool; LABELS.len()],
    /// Times, with where the centre of mass was.
    trails: HashMap<BodyId, VecDeque<(f64, DVec3)>>,
    /// Seconds a step, smoothed: each phase of the physics, and then all else.
    profile: [f64; Phase::NAMES.len() + 1],
    pub frame_times: FrameTimes,
}

fn moving_bodies(sim: &Sim) -> impl Iterator<Item = (BodyId, &Body)> {
    sim.bodies()
        .map(|body| body.id)
        .chain(sim.soft_bodies().map(|(_, id, _)| id))
        .map(|id| (id, sim.world().body(id)))
        .filter(|(_, body)| body.is_dynamic() || body.velocity() != DVec3::ZERO)
}

impl Overlays {
    pub fn shows(&self, overlay: Overlay) -> bool {
        self.shown[overlay as usize]
    }

    pub fn shows_any(&self) -> bool {
        self.shown.contains(&true)
    }

    pub fn show_choices(&mut self, ui: &mut Ui) {
        let was_strain = self.shows(Overlay::Strain);
        self.shown.iter_mut().zip(LABELS).for_each(|(is_shown, label)| _ = ui.checkbox(is_shown, label));
        if self.shows(Overlay::Strain) && self.shows(Overlay::Stress) {
            self.shown[if was_strain { Overlay::Strain } else { Overlay::Stress } as usize] = false;
        }
    }

    /// `seconds` is what the whole step took.
    pub fn note_step(&mut self, sim: &Sim, profile: &Profile, seconds: f64) {
        self.frame_times.note_step(seconds);
        let rest = seconds - profile.seconds.iter().sum::<f64>();
        self.profile
            .iter_mut()
            .zip(profile.seconds.into_iter().chain([rest]))
            .for_each(|(mean, last)| *mean += 0.04 * (last - *mean));
        let now = sim.time();
        self.trails.retain(|_, trail| {
            trail.retain(|&(time, _)| (now - TRAIL_TIME..now).contains(&time));
            !trail.is_empty()
        });
        if self.shows(Overlay::Trails) {
            for (id, body) in moving_bodies(sim).filter(|(_, body)| body.velocity().length() > 0.02).take(MAX_TRAILS) {
                self.trails.entry(id).or_default().push_back((now, body.center()));
            }
        }
    }

    pub fn draw(&self, ui: &Ui, sim: &Sim, lens: &Lens) {
        let (painter, world, mut keys) = (&ui.painter_at(lens.rect), sim.world(), Vec::new());
        let center = |body: &Body| body.pose_during_step(lens.share).point(body.pose().local_point(body.center()));
        let joints = || {
            sim.loads().filter_map(|load| {
                Some((frame_of(sim, load.name, lens.share)?.position, sim.find_joint(load.name)?, load))
            })
        };
        if self.shows(Overlay::Trails) {
            for trail in self.trails.values() {
                let past: Vec<DVec3> =
                    trail.iter().filter(|(time, _)| *time <= sim.time()).map(|&(_, at)| at).collect();
                draw_line(painter, lens, &past, 1.5, theme::TEXT.gamma_multiply(0.8));
            }
        }
        if self.shows(Overlay::Contacts) {
            keys.push(arrows(painter, lens, world.contact_forces(), theme::ERROR, "Contact forces", "N"));
        }
        if self.shows(Overlay::JointForces) {
            keys.push(arrows(
                painter,
                lens,
                joints().map(|(at, id, _)| (at, world.joint(id).load().force)),
                theme::LINK,
                "Joint forces",
                "N",
            ));
        }
        if self.shows(Overlay::Velocities) {
            let velocities = moving_bodies(sim)
                .filter(|(_, body)| !body.is_asleep())
                .map(|(_, body)| (center(body), body.velocity()));
            keys.push(arrows(painter, lens, velocities, theme::GO, "Velocities", "m/s"));
        }
        if self.shows(Overlay::Centers) {
            for at in moving_bodies(sim).take(MAX_MARKS).filter_map(|(_, body)| lens.project(center(body))) {
                painter.circle(at, 5.0, theme::TEXT, Stroke::new(1.0, Color32::BLACK));
                for sign in [-3.5, 3.5] {
                    painter.rect_filled(
                        egui::Rect::from_two_pos(at, at + egui::Vec2::splat(sign)),
                        0.0,
                        Color32::BLACK,
                    );
                }
            }
        }
        if self.shows(Overlay::Loads) {
            let severity = severity(sim);
            joints()
                .take(MAX_MARKS)
                .for_each(|(at, _, load)| draw_dot(painter, lens, at, 6.0, meters::heat(severity(&load))));
            keys.push((meters::heat(1.0), "Red: breaking, or else the largest force".into()));
        }
        if self.shows(Overlay::Sleepers) {
            let count = moving_bodies(sim).filter(|(_, body)| body.is_asleep()).count();
            keys.push((theme::LINK, format!("Blue: {count} asleep")));
        }
        if !keys.is_empty() || self.shows(Overlay::Profile) {
            float(ui, Align2::LEFT_TOP, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                keys.into_iter().for_each(|(color, text)| _ = ui.label(egui::RichText::new(text).small().color(color)));
                if self.shows(Overlay::Profile) {
                    self.show_profile(ui);
                }
            });
        }
    }

    fn show_profile(&self, ui: &mut Ui) {
        let total: f64 = self.profile.iter().sum();
        ui.label(format!("A step takes {:.2} ms", 1e3 * total));
        egui::Grid::new("profile").spacing([8.0, 0.0]).min_row_height(14.0).show(ui, |ui| {
            for (name, seconds) in Phase::NAMES.into_iter().chain(["Controls, scripts"]).zip(self.profile) {
                ui.label(muted(name).small());
                let (track, _) = meters::track(ui, 70.0);
                meters::fill(ui, track, [0.0, seconds / total], theme::LINK);
                ui.label(egui::RichText::new(format!("{:.2}", 1e3 * seconds)).small());
                ui.end_row();
            }
        });
        if let Some([median, longest]) = self.frame_times.median_and_longest() {
            ui.label(format!("A frame takes {:.2} ms, at most {:.1}", 1e3 * median, 1e3 * longest));
            ui.label(muted("without its steps and the graphics driver").small());
        }
    }
}

/// To one scale, which changes in round steps. Returns the line that gives it.
fn arrows(
    painter: &Painter,
    lens: &Lens,
    all: impl Iterator<Item = (DVec3, DVec3)>,
    color: Color32,
    what: &str,
    unit: &str,
) -> (Color32, String) {
    let all: Vec<_> =
        all.filter(|(at, _)| lens.project(*at).is_some_and(|at| lens.rect.contains(at))).take(MAX_MARKS).collect();
    let full = meters::round_up(all.iter().map(|(_, vector)| vector.length()).fold(0.5, f64::max));
    for (at, vector) in all {
        let tip = at + vector / full * lens.metres(at, LONGEST_ARROW);
        draw_dot(painter, lens, at, 2.5, color);
        if let Some((from, to)) = lens.project(at).zip(lens.project(tip)).filter(|(from, to)| from.distance(*to) > 4.0)
        {
            draw_line(painter, lens, &[at, tip], 2.0, color);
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
