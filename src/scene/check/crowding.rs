//! The limit on shapes that start in one place. So many are almost surely a mistake, which is better refused with
//! its cause than run as a crush in which most contacts are dropped.

use std::collections::HashMap;

use glam::DVec3;

use crate::geometry::Aabb;
use crate::scene::error::PathError;
use crate::scene::model::{Body, BodyKind, Kind, Object, Objects, ResolvedCollision, Response, Shape, Size};

const MAX_IN_ONE_PLACE: usize = 256;

/// An upper bound on the shapes that start in any one place, which spares most edits a new count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crowding {
    /// `None` until an edit has had the shapes counted.
    bound: Option<usize>,
}

impl Crowding {
    /// The bound after an edit that added or changed the objects `changed`, or an error if the limit is passed.
    /// An object cannot add more shapes to a place than it has, so all are counted only when that could pass the limit.
    pub fn after_edit<'a>(
        self,
        objects: &Objects,
        changed: impl Iterator<Item = &'a Object>,
    ) -> Result<Self, PathError> {
        let added: usize = changed.filter_map(dynamic_body).map(|body| body.shapes.len()).sum();
        let mut bound = self.bound.map(|most| most + added);
        if added > 0 && bound.is_none_or(|most| most > MAX_IN_ONE_PLACE) {
            bound = Some(Self::count(objects).map_err(|(_, cause)| PathError(cause))?);
        }
        Ok(Self { bound })
    }

    /// The most shapes in any one place, whether they collide or not. If too many collide, the error has the name of
    /// the body that passes the limit, and the message.
    pub fn count(objects: &Objects) -> Result<usize, (&str, String)> {
        // For each cell: the first body in it, the number of shapes that collide there, and the number of all shapes.
        let mut cells: HashMap<Cell, (&Body, usize, usize)> = HashMap::with_capacity(objects.len());
        for body in objects.of_kinds(&[Kind::Body]).filter_map(dynamic_body) {
            for cell in body.shapes.iter().filter(|shape| shape.solid).filter_map(|shape| Cell::of(body, shape)) {
                let (first, count, all) = cells.entry(cell).or_insert((body, 1, 0));
                *all += 1;
                if !std::ptr::eq(*first, body) && could_collide(body, first, objects) {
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
        Ok(cells.values().map(|&(.., all)| all).max().unwrap_or(0))
    }
}

/// Whether `body` collides with its own channel, and is in no group with `other`.
fn could_collide(body: &Body, other: &Body, objects: &Objects) -> bool {
    let collision = ResolvedCollision::of_body(body, objects);
    let is_grouped = collision.group.is_some() && collision.group == ResolvedCollision::of_body(other, objects).group;
    collision.has_physics() && !is_grouped && collision.response_to(collision.channel) == Response::Block
}

/// The object, if it is an enabled dynamic body.
fn dynamic_body(object: &Object) -> Option<&Body> {
    match object {
        Object::Body(body) if body.enabled && body.kind == BodyKind::Dynamic => Some(body),
        _ => None,
    }
}

/// A cell of a grid that is fine enough, for a shape's size, that shapes with their centres in one cell overlap.
#[derive(PartialEq, Eq, Hash)]
struct Cell {
    /// The cell's edge is two to this power, in metres.
    level: i64,
    index: [i64; 3],
}

impl Cell {
    fn of(body: &Body, shape: &Shape) -> Option<Self> {
        let (middle, half_width) = match (&shape.points, shape.size) {
            (Some(points), _) => {
                let middle = points.iter().sum::<DVec3>() / points.len() as f64;
                (middle, Aabb::of_points(points.iter().copied()).size().min_element() / 4.0)
            }
            (_, Some(Size::Solid(size))) => (DVec3::ZERO, size.min_element() / 2.0),
            // A capsule may have no length.
            _ => (DVec3::ZERO, shape.radius?.min(shape.length.filter(|&length| length > 0.0).unwrap_or(f64::MAX))),
        };
        let (level, middle) = (half_width.log2().floor(), body.pose().point(shape.pose().point(middle)));
        Some(Self { level: level as i64, index: (middle / level.exp2()).floor().to_array().map(|part| part as i64) })
    }
}
