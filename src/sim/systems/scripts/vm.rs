//! One script's Lua state. The Lua files in `PRELUDE` build the environment that the script sees.

use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{Function, HookTriggers, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Variadic, VmState};

use super::budget::{Budget, CHUNK, INSTRUCTIONS};
use super::call::{Call, Reply, size};
use super::{pattern, values};
use crate::scene::{Code, Script, Value, shortened};
use crate::sim::systems::triggers::Crossing;

/// The hook counts instructions this many at a time.
const HOOK_INTERVAL: u32 = 200;
/// A request to the scene counts as this many instructions, and this many more for each byte that goes either way.
const REQUEST_COST: u64 = 200;
const BYTE_COST: u64 = 4;
/// Making a coroutine counts as this many instructions, which is what the hook misses of it on average.
const COROUTINE_COST: u64 = HOOK_INTERVAL as u64 / 2;
/// The steps of matching a pattern that count as one instruction.
const MATCH_STEPS: u64 = 8;

const PRELUDE: [(&str, &str); 4] = [
    ("=metatables", include_str!("metatables.lua")),
    ("=sandbox", include_str!("sandbox.lua")),
    ("=order", include_str!("order.lua")),
    ("=api", include_str!("api.lua")),
];

pub struct Vm {
    lua: Lua,
    /// The table that Rust and the prelude share, out of the script's reach.
    kernel: Table,
    /// Writes the script's variables as an image.
    save: Function,
    budget: Budget,
    /// For the file and line in messages.
    code: Code,
    /// The most memory that the script may use, in bytes.
    memory: usize,
}

