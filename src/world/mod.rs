//! The world, which owns the parts. Its public calls check their input here and leave the work to them.

mod generic_calls;
mod layers;
mod objects;
mod occluders;
mod queries;
mod recording;
mod rendering;
mod rewinding;
mod snapshot;
mod state;
mod step;
mod transforms;
mod update_batch;
pub(crate) mod updates;
mod views;
mod zones;

pub use self::state::World;
