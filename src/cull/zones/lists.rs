//! Each zone's list of the zones that it sees. The entries that name one zone are chained together, so
//! that removing it visits no other entry and needs no memory.

use alloc::vec::Vec;

use crate::api::{MAX_ZONES, ZoneId};
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::strided::Strided;

// The indices of ids run a little past the count, since freed ones wait before they return.
const _: () = assert!(2 * MAX_ZONES <= u16::MAX as u32);

/// A place in a list.
#[derive(Clone, Copy, Default, PartialEq)]
struct Entry {
    /// The index of the list's zone.
    owner: u16,
    place: u16,
}

/// No id has the index 0.
const NONE: Entry = Entry { owner: 0, place: 0 };

#[derive(Clone, Copy, Default)]
struct Link {
    previous: Entry,
    next: Entry,
}

#[derive(Default)]
struct List {
    seen: Vec<ZoneId>,
    /// As many.
    links: Vec<Link>,
    /// The start of the chain of entries that name this list's zone.
    first_mention: Entry,
    edition: u64,
}

#[derive(Default)]
pub(super) struct Lists {
    /// By the index of the zone's id.
    lists: Vec<List>,
    editions: u64,
}

impl Lists {
    /// Makes room for the indices below `end`.
    pub fn reserve(&mut self, end: usize) -> Allocation {
        self.lists.try_extend_to(end, List::default)
    }

    pub fn of(&self, zone: ZoneId) -> &[ZoneId] {
        &self.lists[zone.index()].seen
    }

    /// Names a zone's list as it was last set. No two are alike.
    pub fn edition(&self, zone: ZoneId) -> u64 {
        self.lists[zone.index()].edition
    }

    pub fn set(&mut self, zone: ZoneId, seen: Strided<ZoneId>) -> Allocation {
        let (mut ids, mut links) = (Vec::new(), Vec::new());
        ids.try_room(seen.len())?;
        links.try_extend_to(seen.len(), Link::default)?;
        ids.extend(seen.iter());
        self.clear(zone);
        let list = &mut self.lists[zone.index()];
        (list.seen, list.links) = (ids, links);
        self.entries(zone.index()).for_each(|entry| self.chain(entry));
        Ok(())
    }

    /// Gives a zone a new, empty list.
    pub fn clear(&mut self, zone: ZoneId) {
        self.entries(zone.index()).for_each(|entry| self.unchain(entry));
        self.editions += 1;
        let list = &mut self.lists[zone.index()];
        *list = List { first_mention: list.first_mention, edition: self.editions, ..List::default() };
    }

    /// Drops a zone's list, and takes the zone off every other. The last of a list fills the gap.
    pub fn remove(&mut self, zone: ZoneId) {
        self.clear(zone);
        while self.lists[zone.index()].first_mention != NONE {
            let gap = self.lists[zone.index()].first_mention;
            let last = Entry { place: self.lists[usize::from(gap.owner)].seen.len() as u16 - 1, ..gap };
            self.unchain(gap);
            if last != gap {
                self.unchain(last);
            }
            let list = &mut self.lists[usize::from(gap.owner)];
            list.seen.swap_remove(gap.place.into());
            list.links.pop();
            if last != gap {
                self.chain(gap);
            }
        }
    }

    fn entries(&self, owner: usize) -> impl Iterator<Item = Entry> + use<> {
        (0..self.lists[owner].seen.len() as u16).map(move |place| Entry { owner: owner as u16, place })
    }

    fn named_by(&self, entry: Entry) -> usize {
        self.lists[usize::from(entry.owner)].seen[usize::from(entry.place)].index()
    }

    fn link(&mut self, entry: Entry) -> &mut Link {
        &mut self.lists[usize::from(entry.owner)].links[usize::from(entry.place)]
    }

    fn chain(&mut self, entry: Entry) {
        let named = self.named_by(entry);
        let next = core::mem::replace(&mut self.lists[named].first_mention, entry);
        *self.link(entry) = Link { previous: NONE, next };
        if next != NONE {
            self.link(next).previous = entry;
        }
    }

    fn unchain(&mut self, entry: Entry) {
        let (named, Link { previous, next }) = (self.named_by(entry), *self.link(entry));
        match previous {
            NONE => self.lists[named].first_mention = next,
            _ => self.link(previous).next = next,
        }
        if next != NONE {
            self.link(next).previous = previous;
        }
    }

    /// Whether each entry is in the chain of the zone that it names, and that zone is live.
    pub fn are_sound(&self, is_live: impl Fn(ZoneId) -> bool) -> bool {
        let mut chained = 0;
        for (index, list) in self.lists.iter().enumerate() {
            let (mut previous, mut entry) = (NONE, list.first_mention);
            while entry != NONE {
                match self.lists[usize::from(entry.owner)].links.get(usize::from(entry.place)) {
                    Some(link) if link.previous == previous && self.named_by(entry) == index => {
                        (previous, entry, chained) = (entry, link.next, chained + 1);
                    }
                    _ => return false,
                }
            }
        }
        let mut seen = self.lists.iter().flat_map(|list| &list.seen);
        seen.clone().count() == chained && seen.all(|&zone| is_live(zone))
    }
}

impl HeapSize for Lists {
    fn heap_size(&self) -> usize {
        self.lists.heap_size()
            + self.lists.iter().map(|list| list.seen.heap_size() + list.links.heap_size()).sum::<usize>()
    }
}
