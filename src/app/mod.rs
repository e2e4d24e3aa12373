//! The desktop program.
//!
//! `platform` runs the window and hands its events to the `Sandbox`, which owns all else. The `session` is the open
//! document with its running simulation, and `files` opens and saves it. `view` turns it into a draw list. The `panels`
//! only read it, and return requests for the sandbox to carry out.

mod capture;
mod files;
mod input;
mod panels;
mod platform;
mod sandbox;
mod session;
mod settings;
mod storage;
mod view;
mod work;

pub use crate::render::Quality;
pub use capture::{Film, Photographer};
pub use platform::run;
