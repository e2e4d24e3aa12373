//! The typed part of the library: building a scene in code, and working a simulation through handles.

mod building;
mod error;
mod handles;

pub use building::{Body, Joint, JointType, Rope, SceneBuilder, Shape};
pub use error::Error;
pub use handles::{Axis, AxisState, BodyHandle, Hit, JointHandle, NumberHandle, Pose};
