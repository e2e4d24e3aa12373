//! One script's Lua state, with its budgets. The Lua files in `PRELUDE` make the world that it sees.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mlua::chunk::ChunkMode;
use mlua::{Function, HookTriggers, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Table, Variadic, VmState};

use super::{journal, pattern, values};
use crate::scene::{Code, Script, Value, shortened};
use crate::sim::event::Crossing;

/// A call may take this many instructions, which are counted this many at a time.
const INSTRUCTIONS: u64 = 10_000_000;
const HOOK_INTERVAL: u32 = 200;
/// One instruction can copy megabytes, so there is a bound on time too. No sensible script comes near it.
const LONGEST_CALL: Duration = Duration::from_secs(5);
/// A request to the scene counts as this many instructions, and this many more for each byte that goes either way.
const REQUEST_COST: u64 = 200;
const BYTE_COST: u64 = 4;
/// Making a coroutine counts as this many instructions, which is what the hook misses of it on average.
const COROUTINE_COST: u64 = HOOK_INTERVAL as u64 / 2;
/// The steps of matching a pattern that count as one instruction.
const MATCH_STEPS: u64 = 8;
/// The script's name for itself in Lua's messages.
const CHUNK: &str = "<script>";

const PRELUDE: [(&str, &str); 4] = [
    ("=metatables", include_str!("metatables.lua")),
    ("=sandbox", include_str!("sandbox.lua")),
    ("=order", include_str!("order.lua")),
    ("=api", include_str!("api.lua")),
];

#[derive(Clone)]
pub enum Call {
    /// Runs the script's text, and then `on_begin_play`.
    Begin,
    Step(f64),
    Trigger(Box<Crossing>),
}

pub type Reply = Result<Value, String>;

struct Budget {
    instructions: u64,
    started: Instant,
    /// Set once a budget is passed. From then on nothing in Lua can catch the error.
    passed: Option<String>,
    /// The line of the script that was running then.
    line: Option<usize>,
}

#[derive(Clone)]
struct SharedBudget(Arc<Mutex<Budget>>);

impl Budget {
    fn new() -> Self {
        Self { instructions: 0, started: Instant::now(), passed: None, line: None }
    }
}

impl SharedBudget {
    fn lock(&self) -> MutexGuard<'_, Budget> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn spend(&self, lua: &Lua, instructions: u64) -> mlua::Result<()> {
        let mut budget = self.lock();
        budget.instructions += instructions;
        if budget.instructions > INSTRUCTIONS {
            budget
                .passed
                .get_or_insert(format!("one call took more than {} million instructions", INSTRUCTIONS / 1_000_000));
        } else if budget.started.elapsed() > LONGEST_CALL {
            budget.passed.get_or_insert(format!("one call took more than {} s", LONGEST_CALL.as_secs()));
        }
        let Some(cause) = budget.passed.clone() else { return Ok(()) };
        let own_line = |frame: &mlua::debug::Debug| {
            frame.current_line().filter(|_| frame.source().short_src.as_deref() == Some(CHUNK))
        };
        budget.line =
            budget.line.or_else(|| (0..).map_while(|level| lua.inspect_stack(level, own_line)).flatten().next());
        Err(mlua::Error::runtime(cause))
    }
}

pub struct Machine {
    lua: Lua,
    /// What Rust and the prelude share, out of the script's reach.
    kernel: Table,
    /// Writes the script's variables as an image.
    save: Function,
    budget: SharedBudget,
    /// For the file and line in messages.
    pub code: Code,
    memory: usize,
}

impl Machine {
    /// Compiles the script and runs none of it, or takes up where an `image` left off. `memory` is in bytes.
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
        // SAFETY: `image.lua` takes the library out of reach before any script runs, and loads only code that it dumped.
        let lua = unsafe { Lua::unsafe_new_with(libraries | StdLib::DEBUG, LuaOptions::default()) };
        let blanks = lua.create_table().and_then(|kernel| Ok((kernel, lua.create_function(|_, ()| Ok(()))?)));
        let (kernel, save) = blanks.map_err(|error| error.to_string())?;
        let budget = SharedBudget(Arc::new(Mutex::new(Budget::new())));
        let mut machine = Self { lua, kernel, save, budget, code: code.clone(), memory };
        machine.save = machine.furnish(script, image).map_err(|error| machine.describe(&error))?;
        Ok(machine)
    }

    /// Returns the function that writes an image.
    fn furnish(&self, script: &Script, image: Option<&[u8]>) -> mlua::Result<Function> {
        let Self { lua, kernel, .. } = self;
        kernel.set("name", script.name.as_str())?;
        kernel.set("owner", script.owner.as_deref().unwrap_or("world"))?;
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
            let mut budget = budget.lock();
            if is_out_of_memory {
                budget.passed.get_or_insert(cause.clone());
            }
            Ok(budget.passed.is_none())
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

    /// All the script's variables, if they are few enough and none is a coroutine or a native iterator.
    pub fn image(&self) -> Option<Arc<[u8]>> {
        *self.budget.lock() = Budget::new();
        self.kernel.set("request", mlua::Nil).and(self.lua.set_memory_limit(4 * self.memory)).ok()?;
        let image = self.save.call::<Option<LuaString>>(()).ok().flatten().map(|image| Arc::from(&*image.as_bytes()));
        self.lua.gc_collect().and(self.lua.set_memory_limit(self.memory)).ok().and(image)
    }

    /// `scene` answers the script's requests. Returns whether any of the script's own code ran.
    pub fn run(&self, call: &Call, scene: &mut dyn FnMut(&str, &[Value]) -> Reply) -> Result<bool, String> {
        *self.budget.lock() = Budget::new();
        let outcome = self.lua.scope(|scope| {
            let request = |lua: &Lua, (name, arguments): (String, Variadic<mlua::Value>)| {
                let arguments = values::from_lua(&arguments);
                let mut bytes = arguments.iter().flatten().map(journal::size).sum::<usize>();
                let reply = arguments.and_then(|arguments| scene(&name, &arguments));
                bytes += reply.as_ref().map_or_else(String::len, journal::size);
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
        let cause =
            self.budget.lock().passed.clone().unwrap_or(unplaced.map_or(message, |(_, cause)| cause).to_owned());
        let line =
            self.code.first_line.saturating_add(self.budget.lock().line.or(named_line).unwrap_or(1).saturating_sub(1));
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

/// The line, from 0, of a `<close>`, or of what a comment could hide as one.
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
