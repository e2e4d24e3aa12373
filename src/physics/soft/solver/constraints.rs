//! The contacts and pins of a group of soft bodies for one step, and the rigid bodies at their other ends.
//!
//! Symbols: a constraint acts at a blend Σ wᵢ·xᵢ of up to four nodes, and has the force f there and −f at its other
//! end. u is a displacement over the step, n a contact's normal, and μ its friction coefficient.
//!
//! ```text
//! offset   c = start + Σ wᵢ·uᵢ − (u of the other end)    J = wᵢ·1 on each node, and −(1, −[r]×) on a rigid body
//! pin      c = 0
//! contact  n·c ≥ 0,  0 ≤ n·f ≤ strength,  and friction opposes the rest of c with at most μ·(n·f)
//! ```

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::newton::NewtonSolver;
use super::rigid_end::RigidEnd;
use crate::geometry::diagonal_of;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::soft::coupling::SpatialPair;
use crate::physics::soft::pin::Holder;
use crate::physics::soft::set::{ExternalLoad, SoftBodies, soft_of};
use crate::physics::tuning::{
    CLOSED_GAP, NEARLY_ALL, SOFT_CONTACT_STRENGTH, SOFT_FRICTION_COMPLIANCE, SOFT_HELD_ACCELERATION, SOFT_STOPPED_SPEED,
};

#[derive(Clone, Copy)]
pub enum OtherEnd {
    /// A body that cannot be pushed, whose motion is already in the constraint's `start`.
    Immovable,
    /// A dynamic rigid body: its index in the group's list, and the arm from its centre of mass.
    Rigid(usize, DVec3),
    /// Another soft body: its index in the group, and the point on it.
    Soft(usize, MaterialPoint),
}

/// A contact or a pin of the soft body `member`. Its offset is `start`, plus the displacement of `point`, less that of
/// the other end.
pub struct SoftConstraint {
    pub member: usize,
    /// The index among the soft body's contacts, or among its pins if there is no normal.
    pub index: usize,
    pub point: MaterialPoint,
    pub other: OtherEnd,
    pub start: DVec3,
    pub normal: Option<DVec3>,
    pub friction: f64,
    /// N: the most that a contact with a dynamic body pushes.
    pub strength: f64,
    /// m: how much of its overlap it is asked to undo in this step. That is included in `start`.
    recovery: f64,
    /// N: the most that it pushes for that. A body that is wedged between nodes cannot be parted by any force.
    recovery_force: f64,
    /// The force (N) on `point`.
    pub force: DVec3,
    pub offset: DVec3,
    /// Whether it is in the active set, because it carries a force or has been found to close.
    pub is_active: bool,
}

/// The contacts and pins of one group, with the rigid bodies at their other ends.
#[derive(Default)]
pub struct SoftConstraints {
    pub list: Vec<SoftConstraint>,
    pub rigids: Vec<RigidEnd>,
}

