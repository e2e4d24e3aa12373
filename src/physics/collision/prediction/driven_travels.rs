//! How far joints may move bodies within a step, beyond what their velocities give.
//!
//! A *stroke* is such a motion on one axis of a joint. It comes from a drive, or from a kinematic body that has just started.
//! It moves the joint's own bodies, carries those that are joined to them, and passes through couplings to other joints.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::speculative::{contact_margin, rotation_travel};
use crate::physics::activity::Activity;
use crate::physics::constraints::joint::Joint;
use crate::physics::constraints::joint_def::{Drive, DriveLaw};
use crate::physics::constraints::joint_frame::JointFrame;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::{BodyId, CouplingId, JointId};
use crate::physics::tuning::{BODIES_PER_TASK, CARRIED_INERTIA, LEAST_CARRIED_STROKE, MAX_CARRIED_BODIES};
use crate::physics::util::lists::make_room;
use crate::physics::util::threads::for_each_part;

#[derive(Clone, Copy)]
struct Stroke {
    axis: usize,
    /// m or rad: how far it wants to go.
    wanted: f64,
    /// How far its force would move a unit mass or inertia.
    push: f64,
}

impl Stroke {
    /// m or rad: how far it moves this mass (kg) or inertia (kg·m²).
    fn amount(&self, inertia: f64) -> f64 {
        self.wanted.min(self.push / inertia)
    }

    /// A body's mass, or its least moment of inertia.
    fn inertia_of(&self, body: &Body) -> f64 {
        if self.axis < 3 { body.mass() } else { body.inertia.moments.min_element() }
    }

    /// m: how far `amount` of it moves a body's surface. `arm` runs between the body's centre of mass and the joint.
    fn travel(&self, amount: f64, gradient: DVec3, (body, arm): (&Body, DVec3)) -> f64 {
        if self.axis < 3 {
            return amount;
        }
        let turn = gradient * amount;
        surface_travel(body, turn) + turn.cross(arm).length().min(2.0 * arm.length())
    }
}

/// A joint as it stands at the start of the step.
struct Standing<'a> {
    joint: &'a Joint,
    ends: [&'a Body; 2],
    frame: JointFrame,
}

impl<'a> Standing<'a> {
    #[inline]
    fn of(joint: &'a Joint, bodies: &'a Bodies) -> Self {
        let ends = bodies.pair(joint.def.bodies);
        Self { joint, ends, frame: joint.frame(ends) }
    }

    /// m/s or rad/s
    fn rate(&self, axis: usize) -> f64 {
        let ([a, b], [arm_a, arm_b]) = (self.ends.map(|body| &body.motion), self.frame.arms);
        self.frame.gradient(axis).dot(match axis {
            ..3 => b.velocity_at(arm_b) - a.velocity_at(arm_a),
            _ => b.angular_velocity - a.angular_velocity,
        })
    }

    /// That of a drive, which is bounded both by its force and by where and how fast it wants to go.
    fn driven_stroke(&self, axis: usize, drive: &Drive, duration: f64) -> Stroke {
        let rate = self.rate(axis);
        let ahead = -self.frame.past(drive.target, axis, self.joint.def.hinge_axis().is_some());
        let (force, wanted) = match drive.law {
            DriveLaw::Spring { spring, target_velocity, per_mass } => {
                let (stretch, lag) = (ahead.abs(), (target_velocity - rate).abs());
                let force = spring.stiffness * stretch + spring.damping * lag;
                // A spring overshoots by at most its stretch.
                let wanted = 2.0 * stretch * f64::from(spring.stiffness > 0.0)
                    + lag * duration * f64::from(spring.damping > 0.0);
                if per_mass { (f64::INFINITY, wanted.min(force * duration * duration / 2.0)) } else { (force, wanted) }
            }
            DriveLaw::Servo { max_speed } => {
                (f64::INFINITY, (ahead.clamp(-max_speed * duration, max_speed * duration) - rate * duration).abs())
            }
        };
        Stroke { axis, wanted, push: force.min(drive.max_force) * duration * duration / 2.0 }
    }

