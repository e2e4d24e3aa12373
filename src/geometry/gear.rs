//! The convex pieces from which a spur gear or a rack is drawn, with standard teeth at a pressure angle of 20°.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Hull, Pose, Shape};

/// How far a tooth reaches above and below the pitch line, in modules.
const ADDENDUM: f64 = 1.0;
const DEDENDUM: f64 = 1.25;
const PRESSURE_ANGLE: f64 = 20.0 * PI / 180.0;

/// The core and the teeth of `blank`, in its frame. A cylinder's side is the pitch circle, and its first tooth points along
/// X. A box's top is the pitch line, which begins and ends in the middle of a gap. `None` for any other shape.
pub fn toothed(blank: &Shape, count: u32) -> Option<Vec<(Shape, Pose)>> {
    let teeth = (0..count).map(f64::from);
    match *blank {
        Shape::Cylinder { radius, half_length } => {
            let (module, pitch) = (2.0 * radius / f64::from(count), TAU / f64::from(count));
            let involute = |angle: f64| angle.tan() - angle;
            // Inside the base circle, the flank is drawn parallel.
            let base = radius * PRESSURE_ANGLE.cos();
            let half_width =
                |at: f64| at * (pitch / 4.0 + involute(PRESSURE_ANGLE) - involute((base / at).acos())).sin();
            let heights = [-1.1 * DEDENDUM, -0.5, 0.0, 0.5, ADDENDUM].map(|height| radius + height * module);
            let tooth =
                prism(&heights.map(|at| (at, half_width(at.max(base)))), half_length, |[out, across, along]| {
                    [out, along, across]
                })?;
            let core = Shape::Cylinder { radius: radius - DEDENDUM * module, half_length };
            let teeth =
                teeth.map(|index| (tooth.clone(), Pose::new(DVec3::ZERO, DQuat::from_rotation_y(index * pitch))));
            Some(teeth.chain([(core, Pose::IDENTITY)]).collect())
        }
        Shape::Box { half_size } => {
            let pitch = 2.0 * half_size.x / f64::from(count);
            let [root, tip] = [-(DEDENDUM * pitch / PI).min(half_size.y), ADDENDUM * pitch / PI];
            let levels = [root, tip].map(|height| (half_size.y + height, pitch / 4.0 - height * PRESSURE_ANGLE.tan()));
            let tooth = prism(&levels, half_size.z, |[out, across, along]| [across, out, along])?;
            let at = |position: DVec3| Pose::new(position, DQuat::IDENTITY);
            let core = (Shape::Box { half_size: half_size + DVec3::Y * root / 2.0 }, at(DVec3::Y * root / 2.0));
            Some(
                teeth
                    .map(|index| (tooth.clone(), at(DVec3::X * ((index + 0.5) * pitch - half_size.x))))
                    .chain([core])
                    .collect(),
            )
        }
        _ => None,
    }
}

/// A tooth with a half width at each of its `levels`. `arrange` puts a point's height, width and length into X, Y and Z.
fn prism(levels: &[(f64, f64)], half_length: f64, arrange: fn([f64; 3]) -> [f64; 3]) -> Option<Shape> {
    let corners = levels.iter().flat_map(|&(height, half_width)| {
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
            .map(|[side, end]| arrange([height, side * half_width, end * half_length]).into())
    });
    Some(Shape::Hull(Arc::new(Hull::new(&corners.collect::<Vec<DVec3>>())?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Ray;

    #[test]
    fn teeth_fill_half_of_the_pitch_line_and_stand_one_module_above_it() {
        for count in [6, 17, 90, 400] {
            let gear = toothed(&Shape::Cylinder { radius: 0.5, half_length: 0.1 }, count).unwrap();
            let rack = toothed(&Shape::Box { half_size: DVec3::new(1.0, 0.3, 0.1) }, count).unwrap();
            let samples = (0..997).map(|index| (f64::from(index) + 0.5) / 997.0);
            let heights = |pieces: &[(Shape, Pose)], ray_at: &dyn Fn(f64) -> Ray| -> Vec<f64> {
                let depth = |ray: Ray| {
                    pieces
                        .iter()
                        .filter_map(|(shape, pose)| ray.hit(shape, pose))
                        .map(|hit| hit.distance)
                        .fold(9.0, f64::min)
                };
                samples.clone().map(|share| 1.0 - depth(ray_at(share))).collect()
            };
            let outward = |share: f64| DQuat::from_rotation_y(TAU * share) * DVec3::X;
            let round = heights(&gear, &|share| Ray { origin: outward(share) * 1.5, direction: -outward(share) });
            let straight = heights(&rack, &|share| Ray {
                origin: DVec3::new(2.0 * share - 1.0, 1.3, 0.0),
                direction: DVec3::NEG_Y,
            });
            for (heights, module) in [(round, 1.0 / f64::from(count)), (straight, 2.0 / PI / f64::from(count))] {
                let filled = heights.iter().filter(|&&height| height > 0.0).count() as f64 / heights.len() as f64;
                let highest = heights.iter().copied().fold(0.0, f64::max);
                assert!(
                    (filled - 0.5).abs() < 0.02 && (highest / module - 1.0).abs() < 0.02,
                    "{count}: {filled}, {highest}"
                );
            }
        }
    }
}
