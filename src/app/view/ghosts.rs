//! Other runs, drawn as glass where they differ from the present one.

use crate::app::session::Runs;
use crate::render::{DrawList, Material, Surface};
use crate::sim::Sim;

/// A ghost that is within this distance (m) and this angle (rad) of its body is not drawn.
const ALIKE: f64 = 2e-3;

/// The colour of a run's curves and of its ghost.
pub fn run_color(index: usize) -> [u8; 3] {
    const COLORS: [[u8; 3]; 7] = [
        [205, 215, 230],
        [255, 140, 200],
        [255, 170, 80],
        [215, 230, 90],
        [70, 215, 190],
        [150, 150, 255],
        [205, 150, 125],
    ];
    COLORS[index % COLORS.len()]
}

pub fn add_ghosts(list: &mut DrawList, runs: &Runs, sim: &Sim, interpolation: f64) {
    let time = (sim.time() - (1.0 - interpolation) * sim.step_time()).max(0.0);
    for (index, run) in runs.all().iter().enumerate().filter(|(_, run)| run.shows_ghost) {
        for (name, shapes, pose) in run.record.bodies_at(time) {
            let present = sim.find_body(name).map(|id| sim.world().body(id).pose_during_step(interpolation));
            if !present.is_some_and(|own| {
                own.position.distance(pose.position).max(own.rotation.angle_between(pose.rotation)) < ALIKE
            }) {
                let material = Material::plain(run_color(index), Surface::Glass);
                let solid = shapes.iter().filter(|look| look.is_solid());
                solid.for_each(|look| {
                    super::extract::add_look(list, look, pose, (material, crate::render::ModelStyle::Bare))
                });
            }
        }
    }
}
