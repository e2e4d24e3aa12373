//! Linearises what a soft body does to rigid ones, so that the direct solver can take it.
//!
//! With the contacts holding as they were found to, their forces change with the rigid bodies' displacements u by δλ =
//! −W⁻¹·(r + G·δu). W is the soft body's compliance at the contacts, G is their Jacobian on the rigid bodies, and r is
//! the offset that the pins still have. So a 1 kg pallet under a tonne of rubber, or a hook on its rope, feels the
//! whole soft body at once.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::constraints::{OtherEnd, SoftConstraint, SoftConstraints};
use super::dense::{DenseCholesky, dot};
use super::newton::NewtonSolver;
use super::rigid_end::RigidEnd;
use super::stops::PredictedStop;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::soft::coupling::{SoftCoupling, SpatialPair};
use crate::physics::soft::set::soft_of;
use crate::physics::tuning::{CONTACT_REGULARIZATION, MAX_COUPLED_BODIES, PIN_REGULARIZATION, SOFT_FOLLOWING_ERROR};
use crate::physics::util::pool::Pool;

/// How the contact forces of one soft body change with the displacements of the rigid bodies that it touches.
#[derive(Default)]
struct LinearResponse {
    member: usize,
    /// Indices of the group's rigid bodies.
    rigids: ArrayVec<usize, MAX_COUPLED_BODIES>,
    /// Each row is the index of a constraint, a direction in which that resists, and its own compliance (m/N) there.
    rows: Vec<(usize, DVec3, f64)>,
    /// The factor L of W = L·Lᵀ. `gains` is L⁻¹·G by columns, and `residual` is L⁻¹·r.
    factor: DenseCholesky,
    gains: Vec<f64>,
    residual: Vec<f64>,
}

/// Scratch memory that the responses of a group share.
#[derive(Default)]
struct ResponseScratch {
    /// The index of each rigid body that one soft body pushes, with the size of that load.
    loads: Vec<(usize, f64)>,
    /// The index of each rigid body that it is near but does not push, with the gap (m) that is predicted.
    near: Vec<(usize, f64)>,
    strain: Vec<f64>,
    felt_strain: Vec<f64>,
    inertia: DenseCholesky,
}

impl ResponseScratch {
    /// Lists the nearest of the rigid bodies that have contacts with the soft body `member` but are not in `loads`.
    fn list_near(&mut self, constraints: &[SoftConstraint], member: usize) {
        let Self { loads, near, .. } = self;
        let own = constraints.iter().filter(|constraint| constraint.member == member);
        let gaps = own.filter_map(|constraint| Some((constraint.rigid()?.0, constraint.predicted_gap())));
        near.clear();
        near.extend(gaps.filter(|&(rigid, _)| loads.iter().all(|load| load.0 != rigid)));
        near.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        near.dedup_by_key(|&mut (rigid, _)| rigid);
        near.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        near.truncate(MAX_COUPLED_BODIES);
    }
}

/// The linear and angular parts for the body at `place`, of a vector with six entries for each body that `part` gives.
fn pair_at(place: usize, part: impl Fn(usize) -> f64) -> SpatialPair {
    [0, 3].map(|first| DVec3::from([0, 1, 2].map(|axis| part(6 * place + first + axis))))
}

impl LinearResponse {
    fn find(&mut self, constraints: &[SoftConstraint], newton: &NewtonSolver) {
        let Self { member, rigids, rows, factor, gains, residual } = self;
        let is_included = |constraint: &SoftConstraint| match constraint.other {
            OtherEnd::Immovable => true,
            OtherEnd::Rigid(index, _) => rigids.contains(&index),
            OtherEnd::Soft(..) => false,
        };
        let own = constraints
            .iter()
            .enumerate()
            .filter(|(_, constraint)| constraint.member == *member && constraint.is_active && is_included(constraint));
        rows.clear();
        rows.extend(own.flat_map(|(index, constraint)| {
            constraint.directions().into_iter().map(move |(direction, compliance)| (index, direction, compliance))
        }));
        factor.factor(rows.len(), |row, column| {
            let ((moved, along, compliance), (pushed, direction, _)) = (rows[row], rows[column]);
            let entry =
                along.dot(newton.compliance.between(&constraints[moved].point, &constraints[pushed].point) * direction);
            let slack = if constraints[moved].normal.is_some() { CONTACT_REGULARIZATION } else { PIN_REGULARIZATION };
            if row == column { entry * (1.0 + slack) + compliance } else { entry }
        });
        let add_solved = |list: &mut Vec<f64>, part: &dyn Fn(&SoftConstraint, DVec3) -> f64| {
            let start = list.len();
            list.extend(rows.iter().map(|&(constraint, direction, _)| part(&constraints[constraint], direction)));
            factor.solve_lower(&mut list[start..]);
        };
        gains.clear();
        for column in 0..6 * rigids.len() {
            add_solved(gains, &|constraint, direction| {
                let own = constraint.rigid().filter(|&(rigid, _)| rigid == rigids[column / 6]);
                own.map_or(0.0, |(_, arm)| -[direction, arm.cross(direction)][column / 3 % 2][column % 3])
            });
        }
        residual.clear();
        add_solved(residual, &|constraint, direction| {
            if constraint.normal.is_none() { constraint.offset.dot(direction) } else { 0.0 }
        });
    }

