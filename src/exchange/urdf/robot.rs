//! What a URDF file says, in its own units: metres, kilograms and radians.

use std::collections::HashMap;

use glam::{DMat3, DQuat, DVec3, EulerRot};
use roxmltree::{Document, Node, ParsingOptions};

use super::xml::as_strict_xml;
use crate::exchange::draft::Draft;
use crate::exchange::frames::parents_first;
use crate::geometry::{MassProperties, Pose};

const MAX_LINKS: usize = 10_000;
const MAX_NODES: u32 = 2_000_000;
const XACRO: &str =
    "this is a xacro file; expand it first, with `xacro robot.urdf.xacro > robot.urdf` (`pip install xacro`)";

/// A line of the file, and what is wrong there.
pub type Mistake = (u32, String);

pub struct Robot {
    pub name: String,
    pub links: Vec<Link>,
    pub joints: Vec<Joint>,
    /// The links' indices, with each parent before its children.
    pub order: Vec<usize>,
}

pub struct Link {
    pub name: String,
    pub inertial: Option<MassProperties>,
    pub visuals: Vec<Solid>,
    pub collisions: Vec<Solid>,
    /// The joint whose child it is.
    pub joint: Option<usize>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
}

pub struct Solid {
    pub origin: Pose,
    pub geometry: Geometry,
    /// sRGB
    pub color: Option<[f64; 3]>,
}

/// Round ones lie along Z.
pub enum Geometry {
    Box(DVec3),
    Sphere(f64),
    Cylinder { radius: f64, length: f64 },
    Capsule { radius: f64, length: f64 },
    Mesh { file: String, scale: DVec3 },
}

#[derive(Clone, Copy, PartialEq)]
pub enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    Planar,
    Spherical,
    Floating,
}

pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    pub parent: usize,
    pub child: usize,
    /// In the parent's frame.
    pub origin: Pose,
    /// A unit vector in the child's frame.
    pub axis: DVec3,
    pub range: Option<[f64; 2]>,
    pub effort: f64,
    pub velocity: f64,
    pub damping: f64,
    pub friction: f64,
    pub mimic: Option<Mimic>,
}

/// The joint's coordinate is `multiplier` times the leader's, plus `offset`.
#[derive(Clone, Copy)]
pub struct Mimic {
    pub leader: usize,
    pub multiplier: f64,
    pub offset: f64,
}

impl Joint {
    pub fn has_one_coordinate(&self) -> bool {
        matches!(self.kind, JointKind::Revolute | JointKind::Prismatic)
    }
}

impl Robot {
    pub fn parse(text: &str, draft: &mut Draft) -> Result<Self, Mistake> {
        let text = as_strict_xml(text)?;
        let options = ParsingOptions { nodes_limit: MAX_NODES, allow_dtd: true };
        let document = Document::parse_with_options(&text, options)
            .map_err(|error| (error.pos().row, format!("this is not valid XML: {error}")))?;
        let root = document.root_element();
        if let Some(node) =
            root.descendants().find(|node| node.tag_name().namespace().is_some_and(|own| own.contains("xacro")))
        {
            return Err(mistake(node, XACRO));
        } else if !root.has_tag_name("robot") {
            return Err(mistake(root, format!("a URDF file starts with <robot>, not <{}>", root.tag_name().name())));
        }
        let (link_nodes, joint_nodes) =
            (Vec::from_iter(children(root, "link")), Vec::from_iter(children(root, "joint")));
        if !(1..=MAX_LINKS).contains(&link_nodes.len()) {
            return Err(mistake(
                root,
                format!("a robot needs from 1 to {MAX_LINKS} links, and this has {}", link_nodes.len()),
            ));
        }
        let (link_names, joint_names) = (indices_by_name(&link_nodes)?, indices_by_name(&joint_nodes)?);
        let materials = root.descendants().filter(|node| node.has_tag_name("material"));
        let colors = materials.rev().filter_map(|node| Some((node.attribute("name")?, color_of(node)?))).collect();
        let mut links = link_nodes.iter().map(|&node| link(node, &colors, draft)).collect::<Result<Vec<_>, _>>()?;
        let joints = joint_nodes
            .iter()
            .map(|&node| joint(node, &link_names, &joint_names, draft))
            .collect::<Result<Vec<_>, _>>()?;
        for (index, joint) in joints.iter().enumerate() {
            if links[joint.child].joint.replace(index).is_some() {
                let cause = format!(
                    "the link `{}` is the child of two joints, and a URDF robot must be a tree",
                    links[joint.child].name
                );
                return Err(mistake(joint_nodes[index], cause));
            }
        }
        let parents: Vec<_> = links.iter().map(|link| Some(joints[link.joint?].parent)).collect();
        let order = parents_first(&parents).map_err(|link| {
            mistake(link_nodes[link], format!("the joints go in a circle through `{}`", links[link].name))
        })?;
        let leaders: Vec<_> = joints.iter().map(|joint| Some(joint.mimic?.leader)).collect();
        parents_first(&leaders).map_err(|joint| {
            mistake(joint_nodes[joint], format!("the joints that `{}` mimics go in a circle", joints[joint].name))
        })?;
        for node in root
            .children()
            .filter(|node| node.is_element() && !["link", "joint", "material"].contains(&node.tag_name().name()))
        {
            draft.report.note(&format!("<{}>", node.tag_name().name()), "this is for other programs, and is left out");
        }
        Ok(Self { name: root.attribute("name").unwrap_or("robot").into(), links, joints, order })
    }
}

