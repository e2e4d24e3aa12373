//! Scenes with known answers, run through the public API.

mod abuse;
mod actions;
mod bodies;
mod cables;
mod clusters;
mod conveyors;
mod crane;
mod crowds;
mod crushes;
mod editing;
mod files;
mod impacts;
mod instances;
mod joints;
mod machines;
mod meshes;
mod nets;
mod parts;
mod properties;
mod ropes;
mod soft;
mod stacks;
mod support;
mod trees;
mod truck;
mod turning;
