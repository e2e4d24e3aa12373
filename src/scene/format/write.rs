//! Writes a scene as the least change to the text that it was read from, so that comments and order are kept.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};

use super::document::FORMAT;
use super::line_ends::with_line_ends_of;
use super::read::read_scene;
use super::script_file::read_script;
use super::source::Source;
use super::syntax::parse_value;
use crate::scene::error::{Faults, SceneError};
use crate::scene::model::{Cue, Object, Scene, View, WorldSettings};
use crate::scene::reflect::{ANY, Field, Value, angles_of};

/// Writes the text for a file at `path`, and returns the scene that is read back from that text.
pub fn write_scene(original: &Scene, path: Option<&Path>) -> Result<Scene, SceneError> {
    let (mut scene, folder) = (original.clone(), path.and_then(Path::parent));
    scene.embed_scripts(|script| {
        let found = script.file.as_ref().and_then(|file| read_script(folder, file).ok());
        found.is_none_or(|found| folder != original.folder.as_deref() && found.text != original.code_of(script).text)
    });
    scene.relocate_instances(folder);
    folder
        .map_or(Ok(()), |folder| scene.carry_assets(folder))
        .map_err(|cause| SceneError::whole_file("the scene", cause))?;
    let attempt = |keeps_includes: bool| {
        let read = read_scene(Source::of_text(&to_text(&scene, keeps_includes, path), path))?;
        if read == scene { Ok(read) } else { Err(SceneError::whole_file("the scene", "would not read back the same")) }
    };
    attempt(true).or_else(|_| attempt(false))
}

/// Unless `keeps_includes`, the included objects are written out and `include` is dropped.
fn to_text(scene: &Scene, keeps_includes: bool, path: Option<&Path>) -> String {
    let mut document: DocumentMut = scene.text.parse().unwrap_or_default();
    let includes = document.get("include").filter(|_| keeps_includes).map(|list| format!("include = {list}"));
    let included = includes.and_then(|text| read_scene(Source::of_text(&text, path)).ok()).unwrap_or_default();
    if !document.contains_key("format") {
        document.insert("format", toml_edit::value(i64::from(FORMAT)));
    }
    if !keeps_includes {
        remove_key(document.as_table_mut(), "include");
    }
    write_settings(&mut document, "world", &scene.world.value(), WorldSettings::default());
    write_settings(&mut document, "view", &scene.view.value(), View::default());
    for (kind, blank) in Object::KINDS {
        let own = scene.objects.values().filter(|object| object.kind() == kind && !included.has(object.name()));
        let own = own.filter(|object| !scene.is_member(object.name()));
        let read = |given: &Value| {
            let mut object = blank();
            object.record_mut().assign(given, &ANY, &mut Faults::default());
            object.value()
        };
        write_list(&mut document, kind, own.map(|object| object.value()).collect(), &read);
    }
    write_list(&mut document, "cue", scene.cues.iter().map(Cue::value).collect(), &|given| {
        filled(Cue::default(), given)
    });
    with_line_ends_of(&scene.text, document.to_string())
}

/// Gives the value that a table of the file is read as, with every key that it leaves out at its default.
type Reader<'a> = &'a dyn Fn(&Value) -> Value;

/// The value of `record` once the table `given` has been assigned to it.
fn filled(mut record: impl Field, given: &Value) -> Value {
    record.assign(given, &ANY, &mut Faults::default());
    record.value()
}

fn value_of(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array_of_tables()) {
        (Some(table), _) => value_of_table(table),
        (_, Some(tables)) => Value::List(tables.iter().map(|table| value_of_table(table)).collect()),
        _ => item
            .as_value()
            .and_then(|value| parse_value(&value.clone().decorated("", "").to_string()))
            .unwrap_or_default(),
    }
}

fn value_of_table(table: &dyn TableLike) -> Value {
    Value::Table(table.iter().map(|(key, item)| (key.to_owned(), value_of(item))).collect())
}

