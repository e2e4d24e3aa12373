//! Translates between the names that a script with a `prefix` uses, and the scene's.

use super::call::{Call, Reply};
use crate::scene::{Script, Value, references_in};

/// It holds a script with no key but `prefix`, or `None` if there is nothing to translate.
pub struct Naming(Option<Script>);

impl Naming {
    pub fn of(script: &Script) -> Self {
        Self((!script.prefix.is_empty()).then(|| Script { prefix: script.prefix.clone(), ..Script::default() }))
    }

    pub fn in_own_names(&self, mut call: Call) -> Call {
        if let (Some(script), Call::Trigger(crossing)) = (&self.0, &mut call) {
            crossing.names.iter_mut().chain(&mut crossing.carrier).for_each(|name| *name = script.own_name(name));
        }
        call
    }

    /// Puts a script's request to `scene` in the scene's names, and gives the reply in the script's.
    pub fn ask(&self, request: &str, arguments: &[Value], mut scene: impl FnMut(&str, &[Value]) -> Reply) -> Reply {
        let Some(script) = self.0.as_ref().filter(|_| !["log", "show"].contains(&request)) else {
            return scene(request, arguments);
        };
        let (mut arguments, mut path) = (arguments.to_vec(), String::new());
        if let [Value::Text(first), rest @ ..] = &mut arguments[..] {
            path = script.scene_name(first);
            first.clone_from(&path);
            let held = rest.first_mut().map(|value| names_in(&path, value)).unwrap_or_default();
            held.into_iter().for_each(|name| *name = script.scene_name(name));
        }
        let mut reply = scene(request, &arguments)?;
        let path = if request == "spawn" { ".name" } else { &path };
        names_in(path, &mut reply).into_iter().for_each(|name| *name = script.own_name(name));
        Ok(reply)
    }
}

/// The names in the value of `path`: an object's own, and those that it refers to.
fn names_in<'a>(path: &str, value: &'a mut Value) -> Vec<&'a mut String> {
    match value {
        Value::Table(entries) => {
            entries.iter_mut().flat_map(|(key, value)| names_in(&format!(".{key}"), value)).collect()
        }
        _ if !path.ends_with(".name") => references_in(path, value),
        Value::Text(name) => vec![name],
        _ => Vec::new(),
    }
}
