//! Lists the voxels that hold a layer's queued objects. Those that join the queue have their waits resumed,
//! and those that leave it have theirs paused.

use alloc::vec::Vec;

use super::state::{self, QUEUED, QUEUED_HIDDEN, change_waits, resume_waits};
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::vectorized;
use crate::base::time::GameTime;
use crate::index::{BitColumn, Index, Location, Node};

/// Some lanes of a voxel.
#[derive(Clone, Copy)]
pub(super) struct VoxelLanes {
    pub voxel: u32,
    /// Whether any joined this part of the queue in this step.
    pub has_arrivals: bool,
    pub lanes: u64,
}

/// One part of a queue.
#[derive(Default)]
pub(super) struct Part {
    pub voxels: Vec<VoxelLanes>,
    pub objects: usize,
}

impl Part {
    fn clear(&mut self, room: usize) -> Allocation {
        self.voxels.clear();
        self.objects = 0;
        self.voxels.try_headroom(room)
    }

    #[inline(always)]
    fn add(&mut self, voxel: u32, lanes: u64) {
        self.voxels.push(VoxelLanes { voxel, has_arrivals: false, lanes });
        self.objects += lanes.count_ones() as usize;
    }
}

#[derive(Default)]
pub(super) struct Members {
    buckets: Vec<u32>,
    /// Objects that are visible or always active, and go in every step.
    pub every_step: Part,
    /// The others that are visible or always active.
    pub visible: Part,
    pub hidden: Part,
    /// How many objects came into view in this step.
    pub arrivals: usize,
}

impl Members {
    /// Lists the layer's buckets that are non-empty in `columns`, or whose objects are all queued, and makes
    /// room for their voxels.
    fn list_buckets(&mut self, index: &Index, layer: usize, columns: u64, lists_all: bool) -> Allocation {
        self.buckets.clear();
        for &bucket in bits::ones(columns).flat_map(|column| index.bit_columns.non_empty(column)) {
            let node = &index.nodes[bucket as usize];
            if node.tree.layer() == layer && node.is_bucket() {
                self.buckets.try_push(bucket)?;
            }
        }
        for root in index.trees.roots(1 << layer) {
            if lists_all || index.nodes[root as usize].tree.is_always_active() {
                index.for_each_bucket(root, &mut |bucket| self.buckets.try_push(bucket))?;
            }
        }
        // Which buckets are listed as non-empty, and in what order, depends on proofs. The queue must not.
        self.buckets.sort_unstable();
        self.buckets.dedup();
        let (mut voxels, mut of_every_step) = (0, 0);
        for node in self.buckets.iter().map(|&bucket| &index.nodes[bucket as usize]) {
            voxels += node.len();
            of_every_step += if node.tree.is_every_step() { node.len() } else { 0 };
        }
        self.arrivals = 0;
        self.every_step.clear(of_every_step)?;
        self.visible.clear(voxels)?;
        self.hidden.clear(if bits::has(columns, QUEUED_HIDDEN) { voxels } else { 0 })
    }

    /// Makes the queue what the viewers see, and lists it. With a `hidden_period`, in ticks, the rest of the
    /// layer is queued too.
    pub fn admit(
        &mut self,
        index: &mut Index,
        layer: usize,
        viewers: &[Viewer],
        hidden_period: Option<u32>,
        time: GameTime,
    ) -> Allocation {
        index.open_column(QUEUED)?;
        if hidden_period.is_some() {
            index.open_column(QUEUED_HIDDEN)?;
        }
        let views = viewers.iter().fold(0, |views, viewer| views | 1 << viewer.slot);
        let own = 1 << QUEUED | u64::from(index.bit_columns.is_open(QUEUED_HIDDEN)) << QUEUED_HIDDEN;
        self.list_buckets(index, layer, views | own, hidden_period.is_some())?;
        vectorized!(index.vectors, _simd => {
            self.compare(index, views, hidden_period.is_some());
            for part in [&mut self.every_step, &mut self.visible] {
                self.arrivals += admit_visible(index, part, hidden_period.is_some(), time);
            }
        });
        admit_hidden(index, &mut self.hidden, hidden_period.unwrap_or(0), time);

        let nodes = &index.nodes;
        for column in bits::ones(own) {
            index.bit_columns.retain_non_empty(column, |node, lanes| {
                let node = &nodes[node as usize];
                node.tree.layer() != layer || node.voxels().iter().any(|&voxel| lanes[voxel as usize] != 0)
            });
        }
        Ok(())
    }

