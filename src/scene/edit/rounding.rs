//! Rounds the numbers that come from the mouse, the solver and other programs, so that saved files stay readable.

use glam::{DQuat, DVec3};

use crate::geometry::Pose;
use crate::scene::{angles_of, rotation_of};

/// The nearest multiple of `step`, without the product's rounding error and without a negative zero.
pub fn snapped(value: f64, step: f64) -> f64 {
    ((value / step).round() * step * 1e9).round() / 1e9 + 0.0
}

/// Rounds to a micrometre.
pub fn round_length(length: f64) -> f64 {
    (length * 1e6).round() / 1e6 + 0.0
}

/// Rounds to nine significant figures, for a number of any size.
pub fn round_figures(number: f64) -> f64 {
    format!("{number:.8e}").parse().unwrap_or(number) + 0.0
}

/// Rounds each component to a micrometre.
pub fn round_vector(vector: DVec3) -> DVec3 {
    vector.map(round_length)
}

/// The same rotation, made to be saved as three short Euler angles.
pub fn round_rotation(rotation: DQuat) -> DQuat {
    let rounded = rotation_of(angles_of(rotation));
    // Near gimbal lock the Euler angles lose precision, so the quaternion is kept.
    if (rounded * rotation.conjugate()).xyz().length() < 1e-7 { rounded } else { rotation.normalize() }
}

/// Removes the small sink and tilt that a free body gets from resting on something. A coordinate within 0.2 mm of a
/// whole centimetre, and an angle within 0.02° of a whole degree, are rounded to that.
pub fn round_resting_pose(pose: Pose) -> Pose {
    let rounded = |value: f64, step: f64| {
        Some(snapped(value, step)).filter(|round| (round - value).abs() < 0.02 * step).unwrap_or(value)
    };
    let rotation = round_rotation(pose.rotation);
    let whole_degrees = rotation_of(angles_of(rotation).map(|angle| rounded(angle, 1.0)));
    Pose::new(
        round_vector(pose.position.map(|part| rounded(part, 0.01))),
        if whole_degrees.angle_between(rotation) < 1e-3 { whole_degrees } else { rotation },
    )
}
