//! Triggers and scripts, judged by the events that `derrick run` reports.

mod scripts;
mod triggers;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// A ball that is inside `GATE` from 1 s to 2.25 s. Keys may follow it.
const PROBE: &str = "[[body]]\nname = 'probe'\nposition = [-3.25, 0, 0]\nvelocity = [2, 0, 0]\nshapes = [{ type = 'sphere', radius = 0.25 }]\n";
const GATE: &str = "[[trigger]]\nname = 'gate'\nshapes = [{ type = 'box', size = [2, 2, 2] }]\n";

struct Run {
    status: i32,
    lines: Vec<Value>,
    errors: String,
}

impl Run {
    fn of_file(scene: &Path, seconds: f64) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_derrick"));
        let output = command
            .arg("run")
            .arg(scene)
            .args(["--jsonl", "--every", "30", "--seconds", &seconds.to_string()])
            .output()
            .unwrap();
        let lines =
            String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        Self { status: output.status.code().unwrap(), lines, errors: String::from_utf8(output.stderr).unwrap() }
    }

    /// Three seconds with no gravity.
    fn of(parts: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        std::fs::write(&path, format!("world.gravity = [0, 0, 0]\n{}", parts.join("\n"))).unwrap();
        Self::of_file(&path, 3.0)
    }

    fn events(&self, kinds: &[&str]) -> Vec<&Value> {
        assert!(!self.lines.is_empty(), "{}", self.errors);
        let all = self.lines.iter().flat_map(|line| line["events"].as_array().unwrap());
        all.filter(|event| kinds.iter().any(|kind| event["kind"] == *kind)).collect()
    }

    fn texts(&self, kinds: &[&str], key: &str) -> Vec<String> {
        self.events(kinds).iter().map(|event| event[key].as_str().unwrap().to_owned()).collect()
    }

    fn crossings(&self) -> String {
        self.texts(&["enter", "exit"], "kind").join(" ")
    }
}

#[test]
fn the_sorting_line_bins_every_parcel_rightly_for_five_minutes() {
    let run = Run::of_file(Path::new("sorting-line"), 300.0);
    assert_eq!(run.status, 0, "{}", run.errors);
    let mut binned = std::collections::BTreeMap::new();
    for line in &run.lines {
        let bodies = line["bodies"].as_object().unwrap();
        assert!(bodies.len() < run.lines[0]["bodies"].as_object().unwrap().len() + 28, "at {} s", line["time"]);
        let parcels = bodies.iter().filter(|(name, body)| name.contains('_') && body["mass"] != 0.0);
        for (name, parcel) in parcels {
            let ([x, y, z], mass) =
                ([0, 1, 2].map(|axis| parcel["position"][axis].as_f64().unwrap()), parcel["mass"].as_f64().unwrap());
            let bin = if mass < 4.0 {
                [6.0, 2.85]
            } else if mass <= 12.0 {
                [8.85, 0.0]
            } else {
                [6.0, -2.85]
            };
            if y < 0.85 {
                assert!((x - bin[0]).abs() < 0.95 && (z - bin[1]).abs() < 0.95, "{name} of {mass} kg lies at {x}, {z}");
                binned.insert(name, mass);
            } else if (-7.0..5.0).contains(&x) {
                assert!(parcel["velocity"][0].as_f64().unwrap() > 0.9, "{name} is held up at {x}");
            }
        }
    }
    // One is fed every 1.8 s, and takes about 15 s to get there.
    assert!(binned.len() >= 158, "{}", binned.len());
    assert!([0.6, 2.5, 6.0, 9.0, 15.0, 25.0].iter().all(|mass| binned.values().any(|found| found == mass)));
}

#[test]
fn a_warning_about_an_include_is_logged_once_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cradle.toml"), PROBE).unwrap();
    std::fs::write(folder.path().join("scene.toml"), "include = ['cradle']").unwrap();
    let run = Run::of_file(&folder.path().join("scene.toml"), 1.0);
    let logs = run.events(&["log"]);
    assert_eq!((run.status, logs.len()), (0, 1), "{}", run.errors);
    assert!(logs[0]["text"].as_str().unwrap().contains("\"cradle.toml\"") && logs[0]["time"].as_f64().unwrap() < 0.02);
}
