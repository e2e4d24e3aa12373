//! Turns the mouse's presses, drags and clicks in the viewport into commands.

use egui::{Pos2, Response, Ui};
use glam::DVec3;

use super::{array_card, context_menu, coupling_card};
use crate::editor::command::Command;
use crate::editor::edits::join::SurfacePoint;
use crate::editor::gizmos::builder::build_gizmo;
use crate::editor::gizmos::drag::HandleDrag;
use crate::editor::notice::Notice;
use crate::editor::projection::Projection;
use crate::editor::selection::Selection;
use crate::editor::tools::picking::{PICK_RADIUS, marked_objects, objects_under, rope_under};
use crate::editor::tools::tool::Tool;
use crate::editor::view::EditorView;
use crate::geometry::Ray;

/// A new object whose diagonal covers fewer points than this is easy to overlook.
const VISIBLE_SIZE: f64 = 45.0;

/// What the primary button is doing while it is held.
pub enum Drag {
    Handle(Box<HandleDrag>),
    /// A body was pressed at this point, and is grabbed as soon as the pointer moves.
    Pressed(SurfacePoint),
    /// The same for the rope of this name, at a point in the world.
    PressedRope(String, DVec3),
    /// A body is being pulled toward the point under the pointer that is this far (m) from the eye.
    Grab(f64),
    /// The drag was cancelled, and the button does nothing more until it is released.
    Cancelled,
}

#[derive(Default)]
pub struct Viewport {
    drag: Option<Drag>,
}

impl Viewport {
    pub fn drag(&self) -> Option<&Drag> {
        self.drag.as_ref()
    }

    /// Stops the drag, if there is one, and returns it so that its effects can be reverted.
    pub fn cancel_drag(&mut self) -> Option<Drag> {
        self.drag.as_mut().map(|drag| std::mem::replace(drag, Drag::Cancelled))
    }

    pub fn handle_input(
        &mut self,
        ui: &Ui,
        response: &Response,
        projection: &Projection,
        view: EditorView,
    ) -> Vec<Command> {
        let (pointer, press, is_down, modifiers) = ui.input(|input| {
            let press = input.pointer.press_origin().filter(|_| input.pointer.primary_pressed());
            (input.pointer.latest_pos(), press, input.pointer.primary_down(), input.modifiers)
        });
        let mut commands = Vec::new();
        let was_on_handle = matches!(self.drag, Some(Drag::Handle(_) | Drag::Cancelled));
        if let Some(origin) = press.filter(|_| response.is_pointer_button_down_on()) {
            commands.push(Command::EndGesture);
            self.press(origin, modifiers.shift, projection, view);
        }
        if let Some(pointer) = pointer {
            let snaps = view.tools.settings.snaps != modifiers.command;
            self.follow(&projection.ray(pointer), response.dragged(), snaps, view, &mut commands);
            if response.clicked() && !was_on_handle {
                commands.push(Command::EndGesture);
                commands.extend(click(pointer, modifiers.shift || modifiers.command, projection, view));
            }
        }
        if !is_down && self.drag.take().is_some() {
            commands.push(Command::Release);
        }
        if let Some(draft) = view.tools.coupling().filter(|draft| draft.wanted().is_none()) {
            commands.extend(coupling_card::show(ui, projection.rect, draft));
        }
        commands.extend(view.tools.asks_for_array.then(|| array_card::show(ui, projection.rect, view)).flatten());
        let opens_menu = pointer.filter(|_| response.secondary_clicked()).is_some_and(|pointer| {
            let under = objects_under(
                pointer,
                projection,
                view.sim,
                &marked_objects(view.tools.tool(), view.selection, view.sim),
            );
            view.scene().with_members(view.selection).any(|name| under.contains(name))
        });
        commands.extend(context_menu::show(response, opens_menu, view));
        commands
    }