fn mistake(node: Node, cause: impl Into<String>) -> Mistake {
    (node.document().text_pos_at(node.range().start).row, cause.into())
}

fn children<'a, 'b>(node: Node<'a, 'b>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn child<'a, 'b>(node: Node<'a, 'b>, tag: &'static str) -> Option<Node<'a, 'b>> {
    children(node, tag).next()
}

fn required<'a>(node: Node<'a, '_>, key: &str) -> Result<&'a str, Mistake> {
    node.attribute(key).ok_or_else(|| mistake(node, format!("<{}> needs `{key}`", node.tag_name().name())))
}

fn indices_by_name<'a>(nodes: &[Node<'a, '_>]) -> Result<HashMap<&'a str, usize>, Mistake> {
    let mut indices = HashMap::new();
    for (index, &node) in nodes.iter().enumerate() {
        let name = required(node, "name")?;
        if indices.insert(name, index).is_some() {
            return Err(mistake(node, format!("there are two {}s named `{name}`", node.tag_name().name())));
        }
    }
    Ok(indices)
}

/// `None` if the element or its attribute is not there.
fn numbers<const N: usize>(node: Option<Node>, key: &str) -> Result<Option<[f64; N]>, Mistake> {
    let Some((node, text)) = node.and_then(|node| Some((node, node.attribute(key)?))) else { return Ok(None) };
    // Some files keep an `$(optenv NAME DEFAULT)` of xacro's. No variable is read, so it is its default.
    let default = text.trim().strip_prefix("$(optenv ").and_then(|rest| rest.strip_suffix(')')?.split_once(' '));
    let words = default.map_or(text, |(_, default)| default).split_whitespace();
    let is_bound = ["lower", "upper", "effort", "velocity"].contains(&key);
    let parse =
        |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite() || is_bound && !number.is_nan());
    let parsed: Option<Vec<f64>> = words.map(parse).collect();
    match parsed.and_then(|parsed| parsed.try_into().ok()) {
        None if text.contains("${") || text.contains("$(") => Err(mistake(node, XACRO)),
        None => {
            let wanted = if N == 1 { "a number".into() } else { format!("{N} numbers") };
            Err(mistake(node, format!("`{key}` of <{}> must be {wanted}, not {text:?}", node.tag_name().name())))
        }
        parsed => Ok(parsed),
    }
}

fn number(node: Option<Node>, key: &str) -> Result<Option<f64>, Mistake> {
    Ok(numbers(node, key)?.map(|[number]| number))
}

/// An amount that is zero if it is not given, and cannot be less.
fn amount(node: Option<Node>, key: &str) -> Result<f64, Mistake> {
    match node.zip(number(node, key)?) {
        Some((node, value)) if value < 0.0 => {
            Err(mistake(node, format!("`{key}` of <{}> must not be below zero", node.tag_name().name())))
        }
        given => Ok(given.map_or(0.0, |(_, value)| value)),
    }
}

fn origin(node: Node) -> Result<Pose, Mistake> {
    let origin = child(node, "origin");
    let [roll, pitch, yaw] = numbers(origin, "rpy")?.unwrap_or_default();
    Ok(Pose::new(
        numbers(origin, "xyz")?.unwrap_or_default().into(),
        DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll),
    ))
}

fn color_of(material: Node) -> Option<[f64; 3]> {
    numbers(child(material, "color"), "rgba").ok()?.map(|[red, green, blue, _]| [red, green, blue])
}

fn link(node: Node, colors: &HashMap<&str, [f64; 3]>, draft: &mut Draft) -> Result<Link, Mistake> {
    let name = required(node, "name")?;
    let mut solids = |tag| {
        let mut solids = Vec::new();
        for own in children(node, tag) {
            let material = child(own, "material").or(child(node, "material"));
            let color =
                material.and_then(|material| color_of(material).or(colors.get(material.attribute("name")?).copied()));
            if material.is_some_and(|material| child(material, "texture").is_some()) {
                draft.report.note(name, "the <texture> of its material is left out");
            }
            match geometry(own)? {
                Some(geometry) => solids.push(Solid { origin: origin(own)?, geometry, color }),
                None => draft.report.note(name, "a <geometry> of an unknown kind is left out"),
            }
        }
        Ok::<_, Mistake>(solids)
    };
    let (visuals, collisions) = (solids("visual")?, solids("collision")?);
    // <contact> is Bullet's.
    let contact = child(node, "contact");
    let of_contact =
        |tag| number(contact.and_then(|contact| child(contact, tag)), "value").map(|own| own.map(f64::abs));
    let mut others = contact.iter().flat_map(Node::children).filter(Node::is_element);
    if others.any(|own| !["lateral_friction", "restitution"].contains(&own.tag_name().name())) {
        draft.report.note(name, "of its <contact>, only the friction and the restitution are taken");
    }
    Ok(Link {
        name: name.into(),
        inertial: child(node, "inertial").map(inertial).transpose()?,
        friction: of_contact("lateral_friction")?,
        restitution: of_contact("restitution")?,
        joint: None,
        visuals,
        collisions,
    })
}