    /// kg or kg·m²: the least that a stroke must move on one `side`.
    fn inertia(&self, stroke: &Stroke, side: usize) -> f64 {
        stroke.inertia_of(self.ends[side]).max(self.joint.driven_masses[stroke.axis])
    }

    /// m: how far `amount` of a stroke moves the body on one `side`.
    fn travel(&self, stroke: &Stroke, amount: f64, side: usize) -> f64 {
        stroke.travel(amount, self.frame.gradient(stroke.axis), (self.ends[side], self.frame.arms[side]))
    }

    fn reach(&self, duration: f64) -> Reach {
        // By side: the sums of its strokes along the axes and about them.
        let mut sums = [[0.0; 2]; 2];
        self.each_stroke(duration, |stroke| {
            for side in (0..2).filter(|&side| self.ends[side].is_dynamic()) {
                let amount = stroke.amount(self.inertia(&stroke, side));
                sums[side][stroke.axis / 3] += if amount > LEAST_CARRIED_STROKE { f64::INFINITY } else { amount };
            }
        });
        let is_within = |side: usize| {
            let (radius, [slid, turned]) = (self.ends[side].bounding_radius, sums[side]);
            slid + turned * (radius + self.frame.arms[side].length()) <= contact_margin(radius)
        };
        if is_within(0) && is_within(1) {
            return Reach::WithinMargins;
        } else if sums.as_flattened().contains(&f64::INFINITY) {
            return Reach::Far;
        }
        let mut travels = [0.0; 2];
        self.each_stroke(duration, |stroke| {
            for side in (0..2).filter(|&side| self.ends[side].is_dynamic()) {
                travels[side] += self.travel(&stroke, stroke.amount(self.inertia(&stroke, side)), side);
            }
        });
        Reach::Near(travels)
    }

    /// Visits the strokes of its drives, and of the locks by which a kinematic body leads it.
    #[inline]
    fn each_stroke(&self, duration: f64, mut visit: impl FnMut(Stroke)) {
        let pattern = self.joint.pattern;
        let led = if self.ends.iter().any(|end| end.is_moving_kinematic()) { pattern.locked } else { 0 };
        let mut axes = pattern.driven | led;
        while axes != 0 {
            let axis = axes.trailing_zeros() as usize;
            visit(match self.joint.def.axes[axis].drive.as_ref().filter(|_| led >> axis & 1 == 0) {
                Some(drive) => self.driven_stroke(axis, drive, duration),
                None => Stroke { axis, wanted: self.rate(axis).abs() * duration, push: f64::INFINITY },
            });
            axes &= axes - 1;
        }
    }
}

/// How far a joint's strokes go.
#[derive(Clone, Copy)]
enum Reach {
    /// Its bodies have contacts with all that they can come to.
    WithinMargins,
    /// They move its own two bodies by these distances (m), and others too little to count.
    Near([f64; 2]),
    /// They must be followed to other bodies.
    Far,
}

/// It holds only scratch memory.
#[derive(Default)]
pub struct DrivenTravels {
    /// The joints that have strokes.
    reaches: Vec<(JointId, Reach)>,
    /// Bodies with their travels (m) from a joint of their own.
    own: Vec<(BodyId, f64)>,
    /// The bodies that are carried, and by body index the sum of their travels (m). The strokes of an arm's joints add up at its tip.
    carried: Vec<BodyId>,
    carried_travels: Vec<f64>,
    /// Linked lists of the bodies that each is joined to: by body index the place of the first, and then each with the place of the
    /// next. They are made only once they are needed.
    first_ties: Vec<u32>,
    ties: Vec<(BodyId, u32)>,
    /// The couplings that are in force on each joint, sorted.
    geared: Vec<(JointId, CouplingId)>,
    /// The joints that one stroke has reached through couplings.
    passed_on: ArrayVec<(JointId, Stroke), MAX_CARRIED_BODIES>,
    /// The bodies that one stroke has reached through joints, each with the inertia that it must move on the way there.
    reached: ArrayVec<(BodyId, f64), MAX_CARRIED_BODIES>,
}

