//! Measures the effective mass that a drive moves and the load that it carries, through all that holds its machine now.
//!
//! Locks, servos that hold, limits that are reached, taut ropes and loaded contacts are all taken as rigid. That leaves
//! the inverse effective mass W = J·M⁻¹·Jᵀ of the probed axes. When they move alike, their masses are W⁺·1, as the
//! corners of a car share its sprung mass, and their loads are W⁺ times their accelerations with the drives off.

use std::collections::HashSet;

use glam::DVec3;

use super::linear::block;
use super::linear::block::SpatialVector;
use super::problem::Problem;
use super::row::{Purpose, RowState};
use super::system::System;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::points::ContactPoint;
use crate::physics::constraints::joint_def::{Drive, DriveLaw};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    MAX_PROBED_CARGO, PROBE_DISPLACEMENT, PROBE_HELD_RATIO, PROBE_RATE_TOLERANCE, PROBE_REGULARIZATION,
};

/// What one drive works against, in kg, N and N/m, or in kg·m², N·m and N·m/rad.
#[derive(Clone, Copy, Debug)]
pub struct DrivenMass {
    pub mass: f64,
    /// What gravity, applied loads, and the other drives as they push now, put on the axis.
    pub load: f64,
    /// How fast that load falls as the axis moves, which is what swings a pendulum.
    pub own_stiffness: f64,
    /// The effective mass with only the locks holding, by which a drive in acceleration mode is scaled.
    pub bare_mass: f64,
}

/// The mass and the load that each of the given joint axes drives; `None` where something keeps it from moving.
pub fn probe_driven_masses(input: &SolverInput, axes: &[(JointId, usize)]) -> Vec<Option<DrivenMass>> {
    let (group, contacts) = all_that_moves_with(input, axes);
    let place = |&(id, axis): &(JointId, usize)| {
        Some((group.constraints.iter().position(|other| other.joint() == Some(id))?, axis))
    };
    let Some(probed) = axes.iter().map(place).collect::<Option<Vec<_>>>() else { return vec![None; axes.len()] };
    let mut problem = Problem::default();
    problem.gather(input, &group, contacts.iter().map(|contact| (0, contact)), |_| false);
    problem
        .bodies
        .iter_mut()
        .for_each(|body| (body.motion.velocity, body.motion.angular_velocity) = Default::default());
    probe(&mut problem, input, &probed)
}

/// The machine that the axes belong to with the cargo that lies on it, and the contacts that carry them.
fn all_that_moves_with(input: &SolverInput, axes: &[(JointId, usize)]) -> (Island, Vec<Contact>) {
    let SolverInput { bodies, constraints, contacts, .. } = *input;
    let is_free = |id: &BodyId| bodies[*id].is_dynamic();
    let assembly = |id: BodyId| constraints.connected_bodies(id, bodies, |_| true);
    let ends = axes.iter().flat_map(|&(id, _)| constraints[id].def.bodies).filter(is_free);
    let mut members: HashSet<BodyId> = ends.flat_map(assembly).collect();
    let loaded = || contacts.all().filter(|contact| contact.is_loaded());
    for _ in 0..MAX_PROBED_CARGO {
        let touching = loaded().filter(|contact| contact.bodies.iter().any(|id| members.contains(id)));
        let Some(next) = touching.flat_map(|contact| contact.bodies).find(|id| is_free(id) && !members.contains(id))
        else {
            break;
        };
        members.extend(assembly(next));
    }
    let mut group = Island::default();
    group.bodies.extend(&members);
    group.bodies.sort_by_key(|id| id.index());
    group.constraints.extend(
        constraints.ids_in_force(bodies).filter(|&id| constraints.bodies_of(id).any(|end| members.contains(&end))),
    );
    let own = loaded().filter(|contact| contact.bodies.iter().any(|id| members.contains(id)));
    (group, own.map(as_support).collect())
}

