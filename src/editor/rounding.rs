//! Rounds what the mouse and the solver give, so that files stay readable.

use glam::{DQuat, DVec3};

use crate::geometry::Pose;
use crate::scene::{angles_of, rotation_of};

pub fn snapped(value: f64, step: f64) -> f64 {
    ((value / step).round() * step * 1e9).round() / 1e9 + 0.0
}

/// To a micrometre.
pub fn tidy_length(length: f64) -> f64 {
    (length * 1e6).round() / 1e6 + 0.0
}

pub fn tidy(vector: DVec3) -> DVec3 {
    vector.map(tidy_length)
}

pub fn tidy_rotation(rotation: DQuat) -> DQuat {
    let tidied = rotation_of(angles_of(rotation));
    // Straight up or down, the angles lose precision.
    if (tidied * rotation.conjugate()).xyz().length() < 1e-7 { tidied } else { rotation.normalize() }
}

/// A loose body's pose without the trace that resting leaves: what is very nearly round is made round.
pub fn settled(pose: Pose) -> Pose {
    let rounded = |value: f64, step: f64| {
        Some(snapped(value, step)).filter(|round| (round - value).abs() < 0.02 * step).unwrap_or(value)
    };
    let rotation = tidy_rotation(pose.rotation);
    let round_rotation = rotation_of(angles_of(rotation).map(|angle| rounded(angle, 1.0)));
    Pose::new(
        tidy(pose.position.map(|part| rounded(part, 0.01))),
        if round_rotation.angle_between(rotation) < 1e-3 { round_rotation } else { rotation },
    )
}
