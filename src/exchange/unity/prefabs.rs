//! Replaces each nested prefab by its objects, with the overrides applied.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::component::{Component, Components, Reference, TIE_KEYS, Tie};
use super::project::{Project, is_model, read_file, short_name};
use super::yaml::Yaml;
use crate::exchange::draft::Draft;

/// How deep prefabs may lie in each other, and how many objects their copies may come to.
const MAX_DEPTH: usize = 32;
const MAX_COPIED: usize = 1_000_000;
/// This many values that have to be copied count as one object.
const VALUES_PER_OBJECT: usize = 8;
/// The ids of the root's transform and game object in every model since Unity 2019.
const MODEL_ROOT: [i64; 2] = [-8679921383154817045, 919132149155446097];
/// Before that, a transform's id was its game object's plus this.
const OLD_MODEL_OFFSET: i64 = 300_000;

pub struct Prefabs<'a> {
    project: &'a Project,
    /// By guid.
    expanded: HashMap<Rc<str>, Rc<Components>>,
    /// The guids of those that are being expanded.
    chain: Vec<Rc<str>>,
    copied: usize,
}

/// The reference at the first of these keys that has one. Unity renamed several in 2018.
fn reference(component: &Component, keys: [&str; 2]) -> Option<Reference> {
    keys.into_iter().find_map(|key| Reference::of(component.fields.at(key)))
}

impl<'a> Prefabs<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, expanded: HashMap::new(), chain: Vec::new(), copied: 0 }
    }

    pub fn expand_file(mut self, path: &Path, draft: &mut Draft) -> Result<Components, String> {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        let own =
            read_file(real.parent().unwrap_or(&real), &real.file_name().unwrap_or_default().to_string_lossy(), path)?;
        self.expand(&own, draft)
    }

    fn expand(&mut self, own: &Components, draft: &mut Draft) -> Result<Components, String> {
        let is_instance = |component: &Component| component.is("PrefabInstance") || component.is("Prefab");
        let mut all: Components =
            own.iter().filter(|(_, own)| !is_instance(own)).map(|(&id, own)| (id, own.clone())).collect();
        // By instance and by the id in its source: the id of the stripped object that stands for it here.
        let mut stand_ins: HashMap<i64, HashMap<i64, i64>> = HashMap::new();
        for (&id, stripped) in own.iter().filter(|(_, own)| own.is_stripped) {
            let source = reference(stripped, ["m_CorrespondingSourceObject", "m_PrefabParentObject"]);
            if let Some((instance, source)) = reference(stripped, ["m_PrefabInstance", "m_PrefabInternal"]).zip(source)
            {
                stand_ins.entry(instance.id).or_default().insert(source.id, id);
            }
        }
        for (&id, instance) in own.iter().filter(|(_, own)| is_instance(own)) {
            // In 2017, one with a root of its own is the file itself, or an instance whose objects are written out.
            let source = reference(instance, ["m_SourcePrefab", "m_ParentPrefab"]).and_then(|source| source.guid);
            if source.is_none() && instance.is("PrefabInstance") {
                return Err(instance.mistake("this PrefabInstance names no prefab, so the file may be cut short"));
            }
            let Some(guid) = source.filter(|_| Reference::of(instance.fields.at("m_RootGameObject")).is_none()) else {
                continue;
            };
            let (source, hidden_in) = self.source(&guid, instance, draft)?;
            // An object that is overridden no longer shares its fields.
            let targets: HashSet<i64> = modifications(instance).map(|(target, ..)| target).collect();
            let unshared: usize = targets.iter().filter_map(|id| source.get(id)).map(|own| own.fields.size()).sum();
            self.copied += source.len() + 1 + unshared / VALUES_PER_OBJECT;
            if self.copied > MAX_COPIED {
                return Err(instance.mistake(&format!("its nested prefabs come to more than {MAX_COPIED} objects")));
            }
            let stand_ins = stand_ins.remove(&id).unwrap_or_default();
            stand_ins.values().for_each(|id| all[id].hidden_in = Some(hidden_in.clone()));
            add_copy(&mut all, (id, instance), &source, stand_ins);
        }
        Ok(all)
    }

    /// The objects of an instance's source, and where those are that cannot be read.
    fn source(
        &mut self,
        guid: &Rc<str>,
        instance: &Component,
        draft: &mut Draft,
    ) -> Result<(Rc<Components>, Rc<str>), String> {
        let Some(file) = self.project.find(guid).filter(|file| !is_model(file)) else {
            let name = self.project.find(guid).map(short_name);
            let place: Rc<str> = name.map_or("a model (FBX) or a prefab that is not in the project".into(), |name| {
                format!("the model {name}").into()
            });
            let root = model_root(instance, name.and_then(|name| name.split('.').next()).unwrap_or("model"));
            let shown = root.values().find_map(|own| own.fields.at("m_Name").text()).unwrap_or("model");
            let given = modifications(instance)
                .find(|(_, path, _)| *path == "m_Name")
                .and_then(|(.., own)| own.at("value").text());
            draft.report.note(
                given.unwrap_or(shown),
                format!("its meshes, and all else that it has of its own, are inside {place}"),
            );
            return Ok((root.into(), place));
        };
        let place = format!("a model (FBX) that {} is made from", short_name(file)).into();
        if let Some(known) = self.expanded.get(guid) {
            return Ok((known.clone(), place));
        } else if self.chain.contains(guid) {
            return Err(
                instance.mistake(&format!("the prefabs go in a circle: {} would lie in itself", short_name(file)))
            );
        } else if self.chain.len() >= MAX_DEPTH {
            return Err(instance.mistake(&format!("prefabs may lie in each other at most {MAX_DEPTH} deep")));
        }
        self.chain.push(guid.clone());
        let expanded = Rc::new(self.expand(&*self.project.read(file)?, draft)?);
        self.chain.pop();
        self.expanded.insert(guid.clone(), expanded.clone());
        Ok((expanded, place))
    }
}

