//! The Join tool's ready-made mechanisms. Each is a joint or a rope that is sized for the bodies that it joins, with keys.

use glam::DVec3;

use super::bounds::{bounds_of_all, own_bounds};
use super::key_binding::{Binding, bind_keys, free_pair};
use super::machine::machine_of;
use crate::geometry::Aabb;
use crate::scene::rounding::{round_length, round_vector};
use crate::scene::{Control, Joint, JointType, Key, Object, Output, PathError, Scene, Subject, Value};
use crate::sim::Sim;

/// m/s²: parts are sized for Earth, whatever the scene's gravity.
const GRAVITY: f64 = 9.81;
/// m/s: a driven wheel's top speed.
const DRIVING_SPEED: f64 = 3.0;
/// Degrees to each side.
const STEERING_ANGLE: f64 = 35.0;
/// m: how near an upright ram lowers its part to what the machine stands on.
const GROUND_CLEARANCE: f64 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mechanism {
    Wheel,
    DrivenWheel,
    SteeredWheel,
    Ram,
    Motor,
    Winch,
}

impl Mechanism {
    pub const ALL: [Self; 6] =
        [Self::Wheel, Self::DrivenWheel, Self::SteeredWheel, Self::Ram, Self::Motor, Self::Winch];

    pub fn word(self) -> &'static str {
        ["wheel", "driven wheel", "steered wheel", "ram", "motor", "winch"][self as usize]
    }

    /// The joint that it starts from. A winch is a rope.
    pub fn joint_type(self) -> Option<JointType> {
        match self {
            Self::Winch => None,
            Self::Ram => Some(JointType::Slider),
            _ => Some(JointType::Hinge),
        }
    }

    /// Whether its part turns about its own middle.
    pub fn is_wheel(self) -> bool {
        matches!(self, Self::Wheel | Self::DrivenWheel | Self::SteeredWheel)
    }

    /// Turns the plain joint or rope `name` into this mechanism.
    pub fn equip(self, scene: &mut Scene, sim: &Sim, name: &str) -> Result<(), PathError> {
        let names = [name.to_owned()];
        let Some(joint) = scene.joint(name).cloned() else { return bind_keys(scene, &names, "winch", Binding::Speed) };
        let mass_of = |name: &String| sim.find_body(name).map_or(0.0, |id| sim.world().body(id).mass());
        let machine = machine_of(scene, joint.connected_body.as_slice());
        let weight = GRAVITY * machine.iter().map(mass_of).sum::<f64>().max(1e-3);
        match self {
            Self::Ram => {
                let (low, high) = stroke(scene, &joint, &machine);
                let limit = Value::table([("low", low.into()), ("high", high.into())]);
                let drive = Value::table([("max_force", rough(2.0 * weight))]);
                let axis = Value::table([("motion", "limited".into()), ("limit", limit), ("drive", drive)]);
                scene.assign(&Subject::Object(name.into()), "x", &axis)?;
                bind_keys(scene, &names, "x.drive", Binding::Position)
            }
            Self::Motor | Self::Winch => bind_keys(scene, &names, "angular_x.drive", Binding::Speed),
            _ => self.equip_wheel(scene, joint, weight),
        }
    }

    /// Every wheel's X points to the vehicle's left and its Y up, so that one control works both sides.
    fn equip_wheel(self, scene: &mut Scene, joint: Joint, weight: f64) -> Result<(), PathError> {
        let (name, subject) = (joint.name.clone(), Subject::Object(joint.name.clone()));
        let upward = scene.start_pose(joint.body.as_deref()).local_vector(DVec3::Y);
        let up = DVec3::AXES[upward.abs().max_position()] * upward[upward.abs().max_position()].signum();
        let axle = joint.axis.reject_from(up).try_normalize();
        let axle = axle.ok_or_else(|| PathError("A wheel goes on a side of the chassis".into()))?;
        let left = if axle.cross(up).element_sum() < 0.0 { -axle } else { axle };
        let size = joint.connected_body.as_deref().and_then(|wheel| own_bounds(scene, wheel));
        let radius = size.map_or(0.3, |bounds| bounds.size().max_element() / 2.0);
        // Sized for four wheels: the spring carries its share at the start, and that share again would sink it by `sag`.
        let (load, sag) = (weight / 4.0, 0.1 * radius);
        let damper = 1.4 * (load / sag * load / GRAVITY).sqrt();
        let spring = [("spring", rough(load / sag)), ("damper", rough(damper)), ("target", round_length(-sag).into())];
        let travel = Value::table([("low", round_length(-2.0 * sag).into()), ("high", round_length(3.0 * sag).into())]);
        let y = Value::table([("motion", "limited".into()), ("limit", travel), ("drive", Value::table(spring))]);
        let [axis, secondary] = [left, up].map(|vector| Value::from(round_vector(vector).to_array()));
        scene.assign(&subject, "", &Value::table([("axis", axis), ("secondary_axis", secondary), ("y", y)]))?;
        if self == Self::DrivenWheel {
            let torque = load * radius;
            scene.assign(
                &subject,
                "angular_x.drive",
                &Value::table([("damper", rough(2.0 * torque)), ("max_force", rough(torque))]),
            )?;
            let output =
                (format!("{name}.angular_x.drive.target_velocity"), (DRIVING_SPEED / radius).to_degrees().round());
            share_control(scene, &joint, ("drive", "Drive, reverse", [Key::W, Key::S], 1.5), output);
        } else if self == Self::SteeredWheel {
            let servo = Value::table([("motion", "free".into()), ("drive", Value::table([("mode", "servo".into())]))]);
            scene.assign(&subject, "angular_y", &servo)?;
            let middle = joint
                .body
                .as_deref()
                .and_then(|chassis| own_bounds(scene, chassis))
                .map_or(DVec3::ZERO, |bounds| bounds.center());
            let ahead = (joint.anchor - middle).dot(left.cross(up));
            let output = (format!("{name}.angular_y.drive.target"), STEERING_ANGLE.copysign(ahead));
            share_control(scene, &joint, ("steer", "Steer left, right", [Key::A, Key::D], 0.6), output);
        }
        Ok(())
    }
}

