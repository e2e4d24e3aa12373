//! What the editor, the window and the reports can ask of a running scene. Nothing here changes it.

use glam::DVec3;

use super::Sim;
use super::readings::{ConstraintLoad, Reader, Tuning};
use super::systems::{CraneMeasurement, Systems, Trajectory, is_switched_on};
use super::visuals::{BodyVisual, VisualShape};
use crate::physics::{self, Belt, BodyId, JointId, World};
use crate::scene::{Body, Control, Crane, Kind, Object, Scene, SoftBody, Trigger, Value};

impl Sim {
    /// The scene with all changes made while running. Its bodies' poses and velocities are not kept up to date.
    pub(crate) fn scene(&self) -> &Scene {
        self.scenes.live()
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// Whether the step nearest to `time`, in s, has been taken.
    pub(crate) fn has_reached(&self, time: f64) -> bool {
        self.clock.middle_of_step() > time
    }

    pub(crate) fn step_count(&self) -> u64 {
        self.clock.step_count()
    }

    /// The length of a step, in s.
    pub(crate) fn step_time(&self) -> f64 {
        self.clock.step_time()
    }

    pub(crate) fn name_of(&self, body: BodyId) -> &str {
        self.registry.body_name(body)
    }

    pub(crate) fn find_body(&self, name: &str) -> Option<BodyId> {
        self.registry.body(name)
    }

    /// `None` also for a joint that is disabled.
    pub(crate) fn find_joint(&self, name: &str) -> Option<JointId> {
        self.registry.joint(name)
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        let Systems { belts, spawners, cranes, triggers, .. } = &self.systems;
        Reader { scene: self.scene(), world: &self.world, registry: &self.registry, belts, spawners, cranes, triggers }
    }

    /// A table of the named object's readings, if it has any.
    pub(crate) fn readings(&self, name: &str) -> Value {
        self.reader().table(&self.systems.controls, name)
    }

    /// `None` if the path leads to no number.
    pub(crate) fn number_at(&self, path: &str) -> Option<f64> {
        self.get(path).ok()?.number()
    }

    pub(crate) fn is_true_at(&self, path: &str) -> bool {
        matches!(self.get(path), Ok(Value::Bool(true)))
    }

    /// What each enabled joint, rope and coupling carries.
    pub(crate) fn loads(&self) -> impl Iterator<Item = ConstraintLoad<'_>> {
        self.scene()
            .objects
            .of_kinds(&[Kind::Joint, Kind::Rope, Kind::Coupling])
            .filter_map(|object| self.load_of(object.name()))
    }

