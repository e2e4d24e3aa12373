//! The commands that add, join and lay out objects.

use glam::DVec3;

use super::{Editor, place_bodies};
use crate::editor::edits::capture::capture_poses;
use crate::editor::edits::join::{LinkKind, SurfacePoint, join};
use crate::editor::edits::key_binding::{Binding, bind_keys, bound_control};
use crate::editor::edits::machine::machine_of;
use crate::editor::edits::prefabs::Addition;
use crate::editor::edits::routing::{add_routed_rope, follow_bends};
use crate::editor::edits::{arrange, merge, mirror};
use crate::editor::notice::Notice;
use crate::editor::placement::body_pose;
use crate::editor::selection::Selection;
use crate::editor::tools::tool::Tool;
use crate::scene::{AXIS_KEYS, Object, PathError, Scene};
use crate::sim::Sim;

/// m and rad. A body that is farther than this from its starting pose has visibly moved.
const VISIBLE_MOVE: f64 = 0.01;

impl Editor {
    /// Unpacks the instances among `names`, and selects what was in them.
    pub(super) fn unpack(&mut self, names: &[String], sim: &mut Sim) {
        let mut names = self.scene().outermost(names);
        names.retain(|name| self.scene().instance(name).is_some());
        let members: Vec<String> = self.scene().with_members(&names).cloned().collect();
        if self.edit("Unpack", sim, |scene, _| names.iter().try_for_each(|name| scene.unpack(name))).is_some() {
            let members = members.into_iter().filter(|name| self.scene().has(name)).collect();
            self.selection = Selection::of_new(self.scene(), members);
        }
    }

    /// Adds it at once if it has no shapes, and otherwise waits for a click that places it.
    pub(super) fn choose_addition(&mut self, addition: Addition, sim: &mut Sim) {
        if addition.is_spatial() {
            self.tools.start_placing(addition);
        } else {
            self.add(&addition, DVec3::ZERO, DVec3::Y, sim);
        }
    }

    /// Waits for a click that places an instance of an imported scene.
    pub fn choose_import(&mut self, name: &str, scene: Scene, sim: &mut Sim) -> Result<(), PathError> {
        Addition::of_import(name, scene).map(|addition| self.choose_addition(addition, sim))
    }

    /// Adds objects and selects them. A script is owned by the trigger that was selected.
    /// Returns whether the edit was accepted.
    fn add(&mut self, addition: &Addition, point: DVec3, normal: DVec3, sim: &mut Sim) -> bool {
        let label = format!("Add {}", addition.label);
        let trigger =
            self.selection.last().filter(|name| matches!(self.scene().object(name), Some(Object::Trigger(_)))).cloned();
        let names = self.edit(&label, sim, |scene, _| {
            let names = addition.add_to(scene, point, normal);
            if let Some(Object::Script(script)) = names.first().and_then(|name| scene.object_mut(name)) {
                script.owner = trigger;
            }
            Ok(names)
        });
        names.map(|names| self.select_new(Some(names))).is_some()
    }

    pub(super) fn place_prefab(&mut self, point: DVec3, normal: DVec3, visible_size: f64, sim: &mut Sim) {
        if !self.tools.take_placing().is_some_and(|addition| self.add(&addition, point, normal, sim)) {
            return;
        }
        if self.selection_bounds(sim).is_some_and(|bounds| bounds.size().length() < visible_size) {
            self.notice = Some(Notice::info("It is small from here. View > Frame the selection goes close to it."));
        }
        if self.tools.tool() == Tool::Join {
            self.choose_tool(Tool::Move);
        }
    }

    pub(super) fn pick_join_point(&mut self, point: SurfacePoint, sim: &mut Sim) {
        let kind = self.tools.link_kind();
        let first = (kind != LinkKind::ThickRope).then(|| self.tools.take_join_points().pop()).flatten();
        let Some(first) = first else { return self.tools.add_join_point(point) };
        let label = format!("Add {}", kind.word());
        let ends: Vec<String> = [&first, &point].into_iter().filter_map(|end| end.body.clone()).collect();
        let bodies = machine_of(self.scene(), &ends);
        if let Some(name) =
            self.edit_as_posed(&label, &bodies, sim, |scene, sim| join(scene, sim, kind, [&first, &point]))
        {
            self.selection = Selection::only(&name);
            self.choose_tool(Tool::Grab);
        }
    }

    pub(super) fn add_routed_rope(&mut self, sim: &mut Sim) {
        const LABEL: &str = "Add thick rope";
        let points = self.tools.take_join_points();
        let bodies = machine_of(self.scene(), &Vec::from_iter(points.iter().filter_map(|point| point.body.clone())));
        let Some(name) = self.edit_as_posed(LABEL, &bodies, sim, |scene, sim| add_routed_rope(scene, sim, &points))
        else {
            return;
        };
        // Only the simulation can find the way round. With the same label, this is undone with the rope.
        self.edit(LABEL, sim, |scene, sim| {
            follow_bends(scene, sim, &name);
            Ok(())
        });
        self.selection = Selection::only(&name);
        self.choose_tool(Tool::Grab);
    }