impl Vm {
    /// Compiles the script without running it or, given an `image`, restores it from that. `memory` is in bytes.
    pub fn new(script: &Script, code: &Code, memory: usize, image: Option<&[u8]>) -> Result<Self, String> {
        if let Some(line) = find_closing_variable(&code.text) {
            return Err(format!(
                "{}:{}: <close> is not available, since no budget could stop what it runs",
                code.file,
                code.first_line + line
            ));
        }
        let libraries = StdLib::COROUTINE | StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::UTF8;
        #[expect(
            unsafe_code,
            reason = "only the debug library reaches a closure's variables, which a rewind must copy"
        )]
        // SAFETY: `image.lua` takes the library out of reach before any script runs, and loads only code that it
        // dumped.
        let lua = unsafe { Lua::unsafe_new_with(libraries | StdLib::DEBUG, LuaOptions::default()) };
        let blanks = lua.create_table().and_then(|kernel| Ok((kernel, lua.create_function(|_, ()| Ok(()))?)));
        let (kernel, save) = blanks.map_err(|error| error.to_string())?;
        let budget = Budget::new();
        let mut vm = Self { lua, kernel, save, budget, code: code.clone(), memory };
        vm.save = vm.set_up(script, image).map_err(|error| vm.describe(&error))?;
        Ok(vm)
    }

    /// Tells it where its unchanged text now stands, for the file and line in messages.
    pub fn relocate(&mut self, code: &Code) {
        self.code.clone_from(code);
    }

    /// Whether the script has a global `on_step` at present.
    pub fn has_step_handler(&self) -> bool {
        !matches!(self.lua.globals().raw_get("on_step"), Ok(mlua::Nil))
    }

    /// Installs the native functions, the prelude and the limits. Returns the function that writes an image.
    fn set_up(&self, script: &Script, image: Option<&[u8]>) -> mlua::Result<Function> {
        let Self { lua, kernel, .. } = self;
        kernel.set("name", script.own_name(&script.name))?;
        kernel.set("owner", script.own_name(script.owner.as_deref().unwrap_or("world")))?;
        kernel.set("seed", script.seed as i64)?;
        kernel
            .set("code_of", lua.create_function(|lua, function: Function| lua.create_string(function.dump(true)))?)?;
        let budget = self.budget.clone();
        let pay_for_match =
            move |lua: &Lua, (text, pattern, start, all, is_plain): (LuaString, LuaString, i64, bool, bool)| {
                let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
                let start = if start < 0 {
                    text.len().saturating_sub(start.unsigned_abs() as usize)
                } else {
                    (start as usize).saturating_sub(1)
                };
                let steps = match is_plain {
                    true => text.len() as u64 * (pattern.len() as u64 / 64) + text.len() as u64 / 64,
                    false => pattern::steps(&text, &pattern, start, all, MATCH_STEPS * (INSTRUCTIONS + 1)),
                };
                budget.spend(lua, steps / MATCH_STEPS)
            };
        kernel.set("pay_for_match", lua.create_function(pay_for_match)?)?;
        let budget = self.budget.clone();
        kernel.set("pay_for_coroutine", lua.create_function(move |lua, ()| budget.spend(lua, COROUTINE_COST))?)?;
        let (budget, cause) = (self.budget.clone(), self.out_of_memory());
        let may_catch = move |_: &Lua, is_out_of_memory: bool| {
            if is_out_of_memory {
                budget.exhaust(&cause);
            }
            Ok(budget.failure().is_none())
        };
        kernel.set("may_catch", lua.create_function(may_catch)?)?;
        let (save, restore): (Function, Function) =
            lua.load(include_str!("image.lua")).set_name("=image").call(kernel)?;
        match image {
            Some(image) => restore.call::<()>(lua.create_string(image)?)?,
            None => PRELUDE.iter().try_for_each(|&(name, text)| lua.load(text).set_name(name).call::<()>(kernel))?,
        }
        let budget = self.budget.clone();
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(HOOK_INTERVAL), move |lua, _| {
            budget.spend(lua, HOOK_INTERVAL.into()).map(|()| VmState::Continue)
        })?;
        lua.set_memory_limit(self.memory)?;
        if image.is_none() {
            let chunk = lua.load(&*self.code.text).set_name(format!("={CHUNK}")).set_mode(ChunkMode::Text);
            kernel.set("main", chunk.into_function()?)?;
        }
        Ok(save)
    }

    /// All the script's variables as bytes, if they are few enough and none is a coroutine or a native iterator.
    pub fn image(&self) -> Option<Arc<[u8]>> {
        self.budget.reset();
        self.kernel.set("request", mlua::Nil).and(self.lua.set_memory_limit(4 * self.memory)).ok()?;
        let image = self.save.call::<Option<LuaString>>(()).ok().flatten().map(|image| Arc::from(&*image.as_bytes()));
        self.lua.gc_collect().and(self.lua.set_memory_limit(self.memory)).ok().and(image)
    }

    /// `scene` answers the script's requests. Returns whether any of the script's own code ran.
    pub fn run(&self, call: &Call, scene: &mut dyn FnMut(&str, &[Value]) -> Reply) -> Result<bool, String> {
        self.budget.reset();
        let outcome = self.lua.scope(|scope| {
            let request = |lua: &Lua, (name, arguments): (String, Variadic<mlua::Value>)| {
                let arguments = values::from_lua(&arguments);
                let mut bytes = arguments.iter().flatten().map(size).sum::<usize>();
                let reply = arguments.and_then(|arguments| scene(&name, &arguments));
                bytes += reply.as_ref().map_or_else(String::len, size);
                self.budget.spend(lua, REQUEST_COST + BYTE_COST * bytes as u64)?;
                match reply {
                    Ok(value) => (true, values::to_lua(lua, &value, &self.kernel.get("list")?)?).into_lua_multi(lua),
                    Err(cause) => (false, cause).into_lua_multi(lua),
                }
            };
            self.kernel.set("request", scope.create_function_mut(request)?)?;
            self.dispatch(call)
        });
        let outcome = outcome.and_then(|was_handled| self.budget.spend(&self.lua, 0).map(|()| was_handled));
        outcome.map_err(|error| self.describe(&error))
    }

    fn dispatch(&self, call: &Call) -> mlua::Result<bool> {
        let handler = |name: &str| self.kernel.get::<Function>(name);
        match call {
            Call::Begin => handler("begin")?.call(()),
            Call::Step(duration) => handler("step")?.call(*duration),
            Call::Trigger(crossing) => {
                let Crossing { names: [trigger, body], shapes: [own, other], carrier, is_entry } = (**crossing).clone();
                handler("trigger")?.call((trigger, own.0, own.1, body, other.0, other.1, carrier, is_entry))
            }
        }
    }

    fn out_of_memory(&self) -> String {
        format!("the script needs more than {} MB of memory", self.memory >> 20)
    }

    /// `FILE:LINE: cause`, at the innermost line of the script's own that the message or its traceback names.
    fn describe(&self, error: &mlua::Error) -> String {
        let whole = match error {
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => message.clone(),
            mlua::Error::MemoryError(_) => self.out_of_memory(),
            other => other.to_string(),
        };
        let named_line = whole.split(CHUNK).skip(1).find_map(|rest| rest.split(':').nth(1)?.parse::<usize>().ok());
        let message = whole.split("\nstack traceback:").next().unwrap_or_default();
        let raised = type_before_address(message).map(|kind| format!("the script raised a {kind} as its error"));
        let message = raised.as_deref().unwrap_or(message);
        let places = [CHUNK, "metatables", "sandbox", "order", "api"];
        let unplaced = places.iter().find_map(|place| message.strip_prefix(place)?.strip_prefix(':')?.split_once(": "));
        let cause = self.budget.failure().unwrap_or(unplaced.map_or(message, |(_, cause)| cause).to_owned());
        let line = self
            .code
            .first_line
            .saturating_add(self.budget.failed_line().or(named_line).unwrap_or(1).saturating_sub(1));
        format!("{}:{line}: {}", self.code.file, shortened(&cause, 400))
    }
}

