//! Edits of the document. They may leave it invalid, so each whole edit ends with [`Scene::validate_edit`].

use std::collections::HashSet;
use std::sync::Arc;

use super::references::{Renames, follow, head};
use crate::scene::check::{Validator, check_cues};
use crate::scene::error::{Faults, PathError};
use crate::scene::format::load_script;
use crate::scene::model::{Cue, Kind, Object, Scene, Script};
use crate::scene::paths::{Path, WORLD, assign_at};
use crate::scene::reflect::{Field, Form, Value};

/// The kinds that a change to another object can make invalid.
const DEPENDENT: [Kind; 9] = [
    Kind::SoftBody,
    Kind::Coupling,
    Kind::Conveyor,
    Kind::Trigger,
    Kind::Spawner,
    Kind::Script,
    Kind::Control,
    Kind::Crane,
    Kind::Readout,
];

/// A part of a scene that the inspector can show and edit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    World,
    View,
    Cues,
    Object(String),
}

impl Subject {
    /// What a path starts with, and the rest of it.
    pub fn and_keys_of(path: &str) -> Result<(Self, &str), PathError> {
        let (name, keys) = Path::split(path)?;
        Ok((if name == WORLD { Self::World } else { Self::Object(name.into()) }, keys))
    }
}

impl Scene {
    pub(crate) fn form(&self, subject: &Subject) -> Option<Form> {
        match subject {
            Subject::World => Some(self.world.form()),
            Subject::View => Some(self.view.form()),
            Subject::Cues => Some(self.cues.to_vec().form()),
            Subject::Object(name) => self.object(name).map(Object::form),
        }
    }

    pub(crate) fn value(&self, subject: &Subject) -> Value {
        match subject {
            Subject::World => self.world.value(),
            Subject::View => self.view.value(),
            Subject::Cues => self.cues.to_vec().value(),
            Subject::Object(name) => self.object(name).map_or(Value::Absent, Object::value),
        }
    }

    /// Sets the value at `keys`, which are joined by dots and may be none. A new `name` is a rename.
    pub(crate) fn assign(&mut self, subject: &Subject, keys: &str, value: &Value) -> Result<(), PathError> {
        let keys: Vec<&str> = keys.split('.').filter(|key| !key.is_empty()).collect();
        match (subject, value) {
            (Subject::World, _) => assign_at(&mut self.world, &keys, value),
            (Subject::View, _) => assign_at(&mut self.view, &keys, value),
            (Subject::Cues, _) => {
                let mut cues = self.cues.to_vec();
                assign_at(&mut cues, &keys, value).map(|()| self.cues = cues.into())
            }
            (Subject::Object(old), Value::Text(new)) if keys == ["name"] => self.rename(old, new),
            (Subject::Object(name), _) => {
                self.named(name)?;
                self.object_mut(name).map_or(Ok(()), |object| assign_at(object.record_mut(), &keys, value))
            }
        }
    }

    /// A copy that starts with these values at these paths. They are checked together, so their order does not matter.
    pub(crate) fn with_changes(&self, changes: &[(String, Value)]) -> Result<Self, PathError> {
        let mut scene = self.clone();
        for (path, value) in changes {
            let (subject, keys) = Subject::and_keys_of(path)?;
            scene.assign(&subject, keys, value).map_err(|error| PathError(format!("{path}: {error}")))?;
        }
        let paths = Vec::from_iter(changes.iter().map(|(path, _)| path.as_str())).join(", ");
        scene.validate_edit(self).map(|()| scene).map_err(|error| PathError(format!("{paths}: {error}")))
    }

    fn rename(&mut self, old: &str, new: &str) -> Result<(), PathError> {
        if old != new {
            if let Some((holder, _)) = self.holder_of(old) {
                let cause =
                    format!("it is named by the scene of `{}`; rename it there, or unpack that instance", holder.name);
                return Err(PathError(cause));
            }
            let mut faults = Faults::default();
            Validator::new(self).check_name(new, &mut faults);
            faults.into_result()?;
            if let Some(cause) = self.stray_name(new) {
                return Err(PathError(cause));
            } else if self.instance(old).is_some() && self.has_names_under(new) {
                return Err(PathError(format!(
                    "other names start with `{new}/`, which an instance needs for its objects"
                )));
            }
            self.apply_renames(&[(old.to_owned(), new.to_owned())].into());
        }
        Ok(())
    }

    /// Whether the object would be valid in this scene.
    pub(crate) fn accepts(&self, object: &Object) -> bool {
        Validator::new(self).accepts(object)
    }

    pub(crate) fn object_mut(&mut self, name: &str) -> Option<&mut Object> {
        self.objects.get_mut(name).map(Arc::make_mut)
    }

    /// Adds an object under its own name or, if that is taken, under a numbered one. Returns the name used.
    pub(crate) fn add(&mut self, mut object: Object) -> String {
        let name = self.free_name(object.name(), |_| false);
        object.name_mut().clone_from(&name);
        self.objects.insert(Arc::new(object));
        name
    }

