//! Scenes of a size that people build by hand, but of a kind that is hard on a solver.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, dvec3};

use crate::common::scenes::workload::stone_corners;

const GROUND: &str = "[[body]]\nname = 'ground'\nkind = 'static'\nposition = [0, -0.5, 0]
    shapes = [{ type = 'box', size = [200, 1, 200] }]\n";

fn ball(name: &str, radius: f64, position: DVec3, keys: &str) -> String {
    format!(
        "[[body]]\nname = '{name}'\nposition = {position}\nshapes = [{{ type = 'sphere', radius = {radius} }}]\n{keys}\n"
    )
}

fn ball_joint([a, b]: [&str; 2], anchor: DVec3) -> String {
    format!("[[joint]]\nname = '{a}_{b}'\ntype = 'ball'\nbody = '{a}'\nconnected_body = '{b}'\nanchor = {anchor}\n")
}

/// `side` by `side` beads that fall onto a ball.
pub fn cloth(side: u32) -> String {
    let middle = 0.05 * f64::from(side - 1);
    let mut text = GROUND.to_owned() + &ball("dome", 0.5, dvec3(middle, 0.5, middle), "kind = 'static'");
    for (i, j) in (0..side).flat_map(|i| (0..side).map(move |j| (i, j))) {
        let name = format!("n{i}_{j}");
        text += &ball(&name, 0.04, dvec3(0.1 * f64::from(i), 1.2, 0.1 * f64::from(j)), "mass = 0.1");
        text.extend((i > 0).then(|| ball_joint([&name, &format!("n{}_{j}", i - 1)], DVec3::X * -0.05)));
        text.extend((j > 0).then(|| ball_joint([&name, &format!("n{i}_{}", j - 1)], DVec3::Z * -0.05)));
    }
    text
}

/// A chain that falls end first, and piles up on itself.
pub fn dropped_chain(links: u32) -> String {
    let mut text = GROUND.to_owned();
    for index in 0..links {
        let (name, along) = (format!("link{index}"), f64::from(index));
        let position = dvec3(0.002 * along, 0.3 + 0.12 * along, 5e-4 * along.sin());
        text += &format!("[[body]]\nname = '{name}'\nposition = {position}\nmass = 0.3\n");
        text += "shapes = [{ type = 'capsule', radius = 0.02, length = 0.08 }]\n";
        text.extend((index > 0).then(|| ball_joint([&name, &format!("link{}", index - 1)], DVec3::Y * -0.06)));
    }
    text
}

/// A dozer of 2.7 t on two tracks of 36 hinged shoes, which drives at 1 m/s into this many `stones` of 8 kg.
pub fn tracked_dozer(stones: u32) -> String {
    let body = |name: &str, shape: &str, position: DVec3, keys: &str| {
        format!("[[body]]\nname = '{name}'\nposition = {position}\nshapes = [{{ {shape} }}]\nfriction = 1\n{keys}\n")
    };
    let joint = |kind: &str, [a, b]: [&str; 2], anchor: DVec3, keys: &str| {
        ball_joint([a, b], anchor).replace("'ball'", kind) + "axis = [0, 0, 1]\n" + keys + "\n"
    };
    let (radius, thickness, bend) = (0.3, 0.03, PI / 10.0);
    let (pitch, height) = ((2.0 * radius + thickness) * (bend / 2.0).tan(), DVec3::Y * (radius + thickness));
    let mut text = GROUND.to_owned()
        + &body("hull", "type = 'box', size = [2, 0.4, 1]", height, "mass = 2000")
        + &body("blade", "type = 'box', size = [0.1, 0.8, 2.4]", dvec3(1.1, 0.45, 0.0), "mass = 200")
        + &joint("'fixed'", ["hull", "blade"], DVec3::X, "");
    let motor = "angular_x = { motion = 'free', drive = { damper = 1e4, target_velocity = -190, max_force = 4000 } }";
    let tensioner =
        "secondary_axis = [1, 0, 0]\ny = { motion = 'free', drive = { spring = 1e5, damper = 5e3, target = 0.1 } }";
    for (side, z) in [("left", -0.85), ("right", 0.85)] {
        let (mut pin, mut heading) = (dvec3(-4.5 * pitch, thickness / 2.0, z), DQuat::IDENTITY);
        for index in 0..36 {
            let ([own, next], along) =
                ([index, (index + 1) % 36].map(|index| format!("{side}{index}")), heading * DVec3::X * pitch);
            let shape = format!("type = 'box', size = [{}, {thickness}, 0.4]", 0.9 * pitch);
            text += &body(&own, &shape, pin + along / 2.0, &format!("mass = 5\nrotation = {heading}"));
            text += &joint("'hinge'", [&own, &next], DVec3::X * pitch / 2.0, "");
            (pin, heading) = (pin + along, DQuat::from_rotation_z(if index % 18 < 8 { 0.0 } else { bend }) * heading);
        }
        for (wheel, x, keys) in [("drum", -4.0 * pitch, motor), ("idler", 4.0 * pitch, tensioner)] {
            let (name, axle) = (format!("{side}_{wheel}"), dvec3(x, 0.0, z));
            let shape = format!("type = 'cylinder', radius = {radius}, length = 0.35, rotation = [90, 0, 0]");
            text += &(body(&name, &shape, height + axle, "mass = 40") + &joint("'hinge'", ["hull", &name], axle, keys));
        }
    }
    for index in 0..stones {
        let corners = stone_corners(0.15, (index % 5).into()).map(|corner| corner.to_string()).join(", ");
        let place =
            dvec3(3.2, 0.16, -1.86) + DVec3::from([index / 13 % 13, index / 169, index % 13].map(f64::from)) * 0.31;
        text += &format!("[[body]]\nname = 'stone{index}'\nposition = {place}\nmass = 8\n");
        text += &format!("shapes = [{{ type = 'hull', points = [{corners}] }}]\n");
    }
    text
}

