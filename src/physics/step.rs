//! One step of the world, in outline. `docs/physics.md` follows the same order.

use super::joint::JointId;
use super::load::BREAKING_TIME;
use super::rope::RopeId;
use super::world::{World, link_holds};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    JointBroke(JointId),
    RopeBroke(RopeId),
}

impl World {
    /// Runs on the current rayon pool. The result does not depend on its number of threads.
    pub fn step(&mut self) -> Vec<Event> {
        self.begin_step();
        // A long step is cut up, so that a low rate costs no accuracy.
        let parts = (self.settings.step_time / BREAKING_TIME - 1e-9).ceil().max(1.0);
        let duration = self.settings.step_time / parts;
        let mut events = Vec::new();
        for _ in 0..parts as usize {
            self.find_contacts(duration);
            self.build_islands();
            self.solve_islands(duration);
            self.collisions.follow(&mut self.bodies, &self.active, duration);
            self.break_overloaded_links(&mut events);
        }
        self.put_quiet_islands_to_sleep();
        events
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
            let touched_sleepers = self.collisions.update_contacts(&self.bodies, updated, duration);
            if touched_sleepers.is_empty() {
                break;
            }
            updated = self.collisions.contacts.len();
            self.wake_all(touched_sleepers);
        }
    }

    fn break_overloaded_links(&mut self, events: &mut Vec<Event>) {
        let first_new = events.len();
        let joints = self.joints.iter().filter(|(_, joint)| !joint.broken && joint.is_overloaded());
        events.extend(joints.map(|(id, _)| Event::JointBroke(id)));
        let ropes = self.ropes.iter().filter(|(_, rope)| !rope.broken && rope.is_overloaded());
        events.extend(ropes.map(|(id, _)| Event::RopeBroke(id)));
        for &event in &events[first_new..] {
            match event {
                Event::JointBroke(id) => {
                    let joint = &mut self.joints[id];
                    joint.broken = true;
                    let def = joint.def.clone();
                    self.hold_apart(&def, false);
                }
                Event::RopeBroke(id) => self.ropes[id].broken = true,
            }
        }
    }
}
