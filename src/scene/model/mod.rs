//! What a scene holds: the record of each kind of object, and the collections that keep them.

mod assets;
mod code;
mod filter;
mod kinds;
mod object;
mod objects;
mod origin;
mod readings;
mod scene;

pub use assets::Assets;
pub use code::{Code, ScriptTexts};
pub use filter::ResolvedCollision;
pub(super) use filter::find_preset;
pub use kinds::*;
pub use object::{Kind, Object, Start};
pub use objects::Objects;
pub(super) use origin::Origin;
pub use readings::*;
pub use scene::Scene;
