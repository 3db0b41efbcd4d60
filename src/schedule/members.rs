//! Lists the voxels that hold a layer's queued objects. Those that join the queue have their waits resumed,
//! and those that leave it have theirs paused.

use alloc::vec::Vec;

use super::hidden::HiddenWaits;
use super::part::Part;
use super::state::{self, QUEUED, QUEUED_HIDDEN, change_waits, flip_waits, resume_waits};
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::math::sort_short_list;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{FANOUT, Index, Location, Node, OctetLanes};

#[derive(Default)]
pub(super) struct Members {
    buckets: Vec<u32>,
    /// Room for a bucket's octets in which objects join or leave, and for the lanes that each is to have queued.
    flipped: [Vec<u32>; 2],
    /// Objects that are visible or always active, and go in every step.
    pub every_step: Part,
    /// The others that are visible or always active.
    pub visible: Part,
    pub hidden: Part,
    /// How many objects came into view in this step.
    pub arrivals: usize,
    pub hidden_waits: HiddenWaits,
}

impl Members {
    /// Lists the layer's buckets that are non-empty in `columns`, or whose objects are all queued, and makes
    /// room for them in each part.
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
        sort_short_list(&mut self.buckets);
        self.buckets.dedup();
        self.arrivals = 0;
        self.every_step.clear(self.buckets.len())?;
        self.visible.clear(self.buckets.len())?;
        self.hidden.clear(if bits::has(columns, QUEUED_HIDDEN) { self.buckets.len() } else { 0 })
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
        for room in self.flipped.iter_mut().filter(|_| index.vectors.permutes()) {
            room.try_extend_to(8 * FANOUT, || 0)?;
        }
        if hidden_period.is_some() {
            index.open_column(QUEUED_HIDDEN)?;
            self.hidden_waits.reserve(index)?;
        }
        let views = viewers.iter().fold(0, |views, viewer| views | 1 << viewer.slot);
        let own = 1 << QUEUED | u64::from(index.bit_columns.is_open(QUEUED_HIDDEN)) << QUEUED_HIDDEN;
        self.list_buckets(index, layer, views | own, hidden_period.is_some())?;
        for position in 0..self.buckets.len() {
            let (bucket, columns) = (self.buckets[position], &index.bit_columns);
            let node = &index.nodes[bucket as usize];
            let is_unseen =
                !node.tree.is_always_active() && columns.non_empty_in(bucket) & (views | 1 << QUEUED) == 0;
            if is_unseen
                && hidden_period.is_some()
                && let Some(objects) = self.hidden_waits.count_if_unchanged(index, bucket)
            {
                self.hidden.add(bucket, node.all(), 0, objects);
                continue;
            }
            vectorized!(index.vectors, simd => self.admit_visible(simd, index, bucket, views, hidden_period.is_some(), time));
            if hidden_period.is_some() || index.bit_columns.lists(QUEUED_HIDDEN, bucket) {
                self.admit_hidden(index, bucket, views, hidden_period, time);
            }
        }

