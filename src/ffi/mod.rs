//! The C ABI: pointer checks around the safe interface, and nothing else. `tools/generate-header` makes
//! `include/cullis.h` from it, so the comments on exports are written for C programmers.
//!
//! It is public for the package in `bindings/c` and for fuzzing, and is no part of the Rust interface.
//!
//! # Safety
//! Every function here has the same contract, the one at the top of the header: a pointer is null or
//! points at as much memory as its call describes, and only const calls share a world. Each unsafe
//! operation rests on that alone, so it is argued here once.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

mod handle;
#[cfg(all(test, feature = "std"))]
mod job_panic_tests;
mod pointer;
mod versioned;

// The header lists these in this order; the blank lines keep rustfmt from sorting them.
pub mod status;

pub mod library;

pub mod world;

pub mod object;

pub mod objects;

pub mod view;

pub mod rendering;

pub mod layer;

pub mod query;

pub mod rewinding;

pub mod occluder;

pub mod zone;

pub mod debug;

pub mod recording;

pub use handle::Handle;
