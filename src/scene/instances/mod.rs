//! Instances and their *members*, which are the objects that they bring.
//!
//! A scene holds the members like any other objects, so nothing that reads or edits one needs to know of instances. Each
//! edit ends with [`Scene::settle_instances`], which records changes to members as overrides, and makes the members anew
//! for an instance that has changed.

mod expansion;
mod overrides;
mod placing;
mod template;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::edit::Renames;
use super::error::PathError;
use super::model::{Instance, Kind, MAX_SCRIPTS, Object, Scene, View};
use super::paths::WORLD;
use expansion::Expansion;
pub use expansion::Refusal;
pub use template::{Loader, Template};

/// For each instance that is in no other, how its members were made.
#[derive(Clone, Debug, Default)]
pub struct Expansions(Arc<IndexMap<String, Arc<Expansion>>>);

impl Expansions {
    /// The files that the instances were read from, at any depth.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().flat_map(|expansion| expansion.template.files())
    }

    fn edit(&mut self) -> &mut IndexMap<String, Arc<Expansion>> {
        Arc::make_mut(&mut self.0)
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.edit().retain(|name, _| is_kept(name));
    }

    pub(super) fn extend(&mut self, others: &Self) {
        self.edit().extend(others.0.iter().map(|(name, expansion)| (name.clone(), expansion.clone())));
    }

    pub(super) fn rename(&mut self, renames: &Renames) {
        let renamed = self.0.iter().map(|(name, expansion)| match renames.get(name) {
            Some(new) => (new.clone(), Arc::new(expansion.renamed(renames))),
            None => (name.clone(), expansion.clone()),
        });
        self.0 = Arc::new(renamed.collect());
    }
}

/// Questions about instances. All names that start with an instance's name and a slash are those of its members.
impl Scene {
    pub(crate) fn instance(&self, name: &str) -> Option<&Instance> {
        match self.object(name)? {
            Object::Instance(instance) => Some(instance),
            _ => None,
        }
    }

    /// The instances that a name lies in, from the outermost to the innermost.
    pub(crate) fn instances_around<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Instance> {
        name.match_indices('/').filter_map(move |(end, _)| self.instance(&name[..end]))
    }

    pub(crate) fn is_member(&self, name: &str) -> bool {
        self.instances_around(name).next().is_some()
    }

    /// A name without those of the instances that it lies in.
    pub(crate) fn short_name<'a>(&self, name: &'a str) -> &'a str {
        self.instances_around(name).next_back().map_or(name, |instance| &name[instance.name.len() + 1..])
    }

    /// The instance that holds a member's overrides, and the name that it knows the member by.
    pub(crate) fn holder_of<'a>(&self, name: &'a str) -> Option<(&Instance, &'a str)> {
        self.instances_around(name).next().map(|instance| (instance, &name[instance.name.len() + 1..]))
    }

    /// The names of an instance's members at any depth. Any other object has none.
    pub(crate) fn members_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a String> {
        let holder = self.instance(name).map(|own| self.instances_around(name).next().unwrap_or(own));
        let all = holder.and_then(|holder| self.expansions.0.get(&holder.name)).into_iter();
        all.flat_map(|expansion| expansion.members.keys())
            .filter(move |member| member.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')))
    }

    /// `names`, each followed by its members.
    pub(crate) fn with_members<'a>(&'a self, names: &'a [String]) -> impl Iterator<Item = &'a String> {
        names.iter().flat_map(|name| [name].into_iter().chain(self.members_of(name)))
    }

    /// `names`, less the members of the instances among them.
    pub(crate) fn outermost(&self, names: &[String]) -> Vec<String> {
        let instances: Vec<&String> = names.iter().filter(|name| self.instance(name).is_some()).collect();
        let is_covered = |name: &str| self.instances_around(name).any(|around| instances.contains(&&around.name));
        names.iter().filter(|name| !is_covered(name)).cloned().collect()
    }

    /// The view that an instance's own scene has, in this scene's names and frame.
    pub(crate) fn view_of(&self, name: &str) -> Option<View> {
        let instance = self.instance(name)?;
        let mut view = self.template_of(name)?.view.clone();
        view.cameras.iter_mut().for_each(|camera| camera.body = format!("{name}/{}", camera.body));
        let follow = view.follow.as_ref().map(|body| format!("{name}/{body}")).filter(|body| self.has(body));
        if follow.is_some() {
            return Some(View { follow, ..view });
        }
        let forward = instance.rotation * glam::DVec3::Z;
        let target = view.target.filter(|_| view.follow.is_none()).unwrap_or_default();
        let yaw = view.yaw + forward.x.atan2(forward.z).to_degrees();
        Some(View { follow, target: Some(instance.pose().point(target)), yaw, ..view })
    }

    fn template_of(&self, name: &str) -> Option<&Template> {
        match self.holder_of(name) {
            Some((holder, inner)) => self.expansions.0.get(&holder.name)?.template.scene.template_of(inner),
            None => Some(&self.expansions.0.get(name)?.template),
        }
    }

    /// Why an object that an instance did not bring may not have this name, if that is so.
    pub(super) fn stray_name(&self, name: &str) -> Option<String> {
        let (holder, _) = self.holder_of(name)?;
        let is_member = self.expansions.0.get(&holder.name).is_some_and(|known| known.members.contains_key(name));
        (!is_member).then(|| {
            format!("the name {name:?} is not free: those that start with `{}/` are that instance's", holder.name)
        })
    }
}

