//! How far rounding may have parted a box's surface from what the host laid on it.

use glam::{DMat3, DVec3};

use crate::base::archive::{Archive, Transfer};
use crate::geometry::{Cuboid, OrientedBox};

/// Eight roundings in single precision: those of both shapes, and of the host's sums that placed them.
const SHARE: f64 = 4.0 * f32::EPSILON as f64;

/// A thickness along each axis of the world.
#[derive(Clone, Copy)]
pub(crate) struct Skin(DVec3);

impl Skin {
    pub fn of(solid: &Cuboid) -> Self {
        // A rotation's rounding swings the whole length of each side, except along an axis of the world to
        // which that side is exactly square. So a box that is very long one way stays precise in the others.
        let swings = DMat3::from_cols_array(&solid.axes.to_cols_array().map(|entry| f64::from(entry != 0.0)));
        Self((solid.center.abs() + swings * solid.half) * SHARE)
    }

    /// For a box that a shift of the origin has moved: coming nearer undoes no rounding.
    pub fn after(self, earlier: Self) -> Self {
        Self(self.0.max(earlier.0))
    }

    /// Stores it with the box that it is on.
    pub fn transfer(&mut self, archive: &mut impl Archive, shape: &mut OrientedBox) -> Transfer {
        archive.value(shape)?;
        archive.value(&mut self.0)?;
        let is_thin = || self.0.to_array().iter().all(|thickness| (0.0..1e7).contains(thickness));
        archive.require(
            || is_thin() && shape.if_plain() == Some(*shape),
            "an occluder or a zone is out of range",
        )
    }

    #[inline]
    pub fn along(self, normal: DVec3) -> f64 {
        normal.abs().dot(self.0)
    }

    /// Its thickness along each of a box's own axes.
    #[inline(never)]
    pub fn across(self, solid: &Cuboid) -> DVec3 {
        solid.axes.abs().transpose() * self.0
    }

    /// The box with this skin on.
    pub fn around(self, solid: &Cuboid) -> Cuboid {
        Cuboid { half: solid.half + self.across(solid), ..*solid }
    }
}
