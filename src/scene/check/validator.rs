//! The rules for each kind of object: between its own keys, and for the names and paths that it holds.

use super::coupling::check_coupling;
use super::crane::check_crane;
use super::shapes::{check_model, check_shape, refuse_material};
use super::soft::check_element_limits;
use crate::geometry::Aabb;
use crate::scene::error::{Faults, PathError, unknown};
use crate::scene::model::{
    AXIS_KEYS, Body, BodyKind, Collision, Control, Conveyor, Joint, Object, Rope, Scene, Script, Shape, ShapeType,
    SoftBody, Source, Spawner, Trigger, find_preset,
};
use crate::scene::paths::{Path, WORLD};
use crate::scene::reflect::{ANY, Value};

const MAX_NAME_LENGTH: usize = 200;
const MAX_PLOTS: usize = 32;

/// Which rules a [`Validator`] applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// The rules that a change to a number can break, for an object that was valid before. It looks up no names.
    Numbers,
    /// The same, for a number that has no part in a shape, which spares building the shapes.
    NumbersOutsideShapes,
}

/// Checks objects against the scene that they are in, or are about to be added to.
pub struct Validator<'a> {
    scene: &'a Scene,
    scope: Scope,
}

impl<'a> Validator<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self::with_scope(scene, Scope::All)
    }

    pub fn with_scope(scene: &'a Scene, scope: Scope) -> Self {
        Self { scene, scope }
    }

    pub fn accepts(&self, object: &Object) -> bool {
        let mut faults = Faults::default();
        self.check(object, &mut faults);
        faults.found().is_empty()
    }

    fn checks_references(&self) -> bool {
        self.scope == Scope::All
    }

    /// Checks the name of an object that is about to be added.
    pub fn check_name(&self, name: &str, faults: &mut Faults) {
        let cause = if name.is_empty() {
            "every object needs a `name`".into()
        } else if name.contains('.') {
            format!("the name {name:?} holds a dot, which separates the parts of a path")
        } else if name == WORLD {
            format!("the name `{WORLD}` is kept for the world's settings")
        } else if name.chars().count() > MAX_NAME_LENGTH {
            format!("a `name` may have at most {MAX_NAME_LENGTH} characters")
        } else if self.scene.objects.contains_key(name) {
            format!("the name {name:?} is used twice")
        } else {
            return;
        };
        faults.report_at("name", cause);
    }

    /// Checks an object that was not read key by key, so its name and each key's bounds too.
    pub fn check_new(&self, object: &Object, faults: &mut Faults) {
        // Assigning an object to itself tries each key's bounds.
        object.clone().record_mut().assign(&object.value(), &ANY, faults);
        Validator::new(&Scene::default()).check_name(object.name(), faults);
        self.check(object, faults);
    }

    pub fn check(&self, object: &Object, faults: &mut Faults) {
        match object {
            Object::Instance(_) | Object::Preset(_) => {}
            Object::Spawner(_) | Object::Script(_) | Object::Crane(_) | Object::Readout(_)
                if !self.checks_references() => {}
            Object::Body(body) => self.check_body(body, faults),
            Object::SoftBody(soft) => self.check_soft_body(soft, faults),
            Object::Joint(joint) => self.check_joint(joint, faults),
            Object::Rope(rope) => self.check_rope(rope, faults),
            Object::Coupling(coupling) => {
                check_coupling(self.checks_references().then_some(self.scene), coupling, faults)
            }
            Object::Conveyor(conveyor) => self.check_conveyor(conveyor, faults),
            Object::Trigger(trigger) => self.check_trigger(trigger, faults),
            Object::Spawner(spawner) => self.check_spawner(spawner, faults),
            Object::Script(script) => self.check_script(script, faults),
            Object::Control(control) => self.check_control(control, faults),
            Object::Crane(crane) => check_crane(self.scene, crane, faults),
            Object::Readout(readout) => faults.report_failure("path", self.scene.check_number(&readout.path)),
        }
    }

    fn check_body(&self, body: &Body, faults: &mut Faults) {
        let has_stated_mass = body.mass.is_some() && body.inertia.is_some();
        if body.kind == BodyKind::Dynamic && !has_stated_mass && !body.shapes.iter().any(|shape| shape.solid) {
            faults.report_at(
                "shapes",
                "a dynamic body needs a solid shape in `shapes` to give it mass, or else a `mass` and an `inertia`",
            );
        }
        if body.kind == BodyKind::Dynamic && body.shapes.iter().any(is_solid_ground) {
            faults.report_at("shapes", "a heightfield has no mass, so its body's `kind` must be static or kinematic");
        }
        if body.respawn.as_ref().is_some_and(|region| !region.min.cmplt(region.max).all()) {
            faults.report_at("respawn", "each part of `respawn`'s `min` must be below that of its `max`");
        }
        self.check_shapes_and_filter(&body.shapes, &body.collision, faults);
    }

    fn check_shapes_and_filter(&self, shapes: &[Shape], collision: &Collision, faults: &mut Faults) {
        for (index, shape) in shapes.iter().enumerate().filter(|_| self.scope != Scope::NumbersOutsideShapes) {
            let check = |faults: &mut Faults| {
                let before = faults.found().len();
                check_shape(shape, faults);
                if faults.found().len() == before {
                    check_model(shape, &self.scene.assets, faults);
                }
            };
            faults.under("shapes", |faults| faults.under(index, check));
        }
        if let Some(name) = collision
            .preset
            .as_ref()
            .filter(|name| self.checks_references() && find_preset(&self.scene.objects, name).is_none())
        {
            let presets = self.scene.objects.values().filter(|object| matches!(***object, Object::Preset(_)));
            let cause = unknown("preset", name, presets.map(|preset| preset.name()).chain(["trigger"]));
            faults.under("collision", |faults| faults.report_at("preset", cause));
        }
    }

    fn check_soft_body(&self, soft: &SoftBody, faults: &mut Faults) {
        if self.scope == Scope::NumbersOutsideShapes {
            return;
        }
        faults.under("shape", |faults| check_shape(&soft.shape, faults));
        faults.under("shape", |faults| refuse_material(&soft.shape, "a soft body", faults));
        self.check_shapes_and_filter(&[], &soft.collision, faults);
        if matches!(soft.shape.r#type, Some(ShapeType::Mesh | ShapeType::Heightfield)) {
            faults.report_at("shape", "a soft body's `shape` must be a box, sphere, capsule, cylinder or hull");
        }
        let Some(shape) = soft.shape.convex_geometry() else { return };
        if !soft.shape.solid {
            faults.report_at("shape", "a soft body's `shape` must be solid");
        }
        check_element_limits(soft, &self.scene.objects, faults);
        let bounds = shape.bounds(&soft.shape.pose()).grown(1e-6);
        for (index, pin) in soft.pins.iter().enumerate() {
            let check = |faults: &mut Faults| {
                self.check_body_name("body", pin.body.as_deref(), faults);
                if !pin.min.cmple(pin.max).all() {
                    faults.report("each part of a pin's `min` must be at most that of its `max`");
                } else if !bounds.overlaps(&Aabb { min: pin.min, max: pin.max }) {
                    faults.report("this pin's box misses the shape; it is given in the soft body's own frame");
                }
            };
            faults.under("pins", |faults| faults.under(index, check));
        }
    }

    /// Checks that `name`, the value of `key`, is a rigid body. `None` stands for the world.
    fn check_body_name(&self, key: &str, name: Option<&str>, faults: &mut Faults) {
        match name.filter(|_| self.checks_references()) {
            Some(WORLD) => faults.report_at(key, format!("leave `{key}` out to mean the world")),
            Some(name) if matches!(self.scene.object(name), Some(Object::SoftBody(_))) => {
                faults.report_at(key, format!("`{name}` is a soft body; to hold it to something, use its `pins`"))
            }
            Some(name) if self.scene.body(name).is_none() => {
                let bodies =
                    self.scene.objects.keys().map(String::as_str).filter(|known| self.scene.body(known).is_some());
                faults.under(key, |faults| faults.report(unknown("body", name, bodies)));
            }
            _ => {}
        }
    }

    fn check_joint(&self, joint: &Joint, faults: &mut Faults) {
        self.check_body_name("body", joint.body.as_deref(), faults);
        self.check_body_name("connected_body", joint.connected_body.as_deref(), faults);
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

    fn check_rope(&self, rope: &Rope, faults: &mut Faults) {
        self.check_body_name("body", rope.body.as_deref(), faults);
        self.check_body_name("connected_body", rope.connected_body.as_deref(), faults);
        for (index, pulley) in rope.via.iter().enumerate() {
            faults.under("via", |faults| {
                faults.under(index, |faults| self.check_body_name("body", pulley.body.as_deref(), faults))
            });
        }
        if !rope.has_body() && rope.path().all(|(body, _)| body.is_none()) {
            faults.report("a rope needs a `body` or a `connected_body`");
        }
        for (key, value, least) in [("radius", rope.radius, 1e-5), ("mass_per_length", rope.mass_per_length, 1e-7)] {
            if value > 0.0 && value < least {
                faults.report_at(key, format!("`{key}` must be zero, or at least {least:e}"));
            }
        }
        self.check_shapes_and_filter(&[], &rope.collision, faults);
        if rope.winch.min_length > rope.winch.max_length {
            faults.report_at("winch", "the winch's `min_length` is above its `max_length`");
        }
    }

    fn check_conveyor(&self, conveyor: &Conveyor, faults: &mut Faults) {
        match self.scene.body(&conveyor.body) {
            None if conveyor.body.is_empty() || conveyor.body == WORLD => {
                faults.report_at("body", "a conveyor needs a static or kinematic `body`")
            }
            None => self.check_body_name("body", Some(&conveyor.body), faults),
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

    fn check_trigger(&self, trigger: &Trigger, faults: &mut Faults) {
        if !trigger.shapes.iter().any(|shape| shape.solid) {
            faults.report_at("shapes", "a trigger needs a solid shape in `shapes`");
        }
        if trigger.shapes.iter().any(is_solid_ground) {
            faults.report_at("shapes", "a heightfield encloses nothing, so it cannot be a trigger's shape");
        }
        for (index, shape) in trigger.shapes.iter().enumerate() {
            faults.under("shapes", |faults| faults.under(index, |faults| refuse_material(shape, "a trigger", faults)));
        }
        for (key, actions) in [("on_enter", &trigger.on_enter), ("on_exit", &trigger.on_exit)] {
            for (index, action) in actions.iter().enumerate().filter(|_| self.checks_references()) {
                let outcome = match (&action.set, &action.to) {
                    (None, _) => Ok(()),
                    (Some(_), Value::Absent) => {
                        Err(PathError("an action that sets a path needs a value in `to`".into()))
                    }
                    (Some(path), value) => Path::parse(path).and_then(|path| self.scene.check_key(&path, value)),
                };
                faults.under(key, |faults| faults.under(index, |faults| faults.report_failure("set", outcome)));
            }
        }
        self.check_body_name("body", trigger.body.as_deref(), faults);
        self.check_shapes_and_filter(&trigger.shapes, &trigger.collision, faults);
    }

    fn check_spawner(&self, spawner: &Spawner, faults: &mut Faults) {
        if spawner.bodies.is_empty() {
            faults.report_at("bodies", "a spawner needs the name of a body to copy, in `bodies`");
        }
        spawner.bodies.iter().for_each(|name| self.check_body_name("bodies", Some(name), faults));
    }

    fn check_script(&self, script: &Script, faults: &mut Faults) {
        if script.file.is_some() == script.source.is_some() {
            faults.report("a script has either a `file` or a `source`");
        }
        if let Some(owner) = &script.owner {
            faults.report_failure("owner", self.scene.named(owner).map(drop));
        }
    }

    fn check_control(&self, control: &Control, faults: &mut Faults) {
        if control.keys.len() > 2 || (control.keys.len() == 2 && control.keys[0] == control.keys[1]) {
            faults.report_at("keys", "`keys` holds one key for +1, and perhaps another for −1");
        }
        if control.pad.len() > 2 || (control.pad.len() == 2 && control.pad[0] == control.pad[1]) {
            faults.report_at("pad", "`pad` holds one input for +1, and perhaps another for −1");
        }
        if let Some(latch) = &control.latch {
            faults.under("latch", |faults| self.check_body_name("body", Some(&latch.body), faults));
        }
        if let Some(path) =
            control.travel.as_ref().and_then(|travel| travel.follows.as_ref()).filter(|_| self.checks_references())
        {
            faults.under("travel", |faults| faults.report_failure("follows", self.scene.check_number(path)));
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
                if self.checks_references() {
                    let outcome = output
                        .extremes()
                        .try_for_each(|value| self.scene.check_key(&Path::parse(&output.path)?, &value.into()));
                    faults.report_failure("path", outcome);
                }
            };
            faults.under("outputs", |faults| faults.under(index, check));
        }
    }

    pub fn check_view(&self, faults: &mut Faults) {
        self.check_body_name("follow", self.scene.view.follow.as_deref(), faults);
        for (index, camera) in self.scene.view.cameras.iter().enumerate() {
            faults.under("cameras", |faults| {
                faults.under(index, |faults| self.check_body_name("body", Some(&camera.body), faults))
            });
        }
        if self.scene.view.plots.len() > MAX_PLOTS {
            faults.report_at("plots", format!("at most {MAX_PLOTS} `plots` can be shown"));
        }
        self.scene.view.plots.iter().for_each(|path| faults.report_failure("plots", self.scene.check_number(path)));
    }
}

fn is_solid_ground(shape: &Shape) -> bool {
    shape.solid && shape.r#type == Some(ShapeType::Heightfield)
}
