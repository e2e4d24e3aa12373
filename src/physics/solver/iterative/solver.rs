//! The iterative solver's bodies and its passes: warm-started Gauss-Seidel in `f32`, one colour after another.
//!
//! It works on displacements from the start of the step, so its precision does not depend on the distance from the
//! origin.

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DQuat, DVec3, Vec3, Vec4};

use super::batch::{ContactBatch, SubstepRates, softness_for};
use super::coarse::CoarseCorrection;
use super::coloring::Coloring;
use super::filling::PackedBody;
use super::joint_batch::Gains;
use super::joints::IteratedJoints;
use super::lanes::{LANES, Lanes, STILL, SharedTwist};
use super::lead::Lead;
use super::pinch::PinchLimits;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::meter::ContactMeter;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::{Motion, decay};
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::settings::Settings;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    BATCHES_PER_TASK, BODIES_PER_TASK, JOINT_RELAXATION, LEAST_GYROSCOPIC_TURN, OVERLAP_RECOVERY, SUBSTEPS,
};
use crate::physics::util::lists::resize;
use crate::physics::util::prefetch::{prefetch, prefetch_early};
use crate::physics::util::threads::for_each_part;

/// What a substep does to a body that nothing pushes.
#[derive(Clone, Copy, Default)]
struct FreeMotion {
    /// The velocity and the angular velocity that gravity and its applied load add.
    gained: [Vec3; 2],
    /// The fractions of them that damping and drag leave.
    kept: [f32; 2],
}

#[derive(Default)]
pub struct IterativeSolver {
    coloring: Coloring,
    coarse: CoarseCorrection,
    pinches: PinchLimits,
    batches: Vec<ContactBatch>,
    joints: IteratedJoints,
    /// By body index: its place in `ids` and in the lists that follow that.
    places: Vec<u32>,
    /// By body index: how many contact points it has.
    point_counts: Vec<u8>,
    ids: Vec<BodyId>,
    free_motions: Vec<FreeMotion>,
    packed_bodies: Vec<PackedBody>,
    velocities: Vec<SharedTwist>,
    /// What the velocities would be without this substep's contact impulses.
    free_velocities: Vec<SharedTwist>,
    /// By place: the displacement in the last substep. `displacements` has that since the start of the step.
    substep_displacements: Vec<SharedTwist>,
    displacements: Vec<Lanes>,
    /// By place: the velocity that contacts have given it in the substeps before the latest.
    contact_gains: Vec<Vec4>,
    /// By place: whether a contact has pushed it, and whether its results are to be dropped.
    is_pushed: Vec<bool>,
    is_dropped: Vec<bool>,

    substeps: usize,
    substep: f64,
    /// 1/s: the speed at which an overlap is pushed out, over its depth. It stays the same when an impact cuts a step
    /// short.
    recovery_rate: f64,
    joint_gains: Gains,
}

/// Packs a linear and an angular vector into eight numbers, with a zero after each.
fn twist(linear: DVec3, angular: DVec3) -> Lanes {
    Lanes(bytemuck::cast([linear, angular].map(|part| part.as_vec3().extend(0.0).to_array())))
}

fn parts(twist: Lanes) -> (DVec3, DVec3) {
    (Vec3::from_slice(&twist.0).as_dvec3(), Vec3::from_slice(&twist.0[4..]).as_dvec3())
}

impl IterativeSolver {
    /// Sorts the contacts with these `indices` into batches, and lists their bodies and those of the `joints`.
    pub fn color(&mut self, state: &mut SolverState, indices: &[usize], joints: &[JointId]) {
        let SolverState { bodies, contacts, activity, .. } = state;
        for id in self.ids.drain(..) {
            (self.places[id.index()], self.point_counts[id.index()]) = (STILL, 0);
            self.coloring.forget(id);
        }
        self.places.resize(bodies.index_limit(), STILL);
        self.point_counts.resize(bodies.index_limit(), 0);
        self.ids.push(bodies.origin());
        let Self { coloring, places, point_counts, ids, .. } = self;
        let mut meet = |id: BodyId, points: u8| {
            point_counts[id.index()] = point_counts[id.index()].saturating_add(points);
            if std::mem::replace(&mut places[id.index()], u32::MAX) == STILL {
                ids.push(id);
            }
        };
        // The origin is listed already.
        joints
            .iter()
            .flat_map(|&id| activity.joint_bodies(id))
            .filter(|&id| id != bodies.origin())
            .for_each(|id| meet(id, 0));
        coloring.build(contacts, indices, bodies.index_limit(), meet);
        ids.sort_unstable_by_key(|id| id.index());
        ids.iter().enumerate().for_each(|(place, id)| places[id.index()] = place as u32);
    }