impl DrivenTravels {
    /// Bodies with how far (m) their surfaces may be moved within `duration`. A body may come more than once.
    pub fn find(
        &mut self,
        (activity, constraints): (&Activity, &Constraints),
        bodies: &Bodies,
        duration: f64,
    ) -> &[(BodyId, f64)] {
        self.own.clear();
        self.ties.clear();
        self.geared.clear();
        for (id, coupling) in constraints.couplings().iter() {
            if constraints.is_in_force(ConstraintId::Coupling(id), bodies) {
                self.geared.extend(coupling.terms().iter().map(|term| (term.joint, id)));
            }
        }
        self.geared.sort_unstable_by_key(|(joint, coupling)| (joint.index(), coupling.index()));
        let (joints, has_kinematic) = (activity.working_joints(), activity.active().len() > activity.awake().len());
        let is_moved = |id: JointId| {
            constraints[id].pattern.driven != 0
                || has_kinematic && activity.joint_bodies(id).iter().any(|&end| bodies[end].is_moving_kinematic())
        };
        let mut reaches = std::mem::take(&mut self.reaches);
        reaches.clear();
        make_room(&mut reaches, joints.len());
        reaches.extend(joints.iter().filter(|&&id| is_moved(id)).map(|&id| (id, Reach::Far)));
        for_each_part(&mut reaches[..], BODIES_PER_TASK, &|_, reaches| {
            reaches.iter_mut().for_each(|(id, reach)| *reach = Standing::of(&constraints[*id], bodies).reach(duration));
        });
        for &(id, reach) in &reaches {
            let travels = match reach {
                Reach::WithinMargins => continue,
                Reach::Near(travels) => travels,
                Reach::Far => self.follow(id, (activity, constraints), bodies, duration),
            };
            self.own.extend(activity.joint_bodies(id).into_iter().zip(travels));
        }
        let is_any_moved = !reaches.is_empty();
        self.reaches = reaches;
        // Strokes come and go, and the first long one must not have to allocate.
        if is_any_moved {
            let room = 2 * activity.working_joints().len();
            make_room(&mut self.ties, room);
            make_room(&mut self.carried, room);
            make_room(&mut self.own, 2 * room);
            make_room(&mut self.first_ties, bodies.index_limit());
            make_room(&mut self.carried_travels, bodies.index_limit());
        }
        self.own.extend(self.carried.drain(..).map(|id| (id, std::mem::take(&mut self.carried_travels[id.index()]))));
        &self.own
    }

    /// Follows a joint's strokes through other joints and couplings, and returns the travels of its own two bodies.
    fn follow(
        &mut self,
        id: JointId,
        (activity, constraints): (&Activity, &Constraints),
        bodies: &Bodies,
        duration: f64,
    ) -> [f64; 2] {
        let (standing, mut travels) = (Standing::of(&constraints[id], bodies), [0.0; 2]);
        standing.each_stroke(duration, |stroke| {
            let amount = self.apply(stroke, &standing, (activity, bodies), &mut travels);
            if amount > LEAST_CARRIED_STROKE && !self.geared.is_empty() {
                self.pass_on(id, Stroke { wanted: amount, ..stroke }, (activity, constraints), bodies);
            }
        });
        travels
    }

    /// Adds a stroke to the `travels` of a joint's two bodies, and carries the others. Returns how far (m or rad) it may go.
    fn apply(
        &mut self,
        stroke: Stroke,
        standing: &Standing,
        (activity, bodies): (&Activity, &Bodies),
        travels: &mut [f64; 2],
    ) -> f64 {
        let Standing { joint, ends, frame } = standing;
        let mut greatest = 0.0_f64;
        for side in (0..2).filter(|&side| ends[side].is_dynamic()) {
            let inertia = standing.inertia(&stroke, side);
            let amount = stroke.amount(inertia);
            travels[side] += standing.travel(&stroke, amount, side);
            if amount > LEAST_CARRIED_STROKE {
                self.reached.clear();
                self.reached.extend([(joint.def.bodies[1 - side], 0.0), (joint.def.bodies[side], inertia)]);
                self.carry(stroke, [ends[1].center() + frame.arms[1], frame.gradient(stroke.axis)], (activity, bodies));
            }
            greatest = greatest.max(amount);
        }
        greatest
    }

