//! Divides work evenly among threads, so that a thread tends to get the same items, still in its cache, each time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::physics::tuning::{HELPER_PATIENCE, PARTS_PER_THREAD};

/// Items that can be divided in two and handed to different threads.
pub trait Divisible: Send + Sized {
    fn count(&self) -> usize;

    /// The items before the index `middle`, and the rest.
    fn divide(self, middle: usize) -> (Self, Self);
}

impl<T: Send> Divisible for &mut [T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn divide(self, middle: usize) -> (Self, Self) {
        self.split_at_mut(middle)
    }
}

/// A list that counts, and is divided, in blocks of `N` items. The last may have fewer.
pub struct Blocks<'a, T, const N: usize>(pub &'a mut [T]);

impl<T: Send, const N: usize> Divisible for Blocks<'_, T, N> {
    fn count(&self) -> usize {
        self.0.len().div_ceil(N)
    }

    fn divide(self, middle: usize) -> (Self, Self) {
        let (low, high) = self.0.split_at_mut(middle * N);
        (Self(low), Self(high))
    }
}

/// Two lists of the same length are divided at the same index.
impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    fn count(&self) -> usize {
        debug_assert_eq!(self.0.count(), self.1.count());
        self.0.count()
    }

    fn divide(self, middle: usize) -> (Self, Self) {
        let ((low_a, high_a), (low_b, high_b)) = (self.0.divide(middle), self.1.divide(middle));
        ((low_a, low_b), (high_a, high_b))
    }
}

/// Calls `work` on parts of `items` in parallel, each with the index of its first item.
/// The items are divided only as far as leaves each part at least `least` of them.
pub fn for_each_part<T: Divisible>(items: T, least: usize, work: &(impl Fn(usize, T) + Sync)) {
    let parts = parts_for(items.count(), least);
    run_parts(items, 0, parts, work);
}

/// As [`for_each_part`], for items whose work differs much. Each thread has several parts, and one that is done takes over
/// another's last.
pub fn for_each_uneven_part<T: Divisible>(items: T, least: usize, work: &(impl Fn(usize, T) + Sync)) {
    let threads = parts_for(items.count(), least);
    let parts = if threads > 1 { (PARTS_PER_THREAD * threads).min(items.count()) } else { 1 };
    run_parts(items, 0, parts, work);
}

/// As [`for_each_uneven_part`], for the `chosen` items alone. That has the index of each, no two alike, and what goes with it. `work` is
/// given a run of the items, an item's place in that, and what goes with it.
pub fn for_each_chosen<T: Divisible, U: Copy + Sync>(
    mut items: T,
    chosen: &mut [(usize, U)],
    least: usize,
    work: &(impl Fn(&mut T, usize, U) + Sync),
) {
    if parts_for(chosen.len(), least) == 1 {
        return chosen.iter().for_each(|&(index, own)| work(&mut items, index, own));
    }
    chosen.sort_unstable_by_key(|chosen| chosen.0);
    for_each_uneven_part(Chosen { items, first: 0, chosen }, least, &|_, Chosen { mut items, first, chosen }| {
        chosen.iter().for_each(|&(index, own)| work(&mut items, index - first, own));
    });
}

/// Sorted indices, with a run of the items that begins at the index `first` and holds them all.
struct Chosen<'a, T, U> {
    items: T,
    first: usize,
    chosen: &'a [(usize, U)],
}

impl<T: Divisible, U: Sync> Divisible for Chosen<'_, T, U> {
    fn count(&self) -> usize {
        self.chosen.len()
    }

    fn divide(self, middle: usize) -> (Self, Self) {
        let ((low, high), first) = (self.chosen.split_at(middle), self.first);
        let (below, above) = self.items.divide(high[0].0 - first);
        (Self { items: below, first, chosen: low }, Self { items: above, first: high[0].0, chosen: high })
    }
}

/// Runs `work` while other threads of the pool watch for parts of it, one for each `least` of its `count` items. A thread that has gone to
/// sleep would take longer to wake than most parts take to do.
pub fn with_helpers_ready<T: Send>(count: usize, least: usize, work: impl FnOnce() -> T + Send) -> T {
    let helpers = parts_for(count, least) - 1;
    if helpers == 0 {
        return work();
    }
    let (leader, is_done) = (rayon::current_thread_index(), AtomicBool::new(false));
    let watch = |_, _: &mut [()]| {
        if rayon::current_thread_index() != leader {
            help_until(&is_done);
        }
    };
    let lead = || {
        let result = work();
        is_done.store(true, Ordering::Relaxed);
        result
    };
    join(lead, || run_parts(&mut vec![(); helpers][..], 0, helpers, &watch)).0
}

/// Takes on the pool's tasks until something `is_done`. That may be waiting for this thread, so it gives up once it has long been idle.
fn help_until(is_done: &AtomicBool) {
    let mut idle_since = Instant::now();
    while !is_done.load(Ordering::Relaxed) {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => idle_since = Instant::now(),
            _ if idle_since.elapsed() > HELPER_PATIENCE => break,
            _ => std::hint::spin_loop(),
        }
    }
}

/// As [`rayon::join`], whose first thread would go to sleep if it had to wait some microseconds for the second.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (has_begun, is_done) = (AtomicBool::new(false), AtomicBool::new(false));
    let first = || {
        let result = first();
        if has_begun.load(Ordering::Relaxed) {
            help_until(&is_done);
        }
        result
    };
    let second = || {
        has_begun.store(true, Ordering::Relaxed);
        let result = second();
        is_done.store(true, Ordering::Relaxed);
        result
    };
    rayon::join(first, second)
}

/// Runs two tasks side by side if their `count` items are at least twice the `least` that is worth a thread, and otherwise in turn.
pub fn side_by_side<A: Send, B: Send>(
    (count, least): (usize, usize),
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if parts_for(count, least) > 1 { join(first, second) } else { (first(), second()) }
}

/// Asking rayon for its number of threads starts its pool, so that is left until there is work for two.
pub fn parts_for(count: usize, least: usize) -> usize {
    if count < 2 * least { 1 } else { rayon::current_num_threads().min(count / least) }
}

fn run_parts<T: Divisible>(items: T, first: usize, parts: usize, work: &(impl Fn(usize, T) + Sync)) {
    if parts <= 1 {
        return work(first, items);
    }
    let middle = items.count() * (parts / 2) / parts;
    let (low, high) = items.divide(middle);
    join(|| run_parts(low, first, parts / 2, work), || run_parts(high, first + middle, parts - parts / 2, work));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chosen_item_is_visited_once_with_what_goes_with_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for (threads, count) in [(1, 50), (2, 0), (2, 7), (2, 8), (3, 9), (5, 300)] {
            let mut chosen: Vec<(usize, usize)> = (0..400).map(|index| (index, 1 + random.usize(..9))).collect();
            random.shuffle(&mut chosen);
            chosen.truncate(count);
            let (mut items, mut expected) = (vec![0; 400], vec![0; 400]);
            chosen.iter().for_each(|&(index, own)| expected[index] = own);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| for_each_chosen(&mut items[..], &mut chosen, 4, &|items, place, own| items[place] += own));
            assert_eq!(items, expected);
        }
    }
}
