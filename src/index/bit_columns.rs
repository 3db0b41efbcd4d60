//! A bit per object for each view. The index carries the bits along when objects change lanes, so a
//! view finds what entered and exited by comparing words.

use alloc::vec::Vec;

use super::location::Location;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};

/// Which sight, from 0 to 63.
pub(crate) type BitColumn = usize;

#[derive(Default)]
struct Sight {
    /// By voxel, a bit per lane.
    lanes: Vec<u64>,
    /// Every bucket with a set bit is here, once. Others may be too, and nodes that are buckets no more.
    lit: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct BitColumns {
    sights: Vec<Sight>,
    open: u64,
    /// By node, the seats in whose `lit` it is.
    lit_by: Vec<u64>,
}

impl BitColumns {
    pub(super) fn open(&mut self, seat: BitColumn, voxels: usize, nodes: usize) -> Allocation {
        if !bits::has(self.open, seat) {
            self.sights.try_extend_to(seat + 1, Sight::default)?;
            self.sights[seat].lanes.try_extend_to(voxels, || 0)?;
            self.sights[seat].lit.try_room(nodes)?;
            self.open |= 1 << seat;
        }
        Ok(())
    }

    pub fn remove(&mut self, seat: BitColumn) {
        self.retain_lit(seat, |_, _| false);
        self.sights[seat] = Sight::default();
        self.open &= !(1 << seat);
    }

    /// After this, nothing that is done for that many voxels and nodes allocates.
    pub(super) fn reserve(&mut self, voxels: usize, nodes: usize) -> Allocation {
        for seat in bits::ones(self.open) {
            self.sights[seat].lanes.try_extend_to(voxels, || 0)?;
            self.sights[seat].lit.try_room(nodes)?;
        }
        self.lit_by.try_extend_to(nodes, || 0)
    }

    #[inline(always)]
    pub fn lanes(&self, seat: BitColumn) -> &[u64] {
        &self.sights[seat].lanes
    }

    /// Whoever sets a bit must `light` its bucket.
    #[inline(always)]
    pub fn lanes_mut(&mut self, seat: BitColumn) -> &mut [u64] {
        &mut self.sights[seat].lanes
    }

    #[inline]
    pub fn sees(&self, seat: BitColumn, at: Location) -> bool {
        bits::has(self.lanes(seat)[at.voxel], at.lane)
    }

    pub fn lit(&self, seat: BitColumn) -> &[u32] {
        &self.sights[seat].lit
    }

    #[inline]
    pub fn light(&mut self, seats: u64, node: u32) {
        for seat in bits::ones(seats & !self.lit_by[node as usize]) {
            self.sights[seat].lit.push(node);
        }
        self.lit_by[node as usize] |= seats;
    }

    /// `keep` gets a node and the seat's lanes. It may only drop nodes that have no set bit.
    pub fn retain_lit(&mut self, seat: BitColumn, mut keep: impl FnMut(u32, &mut [u64]) -> bool) {
        let Sight { lanes, lit } = &mut self.sights[seat];
        lit.retain(|&node| {
            let kept = keep(node, lanes);
            bits::assign(&mut self.lit_by[node as usize], seat, kept);
            kept
        });
    }

    pub(super) fn seats(&self) -> bits::Ones {
        bits::ones(self.open)
    }

    pub(super) fn lit_by(&self, node: u32) -> u64 {
        self.lit_by[node as usize]
    }

    /// Mirrors a swap-remove of a lane, and returns the seats that had its bit set.
    #[inline]
    pub(super) fn take(&mut self, voxel: usize, lane: usize, last: usize) -> u64 {
        bits::ones(self.open).fold(0, |seats, seat| {
            seats | u64::from(bits::swap_remove(&mut self.sights[seat].lanes[voxel], lane, last)) << seat
        })
    }

    #[inline]
    pub(super) fn put(&mut self, voxel: usize, lane: usize, bucket: u32, seats: u64) {
        if seats != 0 {
            bits::ones(seats).for_each(|seat| self.sights[seat].lanes[voxel] |= 1 << lane);
            self.light(seats, bucket);
        }
    }
}

impl HeapSize for BitColumns {
    fn heap_size(&self) -> usize {
        let own = self.sights.iter().map(|sight| sight.lanes.heap_size() + sight.lit.heap_size());
        own.sum::<usize>() + self.sights.heap_size() + self.lit_by.heap_size()
    }
}
