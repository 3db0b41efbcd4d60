//! Tests of the safe Rust API, a module for each topic. `CULLIS_TEST_EFFORT=20` makes the random plays
//! twenty times as many, and `CULLIS_TEST_SEED` picks other ones.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod bad_occluders;
mod bands;
mod budgets;
mod cameras;
mod cases;
mod debugging;
mod elapsed;
mod endurance;
mod events;
mod every_step;
mod fixed_rates;
mod fused_occluders;
mod fused_rays;
mod layout;
mod limits;
mod long_waits;
mod many_hidden;
mod matrices;
mod moving;
mod much_scenery;
mod occluders;
mod overload;
mod plane_cases;
mod plays;
mod queries;
mod query_cases;
mod recorded_calls;
#[cfg(feature = "replay")]
mod recording;
#[cfg(feature = "replay")]
mod recording_files;
mod render_distance;
mod rendering;
mod restart;
mod resting_queries;
mod rewinding;
mod rewinding_memory;
mod rewinding_plays;
mod rust_api;
mod scheduler_twin;
mod scoring_paths;
mod shared_budget;
mod shrinking;
mod size_proofs;
mod sleeping;
mod surfaces;
mod throttle;
mod transforms;
mod update_costs;
mod update_loops;
mod views;
mod workers;
mod write_backs;
mod zones;
