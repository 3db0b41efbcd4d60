//! Shapes, planes and exact tests between them: pure functions.

mod aabb;
mod cuboid;
mod plane;
mod shape;

pub(crate) use aabb::Aabb;
pub(crate) use cuboid::Cuboid;
pub(crate) use plane::Plane;
pub(crate) use shape::unit_rotation;
pub use shape::{OrientedBox, Shape, Sphere};

/// The vector kernels work in single precision. Their error stays below this share of the size of the
/// numbers that go in (about three times the worst case), so a result further than that from the edge
/// is certain, and the rest go to an exact test.
pub(crate) const KERNEL_ERROR: f32 = 2e-6;

/// The exact tests work in double precision, and lean towards "visible" or "touching" by this share.
pub(crate) const EXACT_ERROR: f64 = 1e-12;
