//! Which bodies and joints the step has to work on. Sleeping and static bodies are not listed, and so cost nothing.

use std::sync::Arc;

use glam::DVec3;

use super::constraints::set::{ConstraintId, Constraints};
use super::dynamics::bodies::Bodies;
use super::dynamics::body::Body;
use super::handles::{BodyId, JointId};

#[derive(Clone, Default)]
pub struct Activity {
    active: Vec<BodyId>,
    awake: Vec<BodyId>,
    loaded: Vec<BodyId>,
    working_joints: Vec<JointId>,
    /// By the index of each working joint: its two bodies. Building islands then need not load the joints.
    joint_bodies: Vec<[BodyId; 2]>,
    /// By body index: whether it has one of the working joints.
    is_jointed: Vec<bool>,
    /// Whether something has woken, slept or been edited since the lists were made.
    is_stale: bool,
    /// Whether the lists have been made anew since the last step began.
    was_refreshed: bool,
}

impl Activity {
    /// The awake dynamic bodies and the moving kinematic ones, sorted by index.
    pub fn active(&self) -> &[BodyId] {
        &self.active
    }

    /// The awake dynamic bodies, sorted by index.
    pub fn awake(&self) -> &[BodyId] {
        debug_assert!(!self.is_stale);
        &self.awake
    }

    /// The awake bodies that have an applied load.
    pub fn loaded(&self) -> &[BodyId] {
        &self.loaded
    }

    /// Moves each kinematic body at its own velocity, and returns whether any turned.
    pub fn move_kinematic_bodies(&self, bodies: &mut Bodies, duration: f64) -> bool {
        if self.active.len() == self.awake.len() {
            return false;
        }
        let mut has_turned = false;
        for &id in &self.active {
            if !bodies[id].is_dynamic() {
                bodies[id].motion.integrate_position(duration);
                has_turned |= bodies[id].motion.angular_velocity != glam::DVec3::ZERO;
            }
        }
        has_turned
    }

    /// The joints that are in force on an awake body, sorted by index.
    pub fn working_joints(&self) -> &[JointId] {
        &self.working_joints
    }

    /// The two bodies of a working joint.
    #[inline]
    pub fn joint_bodies(&self, id: JointId) -> [BodyId; 2] {
        self.joint_bodies[id.index()]
    }

    /// Whether a body has one of the working joints.
    #[inline]
    pub fn is_jointed(&self, id: BodyId) -> bool {
        self.is_jointed[id.index()]
    }

    /// Has the lists made anew before they are next used.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Whether the working joints may have changed since the last call.
    pub fn take_joints_changed(&mut self) -> bool {
        std::mem::take(&mut self.was_refreshed) || self.is_stale
    }

    /// Wakes a body, with all the bodies that went to sleep in the same island.
    pub fn wake(&mut self, bodies: &mut Bodies, id: BodyId) {
        let body = &mut bodies[id];
        body.sleep_timer = 0.0;
        if let Some(island) = body.sleeping_island.take() {
            for &member in island.iter() {
                let member = &mut bodies[member];
                (member.sleeping_island, member.sleep_timer) = (None, 0.0);
            }
            self.is_stale = true;
        }
    }

    pub fn wake_all(&mut self, bodies: &mut Bodies, ids: impl IntoIterator<Item = BodyId>) {
        ids.into_iter().for_each(|id| self.wake(bodies, id));
    }

    pub fn wake_everything(&mut self, bodies: &mut Bodies) {
        for body in bodies.values_mut() {
            body.sleep_timer = 0.0;
            self.is_stale |= body.sleeping_island.take().is_some();
        }
    }

    /// Wakes the bodies that `is_chosen` accepts.
    pub fn wake_where(&mut self, bodies: &mut Bodies, is_chosen: impl Fn(&Body) -> bool) {
        bodies.values_mut().filter(|body| is_chosen(body)).for_each(|body| body.sleep_timer = 0.0);
        let sleepers = bodies.iter().filter(|(_, body)| body.is_asleep() && is_chosen(body));
        let sleepers: Vec<BodyId> = sleepers.map(|(id, _)| id).collect();
        self.wake_all(bodies, sleepers);
    }

    /// Stops the bodies of an island, which will then wake together.
    pub fn put_to_sleep(&mut self, bodies: &mut Bodies, island: &[BodyId]) {
        let members = Arc::new(island.to_vec());
        for &id in island {
            let body = &mut bodies[id];
            debug_assert!(body.is_awake());
            (body.motion.velocity, body.motion.angular_velocity) = (DVec3::ZERO, DVec3::ZERO);
            body.sleeping_island = Some(members.clone());
            body.soft.iter_mut().for_each(|soft| soft.come_to_rest());
        }
        self.is_stale = true;
    }

    /// Makes the lists anew if they are stale, and returns whether they were.
    pub fn refresh(&mut self, bodies: &mut Bodies, constraints: &Constraints) -> bool {
        if !self.is_stale {
            return false;
        }
        self.wake_constrained_bodies(bodies, constraints);
        (self.is_stale, self.was_refreshed) = (false, true);
        self.active.clear();
        self.active.extend(bodies.iter().filter(|(_, body)| body.is_active()).map(|(id, _)| id));
        self.awake.clear();
        self.awake.extend(self.active.iter().filter(|&&id| bodies[id].is_dynamic()));
        self.loaded.clear();
        self.loaded.extend(self.awake.iter().filter(|&&id| bodies[id].def.applied.is_some()));
        self.working_joints.clear();
        self.joint_bodies.clear();
        self.joint_bodies.resize(constraints.joints().index_limit(), [bodies.origin(); 2]);
        for (id, joint) in constraints.joints().iter() {
            let ends = joint.def.bodies;
            if ends.iter().any(|&end| bodies[end].is_awake())
                && constraints.is_in_force(ConstraintId::Joint(id), bodies)
            {
                self.working_joints.push(id);
                self.joint_bodies[id.index()] = ends;
            }
        }
        self.is_jointed.clear();
        self.is_jointed.resize(bodies.index_limit(), false);
        for id in self.working_joints.iter().flat_map(|id| self.joint_bodies[id.index()]) {
            self.is_jointed[id.index()] = true;
        }
        true
    }

    /// Wakes the sleepers that a constraint ties to something that moves, such as a kinematic body.
    fn wake_constrained_bodies(&mut self, bodies: &mut Bodies, constraints: &Constraints) {
        let moves = |&id: &ConstraintId| {
            constraints.bodies_of(id).any(|end| bodies[end].is_active()) && constraints.is_in_force(id, bodies)
        };
        let ends = constraints.ids().filter(moves).flat_map(|id| constraints.bodies_of(id));
        let sleepers: Vec<BodyId> = ends.filter(|&end| bodies[end].is_asleep()).collect();
        self.wake_all(bodies, sleepers);
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        4 * size_of_val(&self.active[..])
            + size_of_val(&self.working_joints[..])
            + size_of_val(&self.joint_bodies[..])
            + self.is_jointed.len()
    }
}
