//! Reading and working a running scene through handles.

use glam::DVec3;

use super::Error;
use crate::geometry::Ray;
use crate::physics::{self, BodyId};
use crate::scene::{Channel, PathError, Value};
use crate::sim::Sim;

/// A rigid or soft body of the [`Sim`] that it came from, and of that one's clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BodyHandle(BodyId);

/// A joint of a [`Sim`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JointHandle(String);

/// A path of a [`Sim`] that is known to have led to a number, such as a control's input or a rope's tension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberHandle(String);

/// A place and an orientation in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In m.
    pub position: [f64; 3],
    /// A unit quaternion: x, y, z and w.
    pub rotation: [f64; 4],
}

/// One of the six axes of a joint's frame. A slider moves along `X`, and a hinge turns about `AngularX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
    AngularX,
    AngularY,
    AngularZ,
}

/// What one axis of a joint is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AxisState {
    /// In m or degrees.
    pub position: f64,
    /// In m/s or °/s.
    pub velocity: f64,
    /// What its drive exerts, in N or N·m, as the mean over the last step.
    pub effort: f64,
}

/// Where a ray meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body that it meets.
    pub body: BodyHandle,
    /// From the ray's origin, in m.
    pub distance: f64,
    /// The surface's outward unit normal.
    pub normal: [f64; 3],
}

impl Sim {
    /// The body of this name.
    pub fn body_handle(&self, name: &str) -> Result<BodyHandle, Error> {
        self.find_body(name).map(BodyHandle).ok_or_else(|| Error::NotFound(name.into()))
    }

    /// The enabled joint of this name.
    pub fn joint_handle(&self, name: &str) -> Result<JointHandle, Error> {
        self.find_joint(name).map(|_| JointHandle(name.into())).ok_or_else(|| Error::NotFound(name.into()))
    }

    /// The number at a path such as `hoist.value`.
    pub fn number_handle(&self, path: &str) -> Result<NumberHandle, Error> {
        self.get(path)?.number().map(|_| NumberHandle(path.into())).ok_or_else(|| Error::NotFound(path.into()))
    }

    /// The present value of a number.
    pub fn read(&self, number: &NumberHandle) -> Result<f64, Error> {
        self.number_at(&number.0).ok_or(Error::Gone)
    }

    /// Sets a number, and wakes what it affects.
    pub fn write(&mut self, number: &NumberHandle, value: f64) -> Result<(), Error> {
        self.read(number)?;
        Ok(self.set(&number.0, value)?)
    }

    /// The name of a body.
    pub fn name(&self, body: BodyHandle) -> Result<&str, Error> {
        self.rigid(body).map(|_| self.name_of(body.0))
    }

    /// Where a body's origin is.
    pub fn pose(&self, body: BodyHandle) -> Result<Pose, Error> {
        let pose = self.rigid(body)?.pose();
        Ok(Pose { position: pose.position.into(), rotation: pose.rotation.into() })
    }

    /// Puts a body there at once, with the velocity that it has.
    pub fn set_pose(&mut self, body: BodyHandle, pose: Pose) -> Result<(), Error> {
        let (name, rotation) = (self.name(body)?, Value::of_numbers(pose.rotation));
        self.scene().check_key(&crate::scene::Path { name, keys: vec!["rotation"] }, &rotation)?;
        self.set_key(body, "position", pose.position.into())?;
        self.set_key(body, "rotation", rotation)
    }

    /// Of a body's centre of mass, in m/s.
    pub fn velocity(&self, body: BodyHandle) -> Result<[f64; 3], Error> {
        Ok(self.rigid(body)?.velocity().into())
    }

    /// Sets the velocity of a body's centre of mass, in m/s.
    pub fn set_velocity(&mut self, body: BodyHandle, velocity: [f64; 3]) -> Result<(), Error> {
        self.set_key(body, "velocity", velocity.into())
    }

    /// The sum of the contact forces on a body over the last step, in N.
    pub fn contact_force(&self, body: BodyHandle) -> Result<[f64; 3], Error> {
        self.rigid(body).map(|_| self.world().contact_force(body.0).into())
    }

    /// Sets the force (N) at a body's centre of mass, in world axes. It acts until it is changed.
    pub fn set_force(&mut self, body: BodyHandle, force: [f64; 3]) -> Result<(), Error> {
        self.set_key(body, "force", force.into())
    }

    /// Sets the torque (N·m) on a body, in world axes. It acts until it is changed.
    pub fn set_torque(&mut self, body: BodyHandle, torque: [f64; 3]) -> Result<(), Error> {
        self.set_key(body, "torque", torque.into())
    }

    /// What one axis of a joint is doing.
    pub fn axis(&self, joint: &JointHandle, axis: Axis) -> Result<AxisState, Error> {
        let gauge = &self.world().gauges(self.find_joint(&joint.0).ok_or(Error::Gone)?)[axis as usize];
        let shown = |value: f64| if axis as usize > 2 { value.to_degrees() } else { value };
        Ok(AxisState { position: shown(gauge.value), velocity: shown(gauge.speed), effort: gauge.effort })
    }

    /// Sets the target of an axis's drive, in m or degrees.
    pub fn set_target(&mut self, joint: &JointHandle, axis: Axis, target: f64) -> Result<(), Error> {
        self.set_drive_key(joint, axis, "target", target)
    }

    /// Sets the target velocity of an axis's drive, in m/s or °/s.
    pub fn set_target_velocity(&mut self, joint: &JointHandle, axis: Axis, velocity: f64) -> Result<(), Error> {
        self.set_drive_key(joint, axis, "target_velocity", velocity)
    }

    fn set_drive_key(&mut self, joint: &JointHandle, axis: Axis, key: &str, value: f64) -> Result<(), Error> {
        self.find_joint(&joint.0).ok_or(Error::Gone)?;
        let axis = ["x", "y", "z", "angular_x", "angular_y", "angular_z"][axis as usize];
        Ok(self.set(&format!("{}.{axis}.drive.{key}", joint.0), value)?)
    }

    /// The first body within `length` (m) along a ray, of those that block the channel `visibility`.
    ///
    /// ```
    /// let sim = derrick::Sim::new(&derrick::Scene::open("crane-truck")?);
    /// let hit = sim.cast_ray([20.0, 5.0, 0.0], [0.0, -1.0, 0.0], 100.0)?.unwrap();
    /// assert!(sim.name(hit.body)? == "ground" && (hit.distance - 5.0).abs() < 1e-9);
    /// # Ok::<(), derrick::Error>(())
    /// ```
    pub fn cast_ray(&self, origin: [f64; 3], direction: [f64; 3], length: f64) -> Result<Option<Hit>, Error> {
        let origin = DVec3::from(origin);
        let direction = DVec3::from(direction).try_normalize().filter(|_| origin.is_finite() && length >= 0.0);
        let direction =
            direction.ok_or(PathError("a ray needs an origin, a direction and a length of 0 or more".into()))?;
        let hit =
            self.world().cast_ray(&Ray { origin, direction }, length.min(1e9), Channel::Visibility.bit(), |_| true);
        Ok(hit.map(|(id, hit)| Hit { body: BodyHandle(id), distance: hit.distance, normal: hit.normal.into() }))
    }

    fn rigid(&self, BodyHandle(id): BodyHandle) -> Result<&physics::Body, Error> {
        self.world().has_body(id).then(|| self.world().body(id)).ok_or(Error::Gone)
    }

    fn set_key(&mut self, body: BodyHandle, key: &str, value: Value) -> Result<(), Error> {
        Ok(self.set(&format!("{}.{key}", self.name(body)?), value)?)
    }
}