        let nodes = &index.nodes;
        for column in bits::ones(own) {
            index.bit_columns.retain_non_empty(column, |node, lanes| {
                let node = &nodes[node as usize];
                node.tree.layer() != layer || node.voxels().iter().any(|&voxel| lanes[voxel as usize] != 0)
            });
        }
        Ok(())
    }

    /// Makes the column of the visible, in one bucket, what is always active or seen by `views`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn admit_visible<S: Simd>(
        &mut self,
        simd: S,
        index: &mut Index,
        bucket: u32,
        views: u64,
        has_hidden: bool,
        time: GameTime,
    ) {
        let (node, queued, mut wanted) =
            (&index.nodes[bucket as usize], index.bit_columns.lanes(QUEUED), [0; FANOUT]);
        // Collect the voxels in masks first, since a branch for each would be mispredicted.
        let (mut children, mut changed, mut objects) = (0, 0, 0);
        let mut note = |child: usize, voxel: usize, lanes: u64| {
            children |= u64::from(lanes != 0) << child;
            changed |= u64::from(lanes != queued[voxel]) << child;
            objects += lanes.count_ones() as usize;
        };
        if takes_shortcuts(simd)
            && views.is_power_of_two()
            && !node.tree.is_disabled()
            && !node.tree.is_always_active()
        {
            // Most of a bucket at the edge of the view is outside it.
            let seen = index.bit_columns.lanes(views.trailing_zeros() as usize);
            // Cut alike, so that one check of bounds serves both.
            let (seen, queued) = (&seen[..index.voxels.len()], &queued[..index.voxels.len()]);
            let voxels = node.children().iter().rev().map(|&voxel| voxel as usize);
            for child in bits::ones(
                voxels.fold(0u64, |all, voxel| 2 * all + u64::from(seen[voxel] | queued[voxel] != 0)),
            ) {
                let voxel = node.child(child) as usize;
                wanted[child] = seen[voxel];
                note(child, voxel, seen[voxel]);
            }
        } else {
            find_seen(index, node, views, &mut wanted);
            node.children()
                .iter()
                .zip(0..FANOUT)
                .for_each(|(&voxel, child)| note(child, voxel as usize, wanted[child]));
        }

        let (tree, may_be_hidden, mut with_arrivals) =
            (node.tree, index.bit_columns.is_open(QUEUED_HIDDEN), 0);
        let (mut are_flipped, mut has_new) = (false, false);
        if has_permute(simd) && !may_be_hidden && changed != 0 {
            let ([octets, wanted_lanes], mut len) = (&mut self.flipped, 0);
            for child in bits::ones(changed) {
                let voxel = node.child(child) as usize;
                let flipped = wanted[child] ^ queued[voxel];
                let (end, listed) =
                    OctetLanes::list(simd, index.voxels[voxel].blocks, flipped, u8::MAX, octets, len);
                append(
                    simd,
                    wanted_lanes,
                    len,
                    from_bytes(simd, wanted[child].to_le_bytes()).to_array(),
                    listed,
                );
                len = end;
            }
            (are_flipped, has_new) =
                (true, flip_waits(simd, index.blocks.as_mut(), [&octets[..len], wanted_lanes], time));
        } else {
            for child in bits::ones(changed) {
                let (voxel, pool) = (node.child(child) as usize, index.blocks.as_ref());
                let flipped = wanted[child] ^ queued[voxel];
                for lane in [flipped.trailing_zeros(), flipped.ilog2()].map(|lane| lane as usize) {
                    prefetch_near(
                        pool.at(index.voxels[voxel].block_of(lane)).lane(lane).hot_payloads_of_octet(),
                    );
                }
            }
        }

        for child in bits::ones(changed) {
            let (voxel, lanes) = (index.nodes[bucket as usize].child(child) as usize, wanted[child]);
            let before = index.bit_columns.lanes(QUEUED)[voxel];
            let mut paused = lanes & !before;
            if are_flipped {
                paused = if has_new { state::new_among(index, voxel, paused, time) } else { 0 };
            } else {
                leave_view(index, voxel, before & !lanes, has_hidden, time);
            }
            if may_be_hidden {
                let hidden = &mut index.bit_columns.lanes_mut(QUEUED_HIDDEN)[voxel];
                let running = *hidden & paused;
                (*hidden, paused) = (*hidden ^ running, paused ^ running);
                change_waits(index, voxel, running, |wait| (!wait.is_spent(time)).then(|| wait.entered()));
            }
            let refused = resume_waits(index, voxel, paused, time, |wait| wait.resumed_in_view(time));
            let (lanes, arrivals) = (lanes ^ refused, (lanes ^ refused) & !before);
            objects -= refused.count_ones() as usize;
            children &= !(u64::from(lanes == 0) << child);
            with_arrivals |= u64::from(arrivals != 0) << child;
            self.arrivals += arrivals.count_ones() as usize;
            index.bit_columns.lanes_mut(QUEUED)[voxel] = lanes;
        }
        index.bit_columns.mark_non_empty(u64::from(children != 0) << QUEUED, bucket);
        let part = if tree.is_every_step() { &mut self.every_step } else { &mut self.visible };
        part.add(bucket, children, with_arrivals, objects);
    }

    /// Makes the column of the hidden, in one bucket, all the rest if there is a `period`, and else nothing.
    fn admit_hidden(
        &mut self,
        index: &mut Index,
        bucket: u32,
        views: u64,
        period: Option<u32>,
        time: GameTime,
    ) {
        let (node, mut seen) = (&index.nodes[bucket as usize], [0; FANOUT]);
        let (len, is_queued) = (node.len(), period.is_some() && !node.tree.is_disabled());
        find_seen(index, node, views, &mut seen);
        let (mut children, mut objects, mut has_others) = (0, 0, false);
        for (child, seen) in seen.into_iter().enumerate().take(len) {
            let voxel = index.nodes[bucket as usize].child(child) as usize;
            let (all, before) = (index.voxels[voxel].all(), index.bit_columns.lanes(QUEUED_HIDDEN)[voxel]);
            let mut lanes = if is_queued { all & !seen } else { 0 };
            if before != lanes {
                change_waits(index, voxel, before & !lanes, |wait| Some(wait.paused(time)));
                lanes ^= resume_waits(index, voxel, lanes & !before, time, |wait| {
                    wait.resumed_hidden(time, period.unwrap_or(0))
                });
                index.bit_columns.lanes_mut(QUEUED_HIDDEN)[voxel] = lanes;
            }
            children |= u64::from(lanes != 0) << child;
            objects += lanes.count_ones() as usize;
            has_others |= lanes != all;
        }
        index.bit_columns.mark_non_empty(u64::from(children != 0) << QUEUED_HIDDEN, bucket);
        self.hidden_waits.note_change(index, bucket, (!has_others).then_some(objects));
        if children == 0 {
            self.hidden_waits.forget_bucket(bucket);
        }
        self.hidden.add(bucket, children, 0, objects);
    }

    /// Takes one object out of its queue, so that it joins anew at a later pull.
    pub fn dismiss(&mut self, index: &mut Index, at: Location, time: GameTime) {
        if let Some(column) = state::column_of(index, at) {
            index.clear_bit(column, at);
            change_waits(index, at.voxel, 1 << at.lane, |wait| Some(wait.paused(time)));
            self.hidden_waits.note_change(index, index.voxels[at.voxel].bucket, None);
        }
    }

    /// Lists the visible and the hidden part as they are now, after whatever the host has done since `admit`. The
    /// objects of every step have gone by then, so they are not set apart. `counts` are about how many each has, or
    /// 0 to leave it out.
    pub fn list_again(&mut self, index: &Index, layer: usize, counts: [usize; 2]) -> Allocation {
        let columns = u64::from(counts[0] > 0) << QUEUED | u64::from(counts[1] > 0) << QUEUED_HIDDEN;
        self.list_buckets(index, layer, columns, false)?;
        for column in bits::ones(columns) {
            let part = if column == QUEUED { &mut self.visible } else { &mut self.hidden };
            for &bucket in self.buckets.iter().filter(|&&bucket| index.bit_columns.lists(column, bucket)) {
                let node = &index.nodes[bucket as usize];
                part.add(bucket, if node.tree.is_disabled() { 0 } else { node.all() }, 0, 0);
            }
        }
        (self.visible.objects, self.hidden.objects) = (counts[0], counts[1]);
        Ok(())
    }
}

