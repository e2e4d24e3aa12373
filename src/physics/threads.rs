//! Shares work among threads, so that the same thread tends to get the same items each time.

/// Calls `work` on parts of `items`, each with the index of its first, and none smaller than `least`.
pub fn share_out<T: Send>(items: &mut [T], least: usize, work: &(impl Fn(usize, &mut [T]) + Sync)) {
    let mut nothing = vec![(); items.len()];
    share_out_pairs((items, &mut nothing), least, &|first, items, _| work(first, items));
}

/// As [`share_out`], for two lists of one length.
pub fn share_out_pairs<A: Send, B: Send>(
    lists: (&mut [A], &mut [B]),
    least: usize,
    work: &(impl Fn(usize, &mut [A], &mut [B]) + Sync),
) {
    let parts = parts_for(lists.0.len(), least);
    split(lists, 0, parts, work);
}

/// About as many as one core's share of the cache holds.
pub const BODIES_PER_WAVE: usize = 2048;

/// How many items to take through several passes before the next are begun, so that they stay in the cache between.
pub fn per_wave(per_thread: usize) -> usize {
    per_thread * rayon::current_num_threads()
}

pub fn parts_for(count: usize, least: usize) -> usize {
    if count < 2 * least { 1 } else { rayon::current_num_threads().min(count / least) }
}

fn split<A: Send, B: Send>(
    (a, b): (&mut [A], &mut [B]),
    first: usize,
    parts: usize,
    work: &(impl Fn(usize, &mut [A], &mut [B]) + Sync),
) {
    if parts <= 1 {
        return work(first, a, b);
    }
    let middle = a.len() * (parts / 2) / parts;
    let ((low_a, high_a), (low_b, high_b)) = (a.split_at_mut(middle), b.split_at_mut(middle));
    rayon::join(
        || split((low_a, low_b), first, parts / 2, work),
        || split((high_a, high_b), first + middle, parts - parts / 2, work),
    );
}
