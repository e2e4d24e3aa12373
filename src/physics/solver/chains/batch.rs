//! Puts up to eight chains of one length into lanes, steps them, and takes them out again.

use arrayvec::ArrayVec;
use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use glam::{DQuat, DVec3};

use super::stage::{Chain, Link};
use crate::physics::body::{Body, BodyId, BodyKind, Motion};
use crate::physics::joint::JointId;
use crate::physics::solver::mechanism::{TURN_PER_SUBSTEP, turning_stiffness};
use crate::physics::solver::wide::{Quaternion, Vector};
use crate::physics::solver::{Flywheel, Island, SUBSTEPS};
use crate::physics::world::World;

pub const LANES: usize = 8;
/// All of a batch lives on the stack.
pub const MAX_LINKS: usize = 40;
const MAX_SUBSTEPS: usize = 32;
/// A chain whose loads need more substeps than this is better off with virtual inertia.
const MAX_LOADED_SUBSTEPS: f64 = 12.0;
/// The gap that a joint may be left with, as a share of its arms' length, and the largest that it may start with.
const TOLERANCE: f64 = 1e-5;
const STARTING_TOLERANCE: f64 = 1e-4;

pub struct Outcome {
    pub body: BodyId,
    pub motion: Motion,
    /// About its principal axes.
    pub stiffness: DVec3,
    /// The one that it hangs by, with the impulse on that joint's second body.
    pub joint: JointId,
    pub impulse: DVec3,
}

/// A body, and the joint that it hangs by. Arms are in its principal axes.
struct Member<'a> {
    id: BodyId,
    body: &'a Body,
    joint: JointId,
    /// 1 if it is that joint's second body, and otherwise −1.
    sign: f64,
    rotation: DQuat,
    arms: [DVec3; 2],
    /// N, on it.
    force: DVec3,
}

struct Lane<'a> {
    index: usize,
    anchor: DVec3,
    members: ArrayVec<Member<'a>, MAX_LINKS>,
    substeps: usize,
}

/// It calls `meanwhile` at least eight times a link, spread over the arithmetic, during which memory is idle.
pub fn run<'a>(
    world: &World,
    islands: impl Iterator<Item = &'a Island>,
    duration: f64,
    outcomes: &mut [Vec<Outcome>; LANES],
    meanwhile: &mut impl FnMut(),
) {
    outcomes.iter_mut().for_each(Vec::clear);
    let mut lanes = ArrayVec::<Lane, LANES>::new();
    for (index, island) in islands.enumerate() {
        lanes.push(Lane { index, anchor: DVec3::ZERO, members: ArrayVec::new(), substeps: SUBSTEPS });
        if lanes.last_mut().and_then(|lane| lane.follow(world, island, duration)).is_none() {
            lanes.pop();
        }
    }
    let mut substeps = lanes.iter().map(|lane| lane.substeps).max().unwrap_or(0);
    while !lanes.is_empty() && substeps <= MAX_SUBSTEPS {
        dispatch!(Level::new(), simd => step(simd, &lanes, world.settings.gravity, (duration, substeps), outcomes, meanwhile));
        lanes.retain(|lane| outcomes[lane.index].is_empty());
        substeps *= 2;
    }
}

impl<'a> Lane<'a> {
    /// Walks down from the static end. `None` if the island is no plain chain, or is too hard.
    fn follow(&mut self, world: &'a World, island: &Island, duration: f64) -> Option<()> {
        let mut left: ArrayVec<(JointId, [BodyId; 2]), MAX_LINKS> =
            island.joints.iter().rev().map(|&id| (id, world.joint_ends[id.index()])).collect();
        let mut above =
            left.iter().rev().flat_map(|(_, ends)| *ends).find(|&id| world.bodies[id].def.kind == BodyKind::Static)?;
        let (mut fastest, mut longest_drift) = (0.0_f64, f64::INFINITY);
        while !left.is_empty() {
            let (id, ends) = left.remove(left.iter().rposition(|(_, ends)| ends.contains(&above))?);
            let (joint, side) = (&world.joints[id], usize::from(ends[0] == above));
            let (body, anchors) = (&world.bodies[ends[side]], joint.anchors());
            if !(joint.is_plain_ball
                && body.is_dynamic()
                && body.def.linear_damping == 0.0
                && body.def.angular_damping == 0.0)
            {
                return None;
            }
            let arm = |body: &Body, anchor: DVec3| body.inertia.axes.conjugate() * body.arm_to(anchor);
            match self.members.last_mut() {
                Some(last) => last.arms[1] = arm(last.body, anchors[1 - side]),
                None => self.anchor = world.bodies[above].pose().point(anchors[1 - side]),
            }
            let (sign, rotation) = ([-1.0, 1.0][side], body.motion.frame.rotation * body.inertia.axes);
            let arms = [arm(body, anchors[side]), DVec3::ZERO];
            self.members.push(Member {
                id: ends[side],
                body,
                joint: id,
                sign,
                rotation,
                arms,
                force: joint.load().force * sign,
            });
            fastest = fastest.max(body.motion.spin.length_squared());
            longest_drift = longest_drift.min(body.steadying.longest_squared_drift(body.inertia.moments));
            above = ends[side];
        }
        let (for_spin, for_load) = (fastest.sqrt() * duration / TURN_PER_SUBSTEP, duration / longest_drift.sqrt());
        self.substeps = (for_spin.max(for_load).ceil() as usize).max(SUBSTEPS);
        (for_load <= MAX_LOADED_SUBSTEPS && self.substeps <= MAX_SUBSTEPS).then_some(())
    }
}

