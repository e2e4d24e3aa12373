//! The mouse's hold on a body: a spring as strong as the whole machine is heavy.

use glam::DVec3;

use super::{Input, Sim};
use crate::physics::{Axis, BodyId, Drive, DriveLaw, Freedom, Holder, JointDef, JointId, Spring};

/// rad/s, critically damped.
const FREQUENCY: f64 = 20.0;
/// m/s²
const STRONGEST: f64 = 100.0;
/// 1/s: how fast a held body stops spinning.
const STEADYING: f64 = 2.0;

#[derive(Clone)]
pub struct Grip {
    pub body: BodyId,
    tie: Tie,
}

#[derive(Clone, Copy)]
enum Tie {
    Joint(JointId),
    /// Pins on a soft body, with the point that they pull toward.
    Pins(DVec3),
}

const HAND: Holder = Holder::Hand { frequency: FREQUENCY, strongest: STRONGEST };

impl Sim {
    /// Takes hold of a dynamic body at a point in the world.
    pub(crate) fn grab(&mut self, id: BodyId, point: DVec3) {
        self.record(|| Input::Grab(id, point));
        self.drop_grip();
        let body = self.world.body(id);
        if !body.is_dynamic() {
            return;
        }
        if body.soft().is_some() {
            self.grip = Some(Grip { body: id, tie: Tie::Pins(point) });
            return self.world.hold_soft(id, point, self.world.origin(), HAND);
        }
        let mut members: Vec<BodyId> = self.world.assembly(id).into_iter().collect();
        members.sort_by_key(|member| member.index());
        let mass: f64 = members.iter().map(|&member| self.world.body(member).mass()).sum();
        let pull = Spring { stiffness: mass * FREQUENCY * FREQUENCY, damping: 2.0 * mass * FREQUENCY };
        let drive = Drive {
            law: DriveLaw::Spring { spring: pull, target_velocity: 0.0, per_mass: false },
            target: 0.0,
            max_force: mass * STRONGEST,
        };
        let steadying = Spring { stiffness: 0.0, damping: STEADYING * body.mass() * body.reach() * body.reach() / 2.0 };
        let def = JointDef {
            axes: std::array::from_fn(|axis| Axis { freedom: Freedom::Free, drive: (axis < 3).then_some(drive) }),
            slerp: Some(crate::physics::SlerpDrive {
                spring: steadying,
                target: Default::default(),
                max_torque: f64::INFINITY,
            }),
            collide_connected: true,
            ..JointDef::fixed([self.world.origin(), id], point)
        };
        self.grip = Some(Grip { body: id, tie: Tie::Joint(self.world.add_joint(def)) });
    }

    pub(crate) fn pull_toward(&mut self, point: DVec3) {
        let Some(Grip { body, tie }) = self.grip else { return };
        self.record(|| Input::Pull(point));
        let joint = match tie {
            Tie::Joint(joint) => joint,
            Tie::Pins(last) => {
                self.grip = Some(Grip { body, tie: Tie::Pins(point) });
                return self.world.move_hand(body, point - last);
            }
        };
        let mut def = self.world.joint(joint).def().clone();
        let offset = point - def.anchor_a;
        def.axes
            .iter_mut()
            .flat_map(|axis| &mut axis.drive)
            .zip(offset.to_array())
            .for_each(|(drive, target)| drive.target = target);
        self.world.redefine_joint(joint, def);
    }

    /// The body keeps its velocity, so it can be thrown.
    pub(crate) fn let_go(&mut self) {
        if self.grip.is_some() {
            self.record(|| Input::LetGo);
            self.drop_grip();
        }
    }

    pub(super) fn drop_grip(&mut self) {
        match self.grip.take() {
            Some(Grip { tie: Tie::Joint(joint), .. }) => self.world.remove_joint(joint),
            Some(Grip { body, .. }) => self.world.release_soft(body, self.world.origin(), HAND),
            None => {}
        }
    }

    /// Where the held point of the body is now.
    pub(crate) fn held_point(&self, share: f64) -> Option<DVec3> {
        let Grip { body, tie } = self.grip.as_ref()?;
        let body = self.world.body(*body);
        match *tie {
            Tie::Joint(joint) => Some(body.pose_during_step(share).point(self.world.joint(joint).connected_anchor())),
            Tie::Pins(_) => body.soft()?.held_point(share),
        }
    }
}
