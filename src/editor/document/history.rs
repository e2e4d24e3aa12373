//! The undo and redo stacks. Clones of a scene share most of their memory, so each step is a whole scene.

use crate::scene::Scene;

const MAX_UNDO_STEPS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// A scene to go to, with the name of the edit that lies between it and the present one.
struct Step {
    label: String,
    scene: Scene,
}

#[derive(Default)]
pub struct UndoHistory {
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// Whether the latest edit is a *gesture* that is still going on, such as a drag.
    is_in_gesture: bool,
}

impl UndoHistory {
    /// Records an edit of the scene `before`. It merges with the last one if that has its label and has not ended.
    pub fn record(&mut self, label: &str, before: Scene) {
        if !(self.is_in_gesture && self.label(Direction::Undo) == Some(label)) {
            self.undo.push(Step { label: label.to_owned(), scene: before });
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO_STEPS));
        }
        self.redo.clear();
        self.is_in_gesture = true;
    }

    pub fn end_gesture(&mut self) {
        self.is_in_gesture = false;
    }

    /// Forgets the gesture that is going on, if one is, and returns the scene from before it.
    pub fn cancel_gesture(&mut self) -> Option<Scene> {
        let was_in_gesture = std::mem::take(&mut self.is_in_gesture);
        self.undo.pop_if(|_| was_in_gesture).map(|step| step.scene)
    }

    /// The name of the edit that a step in this direction would undo or redo.
    pub fn label(&self, direction: Direction) -> Option<&str> {
        let steps = if direction == Direction::Undo { &self.undo } else { &self.redo };
        steps.last().map(|step| step.label.as_str())
    }

    /// Takes one step away from the `present` scene, and returns the scene that it leads to.
    pub fn step(&mut self, direction: Direction, present: &Scene) -> Option<Scene> {
        self.end_gesture();
        let (from, to) = match direction {
            Direction::Undo => (&mut self.undo, &mut self.redo),
            Direction::Redo => (&mut self.redo, &mut self.undo),
        };
        let Step { label, scene } = from.pop()?;
        to.push(Step { label, scene: present.clone() });
        Some(scene)
    }
}
