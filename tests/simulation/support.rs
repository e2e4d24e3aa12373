//! Builds scenes as TOML, and reads and judges what they do.

use std::process::Command;

use derrick::{Scene, Sim};
use fastrand::Rng;
pub use glam::{DQuat, DVec3, dvec3};

pub const G: f64 = 9.81;
pub const GHOST: &str = "collision.enabled = 'none'";
pub const POST: &str = "[[body]]\nname = 'post'\nkind = 'static'\n";

/// Asserts that a number or vector is within `tolerance` of what it should be.
#[macro_export]
macro_rules! near {
    ($got:expr, $want:expr, $tolerance:expr) => {{
        let (got, want) = ($got, $want);
        let error = $crate::support::Size::size(got - want);
        assert!(error <= $tolerance, "{} is {got}, not {want} ± {}", stringify!($got), $tolerance);
    }};
}

pub trait Size {
    fn size(self) -> f64;
}

impl Size for f64 {
    fn size(self) -> f64 {
        self.abs()
    }
}

impl Size for DVec3 {
    fn size(self) -> f64 {
        self.length()
    }
}

/// One entry of a table. `keys` are separated by semicolons.
pub fn object(table: &str, name: &str, keys: &str) -> String {
    format!("[[{table}]]\nname = '{name}'\n{}\n", keys.replace(';', "\n"))
}

pub fn body(name: &str, shape: &str, position: DVec3, keys: &str) -> String {
    object("body", name, &format!("shapes = [{{ {shape} }}]; position = {position}; {keys}"))
}

pub fn block(name: &str, size: DVec3, position: DVec3, keys: &str) -> String {
    body(name, &format!("type = 'box', size = {size}"), position, keys)
}

pub fn cube(name: &str, position: DVec3, keys: &str) -> String {
    block(name, DVec3::ONE, position, keys)
}

pub fn ball(name: &str, radius: f64, position: DVec3, keys: &str) -> String {
    body(name, &format!("type = 'sphere', radius = {radius}"), position, keys)
}

pub fn ground(keys: &str) -> String {
    block("ground", dvec3(200.0, 1.0, 200.0), dvec3(0.0, -0.5, 0.0), &format!("kind = 'static'; {keys}"))
}

/// A thin bar between two points, with its own X along it, that collides with nothing.
pub fn bar(name: &str, from: DVec3, to: DVec3, mass: f64) -> String {
    let rotation = DQuat::from_rotation_arc(DVec3::X, (to - from).normalize());
    block(
        name,
        dvec3(from.distance(to), 0.1, 0.1),
        from.midpoint(to),
        &format!("rotation = {rotation}; mass = {mass}; {GHOST}"),
    )
}

pub fn joint(name: &str, kind: &str, [a, b]: [&str; 2], keys: &str) -> String {
    object("joint", name, &format!("type = '{kind}'; body = '{a}'; connected_body = '{b}'; {keys}"))
}

/// A hinge about Z.
pub fn pin(name: &str, bodies: [&str; 2], anchor: DVec3) -> String {
    joint(name, "hinge", bodies, &format!("anchor = {anchor}; axis = [0, 0, 1]"))
}

pub fn rope(name: &str, [a, b]: [&str; 2], keys: &str) -> String {
    object("rope", name, &format!("body = '{a}'; connected_body = '{b}'; {keys}"))
}

pub fn load(text: &str) -> Sim {
    Sim::new(&Scene::parse(text).unwrap_or_else(|error| panic!("{error}")))
}

/// With the post, and without sleep.
pub fn start_in(gravity: DVec3, parts: &[String]) -> Sim {
    load(&format!("[world]\nsleep = false\ngravity = {gravity}\n{POST}{}", parts.concat()))
}

pub fn start(parts: &[String]) -> Sim {
    start_in(DVec3::NEG_Y * G, parts)
}

/// A rope that never comes taut. It does nothing but keep its island in the direct solver.
pub fn leash(body: &str) -> String {
    rope("leash", ["post", body], "length = 1000")
}

/// The same scene in the solver that it gets by itself, and in the direct one.
pub fn in_both_solvers(parts: &[String], body: &str) -> [Sim; 2] {
    [start(parts), start(&[parts, &[leash(body)]].concat())]
}

/// The lines that `derrick run` logs for a scene.
pub fn log_of(parts: &[String], seconds: f64) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, parts.concat()).unwrap();
    let arguments = ["--jsonl", "--every", "600", "--seconds", &seconds.to_string()];
    let output = Command::new(env!("CARGO_BIN_EXE_derrick")).arg("run").arg(path).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let reports = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let events = reports.flat_map(|report| report.unwrap()["events"].as_array().unwrap().clone());
    events.filter(|event| event["kind"] == "log").map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

pub fn direction(random: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize()
}

pub fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).expect("there are values")
}

/// The most by which any of the `values` exceeds an earlier one.
pub fn greatest_rise(values: impl IntoIterator<Item = f64>) -> f64 {
    let rises = values.into_iter().scan(f64::INFINITY, |least, value| {
        *least = least.min(value);
        Some(value - *least)
    });
    largest(rises)
}

/// The mean time between rising crossings of `level`, for values sampled at 60 Hz.
pub fn period(values: &[f64], level: f64) -> f64 {
    let rising = values.windows(2).enumerate().filter(|(_, pair)| pair[0] < level && level <= pair[1]);
    let times: Vec<f64> =
        rising.map(|(step, pair)| (step as f64 + (level - pair[0]) / (pair[1] - pair[0])) / 60.0).collect();
    assert!(times.len() > 1, "it does not oscillate");
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

pub trait Probe {
    fn number(&self, path: &str) -> f64;
    fn vector(&self, path: &str) -> DVec3;
    fn flag(&self, path: &str) -> bool;
    fn rotation(&self, body: &str) -> DQuat;
    /// A point of a body, in the world.
    fn point(&self, body: &str, local: DVec3) -> DVec3;
    fn put(&mut self, path: &str, value: impl Into<derrick::Value>);
    /// Runs on for `seconds`.
    fn wait(&mut self, seconds: f64) -> &mut Self;
    /// Runs on for `seconds`, and reads something after each step.
    fn watch<T>(&mut self, seconds: f64, read: impl FnMut(&Self) -> T) -> Vec<T>;
}

impl Probe for Sim {
    fn number(&self, path: &str) -> f64 {
        self.get(path).unwrap().number().unwrap()
    }

    fn vector(&self, path: &str) -> DVec3 {
        self.get(path).unwrap().numbers().unwrap().into()
    }

    fn flag(&self, path: &str) -> bool {
        self.get(path).unwrap() == true.into()
    }

    fn rotation(&self, body: &str) -> DQuat {
        DQuat::from_array(self.get(&format!("{body}.rotation")).unwrap().numbers().unwrap())
    }

    fn point(&self, body: &str, local: DVec3) -> DVec3 {
        self.vector(&format!("{body}.position")) + self.rotation(body) * local
    }

    fn put(&mut self, path: &str, value: impl Into<derrick::Value>) {
        self.set(path, value).unwrap();
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.run_until(self.time() + seconds);
        self
    }

    fn watch<T>(&mut self, seconds: f64, mut read: impl FnMut(&Self) -> T) -> Vec<T> {
        let steps = (seconds * self.number("world.rate")).round() as usize;
        let sample = |_| {
            self.step();
            read(self)
        };
        (0..steps).map(sample).collect()
    }
}

/// Evenly spread in its logarithm.
pub fn log_uniform(random: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(random.f64())
}
