//! Lua scripts: their states, which calls they get, and what becomes of one that fails.

mod budget;
mod call;
mod journal;
mod naming;
mod pattern;
mod values;
mod vm;

use std::sync::Arc;

use indexmap::IndexMap;

use super::rekey::rekey;
use super::triggers::Crossing;
use crate::scene::{Code, Scene, Script, Value};
pub use call::Call;
use call::Reply;
use journal::{Journal, Record};
use naming::Naming;
use vm::Vm;

/// The memory for all of a scene's scripts together, in bytes. Their journals get as much again.
const SHARED_MEMORY: usize = 512 << 20;
/// The most memory that one script gets, in bytes.
const MOST_MEMORY: usize = 32 << 20;

#[derive(Clone, Default)]
pub struct Scripts {
    /// By the script's name.
    running: IndexMap<String, RunningScript>,
    /// The keys of `running`, as a list that can be gone through while scripts remove each other.
    names: Arc<[String]>,
}

#[derive(Clone)]
struct RunningScript {
    script: Script,
    code: Code,
    /// The most that it may use, in bytes.
    memory: usize,
    stage: Stage,
    /// The objects whose trigger events it has asked for, in addition to its owner's.
    listening: Vec<String>,
    /// Its line on screen.
    shown: String,
    journal: Journal,
    vm: Uncloned,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unstarted,
    Running,
    Stopped,
}

/// A Lua state cannot be copied. A clone has none, and makes its own from the journal when it is first called.
#[derive(Default)]
struct Uncloned(Option<Vm>);

impl Clone for Uncloned {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl RunningScript {
    fn hears(&self, crossing: &Crossing) -> bool {
        let mut concerned = crossing.names.iter().chain(&crossing.carrier);
        match &self.script.owner {
            Some(owner) => concerned.any(|name| name == owner || self.listening.contains(name)),
            None => {
                crossing.names[0].starts_with(&self.script.prefix)
                    || concerned.any(|name| self.listening.contains(name))
            }
        }
    }

    fn footprint(&self) -> usize {
        size_of::<Self>() + self.journal.footprint() + self.script.source.as_ref().map_or(0, String::len)
    }

    /// Takes back the Lua state after a call, and journals the call. When an image is taken, the state is dropped and
    /// rebuilt from it, so that the original and its copies are alike even in the layout of their tables.
    fn keep(&mut self, vm: Vm, record: Option<Record>) {
        let is_due = record.is_some_and(|record| {
            self.journal.add(record, self.memory);
            self.journal.wants_image()
        });
        match is_due.then(|| vm.image()).flatten() {
            Some(image) => self.journal = Journal::from_image(image),
            None => self.vm = Uncloned(Some(vm)),
        }
    }

    /// The Lua state. If there is none, as in a clone, it is rebuilt from the journal.
    fn take_vm(&mut self) -> Result<Vm, String> {
        if let Some(vm) = self.vm.0.take() {
            return Ok(vm);
        }
        let vm = Vm::new(&self.script, &self.code, self.memory, self.journal.image())?;
        for Record { call, replies } in self.journal.records().ok_or("it has run too long to be copied")? {
            let mut replies = replies.iter().cloned();
            vm.run(call, &mut |_, _| replies.next().unwrap_or(Ok(Value::Absent)))?;
        }
        Ok(vm)
    }
}

/// The syntax error of each of a scene's scripts that has one, as `FILE:LINE: cause`.
pub fn syntax_errors(scene: &Scene) -> Vec<String> {
    scene.scripts().filter_map(|script| Vm::new(script, &scene.code_of(script), MOST_MEMORY, None).err()).collect()
}

/// A call that has the script's Lua state on loan, so that the script can change the scene, itself included.
pub struct PendingCall {
    vm: Result<Vm, String>,
    call: Call,
    naming: Naming,
}

/// The Lua state after a call that succeeded, with the call's record if any of the script's own code ran.
pub struct FinishedCall(Vm, Option<Record>);

impl PendingCall {
    /// `answer` replies to each request that the script makes. An error is the message, with its file and line.
    pub fn run(self, mut answer: impl FnMut(&str, &[Value]) -> Reply) -> Result<FinishedCall, String> {
        let (vm, call, mut replies) = (self.vm?, self.call, Vec::new());
        if matches!(call, Call::Step(_)) && !vm.has_step_handler() {
            return Ok(FinishedCall(vm, None));
        }
        let was_handled = vm.run(&call, &mut |request, arguments| {
            replies.push_mut(self.naming.ask(request, arguments, &mut answer)).clone()
        })?;
        Ok(FinishedCall(vm, was_handled.then(|| Record { call, replies: replies.into() })))
    }
}

impl Scripts {
    /// Adds a script, or takes its changed keys. Any change restarts it, except one to its name or its text's location.
    pub fn update(&mut self, script: &Script, scene: &Scene) {
        let code = scene.code_of(script);
        let behaviour = |script: &Script, code: &Code| {
            (script.enabled, script.owner.clone(), script.prefix.clone(), script.seed, code.text.clone())
        };
        if let Some(old) = self
            .running
            .get_mut(&script.name)
            .filter(|old| behaviour(&old.script, &old.code) == behaviour(script, &code))
        {
            old.vm.0.iter_mut().for_each(|vm| vm.relocate(&code));
            old.code = code;
            return;
        }
        let running = RunningScript {
            script: script.clone(),
            code,
            memory: (SHARED_MEMORY / scene.code.count().max(1)).min(MOST_MEMORY),
            stage: if script.enabled { Stage::Unstarted } else { Stage::Stopped },
            listening: Vec::new(),
            shown: String::new(),
            journal: Journal::default(),
            vm: Uncloned::default(),
        };
        if self.running.insert(script.name.clone(), running).is_none() {
            self.list_names();
        }
    }

