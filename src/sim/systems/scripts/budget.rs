//! The limits on one call into a script.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mlua::Lua;

/// The most Lua instructions in one call.
pub const INSTRUCTIONS: u64 = 10_000_000;
/// One instruction can copy megabytes, so there is a bound on time too. No sensible script comes near it.
const LONGEST_CALL: Duration = Duration::from_secs(5);
/// The script's name for itself in Lua's messages.
pub const CHUNK: &str = "<script>";

/// What the present call has spent. Its clones, which the hook and the native functions hold, share one account.
#[derive(Clone)]
pub struct Budget(Arc<Mutex<Account>>);

struct Account {
    instructions: u64,
    started: Instant,
    /// The message for the first limit that was passed. From then on nothing in Lua can catch the error.
    passed: Option<String>,
    /// The line of the script that was running then.
    line: Option<usize>,
}

impl Account {
    fn new() -> Self {
        Self { instructions: 0, started: Instant::now(), passed: None, line: None }
    }
}

impl Budget {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Account::new())))
    }

    /// Starts a new call.
    pub fn reset(&self) {
        *self.lock() = Account::new();
    }

    /// Counts instructions, and fails if any limit has been passed.
    pub fn spend(&self, lua: &Lua, instructions: u64) -> mlua::Result<()> {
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

    /// Ends the call for a limit that is kept elsewhere, such as that on memory.
    pub fn exhaust(&self, cause: &str) {
        self.lock().passed.get_or_insert_with(|| cause.to_owned());
    }

    /// The message for the limit that was passed, if any was.
    pub fn failure(&self) -> Option<String> {
        self.lock().passed.clone()
    }

    /// The line of the script, from 1, on which a limit was passed.
    pub fn failed_line(&self) -> Option<usize> {
        self.lock().line
    }

    fn lock(&self) -> MutexGuard<'_, Account> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