    pub(crate) fn load_of<'a>(&self, name: &'a str) -> Option<ConstraintLoad<'a>> {
        ConstraintLoad::of(name, self.registry.handle(name)?, &self.world)
    }

    /// The tuning of one axis of each of these joints, when they all move alike. `None` for a joint that cannot move.
    pub(crate) fn tunings(&self, joints: &[String], axis: usize) -> Vec<Option<Tuning>> {
        Tuning::of_joints(joints, axis, self.scene(), &self.world, &self.registry)
    }

    /// The enabled rigid bodies.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = &BodyVisual> {
        self.visuals.bodies()
    }

    /// The enabled rigid bodies, for a loop that reads each one's pose and shapes.
    pub(crate) fn bodies_to_draw(&self) -> impl Iterator<Item = &BodyVisual> {
        self.visuals.bodies_prefetched(&self.world)
    }

    /// The shapes of a body or a trigger.
    pub(crate) fn visual_shapes(&self, name: &str) -> &[VisualShape] {
        self.registry.handle(name).map_or(&[], |handle| self.visuals.shapes(handle))
    }

    /// The enabled soft bodies.
    pub(crate) fn soft_bodies(&self) -> impl Iterator<Item = (&SoftBody, BodyId, &physics::SoftBody)> {
        self.world.soft_bodies().iter().filter_map(|&id| match self.scene().object(self.name_of(id))? {
            Object::SoftBody(soft) if soft.enabled => Some((&**soft, id, self.world.body(id).soft()?)),
            _ => None,
        })
    }

    /// The enabled triggers, except those that ride on a disabled body.
    pub(crate) fn triggers(&self) -> impl Iterator<Item = (&Trigger, &physics::Trigger, &[VisualShape])> {
        let all = self.systems.triggers.names().filter_map(|name| match self.scene().object(name)? {
            Object::Trigger(trigger) => {
                Some((trigger, self.world.trigger(self.registry.trigger(name)?), self.visual_shapes(name)))
            }
            _ => None,
        });
        all.filter(|(trigger, running, _)| trigger.enabled && self.world.body(running.def().carrier).def().enabled)
    }

    /// The enabled ropes, in the scene's order.
    pub(crate) fn ropes(&self) -> impl Iterator<Item = (&str, &physics::Rope)> {
        let names = self.scene().objects.of_kinds(&[Kind::Rope]).map(Object::name);
        names.filter_map(|name| Some((name, self.world.rope(self.registry.rope(name)?))))
    }

    /// The centre line of each piece of a rope that has a body, at the fraction `share` of the last step.
    pub(crate) fn rope_lines(&self, name: &str, share: f64) -> Option<Vec<Vec<physics::CablePoint>>> {
        let id = self.registry.rope(name).filter(|&id| !self.world.rope(id).is_gone())?;
        self.world.cable_lines(id, share)
    }

    /// How the latch of a control takes hold.
    pub(crate) fn rig_of(&self, control: &str) -> crate::scene::Rig {
        self.systems.controls.reading(control).map(|reading| reading.rig).unwrap_or_default()
    }

    /// The enabled conveyors, each with its body and how far its surface has moved, in m.
    pub(crate) fn belts(&self) -> impl DoubleEndedIterator<Item = (BodyId, &Belt, f64)> {
        self.systems.belts.enabled(&self.registry)
    }

    /// The cranes that are enabled and have all their parts.
    pub(crate) fn cranes(&self) -> impl Iterator<Item = (&Crane, &CraneMeasurement)> {
        self.systems.cranes.working(self.scene())
    }

    /// The scene as it was last synced, without what has changed while it ran.
    pub(crate) fn authored_scene(&self) -> &crate::scene::Scene {
        self.scenes.authored()
    }

    /// Whether the named control is enabled and its input is on.
    pub(crate) fn is_on(&self, control: &Option<String>) -> bool {
        is_switched_on(self.scene(), control)
    }

    /// Each control whose latch is open, with the body that it would take hold of now.
    pub(crate) fn latchable(&self) -> impl Iterator<Item = (&Control, BodyId)> {
        self.systems.controls.latchable(self.scene(), &self.world, &self.registry)
    }

    /// The enabled bodies that have a trail or respawn.
    pub(crate) fn trajectories(&self) -> impl Iterator<Item = (&Body, BodyId, &Trajectory)> {
        self.systems.trails.enabled(self.scene(), &self.registry)
    }

    /// Where the body's centre of mass would be after `time` seconds of free flight from its start.
    pub(crate) fn parabola(&self, trajectory: &Trajectory, id: BodyId, time: f64) -> DVec3 {
        trajectory.free_flight(self.world.body(id), self.scene().world.gravity, time)
    }

    /// Where the point that the mouse holds is, at the fraction `share` of the last step.
    pub(crate) fn held_point(&self, share: f64) -> Option<DVec3> {
        self.systems.mouse_joint.held_point(&self.world, share)
    }

    /// How far (m) the wind has carried the air since the start.
    pub(crate) fn air_travel(&self) -> DVec3 {
        self.systems.air_travel
    }

    /// The lines that scripts have put on screen.
    pub(crate) fn shown_lines(&self) -> impl Iterator<Item = &str> {
        self.systems.scripts.shown_lines()
    }
}
