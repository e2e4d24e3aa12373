//! Sharing of equal values.

use std::collections::VecDeque;
use std::sync::Arc;

/// Keeps the last few different values that it was given, so that bodies that are alike share one, in memory and in the
/// cache.
pub struct Interner<T: ?Sized>(VecDeque<Arc<T>>);

impl<T: ?Sized + PartialEq> Interner<T> {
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

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: ?Sized> Clone for Interner<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
