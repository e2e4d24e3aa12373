//! Finds what can be heard in a running scene: how hard its machines work, and what has struck something.

use glam::DVec3;

use crate::physics::{BodyId, DriveLaw};
use crate::scene::{Finish, Path};
use crate::sim::{BodyVisual, Sim};

/// m/s. A contact that changes a body's velocity by less than this in one step is not heard.
const QUIETEST: f64 = 0.12;
/// A blow is this many times the push of the step before. A steady push, as of a brake, is none.
const SUDDEN: f64 = 3.0;
/// The most blows that are kept between two frames. The loudest stay.
const MAX_BLOWS: usize = 8;
/// The speeds at which each motion sounds flat out: a wheel's and a slew's in rad/s, and a ram's and a rope's in m/s.
const TOP_WHEEL_SPEED: f64 = 30.0;
const TOP_SLEW_SPEED: f64 = 0.25;
const TOP_RAM_SPEED: f64 = 0.15;
const TOP_ROPE_SPEED: f64 = 1.2;

/// How fast and how hard something works, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effort {
    pub speed: f64,
    pub load: f64,
}

impl Effort {
    fn raise(&mut self, speed: f64, load: f64) {
        (self.speed, self.load) = (self.speed.max(speed.abs().min(1.0)), self.load.max(load.abs().min(1.0)));
    }
}

/// The steady sounds of the machines that a scene's controls work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Machinery {
    /// `None` if no control works a motor.
    pub engine: Option<Effort>,
    /// Of the servos.
    pub hydraulics: Effort,
    pub winch: Effort,
    /// 1 while a limiter warns, and 2 while it blocks.
    pub alarm: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timbre {
    /// A hard ball that bounces, as in Newton's cradle.
    Click,
    Metal,
    Wood,
    Stone,
    Dull,
}

#[derive(Clone, Copy, Debug)]
pub struct Blow {
    pub timbre: Timbre,
    /// m: the radius of the body.
    pub size: f64,
    /// m/s: its change of velocity.
    pub speed: f64,
    pub position: DVec3,
}

/// Where the sound is heard from.
#[derive(Clone, Copy)]
pub struct Ear {
    pub position: DVec3,
    /// What it attends to. A blow that is no farther than that is heard in full, so a scene of any size can be heard.
    pub focus: DVec3,
}

impl Ear {
    /// The factors for the left and the right channel.
    pub fn gains(&self, source: DVec3) -> [f64; 2] {
        let (ahead, toward) = (self.focus - self.position, source - self.position);
        let side = ahead.cross(DVec3::Y).normalize_or_zero().dot(toward.normalize_or_zero());
        let nearness = (ahead.length() / toward.length().max(1e-6)).min(1.0);
        [1.0 - side, 1.0 + side].map(|share| nearness * (share / 2.0).sqrt())
    }
}

#[derive(Default)]
pub struct Listener {
    /// By body index: its id, its velocity after the last step, and by how much its contacts had changed that.
    before: Vec<Option<(BodyId, DVec3, f64)>>,
    /// The step at which it last listened.
    step: u64,
    blows: Vec<Blow>,
}

impl Listener {
    /// To be called after each step.
    pub fn listen(&mut self, sim: &Sim) {
        if std::mem::replace(&mut self.step, sim.step_count()) + 1 != sim.step_count() {
            self.before.clear();
        }
        for visual in sim.bodies().filter(|visual| !visual.is_static) {
            let (id, body) = (visual.id, sim.world().body(visual.id));
            self.before.resize(self.before.len().max(id.index() + 1), None);
            let (_, velocity, last) =
                self.before[id.index()].filter(|old| old.0 == id).unwrap_or((id, body.velocity(), 0.0));
            let mut change = velocity.distance(body.velocity());
            if change > QUIETEST / SUDDEN {
                // Only what its contacts account for counts, and not gravity, joints or scripts.
                change = change.min(sim.world().contact_force(id).length() * sim.step_time() / body.mass());
            }
            if body.is_dynamic() && change > QUIETEST.max(SUDDEN * last) {
                self.blows.push(Blow {
                    timbre: timbre_of(visual, sim),
                    size: body.bounding_radius(),
                    speed: change,
                    position: body.center(),
                });
            }
            self.before[id.index()] = Some((id, body.velocity(), change));
        }
        self.blows.sort_by(|a, b| (b.speed * b.size).total_cmp(&(a.speed * a.size)));
        self.blows.truncate(MAX_BLOWS);
    }