/// A copy of a contact as the probe takes it: without a belt or rolling friction, and with a line of contact, such as a tyre's, reduced to
/// its middle so that it may rock.
fn as_support(contact: &Contact) -> Contact {
    let mut as_support = contact.clone();
    if contact.points.len() == 2 {
        let [first, second] = [0, 1].map(|index| contact.points.get(index));
        let anchors = [0, 1].map(|side| first.anchors[side].midpoint(second.anchors[side]));
        as_support.points.replace([ContactPoint { anchors, ..first }]);
    }
    (as_support.belt_contact, as_support.resists_turning) = (None, false);
    as_support
}

/// What one pose gives for the probed axes.
struct ProbeResponse {
    masses: Vec<f64>,
    loads: Vec<f64>,
    /// The bodies' velocities when each axis moves at a rate of one.
    mode: Vec<SpatialVector>,
    /// The rates that the axes then really have.
    rates: Vec<f64>,
}

/// Each of `probed` is the index of one of the problem's joints, with an axis.
fn probe(problem: &mut Problem, input: &SolverInput, probed: &[(usize, usize)]) -> Vec<Option<DrivenMass>> {
    problem.load_bodies(0.0);
    problem.build_rows(input, Purpose::EffectiveMass);
    let gauges = add_gauges(problem, input, probed);
    let own_inverse_masses: Vec<f64> =
        gauges.iter().map(|&row| problem.system.rows[row].inverse_effective_mass).collect();
    problem.system.find_articulated_masses();
    let bare_masses: Vec<f64> =
        gauges.iter().map(|&row| problem.system.rows[row].inverse_effective_mass.recip()).collect();

    // Taut ropes must still hold after the displacement, though that may leave them slightly slack.
    problem.constraints.ropes.intact.retain(|part| input.constraints[part.id].tension() > 0.0);
    problem.constraints.ropes.intact.iter_mut().for_each(|rope| rope.length = 0.0);
    let here = respond(problem, input, probed);
    for (body, velocity) in problem.bodies.iter_mut().zip(&here.mode) {
        body.motion.frame = body.frame_after(velocity, PROBE_DISPLACEMENT);
    }
    problem.constraints.joints.intact.iter_mut().for_each(|joint| joint.measure(&problem.bodies));
    let nudged = respond(problem, input, probed);
    let found = |index: usize| {
        let (mass, load) = (here.masses[index], here.loads[index]);
        let is_free = mass > 0.0 && mass * own_inverse_masses[index] < PROBE_HELD_RATIO;
        let own_stiffness = (load - nudged.loads[index]) / PROBE_DISPLACEMENT;
        (is_free && (here.rates[index] - 1.0).abs() < PROBE_RATE_TOLERANCE).then_some(DrivenMass {
            mass,
            load,
            own_stiffness,
            bare_mass: bare_masses[index],
        })
    };
    (0..probed.len()).map(found).collect()
}

fn add_gauges(problem: &mut Problem, input: &SolverInput, axes: &[(usize, usize)]) -> Vec<usize> {
    let (joints, system) = (&problem.constraints.joints.intact, &mut problem.system);
    axes.iter()
        .map(|&(joint, axis)| joints[joint].add_probe_row(&input.constraints[joints[joint].id].def, system, axis))
        .collect()
}

