//! Seeded properties of meshes, with parry as the independent oracle.

use std::sync::Arc;

use glam::{DQuat, DVec3, dvec3};
use parry3d_f64::query::{self, Ray as OracleRay};
use parry3d_f64::shape::SharedShape;

use crate::geometry::tests::{KINDS, oracle_pose, shape, vector};
use crate::geometry::*;
use crate::testing::Random;

/// A sheet of random bumps, with a random stretch that may mirror it.
fn rough_sheet(random: &mut Random) -> (Arc<ScaledMesh>, SharedShape) {
    let (side, roughness) = (2 + random.below(14), random.between(0.0, 0.8));
    let heights: Vec<f64> = (0..side * side).map(|_| random.between(-1.0, 1.0) * roughness).collect();
    let ground = TriangleMesh::heightfield(&heights, side);
    let scale = dvec3(random.between(3.0, 8.0), 1.0, random.between(3.0, 8.0)) * random.vector(1.0).signum();
    let mesh = ScaledMesh::new(TriangleMesh::new(ground.vertices.clone(), ground.triangles.clone()).unwrap(), scale);
    let vertices = ground.vertices.iter().map(|&vertex| vector(vertex * scale)).collect();
    (Arc::new(mesh), SharedShape::trimesh(vertices, ground.triangles.clone()).unwrap())
}

fn oracle_distance(mesh: &SharedShape, rider: &SharedShape, pose: &Pose) -> f64 {
    query::distance(&oracle_pose(&Pose::IDENTITY), &**mesh, &oracle_pose(pose), &**rider).unwrap().distance
}

