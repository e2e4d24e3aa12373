//! Measurements that the step itself does not need: each axis of a joint, the contacts, and the energies.

use glam::DVec3;

use super::collision::forces::ContactForces;
use super::constraints::joint::Joint;
use super::constraints::joint_def::{DriveLaw, Freedom, Stop};
use super::constraints::joint_frame::JointFrame;
use super::constraints::rope::Rope;
use super::constraints::set::ConstraintId;
use super::dynamics::body::Body;
use super::handles::{BodyId, JointId};
use super::solver::direct::probing::{DrivenMass, probe_driven_masses};
use super::solver::state::SolverInput;
use super::tuning::{AT_LIMIT_READING, CLOSED_GAP, SHORTEST_SPRING};
use super::world::World;

/// The state of one axis of a joint, in m and N, or in rad and N·m.
#[derive(Clone, Copy, Debug, Default)]
pub struct AxisState {
    pub value: f64,
    pub speed: f64,
    /// The force or torque of the axis's drive, as the mean over the last step.
    pub effort: f64,
    pub is_at_limit: bool,
    pub is_saturated: bool,
}

/// The energies (J), momentum (kg·m/s) and angular momentum (kg·m²/s) of all the dynamic bodies together. Heights and
/// arms are taken from the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub kinetic: f64,
    pub potential: f64,
    pub elastic: f64,
    pub momentum: DVec3,
    pub angular_momentum: DVec3,
}

impl Totals {
    pub(super) fn add_body(&mut self, body: &Body, gravity: DVec3) {
        let weighed = body.mass() * body.def.applied.map_or(1.0, |applied| applied.gravity_scale);
        self.potential -= weighed * gravity.dot(body.center());
        if let Some(soft) = &body.soft {
            soft.particles().for_each(|(mass, position, velocity)| self.add_particle(mass, position, velocity));
            self.elastic += soft.strain_energy();
            return;
        }
        let momentum = body.velocity() * body.mass();
        let own_angular_momentum =
            body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments) * body.angular_velocity();
        self.kinetic += (momentum.dot(body.velocity()) + own_angular_momentum.dot(body.angular_velocity())) / 2.0;
        self.momentum += momentum;
        self.angular_momentum += own_angular_momentum + body.center().cross(momentum);
    }

    fn add_particle(&mut self, mass: f64, position: DVec3, velocity: DVec3) {
        self.kinetic += mass * velocity.length_squared() / 2.0;
        self.momentum += velocity * mass;
        self.angular_momentum += position.cross(velocity) * mass;
    }
}

impl Joint {
    /// The distance to the nearer limit of an axis, which is negative past it, and what happens at that limit.
    fn gap(&self, frame: &JointFrame, axis: usize) -> Option<(f64, Stop)> {
        let (def, value) = (&self.def, frame.coordinates[axis]);
        match def.axes[axis].freedom {
            Freedom::Limited { low, high, stop } => Some(((value - low).min(high - value), stop)),
            Freedom::Shared if axis < 3 => Some((def.ball.0 - def.shared_offset(frame).length(), def.ball.1)),
            Freedom::Shared => def.cone_gap(frame).map(|(gap, _)| (gap, def.cone.1)),
            Freedom::Free | Freedom::Locked => None,
        }
    }

    /// The energy (J) in the joint's spring drives and soft limits.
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
    pub fn gauges(&self, id: JointId) -> [AxisState; 6] {
        let joint = &self.constraints[id];
        let bodies @ [a, b] = self.bodies.pair(joint.def.bodies);
        let frame = joint.frame(bodies);
        let sliding = b.motion.velocity_at(frame.arms[1]) - a.motion.velocity_at(frame.arms[0]);
        let (turning, gradients) = (bodies[1].angular_velocity() - bodies[0].angular_velocity(), frame.gradients());
        std::array::from_fn(|axis| AxisState {
            value: frame.coordinates[axis],
            speed: gradients[axis].dot(if axis < 3 { sliding } else { turning }),
            effort: joint.meter.efforts[axis],
            is_at_limit: !joint.broken && joint.gap(&frame, axis).is_some_and(|(gap, _)| gap < AT_LIMIT_READING),
            is_saturated: joint.is_saturated(axis),
        })
    }

    /// The mass and the load that each of the given joint axes drives; `None` where something keeps it from moving.
    pub fn driven_masses(&self, axes: &[(JointId, usize)]) -> Vec<Option<DrivenMass>> {
        let Self { settings, bodies, constraints, collisions, activity, .. } = self;
        probe_driven_masses(
            &SolverInput { settings, bodies, constraints, contacts: collisions.contacts(), activity, couplings: &[] },
            axes,
        )
    }

