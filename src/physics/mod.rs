//! Rigid and soft bodies, joints and ropes. SI units and radians throughout.

mod arena;
mod body;
mod cache;
mod collision;
mod conveyor;
mod digest;
mod filter;
mod gauges;
mod joint;
mod joint_frame;
mod load;
mod motion;
mod profile;
mod queries;
mod rope;
mod sleep;
mod soft;
mod solver;
mod step;
mod threads;
mod trigger;
mod world;

pub use body::{Body, BodyDef, BodyId, BodyKind, Collider, Mass};
pub use cache::prefetch;
pub use conveyor::{Belt, Guide};
pub use filter::Filter;
pub use gauges::{AxisGauge, Totals};
pub use joint::{Axis, Drive, DriveLaw, Freedom, JointDef, JointId, SlerpDrive, Spring, Stop};
pub use joint_frame::rotation_at;
pub use profile::{Phase, Profile};
pub use rope::{Rope, RopeDef, RopeId, RopePoint, Winch};
pub use soft::{Holder, Material, Model, PinBox, Soft, SoftDef};
pub use solver::{DrivenMass, ImpactModel};
pub use step::Event;
pub use trigger::{Trigger, TriggerDef, TriggerId, Visit};
pub use world::{Settings, World};
