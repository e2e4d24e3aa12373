//! The loudspeaker and the gamepads. Either may be missing, and on Linux a build without the feature `devices` has neither.

#[cfg(any(feature = "devices", not(target_os = "linux")))]
mod gamepads;
#[cfg(any(feature = "devices", not(target_os = "linux")))]
mod speaker;

use crate::app::sandbox::Sandbox;

#[cfg(any(feature = "devices", not(target_os = "linux")))]
pub struct Devices {
    gamepads: gamepads::Gamepads,
    speaker: speaker::Speaker,
}

#[cfg(any(feature = "devices", not(target_os = "linux")))]
impl Devices {
    pub const ARE_BUILT: bool = true;

    pub fn open() -> Self {
        Self { gamepads: gamepads::Gamepads::open(), speaker: speaker::Speaker::default() }
    }

    /// Passes the gamepad's state to the sandbox, and returns whether that has changed.
    pub fn read(&mut self, sandbox: &mut Sandbox) -> bool {
        sandbox.take_gamepad(self.gamepads.state())
    }

    /// Plays what has happened since the last frame.
    pub fn play(&mut self, sandbox: &mut Sandbox) {
        self.speaker.play(sandbox);
    }
}

#[cfg(not(any(feature = "devices", not(target_os = "linux"))))]
pub struct Devices;

#[cfg(not(any(feature = "devices", not(target_os = "linux"))))]
impl Devices {
    pub const ARE_BUILT: bool = false;

    pub fn open() -> Self {
        Self
    }

    pub fn read(&mut self, sandbox: &mut Sandbox) -> bool {
        sandbox.take_gamepad(None)
    }

    pub fn play(&mut self, sandbox: &mut Sandbox) {
        sandbox.play_sound(None);
    }
}
