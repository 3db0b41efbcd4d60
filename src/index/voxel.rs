//! A voxel: up to 64 objects in dense lanes, and the bounds that cover them.

use glam::{Vec3A, Vec4};

use super::cell::Cell;
use super::lanes::{BLOCK_LANES, Lane};
use super::{Block, Index, Location, NONE, TreeKey};
use crate::base::bits;
use crate::geometry::Aabb;

pub(crate) const VOXEL_LANES: usize = 64;

/// A mobile voxel's fence is this share of its size wider than its centres, so that most moves stay in.
pub(super) const FENCE_PAD: f32 = 1.0 / 32.0;

/// The part of a voxel that searches read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Voxel {
    /// 0 where it has none.
    pub blocks: [u32; VOXEL_LANES / BLOCK_LANES],
    /// The lanes that hold a box.
    pub boxes: u64,
    pub(super) bucket: u32,
    pub tree: TreeKey,
    count: u8,
    /// Whether its number is in `rounds`, which outlasts the voxel's being freed and reused.
    pub(super) in_rounds: bool,
}

impl Voxel {
    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.count).min(VOXEL_LANES)
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        bits::first(self.len())
    }

    #[inline(always)]
    pub fn block_of(&self, lane: usize) -> u32 {
        self.blocks[lane / BLOCK_LANES % 4]
    }

    /// The blocks in use.
    #[inline(always)]
    pub fn used_blocks(&self) -> &[u32] {
        &self.blocks[..self.len().div_ceil(BLOCK_LANES)]
    }
}

/// The part of a voxel that only edits read.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub cell: Cell,
    /// The neighbours in its tree, in the order of their cells. `next` also links free voxels.
    pub previous: u32,
    pub next: u32,
    /// No object in the voxel has a larger one.
    pub radius: f32,
    /// A hash of the spheres at the latest upkeep, and the step since which it has been the same.
    pub checksum: u16,
    pub still_since: u16,
}

/// An object on its way between lanes.
pub(super) struct Member {
    pub lane: Lane,
    pub importance: f32,
    pub is_box: bool,
    /// The sights that have its bit set.
    pub seats: u64,
}

impl Index {
    #[inline(always)]
    pub fn at(&self, voxel: usize, lane: usize) -> Location {
        Location { voxel, lane, block: self.voxels[voxel].block_of(lane) }
    }

    #[inline(always)]
    pub fn block(&self, at: Location) -> &Block {
        &self.blocks[at.block]
    }

    /// The x, y, z and radius of a voxel's objects, four at a time. The last four may repeat some.
    #[inline]
    pub(super) fn quads_of(&self, voxel: usize) -> impl Iterator<Item = [Vec4; 4]> {
        let voxel = &self.voxels[voxel];
        (0..voxel.len()).step_by(4).map(|lane| {
            let is_used = Vec4::new(0.0, 1.0, 2.0, 3.0).cmplt(Vec4::splat((voxel.len() - lane) as f32));
            let quad = self.blocks[voxel.block_of(lane)].quad(lane);
            quad.map(|values| Vec4::select(is_used, values.into(), Vec4::splat(values[0])))
        })
    }

    /// The voxel must have room, and a block must be reserved. Its bounds are left to the caller.
    #[inline]
    pub(super) fn put(&mut self, voxel: usize, member: &Member) {
        let entry = &mut self.voxels[voxel];
        let lane = entry.len();
        if lane.is_multiple_of(BLOCK_LANES) {
            entry.blocks[lane / BLOCK_LANES] = self.blocks.take();
        }
        entry.count += 1;
        entry.boxes |= u64::from(member.is_box) << lane;
        self.sights.put(voxel, lane, entry.bucket, member.seats);
        self.write_lane(self.at(voxel, lane), &member.lane, member.importance);
    }

