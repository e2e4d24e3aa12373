//! Lets a kinematic body give way to what it pinches.
//!
//! A kinematic body has no limit to its force. Where it closes on a body that cannot get away, no velocities obey all
//! the contacts, and the slightest tilt of two faces would shoot the body out. The contacts then follow only a part of
//! the kinematic body's approach. The rest becomes overlap, which position correction undoes without adding speed.

use super::linear::block;
use super::problem::Problem;
use super::row::Row;
use super::solver_body::SolverBody;
use crate::physics::tuning::{
    JAM_IMPULSE_RATIO, PINCH_GAIN, PINCH_GIVE, PINCH_SOFTENING, PINCH_SPEED_RATIO, RESTING_SPEED, STALL_ACCELERATION,
};

/// Solves a problem with `solve`, and again if a kinematic body pinches something. `solve` builds the rows, passes its
/// argument to [`give_way`], and returns `false` to break off, which is then the answer. `gravity` (m/s²) acts for `duration` seconds.
pub fn solve_unpinched(
    problem: &mut Problem,
    gravity: f64,
    duration: f64,
    mut solve: impl FnMut(&mut Problem, f64) -> bool,
) -> bool {
    let is_solved = solve(problem, 0.0);
    let Some(rest) = frame_of_rest(problem).filter(|_| is_solved) else { return is_solved };
    let approach = fastest_approach(problem, rest);
    if approach == 0.0 {
        return true;
    }
    // A lever can rightly move far faster than what pushes it.
    let limit = PINCH_SPEED_RATIO[usize::from(!problem.constraints.joints.intact.is_empty())] * approach;
    let is_jammed = is_jammed(problem, rest, [approach, limit], duration, gravity);
    if !is_jammed && speeds(problem, rest).all(|speed| speed <= limit) {
        return true;
    }
    let mut pushed = std::mem::take(&mut problem.earlier_speeds);
    pushed.clear();
    pushed.extend(speeds(problem, rest));
    let is_solved = solve(problem, 1.0);
    // Only the speed that the approach itself gives counts. The part of it that stays within the limit is followed.
    let gains = pushed.iter().zip(speeds(problem, rest)).filter(|&(fast, slow)| fast - slow > PINCH_GAIN * approach);
    let followed = gains.map(|(fast, slow)| (limit - slow) / (fast - slow)).fold(f64::from(!is_jammed), f64::min);
    problem.earlier_speeds = pushed;
    problem.has_given_way |= followed < 1.0;
    is_solved && (followed <= 0.0 || solve(problem, 1.0 - followed))
}

/// Whether a contact gives way, or the kinematic bodies push harder than any free motion could need. `approach` is
/// their speed, and `limit` the most that they may give, in m/s.
fn is_jammed(problem: &Problem, rest: usize, [approach, limit]: [f64; 2], duration: f64, gravity: f64) -> bool {
    let Problem { system, constraints, bodies, .. } = problem;
    let points = || constraints.contacts.intact.iter().flat_map(|contact| contact.point_rows());
    let gives = |row: &Row| row.target - system.rate(row, &system.velocities) > PINCH_GIVE * approach + RESTING_SPEED;
    let pushing = points().filter(|&index| approach_of(problem, index, rest) != 0.0);
    let pushed = pushing.map(|index| system.rows[index].impulse).fold(0.0, f64::max);
    // Drives and ropes can resist with any force, and so can bodies that the iterative solver has.
    let is_free = constraints.joints.intact.is_empty()
        && constraints.ropes.intact.is_empty()
        && constraints.cables.intact.is_empty()
        && !bodies.iter().any(|body| body.shared);
    let resisted = duration * if is_free { gravity } else { STALL_ACCELERATION / JAM_IMPULSE_RATIO };
    let momentum =
        |body: &SolverBody| (limit + resisted + body.motion.velocity.length()) / body.inverse_mass_and_inertia().0;
    pushed > JAM_IMPULSE_RATIO * bodies.dynamic().iter().map(momentum).sum::<f64>()
        || points().any(|index| gives(&system.rows[index]))
}

/// Has the contacts' rows ignore this `fraction` of the kinematic bodies' approach, and of their sliding, which could
/// drag a body into a wedge. The last forces go too, since a jam may have raised them without bound.
pub fn give_way(problem: &mut Problem, fraction: f64) {
    let Some(rest) = (fraction > 0.0).then(|| frame_of_rest(problem)).flatten() else { return };
    for contact in 0..problem.constraints.contacts.intact.len() {
        let rows = &problem.constraints.contacts.intact[contact];
        for index in rows.all_rows() {
            let approach = approach_of(problem, index, rest);
            let row = &mut problem.system.rows[index];
            row.target -= fraction * if index < rows.point_rows().end { approach.max(0.0) } else { approach };
            (row.bias, row.multiplier) = (0.0, 0.0);
        }
    }
}

/// Has position correction leave a pinched body inside the kinematic one, rather than push it through a floor or wall.
pub fn soften_kinematic_contacts(problem: &mut Problem) {
    let Some(rest) = frame_of_rest(problem) else { return };
    for contact in 0..problem.constraints.contacts.intact.len() {
        for index in problem.constraints.contacts.intact[contact].point_rows() {
            if approach_of(problem, index, rest) != 0.0 {
                let row = &mut problem.system.rows[index];
                (row.weight, row.rigid_weight) = (PINCH_SOFTENING * row.weight, PINCH_SOFTENING * row.rigid_weight);
            }
        }
    }
}

/// The index of the slowest static or kinematic body, against which the others close, if they do not all stand still.
fn frame_of_rest(problem: &Problem) -> Option<usize> {
    let pace = |body: &SolverBody| block::dot(&body.velocity(), &body.velocity());
    let given = || problem.bodies.iter().map(pace).enumerate().skip(problem.bodies.dynamic().len());
    given()
        .any(|(_, pace)| pace > 0.0)
        .then(|| given().min_by(|a, b| a.1.total_cmp(&b.1)))
        .flatten()
        .map(|(index, _)| index)
}

/// m/s, among the points that push.
fn fastest_approach(problem: &Problem, rest: usize) -> f64 {
    let rows = problem.constraints.contacts.intact.iter().flat_map(|contact| contact.point_rows());
    let pushing = rows.filter(|&index| problem.system.rows[index].impulse > 0.0);
    pushing.map(|index| approach_of(problem, index, rest)).fold(0.0, f64::max)
}

/// The speed (m/s) at which a row's kinematic body closes it, as seen from the body `rest`.
fn approach_of(problem: &Problem, row: usize, rest: usize) -> f64 {
    let (system, rest) = (&problem.system, &problem.bodies[rest].motion);
    let given = system.terms(&system.rows[row]).iter().filter(|term| term.body >= system.masses.len());
    let closing = given.map(|term| {
        let own = &problem.bodies[term.body - system.auxiliary.len()].motion;
        let carried = rest.velocity_at(own.frame.position - rest.frame.position);
        block::dot(&term.jacobian, &block::join(carried - own.velocity, rest.angular_velocity - own.angular_velocity))
    });
    closing.sum()
}

/// Each dynamic body's solved speed (m/s), as seen from the body `rest`.
fn speeds(problem: &Problem, rest: usize) -> impl Iterator<Item = f64> {
    let rest = problem.bodies[rest].motion;
    problem.bodies.dynamic().iter().zip(&problem.system.velocities).map(move |(body, velocity)| {
        block::split(velocity).0.distance(rest.velocity_at(body.motion.frame.position - rest.frame.position))
    })
}