    fn gain(&self, column: usize) -> &[f64] {
        &self.gains[column * self.rows.len()..][..self.rows.len()]
    }

    /// L⁻¹·(r + G·δu), if the rigid bodies move by `displacement_of` each.
    fn find_strain(&self, strain: &mut Vec<f64>, all: &[RigidEnd], displacement_of: impl Fn(&RigidEnd) -> SpatialPair) {
        strain.clone_from(&self.residual);
        for column in 0..6 * self.rigids.len() {
            let (rigid, part) = (&all[self.rigids[column / 6]], column / 3 % 2);
            let mismatch = (displacement_of(rigid)[part] - rigid.displacement[part])[column % 3];
            strain.iter_mut().zip(self.gain(column)).for_each(|(sum, gain)| *sum += gain * mismatch);
        }
    }

    /// Moves `strain` toward the one that the rigid bodies `felt`, until it stores no more energy than they paid for. With
    /// the predicted forces λ, a strain s stores |Lᵀ·λ − s|²/2.
    fn limit_energy(&self, strain: &mut [f64], felt: &[f64], constraints: &[SoftConstraint]) {
        let force = |row: usize| constraints[self.rows[row].0].force.dot(self.rows[row].1);
        let (mut relief, mut squared) = (0.0, 0.0);
        for (column, (strain, felt)) in strain.iter().zip(felt).enumerate().filter(|(_, (a, b))| a != b) {
            let stored: f64 = (column..self.rows.len()).map(|row| self.factor.entry(row, column) * force(row)).sum();
            (relief, squared) = (relief + (stored - felt) * (strain - felt), squared + (strain - felt).powi(2));
        }
        if 2.0 * relief < squared {
            let fraction = (2.0 * relief / squared).max(0.0);
            strain.iter_mut().zip(felt).for_each(|(strain, felt)| *strain = felt + fraction * (*strain - felt));
        }
    }
}

impl SoftCoupling {
    /// Starts again with the predicted forces of the soft body `member` on the rigid bodies `chosen`, and no inertia.
    fn predict(&mut self, constraints: &[SoftConstraint], member: usize, all: &[RigidEnd], chosen: &[usize]) {
        self.bodies = chosen.iter().map(|&rigid| all[rigid].id).collect();
        self.force = chosen.iter().map(|_| [DVec3::ZERO; 2]).collect();
        self.sudden = chosen.iter().map(|_| 0.0).collect();
        self.stop = None;
        self.inertia.clear();
        for constraint in constraints.iter().filter(|constraint| constraint.member == member) {
            let Some((rigid, arm)) = constraint.rigid() else { continue };
            if let Some([force, torque]) =
                chosen.iter().position(|&other| other == rigid).map(|place| &mut self.force[place])
            {
                (*force, *torque) = (*force - constraint.force, *torque - arm.cross(constraint.force));
            }
        }
    }

    /// Adds the inertia of a linear response, and changes the forces to those for which no velocity changes.
    fn apply_response(
        &mut self,
        response: &LinearResponse,
        all: &[RigidEnd],
        duration: f64,
        ResponseScratch { strain, inertia, .. }: &mut ResponseScratch,
    ) {
        let count = response.rigids.len();
        response.find_strain(strain, all, |rigid| rigid.inertial);
        for (place, force) in self.force.iter_mut().enumerate() {
            let less = pair_at(place, |column| dot(response.gain(column), strain));
            *force = [force[0] - less[0], force[1] - less[1]];
            let balanced = -all[response.rigids[place]].load[0].dot(force[0]) / force[0].length_squared();
            self.sudden[place] = if balanced < 1.0 { 1.0 - balanced.max(0.0) } else { 0.0 };
        }
        inertia.factor(6 * count, |row, column| dot(response.gain(row), response.gain(column)) * duration * duration);
        for column in (0..6 * count).filter(|&column| inertia.entry(column, column) > 0.0) {
            self.inertia.extend((0..count).map(|place| pair_at(place, |row| inertia.entry(row, column))));
        }
    }
}

/// The linear responses of one group's soft bodies, and the couplings that follow from them.
#[derive(Default)]
pub struct Linearization {
    responses: Pool<LinearResponse>,
    stops: Pool<PredictedStop>,
    couplings: Pool<SoftCoupling>,
    scratch: ResponseScratch,
}

impl Linearization {
    pub fn couplings_mut(&mut self) -> &mut [SoftCoupling] {
        &mut self.couplings
    }

