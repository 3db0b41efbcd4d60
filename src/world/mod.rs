//! The world, which owns the parts. Its public calls check their input here and leave the work to them.

mod generic_calls;
mod layers;
mod objects;
mod queries;
mod rendering;
mod scenery;
mod state;
mod step;
mod transforms;
mod update_batch;
pub(crate) mod updates;
mod views;

pub use self::state::World;
