//! The world, which owns the parts. Its public calls check their input here and leave the work to them.

mod layers;
mod objects;
mod queries;
mod scenery;
mod state;
mod step;
mod views;

pub use self::state::World;
