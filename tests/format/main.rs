//! Holds the schema, the manual and a file of format 1 to the keys that the program really has.

mod compatibility;
mod manual;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each key of `derrick schema` with its schema, by its path from the top, such as `body.shapes.size`.
fn keys() -> BTreeMap<String, Json> {
    fn gather(schema: &Json, above: &str, keys: &mut BTreeMap<String, Json>) {
        for (key, inner) in schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten() {
            keys.insert(format!("{above}{key}"), inner.clone());
            gather(inner, &format!("{above}{key}."), keys);
        }
    }
    let output = Command::new(env!("CARGO_BIN_EXE_derrick")).arg("schema").output().unwrap();
    let mut keys = BTreeMap::new();
    gather(&serde_json::from_slice(&output.stdout).unwrap(), "", &mut keys);
    keys
}

#[test]
fn the_schema_gives_types_bounds_defaults_words_and_units() {
    let keys = keys();
    let rate = json!({
        "type": "number", "minimum": 1.0, "maximum": 1e4, "default": 60.0, "description": "Steps a second. (1/s)"
    });
    assert_eq!(keys["world.rate"], rate);
    assert_eq!(keys["body"]["items"]["required"], json!(["name"]));
    assert_eq!(keys["body.kind"]["anyOf"][0]["enum"], json!(["dynamic", "static", "kinematic"]));
    assert_eq!(keys["conveyor.space"]["anyOf"][1]["pattern"], "^([lL][oO][cC][aA][lL]|[wW][oO][rR][lL][dD])$");
    assert_eq!(keys["body.shapes.points"]["items"]["maxItems"], 3);
    for (key, unit) in [("joint.x.drive.spring", "(N/m)"), ("joint.angular_x.drive.spring", "(N·m/rad)")] {
        assert!(keys[key]["description"].as_str().unwrap().ends_with(unit), "{key}");
    }
    for (key, schema) in keys.iter().filter(|(key, _)| key.contains('.')) {
        assert!(schema["description"].as_str().is_some_and(|text| !text.is_empty()), "{key}");
    }
}
