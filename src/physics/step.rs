//! One step of the world, in outline. `docs/physics.md` follows the same order.

use super::joint::JointId;

use super::profile::{Phase, Profile};
use super::rope::RopeId;
use super::trigger::{TriggerId, Visit};
use super::world::{World, link_holds};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    JointBroke(JointId),
    RopeBroke(RopeId),
    Entered(TriggerId, Visit),
    Left(TriggerId, Visit),
}

impl World {
    /// Runs on the current rayon pool. The result does not depend on its number of threads.
    /// Returns the time that each phase took.
    pub fn step(&mut self) -> Profile {
        let mut profile = Profile::start();
        self.begin_step();
        let duration = self.settings.part_time();
        for _ in 0..(self.settings.step_time / duration).round() as usize {
            self.find_contacts(duration);
            while self.find_soft_touches(duration) {
                self.find_contacts(duration);
            }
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
            self.finish_moving(duration);
            profile.finish(Phase::Finishing);
        }
        self.put_quiet_islands_to_sleep();
        profile.finish(Phase::Finishing);
        profile
    }

    fn begin_step(&mut self) {
        // Bodies that have just come to rest are still listed, and need this too.
        for &id in &self.active {
            if let Some(body) = self.bodies.get_mut(id) {
                body.last_frame = body.motion.frame;
            }
        }
        for joint in self.joints.values_mut() {
            joint.meter.begin_step(link_holds(&self.bodies, joint.def.bodies, joint.broken));
        }
        for rope in self.ropes.values_mut() {
            let holds = link_holds(&self.bodies, rope.bodies(), rope.broken);
            rope.meter.begin_step(holds);
        }
    }

    /// Waking an island brings its contacts back, and they may reach further sleepers.
    fn find_contacts(&mut self, duration: f64) {
        self.list_active_bodies(duration);
        self.wake_linked_bodies();
        let mut updated = 0;
        loop {
            self.list_active_bodies(duration);
            self.collisions.find_pairs(&self.bodies);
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
        for &id in &self.active {
            let body = &mut self.bodies[id];
            if !body.is_dynamic() {
                body.motion.drift(duration);
            }
        }
    }

    fn finish_moving(&mut self, duration: f64) {
        for &id in &self.active {
            let body = &mut self.bodies[id];
            body.alert = 0.0;
            body.waypoints.clear();
        }
        self.collisions.follow(&mut self.bodies, &self.active, duration);
        self.joints.values_mut().for_each(|joint| joint.meter.close(duration));
        self.ropes.values_mut().for_each(|rope| rope.meter.close(duration));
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
