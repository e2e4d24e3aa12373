//! The game objects that are active and whose places are known, each with its frame in the world and its components.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use glam::DVec3;

use super::component::{Component, Components, Tie};
use super::prefabs::REMOVED;
use crate::exchange::draft::Draft;
use crate::exchange::frames::{Frame, parents_first};

/// The components that make an object a body.
pub const BODIES: [&str; 2] = ["Rigidbody", "ArticulationBody"];

pub struct GameObject<'a> {
    pub name: &'a str,
    pub layer: usize,
    pub parent: Option<usize>,
    pub frame: Frame,
    /// The enabled ones, with their ids.
    pub components: Vec<(i64, &'a Component)>,
}

impl<'a> GameObject<'a> {
    pub fn each(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a Component> {
        self.components.iter().map(|(_, own)| *own).filter(move |own| is_wanted(&own.class))
    }

    pub fn first(&self, class: &str) -> Option<&'a Component> {
        self.each(|own| own == class).next()
    }
}

pub struct Hierarchy<'a> {
    pub components: &'a Components,
    /// Each parent is before its children.
    pub objects: Vec<GameObject<'a>>,
    /// How many bodies cannot be placed, and where the first one's pose is.
    lost: (usize, Option<Rc<str>>),
}

/// What has become of a transform.
#[derive(Clone)]
enum State {
    /// It is the object with this index.
    Placed(usize),
    Inactive,
    Removed,
    HiddenIn(Rc<str>),
}

fn is_physics(class: &str) -> bool {
    BODIES.contains(&class) || class.ends_with("Collider") || class.ends_with("Joint")
}

impl<'a> Hierarchy<'a> {
    pub fn of(components: &'a Components, draft: &mut Draft) -> Result<Self, String> {
        let mut hierarchy = Self { components, objects: Vec::new(), lost: (0, None) };
        let states = hierarchy.place()?;
        let mut others = BTreeSet::new();
        for (&id, component) in
            components.iter().filter(|(_, own)| !own.is(REMOVED) && !own.class.ends_with("Transform"))
        {
            let Some(owner) = component.local_tie(Tie::GameObject) else { continue };
            let (class, name) =
                (&*component.class, components.get(&owner).and_then(|own| own.fields.at("m_Name").text()));
            let mut note = |cause: &str| draft.report.note(name.unwrap_or("an object without a name"), cause);
            let hidden = components.get(&owner).filter(|own| own.is_stripped).and_then(|own| own.hidden_in.clone());
            match hidden.map(State::HiddenIn).or(states.get(&owner).cloned()) {
                None if is_physics(class) => {
                    return Err(component
                        .mistake(&format!("the game object of this {class} is not in the file, or has no Transform")));
                }
                Some(State::Inactive) if is_physics(class) => note("it is not active, so it is left out"),
                Some(State::HiddenIn(place)) if is_physics(class) => {
                    note(&format!("its pose is inside {place}, so it is left out"));
                    if BODIES.contains(&class) {
                        hierarchy.lost = (hierarchy.lost.0 + 1, hierarchy.lost.1.or(Some(place)));
                    }
                }
                Some(State::Placed(_)) if is_physics(class) && !component.flag("m_Enabled", true) => {
                    note(&format!("its {class} is disabled, and is left out"))
                }
                Some(State::Placed(index)) => match class {
                    "MonoBehaviour" => note("its scripts do not run, so whatever they would set is missing"),
                    "SkinnedMeshRenderer" => note("its skinned mesh is not drawn"),
                    _ if class.ends_with("2D")
                        || ["CharacterController", "TerrainCollider", "Cloth", "Animator"].contains(&class) =>
                    {
                        note(&format!("its {class} is left out"))
                    }
                    _ if is_physics(class) || ["MeshFilter", "MeshRenderer", "ConstantForce"].contains(&class) => {
                        hierarchy.objects[index]
                            .components
                            .extend(component.flag("m_Enabled", true).then_some((id, component)));
                    }
                    _ => _ = others.insert(class),
                },
                _ => {}
            }
        }
        if !others.is_empty() {
            draft.note(format!(
                "these have no part in physics, and are left out: {}",
                Vec::from_iter(others).join(", ")
            ));
        }
        Ok(hierarchy)
    }

    /// Fills `objects`, and returns the state of each game object by its id.
    fn place(&mut self) -> Result<HashMap<i64, State>, String> {
        let all = self.components;
        let transforms: Vec<usize> = (0..all.len()).filter(|&index| all[index].class.ends_with("Transform")).collect();
        let number_of = |id: i64| transforms.binary_search(&all.get_index_of(&id)?).ok();
        let parents: Vec<_> = transforms.iter().map(|&index| number_of(all[index].local_tie(Tie::Father)?)).collect();
        let order = parents_first(&parents)
            .map_err(|number| all[transforms[number]].mistake("this Transform is its own ancestor"))?;
        let (mut states, mut by_object) = (vec![State::Removed; transforms.len()], HashMap::new());
        for number in order {
            let transform = &all[transforms[number]];
            let (id, above) =
                (transform.local_tie(Tie::GameObject), parents[number].map(|parent| states[parent].clone()));
            let object = id.and_then(|id| all.get(&id));
            states[number] = match (object, above) {
                _ if transform.is_stripped => {
                    State::HiddenIn(transform.hidden_in.clone().unwrap_or("a prefab that is not in the file".into()))
                }
                (None, _) => return Err(transform.mistake("the game object of this Transform is not in the file")),
                (_, None) if transform.tie(Tie::Father).is_some() => {
                    return Err(transform.mistake("the parent of this Transform is not in the file"));
                }
                (Some(object), _) if object.is(REMOVED) => State::Removed,
                (_, Some(state @ (State::Removed | State::Inactive))) => state,
                (Some(object), _) if !object.flag("m_IsActive", true) => State::Inactive,
                (_, Some(state @ State::HiddenIn(_))) => state,
                (Some(object), above) => {
                    let parent = if let Some(State::Placed(parent)) = above { Some(parent) } else { None };
                    let frame = parent.map_or(Frame::WORLD, |parent| self.objects[parent].frame).child(
                        transform.vector("m_LocalPosition", DVec3::ZERO)?,
                        transform.rotation("m_LocalRotation")?,
                        transform.sizes("m_LocalScale", DVec3::ONE)?,
                    );
                    let (name, layer) = (
                        object.fields.at("m_Name").text().unwrap_or_default(),
                        object.number("m_Layer", 0.0)? as usize % 32,
                    );
                    self.objects.push(GameObject { name, layer, parent, frame, components: Vec::new() });
                    State::Placed(self.objects.len() - 1)
                }
            };
            by_object.extend(id.map(|id| (id, states[number].clone())));
        }
        Ok(by_object)
    }

    /// Why too little is left to be worth importing. A prefab must keep most of its bodies, and a scene one.
    pub fn refusal(&self, is_scene: bool) -> Option<String> {
        let kept =
            self.objects.iter().filter(|object| object.each(|class| BODIES.contains(&class)).next().is_some()).count();
        let (lost, place) = (self.lost.0, self.lost.1.as_ref()?);
        (kept == 0 || !is_scene && lost > kept).then(|| {
            format!("the poses of {lost} of its bodies are inside {place}, which Derrick cannot read; in Unity, unpack the prefab completely and save it again")
        })
    }
}
