//! A joint as other engines have it: two frames, with limits and springs between them. It has no servo and no dry friction.

use glam::{DQuat, DVec3};

use super::joints::{MOTOR_GAIN, cycle};
use super::report::Report;
use crate::geometry::Pose;
use crate::physics::{Axis, Drive, DriveLaw, Freedom, JointDef, SlerpDrive, Spring, Stop, rotation_at};
use crate::scene::{Object, Rope};
use crate::sim::Sim;

/// rad/s: the natural frequency of the spring that stands for a servo. Under its load's weight it gives by g/ω², or 0.25 mm.
const SERVO_RATE: f64 = 200.0;
/// s. A servo that would take longer than this to reach its target is a motor.
const ENDLESS: f64 = 100.0;

/// Measuring the mass that one axis moves takes a solve of its whole machine, so it is not done among more joints than this.
const MAX_MEASURED: usize = 500;

/// Its angles are in radians.
#[derive(Clone)]
pub struct Link {
    pub name: String,
    /// The second is measured in the first. `None` is the world.
    pub bodies: [Option<String>; 2],
    /// Those bodies' poses at the start.
    pub poses: [Pose; 2],
    /// The joint's frame in each body's own. Where they meet, it reads zero.
    pub frames: [Pose; 2],
    pub freedoms: [Freedom; 6],
    pub drives: [Option<SpringDrive>; 6],
    /// The bound on the length of the offset, for the linear axes that are `Shared`.
    pub ball: (f64, Stop),
    /// The half angles about Y and Z, if those axes are `Shared`.
    pub cone: ([f64; 2], Stop),
    pub slerp: Option<SlerpDrive>,
    pub collide_connected: bool,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
}

#[derive(Clone, Copy, Default)]
pub struct SpringDrive {
    pub spring: Spring,
    pub target: f64,
    pub target_velocity: f64,
    pub max_force: f64,
    /// Whether the spring gives an acceleration.
    pub per_mass: bool,
}

impl SpringDrive {
    fn motor(target_velocity: f64, max_force: f64) -> Self {
        let spring = Spring { stiffness: 0.0, damping: MOTOR_GAIN * max_force.min(1e9) };
        Self { spring, target_velocity, max_force, ..Self::default() }
    }
}

impl Link {
    fn free(name: &str, bodies: [&Option<String>; 2], frames: [Pose; 2], sim: &Sim) -> Self {
        Self {
            name: name.into(),
            poses: bodies.map(|body| sim.scene().start_pose(body.as_deref())),
            bodies: bodies.map(Option::clone),
            frames,
            freedoms: [Freedom::Free; 6],
            drives: [None; 6],
            ball: Default::default(),
            cone: Default::default(),
            slerp: None,
            collide_connected: true,
            strength: [f64::INFINITY; 2],
        }
    }

    /// One link, and a second if an axis has both a drive and friction.
    pub fn of_joint(name: &str, sim: &Sim, report: &mut Report) -> Vec<Self> {
        let (Some(keys), Some(id)) = (sim.scene().joint(name), sim.find_joint(name)) else { return Vec::new() };
        let joint = sim.world().joint(id);
        let def @ JointDef { ball, cone, slerp, collide_connected, .. } = joint.def();
        let mut link = Self::free(name, [&keys.body, &keys.connected_body], [Pose::IDENTITY; 2], sim);
        let turned = link.poses[0].rotation * def.basis * rotation_at(def.start_angles, def.hinge_axis().unwrap_or(0));
        link.frames = [
            Pose::new(def.anchor_a, def.basis),
            Pose::new(joint.connected_anchor(), link.poses[1].rotation.conjugate() * turned),
        ];
        (link.ball, link.cone, link.collide_connected) = (*ball, *cone, *collide_connected);
        (link.freedoms, link.strength) = (def.axes.map(|axis| axis.freedom), [def.break_force, def.break_torque]);
        link.slerp = slerp.filter(|_| link.freedoms[3..] != [Freedom::Locked; 3]);
        let mut rubbing = link.bare();
        for (index, Axis { drive, friction, .. }) in
            def.axes.into_iter().enumerate().filter(|(_, axis)| axis.freedom != Freedom::Locked)
        {
            link.drives[index] = drive.map(|drive| spring_drive(drive, index, &link, sim, report));
            if friction > 0.0 {
                report.note(name, "its dry friction becomes a damper with a bounded force, which creeps under load");
                let owner = if drive.is_some() { &mut rubbing } else { &mut link };
                owner.drives[index] = Some(SpringDrive::motor(0.0, friction));
            }
        }
        link.fold_slerp_damper();
        [link].into_iter().chain(Some(rubbing).filter(|own| own.drives.iter().any(Option::is_some))).collect()
    }

    /// A rope straight from end to end is a bound on a distance.
    pub fn of_rope(rope: &Rope, sim: &Sim, report: &mut Report) -> Option<Self> {
        let (name, length) = (&rope.name, sim.scene().start_length(rope));
        if !rope.via.is_empty() || !rope.route.is_empty() || rope.body == rope.connected_body {
            report.note(name, "the format has no rope that goes round things, so it is left out");
            return None;
        }
        let frames = [rope.anchor, rope.connected_anchor].map(|anchor| Pose::new(anchor, DQuat::IDENTITY));
        let mut link = Self::free(name, [&rope.body, &rope.connected_body], frames, sim);
        link.frames[1].rotation = link.poses[1].rotation.conjugate() * link.poses[0].rotation;
        let stiffness = rope.stiffness.map_or(0.0, |stiffness| stiffness / length.max(1e-3));
        link.ball = (length, Stop { spring: Spring { stiffness, damping: stiffness * rope.damping }, bounciness: 0.0 });
        link.freedoms[..3].fill(Freedom::Shared);
        link.strength[0] = rope.break_force;
        report.note(
            name,
            "the rope becomes a limit on the distance between its ends, with no winch, weight or thickness",
        );
        Some(link)
    }

