//! Fills a batch from its joints, and writes what they have carried back to them.

use fearless_simd::prelude::*;
use glam::{DVec3, Quat, Vec3};

use super::batch::LimbBatch;
use super::closing::Mounting;
use crate::physics::constraints::joint::{Joint, slot};
use crate::physics::constraints::joint_def::{DriveLaw, Freedom};
use crate::physics::constraints::load::Load;
use crate::physics::solver::iterative::filling::PackedBody;
use crate::physics::solver::iterative::lanes::{LaneBits, Lanes};
use crate::physics::solver::iterative::transposition::to_columns;
use crate::physics::solver::wide::{Symmetric, Vector};

/// rad: a bound that no angle reaches.
const UNBOUNDED: f32 = 1e9;

/// The index of a joint's axis that is this `angle`, counted from its twist axis on.
fn axis_of(joint: &Joint, angle: usize) -> usize {
    3 + (usize::from(joint.pattern.twist_axis) + angle) % 3
}

impl LimbBatch {
    /// Takes in a joint for substeps of `substep` seconds.
    #[inline]
    pub fn set_lane(&mut self, lane: usize, joint: &Joint, mounting: &Mounting, substep: f64) {
        for (index, side) in self.sides.iter_mut().enumerate() {
            self.bodies[index][lane] = mounting.places[index];
            side.first_arm.set_lane(lane, mounting.arms[index].into());
            side.first_frame.0.set_lane(lane, mounting.frames[index].xyz());
            side.first_frame.1.0[lane] = mounting.frames[index].w;
        }
        let (pattern, forces) = (joint.pattern, &joint.warm_start.forces);
        self.used |= 1 << lane;
        self.cones |= LaneBits::from(pattern.has_cone) << lane;
        self.first_gap.set_lane(lane, mounting.gap.into());
        self.stretch.0[lane] = if joint.has_lock_forces { joint.limb_stretch } else { 0.0 };
        self.values[0].0[lane] = if pattern.counts_turns() { joint.twist as f32 } else { 0.0 };
        let lock = |axis: usize| if joint.has_lock_forces { forces[slot::LOW + axis] } else { 0.0 };
        let pull = Vec3::from([0, 1, 2].map(|angle| (lock(axis_of(joint, angle) - 3) * substep) as f32));
        self.impulse.set_lane(lane, mounting.frames[0] * pull);
        for angle in 0..3 {
            let axis = axis_of(joint, angle);
            let (bounds, force) = match joint.def.axes[axis].freedom {
                _ if pattern.locked >> axis & 1 == 1 => ([0.0; 2], lock(axis)),
                _ if pattern.has_cone && angle == 1 => ([0.0, UNBOUNDED], forces[slot::CONE]),
                _ if pattern.limited >> axis & 1 == 0 => ([-UNBOUNDED, UNBOUNDED], 0.0),
                Freedom::Limited { low, high, .. } => {
                    ([low as f32, high as f32], forces[slot::LOW + axis] - forces[slot::HIGH + axis])
                }
                _ => ([-UNBOUNDED, UNBOUNDED], 0.0),
            };
            [self.bounds[angle][0].0[lane], self.bounds[angle][1].0[lane]] = bounds;
            self.row_impulses[angle].0[lane] = (force * substep) as f32;
        }
        if pattern.has_cone {
            [self.cone[0].0[lane], self.cone[1].0[lane]] = joint.def.cone.0.map(|angle| (angle as f32).recip());
        }
        if pattern.driven | pattern.rubbing != 0 {
            self.set_brakes(lane, joint, substep);
        }
    }

