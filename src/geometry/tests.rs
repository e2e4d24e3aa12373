//! Seeded properties of the geometry, with parry as the independent oracle.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use parry3d_f64::math as oracle_math;
use parry3d_f64::shape::SharedShape;

use super::*;
use crate::testing::Random;

pub(super) const KINDS: usize = 5;

pub(super) fn vector(vector: DVec3) -> oracle_math::Vector {
    vector.to_array().into()
}

pub(super) fn oracle_pose(pose: &Pose) -> oracle_math::Pose {
    oracle_math::Pose::from_parts(vector(pose.position), oracle_math::Rotation::from_array(pose.rotation.to_array()))
}

/// The same shape, as ours and as parry's.
pub(super) fn shape(random: &mut Random, kind: usize) -> (Shape, SharedShape) {
    let [radius, half_length, depth] = [(); 3].map(|()| random.between(0.1, 1.0));
    match kind % KINDS {
        0 => (
            Shape::Box { half_size: DVec3::new(radius, half_length, depth) },
            SharedShape::cuboid(radius, half_length, depth),
        ),
        1 => (Shape::Sphere { radius }, SharedShape::ball(radius)),
        2 => (Shape::Capsule { radius, half_length }, SharedShape::capsule_y(half_length, radius)),
        3 => (Shape::Cylinder { radius, half_length }, SharedShape::cylinder(half_length, radius)),
        _ => {
            let points: Vec<DVec3> = (0..6 + random.below(30)).map(|_| random.vector(1.0)).collect();
            let oracle = SharedShape::convex_hull(&points.iter().copied().map(vector).collect::<Vec<_>>());
            (Shape::Hull(Arc::new(Hull::new(&points).unwrap())), oracle.unwrap())
        }
    }
}

/// Every third pose is square to the axes, where features are parallel and algorithms degenerate.
fn pose(random: &mut Random, spread: f64) -> Pose {
    let position = random.vector(spread);
    if random.below(3) > 0 {
        return Pose::new(position, random.rotation());
    }
    let turn =
        DQuat::from_axis_angle(DVec3::AXES[random.below(3)], random.below(4) as f64 * std::f64::consts::FRAC_PI_2);
    Pose::new((position * 2.0).round() / 2.0, turn)
}

/// The gap along a direction, by the oracle's support functions. The signed distance is the largest of these.
fn oracle_gap(a: &SharedShape, b: &SharedShape, b_in_a: &Pose, normal: DVec3) -> f64 {
    let on_a = a.as_support_map().unwrap().local_support_point(vector(normal));
    let on_b = b.as_support_map().unwrap().support_point(&oracle_pose(b_in_a), vector(-normal));
    (on_b - on_a).dot(vector(normal))
}

fn distance_to_surface(shape: &SharedShape, pose: &Pose, point: DVec3) -> f64 {
    shape.distance_to_point(&oracle_pose(pose), vector(point), false).abs()
}

#[test]
fn signed_distances_match_the_oracle() {
    let mut random = Random::new(10);
    let mut overlapping = 0;
    for case in 0..10_000 {
        let ((a, oracle_a), (b, oracle_b)) = (shape(&mut random, case), shape(&mut random, case / KINDS));
        let b_in_a = pose(&mut random, 1.5);
        let found = Separation::between(&a, &b, &b_in_a);
        let context = format!("case {case}: {found:?}");
        // Our normal really has our distance, and the oracle's normal does no better.
        assert!((oracle_gap(&oracle_a, &oracle_b, &b_in_a, found.normal) - found.distance).abs() < 1e-4, "{context}");
        let contact = parry3d_f64::query::contact(
            &oracle_math::Pose::IDENTITY,
            &*oracle_a,
            &oracle_pose(&b_in_a),
            &*oracle_b,
            10.0,
        );
        let oracle_normal =
            contact.unwrap().and_then(|contact| DVec3::from(contact.normal1.to_array()).try_normalize());
        let best = oracle_gap(&oracle_a, &oracle_b, &b_in_a, oracle_normal.unwrap_or(DVec3::Y));
        assert!(found.distance > best - 1e-3 * (0.1 - best.min(0.0)), "{context}, oracle {best}");
        overlapping += usize::from(found.distance < 0.0);
    }
    assert!((2000..8000).contains(&overlapping), "{overlapping} overlap");
}

