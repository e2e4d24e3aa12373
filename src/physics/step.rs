//! One step of the world, in outline. `docs/physics.md` follows the same order.

use super::body::{Body, BodyId};
use super::joint::{Joint, JointId};

use super::profile::{Phase, Profile};
use super::rope::RopeId;
use super::trigger::{TriggerId, Visit};
use super::world::{World, link_holds};

const MANY_BODIES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    JointBroke(JointId),
    RopeBroke(RopeId),
    /// Its motion was not finite, and it has been stopped.
    Failed(BodyId),
    /// So many bodies overlap around this one that only some of their contacts are kept.
    Crushed(BodyId),
    Entered(TriggerId, Visit),
    Left(TriggerId, Visit),
}

impl World {
    /// Runs on the current rayon pool. The result does not depend on its number of threads.
    /// Returns the time that each phase took.
    pub fn step(&mut self) -> Profile {
        // From a thread outside the pool, every hand-off would put that thread to sleep.
        if self.active.len() > MANY_BODIES && rayon::current_thread_index().is_none() {
            return rayon::scope(|_| self.step());
        }

        let mut profile = Profile::start();
        self.begin_step();
        let duration = self.settings.part_time();
        let parts = (self.settings.step_time / duration).round() as usize;
        for part in 1..=parts {
            self.mark_crushed_soft_bodies();
            self.find_contacts(duration);
            while self.find_soft_touches(duration) {
                self.find_contacts(duration);
            }
            self.events.extend(self.collisions.take_new_crush().map(Event::Crushed));
            profile.finish(Phase::Contacts);
            self.predict_soft_bodies(duration);
            profile.finish(Phase::Soft);
            self.mark_starting_points();
            self.build_islands();
            profile.finish(Phase::Islands);
            self.solve_calm_islands(duration);
            profile.finish(Phase::Solving);
            self.play_out_impacts(duration);
            profile.finish(Phase::Impacts);
            self.finish_soft_bodies(duration);
            profile.finish(Phase::Soft);
            self.move_kinematic_bodies(duration);
            self.update_triggers(duration);
            self.finish_moving(duration, part == parts);
            profile.finish(Phase::Finishing);
        }
        self.put_quiet_islands_to_sleep();
        profile.finish(Phase::Finishing);
        profile
    }

    fn begin_step(&mut self) {
        // Bodies that have just come to rest are still listed, and need this too.
        self.bodies.change_each(&self.active, Body::MOVING_LINES, &|_, body| body.last_frame = body.motion.frame);
        self.collisions.tidy();
        if std::mem::take(&mut self.joints_changed) || self.activity_changed {
            for joint in self.joints.values_mut() {
                joint.meter.restart(link_holds(&self.bodies, joint.def.bodies, joint.broken));
            }
        }
        for rope in self.ropes.values_mut() {
            let holds = link_holds(&self.bodies, rope.bodies(), rope.broken);
            rope.meter.restart(holds);
        }
    }

    /// Waking an island brings its contacts back, and they may reach further sleepers.
    fn find_contacts(&mut self, duration: f64) {
        let mut updated = 0;
        loop {
            self.list_active_bodies(duration);
            self.collisions.find_pairs(&mut self.bodies, updated == 0, duration);
            let mut sleepers = self.collisions.update_contacts(&self.bodies, updated, self.settings.gravity, duration);
            let fresh = updated..self.collisions.contacts.len();
            updated = fresh.end;
            self.alert_bodies_near_impacts(fresh, duration, &mut sleepers);
            if sleepers.is_empty() && self.collisions.contacts.len() == updated {
                break;
            }
            self.wake_all(sleepers);
        }
    }

    fn move_kinematic_bodies(&mut self, duration: f64) {
        if self.active.len() > self.awake.len() {
            for &id in &self.active {
                let body = &mut self.bodies[id];
                if !body.is_dynamic() {
                    body.motion.drift(duration);
                }
            }
        }
    }

    fn finish_moving(&mut self, duration: f64, ends_step: bool) {
        self.alerted.drain(..).for_each(|id| self.bodies[id].alert = 0.0);
        self.collisions.follow(&mut self.bodies, &self.active, duration, |id| self.events.push(Event::Failed(id)));
        self.joints
            .change_each(&self.working_joints, Joint::HOT_LINES, &|_, joint| joint.meter.close(duration, ends_step));
        self.ropes.values_mut().for_each(|rope| rope.meter.close(duration, ends_step));
    }

    pub(super) fn break_joint(&mut self, id: JointId) {
        self.joints[id].broken = true;
        self.hold_apart(&self.joints[id].def.clone(), false);
        self.events.push(Event::JointBroke(id));
    }

    pub(super) fn break_rope(&mut self, id: RopeId) {
        self.ropes[id].broken = true;
        self.events.push(Event::RopeBroke(id));
    }
}
