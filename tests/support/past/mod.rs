//! Random plays of layers that keep history, and a plain model that keeps the shapes of every step.

mod blending;
mod checks;
mod edits;
mod model;
pub mod play;
