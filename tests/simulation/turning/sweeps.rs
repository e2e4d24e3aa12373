//! Whether turning bodies meet, against closed forms and against a fine sweep of their true paths with parry.

use derrick::{Scene, Sim};
use fastrand::Rng;
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::shape::SharedShape;

use super::*;
use crate::near;

/// rad/s in one revolution a minute.
const RPM: f64 = std::f64::consts::TAU / 60.0;

/// A body that nothing pushes, and that turns about an axis of its symmetry if it is dynamic.
struct Mover {
    shape: (String, SharedShape),
    position: DVec3,
    rotation: DQuat,
    velocity: DVec3,
    angular_velocity: DVec3,
}

impl Mover {
    fn random(random: &mut Rng, size: f64, angular_speed: f64, speed: f64) -> Self {
        let [a, b, c] = [(); 3].map(|()| size * 0.1_f64.powf(random.f64()));
        let half_size = dvec3(a, b, c);
        let shape = match random.usize(..5) {
            0 => (format!("type = 'box', size = {}", 2.0 * half_size), SharedShape::cuboid(a, b, c)),
            1 => (format!("type = 'sphere', radius = {a}"), SharedShape::ball(a)),
            2 => (
                format!("type = 'capsule', radius = {}, length = {}", a / 4.0, 2.0 * b),
                SharedShape::capsule_y(b, a / 4.0),
            ),
            3 => (cylinder(a, 2.0 * b), SharedShape::cylinder(b, a)),
            _ => {
                let tips: Vec<DVec3> =
                    DVec3::AXES.iter().flat_map(|&axis| [axis * half_size, -axis * half_size]).collect();
                let oracle = SharedShape::convex_hull(&tips.iter().copied().map(vector).collect::<Vec<_>>());
                (hull(tips), oracle.unwrap())
            }
        };
        let rotation = DQuat::from_scaled_axis(direction(random) * 3.0);
        let angular_velocity = rotation * DVec3::AXES[random.usize(..3)] * angular_speed;
        Self { shape, position: DVec3::ZERO, rotation, velocity: direction(random) * speed, angular_velocity }
    }

    fn pose_at(&self, time: f64) -> Pose {
        let rotation = DQuat::from_scaled_axis(self.angular_velocity * time) * self.rotation;
        Pose::from_parts(vector(self.position + self.velocity * time), Rotation::from_array(rotation.to_array()))
    }

    fn text(&self, name: &str, keys: &str) -> String {
        let motion =
            format!("rotation = {}; velocity = {}; {}", self.rotation, self.velocity, spinning(self.angular_velocity));
        body(name, &self.shape.0, self.position, &format!("{motion}; {keys}"))
    }

    /// The distance (m) to `other` at a time, which is negative in overlap, and the direction toward it.
    fn gap_to(&self, other: &Self, time: f64) -> (f64, DVec3) {
        let contact = parry3d_f64::query::contact(
            &self.pose_at(time),
            &*self.shape.1,
            &other.pose_at(time),
            &*other.shape.1,
            100.0,
        );
        let contact = contact.unwrap().expect("they are within range");
        (contact.dist, contact.normal1.to_array().into())
    }

    fn least_gap_to(&self, other: &Self, seconds: f64) -> (f64, DVec3) {
        let gaps = (0..=1500).map(|index| self.gap_to(other, seconds * f64::from(index) / 1500.0));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }
}

fn vector(ours: DVec3) -> Vector {
    Vector::from_array(ours.to_array())
}

/// Tries `count` random pairs. `begin` starts a scene from the first body, its keys, and the second one's text.
fn judge_pairs(count: u64, begin: impl Fn(&mut Mover, &str, String) -> Sim) {
    let (seconds, mut judged, mut wrong) = (2.0 / 60.0, [0; 2], Vec::new());
    for seed in 0..count {
        let random = &mut Rng::with_seed(seed);
        let [fast, other] = [(); 2].map(|()| 3000.0 * RPM * 0.02_f64.powf(random.f64().powi(2)));
        let kind = ["kinematic", "dynamic", "static"][seed as usize % 3];
        let [a_speed, b_speed] = match kind {
            "static" => [0.0, fast],
            _ => [fast, if random.bool() { other } else { 0.0 }],
        };
        let speed = if random.bool() { 5.0 * random.f64() } else { 0.0 };
        let (mut a, mut b) = (Mover::random(random, 0.5, a_speed, 0.0), Mover::random(random, 0.2, b_speed, speed));
        // It is brought to within some millimetres of touching, on one side or the other.
        b.position = direction(random) * 2.0;
        let (gap, away) = a.least_gap_to(&b, seconds);
        b.position -= away * (gap + [-0.002, -0.02, 0.004, 0.02][random.usize(..4)]);
        let gap = a.least_gap_to(&b, seconds).0;
        if a.gap_to(&b, 0.0).0 < 1e-3 || (-2e-3..1e-3).contains(&gap) {
            continue;
        }
        let bounce = format!("restitution = {}", [0.0, 0.5][random.usize(..2)]);
        let mut sim = begin(&mut a, &format!("kind = '{kind}'"), b.text("b", &bounce));
        let change = sim.wait(seconds).vector("b.velocity").distance(b.velocity);
        judged[usize::from(gap < 0.0)] += 1;
        if (change > 1e-9) != (gap < 0.0) {
            wrong.push(format!("seed {seed}: a least gap of {gap} m, and a change of {change} m/s"));
        }
    }
    assert!(wrong.is_empty() && judged.iter().all(|&count| count > 100), "{judged:?} {wrong:#?}");
}

