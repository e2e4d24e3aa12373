//! Finds the steps in which an island with a soft body has gained energy, so that they can be taken again in halves.
//!
//! The coupling is linear about a prediction. A blow that the prediction missed, or that spins a light body, takes it out of
//! the range in which that holds. The work of drives is allowed for. Other work, as from a kinematic body, only costs time,
//! since it is a smaller share of a shorter step.

use super::islands::Island;
use crate::physics::constraints::set::ConstraintId;
use crate::physics::dynamics::body::Body;
use crate::physics::gauges::Totals;
use crate::physics::handles::BodyId;
use crate::physics::soft::body::SoftBody;
use crate::physics::soft::solver::step::SoftSolver;
use crate::physics::tuning::{SOFT_AUDITED_TRAVEL, SOFT_GAIN_FRACTION, SOFT_GAIN_SPEED};
use crate::physics::world::World;

/// Whether the coming `duration` (s), which `soft_solver` has predicted, could go wrong for this island.
pub fn is_lively(island: &Island, world: &World, soft_solver: &SoftSolver, duration: f64) -> bool {
    let Some(cell) = finest_cell(island, world) else { return false };
    let travel = SOFT_AUDITED_TRAVEL * cell;
    let speed = travel / world.settings.part_time();
    let is_calm = |id: BodyId, body: &Body| match body.soft() {
        Some(soft) => soft.deepest_overlap() < travel && soft_solver.is_calm(id, &world.bodies, speed * duration),
        None => body.velocity().length() + body.angular_velocity().length() * body.bounding_radius() < speed,
    };
    !island.bodies.iter().all(|&id| is_calm(id, &world.bodies[id]))
}

/// `after` has been solved for `duration` seconds, and its meters are still open.
pub fn has_gained(island: &Island, [before, after]: [&World; 2], duration: f64) -> bool {
    if finest_cell(island, before).is_none() {
        return false;
    }
    let [start, end] = [before, after].map(|world| {
        let mut totals = Totals::default();
        island.bodies.iter().for_each(|&id| totals.add_body(&world.bodies[id], world.settings.gravity));
        totals
    });
    let drive_work = |constraint: &ConstraintId| {
        let &ConstraintId::Joint(id) = constraint else { return 0.0 };
        let ([from, to], impulses) =
            ([before, after].map(|world| world.gauges(id)), after.constraints[id].meter.open_efforts());
        (0..6).map(|axis| (impulses[axis] / duration * (to[axis].value - from[axis].value)).max(0.0)).sum()
    };
    let mass: f64 = island.bodies.iter().map(|&id| before.bodies[id].mass()).sum();
    let allowed = SOFT_GAIN_FRACTION * (start.kinetic + start.elastic) + mass * SOFT_GAIN_SPEED.powi(2) / 2.0;
    let energy = |totals: Totals| totals.kinetic + totals.potential + totals.elastic;
    energy(end) - energy(start) > allowed + island.constraints.iter().map(drive_work).sum::<f64>()
}

/// m: the smallest cell of the island's soft bodies that touch anything.
fn finest_cell(island: &Island, world: &World) -> Option<f64> {
    let softs = island.bodies.iter().filter_map(|&id| world.bodies[id].soft());
    softs.filter(|soft| soft.neighbours().next().is_some()).map(SoftBody::cell).reduce(f64::min)
}
