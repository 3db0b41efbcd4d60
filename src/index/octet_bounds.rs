//! Bounds of each eight lanes of a voxel at rest, so that a small query reads only a few of its objects.

use glam::{Vec3, Vec4};

use crate::base::simd::*;
use crate::geometry::Aabb;

/// By axis and octet. Bytes on a grid over the voxel are a third of the size, but were measured to save no time.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct OctetBounds {
    low: [[f32; 8]; 3],
    high: [[f32; 8]; 3],
}

impl OctetBounds {
    pub(super) const EMPTY: Self = Self { low: [[f32::INFINITY; 8]; 3], high: [[f32::NEG_INFINITY; 8]; 3] };

    /// Takes the x, y, z and radius of four of an octet's objects.
    #[inline]
    pub(super) fn cover(&mut self, octet: usize, [x, y, z, radius]: [Vec4; 4]) {
        for (axis, centers) in [x, y, z].into_iter().enumerate() {
            let (low, high) = (&mut self.low[axis][octet], &mut self.high[axis][octet]);
            *low = Vec4::splat(*low).min(centers - radius).min_element();
            *high = Vec4::splat(*high).max(centers + radius).max_element();
        }
    }

    /// They also grow by `rounding`, since they are not rounded as the centres are.
    pub(super) fn shift(&mut self, offset: Vec3, rounding: f32) {
        for axis in 0..3 {
            self.low[axis] = self.low[axis].map(|low| low + offset[axis] - rounding);
            self.high[axis] = self.high[axis].map(|high| high + offset[axis] + rounding);
        }
    }

    pub(super) fn of_octet(&self, octet: usize) -> Aabb {
        Aabb { low: self.low.map(|low| low[octet]).into(), high: self.high.map(|high| high[octet]).into() }
    }

    /// A bit for each octet that touches some bounds.
    #[inline(always)]
    pub fn touching<S: Simd>(&self, simd: S, bounds: &Aabb) -> u64 {
        let mut touching = mask32x8::splat(simd, true);
        for axis in 0..3 {
            touching &= f32x8::load_array(simd, self.low[axis]).simd_le(bounds.high[axis])
                & f32x8::load_array(simd, self.high[axis]).simd_ge(bounds.low[axis]);
        }
        touching.to_bitmask()
    }
}