    fn set_brakes(&mut self, lane: usize, joint: &Joint, substep: f64) {
        for angle in 0..3 {
            let (axis, pattern) = (axis_of(joint, angle), joint.pattern);
            let own = &joint.def.axes[axis];
            let damper = own.drive.filter(|_| pattern.driven >> axis & 1 == 1).and_then(|drive| match drive.law {
                DriveLaw::Spring { spring, .. } if spring.damping > 0.0 => {
                    Some((slot::DRIVE, (spring.damping * substep).recip(), drive.max_force))
                }
                _ => None,
            });
            let friction = (pattern.rubbing >> axis & 1 == 1).then_some((slot::FRICTION, 0.0, own.friction));
            for (kind, law) in [damper, friction].into_iter().enumerate() {
                let (Some((slot, compliance, most)), brake) = (law, &mut self.brakes[kind]) else { continue };
                (brake.compliance[angle].0[lane], brake.most[angle].0[lane]) =
                    (compliance as f32, (most * substep) as f32);
                brake.impulse[angle].0[lane] = (joint.warm_start.forces[slot + axis] * substep) as f32;
                self.has_brakes[kind] = true;
            }
        }
    }

    /// Takes in the masses of its lanes' bodies.
    #[inline(always)]
    pub fn set_masses<S: Simd>(&mut self, simd: S, packed_bodies: &[PackedBody]) {
        for (side, places) in self.sides.iter_mut().zip(&self.bodies) {
            let [xx, yy, zz, yz, xz, xy, ..] = to_columns(
                simd,
                #[inline(always)]
                |lane| packed_bodies[places[lane] as usize].inverse_inertia_row(),
            );
            side.first_inverse_inertia =
                Symmetric::of(Symmetric { diagonal: Vector(xx, yy, zz), off: Vector(yz, xz, xy) });
            side.inverse_mass = Lanes(places.map(|place| packed_bodies[place as usize].inverse_mass()));
        }
    }

    /// Whether what one lane has carried may have broken its `joint`.
    pub fn may_break(&self, lane: usize, joint: &Joint) -> bool {
        joint.pattern.is_breakable
            && joint.may_break_under(self.carried.each_ref().map(|own| own.squared_total.0[lane].sqrt().into()))
    }

    /// Writes one lane to its `joint`, whose axes on A have the `frame`. Its substeps have lasted `substep` seconds, and a peak is taken
    /// over no less than `shortest`.
    pub fn store_lane(&self, lane: usize, joint: &mut Joint, frame: Quat, [substep, shortest]: [f64; 2]) {
        let (pattern, rate) = (joint.pattern, substep.recip());
        let [force, torque] = self.carried.each_ref().map(|own| own.total.lane(lane).as_dvec3());
        let peak =
            self.carried.each_ref().map(|own| f64::from(own.squared_peak.0[lane].sqrt()) / substep.max(shortest));
        joint.meter.record(Load { force, torque }, peak);
        joint.twist = if pattern.counts_turns() { self.values[0].0[lane].into() } else { 0.0 };
        (joint.has_lock_forces, joint.limb_stretch) = (true, self.stretch.0[lane]);
        let pull: DVec3 = (frame.conjugate() * self.impulse.lane(lane)).as_dvec3() * rate;
        let mut efforts = [0.0; 6];
        for angle in 0..3 {
            let (axis, force) = (axis_of(joint, angle), f64::from(self.row_impulses[angle].0[lane]) * rate);
            let forces = &mut joint.warm_start.forces;
            forces[slot::LOW + axis - 3] = pull[angle];
            if pattern.locked >> axis & 1 == 1 {
                forces[slot::LOW + axis] = force;
            } else if pattern.limited >> axis & 1 == 1 {
                (forces[slot::LOW + axis], forces[slot::HIGH + axis]) = (force.max(0.0), (-force).max(0.0));
            } else if pattern.has_cone && angle == 1 {
                forces[slot::CONE] = force;
            }
            if (pattern.driven | pattern.rubbing) >> axis & 1 == 1 {
                let [damping, friction] =
                    self.brakes.each_ref().map(|own| f64::from(own.impulse[angle].0[lane]) * rate);
                (forces[slot::DRIVE + axis], forces[slot::FRICTION + axis]) = (damping, friction);
                efforts[axis] = self.brakes[0].total[angle].0[lane].into();
            }
        }
        if pattern.driven != 0 {
            joint.meter.record_efforts(&efforts);
        }
    }
}
