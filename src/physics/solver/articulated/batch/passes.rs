//! Solves one stage of a batch in rounds, which correct the active set, the friction, the curvature and the gyroscopic torque
//! together. A lane that has converged keeps its equations while the others go on, so that solving it again gives the same bits.
//!
//! A batch is far larger than the nearest cache. So a round is only two passes, and each does all its work on a link at once.

use fearless_simd::prelude::*;

use super::{LaneBatch, joint_above};
use crate::physics::solver::articulated::convergence::{Convergence, Duty, Errors, rigidity_for};
use crate::physics::solver::articulated::spatial::{Spatial, SpatialInertia};
use crate::physics::solver::articulated::stage::{Goal, Stage};
use crate::physics::solver::pack::Pack;
use crate::physics::tuning::MAX_ARTICULATED_TURN;

impl<P: Pack, const N: usize> LaneBatch<P, N> {
    pub(super) fn run_stage(&mut self, goal: Goal, is_half: bool) {
        vectorized!(self, {
            let stage = Stage::new(goal, is_half, self.substep);
            if self.is_converged.any_true() {
                let is_open = self.solve_stage(&stage, self.is_converged);
                self.is_converged &= !is_open;
                self.accept(&stage);
            }
        })
    }

    /// Solves a stage in the `wanted` lanes, and returns those in which it did not converge.
    #[inline(never)]
    pub(super) fn solve_stage(&mut self, stage: &Stage<P>, wanted: P::Mask) -> P::Mask {
        vectorized!(self, {
            let stage = &mut Stage { rigidity: rigidity_for(self.recent_error, self.duty), ..*stage };
            self.begin(stage);
            let mut rounds = Convergence::new(wanted, [self.substep, self.recent_error], self.usual_substep, self.duty);
            loop {
                self.go_inward(stage, if rounds.round == 0 { None } else { Some(rounds.open) });
                let errors = self.go_outward(stage, wanted, rounds.round == 0);
                rounds.judge(stage, &errors);
                if stage.moves() {
                    self.squared_gap = errors.squared_gap;
                }
                if rounds.are_over() {
                    break;
                }
                let lanes = rounds.open.to_bitmask();
                for contact in self.self_contacts.iter_mut().filter(|contact| lanes >> contact.lane & 1 == 1) {
                    contact.sweep(stage, &mut self.links);
                }
            }
            if stage.goal == Goal::Correction {
                return rounds.open;
            }
            if let Duty::Passive(_) = self.duty {
                self.has_fought |= wanted & rounds.has_fought(self.recent_error);
            }
            self.recent_error = rounds.recent_error(self.recent_error);
            rounds.open | self.has_fought
        })
    }

    /// Begins a stage for the ground and for the contacts within the trees.
    #[inline(always)]
    fn begin(&mut self, stage: &Stage<P>) {
        let ground = &mut self.links[0];
        ground.hold_pose();
        ground.solved = if stage.goal == Goal::Correction { Spatial::zero(self.simd) } else { ground.velocity };
        self.nodes[0].velocity = ground.solved;
        if !self.self_contacts.is_empty() {
            for link in &mut self.links {
                link.pushed = Spatial::zero(self.simd);
            }
            self.self_contacts.iter_mut().for_each(|contact| contact.begin(stage, &mut self.links));
        }
    }

