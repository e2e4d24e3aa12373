//! Hands out the candidates within the margin, nearest first, and measures as few of them as it can.
//!
//! The normal toward one triangle mostly separates the rider from its neighbours too. They then wait behind it, and its plane
//! hides most of them before their turn comes.

use glam::DVec3;

use super::MeshSweep;
use super::candidate::{Candidate, Meeting};
use crate::geometry::math::max_by_score;
use crate::geometry::tolerances::{PATCH_AXES, PATCH_FLATNESS};

#[derive(Default)]
pub struct NearestFirst {
    /// The bound and the place of each candidate that has not been looked at, with the nearest last.
    unseen: Vec<(f64, usize)>,
    /// The others: the distance at which each has its turn, its place, and its meeting if that has been measured.
    waiting: Vec<(f64, usize, Option<Meeting>)>,
    /// The normals that have been found, each with how far the rider's lowest point lies along it.
    axes: Vec<(DVec3, f64)>,
}

impl NearestFirst {
    pub fn start(&mut self, sweep: &MeshSweep, candidates: &[Candidate]) {
        self.waiting.clear();
        self.axes.clear();
        self.unseen.clear();
        let bounds = candidates.iter().map(|candidate| candidate.bound).zip(0..);
        self.unseen.extend(bounds.filter(|&(bound, _)| bound <= sweep.margin));
        self.unseen.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    }

    /// The place of the nearest candidate that `is_wanted`, and how the rider lies against it. That test is given a distance (m) that
    /// the candidate has at least.
    pub fn next(
        &mut self,
        sweep: &MeshSweep,
        candidates: &mut [Candidate],
        is_wanted: impl Fn(&Candidate, f64) -> bool,
    ) -> Option<(usize, Meeting)> {
        let touching = PATCH_FLATNESS * sweep.size;
        loop {
            let unseen = self.unseen.last().map_or(f64::INFINITY, |next| next.0);
            let nearest = max_by_score(0..self.waiting.len(), |&place| -self.waiting[place].0);
            let (place, meeting) = match nearest.filter(|&nearest| self.waiting[nearest].0 <= unseen + touching) {
                Some(nearest) => {
                    let (_, place, meeting) = self.waiting.swap_remove(nearest);
                    (place, meeting)
                }
                None => (self.unseen.pop()?.1, None),
            };
            let candidate = &mut candidates[place];
            if !is_wanted(candidate, meeting.map_or(candidate.bound, |meeting| meeting.distance)) {
                continue;
            } else if let Some(meeting) = meeting {
                return Some((place, meeting));
            }
            let before = candidate.bound;
            self.axes.iter().rev().take(PATCH_AXES).for_each(|&axis| candidate.try_axis(axis));
            if candidate.bound > sweep.margin {
                continue;
            } else if candidate.bound > before + touching {
                self.waiting.push((candidate.bound + touching, place, None));
                continue;
            }
            let meeting = sweep.meeting(candidate, DVec3::ZERO, sweep.margin);
            candidate.try_axis(*self.axes.push_mut((meeting.normal, sweep.lowest(meeting.normal).dot(meeting.normal))));
            self.waiting.extend((meeting.distance <= sweep.margin).then_some((meeting.distance, place, Some(meeting))));
        }
    }
}
