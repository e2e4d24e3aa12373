//! Reads the gamepad that was last used. One can be plugged in or out at any time.

use gilrs::{Axis, Button, GamepadId, Gilrs, GilrsBuilder};

use crate::app::input::PadState;
use crate::scene::Pad;

pub struct Gamepads {
    /// `None` if the system has no way to reach gamepads.
    system: Option<Gilrs>,
    active: Option<GamepadId>,
}

impl Gamepads {
    pub fn open() -> Self {
        // The dead zones are Derrick's own, so that they are the same on every pad.
        Self {
            system: GilrsBuilder::new().with_default_filters(false).set_update_state(true).build().ok(),
            active: None,
        }
    }

    /// `None` while there is no gamepad.
    pub fn state(&mut self) -> Option<PadState> {
        let (system, mut tapped) = (self.system.as_mut()?, Vec::new());
        while let Some(gilrs::Event { id, event, .. }) = system.next_event() {
            match event {
                gilrs::EventType::ButtonPressed(button, _) => (self.active, _) = (Some(id), tapped.push(button)),
                gilrs::EventType::AxisChanged(_, value, _) if value.abs() > 0.5 => self.active = Some(id),
                _ => {}
            }
        }
        let pad =
            self.active.and_then(|id| system.connected_gamepad(id)).or(system.gamepads().next().map(|(_, pad)| pad))?;
        // A press that began and ended between two frames still counts.
        let is_down = |button: Button| pad.is_pressed(button) || tapped.contains(&button);
        let travel = |button: Button| pad.button_data(button).map_or(0.0, |data| data.value());
        // Some pads give their direction pad as two axes.
        let hat = [Axis::DPadX, Axis::DPadY].map(|axis| pad.value(axis));
        let buttons = [
            (Pad::RightBumper, is_down(Button::RightTrigger)),
            (Pad::DpadUp, is_down(Button::DPadUp) || hat[1] > 0.5),
            (Pad::DpadDown, is_down(Button::DPadDown) || hat[1] < -0.5),
            (Pad::DpadLeft, is_down(Button::DPadLeft) || hat[0] < -0.5),
            (Pad::DpadRight, is_down(Button::DPadRight) || hat[0] > 0.5),
            (Pad::South, is_down(Button::South)),
            (Pad::East, is_down(Button::East)),
            (Pad::West, is_down(Button::West)),
            (Pad::North, is_down(Button::North)),
            (Pad::LeftClick, is_down(Button::LeftThumb)),
            (Pad::RightClick, is_down(Button::RightThumb)),
        ];
        Some(PadState {
            name: pad.name().into(),
            sticks: [[Axis::LeftStickX, Axis::LeftStickY], [Axis::RightStickX, Axis::RightStickY]]
                .map(|stick| stick.map(|axis| pad.value(axis).into())),
            triggers: [Button::LeftTrigger2, Button::RightTrigger2].map(|trigger| travel(trigger).into()),
            buttons: buttons.into_iter().filter_map(|(input, is_down)| is_down.then_some(input)).collect(),
            is_shifted: is_down(Button::LeftTrigger),
            start: is_down(Button::Start),
            select: is_down(Button::Select),
        })
    }
}