    /// A hash that changes with any bit of any body's motion, joint's load, or rope's or coupling's state.
    pub fn digest(&self) -> u64 {
        let bodies = self.bodies.iter().flat_map(|(_, body)| {
            let motion = &body.motion;
            let vectors = [motion.frame.position, motion.velocity, motion.angular_velocity]
                .into_iter()
                .flat_map(|part| part.to_array());
            vectors.chain(motion.frame.rotation.to_array()).chain([f64::from(body.is_asleep())])
        });
        let joints = self.constraints.joints().iter().flat_map(|(_, joint)| {
            let load = joint.load();
            [load.force.to_array(), load.torque.to_array(), [joint.twist, f64::from(joint.broken), 0.0]]
                .into_iter()
                .flatten()
        });
        let ropes =
            self.constraints.ropes().iter().flat_map(|(_, rope)| [rope.length, rope.tension(), f64::from(rope.broken)]);
        let couplings =
            self.constraints.couplings().iter().flat_map(|(_, coupling)| [coupling.force(), coupling.slip()]);
        // FNV-1a, a word at a time, with a rotation so that high bits reach the low ones.
        let mix = |hash: u64, number: f64| (hash ^ number.to_bits()).wrapping_mul(0x100_0000_01b3).rotate_left(29);
        let nodes =
            self.soft_bodies.ids().iter().filter_map(|&id| self.bodies[id].soft()).flat_map(|soft| soft.particles());
        let nodes = nodes
            .chain(self.cable_particles())
            .flat_map(|(_, position, velocity)| [position, velocity])
            .flat_map(|part| part.to_array());
        bodies.chain(nodes).chain(joints).chain(ropes).chain(couplings).fold(0xcbf2_9ce4_8422_2325, mix)
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for (_, body) in self.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.def.enabled) {
            totals.add_body(body, self.settings.gravity);
        }
        for (mass, position, velocity) in self.cable_particles() {
            totals.potential -= mass * self.settings.gravity.dot(position);
            totals.add_particle(mass, position, velocity);
        }
        for id in self.constraints.ids_in_force(&self.bodies) {
            totals.elastic += match id {
                ConstraintId::Joint(id) => {
                    let joint = &self.constraints[id];
                    joint.elastic_energy(&joint.frame(self.bodies.pair(joint.def.bodies)))
                }
                ConstraintId::Rope(id) if let Rope { def, cable: Some(cable), .. } = &self.constraints[id] => {
                    def.stiffness.map_or(0.0, |stiffness| cable.strain_energy(stiffness))
                }
                ConstraintId::Rope(id) => {
                    let Rope { def, length, .. } = &self.constraints[id];
                    let stiffness = def.stiffness.unwrap_or(0.0) / length.max(SHORTEST_SPRING);
                    stored(stiffness, (def.path_length(&self.bodies) - length).max(0.0), f64::INFINITY)
                }
                ConstraintId::Coupling(_) => 0.0,
            };
        }
        totals
    }

    /// N: the sum of the forces of a body's contacts, as the mean over the last step.
    pub fn contact_force(&self, id: BodyId) -> DVec3 {
        let contacts = self.collisions.contacts();
        contacts.meter().force_on(id, || {
            let rigid = contacts.dormant().iter().filter_map(|contact| {
                let [first, _] = [self.bodies.get(contact.bodies[0])?, self.bodies.get(contact.bodies[1])?];
                let normal = first.motion.frame.rotation * contact.local_normal;
                Some((contact.bodies, ContactForces::from(contact.forces).total(normal)))
            });
            // One that has only just fallen asleep was still solved in the last step.
            let soft = self.soft_bodies.contact_loads(&self.bodies, Body::is_asleep);
            rigid.chain(soft.filter(|&([_, soft], _)| !self.activity.active().contains(&soft)))
        })
    }

    /// Each point that touches, with the force (N) there on the upper of its two bodies, friction included.
    pub fn contact_forces(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.collisions
            .contacts()
            .all()
            .filter(|contact| contact.is_closed())
            .flat_map(|contact| {
                let (frame, forces) =
                    (self.bodies[contact.bodies[0]].motion.frame, ContactForces::from(contact.forces));
                let normal = frame.rotation * contact.local_normal;
                let per_newton = normal + forces.friction / forces.normal.iter().sum::<f64>().max(f64::MIN_POSITIVE);
                let sign = if normal.dot(self.settings.gravity) > 0.0 { -1.0 } else { 1.0 };
                let touching = contact
                    .points
                    .iter()
                    .zip(forces.normal)
                    .filter(|(point, force)| *force > 0.0 || point.gap < CLOSED_GAP);
                touching.map(move |(point, force)| (frame.point(point.anchors[0]), per_newton * force * sign))
            })
            .chain(self.soft_bodies.contact_forces(&self.bodies))
    }
}
