//! Adds a coupling from a preset. It turns teeth, radii and leads into factors, and takes their signs from how the joints lie.

use glam::DVec3;

use crate::scene::rounding::{round_figures, round_length};
use crate::scene::{AxisName, BodyKind, Coupling, Joint, Object, PathError, Scene, Shape, Term};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CouplingPreset {
    Gears,
    Belt,
    Rack,
    Screw,
    Differential,
    Planetary,
    Clutch,
}

/// One of the axes that a preset couples.
#[derive(Clone, Copy)]
pub struct Role {
    pub name: &'static str,
    pub turns: bool,
}

/// A number that a preset asks for.
#[derive(Clone, Copy)]
pub struct Question {
    pub label: &'static str,
    pub unit: &'static str,
    usual: f64,
    /// The role whose part may give the answer by its shapes.
    role: usize,
}

impl CouplingPreset {
    pub const ALL: [Self; 7] =
        [Self::Gears, Self::Belt, Self::Rack, Self::Screw, Self::Differential, Self::Planetary, Self::Clutch];

    pub fn word(self) -> &'static str {
        ["gears", "belt", "rack", "screw", "differential", "planetary", "clutch"][self as usize]
    }

    /// In the order of the coupling's terms.
    pub fn roles(self) -> Vec<Role> {
        let names: &[&str] = match self {
            Self::Gears => &["first gear", "second gear"],
            Self::Belt => &["first pulley", "second pulley"],
            Self::Rack => &["rack", "pinion"],
            Self::Screw => &["nut", "screw"],
            Self::Differential => &["cage", "first wheel", "second wheel"],
            Self::Planetary => &["sun", "ring", "carrier"],
            Self::Clutch => &["driving shaft", "driven shaft"],
        };
        names.iter().map(|&name| Role { name, turns: !["rack", "nut"].contains(&name) }).collect()
    }

    pub fn questions(self) -> Vec<Question> {
        let ask = |label, unit, usual, role| Question { label, unit, usual, role };
        match self {
            Self::Gears => vec![ask("First gear", TEETH, 20.0, 0), ask("Second gear", TEETH, 40.0, 1)],
            Self::Belt => vec![ask("First radius", METRES, 0.1, 0), ask("Second radius", METRES, 0.2, 1)],
            Self::Rack => vec![ask("Pinion's radius", METRES, 0.1, 1)],
            Self::Screw => vec![ask("Lead", "m a turn", 0.01, 1)],
            Self::Differential => Vec::new(),
            Self::Planetary => vec![ask("Sun", TEETH, 20.0, 0), ask("Ring", TEETH, 60.0, 1)],
            Self::Clutch => vec![ask("Slips above", "N·m", 100.0, 0)],
        }
    }

    /// What it is called when it runs the other way; `None` if it cannot.
    pub fn reversal(self) -> Option<&'static str> {
        match self {
            Self::Gears => Some("Internal gear"),
            Self::Belt => Some("Crossed belt"),
            Self::Rack => Some("The other way"),
            Self::Screw => Some("Left-hand thread"),
            Self::Differential | Self::Planetary | Self::Clutch => None,
        }
    }
}

const TEETH: &str = "teeth";
const METRES: &str = "m";

/// A coupling that is being made: first its joints are picked, and then its questions are answered.
#[derive(Clone, Debug, PartialEq)]
pub struct CouplingDraft {
    pub preset: CouplingPreset,
    /// By role: the joint and its axis, once they are picked.
    pub axes: Vec<Option<(String, usize)>>,
    /// By question.
    pub answers: Vec<f64>,
    pub is_reversed: bool,
}

impl CouplingDraft {
    pub fn new(preset: CouplingPreset) -> Self {
        let answers = preset.questions().iter().map(|question| question.usual).collect();
        Self { preset, axes: vec![None; preset.roles().len()], answers, is_reversed: false }
    }

    /// The first role that has no joint yet.
    pub fn wanted(&self) -> Option<Role> {
        self.preset.roles().into_iter().zip(&self.axes).find_map(|(role, axis)| axis.is_none().then_some(role))
    }

    /// Gives the first role that it can fill to one of the `clicked` objects. A body stands for the joints that carry it.
    pub fn pick(&mut self, scene: &Scene, clicked: &[String]) -> Result<(), PathError> {
        let Some(wanted) = self.wanted() else { return Ok(()) };
        let roles = self.preset.roles();
        let open = || (0..roles.len()).filter(|&role| self.axes[role].is_none());
        let mut choices = clicked.iter().flat_map(|name| joints_meant_by(scene, name)).flat_map(|joint| {
            let pairs = open().flat_map(|role| joint.moving_axes().map(move |axis| (role, axis)));
            pairs.map(|(role, axis)| (role, Some((joint.name.clone(), axis))))
        });
        let fits = |(role, axis): &(usize, Option<(String, usize)>)| {
            !self.axes.contains(axis) && axis.as_ref().is_some_and(|(_, axis)| roles[*role].turns == (*axis >= 3))
        };
        let Some((role, axis)) = choices.find(fits) else {
            let motion = if wanted.turns { "turns, such as a hinge" } else { "slides" };
            return Err(PathError(format!("The {} needs a joint of its own that {motion}", wanted.name)));
        };
        drop(choices);
        let part = axis.as_ref().and_then(|(joint, _)| scene.body(moving_part(scene, scene.joint(joint)?).0?));
        let shapes = part.map_or(&[][..], |body| &body.shapes);
        for (question, answer) in
            self.preset.questions().iter().zip(&mut self.answers).filter(|(own, _)| own.role == role)
        {
            *answer = answer_from(shapes, question).unwrap_or(*answer);
        }
        self.axes[role] = axis;
        Ok(())
    }

