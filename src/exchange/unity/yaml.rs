//! One of a Unity file's objects as a tree. Every scalar stays text, since a guid can look like a number.

use std::rc::Rc;

use saphyr_parser::{Event, Parser};

const MAX_DEPTH: usize = 64;
/// The most entries that an override may add to a list or a map.
const MAX_ENTRIES: usize = 1000;

#[derive(Clone, Default)]
pub enum Yaml {
    #[default]
    Absent,
    Text(Rc<str>),
    List(Vec<Yaml>),
    Map(Vec<(Rc<str>, Yaml)>),
}

impl Yaml {
    /// The error has a line of `text`, counted from 1.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        // The lists and maps that are open, each with its items so far. A map's are its keys and values in turn.
        let mut open: Vec<Vec<Self>> = Vec::new();
        // Unity puts the closing quote of a text that ends in a new line at the margin, which YAML forbids.
        let text = text.replace("\n'", &format!("\n{:32}'", ""));
        for event in Parser::new_from_str(&text) {
            let (event, span) = event.map_err(|error| (error.marker().line(), error.info().to_owned()))?;
            let whole = match event {
                Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= MAX_DEPTH => {
                    return Err((span.start.line(), format!("its values lie more than {MAX_DEPTH} deep")));
                }
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    open.push(Vec::new());
                    continue;
                }
                Event::Alias(_) => return Err((span.start.line(), "it has an alias, which Unity never writes".into())),
                Event::Scalar(text, ..) => Self::Text(text.into()),
                Event::SequenceEnd => Self::List(open.pop().unwrap_or_default()),
                Event::MappingEnd => {
                    let mut items = open.pop().unwrap_or_default().into_iter();
                    let key = |key: Self| if let Self::Text(key) = key { key } else { "".into() };
                    Self::Map(std::iter::from_fn(|| Some((key(items.next()?), items.next()?))).collect())
                }
                _ => continue,
            };
            match open.last_mut() {
                Some(items) => items.push(whole),
                None => return Ok(whole),
            }
        }
        Ok(Self::Absent)
    }

    /// The value at keys that are joined by dots.
    pub fn at(&self, path: &str) -> &Self {
        path.split('.').fold(self, |own, key| match own {
            Self::Map(entries) => {
                entries.iter().find(|(known, _)| **known == *key).map_or(&Self::Absent, |(_, value)| value)
            }
            _ => &Self::Absent,
        })
    }

    /// How many values it has, at any depth.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(entries) => entries.iter().map(|(_, value)| 1 + value.size()).sum(),
            _ => 0,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Sets the value at such keys, and makes the maps that are missing. It does nothing within a list.
    pub fn set(&mut self, path: &str, value: Self) {
        let mut own = self;
        for key in path.splitn(MAX_DEPTH, '.') {
            if matches!(own, Self::Absent) {
                *own = Self::Map(Vec::new());
            }
            let Self::Map(entries) = own else { return };
            own = match entries.iter().position(|(known, _)| **known == *key) {
                Some(index) => &mut entries[index].1,
                None if entries.len() < MAX_ENTRIES => &mut entries.push_mut((key.into(), Self::Absent)).1,
                None => return,
            };
        }
        *own = value;
    }
}
