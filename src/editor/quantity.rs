//! A number that a person can set: one at a path, or a figure of some spring drives that stands for two keys of each.

use std::fmt;

use super::command::Command;
use crate::scene::{AXIS_KEYS, Scene, Subject, Value};
use crate::sim::Tuning;

#[derive(Clone)]
pub enum Quantity {
    Path(String),
    Tuned(Figure, Springs),
}

#[derive(Clone, Copy)]
pub enum Figure {
    Frequency,
    DampingRatio,
}

/// The drives on one axis of some joints, which are tuned together.
#[derive(Clone)]
pub struct Springs {
    pub axis: usize,
    /// Each joint's name, and its tuning, or `None` if something else holds that axis.
    pub joints: Vec<(String, Option<Tuning>)>,
    /// The frequency (Hz) and the damping ratio, by [`Figure`]. The one that is not set stays as it is here.
    pub figures: [f64; 2],
}

impl Figure {
    pub const BOTH: [Self; 2] = [Self::Frequency, Self::DampingRatio];

    pub fn name_and_unit(self) -> (&'static str, &'static str) {
        [("frequency", "Hz"), ("damping ratio", "")][self as usize]
    }
}

impl Springs {
    /// Each joint's name, with the table of its drive's keys that `keys` makes from its tuning.
    pub fn drives(&self, keys: impl Fn(&Tuning) -> Result<Value, String>) -> Result<Vec<(String, Value)>, String> {
        let drive = |(name, tuning): &(String, Option<Tuning>)| {
            Ok((name.clone(), keys(tuning.as_ref().ok_or(format!("something else holds {name}"))?)?))
        };
        self.joints.iter().map(drive).collect()
    }

    /// The springs and dampers that give `figure` this value.
    pub fn drives_for(&self, figure: Figure, value: f64) -> Result<Vec<(String, Value)>, String> {
        let mut figures = self.figures;
        figures[figure as usize] = value;
        self.drives(|tuning| {
            let [spring, damper] = tuning.spring_and_damper(figures[0], figures[1])?;
            Ok(Value::table([("spring", spring.into()), ("damper", damper.into())]))
        })
    }
}

impl Quantity {
    pub fn unit(&self, scene: &Scene) -> &'static str {
        match self {
            Self::Path(path) => scene.unit_of(path),
            Self::Tuned(figure, _) => figure.name_and_unit().1,
        }
    }

    /// A copy of `scene` in which it has this value, or why it cannot.
    pub fn set_in(&self, scene: &Scene, value: f64) -> Result<Scene, String> {
        let changes = match self {
            Self::Path(path) => vec![(path.clone(), value.into())],
            Self::Tuned(figure, springs) => {
                let path = |(name, keys)| (format!("{name}.{}.drive", AXIS_KEYS[springs.axis]), keys);
                springs.drives_for(*figure, value)?.into_iter().map(path).collect()
            }
        };
        scene.with_changes(&changes).map_err(|error| error.to_string())
    }

    /// The edit that gives it this value.
    pub fn command(&self, value: f64) -> Command {
        match self {
            Self::Path(path) => match Subject::and_keys_of(path) {
                Ok((subject, keys)) => Command::SetProperty { subject, keys: keys.into(), value: value.into() },
                Err(error) => Command::refusal(error.to_string()),
            },
            Self::Tuned(figure, springs) => Command::tuning(springs.axis, springs.drives_for(*figure, value)),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (figure, Springs { axis, joints, .. }) = match self {
            Self::Path(path) => return formatter.write_str(path),
            Self::Tuned(figure, springs) => (figure.name_and_unit().0, springs),
        };
        match &joints[..] {
            [(name, _)] => write!(formatter, "{name}.{} {figure}", AXIS_KEYS[*axis]),
            _ => write!(formatter, "the {figure} of {} springs", joints.len()),
        }
    }
}
