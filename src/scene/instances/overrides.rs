//! Works out the `without` and the `set` that give an instance's members as they have been edited.

use glam::DQuat;

use super::expansion::{Expansion, overridden};
use super::placing::{place, strip_names};
use crate::geometry::Pose;
use crate::scene::error::PathError;
use crate::scene::model::{Instance, Object, Overrides, Scene};
use crate::scene::reflect::{Value, angles_of, rotation_of};

/// A member that is carried back into its instance's frame is rounded to this, in m.
const GRAIN: f64 = 1e-9;

impl Expansion {
    /// `name` is the one that the instance has in `scene`.
    pub fn edits_in(&self, scene: &Scene, name: &str) -> Result<(Vec<String>, Overrides), PathError> {
        let (prefix, mut instance) = (format!("{name}/"), Instance { name: name.into(), ..self.instance.clone() });
        let mut expected = self.members.clone();
        // Whole instances go first, and then bodies, since each takes others with it that then need no mention.
        let rounds: [fn(&Object) -> bool; 3] =
            [|object| matches!(object, Object::Instance(_)), |object| object.start().is_some(), |_| true];
        for is_due in rounds {
            let gone = expected.values().filter(|member| is_due(member) && !scene.has(member.name()));
            let count = instance.without.len();
            instance.without.extend(gone.map(|member| member.name()[prefix.len()..].to_owned()));
            if instance.without.len() > count {
                expected = Self::new(instance.clone(), self.template.clone())?.members;
            }
        }
        let [base, present] = overridden(&self.template, &instance)?;
        let back = instance.pose().local_pose(&Pose::IDENTITY);
        let inside = |member: &Object| {
            let mut object = member.clone();
            place(&mut object, back, GRAIN);
            strip_names(&mut object, &prefix).map(|()| object)
        };
        for (name, old) in expected.iter() {
            let Some(new) = scene.object(name).filter(|new| *new != &**old) else { continue };
            let inner = &name[prefix.len()..];
            let mut wanted = present.named(inner)?.clone();
            wanted.follow_edit(&inside(old)?, &inside(new)?);
            let original =
                if matches!(wanted, Object::Instance(_)) { &self.template.scene } else { &base }.named(inner)?;
            let [wanted, original] = [&wanted, original].map(|object| with_angles("", object.value()));
            let changes = differences(inner, &wanted, &original).map_err(|path| {
                PathError(format!(
                    "`{prefix}{path}` is set in the instance's own scene, so it can be changed but not unset"
                ))
            })?;
            instance.set.revert(inner);
            instance.set.0.extend(changes);
        }
        Ok((instance.without, instance.set))
    }
}

/// The paths at and below `path` that must be set to make `old` into `new`. TOML cannot say that a key is unset, so the
/// error is the path of one that would have to be.
fn differences(path: &str, new: &Value, old: &Value) -> Result<Vec<(String, Value)>, String> {
    let whole = || vec![(path.to_owned(), without_absent(new))];
    let below = |key: &dyn std::fmt::Display, new, old| differences(&format!("{path}.{key}"), new, old);
    match (new, old) {
        _ if new == old => Ok(Vec::new()),
        (Value::Absent, _) => Err(path.to_owned()),
        (Value::Table(entries), Value::Table(_)) => {
            let parts = entries.iter().map(|(key, value)| below(key, value, old.entry(key)));
            Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
        }
        (Value::List(news), Value::List(olds)) if news.len() == olds.len() && matches!(news[0], Value::Table(_)) => {
            let parts = news.iter().zip(olds).enumerate().map(|(index, (new, old))| below(&index, new, old));
            Ok(parts.collect::<Result<Vec<_>, _>>().map_or_else(|_| whole(), |parts| parts.concat()))
        }
        _ => Ok(whole()),
    }
}

fn without_absent(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(without_absent).collect()),
        Value::Table(entries) => {
            let given = entries.iter().filter(|(_, value)| *value != Value::Absent);
            Value::Table(given.map(|(key, value)| (key.clone(), without_absent(value))).collect())
        }
        other => other.clone(),
    }
}

/// The value of `key` with each rotation as three angles, which people can read, unless those lose precision.
fn with_angles(key: &str, value: Value) -> Value {
    let rotation = value.numbers().map(DQuat::from_array).filter(|_| key.ends_with("rotation"));
    let is_exact = |turn: &DQuat| (rotation_of(angles_of(*turn)) * turn.conjugate()).xyz().length() < 1e-7;
    match (rotation.filter(is_exact), value) {
        (Some(rotation), _) => angles_of(rotation).into(),
        (_, Value::List(items)) => Value::List(items.into_iter().map(|item| with_angles("", item)).collect()),
        (_, Value::Table(entries)) => {
            Value::Table(entries.into_iter().map(|(key, value)| (key.clone(), with_angles(&key, value))).collect())
        }
        (_, other) => other,
    }
}
