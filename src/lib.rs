//! Derrick: a physics sandbox with exact joints, ropes and machines.
//!
//! A [`Scene`] is what a scene file holds, and a [`Sim`] runs one. Both are plain values that can be cloned.
//! A scene comes from a file, from TOML text or from a [`SceneBuilder`]. In a running one, [`Sim::body_handle`], [`Sim::joint_handle`] and
//! [`Sim::number_handle`] turn a name into a handle. Anything else is read and set by path, as in `hoist_rope.tension`.
//! `docs/scene-format.md` lists the keys and paths. With `default-features = false`, no window or GPU code is built.
//! `examples/swing.rs` and `examples/crane.rs` are whole programs.

#![deny(unsafe_code)]
#![warn(missing_docs)]
// Some of what the lower layers offer is used by the window alone.
#![cfg_attr(not(feature = "graphics"), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "graphics")]
mod app;
mod assets;
mod cli;
#[cfg(feature = "graphics")]
mod editor;
mod exchange;
mod geometry;
mod output;
mod physics;
#[cfg(feature = "graphics")]
mod render;
mod scene;
mod sim;
#[cfg(feature = "graphics")]
// With no device to play on, nothing asks for samples.
#[cfg_attr(not(feature = "devices"), allow(dead_code))]
mod sound;
#[cfg(test)]
mod testing;

pub use api::{
    Axis, AxisState, Body, BodyHandle, Error, Hit, Joint, JointHandle, JointType, NumberHandle, Pose, Rope,
    SceneBuilder, Shape,
};
#[doc(hidden)]
pub use cli::main;
pub use scene::{PathError, Scene, SceneError, Value};
pub use sim::{Event, EventKind, Sim};
