//! Instances: other scenes, placed inside this one.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use crate::geometry::Pose;
use crate::scene::error::Faults;
use crate::scene::reflect::{Bounds, COORDINATE, Field, Form, Value};

record! {
    pub struct Instance {
        /// Unique in the scene. Its objects are named with it and a slash.
        name: String;
        /// Off, all its objects stay in the scene and do nothing.
        enabled: bool = true;
        /// A file, relative to this one, or else a built-in scene.
        scene: String;
        /// m: Where the origin of that scene goes.
        position: DVec3, in COORDINATE;
        /// °: How that scene is turned, about Z, then X, then Y.
        rotation: DQuat;
        /// The objects of that scene to leave out, with all that hangs on them.
        without: Vec<String>;
        /// Values for paths of that scene, in its own names and its own frame.
        set: Overrides;
    }
}

impl Instance {
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }
}

/// Values by path. They are sorted, so a table is set before any of its keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(pub BTreeMap<String, Value>);

impl Overrides {
    /// Whether `path`, or a part of it, is set.
    pub fn touches(&self, path: &str) -> bool {
        self.0.keys().any(|known| is_within(known, path))
    }

    /// Removes `path` and its parts.
    pub fn revert(&mut self, path: &str) {
        self.0.retain(|known, _| !is_within(known, path));
    }
}

fn is_within(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Field for Overrides {
    fn form(&self) -> Form {
        Form::Any(self.value())
    }

    fn value(&self) -> Value {
        Value::Table(self.0.clone().into_iter().collect())
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        let Value::Table(entries) = value else {
            return faults.expected("a table of paths, as in { \"crate.mass\" = 50 }", value);
        };
        self.0.clear();
        for (path, value) in entries {
            match value {
                // TOML reads a path that is not in quotes as nested tables.
                Value::Table(keys) if !path.contains('.') => {
                    self.0.extend(keys.iter().map(|(key, value)| (format!("{path}.{key}"), value.clone())))
                }
                _ => _ = self.0.insert(path.clone(), value.clone()),
            }
        }
    }
}
