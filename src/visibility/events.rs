//! Turns changes in what is seen into entries and delayed exits.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::returns::Returns;
use crate::api::{EVENT_ENTERED, EVENT_EXITED, Event, Id, ViewId};
use crate::base::archive::{Archive, Transfer};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::prefetch_near;
use crate::base::slot_set::SlotSet;
use crate::index::{BitColumn, BlocksRef, Index, Location, Place, VOXEL_LANES};

/// After a cut, thousands wait together for many steps.
const MOST_PREFETCHED: usize = 256;
/// Where more exit in one step, each is asked for this many before its turn.
const EXITS_AHEAD: usize = 24;

struct Change {
    voxel: u32,
    appeared: u64,
    vanished: u64,
}

impl Change {
    /// The lane whose id is read first: entries are reported before exits.
    fn first_lane(&self) -> usize {
        (if self.appeared != 0 { self.appeared } else { self.vanished }).trailing_zeros() as usize
    }
}

/// An announced object that went out of sight.
#[derive(Clone, Copy)]
struct PendingExit {
    id: Id,
    place: Place,
    since: f64,
}

impl PendingExit {
    /// Asks for the id and the user data that its event needs.
    #[inline(always)]
    fn prefetch(&self, blocks: BlocksRef) {
        let object = blocks.lane(self.place);
        object.prefetch_id();
        prefetch_near(object.record());
    }
}

#[derive(Default)]
pub(crate) struct EventTracker {
    /// The objects whose latest event was an entry.
    announced: SlotSet,
    /// Oldest first.
    leaving: VecDeque<PendingExit>,
    returns: Returns,
    changes: Vec<Change>,
    /// Whether it followed the latest step. If not, it must catch up from nothing seen.
    is_following: bool,
}

#[inline(always)]
fn locations(index: &Index, voxel: u32, lanes: u64) -> impl Iterator<Item = Location> {
    // A copy, which the caller's stores cannot make it read again.
    let (voxel, entry) = (voxel as usize, index.voxels[voxel as usize]);
    bits::ones(lanes).map(move |lane| Location { voxel, lane, block: entry.block_of(lane) })
}

fn event(id: Id, user_data: u64, kind: u32, view: ViewId, band: u32) -> Event {
    Event { user_data, id, kind, view, band, previous_band: band, reserved: 0 }
}

/// Objects unseen since this time exit. The delay is shortened by a millionth, since 0.2 in single precision
/// is above 0.2, and would put the exit a step late.
#[inline]
pub(super) fn exit_cutoff(now: f64, delay: f32) -> f64 {
    now - f64::from(delay) * (1.0 - 1e-6)
}

impl EventTracker {
    pub fn is_following(&self) -> bool {
        self.is_following
    }

    fn is_announced(&self, id: Id) -> bool {
        self.announced.contains(id.index())
    }

    /// Those of a voxel's lanes whose latest event was an entry.
    #[inline]
    pub fn announced_among(&self, index: &Index, voxel: usize, lanes: u64) -> u64 {
        bits::ones(lanes)
            .fold(0, |all, lane| all | u64::from(self.is_announced(index.id_at(voxel, lane))) << lane)
    }

    /// Removal gives no event.
    #[inline]
    pub fn forget(&mut self, id: Id) {
        self.announced.remove(id.index());
        self.returns.forget(id);
    }

    /// Forgets an object that stays in the world, and clears its bit in the column of what is seen. Returns
    /// whether that was set.
    pub fn restart(&mut self, index: &mut Index, column: BitColumn, at: Location) -> bool {
        let (id, was_seen) = (index.lane(at).id(), index.clear_bit(column, at));
        if self.is_following && self.is_announced(id) && !was_seen {
            self.returns.void_oldest(id);
        }
        self.announced.remove(id.index());
        was_seen
    }

