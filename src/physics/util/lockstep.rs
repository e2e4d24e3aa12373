//! Takes threads through a run of short stages together. Handing each stage to the pool would cost as much as doing it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, TryLockError};

use arrayvec::ArrayVec;

use super::threads::for_each_part;

/// The most parts of a run.
pub const MAX_PARTS: usize = 16;

/// How often a thread looks at another's progress before it offers its core to the others, or first stands in for one.
const SPINS: u32 = 256;

/// Keeps a value off its neighbours' cache lines.
#[repr(align(128))]
struct Apart<T>(T);

#[derive(Default)]
struct Progress {
    /// How many stages are done.
    done: AtomicUsize,
    /// Whether the part's own thread has come. Until then the others do its stages, so none waits for a thread that is busy.
    is_manned: AtomicBool,
}

/// Releases all who wait for a part, also if its thread panics.
struct Release<'a>(&'a Progress);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.0.done.store(usize::MAX, Ordering::Release);
    }
}

/// Calls `work` with each of `stages` numbers in turn, on all the `parts` in parallel. No part begins a stage until all have
/// ended the one before. `work` must not use the pool.
pub fn in_lockstep<T: Send>(
    mut parts: impl ExactSizeIterator<Item = T>,
    stages: usize,
    work: &(impl Fn(usize, &mut T) + Sync),
) {
    if parts.len() == 1
        && let Some(mut part) = parts.next()
    {
        return (0..stages).for_each(|stage| work(stage, &mut part));
    }
    let parts: ArrayVec<_, MAX_PARTS> =
        parts.map(|part| (Apart(Progress::default()), Apart(Mutex::new(part)))).collect();
    let man = |own: usize| {
        let (Apart(progress), Apart(part)) = &parts[own];
        progress.is_manned.store(true, Ordering::Relaxed);
        let _release = Release(progress);
        let mut spins = 0;
        // Waiting on the lock would put the thread to sleep for many stages.
        let mut part = loop {
            match part.try_lock() {
                Ok(part) => break part,
                Err(TryLockError::Poisoned(_)) => return,
                Err(TryLockError::WouldBlock) => wait(&mut spins),
            }
        };
        let mut is_patient = true;
        for stage in progress.done.load(Ordering::Relaxed)..=stages {
            for (Apart(other), Apart(other_part)) in &parts {
                spins = 0;
                while other.done.load(Ordering::Acquire) < stage {
                    if (!is_patient || spins == SPINS) && !other.is_manned.load(Ordering::Relaxed) {
                        is_patient = false;
                        match other_part.try_lock() {
                            Ok(mut part) if other.done.load(Ordering::Relaxed) == stage - 1 => {
                                work(stage - 1, &mut part);
                                other.done.store(stage, Ordering::Release);
                            }
                            Err(TryLockError::Poisoned(_)) => return,
                            _ => {}
                        }
                    }
                    wait(&mut spins);
                }
            }
            if stage < stages {
                work(stage, &mut part);
                progress.done.store(stage + 1, Ordering::Release);
            }
        }
    };
    let mut threads = vec![(); parts.len()];
    for_each_part(&mut threads[..], 1, &|first, own| (first..first + own.len()).for_each(man));
}

fn wait(spins: &mut u32) {
    *spins = SPINS.min(*spins + 1);
    if *spins < SPINS { std::hint::spin_loop() } else { std::thread::yield_now() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_begins_a_stage_before_all_have_ended_the_last() {
        for (threads, parts) in [(1, 1), (1, 3), (2, 2), (2, 5), (4, 2), (7, 7), (3, MAX_PARTS)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for stages in [0, 1, 2, 200] {
                let (calls, mut seen) = (AtomicUsize::new(0), vec![Vec::new(); parts]);
                let work = |stage: usize, seen: &mut &mut Vec<_>| {
                    assert_eq!(calls.fetch_add(1, Ordering::Relaxed) / parts, stage);
                    seen.push(stage);
                };
                pool.install(|| in_lockstep(seen.iter_mut(), stages, &work));
                assert_eq!(seen, vec![Vec::from_iter(0..stages); parts]);
            }
        }
    }

    #[test]
    fn a_panic_in_one_part_ends_the_run() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        for failing in 0..3 {
            let work = |stage: usize, part: &mut usize| assert!((stage, *part) != (40, failing));
            let run = std::panic::AssertUnwindSafe(|| pool.install(|| in_lockstep(0..3, 100, &work)));
            assert!(std::panic::catch_unwind(run).is_err());
        }
    }
}
