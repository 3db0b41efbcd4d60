//! Sets of objects, as a bit for each lane. The bits move with the objects, so a client finds who joined or
//! left a set by comparing words. They are plain `u64`s, which bitvec does not offer on 32-bit targets.

use alloc::vec::Vec;

use super::location::Location;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};

/// Which column, from 0 to 63. Clients choose their own numbers, below `FIRST_OWN_COLUMN`.
pub(crate) type BitColumn = usize;

#[derive(Default)]
struct Column {
    /// By voxel, a bit per lane.
    lanes: Vec<u64>,
    /// Every bucket with a set bit is here, once, so that a client need not scan the world. The list is
    /// pruned lazily, so it may also hold empty buckets, and nodes that have been reused as something else.
    non_empty: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct BitColumns {
    columns: Vec<Column>,
    open: u64,
    /// By node, a bit for each column that lists it as non-empty.
    non_empty_in: Vec<u64>,
}

impl BitColumns {
    pub(super) fn open(&mut self, column: BitColumn, voxels: usize, nodes: usize) -> Allocation {
        if !bits::has(self.open, column) {
            self.columns.try_extend_to(column + 1, Column::default)?;
            self.columns[column].lanes.try_extend_to(voxels, || 0)?;
            self.columns[column].non_empty.try_room(nodes)?;
            self.open |= 1 << column;
        }
        Ok(())
    }

    /// A bit for each column that is open.
    #[inline]
    pub fn opened(&self) -> u64 {
        self.open
    }

    #[inline]
    pub fn is_open(&self, column: BitColumn) -> bool {
        bits::has(self.open, column)
    }

    /// Whether a bucket is among the column's `non_empty` ones.
    #[inline]
    pub fn lists(&self, column: BitColumn, bucket: u32) -> bool {
        bits::has(self.non_empty_in[bucket as usize], column)
    }

    pub fn remove(&mut self, column: BitColumn) {
        self.retain_non_empty(column, |_, _| false);
        self.columns[column] = Column::default();
        self.open &= !(1 << column);
    }

    /// After this, nothing that is done for that many voxels and nodes allocates.
    pub(super) fn reserve(&mut self, voxels: usize, nodes: usize) -> Allocation {
        for column in bits::ones(self.open) {
            self.columns[column].lanes.try_extend_to(voxels, || 0)?;
            self.columns[column].non_empty.try_room(nodes)?;
        }
        self.non_empty_in.try_extend_to(nodes, || 0)
    }

    #[inline(always)]
    pub fn lanes(&self, column: BitColumn) -> &[u64] {
        &self.columns[column].lanes
    }

    /// Whoever sets a bit must `mark_non_empty` its bucket.
    #[inline(always)]
    pub fn lanes_mut(&mut self, column: BitColumn) -> &mut [u64] {
        &mut self.columns[column].lanes
    }

    #[inline]
    pub fn is_set(&self, column: BitColumn, at: Location) -> bool {
        bits::has(self.lanes(column)[at.voxel], at.lane)
    }

    pub fn non_empty(&self, column: BitColumn) -> &[u32] {
        &self.columns[column].non_empty
    }

    #[inline]
    pub fn mark_non_empty(&mut self, columns: u64, node: u32) {
        for column in bits::ones(columns & !self.non_empty_in[node as usize]) {
            self.columns[column].non_empty.push(node);
        }
        self.non_empty_in[node as usize] |= columns;
    }

    /// `keep` gets a node and the column's lanes. It may only drop nodes that have no set bit.
    pub fn retain_non_empty(&mut self, column: BitColumn, mut keep: impl FnMut(u32, &mut [u64]) -> bool) {
        let Column { lanes, non_empty } = &mut self.columns[column];
        non_empty.retain(|&node| {
            let kept = keep(node, lanes);
            bits::assign(&mut self.non_empty_in[node as usize], column, kept);
            kept
        });
    }

    pub(super) fn columns(&self) -> bits::Ones {
        bits::ones(self.open)
    }

    /// A bit for each column that lists the node.
    #[inline]
    pub fn non_empty_in(&self, node: u32) -> u64 {
        self.non_empty_in[node as usize]
    }

    /// Mirrors a swap-remove of a lane, and returns the columns that had its bit set.
    #[inline]
    pub(super) fn take(&mut self, voxel: usize, lane: usize, last: usize) -> u64 {
        bits::ones(self.open).fold(0, |columns, column| {
            columns
                | u64::from(bits::swap_remove(&mut self.columns[column].lanes[voxel], lane, last)) << column
        })
    }

    #[inline]
    pub(super) fn put(&mut self, voxel: usize, lane: usize, bucket: u32, columns: u64) {
        if columns != 0 {
            bits::ones(columns).for_each(|column| self.columns[column].lanes[voxel] |= 1 << lane);
            self.mark_non_empty(columns, bucket);
        }
    }
}

impl HeapSize for BitColumns {
    fn heap_size(&self) -> usize {
        let own = self.columns.iter().map(|column| column.lanes.heap_size() + column.non_empty.heap_size());
        own.sum::<usize>() + self.columns.heap_size() + self.non_empty_in.heap_size()
    }
}
