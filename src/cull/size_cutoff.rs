//! The cull test of `min_screen_size`.
//!
//! An object of radius r is large enough within r times a *range factor* of the apex, and its clearance is how far
//! inside that it is. One that the view saw in the last step gets a larger factor, so that nothing flickers.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3A};

use super::focus::squared_distance;
use super::gauge::Gauge;
use crate::api::MAX_LAYERS;
use crate::base::simd::*;
use crate::geometry::{Aabb, EXACT_ERROR, KERNEL_ERROR, Region, Sphere};

/// A visible object stays so down to this share of the least size.
const KEPT_DOWN_TO: f32 = 0.9;
/// A shadow view takes all that its camera may still be keeping, and keeps it down to this share.
const SHADOW_KEPT_DOWN_TO: f32 = 0.86;
/// In an orthographic view all objects count as this many half heights away. Proofs' margins are lengths in the world,
/// and beside that they are small.
const FLAT_DISTANCE: f64 = 1000.0;
/// With a larger factor no object of any size is hidden, and products would overflow.
const LARGEST_FACTOR: f64 = 1e24;

/// Each layer's `min_screen_size`.
#[derive(Clone, Copy, Default)]
pub(crate) struct LeastSizes {
    by_layer: [f32; MAX_LAYERS as usize],
    /// A bit for each that is above 0.
    pub(super) layers: u32,
}

impl LeastSizes {
    /// Returns whether that is a change.
    pub fn set(&mut self, layer: usize, size: f32) -> bool {
        self.layers = self.layers & !(1 << layer) | u32::from(size > 0.0) << layer;
        core::mem::replace(&mut self.by_layer[layer], size.abs()) != size
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct SizeCutoff {
    apex: Option<DVec3>,
    /// The distance of every object, if there is no apex.
    flat_distance: f64,
    /// By layer, the range factor, or 0 if it hides nothing.
    factors: [f32; MAX_LAYERS as usize],
    /// What multiplies it, for an object that was not seen and for one that was.
    leeway: [f32; 2],
}

impl SizeCutoff {
    pub fn new(gauge: &Gauge, sizes: &LeastSizes, is_shadow: bool) -> Self {
        let (scale, flat_distance) = match gauge.apex {
            Some(_) => (gauge.size_scale, 0.0),
            None => (FLAT_DISTANCE, (FLAT_DISTANCE / gauge.size_scale).min(LARGEST_FACTOR)),
        };
        let factor = |size: f32| match scale * gauge.detail_scale / f64::from(size) {
            // Rounded up, so that an object of just the least size is kept.
            factor @ ..LARGEST_FACTOR => (factor as f32).next_up().max(f32::MIN_POSITIVE),
            _ => 0.0,
        };
        let shares = if is_shadow { [KEPT_DOWN_TO, SHADOW_KEPT_DOWN_TO] } else { [1.0, KEPT_DOWN_TO] };
        Self {
            apex: gauge.apex,
            flat_distance,
            factors: sizes.by_layer.map(factor),
            leeway: shares.map(f32::recip),
        }
    }

    #[inline]
    pub fn applies_to(&self, layer: usize) -> bool {
        self.factors[layer] > 0.0
    }

    #[inline(always)]
    fn factor(&self, layer: usize, was_seen: bool) -> f32 {
        self.factors[layer] * self.leeway[usize::from(was_seen)]
    }

    /// The exact test.
    pub fn hides(&self, layer: usize, sphere: Sphere, was_seen: bool) -> bool {
        let center = Vec3::from(sphere.center).as_dvec3();
        let distance = self.apex.map_or(self.flat_distance, |apex| apex.distance(center));
        let range = f64::from(sphere.radius) * f64::from(self.factor(layer, was_seen));
        sphere.radius == 0.0 || distance > range * (1.0 + EXACT_ERROR)
    }

    /// The part of the kernels' rounding error that does not come from the object's own place.
    #[inline(always)]
    pub fn rounding(&self) -> f32 {
        KERNEL_ERROR * self.apex.map_or(self.flat_distance, |apex| apex.abs().element_sum()) as f32
    }

    /// The most by which a clearance in the region differs from what it was under `old`.
    pub fn drift(&self, old: &Self, layer: usize, region: &Region) -> DVec2 {
        DVec2::splat(self.for_layer(layer).drift(&old.for_layer(layer), region.largest_radius()))
    }

    /// The clearances of eight objects, given the lanes that were seen.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn clearance<S: Simd>(&self, layer: usize, at: &Spheres<S>, seen: u8) -> f32x8<S> {
        let splat = |was_seen| f32x8::splat(at.x.simd, self.factor(layer, was_seen));
        let factor = mask32x8::from_bitmask(at.x.simd, seen.into()).select(splat(true), splat(false));
        let distance = match self.apex {
            Some(apex) => squared_distance(apex.as_vec3(), Vec3::ZERO, at.x, at.y, at.z).sqrt(),
            None => f32x8::splat(at.x.simd, self.flat_distance as f32),
        };
        at.radius * factor - distance
    }

    #[inline(always)]
    pub(super) fn for_layer(&self, layer: usize) -> LayerCutoff {
        let factors = [self.factor(layer, false), self.factor(layer, true)];
        LayerCutoff { apex: self.apex, flat_distance: self.flat_distance, factors }
    }
}

/// The same test for one layer.
#[derive(Clone, Copy, Default)]
pub(super) struct LayerCutoff {
    apex: Option<DVec3>,
    flat_distance: f64,
    /// For an object that was not seen, and for one that was.
    factors: [f32; 2],
}

impl LayerCutoff {
    /// The most by which the clearance of an object of up to this radius differs from what it was under `old`.
    #[inline]
    pub fn drift(&self, old: &Self, radius: f64) -> f64 {
        let travel = match (self.apex, old.apex) {
            (Some(new), Some(old)) => new.distance(old),
            (None, None) => (self.flat_distance - old.flat_distance).abs(),
            _ => f64::INFINITY,
        };
        let zoom = Vec2::from(self.factors).as_dvec2() - Vec2::from(old.factors).as_dvec2();
        travel + zoom.abs().max_element() * radius
    }

