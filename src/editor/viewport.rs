//! What the mouse does in the viewport.

use egui::{Pos2, Response, Ui};

use super::drag::HandleDrag;
use super::handle::Handle;
use super::lens::Lens;
use super::pick::{self, Spot};
use super::{Editor, Notice, Tool, join};
use crate::geometry::Pose;
use crate::sim::Sim;

/// How near the pointer must be to a handle, in points.
const HANDLE_REACH: f32 = 7.0;

pub enum Drag {
    Handle(Box<HandleDrag>),
    /// A body is pressed at this spot, and is grabbed once the pointer moves.
    Pressed(Spot),
    /// The held point stays this far from the eye.
    Grab(f64),
    /// The button is still down, and does nothing more.
    Cancelled,
}

impl Editor {
    /// Whether the primary button is the editor's, rather than the camera's.
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn show_viewport(&mut self, ui: &Ui, response: &Response, lens: &Lens, sim: &mut Sim) {
        let (pointer, is_pressed, is_down, modifiers) = ui.input(|input| {
            (input.pointer.latest_pos(), input.pointer.primary_pressed(), input.pointer.primary_down(), input.modifiers)
        });
        let snaps = self.snaps != modifiers.command;
        let was_on_handle = matches!(self.drag, Some(Drag::Handle(_) | Drag::Cancelled));
        if let Some(origin) = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| is_pressed && response.is_pointer_button_down_on())
        {
            self.press(origin, lens, sim, modifiers.shift);
        }
        if let Some(pointer) = pointer {
            self.follow_drag(pointer, response.dragged(), snaps, lens, sim);
            if response.clicked() && !was_on_handle {
                self.click(pointer, modifiers.shift || modifiers.command, lens, sim);
            }
        }
        if !is_down && self.drag.take().is_some() {
            sim.let_go();
        }
        self.draw_markers(ui, pointer.filter(|_| response.hovered() || self.drag.is_some()), lens, sim);
    }

    pub(super) fn handle_under(&self, pointer: Pos2, lens: &Lens, sim: &Sim) -> Option<Handle> {
        let handles = self.gizmo(sim, lens).handles.into_iter().map(|handle| (handle.distance(pointer, lens), handle));
        handles
            .filter(|(distance, _)| *distance < HANDLE_REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, handle)| handle)
    }

    fn press(&mut self, pointer: Pos2, lens: &Lens, sim: &Sim, pans: bool) {
        self.document.end_gesture();
        if let Some(handle) = self.handle_under(pointer, lens, sim) {
            let step = lens.snap_step(handle.at);
            self.drag =
                HandleDrag::new(handle, &lens.ray(pointer), step, self, sim).map(|drag| Drag::Handle(Box::new(drag)));
        } else if self.tool == Tool::Grab && self.placing.is_none() && !pans {
            let is_dynamic = |name: &String| sim.find_body(name).is_some_and(|id| sim.world().body(id).is_dynamic());
            self.drag = Spot::under(pointer, lens, sim, false)
                .filter(|spot| spot.body.as_ref().is_some_and(is_dynamic))
                .map(Drag::Pressed);
        }
    }

    fn follow_drag(&mut self, pointer: Pos2, has_moved: bool, snaps: bool, lens: &Lens, sim: &mut Sim) {
        let ray = lens.ray(pointer);
        self.drag = match self.drag.take() {
            Some(Drag::Handle(mut drag)) => {
                if let Some(motion) = self.edit(drag.label(), sim, |scene, _| drag.follow(&ray, snaps, scene)) {
                    drag.hold_bodies(motion, sim);
                }
                Some(Drag::Handle(drag))
            }
            Some(Drag::Pressed(spot)) if has_moved => {
                spot.body.as_ref().and_then(|name| sim.find_body(name)).map(|id| {
                    let (point, _) = spot.in_world(sim, 1.0);
                    sim.grab(id, point);
                    Drag::Grab(point.distance(ray.origin))
                })
            }
            other => other,
        };
        if let Some(Drag::Grab(distance)) = self.drag {
            sim.pull_toward(ray.at(distance));
        }
    }

    /// Returns whether there was one.
    pub(super) fn cancel_drag(&mut self, sim: &mut Sim) -> bool {
        let Some(drag) = self.drag.take() else { return false };
        if let Drag::Handle(drag) = drag {
            let before = self.scene().clone();
            self.document.cancel_gesture();
            self.after_change(&before, sim);
            drag.hold_bodies(Pose::IDENTITY, sim);
        }
        sim.let_go();
        self.drag = Some(Drag::Cancelled);
        true
    }

    fn click(&mut self, pointer: Pos2, extends: bool, lens: &Lens, sim: &mut Sim) {
        self.document.end_gesture();
        if self.placing.is_none() && self.tool != Tool::Join {
            return self.select_under(pointer, extends, lens, sim);
        }
        let Some(spot) = Spot::under(pointer, lens, sim, self.snaps != extends) else { return };
        match (self.placing.take(), self.first_spot.take()) {
            (Some(item), _) => {
                let (point, normal) = spot.in_world(sim, 1.0);
                if self.add_item(item, point, normal, sim) {
                    if self
                        .selection_bounds(sim)
                        .is_some_and(|bounds| bounds.size().length() < lens.metres(point, 45.0))
                    {
                        self.notice =
                            Some(Notice::news("It is small from here. View > Frame the selection goes close to it."));
                    }
                    self.choose(if self.tool == Tool::Join { Tool::Move } else { self.tool });
                }
            }
            (None, None) => self.first_spot = Some(spot),
            (None, Some(first)) => {
                let link = self.link;
                if let Some(name) = self.edit(&format!("Add {}", link.word()), sim, |scene, sim| {
                    join::join(scene, sim, link, [&first, &spot])
                }) {
                    self.selection = vec![name];
                    self.choose(Tool::Grab);
                }
            }
        }
    }

    /// Clicking again goes on to the next thing under the pointer.
    fn select_under(&mut self, pointer: Pos2, extends: bool, lens: &Lens, sim: &Sim) {
        let mut found = pick::candidates(pointer, lens, sim, &self.marked(sim));
        found.retain(|name| self.scene().has(name));
        let present = found.iter().position(|name| self.selection.last() == Some(name)).filter(|_| !extends);
        match found.get(present.map_or(0, |index| (index + 1) % found.len())) {
            Some(name) => self.select(name, extends),
            None if extends => {}
            None => self.selection.clear(),
        }
    }

    /// What the next click does, while that is not plain.
    pub fn prompt(&self) -> Option<String> {
        Some(match (self.placing, self.tool, &self.first_spot) {
            (Some(item), ..) => format!("Click where the {} goes", item.label.to_lowercase()),
            (None, Tool::Join, None) if self.link.spans() => {
                format!("Click the point that the {} pulls", self.link.word())
            }
            (None, Tool::Join, None) => "Click the part to attach, where the joint goes on it".into(),
            (None, Tool::Join, Some(_)) => "Now click the point that it attaches to. Esc cancels.".into(),
            _ => return None,
        })
    }
}
