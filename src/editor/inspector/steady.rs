//! Whether the load on a joint's axis is one that will last, and so is worth preloading for.

use crate::scene::{AXIS_KEYS, Object};
use crate::sim::Sim;

/// m/s²
const GENTLE_ACCELERATION: f64 = 0.1;
/// m/s or rad/s: how fast the target that would preload it may be changing.
const SLOW_DRIFT: f64 = 0.05;

/// Judged by the next step of a copy of the simulation.
pub fn has_steady_load(sim: &Sim, joints: &[String], axis: usize) -> bool {
    let (tunings, mut next) = (sim.tunings(joints, axis), sim.clone());
    // A spring that has just been retuned would start to sag, so in the copy each is set to rest where it is.
    for (name, tuning) in joints.iter().zip(&tunings) {
        if let Some((id, sag)) = sim.find_joint(name).zip(tuning.and_then(|tuning| tuning.sag())) {
            let target = sim.world().gauges(id)[axis].value - sag;
            _ = next.set(
                &format!("{name}.{}.drive.target", AXIS_KEYS[axis]),
                if axis < 3 { target } else { target.to_degrees() },
            );
        }
    }
    next.step();
    let acceleration = |body: &Option<String>| {
        let velocity = |sim: &Sim| Some(sim.world().body(sim.find_body(body.as_ref()?)?).velocity());
        velocity(sim).zip(velocity(&next)).map_or(0.0, |(now, then)| now.distance(then) / sim.step_time())
    };
    // One end alone is just the spring's own bounce, which leaves its load as it is.
    let is_shaken = |name: &String| match sim.scene().object(name) {
        Some(Object::Joint(joint)) => {
            acceleration(&joint.body).min(acceleration(&joint.connected_body)) > GENTLE_ACCELERATION
        }
        _ => false,
    };
    let tunings = tunings.into_iter().zip(next.tunings(joints, axis));
    let mut drifts = tunings.filter_map(|(now, then)| Some((then?.preload() - now?.preload()).abs() / sim.step_time()));
    !joints.iter().any(is_shaken) && !drifts.any(|drift| drift > SLOW_DRIFT)
}
