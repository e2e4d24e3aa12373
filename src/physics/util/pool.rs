//! A list whose items keep their own memory when it is emptied, so that filling it again allocates nothing.

use std::ops::{Deref, DerefMut};

use super::lists::trim;

#[derive(Default)]
pub struct Pool<T> {
    items: Vec<T>,
    count: usize,
}

impl<T: Default> Pool<T> {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds an item, which still holds whatever was last in its place.
    pub fn add(&mut self) -> &mut T {
        if self.count == self.items.len() {
            self.items.push(T::default());
        }
        self.count += 1;
        &mut self.items[self.count - 1]
    }

    /// Frees all but `count` of the items that are not in use.
    pub fn keep_spare(&mut self, count: usize) {
        self.items.truncate(self.count + count);
        trim(&mut self.items);
    }
}

impl<T: Clone> Clone for Pool<T> {
    fn clone(&self) -> Self {
        Self { items: self.to_vec(), count: self.count }
    }
}

impl<T> Deref for Pool<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items[..self.count]
    }
}

impl<T> DerefMut for Pool<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.count]
    }
}
