//! Bands with hysteresis, by distance or by screen size.

use glam::Vec3;

use crate::api::{Error, ErrorKind, MAX_BAND_EDGES, MAX_LAYERS, Result, check};
use crate::base::archive::{Archive, Fault, Transfer};
use crate::base::simd::*;
use crate::base::strided::Strided;
use crate::cull::Gauge;
use crate::index::{Index, Location};

/// Threshold `i` is where an object that goes outward passes edge `i`, and `INWARD + i` where one that comes
/// inward does.
pub(super) const INWARD: usize = 16;

/// What bands go by. It rises with the band.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    DistanceToCenter,
    DistanceToSurface,
    /// The negative of the screen size.
    Size,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bands {
    pub measure: Measure,
    /// As the host gave them.
    edges: [f32; INWARD],
    count: u32,
    pub hysteresis: f32,
    /// The edges as measures. These and the thresholds are infinite from `count` on.
    limits: [f32; INWARD],
    thresholds: [f32; 2 * INWARD],
}

impl Default for Bands {
    #[inline(never)]
    fn default() -> Self {
        const { assert!(MAX_BAND_EDGES as usize <= INWARD) };
        let (edges, limits, thresholds) = ([0.0; _], [f32::INFINITY; _], [f32::INFINITY; _]);
        Self { measure: Measure::DistanceToCenter, edges, count: 0, hysteresis: 0.0, limits, thresholds }
    }
}

impl Bands {
    pub fn new(measure: Measure, edges: Strided<f32>, hysteresis: f32) -> Result<Self> {
        let is_by_size = measure == Measure::Size;
        let (subject, direction) = if is_by_size { ("sizes", "must fall") } else { ("edges", "must rise") };
        if edges.len() > MAX_BAND_EDGES as usize {
            return Err(Error::new(ErrorKind::Limit, subject, "are past the limit of 15").got(edges.len()));
        }
        check::magnitude("hysteresis", hysteresis)?;
        if is_by_size && hysteresis >= 1.0 {
            return Err(Error::invalid("hysteresis", "must be a fraction below 1").got(hysteresis));
        }
        let mut bands = Self { measure, count: edges.len() as u32, hysteresis, ..Self::default() };
        for (i, edge) in edges.iter().enumerate() {
            check::magnitude(subject, edge).map_err(|error| error.at(i))?;
            let (limit, slack) = if is_by_size { (-edge, edge * hysteresis) } else { (edge, hysteresis) };
            if i > 0 && limit <= bands.limits[i - 1] {
                return Err(Error::invalid(subject, direction).got(edge).at(i));
            }
            (bands.edges[i], bands.limits[i]) = (edge, limit);
            (bands.thresholds[i], bands.thresholds[INWARD + i]) = (limit + slack, limit - slack);
        }
        Ok(bands)
    }

    #[inline]
    pub fn edges(&self) -> &[f32] {
        &self.edges[..self.count as usize]
    }

    pub(super) fn transfer<A: Archive>(mut self, archive: &mut A) -> Transfer<Self> {
        let [measure, count] = archive.pass([self.measure as u8, self.count as u8])?.map(usize::from);
        archive.value(&mut self.edges)?;
        archive.value(&mut self.hysteresis)?;
        if !A::LOADS {
            return Ok(self);
        }
        let measure = [Measure::DistanceToCenter, Measure::DistanceToSurface, Measure::Size].get(measure);
        (measure.zip(self.edges.get(..count)))
            .and_then(|(&measure, edges)| Self::new(measure, edges.into(), self.hysteresis).ok())
            .ok_or(Fault::Damage("a layer's bands are out of range"))
    }

    /// The number that defines an object's band.
    #[inline]
    pub fn measure_of(&self, index: &Index, gauge: &Gauge, at: Location) -> f32 {
        let object = index.lane(at);
        (match self.measure {
            Measure::DistanceToCenter => {
                gauge.focus.distance(Vec3::from(object.center()).into()) / gauge.detail_scale
            }
            Measure::DistanceToSurface => gauge.distance_to_surface(&index.shape(at)) / gauge.detail_scale,
            Measure::Size => -gauge.screen_size(object.center(), object.radius()) * gauge.detail_scale,
        }) as f32
    }

    /// The band of an object that has none yet.
    #[inline]
    pub fn at(&self, measure: f32) -> u8 {
        count_passed(&self.limits, |limit| measure >= limit)
    }

    /// The band of an object that was in `band`.
    #[inline]
    pub fn after(&self, band: u8, measure: f32) -> u8 {
        let lowest = count_passed(&self.thresholds[..INWARD], |threshold| measure > threshold);
        let highest = count_passed(&self.thresholds[INWARD..], |threshold| measure >= threshold);
        band.max(lowest).min(highest)
    }

    #[inline(always)]
    pub(super) fn threshold(&self, which: usize) -> f32 {
        self.thresholds[which % (2 * INWARD)]
    }

    /// With thresholds that are true distances, for a view with this `detail_scale`.
    #[inline]
    pub(super) fn stretched(&self, detail_scale: f32) -> Self {
        Self { thresholds: self.thresholds.map(|threshold| threshold * detail_scale), ..*self }
    }

    /// A bit for each threshold that is less than `distance`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn below<S: Simd>(&self, simd: S, distance: f32) -> u32 {
        let mut thresholds = 0;
        for octet in 0..2 * INWARD / 8 {
            thresholds |= floats(simd, &self.thresholds, octet).simd_lt(distance).to_bitmask() << (8 * octet);
        }
        thresholds as u32
    }
}

/// Over the whole array, which compiles to vector code without a loop.
#[inline(always)]
fn count_passed(limits: &[f32], is_passed: impl Fn(f32) -> bool) -> u8 {
    limits.iter().map(|&limit| u32::from(is_passed(limit))).sum::<u32>() as u8
}

#[derive(Default)]
pub(crate) struct LayerBands {
    bands: [Bands; MAX_LAYERS as usize],
    /// A bit for each layer that has bands.
    pub in_use: u32,
    /// Counts changes.
    pub(super) revision: u64,
}

impl LayerBands {
    pub fn set(&mut self, layer: usize, bands: Bands) {
        self.revision += u64::from(core::mem::replace(&mut self.bands[layer], bands) != bands);
        self.in_use = self.in_use & !(1 << layer) | u32::from(bands.count > 0) << layer;
    }

    /// Changes what a layer's distance bands measure to, and returns whether that is a change.
    pub fn set_distance_measure(&mut self, layer: usize, measure: Measure) -> bool {
        let differs = ![Measure::Size, measure].contains(&self.bands[layer].measure);
        if differs {
            self.set(layer, Bands { measure, ..self.bands[layer] });
        }
        differs
    }

    #[inline]
    pub fn of(&self, layer: usize) -> &Bands {
        &self.bands[layer]
    }
}