    /// Starts a drag on a handle, or on a dynamic body or a rope unless the press `pans` the camera.
    fn press(&mut self, pointer: Pos2, pans: bool, projection: &Projection, view: EditorView) {
        let EditorView { sim, tools, .. } = view;
        if let Some(handle) = build_gizmo(view, projection).handle_under(pointer, projection) {
            let drag = HandleDrag::new(handle.clone(), &projection.ray(pointer), projection.snap_step(handle.at), view);
            self.drag = drag.map(|drag| Drag::Handle(Box::new(drag)));
        } else if tools.tool() == Tool::Grab && !tools.wants_surface_point() && !pans {
            let is_dynamic = |name: &String| sim.find_body(name).is_some_and(|id| sim.world().body(id).is_dynamic());
            self.drag = SurfacePoint::under(pointer, projection, sim, false)
                .filter(|pressed| pressed.body.as_ref().is_some_and(is_dynamic))
                .map(Drag::Pressed);
            if let Some((name, point)) = rope_under(pointer, projection, sim) {
                self.drag = Some(Drag::PressedRope(name, point));
            }
        }
    }

    /// Carries the drag on to the pointer's `ray`.
    fn follow(&mut self, ray: &Ray, has_moved: bool, snaps: bool, view: EditorView, commands: &mut Vec<Command>) {
        match &mut self.drag {
            Some(Drag::Handle(drag)) => commands.push(match drag.follow(ray, snaps) {
                Ok(edit) => Command::DragHandle(Box::new(edit)),
                Err(error) => Command::Notify(Notice::error(error.to_string())),
            }),
            Some(Drag::Pressed(pressed)) if has_moved => {
                let (point, _) = pressed.in_world(view.sim, 1.0);
                // A script or a spawner may have removed the body since the press.
                let body = pressed.body.take().filter(|name| view.sim.find_body(name).is_some());
                self.drag = body.is_some().then(|| Drag::Grab(point.distance(ray.origin)));
                commands.extend(body.map(|body| Command::Grab { body, point }));
            }
            Some(Drag::PressedRope(rope, point)) if has_moved => {
                commands.push(Command::GrabRope { rope: std::mem::take(rope), point: *point });
                self.drag = Some(Drag::Grab(point.distance(ray.origin)));
            }
            _ => {}
        }
        if let Some(Drag::Grab(distance)) = self.drag {
            commands.push(Command::PullToward(ray.at(distance)));
        }
    }
}

/// With `has_modifier`, a click extends the selection, or inverts snapping if it picks a surface point.
fn click(pointer: Pos2, has_modifier: bool, projection: &Projection, view: EditorView) -> Option<Command> {
    if view.tools.coupling().is_some() {
        let marked = marked_objects(Tool::Join, view.selection, view.sim);
        return Some(Command::PickJoint(objects_under(pointer, projection, view.sim, &marked)));
    }
    if !view.tools.wants_surface_point() {
        return selection_after_click(pointer, has_modifier, projection, view).map(Command::Select);
    }
    let picked = SurfacePoint::under(pointer, projection, view.sim, view.tools.settings.snaps != has_modifier)?;
    if let [_, .., last] = view.tools.join_points()
        && let [last, picked] = [last, &picked].map(|point| point.in_world(view.sim, 1.0).0)
        && last.distance(picked) < projection.world_length(last, PICK_RADIUS.into())
    {
        return Some(Command::FinishRope);
    }
    Some(if view.tools.placing().is_some() {
        let (point, normal) = picked.in_world(view.sim, 1.0);
        Command::PlacePrefab { point, normal, visible_size: projection.world_length(point, VISIBLE_SIZE) }
    } else if view.tools.tape.is_some() {
        Command::Measure(picked)
    } else {
        Command::PickJoinPoint(picked)
    })
}

/// The new selection, if the click changes it. A click on the active object selects the next one under the pointer.
/// An instance is selected whole before any of its members is.
fn selection_after_click(pointer: Pos2, extends: bool, projection: &Projection, view: EditorView) -> Option<Selection> {
    let EditorView { selection, tools, sim, .. } = view;
    let mut found = objects_under(pointer, projection, sim, &marked_objects(tools.tool(), selection, sim));
    found.retain(|name| view.scene().has(name));
    let holder = |name: &String| view.scene().holder_of(name).map(|(holder, _)| holder.name.clone());
    if let Some(whole) =
        found.first().and_then(holder).filter(|whole| selection.last().and_then(holder).as_ref() != Some(whole))
    {
        found.insert(0, whole);
    }
    let active = found.iter().position(|name| selection.last() == Some(name)).filter(|_| !extends);
    match found.get(active.map_or(0, |index| (index + 1) % found.len())) {
        Some(name) => Some(selection.clicked(name, extends)),
        None => (!extends).then(Selection::default),
    }
}