    /// Linearises each soft body about the solution that has just been found.
    pub fn build(
        &mut self,
        all @ SoftConstraints { list: constraints, rigids }: &SoftConstraints,
        (newtons, members): (&mut [NewtonSolver], &[BodyId]),
        bodies: &Bodies,
        duration: f64,
    ) {
        let Self { responses, stops, couplings, scratch } = self;
        responses.clear();
        stops.clear();
        couplings.clear();
        for (member, newton) in newtons.iter_mut().enumerate() {
            let loads = &mut scratch.loads;
            loads.clear();
            for constraint in constraints.iter().filter(|constraint| {
                constraint.member == member && (constraint.force != DVec3::ZERO || constraint.normal.is_none())
            }) {
                let Some((rigid, _)) = constraint.rigid() else { continue };
                let load = if constraint.normal.is_none() { f64::INFINITY } else { constraint.force.length() };
                match loads.iter_mut().find(|(other, _)| *other == rigid) {
                    Some((_, sum)) => *sum += load,
                    None => loads.push((rigid, load)),
                }
            }
            loads.sort_by(|a, b| b.1.total_cmp(&a.1));
            loads
                .iter()
                .skip(MAX_COUPLED_BODIES)
                .for_each(|&(rigid, _)| couplings.add().predict(constraints, member, rigids, &[rigid]));
            scratch.list_near(constraints, member);
            if scratch.loads.is_empty() && scratch.near.is_empty() {
                continue;
            }
            let response = responses.add();
            (response.member, response.rigids) =
                (member, scratch.loads.iter().take(MAX_COUPLED_BODIES).map(|&(rigid, _)| rigid).collect());
            response.find(constraints, newton);
            if !response.rigids.is_empty() {
                let coupling = couplings.add();
                coupling.predict(constraints, member, rigids, &response.rigids);
                coupling.apply_response(response, rigids, duration, scratch);
            }
            for &(rigid, _) in &scratch.near {
                let (stop, cell) = (stops.add(), soft_of(bodies, members[member]).mesh.cell);
                (stop.member, stop.rigid, stop.spring) = (member, rigid, None);
                stop.find(all, newton, (bodies[rigids[rigid].id].motion.frame, cell), |moved, reactions| {
                    let rows = response.rows.iter();
                    reactions.extend(rows.map(|&(index, along, _)| constraints[index].point.blend(moved).dot(along)));
                    response.factor.solve_lower(reactions);
                });
                let coupling = couplings.add();
                coupling.predict(constraints, member, rigids, &[rigid]);
                coupling.stop = stop.spring;
            }
        }
    }

    /// Once the rigid bodies have moved, applies the reaction of the changed forces to the soft bodies.
    pub fn follow_rigid_bodies(
        &mut self,
        SoftConstraints { list: constraints, rigids }: &mut SoftConstraints,
        (newtons, members): (&mut [NewtonSolver], &[BodyId]),
        bodies: &Bodies,
        duration: f64,
    ) {
        let ResponseScratch { strain: changes, felt_strain, .. } = &mut self.scratch;
        for response in self.responses.iter() {
            let cell = soft_of(bodies, members[response.member]).mesh.cell;
            let followed = |rigid: &RigidEnd| {
                rigid.followed_displacement(&bodies[rigid.id], duration, SOFT_FOLLOWING_ERROR * cell)
            };
            response.find_strain(changes, rigids, followed);
            response.find_strain(felt_strain, rigids, |rigid| {
                [bodies[rigid.id].velocity(), bodies[rigid.id].angular_velocity()].map(|part| part * duration)
            });
            response.limit_energy(changes, felt_strain, constraints);
            let stops = self.stops.iter().filter(|stop| stop.member == response.member);
            let pressed = stops.map(|stop| (stop, stop.force_at(&bodies[rigids[stop.rigid].id].motion.frame)));
            let pressed = pressed.filter(|&(_, force)| force > 0.0);
            if response.rigids.is_empty() && pressed.clone().next().is_none() {
                continue;
            }
            for (stop, force) in pressed.clone() {
                changes.iter_mut().zip(&stop.reactions).for_each(|(sum, reaction)| *sum += force * reaction);
            }
            response.factor.solve_upper(changes);
            let added = || {
                response
                    .rows
                    .iter()
                    .zip(changes.iter())
                    .map(|(&(constraint, direction, _), &change)| (constraint, direction * -change))
            };
            let held = added().map(|(constraint, force)| (constraints[constraint].point, force));
            let stopped = pressed.clone().flat_map(|(stop, force)| stop.forces(constraints, force));
            newtons[response.member].respond_to(held.chain(stopped), cell / 2.0);
            pressed.for_each(|(stop, force)| stop.load_contacts(constraints, force));
            added().for_each(|(constraint, force)| constraints[constraint].force += force);
        }
    }
}
