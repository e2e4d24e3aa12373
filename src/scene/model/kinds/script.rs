//! Lua scripts.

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
    }
}
