//! Rigid bodies, joints and ropes. SI units and radians throughout.

mod arena;
mod body;
mod collision;
mod conveyor;
mod digest;
mod filter;
mod joint;
mod joint_frame;
mod load;
mod queries;
mod rope;
mod sleep;
mod solver;
mod step;
mod trigger;
mod world;

pub use body::{Body, BodyDef, BodyId, BodyKind, Collider, Mass};
pub use conveyor::{Belt, Guide};
pub use filter::Filter;
pub use joint::{Axis, Drive, DriveLaw, Freedom, JointDef, JointId, SlerpDrive, Spring, Stop};
pub use joint_frame::rotation_at;
pub use rope::{Rope, RopeDef, RopeId, RopePoint, Winch};
pub use solver::ImpactModel;
pub use step::Event;
pub use trigger::{Trigger, TriggerDef, TriggerId, Visit};
pub use world::{Settings, World};
