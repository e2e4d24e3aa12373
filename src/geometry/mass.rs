//! Exact mass, centre of mass and inertia.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use super::{Hull, Pose, Shape, eigen, outer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// kg
    pub mass: f64,
    pub center: DVec3,
    /// kg·m², about `center`.
    pub inertia: DMat3,
}

impl MassProperties {
    /// For solids of density 1 kg/m³, so that `mass` is their volume. Where they overlap, each counts.
    pub fn of_compound<'a>(parts: impl IntoIterator<Item = (&'a Shape, Pose)>) -> Self {
        let parts: Vec<Self> = parts.into_iter().map(|(shape, pose)| Self::of_shape(shape).placed(&pose)).collect();
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        let center = parts.iter().map(|part| part.center * (part.mass / mass)).sum();
        let about_center = |part: &Self| {
            let arm: DVec3 = part.center - center;
            part.inertia + inertia_of_spread(outer(arm, arm) * part.mass)
        };
        Self { mass, center, inertia: parts.iter().map(about_center).sum() }
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    /// The principal moments, and the rotation that takes X, Y and Z to their axes .
    pub fn principal_axes(&self) -> (DVec3, DQuat) {
        let (moments, axes) = eigen(&self.inertia);
        (moments, DQuat::from_mat3(&axes).normalize())
    }

    fn of_shape(shape: &Shape) -> Self {
        let centered = |mass, moments| Self { mass, center: DVec3::ZERO, inertia: DMat3::from_diagonal(moments) };
        let sphere = |radius: f64| {
            let mass = 4.0 / 3.0 * PI * radius.powi(3);
            (mass, DVec3::splat(0.4 * mass * radius * radius))
        };
        let cylinder = |radius: f64, half_length: f64| {
            let mass = 2.0 * PI * radius * radius * half_length;
            let across = radius * radius / 4.0 + half_length * half_length / 3.0;
            (mass, mass * DVec3::new(across, radius * radius / 2.0, across))
        };
        let (mass, moments) = match *shape {
            Shape::Box { half_size } => {
                let mass = 8.0 * half_size.element_product();
                let squares = half_size * half_size;
                (mass, mass / 3.0 * DVec3::new(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y))
            }
            Shape::Sphere { radius } => sphere(radius),
            Shape::Cylinder { radius, half_length } => cylinder(radius, half_length),
            Shape::Capsule { radius, half_length } => {
                let ((caps, cap_moments), (tube, tube_moments)) = (sphere(radius), cylinder(radius, half_length));
                // Each half ball has its centre 3r/8 beyond the end of the tube.
                let shift = caps * half_length * (half_length + 0.75 * radius);
                (caps + tube, cap_moments + tube_moments + DVec3::new(shift, 0.0, shift))
            }
            Shape::Hull(ref hull) => return Self::of_hull(hull),
        };
        centered(mass, moments)
    }

    /// Sums tetrahedra that share one vertex. Each has ∫xxᵀ = V/20 · (Σpᵢpᵢᵀ + (Σpᵢ)(Σpᵢ)ᵀ).
    fn of_hull(hull: &Hull) -> Self {
        let apex = hull.vertices[0];
        let (mut mass, mut moment, mut spread) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for face in &hull.faces {
            for edge in face.corners[1..].windows(2) {
                let [a, b, c] = [face.corners[0] - apex, edge[0] - apex, edge[1] - apex];
                let (volume, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
                mass += volume;
                moment += sum * (volume / 4.0);
                spread += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (volume / 20.0);
            }
        }
        let center = moment / mass;
        Self { mass, center: apex + center, inertia: inertia_of_spread(spread - outer(center, center) * mass) }
    }

    fn placed(&self, pose: &Pose) -> Self {
        let basis = DMat3::from_quat(pose.rotation);
        Self { mass: self.mass, center: pose.point(self.center), inertia: basis * self.inertia * basis.transpose() }
    }
}

/// I = tr(C)·E − C, where C = ∫xxᵀ dm.
fn inertia_of_spread(spread: DMat3) -> DMat3 {
    DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread
}
