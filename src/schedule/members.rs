//! Lists the voxels that hold a layer's queued objects, and starts the waits of those new to the queue.

use alloc::vec::Vec;

use super::state::{ENTERED, QUEUED, Waits};
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::vectorized;
use crate::base::time::GameTime;
use crate::index::{Index, Node};

/// Some lanes of a voxel.
#[derive(Clone, Copy)]
pub(super) struct VoxelLanes {
    pub voxel: u32,
    /// Whether any joined the queue in this step.
    pub has_arrivals: bool,
    pub lanes: u64,
}

#[derive(Default)]
pub(super) struct Members {
    buckets: Vec<u32>,
    /// Objects that are visible or always active.
    visible_voxels: Vec<VoxelLanes>,
    pub in_view: usize,
    /// How many of those are new to the queue.
    pub arrivals: usize,
    hidden_voxels: Vec<VoxelLanes>,
    pub hidden: usize,
}

impl Members {
    pub fn visible_voxels(&self) -> &[VoxelLanes] {
        &self.visible_voxels
    }

    pub fn hidden_voxels(&self) -> &[VoxelLanes] {
        &self.hidden_voxels
    }

    /// Lists the layer's buckets that are non-empty in `columns`, or whose objects are all queued.
    fn list_buckets(&mut self, index: &Index, layer: usize, columns: u64, wants_hidden: bool) -> Allocation {
        self.buckets.clear();
        for &bucket in bits::ones(columns).flat_map(|slot| index.bit_columns.non_empty(slot)) {
            let node = &index.nodes[bucket as usize];
            if node.tree.layer() == layer && node.is_bucket() {
                self.buckets.try_push(bucket)?;
            }
        }
        for root in index.trees.roots(1 << layer) {
            if wants_hidden || index.nodes[root as usize].tree.is_always_active() {
                index.for_each_bucket(root, &mut |bucket| self.buckets.try_push(bucket))?;
            }
        }
        // Which buckets are listed as non-empty, and in what order, depends on proofs. The queue must not.
        self.buckets.sort_unstable();
        self.buckets.dedup();
        let voxels = self.buckets.iter().map(|&bucket| index.nodes[bucket as usize].len()).sum();
        self.visible_voxels.clear();
        self.visible_voxels.try_headroom(voxels)?;
        self.hidden_voxels.clear();
        (self.in_view, self.arrivals, self.hidden) = (0, 0, 0);
        self.hidden_voxels.try_headroom(if wants_hidden { voxels } else { 0 })
    }

    #[inline(always)]
    fn add_visible(&mut self, voxel: u32, lanes: u64) {
        if lanes != 0 {
            self.visible_voxels.push(VoxelLanes { voxel, has_arrivals: false, lanes });
            self.in_view += lanes.count_ones() as usize;
        }
    }

    #[inline(always)]
    fn add_hidden(&mut self, voxel: u32, lanes: u64) {
        if lanes != 0 {
            self.hidden_voxels.push(VoxelLanes { voxel, has_arrivals: false, lanes });
            self.hidden += lanes.count_ones() as usize;
        }
    }

    /// Makes the queue what the viewers see, and lists it.
    pub fn admit(
        &mut self,
        index: &mut Index,
        layer: usize,
        viewers: &[Viewer],
        has_hidden: bool,
        entry_wait: u32,
        time: GameTime,
    ) -> Allocation {
        index.open_column(QUEUED)?;
        let columns = viewers.iter().fold(0, |columns, viewer| columns | 1 << viewer.slot);
        self.list_buckets(index, layer, columns | 1 << QUEUED, has_hidden)?;
        vectorized!(index.vectors, _simd => self.compare(index, columns, has_hidden));
        let entry_stamp = time.stamp.wrapping_sub(entry_wait << 1) | ENTERED;
        let queued = index.bit_columns.lanes_mut(QUEUED);
        for entry in &mut self.visible_voxels {
            let (voxel, arrivals) = (entry.voxel as usize, entry.lanes & !queued[entry.voxel as usize]);
            entry.has_arrivals = arrivals != 0;
            for lane in bits::ones(arrivals) {
                let stamp = index.blocks[index.voxels[voxel].block_of(lane)].waiting_since_mut(lane);
                // One that was added or handed out in this step joins in the next.
                if time.ticks_since(*stamp) == 0 {
                    entry.lanes &= !(1 << lane);
                    self.in_view -= 1;
                } else {
                    *stamp = entry_stamp;
                    self.arrivals += 1;
                }
            }
            queued[voxel] = entry.lanes;
        }
        self.visible_voxels.retain(|entry| entry.lanes != 0);
        let nodes = &index.nodes;
        index.bit_columns.retain_non_empty(QUEUED, |node, queued| {
            let node = &nodes[node as usize];
            node.tree.layer() != layer || node.voxels().iter().any(|&voxel| queued[voxel as usize] != 0)
        });
        Ok(())
    }

