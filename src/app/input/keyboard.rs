//! The keys that scenes bind, by their place on the keyboard rather than their letter.

use std::collections::{HashMap, HashSet};

use winit::keyboard::KeyCode;

use super::gamepad::Gamepad;
use super::machine::ActiveMachine;
use crate::scene::{Control, Key, Scene, Value};
use crate::sim::Sim;

#[derive(Default)]
pub struct Keyboard {
    held: HashSet<Key>,
    /// Presses that no step has seen yet, so that a tap between two steps still counts.
    tapped: HashSet<Key>,
    /// What each control was last given. Only changes are passed on, so cues can work a control too.
    given: HashMap<String, f64>,
    /// The machine that the user last chose.
    chosen: Option<String>,
}

impl Keyboard {
    pub fn press(&mut self, code: KeyCode) {
        self.tapped.extend(key_at(code).filter(|&key| self.held.insert(key)));
    }

    pub fn release(&mut self, code: KeyCode) {
        self.held.retain(|&key| key_at(code) != Some(key));
    }

    pub fn release_all(&mut self) {
        self.held.clear();
        self.tapped.clear();
    }

    /// The machine that the keys work.
    pub fn machine<'a>(&self, scene: &'a Scene) -> ActiveMachine<'a> {
        ActiveMachine::new(scene, self.chosen.as_deref())
    }

    /// With `None`, the scene's first machine is active.
    pub fn choose_machine(&mut self, name: Option<String>) {
        self.chosen = name;
    }

    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    /// Whether a key or the gamepad works a control of the active machine.
    pub fn is_working(&self, scene: &Scene, gamepad: &Gamepad) -> bool {
        let is_down = |key: &Key| self.held.contains(key) || self.tapped.contains(key);
        self.machine(scene)
            .controls()
            .any(|control| control.keys.iter().any(is_down) || gamepad.input_of(control) != 0.0)
    }

    pub fn forget_taps(&mut self) {
        self.tapped.clear();
    }

    /// Forgets what the controls were given, since the simulation starts afresh.
    pub fn restart(&mut self) {
        self.given.clear();
        self.tapped.clear();
    }

    /// Takes what the controls were last given from the paths that were set in the run that goes on.
    pub fn resume<'a>(&mut self, set: impl Iterator<Item = (&'a str, &'a Value)>) {
        self.given =
            set.filter_map(|(path, to)| Some((path.strip_suffix(".value")?.to_owned(), to.number()?))).collect();
    }

    /// Sets the controls' inputs for the coming step. The keys and the gamepad add up.
    pub fn apply(&mut self, sim: &mut Sim, gamepad: &mut Gamepad) {
        let is_down =
            |key: Option<&Key>| f64::from(key.is_some_and(|key| self.held.contains(key) || self.tapped.contains(key)));
        let active: Vec<&Control> = self.machine(sim.scene()).controls().collect();
        let is_tapped =
            |control: &Control| control.keys.iter().any(|key| self.tapped.contains(key)) || gamepad.has_tapped(control);
        let switched = active.iter().filter(|control| control.toggle && is_tapped(control));
        let switched: Vec<_> =
            switched.map(|control| (format!("{}.value", control.name), f64::from(control.value <= 0.5))).collect();
        // The keys of a machine that is no longer active count as let go.
        let inputs = sim.scene().controls().filter(|control| !control.toggle).map(|control| {
            let is_active = active.iter().any(|own| std::ptr::eq(*own, control));
            let input = || is_down(control.keys.first()) - is_down(control.keys.get(1)) + gamepad.input_of(control);
            (&control.name, if is_active { input().clamp(-1.0, 1.0) } else { 0.0 })
        });
        let changed = inputs.filter(|(name, input)| self.given.get(*name).unwrap_or(&0.0) != input);
        for (name, input) in changed.map(|(name, input)| (name.clone(), input)).collect::<Vec<_>>() {
            if sim.set(&format!("{name}.value"), input).is_ok() {
                self.given.insert(name, input);
            }
        }
        switched.into_iter().for_each(|(path, input)| _ = sim.set(&path, input));
        self.tapped.clear();
        gamepad.forget_taps();
    }
}

/// winit names a key as a scene does, apart from a prefix: `KeyW`, `Digit1`, `ArrowUp`, `Space`.
fn key_at(code: KeyCode) -> Option<Key> {
    let name = format!("{code:?}");
    Key::from_word(["Key", "Digit", "Arrow"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn keys_are_named_by_their_place() {
        let codes = [KeyCode::KeyW, KeyCode::Digit1, KeyCode::ArrowUp, KeyCode::Space, KeyCode::Enter];
        assert_eq!(codes.map(key_at), [Key::W, Key::Digit1, Key::Up, Key::Space, Key::Enter].map(Some));
        assert_eq!(key_at(KeyCode::F1), None);
    }

    #[test]
    fn each_press_switches_a_toggle_once_however_long_it_repeats() {
        let mut sim = Sim::new(&Scene::parse("[[control]]\nname = 'lamp'\nkeys = ['T']\ntoggle = true").unwrap());
        let mut keyboard = Keyboard::default();
        for wanted in [1.0, 0.0] {
            for _ in 0..2 {
                keyboard.press(KeyCode::KeyT);
                keyboard.apply(&mut sim, &mut Gamepad::default());
            }
            keyboard.release(KeyCode::KeyT);
            keyboard.apply(&mut sim, &mut Gamepad::default());
            assert_eq!(sim.get("lamp.value").unwrap().number(), Some(wanted));
        }
    }

    #[test]
    fn a_tap_between_steps_is_seen_by_exactly_one_step() {
        let mut sim = Sim::new(&Scene::parse("[[control]]\nname = 'go'\nkeys = ['W', 'S']").unwrap());
        let mut keyboard = Keyboard::default();
        keyboard.press(KeyCode::KeyS);
        keyboard.release(KeyCode::KeyS);
        for wanted in [-1.0, 0.0] {
            keyboard.apply(&mut sim, &mut Gamepad::default());
            assert_eq!(sim.get("go.value").unwrap().number(), Some(wanted));
        }
    }
}
