//! Stacks, loads and cargo. The benchmark of stacks runs these scenes too.

use derrick::Sim;
use fastrand::Rng;

use crate::support::*;

/// A scene, with the names of the bodies whose motion is judged.
#[derive(Clone, Default)]
pub struct Stack {
    pub parts: Vec<String>,
    pub names: Vec<String>,
}

impl Stack {
    pub fn on_ground() -> Self {
        Self { parts: vec![ground("")], names: Vec::new() }
    }

    pub fn add(&mut self, shape: &str, position: DVec3, keys: &str) {
        let name = format!("b{}", self.names.len());
        self.parts.push(body(&name, shape, position, keys));
        self.names.push(name);
    }

    pub fn add_block(&mut self, size: DVec3, position: DVec3, keys: &str) {
        self.add(&format!("type = 'box', size = {size}"), position, keys);
    }

    pub fn start(&self) -> Sim {
        start(&self.parts)
    }

    /// Where the judged bodies are, in the frame of the body `carrier`.
    pub fn places(&self, sim: &Sim, carrier: &str) -> Vec<DVec3> {
        let (origin, back) = (sim.point(carrier, DVec3::ZERO), sim.rotation(carrier).inverse());
        self.names.iter().map(|name| back * (sim.point(name, DVec3::ZERO) - origin)).collect()
    }

    /// The farthest (m) that any judged body gets from its start on `carrier`, looked at twice a second.
    pub fn slip(&self, carrier: &str, seconds: f64) -> f64 {
        let mut sim = self.start();
        let first = self.places(&sim, carrier);
        largest((0..(2.0 * seconds) as usize).map(|_| {
            largest(self.places(sim.wait(0.5), carrier).into_iter().zip(&first).map(|(now, &was)| now.distance(was)))
        }))
    }

    pub fn movement(&self, seconds: f64) -> f64 {
        self.slip("post", seconds)
    }
}

/// The centres of a block of unit cells that stands on the origin, a layer at a time.
pub fn cells([wide, high, deep]: [u32; 3]) -> impl Iterator<Item = DVec3> {
    let centred = |index: u32, count: u32| f64::from(index) - f64::from(count - 1) / 2.0;
    (0..wide * high * deep).map(move |index| {
        dvec3(centred(index % wide, wide), f64::from(index / (wide * deep)) + 0.5, centred(index / wide % deep, deep))
    })
}