    /// Lists what `columns` see, and the voxels that have left their sight too.
    #[inline(always)]
    fn compare(&mut self, index: &mut Index, columns: u64, has_hidden: bool) {
        for position in 0..self.buckets.len() {
            let (bucket, before) = (self.buckets[position], self.in_view);
            let (node, sights) = (&index.nodes[bucket as usize], &index.bit_columns);
            let is_active = node.tree.is_always_active() && !node.tree.is_disabled();
            let columns = if node.tree.is_disabled() { 0 } else { columns };
            if columns.is_power_of_two() && !is_active && !has_hidden {
                let seen = sights.lanes(columns.trailing_zeros() as usize);
                self.compare_bucket(index, node, false, |voxel| seen[voxel]);
            } else {
                self.compare_bucket(index, node, has_hidden && !node.tree.is_disabled(), |voxel| {
                    match is_active {
                        true => index.voxels[voxel].all(),
                        false => bits::ones(columns).fold(0, |seen, slot| seen | sights.lanes(slot)[voxel]),
                    }
                });
            }
            index.bit_columns.mark_non_empty(u64::from(self.in_view > before) << QUEUED, bucket);
        }
    }

    #[inline(always)]
    fn compare_bucket(
        &mut self,
        index: &Index,
        bucket: &Node,
        has_hidden: bool,
        seen: impl Fn(usize) -> u64,
    ) {
        let (queued, voxels) = (index.bit_columns.lanes(QUEUED), bucket.children());
        let is_listed = |&voxel: &u32| seen(voxel as usize) | queued[voxel as usize] != 0;
        // Collect the voxels in a mask first, since a branch for each would be mispredicted.
        let listed = voxels.iter().rev().fold(0, |listed, voxel| listed << 1 | u64::from(is_listed(voxel)));
        for voxel in bits::ones(listed).map(|position| bucket.child(position)) {
            let lanes = seen(voxel as usize);
            self.visible_voxels.push(VoxelLanes { voxel, has_arrivals: false, lanes });
            self.in_view += lanes.count_ones() as usize;
        }
        for &voxel in voxels.iter().take_while(|_| has_hidden) {
            self.add_hidden(voxel, index.voxels[voxel as usize].all() & !seen(voxel as usize));
        }
    }

    /// Lists the queue as it is now, after whatever the host has done since `admit`.
    pub fn list_again(
        &mut self,
        index: &Index,
        layer: usize,
        wants_visible: bool,
        wants_hidden: bool,
    ) -> Allocation {
        self.list_buckets(index, layer, 1 << QUEUED, wants_hidden)?;
        let queued = index.bit_columns.lanes(QUEUED);
        for position in 0..self.buckets.len() {
            let node = &index.nodes[self.buckets[position] as usize];
            for &voxel in node.children().iter().filter(|_| !node.tree.is_disabled()) {
                let lanes = queued[voxel as usize];
                self.add_visible(voxel, if wants_visible { lanes } else { 0 });
                self.add_hidden(
                    voxel,
                    if wants_hidden { index.voxels[voxel as usize].all() & !lanes } else { 0 },
                );
            }
        }
        Ok(())
    }
}

/// Takes from the queues of layers that were not pulled what the viewers no longer see, as a pull would
/// have, so that its time out of view is no wait. Returns the layers that still have objects queued.
pub(crate) fn drop_unseen(index: &mut Index, layers: u32, viewers: &[Viewer]) -> u32 {
    let mut still_queued = 0;
    for position in 0..index.bit_columns.non_empty(QUEUED).len() {
        let node = &index.nodes[index.bit_columns.non_empty(QUEUED)[position] as usize];
        let (tree, layer) = (node.tree, 1 << node.tree.layer());
        for voxel in node.voxels().iter().take_while(|_| layers & layer != 0).map(|&voxel| voxel as usize) {
            let kept = match (tree.is_disabled(), tree.is_always_active()) {
                (true, _) => 0,
                (_, true) => u64::MAX,
                _ => {
                    viewers.iter().fold(0, |seen, viewer| seen | index.bit_columns.lanes(viewer.slot)[voxel])
                }
            };
            let queued = &mut index.bit_columns.lanes_mut(QUEUED)[voxel];
            *queued &= kept;
            still_queued |= layer * u32::from(*queued != 0);
        }
    }
    still_queued
}

impl HeapSize for Members {
    fn heap_size(&self) -> usize {
        self.buckets.heap_size() + self.visible_voxels.heap_size() + self.hidden_voxels.heap_size()
    }
}
