//! Tests of the safe Rust API, a module for each topic. `CULLIS_TEST_EFFORT=20` makes the random plays
//! twenty times as many, and `CULLIS_TEST_SEED` picks other ones.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod bands;
mod budgets;
mod cameras;
mod cases;
mod debugging;
mod elapsed;
mod endurance;
mod events;
mod layout;
mod limits;
mod much_scenery;
mod occluders;
mod plays;
mod queries;
mod query_cases;
mod render_distance;
mod rust_api;
mod scheduler_twin;
mod shrinking;
mod sleeping;
mod throttle;
mod update_loops;
mod views;
mod workers;
mod zones;
