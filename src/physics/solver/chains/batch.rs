//! Puts up to eight chains of the same length into SIMD lanes, steps them, and takes their results out again.

use arrayvec::ArrayVec;
use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use glam::{DQuat, DVec3};

use super::rattle::{Chain, ChainLink};
use crate::geometry::Pose;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::BodyKind;
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::virtual_inertia::{VirtualInertia, geometric_stiffness};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::solver::wide::{Quaternion, Vector};
use crate::physics::tuning::{
    CHAIN_STARTING_TOLERANCE, CHAIN_TOLERANCE, MAX_CHAIN_LINKS, MAX_CHAIN_SUBSTEPS, MAX_LOADED_CHAIN_SUBSTEPS,
    SUBSTEPS, TURN_PER_SUBSTEP,
};

pub const LANES: usize = 8;

pub struct LinkResult {
    pub body: BodyId,
    pub motion: Motion,
    /// The geometric stiffness (N·m/rad) of its joints' forces, about its principal axes.
    pub stiffness: DVec3,
    /// The joint that the body hangs by. `impulse` is what that put on its second body over the step.
    pub joint: JointId,
    pub impulse: DVec3,
}

/// A body of a chain, and the joint that it hangs by. Its arms, to that joint and to the next, are in its principal
/// axes.
struct LinkInput<'a> {
    id: BodyId,
    body: &'a Body,
    joint: JointId,
    /// 1 if the body is that joint's second one, and otherwise −1.
    sign: f64,
    rotation: DQuat,
    arms: [DVec3; 2],
    /// The force (N) of that joint on the body in the last step, as a warm start.
    force: DVec3,
}

struct Lane<'a> {
    index: usize,
    anchor: DVec3,
    members: ArrayVec<LinkInput<'a>, MAX_CHAIN_LINKS>,
    substeps: usize,
}

/// Steps the chains among `islands`, and leaves their `results` by lane, with none for an island that it cannot solve.
/// It calls `meanwhile` at least eight times for each link, spread over the arithmetic, so that the caller can prefetch
/// while memory is idle.
pub fn run_batch<'a>(
    input: &SolverInput,
    islands: impl Iterator<Item = &'a Island>,
    duration: f64,
    results: &mut [Vec<LinkResult>; LANES],
    meanwhile: &mut impl FnMut(),
) {
    results.iter_mut().for_each(Vec::clear);
    let mut lanes = ArrayVec::<Lane, LANES>::new();
    for (index, island) in islands.enumerate() {
        lanes.push(Lane { index, anchor: DVec3::ZERO, members: ArrayVec::new(), substeps: SUBSTEPS });
        if lanes.last_mut().and_then(|lane| lane.follow(input, island, duration)).is_none() {
            lanes.pop();
        }
    }
    while !lanes.is_empty() {
        let gravity = input.settings.gravity;
        dispatch!(Level::new(), simd => step(simd, &lanes, gravity, duration, results, meanwhile));
        lanes.iter_mut().for_each(|lane| lane.substeps *= 2);
        lanes.retain(|lane| results[lane.index].is_empty() && lane.substeps <= MAX_CHAIN_SUBSTEPS);
    }
}

