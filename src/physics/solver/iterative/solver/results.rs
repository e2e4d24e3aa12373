//! Reads what a run has found: its errors, for the ladder, and its forces and motions, for the world.

use glam::{DVec3, Quat, Vec3A, Vec4};

use super::IterativeSolver;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::meter::ContactMeter;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::virtual_inertia::VirtualInertia;
use crate::physics::handles::BodyId;
use crate::physics::solver::iterative::batch::ContactBatch;
use crate::physics::solver::iterative::lanes::LANES;
use crate::physics::solver::iterative::roster::Roster;
use crate::physics::solver::iterative::transposition::Packed;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{LEAST_GYROSCOPIC_TURN, PAIRS_PER_TASK};
use crate::physics::util::threads::{for_each_part, side_by_side};

impl IterativeSolver {
    /// Writes each contact's mean residual (m/s) over the substeps to `residuals`, which is by its index.
    pub fn write_residuals(&self, residuals: &mut [f32]) {
        let per_substep = (self.substeps as f32).recip();
        for (own, batch) in ContactBatch::heads(&self.batches).enumerate() {
            let lanes = self.coloring.batching.items(own).zip(batch.residual.0);
            lanes.for_each(|(index, sum)| residuals[index] = sum * per_substep);
        }
    }

    /// Writes the gap (m) that each iterated joint is left with to `stretches`, which is by its index. For a limb's, see [`IteratedLimbs::write_stretches`].
    pub fn write_stretches(&self, input: &SolverInput, stretches: &mut [f32]) {
        self.limbs.write_stretches(input, stretches);
        self.joints
            .results()
            .for_each(|(id, (_, gap, is_broken))| stretches[id.index()] = if is_broken { 0.0 } else { gap });
    }