/// Sets, for each voxel of a bucket, the lanes that are always active or that some of `views` see. They must be 0.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn find_seen(index: &Index, bucket: &Node, views: u64, seen: &mut [u64; FANOUT]) {
    if bucket.tree.is_disabled() {
        return;
    }
    if bucket.tree.is_always_active() {
        seen.iter_mut()
            .zip(bucket.children())
            .for_each(|(seen, &voxel)| *seen = index.voxels[voxel as usize].all());
        return;
    }
    for lanes in bits::ones(views).map(|view| index.bit_columns.lanes(view)) {
        seen.iter_mut().zip(bucket.children()).for_each(|(seen, &voxel)| *seen |= lanes[voxel as usize]);
    }
}

/// For objects that are being taken out of the column of the visible.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn leave_view(index: &mut Index, voxel: usize, lanes: u64, has_hidden: bool, time: GameTime) {
    if has_hidden && !index.voxels[voxel].tree.is_disabled() {
        index.set_bits(QUEUED_HIDDEN, voxel, lanes);
    } else {
        change_waits(index, voxel, lanes, |wait| Some(wait.paused(time)));
    }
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

impl HeapSize for Members {
    fn heap_size(&self) -> usize {
        let parts = [&self.every_step, &self.visible, &self.hidden];
        self.buckets.heap_size()
            + self.flipped.iter().map(Vec::heap_size).sum::<usize>()
            + self.hidden_waits.heap_size()
            + parts.iter().map(|part| part.buckets.heap_size()).sum::<usize>()
    }
}
