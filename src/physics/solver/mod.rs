//! Moves the awake rigid bodies. `rigid` is the way in.
//!
//! | Solver | Takes |
//! |---|---|
//! | `direct` | most joints, ropes, and the contacts for which the `ladder` finds iteration too wrong |
//! | `iterative` | all other contacts, and the joints of nets and of limp bodies in a heap, with as many substeps as the `ladder` chooses |
//! | `articulated` | trees of joints with their contacts, as a faster form of `direct` |
//! | `impacts` | islands in which something bounces or strikes very fast, which it steps with the others |

mod articulated;
mod assignment;
pub mod direct;
pub mod impacts;
mod islands;
mod iterative;
mod ladder;
pub mod pack;
pub mod rigid;
mod rung_solver;
pub mod sleep;
pub mod soft_audit;
pub mod state;
mod stepper;
pub mod wide;
