//! Measurements that the step itself does not need: each axis of a joint, the contacts, and the energies.

use glam::DVec3;

use super::joint::{DriveLaw, Freedom, Joint, JointId, Stop};
use super::joint_frame::JointFrame;
use super::world::{World, link_holds};

/// A limit nearer than this (m or rad) counts as reached.
const AT_LIMIT: f64 = 2e-5;

/// In m and N, or rad and N·m.
#[derive(Clone, Copy, Debug, Default)]
pub struct AxisGauge {
    pub value: f64,
    pub speed: f64,
    /// The drive's, as the last step's mean.
    pub effort: f64,
    pub is_at_limit: bool,
    pub is_saturated: bool,
}

/// Of all the dynamic bodies together, in J, kg·m/s and kg·m²/s. Heights and arms are taken from the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub kinetic: f64,
    pub potential: f64,
    pub elastic: f64,
    pub momentum: DVec3,
    pub angular_momentum: DVec3,
}

impl Joint {
    pub(super) fn is_saturated(&self, axis: usize) -> bool {
        self.def.axes[axis].drive.is_some_and(|drive| self.meter.efforts[axis].abs() >= 0.999 * drive.max_force)
    }

    /// The way left to the nearer limit of an axis, which is negative past it, and that limit's stop.
    fn gap(&self, frame: &JointFrame, axis: usize) -> Option<(f64, Stop)> {
        let (def, value) = (&self.def, frame.coordinates[axis]);
        match def.axes[axis].freedom {
            Freedom::Limited { low, high, stop } => Some(((value - low).min(high - value), stop)),
            Freedom::Shared if axis < 3 => Some((def.ball.0 - def.shared_offset(frame).length(), def.ball.1)),
            Freedom::Shared => def.cone_gap(frame).map(|(gap, _)| (gap, def.cone.1)),
            Freedom::Free | Freedom::Locked => None,
        }
    }

    /// J in its drives' springs and its soft limits.
    fn elastic_energy(&self, frame: &JointFrame) -> f64 {
        let def = &self.def;
        let drives = def.working_drives().map(|(axis, drive)| {
            let DriveLaw::Spring { spring, per_mass, .. } = drive.law else { return 0.0 };
            let stiffness = spring.stiffness * if per_mass { self.driven_masses[axis] } else { 1.0 };
            stored(stiffness, frame.past(drive.target, axis, def.hinge_axis().is_some()).abs(), drive.max_force)
        });
        let is_shared = |axis: usize| def.axes[axis].freedom == Freedom::Shared;
        let counted = (0..6).filter(|&axis| !(is_shared(axis) && (axis / 3 * 3..axis).any(is_shared)));
        let limits = counted.filter_map(|axis| self.gap(frame, axis));
        let limits = limits.map(|(gap, stop)| stored(stop.spring.stiffness, (-gap).max(0.0), f64::INFINITY));
        let slerp = def
            .slerp
            .map(|slerp| stored(slerp.spring.stiffness, frame.rotation.angle_between(slerp.target), slerp.max_torque));
        drives.chain(limits).chain(slerp).sum()
    }
}

/// The work done on a spring whose force is bounded.
fn stored(stiffness: f64, stretch: f64, bound: f64) -> f64 {
    let force = (stiffness * stretch).min(bound);
    if force > 0.0 { force * (stretch - force / stiffness / 2.0) } else { 0.0 }
}

impl World {
    pub fn gauges(&self, id: JointId) -> [AxisGauge; 6] {
        let joint = &self.joints[id];
        let (bodies @ [a, b], frame) = (self.bodies_of(joint), joint.frame(self.bodies_of(joint)));
        let sliding = b.motion.velocity_at(frame.arms[1]) - a.motion.velocity_at(frame.arms[0]);
        let (turning, gradients) = (bodies[1].spin() - bodies[0].spin(), frame.gradients());
        std::array::from_fn(|axis| AxisGauge {
            value: frame.coordinates[axis],
            speed: gradients[axis].dot(if axis < 3 { sliding } else { turning }),
            effort: joint.meter.efforts[axis],
            is_at_limit: !joint.broken && joint.gap(&frame, axis).is_some_and(|(gap, _)| gap < AT_LIMIT),
            is_saturated: joint.is_saturated(axis),
        })
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for (_, body) in self.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.def.enabled) {
            totals.potential -= body.mass() * self.settings.gravity.dot(body.center());
            if let Some(soft) = &body.soft {
                for (mass, position, velocity) in soft.particles() {
                    totals.kinetic += mass * velocity.length_squared() / 2.0;
                    totals.momentum += velocity * mass;
                    totals.angular_momentum += position.cross(velocity) * mass;
                }
                totals.elastic += soft.strain_energy();
                continue;
            }
            let momentum = body.velocity() * body.mass();
            let spin_momentum = body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments) * body.spin();
            totals.kinetic += (momentum.dot(body.velocity()) + spin_momentum.dot(body.spin())) / 2.0;
            totals.momentum += momentum;
            totals.angular_momentum += spin_momentum + body.center().cross(momentum);
        }
        for (_, joint) in
            self.joints.iter().filter(|(_, joint)| link_holds(&self.bodies, joint.def.bodies, joint.broken))
        {
            totals.elastic += joint.elastic_energy(&joint.frame(self.bodies_of(joint)));
        }
        for (_, rope) in self.ropes.iter().filter(|(_, rope)| link_holds(&self.bodies, rope.bodies(), rope.broken)) {
            let (stiffness, stretch) = (rope.def.stiffness.unwrap_or(0.0), self.path_of(&rope.def) - rope.length);
            totals.elastic += stored(stiffness / rope.length.max(1e-3), stretch.max(0.0), f64::INFINITY);
        }
        totals
    }

    /// Each point that touches, with the force (N) there on the upper of its two bodies, friction included.
    pub fn contact_forces(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.collisions
            .all()
            .filter(|contact| contact.is_closed())
            .flat_map(|contact| {
                let (frame, forces) = (
                    self.bodies[contact.bodies[0]].motion.frame,
                    super::collision::ContactForces::from(contact.forces),
                );
                let normal = frame.rotation * contact.local_normal;
                let per_newton = normal + forces.friction / forces.normal.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let sign = if normal.dot(self.settings.gravity) > 0.0 { -1.0 } else { 1.0 };
                let touching =
                    contact.points.iter().zip(forces.normal).filter(|(point, force)| *force > 0.0 || point.gap < 1e-3);
                touching.map(move |(point, force)| (frame.point(point.anchors[0]), per_newton * force * sign))
            })
            .chain(self.soft_contact_forces())
    }
}
