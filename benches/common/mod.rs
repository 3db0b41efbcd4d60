//! What the races and the criterion benchmarks share.
//!
//! A module and not a library, which would make a plain `cargo build` or `cargo test` build it.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod cases;
pub mod scenes;
pub mod voxels;
pub mod worlds;