    #[inline(always)]
    pub fn rounded(&self) -> RoundedCutoff {
        RoundedCutoff {
            apex: self.apex.unwrap_or_default().as_vec3(),
            perspective: if self.apex.is_some() { 1.0 } else { 0.0 },
            flat_distance: self.flat_distance as f32,
            factors: self.factors,
        }
    }
}

/// The same in single precision, with one formula for both kinds of view.
pub(super) struct RoundedCutoff {
    apex: Vec3,
    /// 1, or else 0 like the apex, which leaves just the flat distance.
    perspective: f32,
    flat_distance: f32,
    factors: [f32; 2],
}

impl RoundedCutoff {
    /// Whether an object of up to this radius could have a clearance above minus `doubt`.
    #[inline(always)]
    pub fn may_keep(&self, centers: &Aabb, radius: f32, doubt: f32) -> bool {
        let apex = Vec3A::from(self.apex);
        let gap = (apex - apex.max(centers.low).min(centers.high)).length();
        radius * self.factors[1] - (gap * self.perspective + self.flat_distance) >= -doubt
    }

    #[inline(always)]
    pub fn distance<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S> {
        let x = at.x.mul_add(self.perspective, -self.apex.x);
        let y = at.y.mul_add(self.perspective, -self.apex.y);
        let z = at.z.mul_add(self.perspective, -self.apex.z);
        x.mul_add(x, y.mul_add(y, z * z)).sqrt() + self.flat_distance
    }

    /// The clearances of eight objects if they were not seen, and if they were.
    #[inline(always)]
    pub fn clearances<S: Simd>(&self, radius: f32x8<S>, distance: f32x8<S>) -> [f32x8<S>; 2] {
        [radius.mul_add(self.factors[0], -distance), radius.mul_add(self.factors[1], -distance)]
    }
}

/// The lanes whose clearances are surely above `doubt`, and those that may be.
#[inline(always)]
pub(super) fn sort_clearances<S: Simd>(clearance: f32x8<S>, doubt: Vec2) -> [u64; 2] {
    [clearance.simd_gt(doubt.x).to_bitmask(), clearance.simd_ge(-doubt.y).to_bitmask()]
}
