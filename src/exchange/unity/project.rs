//! The Unity project around a file: its assets by guid, and its physics settings. Nothing outside it is read.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::component::{Component, Components, Reference, parse_file};
use crate::assets::Folder;
use crate::exchange::draft::Draft;

const MAX_BYTES: u64 = 256 << 20;
/// The most files and folders that are looked at for their guids.
const MAX_ENTRIES: usize = 500_000;
/// How deep assets are looked for beside a file that lies in no project.
const LOOSE_DEPTH: usize = 3;

pub struct Project {
    /// The folder that has `Assets`, or else the file's own.
    root: PathBuf,
    is_whole: bool,
    /// Each asset's path from the root, by its guid.
    assets: OnceCell<HashMap<String, String>>,
    parsed: RefCell<HashMap<String, Rc<Components>>>,
}

pub struct Settings {
    /// By layer: the bits of the layers that it collides with.
    pub layer_matrix: [u32; 32],
}

impl Project {
    pub fn around(file: &Path) -> Self {
        let file = file.canonicalize().unwrap_or(file.to_owned());
        let is_top = |folder: &&Path| {
            let has_settings = folder.with_file_name("ProjectSettings").is_dir();
            folder.ends_with("Assets") || folder.ends_with("Packages") && has_settings
        };
        let top = file.ancestors().find(is_top);
        let root = top.unwrap_or(&file).parent().unwrap_or(&file).to_owned();
        Self { root, is_whole: top.is_some(), assets: OnceCell::new(), parsed: RefCell::default() }
    }

    /// The path from the project's folder of the asset with this guid.
    pub fn find(&self, guid: &str) -> Option<&str> {
        self.assets.get_or_init(|| self.list_assets()).get(guid).map(String::as_str)
    }

    fn list_assets(&self) -> HashMap<String, String> {
        let (tops, depth) =
            if self.is_whole { (&["Assets", "Packages"][..], usize::MAX) } else { (&[""][..], LOOSE_DEPTH) };
        let walk = |top: &&str| {
            walkdir::WalkDir::new(self.root.join(top)).follow_root_links(false).max_depth(depth).sort_by_file_name()
        };
        let (entries, folder) =
            (tops.iter().flat_map(walk).take(MAX_ENTRIES).flatten(), Folder::Disk(self.root.clone()));
        let guid_and_file = |entry: walkdir::DirEntry| {
            let meta = entry.path().strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/");
            let file = meta.strip_suffix(".meta").filter(|_| entry.file_type().is_file())?;
            let bytes =
                folder.read(&meta, |_, length| if length < 16 << 20 { Ok(()) } else { Err(String::new()) }).ok()?;
            let guid = String::from_utf8_lossy(&bytes)
                .lines()
                .find_map(|line| Some(line.strip_prefix("guid:")?.trim().to_owned()))?;
            Some((guid, file.to_owned()))
        };
        entries.filter_map(guid_and_file).collect()
    }

    /// The objects of a file, whose path is from the project's folder.
    pub fn read(&self, file: &str) -> Result<Rc<Components>, String> {
        if let Some(known) = self.parsed.borrow().get(file) {
            return Ok(known.clone());
        }
        let components = Rc::new(read_file(&self.root, file, &self.root.join(file))?);
        self.parsed.borrow_mut().insert(file.into(), components.clone());
        Ok(components)
    }

    /// The asset that a reference names, in `own` or in another file. The error says why there is none.
    pub fn asset(&self, reference: &Reference, own: &Components) -> Result<Component, String> {
        let Some(guid) = &reference.guid else {
            return own.get(&reference.id).cloned().ok_or("it is not in the file".into());
        };
        let file = self.find(guid).ok_or("its file is not in the project")?;
        if is_model(file) {
            return Err(format!("it is inside the model {}", short_name(file)));
        }
        self.read(file)?.get(&reference.id).cloned().ok_or(format!("it is not in {}", short_name(file)))
    }

    /// Sets the draft's gravity.
    pub fn settings(&self, draft: &mut Draft) -> Result<Settings, String> {
        let mut settings = Settings { layer_matrix: [u32::MAX; 32] };
        let first_in = |name: &str| {
            let file = format!("ProjectSettings/{name}.asset");
            self.is_whole.then(|| self.read(&file).ok()?.values().next().cloned()).flatten()
        };
        let Some(physics) = first_in("DynamicsManager") else {
            draft.note("no project settings are found with it, so it has the usual gravity, and all layers collide");
            return Ok(settings);
        };
        draft.world.gravity = physics.vector("m_Gravity", draft.world.gravity)?;
        let bytes = physics
            .fields
            .at("m_LayerCollisionMatrix")
            .text()
            .and_then(|text| hex::decode(text).ok())
            .unwrap_or_default();
        settings
            .layer_matrix
            .iter_mut()
            .zip(bytes.as_chunks().0)
            .for_each(|(row, bytes)| *row = u32::from_le_bytes(*bytes));
        draft.note("of the project's settings only the gravity and the layer matrix are taken, not its time step, bounce threshold or top spin");
        Ok(settings)
    }
}

/// Whether Unity makes the asset from a file of another program.
pub fn is_model(file: &str) -> bool {
    let extension = file.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    !["prefab", "unity", "asset", "mesh", "mat", "physicmaterial", "physicsmaterial"].contains(&&*extension)
}

pub fn short_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}

/// `shown` is what messages call it.
pub fn read_file(folder: &Path, file: &str, shown: &Path) -> Result<Components, String> {
    let check = |head: &[u8], length: u64| match (head.contains(&0), length) {
        (true, _) => {
            Err("it is binary; in Unity, set Project Settings > Editor > Asset Serialization to Force Text".into())
        }
        (_, ..=MAX_BYTES) => Ok(()),
        _ => Err(format!("it has {} MB, and may have at most {}", length >> 20, MAX_BYTES >> 20)),
    };
    let shown = shown.display().to_string();
    let bytes = Folder::Disk(folder.to_owned())
        .read(file, check)
        .map_err(|cause| format!("{shown}: cannot be read: {cause}"))?;
    parse_file(&String::from_utf8_lossy(&bytes), &shown)
}
