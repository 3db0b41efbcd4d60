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

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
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

/// Ids that are written behind the results, and only count if they are kept.
pub(super) struct Draft<'a> {
    start: *mut Id,
    capacity: usize,
    end: usize,
    count: &'a mut usize,
}

impl Draft<'_> {
    /// Pushes the chosen lanes, unless there is no room for all eight.
    #[inline(always)]
    pub fn push_octet<S: Simd>(&mut self, simd: S, ids: [u32; 8], lanes: u8) -> Option<()> {
        self.capacity.checked_sub(self.end).filter(|&room| room >= 8)?;
        // SAFETY: there is room for eight, and an `Id` is a transparent `u32`.
        unsafe { self.start.add(self.end).cast::<[u32; 8]>().write_unaligned(pack(simd, ids, lanes)) };
        self.end += u32::from(lanes).count_ones() as usize;
        Some(())
    }

    #[inline(always)]
    pub fn keep(self) {
        *self.count = self.end;
    }
}

impl Results<'_, Id> {
    #[inline(always)]
    pub(super) fn draft(&mut self) -> Draft<'_> {
        Draft { start: self.start, capacity: self.capacity, end: self.count, count: &mut self.count }
    }

    /// Pushes the chosen lanes of a voxel's blocks of ids. It may overwrite the room behind them.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn push_lanes<S: Simd>(&mut self, simd: S, ids: [&[u32; 16]; 4], mut lanes: u64) {
        /// With more, copying eight ids at a time beats picking them out.
        const FEW: usize = 2;
        let count = lanes.count_ones() as usize;
        if self.room() < count + 8 {
            return bits::ones(lanes).for_each(|lane| self.push(Id(ids[lane / 16][lane % 16])));
        }
        let mut next = self.start.wrapping_add(self.count).cast::<u32>();
        self.count += count;
        if count <= FEW {
            // Always that many, since a branch on the count would be mispredicted.
            for written in 0..FEW {
                let lane = lanes.trailing_zeros() as usize % 64;
                // SAFETY: there is room for eight more than all the lanes, and an `Id` is a transparent `u32`.
                unsafe { next.add(written).write_unaligned(ids[lane / 16][lane % 16]) };
                lanes &= lanes.wrapping_sub(1);
            }
            return;
        }
        for (octet, lanes) in lanes.to_le_bytes().into_iter().enumerate() {
            let packed = pack(simd, ids[octet / 2].as_chunks().0[octet % 2], lanes);
            // SAFETY: as above.
            unsafe { next.cast::<[u32; 8]>().write_unaligned(packed) };
            next = next.wrapping_add(u32::from(lanes).count_ones() as usize);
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
