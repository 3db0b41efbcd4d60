//! The objects that came back into sight while their exits were pending. Finding and removing those exits would be a
//! search, so they are skipped when their turns come.

use alloc::vec::Vec;

use crate::api::Id;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::prefetch_near;
use crate::index::Index;

/// An object returns at most twice in a step, counting a restart, so a count that is cleared from here on cannot wrap.
const HIGH_COUNT: u8 = 128;

#[derive(Default)]
pub(super) struct Returns {
    /// By an id's index, how many of the live object's oldest pending exits are void.
    counts: Vec<u8>,
    total: usize,
    has_high_count: bool,
}

impl Returns {
    /// Makes room for any of the index's objects to return.
    pub fn reserve(&mut self, index: &Index) -> Allocation {
        self.counts.try_extend_to(index.slots.end(), || 0)
    }

    pub fn clear(&mut self) {
        self.counts.fill(0);
        (self.total, self.has_high_count) = (0, false);
    }

    /// Voids the object's oldest pending exit that still stands.
    #[inline(always)]
    pub fn void_oldest(&mut self, id: Id) {
        let count = &mut self.counts[id.index()];
        *count += 1;
        self.total += 1;
        self.has_high_count |= *count >= HIGH_COUNT;
    }

    /// For an object that is being removed, whose index another may get.
    #[inline]
    pub fn forget(&mut self, id: Id) {
        if self.total > 0
            && let Some(count) = self.counts.get_mut(id.index())
        {
            self.total -= usize::from(core::mem::take(count));
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        prefetch_near(self.counts.as_ptr().wrapping_add(if self.total > 0 { id.index() } else { 0 }));
    }

    /// Whether the object's oldest pending exit is void. If so, the caller must drop it.
    #[inline(always)]
    pub fn take(&mut self, index: &Index, id: Id) -> bool {
        match self.counts.get_mut(id.index()).filter(|_| self.total > 0) {
            Some(count) if *count > 0 && index.slots.is_live(id.0) => {
                (*count, self.total) = (*count - 1, self.total - 1);
                true
            }
            _ => false,
        }
    }

    /// Whether the caller must now `take` from all of its `pending` exits.
    #[inline]
    pub fn must_be_dropped(&mut self, pending: usize) -> bool {
        core::mem::take(&mut self.has_high_count) || self.total > pending / 2 + 64
    }
}

impl HeapSize for Returns {
    fn heap_size(&self) -> usize {
        self.counts.heap_size()
    }
}
