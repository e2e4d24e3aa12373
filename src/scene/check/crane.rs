//! The rules for a crane: each of its parts exists and is of the right kind, and the hook hangs in the rope.

use crate::scene::error::{Faults, unknown};
use crate::scene::model::{Crane, MAX_SUPPORTS, Object, Scene};

pub fn check_crane(scene: &Scene, crane: &Crane, faults: &mut Faults) {
    let mut check = |key: &str, kind: &str, name: &String| {
        if scene.object(name).is_none_or(|object| object.kind() != kind) {
            let known = scene.objects.values().filter(|object| object.kind() == kind).map(|object| object.name());
            let cause = if name.is_empty() { format!("a crane needs a `{key}`") } else { unknown(kind, name, known) };
            faults.report_at(key, cause);
        }
    };
    check("body", "body", &crane.body);
    check("turret", "body", &crane.turret);
    check("hook", "body", &crane.hook);
    check("rope", "rope", &crane.rope);
    crane.sections.iter().for_each(|name| check("sections", "body", name));
    crane.wheels.iter().for_each(|name| check("wheels", "body", name));
    crane.jacks.iter().for_each(|name| check("jacks", "joint", name));
    crane.controls.clone().each_mut().into_iter().flatten().for_each(|name| check("controls", "control", name));
    if crane.sections.is_empty() {
        faults.report_at("sections", "a crane needs the boom's bodies in `sections`");
    }
    if crane.wheels.len().max(crane.jacks.len()) > MAX_SUPPORTS {
        faults.report(format!("a crane may have at most {MAX_SUPPORTS} `wheels`, and as many `jacks`"));
    }
    if let Some(Object::Rope(rope)) = scene.object(&crane.rope) {
        let on_hook = rope.path().filter(|(body, _)| *body == Some(&crane.hook)).count();
        if scene.body(&crane.hook).is_some() && (on_hook == 0 || on_hook == rope.path().count()) {
            faults.report_at("hook", format!("`{}` does not hang in the rope `{}`", crane.hook, crane.rope));
        }
    }
}
