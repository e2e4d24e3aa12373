//! The bodies that the iterative solver has, and their places in its lists.

use super::lanes::STILL;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;

/// Marks a body that has been met, until it has its place.
const MET: u32 = u32::MAX;

#[derive(Default)]
pub struct Roster {
    /// Sorted by index, so that the first is the origin.
    pub ids: Vec<BodyId>,
    /// By body index: its place in `ids`, or [`STILL`] if it has none.
    pub places: Vec<u32>,
    /// By body index: how many contact points it has.
    pub point_counts: Vec<u8>,
    /// The indices of the contacts that have a body that is not dynamic.
    pub grounded: Vec<usize>,
}

impl Roster {
    /// Starts again with the bodies of the contacts with these `indices`, and of the `joints`.
    pub fn list(&mut self, input: &SolverInput, indices: &[usize], joints: impl Iterator<Item = JointId>) {
        let (Self { ids, places, point_counts, grounded }, origin) = (self, input.bodies.origin());
        ids.drain(..).for_each(|id| (places[id.index()], point_counts[id.index()]) = (STILL, 0));
        places.resize(input.bodies.index_limit(), STILL);
        point_counts.resize(input.bodies.index_limit(), 0);
        grounded.clear();
        let mut meet = |id: BodyId, points: u8| {
            point_counts[id.index()] = point_counts[id.index()].saturating_add(points);
            if std::mem::replace(&mut places[id.index()], MET) == STILL {
                ids.push(id);
            }
        };
        meet(origin, 0);
        joints.flat_map(|id| input.activity.joint_bodies(id)).for_each(|id| meet(id, 0));
        for &index in indices {
            let summary = input.contacts.summary(index);
            summary.bodies.into_iter().for_each(|id| meet(id, summary.point_count));
            if summary.is_dynamic != [true; 2] {
                grounded.push(index);
            }
        }
        ids.sort_unstable_by_key(|id| id.index());
        ids.iter().zip(0..).for_each(|(id, place)| places[id.index()] = place);
    }
}
