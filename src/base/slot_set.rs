//! A set of ids' dense indices.

use bitvec::vec::BitVec;

use super::archive::{Archive, Transfer};
use super::memory::{Allocation, HeapSize, OutOfMemory, TryGrow};
use super::slots::Slots;

#[derive(Default)]
pub(crate) struct SlotSet(BitVec);

impl SlotSet {
    /// Makes room for the indices below `end`.
    #[inline]
    pub fn reserve(&mut self, end: usize) -> Allocation {
        if end > self.0.len() { self.grow(end) } else { Ok(()) }
    }

    /// There is room for the indices below this.
    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// `BitVec` has no growth that may fail, so this grows the words under it.
    fn grow(&mut self, end: usize) -> Allocation {
        let mut words = core::mem::take(&mut self.0).into_vec();
        let grown = words.try_extend_to(end.div_ceil(usize::BITS as usize), || 0);
        // Unlike `from_vec`, this links no formatting for a message.
        self.0 = BitVec::try_from_vec(words).map_err(|_| OutOfMemory)?;
        grown
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index).is_some_and(|bit| *bit)
    }

    /// Returns whether the index was new. It must have room.
    #[inline]
    pub fn insert(&mut self, index: usize) -> bool {
        self.words().insert(index)
    }

    #[inline]
    pub fn remove(&mut self, index: usize) {
        if index < self.0.len() {
            self.0.set(index, false);
        }
    }

    /// For a loop, which would otherwise decode the vector's pointer for each index.
    #[inline(always)]
    pub fn words(&mut self) -> Words<'_> {
        Words(self.0.as_raw_mut_slice())
    }

    pub fn clear(&mut self) {
        self.0.as_raw_mut_slice().fill(0);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter_ones()
    }

    pub fn len(&self) -> usize {
        // It is whole words, and `BitVec::count_ones` brings code for parts of them.
        self.0.as_raw_slice().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Stores its indices, and then a 0, which no id has. They must all be in use in `slots`.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A, slots: &Slots) -> Transfer {
        if let Some(writer) = archive.writer() {
            self.iter().for_each(|index| writer.put(&(index as u32)));
        }
        while let index @ 1.. = archive.pass(0u32)? as usize {
            archive.require(|| slots.is_in_use(index), "a set holds an id that is not in use")?;
            self.reserve(slots.end())?;
            self.insert(index);
        }
        Ok(())
    }

    /// It must have room for all that `other` has, and hold nothing beyond that.
    pub fn copy_from(&mut self, other: &Self) {
        let words = other.0.as_raw_slice();
        self.0.as_raw_mut_slice()[..words.len()].copy_from_slice(words);
    }

    /// Gives the indices that are in just one of the two, lowest first, up to the nearer `end`.
    pub fn for_each_difference(&self, other: &Self, found: &mut dyn FnMut(usize)) {
        // Few differ as a rule, and equal runs are passed over much faster than single words.
        const RUN: usize = 32;
        let runs = self.0.as_raw_slice().chunks(RUN).zip(other.0.as_raw_slice().chunks(RUN));
        for (run, (ours, theirs)) in runs.enumerate().filter(|(_, (ours, theirs))| ours != theirs) {
            for (word, (a, b)) in ours.iter().zip(theirs).enumerate() {
                let first = (run * RUN + word) * usize::BITS as usize;
                super::bits::ones((a ^ b) as u64).for_each(|bit| found(first + bit));
            }
        }
    }
}

/// A borrowed set. It must have room for each index.
pub(crate) struct Words<'a>(&'a mut [usize]);

impl Words<'_> {
    const BITS: usize = usize::BITS as usize;

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        super::simd::prefetch_near(self.0.as_ptr().wrapping_add(index / Self::BITS));
    }

    /// Returns whether the index was new.
    #[inline(always)]
    pub fn insert(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.0[index / Self::BITS], 1 << (index % Self::BITS));
        core::mem::replace(word, *word | bit) & bit == 0
    }

    #[inline(always)]
    pub fn remove(&mut self, index: usize) {
        self.0[index / Self::BITS] &= !(1 << (index % Self::BITS));
    }
}

impl HeapSize for SlotSet {
    fn heap_size(&self) -> usize {
        self.0.capacity() / 8
    }
}
