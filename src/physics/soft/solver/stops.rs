//! Stops a rigid body that runs into a soft one unforeseen, as a light plate does when its drive starts.
//!
//! The prediction knows only the loads of the last step, so it may find no force between the two. The contacts that
//! are nearest to closing then act together as one spring that only pushes. For a unit force f that is spread over
//! them, its compliance is fᵀ·A⁻¹·f − |L⁻¹·c|², where A is the soft body's stiffness, L·Lᵀ the compliance of the
//! contacts and pins that hold it, and c what f would move those by.

use glam::DVec3;

use super::constraints::{SoftConstraint, SoftConstraints};
use super::dense::dot;
use super::newton::NewtonSolver;
use crate::geometry::Pose;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::soft::coupling::SoftStop;
use crate::physics::tuning::{SOFT_STOP_BAND, SOFT_STOP_LEAST_COMPLIANCE};

#[derive(Default)]
pub struct PredictedStop {
    /// The indices of the group's soft body and rigid body.
    pub member: usize,
    pub rigid: usize,
    /// The indices of the contacts that share its force equally.
    contacts: Vec<usize>,
    /// L⁻¹·c.
    pub reactions: Vec<f64>,
    pub spring: Option<SoftStop>,
}

impl SoftConstraint {
    /// m: the gap that is predicted for the end of the step.
    pub fn predicted_gap(&self) -> f64 {
        self.normal.map_or(0.0, |normal| self.offset.dot(normal))
    }
}

impl PredictedStop {
    /// Finds the spring for a rigid body whose centre of mass is at `start`. `cell` is the soft body's size of cell, and
    /// `hold` lists L⁻¹·c for the displacements of the nodes that it is given.
    pub fn find(
        &mut self,
        SoftConstraints { list, rigids }: &SoftConstraints,
        newton: &mut NewtonSolver,
        (start, cell): (Pose, f64),
        hold: impl FnOnce(&[DVec3], &mut Vec<f64>),
    ) {
        let (member, rigid) = (self.member, self.rigid);
        let is_own =
            |contact: &SoftConstraint| contact.member == member && contact.rigid().is_some_and(|end| end.0 == rigid);
        let own = || (0..list.len()).filter(|&index| is_own(&list[index]));
        let Some(nearest) =
            own().map(|index| &list[index]).min_by(|a, b| a.predicted_gap().total_cmp(&b.predicted_gap()))
        else {
            return;
        };
        let is_beside = |contact: &SoftConstraint| {
            contact.predicted_gap() < nearest.predicted_gap() + SOFT_STOP_BAND * cell
                && contact.normal.zip(nearest.normal).is_some_and(|(a, b)| a.dot(b) > 0.0)
        };
        self.contacts.clear();
        self.contacts.extend(own().filter(|&index| is_beside(&list[index])));

        let (mut direction, mut room, mut strength) = ([DVec3::ZERO; 2], 0.0, 0.0);
        for (index, share) in self.shares(list) {
            let (contact, arm) = (&list[index], list[index].rigid().map_or(DVec3::ZERO, |end| end.1));
            direction = [direction[0] - share, direction[1] - arm.cross(share)];
            // A surface that advances is taken as standing still, since the rigid body was predicted to keep clear of it.
            let at_end = contact.offset + rigids[rigid].displacement_at(arm);
            room += at_end.dot(share).max(contact.start.dot(share));
            strength += contact.strength;
        }
        let moved = newton.displacements_under(self.forces(list, 1.0));
        let free: f64 = self.forces(list, 1.0).map(|(point, force)| point.blend(moved).dot(force)).sum();
        self.reactions.clear();
        hold(moved, &mut self.reactions);
        let compliance = (free - dot(&self.reactions, &self.reactions)).max(SOFT_STOP_LEAST_COMPLIANCE * free);
        self.spring = (compliance > 0.0).then(|| SoftStop {
            start,
            direction,
            room: room.max(0.0),
            stiffness: compliance.recip(),
            strength,
        });
    }

    /// Each of its contacts, with its force on the soft body for each newton of the spring.
    fn shares<'a>(&'a self, list: &'a [SoftConstraint]) -> impl Iterator<Item = (usize, DVec3)> + 'a {
        self.contacts.iter().map(|&index| (index, list[index].normal.unwrap_or_default() / self.contacts.len() as f64))
    }

    /// The forces on the soft body, if the spring has the force `total` (N).
    pub fn forces<'a>(
        &'a self,
        list: &'a [SoftConstraint],
        total: f64,
    ) -> impl Iterator<Item = (MaterialPoint, DVec3)> + 'a {
        self.shares(list).map(move |(index, share)| (list[index].point, share * total))
    }

    /// The force (N) of the spring with the rigid body's centre of mass at `frame`.
    pub fn force_at(&self, frame: &Pose) -> f64 {
        self.spring.map_or(0.0, |spring| (-spring.gap(frame) * spring.stiffness).max(0.0).min(spring.strength))
    }

    /// Adds the force `total` (N) to its contacts, so that the next step starts with them closed.
    pub fn load_contacts(&self, list: &mut [SoftConstraint], total: f64) {
        for &index in &self.contacts {
            list[index].force += list[index].normal.unwrap_or_default() * (total / self.contacts.len() as f64);
        }
    }
}
