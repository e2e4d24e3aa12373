//! The wide contact solver: warm-started Gauss-Seidel in `f32`, eight contacts at a time, a colour after another.
//!
//! It works on displacements from the step's start, so precision does not depend on the distance from the origin.

mod batch;
mod coloring;
mod filling;
mod lanes;

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec3, Vec3};

use super::SUBSTEPS;
use crate::physics::body::{Body, BodyId, Motion, decay};
use crate::physics::cache::{make_room, prefetch};
use crate::physics::threads::{share_out, share_out_pairs};
use crate::physics::world::World;
use batch::{Batch, Pace, RECOVERY};
use coloring::Coloring;
use filling::Response;
use lanes::{LANES, Lanes, SharedTwist};

/// The fewest that are worth handing to another thread.
const BATCHES_PER_TASK: usize = 12;
const MEMBERS_PER_TASK: usize = 256;
/// The place of the body that stands in where a batch has a lane to spare.
const STILL: u32 = 0;

/// Each [`Lanes`] is a twist: three linear parts, a gap, and three angular ones.
#[derive(Clone, Copy, Default)]
struct Member {
    /// The shares that damping leaves after a substep, and what gravity adds in one.
    kept: Lanes,
    fall: Lanes,
    displacement: Lanes,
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
    /// By body index: its place in the lists below.
    places: Vec<u32>,
    ids: Vec<BodyId>,
    members: Vec<Member>,
    responses: Vec<Response>,
    velocities: Vec<SharedTwist>,
    /// What the velocities would be without this substep's contact impulses.
    unpushed: Vec<SharedTwist>,
    /// The displacements in the last drift.
    drifts: Vec<SharedTwist>,
    is_pushed: Vec<bool>,

    substep: f64,
    /// 1/s. It stays the same when an impact cuts a step short.
    recovery_rate: f64,
}

fn twist(linear: DVec3, angular: DVec3) -> Lanes {
    Lanes(bytemuck::cast([linear, angular].map(|part| part.as_vec3().extend(0.0).to_array())))
}

fn parts(twist: Lanes) -> (DVec3, DVec3) {
    (Vec3::from_slice(&twist.0).as_dvec3(), Vec3::from_slice(&twist.0[4..]).as_dvec3())
}

impl Heap {
    pub fn color(&mut self, world: &mut World, contacts: &[usize]) {
        for id in self.ids.drain(..) {
            self.places[id.index()] = STILL;
            self.coloring.forget(id);
        }
        self.places.resize(world.bodies.index_limit(), STILL);
        self.ids.push(world.origin());
        let Self { coloring, places, ids, .. } = self;
        coloring.build(world, contacts, |id| {
            if std::mem::replace(&mut places[id.index()], u32::MAX) == STILL {
                ids.push(id);
            }
        });
        ids.sort_unstable_by_key(|id| id.index());
        ids.iter().enumerate().for_each(|(place, id)| places[id.index()] = place as u32);
    }

