//! Small value types and matrix routines that know nothing of shapes.

pub mod aabb;
pub mod drape;
pub mod extremes;
pub mod matrix;
pub mod polyline;
pub mod pose;
pub mod ray;

/// The item with the highest score. Of equal items it is the first, unlike with [`Iterator::max_by`].
pub fn max_by_score<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
