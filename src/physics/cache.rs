//! Sparing with memory, and with the time spent waiting for it, which would otherwise be half of a large step.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// The first `lines` cache lines of `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T, lines: usize) {
    prefetch_lines(value, 0..lines);
}

#[inline(always)]
pub fn prefetch_lines<T>(value: &T, lines: Range<usize>) {
    hint(value, lines, false);
}

/// For what is needed after the next. It goes only to the outer caches, which can wait for more lines at once.
#[inline(always)]
pub fn prefetch_early<T>(value: &T, lines: Range<usize>) {
    hint(value, lines, true);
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

/// For `count` items. The large lists grow by a sixteenth, where a `Vec` would double.
pub fn make_room<T>(list: &mut Vec<T>, count: usize) {
    if count > list.capacity() {
        list.reserve_exact(count + count / 16 + count.min(12) + 4 - list.len());
    }
}

pub fn push<T>(list: &mut Vec<T>, item: T) {
    make_room(list, list.len() + 1);
    list.push(item);
}

pub fn resize<T: Default>(list: &mut Vec<T>, count: usize) {
    make_room(list, count);
    list.resize_with(count, T::default);
    trim(list);
}

/// Gives back the room that a list took while it was far longer, as when a pile fell.
pub fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() + list.len() / 8 + 65_536 / size_of::<T>() {
        list.shrink_to(list.len() + list.len() / 32);
    }
}

/// The last few different values that were made. Bodies that are alike then share one, in memory and in the cache.
pub struct Recent<T: ?Sized>(VecDeque<Arc<T>>);

impl<T: ?Sized + PartialEq> Recent<T> {
    const KEPT: usize = 24;

    pub fn share(&mut self, value: Arc<T>) -> Arc<T> {
        if let Some(known) = self.0.iter().find(|known| ***known == *value) {
            return known.clone();
        }
        self.0.truncate(Self::KEPT - 1);
        self.0.push_front(value.clone());
        value
    }
}

impl<T: ?Sized> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: ?Sized> Clone for Recent<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
