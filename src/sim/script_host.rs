//! Calls the scene's scripts and its triggers' actions, and answers what scripts ask of the scene.

use glam::DVec3;

use super::Sim;
use super::event::EventKind;
use super::systems::Call;
use crate::geometry::Ray;
use crate::scene::{Channel, Field, Object, PathError, Value, shortened};

/// A handler that removes a body causes further exits from triggers. After this many rounds they wait for the next
/// step.
const MAX_ROUNDS: usize = 4;
/// The most characters in the line that a script puts on screen.
const LONGEST_LINE: usize = 200;
/// The greatest length of an impulse or a position that a script may give.
const LARGEST: f64 = 1e12;

impl Sim {
    /// Starts the scripts that are new, and then calls each one's `on_step`.
    pub(super) fn run_scripts(&mut self) {
        let names = self.systems.scripts.names();
        names.iter().for_each(|name| self.call_script(name, Call::Begin));
        names.iter().for_each(|name| self.call_script(name, Call::Step(self.clock.step_time())));
    }

    pub(super) fn run_trigger_handlers(&mut self) {
        for _ in 0..MAX_ROUNDS {
            for crossing in self.systems.triggers.take_crossings() {
                for name in self.systems.scripts.listeners_to(&crossing) {
                    self.call_script(&name, Call::Trigger(Box::new(crossing.clone())));
                }
                self.run_trigger_actions(&crossing.names, crossing.is_entry);
            }
        }
    }

    /// They come after the scripts, which can then still read a visitor that is removed.
    fn run_trigger_actions(&mut self, [trigger, visitor]: &[String; 2], is_entry: bool) {
        let Some(Object::Trigger(own)) = self.scenes.live().object(trigger) else { return };
        for action in if is_entry { &own.on_enter } else { &own.on_exit }.clone() {
            let outcome = action.set.map_or(Ok(()), |path| self.assign(&path, action.to));
            let removes = action.remove_visitor && self.scenes.live().has(visitor);
            if let Err(error) = outcome.and(if removes { self.remove(visitor) } else { Ok(()) }) {
                self.log.add_line(&self.clock, format!("an action of {trigger} did nothing: {error}"));
            }
        }
    }

    fn call_script(&mut self, name: &str, call: Call) {
        let Some(pending) = self.systems.scripts.start_call(name, call) else { return };
        let mut copies = Vec::new();
        let outcome = pending.run(|request, arguments| {
            let reply = self.answer_script(name, request, arguments).map_err(|error| error.to_string());
            if let ("spawn", Ok(Value::Text(copy))) = (request, &reply) {
                copies.push(copy.clone());
            }
            reply
        });
        if let Err(text) = self.systems.scripts.finish_call(name, outcome) {
            self.log.add(&self.clock, EventKind::ScriptError { name: name.to_owned(), text });
            // A runaway loop would otherwise leave thousands of bodies in one place.
            copies.iter().rev().for_each(|copy| _ = self.remove(copy));
        }
    }

    fn answer_script(&mut self, script: &str, request: &str, arguments: &[Value]) -> Result<Value, PathError> {
        let argument = |index: usize| arguments.get(index).unwrap_or(&Value::Absent);
        let wrong = |index: usize, wanted: &str| {
            PathError(format!(
                "argument {} of `{request}` must be {wanted}, not {}",
                index + 1,
                shortened(&argument(index).to_string(), 60)
            ))
        };
        let text =
            |index: usize| if let Value::Text(text) = argument(index) { Ok(text) } else { Err(wrong(index, "text")) };
        let vector = |index: usize| {
            let vector = argument(index).numbers().map(DVec3::from).filter(|vector| vector.length() <= LARGEST);
            vector.ok_or_else(|| wrong(index, "three numbers, as in {0, 1, 0}"))
        };
        let is_given = |index: usize| *argument(index) != Value::Absent;
        match request {
            "time" => return Ok(self.time().into()),
            "get" => return self.get(text(0)?),
            "exists" => return Ok(self.scenes.live().has(text(0)?).into()),
            "spawn" => {
                let changes = match argument(1) {
                    Value::Table(_) => argument(1).clone(),
                    Value::List(items) if !items.is_empty() => Value::table([("position", argument(1).clone())]),
                    Value::Absent | Value::List(_) => Value::Table(Vec::new()),
                    _ => return Err(wrong(1, "a position or a table of keys")),
                };
                return self.spawn(text(0)?, &changes).map(Value::Text);
            }
            "raycast" => {
                let channel = if is_given(2) { Channel::from_word(text(2)?) } else { Some(Channel::Visibility) };
                return Ok(self.first_hit(vector(0)?, vector(1)?, channel.ok_or_else(|| wrong(2, "a channel"))?));
            }
            "set" => self.assign(text(0)?, argument(1).clone())?,
            "remove" => self.remove(text(0)?)?,
            "log" => self.log.add_line(&self.clock, text(0)?.clone()),
            "impulse" => {
                self.scenes.live().named(text(0)?)?;
                let id = self.find_body(text(0)?).ok_or_else(|| wrong(0, "a body"))?;
                self.world.apply_impulse(id, vector(1)?, is_given(2).then(|| vector(2)).transpose()?);
            }
            "show" => self.systems.scripts.show(script, shortened(text(0)?, LONGEST_LINE)),
            "listen" => {
                let name = text(0)?;
                if !self.scenes.live().has(name) {
                    self.scenes.live().named(name)?;
                }
                self.systems.scripts.listen(script, name);
            }
            _ => return Err(PathError(format!("there is no request `{request}`"))),
        }
        Ok(Value::Absent)
    }

    fn first_hit(&self, from: DVec3, to: DVec3, channel: Channel) -> Value {
        let Some(ray) = (to - from).try_normalize().map(|direction| Ray { origin: from, direction }) else {
            return Value::Absent;
        };
        self.world.cast_ray(&ray, from.distance(to), channel.bit(), |_| true).map_or(Value::Absent, |(id, hit)| {
            let entries = [
                ("name", self.name_of(id).into()),
                ("distance", hit.distance.into()),
                ("position", ray.at(hit.distance).value()),
                ("normal", hit.normal.value()),
            ];
            Value::table(entries)
        })
    }
}