    /// A joint between the same frames that holds nothing.
    pub fn bare(&self) -> Self {
        Self { freedoms: [Freedom::Free; 6], drives: [None; 6], slerp: None, ..self.clone() }
    }

    /// The angular axis that is left when the other two are locked, from 0 to 2.
    pub fn hinge_axis(&self) -> Option<usize> {
        (0..3).find(|axis| [1, 2].iter().all(|turn| self.freedoms[3 + (axis + turn) % 3] == Freedom::Locked))
    }

    /// The second frame in the first, at the start.
    pub fn start(&self) -> Pose {
        (self.poses[0] * self.frames[0]).local_pose(&(self.poses[1] * self.frames[1]))
    }

    /// Whether a limit or a spring's target lies more than half a turn from zero.
    pub fn counts_turns(&self) -> bool {
        let ends = self.freedoms[3..].iter().filter_map(|freedom| match freedom {
            Freedom::Limited { low, high, .. } => Some(low.abs().max(high.abs())),
            _ => None,
        });
        let targets = self.drives[3..].iter().flatten().filter(|drive| drive.spring.stiffness > 0.0);
        ends.chain(targets.map(|drive| drive.target.abs())).any(|angle| angle > std::f64::consts::PI + 1e-6)
    }

    /// The same joint with its frames turned, so that the axis with this index is X.
    pub fn cycled(mut self, axis: usize) -> Self {
        let turn = cycle(axis);
        self.frames.iter_mut().for_each(|frame| frame.rotation *= turn);
        self.freedoms.chunks_mut(3).for_each(|three| three.rotate_left(axis % 3));
        self.drives.chunks_mut(3).for_each(|three| three.rotate_left(axis % 3));
        self.slerp.iter_mut().for_each(|slerp| slerp.target = turn.conjugate() * slerp.target * turn);
        self
    }

    /// On a hinge, a slerp drive that only damps can join the axis's own drive, unless that has a velocity to keep.
    fn fold_slerp_damper(&mut self) {
        let Some((axis, slerp)) = self.hinge_axis().zip(self.slerp) else { return };
        let is_still = |drive: &&mut SpringDrive| {
            drive.target_velocity == 0.0 && !drive.per_mass && drive.max_force == slerp.max_torque
        };
        if slerp.spring.stiffness == 0.0 {
            let own = self.drives[3 + axis]
                .get_or_insert(SpringDrive { max_force: slerp.max_torque, ..SpringDrive::default() });
            if let Some(own) = Some(own).filter(is_still) {
                own.spring.damping += slerp.spring.damping;
                self.slerp = None;
            }
        }
    }
}

fn spring_drive(
    Drive { law, target, max_force }: Drive,
    axis: usize,
    link: &Link,
    sim: &Sim,
    report: &mut Report,
) -> SpringDrive {
    let max_speed = match law {
        DriveLaw::Spring { spring, target_velocity, per_mass } => {
            return SpringDrive { spring, target, target_velocity, max_force, per_mass };
        }
        DriveLaw::Servo { max_speed } => max_speed,
    };
    let unit = if axis < 3 { 1.0 } else { 1_f64.to_radians() };
    let start = sim.scene().joint(&link.name).map_or(0.0, |keys| sim.scene().start_reading(keys, axis)) * unit;
    if max_speed > 0.0 && (target - start).abs() > ENDLESS * max_speed {
        report.note(&link.name, "its servo's target is far off, so it becomes a motor at the servo's top speed");
        return SpringDrive::motor(max_speed.copysign(target - start), max_force);
    }
    let causes = [
        (true, "its servo becomes a stiff, critically damped spring with the same most force"),
        (max_speed > 0.0 && max_speed.is_finite(), "its servo's top speed is left out; move the target at that speed"),
    ];
    report.note_each(&link.name, causes);
    let mass = driven_mass(link, axis, sim);
    let spring = Spring { stiffness: mass * SERVO_RATE * SERVO_RATE, damping: 2.0 * mass * SERVO_RATE };
    SpringDrive { spring, target: if max_speed > 0.0 { target } else { start }, max_force, ..SpringDrive::default() }
}

/// kg or kg·m². Where that cannot be measured, as in a closed loop, it is that of the heavier of the two bodies.
fn driven_mass(link: &Link, axis: usize, sim: &Sim) -> f64 {
    let own = |side: usize| {
        let name =
            link.bodies[side].as_ref().filter(|name| matches!(sim.scene().object(name), Some(Object::Body(_))))?;
        let body = Some(sim.world().body(sim.find_body(name)?)).filter(|body| body.is_dynamic())?;
        let arm: DVec3 = link.frames[side].position - body.local_center();
        Some(if axis < 3 {
            body.mass()
        } else {
            body.principal_inertia().0.max_element() + body.mass() * arm.length_squared()
        })
    };
    let measured = Some(sim).filter(|sim| sim.scene().joints().nth(MAX_MEASURED).is_none());
    let measured =
        measured.and_then(|sim| Some(sim.tunings(std::slice::from_ref(&link.name), axis).pop()??.driven.mass));
    measured.or([0, 1].into_iter().filter_map(own).reduce(f64::max)).unwrap_or(1.0)
}
