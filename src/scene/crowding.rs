//! The limit on shapes that start in one place. Each pair of them is a contact, so their cost goes by the square.

use std::collections::HashMap;

use glam::DVec3;

use super::{Body, BodyKind, Kind, Object, PathError, Scene, Shape};
use crate::geometry::Aabb;

const MAX_IN_ONE_PLACE: usize = 256;

impl Scene {
    /// For a scene that differs from `before` by the `changed` objects. Those cannot add more to any place than they
    /// have shapes, so most edits need no survey.
    pub(super) fn check_crowding<'a>(
        &mut self,
        before: &Self,
        changed: impl Iterator<Item = &'a Object>,
    ) -> Result<(), PathError> {
        let added: usize = changed.filter_map(loose_body).map(|body| body.shapes.len()).sum();
        self.most_in_one_place = before.most_in_one_place.map(|most| most + added);
        if added > 0 && self.most_in_one_place.is_none_or(|most| most > MAX_IN_ONE_PLACE) {
            self.most_in_one_place = Some(self.survey_crowding().map_err(|(_, cause)| PathError(cause))?);
        }
        Ok(())
    }

    /// The most shapes in one place, whether they collide or not; or else the first body that makes too many, and the
    /// message for it.
    pub(super) fn survey_crowding(&self) -> Result<usize, (&str, String)> {
        // In each place, the first body there, the count of other bodies' colliding shapes, and that of all shapes.
        let mut places: HashMap<Place, (&Body, usize, usize)> = HashMap::with_capacity(self.objects.len());
        for body in self.objects.of_kinds(&[Kind::Body]).filter_map(loose_body) {
            for place in body.shapes.iter().filter(|shape| shape.solid).filter_map(|shape| Place::of(body, shape)) {
                let (first, count, all) = places.entry(place).or_insert((body, 1, 0));
                *all += 1;
                if !std::ptr::eq(*first, body) && self.meets_its_like(body) {
                    *count += 1;
                }
                if *count > MAX_IN_ONE_PLACE {
                    let cause = format!(
                        "at most {MAX_IN_ONE_PLACE} colliding shapes may start in one place, and `{}` is one more \
                         inside `{}`; give each body a `position` of its own",
                        body.name, first.name
                    );
                    return Err((&body.name, cause));
                }
            }
        }
        Ok(places.values().map(|&(.., all)| all).max().unwrap_or(0))
    }

    fn meets_its_like(&self, body: &Body) -> bool {
        let filter = self.filter_of(body);
        filter.physics && filter.blocks & filter.channel != 0
    }
}

fn loose_body(object: &Object) -> Option<&Body> {
    match object {
        Object::Body(body) if body.enabled && body.kind == BodyKind::Dynamic => Some(body),
        _ => None,
    }
}

/// A cell of a grid so fine that shapes with their middles in it overlap.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    /// The cell's edge is two to this power, in metres.
    level: i64,
    cell: [i64; 3],
}

impl Place {
    fn of(body: &Body, shape: &Shape) -> Option<Self> {
        let (middle, half_width) = match (&shape.points, shape.size) {
            (Some(points), _) => {
                let middle = points.iter().sum::<DVec3>() / points.len() as f64;
                (middle, Aabb::of_points(points.iter().copied()).size().min_element() / 4.0)
            }
            (_, Some(size)) => (DVec3::ZERO, size.min_element() / 2.0),
            // A capsule may have no length.
            _ => (DVec3::ZERO, shape.radius?.min(shape.length.filter(|&length| length > 0.0).unwrap_or(f64::MAX))),
        };
        let (level, middle) = (half_width.log2().floor(), body.pose().point(shape.pose().point(middle)));
        Some(Self { level: level as i64, cell: (middle / level.exp2()).floor().to_array().map(|part| part as i64) })
    }
}