    /// Adds the coupling, and returns its name.
    pub fn add_to(&self, scene: &mut Scene) -> Result<String, PathError> {
        let joints: Option<Vec<_>> = self
            .axes
            .iter()
            .map(|own| own.as_ref().and_then(|(name, axis)| Some((scene.joint(name)?, *axis))))
            .collect();
        let joints = joints.ok_or(PathError("Click its joints first".into()))?;
        for (question, answer) in self.preset.questions().iter().zip(&self.answers) {
            if !(answer.is_finite() && *answer > 0.0) {
                return Err(PathError(format!("{} must be a number above zero", question.label)));
            }
        }
        let terms = joints.iter().zip(self.factors(scene, &joints)).map(|(&(joint, axis), factor)| Term {
            joint: joint.name.clone(),
            axis: joint.moving_axes().nth(1).map(|_| AxisName::ALL[axis]),
            factor: round_figures(factor),
        });
        let max_force = if self.preset == CouplingPreset::Clutch { self.answers[0] } else { f64::INFINITY };
        let coupling =
            Coupling { name: self.preset.word().into(), terms: terms.collect(), max_force, ..Coupling::default() };
        Ok(scene.add(Object::Coupling(coupling)))
    }

    fn factors(&self, scene: &Scene, joints: &[(&Joint, usize)]) -> Vec<f64> {
        let lines: Vec<[DVec3; 2]> = joints.iter().map(|&(joint, axis)| line_of(scene, joint, axis)).collect();
        let sign = |cosine: f64| if cosine < -1e-3 { -1.0 } else { 1.0 };
        // Whether a role's part goes the same way as the first one's, when both readings rise.
        let sense = |role: usize| sign(lines[0][1].dot(lines[role][1]));
        let (answers, way) = (&self.answers, if self.is_reversed { -1.0 } else { 1.0 });
        match self.preset {
            CouplingPreset::Gears => vec![answers[0], way * sense(1) * answers[1]],
            CouplingPreset::Belt => vec![answers[0], -way * sense(1) * answers[1]],
            CouplingPreset::Rack => {
                let [[on_rack, along], [on_axle, axle]] = [lines[0], lines[1]];
                let rim_motion = axle.cross(on_rack - on_axle).normalize_or_zero();
                vec![1.0, -way * sign(rim_motion.dot(along)) * answers[0].to_radians()]
            }
            // A right-hand screw advances along its turn, and draws a separate nut the other way.
            CouplingPreset::Screw if joints[0].0.name == joints[1].0.name => vec![1.0, -way * answers[0] / 360.0],
            CouplingPreset::Screw => vec![1.0, way * sense(1) * answers[0] / 360.0],
            CouplingPreset::Differential => vec![2.0, -sense(1), -sense(2)],
            // Willis's equation.
            CouplingPreset::Planetary => vec![answers[0], sense(1) * answers[1], -sense(2) * (answers[0] + answers[1])],
            CouplingPreset::Clutch => vec![1.0, -sense(1)],
        }
    }
}

/// The joint of that name, or the joints that carry the body of that name.
fn joints_meant_by<'a>(scene: &'a Scene, name: &'a str) -> impl Iterator<Item = &'a Joint> {
    let carrying = scene.joints().filter(move |joint| moving_part(scene, joint).0 == Some(name));
    scene.joint(name).into_iter().chain(carrying)
}

/// The body that a joint carries, and the sign of that body's motion when the joint's readings rise.
fn moving_part<'a>(scene: &Scene, joint: &'a Joint) -> (Option<&'a str>, f64) {
    let connected = joint.connected_body.as_deref();
    let is_fixed = connected.and_then(|name| scene.body(name)).is_none_or(|body| body.kind == BodyKind::Static);
    if is_fixed { (joint.body.as_deref(), -1.0) } else { (connected, 1.0) }
}

/// In the world at the start: a point of the joint, and the direction along or about which its part moves as `axis` rises.
/// The point of a sliding part is its origin, since the anchor of a rail may be anywhere.
fn line_of(scene: &Scene, joint: &Joint, axis: usize) -> [DVec3; 2] {
    let (carrier, (part, sign)) = (scene.start_pose(joint.body.as_deref()), moving_part(scene, joint));
    let point = if axis < 3 { scene.start_pose(part).position } else { carrier.point(joint.anchor) };
    [point, carrier.rotation * joint.basis().unwrap_or_default() * DVec3::AXES[axis % 3] * sign]
}

/// The teeth or the radius of the largest wheel among `shapes`, which a toothed one always counts as.
fn answer_from(shapes: &[Shape], question: &Question) -> Option<f64> {
    let wheels = shapes.iter().filter_map(|shape| Some((shape.teeth, shape.radius?)));
    let (teeth, radius) = wheels.max_by(|a, b| a.0.is_some().cmp(&b.0.is_some()).then(a.1.total_cmp(&b.1)))?;
    match question.unit {
        TEETH => teeth,
        METRES => Some(round_length(radius)),
        _ => None,
    }
}
