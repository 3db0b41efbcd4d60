//! Distance bands with hysteresis.

use crate::api::{Error, ErrorKind, MAX_BAND_EDGES, MAX_LAYERS, Result, check};
use crate::base::strided::Strided;

#[derive(Clone, Copy, Default)]
pub(crate) struct Bands {
    edges: [f32; MAX_BAND_EDGES as usize],
    count: u32,
    pub hysteresis: f32,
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
        self.edges().iter().filter(|&&edge| distance >= edge).count() as u8
    }

    /// The band of an object that was in `band`.
    #[inline]
    pub fn after(&self, band: u8, distance: f32) -> u8 {
        let (mut lowest, mut highest) = (0, 0);
        for &edge in self.edges() {
            lowest += u8::from(distance > edge + self.hysteresis);
            highest += u8::from(distance >= edge - self.hysteresis);
        }
        band.max(lowest).min(highest)
    }
}

#[derive(Default)]
pub(crate) struct LayerBands {
    bands: [Bands; MAX_LAYERS as usize],
    /// A bit for each layer that has bands.
    pub layers: u32,
}

impl LayerBands {
    pub fn set(&mut self, layer: usize, bands: Bands) {
        self.bands[layer] = bands;
        self.layers = self.layers & !(1 << layer) | u32::from(bands.count > 0) << layer;
    }

    #[inline]
    pub fn of(&self, layer: usize) -> &Bands {
        &self.bands[layer]
    }
}