#[inline(always)]
fn widened<S: Simd>(simd: S, vectors: [DVec3; LANES]) -> Vector<f64x8<S>> {
    Vector(
        vectors.map(|vector| vector.x).simd_into(simd),
        vectors.map(|vector| vector.y).simd_into(simd),
        vectors.map(|vector| vector.z).simd_into(simd),
    )
}

#[inline(always)]
fn in_lane<S: Simd>(vector: &Vector<f64x8<S>>, lane: usize) -> DVec3 {
    DVec3::new(vector.0[lane], vector.1[lane], vector.2[lane])
}

/// Spare lanes repeat the last chain.
#[inline(always)]
fn step<S: Simd>(
    simd: S,
    lanes: &[Lane],
    gravity: DVec3,
    (duration, substeps): (f64, usize),
    outcomes: &mut [Vec<Outcome>; LANES],
    meanwhile: &mut impl FnMut(),
) {
    let filled: [&Lane; LANES] = std::array::from_fn(|lane| &lanes[lane.min(lanes.len() - 1)]);
    let mut links = ArrayVec::<Link<S>, MAX_LINKS>::new();
    for index in 0..lanes[0].members.len() {
        let members = filled.map(|lane| &lane.members[index]);
        let rotation = Quaternion(
            widened(simd, members.map(|member| member.rotation.xyz())),
            members.map(|member| member.rotation.w).simd_into(simd),
        );
        links.push(Link::new(
            (
                members.map(|member| member.body.mass()).simd_into(simd),
                widened(simd, members.map(|member| member.body.inertia.moments)),
            ),
            [widened(simd, members.map(|member| member.arms[0])), widened(simd, members.map(|member| member.arms[1]))],
            (widened(simd, members.map(|member| member.body.center())), rotation),
            [
                widened(simd, members.map(|member| member.body.velocity())),
                widened(simd, members.map(|member| member.body.spin())),
            ],
            widened(simd, members.map(|member| member.force)),
        ));
    }
    let anchor = widened(simd, filled.map(|lane| lane.anchor));
    let mut chain = Chain { simd, links: &mut links, anchor, gravity: widened(simd, [gravity; LANES]), meanwhile };
    let is_sound = chain.step(duration, substeps, [STARTING_TOLERANCE, TOLERANCE]);
    for (place, lane) in lanes.iter().enumerate().filter(|(place, _)| is_sound >> place & 1 == 1) {
        let (outcomes, drift) = (&mut outcomes[lane.index], duration / substeps as f64);
        for (member, link) in lane.members.iter().zip(&links) {
            let (principal, inertia) = (
                DQuat::from_vec4(in_lane(&link.rotation.0, place).extend(link.rotation.1[place])),
                &member.body.inertia,
            );
            let frame = crate::geometry::Pose::new(
                in_lane(&link.position, place),
                (principal * inertia.axes.conjugate()).normalize(),
            );
            let motion =
                Motion { frame, velocity: in_lane(&link.velocity, place), spin: in_lane(&link.world_spin, place) };
            let loads = [in_lane(&link.loads[0], place), in_lane(&link.loads[1], place)];
            let stiffness = turning_stiffness(loads[0], member.arms[0], DVec3::ZERO)
                + turning_stiffness(loads[1], member.arms[1], DVec3::ZERO);
            if !(Flywheel::is_stable_alone(stiffness, drift, inertia.moments) && motion.is_finite()) {
                outcomes.clear();
                break;
            }
            outcomes.push(Outcome {
                body: member.id,
                motion,
                stiffness,
                joint: member.joint,
                impulse: in_lane(&link.total, place) * member.sign,
            });
        }
    }
}
