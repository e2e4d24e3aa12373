//! Scenes with known answers, run through the public API.

mod bodies;
mod editing;
mod files;
mod joints;
mod machines;
mod properties;
mod ropes;
mod support;
mod truck;
