//! Rays cast in double precision at boxes, meshes and heightfields, and random scenes to cast them in.

pub mod blocker;
pub mod ground;
pub mod makers;
pub mod samples;
pub mod scene;
pub mod targets;
pub mod viewer;
