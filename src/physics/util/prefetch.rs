//! Prefetching into the cache. Without it, a large step would spend half of its time waiting for memory.

use std::ops::Range;

/// Prefetches the first `lines` cache lines of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T, lines: usize) {
    prefetch_lines(value, 0..lines);
}

#[inline(always)]
pub fn prefetch_all<T>(values: &[T]) {
    values.first().into_iter().for_each(|first| prefetch(first, size_of_val(values) / 64 + 1));
}

#[inline(always)]
pub fn prefetch_lines<T>(value: &T, lines: Range<usize>) {
    hint(value, lines, false);
}

/// Prefetches what is needed after the next item. It goes only to the outer caches, which can wait for more lines at
/// once.
#[inline(always)]
pub fn prefetch_early<T>(value: &T, lines: Range<usize>) {
    hint(value, lines, true);
}

/// Prefetches a value that another core has read, and that this one will write. That core must first give up its copy.
#[inline(always)]
pub fn prefetch_to_write<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(64) {
        let address = std::ptr::from_ref(value).cast::<u8>().wrapping_add(64 * line);
        // SAFETY: it is a hint that reads nothing, and a processor that lacks it does nothing.
        #[expect(unsafe_code)]
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

#[inline(always)]
fn hint<T>(value: &T, lines: Range<usize>, is_early: bool) {
    #[cfg(target_arch = "x86_64")]
    for line in lines {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T2, _mm_prefetch};
        let address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(64 * line);
        // SAFETY: every x86-64 has SSE, and a prefetch is a hint that reads nothing, whatever the address.
        #[expect(unsafe_code)]
        unsafe {
            if is_early { _mm_prefetch::<_MM_HINT_T2>(address) } else { _mm_prefetch::<_MM_HINT_T0>(address) }
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (value, lines, is_early);
}
