//! One lane's contact with a static body, on its way into a batch.

use glam::{DVec3, Vec3};

use crate::geometry::{MAX_MANIFOLD_POINTS, Pose};
use crate::physics::collision::contact::Contact;
use crate::physics::collision::forces::ContactForces;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::solver::direct::rows::tracking::SurfacePoint;

#[derive(Clone, Copy, Default)]
pub struct SamplePoint {
    pub surface: SurfacePoint,
    /// m: its gap, and its distance from the centre of pressure.
    pub gap: f64,
    pub lever: f64,
}

/// The contact as its link sees it. It is large, so it is filled where it lies.
#[derive(Default)]
pub struct Sample {
    /// 1 if the link is the contact's second body, and otherwise −1.
    pub sign: f64,
    pub normal: DVec3,
    pub point_count: usize,
    /// The last one stands for each point that it lacks.
    points: [SamplePoint; MAX_MANIFOLD_POINTS + 1],
    pub center: SurfacePoint,
    pub forces: ContactForces,
    pub carried: DVec3,
    /// Of sliding, rolling and spinning friction.
    pub coefficients: [f64; 3],
    /// m
    pub thickness: f64,
    pub slop: f64,
    pub is_tracked: bool,
}

impl Sample {
    #[inline]
    pub fn point(&self, index: usize) -> &SamplePoint {
        &self.points[if index < self.point_count { index } else { MAX_MANIFOLD_POINTS }]
    }

    /// Becomes no contact.
    #[inline]
    pub fn clear(&mut self) {
        (self.sign, self.normal, self.point_count, self.center) = (0.0, DVec3::Y, 0, SurfacePoint::default());
        (self.forces, self.carried, self.coefficients) = Default::default();
        (self.thickness, self.slop, self.is_tracked) = (0.0, 0.0, false);
    }

    pub fn take(&mut self, contact: &Contact, bodies: &Bodies) {
        let side = usize::from(contact.is_dynamic[1]);
        let (body, sign) = (&bodies[contact.bodies[side]], [-1.0, 1.0][side]);
        let normal = bodies[contact.bodies[0]].motion.frame.rotation * contact.local_normal * sign;
        let index = contact.colliders()[side].index as usize;
        let tracked = contact
            .is_tracked
            .then(|| (body.collider_pose(index, Pose::IDENTITY), body.motion.frame.local_vector(-normal)));
        let surface = |anchor: DVec3| match &tracked {
            Some((collider, outward)) => {
                SurfacePoint::new(body.shape(index), collider, anchor, *outward, contact.points.flat_tilt())
            }
            None => SurfacePoint::fixed(anchor),
        };
        let (first, mean) =
            (contact.points.anchors()[side], contact.points.mean_offsets(&contact.forces.normal)[side].as_dvec3());
        (self.sign, self.normal, self.point_count, self.center) =
            (sign, normal, contact.points.len(), surface(first + mean));
        for (place, point) in self.points[..self.point_count].iter_mut().enumerate() {
            let offset = contact.points.offsets_of(place)[side];
            point.gap = contact.points.solver_gap(place).into();
            (point.surface, point.lever) = match offset == Vec3::ZERO && mean == DVec3::ZERO {
                true => (self.center, 0.0),
                false => (surface(first + offset.as_dvec3()), offset.as_dvec3().distance(mean)),
            };
        }
        let belt = contact.belt_contact.as_ref().filter(|_| contact.may_be_on_belt);
        let [rolling, spinning] = contact.turning_friction(bodies);
        (self.forces, self.carried) = (contact.forces.into(), belt.map_or(DVec3::ZERO, |belt| belt.velocity * sign));
        self.coefficients = [contact.friction(), rolling, spinning];
        (self.thickness, self.slop, self.is_tracked) = (contact.thickness.into(), contact.slop(), contact.is_tracked);
    }
}
