//! Parses a scene's text into values, and finds the line of each mistake.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::prescan::Prescan;
use super::source::Source;
use super::typo_hints::{find_false_quaternions, hint_for};
use crate::scene::error::{Fault, MAX_FAULTS, Mistake, SceneError, quoting};
use crate::scene::model::MAX_SCRIPTS;
use crate::scene::reflect::Value;

impl Source {
    /// The file's top table, with any syntax errors that did not keep the rest from being read.
    pub fn parse(&self) -> Result<(Value, Vec<Mistake>), SceneError> {
        let prescan = Prescan::of(&self.text).map_err(|mistake| self.error(vec![mistake], &[]))?;
        let (root, errors) = self.tree();
        let mistake = |error: &toml::de::Error| Mistake {
            offset: error.span().unwrap_or_default().start,
            cause: error.message().into(),
        };
        let mut mistakes: Vec<Mistake> = errors.iter().take(MAX_FAULTS).map(mistake).collect();
        find_false_quaternions("", &root, &self.text, &mut mistakes);
        mistakes.truncate(MAX_FAULTS);
        mistakes.sort_by_key(|mistake| mistake.offset);
        // What follows an open bracket is misread, so its mistakes are not real ones.
        let unclosed = prescan.unclosed.filter(|_| !errors.is_empty());
        if let Some(offset) = unclosed {
            mistakes.retain(|mistake| self.line_at(mistake.offset).0 <= self.line_at(offset).0);
            mistakes.push(Mistake { offset, cause: format!("this `{}` is never closed", &self.text[offset..=offset]) });
        }
        mistakes.dedup_by_key(|mistake| self.line_at(mistake.offset).0);
        if unclosed.is_some() { Err(self.error(mistakes, &[])) } else { Ok((value_of(root.get_ref()), mistakes)) }
    }

    /// Lists syntax errors and faults in the order of their lines. Those are looked up only now, to keep valid files
    /// fast.
    pub fn error(&self, mut mistakes: Vec<Mistake>, faults: &[Fault]) -> SceneError {
        let is_cut_short = mistakes.len().max(faults.len()) >= MAX_FAULTS;
        if !faults.is_empty() {
            let (root, is_garbled) = (self.tree().0, !mistakes.is_empty());
            let (doubtful, sure): (Vec<_>, Vec<_>) = faults.iter().partition(|fault| is_garbled || fault.is_doubtful);
            let place = |fault: &Fault| {
                let (offset, is_there) = offset_of(&root, &fault.trail);
                (Mistake { offset, cause: fault.cause.clone() }, is_there)
            };
            mistakes.extend(sure.into_iter().map(|fault| place(fault).0));
            // A key that seems missing, or a second mistake on a line, may only follow from the first.
            let lines: Vec<usize> = mistakes.iter().map(|mistake| self.line_at(mistake.offset).0).collect();
            let is_own =
                |(mistake, is_there): &(Mistake, bool)| *is_there && !lines.contains(&self.line_at(mistake.offset).0);
            mistakes.extend(doubtful.into_iter().map(place).filter(is_own).map(|(mistake, _)| mistake));
        }
        mistakes.sort_by_key(|mistake| mistake.offset);
        let last = is_cut_short.then(|| format!("{}: there may be more; these are the first mistakes", self.name));
        SceneError { mistakes: mistakes.iter().map(|mistake| self.point_at(mistake)).chain(last).collect() }
    }

    /// The line on which the text of each script's `source` begins.
    pub fn script_lines(&self) -> Vec<usize> {
        let (root, _) = self.tree();
        let Some(DeValue::Array(scripts)) = root.get_ref().get("script").map(Spanned::get_ref) else {
            return Vec::new();
        };
        let first_line = |script: &Spanned<DeValue>| {
            let Some(span) = script.get_ref().get("source").map(Spanned::span) else { return 1 };
            // TOML drops a line break that follows three quotes.
            let rest = self.text.get(span.start + 3..span.end).unwrap_or_default();
            self.line_at(span.start).0 + usize::from(rest.starts_with(['\r', '\n']))
        };
        scripts.iter().take(MAX_SCRIPTS).map(first_line).collect()
    }

    fn tree(&self) -> (Spanned<DeValue<'_>>, Vec<toml::de::Error>) {
        let (table, errors) = DeTable::parse_recoverable(&self.text);
        (Spanned::new(0..0, DeValue::Table(table.into_inner())), errors)
    }

    /// The number, from 1, and the text of the line that holds a byte offset.
    fn line_at(&self, offset: usize) -> (usize, &str) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, self.text[start..].lines().next().unwrap_or_default())
    }

    /// The message for a mistake, with its file and line.
    fn point_at(&self, Mistake { offset, cause }: &Mistake) -> String {
        let (number, line) = self.line_at(*offset);
        let hinted = hint_for(line).map(|hint| format!("{cause}; {hint}"));
        quoting(&self.name, number, hinted.as_ref().unwrap_or(cause), line)
    }
}

/// Parses one value, written as in a scene file.
pub fn parse_value(text: &str) -> Option<Value> {
    DeValue::parse(text.trim()).ok().map(|value| value_of(value.get_ref()))
}

fn value_of(value: &DeValue) -> Value {
    match value {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => Value::Number(
            i128::from_str_radix(integer.as_str(), integer.radix()).map_or(f64::NAN, |number| number as f64),
        ),
        DeValue::Float(float) => Value::Number(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(date) => Value::Text(date.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(|item| value_of(item.get_ref())).collect()),
        DeValue::Table(table) => Value::Table(
            table.iter().map(|(key, value)| (key.get_ref().to_string(), value_of(value.get_ref()))).collect(),
        ),
    }
}

/// The byte offset of the value that a fault's trail leads to, and whether that is a key that the file has.
/// For a missing key, the offset is that of the table that lacks it.
fn offset_of(value: &Spanned<DeValue>, trail: &[String]) -> (usize, bool) {
    let Some((key, rest)) = trail.split_first() else { return (value.span().start, true) };
    let (child, is_key) = match value.get_ref() {
        DeValue::Array(items) => (key.parse().ok().and_then(|index: usize| items.get(index)), false),
        other => (other.get(key.as_str()), true),
    };
    match child {
        Some(child) if is_key || !rest.is_empty() => offset_of(child, rest),
        other => (other.unwrap_or(value).span().start, false),
    }
}
