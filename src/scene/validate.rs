//! The rules that span more than one key.

use super::body::{Shape, ShapeType};
use super::collision::Collision;
use super::error::{Faults, unknown};
use super::field::EXTENT;
use super::joint::AXIS_KEYS;
use super::path::WORLD;
use super::{Body, BodyKind, Control, Conveyor, Joint, Object, Rope, Scene, Script, Source, Spawner, Trigger};

const MAX_NAME_LENGTH: usize = 200;
const MAX_PLOTS: usize = 32;

impl Scene {
    /// For an object that is about to be added.
    pub(super) fn validate_name(&self, name: &str, faults: &mut Faults) {
        let cause = if name.is_empty() {
            "every object needs a `name`".into()
        } else if name.contains('.') {
            format!("the name {name:?} holds a dot, which separates the parts of a path")
        } else if name == WORLD {
            format!("the name `{WORLD}` is kept for the world's settings")
        } else if name.chars().count() > MAX_NAME_LENGTH {
            format!("a `name` may have at most {MAX_NAME_LENGTH} characters")
        } else if self.objects.contains_key(name) {
            format!("the name {name:?} is used twice")
        } else {
            return;
        };
        faults.report_at("name", cause);
    }

    pub(super) fn validate(&self, object: &Object, faults: &mut Faults) {
        match object {
            Object::Preset(_) => {}
            Object::Body(body) => self.validate_body(body, faults),
            Object::SoftBody(soft) => self.validate_soft_body(soft, faults),
            Object::Joint(joint) => self.validate_joint(joint, faults),
            Object::Rope(rope) => self.validate_rope(rope, faults),
            Object::Conveyor(conveyor) => self.validate_conveyor(conveyor, faults),
            Object::Trigger(trigger) => self.validate_trigger(trigger, faults),
            Object::Spawner(spawner) => self.validate_spawner(spawner, faults),
            Object::Script(script) => self.validate_script(script, faults),
            Object::Control(control) => self.validate_control(control, faults),
            Object::Crane(crane) => self.validate_crane(crane, faults),
            Object::Readout(readout) => faults.report_failure("path", self.check_number(&readout.path)),
        }
    }

    fn validate_body(&self, body: &Body, faults: &mut Faults) {
        if body.kind == BodyKind::Dynamic && !body.shapes.iter().any(|shape| shape.solid) {
            faults.report_at("shapes", "a dynamic body needs a solid shape in `shapes`, to give it mass");
        }
        if body.respawn.as_ref().is_some_and(|region| !region.min.cmplt(region.max).all()) {
            faults.report_at("respawn", "each part of `respawn`'s `min` must be below that of its `max`");
        }
        self.validate_shapes_and_filter(&body.shapes, &body.collision, faults);
    }

    pub(super) fn validate_shapes_and_filter(&self, shapes: &[Shape], collision: &Collision, faults: &mut Faults) {
        faults.under("shapes", |faults| {
            shapes
                .iter()
                .enumerate()
                .for_each(|(index, shape)| faults.under(index, |faults| validate_shape(shape, faults)));
        });
        if let Some(name) = collision.preset.as_ref().filter(|name| self.preset(name).is_none()) {
            let presets = self.objects.values().filter(|object| matches!(***object, Object::Preset(_)));
            let cause = unknown("preset", name, presets.map(|preset| preset.name()).chain(["trigger"]));
            faults.under("collision", |faults| faults.report_at("preset", cause));
        }
    }

    pub(super) fn validate_body_name(&self, key: &str, name: Option<&str>, faults: &mut Faults) {
        match name {
            Some(WORLD) => faults.report_at(key, format!("leave `{key}` out to mean the world")),
            Some(name) if matches!(self.object(name), Some(Object::SoftBody(_))) => {
                faults.report_at(key, format!("`{name}` is a soft body; to hold it to something, use its `pins`"))
            }
            Some(name) if self.body(name).is_none() => {
                let bodies = self.objects.keys().map(String::as_str).filter(|known| self.body(known).is_some());
                faults.under(key, |faults| faults.report(unknown("body", name, bodies)));
            }
            _ => {}
        }
    }

    fn validate_joint(&self, joint: &Joint, faults: &mut Faults) {
        self.validate_body_name("body", joint.body.as_deref(), faults);
        self.validate_body_name("connected_body", joint.connected_body.as_deref(), faults);
        if joint.body == joint.connected_body {
            faults.report_at(
                "connected_body",
                "`body` and `connected_body` must differ; either may be left out to mean the world",
            );
        }
        if joint.axis.try_normalize().is_none() {
            faults.report_at("axis", "`axis` must not be zero");
        } else if joint.basis().is_none() {
            faults.report_at("secondary_axis", "`secondary_axis` must not be zero or parallel to `axis`");
        }
        for (axis, key) in AXIS_KEYS.into_iter().enumerate() {
            let (low, high) = joint.range(axis);
            if low > high {
                faults.under(key, |faults| {
                    faults.report_at("limit", format!("the limit's `low` ({low}) is above its `high` ({high})"))
                });
            }
        }
    }

