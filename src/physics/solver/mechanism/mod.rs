//! The direct solver: all of a mechanism's joints, ropes, drives and contacts at once, in `f64`.
//!
//! Time stepping is RATTLE: half a kick, drifts with whole kicks between them, and half a kick. Each kick is solved so
//! that the constraints hold after the drift, curvature included. That is symplectic, so a pendulum keeps its energy.

mod block;
mod breaking;
mod burden_rows;
mod contact_rows;
mod correction;
mod guide_rows;
mod joint_rows;
mod mover;
mod newton;
mod ordering;
mod probing;
mod rope_rows;
mod row;
mod softening;
mod sparse;
mod stage;
mod steadying;
mod strike;
mod system;

use super::heap::Heap;
use super::union_find::UnionFind;
use super::{Island, SUBSTEPS};
use crate::geometry::Pose;
use crate::physics::body::{BodyId, Motion};
use crate::physics::collision::{Contact, Patch};
use crate::physics::load::Load;
use crate::physics::world::World;
use burden_rows::BurdenPart;
use contact_rows::ContactPart;
use guide_rows::GuidePart;
pub use joint_rows::JointMemory;
use joint_rows::JointPart;
use mover::Mover;
pub use probing::DrivenMass;
pub use rope_rows::RopeMemory;
use rope_rows::RopePart;
use row::{Purpose, Stage};
pub use steadying::{Flywheel, turning_stiffness};
use system::System;

/// Substeps are added until no body turns more than this in one (rad)…
pub const TURN_PER_SUBSTEP: f64 = 0.15;
/// …up to this many.
const MAX_SUBSTEPS: usize = 64;
/// A servo or winch with no bound stalls at the force that gives its whole mechanism this acceleration (m/s²).
const STALL_ACCELERATION: f64 = 1e5;

#[derive(Default)]
pub struct Mechanism {
    /// The dynamic bodies, then a copy of a static or kinematic body for each place where one is used.
    movers: Vec<Mover>,
    free_count: usize,
    joints: Vec<JointPart>,
    ropes: Vec<RopePart>,
    contacts: Vec<ContactPart>,
    guides: Vec<GuidePart>,
    spare_ropes: Vec<RopePart>,
    burdens: Vec<BurdenPart>,
    /// The cargo, host and belt of each guided ride.
    rides: Vec<(BodyId, BodyId, usize)>,
    broken_joints: Vec<JointPart>,
    broken_ropes: Vec<RopePart>,
    system: System,
    duration: f64,
    has_loops: bool,
    /// Whether the step can be taken again with more substeps.
    may_retry: bool,
    /// N or N·m
    strongest: f64,
    frames: Vec<Pose>,
    curvatures: Vec<f64>,
    edges: Vec<[usize; 2]>,
    sets: UnionFind,
}

impl Mechanism {
    pub fn prepare(&mut self, world: &World, group: &Island, heap: &Heap, duration: f64) {
        (self.duration, self.may_retry) = (duration, false);
        self.gather_links(world, group, |id| heap.holds(id));
        group
            .contacts
            .iter()
            .for_each(|&index| self.add_contact(world, group, index, &world.collisions.contacts[index]));
        self.analyse_graph();
        if self.joints.iter().any(|joint| joint.needs_weighing(&world.joints[joint.id].def)) {
            self.load_bodies(0.0);
            self.build_rows(world, Purpose::Weighing);
            self.system.weigh_rows();
            self.joints.iter_mut().for_each(|joint| joint.read_masses(&self.system));
        }
        self.joints.iter_mut().for_each(|joint| joint.plan_servos(&world.joints[joint.id].def, duration));
    }

