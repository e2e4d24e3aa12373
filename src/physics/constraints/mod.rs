//! Joints, ropes and couplings: their definitions and the state that they keep. Their equations are in `solver::direct::rows`.

pub mod coupling;
pub mod joint;
pub mod joint_def;
pub mod joint_frame;
pub mod joint_pattern;
pub mod load;
pub mod rope;
pub mod set;