    /// Stores the contacts' forces, and moves and marks each body that a contact pushed and that is not yet marked in
    /// `solved`. Nothing is stored for the dynamic bodies that `drops` accepts.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, solved: &mut [bool]) {
        let duration = self.substep * self.substeps as f64;
        let Self { roster: Roster { ids, .. }, is_pushed, is_dropped, pulls, limbs, .. } = self;
        is_dropped.clear();
        is_dropped.extend(ids.iter().map(|&id| drops(id)));
        is_pushed.clear();
        is_pushed.resize(ids.len(), false);
        pulls.clear();
        pulls.resize(if limbs.is_empty() { 0 } else { ids.len() }, Vec3A::ZERO);
        let (mut is_pushed, mut pulls) = (std::mem::take(is_pushed), std::mem::take(pulls));
        let (contacts, meter) = state.contacts.working_and_meter_mut();
        let record = || {
            self.mark_pushed(&mut is_pushed);
            let times = [self.substep, state.settings.shortest_substep()];
            self.limbs.store(state.constraints, times, &self.is_dropped, &mut pulls);
            if !self.batches.is_empty() {
                self.record_contact_impulses(meter, &is_pushed, &pulls);
            }
        };
        side_by_side((LANES * self.batches.len(), 2 * PAIRS_PER_TASK), record, || self.store_forces(contacts));
        (self.is_pushed, self.pulls) = (is_pushed, pulls);
        let Self {
            roster: Roster { ids, .. }, totals, velocities, is_pushed, is_dropped, substep, joints, limbs, ..
        } = self;
        joints
            .bodies
            .places()
            .chain(limbs.bodies.places())
            .for_each(|place| is_pushed[place] = state.bodies[ids[place]].is_dynamic());
        joints.store(state.constraints, substep.max(state.settings.shortest_substep()), |id| {
            state.activity.joint_bodies(id).into_iter().any(&drops)
        });
        for (place, is_pushed) in is_pushed.iter_mut().enumerate().filter(|(_, is_pushed)| **is_pushed) {
            *is_pushed = !is_dropped[place] && !std::mem::replace(&mut solved[ids[place].index()], true);
        }
        state.bodies.par_for_each(ids, Body::MOVING_LINES, &|place, body| {
            if is_pushed[place] {
                let shift = limbs.bodies.shift_of(place).or(joints.bodies.shift_of(place));
                body.accept(
                    moved(body, (totals[place].0, shift), velocities[place].get(), duration),
                    state.settings.gravity,
                    duration,
                );
                if limbs.bodies.has(place) {
                    body.virtual_inertia = VirtualInertia::idle(DVec3::ZERO, body.angular_velocity());
                }
            }
        });
    }

    /// Marks the place of each dynamic body that a contact has pushed.
    fn mark_pushed(&self, is_pushed: &mut [bool]) {
        for (batch, side) in ContactBatch::heads(&self.batches).flat_map(|batch| [(batch, 0), (batch, 1)]) {
            let lanes = batch.bodies[side].iter().enumerate();
            lanes.for_each(|(lane, &place)| {
                is_pushed[place as usize] |= (batch.pushed & batch.movable[side]) >> lane & 1 == 1
            });
        }
    }

    fn store_forces(&self, contacts: &mut [Contact]) {
        let store = |contact: &mut Contact, batch: &ContactBatch, lane: usize| {
            if !self.is_dropped[batch.dynamic_body(lane)] {
                contact.forces = batch.forces(lane, self.substep.recip() as f32);
            }
        };
        let batching = &self.coloring.batching;
        // Threads can share the contacts only in runs, and must then look for those that are iterated.
        if self.cuts.len() > 2 && !self.batches.is_empty() {
            return for_each_part(contacts, PAIRS_PER_TASK, &|first, contacts| {
                for (place, &slot) in self.slots[first..first + contacts.len()].iter().enumerate() {
                    let (batch, lane) = (slot as usize / LANES, slot as usize % LANES);
                    if batching.item(batch, lane) == Some(first + place) {
                        contacts.get(place + 2 * LANES).into_iter().for_each(|ahead| ahead.prefetch_forces());
                        self.batches
                            .get(batch + 1)
                            .filter(|_| lane == 0)
                            .into_iter()
                            .for_each(ContactBatch::prefetch_impulses);
                        store(&mut contacts[place], &self.batches[batch], lane);
                    }
                }
            });
        }
        for (index, batch) in self.batches.iter().enumerate() {
            batching.items(index + 2).for_each(|ahead| contacts[ahead].prefetch_forces());
            self.batches.get(index + 2).into_iter().for_each(ContactBatch::prefetch_impulses);
            batching.items(index).enumerate().for_each(|(lane, own)| store(&mut contacts[own], batch, lane));
        }
    }

    /// A dynamic body's impulse is known from its velocities, so that only the contacts with other bodies have to keep sums.
    fn record_contact_impulses(&self, meter: &mut ContactMeter, is_pushed: &[bool], pulls: &[Vec3A]) {
        for (place, &id) in self.roster.ids.iter().enumerate().filter(|&(place, _)| !self.is_dropped[place]) {
            let [now, free] =
                [&self.velocities, &self.free_velocities].map(|list| Vec4::from_slice(&list[place].get().0));
            let (gain, inverse_mass) = (self.totals[place].1 + now - free, self.packed_bodies[place].inverse_mass());
            // Of a limb that no contact has pushed, only rounding would be left.
            if inverse_mass > 0.0 && gain.is_finite() && (is_pushed[place] || !self.limbs.bodies.has(place)) {
                let pull = pulls.get(place).copied().unwrap_or_default();
                meter.record(id, (Vec3A::from_vec4(gain) / inverse_mass - pull).as_dvec3());
            }
        }
        for slot in self.roster.grounded.iter().map(|&index| self.slots[index] as usize) {
            let ([ground, other], impulse) = self.batches[slot / LANES].ground_impulse(slot % LANES);
            if !self.is_dropped[other] && impulse.is_finite() {
                meter.record(self.roster.ids[ground], impulse);
            }
        }
    }
}

/// `shift` is given for a body with iterated joints, whose rotation and gyroscopic torque have been followed in the substeps.
fn moved(body: &Body, (displacement, shift): (Packed, Option<Packed>), velocity: Packed, duration: f64) -> Motion {
    let rotation = shift.map(|shift| Quat::from_slice(&shift.0[4..]).as_dquat());
    let ((shift, turn), (velocity, angular_velocity)) = (shift.unwrap_or(displacement).parts(), velocity.parts());
    let mut motion = Motion { frame: body.motion.frame, velocity, angular_velocity };
    motion.displace(shift, if rotation.is_some() { DVec3::ZERO } else { turn });
    match rotation {
        Some(rotation) => motion.frame.rotation = (rotation * motion.frame.rotation).normalize(),
        None if angular_velocity.length_squared() * duration * duration < LEAST_GYROSCOPIC_TURN.powi(2) => {}
        None => motion.angular_velocity = body.inertia.integrate_gyroscopic(&motion, duration),
    }
    motion
}
