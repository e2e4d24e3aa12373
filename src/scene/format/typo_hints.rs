//! Hints for the typing mistakes that word processors, keyboards and decimal commas leave in a file.

use toml::Spanned;
use toml::de::DeValue;

use crate::scene::error::Mistake;

const DECIMAL_COMMA: &str = "write numbers with a decimal point and no comma, as in 1500.5";

/// How to mend a line that is known to have a mistake, if it shows one of the usual causes.
pub fn hint_for(line: &str) -> Option<&'static str> {
    let line = &line[..line.floor_char_boundary(1000)];
    // Text in quotes and comments may hold anything.
    let outside_quotes = line.split(['"', '\'']).step_by(2).collect::<String>();
    let code = outside_quotes.split('#').next().unwrap_or_default();
    if code.contains(['“', '”', '„', '‘', '’', '«', '»']) {
        Some("use straight quotes, \" or '")
    } else if code.contains(['−', '–', '—']) {
        Some("use a plain minus, -")
    } else if code.contains(|letter: char| (letter.is_whitespace() && !letter.is_ascii()) || letter == '\u{200b}') {
        Some("the line holds a special space; type it again")
    } else {
        has_decimal_comma(code).then_some(DECIMAL_COMMA)
    }
}

/// Whether a comma stands between digits outside any list, or in a list whose other commas have a space after them.
fn has_decimal_comma(code: &str) -> bool {
    let is_tight = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b',' && three[2].is_ascii_digit();
    let mut parts = code.split(['[', ']']).enumerate();
    parts.any(|(index, part)| part.as_bytes().windows(3).any(is_tight) && (index == 0 || part.contains(", ")))
}

/// Finds rotations such as `[0, 22,5, 0]`, which is meant as three angles but would be read as a quaternion.
pub fn find_false_quaternions(key: &str, value: &Spanned<DeValue>, text: &str, found: &mut Vec<Mistake>) {
    match value.get_ref() {
        DeValue::Table(table) => {
            table.iter().for_each(|(key, value)| find_false_quaternions(key.get_ref(), value, text, found))
        }
        DeValue::Array(items) if items.len() == 4 && ["rotation", "inertia_rotation", "target"].contains(&key) => {
            let is_too_big = |item: &Spanned<DeValue>| {
                text.get(item.span()).and_then(|text| text.parse().ok()).is_some_and(|part: f64| part.abs() > 1.0)
            };
            if items.iter().any(is_too_big) && text.get(value.span()).is_some_and(has_decimal_comma) {
                let cause = format!("`{key}` has four numbers, and they are no unit quaternion");
                found.push(Mistake { offset: value.span().start, cause });
            }
        }
        DeValue::Array(items) => items.iter().for_each(|item| find_false_quaternions("", item, text, found)),
        _ => {}
    }
}
