//! The commands of the Edit menu.

use super::machine::machine_of;
use super::{Editor, Notice, arrange, drag, keep};
use crate::scene::Scene;
use crate::sim::Sim;

/// What can be done to the selection or the document in one go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Undo,
    Redo,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    SelectMachine,
    KeepPose,
    Cancel,
}

impl Editor {
    /// Whether the action would do anything.
    pub fn can(&self, action: Action) -> bool {
        match action {
            Action::Undo => self.document.undo_label().is_some(),
            Action::Redo => self.document.redo_label().is_some(),
            Action::Paste => !self.clipboard.objects.is_empty(),
            Action::Copy | Action::Duplicate | Action::Delete | Action::SelectMachine => !self.selection.is_empty(),
            Action::SelectAll | Action::KeepPose | Action::Cancel => true,
        }
    }

    pub fn run(&mut self, action: Action, sim: &mut Sim) {
        if action == Action::Cancel || self.drag.is_some() {
            return self.cancel(sim);
        }
        self.document.end_gesture();
        match action {
            _ if !self.can(action) => {}
            Action::Undo | Action::Redo => self.step_through_history(action == Action::Redo, sim),
            Action::Copy => self.clipboard = self.scene().excerpt(&self.selection),
            Action::Paste => self.paste_beside("Paste", &self.clipboard.clone(), sim),
            Action::Duplicate => self.paste_beside("Duplicate", &self.scene().excerpt(&self.selection), sim),
            Action::Delete => {
                let names = self.selection.clone();
                self.edit("Delete", sim, |scene, _| {
                    scene.delete(names);
                    Ok(())
                });
            }
            Action::SelectAll => self.selection = self.scene().objects.keys().cloned().collect(),
            Action::SelectMachine => {
                let mut machine = machine_of(self.scene(), &self.selection);
                machine.reverse();
                self.selection = machine;
            }
            Action::KeepPose => {
                if self
                    .edit("Keep this pose", sim, |scene, sim| {
                        keep::keep_everything(scene, sim);
                        Ok(())
                    })
                    .is_some()
                {
                    self.notice = Some(Notice::news("The scene now starts in this pose"));
                }
            }
            Action::Cancel => {}
        }
    }

    /// A machine that was moved goes back or on by as much, from wherever it has run to.
    fn step_through_history(&mut self, forward: bool, sim: &mut Sim) {
        let label = if forward { self.document.redo_label() } else { self.document.undo_label() };
        let (is_move, before) = (matches!(label, Some(drag::MOVE | drag::ROTATE)), self.scene().clone());
        self.document.step_through_history(forward);
        let poses = if is_move {
            arrange::poses_after_move(&before, self.scene(), self.selection.last(), sim)
        } else {
            Vec::new()
        };
        self.after_change(&before, sim);
        poses.into_iter().for_each(|(name, pose)| sim.place(&name, pose));
    }

    /// Ends the innermost thing under way: a drag, a half-made joint, a placing, or else the selection.
    fn cancel(&mut self, sim: &mut Sim) {
        if !self.cancel_drag(sim) && self.first_spot.take().is_none() && self.placing.take().is_none() {
            self.selection.clear();
        }
    }

    fn paste_beside(&mut self, label: &str, excerpt: &Scene, sim: &mut Sim) {
        let paste = |scene: &mut Scene, _: &Sim| {
            let names = scene.paste(excerpt);
            arrange::move_clear(scene, &names);
            Ok(names)
        };
        if let Some(names) = self.edit(label, sim, paste).filter(|names| !names.is_empty()) {
            self.select_new(names);
        }
    }
}
