//! Lua scripts.

use crate::scene::paths::WORLD;

pub const MAX_SCRIPTS: usize = 256;

record! {
    pub struct Script {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The object whose trigger events it hears. Unset: all.
        owner: Option<String>;
        /// A Lua file within the scene's folder.
        file: Option<String>;
        /// Its Lua text.
        source: Option<String>;
        /// For math.random.
        seed: f64, in 0.0..=1e12;
        /// Put before every name that it uses. A name that starts with a slash is taken whole.
        prefix: String;
    }
}

impl Script {
    /// The scene's name or path for one that the script uses.
    pub fn scene_name(&self, own: &str) -> String {
        match own.strip_prefix('/') {
            _ if self.prefix.is_empty() || is_of_world(own) => own.to_owned(),
            Some(whole) => whole.to_owned(),
            None => format!("{}{own}", self.prefix),
        }
    }

    /// The inverse of [`Self::scene_name`].
    pub fn own_name(&self, name: &str) -> String {
        match name.strip_prefix(&self.prefix) {
            _ if self.prefix.is_empty() || is_of_world(name) => name.to_owned(),
            Some(own) if !own.starts_with('/') => own.to_owned(),
            _ => format!("/{name}"),
        }
    }
}

fn is_of_world(path: &str) -> bool {
    path.split('.').next() == Some(WORLD)
}
