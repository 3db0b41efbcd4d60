//! Turns changes in what is seen into entries and delayed exits.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use hashbrown::HashTable;

use super::slot_set::SlotSet;
use crate::bits;
use crate::error::OutOfMemory;
use crate::id::{Id, ViewId};
use crate::index::{Index, Location, Seat};
use crate::memory::{Allocation, HeapSize, TryGrow};
use crate::report::{EVENT_ENTERED, EVENT_EXITED, Event};
use crate::simd::prefetch;

struct Change {
    voxel: u32,
    appeared: u64,
    vanished: u64,
}

impl Change {
    /// One that appeared, if any did.
    fn first_lane(&self) -> usize {
        (if self.appeared != 0 { self.appeared } else { self.vanished }).trailing_zeros() as usize
    }
}

#[derive(Default)]
pub(crate) struct Tracker {
    /// The objects whose latest event was an entry.
    announced: SlotSet,
    /// Announced objects that went out of sight, and when, oldest first.
    leaving: VecDeque<(Id, f64)>,
    /// For objects that came back in time, how many of their oldest places in `leaving` are void.
    returned: HashTable<(Id, u32)>,
    void_places: usize,
    changes: Vec<Change>,
    /// Whether it followed the latest step. If not, it must catch up from nothing seen.
    is_following: bool,
}

fn hash(id: Id) -> u64 {
    u64::from(id.0).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

fn event(id: Id, user_data: u64, kind: u32, view: ViewId, band: u32) -> Event {
    Event { user_data, id, kind, view, band, previous_band: band, reserved: 0 }
}

impl Tracker {
    pub fn is_following(&self) -> bool {
        self.is_following
    }

    pub fn is_announced(&self, id: Id) -> bool {
        self.announced.contains(id.index())
    }

    /// Removal gives no event.
    #[inline]
    pub fn forget(&mut self, id: Id) {
        self.announced.remove(id.index());
    }

    /// For a step whose events nobody wants.
    pub fn pause(&mut self) {
        if core::mem::take(&mut self.is_following) {
            self.leaving.clear();
            self.returned.clear();
            self.void_places = 0;
        }
    }

    pub fn begin(&mut self) {
        self.changes.clear();
    }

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
        // So that the order of events does not depend on which proofs held.
        self.changes.sort_unstable_by_key(|change| change.voxel);
        for change in &self.changes {
            let at = index.at(change.voxel as usize, change.first_lane());
            prefetch(&index.block(at).ids);
            prefetch(&index.block(at).waiting_since);
            prefetch(index.block(at).record(at.lane));
        }
        let count = |lanes: fn(&Change) -> u64| {
            self.changes.iter().map(|change| lanes(change).count_ones() as usize).sum()
        };
        let appeared: usize = count(|change| change.appeared);
        let vanished: usize =
            if self.is_following { count(|change| change.vanished) } else { self.announced.iter().count() };
        self.announced.reserve(index.slots.span())?;
        let most_leaving = self.leaving.len() + vanished;
        if self.leaving.capacity() < most_leaving.max(appeared / 2) {
            self.leaving.try_reserve((2 * most_leaving).max(appeared).max(256) - self.leaving.len())?;
        }
        let returning = appeared.min(self.leaving.len()).max(self.leaving.capacity() / 8);
        self.returned.try_reserve(returning, |&(id, _)| hash(id)).map_err(|_| OutOfMemory)?;
        Ok(appeared + most_leaving)
    }

    /// The objects that came into sight.
    pub fn appeared<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = Location> + 'a {
        self.changes
            .iter()
            .flat_map(|change| bits::ones(change.appeared).map(|lane| index.at(change.voxel as usize, lane)))
    }

    /// `events` must have room.
    pub fn enter(&mut self, index: &Index, view: ViewId, band: impl Fn(Id) -> u32, events: &mut Vec<Event>) {
        for change in &self.changes {
            self.announced.prefetch(index.id_at(change.voxel as usize, change.first_lane()).index());
        }
        for change in &self.changes {
            for at in bits::ones(change.appeared).map(|lane| index.at(change.voxel as usize, lane)) {
                let id = index.block(at).id(at.lane);
                if self.announced.insert(id.index()) {
                    events.push(event(id, index.user_data(at), EVENT_ENTERED, view, band(id)));
                } else if self.is_following {
                    let entry =
                        self.returned.entry(hash(id), |&(other, _)| other == id, |&(other, _)| hash(other));
                    entry.or_insert((id, 0)).get_mut().1 += 1;
                    self.void_places += 1;
                }
            }
        }
    }

    /// Starts the exit delay of what went out of sight. The seat's lanes must be this step's.
    pub fn leave(&mut self, index: &Index, seat: Seat, now: f64) {
        if core::mem::replace(&mut self.is_following, true) {
            for change in &self.changes {
                let ids = bits::ones(change.vanished).map(|lane| index.id_at(change.voxel as usize, lane));
                ids.for_each(|id| self.leaving.push_back((id, now)));
            }
        } else {
            let ids = self.announced.iter().map(|slot| Id(index.slots.id_at(slot)));
            let unseen = ids.filter(|&id| !index.sights.sees(seat, index.location(id)));
            unseen.for_each(|id| self.leaving.push_back((id, now)));
        }
        self.changes.clear();
    }

    /// Reports the objects that have been out of sight since `cutoff`. `events` must have room.
    pub fn exit(
        &mut self,
        index: &Index,
        view: ViewId,
        cutoff: f64,
        band: impl Fn(Id) -> u32,
        events: &mut Vec<Event>,
    ) {
        let due = self.leaving.partition_point(|&(_, since)| since <= cutoff);
        // Each pass asks for what the next one reads, so that the misses overlap. The first also asks for
        // as many of those that are due next.
        for &(id, _) in self.leaving.iter().take(2 * due) {
            index.slots.prefetch(id.0);
            self.announced.prefetch(id.index());
        }
        let first = events.len();
        for (id, _) in self.leaving.drain(..due) {
            if is_pending(&mut self.returned, &mut self.void_places, index, id) {
                self.announced.remove(id.index());
                let at = index.location(id);
                prefetch(index.block(at).record(at.lane));
                events.push(event(id, 0, EVENT_EXITED, view, band(id)));
            }
        }
        events[first..].iter_mut().for_each(|exit| exit.user_data = index.user_data(index.location(exit.id)));
        // In a pause nothing falls due, so flickering and removed objects would fill the list.
        if self.void_places > self.leaving.len() / 2 + 64 || self.leaving.len() > 2 * index.len() + 256 {
            self.leaving.retain(|&(id, _)| is_pending(&mut self.returned, &mut self.void_places, index, id));
        }
    }
}

/// Whether an object's oldest place in `leaving`, which is being dropped or kept, still stands.
#[inline]
fn is_pending(returned: &mut HashTable<(Id, u32)>, void_places: &mut usize, index: &Index, id: Id) -> bool {
    if *void_places > 0
        && let Ok(mut entry) = returned.find_entry(hash(id), |&(other, _)| other == id)
    {
        *void_places -= 1;
        entry.get_mut().1 -= 1;
        if entry.get().1 == 0 {
            entry.remove();
        }
        return false;
    }
    index.locate(id).is_some()
}

impl HeapSize for Tracker {
    fn heap_size(&self) -> usize {
        self.announced.heap_size()
            + self.leaving.heap_size()
            + self.returned.allocation_size()
            + self.changes.heap_size()
    }
}
