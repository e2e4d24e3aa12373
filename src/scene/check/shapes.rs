//! The rules for a shape: it has the keys that its type needs, and they enclose a volume.

use crate::scene::error::Faults;
use crate::scene::model::{MATERIAL_KEYS, Shape, ShapeType};
use crate::scene::reflect::EXTENT;

pub fn check_shape(shape: &Shape, faults: &mut Faults) {
    let Some(kind) = shape.r#type else {
        return faults.report("a shape needs a `type`: box, sphere, capsule, cylinder or hull");
    };
    let needed = kind.size_keys();
    let keys = ["size", "radius", "length", "points"];
    let given = [shape.size.is_some(), shape.radius.is_some(), shape.length.is_some(), shape.points.is_some()];
    for (key, given) in keys.into_iter().zip(given).filter(|(key, given)| *given != needed.contains(key)) {
        faults.report_at(key, format!("a {} {} `{key}`", kind.word(), if given { "has no" } else { "needs" }));
    }
    if kind == ShapeType::Cylinder && shape.length.is_some_and(|length| length < *EXTENT.start()) {
        faults.report_at("length", format!("a cylinder's `length` must be at least {}", EXTENT.start()));
    }
    if shape.teeth.is_some() && !matches!(kind, ShapeType::Box | ShapeType::Cylinder) {
        faults.report_at("teeth", format!("a {} has no `teeth`; only a cylinder or a box can", kind.word()));
    } else if shape.teeth.is_some_and(|count| count.fract() != 0.0) {
        faults.report_at("teeth", "`teeth` must be a whole number");
    }
    if kind == ShapeType::Hull && shape.points.is_some() && shape.geometry().is_none() {
        faults.report_at("points", "a hull needs at least four `points` that do not lie in one plane");
    }
}

/// For a shape whose `owner` is no rigid body.
pub fn refuse_material(shape: &Shape, owner: &str, faults: &mut Faults) {
    for (key, _) in MATERIAL_KEYS
        .into_iter()
        .zip(shape.material())
        .chain([("teeth", shape.teeth)])
        .filter(|(_, value)| value.is_some())
    {
        faults.report_at(key, format!("only the shapes of a rigid body have their own `{key}`, and this is {owner}'s"));
    }
}
