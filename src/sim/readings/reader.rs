//! Reads paths in a running scene: an object's readings, in the document's units, and its keys.

use glam::DVec3;

use crate::geometry::{Aabb, Pose};
use crate::physics::{self, AxisState, BodyId, JointId, World};
use crate::scene::{
    BodyReading, ConveyorReading, CountReading, CouplingReading, Field, JointReading, Object, Path, PathError,
    RopeReading, Scene, SoftReading, Start, TriggerReading, Value, WORLD, WorldReading,
};
use crate::sim::registry::{Handle, Registry};
use crate::sim::systems::{Belts, Controls, Cranes, Feedback, Spawners, Triggers};
use crate::sim::translate::unit_of_axis;

/// All that has readings. The controls are passed to each call instead, since they read paths while they change.
pub struct Reader<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub registry: &'a Registry,
    pub belts: &'a Belts,
    pub spawners: &'a Spawners,
    pub cranes: &'a Cranes,
    pub triggers: &'a Triggers,
}

impl Reader<'_> {
    pub fn get(&self, controls: &Controls, path: &str) -> Result<Value, PathError> {
        let path = Path::parse(path)?;
        let readings = match self.keys_in_effect(&path) {
            Some(keys) => keys,
            // The world's readings are sums over all bodies, so they are not worked out just to read a setting.
            None if path.name == WORLD && self.scene.world.find_child(path.keys[0]).is_some() => Value::Absent,
            None => self.table(controls, path.name),
        };
        self.scene.get(&path, readings)
    }

    /// The number that a control's travel follows.
    pub fn feedback(&self, controls: &Controls, feedback: &Feedback) -> Option<f64> {
        match feedback {
            Feedback::Path(path) => self.get(controls, path).ok()?.number(),
            Feedback::Handle(handle) if !handle.is_reading() => handle.read(self.scene, &[]),
            Feedback::Handle(handle) => self
                .with_readings(controls, handle.object(self.scene), false, |records| handle.read(self.scene, records)),
        }
    }

    /// A table of the readings of an object or the world, if it has any.
    pub fn table(&self, controls: &Controls, name: &str) -> Value {
        let object = self.scene.object(name);
        if object.is_none() && name != WORLD {
            return Value::Absent;
        }
        self.with_readings(controls, object, true, |records| match records {
            [] => Value::Absent,
            [only] => only.value(),
            _ => Value::joined(records.iter().map(|record| record.value())),
        })
    }

    /// If the path leads into a key that the physics core works out when it is unset, a table with its value in effect.
    pub fn keys_in_effect(&self, path: &Path) -> Option<Value> {
        let rigid = || {
            Some(self.world.body(self.registry.body(&self.scene.body(path.name)?.name)?))
                .filter(|body| body.is_dynamic())
        };
        Some(match path.keys[0] {
            key @ "connected_anchor" => {
                Value::table([(key, self.world.joint(self.registry.joint(path.name)?).connected_anchor().value())])
            }
            key @ "center_of_mass" => Value::table([(key, rigid()?.local_center().value())]),
            key @ "inertia" if self.scene.body(path.name)?.inertia.is_none() => {
                let (moments, axes) = rigid()?.principal_inertia();
                Value::table([(key, moments.value()), ("inertia_rotation", axes.value())])
            }
            _ => return None,
        })
    }

    /// Lends `read` the records of an object's readings, or the world's, in the order of `Object::blank_readings`.
    /// A rope's are `with_points` only if asked, since those take memory.
    fn with_readings<T>(
        &self,
        controls: &Controls,
        object: Option<&Object>,
        with_points: bool,
        read: impl FnOnce(&[&dyn Field]) -> T,
    ) -> T {
        let Some(object) = object else { return read(&[&of_world(self.world)]) };
        let (name, world) = (object.name(), self.world);
        match (object, self.registry.handle(name)) {
            (_, Some(Handle::Body(id))) => match world.body(id).soft() {
                Some(soft) => read(&[&of_soft(soft), &of_body(world, id)]),
                None => read(&[&of_body(world, id)]),
            },
            (_, Some(Handle::Joint(id))) => read(&[&of_joint(world, id)]),
            (_, Some(Handle::Rope(id))) => {
                let rope = world.rope(id);
                let [tension, connected_tension] = rope.end_tensions();
                read(&[&RopeReading {
                    length: rope.length(),
                    tension,
                    connected_tension,
                    points: if with_points { world.rope_points(id) } else { Vec::new() },
                    broken: rope.is_broken(),
                    peak_tension: rope.peak_tension(),
                }])
            }
            (_, Some(Handle::Coupling(id))) => read(&[&of_coupling(world.coupling(id))]),
            (Object::Coupling(_), None) => read(&[&CouplingReading::default()]),
            (_, Some(Handle::Trigger(id))) => read(&[&TriggerReading {
                count: world.trigger(id).visitors() as f64,
                entries: self.triggers.entries(name) as f64,
            }]),
            (Object::Joint(_), None) => read(&[&JointReading::default()]),
            (Object::Rope(rope), None) => {
                read(&[&RopeReading { length: rope.length.unwrap_or(0.0), ..Default::default() }])
            }
            (Object::Spawner(_), None) => read(&[&CountReading { count: self.spawners.copy_count(name) as f64 }]),
            (Object::Conveyor(_), None) => read(&[&ConveyorReading { travel: self.belts.travel(name) }]),
            (Object::Crane(crane), None) => match self.cranes.measurement(name) {
                Some(measurement) => read(&[&measurement.reading]),
                None => read(&[&crane.blank_reading()]),
            },
            (_, None) => match controls.reading(name) {
                Some(reading) => read(&[reading]),
                None => read(&[]),
            },
        }
    }
}

