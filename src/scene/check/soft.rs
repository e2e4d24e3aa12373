//! The limits on soft bodies' finite elements, which bound the memory and time that a scene can ask for.

use crate::scene::error::Faults;
use crate::scene::model::{Kind, Object, Objects, SoftBody};

/// The most elements in one soft body.
const MAX_ELEMENTS: f64 = 4096.0;
/// The most elements in all of a scene's soft bodies.
const MAX_TOTAL_ELEMENTS: f64 = 32_768.0;
const MAX_SOFT_BODIES: usize = 256;

pub fn check_element_limits(soft: &SoftBody, objects: &Objects, faults: &mut Faults) {
    let count = soft.element_count();
    let others = objects.of_kinds(&[Kind::SoftBody]).filter_map(|object| match object {
        Object::SoftBody(other) if other.name != soft.name => Some(other.element_count().min(MAX_ELEMENTS)),
        _ => None,
    });
    let (other_bodies, other_elements) =
        others.take(MAX_SOFT_BODIES).fold((0, 0.0), |(bodies, sum), count| (bodies + 1, sum + count));
    if count > MAX_ELEMENTS {
        faults.report_at(
            "cell",
            format!("this `cell` makes {count} elements, and a soft body may have {MAX_ELEMENTS}; make it larger"),
        );
    } else if other_bodies == MAX_SOFT_BODIES {
        faults.report(format!("a scene may have at most {MAX_SOFT_BODIES} soft bodies"));
    } else if count + other_elements > MAX_TOTAL_ELEMENTS {
        faults.report_at(
            "cell",
            format!("the soft bodies have over {MAX_TOTAL_ELEMENTS} elements together; make `cell` larger"),
        );
    }
}
