//! The part of a scene that other engines have too: rigid bodies, joints and triggers, as they start.

use super::link::Link;
use super::report::Report;
use crate::geometry::Pose;
use crate::physics::{self, Filter};
use crate::scene::{Body, BodyKind, Object, Shape, Trigger, WorldSettings};
use crate::sim::{Sim, VisualShape, name_number, usual_color};

pub struct Machine<'a> {
    pub members: Vec<Member<'a>>,
    pub links: Vec<Link>,
    pub triggers: Vec<(&'a Trigger, &'a [VisualShape])>,
    /// Each different collision filter of the members, with a name for it.
    pub filters: Vec<(Filter, String)>,
}

/// A rigid body.
pub struct Member<'a> {
    pub keys: &'a Body,
    /// It has the mass properties.
    pub body: &'a physics::Body,
    /// In the order of its `shapes`.
    pub looks: &'a [VisualShape],
    /// An index into the machine's filters.
    pub filter: usize,
}

impl Member<'_> {
    pub fn pose(&self) -> Pose {
        self.keys.pose()
    }

    pub fn shapes(&self) -> impl Iterator<Item = (&Shape, &VisualShape)> {
        self.keys.shapes.iter().zip(self.looks)
    }

    /// sRGB
    pub fn usual_color(&self) -> [u8; 3] {
        usual_color(self.keys.kind == BodyKind::Static, name_number(&self.keys.name))
    }

    /// A shape's friction and restitution.
    pub fn surface_of(&self, shape: &Shape) -> [f64; 2] {
        [shape.friction.unwrap_or(self.keys.friction), shape.restitution.unwrap_or(self.keys.restitution)]
    }
}

impl<'a> Machine<'a> {
    /// The report lists what no format can hold.
    pub fn of(sim: &'a Sim) -> (Self, Report) {
        let (scene, mut report) = (sim.scene(), Report::default());
        let mut machine = Self { members: Vec::new(), links: Vec::new(), triggers: Vec::new(), filters: Vec::new() };
        for object in scene.objects.values().map(|object| &**object) {
            let name = object.name();
            let is_off = |name: &str| scene.object(name).is_some_and(|own| !own.is_enabled());
            match object {
                Object::Instance(_) | Object::Preset(_) => {}
                _ if !object.is_enabled() => report.note(name, "it is disabled, and is left out"),
                _ if object.bodies().into_iter().any(is_off) => {
                    report.note(name, "its body is disabled, so it is left out")
                }
                Object::Body(body) => machine.add_member(body, sim, &mut report),
                Object::Joint(_) => machine.links.extend(Link::of_joint(name, sim, &mut report)),
                Object::Rope(rope) => machine.links.extend(Link::of_rope(rope, sim, &mut report)),
                Object::Trigger(trigger) => {
                    let causes = [
                        (trigger.on_enter.len() + trigger.on_exit.len() > 0, "its actions are left out"),
                        (trigger.shapes.len() > 1, "each of its shapes becomes a trigger of its own"),
                        (trigger.collision != Default::default(), "its collision filter is left out"),
                    ];
                    report.note_each(name, causes);
                    machine.triggers.push((trigger, sim.visual_shapes(name)));
                }
                _ => report
                    .note(name, format!("the format has no {}, so it is left out", object.kind().replace('_', " "))),
            }
        }
        let (world, usual) = (&scene.world, WorldSettings::default());
        let frictions =
            || machine.members.iter().flat_map(|member| member.shapes().map(|(shape, _)| member.surface_of(shape)[0]));
        let causes = [
            (world.gravity != usual.gravity, "the file does not hold the gravity, so set it where it is opened"),
            (
                world.rate != usual.rate || world.impacts != usual.impacts,
                "the file does not hold the step rate or the impact model",
            ),
            (!scene.cues.is_empty(), "the cues are left out"),
            (
                frictions().zip(frictions().skip(1)).any(|(a, b)| a != b),
                "two frictions that differ combine as their average there, and as their geometric mean here",
            ),
        ];
        report.note_each("world", causes);
        (machine, report)
    }

    fn add_member(&mut self, keys: &'a Body, sim: &'a Sim, report: &mut Report) {
        let Some(body) = sim.find_body(&keys.name).map(|id| sim.world().body(id)) else { return };
        let own = Filter { query: true, notices: 0, fires_triggers: true, ..body.def().filter };
        let filter = self.filters.iter().position(|(known, _)| *known == own).unwrap_or_else(|| {
            let name =
                keys.collision.group.as_ref().or(keys.collision.preset.as_ref()).map_or("filter", String::as_str);
            self.filters.push((own, format!("{name} {}", self.filters.len() + 1)));
            self.filters.len() - 1
        });
        let resists_turning = |[_, _, _, rolling, spinning]: [Option<f64>; 5]| {
            [rolling, spinning].into_iter().flatten().any(|own| own > 0.0)
        };
        let (looks, materials) = (sim.visual_shapes(&keys.name), keys.shapes.iter().map(Shape::material));
        let causes = [
            (keys.force.length() + keys.torque.length() > 0.0, "its steady force and torque are left out"),
            (keys.drag_area > 0.0, "its air drag is left out"),
            (
                materials.chain([keys.material().map(Some)]).any(resists_turning),
                "its rolling and spinning friction are left out",
            ),
            (keys.respawn.is_some(), "it does not respawn"),
            (!body.def().filter.fires_triggers, "it fires triggers there"),
            (looks.iter().any(|look| look.is_stand_in), "its model could not be read, and a box stands in"),
            (looks.iter().any(|look| look.finish.is_some()), "its finish becomes a plain material"),
        ];
        report.note_each(&keys.name, causes);
        self.members.push(Member { keys, body, looks, filter });
    }

    /// The indices of the filters that one does not collide with.
    pub fn foes_of(&self, filter: usize) -> impl Iterator<Item = usize> {
        (0..self.filters.len()).filter(move |&other| !self.filters[filter].0.collides_with(&self.filters[other].0))
    }
}
