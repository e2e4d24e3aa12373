//! Checks a scene's cues by carrying them out, in order of time, on a copy of it.

use std::collections::HashMap;

use crate::scene::edit::drop_pins_on;
use crate::scene::error::{Faults, PathError};
use crate::scene::model::{Cue, Kind, Object, Scene};
use crate::scene::paths::Path;
use crate::scene::reflect::Value;

/// The scene as the cues so far have left it.
struct DryRun {
    scene: Scene,
    /// For each name, the objects that refer to it or once did, so that a removal need not search the scene.
    referrers: HashMap<String, Vec<String>>,
}

pub fn check_cues(scene: &Scene, faults: &mut Faults) {
    let mut order: Vec<usize> = (0..scene.cues.len()).filter(|&index| scene.cues[index].enabled).collect();
    order.sort_by(|&a, &b| scene.cues[a].at.total_cmp(&scene.cues[b].at));
    let mut dry_run = None;
    for index in order {
        faults.under(index, |faults| {
            dry_run.get_or_insert_with(|| DryRun::of(scene)).carry_out(&scene.cues[index], faults)
        });
    }
}

impl DryRun {
    fn of(scene: &Scene) -> Self {
        let mut dry_run = Self { scene: scene.clone(), referrers: HashMap::new() };
        let attached = scene.objects.of_kinds(&Kind::ATTACHED).chain(scene.objects.of_kinds(&[Kind::Coupling]));
        attached.for_each(|object| dry_run.note_references_of(object.name()));
        dry_run
    }

    fn note_references_of(&mut self, name: &str) {
        for reference in self.scene.object(name).into_iter().flat_map(Object::references) {
            self.referrers.entry(reference).or_default().push(name.to_owned());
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
        self.scene.set(&path, value).map(|()| self.note_references_of(path.name))
    }

    fn remove(&mut self, name: &str) -> Result<(), PathError> {
        self.scene.check_removal(name)?;
        for referrer in self.referrers.remove(name).unwrap_or_default() {
            match self.scene.objects.get_mut(&referrer) {
                Some(object) if object.bodies().contains(&name) || object.joints().any(|joint| joint == name) => {
                    self.remove(&referrer)?
                }
                Some(object) => drop_pins_on(name, object),
                None => {}
            }
        }
        self.scene.objects.swap_remove(name);
        Ok(())
    }
}
