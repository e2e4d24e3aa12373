//! Cables: ropes that have weight or thickness, after Servin, Lacoursière, Nordfelth and Bodin 2011.
//!
//! A cable is a `strand`, or two once it has broken. That is a line of `node`s. Free ones are particles that carry its mass.
//! The others are held on a body: its ends, its pulleys, and the bends where it passes round a shape. The cable flows
//! through pulleys and bends, so a taut span is exact however heavy its load is.
//!
//! The direct solver finds the velocities, in `solver/direct/rows/cable`. After each substep, the files here bring the nodes
//! up to date with the `surroundings`: `stretch` removes errors of length, `sliding` moves bends sideways, `wrapping` adds
//! and removes them, and `remeshing` does the same for particles. `laying` makes the first nodes, and `nearby` finds the
//! shapes that a step has to test. `blows` tells how many substeps a body that strikes it needs.

mod blows;
pub mod chain;
mod hanging;
mod laying;
mod nearby;
pub mod node;
mod remeshing;
mod sliding;
pub mod state;
pub mod strand;
mod stretch;
pub mod surroundings;
mod wrapping;
