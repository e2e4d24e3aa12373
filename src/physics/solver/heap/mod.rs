//! The wide contact solver: warm-started Gauss-Seidel in `f32`, eight contacts at a time, a colour after another.
//!
//! It works on displacements from the step's start, so precision does not depend on the distance from the origin.

mod batch;
mod coloring;
mod lanes;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::SUBSTEPS;
use crate::physics::body::{Body, BodyId, Motion, decay};
use crate::physics::collision::Patch;
use crate::physics::world::World;
use batch::{Batch, Pace, RECOVERY, Response};
use coloring::Coloring;
use lanes::SharedTwist;

/// The fewest batches that are worth handing to another thread.
const BATCHES_PER_TASK: usize = 16;
/// The place of the body that stands in for everything that does not move.
const STILL: u32 = 0;

struct Member {
    id: BodyId,
    response: Response,
    /// The shares of velocity and of spin that damping leaves after a substep.
    kept: [f32; 2],
    /// What gravity adds in a substep.
    fall: Vec3,
    pushed: bool,
}

#[derive(Clone, Copy)]
enum Pass {
    WarmStart,
    Solve,
    Relax,
}

#[derive(Default)]
pub struct Heap {
    coloring: Coloring,
    batches: Vec<Batch>,
    members: Vec<Member>,
    /// Scratch for sorting the members.
    moving: Vec<BodyId>,
    /// By body index: its place among the members.
    places: Vec<u32>,
    velocities: Vec<SharedTwist>,
    displacements: Vec<SharedTwist>,
    substep: f64,
    /// 1/s. It stays the same when an impact cuts a step short.
    recovery_rate: f64,
}

impl Heap {
    pub fn color(&mut self, world: &mut World, contacts: &[usize]) {
        self.coloring.build(world, contacts);
    }

    pub fn prepare(&mut self, world: &World, duration: f64) {
        self.substep = duration / SUBSTEPS as f64;
        self.recovery_rate = RECOVERY * SUBSTEPS as f64 / world.settings.part_time();
        self.gather_members(world);
        let Self { coloring, batches, members, places, substep, .. } = self;
        batches.resize_with(coloring.batches.len(), Batch::default);
        let fill = |(batch, range): (&mut Batch, &Range<usize>)| {
            *batch = Batch::default();
            for (lane, &index) in coloring.contacts[range.clone()].iter().enumerate() {
                let contact = &world.collisions.contacts[index];
                let patch = Patch::new(contact, contact.bodies.map(|id| &world.bodies[id].motion.frame));
                let places = contact.bodies.map(|id| places[id.index()]);
                (batch.bodies[0][lane], batch.bodies[1][lane]) = places.into();
                batch.set(lane, contact, &patch, places.map(|place| &members[place as usize].response), *substep);
            }
        };
        batches.par_iter_mut().zip(&coloring.batches).with_min_len(BATCHES_PER_TASK).for_each(fill);
    }

    fn gather_members(&mut self, world: &World) {
        self.places.resize(world.bodies.index_limit(), STILL);
        self.members.drain(..).for_each(|member| self.places[member.id.index()] = STILL);
        self.velocities.clear();
        self.add_member(world.origin(), world);
        let mut moving = std::mem::take(&mut self.moving);
        for id in self.coloring.contacts.iter().flat_map(|&index| world.collisions.contacts[index].bodies) {
            if self.places[id.index()] == STILL && world.bodies[id].is_active() {
                self.places[id.index()] = u32::MAX;
                moving.push(id);
            }
        }
        moving.sort_unstable_by_key(|id| id.index());
        moving.drain(..).for_each(|id| self.add_member(id, world));
        self.moving = moving;
        self.displacements.clear();
        self.displacements.resize_with(self.members.len(), SharedTwist::default);
    }