    pub fn remove(&mut self, name: &str) {
        if self.running.shift_remove(name).is_some() {
            self.list_names();
        }
    }

    /// `scene` already has the new name. A script whose text or owner has changed with it is restarted.
    pub fn rename(&mut self, old: &str, new: &str, scene: &Scene) {
        rekey(&mut self.running, old, new);
        self.list_names();
        scene.scripts().for_each(|script| self.update(script, scene));
    }

    fn list_names(&mut self) {
        self.names = self.running.keys().cloned().collect();
    }

    pub fn names(&self) -> Arc<[String]> {
        self.names.clone()
    }

    /// The names of the scripts that are to be told of an entry or exit.
    pub fn listeners_to(&self, crossing: &Crossing) -> Vec<String> {
        self.running.iter().filter(|(_, script)| script.hears(crossing)).map(|(name, _)| name.clone()).collect()
    }

    /// `None` if the script does not take this call: `Begin` is for a new script, and the others for a running one.
    pub fn start_call(&mut self, name: &str, call: Call) -> Option<PendingCall> {
        let stage = if matches!(call, Call::Begin) { Stage::Unstarted } else { Stage::Running };
        let running = self.running.get_mut(name).filter(|running| running.stage == stage)?;
        running.stage = Stage::Running;
        let naming = Naming::of(&running.script);
        Some(PendingCall { vm: running.take_vm(), call: naming.in_own_names(call), naming })
    }

    /// Takes back the Lua state or, if the call failed, stops the script and passes the error on.
    pub fn finish_call(&mut self, name: &str, outcome: Result<FinishedCall, String>) -> Result<(), String> {
        // The call may have removed the script, or restarted it.
        let Some(running) = self.running.get_mut(name).filter(|running| running.stage == Stage::Running) else {
            return outcome.map(drop);
        };
        if outcome.is_err() {
            (running.stage, running.journal) = (Stage::Stopped, Journal::default());
        }
        outcome.map(|FinishedCall(vm, record)| running.keep(vm, record))
    }

    /// Sets a script's line on screen.
    pub fn show(&mut self, script: &str, line: String) {
        if let Some(running) = self.running.get_mut(script) {
            running.shown = line;
        }
    }

    /// Has a script told of the trigger events of `object` too.
    pub fn listen(&mut self, script: &str, object: &String) {
        if let Some(running) = self.running.get_mut(script).filter(|running| !running.listening.contains(object)) {
            running.listening.push(object.clone());
        }
    }

    pub fn shown_lines(&self) -> impl Iterator<Item = &str> {
        self.running.values().map(|script| script.shown.as_str()).filter(|line| !line.is_empty())
    }

    /// The bytes that a clone may not share with the original.
    pub fn footprint(&self) -> usize {
        self.running.values().map(RunningScript::footprint).sum()
    }
}
