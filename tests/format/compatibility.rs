//! `every-key.toml` has every key, and goes on meaning what it says.

use derrick::{Scene, Sim, Value};
use toml::de::{DeTable, DeValue};

use super::{in_project, keys};

const FILE: &str = "tests/format/every-key.toml";

/// Every single value in the file, with the keys and indices that lead to it.
fn values() -> Vec<(Vec<String>, Value)> {
    fn gather(value: &DeValue, trail: Vec<String>, all: &mut Vec<(Vec<String>, Value)>) {
        let under = |key: String| [&trail[..], &[key]].concat();
        let single = match value {
            DeValue::Table(table) => {
                return table.iter().for_each(|(key, inner)| gather(inner.get_ref(), under(key.to_string()), all));
            }
            DeValue::Array(items) => {
                return (0..items.len())
                    .for_each(|index| gather(items[index].get_ref(), under(index.to_string()), all));
            }
            DeValue::Integer(number) => Value::Number(number.as_str().parse().unwrap()),
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap()),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            other => other.as_str().unwrap().into(),
        };
        all.push((trail, single));
    }
    let (text, mut all) = (std::fs::read_to_string(in_project(FILE)).unwrap(), Vec::new());
    gather(&DeValue::Table(DeTable::parse(&text).unwrap().into_inner()), Vec::new(), &mut all);
    all
}

#[test]
fn the_file_has_every_key() {
    let path_of = |(trail, _): (Vec<String>, Value)| {
        trail.into_iter().filter(|key| key.parse::<usize>().is_err()).map(|key| key + ".").collect::<String>()
    };
    let used: Vec<String> = values().into_iter().map(path_of).collect();
    let is_missing = |key: &String| !used.iter().any(|path| path.starts_with(&format!("{key}.")));
    assert_eq!(keys().into_keys().filter(is_missing).collect::<Vec<_>>(), [""; 0], "add these to {FILE}");
}

#[test]
fn every_value_reads_back_as_it_is_written() {
    let (sim, values) = (Sim::new(&Scene::open(in_project(FILE)).unwrap()), values());
    let name_of =
        |object: &[String]| match values.iter().find(|(trail, _)| *trail == [object, &["name".into()]].concat()) {
            Some((_, Value::Text(name))) => name.clone(),
            _ => panic!("{object:?} has no name"),
        };
    for (trail, written) in &values {
        let path = match trail[0].as_str() {
            // No path leads to these.
            "format" | "include" | "view" | "cue" => continue,
            "instance" if trail[2] == "set" => format!("{}/{}", name_of(&trail[..2]), trail[3]),
            "world" => trail.join("."),
            _ => format!("{}.{}", name_of(&trail[..2]), trail[2..].join(".")),
        };
        // Three angles read as a quaternion.
        let whole = sim.get(path.rsplit_once('.').unwrap().0).ok();
        let count = values.iter().filter(|(other, _)| other.starts_with(&trail[..trail.len() - 1])).count();
        if whole.is_some_and(|whole| whole.numbers::<4>().is_some()) && count == 3 {
            continue;
        }
        let read = sim.get(&path).unwrap();
        let is_near =
            read.number().zip(written.number()).is_some_and(|(a, b)| (a - b).abs() <= 1e-12 * b.abs().max(1.0));
        assert!(is_near || read == *written, "{path} reads {read}, not {written}");
    }
}

#[test]
fn its_include_angles_spawner_and_cues_act() {
    let mut sim = Sim::new(&Scene::open(in_project(FILE)).unwrap());
    let [_, y, _, w] = sim.get("gate.rotation").unwrap().numbers().unwrap();
    assert!([y, w].iter().all(|part| (part - 0.5_f64.sqrt()).abs() < 1e-12));
    sim.run_until(3.0);
    assert_eq!([sim.get("belt.speed").unwrap(), sim.get("feeder.count").unwrap()], [(-0.7).into(), 3.0.into()]);
    assert!(sim.get("floor.kind").is_ok() && sim.get("ball.mass").is_err() && sim.get("link.type").is_err());
}
