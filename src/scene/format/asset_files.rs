//! Loads the files that shapes name, reads them again when they change, and takes them along when a scene is saved elsewhere.

use std::path::Path;
use std::sync::Arc;

use super::built_in::ASSETS;
use crate::assets::{Asset, Folder};
use crate::scene::error::shortened;
use crate::scene::model::{BodyKind, Object, Origin, Scene};

/// The folder below a scene's into which files from elsewhere are copied.
pub const MODELS_FOLDER: &str = "models";
/// How many numbered folders are tried for a file whose name is taken.
const MAX_FOLDERS: usize = 1000;

/// `folder` is `None` for a scene that is in no file, which can use only the built-in scenes' files.
fn load(folder: Option<&Path>, file: &str) -> Arc<Asset> {
    Asset::load(folder.map_or(Folder::BuiltIn(ASSETS), |folder| Folder::Disk(folder.to_owned())), file)
}

/// Something to say about the `file` of the shape with this index.
pub struct Remark {
    pub shape: usize,
    pub text: String,
    /// Whether the file could not be read.
    pub is_failure: bool,
}

impl Scene {
    /// Loads the files that an object's shapes name, unless the scene has them already.
    pub(in crate::scene) fn load_assets(&mut self, object: &Object, folder: Option<&Path>) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for (index, shape) in object.shapes().iter().enumerate() {
            let Some(file) = shape.file.as_ref().filter(|file| self.assets.get(file).is_none()) else { continue };
            let (asset, name) = (load(folder, file), shortened(file, 200));
            let mut say = |text: String, is_failure| remarks.push(Remark { shape: index, text, is_failure });
            match &asset.model {
                Err(cause) => say(format!("{name} cannot be read: {}", shortened(cause, 300)), true),
                Ok(model) => {
                    asset.notes.iter().for_each(|note| say(format!("{name}: {}", shortened(note, 300)), false));
                    let has_weight =
                        shape.solid && matches!(object, Object::Body(body) if body.kind == BodyKind::Dynamic);
                    if has_weight && !model.mesh.repairs.is_closed && !model.mesh.is_ground {
                        say(format!("{name} is not closed, so it is taken for a thin shell"), false);
                    }
                }
            }
            self.assets.insert(file.clone(), asset);
        }
        remarks
    }

    /// Takes the present contents of the files that have changed, and returns their names. One that is now broken keeps what it
    /// had, and the error says why.
    pub(crate) fn reload_assets(&mut self) -> Vec<Result<String, String>> {
        let old = self.assets.clone();
        let reload = |(file, old): (&String, &Arc<Asset>)| {
            let new = old.read_again();
            let outcome =
                new.model.as_ref().map(|_| file.clone()).map_err(|cause| format!("{file} cannot be read: {cause}"));
            let keeps_old = outcome.is_err() && old.model.is_ok();
            self.assets.insert(file.clone(), if keeps_old { Arc::new(old.kept_over(&new)) } else { new });
            outcome
        };
        old.iter().filter(|(_, asset)| asset.is_outdated()).map(reload).collect()
    }

    /// Gives a scene that was read from a copy of its text one of the assets that the original had.
    pub(crate) fn restore_asset(&mut self, file: &str, asset: Arc<Asset>) {
        if self.assets.get(file).is_some() {
            self.assets.insert(file.to_owned(), asset);
            self.origin = Origin::default();
        }
    }

    /// Takes in the assets of an `excerpt`. One whose name is in use for something else is renamed there.
    pub(in crate::scene) fn adopt_assets(&mut self, excerpt: &mut Self) {
        for (file, asset) in excerpt.own_assets() {
            let is_free = |name: &String| self.assets.get(name).is_none_or(|known| known.has_same_contents(&asset));
            let numbered = (2_u64..).map(|number| format!("{MODELS_FOLDER}/{number}/{}", asset.file()));
            let name = [file.clone()].into_iter().chain(numbered).find(is_free).expect("the numbers never run out");
            excerpt.rename_file(&file, &name);
            if self.assets.get(&name).is_none() {
                self.assets.insert(name, asset);
            }
        }
        let members = excerpt.objects.values().filter(|object| excerpt.is_member(object.name()));
        for file in members.flat_map(|object| object.files()) {
            let asset = excerpt.assets.get(file).filter(|_| self.assets.get(file).is_none());
            asset.cloned().into_iter().for_each(|asset| self.assets.insert(file.clone(), asset));
        }
    }

    /// Readies the scene for being saved in `folder`, by copying there the files that it lacks. No file is replaced: one whose
    /// name is taken goes in a numbered folder, and its shapes follow. One that is missing keeps its name.
    pub(super) fn carry_assets(&mut self, folder: &Path) -> Result<(), String> {
        for (file, asset) in self.own_assets().into_iter().filter(|(_, asset)| asset.is_available()) {
            if !folder.join(".").is_dir() || load(Some(folder), &file).has_same_contents(&asset) {
                continue;
            }
            let own = file.strip_suffix(asset.file()).filter(|own| !own.contains(':')).map(str::to_owned);
            let numbered = (2..MAX_FOLDERS).map(|number| format!("{MODELS_FOLDER}/{number}/"));
            let mut places = own.into_iter().chain([format!("{MODELS_FOLDER}/")]).chain(numbered);
            let copied = places.find_map(|place| {
                asset.copy_into(&folder.join(&place)).map(|is_done| is_done.then_some(place)).transpose()
            });
            let place = copied.unwrap_or_else(|| Err(format!("there is no free place for a copy of {file}")))?;
            self.rename_file(&file, &format!("{place}{}", asset.file()));
        }
        Ok(())
    }

    /// The assets that its objects use, other than the members of instances, each once.
    pub(crate) fn own_assets(&self) -> Vec<(String, Arc<Asset>)> {
        let own =
            self.objects.values().filter(|object| object.files().next().is_some() && !self.is_member(object.name()));
        let files: indexmap::IndexSet<&String> = own.flat_map(|object| object.files()).collect();
        files.into_iter().filter_map(|file| Some((file.clone(), self.assets.get(file)?.clone()))).collect()
    }

    fn rename_file(&mut self, old: &str, new: &str) {
        let users = self.objects.values().filter(|object| old != new && object.files().any(|file| file == old));
        for name in users.map(|object| object.name().to_owned()).collect::<Vec<_>>() {
            let files = self.object_mut(&name).into_iter().flat_map(Object::files_mut);
            files.filter(|file| *file == old).for_each(|file| *file = new.to_owned());
        }
    }
}
