//! The slings and the spreader bar by which a latch can take a load. They are ordinary ropes and an ordinary body.

use glam::{DMat3, DQuat, DVec3};

use crate::geometry::{Aabb, Pose, Ray};
use crate::physics;
use crate::scene::{Body, Color, Finish, Joint, Object, Rig, Rope, Shape, ShapeType, Size};

/// How far out the legs are fastened, as a fraction of the load's half length and half width.
const SPREAD: f64 = 0.8;
/// The sine of the greatest angle of a leg from the vertical. At 30°, it carries 15 % more than its share of the weight.
const WIDEST_SINE: f64 = 0.5;
/// m
const SHORTEST_LEG: f64 = 0.8;
/// m and kg/m: those of a 24 mm fibre sling.
const SLING: (f64, f64) = (0.012, 0.35);
/// m and kg/m: the width and the mass of the bar.
const BAR: (f64, f64) = (0.12, 25.0);
const SLING_COLOR: Color = Color([226, 104, 36]);
const BAR_COLOR: Color = Color([245, 176, 20]);

/// One end of a rig: a body's name, and the body.
pub type End<'a> = (&'a str, &'a physics::Body);

/// Whether a load lies under a hook, so that slings could reach it.
pub fn is_under(load: &physics::Body, hook: &physics::Body, up: DVec3) -> bool {
    let offset = hook.center() - load.center();
    offset.dot(up) > 0.0 && offset.reject_from_normalized(up).length() < load.bounding_radius()
}

/// The objects of a `rig`. `name` gives an unused name for a word. All legs are equally long, so a load whose weight is off
/// its middle tilts.
pub fn gear(rig: Rig, hook: End, load: End, up: DVec3, mut name: impl FnMut(&str) -> String) -> Vec<Object> {
    let eye = eye_of(hook.1, up);
    let (top, pose) = (hook.1.pose().point(eye), load.1.pose());
    let points = lifting_points(load.1, up, rig == Rig::FourSlings);
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let half_span = points.iter().map(|point| point.distance(middle)).fold(0.0, f64::max);
    let shortest = (half_span / WIDEST_SINE).max(SHORTEST_LEG);
    if rig != Rig::SpreaderBar {
        let length = points.iter().map(|&point| pose.point(point).distance(top)).fold(shortest, f64::max);
        return points.iter().map(|&point| leg(name("sling"), (hook.0, eye), (load.0, point), length)).collect();
    }

    // The bar starts as high as its upper legs let it hang, or else lying just over the load.
    let (along, half_length) =
        ((pose.rotation * (points[1] - points[0])).reject_from_normalized(up), half_span.max(BAR.0));
    let (along, level) = (along.normalize_or(up.any_orthonormal_vector()), pose.point(middle));
    let colliders = load.1.def().colliders.iter();
    let highest = colliders.map(|own| own.shape.support_at(&(pose * own.pose), up).dot(up) + own.shape.convex_radius());
    let clear = highest.fold(f64::MIN, f64::max) - level.dot(up) + BAR.0;
    let height = ((top - level).dot(up) - shortest).max(clear);
    let frame = Pose::new(level + up * height, DQuat::from_mat3(&DMat3::from_cols(along, up, along.cross(up))));
    let ends = |side: f64| [-half_length, half_length].map(|x| DVec3::new(x, side * BAR.0 / 2.0, 0.0));
    let upper = ends(1.0).iter().map(|&end| frame.point(end).distance(top)).fold(shortest, f64::max);
    let drops = ends(-1.0).into_iter().zip(&points).map(|(end, &point)| frame.point(end).distance(pose.point(point)));
    let (lower, bar) = (drops.fold(SHORTEST_LEG, f64::max), name("spreader"));
    let size = DVec3::new(2.0 * half_length + BAR.0, BAR.0, BAR.0);
    let mut objects = vec![
        Object::Body(Body {
            name: bar.clone(),
            position: frame.position,
            rotation: frame.rotation,
            velocity: load.1.velocity(),
            mass: Some(BAR.1 * size.x),
            shapes: vec![Shape { r#type: Some(ShapeType::Box), size: Some(Size::Solid(size)), ..Shape::default() }],
            color: Some(BAR_COLOR),
            finish: Some(Finish::Stripes),
            ..Body::default()
        }),
        // A joint that holds nothing keeps the bar from colliding with the hook, which it may overlap at first.
        Object::Joint(Box::new(Joint {
            name: name("shackle"),
            body: Some(hook.0.into()),
            connected_body: Some(bar.clone()),
            ..Joint::default()
        })),
    ];
    objects.extend(ends(1.0).map(|end| leg(name("sling"), (hook.0, eye), (&bar, end), upper)));
    objects.extend(
        ends(-1.0).into_iter().zip(points).map(|(end, point)| leg(name("sling"), (&bar, end), (load.0, point), lower)),
    );
    objects
}

fn leg(name: String, (upper, anchor): (&str, DVec3), (lower, connected_anchor): (&str, DVec3), length: f64) -> Object {
    Object::Rope(Rope {
        name,
        body: Some(upper.into()),
        anchor,
        connected_body: Some(lower.into()),
        connected_anchor,
        length: Some(length),
        radius: SLING.0,
        mass_per_length: SLING.1,
        color: Some(SLING_COLOR),
        ..Rope::default()
    })
}

/// The bounds of a body's solid shapes, in its own frame.
fn own_bounds(body: &physics::Body) -> Aabb {
    let bounds = body.def().colliders.iter().map(|collider| collider.shape.bounds(&collider.pose));
    Aabb::enclosing(bounds).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO))
}

