//! URDF, the robot format of ROS.
//!
//! `xml` mends a file's text, `robot` is what it says, `package` finds its meshes, and `links` and `joints` make the scene. A body's frame is its
//! link's, so anchors, axes and inertias keep the file's numbers, and only the root is turned from Z up to Y up.

mod joints;
mod links;
mod package;
mod robot;
mod xml;

use std::path::Path;

use super::draft::Draft;
use super::refusal;
use crate::scene::{Object, read_text};
use links::Links;
use robot::Robot;

#[derive(Clone, Copy, Default)]
pub struct RobotOptions {
    /// Whether the root is static, whatever the file says.
    pub is_fixed: bool,
    /// Whether the joints get no servos.
    pub is_limp: bool,
}

pub fn read(path: &Path, options: RobotOptions) -> Result<Draft, String> {
    let text = read_text(path).map_err(|error| error.to_string())?;
    let mut draft = Draft::new(path);
    let robot = Robot::parse(&text, &mut draft)
        .map_err(|(line, cause)| format!("{}:{line}{}", path.display(), refusal(Path::new(""), &cause)))?;
    let starts = joints::start_coordinates(&robot, &mut draft);
    let links = Links::new(&robot, &starts, options.is_fixed, &package::Package::around(path), &mut draft);
    joints::add_joints(&robot, &links, &starts, options.is_limp, &mut draft);
    links.bodies.into_iter().for_each(|body| draft.add(Object::Body(body)));
    Ok(draft)
}
