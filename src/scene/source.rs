//! A scene's text: finding it, decoding it, and pointing at a line of it.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::built_in::BUILT_IN;
use super::error::{Fault, MAX_FAULTS, SceneError, shortened, unknown};
use super::script::MAX_SCRIPTS;
use super::value::Value;

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// Where the files that it includes are looked for.
    pub folder: Option<PathBuf>,
}

impl Source {
    /// The file at `path` or, failing that, the built-in scene `fallback`.
    pub fn find(path: Option<&Path>, fallback: &str) -> Result<Self, SceneError> {
        let built_in = BUILT_IN.iter().find(|scene| scene.name.eq_ignore_ascii_case(fallback));
        match (path, built_in) {
            (Some(path), None) if path.exists() => Self::read(path),
            (Some(path), _) if path.is_file() => Self::read(path),
            (_, Some(scene)) => Ok(Self { name: scene.name.into(), text: scene.text.into(), folder: None }),
            _ if fallback.contains(['.', '/', '\\']) => Err(SceneError::whole_file(fallback, "there is no such file")),
            _ => {
                let hint = unknown("built-in scene", fallback, BUILT_IN.iter().map(|scene| scene.name));
                Err(SceneError::whole_file(fallback, format!("there is no such file, and it is an {hint}")))
            }
        }
    }

    pub fn read(path: &Path) -> Result<Self, SceneError> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        let outcome = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        outcome.map_err(|error| SceneError::whole_file(&name, format!("cannot be read: {error}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(SceneError::whole_file(&name, format!("a file may be at most {} MB", MAX_FILE_BYTES >> 20)));
        }
        let text = decode(&bytes).map_err(|line| {
            SceneError::whole_file(
                &format!("{name}:{line}"),
                "this is not UTF-8 text, nor UTF-16 with a byte order mark",
            )
        })?;
        Ok(Self { name, text, folder: path.parent().map(Path::to_owned) })
    }

    pub fn parse(&self) -> Result<Vec<(String, Value)>, SceneError> {
        let (table, errors) = DeTable::parse_recoverable(&self.text);
        if errors.is_empty() {
            return Ok(entries_of(table.get_ref()));
        }
        let mut mistakes: Vec<(usize, &str)> = errors
            .iter()
            .take(MAX_FAULTS)
            .map(|error| (error.span().unwrap_or_default().start, error.message()))
            .collect();
        mistakes.sort_by_key(|&(offset, _)| offset);
        mistakes.dedup_by_key(|&mut (offset, _)| self.line_at(offset).0);
        Err(SceneError { mistakes: mistakes.into_iter().map(|(offset, cause)| self.point_at(offset, cause)).collect() })
    }

    /// Finds each fault's line. Positions are looked up only now, so that valid files pay nothing for them.
    pub fn describe(&self, faults: &[Fault]) -> Vec<String> {
        if faults.is_empty() {
            return Vec::new();
        }
        let (table, _) = DeTable::parse_recoverable(&self.text);
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let mut found: Vec<(usize, &str)> =
            faults.iter().map(|fault| (span_of(&root, &fault.trail).start, &*fault.cause)).collect();
        found.sort_by_key(|&(offset, _)| offset);
        found.into_iter().map(|(offset, cause)| self.point_at(offset, cause)).collect()
    }

    /// The line on which the text of each script's `source` begins.
    pub fn script_lines(&self) -> Vec<usize> {
        let (table, _) = DeTable::parse_recoverable(&self.text);
        let Some(DeValue::Array(scripts)) = table.get_ref().get("script").map(Spanned::get_ref) else {
            return Vec::new();
        };
        let first_line = |script: &Spanned<DeValue>| {
            let Some(span) = script.get_ref().get("source").map(Spanned::span) else { return 1 };
            // TOML drops a line break that follows three quotes.
            let rest = self.text[span.clone()].get(3..).unwrap_or_default();
            self.line_at(span.start).0 + usize::from(rest.starts_with(['\r', '\n']))
        };
        scripts.iter().take(MAX_SCRIPTS).map(first_line).collect()
    }

    fn line_at(&self, offset: usize) -> (usize, &str) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, self.text[start..].lines().next().unwrap_or_default())
    }

    fn point_at(&self, offset: usize, cause: &str) -> String {
        let (number, line) = self.line_at(offset);
        format!("{}:{number}: {}\n    {}", self.name, shortened(cause, 400), shortened(line.trim(), 110))
    }
}

/// A file's text, in any encoding that a scene may have.
pub fn read_text(path: &Path) -> Result<String, SceneError> {
    Source::read(path).map(|source| source.text)
}

/// One value, written as in a scene file.
pub fn parse_value(text: &str) -> Option<Value> {
    DeValue::parse(text.trim()).ok().map(|value| value_of(value.get_ref()))
}

/// The text, or the number of the first line that is not text.
fn decode(bytes: &[u8]) -> Result<String, usize> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<u16>>());
        text.ok().filter(|_| odd.is_empty()).ok_or(1)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => Err(1 + rest[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count()),
        },
    }
}

fn entries_of(table: &DeTable) -> Vec<(String, Value)> {
    table.iter().map(|(key, value)| (key.get_ref().to_string(), value_of(value.get_ref()))).collect()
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
        DeValue::Table(table) => Value::Table(entries_of(table)),
    }
}

/// Where the trail ends or, for a key that is missing, the last place on it that exists.
fn span_of(value: &Spanned<DeValue>, trail: &[String]) -> Range<usize> {
    let next = trail.split_first().and_then(|(key, rest)| {
        let child = match value.get_ref() {
            DeValue::Array(items) => items.get(key.parse::<usize>().ok()?),
            other => other.get(key.as_str()),
        };
        Some(span_of(child?, rest))
    });
    next.unwrap_or(value.span())
}
