//! Islands that have come to rest cost nothing until something disturbs them.

use std::sync::Arc;

use glam::DVec3;

use super::body::{Body, BodyId};
use super::solver::Island;
use super::world::{World, link_holds};

/// How still a body's fastest point must be (m/s), and for how long (s).
struct Stillness {
    speed: f64,
    time: f32,
}

const HEAP: Stillness = Stillness { speed: 5e-3, time: 0.5 };
/// Stricter, or a slow pendulum would freeze at the top of its swing.
const MECHANISM: Stillness = Stillness { speed: 5e-4, time: 1.0 };
/// The same holds of a soft body that sways, and its nodes are never quite as still.
const SOFT: Stillness = Stillness { speed: 1e-3, time: 1.0 };
/// Nothing slows a body that touches nothing, so it sleeps only when it does not move at all.
const ALONE: Stillness = Stillness { speed: 0.0, time: 0.5 };

impl World {
    pub(super) fn wake(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        body.quiet_time = 0.0;
        if let Some(island) = body.sleeping_island.take() {
            for &member in island.iter() {
                let member = &mut self.bodies[member];
                (member.sleeping_island, member.quiet_time) = (None, 0.0);
            }
            self.activity_changed = true;
        }
    }

    pub(super) fn wake_all(&mut self, bodies: impl IntoIterator<Item = BodyId>) {
        bodies.into_iter().for_each(|id| self.wake(id));
    }

    /// Wakes the sleepers that hang on something that moves, such as a kinematic body.
    fn wake_linked_bodies(&mut self) {
        fn dragged(
            world: &World,
            ends: impl Iterator<Item = BodyId> + Clone,
            broken: bool,
        ) -> impl Iterator<Item = BodyId> {
            let moves =
                ends.clone().any(|id| world.bodies[id].is_active()) && link_holds(&world.bodies, ends.clone(), broken);
            ends.filter(move |&id| moves && world.bodies[id].is_asleep())
        }
        let on_joints =
            self.joints.iter().flat_map(|(_, joint)| dragged(self, joint.def.bodies.into_iter(), joint.broken));
        let on_ropes = self.ropes.iter().flat_map(|(_, rope)| dragged(self, rope.bodies(), rope.broken));
        let sleepers: Vec<BodyId> = on_joints.chain(on_ropes).collect();
        self.wake_all(sleepers);
    }

    pub(super) fn list_active_bodies(&mut self, duration: f64) {
        if self.activity_changed {
            self.wake_linked_bodies();
            (self.activity_changed, self.joints_changed) = (false, true);
            let Self { bodies, joints, active, awake, working_joints, .. } = self;
            active.clear();
            active.extend(bodies.iter().filter(|(_, body)| body.is_active()).map(|(id, _)| id));
            awake.clear();
            awake.extend(active.iter().filter(|&&id| bodies[id].is_dynamic()));
            let is_awake = |id: BodyId| bodies[id].is_dynamic() && bodies[id].is_active();
            let working = joints.iter().filter(|(_, joint)| {
                joint.def.bodies.into_iter().any(is_awake) && link_holds(bodies, joint.def.bodies, joint.broken)
            });
            working_joints.clear();
            working_joints.extend(working.map(|(id, _)| id));
            self.joint_ends.clear();
            let origin = self.origin();
            self.joint_ends.resize(self.joints.index_limit(), [origin; 2]);
            self.working_joints.iter().for_each(|&id| self.joint_ends[id.index()] = self.joints[id].def.bodies);
            self.collisions.sort_by_activity(&self.active);
            self.collisions.follow(&mut self.bodies, &self.active, duration, |_| {});
        }
    }

    pub(super) fn put_quiet_islands_to_sleep(&mut self) {
        if !self.settings.sleep {
            return;
        }
        let solver = std::mem::take(&mut self.solver);
        for island in solver.islands.islands() {
            if self.time_quietness(island) {
                let members = Arc::new(island.bodies.clone());
                for &id in members.iter() {
                    let body = &mut self.bodies[id];
                    (body.motion.velocity, body.motion.spin) = (DVec3::ZERO, DVec3::ZERO);
                    body.sleeping_island = Some(members.clone());
                    body.soft.iter_mut().for_each(|soft| soft.come_to_rest());
                }
                self.activity_changed = true;
            }
        }
        self.solver = solver;
    }

    /// Advances the island's clocks, and says whether all its bodies have been still for long enough.
    fn time_quietness(&mut self, island: &Island) -> bool {
        let needed = if self.soft_bodies_in(island).next().is_some() {
            SOFT
        } else if island.has_links() {
            MECHANISM
        } else if island.contacts.is_empty() {
            ALONE
        } else {
            HEAP
        };
        let duration = self.settings.step_time;
        let driven = self.is_driven(island);
        let mut quiet = true;
        for &id in &island.bodies {
            let body = &mut self.bodies[id];
            let still = !driven && farthest_travel(body) <= needed.speed * duration;
            body.quiet_time = if still { body.quiet_time + duration as f32 } else { 0.0 };
            quiet &= body.quiet_time >= needed.time;
        }
        quiet
    }

    /// Whether a drive, a winch, a belt or a moving kinematic body keeps the island awake.
    fn is_driven(&self, island: &Island) -> bool {
        let pushes = |id: BodyId| !self.bodies[id].is_dynamic() && self.bodies[id].is_active();
        let mut joints = island.joints.iter().map(|&id| &self.joints[id]);
        let mut ropes = island.ropes.iter().map(|&id| &self.ropes[id]);
        let mut contacts = island.contacts.iter().map(|&index| &self.collisions.contacts[index]);
        joints.any(|joint| joint.is_driving(self.bodies_of(joint)) || joint.def.bodies.into_iter().any(pushes))
            || ropes.any(|rope| rope.is_winding() || rope.bodies().any(pushes))
            || contacts.any(|contact| contact.is_carrying() || contact.bodies.into_iter().any(pushes))
            || self.soft_bodies_in(island).any(|soft| soft.is_carried() || soft.neighbours().any(pushes))
    }

    fn soft_bodies_in<'a>(&'a self, island: &'a Island) -> impl Iterator<Item = &'a super::Soft> {
        island.bodies.iter().filter(|_| !self.soft_bodies.is_empty()).filter_map(|&id| self.bodies[id].soft())
    }
}

/// How far any of the body's points moved in the last step, at most.
fn farthest_travel(body: &Body) -> f64 {
    if let Some(soft) = &body.soft {
        return soft.travel();
    }
    let change = body.last_frame.local_pose(&body.motion.frame);
    let turn =
        if body.last_frame.rotation == body.motion.frame.rotation { 0.0 } else { 2.0 * change.rotation.xyz().length() };
    change.position.length() + turn * body.reach
}
