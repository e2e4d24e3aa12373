//! Changes to the document. They may leave it invalid, so each whole edit ends with [`Scene::settle`].

use std::sync::Arc;

use super::error::{Faults, PathError};
use super::field::{ANY, Field};
use super::path::assign_at;
use super::source::Source;
use super::{Form, Kind, Object, Scene, Script, Value};

/// The kinds that a change to another object can make invalid.
const DEPENDENT: [Kind; 8] = [
    Kind::SoftBody,
    Kind::Conveyor,
    Kind::Trigger,
    Kind::Spawner,
    Kind::Script,
    Kind::Control,
    Kind::Crane,
    Kind::Readout,
];

/// A part of a scene that has keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    World,
    View,
    Cues,
    Object(String),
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
                self.object_mut(name).map_or(Ok(()), |object| assign_at(object.field(), &keys, value))
            }
        }
    }

    fn rename(&mut self, old: &str, new: &str) -> Result<(), PathError> {
        if old != new {
            let mut faults = Faults::default();
            self.validate_name(new, &mut faults);
            faults.into_result()?;
            self.apply_renames(&[(old.to_owned(), new.to_owned())].into());
        }
        Ok(())
    }

    pub(crate) fn accepts(&self, object: &Object) -> bool {
        let mut faults = Faults::default();
        self.validate(object, &mut faults);
        faults.found.is_empty()
    }

    pub(crate) fn object_mut(&mut self, name: &str) -> Option<&mut Object> {
        self.objects.get_mut(name).map(Arc::make_mut)
    }

    /// Under its own name or, if that is taken, one like it, which is returned.
    pub(crate) fn add(&mut self, mut object: Object) -> String {
        let name = self.free_name(object.name(), |_| false);
        object.name_mut().clone_from(&name);
        self.objects.insert(Arc::new(object));
        name
    }

    /// Puts the objects in order and checks what has changed since `before`, and all that could depend on it.
    pub(crate) fn settle(&mut self, before: &Self) -> Result<(), PathError> {
        self.objects.sort_by_kind();
        let origin = Source { name: "scene".into(), text: Arc::default(), folder: self.folder.clone(), path: None };
        let doubtful = self.objects.changed_or_of_kinds(&before.objects, &DEPENDENT);
        for &(ref object, is_new) in &doubtful {
            let (name, mut faults) = (object.name(), Faults::default());
            if is_new {
                // Assigning an object to itself tries each key's bounds.
                (**object).clone().field().assign(&object.value(), &ANY, &mut faults);
                if !before.has(name) {
                    Self::default().validate_name(name, &mut faults);
                }
            }
            self.validate(object, &mut faults);
            if let (Object::Script(script), true) = (&**object, is_new) {
                self.load_code(script, &Source { name: name.to_owned(), ..origin.clone() }, 1, &mut faults);
            }
            faults
                .into_result()
                .map_err(|error| if is_new { error } else { PathError(format!("{name} would break: {error}")) })?;
        }
        self.check_crowding(before, doubtful.iter().filter(|(_, is_new)| *is_new).map(|(object, _)| &**object))?;
        let mut faults = Faults::default();
        self.validate_view(&mut faults);
        self.validate_cues(&mut faults);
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
}

impl Object {
    /// Makes on this object the changes that lead from `old` to `new`, and leaves its other keys as they are.
    pub(crate) fn follow_edit(&mut self, old: &Self, new: &Self) {
        if let Some(changes) = new.value().changes_from(&old.value()) {
            self.field().assign(&changes, &ANY, &mut Faults::default());
        }
    }
}
