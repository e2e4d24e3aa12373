//! The mass that a drive moves and the weight that it carries, through all that holds the mechanism now.
//!
//! Locks, servos that hold, stops that are reached, taut ropes and contacts that bear are all taken as rigid. That
//! leaves the mobility W = J·M⁻¹·Jᵀ of the probed axes. When they move alike, their masses are W⁺·1, as the corners of
//! a car share its sprung mass, and their loads are W⁺ times their accelerations with the drives off.

use glam::DVec3;

use super::block::{self, Six};
use super::row::{Mode, Purpose};
use super::{Mechanism, System};
use crate::physics::body::BodyId;
use crate::physics::collision::Contact;
use crate::physics::collision::ContactPoint;
use crate::physics::joint::{DriveLaw, JointId};
use crate::physics::solver::Island;
use crate::physics::world::{World, link_holds};

/// Of the bodies that lie on the mechanism, and on each other, this many are taken in.
const MAX_CARGO: usize = 64;
/// m or rad: how far the axes are moved to see how their load changes.
const NUDGE: f64 = 1e-3;
/// An axis that seems to move this many times the mass of its own bodies is pushing on a rigid row.
const HELD: f64 = 3e6;

/// In kg, N and N/m, or kg·m², N·m and N·m/rad.
#[derive(Clone, Copy, Debug)]
pub struct DrivenMass {
    pub mass: f64,
    /// What gravity, and the other drives as they push now, put on the axis.
    pub load: f64,
    /// How fast that load falls as the axis moves, which is what swings a pendulum.
    pub own_stiffness: f64,
    /// The mass by which a drive in acceleration mode is scaled: with only the locks holding.
    pub bare_mass: f64,
}

impl World {
    /// For each joint and axis; `None` where something else keeps it from moving.
    pub fn driven_masses(&self, axes: &[(JointId, usize)]) -> Vec<Option<DrivenMass>> {
        let (group, contacts) = self.all_that_moves_with(axes);
        let place = |&(id, axis): &(JointId, usize)| Some((group.joints.iter().position(|&other| other == id)?, axis));
        let Some(probed) = axes.iter().map(place).collect::<Option<Vec<_>>>() else { return vec![None; axes.len()] };
        let mut mechanism = Mechanism::default();
        mechanism.gather_links(self, &group, |_| false);
        contacts.iter().for_each(|contact| mechanism.add_contact(self, &group, 0, contact));
        mechanism.analyse_graph();
        mechanism.movers.iter_mut().for_each(|mover| (mover.motion.velocity, mover.motion.spin) = Default::default());
        mechanism.probe(self, &probed)
    }

    fn all_that_moves_with(&self, axes: &[(JointId, usize)]) -> (Island, Vec<Contact>) {
        let is_free = |id: &BodyId| self.bodies[*id].is_dynamic();
        let ends = axes.iter().flat_map(|&(id, _)| self.joints[id].def.bodies).filter(is_free);
        let mut members: std::collections::HashSet<BodyId> = ends.flat_map(|id| self.assembly(id)).collect();
        let bearing = || self.collisions.all().filter(|contact| contact.bears());
        for _ in 0..MAX_CARGO {
            let touching = bearing().filter(|contact| contact.bodies.iter().any(|id| members.contains(id)));
            let Some(next) =
                touching.flat_map(|contact| contact.bodies).find(|id| is_free(id) && !members.contains(id))
            else {
                break;
            };
            members.extend(self.assembly(next));
        }
        let mut group = Island { bodies: members.iter().copied().collect(), ..Island::default() };
        group.bodies.sort_by_key(|id| id.index());
        for (id, joint) in
            self.joints.iter().filter(|(_, joint)| link_holds(&self.bodies, joint.def.bodies, joint.broken))
        {
            group.joints.extend(joint.def.bodies.iter().any(|end| members.contains(end)).then_some(id));
        }
        for (id, rope) in self.ropes.iter().filter(|(_, rope)| link_holds(&self.bodies, rope.bodies(), rope.broken)) {
            group.ropes.extend(rope.bodies().any(|end| members.contains(&end)).then_some(id));
        }
        let own = bearing().filter(|contact| contact.bodies.iter().any(|id| members.contains(id)));
        (group, own.map(footing).collect())
    }
}

/// A line of contact, such as a tyre's, may rock about its middle.
fn footing(contact: &Contact) -> Contact {
    let mut footing = contact.clone();
    if contact.points.len() == 2 {
        let [first, second] = [0, 1].map(|index| contact.points.get(index));
        let anchors = [0, 1].map(|side| first.anchors[side].midpoint(second.anchors[side]));
        footing.points.replace([ContactPoint { anchors, ..first }]);
    }
    footing.ride = None;
    footing
}

/// What one pose gives for the probed axes.
struct Response {
    masses: Vec<f64>,
    loads: Vec<f64>,
    /// The bodies' velocities when each axis moves at a rate of one.
    mode: Vec<Six>,
    /// The rates that the axes then really have.
    rates: Vec<f64>,
}

