//! A joint or rope passes on no more impulse than its strength allows. At that point it breaks, and the rest of the
//! blow stays with the body that dealt it.

use super::Mechanism;
use super::row::{Mode, Row};
use crate::geometry::best_by;
use crate::physics::world::World;

impl Mechanism {
    /// Breaks the most overloaded link and solves again, until the rest can bear their loads.
    pub(super) fn break_overloaded_links(&mut self, world: &World) {
        loop {
            let Self { joints, ropes, system, .. } = self;
            let of_joints = joints.iter().map(|joint| joint.bearable_share(&world.joints[joint.id], system));
            let of_ropes = ropes.iter().map(|rope| rope.bearable_share(&world.ropes[rope.id], system));
            let overloaded = of_joints.chain(of_ropes).enumerate().filter(|&(_, share)| share < 1.0);
            let Some((index, share)) = best_by(overloaded, |(_, share)| -share) else { return };
            let rows = match index.checked_sub(joints.len()) {
                None => joints[index].sever(),
                Some(index) => ropes[index].sever(),
            };
            for row in &mut system.rows[rows] {
                let mode = if row.mode == Mode::Bundled { Mode::Bundled } else { Mode::Elastic };
                *row = Row {
                    anchor: share * row.impulse,
                    weight: 0.0,
                    low: f64::NEG_INFINITY,
                    mode,
                    rigid_weight: 0.0,
                    ..row.clone()
                };
            }
            system.factored = false;
            system.solve();
        }
    }

    /// Once their last impulse has been noted.
    pub(super) fn set_broken_links_aside(&mut self) {
        self.broken_joints.extend(self.joints.extract_if(.., |joint| joint.is_severed));
        self.broken_ropes.extend(self.ropes.extract_if(.., |rope| rope.is_severed));
    }
}
