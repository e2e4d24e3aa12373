//! The rules for a coupling: each of its terms is a different axis that can move.

use crate::scene::error::{Faults, unknown};
use crate::scene::model::{Coupling, Joint, Kind, Motion, Object, Scene, Term};

/// With the greatest, it keeps the ratio of any two factors well within what a number can hold.
const LEAST_FACTOR: f64 = 1e-9;

/// Without a `scene`, only the numbers are checked.
pub fn check_coupling(scene: Option<&Scene>, coupling: &Coupling, faults: &mut Faults) {
    if coupling.terms.len() < 2 {
        faults.report_at(
            "terms",
            "a coupling needs two or more `terms`, as in [{ joint = \"a\" }, { joint = \"b\", factor = 2 }]",
        );
    }
    for (index, term) in coupling.terms.iter().enumerate() {
        let check = |faults: &mut Faults| {
            if term.factor == 0.0 {
                faults.report_at("factor", "a `factor` must not be zero; to uncouple an axis, take its term out");
            } else if term.factor.abs() < LEAST_FACTOR {
                faults.report_at("factor", format!("a `factor` must be at least {LEAST_FACTOR:e} in size"));
            }
            scene.into_iter().for_each(|scene| check_axis(scene, term, &coupling.terms[..index], faults));
        };
        faults.under("terms", |faults| faults.under(index, check));
    }
}

fn check_axis(scene: &Scene, term: &Term, earlier: &[Term], faults: &mut Faults) {
    let name = &term.joint;
    let Some(joint) = scene.joint(name) else {
        let cause = match scene.object(name) {
            _ if name.is_empty() => "each term needs a `joint`".into(),
            Some(other) => format!("`{name}` is a {}, and a term needs a joint", other.kind().replace('_', " ")),
            None => unknown("joint", name, scene.objects.of_kinds(&[Kind::Joint]).map(Object::name)),
        };
        return faults.report_at("joint", cause);
    };
    match term.axis_on(joint) {
        Err(cause) => faults.report_at(if term.axis.is_some() { "axis" } else { "joint" }, cause),
        Ok(axis) if earlier.iter().any(|other| other.joint == *name && other.axis_on(joint) == Ok(axis)) => {
            faults.report_at("joint", format!("this axis of `{name}` is in the coupling twice"))
        }
        Ok(_) => {}
    }
}

/// A warning about a term on an axis whose angle can jump from 180° to −180°.
pub fn swing_warning(scene: &Scene, coupling: &Coupling) -> Option<String> {
    let is_free_swing = |term: &&Term| {
        let Some(joint) = scene.joint(&term.joint) else { return false };
        term.axis_on(joint).is_ok_and(|axis| axis > 3 && joint.motion(axis) == Motion::Free)
            && joint.moving_axes().filter(|&axis| axis >= 3).count() > 1
    };
    let joint = &coupling.terms.iter().find(is_free_swing)?.joint;
    Some(format!(
        "the swing of `{joint}` is not counted past 180°; for whole turns, couple its `angular_x`, or a hinge"
    ))
}

/// Checks that the scene's couplings would keep their axes if `joint` took the place of the one of its name.
pub fn check_couplings_of(scene: &Scene, joint: &Joint, faults: &mut Faults) {
    for coupling in scene.couplings_of(&joint.name) {
        let own = coupling.terms.iter().filter(|term| term.joint == joint.name);
        own.filter_map(|term| term.axis_on(joint).err())
            .for_each(|cause| faults.report(format!("{} would break: {cause}", coupling.name)));
    }
}