fn respond(problem: &mut Problem, input: &SolverInput, probed: &[(usize, usize)]) -> ProbeResponse {
    problem.load_bodies(0.0);
    problem.build_rows(input, Purpose::Impact);
    problem.system.cones.iter_mut().for_each(|cone| cone.slide = None);
    for row in problem.system.rows.iter_mut().filter(|row| row.state != RowState::InCone) {
        row.state = RowState::Active;
    }
    // The other drives push as they do now, but for the servos that hold.
    let mut pushing = Vec::new();
    for (index, part) in problem.constraints.joints.intact.iter().enumerate() {
        let joint = &input.constraints[part.id];
        let gives =
            |(axis, drive): &(usize, &Drive)| !matches!(drive.law, DriveLaw::Servo { .. }) || joint.is_saturated(*axis);
        pushing.extend(joint.def.working_drives().filter(gives).map(|(axis, _)| (index, axis)));
    }
    pushing.retain(|axis| !probed.contains(axis));
    for &(joint, axis) in probed.iter().chain(&pushing) {
        let is_own = probed.contains(&(joint, axis));
        for index in problem.constraints.joints.intact[joint].rows_on(axis, &problem.system.rows) {
            let row = &mut problem.system.rows[index];
            // A limit's row is one-sided, and goes on holding an axis that is not probed.
            row.weight *= f64::from(!is_own && row.low == 0.0);
        }
    }
    let (gauges, pushers) = (add_gauges(problem, input, probed), add_gauges(problem, input, &pushing));
    let efforts = pushing
        .iter()
        .map(|&(joint, axis)| input.constraints[problem.constraints.joints.intact[joint].id].meter.efforts[axis]);
    let efforts: Vec<(usize, f64)> = pushers.into_iter().zip(efforts).collect();

    let applied = problem.bodies.dynamic().iter().map(|body| {
        let body = &input.bodies[body.id];
        let acceleration = body.linear_law(DVec3::ZERO, input.settings).constant;
        block::join(acceleration * body.mass(), body.applied_torque().unwrap_or_default())
    });
    let applied: Vec<SpatialVector> = applied.collect();

    let system = &mut problem.system;
    let rates =
        |system: &System| gauges.iter().map(|&row| system.rate(&system.rows[row], &system.step)).collect::<Vec<f64>>();
    let mut inverse_effective_mass = Vec::new();
    for &row in &gauges {
        answer(system, &[(row, 1.0)], &[]);
        inverse_effective_mass.push(rates(system));
    }
    answer(system, &efforts, &applied);
    let loads = least_squares(&inverse_effective_mass, &rates(system));
    let masses = least_squares(&inverse_effective_mass, &vec![1.0; gauges.len()]);
    answer(system, &gauges.iter().copied().zip(masses.iter().copied()).collect::<Vec<_>>(), &[]);
    ProbeResponse { masses, loads, mode: system.step.clone(), rates: rates(system) }
}

/// Leaves in the system's `step` the accelerations under the `forces`, each of which is along a row, and the
/// loads that are `applied` to the bodies.
fn answer(system: &mut System, forces: &[(usize, f64)], applied: &[SpatialVector]) {
    system.step.clear();
    system.step.extend(applied);
    system.step.resize(system.masses.len(), [0.0; 6]);
    system.rows.iter_mut().for_each(|row| row.impulse = 0.0);
    forces.iter().for_each(|&(row, force)| system.rows[row].impulse = force);
    system.add_impulses_to_step(|row| row.impulse);
    system.solve_step();
}

/// Solves W·x = b for a symmetric W that may be singular, as (W² + ε)·x = W·b with W scaled to a unit diagonal.
fn least_squares(matrix: &[Vec<f64>], wanted: &[f64]) -> Vec<f64> {
    let all = 0..wanted.len();
    let scales: Vec<f64> = all.clone().map(|i| matrix[i][i].max(1e-300).sqrt().recip()).collect();
    let scaled = |i: usize, j: usize| matrix[i][j] * scales[i] * scales[j];
    let equation = |i: usize| {
        let squared = |j: usize| {
            all.clone().map(|k| scaled(i, k) * scaled(k, j)).sum::<f64>() + PROBE_REGULARIZATION * f64::from(i == j)
        };
        all.clone().map(squared).chain([all.clone().map(|k| scaled(i, k) * wanted[k] * scales[k]).sum()]).collect()
    };
    let mut equations: Vec<Vec<f64>> = all.clone().map(equation).collect();
    for pivot in all.clone() {
        let known: Vec<f64> = equations[pivot].iter().map(|term| term / equations[pivot][pivot]).collect();
        for equation in &mut equations {
            let factor = equation[pivot];
            equation.iter_mut().zip(&known).for_each(|(term, other)| *term -= factor * other);
        }
        equations[pivot] = known;
    }
    all.map(|i| equations[i][wanted.len()] * scales[i]).collect()
}
