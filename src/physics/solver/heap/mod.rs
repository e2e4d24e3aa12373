//! The wide contact solver: warm-started Gauss-Seidel in `f32`, eight contacts at a time, a colour after another.
//!
//! It works on displacements from the step's start, so precision does not depend on the distance from the origin.

mod batch;
mod coarse;
mod coloring;
mod filling;
mod lanes;

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DVec3, Vec3, Vec4};

use super::SUBSTEPS;
use crate::physics::body::{Body, BodyId, Motion, decay};
use crate::physics::cache::{prefetch, prefetch_early, resize};
use crate::physics::collision::Contact;
use crate::physics::threads::{share_out, share_out_pairs};
use crate::physics::world::World;
use batch::{Batch, Pace, RECOVERY};
use coarse::Coarse;
use coloring::Coloring;
use filling::Response;
use lanes::{LANES, Lanes, SharedTwist};

/// The fewest that are worth handing to another thread.
const BATCHES_PER_TASK: usize = 12;
const MEMBERS_PER_TASK: usize = 256;
/// The place of the body that stands in where a batch has a lane to spare.
const STILL: u32 = 0;

/// What a substep does to a body that nothing pushes.
#[derive(Clone, Copy, Default)]
struct Coasting {
    /// What gravity adds, and the shares of its velocity and spin that damping leaves.
    fall: Vec3,
    kept: [f32; 2],
}

#[derive(Default)]
pub struct Heap {
    coloring: Coloring,
    coarse: Coarse,
    batches: Vec<Batch>,
    /// By body index: its place in the lists below.
    places: Vec<u32>,
    /// By body index: how many contact points it has.
    point_counts: Vec<u8>,
    ids: Vec<BodyId>,
    coastings: Vec<Coasting>,
    responses: Vec<Response>,
    velocities: Vec<SharedTwist>,
    /// What the velocities would be without this substep's contact impulses.
    unpushed: Vec<SharedTwist>,
    /// The displacements in the last drift, and since the start.
    drifts: Vec<SharedTwist>,
    displacements: Vec<Lanes>,
    is_pushed: Vec<bool>,

    substep: f64,
    /// 1/s. It stays the same when an impact cuts a step short.
    recovery_rate: f64,
}

/// Three linear parts, a gap, and three angular ones.
fn twist(linear: DVec3, angular: DVec3) -> Lanes {
    Lanes(bytemuck::cast([linear, angular].map(|part| part.as_vec3().extend(0.0).to_array())))
}

fn parts(twist: Lanes) -> (DVec3, DVec3) {
    (Vec3::from_slice(&twist.0).as_dvec3(), Vec3::from_slice(&twist.0[4..]).as_dvec3())
}

impl Heap {
    pub fn color(&mut self, world: &mut World, contacts: &[usize]) {
        for id in self.ids.drain(..) {
            (self.places[id.index()], self.point_counts[id.index()]) = (STILL, 0);
            self.coloring.forget(id);
        }
        self.places.resize(world.bodies.index_limit(), STILL);
        self.point_counts.resize(world.bodies.index_limit(), 0);
        self.ids.push(world.origin());
        let Self { coloring, places, point_counts, ids, .. } = self;
        coloring.build(world, contacts, |id, points| {
            point_counts[id.index()] = point_counts[id.index()].saturating_add(points);
            if std::mem::replace(&mut places[id.index()], u32::MAX) == STILL {
                ids.push(id);
            }
        });
        ids.sort_unstable_by_key(|id| id.index());
        ids.iter().enumerate().for_each(|(place, id)| places[id.index()] = place as u32);
    }