    /// Ends an edit. It sorts the objects, and checks those changed since `before` and all that could depend on them.
    pub(crate) fn validate_edit(&mut self, before: &Self) -> Result<(), PathError> {
        self.settle_instances()?;
        self.objects.sort_by_kind();
        let to_check = self.objects.changed_or_of_kinds(&before.objects, &DEPENDENT);
        for &(ref object, is_new) in &to_check {
            let (name, mut faults) = (object.name(), Faults::default());
            let remarks = self.load_assets(object, self.folder.clone().as_deref());
            remarks.into_iter().filter(|remark| remark.is_failure).for_each(|remark| faults.report(remark.text));
            let validator = Validator::new(self);
            if is_new {
                validator.check_new(object, &mut faults)
            } else {
                validator.check(object, &mut faults)
            }
            if let (Object::Script(script), true) = (&**object, is_new && !self.is_member(name)) {
                load_script(&mut self.code, script, self.folder.as_deref(), (name, 1), &mut faults);
            }
            faults
                .into_result()
                .map_err(|error| if is_new { error } else { PathError(format!("{name} would break: {error}")) })?;
        }
        let changed = to_check.iter().filter(|(_, is_new)| *is_new).map(|(object, _)| &**object);
        self.crowding = before.crowding.after_edit(&self.objects, changed)?;
        let mut faults = Faults::default();
        Validator::new(self).check_view(&mut faults);
        check_cues(self, &mut faults);
        faults.into_result()
    }

    /// Turns the `file` of each script that is `chosen` into a `source` with the same text.
    pub(crate) fn embed_scripts(&mut self, chosen: impl Fn(&Script) -> bool) {
        let scripts: Vec<Script> =
            self.scripts().filter(|script| script.file.is_some() && chosen(script)).cloned().collect();
        for script in scripts {
            let source = Some(self.code_of(&script).text.to_string());
            self.objects.insert(Arc::new(Object::Script(Script { file: None, source, ..script })));
        }
    }

    /// Changes the names and every reference to them, and checks nothing. An instance's members follow it.
    pub(crate) fn apply_renames(&mut self, renames: &Renames) {
        let members = renames.iter().flat_map(|(old, new)| {
            self.members_of(old).map(move |member| (member.clone(), format!("{new}{}", &member[old.len()..])))
        });
        let renames: &Renames = &members.chain(renames.clone()).collect();
        self.expansions.rename(renames);
        let objects = self.objects.values().map(|object| object.renamed(renames));
        self.objects = objects.map(Arc::new).collect();
        self.code.rename(|name| renames.get(name).cloned());
        let carriers = self.view.cameras.iter_mut().map(|camera| &mut camera.body);
        self.view.follow.iter_mut().chain(carriers).chain(&mut self.view.plots).for_each(|name| follow(name, renames));
        Arc::make_mut(&mut self.cues)
            .iter_mut()
            .flat_map(Cue::references_mut)
            .for_each(|reference| follow(reference, renames));
    }

    /// The old and the new name, if `new` has an object in the same place as this scene, changed only in its name.
    pub(crate) fn rename_to(&self, new: &Self) -> Option<(String, String)> {
        if self.objects.shares_names_with(&new.objects) {
            return None;
        }
        let ((old_name, before), (new_name, after)) =
            self.objects.iter().zip(new.objects.iter()).find(|(a, b)| a.0 != b.0)?;
        let names = (old_name.clone(), new_name.clone());
        (!new.has(old_name)
            && !self.has(new_name)
            && self.instance(old_name).is_none()
            && before.renamed(&[names.clone()].into()) == **after)
            .then_some(names)
    }

    /// Deletes objects, then those that cannot exist without them, and then every reference to any of these.
    pub(crate) fn delete(&mut self, names: impl IntoIterator<Item = String>) {
        let names: Vec<String> = names.into_iter().collect();
        let mut gone: HashSet<String> = self.with_members(&names).cloned().collect();
        self.expansions.retain(|name| !gone.contains(name));
        loop {
            let mut lost = Vec::new();
            let left = self.objects.iter().filter_map(|(name, object)| {
                let left = object.without(&gone);
                lost.extend(left.is_none().then(|| name.clone()));
                left.map(Arc::new)
            });
            self.objects = left.collect();
            if lost.is_empty() {
                break;
            }
            gone.extend(lost);
        }
        self.code.retain(|name| !gone.contains(name));
        self.view.follow.take_if(|name| gone.contains(name));
        self.view.cameras.retain(|camera| !gone.contains(&camera.body));
        self.view.plots.retain(|path| !gone.contains(head(path)));
        let cues = self
            .cues
            .iter()
            .filter(|&cue| !cue.clone().references_mut().any(|reference| gone.contains(head(reference))));
        self.cues = cues.cloned().collect();
    }

    /// Whether any name starts with `name` and a slash, which keeps an instance from taking it.
    pub(super) fn has_names_under(&self, name: &str) -> bool {
        self.objects.keys().any(|known| known.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')))
    }

    /// `wanted` if it is free, or else the first of `wanted_2`, `wanted_3`, … that is neither in use nor `reserved`.
    /// A name from inside an instance loses its slashes.
    pub(crate) fn free_name(&self, wanted: &str, reserved: impl Fn(&str) -> bool) -> String {
        let wanted = &*if self.is_member(wanted) { wanted.replace('/', "_") } else { wanted.to_owned() };
        let stem = wanted
            .rsplit_once('_')
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(wanted, |(stem, _)| stem);
        let mut candidates = [wanted.to_owned()].into_iter().chain((2_u64..).map(|number| format!("{stem}_{number}")));
        candidates.find(|name| !self.has(name) && !reserved(name)).expect("the numbers never run out")
    }
}