impl SoftConstraints {
    /// Starts again with the contacts and pins that the soft bodies `members` have now. Overlaps part at `recovery_speed` (m/s).
    pub fn gather(
        &mut self,
        members: &[BodyId],
        soft_bodies: &SoftBodies,
        bodies: &Bodies,
        (gravity, duration): (DVec3, f64),
        recovery_speed: f64,
    ) {
        self.rigids.clear();
        self.list.clear();
        // A rigid body with no measured load is taken to be under gravity alone if it has been falling.
        let load_on = |id: BodyId| {
            soft_bodies.external_load_on(id).unwrap_or([bodies[id].free_fall(gravity) * bodies[id].mass(), DVec3::ZERO])
        };
        for (member, &id) in members.iter().enumerate() {
            let soft = soft_of(bodies, id);
            let constraint = |index, point, (other, given): (OtherEnd, DVec3), start: DVec3, force| SoftConstraint {
                member,
                index,
                point,
                other,
                start: start - given,
                normal: None,
                friction: f64::INFINITY,
                strength: f64::INFINITY,
                recovery: 0.0,
                recovery_force: f64::INFINITY,
                force,
                offset: DVec3::ZERO,
                is_active: true,
            };
            for (index, pin) in
                soft.pins.iter().enumerate().filter(|(_, pin)| matches!(pin.holder, Holder::Pin | Holder::Latch))
            {
                let carrier = &bodies[pin.carrier];
                if carrier.is_dynamic() && carrier.def.enabled {
                    let anchor = carrier.pose().point(pin.anchor);
                    let end = self.end_on(bodies, load_on, pin.carrier, anchor - carrier.center(), duration);
                    self.list.push(constraint(
                        index,
                        MaterialPoint::node(pin.node),
                        end,
                        soft.positions[pin.node] - anchor,
                        pin.force,
                    ));
                }
            }
            let ((mu, lambda), soft_mass) = (soft.mesh.material.lame(), soft.mass());
            let cell_mass = soft_mass / soft.mesh.elements.len() as f64;
            let strength = SOFT_CONTACT_STRENGTH * (2.0 * mu + lambda) * soft.mesh.cell.powi(2)
                + cell_mass * SOFT_STOPPED_SPEED / duration
                + soft_mass * SOFT_HELD_ACCELERATION;
            let overlaps = soft.contacts.iter().filter(|contact| contact.other_point.is_some() && contact.gap < 0.0);
            let overlaps = overlaps.count().max(1) as f64;
            for (index, contact) in soft.contacts.iter().enumerate() {
                let end = match contact.other_point.zip(members.iter().position(|&id| id == contact.other)) {
                    Some((point, other)) => (OtherEnd::Soft(other, point), DVec3::ZERO),
                    None => self.end_on(bodies, load_on, contact.other, contact.arm, duration),
                };
                let recovery = (-contact.gap).clamp(0.0, recovery_speed * duration);
                let start = contact.normal * contact.gap.max(-recovery) - contact.carried * duration;
                let (normal, friction, is_active) =
                    (Some(contact.normal), contact.friction, contact.force != DVec3::ZERO);
                let [strength, recovery_force] = match end.0 {
                    OtherEnd::Rigid(rigid, _) => {
                        let lighter = bodies[contact.other].mass().min(soft_mass);
                        [strength, 2.0 * self.rigids[rigid].load[0].length() + lighter * recovery_speed / duration]
                    }
                    // Soft bodies meet at many nodes, which share the force.
                    OtherEnd::Soft(..) => {
                        let other_mass = bodies[contact.other].mass();
                        let weight = (soft_mass + other_mass) * gravity.length();
                        let total = 2.0 * weight + soft_mass.min(other_mass) * recovery_speed / duration;
                        [f64::INFINITY, total / overlaps]
                    }
                    OtherEnd::Immovable => [f64::INFINITY; 2],
                };
                self.list.push(SoftConstraint {
                    normal,
                    friction,
                    is_active,
                    strength,
                    recovery,
                    recovery_force,
                    ..constraint(index, contact.point, end, start, contact.force)
                });
            }
        }
    }

    /// The end of a constraint at `arm` from the centre of mass of the body `id`. For an immovable body, it also returns that point's
    /// displacement over the step.
    fn end_on(
        &mut self,
        bodies: &Bodies,
        load_on: impl Fn(BodyId) -> SpatialPair,
        id: BodyId,
        arm: DVec3,
        duration: f64,
    ) -> (OtherEnd, DVec3) {
        let body = &bodies[id];
        if !body.is_dynamic() || body.soft.is_some() {
            return (OtherEnd::Immovable, body.motion.velocity_at(arm) * duration);
        }
        let index = self.rigids.iter().position(|rigid| rigid.id == id).unwrap_or_else(|| {
            self.rigids.push(RigidEnd::new(id, body, load_on(id), duration));
            self.rigids.len() - 1
        });
        (OtherEnd::Rigid(index, arm), DVec3::ZERO)
    }

