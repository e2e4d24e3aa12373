//! The objects of one Unity file. The whole is not valid YAML, so it is split at each object's header.

use std::rc::Rc;

use glam::{DQuat, DVec3, DVec4};
use indexmap::IndexMap;

use super::yaml::Yaml;
use super::{mirrored, mirrored_turn};
use crate::scene::shortened;

/// The classes whose fields are read. Of any other, only its game object is.
const PARSED: [&str; 26] = [
    "GameObject",
    "Transform",
    "RectTransform",
    "Prefab",
    "PrefabInstance",
    "Rigidbody",
    "ArticulationBody",
    "ConstantForce",
    "BoxCollider",
    "SphereCollider",
    "CapsuleCollider",
    "MeshCollider",
    "WheelCollider",
    "MeshFilter",
    "MeshRenderer",
    "Mesh",
    "Material",
    "PhysicMaterial",
    "PhysicsMaterial",
    "HingeJoint",
    "FixedJoint",
    "SpringJoint",
    "CharacterJoint",
    "ConfigurableJoint",
    "PhysicsManager",
    "TimeManager",
];
/// A number above this means that there is no bound.
const UNBOUNDED: f64 = 1e30;

/// Another object, in this file or else in the one with that guid.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    pub id: i64,
    pub guid: Option<Rc<str>>,
}

impl Reference {
    pub fn of(yaml: &Yaml) -> Option<Self> {
        let id = yaml.at("fileID").text()?.parse().ok().filter(|id| *id != 0)?;
        Some(Self { id, guid: yaml.at("guid").text().map(Rc::from) })
    }
}

/// The references that are followed. They are kept apart from the fields, so that a prefab's copies can share those.
#[derive(Clone, Copy)]
pub enum Tie {
    GameObject,
    Father,
    ConnectedBody,
    ConnectedArticulationBody,
    PhysicsMaterial,
    Mesh,
    Material,
}

/// Their keys, as an override spells them.
pub const TIE_KEYS: [&str; 7] = [
    "m_GameObject",
    "m_Father",
    "m_ConnectedBody",
    "m_ConnectedArticulationBody",
    "m_Material",
    "m_Mesh",
    "m_Materials.Array.data[0]",
];

/// By id, in the file's order.
pub type Components = IndexMap<i64, Component>;

/// A game object, a part of one, or an asset.
#[derive(Clone)]
pub struct Component {
    pub class: Rc<str>,
    pub fields: Rc<Yaml>,
    pub ties: [Option<Reference>; TIE_KEYS.len()],
    /// Whether it only stands for an object of a nested prefab.
    pub is_stripped: bool,
    /// Where that object is, if it cannot be read there.
    pub hidden_in: Option<Rc<str>>,
    /// Its file, and the line of its header.
    pub place: (Rc<str>, usize),
}

/// An error starts with `file` and a line.
pub fn parse_file(text: &str, file: &str) -> Result<Components, String> {
    const HEADER: &str = "\n--- !u!";
    let (file, mut chunks, mut components) = (Rc::<str>::from(file), text.split(HEADER), Components::new());
    let mistake = |line: usize, cause: &str| format!("{file}:{line}: {}", shortened(cause, 200));
    let lines_in = |chunk: &str| 1 + chunk.bytes().filter(|&byte| byte == b'\n').count();
    let mut line = 1 + chunks.next().map_or(0, lines_in);
    for chunk in chunks {
        let (header, body) = chunk.split_once('\n').unwrap_or((chunk, ""));
        let id = header.split_whitespace().nth(1).and_then(|id| id.strip_prefix('&')?.parse().ok());
        let id = id.ok_or_else(|| mistake(line, "an object's header should read `--- !u!CLASS &ID`"))?;
        let class =
            body.split_once(':').map(|(class, _)| class.trim()).filter(|class| class.len() < 100 && !class.is_empty());
        let class = class.ok_or_else(|| mistake(line, "the object has no class, so the file may be cut short"))?;
        let is_stripped = header.trim_end().ends_with("stripped");
        let fields = match is_stripped || PARSED.contains(&class) {
            true => match Yaml::parse(body)
                .map_err(|(own, cause)| mistake(line + own, &format!("this is not valid YAML: {cause}")))?
            {
                Yaml::Map(mut entries) if !entries.is_empty() => entries.swap_remove(0).1,
                _ => return Err(mistake(line + 1, "the object has no fields")),
            },
            false => body
                .lines()
                .find(|own| own.starts_with("  m_GameObject:"))
                .and_then(|own| Yaml::parse(own).ok())
                .unwrap_or_default(),
        };
        let mut ties = TIE_KEYS.map(|key| Reference::of(fields.at(key)));
        ties[Tie::Material as usize] = fields.at("m_Materials").items().first().and_then(Reference::of);
        let component = Component {
            class: class.into(),
            fields: fields.into(),
            ties,
            is_stripped,
            hidden_in: None,
            place: (file.clone(), line),
        };
        if components.insert(id, component).is_some() {
            return Err(mistake(line, &format!("the id {id} is used twice")));
        }
        line += lines_in(chunk);
    }
    if components.is_empty() { Err(mistake(1, "it holds no Unity objects")) } else { Ok(components) }
}