/// The start that would put a body where it is now, moving as it does.
pub fn state_of(body: &physics::Body) -> Start {
    Start {
        pose: body.pose(),
        velocity: body.velocity(),
        angular_velocity: body.angular_velocity().map(f64::to_degrees),
    }
}

fn of_body(world: &World, id: BodyId) -> BodyReading {
    let (body, contact_force) = (world.body(id), world.contact_force(id));
    let Start { pose: Pose { position, rotation }, velocity, angular_velocity } = state_of(body);
    BodyReading {
        position,
        rotation,
        velocity,
        angular_velocity,
        mass: body.mass(),
        asleep: body.is_asleep(),
        contact_force,
    }
}

fn of_soft(soft: &physics::SoftBody) -> SoftReading {
    let Aabb { min, max } = soft.bounds();
    SoftReading { min, max, volume: soft.volume(), strain_energy: soft.strain_energy() }
}

fn of_joint(world: &World, id: JointId) -> JointReading {
    let (joint, gauges) = (world.joint(id), world.gauges(id));
    let parts = |part: fn(&AxisState) -> f64| {
        [0, 3].map(|first| DVec3::from([0, 1, 2].map(|axis| part(&gauges[first + axis]))))
    };
    let ([position, angles], [velocity, angular_velocity]) = (parts(|gauge| gauge.value), parts(|gauge| gauge.speed));
    let ([drive_force, drive_torque], load) = (parts(|gauge| gauge.effort), joint.load());
    let [peak_force, peak_torque] = joint.peak_load();
    JointReading {
        position,
        angles: angles.map(f64::to_degrees),
        force: load.force,
        torque: load.torque,
        broken: joint.is_broken(),
        velocity,
        angular_velocity: angular_velocity.map(f64::to_degrees),
        drive_force,
        drive_torque,
        peak_force,
        peak_torque,
    }
}

fn of_coupling(coupling: &physics::Coupling) -> CouplingReading {
    let slip = coupling.slip() / unit_of_axis(coupling.terms()[0].axis);
    CouplingReading { force: coupling.force(), peak_force: coupling.peak_force(), slip }
}

fn of_world(world: &World) -> WorldReading {
    let physics::Totals { kinetic, potential, elastic, momentum, angular_momentum } = world.totals();
    let energy = kinetic + potential + elastic;
    WorldReading {
        kinetic_energy: kinetic,
        potential_energy: potential,
        elastic_energy: elastic,
        energy,
        momentum,
        angular_momentum,
    }
}
