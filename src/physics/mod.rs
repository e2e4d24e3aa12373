//! Rigid and soft bodies, joints, ropes and couplings, in SI units and radians.
//!
//! A [`World`] holds all the state, in parts that each have a folder or file here. A `Pipeline` holds the scratch
//! memory, and borrows those parts to take a step. Read `pipeline.rs` first.

mod activity;
mod cable;
mod collision;
mod constraints;
mod dynamics;
mod event;
mod gauges;
mod handles;
mod pipeline;
mod profile;
mod queries;
mod ropes;
mod settings;
mod soft;
mod solver;
mod triggers;
mod tuning;
mod util;
mod world;

pub use cable::state::{CableDef, CablePoint};
pub use constraints::coupling::{Coupling, CouplingLaw, CouplingTerm};
pub use constraints::joint_def::{Axis, Drive, DriveLaw, Freedom, JointDef, SlerpDrive, Spring, Stop};
pub use constraints::joint_frame::rotation_at;
pub use constraints::rope::{Rope, RopeDef, RopePoint, Winch};
pub use dynamics::applied::AppliedLoad;
pub use dynamics::belt::{Belt, Guide};
pub use dynamics::body::Body;
pub use dynamics::body_def::{BodyDef, BodyKind, Collider, MAX_COLLIDERS, MassDef};
pub use dynamics::filter::Filter;
pub use dynamics::material::{OwnMaterial, Surface};
pub use event::Event;
pub use gauges::{AxisState, Totals};
pub use handles::{BodyId, CouplingId, JointId, RopeId, TriggerId};
pub use pipeline::Pipeline;
pub use profile::{Phase, Profile};
pub use ropes::weightless_point;
pub use settings::{ImpactModel, Settings};
pub use soft::body::SoftBody;
pub use soft::def::SoftDef;
pub use soft::material::{Material, Model};
pub use soft::pin::{Holder, PinBox};
pub use solver::direct::probing::DrivenMass;
pub use triggers::trigger::{Trigger, TriggerDef, Visit};
pub use util::interner::Interner;
pub use util::prefetch::prefetch;
pub use world::World;
