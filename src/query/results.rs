//! The caller's room for a list of results, at any alignment. It counts those that do not fit.

use core::marker::PhantomData;

use crate::api::Id;
use crate::base::bits;
use crate::base::simd::*;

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
    /// Pushes the chosen lanes of a voxel's blocks of ids. It may overwrite the room behind them.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(&mut self, simd: S, ids: [&[u32; 16]; 4], mut lanes: u64) {
        /// With more, copying eight ids at a time beats picking them out.
        const FEW: usize = 8;
        let (count, room) = (lanes.count_ones() as usize, self.room());
        let mut next = self.start.wrapping_add(self.count).cast::<u32>();
        self.count += count;
        if count > FEW && room >= count + 8 {
            let mut octet = 0;
            while lanes != 0 {
                let packed = pack(simd, ids[octet / 2 % 4].as_chunks().0[octet % 2], lanes as u8);
                // SAFETY: there is room for eight more than all the lanes, and an `Id` is a transparent `u32`.
                unsafe { next.cast::<[u32; 8]>().write_unaligned(packed) };
                next = next.wrapping_add((lanes & 0xff).count_ones() as usize);
                (lanes, octet) = (lanes >> 8, octet + 1);
            }
        } else {
            for (written, lane) in (0..count.min(room)).zip(bits::ones(lanes)) {
                // SAFETY: the element is within the room.
                unsafe { next.add(written).write_unaligned(ids[lane / 16][lane % 16]) };
            }
        }
    }
}

impl<'a, T: Copy> From<&'a mut [T]> for Results<'a, T> {
    #[inline(always)]
    fn from(slice: &'a mut [T]) -> Self {
        // SAFETY: the slice is borrowed alone for `'a`.
        unsafe { Self::from_raw(slice.as_mut_ptr(), slice.len()) }
    }
}
