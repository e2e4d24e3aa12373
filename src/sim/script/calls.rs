//! What a script can ask of the scene.

use glam::DVec3;

use crate::geometry::Ray;
use crate::scene::{Channel, Field, PathError, Value, shortened};
use crate::sim::{Happening, Sim};

/// Characters in the line that a script puts on screen.
const LONGEST_LINE: usize = 200;
/// No part of an impulse or a position may be larger.
const LARGEST: f64 = 1e12;

impl Sim {
    pub(super) fn answer_script(
        &mut self,
        script: &str,
        request: &str,
        arguments: &[Value],
    ) -> Result<Value, PathError> {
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
            "exists" => return Ok(self.live.has(text(0)?).into()),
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
            "log" => self.note(Happening::Log { text: text(0)?.clone() }),
            "impulse" => {
                self.live.named(text(0)?)?;
                let id = self.find_body(text(0)?).ok_or_else(|| wrong(0, "a body"))?;
                self.world.push(id, vector(1)?, is_given(2).then(|| vector(2)).transpose()?);
            }
            "show" => {
                let line = shortened(text(0)?, LONGEST_LINE);
                self.scripts.entry(script.to_owned()).and_modify(|running| running.shown = line);
            }
            "listen" => {
                let name = text(0)?;
                if !self.live.has(name) {
                    self.live.named(name)?;
                }
                let running = self.scripts.get_mut(script).filter(|running| !running.listening.contains(name));
                running.into_iter().for_each(|running| running.listening.push(name.clone()));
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
