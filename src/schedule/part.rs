//! One part of a queue, as the voxels that hold its objects. The index's bit columns have their lanes.

use alloc::vec::Vec;

use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::index::Index;

/// Some children of a bucket.
#[derive(Clone, Copy)]
pub(super) struct BucketVoxels {
    pub bucket: u32,
    pub children: u64,
    /// Those in which an object joined the part in this step.
    pub with_arrivals: u64,
}

#[derive(Default)]
pub(super) struct Part {
    pub buckets: Vec<BucketVoxels>,
    pub objects: usize,
}

impl Part {
    pub fn clear(&mut self, buckets: usize) -> Allocation {
        self.buckets.clear();
        self.objects = 0;
        self.buckets.try_headroom(buckets)
    }

    /// The list must have room.
    #[inline(always)]
    pub fn add(&mut self, bucket: u32, children: u64, with_arrivals: u64, objects: usize) {
        if children != 0 {
            self.buckets.push(BucketVoxels { bucket, children, with_arrivals });
            self.objects += objects;
        }
    }

    pub fn voxel_count(&self) -> usize {
        self.buckets.iter().map(|entry| entry.children.count_ones() as usize).sum()
    }

    /// Calls `visit` with voxel number `first` of the part, and then with every `stride`th.
    pub fn sample(&self, index: &Index, mut first: usize, stride: usize, mut visit: impl FnMut(usize)) {
        for entry in &self.buckets {
            let count = entry.children.count_ones() as usize;
            while first < count {
                let child = bits::ones(entry.children).nth(first).unwrap_or(0);
                visit(index.nodes[entry.bucket as usize].child(child) as usize);
                first += stride;
            }
            first -= count;
        }
    }
}