#[test]
fn rays_and_distances_agree_with_the_oracle() {
    let mut random = Random::new(1);
    for round in 0..400 {
        let ((mesh, oracle), (rider, other)) = (rough_sheet(&mut random), shape(&mut random, round));
        let (mesh, pose) = (Shape::Mesh(mesh), Pose::new(random.vector(3.0), random.rotation()));
        let ray = Ray { origin: pose.position, direction: random.vector(1.0).normalize() };
        let expected = oracle.cast_local_ray(&OracleRay::new(vector(ray.origin), vector(ray.direction)), 1e3, false);
        let found = ray.hit(&mesh, &Pose::IDENTITY).map(|hit| hit.distance);
        assert!((found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-9, "{round}: {found:?} {expected:?}");
        let (found, expected) =
            (Separation::between(&mesh, &rider, &pose).distance, oracle_distance(&oracle, &other, &pose));
        assert!((found.max(0.0) - expected).abs() < 1e-4, "{round}: {found} {expected}");
    }
}

#[test]
fn patches_stop_a_rider_if_its_way_meets_the_mesh_and_never_if_it_stays_clear() {
    let (mut random, mut counts) = (Random::new(2), [0; 2]);
    for round in 0..1000 * KINDS {
        let ((mesh, oracle), (rider, other)) = (rough_sheet(&mut random), shape(&mut random, round));
        let (pose, travel) =
            (Pose::new(random.vector(2.0), random.rotation()), random.vector(1.0) * random.between(0.0, 2.0));
        let distance_at = |fraction: f64| {
            oracle_distance(&oracle, &other, &Pose { position: pose.position + travel * fraction, ..pose })
        };
        if distance_at(0.0) < 0.02 {
            continue;
        }
        let (travel, size, mut found) = (pose.local_vector(travel), rider.bounding_radius(), Patches::default());
        let pose = pose.local_pose(&Pose::IDENTITY);
        MeshSweep {
            mesh: &mesh,
            rider: &rider,
            pose,
            travel,
            margin: 0.02,
            turned: 0.0,
            push_margin: 0.0,
            size,
            step: 2e-3,
            up: DVec3::ZERO,
            true_meeting: None,
        }
        .find(None, &mut found);
        let points = found
            .list
            .iter()
            .flat_map(|patch| patch.points.iter().map(|[a, b]| ((*a - *b).dot(patch.normal), patch.normal)));
        let times =
            points.filter(|(_, normal)| travel.dot(*normal) < 0.0).map(|(gap, normal)| gap / -travel.dot(normal));
        let stopped = times.fold(1.0, f64::min);
        assert!((0..20).all(|step| distance_at(stopped * f64::from(step) / 20.0) > 0.0), "{round} passes through");
        assert!(stopped == 1.0 || distance_at(stopped) < 3e-3, "{round} is stopped {} short", distance_at(stopped));
        counts[usize::from(stopped < 1.0)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 60), "{counts:?}");
}

#[test]
fn triangles_that_are_kept_from_sweep_to_sweep_give_the_patches_of_a_fresh_search() {
    let (mut random, mut touching) = (Random::new(7), 0);
    for round in 0..100 * KINDS {
        // The finer floors have too many triangles round the rider to keep.
        let (cell, (rider, _)) = ([2.0, 0.8, 0.5, 0.3][round % 4], shape(&mut random, round));
        let corner = |x: i32, z: i32| dvec3(x.into(), 0.05 * f64::from(x * z % 3), z.into()) * cell;
        let squares = (0..400).map(|index| (index % 20 - 10, index / 20 - 10));
        let faces = squares.flat_map(|(x, z)| {
            [[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]].map(|own| own.map(|(i, j)| corner(x + i, z + j)))
        });
        let (mesh, mut vicinity) = (mesh_of(&faces.collect::<Vec<_>>(), DVec3::ONE), Vicinity::default());
        let (rotation, travel) = (random.rotation(), random.vector(0.2).with_y(0.0));
        let height = rider.convex_radius() - (rotation * rider.support(rotation.conjugate() * DVec3::NEG_Y)).y;
        for step in 0..10 {
            let pose = Pose::new(travel * f64::from(step) + DVec3::Y * height, rotation);
            let sweep = MeshSweep {
                mesh: &mesh,
                rider: &rider,
                pose: pose.local_pose(&Pose::IDENTITY),
                travel: pose.local_vector(travel),
                margin: 0.02,
                turned: 0.0,
                push_margin: 0.0,
                size: rider.bounding_radius(),
                step: 2e-3,
                up: DVec3::ZERO,
                true_meeting: None,
            };
            let [kept, guided, fresh] =
                [Some(&mut vicinity.without_axes()), Some(&mut vicinity), None].map(|vicinity| {
                    let mut found = Patches::default();
                    sweep.find(vicinity, &mut found);
                    found.list.iter().map(|patch| (patch.normal, patch.gap)).collect::<Vec<_>>()
                });
            assert_eq!(kept, fresh, "round {round}, step {step}");
            // A search that starts from a kept axis ends a little elsewhere, but as near.
            let [nearest, expected] =
                [guided, fresh].map(|list| list.iter().map(|own| own.1).fold(sweep.margin, f64::min));
            assert!((nearest - expected).abs() < 1e-4 * sweep.size, "round {round}, step {step}: {nearest} {expected}");
            touching += usize::from(!kept.is_empty());
        }
    }
    assert!(touching > 3000, "{touching}");
}

/// The closed surface of some unit cubes, with every triangle on its own.
fn surface_of(cells: &[DVec3]) -> Vec<[DVec3; 3]> {
    let sides =
        cells.iter().flat_map(|&cell| (0..6).map(move |side| (cell, side % 3, if side < 3 { 1.0 } else { -1.0 })));
    let open = sides.filter(|&(cell, axis, sign)| !cells.contains(&(cell + DVec3::AXES[axis] * sign)));
    let faces = open.flat_map(|(cell, axis, sign)| {
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] / 2.0);
        let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|corner| cell + out * sign + corner);
        if sign > 0.0 { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] }
    });
    faces.collect()
}

