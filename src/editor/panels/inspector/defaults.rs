//! What the inspector knows about particular keys: their initial values, what they can refer to, and when to hide them.

use glam::{DQuat, DVec3};

use super::context::Context;
use crate::editor::placement::local_bounds;
use crate::scene::rounding::{round_figures, round_rotation, round_vector, snapped};
use crate::scene::{
    AXIS_KEYS, Bounds, Field, Form, Joint, Kind, MATERIAL_KEYS, Motion, Object, Scene, Subject, Term, Value,
    parse_value,
};

type ObjectFilter = fn(&Object) -> bool;

fn parsed(text: &str) -> Value {
    parse_value(text).expect("the default is valid")
}

/// For a key that names another object: a test for the objects that it can name, and the label for leaving it unset.
pub fn reference_targets(key: &str) -> Option<(ObjectFilter, &'static str)> {
    match key {
        "body" | "connected_body" | "bodies" => Some((|object| matches!(object, Object::Body(_)), "the world")),
        "rope" => Some((|object| matches!(object, Object::Rope(_)), "none")),
        "jacks" | "joint" => Some((|object| matches!(object, Object::Joint(_)), "none")),
        "slew" | "luff" | "telescope" | "hoist" | "outriggers" | "anti_sway" | "override" => {
            Some((|object| matches!(object, Object::Control(_)), "none"))
        }
        "follow" | "turret" | "sections" | "hook" | "wheels" => {
            Some((|object| matches!(object, Object::Body(_)), "nothing"))
        }
        "preset" => Some((|object| matches!(object, Object::Preset(_)), "none")),
        "owner" | "remove" => Some((|object| !matches!(object, Object::Preset(_)), "none")),
        _ => None,
    }
}

/// Whether a key of `object` has any effect, given the other keys of its table.
pub fn is_relevant(object: Option<&Object>, key: &str, table: &Value) -> bool {
    let (is_shape, is_rigid) = (*table.entry("solid") != Value::Absent, matches!(object, Some(Object::Body(_))));
    let is = |other: &str, words: &[&str]| words.iter().any(|&word| *table.entry(other) == word.into());
    match key {
        "size" | "radius" | "length" | "points" | "file" | "heights" | "height" if is_shape => {
            *table.entry(key) != Value::Absent
        }
        "scale" if is_shape => is("type", &["mesh", "heightfield"]),
        "collider" if is_shape => is("type", &["mesh"]),
        _ if is_shape && MATERIAL_KEYS.contains(&key) => is_rigid && *table.entry("solid") == true.into(),
        "without" | "set" => !matches!(object, Some(Object::Instance(_))),
        "teeth" => is_rigid && is("type", &["box", "cylinder"]),
        "inertia_rotation" => *table.entry("inertia") != Value::Absent || *table.entry(key) != DQuat::IDENTITY.value(),
        "spring" | "damper" | "target_velocity" => !is("mode", &["servo"]),
        "max_speed" => is("mode", &["servo"]),
        _ => true,
    }
}

/// Where a joint's key is shown. The axes that move come first, with the limits that they share.
pub fn rank_in_joint(joint: &Joint, key: &str) -> u8 {
    let shares_limit = |mut axes: std::ops::Range<usize>| {
        axes.any(|axis| joint.motion(axis) == Motion::Limited && joint.axes()[axis].limit.is_none())
    };
    match key {
        "name" | "type" => 0,
        "linear_limit" if shares_limit(0..3) => 1,
        "swing_limit" if shares_limit(4..6) => 1,
        _ if joint.moving_axes().any(|axis| AXIS_KEYS[axis] == key) => 2,
        _ => 3,
    }
}

fn first_body(scene: &Scene) -> Value {
    scene.objects.keys().find(|name| scene.body(name).is_some()).map_or(Value::Absent, |name| name.as_str().into())
}