/// If `message` is how Lua prints a table, function or coroutine, its type. The address differs from run to run.
///
/// C's `%p` is `0x55d0c8a2b6f0` on Linux and macOS, and `000001D4A3C2B6F0` with MSVC.
fn type_before_address(message: &str) -> Option<&'static str> {
    let (name, address) = message.rsplit_once(": ")?;
    let digits = address.strip_prefix("0x").unwrap_or(address);
    let is_long = if digits == address { digits.len() == 2 * size_of::<usize>() } else { digits.len() > 8 };
    match name {
        _ if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => None,
        "function" => Some("function"),
        "thread" => Some("coroutine"),
        // A metatable's `__name` takes the place of the type.
        _ => (name == "table" || is_long && !name.starts_with(CHUNK)).then_some("table"),
    }
}

/// The line, from 0, of the first `<close>` attribute. A comment inside the brackets counts too, as it could hide one.
fn find_closing_variable(text: &str) -> Option<usize> {
    let is_attribute = |rest: &str| {
        rest.starts_with("--")
            || rest
                .strip_prefix("close")
                .map(str::trim_start)
                .is_some_and(|rest| rest.starts_with('>') || rest.starts_with("--"))
    };
    text.find("close")?;
    let (place, _) = text.match_indices('<').find(|&(place, _)| is_attribute(text[place + 1..].trim_start()))?;
    Some(text[..place].matches('\n').count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_recognised_as_each_c_library_prints_it() {
        let msvc = format!("{:01$X}", 0xA3C2_B6F0_usize, 2 * size_of::<usize>());
        for address in ["0x55d0c8a2b6f0", "0x600003a1c040", &msvc] {
            for (name, kind) in
                [("table", "table"), ("Crate", "table"), ("function", "function"), ("thread", "coroutine")]
            {
                assert_eq!(type_before_address(&format!("{name}: {address}")), Some(kind));
            }
        }
        for own in ["table: too small", "mass: 12", "mask: 0xff00", "<script>:3: id: 0x55d0c8a2b6f0", "table: "] {
            assert_eq!(type_before_address(own), None, "{own}");
        }
    }
}