fn mesh_of(faces: &[[DVec3; 3]], scale: DVec3) -> ScaledMesh {
    let triangles = (0..faces.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    ScaledMesh::new(TriangleMesh::new(faces.concat(), triangles).unwrap(), scale)
}

/// Columns of random heights on a slab.
fn random_cells(random: &mut Random) -> Vec<DVec3> {
    let (width, depth) = (2 + random.below(3), 2 + random.below(3));
    let columns: Vec<_> = (0..width * depth).map(|index| (index % width, index / width, 1 + random.below(4))).collect();
    columns
        .into_iter()
        .flat_map(|(x, z, height)| (0..height).map(move |y| dvec3(x as f64, y as f64, z as f64)))
        .collect()
}

#[test]
fn a_closed_mesh_weighs_as_its_cubes_do_however_it_is_wound_or_stretched() {
    let mut random = Random::new(3);
    for round in 0..60 {
        let (cells, scale) = (random_cells(&mut random), random.vector(1.0).map(|part| part + part.signum()));
        let mut faces = surface_of(&cells);
        faces.iter_mut().filter(|_| [false, true, random.below(8) == 0][round % 3]).for_each(|face| face.swap(0, 1));
        faces.push([cells[0]; 3]);
        let mesh = mesh_of(&faces, scale);
        assert!(mesh.mesh.repairs.is_closed && mesh.mesh.repairs.degenerate == 1);
        let cube = Shape::Box { half_size: scale.abs() / 2.0 };
        let expected =
            MassProperties::of_compound(cells.iter().map(|&cell| (&cube, Pose::new(cell * scale, DQuat::IDENTITY))));
        let found = Shape::Mesh(Arc::new(mesh)).mass_properties();
        assert!(
            (found.mass - expected.mass).abs() < 1e-9 && found.center.abs_diff_eq(expected.center, 1e-9),
            "{round}"
        );
        assert!(found.inertia.abs_diff_eq(expected.inertia, 1e-7), "{round}");
    }
}

#[test]
fn a_cavity_is_taken_away_a_shell_beside_it_is_added_and_a_missing_side_leaves_it_open() {
    let cube = |size: f64, x: f64, is_inverted: bool| {
        let place = |face: [DVec3; 3]| {
            (if is_inverted { [face[0], face[2], face[1]] } else { face }).map(|at| at * size + DVec3::X * x)
        };
        surface_of(&[DVec3::ZERO]).into_iter().map(place).collect::<Vec<_>>()
    };
    let faces = [cube(3.0, 0.0, false), cube(2.0, 0.0, true), cube(1.0, 5.0, true)].concat();
    assert!((Shape::Mesh(Arc::new(mesh_of(&faces, DVec3::ONE))).mass_properties().mass - 20.0).abs() < 1e-9);
    assert!(!mesh_of(&faces[2..], DVec3::ONE).mesh.repairs.is_closed);
}

#[test]
fn repeated_faces_count_once_and_a_wall_between_two_solids_is_no_repeat() {
    let cube = surface_of(&[DVec3::ZERO]);
    let copy = |change: fn([DVec3; 3]) -> [DVec3; 3]| cube.iter().copied().map(change).collect::<Vec<_>>();
    for (more, volume, repeated) in [
        (copy(|[a, b, c]| [b, c, a]), 1.0, 12),
        (copy(|[a, b, c]| [a, c, b]), 1.0, 12),
        (cube[..1].to_vec(), 1.0, 1),
        (copy(|[a, b, c]| [a, c, b].map(|at| at.with_x(1.0 - at.x))), 2.0, 0),
    ] {
        let mesh = mesh_of(&[cube.clone(), more].concat(), DVec3::ONE);
        assert_eq!((mesh.mesh.repairs.repeated, mesh.mesh.repairs.is_closed), (repeated, true));
        assert!((Shape::Mesh(Arc::new(mesh)).mass_properties().mass - volume).abs() < 1e-9);
    }
}

#[test]
fn the_pieces_cover_the_surface_and_keep_every_hollow_however_it_is_turned() {
    let mut random = Random::new(4);
    for round in 0..20 {
        let (cells, turn) =
            (random_cells(&mut random), if round % 2 == 0 { DQuat::IDENTITY } else { random.rotation() });
        let faces: Vec<_> = surface_of(&cells).into_iter().map(|face| face.map(|corner| turn * corner)).collect();
        let mesh = mesh_of(&faces, DVec3::ONE);
        let height = |point: DVec3| {
            let heights = mesh.pieces().iter().map(|(piece, pose)| piece.exact_distance(pose.local_point(point)).0);
            heights.fold(f64::INFINITY, f64::min)
        };
        for &[a, b, c] in &faces {
            let (middle, outward) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
            assert!(height(middle) < 5e-3 && height(middle + outward * 0.1) > 0.05, "{round}");
        }
    }
}

/// Points along the edges of a turned cube, rounded to single precision, nearly lie on lines and in planes.
#[test]
fn a_hull_of_rounded_points_stays_closed_and_has_the_right_volume() {
    let mut random = Random::new(9);
    for _ in 0..300 {
        let (turn, shift) = (random.rotation(), random.vector(0.3));
        let on_edge = |index: usize| {
            let mut point = [1, 2, 4].map(|bit| if index & bit == 0 { 0.0 } else { 1.0 });
            point[index / 8 % 3] = if index < 8 { point[0] } else { random.between(0.0, 1.0) };
            (turn * DVec3::from(point) + shift).as_vec3().as_dvec3()
        };
        let points = Vec::from_iter((0..120).map(on_edge));
        for tolerance in [1e-9, 1e-7, 1e-4] {
            let hull = crate::geometry::shapes::quickhull::simplified_hull(&points, tolerance, 64).unwrap();
            let corners = hull.triangles.iter().map(|own| own.corners.map(|corner| hull.points[corner]));
            let volume: f64 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!(hull.triangles.len() <= 2 * hull.points.len() - 4 && (volume - 1.0).abs() < 1e-3, "{volume}");
        }
    }
}