/// Default soft cubes, in layers of four.
pub fn soft_pile(count: u32) -> String {
    let cube = |index: u32| {
        let [x, z, layer] = [index % 2, index / 2 % 2, index / 4].map(f64::from);
        let position = dvec3(1.05 * x + 0.1 * layer, 0.55 + 1.1 * layer, 1.05 * z + 0.1 * layer);
        format!(
            "[[soft_body]]\nname = 's{index}'\nposition = {position}\nshape = {{ type = 'box', size = [1, 1, 1] }}\n"
        )
    };
    GROUND.to_owned() + &(0..count).map(cube).collect::<String>()
}

/// Two weights on a rope that runs over fixed pulleys.
pub fn pulleys(count: u32) -> String {
    let place = |index: u32| dvec3(0.1 * f64::from(index), 9.0 + 0.05 * f64::from(index % 2), 0.0);
    let via: String = (0..count).map(|index| format!("{{ anchor = {} }}, ", place(index))).collect();
    ball("a", 0.1, place(0) - 5.0 * DVec3::Y, "mass = 1")
        + &ball("b", 0.1, place(count - 1) - 5.0 * DVec3::Y, "mass = 1.01")
        + &format!("[[rope]]\nname = 'line'\nbody = 'a'\nconnected_body = 'b'\nvia = [{via}]\n")
}

/// Beads that slide together on a slack rope between two posts.
pub fn beads(count: u32) -> String {
    let span = 0.1 * f64::from(count + 1);
    let mut text =
        ball("a", 0.01, DVec3::ZERO, "kind = 'static'") + &ball("b", 0.01, DVec3::X * span, "kind = 'static'");
    for index in 1..=count {
        let along = 0.1 * f64::from(index);
        let position = dvec3(along, -0.2 * span * (PI * along / span).sin(), 0.0);
        text += &ball(&format!("bead{index}"), 0.03, position, "mass = 0.1\ncollision.enabled = 'none'");
    }
    let via: String = (1..=count).map(|index| format!("{{ body = 'bead{index}' }}, ")).collect();
    text + &format!("[[rope]]\nname = 'line'\nbody = 'a'\nconnected_body = 'b'\nvia = [{via}]\n")
}

/// A slack rope of this length (m) that lies in a zigzag on the ground, and is dragged in at `speed` (m/s).
pub fn slack_rope(length: u32, speed: f64) -> String {
    let route: Vec<String> = (1..length / 2)
        .map(|index| dvec3(1.6 * f64::from(index % 2), 0.01, 1.2 * f64::from(index)).to_string())
        .collect();
    let end = dvec3(1.6 * f64::from(length / 2 % 2), 0.05, 0.6 * f64::from(length));
    let keys =
        format!("radius = 0.01\nmass_per_length = 0.5\nwinch.speed = {}\nroute = [{}]", -speed, route.join(", "));
    GROUND.replace("200", "2000")
        + &ball("end", 0.05, end, "")
        + &format!("[[rope]]\nname = 'line'\nanchor = [0, 0.01, 0]\nconnected_body = 'end'\n{keys}\n")
}

/// Three and a half turns round a drum, between 10 kg and `heavy`. They hold up to about 10 t.
pub fn capstan(heavy: f64) -> String {
    let point = |index: u32| {
        let (sine, cosine) = (PI * f64::from(index) / 36.0).sin_cos();
        dvec3(0.16 * cosine, 0.16 * sine, 0.03 * f64::from(index) / 72.0)
    };
    let route: Vec<String> = (0..=252).map(|index| point(index).to_string()).collect();
    let shape = "{ type = 'cylinder', radius = 0.15, length = 1, rotation = [90, 0, 0] }";
    format!("[[body]]\nname = 'drum'\nkind = 'static'\nfriction = 0.3\nshapes = [{shape}]\n")
        + &ball("a", 0.1, point(0) - 8.0 * DVec3::Y, &format!("mass = {heavy}"))
        + &ball("b", 0.1, point(252) - 8.0 * DVec3::Y, "mass = 10")
        + "[[rope]]\nname = 'line'\nbody = 'a'\nconnected_body = 'b'\nradius = 0.01\nmass_per_length = 0.5\nfriction = 0.3\n"
        + &format!("route = [{}]\n", route.join(", "))
}