impl<'a> Lane<'a> {
    /// Collects the links from the static end down, and chooses the substeps. Returns `None` if the island is not a
    /// plain chain, or needs too many substeps.
    fn follow(&mut self, input: &SolverInput<'a>, island: &Island, duration: f64) -> Option<()> {
        let mut left: ArrayVec<(JointId, [BodyId; 2]), MAX_CHAIN_LINKS> = island
            .constraints
            .iter()
            .rev()
            .filter_map(|id| id.joint())
            .map(|id| (id, input.activity.joint_bodies(id)))
            .collect();
        let mut above =
            left.iter().rev().flat_map(|(_, ends)| *ends).find(|&id| input.bodies[id].def.kind == BodyKind::Static)?;
        let (mut fastest, mut longest_substep) = (0.0_f64, f64::INFINITY);
        while !left.is_empty() {
            let (id, ends) = left.remove(left.iter().rposition(|(_, ends)| ends.contains(&above))?);
            let (joint, side) = (&input.constraints[id], usize::from(ends[0] == above));
            let (body, anchors) = (&input.bodies[ends[side]], joint.anchors());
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
                None => self.anchor = input.bodies[above].pose().point(anchors[1 - side]),
            }
            let (sign, rotation) = ([-1.0, 1.0][side], body.motion.frame.rotation * body.inertia.axes);
            let arms = [arm(body, anchors[side]), DVec3::ZERO];
            self.members.push(LinkInput {
                id: ends[side],
                body,
                joint: id,
                sign,
                rotation,
                arms,
                force: joint.load().force * sign,
            });
            fastest = fastest.max(body.motion.angular_velocity.length_squared());
            longest_substep = longest_substep.min(body.virtual_inertia.longest_squared_substep(body.inertia.moments));
            above = ends[side];
        }
        let (for_rotation, for_load) =
            (fastest.sqrt() * duration / TURN_PER_SUBSTEP, duration / longest_substep.sqrt());
        self.substeps = (for_rotation.max(for_load).ceil() as usize).max(SUBSTEPS);
        (for_load <= MAX_LOADED_CHAIN_SUBSTEPS && self.substeps <= MAX_CHAIN_SUBSTEPS).then_some(())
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

/// Steps the chains in `lanes` once. Spare lanes repeat the last chain.
#[inline(always)]
fn step<S: Simd>(
    simd: S,
    lanes: &[Lane],
    gravity: DVec3,
    duration: f64,
    results: &mut [Vec<LinkResult>; LANES],
    meanwhile: &mut impl FnMut(),
) {
    let filled: [&Lane; LANES] = std::array::from_fn(|lane| &lanes[lane.min(lanes.len() - 1)]);
    let mut links = ArrayVec::<ChainLink<S>, MAX_CHAIN_LINKS>::new();
    for index in 0..lanes[0].members.len() {
        let members = filled.map(|lane| &lane.members[index]);
        let rotation = Quaternion(
            widened(simd, members.map(|member| member.rotation.xyz())),
            members.map(|member| member.rotation.w).simd_into(simd),
        );
        links.push(ChainLink::new(
            (
                members.map(|member| member.body.mass()).simd_into(simd),
                widened(simd, members.map(|member| member.body.inertia.moments)),
            ),
            [widened(simd, members.map(|member| member.arms[0])), widened(simd, members.map(|member| member.arms[1]))],
            (widened(simd, members.map(|member| member.body.center())), rotation),
            [
                widened(simd, members.map(|member| member.body.velocity())),
                widened(simd, members.map(|member| member.body.angular_velocity())),
            ],
            widened(simd, members.map(|member| member.force)),
        ));
    }
    let anchor = widened(simd, filled.map(|lane| lane.anchor));
    let mut chain = Chain { simd, links: &mut links, anchor, gravity: widened(simd, [gravity; LANES]), meanwhile };
    let converged =
        chain.step(duration, filled.map(|lane| lane.substeps as f64), [CHAIN_STARTING_TOLERANCE, CHAIN_TOLERANCE]);
    for (place, lane) in lanes.iter().enumerate().filter(|(place, _)| converged >> place & 1 == 1) {
        let (results, position_dt) = (&mut results[lane.index], duration / lane.substeps as f64);
        for (member, link) in lane.members.iter().zip(&links) {
            let (principal, inertia) = (
                DQuat::from_vec4(in_lane(&link.rotation.0, place).extend(link.rotation.1[place])),
                &member.body.inertia,
            );
            let frame = Pose::new(in_lane(&link.position, place), (principal * inertia.axes.conjugate()).normalize());
            let motion = Motion {
                frame,
                velocity: in_lane(&link.velocity, place),
                angular_velocity: in_lane(&link.world_angular_velocity, place),
            };
            let loads = [in_lane(&link.loads[0], place), in_lane(&link.loads[1], place)];
            let stiffness = geometric_stiffness(loads[0], member.arms[0], DVec3::ZERO)
                + geometric_stiffness(loads[1], member.arms[1], DVec3::ZERO);
            if !(VirtualInertia::is_stable_alone(stiffness, position_dt, inertia.moments) && motion.is_finite()) {
                results.clear();
                break;
            }
            results.push(LinkResult {
                body: member.id,
                motion,
                stiffness,
                joint: member.joint,
                impulse: in_lane(&link.total, place) * member.sign,
            });
        }
    }
}