impl Mechanism {
    /// `probed` are indices into `joints`, each with an axis.
    fn probe(&mut self, world: &World, probed: &[(usize, usize)]) -> Vec<Option<DrivenMass>> {
        self.load_bodies(0.0);
        self.build_rows(world, Purpose::Weighing);
        let gauges = self.add_gauges(world, probed);
        let own_mobilities: Vec<f64> = gauges.iter().map(|&row| self.system.rows[row].mobility).collect();
        self.system.weigh_rows();
        let bare_masses: Vec<f64> = gauges.iter().map(|&row| self.system.rows[row].mobility.recip()).collect();

        // The rows that hold are kept through the nudge, though a rope may then seem a hair slack.
        self.ropes.retain(|part| world.ropes[part.id].tension() > 0.0);
        self.ropes.iter_mut().for_each(|rope| rope.length = 0.0);
        let here = self.respond(world, probed);
        for (mover, velocity) in self.movers.iter_mut().zip(&here.mode) {
            mover.motion.frame = mover.frame_after(velocity, NUDGE);
        }
        self.joints.iter_mut().for_each(|joint| joint.measure(&self.movers));
        let nudged = self.respond(world, probed);
        let found = |index: usize| {
            let (mass, load) = (here.masses[index], here.loads[index]);
            let is_free = mass > 0.0 && mass * own_mobilities[index] < HELD;
            let own_stiffness = (load - nudged.loads[index]) / NUDGE;
            (is_free && (here.rates[index] - 1.0).abs() < 0.2).then_some(DrivenMass {
                mass,
                load,
                own_stiffness,
                bare_mass: bare_masses[index],
            })
        };
        (0..probed.len()).map(found).collect()
    }

    fn add_gauges(&mut self, world: &World, axes: &[(usize, usize)]) -> Vec<usize> {
        let Self { joints, system, .. } = self;
        axes.iter()
            .map(|&(joint, axis)| joints[joint].add_gauge_row(&world.joints[joints[joint].id].def, system, axis))
            .collect()
    }

    fn respond(&mut self, world: &World, probed: &[(usize, usize)]) -> Response {
        self.load_bodies(0.0);
        self.build_rows(world, Purpose::Impact);
        self.system.bundles.iter_mut().for_each(|bundle| bundle.slide = None);
        for row in self.system.rows.iter_mut().filter(|row| row.mode != Mode::Bundled) {
            row.mode = Mode::Elastic;
        }
        // The other drives push as they do now, but for the servos that hold.
        let mut pushing = Vec::new();
        for (index, part) in self.joints.iter().enumerate() {
            let joint = &world.joints[part.id];
            let gives = |(axis, drive): &(usize, &crate::physics::Drive)| {
                !matches!(drive.law, DriveLaw::Servo { .. }) || joint.is_saturated(*axis)
            };
            pushing.extend(joint.def.working_drives().filter(gives).map(|(axis, _)| (index, axis)));
        }
        pushing.retain(|axis| !probed.contains(axis));
        for &(joint, axis) in probed.iter().chain(&pushing) {
            let is_own = probed.contains(&(joint, axis));
            for index in self.joints[joint].rows_on(axis, &self.system.rows) {
                let row = &mut self.system.rows[index];
                // A stop's row is one-sided, and goes on holding an axis that is not probed.
                row.weight *= f64::from(!is_own && row.low == 0.0);
            }
        }
        let (gauges, pushers) = (self.add_gauges(world, probed), self.add_gauges(world, &pushing));
        let efforts = pushing.iter().map(|&(joint, axis)| world.joints[self.joints[joint].id].meter.efforts[axis]);
        let efforts: Vec<(usize, f64)> = pushers.into_iter().zip(efforts).collect();

        let system = &mut self.system;
        let rates = |system: &System| {
            gauges.iter().map(|&row| system.rate(&system.rows[row], &system.step)).collect::<Vec<f64>>()
        };
        let mut mobility = Vec::new();
        for &row in &gauges {
            system.answer(&[(row, 1.0)], DVec3::ZERO);
            mobility.push(rates(system));
        }
        system.answer(&efforts, world.settings.gravity);
        let loads = least_squares(&mobility, &rates(system));
        let masses = least_squares(&mobility, &vec![1.0; gauges.len()]);
        system.answer(&gauges.iter().copied().zip(masses.iter().copied()).collect::<Vec<_>>(), DVec3::ZERO);
        Response { masses, loads, mode: system.step.clone(), rates: rates(system) }
    }
}

impl System {
    /// Leaves in `step` the accelerations under `gravity` and these forces along rows.
    fn answer(&mut self, forces: &[(usize, f64)], gravity: DVec3) {
        self.step.clear();
        self.step
            .extend(self.mobilities.iter().map(|(inverse_mass, _)| block::join(gravity / *inverse_mass, DVec3::ZERO)));
        self.rows.iter_mut().for_each(|row| row.impulse = 0.0);
        forces.iter().for_each(|&(row, force)| self.rows[row].impulse = force);
        self.push_step(|row| row.impulse);
        self.solve_step();
    }
}

/// Solves W·x = b for a symmetric W that may be singular, as (W² + ε)·x = W·b with W scaled to a unit diagonal.
fn least_squares(matrix: &[Vec<f64>], wanted: &[f64]) -> Vec<f64> {
    const EPSILON: f64 = 1e-6;
    let all = 0..wanted.len();
    let scales: Vec<f64> = all.clone().map(|i| matrix[i][i].max(1e-300).sqrt().recip()).collect();
    let scaled = |i: usize, j: usize| matrix[i][j] * scales[i] * scales[j];
    let equation = |i: usize| {
        let squared =
            |j: usize| all.clone().map(|k| scaled(i, k) * scaled(k, j)).sum::<f64>() + EPSILON * f64::from(i == j);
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
