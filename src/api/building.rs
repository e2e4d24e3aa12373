//! Scenes that are made in code, and saving them.

use std::path::Path;

use super::{Error, Pose};
use crate::output::save_scene;
use crate::scene::{Object, PathError, Scene, Subject, Value};

/// A solid shape about its body's origin. Lengths are in m.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// With these full edge lengths.
    Box([f64; 3]),
    /// With this radius.
    Sphere(f64),
    /// It lies along Y.
    Capsule {
        /// Of the caps too.
        radius: f64,
        /// Between the caps' centres.
        length: f64,
    },
    /// It lies along Y.
    Cylinder {
        /// Of its ends.
        radius: f64,
        /// From end to end.
        length: f64,
    },
    /// The convex hull of these points.
    Hull(Vec<[f64; 3]>),
}

impl Shape {
    fn value(self) -> Value {
        let round = |kind: &str, radius: f64, length: f64| {
            Value::table([("type", kind.into()), ("radius", radius.into()), ("length", length.into())])
        };
        match self {
            Self::Box(size) => Value::table([("type", "box".into()), ("size", size.into())]),
            Self::Sphere(radius) => Value::table([("type", "sphere".into()), ("radius", radius.into())]),
            Self::Capsule { radius, length } => round("capsule", radius, length),
            Self::Cylinder { radius, length } => round("cylinder", radius, length),
            Self::Hull(points) => Value::table([
                ("type", "hull".into()),
                ("points", Value::List(points.into_iter().map(Value::from).collect())),
            ]),
        }
    }
}

/// What a joint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointType {
    /// Nothing.
    Fixed,
    /// Turning about its axis.
    Hinge,
    /// Sliding along its axis.
    Slider,
    /// All turning.
    Ball,
    /// Everything, until its keys say otherwise.
    Configurable,
}

/// An object's name, and the keys that are set on it in turn.
#[derive(Clone, Debug)]
struct Keys {
    name: String,
    values: Vec<(String, Value)>,
}

