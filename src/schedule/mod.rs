//! Update queues: which objects the host should update now.
//!
//! A queue is worked out at its layer's first pull of a step, so one that nobody reads costs nothing. A pull
//! lists the `members`, gives each its `priority`, `select`s the front, and `emit`s what the `budget` allows.

// The blank lines keep rustfmt from sorting these, since each builds on those before it.
mod budget;
mod cadence;
mod part;
mod state;
mod urgency;
mod viewer;

mod rates;
mod row;

mod quota;
mod rules;
mod sieve;
mod sleep;

mod hidden;
mod one_camera;

mod members;

mod prominence;

mod priority;

mod scoring;

mod bins;

mod select;

mod emit;

mod queue;

mod load;
mod pull;
mod stats;

mod scheduler;

pub(crate) use self::queue::Context;
pub(crate) use self::scheduler::{Pull, Scheduler};
pub(crate) use self::state::{elapsed, new_payload, restart_time};
