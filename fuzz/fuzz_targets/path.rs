//! Each line is `path=value`, and is read and set in a scene that has every key.
#![no_main]

mod mutator;

use std::sync::LazyLock;

use derrick::{Scene, Sim, Value};

static SCENE: LazyLock<Scene> = LazyLock::new(|| {
    Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/format/every-key.toml")).expect("it is valid")
});

fn value_of(text: &str) -> Value {
    match text {
        "" => Value::Absent,
        _ if text.contains(',') => Value::List(text.split_terminator(',').map(value_of).collect()),
        _ => text.parse().map(Value::Bool).or(text.parse().map(Value::Number)).unwrap_or(text.into()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    thread_local!(static START: Sim = Sim::new(&SCENE));
    let (mut sim, mut has_changed) = (START.with(Sim::clone), false);
    for line in text.lines().take(8) {
        let (path, value) = line.split_once('=').unwrap_or((line, ""));
        _ = sim.get(path).map(|value| value.to_string());
        has_changed |= sim.set(path, value_of(value)).is_ok();
    }
    if has_changed {
        sim.step();
    }
});
