//! Lua scripts: when they are called, and what becomes of one that fails.

mod calls;
mod journal;
mod machine;
mod pattern;
mod values;

use super::event::Crossing;
use super::{Happening, Sim};
use crate::scene::{Code, Scene, Script, Value};
use journal::{Journal, Record};
use machine::{Call, Machine};

/// Bytes for all of a scene's scripts together, and the most that one gets. Their journals get as much again.
const SHARED_MEMORY: usize = 512 << 20;
const MOST_MEMORY: usize = 32 << 20;
/// Handlers that remove things cause further exits. Those after this many rounds are heard in the next step.
const MAX_ROUNDS: usize = 4;

#[derive(Clone)]
pub struct RunningScript {
    script: Script,
    code: Code,
    memory: usize,
    stage: Stage,
    /// The objects whose trigger events it has asked for, beside its owner's.
    listening: Vec<String>,
    /// Its line on screen.
    shown: String,
    journal: Journal,
    machine: Uncloned,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Unstarted,
    Running,
    Stopped,
}

/// A Lua state cannot be copied. A clone has none, and makes its own from the journal when it is first called.
#[derive(Default)]
struct Uncloned(Option<Machine>);

impl Clone for Uncloned {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl RunningScript {
    fn hears(&self, crossing: &Crossing) -> bool {
        let mut concerned = crossing.names.iter().chain(&crossing.carrier);
        self.script
            .owner
            .as_ref()
            .is_none_or(|owner| concerned.any(|name| name == owner || self.listening.contains(name)))
    }

    pub fn footprint(&self) -> usize {
        size_of::<Self>() + self.journal.footprint() + self.script.source.as_ref().map_or(0, String::len)
    }

    /// After an image is taken, the original is made anew from it too, so that it and its copies are alike in all.
    fn keep(&mut self, machine: Machine, record: Option<Record>) {
        let is_due = record.is_some_and(|record| {
            self.journal.add(record, self.memory);
            self.journal.wants_image()
        });
        match is_due.then(|| machine.image()).flatten() {
            Some(image) => self.journal = Journal::from_image(image),
            None => self.machine = Uncloned(Some(machine)),
        }
    }

    fn take_machine(&mut self) -> Result<Machine, String> {
        if let Some(machine) = self.machine.0.take() {
            return Ok(machine);
        }
        let machine = Machine::new(&self.script, &self.code, self.memory, self.journal.image.as_deref())?;
        for Record { call, replies } in self.journal.records().ok_or("it has run too long to be copied")? {
            let mut replies = replies.iter().cloned();
            machine.run(call, &mut |_, _| replies.next().unwrap_or(Ok(Value::Absent)))?;
        }
        Ok(machine)
    }
}

/// What keeps each of a scene's scripts from compiling, as `FILE:LINE: cause`.
pub fn syntax_errors(scene: &Scene) -> Vec<String> {
    scene.scripts().filter_map(|script| Machine::new(script, &scene.code_of(script), MOST_MEMORY, None).err()).collect()
}

impl Sim {
    /// Any change but to its name or where its text stands starts the script afresh.
    pub(super) fn realize_script(&mut self, script: &Script) {
        let code = self.live.code_of(script);
        let essence =
            |script: &Script, code: &Code| (script.enabled, script.owner.clone(), script.seed, code.text.clone());
        if let Some(old) =
            self.scripts.get_mut(&script.name).filter(|old| essence(&old.script, &old.code) == essence(script, &code))
        {
            old.machine.0.iter_mut().for_each(|machine| machine.code.clone_from(&code));
            old.code = code;
            return;
        }
        let running = RunningScript {
            script: script.clone(),
            code,
            memory: (SHARED_MEMORY / self.live.code.len().max(1)).min(MOST_MEMORY),
            stage: if script.enabled { Stage::Unstarted } else { Stage::Stopped },
            listening: Vec::new(),
            shown: String::new(),
            journal: Journal::default(),
            machine: Uncloned::default(),
        };
        self.scripts.insert(script.name.clone(), running);
    }

    pub(super) fn step_scripts(&mut self) {
        let names: Vec<String> = self.scripts.keys().cloned().collect();
        names.iter().for_each(|name| self.call_script(name, Stage::Unstarted, Call::Begin));
        names.iter().for_each(|name| self.call_script(name, Stage::Running, Call::Step(self.step_time())));
    }

    pub(super) fn tell_scripts_of_crossings(&mut self) {
        for _ in 0..MAX_ROUNDS {
            for crossing in std::mem::take(&mut self.crossings) {
                let hearers = self.scripts.iter().filter(|(_, script)| script.hears(&crossing));
                for name in hearers.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
                    self.call_script(&name, Stage::Running, Call::Trigger(Box::new(crossing.clone())));
                }
            }
        }
    }

    /// The lines that scripts have put on screen.
    pub(crate) fn shown_lines(&self) -> impl Iterator<Item = &str> {
        self.scripts.values().map(|script| script.shown.as_str()).filter(|line| !line.is_empty())
    }

    /// Calls the script if it is at `stage`.
    fn call_script(&mut self, name: &str, stage: Stage, call: Call) {
        let Some(running) = self.scripts.get_mut(name).filter(|running| running.stage == stage) else { return };
        running.stage = Stage::Running;
        let mut copies = Vec::new();
        let outcome = running.take_machine().and_then(|machine| {
            let mut replies = Vec::new();
            let was_handled = machine.run(&call, &mut |request, arguments| {
                let reply = self.answer_script(name, request, arguments).map_err(|error| error.to_string());
                if let ("spawn", Ok(Value::Text(copy))) = (request, &reply) {
                    copies.push(copy.clone());
                }
                replies.push_mut(reply).clone()
            })?;
            Ok((machine, was_handled.then(|| Record { call, replies: replies.into() })))
        });
        // The call may have removed the script, or restarted it.
        let running = self.scripts.get_mut(name).filter(|running| running.stage == Stage::Running);
        match (outcome, running) {
            (Ok((machine, record)), Some(running)) => {
                running.keep(machine, record);
            }
            (Ok(_), None) => {}
            (Err(text), running) => {
                running
                    .into_iter()
                    .for_each(|running| (running.stage, running.journal) = (Stage::Stopped, Journal::default()));
                self.note(Happening::ScriptError { name: name.to_owned(), text });
                // A runaway loop would otherwise leave thousands of bodies in one place.
                copies.iter().rev().for_each(|copy| _ = self.remove(copy));
            }
        }
    }
}