    /// Puts the present forces on the soft bodies' nodes and on the rigid bodies.
    pub fn apply_forces(&mut self, newtons: &mut [NewtonSolver]) {
        let Self { list: constraints, rigids } = self;
        newtons.iter_mut().for_each(|newton| newton.forces.fill(DVec3::ZERO));
        rigids.iter_mut().for_each(|rigid| rigid.displacement = rigid.free);
        for constraint in constraints.iter().filter(|constraint| constraint.is_active) {
            constraint
                .point
                .parts()
                .for_each(|(node, weight)| newtons[constraint.member].forces[node] += constraint.force * weight);
            match constraint.other {
                OtherEnd::Immovable => {}
                OtherEnd::Rigid(index, arm) => rigids[index].push(-constraint.force, arm),
                OtherEnd::Soft(other, point) => {
                    point.parts().for_each(|(node, weight)| newtons[other].forces[node] -= constraint.force * weight)
                }
            }
        }
    }

    /// Requests the nodes of the active constraints of the soft bodies' compliance matrices.
    pub fn request_compliance(&self, newtons: &mut [NewtonSolver]) {
        for constraint in self.list.iter().filter(|constraint| constraint.is_active) {
            newtons[constraint.member].compliance.request(&constraint.point);
            if let OtherEnd::Soft(other, point) = &constraint.other {
                newtons[*other].compliance.request(point);
            }
        }
    }

    /// Finds each constraint's offset after the soft bodies' Newton steps.
    pub fn find_offsets(&mut self, newtons: &[NewtonSolver]) {
        let Self { list: constraints, rigids } = self;
        let after = |member: usize, point: &MaterialPoint| {
            point.blend(&newtons[member].displacements) + point.blend(&newtons[member].step)
        };
        for constraint in constraints {
            let other = match constraint.other {
                OtherEnd::Immovable => DVec3::ZERO,
                OtherEnd::Rigid(index, arm) => rigids[index].displacement_at(arm),
                OtherEnd::Soft(other, point) => after(other, &point),
            };
            constraint.offset = constraint.start + after(constraint.member, &constraint.point) - other;
        }
    }

    /// Adds the contacts that the Newton steps would close too far to the active set. Returns whether there were any.
    pub fn activate_closing(&mut self, tolerance: f64) -> bool {
        // A body that is obstructed may never arrive. The coupling is linear, and would then pull it in. It gets a stop instead.
        let may_arrive = |constraint: &SoftConstraint, normal: DVec3| {
            constraint.start.dot(normal) < CLOSED_GAP
                || constraint.rigid().is_none_or(|(rigid, _)| !self.rigids[rigid].is_obstructed)
        };
        let closing = self.list.iter_mut().filter(|constraint| {
            let closes = |normal: DVec3| constraint.offset.dot(normal) < -tolerance && may_arrive(constraint, normal);
            !constraint.is_active && constraint.normal.is_some_and(closes)
        });
        closing.map(|constraint| constraint.is_active = true).count() > 0
    }

    /// Adds to `external_loads` the load on each rigid body apart from the soft bodies', found from its change of
    /// momentum.
    pub fn measure_external_loads(&self, bodies: &Bodies, duration: f64, external_loads: &mut Vec<ExternalLoad>) {
        for rigid in &self.rigids {
            if external_loads.iter().all(|external| external.body != rigid.id) {
                let body = &bodies[rigid.id];
                let [pushed, turned] = [
                    body.motion.velocity - rigid.inertial[0] / duration,
                    body.motion.angular_velocity - rigid.inertial[1] / duration,
                ];
                let inertia = body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments);
                external_loads.push(ExternalLoad {
                    body: rigid.id,
                    load: [pushed * body.mass() / duration, inertia * turned / duration],
                });
            }
        }
        for constraint in self.list.iter().filter(|constraint| constraint.force.is_finite()) {
            let Some((rigid, arm)) = constraint.rigid() else { continue };
            for ExternalLoad { load, .. } in
                external_loads.iter_mut().filter(|external| external.body == self.rigids[rigid].id)
            {
                *load = [load[0] + constraint.force, load[1] + arm.cross(constraint.force)];
            }
        }
    }
}

