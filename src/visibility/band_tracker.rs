//! The bands that one view has given its objects, and their changes.

use alloc::vec::Vec;

use super::band_intervals;
use super::band_search::{BandSearch, Origin, Since, Slack};
use super::bands::{LayerBands, Measure};
use super::events::EventTracker;
use crate::api::{EVENT_BAND, Event, Id, MAX_BAND_EDGES, ViewId};
use crate::base::archive::{Archive, Transfer};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::vectorized;
use crate::cull::{Gauge, Visit};
use crate::index::{BitColumn, FANOUT, Index, Location};

/// What a search was made under.
#[derive(Clone, Copy)]
struct Look {
    gauge: Gauge,
    bands_revision: u64,
    regroupings: u64,
}

impl Look {
    fn origin(&self) -> Origin {
        Origin { point: self.gauge.focus.point.as_vec3(), axis: self.gauge.focus.axis.as_vec3() }
    }
}

/// The view whose bands a shadow view takes, for the objects that both see. It goes first in each phase.
#[derive(Clone, Copy)]
pub(super) struct Leader<'a> {
    pub bands: &'a BandTracker,
    pub seen: BitColumn,
}

#[derive(Default)]
pub(crate) struct BandTracker {
    /// By an id's index, the band that the host was last told. Empty until some layer has bands.
    held: Vec<u8>,
    /// The last search, unless its step failed.
    last: Option<Look>,
    /// By node, its version when a search last reached it, and its voxels' slack.
    buckets: Vec<(u64, Slack)>,
    /// The voxels and lanes that the step under way must test exactly.
    suspects: Vec<(u32, u64)>,
    suspects_all: bool,
}

impl BandTracker {
    #[inline]
    pub fn is_used(&self) -> bool {
        !self.held.is_empty()
    }

    #[inline]
    pub fn of(&self, id: Id) -> u32 {
        self.held.get(id.index()).copied().unwrap_or(0).into()
    }

    /// For a shadow view that has another leader: all its objects must then be compared with that one's.
    pub fn suspect_all(&mut self) {
        self.suspects_all = true;
    }

    /// Finds the objects whose band may change, and returns their number. `seen` is the view's column as the
    /// last step left it, and `events` its tracker, if it reports any.
    #[inline(never)]
    pub fn prepare(
        &mut self,
        index: &Index,
        layers: &LayerBands,
        gauge: &Gauge,
        visits: &[Visit],
        seen: &[u64],
        events: Option<&EventTracker>,
    ) -> Allocation<usize> {
        self.held.try_extend_to(index.slots.end(), || 0)?;
        self.buckets.try_extend_to(index.nodes.capacity(), Default::default)?;
        self.suspects.clear();
        let now = Look { gauge: *gauge, bands_revision: layers.revision, regroupings: index.regroupings };
        let last = self.last.replace(now).filter(|last| {
            last.bands_revision == now.bands_revision && last.gauge.detail_scale == gauge.detail_scale
        });
        if last.is_none() {
            // Also those that this search does not reach, whose slack was for other thresholds.
            self.buckets.iter_mut().for_each(|(version, _)| *version = u64::MAX);
        }
        let search =
            BandSearch { index, held: &self.held, before: last.unwrap_or(now).origin(), now: now.origin() };
        let (mut suspects, mut count) = ([0; FANOUT], 0);
        for visit @ Visit { bucket, .. } in visits {
            let (node, visible) = (&index.nodes[bucket.node as usize], &bucket.result.lanes);
            let bands = layers.of(node.tree.layer());
            let (version, slack) = &mut self.buckets[bucket.node as usize];
            let is_edited = core::mem::replace(version, node.version) != node.version;
            let since = match last {
                None => Some(Since::Edited),
                // Only an object from another layer can bring a band here.
                Some(last) if bands.edges().is_empty() => {
                    (is_edited && last.regroupings != now.regroupings).then_some(Since::Edited)
                }
                Some(_) if is_edited => Some(Since::Edited),
                Some(_) if node.has_motion() => Some(Since::Moved),
                Some(last) => match bands.measure {
                    Measure::DistanceToCenter => last.gauge.focus != gauge.focus,
                    // A box may have turned.
                    Measure::DistanceToSurface => true,
                    Measure::Size => last.gauge != *gauge,
                }
                .then_some(Since::Still),
            };
            let mut children = since.map_or(0, |since| {
                if bands.measure != Measure::DistanceToCenter {
                    let gauges = [&last.unwrap_or(now).gauge, gauge];
                    return band_intervals::find_suspects(index, &self.held, gauges, visit, (bands, since), &mut suspects);
                }
                let bands = &bands.stretched(gauge.detail_scale as f32);
                vectorized!(index.vectors, simd => search.run(simd, visit, bands, since, slack, &mut suspects))
            });
            if self.suspects_all {
                (suspects, children) = (*visible, node.all());
            }
            for child in bits::ones(bucket.result.changed) {
                let voxel = node.child(child) as usize;
                let appeared = visible[child] & !seen[voxel];
                if appeared != 0 {
                    // One that returns within the exit delay has a band already, and changes it by an event.
                    let returned = events.map_or(0, |events| events.announced_among(index, voxel, appeared));
                    suspects[child] = suspects[child] & !appeared | returned;
                    children |= u64::from(returned != 0) << child;
                }
            }
            for child in bits::ones(children) {
                let lanes = core::mem::take(&mut suspects[child]);
                count += lanes.count_ones() as usize;
                self.suspects.try_push((node.child(child), lanes))?;
            }
        }
        Ok(count)
    }