#[test]
fn a_search_that_goes_on_from_the_last_finds_what_a_fresh_one_does() {
    let mut random = Random::new(21);
    for case in 0..2000 {
        let ((a, oracle_a), (b, oracle_b)) = (shape(&mut random, case), shape(&mut random, case / KINDS));
        let (mut b_in_a, mut hint) = (pose(&mut random, 1.5), Hint::default());
        let turn = DQuat::from_scaled_axis(random.vector([0.0, 0.003, 0.1][case % 3]));
        for step in 0..12 {
            b_in_a.rotation = turn * b_in_a.rotation;
            let (start, gap) = (Separation::between(&a, &b, &b_in_a), [0.0, -1e-4, -2e-3, 5e-3, 0.3][random.below(5)]);
            b_in_a.position += start.normal * (gap - start.distance);
            let (fresh, found) =
                (Separation::between(&a, &b, &b_in_a), Separation::within(&a, &b, &b_in_a, f64::INFINITY, &mut hint));
            let context = format!("case {case}, step {step}: {found:?}, not {fresh:?}");
            assert!(
                (oracle_gap(&oracle_a, &oracle_b, &b_in_a, found.normal) - found.distance).abs() < 1e-5,
                "{context}"
            );
            // In an overlap, it may keep the way out that it had, though that is not the shortest.
            assert!(found.distance > if fresh.distance > 1e-5 { fresh.distance - 1e-5 } else { -0.02 }, "{context}");
            hint.normal = Some(found.normal);
        }
    }
}

#[test]
fn distances_to_triangles_match_the_oracle() {
    let mut random = Random::new(22);
    for case in 0..10_000 {
        let ((shape, oracle), middle) = (shape(&mut random, case), random.vector(1.5));
        let corners = [(); 3].map(|()| middle + random.vector(1.0));
        let triangle = SharedShape::triangle(vector(corners[0]), vector(corners[1]), vector(corners[2]));
        let found = Separation::to_triangle(&shape, corners, f64::INFINITY, &mut Hint::default());
        let still = oracle_math::Pose::IDENTITY;
        let expected = parry3d_f64::query::distance(&still, &*oracle, &still, &*triangle).unwrap().distance;
        assert!((found.distance.max(0.0) - expected).abs() < 1e-4, "case {case}: {found:?}, not {expected}");
        let gap = oracle_gap(&oracle, &triangle, &Pose::IDENTITY, found.normal);
        assert!((gap - found.distance).abs() < 1e-4, "case {case}: {found:?} has the gap {gap}");
    }
}

#[test]
fn a_cylinder_that_just_touches_a_triangle_finds_it_in_any_pose() {
    let mut random = Random::new(23);
    for case in 0..10_000 {
        let (cylinder, oracle) = shape(&mut random, 3);
        // Corners on a lattice make edges that lie along the axis or flat on a cap.
        let middle = random.vector(1.0).normalize() * 3.5;
        let corners =
            [(); 3].map(|()| middle + if case % 2 == 0 { random.vector(1.0) } else { random.vector(1.4).round() });
        if (corners[1] - corners[0]).cross(corners[2] - corners[0]).length() < 0.01 {
            continue;
        }
        let apart = Separation::to_triangle(&cylinder, corners, f64::INFINITY, &mut Hint::default());
        let gap = [1e-3, 1e-7, 0.0, -1e-4][random.below(4)];
        let corners = corners.map(|corner| corner + apart.normal * (gap - apart.distance));
        let found = Separation::to_triangle(&cylinder, corners, f64::INFINITY, &mut Hint::default());
        let triangle = SharedShape::triangle(vector(corners[0]), vector(corners[1]), vector(corners[2]));
        let along = oracle_gap(&oracle, &triangle, &Pose::IDENTITY, found.normal);
        assert!((along - found.distance).abs() < 1e-5, "case {case}: {found:?} has the gap {along}");
        assert!(
            (gap.min(5.0 * gap) - 1e-6..gap.max(0.0) + 1e-6).contains(&found.distance),
            "case {case}: {found:?}, not {gap}"
        );
    }
}

#[test]
fn manifolds_of_shapes_that_just_touch_lie_on_both_surfaces() {
    let mut random = Random::new(11);
    for case in 0..10_000 {
        let ((a, oracle_a), (b, oracle_b)) = (shape(&mut random, case), shape(&mut random, case / KINDS));
        let mut b_in_a = pose(&mut random, 1.5);
        let (start, gap) = (Separation::between(&a, &b, &b_in_a), [0.0, 1e-9, -1e-4, -2e-3, 5e-3][random.below(5)]);
        b_in_a.position += start.normal * (gap - start.distance);
        let manifold = Manifold::between(&a, &b, &b_in_a, 0.02);
        let context = format!("case {case}, gap {gap}: {manifold:?}");
        assert!(!manifold.points.is_empty(), "{context}");
        assert!((oracle_gap(&oracle_a, &oracle_b, &b_in_a, manifold.normal) - gap).abs() < 5e-3, "{context}");
        assert!(manifold.points[0].gap < gap + 5e-3 && manifold.points[0].gap > gap - 2e-3, "{context}");
        for point in &manifold.points {
            // The oracle's own projection fails within nanometres of a surface, so it is asked from just outside.
            let (on_b, outward) = (point.on_a + manifold.normal * point.gap, manifold.normal * 1e-5);
            assert!(distance_to_surface(&oracle_a, &Pose::IDENTITY, point.on_a + outward) < 2e-3, "{context}");
            assert!(distance_to_surface(&oracle_b, &b_in_a, on_b - outward) < 2e-3, "{context}");
        }
    }
}