    /// Takes an object out, and fills its lane with the last one. The bounds are left as they are.
    #[inline]
    pub(super) fn take(&mut self, at: Location) -> Member {
        self.departures += 1;
        let (lane, importance) = (self.block(at).read(at.lane), self.importance(at));
        let last = self.at(at.voxel, self.voxels[at.voxel].len() - 1);
        if at.lane != last.lane {
            self.write_lane(at, &self.block(last).read(last.lane), self.importance(last));
        }
        self.blocks[last.block].ids[last.lane % BLOCK_LANES] = 0;
        let entry = &mut self.voxels[at.voxel];
        entry.count -= 1;
        if last.lane.is_multiple_of(BLOCK_LANES) {
            self.blocks.release(core::mem::take(&mut entry.blocks[last.lane / BLOCK_LANES]));
        }
        let is_box = bits::swap_remove(&mut entry.boxes, at.lane, last.lane);
        Member { lane, importance, is_box, seats: self.sights.take(at.voxel, at.lane, last.lane) }
    }

    #[inline(always)]
    fn write_lane(&mut self, at: Location, values: &Lane, importance: f32) {
        self.blocks[at.block].write(at.lane, values);
        self.blocks.set_importance(at, importance);
        at.store(self.slots.of_mut(values.id.0), self.voxels[at.voxel].tree.is_mobile());
    }

    #[inline(always)]
    pub(super) fn importance(&self, at: Location) -> f32 {
        self.blocks.importance(at.block)[at.lane % BLOCK_LANES]
    }

    #[inline(always)]
    pub fn user_data(&self, at: Location) -> u64 {
        self.block(at).record(at.lane).user_data
    }

    /// Voids the proofs about a voxel's objects.
    #[inline]
    pub(super) fn touch(&mut self, voxel: usize) {
        self.nodes[self.voxels[voxel].bucket as usize].version += 1;
        self.revision += 1;
    }

    /// Grows a voxel's bounds to cover an object that was put, moved or grown in it.
    #[inline]
    pub(super) fn cover(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        self.touch(voxel);
        if !self.fences[voxel].contains(center) || radius > self.sites[voxel].radius {
            self.grow(voxel, center, radius);
        }
    }

    fn grow(&mut self, voxel: usize, center: Vec3A, radius: f32) {
        let old = self.fences[voxel];
        let mut fence = old.union(Aabb::point(center));
        if self.voxels[voxel].tree.is_mobile() {
            let padded = fence.padded(fence.size() * FENCE_PAD);
            fence.low = Vec3A::select(center.cmplt(old.low), padded.low, fence.low);
            fence.high = Vec3A::select(center.cmpgt(old.high), padded.high, fence.high);
        }
        let old_radius = self.sites[voxel].radius;
        self.set_bounds(voxel, fence, radius.max(old_radius));
        if radius > old_radius {
            self.suspect(voxel);
        }
    }

    /// The smallest fence and radius that cover a voxel's objects.
    pub(super) fn tight_bounds(&self, voxel: usize) -> (Aabb, f32) {
        let (mut low, mut high) = ([Vec4::INFINITY; 4], [Vec4::NEG_INFINITY; 4]);
        for quad in self.quads_of(voxel) {
            for (column, values) in quad.into_iter().enumerate() {
                (low[column], high[column]) = (low[column].min(values), high[column].max(values));
            }
        }
        let ([x, y, z, _], [u, v, w, radius]) = (low.map(Vec4::min_element), high.map(Vec4::max_element));
        (Aabb { low: Vec3A::new(x, y, z), high: Vec3A::new(u, v, w) }, radius)
    }

    /// Fits a voxel's bounds to its objects, after many came or went.
    pub(super) fn refit(&mut self, voxel: usize) {
        let (fence, radius) = self.tight_bounds(voxel);
        let pad = if self.voxels[voxel].tree.is_mobile() { FENCE_PAD } else { 0.0 };
        self.set_bounds(voxel, fence.padded(fence.size() * pad), radius);
        self.touch(voxel);
    }

    pub(super) fn set_bounds(&mut self, voxel: usize, fence: Aabb, radius: f32) {
        self.fences[voxel] = fence;
        self.sites[voxel].radius = radius;
        self.set_child_bounds(self.voxels[voxel].bucket, voxel as u32, fence.padded(Vec3A::splat(radius)));
    }

    /// The depth of the smallest cell that holds both voxels, or 0 if one is `NONE`.
    pub(super) fn wall_between(&self, a: u32, b: u32) -> u32 {
        if a == NONE || b == NONE {
            return 0;
        }
        self.sites[a as usize].cell.shared_depth(&self.sites[b as usize].cell)
    }
}
