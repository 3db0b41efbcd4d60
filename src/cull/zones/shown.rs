//! The zones that a view can see into, and the objects that the others hide.

use glam::{DVec3, Vec2, Vec3A};

use super::zone::Zone;
use crate::api::ZoneId;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize};
use crate::base::registry::Registry;
use crate::base::simd::*;
use crate::base::slot_set::SlotSet;
use crate::cull::kernels;
use crate::index::{FANOUT, Index, Node};

#[derive(Default)]
pub(crate) struct ViewZones {
    /// In the latest finished step.
    shown: SlotSet,
    /// In the step under way.
    showing: SlotSet,
    /// The zones' revision that the proofs were made under.
    revision: u64,
}

/// Where a view looks into zones from.
pub(crate) enum ZoneVantage {
    NoCamera,
    Everywhere,
    From(DVec3),
}

impl ViewZones {
    /// Works out what is shown. Returns whether any zone is hidden, and whether that or any box changed.
    pub(crate) fn look(
        &mut self,
        zones: &Registry<Zone>,
        revision: u64,
        vantage: ZoneVantage,
    ) -> Allocation<(bool, bool)> {
        let is_moved = core::mem::replace(&mut self.revision, revision) != revision;
        for set in [&mut self.shown, &mut self.showing] {
            set.reserve(zones.end())?;
        }
        if zones.is_empty() {
            return Ok((false, is_moved));
        }
        self.showing.clear();
        let mut count = 0;
        let mut show = |zone: ZoneId| count += usize::from(self.showing.insert(zone.index()));
        let mut is_confined = matches!(vantage, ZoneVantage::NoCamera);
        if let ZoneVantage::From(point) = vantage {
            for zone in zones.iter().filter(|zone| zone.holds(point)) {
                is_confined = true;
                show(zone.id);
                zone.sees.iter().copied().for_each(&mut show);
            }
        }
        if !is_confined {
            zones.iter().for_each(|zone| show(zone.id));
        }
        Ok((count < zones.len(), is_moved || !self.showing.is_same(&self.shown)))
    }

    pub(crate) fn commit(&mut self) {
        self.shown.copy_from(&self.showing);
    }

    /// Whether the search under way, or else the latest, can see into the zone.
    pub fn is_showing(&self, zone: ZoneId) -> bool {
        self.showing.contains(zone.index())
    }

    pub fn was_shown(&self, zone: ZoneId) -> bool {
        self.shown.contains(zone.index())
    }

    pub fn forget(&mut self, zone: ZoneId) {
        for set in [&mut self.shown, &mut self.showing] {
            set.remove(zone.index());
        }
    }

    /// Clears, in the lanes of each of a bucket's voxels, the objects that touch only hidden zones.
    pub(crate) fn hide(&self, zones: &[Zone], index: &Index, bucket: &Node, lanes: &mut [u64; FANOUT]) {
        let mut hidden = [0; FANOUT];
        let mut occupied =
            (0..bucket.len()).fold(0, |all, child| all | u64::from(lanes[child] != 0) << child);
        for shown in [false, true] {
            let is_relevant = |zone: &&Zone| {
                zone.bounds.touches(&bucket.bounds) && self.showing.contains(zone.id.index()) == shown
            };
            for zone in zones.iter().filter(is_relevant) {
                for child in bits::ones(occupied) {
                    let undecided = if shown { hidden[child] } else { lanes[child] & !hidden[child] };
                    if undecided != 0 && zone.bounds.touches(&bucket.child_bounds(child)) {
                        hidden[child] ^= touching(zone, index, bucket, child, undecided);
                    }
                }
            }
            occupied =
                bits::ones(occupied).fold(0, |all, child| all | u64::from(hidden[child] != 0) << child);
        }
        bits::ones(occupied).for_each(|child| lanes[child] &= !hidden[child]);
    }
}

/// Those of a voxel's `lanes` that touch a zone.
fn touching(zone: &Zone, index: &Index, bucket: &Node, child: usize, lanes: u64) -> u64 {
    let voxel = bucket.child(child) as usize;
    let magnitude = bucket.magnitude[child]
        + Vec3A::from(zone.shape.center).abs().element_sum()
        + zone.bounds.size().element_sum();
    let field = kernels::Solid::new(&zone.solid);
    let found = vectorized!(index.vectors, simd => {
        kernels::measure_voxel(simd, index, &index.voxels[voxel], &field, kernels::doubt(Vec2::splat(1e-18), magnitude))
    });
    let unsure = bits::ones(lanes & found.maybe & !found.sure);
    let confirmed = unsure.filter(|&lane| zone.solid.touches(&index.shape(index.at(voxel, lane))));
    confirmed.fold(lanes & found.sure, |touching, lane| touching | 1 << lane)
}

impl HeapSize for ViewZones {
    fn heap_size(&self) -> usize {
        self.shown.heap_size() + self.showing.heap_size()
    }
}
