//! Checks a scene's cues by carrying them out, in order of time, on a copy of it.

use std::collections::HashMap;

use super::error::{Faults, PathError};
use super::{Cue, Path, Scene, Value};

struct Rehearsal {
    scene: Scene,
    /// By body, all that hangs on it or once did, so that a removal need not search the scene.
    hangers: HashMap<String, Vec<String>>,
}

impl Scene {
    pub(super) fn validate_cues(&self, faults: &mut Faults) {
        let mut order: Vec<usize> = (0..self.cues.len()).filter(|&index| self.cues[index].enabled).collect();
        order.sort_by(|&a, &b| self.cues[a].at.total_cmp(&self.cues[b].at));
        let mut rehearsal = None;
        for index in order {
            faults.under(index, |faults| {
                rehearsal.get_or_insert_with(|| Rehearsal::of(self)).carry_out(&self.cues[index], faults)
            });
        }
    }
}

impl Rehearsal {
    fn of(scene: &Scene) -> Self {
        let mut rehearsal = Self { scene: scene.clone(), hangers: HashMap::new() };
        scene.objects.keys().for_each(|name| rehearsal.note_bodies_of(name));
        rehearsal
    }

    fn note_bodies_of(&mut self, name: &str) {
        for body in self.scene.object(name).into_iter().flat_map(|object| object.bodies()) {
            self.hangers.entry(body.to_owned()).or_default().push(name.to_owned());
        }
    }

    fn carry_out(&mut self, cue: &Cue, faults: &mut Faults) {
        match (&cue.set, &cue.to, &cue.remove) {
            (None, Value::Absent, Some(name)) => faults.report_failure("remove", self.remove(name)),
            (Some(_), Value::Absent, None) => faults.report_at("set", "a cue that sets a path needs a value in `to`"),
            (Some(path), value, None) => faults.report_failure("set", self.set(path, value)),
            _ => faults.report("a cue has either `set` and `to`, or `remove`"),
        }
    }

    fn set(&mut self, path: &str, value: &Value) -> Result<(), PathError> {
        let path = Path::parse(path)?;
        self.scene.set(&path, value).map(|()| self.note_bodies_of(path.name))
    }

    fn remove(&mut self, name: &str) -> Result<(), PathError> {
        self.scene.check_removal(name)?;
        for hanger in self.hangers.remove(name).unwrap_or_default() {
            if self.scene.object(&hanger).is_some_and(|object| object.bodies().contains(&name)) {
                self.scene.objects.swap_remove(&hanger);
            }
        }
        self.scene.objects.swap_remove(name);
        Ok(())
    }
}
