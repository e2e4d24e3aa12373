//! One step of a running scene.

use super::Sim;
use super::event::EventKind;
use super::readings::Reader;
use super::registry::Handle;
use super::systems::Systems;
use crate::physics::{self, BodyId, Profile};
use crate::scene::{BodyKind, Object, Value};

impl Sim {
    /// As [`Self::step`], and returns how long each phase of the physics took.
    pub(crate) fn profiled_step(&mut self) -> Profile {
        #[cfg(test)]
        drop(self.gate.lock());
        self.log.drop_old_events();
        self.run_cues();
        self.run_controls();
        self.run_scripts();
        self.run_spawners();

        let profile = self.pipeline.step(&mut self.world);

        let events = self.world.take_events();
        if events.iter().any(|event| matches!(event, physics::Event::JointBroke(_))) {
            self.systems.cranes.forget_parts();
        }
        self.systems.belts.advance(self.clock.step_time());
        self.systems.air_travel += self.world.settings().wind * self.clock.step_time();
        self.measure_cranes(self.clock.step_time());
        self.report(events);
        self.run_trigger_handlers();
        let Self { scenes, world, registry, systems, clock, log, .. } = self;
        systems.trails.advance(scenes.live(), world, registry, clock.end_of_step(), &mut |event| log.add(clock, event));
        clock.tick();
        profile
    }

    fn run_cues(&mut self) {
        let (due, cues) = (self.systems.cues.advance(&self.clock), self.scenes.live().cues.clone());
        for cue in cues.iter().filter(|cue| cue.enabled && due.contains(&cue.at)) {
            let outcome = match (&cue.set, &cue.remove) {
                (Some(path), _) => self.assign(path, cue.to.clone()),
                (None, name) => self.remove(name.as_deref().unwrap_or_default()),
            };
            if let Err(error) = outcome {
                self.log.add_line(&self.clock, format!("the cue at {} s did nothing: {error}", cue.at));
            }
        }
    }

    /// Cranes act on the controls twice: on their inputs before the ramps, and on their outputs after them.
    fn run_controls(&mut self) {
        let Self { scenes, world, registry, systems, clock, log, .. } = self;
        let (scene, Systems { controls, cranes, belts, spawners, triggers, .. }) = (scenes.live(), systems);
        controls.bind(scene);
        cranes.filter_inputs(controls, scene, world, registry, clock);
        let reader = Reader { scene, world, registry, belts, spawners, cranes, triggers };
        controls.advance(scene, clock.step_time(), |controls, feedback| reader.feedback(controls, feedback));
        cranes.trim_outputs(controls);
        let mut given = Vec::new();
        let mut name_for = |word: &str| {
            let unused = (1..)
                .map(|number| format!("{word}_{number}"))
                .find(|name| !scenes.is_name_taken(name) && !given.contains(name));
            given.push_mut(unused.unwrap_or_default()).clone()
        };
        if controls.toggle_latches(scene, (world, registry), &mut name_for, &mut |event| log.add(clock, event)) {
            cranes.forget_parts();
        }
        (0..controls.outputs().count()).for_each(|output| self.write_output(output));
        self.change_gear();
    }

    /// Sets the key that one output of the controls drives, if its value has changed.
    fn write_output(&mut self, output: usize) {
        let Some(write) = self.systems.controls.take_write(output) else { return };
        let is_done =
            write.key.as_ref().is_some_and(|key| self.assign_number(key, write.value) || write.is_error_logged);
        if is_done {
            return;
        }
        // The path is needed to give an unset key its first value, and to word a refusal.
        match self.assign(&write.path, write.value.into()) {
            Ok(()) => self.systems.controls.rebind_output(output, self.scenes.live()),
            Err(error) if !write.is_error_logged => {
                self.systems.controls.mute(&write);
                self.log.add_line(&self.clock, format!("a control could not set {}: {error}", write.path));
            }
            Err(_) => {}
        }
    }

    fn run_spawners(&mut self) {
        let duration = self.clock.step_time();
        for index in 0..self.systems.spawners.spawner_count() {
            let emission = self.systems.spawners.next_emission(index, self.scenes.live(), duration);
            // If the place is taken, the same copy is tried again in the next step.
            let emission = emission.filter(|emission| {
                self.registry.body(emission.original()).is_some_and(|id| self.world.has_room_for(id, emission.pose()))
            });
            if let Some(emission) = emission {
                let copy = self.spawn(emission.original(), &emission.changes());
                if let Err(error) = &copy {
                    self.log.add_line(&self.clock, format!("{} made nothing: {error}", emission.spawner()));
                }
                self.systems.spawners.finish_emission(emission, copy.ok());
            }
            self.systems.spawners.count_down(index, duration);
        }
    }

