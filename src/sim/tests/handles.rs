//! Resolved paths against the same paths as text, for every number in a scene that has every key.

use super::load;
use crate::scene::{Field, KeyHandle, NumberHandle, Object, Path, Scene, Subject, Value, WORLD};
use crate::sim::systems::Feedback;
use crate::sim::{EventKind, Sim};

fn every_key() -> Sim {
    let mut sim = Sim::new(&Scene::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format/every-key.toml")).unwrap());
    sim.step();
    sim
}

/// The path of each number in `value`, which is at `path`.
fn numbers_in(path: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Number(_) => vec![path.to_owned()],
        Value::List(items) => {
            items.iter().enumerate().flat_map(|(index, item)| numbers_in(&format!("{path}.{index}"), item)).collect()
        }
        Value::Table(entries) => {
            // An action's `to` may hold any value, so it has no handle.
            let entries = entries.iter().filter(|(key, _)| key != "to");
            entries.flat_map(|(key, item)| numbers_in(&format!("{path}.{key}"), item)).collect()
        }
        _ => Vec::new(),
    }
}

/// Each number that a path can set, with its value and its handle.
fn keys_of(sim: &Sim) -> Vec<(String, f64, KeyHandle)> {
    let scene = sim.scene();
    let objects = scene.objects.values().filter(|object| scene.instance(object.name()).is_none());
    let objects = objects.flat_map(|object| numbers_in(object.name(), &object.value()));
    let resolve = |text: String| {
        let path = Path::parse(&text).unwrap();
        let value = scene.get(&path, Value::Absent).unwrap().number().unwrap();
        let key = KeyHandle::resolve(scene, &path).unwrap_or_else(|| panic!("{text}"));
        (text, value, key)
    };
    objects.chain(numbers_in(WORLD, &scene.world.value())).map(resolve).collect()
}