    /// Fills the batches, integrates the velocities for the first substep, and applies the warm start.
    pub fn prepare<'a>(
        &mut self,
        input: &SolverInput,
        islands: impl Iterator<Item = &'a Island> + Clone,
        joints: &[JointId],
        rung: Rung,
        duration: f64,
    ) {
        self.coarse.group(islands.clone().map(|island| &island.bodies[..]), &self.places, self.ids.len());
        // Where trees take a costly turn in each substep, an interval that is cut short gets no shorter ones than a whole step.
        // Elsewhere they are cheap, and help to pass a blow through a stack.
        let has_trees =
            joints.is_empty() && islands.clone().all(|island| 2 * island.constraints.len() > island.bodies.len());
        let fraction = if has_trees { (duration / input.settings.part_time()).min(1.0) } else { 1.0 };
        let substeps = ((rung.substeps() as f64 * fraction).ceil() as usize).max(1).next_multiple_of(SUBSTEPS);
        (self.substeps, self.substep) = (substeps, duration / substeps as f64);
        self.recovery_rate = OVERLAP_RECOVERY * rung.substeps() as f64 / input.settings.part_time();
        let Self {
            coloring,
            batches,
            places,
            point_counts,
            ids,
            free_motions,
            packed_bodies,
            velocities,
            free_velocities,
            substep_displacements,
            displacements,
            contact_gains,
            substep,
            ..
        } = self;
        [&mut *velocities, free_velocities, substep_displacements].into_iter().for_each(|list| resize(list, ids.len()));
        resize(free_motions, ids.len());
        displacements.clear();
        resize(displacements, ids.len());
        contact_gains.clear();
        resize(contact_gains, ids.len());
        resize(packed_bodies, ids.len());
        for_each_part((&mut packed_bodies[..], &mut free_motions[..]), BODIES_PER_TASK, &|first,
                                                                                          (
            packed_bodies,
            free_motions,
        )| {
            for (place, (packed_body, free_motion)) in (first..).zip(packed_bodies.iter_mut().zip(free_motions)) {
                ids.get(place + 6).into_iter().for_each(|&ahead| input.bodies.prefetch(ahead, Body::MOVING_LINES));
                let body = &input.bodies[ids[place]];
                (*packed_body, *free_motion) = (
                    PackedBody::of(
                        body,
                        softness_for(point_counts[ids[place].index()], input.activity.is_jointed(ids[place])),
                        input.settings,
                        *substep,
                    ),
                    FreeMotion::of(body, input.settings, *substep),
                );
                let integrated = free_motion.integrated(twist(body.velocity(), body.angular_velocity()));
                [&velocities[place], &free_velocities[place]].into_iter().for_each(|shared| shared.set(integrated));
            }
        });
        resize(batches, coloring.batches.len());
        let lead = Lead::new(input, *substep, substeps);
        // A colour at a time, so that each thread fills the batches that it will solve.
        for color in &coloring.colors {
            for_each_part(&mut batches[color.clone()], BATCHES_PER_TASK, &|first, batches| {
                let (ranges, contacts) = (&coloring.batches[color.start + first..], input.contacts.working());
                dispatch!(Level::new(), simd => for (index, range) in ranges[..batches.len()].iter().enumerate() {
                    let [batch, later @ ..] = &mut batches[index..] else { break };
                    // Prefetching guesses that the next batch has as many points as this one had in the last step.
                    let (points, coming) = (batch.point_count, &coloring.contacts[range.end..]);
                    let fetch = |lane: usize| {
                        coming.get(lane).into_iter().for_each(|&ahead| contacts[ahead].prefetch(points));
                        let after = coming.get(lane + LANES).map(|&ahead| &contacts[ahead]);
                        after.into_iter().for_each(|after| prefetch_early(after, 0..size_of::<Contact>().div_ceil(64)));
                        later.first().into_iter().for_each(|next| next.prefetch_eighth(lane));
                    };
                    let own = coloring.contacts[range.clone()].iter().map(|&index| &contacts[index]);
                    let lead = |lane: usize| lead.geometry(coloring.contacts[range.start + lane]);
                    batch.fill(simd, own, (places, packed_bodies), *substep as f32, lead, fetch);
                    if batch.has_drift {
                        let own = coloring.contacts[range.clone()].iter();
                        batch.fill_drift(own.map(|&index| input.contacts.summary(index).turning.drift));
                    }
                    if batch.resists_turning {
                        let own = coloring.contacts[range.clone()].iter();
                        batch.fill_turning_friction(own.map(|&index| contacts[index].turning_friction(input.bodies)));
                    }
                    batch.warm_start(simd, velocities);
                });
            });
        }
        self.limit_pinches(input, islands, duration);
        self.joints.prepare(joints, input, &self.places, (&self.ids, &self.packed_bodies));
        let fraction = (duration / input.settings.part_time()).min(1.0);
        self.joint_gains = [fraction, fraction * fraction / self.substep].map(|gain| (JOINT_RELAXATION * gain) as f32);
    }

    fn limit_pinches<'a>(&mut self, input: &SolverInput, islands: impl Iterator<Item = &'a Island>, duration: f64) {
        self.pinches.find(islands, &self.places, input, [duration, self.substep]);
        for (batch, range) in
            self.batches.iter_mut().zip(&self.coloring.batches).take_while(|_| self.pinches.limits_impulses())
        {
            batch.most_impulse = Lanes([f32::INFINITY; LANES]);
            for (lane, &index) in self.coloring.contacts[range.clone()].iter().enumerate() {
                if let Some(most) = self.pinches.most_impulse(index) {
                    (batch.most_impulse.0[lane], batch.has_pinches) = (most, true);
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty() && self.joints.is_empty()
    }

    pub fn substeps(&self) -> usize {
        self.substeps
    }

    pub fn holds(&self, id: BodyId) -> bool {
        self.places[id.index()] != STILL
    }

    pub fn velocity(&self, id: BodyId) -> (DVec3, DVec3) {
        parts(self.velocities[self.places[id.index()] as usize].get())
    }

    /// Sets the velocities of a shared body. Only the direct solver that has the body may call it, since several run at
    /// once.
    pub fn set_velocity(&self, id: BodyId, velocity: DVec3, angular_velocity: DVec3) {
        let (place, new) = (self.places[id.index()] as usize, twist(velocity, angular_velocity));
        let (old, free_velocities) = (self.velocities[place].get(), self.free_velocities[place].get());
        self.free_velocities[place].set(Lanes(from_fn(|part| free_velocities.0[part] + (new.0[part] - old.0[part]))));
        self.velocities[place].set(new);
    }

    /// Begins a substep after the first: applies gravity and damping, and warm starts with the last contact impulses.
    /// Their sum on each body is known, so no contact need be read.
    pub fn integrate_velocity(&mut self) {
        let members = self.free_motions.iter().zip(self.coarse.boosts()).zip(&mut self.contact_gains);
        for (((free_motion, impulse_scale), contact_gain), (velocity, free_velocities)) in
            members.zip(self.velocities.iter().zip(&self.free_velocities))
        {
            let (old, Lanes(last)) = (velocity.get(), free_velocities.get());
            let (Lanes(integrated), pushed): (_, [f32; 8]) =
                (free_motion.integrated(old), from_fn(|part| old.0[part] - last[part]));
            let scaled: [f32; 8] = from_fn(|part| integrated[part] + impulse_scale * pushed[part]);
            *contact_gain += Vec4::from_slice(&pushed) * (1.0 + impulse_scale);
            free_velocities.set(Lanes(scaled));
            velocity.set(Lanes(from_fn(|part| scaled[part] + pushed[part])));
        }
    }

    /// The first pass of the substep with this index.
    pub fn solve(&mut self, index: usize) {
        if index % SUBSTEPS == SUBSTEPS / 2 {
            self.joints.integrate_gyroscopic(
                [&self.velocities, &self.free_velocities],
                (SUBSTEPS as f64 * self.substep) as f32,
            );
        }
        self.joints.solve([&self.velocities, &self.free_velocities], self.joint_gains);
        self.sweep(true, index);
    }

    pub fn integrate_position(&mut self) {
        for (Lanes(total), (velocity, position_dt)) in
            self.displacements.iter_mut().zip(self.velocities.iter().zip(&self.substep_displacements))
        {
            let moved = velocity.get().0.map(|part| part * self.substep as f32);
            *total = from_fn(|part| total[part] + moved[part]);
            position_dt.set(Lanes(moved));
        }
        self.joints.integrate_position(&self.substep_displacements);
    }

    /// Ends the substep with this index.
    pub fn relax(&mut self, index: usize) {
        self.sweep(false, index);
        if index + 1 == self.substeps {
            self.joints.measure_stretch();
        }
        if index % SUBSTEPS == SUBSTEPS - 1 || self.batches.is_empty() {
            self.coarse.stop();
        } else if index.is_multiple_of(SUBSTEPS) {
            self.coarse.measure(
                &self.batches,
                &self.packed_bodies,
                [&self.velocities, &self.free_velocities],
                self.substep as f32,
            );
        }
    }

    fn sweep(&mut self, use_bias: bool, index: usize) {
        let is_last = !use_bias && index + 1 == self.substeps;
        let elapsed = ((index as f64 + 0.5) * self.substep) as f32;
        let (level, rates) = (
            Level::new(),
            SubstepRates { substep: self.substep as f32, recovery_rate: self.recovery_rate as f32, elapsed, is_last },
        );
        let twists = [&self.velocities[..], &self.substep_displacements[..]];
        for color in &self.coloring.colors {
            for_each_part(
                &mut self.batches[color.clone()],
                BATCHES_PER_TASK,
                &|_, batches| dispatch!(level, simd => run_pass(simd, use_bias, batches, twists, rates)),
            );
        }
        self.pinches.limit_speeds(&self.velocities, &self.free_velocities);
    }

    /// Writes each contact's mean residual (m/s) over the substeps to `residuals`, which is by its index.
    pub fn write_residuals(&self, residuals: &mut [f32]) {
        let per_substep = (self.substeps as f32).recip();
        for (batch, range) in ContactBatch::heads(&self.batches).zip(&self.coloring.batches) {
            let lanes = self.coloring.contacts[range.clone()].iter().zip(batch.residual.0);
            lanes.for_each(|(&index, sum)| residuals[index] = sum * per_substep);
        }
    }

    /// Writes the gap (m) that each iterated joint is left with to `stretches`, which is by its index.
    pub fn write_stretches(&self, stretches: &mut [f32]) {
        self.joints
            .results()
            .for_each(|(id, (_, gap, is_broken))| stretches[id.index()] = if is_broken { 0.0 } else { gap });
    }

    /// Stores the contacts' forces, and moves and marks each body that a contact pushed and that is not yet marked in
    /// `solved`. Nothing is stored for the dynamic bodies that `drops` accepts.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, solved: &mut [bool]) {
        let duration = self.substep * self.substeps as f64;
        let Self { coloring, batches, ids, displacements, velocities, is_pushed, is_dropped, substep, joints, .. } =
            self;
        is_dropped.clear();
        is_dropped.extend(ids.iter().map(|&id| drops(id)));
        is_pushed.clear();
        is_pushed.resize(ids.len(), false);
        for (batch, side) in ContactBatch::heads(batches).flat_map(|batch| [(batch, 0), (batch, 1)]) {
            let lanes = batch.bodies[side].iter().enumerate();
            lanes.for_each(|(lane, &place)| {
                is_pushed[place as usize] |= (batch.pushed & batch.movable[side]) >> lane & 1 == 1
            });
        }
        joints.members().for_each(|place| is_pushed[place] = state.bodies[ids[place]].is_dynamic());
        joints.store(state.constraints, substep.max(state.settings.shortest_substep()), |id| {
            state.activity.joint_bodies(id).into_iter().any(&drops)
        });
        for (place, is_pushed) in is_pushed.iter_mut().enumerate().filter(|(_, is_pushed)| **is_pushed) {
            *is_pushed = !is_dropped[place] && !std::mem::replace(&mut solved[ids[place].index()], true);
        }
        let (bodies, contacts, gravity) = (&mut *state.bodies, &mut *state.contacts, state.settings.gravity);
        let mut store_forces = || {
            for (index, (batch, range)) in batches.iter().zip(&coloring.batches).enumerate() {
                coloring.contacts[range.end..]
                    .iter()
                    .skip(LANES)
                    .take(LANES)
                    .for_each(|&ahead| prefetch(&contacts[ahead].forces, 1));
                batches.get(index + 2).into_iter().for_each(ContactBatch::prefetch_impulses);
                let is_kept = |lane: usize| !is_dropped[batch.dynamic_body(lane)];
                let lanes = coloring.contacts[range.clone()].iter().enumerate().filter(|&(lane, _)| is_kept(lane));
                lanes.for_each(|(lane, &index)| contacts[index].forces = batch.forces(lane, substep.recip() as f32));
            }
        };
        let mut store_motions = || {
            bodies.par_for_each(ids, Body::MOVING_LINES, &|place, body| {
                if is_pushed[place] {
                    body.accept(
                        moved(body, (displacements[place], joints.turn_of(place)), velocities[place].get(), duration),
                        gravity,
                        duration,
                    );
                }
            })
        };
        if ids.len() > BODIES_PER_TASK {
            rayon::join(store_forces, store_motions);
        } else {
            store_forces();
            store_motions();
        }
        self.record_contact_impulses(state.contacts.meter_mut());
    }

    /// A dynamic body's impulse is known from its velocities, so that only the contacts with other bodies have to keep sums.
    fn record_contact_impulses(&self, meter: &mut ContactMeter) {
        for (place, &id) in self.ids.iter().enumerate().filter(|&(place, _)| !self.is_dropped[place]) {
            let [now, free] =
                [&self.velocities, &self.free_velocities].map(|list| Vec4::from_slice(&list[place].get().0));
            let (gain, inverse_mass) =
                (self.contact_gains[place] + now - free, self.packed_bodies[place].inverse_mass());
            if inverse_mass > 0.0 && gain.is_finite() {
                meter.record(id, (gain.truncate() / inverse_mass).as_dvec3());
            }
        }
        for ([ground, other], impulse) in ContactBatch::heads(&self.batches).flat_map(ContactBatch::ground_impulses) {
            if !self.is_dropped[other] && impulse.is_finite() {
                meter.record(self.ids[ground], impulse);
            }
        }
    }
}

impl FreeMotion {
    /// The drag is linearised at the body's present velocity.
    fn of(body: &Body, settings: &Settings, substep: f64) -> Self {
        if !body.is_dynamic() {
            return Self { gained: [Vec3::ZERO; 2], kept: [1.0; 2] };
        }
        let law = body.linear_law(body.velocity(), settings);
        let ((kept, time), (angular_kept, angular_time)) =
            (decay(law.rate, substep), decay(body.def.angular_damping, substep));
        let turning = body
            .applied_torque()
            .map_or(DVec3::ZERO, |torque| body.inertia.turned_by(torque, body.motion.frame.rotation));
        Self {
            gained: [(law.constant * time).as_vec3(), (turning * angular_time).as_vec3()],
            kept: [kept as f32, angular_kept as f32],
        }
    }

    fn integrated(&self, velocity: Lanes) -> Lanes {
        let parts: [Vec4; 2] = bytemuck::cast(velocity.0);
        Lanes(bytemuck::cast([0, 1].map(|part| parts[part] * self.kept[part] + self.gained[part].extend(0.0))))
    }
}

/// `rotation` is given for a body with iterated joints, whose rotation and gyroscopic torque have been followed in the substeps.
fn moved(body: &Body, (displacement, rotation): (Lanes, Option<DQuat>), velocity: Lanes, duration: f64) -> Motion {
    let ((shift, turn), (velocity, angular_velocity)) = (parts(displacement), parts(velocity));
    let mut motion = Motion { frame: body.motion.frame, velocity, angular_velocity };
    motion.displace(shift, if rotation.is_some() { DVec3::ZERO } else { turn });
    match rotation {
        Some(rotation) => motion.frame.rotation = (rotation * motion.frame.rotation).normalize(),
        None if angular_velocity.length_squared() * duration * duration < LEAST_GYROSCOPIC_TURN.powi(2) => {}
        None => motion.angular_velocity = body.inertia.integrate_gyroscopic(&motion, duration),
    }
    motion
}

#[inline(always)]
fn run_pass<S: Simd>(
    simd: S,
    use_bias: bool,
    batches: &mut [ContactBatch],
    [velocities, substep_displacements]: [&[SharedTwist]; 2],
    rates: SubstepRates,
) {
    let mut rest = batches;
    while let Some((batch, later)) = rest.split_first_mut() {
        if !use_bias {
            batch.update_gaps(simd, substep_displacements, rates);
        }
        batch.solve(simd, velocities, rates, use_bias, later);
        rest = later;
    }
}