    fn validate_rope(&self, rope: &Rope, faults: &mut Faults) {
        self.validate_body_name("body", rope.body.as_deref(), faults);
        self.validate_body_name("connected_body", rope.connected_body.as_deref(), faults);
        for (index, pulley) in rope.via.iter().enumerate() {
            faults.under("via", |faults| {
                faults.under(index, |faults| self.validate_body_name("body", pulley.body.as_deref(), faults))
            });
        }
        if rope.path().all(|(body, _)| body.is_none()) {
            faults.report("a rope needs a `body` or a `connected_body`");
        }
        if rope.winch.min_length > rope.winch.max_length {
            faults.report_at("winch", "the winch's `min_length` is above its `max_length`");
        }
    }

    fn validate_conveyor(&self, conveyor: &Conveyor, faults: &mut Faults) {
        match self.body(&conveyor.body) {
            None if conveyor.body.is_empty() || conveyor.body == WORLD => {
                faults.report_at("body", "a conveyor needs a static or kinematic `body`")
            }
            None => self.validate_body_name("body", Some(&conveyor.body), faults),
            Some(body) if body.kind == BodyKind::Dynamic => faults.report_at(
                "body",
                format!("a conveyor's `body` must be static or kinematic, and `{}` is dynamic", body.name),
            ),
            Some(_) => {}
        }
        for (key, _) in [("up", conveyor.up), ("direction", conveyor.direction)]
            .iter()
            .filter(|(_, axis)| axis.try_normalize().is_none())
        {
            faults.report_at(key, format!("`{key}` must not be zero"));
        }
    }

    fn validate_trigger(&self, trigger: &Trigger, faults: &mut Faults) {
        if !trigger.shapes.iter().any(|shape| shape.solid) {
            faults.report_at("shapes", "a trigger needs a solid shape in `shapes`");
        }
        self.validate_body_name("body", trigger.body.as_deref(), faults);
        self.validate_shapes_and_filter(&trigger.shapes, &trigger.collision, faults);
    }

    fn validate_spawner(&self, spawner: &Spawner, faults: &mut Faults) {
        if spawner.bodies.is_empty() {
            faults.report_at("bodies", "a spawner needs the name of a body to copy, in `bodies`");
        }
        spawner.bodies.iter().for_each(|name| self.validate_body_name("bodies", Some(name), faults));
    }

    fn validate_script(&self, script: &Script, faults: &mut Faults) {
        if script.file.is_some() == script.source.is_some() {
            faults.report("a script has either a `file` or a `source`");
        }
        if let Some(owner) = &script.owner {
            faults.report_failure("owner", self.named(owner).map(drop));
        }
    }

    fn validate_control(&self, control: &Control, faults: &mut Faults) {
        if control.keys.len() > 2 || (control.keys.len() == 2 && control.keys[0] == control.keys[1]) {
            faults.report_at("keys", "`keys` holds one key for +1, and perhaps another for −1");
        }
        if let Some(latch) = &control.latch {
            faults.under("latch", |faults| self.validate_body_name("body", Some(&latch.body), faults));
        }
        if let Some(path) = control.travel.as_ref().and_then(|travel| travel.follows.as_ref()) {
            faults.under("travel", |faults| faults.report_failure("follows", self.check_number(path)));
        }
        for (index, output) in control.outputs.iter().enumerate() {
            let check = |faults: &mut Faults| {
                if !output.curve.is_sorted_by(|a, b| a[0] < b[0]) {
                    return faults.report_at("curve", "the inputs of a `curve` must rise from each point to the next");
                }
                if output.from != Source::Level && control.travel.is_none() {
                    faults.report_at(
                        "from",
                        format!("an output from `{}` needs the control to have a `travel`", output.from.word()),
                    );
                }
                let mut inputs = output.curve.iter().map(|point| point[0]).chain([0.0]);
                faults.report_failure(
                    "path",
                    inputs.try_for_each(|input| self.check_key(&output.path, &output.at(input).into())),
                );
            };
            faults.under("outputs", |faults| faults.under(index, check));
        }
    }

    pub(super) fn validate_view(&self, faults: &mut Faults) {
        self.validate_body_name("follow", self.view.follow.as_deref(), faults);
        if self.view.plots.len() > MAX_PLOTS {
            faults.report_at("plots", format!("at most {MAX_PLOTS} `plots` can be shown"));
        }
        self.view.plots.iter().for_each(|path| faults.report_failure("plots", self.check_number(path)));
    }
}

pub(super) fn validate_shape(shape: &Shape, faults: &mut Faults) {
    let Some(kind) = shape.r#type else {
        return faults.report("a shape needs a `type`: box, sphere, capsule, cylinder or hull");
    };
    let needed: &[&str] = match kind {
        ShapeType::Box => &["size"],
        ShapeType::Sphere => &["radius"],
        ShapeType::Capsule | ShapeType::Cylinder => &["radius", "length"],
        ShapeType::Hull => &["points"],
    };
    let keys = ["size", "radius", "length", "points"];
    let given = [shape.size.is_some(), shape.radius.is_some(), shape.length.is_some(), shape.points.is_some()];
    for (key, given) in keys.into_iter().zip(given).filter(|(key, given)| *given != needed.contains(key)) {
        faults.report_at(key, format!("a {} {} `{key}`", kind.word(), if given { "has no" } else { "needs" }));
    }
    if kind == ShapeType::Cylinder && shape.length.is_some_and(|length| length < *EXTENT.start()) {
        faults.report_at("length", format!("a cylinder's `length` must be at least {}", EXTENT.start()));
    }
    if kind == ShapeType::Hull && shape.points.is_some() && shape.geometry().is_none() {
        faults.report_at("points", "a hull needs at least four `points` that do not lie in one plane");
    }
}
