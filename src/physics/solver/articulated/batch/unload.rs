//! Hands the results of a batch's lanes back to its trees.

use super::LaneBatch;
use crate::geometry::Pose;
use crate::physics::constraints::load::Load;
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::virtual_inertia::VirtualInertia;
use crate::physics::solver::articulated::joint::TWIST;
use crate::physics::solver::articulated::tree::{ContactResult, LinkResult, Progress, RowResult, Tree};
use crate::physics::solver::pack::Pack;
use crate::physics::solver::state::SolverInput;

impl<P: Pack, const N: usize> LaneBatch<P, N> {
    /// Gives a tree the results of its lane, unless a link proves unstable, a joint may break or an idle contact has closed.
    pub(super) fn unload(&self, lane: usize, input: &SolverInput, tree: &mut Tree) -> Progress {
        tree.error = self.recent_error[lane] as f32;
        tree.links.clear();
        for link in &self.links {
            let (Pose { position, rotation }, [velocity, angular_velocity]) =
                (link.frame(lane), link.velocity.lane(lane));
            let motion = Motion { frame: Pose::new(position, rotation.normalize()), velocity, angular_velocity };
            let stiffness = link.stiffness.lane(lane);
            let is_stable = VirtualInertia::is_stable_alone(stiffness, self.substep[lane], link.moments.lane(lane));
            if !(tree.links.is_empty() || is_stable && motion.is_finite()) {
                return Progress::Unconverged;
            }
            tree.links.push(LinkResult { motion, stiffness, ..LinkResult::default() });
        }
        let counted = (self.substep[lane] / input.settings.shortest_substep()).min(1.0);
        tree.rows.clear();
        for joint in &self.joints {
            if let Some(id) = tree.members[joint.link].joint.filter(|_| joint.pattern.is_breakable)
                && input.constraints[id].may_break_under(joint.peaks.map(|peak| peak[lane].sqrt()))
            {
                return Progress::Refused;
            }
            let (result, [force, torque]) = (&mut tree.links[joint.link], joint.impulse.lane(lane));
            (result.impulse, result.rows) = (Load { force, torque }, [joint.rows.start as u32, joint.rows.end as u32]);
            result.twist = if joint.pattern.counts_turns() { joint.coordinates[TWIST][lane] } else { 0.0 };
            result.peak = joint.squared_peak_load.map(|squared| squared[lane].sqrt() * counted);
        }
        tree.rows.extend(self.rows.iter().map(|row| RowResult {
            slot: row.slot,
            force: row.force[lane],
            impulse: row.impulse[lane],
            driven_mass: row.driven_mass[lane],
        }));
        tree.contacts.clear();
        for contact in &self.contacts {
            tree.contacts.extend(contact.indices[lane].map(|index| ContactResult {
                index,
                forces: contact.lasting_forces(lane, &self.points).into(),
                impulse: contact.impulse_on_second(lane),
            }));
        }
        let touching = self.self_contacts.iter().filter(|contact| contact.lane == lane);
        tree.contacts.extend(touching.map(|contact| ContactResult {
            index: contact.index,
            forces: contact.forces.into(),
            impulse: contact.total_impulse,
        }));
        tree.trends.clear();
        tree.trends
            .extend(self.shared.iter().filter(|shared| shared.lane == lane).map(|shared| (shared.id, shared.trend)));
        tree.check_idle_contacts(input)
    }
}
