//! The table that gives out ids, each a dense index under a generation.

use alloc::vec::Vec;

use super::archive::{Archive, Transfer};
use super::memory::{Allocation, HeapSize, TryGrow};
use super::strided::Strided;

pub(crate) const INDEX_BITS: u32 = 22;
pub(crate) const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
const GENERATION_MASK: u32 = 0x7fc0_0000;

/// Freed slots wait in line behind this many others. With 512 generations, an id then returns only
/// after 1,048,576 removals.
const QUARANTINE: u32 = 2048;

/// Or-ed into the generation of a free slot, which then matches no id.
const FREE: u16 = 1 << 15;

#[inline(always)]
fn generation_of(id: u32) -> u16 {
    (id >> INDEX_BITS) as u16
}

#[derive(Default)]
pub(crate) struct Slots {
    /// A number that the table keeps for each id's owner. In a free slot it is the index of the next.
    slots: Vec<u32>,
    /// As many. They are apart, so that checking a batch of ids reads half as much memory.
    generations: Vec<u16>,
    first_free: u32,
    last_free: u32,
    free_count: u32,
}

impl Slots {
    /// One more than the highest index in use so far.
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    pub fn live(&self) -> usize {
        self.slots.len().saturating_sub(1) - self.free_count as usize
    }

    /// Makes room for `count` calls of `insert`.
    #[inline]
    pub fn reserve(&mut self, count: usize) -> Allocation {
        self.slots.try_room(self.slots.len() + count + 1)?;
        self.generations.try_room(self.slots.capacity())
    }

    /// The index of the id that `insert` gives next.
    #[inline]
    pub fn next_index(&self) -> usize {
        if self.free_count > QUARANTINE { self.first_free as usize } else { self.slots.len().max(1) }
    }

    #[inline]
    pub fn insert(&mut self) -> u32 {
        let index = self.next_index();
        if let Some(&next) = self.slots.get(index) {
            self.first_free = next;
            self.free_count -= 1;
        }
        // The very first also makes slot 0, which stays free.
        while self.slots.len() <= index {
            self.slots.push(0);
            self.generations.push(FREE);
        }
        self.generations[index] &= !FREE;
        self.id_at(index)
    }

    /// `id` must be live.
    pub fn remove(&mut self, id: u32) {
        let index = id & INDEX_MASK;
        self.generations[index as usize] = FREE | generation_of((id + (1 << INDEX_BITS)) & GENERATION_MASK);
        match self.free_count {
            0 => self.first_free = index,
            _ => self.slots[self.last_free as usize] = index,
        }
        self.last_free = index;
        self.free_count += 1;
    }

    #[inline(always)]
    pub fn is_live(&self, id: u32) -> bool {
        self.generations.get((id & INDEX_MASK) as usize) == Some(&generation_of(id))
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<u32> {
        self.is_live(id).then(|| self.of(id))
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn are_live(&self, ids: Strided<u32>) -> bool {
        let index_of = |id: u32| id & INDEX_MASK;
        let highest = match ids.as_slice() {
            Some(packed) => packed.iter().fold(0, |highest, &id| highest.max(index_of(id))),
            None => ids.iter().fold(0, |highest, id| highest.max(index_of(id))),
        };
        // SAFETY: it is only called once no index is out of range.
        let difference =
            |id: u32| unsafe { self.generations.get_unchecked(index_of(id) as usize) } ^ generation_of(id);
        let differences = || match ids.as_slice() {
            Some(packed) => packed.iter().fold(0, |all, &id| all | difference(id)),
            None => ids.iter().fold(0, |all, id| all | difference(id)),
        };
        ids.len() == 0 || (highest as usize) < self.generations.len() && differences() == 0
    }

    /// The slot of an id that is known to be live.
    #[inline(always)]
    pub fn of(&self, id: u32) -> u32 {
        self.slots[(id & INDEX_MASK) as usize]
    }

    #[inline(always)]
    pub fn of_mut(&mut self, id: u32) -> &mut u32 {
        &mut self.slots[(id & INDEX_MASK) as usize]
    }

    /// The live id with this index.
    pub fn id_at(&self, index: usize) -> u32 {
        u32::from(self.generations[index] & !FREE) << INDEX_BITS | index as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        super::simd::prefetch(self.slots.as_ptr().wrapping_add((id & INDEX_MASK) as usize));
    }

    /// Asks for what `is_live` and `id_at` read.
    #[inline(always)]
    pub fn prefetch_generation(&self, id: u32) {
        super::simd::prefetch(self.generations.as_ptr().wrapping_add((id & INDEX_MASK) as usize));
    }
}

impl Slots {
    /// Stores what decides the ids to come. The owner of each live id must set its slot after loading.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A, most_live: u32) -> Transfer {
        archive.list(&mut self.generations)?;
        archive.value(&mut self.free_count)?;
        let (end, mut unlisted) = (self.generations.len(), Vec::new());
        if A::LOADS {
            unlisted.try_extend_to(end, || false)?;
            unlisted
                .iter_mut()
                .zip(&self.generations)
                .skip(1)
                .for_each(|(slot, kept)| *slot = kept & FREE != 0);
            self.slots.clear();
            self.slots.try_extend_to(end, || 0)?;
        }
        let is_valid = || {
            end <= (most_live + QUARANTINE) as usize + 1
                && self.generations.first().is_none_or(|&first| first == FREE)
                && self
                    .generations
                    .iter()
                    .all(|&generation| generation & !FREE <= generation_of(GENERATION_MASK))
                && unlisted.iter().filter(|&&is_free| is_free).count() == self.free_count as usize
                && self.live() <= most_live as usize
        };
        archive.require(is_valid, "a table of ids does not add up")?;
        let mut next = &mut self.first_free;
        for _ in 0..self.free_count {
            archive.value(next)?;
            self.last_free = *next;
            let is_new = || unlisted.get_mut(self.last_free as usize).is_some_and(core::mem::take);
            archive.require(is_new, "a table of ids frees one that is in use")?;
            next = &mut self.slots[self.last_free as usize];
        }
        Ok(())
    }

    pub fn try_clone(&self) -> Allocation<Self> {
        let mut copy = Self { slots: Vec::new(), generations: Vec::new(), ..*self };
        copy.reserve(self.end())?;
        copy.slots.extend_from_slice(&self.slots);
        copy.generations.extend_from_slice(&self.generations);
        Ok(copy)
    }

    /// Whether some live id has this index.
    pub fn is_in_use(&self, index: usize) -> bool {
        self.generations.get(index).is_some_and(|generation| generation & FREE == 0)
    }
}

impl HeapSize for Slots {
    fn heap_size(&self) -> usize {
        self.slots.heap_size() + self.generations.heap_size()
    }
}