    pub fn prepare(&mut self, world: &World, duration: f64) {
        self.substep = duration / SUBSTEPS as f64;
        self.recovery_rate = RECOVERY * SUBSTEPS as f64 / world.settings.part_time();
        let Self { coloring, batches, places, ids, members, responses, velocities, unpushed, drifts, substep, .. } =
            self;
        [&mut *velocities, unpushed, drifts]
            .into_iter()
            .for_each(|list| list.resize_with(ids.len(), SharedTwist::default));
        members.resize(ids.len(), Member::default());
        responses.resize(ids.len(), Response::default());
        share_out_pairs((responses, members), MEMBERS_PER_TASK, &|first, responses, members| {
            for (place, (response, member)) in (first..).zip(responses.iter_mut().zip(members)) {
                ids.get(place + 6).into_iter().for_each(|&ahead| world.bodies.prefetch(ahead, Body::MOVING_LINES + 1));
                let body = &world.bodies[ids[place]];
                (*response, *member) = (Response::of(body), Member::of(body, world.settings.gravity, *substep));
                velocities[place].set(twist(body.velocity(), body.spin()));
            }
        });
        make_room(batches, coloring.batches.len());
        batches.resize_with(coloring.batches.len(), Batch::default);
        // A colour at a time, so that each thread fills the batches that it will solve.
        for color in &coloring.colors {
            share_out(&mut batches[color.clone()], BATCHES_PER_TASK, &|first, batches| {
                let ranges = &coloring.batches[color.start + first..];
                dispatch!(Level::new(), simd => {
                    for (batch, range) in batches.iter_mut().zip(ranges) {
                        for &ahead in coloring.contacts[range.end..].iter().take(LANES) {
                            world.collisions.contacts[ahead].prefetch(world.collisions.briefs[ahead].point_count);
                        }
                        let contacts = coloring.contacts[range.clone()].iter().map(|&index| &world.collisions.contacts[index]);
                        batch.fill(simd, contacts, places, responses, *substep as f32);
                    }
                });
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn holds(&self, id: BodyId) -> bool {
        self.places[id.index()] != STILL
    }

    pub fn velocity(&self, id: BodyId) -> (DVec3, DVec3) {
        parts(self.velocities[self.places[id.index()] as usize].get())
    }

    /// Only for the mechanism that the body belongs to.
    pub fn set_velocity(&self, id: BodyId, velocity: DVec3, spin: DVec3) {
        let (place, new) = (self.places[id.index()] as usize, twist(velocity, spin));
        let (old, unpushed) = (self.velocities[place].get(), self.unpushed[place].get());
        self.unpushed[place].set(Lanes(from_fn(|part| unpushed.0[part] + (new.0[part] - old.0[part]))));
        self.velocities[place].set(new);
    }

    /// Gravity and damping, and then the impulses that the contacts last had.
    /// After the first substep, their sum on each body is known, and no contact need be looked at.
    pub fn kick(&mut self, is_first: bool) {
        for (member, (velocity, unpushed)) in self.members.iter().zip(self.velocities.iter().zip(&self.unpushed)) {
            let (Lanes(old), Lanes(last)) = (velocity.get(), if is_first { velocity.get() } else { unpushed.get() });
            let kicked: [f32; 8] = from_fn(|part| old[part] * member.kept.0[part] + member.fall.0[part]);
            unpushed.set(Lanes(kicked));
            velocity.set(Lanes(from_fn(|part| kicked[part] + (old[part] - last[part]))));
        }
        if is_first {
            self.sweep(Pass::WarmStart);
        }
    }

    pub fn solve(&mut self) {
        self.sweep(Pass::Solve);
    }

    pub fn drift(&mut self) {
        for (member, (velocity, drift)) in self.members.iter_mut().zip(self.velocities.iter().zip(&self.drifts)) {
            let moved = velocity.get().0.map(|part| part * self.substep as f32);
            member.displacement.0 = from_fn(|part| member.displacement.0[part] + moved[part]);
            drift.set(Lanes(moved));
        }
    }

    pub fn relax(&mut self) {
        self.sweep(Pass::Relax);
    }

    fn sweep(&mut self, pass: Pass) {
        let (level, pace) =
            (Level::new(), Pace { substep: self.substep as f32, recovery_rate: self.recovery_rate as f32 });
        let twists = [&self.velocities[..], &self.drifts[..]];
        for color in &self.coloring.colors {
            share_out(
                &mut self.batches[color.clone()],
                BATCHES_PER_TASK,
                &|_, batches| dispatch!(level, simd => run_pass(simd, pass, batches, twists, pace)),
            );
        }
    }

    /// Moves each body that a contact pushed and that is not `solved` yet, and marks it. The others are in free flight.
    pub fn store(&mut self, world: &mut World, solved: &mut [bool]) {
        let Self { coloring, batches, ids, members, velocities, is_pushed, substep, .. } = self;
        is_pushed.clear();
        is_pushed.resize(ids.len(), false);
        for (batch, side) in batches.iter().flat_map(|batch| [(batch, 0), (batch, 1)]) {
            let lanes = batch.bodies[side].iter().enumerate();
            lanes.for_each(|(lane, &place)| {
                is_pushed[place as usize] |= (batch.pushed & batch.movable[side]) >> lane & 1 == 1
            });
        }
        for (is_pushed, id) in is_pushed.iter_mut().zip(ids.iter()).filter(|(is_pushed, _)| **is_pushed) {
            *is_pushed = !std::mem::replace(&mut solved[id.index()], true);
        }
        let (bodies, contacts, gravity) = (&mut world.bodies, &mut world.collisions.contacts, world.settings.gravity);
        let mut store_forces = || {
            for (index, (batch, range)) in batches.iter().zip(&coloring.batches).enumerate() {
                coloring.contacts[range.end..]
                    .iter()
                    .take(LANES)
                    .for_each(|&ahead| prefetch(&contacts[ahead].forces, 1));
                batches.get(index + 1).into_iter().for_each(Batch::prefetch_impulses);
                let lanes = coloring.contacts[range.clone()].iter().enumerate();
                lanes.for_each(|(lane, &index)| contacts[index].forces = batch.forces(lane, substep.recip() as f32));
            }
        };
        let mut store_motions = || {
            bodies.change_each(ids, Body::MOVING_LINES, &|place, body| {
                if is_pushed[place] {
                    body.accept(
                        members[place].motion(body, velocities[place].get(), *substep),
                        gravity,
                        *substep * SUBSTEPS as f64,
                    );
                }
            })
        };
        if ids.len() > MEMBERS_PER_TASK {
            rayon::join(store_forces, store_motions);
        } else {
            store_forces();
            store_motions();
        }
    }
}

impl Member {
    fn of(body: &Body, gravity: DVec3, substep: f64) -> Self {
        if !body.is_dynamic() {
            return Self { kept: twist(DVec3::ONE, DVec3::ONE), ..Self::default() };
        }
        let ((kept, gravity_time), (spin_kept, _)) =
            (decay(body.def.linear_damping, substep), decay(body.def.angular_damping, substep));
        Self {
            kept: twist(DVec3::splat(kept), DVec3::splat(spin_kept)),
            fall: twist(gravity * gravity_time, DVec3::ZERO),
            ..Self::default()
        }
    }

    fn motion(&self, body: &Body, velocity: Lanes, substep: f64) -> Motion {
        let ((shift, turn), (velocity, spin)) = (parts(self.displacement), parts(velocity));
        let mut motion = Motion { frame: body.motion.frame, velocity, spin };
        motion.displace(shift, turn);
        motion.spin = body.inertia.precessed(&motion, substep * SUBSTEPS as f64);
        motion
    }
}

#[inline(always)]
fn run_pass<S: Simd>(
    simd: S,
    pass: Pass,
    batches: &mut [Batch],
    [velocities, drifts]: [&[SharedTwist]; 2],
    pace: Pace,
) {
    for index in 0..batches.len() {
        if let Some(next) = batches.get(index + 1) {
            prefetch(next, batches[index].lines());
        }
        let batch = &mut batches[index];
        if let Pass::WarmStart = pass {
            batch.warm_start(simd, velocities);
            continue;
        }
        if let Pass::Relax = pass {
            batch.update_gaps(simd, drifts);
        }
        batch.solve(simd, velocities, pace, matches!(pass, Pass::Solve));
    }
}
