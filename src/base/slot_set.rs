//! A set of ids' dense indices.

use bitvec::vec::BitVec;

use super::memory::{Allocation, HeapSize, TryGrow};

#[derive(Default)]
pub(crate) struct SlotSet(BitVec);

impl SlotSet {
    /// Makes room for the indices below `end`.
    #[inline]
    pub fn reserve(&mut self, end: usize) -> Allocation {
        if end > self.0.len() { self.grow(end) } else { Ok(()) }
    }

    /// `BitVec` has no growth that may fail, so this grows the words under it.
    fn grow(&mut self, end: usize) -> Allocation {
        let mut words = core::mem::take(&mut self.0).into_vec();
        let grown = words.try_extend_to(end.div_ceil(usize::BITS as usize), || 0);
        self.0 = BitVec::from_vec(words);
        grown
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index).is_some_and(|bit| *bit)
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        super::simd::prefetch(self.0.as_raw_slice().as_ptr().wrapping_add(index / usize::BITS as usize));
    }

    /// Returns whether the index was new. It must have room.
    #[inline]
    pub fn insert(&mut self, index: usize) -> bool {
        !self.0.replace(index, true)
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        if index < self.0.len() {
            self.0.set(index, false);
        }
    }

    pub fn clear(&mut self) {
        self.0.as_raw_mut_slice().fill(0);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter_ones()
    }

    pub fn len(&self) -> usize {
        self.0.count_ones()
    }

    /// The two must have had the same calls of `reserve`.
    pub fn copy_from(&mut self, other: &Self) {
        self.0.as_raw_mut_slice().copy_from_slice(other.0.as_raw_slice());
    }

    /// Likewise.
    pub fn is_same(&self, other: &Self) -> bool {
        self.0.as_raw_slice() == other.0.as_raw_slice()
    }
}

impl HeapSize for SlotSet {
    fn heap_size(&self) -> usize {
        self.0.capacity() / 8
    }
}
