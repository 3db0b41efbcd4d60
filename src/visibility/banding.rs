//! A world's bands, and the step's work on them.
//!
//! A step reaches that work through pointers that are set along with the first bands, so a linker leaves it out of a
//! game that has none.

use alloc::vec::Vec;

use super::band_tracker::{BandTracker, Leader};
use super::bands::{Bands, LayerBands};
use super::events::EventTracker;
use crate::api::{Event, MAX_LAYERS, ViewId};
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::Allocation;
use crate::cull::{Gauge, Visit};
use crate::index::{BitColumn, Index, Location};

#[derive(Default)]
pub(crate) struct Banding {
    pub layers: LayerBands,
    /// `None` until the host sets bands.
    pub(super) phases: Option<&'static BandPhases>,
}

/// The functions of `BandTracker` and `Bands` with these names.
#[expect(clippy::type_complexity, reason = "each is written once")]
pub(super) struct BandPhases {
    pub prepare: fn(
        &mut BandTracker,
        &Index,
        &LayerBands,
        &Gauge,
        &[Visit],
        &[u64],
        Option<&EventTracker>,
    ) -> Allocation<usize>,
    pub enter: fn(&mut BandTracker, &Index, &LayerBands, &Gauge, Option<Leader>, Location) -> u32,
    pub commit: fn(
        &mut BandTracker,
        &Index,
        &LayerBands,
        (&Gauge, Option<Leader>),
        (ViewId, BitColumn),
        Option<&mut Vec<Event>>,
    ),
    measure_of: fn(&Bands, &Index, &Gauge, Location) -> f32,
}

impl Banding {
    pub fn set(&mut self, layer: usize, bands: Bands) {
        self.layers.set(layer, bands);
        self.phases = Some(&BandPhases {
            prepare: BandTracker::prepare,
            enter: BandTracker::enter,
            commit: BandTracker::commit,
            measure_of: Bands::measure_of,
        });
    }

    /// The band that an object would get if it came into view now.
    pub fn band_of_unseen(&self, layer: usize, index: &Index, gauge: &Gauge, at: Location) -> u32 {
        let bands = self.layers.of(layer);
        self.phases.map_or(0, |phases| bands.at((phases.measure_of)(bands, index, gauge, at)).into())
    }

    pub fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        for layer in 0..MAX_LAYERS as usize {
            let mut bands = *self.layers.of(layer);
            if archive.flag(bands != Bands::default())? {
                bands = bands.transfer(archive)?;
            }
            // Also for a layer without any, since a view may still hold those that it had.
            if A::LOADS {
                self.set(layer, bands);
            }
        }
        Ok(())
    }
}