#[test]
fn a_handle_accepts_refuses_and_does_what_its_path_does() {
    let (start, mut verdicts) = (every_key(), [0, 0]);
    for (path, value, key) in keys_of(&start) {
        let (mut by_handle, mut by_path, value) = (start.clone(), start.clone(), value.clamp(-1e3, 1e3));
        for new in [0.0, -value - 3.0, 3.0 * value + 70.0, 9e11, 2e15, f64::NAN, 0.99 * value + 0.001] {
            let is_accepted = by_path.assign(&path, new.into()).is_ok();
            assert_eq!(by_handle.assign_number(&key, new), is_accepted, "{path} = {new}");
            assert!(by_handle.scene() == by_path.scene(), "{path} = {new}");
            verdicts[usize::from(is_accepted)] += 1;
        }
        [&mut by_handle, &mut by_path].into_iter().for_each(Sim::step);
        assert_eq!((by_handle.hash(), by_handle.take_events()), (by_path.hash(), by_path.take_events()), "{path}");
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

#[test]
fn an_instance_has_no_handle_since_its_path_is_refused() {
    let (mut sim, path) = (every_key(), "toy.position.0");
    assert!(KeyHandle::resolve(sim.scene(), &Path::parse(path).unwrap()).is_none());
    assert!(sim.assign(path, 0.0.into()).is_err());
}

#[test]
fn a_handle_reads_what_its_path_reads_and_allocates_nothing() {
    let sim = every_key();
    let names = sim.scene().objects.keys().map(String::as_str).chain([WORLD]);
    let readings = names.flat_map(|name| numbers_in(name, &sim.readings(name)));
    // A rope's points come and go, so they have no handles, and are read by their paths.
    let readings = readings.filter(|path| !path.contains(".points."));
    let numbers: Vec<String> = readings.chain(keys_of(&sim).into_iter().map(|(path, ..)| path)).collect();
    let lengths = numbers.iter().filter_map(|path| Some(format!("{}.length", path.strip_suffix(".0")?)));
    for path in lengths.chain(numbers.clone()) {
        let handle = Feedback::Handle(NumberHandle::resolve(sim.scene(), &Path::parse(&path).unwrap()).unwrap());
        let mut read = None;
        let used = allocation_counter::measure(|| read = sim.reader().feedback(&sim.systems.controls, &handle));
        assert_eq!((read.unwrap(), used.count_total), (sim.number_at(&path).unwrap(), 0), "{path}");
    }
}

/// Whether a change at `path` makes a new mesh for a soft body, lays a rope anew, or restarts a script.
fn is_rebuilt(scene: &Scene, path: &str) -> bool {
    let Path { name, keys } = Path::parse(path).unwrap();
    match scene.object(name) {
        Some(Object::SoftBody(_)) => !["velocity", "angular_velocity", "respawn", "trail"].contains(&keys[0]),
        Some(Object::Rope(rope)) => {
            rope.has_body() && keys[0] != "winch" || ["radius", "mass_per_length"].contains(&keys[0])
        }
        Some(Object::Script(_)) => true,
        _ => false,
    }
}

#[test]
fn setting_a_number_through_its_handle_allocates_nothing() {
    let (start, mut allocating, mut checked) = (every_key(), Vec::new(), 0);
    for (path, value, key) in keys_of(&start) {
        if key.is_in_shape() || is_rebuilt(start.scene(), &path) {
            continue;
        }
        let (mut sim, value) = (start.clone(), value.clamp(-1e3, 1e3));
        let mut set = |change: f64| _ = sim.assign_number(&key, value * (1.0 - change) + change / 100.0);
        // The first changes stop the sharing of memory with `start`.
        [0.01, 0.02].into_iter().for_each(&mut set);
        if allocation_counter::measure(|| set(0.03)).count_total > 0 {
            allocating.push(path);
        }
        checked += 1;
    }
    assert!(allocating.is_empty() && checked > 200, "{allocating:?} of {checked}");
}

const LIFT: &str = "
    [[body]]\nname = 'spare'\nkind = 'static'
    [[body]]\nname = 'car'\nshapes = [{ type = 'sphere', radius = 1 }]
    [[joint]]\nname = 'rail'\ntype = 'slider'\nconnected_body = 'car'\nx.limit = { low = -1, high = 1 }
    [[control]]\nname = 'stop'\noutputs = [{ path = 'rail.x.limit.low', scale = 2 },
        { path = 'rail.y.limit.spring', curve = [[-1, 0], [1, 8]] }]";

#[test]
fn a_refused_output_is_logged_once_and_leaves_the_key_as_it_was() {
    let mut sim = load(LIFT);
    let lows = [0.25, 0.75, 1.0, -0.5].map(|input| {
        sim.set("stop.value", input).unwrap();
        sim.step();
        assert_eq!(sim.number_at("rail.y.limit.spring"), Some(4.0 + 4.0 * input));
        sim.number_at("rail.x.limit.low").unwrap()
    });
    assert_eq!(lows, [0.5, 0.5, 0.5, -1.0]);
    let text = "a control could not set rail.x.limit.low: the limit's `low` (1.5) is above its `high` (1)".into();
    assert_eq!(Vec::from_iter(sim.take_events().into_iter().map(|event| event.kind)), [EventKind::Log { text }]);
}

#[test]
fn outputs_find_their_keys_again_after_objects_go_or_are_renamed() {
    let mut scene = Scene::parse(LIFT).unwrap();
    let mut sim = Sim::new(&scene);
    let drive = |sim: &mut Sim, input: f64, joint: &str| {
        sim.set("stop.value", input).unwrap();
        sim.step();
        sim.number_at(&format!("{joint}.x.limit.low"))
    };
    assert_eq!(drive(&mut sim, 0.1, "rail"), Some(0.2));
    sim.remove("spare").unwrap();
    assert_eq!(drive(&mut sim, 0.2, "rail"), Some(0.4));
    sim.set("rail.x.limit", Value::Absent).unwrap();
    sim.set("rail.linear_limit.distance", 1.0).unwrap();
    assert_eq!(drive(&mut sim, 0.3, "rail"), Some(0.6));
    scene.assign(&Subject::Object("rail".into()), "name", &"track".into()).unwrap();
    sim.sync(&scene);
    assert_eq!(drive(&mut sim, 0.4, "track"), Some(0.8));
    sim.remove("car").unwrap();
    assert_eq!((drive(&mut sim, 0.5, "track"), sim.take_events()), (None, Vec::new()));
}
