//! Rigid bodies that rest on each other stay rigid, at any count, size and mass ratio.

mod cases;
mod scenes;
mod sweeps;