    /// Goes breadth first from the second body that has been `reached`, as if all were rigidly joined.
    fn carry(&mut self, stroke: Stroke, [pivot, gradient]: [DVec3; 2], (activity, bodies): (&Activity, &Bodies)) {
        if self.ties.is_empty() {
            self.list_ties(activity, bodies.index_limit());
        }
        let mut next = 1;
        while let Some(&(from, inertia)) = self.reached.get(next) {
            let mut place = self.first_ties[from.index()];
            while let Some(&(id, later)) = self.ties.get(place as usize) {
                place = later;
                let body = &bodies[id];
                if !body.is_dynamic() || self.reached.iter().any(|reached| reached.0 == id) {
                    continue;
                }
                let arm = body.center() - pivot;
                let swung = if stroke.axis < 3 { 0.0 } else { body.mass() * gradient.cross(arm).length_squared() };
                let inertia = inertia + CARRIED_INERTIA * (stroke.inertia_of(body) + swung);
                let amount = stroke.amount(inertia);
                let sum = &mut self.carried_travels[id.index()];
                self.carried.extend((*sum == 0.0).then_some(id));
                *sum += stroke.travel(amount, gradient, (body, arm)).max(f64::MIN_POSITIVE);
                if amount > LEAST_CARRIED_STROKE {
                    _ = self.reached.try_push((id, inertia));
                }
            }
            next += 1;
        }
    }

    fn list_ties(&mut self, activity: &Activity, body_limit: usize) {
        self.carried_travels.resize(body_limit, 0.0);
        self.first_ties.clear();
        self.first_ties.resize(body_limit, u32::MAX);
        let ends = activity.working_joints().iter().map(|&id| activity.joint_bodies(id));
        for [from, to] in ends.flat_map(|[a, b]| [[a, b], [b, a]]) {
            let later = std::mem::replace(&mut self.first_ties[from.index()], self.ties.len() as u32);
            self.ties.push((to, later));
        }
    }

    /// Applies the stroke of the joint `first` to all that are coupled to it, each in its ratio.
    fn pass_on(
        &mut self,
        first: JointId,
        stroke: Stroke,
        (activity, constraints): (&Activity, &Constraints),
        bodies: &Bodies,
    ) {
        self.passed_on.clear();
        self.passed_on.push((first, stroke));
        let mut next = 0;
        while let Some(&(id, stroke)) = self.passed_on.get(next) {
            let geared = &self.geared[self.geared.partition_point(|(joint, _)| joint.index() < id.index())..];
            for terms in geared.iter().take_while(|own| own.0 == id).map(|own| constraints[own.1].terms()) {
                let Some(own) = terms.iter().find(|term| (term.joint, term.axis) == (id, stroke.axis)) else {
                    continue;
                };
                for term in terms.iter().filter(|term| term.factor != 0.0) {
                    if self.passed_on.iter().all(|(joint, stroke)| (*joint, stroke.axis) != (term.joint, term.axis)) {
                        let ratio = (own.factor / term.factor).abs();
                        let passed =
                            Stroke { axis: term.axis, wanted: stroke.wanted * ratio, push: stroke.push / ratio };
                        _ = self.passed_on.try_push((term.joint, passed));
                    }
                }
            }
            if next > 0 {
                let (standing, mut travels) = (Standing::of(&constraints[id], bodies), [0.0; 2]);
                self.apply(stroke, &standing, (activity, bodies), &mut travels);
                self.own.extend(standing.joint.def.bodies.into_iter().zip(travels));
            }
            next += 1;
        }
    }
}

/// How far (m) a body's surface moves outward when it turns by the rotation vector `turn`.
pub fn surface_travel(body: &Body, turn: DVec3) -> f64 {
    (0..body.def.colliders.len()).map(|index| rotation_travel(body, index, turn)).fold(0.0, f64::max)
}
