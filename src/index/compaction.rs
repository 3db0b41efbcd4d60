//! Puts the voxels and their blocks in the order of their cells after a bulk load.
//!
//! Objects that arrive in no order leave neighbours on different pages of memory, and in a large world
//! reaching a page costs far more than reading it.

use alloc::vec::Vec;

use arrayvec::ArrayVec;

use super::lanes::Member;
use super::node::Node;
use super::page::BLOCK_LANES;
use super::store::{Index, Progress};
use super::tree::NONE;
use super::voxel::VOXEL_LANES;
use crate::base::bits;
use crate::base::memory::TryGrow;
use crate::base::simd::WITH_SHORTCUTS;
use crate::geometry::Aabb;

/// Fewer blocks than this fit in the caches, so their order does not matter.
const WORTH_COMPACTING: usize = 1024;

/// So many voxels are sorted in a step: a few milliseconds' work, and a million objects in half a second.
const VOXELS_A_STEP: usize = 1024;

impl Index {
    /// Whether the host has filled most of the blocks since the last step. Compacting touches them all, so it
    /// is only done then, when the host's own calls have cost several times as much.
    fn is_freshly_loaded(&self) -> bool {
        self.blocks.taken_lately >= WORTH_COMPACTING.max(self.blocks.in_use() / 2)
    }

    pub fn needs_compacting(&self) -> bool {
        self.compacted.is_some() || self.is_freshly_loaded()
    }

    /// Does one step's share. The host may edit the index between shares, which only spoils the order a little.
    pub fn compact(&mut self) {
        let mut numbers = Vec::new();
        if self.is_freshly_loaded()
            && self.attempt(|index| numbers.try_extend_to(index.voxels.len(), || NONE))
        {
            self.sort_voxels(&mut numbers);
            self.compacted = Some(Progress { voxel: 0, block: 1 });
        }
        let Some(Progress { voxel: first, mut block }) = self.compacted else { return };
        let end = self.voxels.len().min(first + VOXELS_A_STEP);
        for voxel in first..end {
            self.prefetch_slots(self.voxels.get(voxel + 1).map_or([0; 4], |ahead| ahead.blocks));
            self.prefetch_slots(core::array::from_fn(|i| {
                (block + 4 + i as u32).min(self.blocks.end() as u32 - 1)
            }));
            self.voxels
                .get(voxel + 3)
                .inspect(|ahead| ahead.blocks.iter().for_each(|&block| self.blocks.at(block).prefetch_all()));
            for position in 0..self.voxels[voxel].used_blocks().len() {
                // Free blocks are linked to each other, so they stay where they are.
                let Some(target) = (block..self.blocks.end() as u32)
                    .find(|&target| self.blocks.owners[target as usize] != NONE)
                else {
                    break;
                };
                self.move_block(voxel, position, target);
                block = target + 1;
            }
            self.sort_lanes(voxel);
        }
        self.compacted = (end < self.voxels.len()).then_some(Progress { voxel: end, block });
    }

    fn prefetch_slots(&self, blocks: [u32; 4]) {
        // Hidden from the compiler, which would write out all 64 turns.
        core::hint::black_box(&blocks[..])
            .iter()
            .flat_map(|&block| self.blocks.at(block).ids())
            .for_each(|&id| self.slots.prefetch(id));
    }

    /// Swaps one of a voxel's blocks with the target. The voxel's own slots are left to `sort_lanes`.
    fn move_block(&mut self, voxel: usize, position: usize, target: u32) {
        let (source, other) =
            (self.voxels[voxel].blocks[position], self.blocks.owners[target as usize] as usize);
        let Some(other_position) = self.voxels[other].blocks.iter().position(|&block| block == target) else {
            return;
        };
        self.blocks.swap(source, target);
        self.voxels[other].blocks[other_position] = source;
        self.voxels[voxel].blocks[position] = target;
        for lane in (BLOCK_LANES * other_position..self.voxels[other].len()).take(BLOCK_LANES) {
            let at = self.at(other, lane);
            *self.slots.of_mut(self.lane(at).id().0) = at.slot();
        }
    }

