//! Keeps overlap from becoming speed.
//!
//! Contacts are springs, and where bodies cannot part, as under a kinematic press, those would store any amount of
//! energy. So in an island with a deep overlap or a moving kinematic body, contacts may make no body faster than the
//! fastest one already is, or than the kinematic body can push it. The force of a kinematic body is bounded too, once it
//! is deep in another.

use std::ops::Range;

use glam::{DVec3, Vec4};

use super::lanes::{STILL, SharedTwist};
use super::transposition::Packed;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    CONTACT_COMPLIANCE, MAX_RECOVERY_SPEED, PINCH_ACCELERATION, PINCH_DEPTH, PINCH_SPEED_RATIO, PINCH_WEIGHTS,
};

struct SpeedLimit {
    /// The body's place in the solver's lists.
    place: u32,
    /// m/s and rad/s.
    most: [f32; 2],
}

#[derive(Default)]
pub struct PinchLimits {
    /// Sorted by place.
    speeds: Vec<SpeedLimit>,
    /// The index of each contact that pinches, in ascending order, and the most impulse (N·s) of each of its points.
    impulses: Vec<(usize, f32)>,
    /// The indices of the bodies that joints and ropes hold in the island at hand.
    held: Vec<usize>,
}

impl PinchLimits {
    /// Finds the limits for an interval of `duration` seconds in substeps of `substep` seconds. `places` is by body
    /// index.
    pub fn find<'a>(
        &mut self,
        islands: impl Iterator<Item = &'a Island>,
        places: &[u32],
        input: &SolverInput,
        [duration, substep]: [f64; 2],
    ) {
        self.speeds.clear();
        self.impulses.clear();
        // A spring that is this deep holds the energy of the recovery speed.
        let launching_depth = (MAX_RECOVERY_SPEED * CONTACT_COMPLIANCE.sqrt() * substep) as f32;
        for island in islands {
            let (mut is_deep, mut approach, mut weight) = (false, 0.0_f64, None);
            for &index in &island.contacts {
                let summary = input.contacts.summary(index);
                is_deep |= summary.depth > launching_depth;
                if summary.has_kinematic {
                    approach = approach.max(kinematic_velocity(index, input).length());
                    if f64::from(summary.depth / summary.thickness) > PINCH_DEPTH {
                        let weight = *weight.get_or_insert_with(|| weight_of(island, input));
                        self.impulses.push((index, most_impulse(index, weight, substep, input)));
                    }
                }
            }
            if (is_deep || approach > 0.0) && !island.bodies.iter().all(|&id| input.activity.is_jointed(id)) {
                self.add_speed_limits(island, places, input, PINCH_SPEED_RATIO[0] * approach, duration);
            }
        }
        self.speeds.sort_unstable_by_key(|limit| limit.place);
        self.impulses.sort_unstable_by_key(|&(index, _)| index);
    }

    /// `pushed` is the speed (m/s) that kinematic bodies may give. Bodies with joints or ropes get no limit, since their
    /// drives may rightly speed them up.
    fn add_speed_limits(&mut self, island: &Island, places: &[u32], input: &SolverInput, pushed: f64, duration: f64) {
        let Self { speeds, held, .. } = self;
        held.clear();
        let mut allowed = pushed.max(MAX_RECOVERY_SPEED);
        for id in island.constraints.iter().flat_map(|&id| input.constraints.bodies_of(id)) {
            let body = &input.bodies[id];
            allowed = allowed.max(body.velocity().length() + body.angular_velocity().length() * body.bounding_radius());
            held.push(id.index());
        }
        held.sort_unstable();
        let free =
            island.bodies.iter().filter(|id| places[id.index()] != STILL && held.binary_search(&id.index()).is_err());
        let fastest = island.bodies.iter().map(|&id| input.bodies[id].velocity().length_squared()).fold(0.0, f64::max);
        let gained = PINCH_ACCELERATION * input.settings.gravity.length() * duration;
        let allowed = allowed.max(fastest.sqrt() + gained);
        speeds.extend(free.map(|&id| {
            let body = &input.bodies[id];
            let rim = allowed.max(body.angular_velocity().length() * body.bounding_radius() + gained);
            SpeedLimit { place: places[id.index()], most: [allowed as f32, (rim / body.bounding_radius()) as f32] }
        }));
    }

    pub fn limits_impulses(&self) -> bool {
        !self.impulses.is_empty()
    }

    /// The most impulse (N·s) that each point of the contact with this index may give in a substep, if it pinches.
    pub fn most_impulse(&self, index: usize) -> Option<f32> {
        self.impulses.binary_search_by_key(&index, |&(index, _)| index).ok().map(|found| self.impulses[found].1)
    }

    pub fn limits_speeds(&self) -> bool {
        !self.speeds.is_empty()
    }

    /// Slows each body among `places` to its limit. `free_velocities` change alike, so that it does not count as a contact's impulse.
    pub fn limit_speeds(&self, places: &Range<usize>, [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        let [start, end] =
            [places.start, places.end].map(|bound| self.speeds.partition_point(|limit| (limit.place as usize) < bound));
        for &SpeedLimit { place, most } in &self.speeds[start..end] {
            let (velocity, free) = (&velocities[place as usize], &free_velocities[place as usize]);
            let old: [Vec4; 2] = bytemuck::cast(velocity.get().0);
            if (0..2).any(|part| old[part].length_squared() > most[part] * most[part]) {
                let old_free: [Vec4; 2] = bytemuck::cast(free.get().0);
                let new = [0, 1].map(|part| old[part].clamp_length_max(most[part]));
                velocity.set(Packed(bytemuck::cast(new)));
                free.set(Packed(bytemuck::cast([0, 1].map(|part| old_free[part] + (new[part] - old[part])))));
            }
        }
    }
}

/// m/s: the velocity of a contact's kinematic body where it touches.
pub fn kinematic_velocity(index: usize, input: &SolverInput) -> DVec3 {
    let contact = &input.contacts[index];
    let side = usize::from(contact.is_dynamic[0]);
    let motion = &input.bodies[contact.bodies[side]].motion;
    motion.velocity_at(motion.frame.rotation * contact.points.anchors()[side])
}

/// In N.
fn weight_of(island: &Island, input: &SolverInput) -> f64 {
    input.settings.gravity.length() * island.bodies.iter().map(|&id| input.bodies[id].mass()).sum::<f64>()
}

/// The bound (N·s) on each point of a contact that pinches, in an island of this `weight`.
fn most_impulse(index: usize, weight: f64, substep: f64, input: &SolverInput) -> f32 {
    let contact = &input.contacts[index];
    let mass = input.bodies[contact.bodies[usize::from(contact.is_dynamic[1])]].mass();
    // This force presses the body into its other neighbours by the depth at which a pinch begins.
    let pressing = mass * PINCH_DEPTH * f64::from(contact.thickness) / (CONTACT_COMPLIANCE * substep * substep);
    (pressing.max(PINCH_WEIGHTS * weight) * substep / contact.points.len() as f64) as f32
}
