//! The sum of the contact forces on each body, as the mean over the last step.

use std::sync::OnceLock;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::physics::handles::BodyId;

/// The solvers record the impulses of the contacts that they solve. Those of sleeping bodies are not solved, and count with
/// the forces that they last carried.
#[derive(Clone, Default)]
pub struct ContactMeter {
    /// By body index. An entry counts only if it is from the latest step, so that none has to be cleared.
    entries: Vec<Entry>,
    step: u64,
    /// Seconds.
    step_time: f64,
    /// N: what the sleeping contacts put on each body. It is found when it is first read.
    standing: OnceLock<FxHashMap<BodyId, DVec3>>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    step: u64,
    /// N·s
    impulse: DVec3,
}

impl ContactMeter {
    /// Begins a step of `step_time` seconds.
    pub fn restart(&mut self, step_time: f64) {
        (self.step, self.step_time) = (self.step + 1, step_time);
    }

    #[inline]
    pub fn record(&mut self, id: BodyId, impulse: DVec3) {
        if self.entries.len() <= id.index() {
            self.entries.resize(id.index() + 1, Entry::default());
        }
        let entry = &mut self.entries[id.index()];
        *entry =
            Entry { step: self.step, impulse: if entry.step == self.step { entry.impulse + impulse } else { impulse } };
    }

    /// Records an `impulse` (N·s) on the second body, and its opposite on the first.
    pub fn record_pair(&mut self, [a, b]: [BodyId; 2], impulse: DVec3) {
        self.record(a, -impulse);
        self.record(b, impulse);
    }

    /// Forgets what was recorded for a body that is removed, whose index another will take.
    pub fn forget(&mut self, id: BodyId) {
        self.entries.get_mut(id.index()).into_iter().for_each(|entry| *entry = Entry::default());
    }

    /// Is to be called when the sleeping contacts have changed.
    pub(super) fn expire_standing(&mut self) {
        self.standing.take();
    }

    /// N, in world axes. `sleeping` lists each sleeping contact's bodies, with its force on the second.
    pub fn force_on<List: Iterator<Item = ([BodyId; 2], DVec3)>>(
        &self,
        id: BodyId,
        sleeping: impl FnOnce() -> List,
    ) -> DVec3 {
        let standing = self.standing.get_or_init(|| {
            let mut sums = FxHashMap::<BodyId, DVec3>::default();
            for ([a, b], force) in sleeping() {
                *sums.entry(a).or_default() -= force;
                *sums.entry(b).or_default() += force;
            }
            sums
        });
        let solved = self.entries.get(id.index()).filter(|entry| entry.step == self.step && self.step > 0);
        solved.map_or(DVec3::ZERO, |entry| entry.impulse / self.step_time)
            + standing.get(&id).copied().unwrap_or_default()
    }

    /// The bytes that a clone takes, at most.
    pub(super) fn footprint(&self) -> usize {
        size_of_val(&self.entries[..]) + self.standing.get().map_or(0, |sums| 2 * sums.capacity() * size_of::<Entry>())
    }
}
