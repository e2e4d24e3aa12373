//! A joint as the fields of Unity's ConfigurableJoint. `docs/joints.md` has the signs and their sources.
//!
//! One ConfigurableJoint has a single even linear limit, even swing limits, one drive for both swings, and either that or a slerp
//! drive. What does not fit goes to further ones between the same frames, each of which holds only that.

use glam::{DQuat, DVec3};

use super::{mirrored, mirrored_turn, slerp_factors};
use crate::exchange::joints::degrees_of;
use crate::exchange::link::{Link, SpringDrive};
use crate::exchange::report::Report;
use crate::physics::{Freedom, Spring, Stop, rotation_at};

/// Degrees: the widest angular limit that Unity takes.
const WIDEST: f64 = 177.0;

/// A value in Unity's units and handedness.
pub enum Field {
    Number(f64),
    Flag(bool),
    Vector(DVec3),
    Rotation(DQuat),
    /// Its number in a file, and its name in C#.
    Choice(u8, &'static str),
    /// The name of a C# struct, and its fields.
    Struct(&'static str, Vec<(&'static str, Field)>),
}

/// The shortest text that gives the same float. What is only the noise of a double becomes zero.
pub fn float(number: f64) -> String {
    match if number.abs() < 1e-13 { 0.0 } else { number.clamp(f32::MIN.into(), f32::MAX.into()) as f32 } {
        single if single == 0.0 || (1e-5..1e9).contains(&single.abs()) => format!("{single}"),
        single => format!("{single:e}"),
    }
}

impl Field {
    /// A struct starts on the next line, as the field of an object.
    pub fn yaml(&self) -> String {
        let parts = |numbers: &[f64]| {
            Vec::from_iter("xyzw".chars().zip(numbers).map(|(key, own)| format!("{key}: {}", float(*own)))).join(", ")
        };
        match self {
            Self::Number(f64::INFINITY) => "Infinity".into(),
            Self::Number(number) => float(*number),
            Self::Flag(flag) => u8::from(*flag).to_string(),
            Self::Vector(vector) => format!("{{{}}}", parts(&vector.to_array())),
            Self::Rotation(rotation) => format!("{{{}}}", parts(&rotation.to_array())),
            Self::Choice(number, _) => number.to_string(),
            Self::Struct(name, fields) => {
                let version = if *name == "JointDrive" { "\n    serializedVersion: 4" } else { "" };
                [version.into()]
                    .into_iter()
                    .chain(fields.iter().map(|(key, own)| format!("\n    {key}: {}", own.yaml())))
                    .collect()
            }
        }
    }
}

