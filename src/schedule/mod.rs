//! Update queues: which of a layer's objects the host should update now.
//!
//! A queue is worked out at its layer's first pull of a step, so one that nobody reads costs nothing.
//! Only its front is put in order: the objects above a cut-off that was learnt in the step before.
//! If the host gets through them, the queue is refilled from a lower one.

mod budget;
mod emit;
mod members;
mod priority;
mod priority_range;
mod pull;
mod queue;
mod rates;
mod scoring;
mod select;
mod state;
mod stats;
mod viewer;

pub(crate) use self::members::drop_unseen;
pub(crate) use self::queue::{Frame, Queue, Scratch};
pub(crate) use self::state::new_payload;
pub(crate) use self::viewer::Viewer;