    pub(super) fn pick_joint(&mut self, clicked: &[String]) {
        let Some(mut draft) = self.tools.coupling().cloned() else { return };
        match draft.pick(self.scene(), clicked) {
            Ok(()) => self.tools.set_coupling(draft),
            Err(error) => self.notice = Some(Notice::error(error.to_string())),
        }
    }

    pub(super) fn add_coupling(&mut self, sim: &mut Sim) {
        let Some(draft) = self.tools.coupling().cloned() else { return };
        self.document.end_gesture();
        if let Some(name) = self.edit(&format!("Add {}", draft.preset.word()), sim, |scene, _| draft.add_to(scene)) {
            self.selection = Selection::only(&name);
            self.choose_tool(Tool::Grab);
        }
    }

    /// An edit that works on `bodies` where they are now, so it makes them start there. It says so if they had moved.
    fn edit_as_posed<T>(
        &mut self,
        label: &str,
        bodies: &[String],
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Option<T> {
        let moved = bodies.iter().filter(|name| self.has_moved(name, sim)).count();
        self.document.end_gesture();
        let outcome = self.edit(label, sim, |scene, sim| {
            capture_poses(scene, sim, bodies);
            change(scene, sim)
        });
        if moved > 0 && outcome.is_some() {
            let subject = if moved == 1 { "One body now starts".into() } else { format!("{moved} bodies now start") };
            self.notice = Some(Notice::info(format!("{subject} from the present pose")));
        }
        outcome
    }

    fn has_moved(&self, name: &str, sim: &Sim) -> bool {
        let (start, now) = (self.scene().start_pose(Some(name)), body_pose(sim, Some(name), 1.0));
        sim.find_body(name).is_some()
            && start.position.distance(now.position).max(start.rotation.angle_between(now.rotation)) > VISIBLE_MOVE
    }

    /// The selected objects, with all the bodies that are joined to them.
    fn selected_machines(&self) -> Vec<String> {
        let ends = self.selection.iter().filter_map(|name| self.scene().joint(name)?.connected_body.clone());
        machine_of(self.scene(), &Vec::from_iter(self.selection.iter().cloned().chain(ends)))
    }

    fn select_new(&mut self, names: Option<Vec<String>>) {
        if let Some(names) = names.filter(|names| !names.is_empty()) {
            self.selection = Selection::of_new(self.scene(), names);
        }
    }

    pub(super) fn mirror(&mut self, sim: &mut Sim) {
        let names = self.selection.to_vec();
        let added =
            self.edit_as_posed("Mirror", &self.selected_machines(), sim, |scene, _| mirror::mirror(scene, &names));
        self.select_new(added);
    }

    pub(super) fn make_array(&mut self, count: usize, step: DVec3, sim: &mut Sim) {
        let names = self.selection.to_vec();
        let added = self.edit_as_posed("Array", &self.selected_machines(), sim, |scene, _| {
            Ok(arrange::array(scene, &names, count, step))
        });
        self.tools.asks_for_array = false;
        self.select_new(added);
    }

    pub(super) fn align(&mut self, axis: usize, sim: &mut Sim) {
        let (names, moves_machines) = (self.selection.to_vec(), self.tools.settings.moves_machines);
        self.edit_as_posed("Align", &self.selected_machines(), sim, |scene, _| {
            arrange::align(scene, &names, axis, moves_machines)
        });
    }

    pub(super) fn merge(&mut self, sim: &mut Sim) {
        let names = self.selection.to_vec();
        self.edit_as_posed("Merge bodies", &self.selected_machines(), sim, |scene, _| merge::merge(scene, &names));
    }

    /// A servo would snatch a joint that has sagged back to its start, so such a machine is put there first.
    pub(super) fn bind_keys(&mut self, name: &str, keys: &str, binding: Binding, sim: &mut Sim) {
        let scene = self.scene();
        let mut names = self.selection.edited_with(scene, name);
        names.retain(|name| bound_control(scene, name, keys).is_none());
        let axis = AXIS_KEYS
            .iter()
            .position(|axis| keys.strip_suffix(".drive") == Some(axis))
            .filter(|_| binding == Binding::Position);
        let sagged = names.iter().filter_map(|name| scene.joint(name).zip(axis)).filter(|&(joint, axis)| {
            let now = sim.find_joint(&joint.name).map_or(0.0, |id| sim.world().gauges(id)[axis].value);
            let start = scene.start_reading(joint, axis);
            (now - if axis < 3 { start } else { start.to_radians() }).abs() > VISIBLE_MOVE
        });
        let parts: Vec<String> =
            sagged.filter_map(|(joint, _)| joint.connected_body.clone().or(joint.body.clone())).collect();
        let poses: Vec<_> =
            machine_of(scene, &parts).into_iter().map(|name| (name.clone(), scene.start_pose(Some(&name)))).collect();
        if self.edit("Bind keys", sim, |scene, _| bind_keys(scene, &names, keys, binding)).is_some()
            && !poses.is_empty()
        {
            place_bodies(poses, sim);
            self.notice = Some(Notice::info("The machine is back in its starting pose"));
        }
    }
}