/// Defines a description of an object, with a method for each of the listed keys.
macro_rules! description {
    ($(#[$about:meta])* $kind:ident { $($(#[$doc:meta])* $key:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $kind(Keys);

        impl $kind {
            fn named(name: &str) -> Self {
                Self(Keys { name: name.into(), values: Vec::new() })
            }

            /// Sets any key of the scene format, or a part of one, as in `x.drive.spring`.
            pub fn with(mut self, keys: &str, value: impl Into<Value>) -> Self {
                self.0.values.push((keys.into(), value.into()));
                self
            }

            $($(#[$doc])*
            pub fn $key(self, $key: $type) -> Self {
                self.with(stringify!($key), $key)
            })*
        }
    };
}

description! {
    /// A rigid body that is to be added to a scene.
    Body {
        /// Of its origin, in m.
        position: [f64; 3],
        /// Of its centre of mass, in m/s.
        velocity: [f64; 3],
        /// In kg. Without it, the body has the density of water.
        mass: f64,
        /// Coulomb's coefficient.
        friction: f64,
        /// From 0 to 1.
        restitution: f64,
    }
}

description! {
    /// A joint that is to be added to a scene.
    Joint {
        /// The origin of the joint's frame, in the frame of the body that carries it, in m.
        anchor: [f64; 3],
        /// The X axis of the joint's frame, in the frame of that body.
        axis: [f64; 3],
    }
}

description! {
    /// A rope that is to be added to a scene.
    Rope {
        /// Where it ends on its first body, in m.
        anchor: [f64; 3],
        /// Where it ends on its second body, in m.
        connected_anchor: [f64; 3],
        /// In m. Without it, the rope starts just taut.
        length: f64,
    }
}

impl Body {
    /// A dynamic body at the origin.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self::named(name).with("shapes", Value::List(vec![shape.value()]))
    }

    /// Makes it static, so that it never moves.
    pub fn fixed(self) -> Self {
        self.with("kind", "static")
    }

    /// Where it starts.
    pub fn pose(self, pose: Pose) -> Self {
        self.position(pose.position).with("rotation", Value::of_numbers(pose.rotation))
    }
}

fn body_or_world(name: Option<&str>) -> Value {
    name.map_or(Value::Absent, Value::from)
}

impl Joint {
    /// `body` carries the joint's frame, in which `connected_body` is measured. `None` is the world.
    pub fn new(name: &str, kind: JointType, body: Option<&str>, connected_body: Option<&str>) -> Self {
        let joint = Self::named(name).with("type", format!("{kind:?}").to_lowercase().as_str());
        joint.with("body", body_or_world(body)).with("connected_body", body_or_world(connected_body))
    }
}

impl Rope {
    /// `body` has the winch. `None` is the world.
    pub fn new(name: &str, body: Option<&str>, connected_body: Option<&str>) -> Self {
        Self::named(name).with("body", body_or_world(body)).with("connected_body", body_or_world(connected_body))
    }
}

/// Adds objects to a scene, and checks them all together at the end.
///
/// ```
/// use derrick::{Body, Joint, JointType, SceneBuilder, Shape, Sim};
///
/// let mut builder = SceneBuilder::default();
/// builder.body(Body::new("weight", Shape::Sphere(0.1)).mass(10.0));
/// let rail = Joint::new("rail", JointType::Slider, None, Some("weight")).axis([0.0, 1.0, 0.0]);
/// builder.joint(rail.with("x.drive.spring", 1000.0).with("x.drive.damper", 200.0));
///
/// let mut sim = Sim::new(&builder.build()?);
/// let weight = sim.body_handle("weight")?;
/// sim.run_until(3.0);
/// assert!((sim.pose(weight)?.position[1] + 10.0 * 9.81 / 1000.0).abs() < 1e-4);
/// # Ok::<(), derrick::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SceneBuilder {
    start: Scene,
    objects: Vec<(Object, Keys)>,
    changes: Vec<(String, Value)>,
}

impl From<Scene> for SceneBuilder {
    /// Starts with all that the scene has.
    fn from(start: Scene) -> Self {
        Self { start, ..Self::default() }
    }
}

impl SceneBuilder {
    /// Adds a body.
    pub fn body(&mut self, body: Body) -> &mut Self {
        self.objects.push((Object::Body(Default::default()), body.0));
        self
    }

    /// Adds a joint. Its bodies may be added later.
    pub fn joint(&mut self, joint: Joint) -> &mut Self {
        self.objects.push((Object::Joint(Default::default()), joint.0));
        self
    }

    /// Adds a rope. Its bodies may be added later.
    pub fn rope(&mut self, rope: Rope) -> &mut Self {
        self.objects.push((Object::Rope(Default::default()), rope.0));
        self
    }

    /// Sets the value that a path such as `world.gravity` starts with.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> &mut Self {
        self.changes.push((path.into(), value.into()));
        self
    }

    /// The scene, if it passes the same checks as a file.
    pub fn build(&self) -> Result<Scene, Error> {
        let mut scene = self.start.clone();
        for (blank, Keys { name, values }) in &self.objects {
            if scene.has(name) {
                return Err(Error::DuplicateName(name.clone()));
            }
            let mut object = blank.clone();
            object.name_mut().clone_from(name);
            scene.objects.insert(std::sync::Arc::new(object));
            for (keys, value) in values {
                let assigned = scene.assign(&Subject::Object(name.clone()), keys, value);
                assigned.map_err(|error| PathError(format!("{name}.{keys}: {error}")))?;
            }
        }
        scene.validate_edit(&self.start)?;
        Ok(scene.with_changes(&self.changes)?)
    }
}

impl Scene {
    /// Writes it as a scene file, in one step. The models that it needs are copied beside the file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        save_scene(self, path.as_ref()).map(drop).map_err(|cause| Error::Write(path.as_ref().into(), cause))
    }
}
