//! The rules for a shape: it has the keys that its type needs, and they enclose a volume.

use glam::DVec3;

use crate::assets::Format;
use crate::scene::error::Faults;
use crate::scene::model::{Assets, MATERIAL_KEYS, Shape, ShapeType, Size};
use crate::scene::reflect::{COORDINATE, EXTENT};

const LEAST_SCALE: f64 = 1e-9;

pub fn check_shape(shape: &Shape, faults: &mut Faults) {
    let Some(kind) = shape.r#type else {
        return faults.report("a shape needs a `type`: box, sphere, capsule, cylinder, hull, mesh or heightfield");
    };
    let given = [
        ("size", shape.size.is_some()),
        ("radius", shape.radius.is_some()),
        ("length", shape.length.is_some()),
        ("points", shape.points.is_some()),
        ("file", shape.file.is_some()),
        ("scale", shape.scale != DVec3::ONE),
        ("collider", shape.collider.is_some()),
        ("heights", shape.heights.is_some()),
        ("height", shape.height.is_some()),
    ];
    for (key, given) in given.into_iter().filter(|(key, given)| *given != kind.size_keys().contains(key)) {
        if !kind.other_keys().contains(&key) {
            faults.report_at(key, format!("a {} {} `{key}`", kind.word(), if given { "has no" } else { "needs" }));
        }
    }
    match (kind, shape.size) {
        (ShapeType::Box, Some(Size::Flat(_))) => faults.report_at("size", "a box's `size` must be a list of 3 numbers"),
        (ShapeType::Heightfield, _) => check_heightfield(shape, faults),
        (ShapeType::Mesh, _) if shape.file.as_ref().is_some_and(|file| Format::of(file) == Some(Format::HeightMap)) => {
            faults.report_at("file", "a picture is no mesh; for ground that is made from it, the `type` is heightfield")
        }
        _ => {}
    }
    if shape.scale.abs().min_element() < LEAST_SCALE {
        faults.report_at("scale", format!("no part of `scale` may be nearer to zero than {LEAST_SCALE:e}"));
    }
    if kind == ShapeType::Cylinder && shape.length.is_some_and(|length| length < *EXTENT.start()) {
        faults.report_at("length", format!("a cylinder's `length` must be at least {}", EXTENT.start()));
    }
    if shape.teeth.is_some() && !matches!(kind, ShapeType::Box | ShapeType::Cylinder) {
        faults.report_at("teeth", format!("a {} has no `teeth`; only a cylinder or a box can", kind.word()));
    } else if shape.teeth.is_some_and(|count| count.fract() != 0.0) {
        faults.report_at("teeth", "`teeth` must be a whole number");
    }
    if kind == ShapeType::Hull && shape.points.is_some() && shape.convex_geometry().is_none() {
        faults.report_at("points", "a hull needs at least four `points` that do not lie in one plane");
    }
}

fn check_heightfield(shape: &Shape, faults: &mut Faults) {
    if matches!(shape.size, Some(Size::Solid(_))) {
        faults.report_at("size", "a heightfield's `size` must be a list of 2 numbers, along X and Z");
    }
    match (&shape.heights, &shape.file, shape.height) {
        (Some(rows), None, None) if rows.len() < 2 || rows[0].len() < 2 => {
            faults.report_at("heights", "a heightfield needs at least two rows of two `heights`")
        }
        (Some(rows), None, None) => {
            if let Some(odd) = rows.iter().position(|row| row.len() != rows[0].len()) {
                let cause = format!("row {odd} has {} `heights`, and row 0 has {}", rows[odd].len(), rows[0].len());
                faults.report_at("heights", cause);
            }
        }
        (None, Some(file), Some(_)) if Format::of(file) == Some(Format::HeightMap) => {}
        (None, Some(_), Some(_)) => faults.report_at("file", "a heightfield's `file` must be a grey PNG"),
        _ => faults.report("a heightfield needs either `heights`, or a `file` with the `height` of white"),
    }
}

/// For a valid shape: its file has been loaded, and it comes to a size that can be simulated.
pub fn check_model(shape: &Shape, assets: &Assets, faults: &mut Faults) {
    let Some(file) = &shape.file else { return };
    if assets.get(file).is_none() {
        faults.report_at("file", format!("{file:?} is not among the files that the scene has loaded"));
    } else if let Some(bounds) = shape.geometry(assets).map(|own| own.bounds(&Default::default()))
        && let (size, reach) = (bounds.size().max_element(), bounds.min.abs().max(bounds.max.abs()).max_element())
        && !(EXTENT.contains(&size) && COORDINATE.contains(&reach))
    {
        let (least, most, farthest) = (EXTENT.start(), EXTENT.end(), COORDINATE.end());
        let cause = format!(
            "{file} is {size:.3e} m across at this `scale`; it must be from {least} to {most} m, within {farthest} m of its origin"
        );
        faults.report_at("scale", cause);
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
