//! One trigger, and the tests of whether a body is in it or has passed through it.

use std::sync::Arc;

use super::swept_paths::SweptPath;
use crate::geometry::{Aabb, Separation, sweep_touches};
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::Collider;
use crate::physics::dynamics::filter::Filter;
use crate::physics::handles::{BodyId, kind};
use crate::physics::tuning::TRIGGER_ENTRY_DISTANCE;
use crate::physics::util::arena::Stored;

#[derive(Clone, Debug, PartialEq)]
pub struct TriggerDef {
    pub enabled: bool,
    /// The body that the trigger moves with.
    pub carrier: BodyId,
    /// In the carrier's frame.
    pub colliders: Arc<[Collider]>,
    pub filter: Filter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Visit {
    pub body: BodyId,
    /// The indices of the trigger's collider and of the body's that touched last.
    pub colliders: [usize; 2],
}

#[derive(Clone)]
pub struct Trigger {
    pub(super) def: TriggerDef,
    pub(super) visits: Vec<Visit>,
}

impl Stored for Trigger {
    type Kind = kind::Trigger;
}

impl Trigger {
    pub fn def(&self) -> &TriggerDef {
        &self.def
    }

    pub fn visitors(&self) -> usize {
        self.visits.len()
    }

    /// The first pair of its own and the body's colliders that pass `test`.
    fn find_pair(&self, body: &Body, test: impl Fn(&Collider, usize) -> bool) -> Option<[usize; 2]> {
        let own = self.def.colliders.iter().enumerate();
        let mut pairs = own.flat_map(|own| (0..body.def.colliders.len()).map(move |index| (own, index)));
        pairs.find(|&((_, own), index)| test(own, index)).map(|((own, _), index)| [own, index])
    }

    pub(super) fn within(&self, carrier: &Body, body: &Body, distance: f64) -> Option<[usize; 2]> {
        if let Some(soft) = &body.soft {
            return self.find_pair(body, |own, _| {
                soft.distance_to(&own.shape, &(carrier.pose() * own.pose), distance).is_some()
            });
        }
        let in_carrier = carrier.pose().local_pose(&body.motion.frame);
        self.find_pair(body, |own, index| {
            let pose = own.pose.local_pose(&(in_carrier * body.collider_offset(index)));
            Separation::between(&own.shape, &body.def.colliders[index].shape, &pose).distance <= distance
        })
    }

    /// The first pair of colliders that touched during the step. The body is swept through the carrier's frame in
    /// straight pieces, between the impacts of either.
    pub(super) fn passed(&self, carrier: SweptPath, path: SweptPath, times: &mut Vec<f64>) -> Option<[usize; 2]> {
        times.clear();
        times.extend(path.times().chain(carrier.sample_times()));
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        let (body, in_carrier) = (path.body, |time: f64| carrier.origin_at(time).local_pose(&path.frame_at(time)));
        times.array_windows().find_map(|stretch: &[f64; 2]| {
            let ends = stretch.map(in_carrier);
            self.find_pair(body, |own, index| {
                let (shape, offset) = (&body.def.colliders[index].shape, body.collider_offset(index));
                sweep_touches(
                    &own.shape,
                    shape,
                    offset,
                    ends.map(|pose| own.pose.local_pose(&pose)),
                    TRIGGER_ENTRY_DISTANCE,
                )
            })
        })
    }

    /// A box around all that the trigger covered in this step.
    pub(super) fn swept_bounds(&self, carrier: SweptPath) -> Option<Aabb> {
        let poses = carrier.sample_times().map(|time| carrier.origin_at(time));
        let bounds =
            poses.flat_map(|pose| self.def.colliders.iter().map(move |own| own.shape.bounds(&(pose * own.pose))));
        Aabb::enclosing(bounds)
    }
}
