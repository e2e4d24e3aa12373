//! Operations on large lists, which keep less spare capacity than a `Vec` does by itself.

/// Reserves room for `count` items in all. A large list grows by a quarter, where a `Vec` would double.
pub fn make_room<T>(list: &mut Vec<T>, count: usize) {
    if count > list.capacity() {
        list.reserve_exact(count + count / 4 + count.min(12) + 4 - list.len());
    }
}

pub fn push<T>(list: &mut Vec<T>, item: T) {
    make_room(list, list.len() + 1);
    list.push(item);
}

pub fn resize<T: Default>(list: &mut Vec<T>, count: usize) {
    make_room(list, count);
    list.resize_with(count, T::default);
}

/// Gives back the room that a list took while it was far longer, as when a pile fell.
pub fn trim<T>(list: &mut Vec<T>) {
    if list.capacity() > list.len() + list.len() / 3 + 65_536 / size_of::<T>() {
        list.shrink_to(list.len() + list.len() / 8);
    }
}

/// Moves items between two lists, in order, until `first` has just those that `belongs_in_first` accepts.
pub fn exchange<T>(first: &mut Vec<T>, second: &mut Vec<T>, belongs_in_first: impl Fn(&T) -> bool) {
    let count = second.len();
    second.extend(first.extract_if(.., |item| !belongs_in_first(item)));
    first.extend(second.extract_if(..count, |item| belongs_in_first(item)));
}