/// A number in two figures, since it is only a first guess.
fn rough(number: f64) -> Value {
    format!("{number:.1e}").parse().unwrap_or(number).into()
}

/// Adds the output to the control that works the same key of the chassis's other wheels, or else to a new one.
fn share_control(
    scene: &mut Scene,
    joint: &Joint,
    (name, label, keys, ramp): (&str, &str, [Key; 2], f64),
    (path, scale): (String, f64),
) {
    let is_alike = |other: &Output| {
        let (wheel, keys) = other.path.split_once('.').unwrap_or_default();
        path.split_once('.').is_some_and(|(_, own)| own == keys)
            && scene.joint(wheel).is_some_and(|other| other.body == joint.body)
    };
    let known =
        scene.controls().find(|control| control.outputs.iter().any(is_alike) && !scene.is_member(&control.name));
    let name = known.map(|control| control.name.clone()).unwrap_or_else(|| {
        let control = Control {
            name: name.into(),
            label: label.into(),
            keys: free_pair(scene, keys),
            ramp,
            ..Control::default()
        };
        scene.add(Object::Control(control))
    });
    if let Some(Object::Control(control)) = scene.object_mut(&name) {
        control.outputs.push(Output { path, scale, ..Output::default() });
    }
}

/// How far a ram can go each way, in m: along its base or, if it is upright, down to near the ground.
fn stroke(scene: &Scene, joint: &Joint, machine: &[String]) -> (f64, f64) {
    let Some(Aabb { min, max }) = joint.body.as_deref().and_then(|base| own_bounds(scene, base)) else {
        return (0.0, 1.0);
    };
    let ends = [min, max].map(|corner| (corner - joint.anchor).dot(joint.axis));
    let floors = [joint.connected_body.as_slice(), machine]
        .map(|bodies| bounds_of_all(scene, bodies).map(|bounds| bounds.min.y));
    let low = match floors {
        [Some(own), Some(all)] if (scene.start_pose(joint.body.as_deref()).rotation * joint.axis).y > 0.9 => {
            all + GROUND_CLEARANCE - own
        }
        _ => ends[0].min(ends[1]),
    };
    (round_length(low.min(0.0)), round_length(ends[0].max(ends[1]).max(0.0)))
}
