//! Cullis tells a game which objects can be seen, which deserve an update now within a time budget,
//! and which are near a place.
//!
//! ```
//! use cullis::{MAIN_VIEW, ObjectOptions, Sphere, World, WorldConfig};
//! use glam::{Vec2, Vec3};
//!
//! let mut world = World::new(&WorldConfig::new().with_capacity(1000))?;
//! let options = ObjectOptions::new().with_user_data(7);
//! let coin = world.add_sphere(Sphere::at(Vec3::new(5.0, 5.0, 0.0), 1.0), &options)?;
//!
//! world.set_camera_2d_between(MAIN_VIEW, Vec2::ZERO, Vec2::new(16.0, 9.0))?;
//! world.step(1.0 / 60.0)?;
//! assert_eq!(world.visible(MAIN_VIEW)?, [coin]);
//!
//! for update in world.updates(0)? {
//!     assert_eq!((update.id, update.user_data), (coin, 7));
//! }
//! # Ok::<(), cullis::Error>(())
//! ```
//!
//! Lengths are in the host's own unit, times in seconds, rates in hertz and angles in radians.
//! Quaternions are x, y, z, w. Matrices are column-major, for column vectors. A call that fails
//! changes nothing. The guide is `docs/rust.md`, in the crate's source.
//!
//! On `wasm32-unknown-unknown`, and without the `std` feature, there is no clock: no time passes, and so
//! no time budget ends, until [`World::set_clock`] gives one.
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod api;
mod base;
mod cull;
mod debug;
#[cfg(feature = "ffi")]
#[doc(hidden)]
pub mod ffi;
mod geometry;
mod history;
mod index;
mod query;
mod recording;
#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod replay;
mod schedule;
mod visibility;
mod world;

pub use api::*;
pub use base::jobs::JobSystem;
pub use geometry::{OrientedBox, Shape, Sphere};
pub use world::World;
pub use world::updates::{MostUrgentUpdates, Updates};

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Guide;