/// Each `path` is keys that are joined by dots, and each `usual` is for a value that is missing.
impl Component {
    pub fn is(&self, class: &str) -> bool {
        *self.class == *class
    }

    pub fn mistake(&self, cause: &str) -> String {
        format!("{}:{}: {}", self.place.0, self.place.1, shortened(cause, 400))
    }

    pub fn tie(&self, tie: Tie) -> Option<&Reference> {
        self.ties[tie as usize].as_ref()
    }

    /// The id that it names in its own file.
    pub fn local_tie(&self, tie: Tie) -> Option<i64> {
        self.tie(tie).filter(|own| own.guid.is_none()).map(|own| own.id)
    }

    pub fn number(&self, path: &str, usual: f64) -> Result<f64, String> {
        let (given, text) = (self.fields.at(path), self.fields.at(path).text());
        match text.and_then(|text| text.parse::<f64>().ok()).filter(|number| !number.is_nan()) {
            Some(number) if number.abs() > UNBOUNDED => Ok(f64::INFINITY.copysign(number)),
            Some(number) => Ok(number),
            None if matches!(given, Yaml::Absent) => Ok(usual),
            None => Err(self.mistake(&format!(
                "`{path}` of this {} must be a number, not {:?}",
                self.class,
                text.unwrap_or("…")
            ))),
        }
    }

    /// A spring or a damper, which is zero if it is missing and may not be endless.
    pub fn gain(&self, path: &str) -> Result<f64, String> {
        Ok(self.number(path, 0.0)?.clamp(0.0, 1e15))
    }

    pub fn flag(&self, path: &str, usual: bool) -> bool {
        self.fields.at(path).text().map_or(usual, |text| text != "0")
    }

    /// The numbers of these parts, as they are in the file.
    pub fn parts<const N: usize>(&self, path: &str, parts: [(&str, f64); N]) -> Result<[f64; N], String> {
        let mut numbers = [0.0; N];
        for (number, (key, usual)) in numbers.iter_mut().zip(parts) {
            *number = self.number(&format!("{path}.{key}"), usual)?;
        }
        match numbers.iter().all(|number| number.is_finite()) {
            true => Ok(numbers),
            false => Err(self.mistake(&format!("`{path}` of this {} must be finite", self.class))),
        }
    }

    /// A size or a scale, which is not mirrored.
    pub fn sizes(&self, path: &str, usual: DVec3) -> Result<DVec3, String> {
        self.parts(path, [("x", usual.x), ("y", usual.y), ("z", usual.z)]).map(DVec3::from)
    }

    /// A point or a direction, in Derrick's handedness. `usual` must have no Z.
    pub fn vector(&self, path: &str, usual: DVec3) -> Result<DVec3, String> {
        self.sizes(path, usual).map(mirrored)
    }

    /// In Derrick's handedness.
    pub fn rotation(&self, path: &str) -> Result<DQuat, String> {
        let parts = DVec4::from(self.parts(path, [("x", 0.0), ("y", 0.0), ("z", 0.0), ("w", 1.0)])?);
        Ok(parts.try_normalize().map_or(DQuat::IDENTITY, |unit| mirrored_turn(DQuat::from_vec4(unit))))
    }
}
