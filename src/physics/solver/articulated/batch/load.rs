//! Fills a batch's lanes from the bodies, joints and contacts of its trees.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::{LaneBatch, joint_above};
use crate::physics::constraints::joint::slot;
use crate::physics::solver::articulated::audit::EnergyAudit;
use crate::physics::solver::articulated::ground::GroundContact;
use crate::physics::solver::articulated::joint::TreeJoint;
use crate::physics::solver::articulated::joint_row::JointRow;
use crate::physics::solver::articulated::link::Link;
use crate::physics::solver::articulated::node::{Mode, Node, Response};
use crate::physics::solver::articulated::self_contact::SelfContact;
use crate::physics::solver::articulated::shared::SharedLink;
use crate::physics::solver::articulated::spatial::SpatialInertia;
use crate::physics::solver::articulated::stage::{Goal, Stage};
use crate::physics::solver::articulated::tree::Tree;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::pack::{Pack, each, each_lane};
use crate::physics::solver::state::SolverInput;
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::{ARTICULATED_DEPTH, STALL_ACCELERATION, STARTING_GAP};

impl<P: Pack, const N: usize> LaneBatch<P, N> {
    #[inline(always)]
    pub(super) fn load_links(&mut self, input: &SolverInput, lanes: [&Tree; N]) {
        let Self { simd, ref mut links, ref mut nodes, ref mut modes, ref mut joints, .. } = *self;
        let (zero, one) = (P::splat(simd, 0.0), P::splat(simd, 1.0));
        let world_axes = [Vector(one, zero, zero), Vector(zero, one, zero), Vector(zero, zero, one)];
        let tree_mass = P::of(simd, each(lanes, |tree| tree.mass));
        links.clear();
        nodes.clear();
        modes.clear();
        joints.clear();
        (self.squared_gap, self.audit) = (zero, EnergyAudit::new(simd));
        for (index, member) in lanes[0].members.iter().enumerate() {
            let (members, parent) = (each(lanes, |tree| tree.members[index]), member.hanging.parent as usize);
            links.push(Link::new(
                simd,
                each(members, |member| &input.bodies[member.body]),
                input.settings,
                self.substep,
                tree_mass,
            ));
            self.audit.add(&links[index]);
            let counts =
                member.hanging.pattern.map_or([if index > 0 { 3 } else { 0 }; 2], |pattern| pattern.freedoms());
            nodes.push(Node::new(simd, parent, modes.len(), counts));
            for count in counts {
                for &axis in &world_axes[..count] {
                    modes.push(Mode::along(axis));
                }
            }
            if let Some(first) = member.joint {
                let own = each(members, |member| &input.constraints[member.joint.unwrap_or(first)]);
                let joint = joints.push_mut(TreeJoint::new(own, [parent, index], member.hanging.is_second, links));
                self.squared_gap = self.squared_gap.max(joint.measure(links, false));
                joint.place_pivot(links, &mut nodes[index]);
            }
        }
        for index in (1..nodes.len()).rev() {
            let parent = nodes[index].parent;
            nodes[index].is_last_child = !std::mem::replace(&mut nodes[parent].has_children, true);
        }
        self.audit.excuse(links[0].velocity.dot(links[0].velocity).simd_gt(0.0));
        self.is_fit = self.squared_gap.simd_lt(STARTING_GAP * STARTING_GAP);
    }

    #[inline(always)]
    pub(super) fn load_rows(&mut self, input: &SolverInput, lanes: [&Tree; N]) {
        let Self { links, nodes, modes, joints, rows, .. } = self;
        let stage = Stage::new(Goal::Ending, true, self.substep);
        rows.clear();
        for joint in joints {
            let (first, node, pattern) = (rows.len(), &mut nodes[joint.link], joint.pattern);
            let mut slots = u32::from(pattern.limited) << slot::LOW
                | u32::from(pattern.limited) << slot::HIGH
                | u32::from(pattern.driven) << slot::DRIVE
                | u32::from(pattern.rubbing) << slot::FRICTION
                | u32::from(pattern.has_cone) << slot::CONE;
            if slots != 0
                && let Some(first) = lanes[0].members[joint.link].joint
            {
                joint.begin(&stage, links, node, modes);
                let (own, pair) = (
                    each(lanes, |tree| &input.constraints[tree.members[joint.link].joint.unwrap_or(first)]),
                    [&links[node.parent], &links[joint.link]],
                );
                while slots != 0 {
                    let slot = slots.trailing_zeros() as usize;
                    let row = rows.push_mut(JointRow::new(
                        slot,
                        own,
                        joint,
                        pair,
                        each(lanes, |tree| STALL_ACCELERATION * tree.mass),
                    ));
                    node.has_rows[usize::from(row.is_angular())] = true;
                    self.is_fit &= (row.overrun(joint) * row.scale).simd_lt(f64::from(ARTICULATED_DEPTH));
                    self.audit.excuse(row.is_sprung());
                    slots &= slots - 1;
                }
            }
            joint.rows = first..rows.len();
        }
    }

