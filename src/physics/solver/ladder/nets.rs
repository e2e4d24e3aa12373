//! Finds the nets: islands whose ball joints close so many loops that iterating on them is worth its error.
//!
//! An iterated joint with the load a, which is its force times its bodies' inverse masses, opens by about a·h² for the
//! substep h. So the error is known from the last step's forces and gaps, and is checked against the gaps after the solve.

use glam::DVec3;

use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::rung::Rung;
use crate::physics::dynamics::virtual_inertia::geometric_stiffness;
use crate::physics::handles::JointId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    CONSTRAINT_COST, COST_PER_ERROR, FILL_COST_FACTOR, ITERATED_JOINT_COST, LOOP_COST_FACTOR, NET_ERROR, STARTING_GAP,
    STRETCH_TOLERANCE, SUBSTEPS, SWING_TOLERANCE,
};

/// The joints of one island that may be iterated.
#[derive(Clone, Copy, Debug)]
pub struct Net {
    joints: usize,
    loops: usize,
    /// The error that any rung has. It grows with the joints for each loop, since their gaps add up along a strand.
    least_error: f64,
    /// 1/s²: the greatest load over the size of the joint's bodies.
    pub strain: f64,
    /// 1/s²: the greatest geometric stiffness over the moment of inertia. It is the square of the frequency at which the
    /// loads swing a body.
    swing: f64,
}

impl Net {
    /// The widest gap as a fraction of the size of its bodies, for a step of `step_time` seconds on a rung.
    pub fn stretch(&self, rung: Rung, step_time: f64) -> f64 {
        self.strain * (step_time / rung.substeps() as f64).powi(2)
    }

    pub fn error(&self, rung: Rung, step_time: f64) -> f64 {
        let swing = self.swing * (step_time / rung.substeps() as f64).powi(2) / SWING_TOLERANCE;
        self.least_error + self.stretch(rung, step_time) / STRETCH_TOLERANCE + swing.powi(4)
    }

    /// µs: what iterating on its joints adds to a substep, against solving them directly in it. It is negative.
    pub fn extra_cost(&self) -> f64 {
        (ITERATED_JOINT_COST - CONSTRAINT_COST) * self.joints as f64
    }

    /// µs: about what solving its joints exactly takes in a step.
    pub fn exact_cost(&self) -> f64 {
        (LOOP_COST_FACTOR + FILL_COST_FACTOR * (self.loops as f64).sqrt())
            * CONSTRAINT_COST
            * (SUBSTEPS * self.joints) as f64
    }
}

#[derive(Default)]
pub struct Nets {
    /// By joint index: m, the size of its bodies if it is to be iterated, and otherwise zero.
    sizes: Vec<f32>,
}

impl Nets {
    /// Marks the joints of an island that may be iterated, unless that cannot be worth its error. `last` is the rung that
    /// it was last solved on, and `peak` what is remembered of its strain.
    pub fn find(&mut self, island: &Island, (last, peak): (Rung, f32), input: &SolverInput) -> Option<Net> {
        self.sizes.resize(input.constraints.joints().index_limit(), 0.0);
        self.release(island);
        let (count, loops) = (island.constraints.len(), island.constraints.len().saturating_sub(island.bodies.len()));
        let mut net = Net {
            joints: count,
            loops,
            least_error: NET_ERROR * count as f64 / loops as f64,
            strain: peak.into(),
            swing: 0.0,
        };
        if loops == 0 || net.exact_cost() < net.least_error * COST_PER_ERROR {
            return None;
        }
        let stiffness =
            if last < Rung::DIRECT { (last.substeps() as f64 / input.settings.part_time()).powi(2) } else { 0.0 };
        net.joints = 0;
        for id in island.constraints.iter().filter_map(|id| id.joint()) {
            let (joint, bodies) = (&input.constraints[id], input.bodies.pair(input.activity.joint_bodies(id)));
            if !joint.pattern.is_plain_ball() {
                continue;
            }
            let (arms, gap) = joint.arms_and_gap(bodies);
            let radius = |body: &Body| if body.is_dynamic() { body.bounding_radius() } else { f64::INFINITY };
            let reach = |side: usize| if bodies[side].is_dynamic() { arms[side].length_squared() } else { 0.0 };
            let size = radius(bodies[0]).min(radius(bodies[1])).max(reach(0).max(reach(1)).sqrt());
            // A gap that iteration has not made would be closed with a violent jerk.
            if gap.length_squared() <= (f64::from(joint.stretch) * 1.01 + STARTING_GAP * size).powi(2) {
                let inverse_mass: f64 =
                    bodies.iter().filter(|body| body.is_dynamic()).map(|body| body.mass().recip()).sum();
                let load = (joint.load().force.length() * inverse_mass).max(f64::from(joint.stretch) * stiffness);
                net.strain = net.strain.max(load / size);
                for (body, arm) in bodies.into_iter().zip(arms).filter(|(body, _)| body.is_dynamic()) {
                    net.swing = net.swing.max(swing_of(body, joint.load().force, arm));
                }
                (self.sizes[id.index()], net.joints) = (size as f32, net.joints + 1);
            }
        }
        Some(net)
    }

    /// Has all of an island's joints solved exactly.
    pub fn release(&mut self, island: &Island) {
        island.constraints.iter().filter_map(|id| id.joint()).for_each(|id| self.sizes[id.index()] = 0.0);
    }

    pub fn contain(&self, id: JointId) -> bool {
        self.sizes[id.index()] > 0.0
    }

    /// The joint of an island that is stretched the most for its size, and that fraction. `stretch` gives a gap in metres.
    pub fn widest(&self, island: &Island, stretch: impl Fn(JointId) -> f32) -> Option<(JointId, f64)> {
        let own = island.constraints.iter().filter_map(|id| id.joint()).filter(|&id| self.contain(id));
        own.map(|id| (id, f64::from(stretch(id) / self.sizes[id.index()]).abs())).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// `net`, with the strain that the `stretches` (m, by joint index) of a run on a `rung` show if that is more.
    pub fn measured(&self, net: Net, island: &Island, stretches: &[f32], (rung, step_time): (Rung, f64)) -> Net {
        let widest = self.widest(island, |id| stretches[id.index()]).map_or(0.0, |(_, stretch)| stretch);
        Net { strain: net.strain.max(widest / Net { strain: 1.0, ..net }.stretch(rung, step_time)), ..net }
    }
}

/// 1/s²: the square of the frequency at which a `force` on an `arm` swings a body.
fn swing_of(body: &Body, force: DVec3, arm: DVec3) -> f64 {
    let inertia = &body.inertia;
    if inertia.is_isotropic() {
        return (force.length_squared() * arm.length_squared()).sqrt() / inertia.moments.x;
    }
    let to_principal = (body.motion.frame.rotation * inertia.axes).conjugate();
    (geometric_stiffness(to_principal * force, to_principal * arm, DVec3::ZERO) / inertia.moments).max_element()
}
