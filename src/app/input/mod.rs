//! What keys and the mouse mean.

mod camera_input;
mod command;
mod keyboard;
mod machine;

pub use camera_input::control_camera;
pub use command::{Command, DockTab, IS_APPLE, MODIFIER};
pub use keyboard::Keyboard;
pub use machine::ActiveMachine;