/// The value that an optional key gets when it is first set. Where possible it is the value that was already in effect,
/// so that setting the key changes nothing yet.
pub fn initial_value(context: &Context, keys: &str, form: &Form, bounds: &Bounds) -> Value {
    let Context { scene, sim, subject, .. } = *context;
    let name = if let Subject::Object(name) = subject { name.as_str() } else { "" };
    let object = scene.object(name);
    let reading = || sim.number_at(&format!("{name}.{keys}"));
    match (keys.rsplit('.').next().unwrap_or(keys), object, form) {
        ("connected_anchor", Some(Object::Joint(joint)), _) => {
            let [carrier, other] = [&joint.body, &joint.connected_body].map(|body| scene.start_pose(body.as_deref()));
            round_vector(other.local_point(carrier.point(joint.anchor))).to_array().into()
        }
        ("secondary_axis", Some(Object::Joint(joint)), _) => {
            (joint.basis().unwrap_or_default() * DVec3::Y).to_array().into()
        }
        ("limit", Some(Object::Joint(joint)), _) => {
            let axis = AXIS_KEYS.iter().position(|axis| keys.split('.').next() == Some(axis)).unwrap_or(0);
            let (low, high) = joint.range(axis);
            let usual = if axis < 3 { 1.0 } else { 45.0 };
            let (low, high) = if low < high { (low, high) } else { (-usual, usual) };
            Value::table([("low", low.into()), ("high", high.into())])
        }
        ("low" | "high" | "y" | "z", Some(Object::Joint(_)), _) => {
            scene.value_in_effect(name, &Vec::from_iter(keys.split('.'))).unwrap_or_default()
        }
        ("position", Some(Object::Spawner(spawner)), _) => {
            scene.start_pose(spawner.bodies.first().map(String::as_str)).position.to_array().into()
        }
        ("source", Some(Object::Script(script)), _) => (*scene.code_of(script).text).into(),
        ("cell", Some(Object::SoftBody(soft)), _) => {
            let volume = local_bounds(sim, name).map_or(1.0, |bounds| bounds.size().element_product());
            snapped((volume / soft.element_count()).cbrt(), 1e-3).max(1e-3).into()
        }
        ("center_of_mass" | "inertia", ..) => {
            let in_effect = sim.get(&format!("{name}.{keys}")).ok().and_then(|value| value.numbers());
            let parts = in_effect.unwrap_or([if keys == "inertia" { 1.0 } else { 0.0 }; 3]);
            if keys == "inertia" { parts.map(round_figures).into() } else { round_vector(parts.into()).value() }
        }
        ("offset", Some(Object::Coupling(coupling)), _) => {
            let start_reading = |term: &Term| {
                let joint = scene.joint(&term.joint)?;
                Some(term.factor * scene.start_reading(joint, term.axis_on(joint).ok()?))
            };
            round_figures(coupling.terms.iter().filter_map(start_reading).sum()).into()
        }
        ("teeth", ..) => 20.0.into(),
        ("stiffness", ..) => 1e6.into(),
        ("distance", ..) => 15.0.into(),
        ("respawn", ..) => parsed("{ min = [-50, -10, -50], max = [50, 100, 50] }"),
        ("latch", ..) => Value::table([("body", first_body(scene))]),
        ("channels", ..) => parsed("['world_dynamic']"),
        (.., Form::Number(_)) => reading().filter(|number| bounds.contains(number)).unwrap_or(1.0).into(),
        (.., Form::Numbers(parts)) => Value::of_numbers(parts.clone()),
        (.., Form::Flag(_)) => true.into(),
        (.., Form::Color(_)) => "#e07a3f".into(),
        (.., Form::List(..)) => Value::List(Vec::new()),
        _ => Value::Table(Vec::new()),
    }
}

/// The keys that give a body the `moments`, about the axes that it has now. If they are absent, the axes are dropped too.
pub fn with_inertia_axes(context: &Context, moments: Value) -> Value {
    let (sim, is_set) = (context.sim, moments != Value::Absent);
    let body = context.object().and_then(|object| sim.find_body(object.name())).map(|id| sim.world().body(id));
    let axes = body.filter(|body| is_set && body.is_dynamic()).map(|body| round_rotation(body.principal_inertia().1));
    Value::table([("inertia", moments), ("inertia_rotation", axes.unwrap_or_default().value())])
}

/// The keys that point a coupling's term at a joint. They name its first moving axis if it has several.
pub fn term_for(scene: &Scene, joint: &str) -> Value {
    let axes: Vec<usize> = scene.joint(joint).into_iter().flat_map(|joint| joint.moving_axes()).collect();
    Value::table([
        ("joint", joint.into()),
        ("axis", if axes.len() > 1 { AXIS_KEYS[axes[0]].into() } else { Value::Absent }),
    ])
}

/// The entry that "+ Add" appends to the list `items` at `key`. `blank` is an entry with every key at its default.
pub fn next_entry(scene: &Scene, key: &str, items: &[Value], blank: &Value) -> Value {
    match (key, items.last()) {
        ("shapes", _) => parsed("{ type = 'box', size = [0.5, 0.5, 0.5] }"),
        ("outputs", None) => parsed("{ path = 'world.gravity.x' }"),
        ("curve", Some(last)) => Value::of_numbers(last.numbers::<2>().unwrap_or_default().map(|part| part + 1.0)),
        ("keys", Some(last)) => if *last == "S".into() { "W" } else { "S" }.into(),
        ("plots", None) => "world.energy".into(),
        ("keys", None) => "W".into(),
        ("bodies" | "wheels" | "sections", None) => first_body(scene),
        ("terms", _) => {
            let is_spare = |name: &&str| {
                items.iter().all(|term| *term.entry("joint") != (*name).into())
                    && scene.joint(name).is_some_and(|joint| joint.moving_axes().next().is_some())
            };
            let joint = scene.objects.of_kinds(&[Kind::Joint]).map(Object::name).find(is_spare);
            joint.map_or(blank.clone(), |joint| term_for(scene, joint))
        }
        ("jacks", None) => scene
            .objects
            .values()
            .find(|object| object.kind() == "joint")
            .map_or(Value::Absent, |joint| joint.name().into()),
        ("", _) => Value::table([
            ("at", 1.0.into()),
            ("set", "world.gravity".into()),
            ("to", scene.world.gravity.to_array().into()),
        ]),
        (_, last) => last.unwrap_or(blank).clone(),
    }
}