impl Scene {
    /// A scene of one instance of the file at `path`, for pasting into another.
    pub(crate) fn of_machine(path: &Path) -> Result<Self, PathError> {
        let template = Loader::load_alone(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('.', "_");
        let instance = Instance { name, scene: path.to_string_lossy().into_owned(), ..Instance::default() };
        let mut scene = Self::default();
        scene.expand(instance, template)?;
        Ok(scene)
    }

    /// The same for a scene that an import has made. It gets its file when the scene that holds it is saved.
    pub(crate) fn of_import(name: &str, imported: Self) -> Result<Self, PathError> {
        let name = name.chars().take(60).map(|own| if own.is_alphanumeric() || own == '-' { own } else { '_' });
        let name =
            Some(String::from_iter(name)).filter(|own| !own.is_empty() && own != WORLD).unwrap_or("import".into());
        let instance = Instance { scene: format!("{name}.toml"), name, ..Instance::default() };
        let mut scene = Self::default();
        scene.expand(instance, Arc::new(Template::unsaved(imported)))?;
        Ok(scene)
    }

    /// Adds an instance with its members or, if it is there, replaces those.
    pub(super) fn expand(&mut self, instance: Instance, template: Arc<Template>) -> Result<(), Refusal> {
        let expansion = Expansion::new(instance, template)?;
        let name = expansion.instance.name.clone();
        if let Some(old) = self.expansions.0.get(&name).cloned() {
            let is_gone = |name: &String| old.members.contains_key(name) && !expansion.members.contains_key(name);
            self.objects.remove_all(old.members.keys().filter(|name| is_gone(name)).map(String::as_str));
            self.code.retain(|name| !is_gone(name));
        }
        let own = Arc::new(Object::Instance(expansion.instance.clone()));
        for object in expansion.members.values().chain([&own]) {
            if self.objects.get(object.name()) != Some(object) {
                self.objects.insert(object.clone());
            }
        }
        for script in expansion.members.of_kinds(&[Kind::Script]) {
            let code = expansion.template.scene.code.get(&script.name()[name.len() + 1..]);
            code.into_iter().for_each(|code| self.code.insert(script.name().to_owned(), code.clone()));
        }
        for (file, asset) in expansion.template.scene.assets.iter() {
            self.assets.insert(format!("{name}:{file}"), asset.clone());
        }
        self.expansions.edit().insert(name, Arc::new(expansion));
        match self.code.count() {
            ..=MAX_SCRIPTS => Ok(()),
            _ => Err(Refusal::at("scene", format!("a scene may have at most {MAX_SCRIPTS} scripts"))),
        }
    }

    /// Brings each instance and its members into agreement after an edit of either.
    pub(super) fn settle_instances(&mut self) -> Result<(), PathError> {
        let all = self.objects.of_kinds(&[Kind::Instance]).map(Object::name);
        let names: Vec<String> = all.filter(|name| !self.is_member(name)).map(str::to_owned).collect();
        if let Some(cause) = names.first().and_then(|_| self.objects.keys().find_map(|name| self.stray_name(name))) {
            return Err(PathError(cause));
        }
        for name in &names {
            let (Some(mut instance), old) = (self.instance(name).cloned(), self.expansions.0.get(name).cloned()) else {
                continue;
            };
            if let Some(old) = &old {
                if !old.has_members_of(self) {
                    (instance.without, instance.set) = old.edits_in(self, name)?;
                } else if old.instance == instance {
                    continue;
                }
            }
            let template = match old.filter(|old| old.instance.scene == instance.scene) {
                Some(old) => old.template.clone(),
                None => Loader::load_named(self.folder.as_deref(), &instance.scene)?,
            };
            self.expand(instance, template)?;
        }
        Ok(())
    }

    /// Makes the members of an instance, at any depth, the scene's own objects.
    pub(crate) fn unpack(&mut self, name: &str) -> Result<(), PathError> {
        if let Some((holder, _)) = self.holder_of(name) {
            return Err(PathError(format!("`{name}` lies in the instance `{}`; unpack that", holder.name)));
        }
        let names = [name.to_owned()];
        let instances: Vec<String> =
            self.with_members(&names).filter(|name| self.instance(name).is_some()).cloned().collect();
        self.expansions.retain(|known| known != name);
        self.objects.remove_all(instances.iter().map(String::as_str));
        self.delete(instances);
        Ok(())
    }

    /// Takes back the overrides of `path` and its parts, or brings back the member that it names.
    pub(crate) fn revert(&mut self, path: &str) {
        let Some((holder, inner)) = self.holder_of(path).map(|(holder, inner)| (holder.name.clone(), inner)) else {
            return;
        };
        if let Some(Object::Instance(instance)) = self.object_mut(&holder) {
            match instance.without.iter().position(|name| name == inner) {
                Some(index) => _ = instance.without.remove(index),
                None => instance.set.revert(inner),
            }
        }
    }

    /// The scene with the present contents of each instance's files, if any of those has changed.
    pub(crate) fn with_instances_reloaded(&self) -> Option<Result<Self, PathError>> {
        let outdated = self.expansions.0.values().filter(|expansion| expansion.template.is_outdated());
        let outdated: Vec<(&Instance, &Path)> =
            outdated.filter_map(|old| Some((&old.instance, old.template.file.as_deref()?))).collect();
        (!outdated.is_empty()).then(|| {
            let mut scene = self.clone();
            for (instance, file) in outdated {
                scene.expand(instance.clone(), Loader::load_alone(file)?)?;
            }
            scene.validate_edit(self).map(|()| scene)
        })
    }

    /// Readies the instances for being saved in `folder`. Each gets the path from there to its file, or is unpacked if
    /// there is none, or if that file no longer holds what it did. One that was imported gets its file now.
    pub(super) fn relocate_instances(&mut self, folder: Option<&Path>) {
        let mut loader = Loader::default();
        for (name, expansion) in self.expansions.0.clone().iter() {
            let Expansion { instance, template, .. } = &**expansion;
            let mut paths = [Some(instance.scene.clone()), template.path_from(folder)].into_iter().flatten();
            let found = paths.find(|path| loader.load(folder, path).is_ok_and(|new| new.scene == template.scene));
            let found = found.or_else(|| template.save_in(folder?, &instance.scene));
            match (found, self.object_mut(name)) {
                (Some(path), Some(Object::Instance(instance))) => instance.scene = path,
                _ => _ = self.unpack(name),
            }
        }
    }
}