fn inertial(node: Node) -> Result<MassProperties, Mistake> {
    let part = |key| number(child(node, "inertia"), key).map(Option::unwrap_or_default);
    let (xy, xz, yz) = (part("ixy")?, part("ixz")?, part("iyz")?);
    let inertia = DMat3::from_cols_array(&[part("ixx")?, xy, xz, xy, part("iyy")?, yz, xz, yz, part("izz")?]);
    let own = MassProperties { mass: amount(child(node, "mass"), "value")?, center: DVec3::ZERO, inertia };
    Ok(own.transformed(&origin(node)?))
}

fn geometry(node: Node) -> Result<Option<Geometry>, Mistake> {
    let Some(own) = child(node, "geometry").and_then(|node| node.first_element_child()) else { return Ok(None) };
    let size = |key| required(own, key).and_then(|_| amount(Some(own), key));
    Ok(Some(match own.tag_name().name() {
        "box" => {
            Geometry::Box(required(own, "size").and_then(|_| numbers(Some(own), "size"))?.unwrap_or_default().into())
        }
        "sphere" => Geometry::Sphere(size("radius")?),
        "cylinder" => Geometry::Cylinder { radius: size("radius")?, length: size("length")? },
        "capsule" => Geometry::Capsule { radius: size("radius")?, length: size("length")? },
        "mesh" => {
            let even = || number(Some(own), "scale").map(|scale| scale.map(|scale| [scale; 3]));
            let scale = numbers(Some(own), "scale").or_else(|mistake| even().map_err(|_| mistake))?;
            Geometry::Mesh { file: required(own, "filename")?.into(), scale: scale.map_or(DVec3::ONE, DVec3::from) }
        }
        _ => return Ok(None),
    }))
}

fn joint(
    node: Node,
    links: &HashMap<&str, usize>,
    joints: &HashMap<&str, usize>,
    draft: &mut Draft,
) -> Result<Joint, Mistake> {
    let (name, word) = (required(node, "name")?, required(node, "type")?);
    let kind = match word {
        "fixed" => JointKind::Fixed,
        "revolute" | "continuous" => JointKind::Revolute,
        "prismatic" => JointKind::Prismatic,
        "planar" => JointKind::Planar,
        "spherical" => JointKind::Spherical,
        "floating" => JointKind::Floating,
        _ => {
            return Err(mistake(
                node,
                format!(
                    "`{word}` is no type of joint; expected revolute, continuous, prismatic, fixed, planar or floating"
                ),
            ));
        }
    };
    let find = |own: Node, key: &str, known: &HashMap<&str, usize>| {
        let name = required(own, key)?;
        known.get(name).copied().ok_or_else(|| mistake(own, format!("there is no {key} named `{name}`")))
    };
    let end = |tag| {
        find(
            child(node, tag).ok_or_else(|| mistake(node, format!("the joint `{name}` needs a <{tag}>")))?,
            "link",
            links,
        )
    };
    let (limit, dynamics) = (child(node, "limit"), child(node, "dynamics"));
    let axis = numbers(child(node, "axis"), "xyz")?.map_or(DVec3::X, DVec3::from).try_normalize();
    let needs_axis = matches!(kind, JointKind::Revolute | JointKind::Prismatic | JointKind::Planar);
    let axis = axis
        .or((!needs_axis).then_some(DVec3::X))
        .ok_or_else(|| mistake(node, format!("the axis of `{name}` is zero")))?;
    let [low, high] = [number(limit, "lower")?, number(limit, "upper")?].map(Option::unwrap_or_default);
    let mimic = |own| {
        let (multiplier, offset) =
            (number(Some(own), "multiplier")?.unwrap_or(1.0), number(Some(own), "offset")?.unwrap_or(0.0));
        Ok::<_, Mistake>(Mimic { leader: find(own, "joint", joints)?, multiplier, offset })
    };
    let causes = [
        (
            low > high && word != "continuous",
            "its lower limit is above its upper one, which is taken to mean that it has none",
        ),
        (child(node, "safety_controller").is_some(), "its <safety_controller> is left out"),
    ];
    draft.report.note_each(name, causes);
    let is_limited = word != "continuous" && low <= high && [low, high] != [0.0; 2] && (low > -1e6 || high < 1e6);
    Ok(Joint {
        name: name.into(),
        kind,
        parent: end("parent")?,
        child: end("child")?,
        origin: origin(node)?,
        axis,
        range: is_limited.then(|| [low, high].map(|end| end.clamp(-1e6, 1e6))),
        effort: number(limit, "effort")?.unwrap_or_default(),
        velocity: number(limit, "velocity")?.unwrap_or_default(),
        damping: amount(dynamics, "damping")?,
        friction: amount(dynamics, "friction")?,
        mimic: child(node, "mimic").map(mimic).transpose()?,
    })
}
