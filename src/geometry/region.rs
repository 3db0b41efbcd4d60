//! How far a moving plane sweeps over some bounds.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};

use super::aabb::Aabb;

/// Bounds as a centre and half extents.
pub(crate) struct Region {
    center: DVec3,
    half: DVec3,
}

impl Region {
    #[inline(always)]
    pub fn new(bounds: &Aabb) -> Self {
        let (low, high) = (bounds.low.as_dvec3(), bounds.high.as_dvec3());
        Self { center: (low + high) * 0.5, half: (high - low) * 0.5 }
    }

    /// The most by which `change . (point, 1)` is below (x) and above (y) zero in the region.
    #[inline(always)]
    pub fn fall_and_rise(&self, change: DVec4) -> DVec2 {
        let at_center = change.xyz().dot(self.center) + change.w;
        DVec2::new(-at_center, at_center) + change.xyz().abs().dot(self.half)
    }

    /// Errs towards touching, by more than rounding.
    #[inline]
    pub fn may_touch(&self, bounds: &Aabb) -> bool {
        let other = Self::new(bounds);
        (self.center - other.center).abs().cmple((self.half + other.half) * (1.0 + 1e-9)).all()
    }

    /// No sphere inside it is larger, though its sides were rounded.
    #[inline]
    pub fn largest_radius(&self) -> f64 {
        (self.half + (self.half + self.center.abs()) * 1e-6).min_element()
    }

    /// The distance from a point to the furthest corner.
    #[inline]
    pub fn arm(&self, from: DVec3) -> f64 {
        ((self.center - from).abs() + self.half).length()
    }
}