    #[inline(always)]
    pub(super) fn load_contacts(&mut self, input: &SolverInput, trees: &[Tree]) {
        self.contacts.clear();
        self.points.clear();
        let mut left = each_lane::<_, N>(|lane| trees.get(lane).map_or(&[][..], |tree| &tree.ground_contacts));
        while let Some(link) = left.iter().filter_map(|left| Some(left.first()?.0)).min() {
            let mut own = [None; N];
            for (own, left) in
                own.iter_mut().zip(&mut left).filter(|(_, left)| left.first().is_some_and(|next| next.0 == link))
            {
                *own = left.split_off_first().map(|&(_, index)| (index, &input.contacts[index]));
            }
            let range = &mut self.nodes[link].contacts;
            *range = self.contacts.len() - range.len()..self.contacts.len() + 1;
            self.contacts.push(GroundContact::new(
                &self.links[link],
                own,
                (input.bodies, &mut self.samples),
                &mut self.points,
            ));
            self.audit.excuse(P::mask(self.simd, each_lane::<_, N>(|lane| self.samples[lane].carried != DVec3::ZERO)));
        }
        let is_braked = |tree: &Tree| !(tree.ground_contacts.is_empty() && tree.self_contacts.is_empty());
        self.audit.allow_losses(P::mask(self.simd, each_lane::<_, N>(|lane| trees.get(lane).is_some_and(is_braked))));
        self.self_contacts.clear();
        for (lane, tree) in trees.iter().enumerate() {
            self.self_contacts
                .extend(tree.self_contacts.iter().map(|&(links, index)| SelfContact::new(index, lane, links, input)));
        }
    }

    pub(super) fn load_shared(&mut self, input: &SolverInput, trees: &[Tree], iterative: &IterativeSolver) {
        self.shared_lanes.resize(self.links.len(), P::Mask::splat(self.simd, false));
        for (lane, tree) in trees.iter().enumerate() {
            for (link, member) in
                tree.members.iter().enumerate().skip(1).filter(|(_, member)| iterative.holds(member.body))
            {
                self.shared.push(SharedLink::new(
                    member.body,
                    lane,
                    link,
                    input.bodies.solver_memory(member.body).trend,
                ));
                self.shared_lanes[link].set(lane, true);
            }
        }
    }

    /// Tells each drive the effective mass that it moves while only the locks act.
    #[inline(always)]
    pub(super) fn find_driven_masses(&mut self, duration: P) {
        let stage = Stage::new(Goal::Correction, false, duration);
        let Self {
            simd,
            ref mut links,
            ref mut nodes,
            ref mut modes,
            ref mut joints,
            ref mut rows,
            ref mut responses,
            ..
        } = *self;
        for index in (1..links.len()).rev() {
            let (earlier, [node, ..]) = nodes.split_at_mut(index) else { break };
            // A joint that has rows has been begun for them.
            if let Some(joint) = joint_above(joints, index).filter(|joint| joint.rows.is_empty()) {
                joint.begin(&stage, links, node, modes);
            }
            links[index].begin(&stage, None);
            node.take_inertia(links[index].inertia());
            node.factor(modes, earlier);
        }
        responses.clear();
        responses.push(Response(SpatialInertia::<P>::zero(simd)));
        for (index, node) in nodes.iter().enumerate().skip(1) {
            let (mut response, joint) = (responses[node.parent].carried_to(node), joint_above(joints, index));
            for is_angular in [false, true] {
                let modes = &modes[node.modes(is_angular)];
                if let Some(joint) = &joint {
                    for row in &mut rows[joint.rows.clone()] {
                        if row.is_drive() && row.is_angular() == is_angular {
                            row.set_driven_mass(response.inverse_mass_along(row.gradient, modes), joint, duration);
                        }
                    }
                }
                response.add_modes(is_angular, modes);
            }
            responses.push(response);
        }
    }
}
