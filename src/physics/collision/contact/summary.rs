//! What islands and the ladder are told of a contact: how it is loaded, and what kind of support it is.

use glam::DVec3;

use super::{Contact, Standing};
use crate::physics::collision::prediction::turning::Turning;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    ENGAGING_SPEED, ENGAGING_TIME, LOAD_GROWTH, MOVING_SPEED, RIDING_SLANT, SEAM_FLOOR_COSINE, UNIT_LOAD,
};

/// The few fields of a contact that islands, the choice of solver and graph colouring need. Summaries have a list of
/// their own, so that those passes read little memory.
#[derive(Clone, Copy)]
pub struct ContactSummary {
    pub bodies: [BodyId; 2],
    pub is_dynamic: [bool; 2],
    pub may_be_on_belt: bool,
    pub color: u8,
    pub point_count: u8,
    /// The same for contacts that have taken much the same branches through the narrow phase.
    pub path: u8,
    /// Where its pair was last found, if that has a mesh. It is only a guess, which spares a search.
    pub mesh_place: u16,
    /// Whether the contact has points on a sleeping body, which must then wake.
    pub touches_sleeper: bool,
    /// Whether the contact has a predicted time of impact.
    pub expects_impact: bool,
    /// Whether it bears a load or may soon. One that does not is *idle*.
    pub is_engaged: bool,
    /// Whether it is engaged and [`Contact::is_hooked`].
    pub is_hooked: bool,
    /// See [`Contact::rider`].
    pub rider: Option<u8>,
    /// Whether one of its bodies is kinematic.
    pub has_kinematic: bool,
    /// Whether one of its bodies is in a crush.
    pub is_crushed: bool,
    /// Whether it is between two loose, convex bodies that tumble against each other. One that bears a load as they only roll is not.
    pub is_glancing: bool,
    /// Whether it is with a static mesh that has a crease within reach.
    pub is_on_uneven_ground: bool,
    /// See [`Standing::Churning`].
    pub is_churning: bool,
    /// m: its deepest overlap, which is negative if it has none.
    pub depth: f32,
    /// m/s²: its lasting force times the sum of its bodies' inverse masses. Iteration gives way in proportion to this.
    /// One that touches from its start is expected to bear one body.
    pub load: f32,
    /// See [`Contact::thickness`].
    pub thickness: f32,
    /// The second body's mass over the first one's, if both are dynamic.
    pub mass_ratio: f32,
    /// m/s: the relative speed of the two centres of mass.
    pub speed: f32,
    pub turning: Turning,
}

impl ContactSummary {
    /// Whether its body moves over uneven ground, where each crease deals it a glancing blow.
    #[inline]
    pub fn is_jolting(&self) -> bool {
        self.is_on_uneven_ground & (self.speed > MOVING_SPEED)
    }

    /// The greater of its bodies' masses over the less, or 1 if one is not dynamic.
    #[inline]
    pub fn imbalance(&self) -> f32 {
        if self.is_dynamic == [true; 2] { self.mass_ratio.max(self.mass_ratio.recip()) } else { 1.0 }
    }
}

impl Contact {
    #[inline]
    pub(in crate::physics::collision) fn summary(&self) -> ContactSummary {
        let Self { bodies, is_dynamic, may_be_on_belt, color, thickness, has_kinematic, .. } = *self;
        ContactSummary {
            bodies,
            is_dynamic,
            may_be_on_belt,
            color,
            point_count: self.points.len() as u8,
            path: u8::MAX,
            mesh_place: u16::MAX,
            touches_sleeper: false,
            expects_impact: self.time_of_impact.is_finite(),
            is_engaged: false,
            is_hooked: false,
            rider: None,
            is_crushed: false,
            is_glancing: false,
            is_on_uneven_ground: false,
            is_churning: self.standing == Standing::Churning,
            has_kinematic,
            depth: 0.0,
            load: 0.0,
            thickness,
            speed: 0.0,
            turning: Turning::NONE,
            mass_ratio: 1.0,
        }
    }