    /// Takes in all of the group but its contacts.
    fn gather_links(&mut self, world: &World, group: &Island, is_shared: impl Fn(BodyId) -> bool) {
        let movers = &mut self.movers;
        movers.clear();
        movers.extend(group.bodies.iter().map(|&id| Mover::new(id, &world.bodies[id], is_shared(id))));
        self.free_count = movers.len();
        self.strongest = STALL_ACCELERATION * group.bodies.iter().map(|&id| world.bodies[id].mass()).sum::<f64>();
        let place = |movers: &mut Vec<Mover>, id: BodyId| place_of(id, movers, group, world);
        self.joints.clear();
        self.broken_joints.clear();
        for &id in &group.joints {
            let joint = &world.joints[id];
            let bodies = joint.def.bodies.map(|id| place(movers, id));
            self.joints.push(JointPart::new(id, joint, bodies, joint.mounting(world.bodies_of(joint)), movers));
        }
        self.spare_ropes.append(&mut self.ropes);
        self.broken_ropes.clear();
        for &id in &group.ropes {
            let path = world.ropes[id].def.path.iter();
            let points = path.map(|point| (place(movers, point.body), world.bodies[point.body].arm_to(point.anchor)));
            self.ropes.push(RopePart::new(id, &world.ropes[id], points, self.spare_ropes.pop()));
        }
        self.burdens.clear();
        for &index in &group.burdens {
            self.burdens.push(BurdenPart {
                index,
                bodies: world.burdens[index].bodies.iter().map(|&id| place(movers, id)).collect(),
            });
        }
        self.contacts.clear();
        self.guides.clear();
        self.rides.clear();
    }

    fn add_contact(&mut self, world: &World, group: &Island, index: usize, contact: &Contact) {
        let patch = Patch::new(contact, contact.bodies.map(|id| &world.bodies[id].motion.frame));
        let bodies = contact.bodies.map(|id| place_of(id, &mut self.movers, group, world));
        self.contacts.push(ContactPart::new(index, contact, bodies, patch));
        let Some(ride) = contact.guided_ride() else { return };
        let sides = [ride.host, 1 - ride.host];
        let [host, cargo] = sides.map(|side| contact.bodies[side]);
        // A body is guided once, however many of its shapes touch the belt.
        if !self.rides.contains(&(cargo, host, ride.belt)) {
            self.rides.push((cargo, host, ride.belt));
            let (host, cargo) = (&world.bodies[host], &world.bodies[cargo]);
            self.guides.extend(GuidePart::both(&host.belts[ride.belt], [host, cargo], sides.map(|side| bodies[side])));
        }
    }

    /// Lists the pairs of dynamic bodies that rows couple, and finds whether joints and ropes close a loop.
    fn analyse_graph(&mut self) {
        let Self { edges, sets, free_count: ground, .. } = self;
        edges.clear();
        sets.reset(*ground + 1);
        self.has_loops = false;
        for joint in &self.joints {
            edges.push(joint.bodies);
            self.has_loops |= sets.join(joint.bodies.map(|body| body.min(*ground)));
        }
        for rope in &self.ropes {
            for (index, &(body, _)) in rope.points.iter().enumerate() {
                edges.extend(rope.points[..index].iter().map(|&(other, _)| [other, body]));
            }
            self.has_loops |= sets.join(rope.points.iter().map(|&(body, _)| body.min(*ground)));
        }
        for BurdenPart { bodies, .. } in &self.burdens {
            edges.extend(
                (0..bodies.len()).flat_map(|index| bodies[..index].iter().map(move |&other| [other, bodies[index]])),
            );
        }
        edges.extend(self.contacts.iter().map(|contact| contact.bodies));
        edges.retain(|&[a, b]| a != b && a.max(b) < *ground);
        self.system.matrix.set_graph(*ground, edges);
    }

    /// Whether it holds far more memory than its last group needed.
    pub fn is_oversized(&self) -> bool {
        self.contacts.capacity() > 4 * self.contacts.len().max(1)
    }

    pub fn is_coupled(&self) -> bool {
        self.movers.iter().any(|mover| mover.shared)
    }

    /// The whole step of a prepared mechanism that shares no body with the heap.
    ///
    /// A chain that snaps taut can outrun its substeps without warning. The step is then taken again with more.
    pub fn run(&mut self, world: &World, group: &Island, heap: &Heap) {
        let spins = self.movers.iter().map(|mover| mover.motion.spin.length());
        let commanded = self.joints.iter().flat_map(|joint| &joint.servo_speeds[3..]).map(|speed| speed.abs());
        let fastest = spins.chain(commanded).fold(0.0, f64::max);
        let mut substeps = ((fastest * self.duration / TURN_PER_SUBSTEP).ceil() as usize).clamp(SUBSTEPS, MAX_SUBSTEPS);
        while !self.run_substeps(world, substeps) {
            substeps = (4 * substeps).min(MAX_SUBSTEPS);
            self.prepare(world, group, heap, self.duration);
        }
        self.correct_positions(world);
    }

