//! Sparing with memory, and with the time spent waiting for it, which would otherwise be half of a large step.

/// The first `lines` cache lines of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T, lines: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..lines {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch is a hint that reads nothing, whatever the address.
        #[expect(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(64 * line));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (value, lines);
}

/// For `count` items. The large lists grow by an eighth, where a `Vec` would double.
pub fn make_room<T>(list: &mut Vec<T>, count: usize) {
    if count > list.capacity() {
        list.reserve_exact(count + count / 8 + 4 - list.len());
    }
}

/// Gives back the room that a list took while it was far longer, as when a pile fell.
pub fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() + list.len() / 3 + 1024 {
        list.shrink_to(list.len() + list.len() / 8);
    }
}