#[test]
fn flat_faces_get_four_points_and_straight_sides_two() {
    let floor = Shape::Box { half_size: DVec3::new(500.0, 0.5, 500.0) };
    let round = Shape::Cylinder { radius: 0.5, half_length: 0.5 };
    let lying = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2) * DQuat::from_rotation_y(0.3);
    for (shape, rotation, count) in [
        (Shape::Box { half_size: DVec3::splat(0.5) }, DQuat::from_rotation_y(0.4), 4),
        (round.clone(), DQuat::IDENTITY, 4),
        (round, lying, 2),
        (Shape::Capsule { radius: 0.5, half_length: 1.0 }, lying, 2),
    ] {
        let manifold = Manifold::between(&floor, &shape, &Pose::new(DVec3::new(321.0, 1.0, -77.0), rotation), 0.02);
        assert_eq!((manifold.points.len(), manifold.normal), (count, DVec3::Y), "{shape:?}");
        assert!(manifold.points.iter().all(|point| point.gap.abs() < 1e-12), "{shape:?}");
    }
}

#[test]
fn rays_and_bounds_match_the_oracle() {
    let mut random = Random::new(12);
    let mut hits = 0;
    for case in 0..5000 {
        let ((shape, oracle), pose) = (shape(&mut random, case), pose(&mut random, 0.5));
        let origin = random.vector(1.0).normalize() * 4.0;
        let ray = Ray { origin, direction: (random.vector(1.0) - origin).normalize() };
        let oracle_ray = parry3d_f64::query::Ray::new(vector(ray.origin), vector(ray.direction));
        match (ray.hit(&shape, &pose), oracle.cast_ray_and_get_normal(&oracle_pose(&pose), &oracle_ray, 100.0, true)) {
            (Some(hit), Some(wanted)) => {
                assert!((hit.distance - wanted.time_of_impact).abs() < 1e-3, "case {case}");
                assert!(vector(hit.normal).dot(wanted.normal) > 0.999, "case {case}");
                assert!(ray.intersects_aabb(&shape.bounds(&pose), hit.distance + 1e-9), "case {case}");
                hits += 1;
            }
            (ours, theirs) => assert_eq!(ours.is_some(), theirs.is_some(), "case {case}"),
        }
        let (bounds, wanted) = (shape.bounds(&pose), oracle.compute_aabb(&oracle_pose(&pose)));
        assert!(
            vector(bounds.min).distance(wanted.mins) + vector(bounds.max).distance(wanted.maxs) < 1e-6,
            "case {case}"
        );
    }
    assert!(hits > 1000);
}

#[test]
fn compound_mass_properties_match_the_oracle() {
    let mut random = Random::new(13);
    for case in 0..300 {
        let parts: Vec<_> =
            (0..1 + case % 4).map(|part| (shape(&mut random, case + part), pose(&mut random, 2.0))).collect();
        let found = MassProperties::of_compound(parts.iter().map(|((shape, _), pose)| (shape, *pose)));
        let oracle_parts: Vec<_> =
            parts.iter().map(|((_, oracle), pose)| (oracle_pose(pose), oracle.clone())).collect();
        let wanted = parry3d_f64::mass_properties::MassProperties::from_compound(1.0, &oracle_parts);
        let tolerance = 1e-6 * found.inertia.x_axis.x;
        assert!((found.mass / wanted.mass() - 1.0).abs() < 1e-9, "case {case}");
        assert!(vector(found.center).distance(wanted.local_com) < 1e-9, "case {case}");

        // parry's principal axes are sometimes wrong, so only its moments are used; the next test covers the axes.
        let (moments, axes) = found.principal_axes();
        let [ours, theirs] = [moments.to_array(), wanted.principal_inertia().to_array()].map(|mut moments| {
            moments.sort_by(f64::total_cmp);
            DVec3::from(moments)
        });
        assert!(ours.abs_diff_eq(theirs, tolerance), "case {case}: {ours} against {theirs}");
        let basis = DMat3::from_quat(axes);
        assert!(
            (basis * DMat3::from_diagonal(moments) * basis.transpose()).abs_diff_eq(found.inertia, 1e-4 * tolerance)
        );
    }
}

