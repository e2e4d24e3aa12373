//! Converts between Lua's values and a scene's.

use mlua::{Lua, Table, Value as LuaValue};

use crate::scene::Value;

/// A table may hold itself, so reading one stops at this depth and after this many bytes.
const MAX_DEPTH: usize = 8;
const MAX_BYTES: usize = 1 << 18;

/// Lists get the metatable `list`.
pub fn to_lua(lua: &Lua, value: &Value, list: &Table) -> mlua::Result<LuaValue> {
    Ok(match value {
        Value::Absent => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(*flag),
        Value::Number(number) => LuaValue::Number(*number),
        Value::Text(text) => LuaValue::String(lua.create_string(text)?),
        Value::List(items) => {
            let table = lua.create_table()?;
            items.iter().try_for_each(|item| table.raw_push(to_lua(lua, item, list)?))?;
            table.set_metatable(Some(list.clone()))?;
            LuaValue::Table(table)
        }
        Value::Table(entries) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, value)| table.raw_set(key.as_str(), to_lua(lua, value, list)?))?;
            LuaValue::Table(table)
        }
    })
}

pub fn from_lua(values: &[LuaValue]) -> Result<Vec<Value>, String> {
    let mut room = MAX_BYTES;
    values.iter().map(|value| read(value, MAX_DEPTH, &mut room)).collect()
}

fn read(value: &LuaValue, depth_left: usize, room: &mut usize) -> Result<Value, String> {
    let bytes = size_of::<Value>() + value.as_string().map_or(0, |text| text.as_bytes().len());
    *room = room.checked_sub(bytes).filter(|_| depth_left > 0).ok_or("this value is too large or too deeply nested")?;
    match value {
        LuaValue::Nil => Ok(Value::Absent),
        LuaValue::Boolean(flag) => Ok(Value::Bool(*flag)),
        LuaValue::Integer(number) => Ok(Value::Number(*number as f64)),
        LuaValue::Number(number) => Ok(Value::Number(*number)),
        LuaValue::String(text) => Ok(Value::Text(text.to_string_lossy())),
        LuaValue::Table(table) => read_table(table, depth_left - 1, room),
        other => Err(format!("a {} cannot be passed to the scene", other.type_name())),
    }
}

/// A Lua sequence becomes a list, and so does `{ x = …, y = …, z = … }`.
fn read_table(table: &Table, depth_left: usize, room: &mut usize) -> Result<Value, String> {
    let mut entries = Vec::new();
    for pair in table.pairs::<LuaValue, LuaValue>() {
        let (key, value) = pair.map_err(|error| error.to_string())?;
        entries.push((read(&key, 1, room)?, read(&value, depth_left, room)?));
    }
    if entries.iter().all(|(key, _)| key.number().is_some()) {
        entries.sort_by(|a, b| a.0.number().partial_cmp(&b.0.number()).unwrap_or(std::cmp::Ordering::Equal));
        return Ok(Value::List(entries.into_iter().map(|(_, value)| value).collect()));
    }
    let named = entries.into_iter().map(|(key, value)| match key {
        Value::Text(key) => Ok((key, value)),
        _ => Err("a table must be a list, or have names for all its keys"),
    });
    let mut entries = named.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    let is_vector = entries.iter().map(|(key, _)| key).eq(["x", "y", "z"]) && entries[0].1.number().is_some();
    Ok(if is_vector {
        Value::List(entries.into_iter().map(|(_, value)| value).collect())
    } else {
        Value::Table(entries)
    })
}