    /// Lists each voxel that has objects in a part of the queue, or had at the last pull.
    #[inline(always)]
    fn compare(&mut self, index: &mut Index, views: u64, has_hidden: bool) {
        for &bucket in &self.buckets {
            let (node, columns) = (&index.nodes[bucket as usize], &index.bit_columns);
            let part = if node.tree.is_every_step() { &mut self.every_step } else { &mut self.visible };
            let (before, is_enabled) = (part.objects, !node.tree.is_disabled());
            let seen = |voxel: usize| match (is_enabled, node.tree.is_always_active()) {
                (false, _) => 0,
                (_, true) => index.voxels[voxel].all(),
                _ => bits::ones(views).fold(0, |seen, view| seen | columns.lanes(view)[voxel]),
            };
            if views.is_power_of_two() && is_enabled && !node.tree.is_always_active() {
                let seen = columns.lanes(views.trailing_zeros() as usize);
                compare_bucket(index, node, QUEUED, part, |voxel| seen[voxel]);
            } else {
                compare_bucket(index, node, QUEUED, part, seen);
            }
            let (mut listed, before_hidden) =
                (u64::from(part.objects > before) << QUEUED, self.hidden.objects);
            if has_hidden || columns.lists(QUEUED_HIDDEN, bucket) {
                compare_bucket(index, node, QUEUED_HIDDEN, &mut self.hidden, |voxel| {
                    if has_hidden && is_enabled { index.voxels[voxel].all() & !seen(voxel) } else { 0 }
                });
                listed |= u64::from(self.hidden.objects > before_hidden) << QUEUED_HIDDEN;
            }
            index.bit_columns.mark_non_empty(listed, bucket);
        }
    }

    /// Lists some parts of the queue as they are now, after whatever the host has done since `admit`. The
    /// objects of every step have gone by then, so they are not set apart.
    pub fn list_again(
        &mut self,
        index: &Index,
        layer: usize,
        wants_visible: bool,
        wants_hidden: bool,
    ) -> Allocation {
        let columns = u64::from(wants_visible) << QUEUED | u64::from(wants_hidden) << QUEUED_HIDDEN;
        self.list_buckets(index, layer, columns, false)?;
        for column in bits::ones(columns) {
            let part = if column == QUEUED { &mut self.visible } else { &mut self.hidden };
            let (nodes, lanes) = (
                self.buckets.iter().map(|&bucket| &index.nodes[bucket as usize]),
                index.bit_columns.lanes(column),
            );
            for node in nodes.filter(|node| !node.tree.is_disabled()) {
                compare_bucket(index, node, column, part, |voxel| lanes[voxel]);
            }
        }
        Ok(())
    }
}

/// Adds to `part` the voxels that have lanes in `wanted` or in the column.
#[inline(always)]
fn compare_bucket(
    index: &Index,
    bucket: &Node,
    column: BitColumn,
    part: &mut Part,
    wanted: impl Fn(usize) -> u64,
) {
    let before = index.bit_columns.lanes(column);
    let is_listed = |&voxel: &u32| wanted(voxel as usize) | before[voxel as usize] != 0;
    // Collect the voxels in a mask first, since a branch for each would be mispredicted.
    let listed =
        bucket.children().iter().rev().fold(0, |listed, voxel| listed << 1 | u64::from(is_listed(voxel)));
    for voxel in bits::ones(listed).map(|position| bucket.child(position)) {
        part.add(voxel, wanted(voxel as usize));
    }
}