    /// Returns `false` if it broke off because more substeps are needed and allowed.
    fn run_substeps(&mut self, world: &World, substeps: usize) -> bool {
        let drift = self.duration / substeps as f64;
        self.may_retry = substeps < MAX_SUBSTEPS;
        (0..=substeps).all(|index| {
            let kick = if index == 0 || index == substeps { drift / 2.0 } else { drift };
            for mover in &mut self.movers[..self.free_count] {
                mover.kick(&world.bodies[mover.id], world.settings.gravity, kick);
            }
            self.run_stage(world, Stage { kick, drift }, index < substeps)
        })
    }

    /// After the heap's warm start: sets aside what that and gravity did to the shared bodies, and shows the heap
    /// their velocities unchanged, as they would be if the mechanism took up the difference.
    pub fn predict_into(&mut self, heap: &Heap) {
        for Mover { id, motion, free, .. } in self.movers.iter_mut().filter(|mover| mover.shared) {
            let (velocity, spin) = heap.velocity(*id);
            (free.velocity, free.spin) = (velocity - motion.velocity, spin - motion.spin);
            heap.set_velocity(*id, motion.velocity, motion.spin);
        }
    }

    /// One of the heap's substeps, with the heap's impulses on the shared bodies as given.
    pub fn substep_beside(&mut self, heap: &Heap, world: &World) {
        let drift = self.duration / SUBSTEPS as f64;
        for mover in &mut self.movers[..self.free_count] {
            if mover.shared {
                let ((velocity, spin), free) = (heap.velocity(mover.id), &mut mover.free);
                (free.velocity, free.spin) = (free.velocity + velocity, free.spin + spin);
            } else {
                mover.kick(&world.bodies[mover.id], world.settings.gravity, drift);
            }
        }
        self.run_stage(world, Stage { kick: drift, drift }, true);
        for mover in self.movers.iter().filter(|mover| mover.shared) {
            heap.set_velocity(mover.id, mover.motion.velocity, mover.motion.spin);
        }
    }

    pub fn take_relaxed(&mut self, heap: &Heap) {
        for mover in self.movers.iter_mut().filter(|mover| mover.shared) {
            (mover.motion.velocity, mover.motion.spin) = heap.velocity(mover.id);
        }
    }

    pub fn store(&self, world: &mut World, finish: &mut impl FnMut(&mut World, BodyId, Motion)) {
        let movers = &self.movers[..self.free_count];
        movers.iter().for_each(|mover| finish(world, mover.id, mover.motion));
        if !movers.iter().all(|mover| mover.motion.is_finite()) {
            return;
        }
        movers.iter().for_each(|mover| world.bodies[mover.id].steadying = mover.steadying);
        self.store_links(world);
        self.contacts
            .iter()
            .for_each(|part| world.collisions.contacts[part.index].forces = part.lasting_forces().into());
    }

    fn store_links(&self, world: &mut World) {
        for part in self.joints.iter().chain(&self.broken_joints) {
            let joint = &mut world.joints[part.id];
            (joint.memory, joint.twist) = (part.memory, part.frame.twist());
            joint.meter.record_efforts(&part.drive_impulses);
            joint.driven_masses = part.driven_masses;
            joint.meter.record(part.impulse);
            if part.is_severed {
                world.break_joint(part.id);
            }
        }
        for part in self.ropes.iter().chain(&self.broken_ropes) {
            let rope = &mut world.ropes[part.id];
            (rope.memory, rope.length) = (part.memory, part.length);
            rope.meter.record(Load::along_x(part.impulse));
            if part.is_severed {
                world.break_rope(part.id);
            }
        }
    }
}

/// The index of a body's mover. One that is not of the group gets a new copy.
fn place_of(id: BodyId, movers: &mut Vec<Mover>, group: &Island, world: &World) -> usize {
    group.bodies.binary_search_by_key(&id.index(), |other| other.index()).unwrap_or_else(|_| {
        movers.push(Mover::new(id, &world.bodies[id], false));
        movers.len() - 1
    })
}
