//! Shapes, planes and exact tests between them: pure functions.

mod aabb;
mod cuboid;
mod outline;
mod placed_bounds;
mod plane;
mod region;
mod rounding;
mod shape;

pub(crate) use aabb::Aabb;
pub(crate) use cuboid::Cuboid;
pub(crate) use outline::Outline;
pub(crate) use placed_bounds::{PlacedBounds, check_affine};
pub(crate) use plane::Plane;
pub(crate) use region::Region;
pub(crate) use rounding::{EXACT_ERROR, KERNEL_ERROR};
pub(crate) use shape::unit_rotation;
pub use shape::{OrientedBox, Shape, Sphere};