/// Each override's target in the source, its path, and the whole entry.
fn modifications(instance: &Component) -> impl Iterator<Item = (i64, &str, &Yaml)> {
    let entries = instance.fields.at("m_Modification.m_Modifications").items().iter();
    entries.filter_map(|own| Some((Reference::of(own.at("target"))?.id, own.at("propertyPath").text()?, own)))
}

/// Of a model, only the root can be known: an instance always states where that is.
fn model_root(instance: &Component, name: &str) -> Components {
    let is_root = |&(id, path, _): &(i64, &str, &Yaml)| id == MODEL_ROOT[0] || path == "m_RootOrder";
    let Some((transform, ..)) = modifications(instance).find(is_root) else { return Components::new() };
    let named = modifications(instance).find(|(_, path, _)| *path == "m_Name").map(|(id, ..)| id);
    let object = match transform {
        _ if transform == MODEL_ROOT[0] => MODEL_ROOT[1],
        400_000..500_000 => transform - OLD_MODEL_OFFSET,
        _ => named.unwrap_or(MODEL_ROOT[1]),
    };
    let blank = |class: &str, fields: Yaml| Component {
        class: class.into(),
        fields: fields.into(),
        ties: Default::default(),
        ..instance.clone()
    };
    let mut own = blank("Transform", Yaml::Absent);
    own.ties[Tie::GameObject as usize] = Some(Reference { id: object, guid: None });
    [(object, blank("GameObject", Yaml::Map(vec![("m_Name".into(), Yaml::Text(name.into()))]))), (transform, own)]
        .into()
}

/// `ids` starts with those that the file's stripped objects give.
fn add_copy(
    all: &mut Components,
    (own_id, instance): (i64, &Component),
    source: &Components,
    mut ids: HashMap<i64, i64>,
) {
    for (&old, component) in source {
        // This is Unity's own rule, by which the files around this one name the object.
        let usual = (old ^ own_id) & i64::MAX;
        let new = *ids.entry(old).or_insert_with(|| {
            (0..).map(|step| usual.wrapping_add(step)).find(|id| !all.contains_key(id)).unwrap_or(usual)
        });
        all.insert(new, component.clone());
    }
    let parent = Reference::of(instance.fields.at("m_Modification.m_TransformParent"));
    for old in source.keys() {
        let copy = &mut all[&ids[old]];
        for tie in copy.ties.iter_mut().flatten().filter(|tie| tie.guid.is_none()) {
            tie.id = ids.get(&tie.id).copied().unwrap_or(0);
        }
        if copy.class.ends_with("Transform") && copy.tie(Tie::Father).is_none() && !copy.is_stripped {
            copy.ties[Tie::Father as usize] = parent.clone();
        }
    }
    for (target, path, entry) in modifications(instance) {
        let Some(copy) = ids.get(&target).and_then(|id| all.get_mut(id)) else { continue };
        match TIE_KEYS.iter().position(|key| *key == path) {
            Some(tie) => copy.ties[tie] = Reference::of(entry.at("objectReference")),
            None => Rc::make_mut(&mut copy.fields).set(path, entry.at("value").clone()),
        }
    }
    let removed =
        ["m_RemovedComponents", "m_RemovedGameObjects"].map(|key| instance.fields.at("m_Modification").at(key).items());
    for id in removed.into_iter().flatten().filter_map(|own| ids.get(&Reference::of(own)?.id)) {
        all.get_mut(id).into_iter().for_each(|copy| copy.class = REMOVED.into());
    }
}

/// The class that an object gets when an instance takes it away.
pub const REMOVED: &str = "removed";