    /// The index must have been transferred.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A, index: &Index) -> Transfer {
        self.is_following = archive.flag(self.is_following)?;
        self.announced.transfer(archive, &index.slots)?;
        if let Some(writer) = archive.writer() {
            // Each that still stands goes round to the back, with its place in the new index.
            for _ in 0..self.leaving.len() {
                let Some(exit) = self.leaving.pop_front() else { break };
                if !self.returns.take(index, exit.id)
                    && let Some(at) = index.locate(exit.id)
                {
                    writer.put(&exit.id);
                    writer.put(&exit.since);
                    self.leaving.push_back(PendingExit { place: at.place(), ..exit });
                }
            }
            self.returns.clear();
        }
        if A::LOADS {
            self.returns.reserve(index)?;
        }
        while let id @ Id(1..) = archive.pass(Id(0))? {
            let since = archive.pass(0.0)?;
            let is_valid = || index.slots.is_live(id.0) && self.is_announced(id) && f64::is_finite(since);
            archive.require(is_valid, "an object is to exit that never entered")?;
            self.leaving.push_back(PendingExit { id, place: index.location(id).place(), since });
        }
        Ok(())
    }

    /// For a step whose events nobody wants.
    pub fn pause(&mut self) {
        if core::mem::take(&mut self.is_following) {
            self.leaving.clear();
            self.returns.clear();
        }
    }

    pub fn begin(&mut self) {
        self.changes.clear();
    }

    /// Events come in the order of these calls.
    #[inline]
    pub fn note(&mut self, voxel: u32, before: u64, now: u64) -> Allocation {
        match before ^ now {
            0 => Ok(()),
            flipped => {
                self.changes.try_push(Change { voxel, appeared: flipped & now, vanished: flipped & before })
            }
        }
    }

    /// Makes room for the noted changes, and returns the most events that they and time can give.
    pub fn reserve(&mut self, index: &Index) -> Allocation<usize> {
        if self.changes.is_empty() && self.is_following {
            return Ok(self.leaving.len());
        }
        // The oldest are likely to exit in this step, and have been in no cache for a while.
        let (oldest, announced) = (self.leaving.front().map(|exit| exit.since), self.announced.words());
        for exit in self.leaving.iter().take(MOST_PREFETCHED).take_while(|exit| Some(exit.since) == oldest) {
            exit.prefetch(index.blocks.as_ref());
            announced.prefetch(exit.id.index());
        }
        for change in &self.changes {
            index.lane(index.at(change.voxel as usize, change.first_lane())).prefetch_id();
        }
        let count = |lanes: fn(&Change) -> u64| {
            self.changes.iter().map(|change| lanes(change).count_ones() as usize).sum()
        };
        let appeared: usize = count(|change| change.appeared);
        let vanished: usize =
            if self.is_following { count(|change| change.vanished) } else { self.announced.len() };
        self.announced.reserve(index.slots.end())?;
        self.returns.reserve(index)?;
        let most_leaving = self.leaving.len() + vanished;
        if self.leaving.capacity() < most_leaving.max(appeared / 2) {
            self.leaving.try_reserve((2 * most_leaving).max(appeared).max(256) - self.leaving.len())?;
        }
        Ok(appeared + most_leaving)
    }

    /// The objects that came into sight.
    pub fn appeared<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = Location> + 'a {
        self.changes.iter().flat_map(|change| locations(index, change.voxel, change.appeared))
    }

    /// The same, by voxel.
    pub fn appeared_lanes(&self) -> impl Iterator<Item = (u32, u64)> {
        self.changes.iter().map(|change| (change.voxel, change.appeared))
    }

    /// The objects that went out of sight.
    pub fn vanished<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = Location> + 'a {
        self.changes.iter().flat_map(|change| locations(index, change.voxel, change.vanished))
    }

    /// How many did either.
    pub fn flips(&self) -> usize {
        self.changes.iter().map(|change| (change.appeared | change.vanished).count_ones() as usize).sum()
    }

    /// `events` must have room. Without `band`, each is in band 0.
    #[inline(never)]
    pub fn enter(
        &mut self,
        index: &Index,
        view: ViewId,
        mut band: Option<&mut dyn FnMut(Location) -> u32>,
        events: &mut Vec<Event>,
    ) {
        let (blocks, mut announced) = (index.blocks.as_ref(), self.announced.words());
        let (mut changes, mut listed) = (self.changes.iter(), ArrayVec::<_, { 2 * VOXEL_LANES }>::new());
        while changes.len() > 0 {
            // Listed first, so that their memory is asked for together.
            while listed.len() <= VOXEL_LANES
                && let Some(change) = changes.next()
            {
                for at in locations(index, change.voxel, change.appeared) {
                    let object = blocks.lane(at.place());
                    announced.prefetch(object.id().index());
                    object.prefetch_payload();
                    listed.push((object.id(), object, at));
                }
            }
            for (id, object, at) in listed.drain(..) {
                if announced.insert(id.index()) {
                    let band = band.as_mut().map_or(0, |band| band(at));
                    events.push(event(id, object.record().user_data, EVENT_ENTERED, view, band));
                } else if self.is_following {
                    self.returns.void_oldest(id);
                }
            }
        }
    }

    /// Starts the exit delay of what went out of sight. The column's bits must be this step's.
    pub fn leave(&mut self, index: &Index, column: BitColumn, now: f64) {
        let exit = |at: Location| PendingExit { id: index.lane(at).id(), place: at.place(), since: now };
        if core::mem::replace(&mut self.is_following, true) {
            for change in &self.changes {
                for at in locations(index, change.voxel, change.vanished) {
                    self.leaving.push_back(exit(at));
                }
            }
        } else {
            let announced = self.announced.iter().map(|slot| index.location(Id(index.slots.id_at(slot))));
            self.leaving.extend(announced.filter(|&at| !index.bit_columns.is_set(column, at)).map(exit));
        }
        self.changes.clear();
    }

    /// Reports the objects that have been out of sight since `cutoff`. `events` must have room.
    #[inline(never)]
    pub fn exit(
        &mut self,
        index: &Index,
        view: ViewId,
        cutoff: f64,
        band: &dyn Fn(Id) -> u32,
        events: &mut Vec<Event>,
    ) {
        let due = self.leaving.iter().take_while(|exit| exit.since <= cutoff).count();
        let (blocks, mut announced) = (index.blocks.as_ref(), self.announced.words());
        for left in (0..due).rev() {
            if due > MOST_PREFETCHED
                && let Some(later) = self.leaving.get(EXITS_AHEAD).filter(|_| left >= EXITS_AHEAD)
            {
                later.prefetch(blocks);
                self.returns.prefetch(later.id);
            }
            let Some(exit) = self.leaving.pop_front() else { break };
            if let Some(place) = pending(&mut self.returns, index, exit) {
                announced.remove(exit.id.index());
                let user_data = blocks.lane(place).record().user_data;
                events.push(event(exit.id, user_data, EVENT_EXITED, view, band(exit.id)));
            }
        }
        // In a pause nothing falls due, so flickering and removed objects would fill the list.
        if self.returns.must_be_dropped(self.leaving.len()) || self.leaving.len() > 2 * index.len() + 256 {
            self.leaving.retain(|&exit| pending(&mut self.returns, index, exit).is_some());
        }
    }
}

/// Where the object of an entry in `leaving` is, or `None` if it has come back or been removed since. An
/// object's entries must be asked about oldest first.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn pending(returns: &mut Returns, index: &Index, exit: PendingExit) -> Option<Place> {
    if returns.take(index, exit.id) { None } else { index.follow(exit.id, exit.place) }
}

impl HeapSize for EventTracker {
    fn heap_size(&self) -> usize {
        self.announced.heap_size()
            + self.leaving.heap_size()
            + self.returns.heap_size()
            + self.changes.heap_size()
    }
}