impl SoftConstraint {
    pub fn rigid(&self) -> Option<(usize, DVec3)> {
        if let OtherEnd::Rigid(index, arm) = self.other { Some((index, arm)) } else { None }
    }

    /// The directions in which it resists motion, each with its own compliance (m/N). Sliding counts as a damper with
    /// the predicted force at the predicted slip, so it can never drive a body.
    pub fn directions(&self) -> ArrayVec<(DVec3, f64), 3> {
        let Some(normal) = self.normal else { return DVec3::AXES.map(|axis| (axis, 0.0)).into() };
        let (pressure, friction_force) = (self.force.dot(normal), self.force.reject_from_normalized(normal).length());
        let slip = if friction_force < NEARLY_ALL * self.friction * pressure {
            0.0
        } else {
            self.offset.reject_from_normalized(normal).length() / friction_force
        };
        let (tangents, is_crushing) =
            (<[DVec3; 2]>::from(normal.any_orthonormal_pair()), pressure >= NEARLY_ALL * self.strength);
        let normal_row = (normal, if is_crushing { self.offset.dot(normal).abs() / pressure } else { 0.0 });
        [normal_row]
            .into_iter()
            .chain(tangents.map(|tangent| (tangent, slip)))
            .filter(|(_, compliance)| pressure > 0.0 && compliance.is_finite())
            .collect()
    }

    /// Its law, where its offset changes by `compliance` (m) for each newton of its force.
    pub fn law(&self, compliance: &DMat3) -> Law {
        let Some(normal) = self.normal else { return Law::Pin { stiffness: compliance.inverse() } };
        let along = *compliance * normal;
        // One factor for both tangents, so that sliding friction comes out exactly opposite to the slip.
        let across = SOFT_FRICTION_COMPLIANCE * (diagonal_of(compliance).element_sum() - along.dot(normal));
        Law::Contact {
            normal,
            sideways: along.reject_from_normalized(normal),
            stiffness: [along.dot(normal).recip(), across.recip()],
            friction: self.friction,
            strength: self.strength,
            recovery: (self.recovery, self.recovery_force),
        }
    }
}

/// What the sweeps need to know of a [`SoftConstraint`].
pub enum Law {
    Pin {
        /// N/m
        stiffness: DMat3,
    },
    Contact {
        normal: DVec3,
        /// The slip (m) for each newton along the normal.
        sideways: DVec3,
        /// N/m, along the normal and across it.
        stiffness: [f64; 2],
        friction: f64,
        strength: f64,
        recovery: (f64, f64),
    },
}

impl Law {
    /// What one Gauss-Seidel update makes of `force` at this offset. A pin closes all of it. A contact closes only its
    /// gap, by pushing, and its slip as far as Coulomb's law allows.
    #[inline(always)]
    pub fn updated(&self, force: DVec3, offset: DVec3) -> DVec3 {
        match *self {
            Self::Pin { stiffness } => force - stiffness * offset,
            Self::Contact { normal, sideways, stiffness, friction, strength, recovery: (depth, most) } => {
                let (old, gap) = (force.dot(normal), offset.dot(normal));
                let parting = old - gap * stiffness[0];
                if parting <= 0.0 {
                    return DVec3::ZERO;
                }
                let pressure = parting.min(most).max(parting - depth * stiffness[0]).min(strength);
                let slip = offset - normal * gap + sideways * (pressure - old);
                normal * pressure + (force - normal * old - slip * stiffness[1]).clamp_length_max(friction * pressure)
            }
        }
    }
}