/// Updates the `world` or `view` table. A file that has none gets one only if a key differs from its default.
fn write_settings(document: &mut DocumentMut, key: &str, wanted: &Value, defaults: impl Field + Clone) {
    if document.contains_key(key) || *wanted != defaults.value() {
        let table = document.entry(key).or_insert_with(toml_edit::table).as_table_like_mut();
        table.into_iter().for_each(|table| update(table, wanted, &|given| filled(defaults.clone(), given)));
    }
}

/// Makes the list of tables at `key` hold `wanted`. Entries that are there already keep their place and comments.
fn write_list(document: &mut DocumentMut, key: &str, wanted: Vec<Value>, read: Reader) {
    let old = match document.get(key).map(value_of) {
        Some(Value::List(entries)) => entries.iter().map(read).collect(),
        _ if wanted.is_empty() => return,
        _ => Vec::new(),
    };
    if old == wanted {
        return;
    }
    let item = document.entry(key).or_insert_with(toml_edit::array);
    let was_inline = item.is_array();
    let tables = std::mem::take(item).into_array_of_tables().unwrap_or_default();
    let mut tables: Vec<Option<Table>> = tables.into_iter().map(Some).collect();
    let sources = pair_up(&old, &wanted);
    let mut kept: Vec<Table> =
        sources.iter().map(|source| source.and_then(|index| tables[index].take()).unwrap_or_default()).collect();
    kept.iter_mut().zip(&wanted).for_each(|(table, wanted)| update(table, wanted, read));
    *item = Item::ArrayOfTables(kept.into_iter().collect::<ArrayOfTables>());
    if was_inline {
        document.key_mut(key).into_iter().for_each(|mut key| key.leaf_decor_mut().set_suffix(""));
    }
    keep_headings(document, tables.iter().flatten());
}

/// For each wanted entry, the index of the old one that it came from: the one with its name or, for a renamed or
/// nameless entry, a nearby one that differs in at most three keys.
fn pair_up(old: &[Value], wanted: &[Value]) -> Vec<Option<usize>> {
    let name = |entry: &Value| Some(entry.entry("name").to_string()).filter(|name| name != "\"\"");
    let mut by_name: HashMap<String, usize> =
        old.iter().enumerate().filter_map(|(index, entry)| Some((name(entry)?, index))).collect();
    let mut sources: Vec<Option<usize>> = wanted.iter().map(|entry| by_name.remove(&name(entry)?)).collect();
    let mut is_taken = vec![false; old.len()];
    sources.iter().flatten().for_each(|&index| is_taken[index] = true);
    let mut next = 0;
    for (source, entry) in sources.iter_mut().zip(wanted) {
        let is_like =
            |index: &usize| !matches!(entry.changes_from(&old[*index]), Some(Value::Table(keys)) if keys.len() > 3);
        *source = source.or_else(|| (next..old.len()).take_while(|&index| !is_taken[index]).take(8).find(is_like));
        if let Some(index) = *source {
            (is_taken[index], next) = (true, index + 1);
        }
    }
    sources
}

/// Moves the section headings of removed tables on to the next table. A heading is a comment with a blank line under
/// it.
fn keep_headings<'a>(document: &mut DocumentMut, removed: impl DoubleEndedIterator<Item = &'a Table>) {
    let prefix = |table: &Table| table.decor().prefix().and_then(|raw| raw.as_str()).unwrap_or("\n").to_owned();
    let lists = document.iter_mut().filter_map(|(_, item)| item.as_array_of_tables_mut());
    let mut tables: Vec<&mut Table> = lists.flat_map(|list| list.iter_mut()).collect();
    tables.sort_by_key(|table| table.position());
    // The headings for each remaining table, by its index, in reverse order.
    let mut headings: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for table in removed.rev() {
        if let Some((heading, _)) = prefix(table).rsplit_once("\n\n").filter(|(heading, _)| heading.contains('#')) {
            let next = tables.partition_point(|other| other.position() <= table.position());
            headings.entry(next).or_default().push(format!("{heading}\n"));
        }
    }
    let mut last = String::new();
    for (next, headings) in headings {
        let text: String = headings.into_iter().rev().collect();
        match tables.get_mut(next) {
            Some(next) => {
                let whole = text + &prefix(next);
                next.decor_mut().set_prefix(whole);
            }
            None => last = text,
        }
    }
    document.set_trailing(last + document.trailing().as_str().unwrap_or_default());
}

