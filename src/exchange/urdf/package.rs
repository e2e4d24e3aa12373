//! Finds a robot's meshes, within its own package and nowhere else.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::assets::{Asset, Folder, Trouble, confine};

/// How many folders up from a robot's file its package may start.
const MAX_HEIGHT: usize = 6;
/// What the folder of a package's robots is usually called.
const ROBOT_FOLDERS: [&str; 5] = ["urdf", "urdfs", "robots", "robot", "xacro"];

pub struct Package {
    /// The file's own folder, and those above it that may be its package. None is the home folder, or holds that.
    folders: Vec<PathBuf>,
    /// The nearest that has a `package.xml`, or else the one that the folders' names suggest.
    root: PathBuf,
    /// What its `package.xml` calls it.
    name: Option<String>,
}

impl Package {
    pub fn around(file: &Path) -> Self {
        let file = std::path::absolute(file).unwrap_or(file.to_owned());
        let own = file.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let home = std::env::home_dir().unwrap_or_default();
        let is_private = |folder: &&Path| folder.components().count() > 2 && !home.starts_with(folder);
        let above = own.ancestors().skip(1).take(MAX_HEIGHT).take_while(is_private);
        let folders: Vec<PathBuf> = [&*own].into_iter().chain(above).map(Path::to_owned).collect();
        let is_for_robots = ROBOT_FOLDERS.iter().any(|name| own.ends_with(name));
        let marked = folders.iter().find(|folder| folder.join("package.xml").is_file());
        let root = marked.or(folders.get(usize::from(is_for_robots))).unwrap_or(&own).clone();
        let manifest = Folder::Disk(root.clone())
            .read("package.xml", |_, length| if length < 1 << 20 { Ok(()) } else { Err(String::new()) });
        let manifest = String::from_utf8_lossy(&manifest.unwrap_or_default()).into_owned();
        let name = manifest.split_once("<name>").and_then(|(_, rest)| Some(rest.split_once('<')?.0.trim().to_owned()));
        let is_marked = marked.is_some();
        Self {
            folders: folders.into_iter().filter(|folder| !is_marked || folder.starts_with(&root)).collect(),
            root,
            name,
        }
    }

    /// The error says why a mesh of this `filename` cannot be read.
    pub fn load(&self, filename: &str) -> Result<Arc<Asset>, String> {
        let (filename, own) = (filename.replace('\\', "/"), &self.folders[0]);
        let mut places: Vec<(&Path, PathBuf)> = Vec::new();
        match filename
            .strip_prefix("package://")
            .or(filename.strip_prefix("model://"))
            .map(|rest| (rest, rest.split_once('/')))
        {
            Some((whole, Some((name, rest)))) => {
                let plain = |name: &str| name.replace('-', "_");
                let is_named = |folder: &&PathBuf| {
                    folder.file_name().is_some_and(|own| plain(&own.to_string_lossy()) == plain(name))
                };
                places.extend(self.folders.iter().filter(is_named).map(|folder| (&**folder, folder.join(rest))));
                let is_own = self.name.as_ref().is_none_or(|own| plain(own) == plain(name));
                let paths =
                    is_own.then(|| self.root.join(rest)).into_iter().chain([own.join(whole), self.root.join(whole)]);
                places.extend(paths.map(|path| (&*self.root, path)));
            }
            other => {
                let path = other.map_or(filename.trim_start_matches("file://"), |(whole, _)| whole);
                places.extend([own.join(path), self.root.join(path)].map(|path| (&*self.root, path)));
            }
        }
        let mut cause = "it is not found in the robot's package";
        for (root, path) in places {
            let file = path
                .strip_prefix(root)
                .map(|file| file.to_string_lossy().replace('\\', "/"))
                .map_err(|_| Trouble::Outside);
            match file.and_then(|file| confine(root, &file).map(|_| file)) {
                Ok(file) => return Ok(Asset::load(Folder::Disk(root.to_owned()), &file)),
                Err(Trouble::Outside) => cause = "it lies outside the robot's package",
                Err(_) => {}
            }
        }
        Err(format!("the mesh {filename} is left out, since {cause}"))
    }
}