    /// Those since the last call.
    pub fn take_blows(&mut self) -> Vec<Blow> {
        std::mem::take(&mut self.blows)
    }

    pub fn machinery(sim: &Sim) -> Machinery {
        let (mut heard, world) = (Machinery::default(), sim.world());
        let outputs = sim.scene().controls().filter(|control| control.enabled).flat_map(|control| &control.outputs);
        for id in outputs.filter_map(|output| sim.find_joint(Path::parse(&output.path).ok()?.name)) {
            for (axis, (own, gauge)) in world.joint(id).def().axes.iter().zip(world.gauges(id)).enumerate() {
                let Some(drive) = own.drive else { continue };
                let load = gauge.effort / drive.max_force;
                match drive.law {
                    // With no top speed it is a brake.
                    DriveLaw::Servo { max_speed } if max_speed > 0.0 => {
                        let speed = gauge.speed / if axis < 3 { TOP_RAM_SPEED } else { TOP_SLEW_SPEED };
                        // A ram that holds its load is silent, unless it strains against it.
                        heard.hydraulics.raise(
                            speed,
                            if gauge.is_saturated { 1.0 } else { load.abs().sqrt() * speed.abs().min(1.0) },
                        );
                    }
                    DriveLaw::Spring { spring, target_velocity, .. } if spring.stiffness == 0.0 && axis >= 3 => {
                        let is_pulling = gauge.effort * target_velocity > 0.0;
                        heard
                            .engine
                            .get_or_insert_default()
                            .raise(gauge.speed / TOP_WHEEL_SPEED, if is_pulling { load } else { 0.0 });
                    }
                    _ => {}
                }
            }
        }
        for (_, rope) in sim.ropes().filter(|(_, rope)| rope.def().winch.speed != 0.0 && !rope.is_broken()) {
            let winch = rope.def().winch;
            if if winch.speed < 0.0 { rope.length() > winch.min_length } else { rope.length() < winch.max_length } {
                heard.winch.raise(winch.speed / TOP_ROPE_SPEED, (rope.tension() / winch.max_force).sqrt());
            }
        }
        let alarms = sim
            .cranes()
            .map(|(_, own)| u8::from(own.reading.warns || own.reading.blocks) + u8::from(own.reading.blocks));
        Machinery { alarm: alarms.max().unwrap_or(0), ..heard }
    }
}

/// A body sounds as it looks. One that states no finish goes by how it bounces, and by its density.
fn timbre_of(visual: &BodyVisual, sim: &Sim) -> Timbre {
    let (def, look) = (sim.world().body(visual.id).def(), visual.shapes.iter().find(|look| look.is_solid()));
    let is_ball = matches!(&def.colliders[..], [only] if matches!(only.shape, crate::geometry::Shape::Sphere { .. }));
    match look.and_then(|look| look.finish) {
        _ if is_ball && def.surface.restitution > 0.8 => Timbre::Click,
        Some(Finish::Metal | Finish::Ribbed | Finish::Gloss | Finish::Stripes) => Timbre::Metal,
        Some(Finish::Planks) => Timbre::Wood,
        Some(Finish::Concrete | Finish::Asphalt) => Timbre::Stone,
        None if def.mass.density > 5000.0 => Timbre::Metal,
        None if def.mass.density > 1500.0 => Timbre::Stone,
        _ => Timbre::Dull,
    }
}