    /// Refills a voxel so that each octet holds neighbours. That also tells each object's slot where it now is.
    fn sort_lanes(&mut self, voxel: usize) {
        let len = self.voxels[voxel].len();
        if len == 0 {
            return;
        }
        let mut members = ArrayVec::<Member, VOXEL_LANES>::new();
        (0..len).for_each(|lane| members.push(self.read_lane(self.at(voxel, lane))));
        let mut lanes: [u8; VOXEL_LANES] = core::array::from_fn(|lane| lane as u8);
        divide(&mut lanes[..len], &members, self.loose_bounds[voxel].centers());
        let order = || lanes[..len].iter().map(|&from| usize::from(from)).enumerate();
        order().for_each(|(lane, from)| self.write_lane(self.at(voxel, lane), &members[from]));
        let reordered = |word: u64| match word == 0 || word == bits::first(len) {
            true => word,
            false => order().fold(0, |sorted, (lane, from)| sorted | (word >> from & 1) << lane),
        };
        self.voxels[voxel].boxes = reordered(self.voxels[voxel].boxes);
        for column in self.bit_columns.columns() {
            let word = &mut self.bit_columns.lanes_mut(column)[voxel];
            *word = reordered(*word);
        }
        self.departures += 1;
        self.touch(voxel);
        match self.cold_voxels[voxel].awaits_upkeep {
            true => self.shrink(voxel),
            false => self.fit_octet_bounds(voxel),
        }
    }

    /// Renumbers the voxels, free ones last. `numbers` must be all `NONE`.
    #[cold]
    fn sort_voxels(&mut self, numbers: &mut [u32]) {
        let mut fresh = 0..;
        for root in self.trees.all_roots(u32::MAX) {
            self.voxels_of(root).zip(&mut fresh).for_each(|(voxel, number)| numbers[voxel] = number);
        }
        numbers
            .iter_mut()
            .filter(|number| **number == NONE)
            .zip(fresh)
            .for_each(|(free, number)| *free = number);

        let renumber = |voxel: &mut u32| *voxel = numbers.get(*voxel as usize).copied().unwrap_or(NONE);
        self.nodes.iter_mut().flat_map(Node::voxels_mut).for_each(renumber);
        self.cold_voxels.iter_mut().flat_map(|cold| [&mut cold.previous, &mut cold.next]).for_each(renumber);
        self.table
            .iter_mut()
            .chain(&mut self.upkeep_queue)
            .chain(&mut self.maybe_oversized)
            .for_each(renumber);
        self.blocks.owners.iter_mut().for_each(renumber);
        renumber(&mut self.first_free_voxel);
        self.nodes.iter_mut().for_each(|node| node.version += 1);
        for voxel in 0..numbers.len() {
            while numbers[voxel] as usize != voxel {
                let target = numbers[voxel] as usize;
                self.voxels.swap(voxel, target);
                self.loose_bounds.swap(voxel, target);
                if WITH_SHORTCUTS {
                    self.octet_bounds.swap(voxel, target);
                }
                self.cold_voxels.swap(voxel, target);
                self.bit_columns
                    .columns()
                    .for_each(|column| self.bit_columns.lanes_mut(column).swap(voxel, target));
                numbers.swap(voxel, target);
            }
        }
    }
}

/// Sorts some lanes along the longest side of their bounds, and then likewise each half, down to octets.
fn divide(lanes: &mut [u8], members: &[Member], bounds: Aabb) {
    if lanes.len() <= 8 {
        return;
    }
    let axis = bounds.size().max_position();
    let along = |lane: u8| members[usize::from(lane)].lane.center[axis];
    // Each is its place along that side above its lane, so no two are equal.
    let (mut keys, scale) = ([i16::MAX; VOXEL_LANES], 510.0 / bounds.size()[axis]);
    for (key, &lane) in keys.iter_mut().zip(&*lanes) {
        *key = (((along(lane) - bounds.low[axis]) * scale) as i16).clamp(0, 510) * 64 + i16::from(lane);
    }
    // Counting the smaller keys compiles to vector code, and has no branch to mispredict.
    for &key in &keys[..lanes.len()] {
        lanes[keys.iter().map(|&other| u16::from(other < key)).sum::<u16>() as usize] = key as u8 % 64;
    }
    let (lower, upper) = lanes.split_at_mut(lanes.len().div_ceil(16) * 8);
    let (mut below, mut above) = (bounds, bounds);
    [below.high[axis], above.low[axis]] = [along(upper[0]); 2];
    divide(lower, members, below);
    divide(upper, members, above);
}
