//! Distance bands with hysteresis.

use crate::api::{Error, ErrorKind, MAX_BAND_EDGES, MAX_LAYERS, Result, check};
use crate::base::simd::*;
use crate::base::strided::Strided;

/// Threshold `i` is where an object that goes outward passes edge `i`, and `INWARD + i` where one that comes
/// inward does.
pub(super) const INWARD: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bands {
    /// Infinite from `count` on.
    edges: [f32; INWARD],
    count: u32,
    pub hysteresis: f32,
}

impl Default for Bands {
    fn default() -> Self {
        const { assert!(MAX_BAND_EDGES as usize <= INWARD) };
        Self { edges: [f32::INFINITY; INWARD], count: 0, hysteresis: 0.0 }
    }
}

impl Bands {
    pub fn new(edges: Strided<f32>, hysteresis: f32) -> Result<Self> {
        if edges.len() > MAX_BAND_EDGES as usize {
            return Err(Error::new(ErrorKind::Limit, "edges", "are past the limit of 15").got(edges.len()));
        }
        check::magnitude("hysteresis", hysteresis)?;
        let mut bands = Self { count: edges.len() as u32, hysteresis, ..Self::default() };
        for (i, edge) in edges.iter().enumerate() {
            check::magnitude("edges", edge).map_err(|error| error.at(i))?;
            if i > 0 && edge <= bands.edges[i - 1] {
                return Err(Error::invalid("edges", "must rise").got(edge).at(i));
            }
            bands.edges[i] = edge;
        }
        Ok(bands)
    }

    #[inline]
    pub fn edges(&self) -> &[f32] {
        &self.edges[..self.count as usize]
    }

    /// The band of an object that has none yet.
    #[inline]
    pub fn at(&self, distance: f32) -> u8 {
        self.count_edges(|edge| distance >= edge)
    }

    /// The band of an object that was in `band`.
    #[inline]
    pub fn after(&self, band: u8, distance: f32) -> u8 {
        let lowest = self.count_edges(|edge| distance > edge + self.hysteresis);
        let highest = self.count_edges(|edge| distance >= edge - self.hysteresis);
        band.max(lowest).min(highest)
    }

    /// Over the whole array, which compiles to vector code without a loop.
    #[inline(always)]
    fn count_edges(&self, is_passed: impl Fn(f32) -> bool) -> u8 {
        self.edges.iter().map(|&edge| u32::from(is_passed(edge))).sum::<u32>() as u8
    }

    #[inline(always)]
    pub(super) fn threshold(&self, which: usize) -> f32 {
        self.edges[which % INWARD] + if which < INWARD { self.hysteresis } else { -self.hysteresis }
    }

    /// A bit for each threshold that is less than `distance`.
    #[inline(always)]
    pub(super) fn below<S: Simd>(&self, simd: S, distance: f32) -> u32 {
        let mut thresholds = 0;
        for octet in 0..INWARD / 8 {
            let edges = floats(simd, &self.edges, octet);
            let outward = (edges + self.hysteresis).simd_lt(distance).to_bitmask();
            let inward = (edges - self.hysteresis).simd_lt(distance).to_bitmask();
            thresholds |= (outward | inward << INWARD) << (8 * octet);
        }
        thresholds as u32
    }
}

#[derive(Default)]
pub(crate) struct LayerBands {
    bands: [Bands; MAX_LAYERS as usize],
    /// A bit for each layer that has bands.
    pub layers: u32,
    /// Counts changes.
    pub(super) revision: u64,
}

impl LayerBands {
    pub fn set(&mut self, layer: usize, bands: Bands) {
        self.revision += u64::from(core::mem::replace(&mut self.bands[layer], bands) != bands);
        self.layers = self.layers & !(1 << layer) | u32::from(bands.count > 0) << layer;
    }

    #[inline]
    pub fn of(&self, layer: usize) -> &Bands {
        &self.bands[layer]
    }
}