    #[inline]
    pub(super) fn path(&self, [a, b]: [&Body; 2], branches: [bool; 3]) -> u8 {
        let kinds = 5 * a.shape(self.shapes[0].into()).kind() + b.shape(self.shapes[1].into()).kind();
        branches.into_iter().fold(kinds, |path, is_taken| 2 * path + u8::from(is_taken))
    }

    pub(super) fn measure_load(&mut self, [a, b]: [&Body; 2]) -> f32 {
        let inverse = |body: &Body| if body.is_dynamic() { (body.mass() as f32).recip() } else { 0.0 };
        let load = (self.forces.normal.iter().sum::<f32>() * (inverse(a) + inverse(b))).min(self.load_limit);
        self.load_limit = LOAD_GROWTH * load + UNIT_LOAD;
        load
    }

    /// Whether a contact that bears no load may come to bear one within `duration`. A wrong answer costs only time.
    pub(super) fn may_engage(&self, [a, b]: [&Body; 2], is_new: bool, gravity: DVec3, duration: f64) -> bool {
        if self.has_kinematic {
            return true;
        }
        let (normal, time) = (a.motion.frame.rotation * self.local_normal, ENGAGING_TIME * duration);
        let shift = (a.motion.velocity - b.motion.velocity).dot(normal);
        let turn = |body: &Body| body.motion.angular_velocity.length() * body.core_radius;
        let fall = (a.free_fall(gravity) - b.free_fall(gravity)).dot(normal).max(0.0) * time * time / 2.0;
        // The ground adds nothing to a factor, so it is left out only where it is clearly apart.
        if self.is_dynamic != [true; 2] {
            let reach = fall + 2.0 * self.slop() + f64::from(a.drive_travel + b.drive_travel);
            return self.points.least_gap() < reach + (shift.max(0.0) + turn(a) + turn(b)) * time;
        }
        // Nothing is known of a new contact, so one that touches is expected to bear weight unless it is upright.
        let is_weighed = is_new && normal.dot(gravity).powi(2) > 1e-3 * gravity.length_squared();
        let reach = fall + if is_weighed || shift > ENGAGING_SPEED { self.slop() } else { -self.slop() / 2.0 };
        self.points.least_gap() < reach + (shift + turn(a) + turn(b)) * time
    }

    /// Whether its force pulls its bodies apart rather than presses them, as between two links of a chain. That can only
    /// be where each dynamic body is pushed away from its own centre of mass.
    pub fn is_hooked(&self, bodies: [&Body; 2]) -> bool {
        let is_outward = |side: usize, sign: f64| {
            let [a, own] = [0, side].map(|side| &bodies[side].motion.frame.rotation);
            sign * (*own * self.points.anchors()[side]).dot(*a * self.local_normal) > 0.0
        };
        let may_be = |side: usize| !self.is_dynamic[side] || !bodies[side].is_convex();
        self.has_points()
            && (0..2).all(may_be)
            && [(0, -1.0), (1, 1.0)].into_iter().all(|(side, sign)| !self.is_dynamic[side] || is_outward(side, sign))
    }

    /// The side whose body rolls or slides over the other, if that is a loose floor: a dynamic body with faces, which lies
    /// under it and hardly turns.
    pub(super) fn rider(&self, bodies @ [a, b]: [&Body; 2], gravity: DVec3) -> Option<u8> {
        if self.is_dynamic != [true; 2] {
            return None;
        }
        let (normal, passing) = (a.motion.frame.rotation * self.local_normal, b.velocity() - a.velocity());
        let (lean, allowed) = (normal.dot(gravity), RIDING_SLANT * RIDING_SLANT * passing.length_squared());
        let floor = usize::from(lean > 0.0);
        (lean * lean > SEAM_FLOOR_COSINE * SEAM_FLOOR_COSINE * gravity.length_squared()
            && passing.dot(normal).powi(2) < allowed
            && bodies[floor].angular_velocity().length_squared() * bodies[floor].bounding_radius.powi(2) < allowed
            && bodies[floor].shape(self.shapes[floor].into()).convex_radius() == 0.0)
            .then_some(1 - floor as u8)
    }
}