    /// From the leaves inward: begins the stage, or else moves the `open` lanes on to their next pieces, and eliminates each link.
    #[inline(never)]
    fn go_inward(&mut self, stage: &Stage<P>, open: Option<P::Mask>) {
        vectorized!(self, {
            let Self { links, nodes, modes, joints, rows, contacts, points, .. } = self;
            // Only rows can change a weight within a stage.
            let refactors = open.is_none() || !rows.is_empty() || !contacts.is_empty();
            let empty = SpatialInertia::<P>::zero(self.simd).linear;
            for index in (1..links.len()).rev() {
                let (earlier, [node, ..]) = nodes.split_at_mut(index) else { break };
                if let Some(joint) = joint_above(joints, index) {
                    let rows = &mut rows[joint.rows.clone()];
                    match open {
                        None => {
                            let relative = joint.begin(stage, links, node, modes);
                            for row in &mut *rows {
                                row.begin(stage, joint, &relative);
                            }
                        }
                        Some(open) => {
                            if stage.moves() {
                                joint.advance(stage, open, node);
                            }
                            for row in &mut *rows {
                                row.advance(stage, open);
                            }
                        }
                    }
                    if !rows.is_empty() {
                        (node.drive, node.weights) = (Spatial::zero(self.simd), [empty; 2]);
                        for row in rows {
                            row.add_to(node);
                        }
                    }
                }
                let link = &mut links[index];
                match open {
                    None => link.begin(stage, self.shared_lanes.get(index).copied()),
                    Some(open) => link.advance(open),
                }
                let mut momentum = link.momentum();
                if !self.self_contacts.is_empty() {
                    momentum = momentum + link.pushed.impulse_from(link.arm);
                }
                node.take_momentum(momentum);
                if refactors {
                    node.take_inertia(link.inertia());
                }
                for contact in &mut contacts[node.contacts.clone()] {
                    match open {
                        None => contact.begin(stage, link, points),
                        Some(open) => contact.advance(stage, open, points),
                    }
                    contact.add_to(stage, points, node);
                }
                if refactors {
                    node.factor(modes, earlier);
                }
                node.reduce(modes, earlier);
            }
        })
    }

    /// From the root outward: finds the velocities, moves the links to where those lead, and finds the errors there. A correction moves
    /// only the `wanted` lanes.
    #[inline(never)]
    fn go_outward(&mut self, stage: &Stage<P>, wanted: P::Mask, is_first: bool) -> Errors<P> {
        vectorized!(self, {
            let zero = P::splat(self.simd, 0.0);
            let mut errors = Errors { rows: zero, squared_gap: zero, squared_spin: zero };
            let Self { links, nodes, modes, joints, rows, contacts, points, .. } = self;
            if stage.moves() {
                links[0].predict(stage);
            }
            for index in 1..links.len() {
                let (earlier, [node, ..]) = nodes.split_at_mut(index) else { break };
                let link = &mut links[index];
                node.expand(modes, earlier);
                link.solved = node.velocity.motion_at(link.arm);
                if stage.goal == Goal::Correction {
                    link.solved = link.solved.where_else(wanted, Spatial::zero(self.simd));
                } else {
                    errors.squared_spin = errors.squared_spin.max(link.judge(stage));
                }
                if stage.moves() {
                    link.predict(stage);
                }
                for contact in &mut contacts[node.contacts.clone()] {
                    errors.rows = errors.rows.max(contact.judge(stage, link, node, points));
                }
                if let Some(joint) = joint_above(joints, index) {
                    if stage.moves() {
                        errors.squared_gap = errors.squared_gap.max(joint.measure(links, false));
                    }
                    for row in &mut rows[joint.rows.clone()] {
                        errors.rows = errors.rows.max(row.judge(stage, joint, node));
                    }
                }
            }
            let mut touching = [0.0_f64; N];
            for contact in &mut self.self_contacts {
                touching[contact.lane] = touching[contact.lane].max(contact.judge(stage, links, is_first));
            }
            Errors { rows: errors.rows.max(P::of(self.simd, touching)), ..errors }
        })
    }

    #[inline(always)]
    fn accept(&mut self, stage: &Stage<P>) {
        self.self_contacts.iter_mut().for_each(|contact| contact.accept(stage, &self.links));
        let Self { links, nodes, joints, .. } = self;
        let mut fastest = P::splat(self.simd, 0.0);
        for index in 0..links.len() {
            let link = &mut links[index];
            link.accept(stage);
            fastest = fastest.max(link.velocity.angular.dot(link.velocity.angular));
            if let Some(joint) = joint_above(joints, index) {
                joint.accept(stage, &nodes[index]);
                if stage.moves() {
                    joint.place_pivot(links, &mut nodes[index]);
                }
            }
        }
        self.is_converged &=
            (fastest * self.substep * self.substep).simd_lt(MAX_ARTICULATED_TURN * MAX_ARTICULATED_TURN);
        for row in &mut self.rows {
            self.is_fit &= !(row.accept(stage) & self.is_converged);
        }
        for contact in &mut self.contacts {
            contact.accept(stage, &mut self.points);
        }
    }
}
