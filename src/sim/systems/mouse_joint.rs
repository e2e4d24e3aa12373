//! The mouse's hold on a body or a rope: a spring that is scaled to the mass of the whole machine that the body is part of.

use glam::DVec3;

use crate::geometry::Pose;
use crate::physics::{
    Axis, BodyId, Drive, DriveLaw, Freedom, Holder, JointDef, JointId, RopeId, SlerpDrive, Spring, World,
    weightless_point,
};

/// The natural frequency of the spring, which is critically damped, in rad/s.
const FREQUENCY: f64 = 20.0;
/// The greatest acceleration that the spring gives, in m/s².
const MAX_ACCELERATION: f64 = 100.0;
/// How fast a held body's angular velocity dies away, in 1/s.
const ANGULAR_DAMPING: f64 = 2.0;

/// The mass of the handle by which a rope is held, as a fraction of the mass that it may have to move, which is taken to be at
/// least `LEAST_MASS` kg.
const HANDLE_SHARE: f64 = 1e-3;
const LEAST_MASS: f64 = 0.01;

const HAND: Holder = Holder::Hand { frequency: FREQUENCY, strongest: MAX_ACCELERATION };

/// The held body, if there is one, and how it is held.
#[derive(Clone, Default)]
pub struct MouseJoint(Option<(BodyId, Attachment)>);

#[derive(Clone, Copy)]
enum Attachment {
    Joint(JointId),
    /// A joint to a handle that has been made for the purpose, and tied to a rope.
    Handle(JointId),
    /// Pins on a soft body, with the point that they pull toward.
    Pins(DVec3),
}

impl MouseJoint {
    pub fn body(&self) -> Option<BodyId> {
        self.0.map(|(body, _)| body)
    }

    /// Releases what it holds, and takes hold of a dynamic body at a point in the world.
    pub fn attach(&mut self, world: &mut World, id: BodyId, point: DVec3) {
        self.release(world);
        let body = world.body(id);
        if !body.is_dynamic() {
            return;
        }
        if body.soft().is_some() {
            self.0 = Some((id, Attachment::Pins(point)));
            return world.hold_soft(id, point, world.origin(), HAND);
        }
        self.0 = Some((id, Attachment::Joint(Self::add_spring(world, id, point, mass_of_all(world, [id])))));
    }

    /// Releases what it holds, and takes hold of the point of a rope's cable that is nearest to `point`.
    pub fn attach_to_rope(&mut self, world: &mut World, id: RopeId, point: DVec3) {
        self.release(world);
        let rope = world.rope(id);
        let Some(cable) = &rope.def().cable else { return };
        let mut ends: Vec<BodyId> = world.bodies_on_cable(id).collect();
        ends.dedup();
        let mass = (mass_of_all(world, ends) + cable.mass_per_length * rope.length()).max(LEAST_MASS);
        let handle = world.add_body(weightless_point(HANDLE_SHARE * mass), Pose { position: point, ..Pose::IDENTITY });
        world.tie_cable(id, handle);
        self.0 = Some((handle, Attachment::Handle(Self::add_spring(world, handle, point, mass))));
    }

    /// Adds the joint that pulls a body, and with it this `mass` (kg), toward `point`.
    fn add_spring(world: &mut World, id: BodyId, point: DVec3, mass: f64) -> JointId {
        let body = world.body(id);
        let pull = Spring { stiffness: mass * FREQUENCY * FREQUENCY, damping: 2.0 * mass * FREQUENCY };
        let drive = Drive {
            law: DriveLaw::Spring { spring: pull, target_velocity: 0.0, per_mass: false },
            target: 0.0,
            max_force: mass * MAX_ACCELERATION,
        };
        let damper = Spring {
            stiffness: 0.0,
            damping: ANGULAR_DAMPING * body.mass() * body.bounding_radius() * body.bounding_radius() / 2.0,
        };
        let def = JointDef {
            axes: std::array::from_fn(|axis| Axis {
                freedom: Freedom::Free,
                drive: (axis < 3).then_some(drive),
                friction: 0.0,
            }),
            slerp: Some(SlerpDrive { spring: damper, target: Default::default(), max_torque: f64::INFINITY }),
            collide_connected: true,
            ..JointDef::fixed([world.origin(), id], point)
        };
        world.add_joint(def)
    }

    pub fn set_target(&mut self, world: &mut World, point: DVec3) {
        match &mut self.0 {
            Some((body, Attachment::Pins(last))) => world.move_hand(*body, point - std::mem::replace(last, point)),
            Some((_, Attachment::Joint(joint) | Attachment::Handle(joint))) => {
                let mut def = world.joint(*joint).def().clone();
                let offset = point - def.anchor_a;
                let drives = def.axes.iter_mut().flat_map(|axis| &mut axis.drive);
                drives.zip(offset.to_array()).for_each(|(drive, target)| drive.target = target);
                world.redefine_joint(*joint, def);
            }
            None => {}
        }
    }

    pub fn release(&mut self, world: &mut World) {
        match self.0.take() {
            Some((_, Attachment::Joint(joint))) => world.remove_joint(joint),
            Some((handle, Attachment::Handle(joint))) => {
                world.remove_joint(joint);
                world.untie_cables(handle);
                world.remove_body(handle);
            }
            Some((body, Attachment::Pins(_))) => world.release_soft(body, world.origin(), HAND),
            None => {}
        }
    }

    /// Where the held point of the body is, at the fraction `share` of the last step.
    pub fn held_point(&self, world: &World, share: f64) -> Option<DVec3> {
        let (id, attachment) = self.0?;
        let body = world.body(id);
        match attachment {
            Attachment::Joint(joint) | Attachment::Handle(joint) => {
                Some(body.pose_during_step(share).point(world.joint(joint).connected_anchor()))
            }
            Attachment::Pins(_) => body.soft()?.held_point(share),
        }
    }
}

/// kg: the mass of these bodies and of all that is joined to them.
fn mass_of_all(world: &World, bodies: impl IntoIterator<Item = BodyId>) -> f64 {
    let dynamic = bodies.into_iter().filter(|&id| world.body(id).is_dynamic());
    let mut members: Vec<BodyId> = dynamic.flat_map(|id| world.assembly(id)).collect();
    members.sort_by_key(|member| member.index());
    members.dedup();
    members.iter().map(|&member| world.body(member).mass()).sum()
}
