//! A glTF file's nodes with their places in the world, and its JSON with errors that say where they are.

use glam::{DMat4, DQuat, DVec3};
use serde_json::Value;

use super::PHYSICS;
use crate::exchange::frames::{Frame, parents_first};
use crate::scene::shortened;

const MAX_NODES: usize = 200_000;

/// A part of the file, which may be missing, with the keys that lead to it.
#[derive(Clone)]
pub struct Json<'a> {
    pub value: &'a Value,
    place: String,
}

impl<'a> Json<'a> {
    pub fn get(&self, key: &str) -> Self {
        Self {
            value: &self.value[key],
            place: format!("{}{}{key}", self.place, if self.place.is_empty() { "" } else { "." }),
        }
    }

    pub fn given(self) -> Option<Self> {
        (!self.value.is_null()).then_some(self)
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (items, list) = (self.value.as_array().into_iter().flatten(), self.place.clone());
        items.enumerate().map(move |(index, value)| Self { value, place: format!("{list}[{index}]") })
    }

    pub fn mistake(&self, wanted: &str) -> String {
        format!("{} must be {wanted}, not {}", self.place, shortened(&self.value.to_string(), 60))
    }

    /// `None` if it is missing.
    pub fn number(&self) -> Result<Option<f64>, String> {
        self.clone().given().map(|own| own.value.as_f64().ok_or_else(|| own.mistake("a number"))).transpose()
    }

    pub fn number_at(&self, key: &str, usual: f64) -> Result<f64, String> {
        Ok(self.get(key).number()?.unwrap_or(usual))
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, String> {
        let read = |own: Self| {
            let numbers: Option<Vec<f64>> =
                own.value.as_array().and_then(|items| items.iter().map(Value::as_f64).collect());
            numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| own.mistake(&format!("{N} numbers")))
        };
        self.get(key).given().map(read).transpose()
    }

    pub fn vector(&self, key: &str) -> Result<Option<DVec3>, String> {
        Ok(self.numbers(key)?.map(DVec3::from))
    }

    pub fn rotation(&self, key: &str) -> Result<DQuat, String> {
        Ok(self
            .numbers(key)?
            .and_then(|parts| glam::DVec4::from(parts).try_normalize())
            .map_or(DQuat::IDENTITY, DQuat::from_vec4))
    }

    pub fn flag(&self, key: &str) -> bool {
        self.value[key] == true
    }

    /// It must be an index below `count`.
    pub fn index(&self, count: usize) -> Result<usize, String> {
        let index = self.value.as_u64().map(|index| index as usize).filter(|&index| index < count);
        index.ok_or_else(|| self.mistake(&format!("an index below {count}")))
    }

    /// The entry of `list` whose index is at `key`, with that index. `None` if the key is missing.
    pub fn look_up(&self, key: &str, list: &Self) -> Result<Option<(usize, Self)>, String> {
        let index =
            self.get(key).given().map(|own| own.index(list.value.as_array().map_or(0, Vec::len))).transpose()?;
        Ok(index.map(|index| (index, Self { value: &list.value[index], place: format!("{}[{index}]", list.place) })))
    }
}

pub struct Node<'a> {
    pub json: Json<'a>,
    pub name: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub frame: Frame,
    /// Without its parents.
    pub matrix: DMat4,
    /// Whether it is in the default scene.
    pub is_shown: bool,
}

impl<'a> Node<'a> {
    /// Its `motion`, `collider`, `trigger` or `joint`.
    pub fn physics(&self, key: &str) -> Option<Json<'a>> {
        self.json.value["extensions"][PHYSICS].get(key)?;
        self.json.get("extensions").get(PHYSICS).get(key).given()
    }
}

pub struct Nodes<'a> {
    pub file: Json<'a>,
    pub all: Vec<Node<'a>>,
    /// The indices of those in the default scene, with each parent before its children.
    pub shown: Vec<usize>,
}

impl<'a> Nodes<'a> {
    pub fn of(value: &'a Value) -> Result<Self, String> {
        let (file, count) = (Json { value, place: String::new() }, value["nodes"].as_array().map_or(0, Vec::len));
        if count > MAX_NODES {
            return Err(format!("it has {count} nodes, and may have {MAX_NODES}"));
        }
        let (mut all, mut parents) = (Vec::new(), vec![None; count]);
        for (index, json) in file.get("nodes").items().enumerate() {
            let children: Vec<usize> =
                json.get("children").items().map(|child| child.index(count)).collect::<Result<_, _>>()?;
            if let Some(child) = children.iter().find(|&&child| parents[child].replace(index).is_some()) {
                return Err(format!("nodes[{child}] has two parents"));
            }
            let name = json.value["name"]
                .as_str()
                .filter(|name| !name.is_empty())
                .map_or(format!("node_{index}"), str::to_owned);
            all.push(Node {
                json,
                name,
                parent: None,
                children,
                frame: Frame::WORLD,
                matrix: DMat4::IDENTITY,
                is_shown: false,
            });
        }
        let order =
            parents_first(&parents).map_err(|node| format!("its nodes go in a circle through nodes[{node}]"))?;
        let scene =
            file.look_up("scene", &file.get("scenes"))?.map(|(_, scene)| scene).or(file.get("scenes").items().next());
        let mut is_shown = vec![scene.is_none(); count];
        for root in scene.iter().flat_map(|scene| scene.get("nodes").items()) {
            is_shown[root.index(count)?] = true;
        }
        for &index in &order {
            let (scale, rotation, position) = transform_of(&all[index].json)?;
            let frame =
                parents[index].map_or(Frame::WORLD, |parent| all[parent].frame).child(position, rotation, scale);
            let node = &mut all[index];
            (node.parent, node.frame) = (parents[index], frame);
            node.matrix = DMat4::from_scale_rotation_translation(scale, rotation, position);
            is_shown[index] |= parents[index].is_some_and(|parent| is_shown[parent]);
            node.is_shown = is_shown[index];
        }
        Ok(Self { file, all, shown: order.into_iter().filter(|&index| is_shown[index]).collect() })
    }

    /// The top level's `physicsMaterials`, `collisionFilters` or `physicsJoints`.
    pub fn list(&self, key: &str) -> Json<'a> {
        self.file.get("extensions").get(PHYSICS).get(key)
    }
}

fn transform_of(node: &Json) -> Result<(DVec3, DQuat, DVec3), String> {
    Ok(match node.numbers("matrix")?.map(|parts| DMat4::from_cols_array(&parts)) {
        Some(matrix) if matrix.determinant() == 0.0 => (DVec3::ZERO, DQuat::IDENTITY, matrix.w_axis.truncate()),
        Some(matrix) => matrix.to_scale_rotation_translation(),
        None => (
            node.vector("scale")?.unwrap_or(DVec3::ONE),
            node.rotation("rotation")?,
            node.vector("translation")?.unwrap_or_default(),
        ),
    })
}
