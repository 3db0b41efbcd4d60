//! The caller's room for a list of results, at any alignment. It counts those that do not fit.

use core::marker::PhantomData;

use crate::id::Id;
use crate::simd::*;

pub(crate) struct Results<'a, T> {
    start: *mut T,
    capacity: usize,
    count: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Results<'_, T> {
    /// # Safety
    /// `capacity` elements must be writable from `start`, at any alignment, and by nothing else meanwhile.
    #[inline(always)]
    pub unsafe fn from_raw(start: *mut T, capacity: usize) -> Self {
        Self { start, capacity, count: 0, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// How many results there are, which may be more than were kept.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn kept(&self) -> usize {
        self.count.min(self.capacity)
    }

    #[inline(always)]
    pub fn room(&self) -> usize {
        self.capacity.saturating_sub(self.count)
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        if self.count < self.capacity {
            // SAFETY: the element is within the capacity.
            unsafe { self.start.add(self.count).write_unaligned(value) };
        }
        self.count = self.count.saturating_add(1);
    }

    /// Counts results that there is no room for.
    #[inline(always)]
    pub fn count_more(&mut self, more: usize) {
        assert!(self.room() == 0);
        self.count = self.count.saturating_add(more);
    }
}

impl<T: Copy> Results<'_, T> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        assert!(index < self.kept());
        // SAFETY: every kept element has been written.
        unsafe { self.start.add(index).read_unaligned() }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T) {
        assert!(index < self.kept());
        // SAFETY: the element is within the capacity.
        unsafe { self.start.add(index).write_unaligned(value) };
    }
}

impl Results<'_, Id> {
    /// Pushes the chosen lanes. There must be room for all eight, which it may overwrite.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(&mut self, simd: S, ids: [u32; 8], lanes: u8) {
        assert!(self.room() >= ids.len());
        // SAFETY: there is room for all eight, and an `Id` is a transparent `u32`.
        unsafe { self.start.add(self.count).cast::<[u32; 8]>().write_unaligned(pack(simd, ids, lanes)) };
        self.count += lanes.count_ones() as usize;
    }
}

impl<'a, T: Copy> From<&'a mut [T]> for Results<'a, T> {
    #[inline(always)]
    fn from(slice: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed alone for `'a`.
        unsafe { Self::from_raw(slice.as_mut_ptr(), slice.len()) }
    }
}