    /// Fills the batches, and gives the first substep's kick and warm start.
    pub fn prepare<'a>(&mut self, world: &World, islands: impl Iterator<Item = &'a [BodyId]>, duration: f64) {
        self.coarse.group(islands, &self.places, self.ids.len());
        self.substep = duration / SUBSTEPS as f64;
        self.recovery_rate = RECOVERY * SUBSTEPS as f64 / world.settings.part_time();
        let Self {
            coloring,
            batches,
            places,
            point_counts,
            ids,
            coastings,
            responses,
            velocities,
            unpushed,
            drifts,
            displacements,
            substep,
            ..
        } = self;
        [&mut *velocities, unpushed, drifts].into_iter().for_each(|list| resize(list, ids.len()));
        resize(coastings, ids.len());
        displacements.clear();
        resize(displacements, ids.len());
        resize(responses, ids.len());
        share_out_pairs((responses, coastings), MEMBERS_PER_TASK, &|first, responses, coastings| {
            for (place, (response, coasting)) in (first..).zip(responses.iter_mut().zip(coastings)) {
                ids.get(place + 6).into_iter().for_each(|&ahead| world.bodies.prefetch(ahead, Body::MOVING_LINES));
                let body = &world.bodies[ids[place]];
                (*response, *coasting) = (
                    Response::of(body, point_counts[ids[place].index()]),
                    Coasting::of(body, world.settings.gravity, *substep),
                );
                let kicked = coasting.kicked(twist(body.velocity(), body.spin()));
                [&velocities[place], &unpushed[place]].into_iter().for_each(|shared| shared.set(kicked));
            }
        });
        resize(batches, coloring.batches.len());
        // A colour at a time, so that each thread fills the batches that it will solve.
        for color in &coloring.colors {
            share_out(&mut batches[color.clone()], BATCHES_PER_TASK, &|first, batches| {
                let (ranges, contacts) = (&coloring.batches[color.start + first..], &world.collisions.contacts);
                dispatch!(Level::new(), simd => for (index, range) in ranges[..batches.len()].iter().enumerate() {
                    let [batch, later @ ..] = &mut batches[index..] else { break };
                    // It most likely has as many points as it had in the last step, and so has the next.
                    let (points, coming) = (batch.point_count, &coloring.contacts[range.end..]);
                    let fetch = |lane: usize| {
                        coming.get(lane).into_iter().for_each(|&ahead| contacts[ahead].prefetch(points));
                        let after = coming.get(lane + LANES).map(|&ahead| &contacts[ahead]);
                        after.into_iter().for_each(|after| prefetch_early(after, 0..size_of::<Contact>().div_ceil(64)));
                        later.first().into_iter().for_each(|next| next.prefetch_eighth(lane));
                    };
                    let own = coloring.contacts[range.clone()].iter().map(|&index| &contacts[index]);
                    batch.fill(simd, own, (places, responses), *substep as f32, fetch);
                    batch.warm_start(simd, velocities);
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

    /// For each later substep: gravity and damping, and then the impulses that the contacts last had.
    /// Their sum on each body is known, so no contact need be looked at.
    pub fn kick(&mut self) {
        let members = self.coastings.iter().zip(self.coarse.boosts());
        for ((coasting, boost), (velocity, unpushed)) in members.zip(self.velocities.iter().zip(&self.unpushed)) {
            let (old, Lanes(last)) = (velocity.get(), unpushed.get());
            let (Lanes(kicked), pushed): (_, [f32; 8]) =
                (coasting.kicked(old), from_fn(|part| old.0[part] - last[part]));
            let boosted: [f32; 8] = from_fn(|part| kicked[part] + boost * pushed[part]);
            unpushed.set(Lanes(boosted));
            velocity.set(Lanes(from_fn(|part| boosted[part] + pushed[part])));
        }
    }

    pub fn solve(&mut self) {
        self.sweep(true);
    }

    pub fn drift(&mut self) {
        for (Lanes(total), (velocity, drift)) in
            self.displacements.iter_mut().zip(self.velocities.iter().zip(&self.drifts))
        {
            let moved = velocity.get().0.map(|part| part * self.substep as f32);
            *total = from_fn(|part| total[part] + moved[part]);
            drift.set(Lanes(moved));
        }
    }

    pub fn relax(&mut self, is_first: bool) {
        self.sweep(false);
        if is_first {
            self.coarse.measure(
                &self.batches,
                &self.responses,
                [&self.velocities, &self.unpushed],
                self.substep as f32,
            );
        }
    }

    fn sweep(&mut self, recover: bool) {
        let (level, pace) =
            (Level::new(), Pace { substep: self.substep as f32, recovery_rate: self.recovery_rate as f32 });
        let twists = [&self.velocities[..], &self.drifts[..]];
        for color in &self.coloring.colors {
            share_out(
                &mut self.batches[color.clone()],
                BATCHES_PER_TASK,
                &|_, batches| dispatch!(level, simd => run_pass(simd, recover, batches, twists, pace)),
            );
        }
    }

    /// Moves each body that a contact pushed and that is not `solved` yet, and marks it. The others are in free flight.
    pub fn store(&mut self, world: &mut World, solved: &mut [bool]) {
        let Self { coloring, batches, ids, displacements, velocities, is_pushed, substep, .. } = self;
        is_pushed.clear();
        is_pushed.resize(ids.len(), false);
        for (batch, side) in Batch::heads(batches).flat_map(|batch| [(batch, 0), (batch, 1)]) {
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
                    .skip(LANES)
                    .take(LANES)
                    .for_each(|&ahead| prefetch(&contacts[ahead].forces, 1));
                batches.get(index + 2).into_iter().for_each(Batch::prefetch_impulses);
                let lanes = coloring.contacts[range.clone()].iter().enumerate();
                lanes.for_each(|(lane, &index)| contacts[index].forces = batch.forces(lane, substep.recip() as f32));
            }
        };
        let mut store_motions = || {
            bodies.change_each(ids, Body::MOVING_LINES, &|place, body| {
                if is_pushed[place] {
                    body.accept(
                        moved(body, displacements[place], velocities[place].get(), *substep),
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

impl Coasting {
    fn of(body: &Body, gravity: DVec3, substep: f64) -> Self {
        if !body.is_dynamic() {
            return Self { fall: Vec3::ZERO, kept: [1.0; 2] };
        }
        let ((kept, gravity_time), (spin_kept, _)) =
            (decay(body.def.linear_damping, substep), decay(body.def.angular_damping, substep));
        Self { fall: (gravity * gravity_time).as_vec3(), kept: [kept as f32, spin_kept as f32] }
    }

    fn kicked(&self, velocity: Lanes) -> Lanes {
        let [linear, angular]: [Vec4; 2] = bytemuck::cast(velocity.0);
        Lanes(bytemuck::cast([linear * self.kept[0] + self.fall.extend(0.0), angular * self.kept[1]]))
    }
}

fn moved(body: &Body, displacement: Lanes, velocity: Lanes, substep: f64) -> Motion {
    let ((shift, turn), (velocity, spin)) = (parts(displacement), parts(velocity));
    let mut motion = Motion { frame: body.motion.frame, velocity, spin };
    motion.displace(shift, turn);
    motion.spin = body.inertia.precessed(&motion, substep * SUBSTEPS as f64);
    motion
}

#[inline(always)]
fn run_pass<S: Simd>(
    simd: S,
    recover: bool,
    batches: &mut [Batch],
    [velocities, drifts]: [&[SharedTwist]; 2],
    pace: Pace,
) {
    let mut rest = batches;
    while let Some((batch, later)) = rest.split_first_mut() {
        if !recover {
            batch.update_gaps(simd, drifts);
        }
        batch.solve(simd, velocities, pace, recover, later);
        rest = later;
    }
}
