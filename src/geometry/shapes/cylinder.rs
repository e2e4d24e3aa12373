//! The cylinder, which lies along Y.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};
use std::sync::LazyLock;

use glam::{DMat3, DVec3};

use super::convex::{Convex, Feature, MAX_FEATURE_CORNERS, distance_to_slabs};
use super::mass::MassProperties;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval, clip_to_ball};
use crate::geometry::tolerances::{CAP_NORMAL_COSINE, UPRIGHT_CYLINDER};

/// The sine and the cosine of the angle of each corner of the polygon that stands for a cap.
static CAP_CORNERS: LazyLock<[(f64, f64); MAX_FEATURE_CORNERS]> =
    LazyLock::new(|| std::array::from_fn(|index| (TAU * index as f64 / MAX_FEATURE_CORNERS as f64).sin_cos()));

pub struct Cylinder {
    pub radius: f64,
    pub half_length: f64,
}

impl Convex for Cylinder {
    #[inline]
    fn bounding_radius(&self) -> f64 {
        (self.radius * self.radius + self.half_length * self.half_length).sqrt()
    }

    fn thickness(&self) -> f64 {
        2.0 * self.radius.min(self.half_length)
    }

    #[inline]
    fn bounds(&self, pose: &Pose) -> Aabb {
        let extent =
            |cosine: f64| cosine.abs() * self.half_length + self.radius * (1.0 - cosine * cosine).max(0.0).sqrt();
        Aabb::around(pose.position, (pose.rotation * DVec3::Y).map(extent))
    }

    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        (direction.with_y(0.0).normalize_or_zero() * self.radius).with_y(self.half_length.copysign(direction.y))
    }

    #[inline]
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let (radial, outward) = (point.with_y(0.0), point.with_y(0.0).normalize_or(DVec3::X));
        let excess = DVec3::new(radial.length() - self.radius, point.y.abs() - self.half_length, f64::MIN);
        distance_to_slabs(excess, DMat3::from_cols(outward, DVec3::Y * point.y.signum(), DVec3::ZERO))
    }

    fn mass_properties(&self) -> MassProperties {
        let Self { radius, half_length } = *self;
        let mass = 2.0 * PI * radius * radius * half_length;
        let across = radius * radius / 4.0 + half_length * half_length / 3.0;
        MassProperties::centered(mass, mass * DVec3::new(across, radius * radius / 2.0, across))
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        let side = clip_to_ball(ray.origin.with_y(0.0), ray.direction.with_y(0.0), self.radius)?;
        side.intersection(ray.clip_to_half_spaces([(DVec3::Y, self.half_length), (DVec3::NEG_Y, self.half_length)])?)
    }

    #[inline]
    fn closest_core_point(&self, point: DVec3) -> Option<DVec3> {
        Some(point.with_y(0.0).clamp_length_max(self.radius).with_y(point.y.clamp(-self.half_length, self.half_length)))
    }

    #[inline]
    fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        if direction.y.abs() > CAP_NORMAL_COSINE {
            Some(DVec3::Y * direction.y.signum())
        } else {
            direction.with_y(0.0).try_normalize()
        }
    }

    #[inline]
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        let Self { radius, half_length } = *self;
        let tilt = direction.with_y(0.0);
        if direction.y.abs() > FRAC_1_SQRT_2 {
            // The cap's polygon has a corner on the rim's leading point, so a tilted cylinder stands on its true rim.
            let normal = DVec3::Y * direction.y.signum();
            let u = radius * if tilt.length_squared() > UPRIGHT_CYLINDER { tilt.normalize() } else { DVec3::X };
            let (center, v) = (normal * half_length, normal.cross(u));
            feature.extend(CAP_CORNERS.iter().map(|&(sine, cosine)| center + u * cosine + v * sine));
            normal
        } else {
            let normal = tilt.normalize_or(DVec3::X);
            let (middle, half) = (radius * normal, DVec3::Y * half_length);
            feature.extend([middle - half, middle + half]);
            normal
        }
    }

    #[inline]
    fn face_plane(&self, index: usize) -> Option<(DVec3, f64)> {
        [DVec3::Y, -DVec3::Y].get(index).map(|&normal| (normal, self.half_length))
    }
}