/// Each with its key in a file.
pub type Fields = Vec<(&'static str, Field)>;

/// The joints that stand for a link. The first body owns them. The connected anchor is in the second body's frame.
pub fn configurables(link: &Link, report: &mut Report) -> Vec<Fields> {
    let mut main = link.clone().cycled(link.hinge_axis().unwrap_or(0));
    let start = degrees_of(main.start().rotation, 0).map(f64::to_radians);
    let is_turned = start.abs().max_element() > 1e-6 && main.hinge_axis().is_none();
    let mut all = Vec::new();
    let mut has_linear_limit = main.freedoms[..3].contains(&Freedom::Shared);
    for axis in [0, 1, 2, 4, 5] {
        let Freedom::Limited { low, high, .. } = main.freedoms[axis] else { continue };
        let fits = match axis {
            ..3 => !std::mem::replace(&mut has_linear_limit, true),
            _ => {
                (low + high - 2.0 * start[axis - 3]).abs() < 1e-9
                    && !matches!(main.freedoms[9 - axis], Freedom::Limited { .. })
            }
        };
        if !fits {
            all.push(split_off(&mut main, axis));
        }
    }
    let gains = |axis: usize| main.drives[axis].map(|own| (own.spring, own.max_force, own.per_mass));
    if gains(4) != gains(5) && !main.freedoms[4..].contains(&Freedom::Locked) {
        all.extend([4, 5].into_iter().filter_map(|axis| {
            let mut extra = main.bare();
            extra.drives[axis] = Some(main.drives[axis].take()?);
            Some(extra.cycled(axis))
        }));
    }
    let swings_apart = all.iter().any(|extra| extra.freedoms[3] != Freedom::Free || extra.drives[3].is_some());
    if main.slerp.is_some()
        && (main.freedoms[3..].contains(&Freedom::Locked) || main.drives[3..].iter().any(Option::is_some))
    {
        all.push(Link { slerp: main.slerp.take(), ..main.bare() });
    }
    all.insert(0, main);
    let ends = if let Freedom::Limited { low, high, .. } = all[0].freedoms[3] { vec![low, high] } else { Vec::new() };
    let target = all[0].drives[3].filter(|own| own.spring.stiffness > 0.0).map(|own| own.target);
    let is_wide = ends.into_iter().chain(target).any(|angle| (angle - start.x).abs() > WIDEST.to_radians());
    let causes = [
        (all.len() > 1, "one ConfigurableJoint cannot hold all its limits and drives, so it becomes several"),
        (all.len() > 1 && link.strength.iter().any(|own| own.is_finite()), "each of those breaks by itself"),
        (
            swings_apart,
            "a swing that has its own range or drive is measured as a twist, which differs when it turns about two axes at once",
        ),
        (
            is_turned,
            "it starts turned and Unity counts from the start, so its angles are shifted, which is exact only about one axis",
        ),
        (is_wide, "Unity's angles end half a turn from the start, so its range and its target are cut to ±177°"),
    ];
    report.note_each(&link.name, causes);
    all.iter().map(fields_of).collect()
}

/// Moves an axis's limit to a joint of its own, in which that axis is X.
fn split_off(main: &mut Link, axis: usize) -> Link {
    let mut extra = main.bare();
    extra.freedoms[axis] = std::mem::replace(&mut main.freedoms[axis], Freedom::Free);
    extra.cycled(axis)
}

fn limit(limit: f64, stop: Stop) -> Field {
    let fields = [("limit", limit), ("bounciness", stop.bounciness), ("contactDistance", 0.0)];
    Field::Struct("SoftJointLimit", fields.map(|(key, number)| (key, Field::Number(number))).into())
}

fn limit_spring(Stop { spring, .. }: Stop) -> Field {
    Field::Struct(
        "SoftJointLimitSpring",
        vec![("spring", Field::Number(spring.stiffness)), ("damper", Field::Number(spring.damping))],
    )
}

fn drive(own: Option<SpringDrive>) -> Field {
    let SpringDrive { spring, max_force, per_mass, .. } =
        own.unwrap_or(SpringDrive { max_force: f64::INFINITY, ..SpringDrive::default() });
    let numbers = [
        ("positionSpring", spring.stiffness),
        ("positionDamper", spring.damping),
        ("maximumForce", max_force.min(f32::MAX.into())),
    ];
    let numbers = numbers.map(|(key, number)| (key, Field::Number(number)));
    Field::Struct("JointDrive", numbers.into_iter().chain([("useAcceleration", Field::Flag(per_mass))]).collect())
}

fn motion(freedom: Freedom) -> Field {
    match freedom {
        Freedom::Locked => Field::Choice(0, "ConfigurableJointMotion.Locked"),
        Freedom::Limited { .. } | Freedom::Shared => Field::Choice(1, "ConfigurableJointMotion.Limited"),
        Freedom::Free => Field::Choice(2, "ConfigurableJointMotion.Free"),
    }
}

/// For a link that one ConfigurableJoint can hold.
fn fields_of(link: &Link) -> Fields {
    let (frame, started) = (link.frames[0], link.start().rotation);
    let start = degrees_of(started, 0).map(f64::to_radians);
    // An uneven range is an even one about its middle, so the anchor goes there.
    let (mut middle, mut ball, mut cone, mut twist) = (DVec3::ZERO, link.ball, link.cone, ([0.0; 2], Stop::default()));
    for (axis, freedom) in link.freedoms.into_iter().enumerate() {
        let Freedom::Limited { low, high, stop } = freedom else { continue };
        match axis {
            ..3 => (middle[axis], ball) = ((low + high) / 2.0, ((high - low) / 2.0, stop)),
            3 => twist = ([low - start.x, high - start.x], stop),
            _ => (cone.0[axis - 4], cone.1) = ((high - low) / 2.0, stop),
        }
    }
    let of_drives = |first: usize, part: fn(SpringDrive) -> f64, usual: DVec3| {
        DVec3::from([0, 1, 2].map(|axis| link.drives[first + axis].map_or(usual[axis], part)))
    };
    let angles = of_drives(3, |own| own.target, start);
    let turn = match link.slerp {
        Some(slerp) => slerp.target * started.conjugate(),
        None => rotation_at((angles - start).map(|angle| angle.clamp(-WIDEST.to_radians(), WIDEST.to_radians())), 0),
    };
    let slerp = link.slerp.map(|own| {
        let ([stiffness, damping, force], spring) = (slerp_factors(own.spring.stiffness > 0.0), own.spring);
        let spring = Spring { stiffness: stiffness * spring.stiffness, damping: damping * spring.damping };
        SpringDrive { spring, max_force: force * own.max_torque, ..SpringDrive::default() }
    });
    let (vector, degrees) =
        (|own: DVec3| Field::Vector(mirrored(own)), |angle: f64| angle.to_degrees().clamp(-WIDEST, WIDEST));
    let mode = if slerp.is_some() {
        Field::Choice(1, "RotationDriveMode.Slerp")
    } else {
        Field::Choice(0, "RotationDriveMode.XYAndZ")
    };
    let mut fields = vec![
        ("m_Anchor", vector(frame.point(middle))),
        ("m_Axis", vector(frame.rotation * DVec3::X)),
        ("m_AutoConfigureConnectedAnchor", Field::Flag(false)),
        ("m_ConnectedAnchor", vector(link.frames[1].position)),
        ("m_SecondaryAxis", vector(frame.rotation * DVec3::Y)),
    ];
    fields.extend(
        ["m_XMotion", "m_YMotion", "m_ZMotion", "m_AngularXMotion", "m_AngularYMotion", "m_AngularZMotion"]
            .into_iter()
            .zip(link.freedoms.map(motion)),
    );
    fields.extend([
        ("m_LinearLimitSpring", limit_spring(ball.1)),
        ("m_LinearLimit", limit(ball.0, ball.1)),
        ("m_AngularXLimitSpring", limit_spring(twist.1)),
        ("m_LowAngularXLimit", limit(-degrees(twist.0[1]), twist.1)),
        ("m_HighAngularXLimit", limit(-degrees(twist.0[0]), twist.1)),
        ("m_AngularYZLimitSpring", limit_spring(cone.1)),
        ("m_AngularYLimit", limit(degrees(cone.0[0]), cone.1)),
        ("m_AngularZLimit", limit(degrees(cone.0[1]), cone.1)),
        ("m_TargetPosition", vector(of_drives(0, |own| own.target, middle) - middle)),
        ("m_TargetVelocity", vector(of_drives(0, |own| own.target_velocity, DVec3::ZERO))),
        ("m_XDrive", drive(link.drives[0])),
        ("m_YDrive", drive(link.drives[1])),
        ("m_ZDrive", drive(link.drives[2])),
        ("m_TargetRotation", Field::Rotation(mirrored_turn(turn))),
        ("m_TargetAngularVelocity", vector(of_drives(3, |own| own.target_velocity, DVec3::ZERO))),
        ("m_RotationDriveMode", mode),
        ("m_AngularXDrive", drive(link.drives[3])),
        ("m_AngularYZDrive", drive(link.drives[4].or(link.drives[5]))),
        ("m_SlerpDrive", drive(slerp)),
        ("m_ProjectionMode", Field::Choice(0, "JointProjectionMode.None")),
        ("m_ProjectionDistance", Field::Number(0.1)),
        ("m_ProjectionAngle", Field::Number(180.0)),
        ("m_ConfiguredInWorldSpace", Field::Flag(false)),
        ("m_SwapBodies", Field::Flag(false)),
        ("m_BreakForce", Field::Number(link.strength[0])),
        ("m_BreakTorque", Field::Number(link.strength[1])),
        ("m_EnableCollision", Field::Flag(link.collide_connected)),
        ("m_EnablePreprocessing", Field::Flag(true)),
        ("m_MassScale", Field::Number(1.0)),
        ("m_ConnectedMassScale", Field::Number(1.0)),
    ]);
    fields
}