/// The axis of a body's frame, with its sign, that points most nearly `up`.
fn own_up(body: &physics::Body, up: DVec3) -> DVec3 {
    let local = body.pose().local_vector(up);
    let axis = local.abs().max_position();
    DVec3::AXES[axis] * local[axis].signum()
}

/// Where slings hang on a hook, in its frame: just inside its bottom, so that they pass freely through it.
fn eye_of(hook: &physics::Body, up: DVec3) -> DVec3 {
    let (bounds, up) = (own_bounds(hook), own_up(hook, up));
    bounds.center() - up * 0.75 * bounds.size().dot(up.abs()) / 2.0
}

/// Two points along the top of a load, or four toward its corners, in its frame. Where it has a gap, they move inward.
fn lifting_points(load: &physics::Body, up: DVec3, are_four: bool) -> Vec<DVec3> {
    let (bounds, local_up) = (own_bounds(load), load.pose().local_vector(up));
    let half_size = bounds.size() / 2.0;
    let longest = DVec3::AXES[(half_size * (1.0 - own_up(load, up).abs())).max_position()];
    // A pipe or a drum may have rolled by any angle about its length.
    let up = local_up.reject_from_normalized(longest).normalize_or(own_up(load, up));
    let side = up.cross(longest);
    let (length, width) = (longest * half_size.dot(longest), side * (half_size * side).length());
    let offsets = if are_four {
        vec![-length - width, length - width, length + width, width - length]
    } else {
        vec![-length, length]
    };
    let surface = |offset: DVec3| {
        let ray = Ray { origin: bounds.center() + offset + up * 2.0 * half_size.length(), direction: -up };
        let hits = load.def().colliders.iter().filter_map(|collider| ray.hit(&collider.shape, &collider.pose));
        hits.map(|hit| hit.distance).reduce(f64::min).map(|distance| ray.at(distance))
    };
    let fastened = |offset: DVec3| {
        let mut shares = (0..=8).rev().map(|step| SPREAD * f64::from(step) / 8.0).chain([0.9, 0.99]);
        shares.find_map(|share| surface(offset * share)).unwrap_or(load.local_center())
    };
    offsets.into_iter().map(fastened).collect()
}