    fn add_member(&mut self, id: BodyId, world: &World) {
        let body: &Body = &world.bodies[id];
        let response = Response { inverse_mass: 0.0, inverse_inertia: Mat3::ZERO };
        let mut member = Member { id, response, kept: [1.0; 2], fall: Vec3::ZERO, pushed: false };
        if body.is_dynamic() {
            let inverse_inertia =
                body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments.recip()).as_mat3();
            let (kept, gravity_time) = decay(body.def.linear_damping, self.substep);
            member.response = Response { inverse_mass: body.mass().recip() as f32, inverse_inertia };
            member.kept = [kept as f32, decay(body.def.angular_damping, self.substep).0 as f32];
            member.fall = (world.settings.gravity * gravity_time).as_vec3();
        }
        self.places[id.index()] = self.members.len() as u32;
        self.members.push(member);
        self.velocities.push(SharedTwist::default());
        self.set_velocity(id, body.motion.velocity, body.motion.spin);
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn holds(&self, id: BodyId) -> bool {
        self.places[id.index()] != STILL
    }

    pub fn velocity(&self, id: BodyId) -> (DVec3, DVec3) {
        let (velocity, spin) = self.velocities[self.places[id.index()] as usize].get();
        (velocity.as_dvec3(), spin.as_dvec3())
    }

    pub fn set_velocity(&self, id: BodyId, velocity: DVec3, spin: DVec3) {
        self.velocities[self.places[id.index()] as usize].set(velocity.as_vec3(), spin.as_vec3());
    }

    pub fn kick(&mut self) {
        for (member, twist) in self.members.iter().zip(&self.velocities) {
            let (velocity, spin) = twist.get();
            twist.set(velocity * member.kept[0] + member.fall, spin * member.kept[1]);
        }
    }

    pub fn warm_start(&mut self) {
        self.sweep(Pass::WarmStart);
    }

    pub fn solve(&mut self) {
        self.sweep(Pass::Solve);
    }

    pub fn drift(&mut self) {
        for (displacement, twist) in self.displacements.iter().zip(&self.velocities) {
            let ((shift, turn), (velocity, spin)) = (displacement.get(), twist.get());
            displacement.set(shift + velocity * self.substep as f32, turn + spin * self.substep as f32);
        }
    }

    pub fn relax(&mut self) {
        self.sweep(Pass::Relax);
    }

    fn sweep(&mut self, pass: Pass) {
        let (level, pace) =
            (Level::new(), Pace { substep: self.substep as f32, recovery_rate: self.recovery_rate as f32 });
        let twists = [&self.velocities[..], &self.displacements[..]];
        let run = |batches: &mut [Batch]| dispatch!(level, simd => run_pass(simd, pass, batches, twists, pace));
        let threads = rayon::current_num_threads();
        for color in &self.coloring.colors {
            let batches = &mut self.batches[color.clone()];
            match batches.len().div_ceil(threads).max(BATCHES_PER_TASK) {
                share if share >= batches.len() => run(batches),
                share => batches.par_chunks_mut(share).for_each(run),
            }
        }
    }

    /// Hands over the motion of each body that a contact pushed. The others are in free flight.
    pub fn store(&mut self, world: &mut World, finish: &mut impl FnMut(&mut World, BodyId, Motion)) {
        for (batch, range) in self.batches.iter().zip(&self.coloring.batches) {
            for (lane, &index) in self.coloring.contacts[range.clone()].iter().enumerate() {
                world.collisions.contacts[index].forces = batch.forces(lane, self.substep);
                if batch.has_pushed(lane) {
                    batch.bodies.iter().for_each(|side| self.members[side[lane] as usize].pushed = true);
                }
            }
        }
        for (member, displacement) in self.members.iter().zip(&self.displacements) {
            let body = &world.bodies[member.id];
            if member.pushed && body.is_dynamic() {
                let ((shift, turn), (velocity, spin)) = (displacement.get(), self.velocity(member.id));
                let mut motion = Motion { frame: body.motion.frame, velocity, spin };
                motion.displace(shift.as_dvec3(), turn.as_dvec3());
                motion.spin = body.inertia.precessed(&motion, self.substep * SUBSTEPS as f64);
                finish(world, member.id, motion);
            }
        }
    }
}

#[inline(always)]
fn run_pass<S: Simd>(
    simd: S,
    pass: Pass,
    batches: &mut [Batch],
    [velocities, displacements]: [&[SharedTwist]; 2],
    pace: Pace,
) {
    for batch in batches {
        match pass {
            Pass::WarmStart => batch.warm_start(simd, velocities),
            Pass::Solve => batch.solve(simd, velocities, pace, true),
            Pass::Relax => {
                batch.update_gaps(simd, displacements);
                batch.solve(simd, velocities, pace, false);
            }
        }
    }
}