/// Up to `most` along X and along Z.
fn jitter(random: &mut Rng, most: f64) -> DVec3 {
    dvec3(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 2.0 * most
}

/// Each is a little shifted and turned.
pub fn sheets(count: u32, size: DVec3) -> Stack {
    let (mut stack, mut random) = (Stack::on_ground(), Rng::with_seed(count.into()));
    for cell in cells([1, count, 1]) {
        let turn = format!("rotation = [0, {}, 0]", 6.0 * random.f64() - 3.0);
        stack.add_block(size, cell * size + jitter(&mut random, 0.02 * size.x), &turn);
    }
    stack
}

/// Four cribs of crossed 20 kg timbers under one load.
pub fn cribs(layers: u32, load: f64) -> Stack {
    let mut stack = Stack::on_ground();
    for foot in cells([2, 1, 2]).map(|cell| cell * dvec3(3.0, 0.0, 6.0)) {
        for (layer, side) in (0..layers).flat_map(|layer| [(layer, -0.4), (layer, 0.4)]) {
            let [along, across] = if layer % 2 == 0 { [DVec3::Z, DVec3::X] } else { [DVec3::X, DVec3::Z] };
            let position = (foot + across * side).with_y(0.15 * f64::from(layer) + 0.075);
            stack.add_block(DVec3::splat(0.15) + along * 1.05, position, "mass = 20");
        }
    }
    stack.add_block(dvec3(4.4, 1.0, 7.4), DVec3::Y * (0.15 * f64::from(layers) + 0.5), &format!("mass = {load}"));
    stack
}

/// A block of 1 kg boxes, with a load that starts `drop` metres above them. The load is the last body.
pub fn weighted(counts: [u32; 3], edge: f64, load: f64, drop: f64) -> Stack {
    let (mut stack, pitch) = (Stack::on_ground(), dvec3(1.033, 1.0, 1.033) * edge);
    cells(counts).for_each(|cell| stack.add_block(DVec3::splat(edge), cell * pitch, "mass = 1"));
    let whole = DVec3::from(counts.map(f64::from)) * pitch;
    stack.add_block(whole.with_y(1.6 * edge), DVec3::Y * (whole.y + 0.8 * edge + drop), &format!("mass = {load}"));
    stack
}

/// Three wooden blocks to a level, each level across the last. At a `scale` of 1 a block is 15 mm high.
pub fn toy_tower(levels: u32, scale: f64) -> Stack {
    let mut stack = Stack::on_ground();
    for (index, cell) in cells([3, levels, 1]).enumerate() {
        let turned = |v: DVec3| scale * if index / 3 % 2 == 0 { v } else { dvec3(v.z, v.y, v.x) };
        stack.add_block(turned(dvec3(0.024, 0.015, 0.075)), turned(cell * dvec3(0.025, 0.015, 0.0)), "density = 600");
    }
    stack
}

pub fn towers(count: u32, height: u32, edge: f64) -> Stack {
    let (mut stack, mut random) = (Stack::on_ground(), Rng::with_seed(height.into()));
    for cell in cells([count, height, 1]) {
        stack.add_block(DVec3::splat(edge), (cell * dvec3(4.0, 1.0, 0.0) + jitter(&mut random, 0.01)) * edge, "");
    }
    stack
}

/// A wall that is one cube thick, with one cube fewer in each course.
pub fn wall(base: u32, edge: f64) -> Stack {
    let mut stack = Stack::on_ground();
    for (course, cell) in (0..base).flat_map(|course| cells([base - course, 1, 1]).map(move |cell| (course, cell))) {
        stack.add_block(DVec3::splat(edge), (cell * dvec3(1.05, 1.0, 0.0) + DVec3::Y * f64::from(course)) * edge, "");
    }
    stack
}

fn slabs(slabs: impl IntoIterator<Item = (DVec3, DVec3)>) -> String {
    let shapes =
        slabs.into_iter().map(|(size, position)| format!("type = 'box', size = {size}, position = {position}"));
    shapes.collect::<Vec<_>>().join(" }, { ")
}

/// The sizes and positions of four walls whose middles are `reach` from the Y axis.
fn walls(reach: f64, thickness: f64, height: f64) -> [(DVec3, DVec3); 4] {
    [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|way| {
        let size = DVec3::splat(2.0 * reach) + way.abs() * (thickness - 2.0 * reach);
        (size.with_y(height), (way * reach).with_y(height / 2.0))
    })
}

/// Static walls around a square that reaches `inside` metres from the Y axis.
pub fn bin(inside: f64, keys: &str) -> String {
    body("bin", &slabs(walls(inside + 0.5, 1.0, 40.0)), DVec3::ZERO, &format!("kind = 'static'; {keys}"))
}

/// Balls of 80 mm radius in a 1 kg `tub` with 30 mm walls, which hangs on four ropes.
pub fn tub(count: usize, mass: f64) -> Stack {
    let (mut stack, mut random) = (Stack::default(), Rng::with_seed(1));
    let shell = walls(0.55, 0.03, 1.5).into_iter().chain([(dvec3(1.1, 0.03, 1.1), DVec3::ZERO)]);
    stack.parts.push(body("tub", &slabs(shell), DVec3::ZERO, "mass = 1"));
    for (index, corner) in cells([2, 1, 2]).enumerate() {
        let ends = format!("anchor = {}; connected_anchor = [0, 4, 0]", corner * dvec3(1.1, 3.0, 1.1));
        stack.parts.push(rope(&format!("sling{index}"), ["tub", "post"], &ends));
    }
    for cell in cells([5, 8, 5]).take(count) {
        let position = cell * dvec3(0.19, 0.17, 0.19) + DVec3::Y * 0.045 + jitter(&mut random, 0.01);
        stack.add("type = 'sphere', radius = 0.08", position, &format!("mass = {mass}"));
    }
    stack
}

fn add_cartons(stack: &mut Stack, [across, high]: [u32; 2], edge: f64, floor: f64, mass: f64) {
    for cell in cells([across, high, across]) {
        let position = cell * dvec3(1.02, 1.0, 1.02) * edge + DVec3::Y * floor;
        stack.add_block(DVec3::splat(edge), position, &format!("mass = {mass}"));
    }
}

fn on_a_slider(keys: &str) -> Stack {
    let bed = block("bed", dvec3(4.0, 0.2, 4.0), DVec3::Y * -0.1, "mass = 2000");
    Stack { parts: vec![bed, joint("guide", "slider", ["post", "bed"], keys)], names: Vec::new() }
}

/// Cartons on a `pallet`, on a bed that a servo holds up.
pub fn lift(counts: [u32; 2]) -> Stack {
    let mut stack = on_a_slider("axis = [0, 1, 0]; x.drive = { mode = 'servo', max_force = 1e6 }");
    let runners = [-0.45, 0.0, 0.45].map(|z| (dvec3(1.0, 0.12, 0.1), dvec3(0.0, 0.06, z)));
    let pallet = slabs(runners.into_iter().chain([(dvec3(1.0, 0.02, 1.0), DVec3::Y * 0.13)]));
    stack.parts.push(body("pallet", &pallet, DVec3::ZERO, "mass = 20"));
    add_cartons(&mut stack, counts, 0.32, 0.14, 37.0);
    stack
}

/// Cartons on a `bed` that speeds up at 1 m/s².
pub fn accelerating_bed(counts @ [across, high]: [u32; 2]) -> Stack {
    let force = 2000 + 20 * across * across * high;
    let mut stack = on_a_slider(&format!("x.drive = {{ target_velocity = 100, damper = 1e7, max_force = {force} }}"));
    add_cartons(&mut stack, counts, 0.5, 0.0, 20.0);
    stack
}

/// Oval 1 kg links of 20 mm bar at a pitch of 80 mm. The first is static, and the last carries the load.
pub fn ring_chain(links: u32, load: f64, degrees: f64) -> Stack {
    slack_ring_chain(links, load, degrees, 0.0)
}

/// The same, with each link `slack` metres nearer to the last.
pub fn slack_ring_chain(links: u32, load: f64, degrees: f64, slack: f64) -> Stack {
    let bar = |length: f64, keys: String| format!("type = 'capsule', radius = 0.01, length = {length}, {keys}");
    let sides = [-0.025, 0.025].map(|x| bar(0.1, format!("position = [{x}, 0, 0]")));
    let ends = [-0.05, 0.05].map(|y| bar(0.05, format!("position = [0, {y}, 0], rotation = [0, 0, 90]")));
    let (oval, hang) = ([sides, ends].concat().join(" }, { "), DQuat::from_rotation_z(degrees.to_radians()));
    let mut stack = Stack::default();
    for index in 0..=links {
        let (weight, keys) = match index {
            0 => ("", "kind = 'static'".into()),
            _ if index == links => {
                (" }, { type = 'sphere', radius = 0.1, position = [0, -0.16, 0]", format!("mass = {load}"))
            }
            _ => ("", "mass = 1".into()),
        };
        let rotation = hang * DQuat::from_rotation_y(f64::from(90 * index).to_radians());
        let position = hang * DVec3::NEG_Y * (0.08 - slack) * f64::from(index);
        stack.add(&(oval.clone() + weight), position, &format!("rotation = {rotation}; {keys}"));
    }
    stack
}

/// A kinematic plate that comes down 0.1 m into a block of 0.3 m cubes at 0.5 m/s, and goes up again.
pub fn press(counts: [u32; 3], friction: f64) -> Stack {
    let mut stack = Stack::on_ground();
    let (size, height) = (dvec3(4.0, 0.5, 4.0), 0.3 * f64::from(counts[1]) + 0.35);
    stack.parts.push(block("press", size, DVec3::Y * height, "kind = 'kinematic'; velocity = [0, -0.5, 0]"));
    stack.parts.push("[[cue]]\nat = 0.4\nset = 'press.velocity'\nto = [0, 0.5, 0]\n".into());
    for cell in cells(counts) {
        stack.add_block(DVec3::splat(0.3), cell * dvec3(0.33, 0.3, 0.33), &format!("friction = {friction}"));
    }
    stack
}

/// A kinematic paddle that turns in a bin, and jams 0.3 m cubes against its walls.
pub fn mixer(count: usize) -> Stack {
    let mut stack = Stack::on_ground();
    let keys = "kind = 'kinematic'; angular_velocity = [0, 60, 0]";
    stack.parts.extend([bin(1.0, ""), block("paddle", dvec3(1.8, 0.6, 0.1), DVec3::Y * 0.31, keys)]);
    for cell in cells([4, 8, 2]).take(count) {
        stack.add_block(DVec3::splat(0.3), cell * dvec3(0.45, 0.3, 1.1), "");
    }
    stack
}

/// Perfectly elastic balls that fall into a bin.
pub fn gas(count: u32) -> Stack {
    let (side, mut random) = (f64::from(count).cbrt().ceil(), Rng::with_seed(2));
    let mut stack =
        Stack { parts: vec![ground("friction = 0"), bin(0.175 * side + 0.15, "friction = 0")], names: Vec::new() };
    for cell in cells([side as u32; 3]).take(count as usize) {
        let position = cell * 0.35 + DVec3::Y * 0.325 + jitter(&mut random, 0.04);
        stack.add("type = 'sphere', radius = 0.1", position, "mass = 1; restitution = 1; friction = 0");
    }
    stack
}

/// A round arch of loose stones on the ground, a fifth of its radius thick.
pub fn arch(stones: u32, radius: f64) -> Stack {
    let mut stack = Stack::on_ground();
    let toward = |index: f64| DQuat::from_rotation_z(std::f64::consts::PI * index / f64::from(stones)) * DVec3::X;
    for index in (0..stones).map(f64::from) {
        let middle = toward(index + 0.5) * radius;
        let corner = |bits: u32| {
            let [far, outer, front] = [1, 2, 4].map(|bit| f64::from(bits & bit > 0));
            (toward(index + far) * (0.9 + 0.2 * outer) + DVec3::Z * (0.2 * front - 0.1)) * radius - middle
        };
        let points: Vec<String> = (0..8).map(|bits| corner(bits).to_string()).collect();
        stack.add(&format!("type = 'hull', points = [{}]", points.join(", ")), middle, "friction = 0.8");
    }
    stack
}
