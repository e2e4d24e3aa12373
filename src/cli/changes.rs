//! The arguments that change a scene before it starts: `--set` and `--vary`.

use crate::scene::{Value, parse_value};

/// The most values in one range.
const MAX_COUNT: usize = 1_000_000;

/// A path, and the values that it takes in turn.
#[derive(Clone, Debug)]
pub struct Variation {
    pub path: String,
    pub values: Vec<Value>,
}

/// `PATH=VALUE`
pub fn parse_setting(text: &str) -> Result<(String, Value), String> {
    let (path, value) = text.split_once('=').ok_or("expected PATH=VALUE, as in crate.mass=20")?;
    Ok((path.trim().into(), value_or_word(value)))
}

/// `PATH=A,B,C` or `PATH=FROM:TO:COUNT`
pub fn parse_variation(text: &str) -> Result<Variation, String> {
    let (path, list) = text.split_once('=').ok_or("expected PATH=A,B,C or PATH=FROM:TO:COUNT")?;
    let ends: Option<Vec<f64>> = list.split(':').map(|part| parse_value(part)?.number()).collect();
    let values = match (ends.as_deref(), parse_value(&format!("[{list}]"))) {
        (Some(&[from, to, count]), _) if count.fract() == 0.0 && (2.0..=MAX_COUNT as f64).contains(&count) => {
            let at = |index: usize| (from * (count - 1.0 - index as f64) + to * index as f64) / (count - 1.0);
            // Fourteen figures turn 0.30000000000000004 into what was meant.
            (0..count as usize).map(|index| value_or_word(&format!("{:.13e}", at(index)))).collect()
        }
        (Some([_, _, ..]), _) => return Err(format!("a range is FROM:TO:COUNT, with a count from 2 to {MAX_COUNT}")),
        (_, Some(Value::List(values))) => values,
        _ => list.split(',').map(value_or_word).collect(),
    };
    if values.is_empty() { Err("it has no values".into()) } else { Ok(Variation { path: path.trim().into(), values }) }
}

fn value_or_word(text: &str) -> Value {
    parse_value(text).unwrap_or_else(|| text.trim().into())
}