#[test]
fn a_turning_pair_has_an_impulse_if_and_only_if_its_true_paths_meet() {
    judge_pairs(1500, |a, keys, b| start_in(DVec3::ZERO, &[a.text("a", keys), b]));
}

#[test]
fn so_has_a_pair_of_which_one_is_a_triangle_mesh() {
    judge_pairs(1500, |a, keys, b| {
        let oracle = &a.shape.1;
        let (corners, triangles) = match (oracle.as_cuboid(), oracle.as_convex_polyhedron()) {
            (Some(cuboid), _) => cuboid.to_trimesh(),
            (_, Some(hull)) => hull.to_trimesh(),
            _ => return start_in(DVec3::ZERO, &[a.text("a", keys), b]),
        };
        let lines = corners.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
        let lines = lines.chain(triangles.iter().map(|[i, j, k]| format!("f {} {} {}\n", i + 1, j + 1, k + 1)));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.obj"), lines.collect::<String>()).unwrap();
        a.shape.0 = "type = 'mesh', file = 'a.obj'".into();
        let path = folder.path().join("scene.toml");
        std::fs::write(&path, format!("world = {{ sleep = false, gravity = [0, 0, 0] }}\n{}{b}", a.text("a", keys)))
            .unwrap();
        Sim::new(&Scene::open(path).unwrap())
    });
}

fn rotor_in_casing(length: f64, rpm: f64, clearance: f64) -> [String; 3] {
    let height = (length / 2.0).hypot(0.01) + clearance + 0.02;
    [
        block(
            "rotor",
            dvec3(length, 0.02, 0.1),
            DVec3::ZERO,
            &format!("mass = 20; {}", spinning(DVec3::Z * rpm * RPM)),
        ),
        block("casing", dvec3(0.4 * length, 0.04, 0.2), DVec3::Y * height, "kind = 'static'"),
        pin("shaft", ["post", "rotor"], DVec3::ZERO),
    ]
}

#[test]
fn a_rotor_clears_what_it_does_not_touch() {
    for (length, rpm, clearance) in [(1.0, 300.0, 0.1), (0.4, 60.0, 5e-3), (0.4, 1500.0, 1e-3), (0.4, 6000.0, 2e-4)] {
        let mut sim = start_in(DVec3::ZERO, &rotor_in_casing(length, rpm, clearance));
        near!(sim.wait(1.0).number("rotor.angular_velocity.z") / 6.0, rpm, 1e-6 * rpm);
    }
}

#[test]
fn a_rotor_is_stopped_by_a_casing_that_it_touches() {
    for rpm in [60.0, 1500.0, 6000.0] {
        let mut sim = start_in(DVec3::ZERO, &rotor_in_casing(0.4, rpm, -2e-3));
        near!(sim.wait(0.5).number("rotor.angular_velocity.z") / 6.0, 0.0, 0.01 * rpm);
    }
}

#[test]
fn the_user_is_told_once_of_a_body_that_turns_too_fast_for_its_contacts() {
    for (rpm, warnings) in [(5900.0, 0), (6100.0, 1), (60_000.0, 1)] {
        let log = log_of(&[POST.into(), rotor_in_casing(0.4, rpm, 0.01).concat()], 0.5);
        assert_eq!(
            log.iter().filter(|line| line.contains("rotor turns too fast")).count(),
            warnings,
            "{rpm} rpm: {log:?}"
        );
    }
}

#[test]
fn a_spinning_bar_sends_an_elastic_ball_off_at_twice_its_own_speed() {
    for rate in [10.0, 36.0, 60.0, 150.0, 3000.0 * RPM] {
        for (angle, keys) in
            [0.6, 0.87, 1.34].into_iter().flat_map(|angle| [(angle, "kind = 'kinematic'"), (angle, "mass = 1000")])
        {
            let bat =
                block("bat", dvec3(2.0, 0.05, 0.02), DVec3::ZERO, &format!("{keys}; {}", spinning(DVec3::Y * rate)));
            let pea = ball(
                "pea",
                0.015,
                DQuat::from_rotation_y(angle) * DVec3::X * 0.8,
                "mass = 0.01; friction = 0; restitution = 1",
            );
            let mut sim = start_in(DVec3::ZERO, &[bat, pea]);
            near!(sim.wait(angle / rate + 0.02).number("pea.velocity.length"), 1.6 * rate, 0.01 * rate);
        }
    }
}
