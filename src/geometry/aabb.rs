//! Axis-aligned bounds.

use glam::Vec3A;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    #[inline(always)]
    pub fn point(point: Vec3A) -> Self {
        Self { low: point, high: point }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub fn padded(self, pad: Vec3A) -> Self {
        Self { low: self.low - pad, high: self.high + pad }
    }

    #[inline(always)]
    pub fn contains(&self, point: Vec3A) -> bool {
        (self.low.cmple(point) & point.cmple(self.high)).all()
    }

    #[inline(always)]
    pub fn covers(&self, other: &Self) -> bool {
        (self.low.cmple(other.low) & other.high.cmple(self.high)).all()
    }

    #[inline(always)]
    pub fn touches(&self, other: &Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    #[inline(always)]
    pub fn size(&self) -> Vec3A {
        self.high - self.low
    }

    /// No point inside has a larger sum of absolute coordinates. Rounding errors scale with it.
    #[inline(always)]
    pub fn magnitude(&self) -> f32 {
        self.low.abs().max(self.high.abs()).element_sum()
    }
}
