//! Cullis tells a game which objects can be seen, which deserve an update now within a time budget,
//! and which are near a place.
//!
//! ```
//! use cullis::{MAIN_VIEW, ObjectOptions, Sphere, Update, World, WorldConfig};
//!
//! let mut world = World::new(&WorldConfig::default())?;
//! let coin = world.add_sphere(Sphere::new([5.0, 5.0, 0.0], 1.0), &ObjectOptions::default())?;
//!
//! world.set_camera_2d(MAIN_VIEW, [0.0, 0.0], [16.0, 9.0])?;
//! world.step(1.0 / 60.0)?;
//! assert_eq!(world.visible(MAIN_VIEW)?, [coin]);
//!
//! let mut batch = [Update::default(); 64];
//! while let updates @ [_, ..] = world.next_updates(0, &mut batch)? {
//!     assert_eq!(updates[0].id, coin);
//! }
//! # Ok::<(), cullis::Error>(())
//! ```
//!
//! Lengths are in the host's own unit, times in seconds, rates in hertz and angles in radians.
//! Quaternions are x, y, z, w. Matrices are column-major, for column vectors. A call that fails
//! changes nothing.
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
mod index;
mod query;
mod schedule;
mod visibility;
mod world;

pub use api::*;
pub use base::jobs::JobSystem;
pub use geometry::{OrientedBox, Shape, Sphere};
pub use world::World;