    /// Has these objects tested too, if they are visible by then. Returns their number.
    pub fn suspect(&mut self, voxels: impl Iterator<Item = (u32, u64)>) -> Allocation<usize> {
        let mut count = 0;
        for (voxel, lanes) in voxels.filter(|&(_, lanes)| lanes != 0) {
            count += lanes.count_ones() as usize;
            self.suspects.try_push((voxel, lanes))?;
        }
        Ok(count)
    }

    pub(super) fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        *self = Self { held: core::mem::take(&mut self.held), ..Self::default() };
        archive.list(&mut self.held)?;
        archive.require(
            || self.held.iter().all(|&band| u32::from(band) <= MAX_BAND_EDGES),
            "a band is out of range",
        )
    }

    /// For a step that failed.
    pub fn abandon(&mut self) {
        self.last = None;
    }

    /// Gives its first band to an object that enters.
    #[inline]
    pub(super) fn enter(
        &mut self,
        index: &Index,
        layers: &LayerBands,
        gauge: &Gauge,
        leader: Option<Leader>,
        at: Location,
    ) -> u32 {
        let bands = layers.of(index.voxels[at.voxel].tree.layer());
        let measure = bands.measure_of(index, gauge, at);
        let band =
            led_band(index, leader, at).map_or_else(|| bands.at(measure), |band| bands.after(band, measure));
        self.held[index.lane(at).id().index()] = band;
        band.into()
    }

    /// Changes the bands of the objects that `prepare` found. Entries must have theirs, and `events` room.
    #[inline(never)]
    pub(super) fn commit(
        &mut self,
        index: &Index,
        layers: &LayerBands,
        (gauge, leader): (&Gauge, Option<Leader>),
        (view, seen): (ViewId, BitColumn),
        mut events: Option<&mut Vec<Event>>,
    ) {
        self.suspects_all = false;
        for &(voxel, lanes) in &self.suspects {
            let bands = layers.of(index.voxels[voxel as usize].tree.layer());
            for at in bits::ones(lanes & index.bit_columns.lanes(seen)[voxel as usize])
                .map(|lane| index.at(voxel as usize, lane))
            {
                let id = index.lane(at).id();
                let held = &mut self.held[id.index()];
                let band = bands
                    .after(led_band(index, leader, at).unwrap_or(*held), bands.measure_of(index, gauge, at));
                let before = core::mem::replace(held, band);
                if let Some(events) = events.as_mut().filter(|_| *held != before) {
                    let (user_data, band, previous_band) =
                        (index.user_data(at), (*held).into(), before.into());
                    events.push(Event {
                        user_data,
                        id,
                        kind: EVENT_BAND,
                        view,
                        band,
                        previous_band,
                        reserved: 0,
                    });
                }
            }
        }
    }
}

/// The band that the leader holds for an object, if it sees it.
#[inline]
fn led_band(index: &Index, leader: Option<Leader>, at: Location) -> Option<u8> {
    let leader = leader.filter(|leader| index.bit_columns.is_set(leader.seen, at))?;
    leader.bands.held.get(index.lane(at).id().index()).copied()
}

impl HeapSize for BandTracker {
    fn heap_size(&self) -> usize {
        self.held.heap_size() + self.buckets.heap_size() + self.suspects.heap_size()
    }
}
