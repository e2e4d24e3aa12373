//! What is odd about a body's stated inertia. Real robot files have such faults, so they are warnings.

use glam::{DQuat, DVec3};

use crate::scene::model::Body;

/// The share by which a moment may pass the sum of the other two. Those of a thin plate add up exactly, until they are
/// rounded.
const ROUNDING: f64 = 1e-3;

/// Whether no principal moment is more than the other two together.
pub fn is_possible_inertia(moments: DVec3) -> bool {
    2.0 * moments.max_element() <= (1.0 + ROUNDING) * moments.element_sum()
}

/// The key that is odd, and why.
pub fn mass_warning(body: &Body) -> Option<(&'static str, String)> {
    let name = &body.name;
    let Some(moments) = body.inertia else {
        let cause = || format!("`{name}` has no `inertia`, so its `inertia_rotation` does nothing");
        return (body.inertia_rotation != DQuat::IDENTITY).then(|| ("inertia_rotation", cause()));
    };
    let cause = if moments.min_element() == 0.0 {
        format!("a moment in the `inertia` of `{name}` is zero, which no solid has; a tiny one is used in its place")
    } else if !is_possible_inertia(moments) {
        format!(
            "no solid has the `inertia` of `{name}`, since one moment is more than the other two together; it is used as given"
        )
    } else {
        return None;
    };
    Some(("inertia", cause))
}
