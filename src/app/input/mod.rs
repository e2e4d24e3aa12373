//! What keys, the mouse and a gamepad mean.

mod camera_input;
mod command;
pub mod gamepad;
mod keyboard;
mod machine;

pub use camera_input::control_camera;
pub use command::{Command, DockTab, IS_APPLE, MODIFIER};
pub use gamepad::{Binding, Gamepad, PadState};
pub use keyboard::Keyboard;
pub use machine::ActiveMachine;
