//! The format as a JSON Schema, for completion in text editors. It follows the `record!` declarations.

use serde_json::{Map, Value as Json, json};

use super::document::FORMAT;
use super::include::MAX_INCLUDES;
use super::prescan::MAX_OBJECTS;
use crate::scene::model::{Cue, MATERIAL_KEYS, Object, View, WorldSettings};
use crate::scene::reflect::{ANY, Bounds, Entry, Field, Form, MAX_ENTRIES, Value};

/// The schema, in draft 7, which TOML editors support best. Rules across keys are left to `derrick check`.
pub fn schema() -> Json {
    let of_record = |record: &dyn Field| of_form(&record.form(), &record.value(), &ANY, false);
    let list = |items: Json| json!({ "type": "array", "items": items, "maxItems": MAX_OBJECTS });
    let mut properties = json!({
        "format": { "description": "The version of the format.", "enum": [FORMAT], "default": FORMAT },
        "include": {
            "description": "Files in the same folder, or built-in scenes, whose objects are taken in.",
            "type": "array",
            "items": { "type": "string" },
            "maxItems": MAX_INCLUDES,
        },
        "world": of_record(&WorldSettings::default()),
        "view": of_record(&View::default()),
    });
    for (table, blank) in Object::KINDS {
        let mut object = of_record(blank().record());
        object["required"] = json!(["name"]);
        properties[table] = list(object);
    }
    let mesh_keys = ["file", "scale", "collider"];
    for (shape, lacked) in
        [("/soft_body/items/properties/shape", &mesh_keys[..]), ("/trigger/items/properties/shapes/items", &[])]
    {
        if let Some(Json::Object(keys)) = properties.pointer_mut(&format!("{shape}/properties")) {
            // Only the shapes of a rigid body take these.
            let others = [lacked, &["teeth", "heights", "height"], &MATERIAL_KEYS].concat();
            keys.retain(|key, _| !others.contains(&key.as_str()));
        }
    }
    // A heightfield's size has two parts.
    properties["body"]["items"]["properties"]["shapes"]["items"]["properties"]["size"]["minItems"] = json!(2);
    properties["cue"] = list(of_record(&Cue::default()));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Derrick scene",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
    })
}

/// `default` is the value that `form` was taken from. `is_angular` picks the units of a joint's axis.
fn of_form(form: &Form, default: &Value, bounds: &Bounds, is_angular: bool) -> Json {
    let numbers = |bounds, [least, most]: [usize; 2]| json!({ "type": "array", "items": number_within(bounds), "minItems": least, "maxItems": most });
    match form {
        Form::Number(_) => number_within(bounds),
        Form::Flag(_) => json!({ "type": "boolean" }),
        Form::Text(_) => json!({ "type": "string" }),
        // The list is for completion, and the pattern lets any letter case pass.
        Form::Word(words) => {
            json!({ "type": "string", "anyOf": [{ "enum": words }, { "pattern": in_any_case(words) }] })
        }
        Form::Numbers(parts) => numbers(bounds, [parts.len(); 2]),
        Form::Rotation(_) => numbers(&(f64::NEG_INFINITY..=f64::INFINITY), [3, 4]),
        Form::Color(_) => json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" }),
        Form::Any(_) => json!({}),
        Form::Optional { form, .. } => of_form(form, default, bounds, is_angular),
        Form::List(_, blank, form) => {
            json!({ "type": "array", "items": of_form(form, blank, bounds, is_angular), "maxItems": MAX_ENTRIES })
        }
        Form::Table(entries) => {
            let property =
                |entry: &Entry| (entry.key.to_owned(), of_entry(entry, default.entry(entry.key), is_angular));
            let properties: Map<String, Json> = entries.iter().map(property).collect();
            json!({ "type": "object", "properties": properties, "additionalProperties": false })
        }
    }
}

fn of_entry(entry: &Entry, default: &Value, is_angular: bool) -> Json {
    let is_angular = is_angular || entry.key.starts_with("angular_");
    let mut schema = of_form(&entry.form, default, &entry.bounds, is_angular);
    schema["description"] = match entry.unit(is_angular) {
        "" => entry.explanation().into(),
        unit => format!("{} ({unit})", entry.explanation()).into(),
    };
    // JSON has no infinity.
    let default = match &entry.form {
        Form::Number(number) if number.is_finite() => json!(number),
        Form::Flag(flag) => json!(flag),
        Form::Numbers(parts) => json!(parts),
        Form::Word(_) if *default != Value::Absent => default.to_json(),
        _ => return schema,
    };
    schema["default"] = default;
    schema
}

fn number_within(bounds: &Bounds) -> Json {
    let mut schema = json!({ "type": "number" });
    for (key, bound) in [("minimum", bounds.start()), ("maximum", bounds.end())] {
        if bound.is_finite() {
            schema[key] = json!(bound);
        }
    }
    schema
}

/// A regular expression that matches any of the words, in any letter case.
fn in_any_case(words: &[&str]) -> String {
    let either = |letter: char| format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase());
    let words: Vec<String> = words.iter().map(|word| word.chars().map(either).collect()).collect();
    format!("^({})$", words.join("|"))
}