/// Removes a top-level key, and moves the comments above it to `format`.
fn remove_key(table: &mut Table, key: &str) {
    let comment = table
        .key(key)
        .and_then(|key| key.leaf_decor().prefix()?.as_str())
        .filter(|text| text.contains('#'))
        .map(str::to_owned);
    table.remove(key);
    if let (Some(comment), Some(mut format)) = (comment, table.key_mut("format")) {
        let prefix =
            format!("{}{comment}", format.leaf_decor().prefix().and_then(|raw| raw.as_str()).unwrap_or_default());
        format.leaf_decor_mut().set_prefix(prefix);
    }
}

/// Changes the keys of `table` that do not read as `wanted` has them.
fn update(table: &mut dyn TableLike, wanted: &Value, read: Reader) {
    let Value::Table(entries) = wanted else { return };
    // Only a table with free keys, such as an instance's `set`, can lose one.
    let is_wanted = |key: &str| entries.iter().any(|(known, _)| known.eq_ignore_ascii_case(key));
    let lost: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).filter(|key| !is_wanted(key)).collect();
    lost.iter().for_each(|key| _ = table.remove(key));
    let (present, defaults) = (read(&value_of_table(table)), read(&Value::Table(Vec::new())));
    for (key, value) in entries.iter().filter(|(key, value)| present.entry(key) != value) {
        let read_part = |part: &Value| read(&Value::table([(key, part.clone())])).entry(key).clone();
        match (table.get_mut(key), value) {
            _ if value == defaults.entry(key) => _ = table.remove(key),
            (Some(item), Value::Table(_)) if item.is_table_like() => {
                item.as_table_like_mut().into_iter().for_each(|inner| update(inner, value, &read_part))
            }
            (Some(item), Value::List(items)) if holds_tables(item, items.len()) => {
                let read_entry = |entry: &Value| first(read_part(&Value::List(vec![entry.clone()])));
                entries_of(item).into_iter().zip(items).for_each(|(inner, wanted)| update(inner, wanted, &read_entry));
            }
            (Some(Item::Value(old)), _) => {
                let decor = old.decor().clone();
                *old = toml_of(value, &read_part);
                *old.decor_mut() = decor;
            }
            _ => _ = table.insert(key, Item::Value(toml_of(value, &read_part))),
        }
    }
}

/// Whether the item is a list of `count` tables, which can then be updated one by one.
fn holds_tables(item: &Item, count: usize) -> bool {
    matches!(value_of(item), Value::List(items) if items.len() == count && matches!(items.first(), Some(Value::Table(_))))
}

/// The tables in a list of them, however it is written.
fn entries_of(item: &mut Item) -> Vec<&mut dyn TableLike> {
    match item {
        Item::ArrayOfTables(tables) => tables.iter_mut().map(|table| table as _).collect(),
        Item::Value(toml_edit::Value::Array(items)) => {
            items.iter_mut().filter_map(|item| Some(item.as_inline_table_mut()? as _)).collect()
        }
        _ => Vec::new(),
    }
}

fn first(list: Value) -> Value {
    if let Value::List(items) = list { items.into_iter().next().unwrap_or_default() } else { list }
}

/// The shortest TOML that reads back as `value`: defaults are left out, and a rotation is three angles if those are
/// exact.
fn toml_of(value: &Value, read: Reader) -> toml_edit::Value {
    match value {
        Value::Absent => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => {
            let angles = value.numbers().map(|parts| Value::from(angles_of(glam::DQuat::from_array(parts))));
            if let Some(angles) = angles.filter(|angles| read(angles) == *value) {
                return toml_of(&angles, read);
            }
            let read_entry = |entry: &Value| first(read(&Value::List(vec![entry.clone()])));
            let mut list: Array = items.iter().map(|item| toml_of(item, &read_entry)).collect();
            if items.len() > 1 && matches!(items[0], Value::Table(_)) {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
        Value::Table(_) => {
            let mut table = InlineTable::new();
            update(&mut table, value, read);
            table.into()
        }
    }
}