/// Makes the column of the visible what `part` lists, and returns how many objects that added.
#[inline(always)]
fn admit_visible(index: &mut Index, part: &mut Part, has_hidden: bool, time: GameTime) -> usize {
    let (mut count, may_be_hidden) = (0, index.bit_columns.is_open(QUEUED_HIDDEN));
    for entry in &mut part.voxels {
        let voxel = entry.voxel as usize;
        let before = index.bit_columns.lanes(QUEUED)[voxel];
        if before == entry.lanes {
            continue;
        }
        leave_view(index, voxel, before & !entry.lanes, has_hidden, time);
        let mut paused = entry.lanes & !before;
        if may_be_hidden {
            let hidden = &mut index.bit_columns.lanes_mut(QUEUED_HIDDEN)[voxel];
            let running = *hidden & paused;
            (*hidden, paused) = (*hidden ^ running, paused ^ running);
            change_waits(index, voxel, running, |wait| (!wait.is_spent(time)).then(|| wait.entered()));
        }
        let refused = resume_waits(index, voxel, paused, time, |wait| wait.resumed_in_view(time));
        entry.lanes ^= refused;
        part.objects -= refused.count_ones() as usize;
        entry.has_arrivals = entry.lanes & !before != 0;
        count += (entry.lanes & !before).count_ones() as usize;
        index.bit_columns.lanes_mut(QUEUED)[voxel] = entry.lanes;
    }
    part.voxels.retain(|entry| entry.lanes != 0);
    count
}

/// For objects that are being taken out of the column of the visible.
#[inline(always)]
fn leave_view(index: &mut Index, voxel: usize, lanes: u64, has_hidden: bool, time: GameTime) {
    if has_hidden && !index.voxels[voxel].tree.is_disabled() {
        index.set_bits(QUEUED_HIDDEN, voxel, lanes);
    } else {
        change_waits(index, voxel, lanes, |wait| Some(wait.paused(time)));
    }
}

fn admit_hidden(index: &mut Index, part: &mut Part, period: u32, time: GameTime) {
    for entry in &mut part.voxels {
        let voxel = entry.voxel as usize;
        let before = index.bit_columns.lanes(QUEUED_HIDDEN)[voxel];
        if before != entry.lanes {
            change_waits(index, voxel, before & !entry.lanes, |wait| Some(wait.paused(time)));
            let refused = resume_waits(index, voxel, entry.lanes & !before, time, |wait| {
                wait.resumed_hidden(time, period)
            });
            entry.lanes ^= refused;
            part.objects -= refused.count_ones() as usize;
            index.bit_columns.lanes_mut(QUEUED_HIDDEN)[voxel] = entry.lanes;
        }
    }
    part.voxels.retain(|entry| entry.lanes != 0);
}

/// Takes from the queues of `layers`, which were not pulled, what the viewers no longer see, as a pull would
/// have. Returns those of them that still have objects queued as visible.
pub(super) fn drop_unseen(
    index: &mut Index,
    layers: u32,
    with_hidden: u32,
    viewers: &[Viewer],
    time: GameTime,
) -> u32 {
    let mut still_queued = 0;
    for position in 0..index.bit_columns.non_empty(QUEUED).len() {
        let bucket = index.bit_columns.non_empty(QUEUED)[position] as usize;
        let tree = index.nodes[bucket].tree;
        let layer = 1 << tree.layer();
        for child in (0..index.nodes[bucket].voxels().len()).take_while(|_| layers & layer != 0) {
            let voxel = index.nodes[bucket].child(child) as usize;
            let kept = match (tree.is_disabled(), tree.is_always_active()) {
                (true, _) => 0,
                (_, true) => u64::MAX,
                _ => {
                    viewers.iter().fold(0, |seen, viewer| seen | index.bit_columns.lanes(viewer.slot)[voxel])
                }
            };
            let queued = &mut index.bit_columns.lanes_mut(QUEUED)[voxel];
            let left = *queued & !kept;
            *queued ^= left;
            still_queued |= layer * u32::from(*queued != 0);
            leave_view(index, voxel, left, with_hidden & layer != 0, time);
        }
    }
    still_queued
}

/// Takes one object out of its queue, so that it joins anew at a later pull.
pub(super) fn dismiss(index: &mut Index, at: Location, time: GameTime) {
    if let Some(column) = state::column_of(index, at) {
        index.clear_bit(column, at);
        change_waits(index, at.voxel, 1 << at.lane, |wait| Some(wait.paused(time)));
    }
}

impl HeapSize for Members {
    fn heap_size(&self) -> usize {
        let parts = [&self.every_step, &self.visible, &self.hidden];
        self.buckets.heap_size() + parts.iter().map(|part| part.voxels.heap_size()).sum::<usize>()
    }
}