    /// `elapsed` is the time since the last measurement, in s.
    pub(super) fn measure_cranes(&mut self, elapsed: f64) {
        self.systems.cranes.measure(self.scenes.live(), &self.world, &self.registry, elapsed);
    }

    /// Logs the physics core's events under the names of their objects.
    pub(super) fn report(&mut self, events: Vec<physics::Event>) {
        for event in events {
            let broken = |handle| self.registry.name(handle).map(|name| EventKind::Break { name: name.to_owned() });
            let kind = match event {
                physics::Event::JointBroke(id) => broken(Handle::Joint(id)),
                physics::Event::RopeBroke(id) => broken(Handle::Rope(id)),
                physics::Event::RopePierces(rope, body) => self.registry.name(Handle::Rope(rope)).map(|rope| {
                    let body = self.registry.body_name(body);
                    let text = format!(
                        "{rope} starts through {body}, and will not touch it until they part; give it a route round"
                    );
                    EventKind::Inaccuracy { text }
                }),
                physics::Event::RopeOverwound(rope) => {
                    self.registry.name(Handle::Rope(rope)).map(|rope| EventKind::Inaccuracy {
                        text: format!("{rope} is wound or tangled too many times, and may now cut into what it meets"),
                    })
                }
                physics::Event::RopeStretched { rope, excess } => {
                    let (name, millimetres) =
                        (self.registry.name(Handle::Rope(rope)).unwrap_or_default(), 1e3 * excess);
                    let text = format!(
                        "{name} cannot be kept to its length, and is about {millimetres:.0} mm too long. Give it some \
                         slack or, if it is pinched, a mass_per_length"
                    );
                    Some(EventKind::Inaccuracy { text })
                }
                physics::Event::Failed(id) => self.freeze(id),
                physics::Event::Crushed(id) => {
                    let name = self.registry.body_name(id);
                    let text = format!(
                        "too many bodies overlap around {name}, so only some of their contacts count until they part"
                    );
                    Some(EventKind::Inaccuracy { text })
                }
                physics::Event::Unresolved { body, overlap } => {
                    let (name, millimetres) = (self.registry.body_name(body), 1e3 * overlap);
                    let text = format!(
                        "too many bodies rest on each other to keep them rigid: {name} overlaps its neighbour by about \
                         {millimetres:.1} mm. Raise world.rate, bring the masses closer together, or use fewer bodies"
                    );
                    Some(EventKind::Inaccuracy { text })
                }
                physics::Event::Stretched { joint, gap } => {
                    let (name, millimetres) = (self.registry.name(Handle::Joint(joint)).unwrap_or_default(), 1e3 * gap);
                    let text = format!(
                        "too many joints carry too much to keep them closed: {name} is open by about \
                         {millimetres:.1} mm. Raise world.rate, bring the masses closer together, or use fewer joints"
                    );
                    Some(EventKind::Inaccuracy { text })
                }
                physics::Event::TurnsTooFast { body, angular_speed } => {
                    let (name, rpm) = (self.registry.body_name(body), angular_speed.to_degrees() / 6.0);
                    let text = format!(
                        "{name} turns too fast for its contacts, at {rpm:.0} rpm: it may hit what it does not touch, or \
                         pass through what it does. Raise world.rate"
                    );
                    Some(EventKind::Inaccuracy { text })
                }
                physics::Event::Entered(trigger, visit) | physics::Event::Left(trigger, visit) => {
                    let is_entry = matches!(event, physics::Event::Entered(..));
                    self.systems.triggers.add_crossing(trigger, visit, is_entry, &self.registry, &self.visuals)
                }
            };
            kind.into_iter().for_each(|kind| self.log.add(&self.clock, kind));
        }
    }

    /// Stops a body whose motion is no longer finite: a rigid one becomes static, and a soft one is switched off.
    fn freeze(&mut self, id: BodyId) -> Option<EventKind> {
        let name = self.registry.body_name(id).to_owned();
        let (key, value) = match self.scenes.live().object(&name)? {
            Object::Body(body) if body.kind == BodyKind::Dynamic => ("kind", Value::from("static")),
            Object::SoftBody(soft) if soft.enabled => ("enabled", false.into()),
            _ => return None,
        };
        _ = self.assign(&format!("{name}.{key}"), value);
        Some(EventKind::Log { text: format!("{name} is frozen, because its motion was no longer finite") })
    }
}