#[test]
fn a_hull_of_lattice_points_is_a_box_and_a_flat_one_is_refused() {
    let mut random = Random::new(14);
    for _ in 0..50 {
        let pose = pose(&mut random, 10.0);
        let lattice = (0..64).map(|index| DVec3::from([index % 4, index / 4 % 4, index / 16].map(f64::from)));
        let points: Vec<DVec3> = lattice.map(|point| pose.point(point * DVec3::new(1.0, 2.0, 3.0))).collect();
        let hull = Hull::new(&points).unwrap();
        assert_eq!((hull.vertices.len(), hull.faces.len()), (8, 6));
        let found = MassProperties::of_compound([(&Shape::Hull(Arc::new(hull)), Pose::IDENTITY)]);
        assert!((found.mass - 162.0).abs() < 1e-9);
        for (axis, squares) in DVec3::AXES.into_iter().zip([36.0 + 81.0, 9.0 + 81.0, 9.0 + 36.0]) {
            let axis = pose.rotation * axis;
            assert!((found.inertia * axis).distance(axis * 162.0 * squares / 12.0) < 1e-8);
        }
        assert_eq!(Hull::new(&points[..16]), None);
    }
}

#[test]
fn the_tree_finds_what_a_full_search_finds() {
    let mut random = Random::new(15);
    let (mut tree, mut leaves) = (Bvh::default(), Vec::new());
    for item in 0..3000 {
        let bounds = Aabb::around(random.vector(20.0), random.vector(2.0).abs());
        let mut found = Vec::new();
        tree.query(&|other| other.overlaps(&bounds), &mut |item| found.push(item));
        found.sort_unstable();
        let wanted = leaves.iter().filter(|(_, other, _): &&(LeafId, Aabb, i32)| other.overlaps(&bounds));
        assert_eq!(found, wanted.map(|leaf| leaf.2).collect::<Vec<_>>());
        let mut left = found.len();
        assert!(tree.overlapping(&bounds, |item| {
            left -= 1;
            found.contains(&item)
        }));
        assert_eq!(left, 0);
        leaves.push((tree.insert(bounds, item), bounds, item));
        if random.below(3) == 0 {
            tree.remove(leaves.remove(random.below(leaves.len())).0);
        }
        for _ in 0..random.below(8).min(leaves.len()) {
            let (place, step) = (random.below(leaves.len()), [0.5, 0.5, 10.0][random.below(3)]);
            let (leaf, bounds, _) = &mut leaves[place];
            *bounds = Aabb::around(bounds.center() + random.vector(step), bounds.size() / 2.0);
            tree.update(*leaf, *bounds);
        }
        if random.below(4) == 0 {
            tree.tidy();
        }
    }
}

#[test]
fn the_tree_finds_boxes_that_only_touch_however_far_out_they_are() {
    let mut random = Random::new(16);
    for scale in [1e-50, 1e-3, 1.0, 1e7, 1e30, 1e300] {
        for _ in 0..200 {
            let (corner, size, mut tree) = (random.vector(scale), random.vector(1e-9 * scale).abs(), Bvh::default());
            tree.insert(Aabb { min: corner, max: corner + size }, ());
            assert!(!tree.overlapping(&Aabb { min: corner - size, max: corner }, |()| false), "{corner}");
        }
    }
}

#[test]
fn a_search_stays_short_however_the_boxes_have_come_to_their_places() {
    let mut random = Random::new(17);
    for (count, extent) in [(9, 3.0), (513, 12.0), (4000, 24.0), (20_000, 40.0)] {
        let (mut tree, around) = (Bvh::default(), |center: DVec3| Aabb::around(center, DVec3::splat(0.5)));
        let mut centers: Vec<DVec3> = (0..count).map(|_| random.vector(extent)).collect();
        let leaves: Vec<LeafId> = centers.iter().map(|&center| tree.insert(around(center), ())).collect();
        for step in [0.0, extent].into_iter().chain([0.4; 12]) {
            for (&leaf, center) in leaves.iter().zip(&mut centers) {
                *center += random.vector(step);
                tree.update(leaf, around(*center));
            }
            tree.tidy();
            let cost: usize = centers[..9].iter().map(|&center| tree.search_cost(&around(center))).sum();
            assert!(cost < 9 * 25, "{count} boxes: {cost} tests in 9 searches");
        }
    }
}
