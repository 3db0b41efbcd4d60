//! Puts objects into a voxel's lanes and takes them out, with all that travels with them.

use super::lane::Lane;
use super::location::Location;
use super::page::BLOCK_LANES;
use super::store::Index;
use super::voxel::Activity;
use crate::api::Id;
use crate::base::bits;

/// An object on its way between lanes.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub lane: Lane,
    pub importance: f32,
    pub plan_offset: u32,
    pub is_box: bool,
    /// The bit columns in which it is set.
    pub columns: u64,
}

impl Index {
    /// The voxel must have room, and a block must be reserved. Its bounds are left to the caller.
    #[inline]
    pub(super) fn put(&mut self, voxel: usize, member: &Member) {
        let entry = &mut self.voxels[voxel];
        let lane = entry.len();
        if lane.is_multiple_of(BLOCK_LANES) {
            entry.blocks[lane / BLOCK_LANES] = self.blocks.take(voxel, entry.tree);
        }
        entry.count += 1;
        entry.boxes |= u64::from(member.is_box) << lane;
        self.bit_columns.put(voxel, lane, entry.bucket, member.columns);
        self.write_lane(self.at(voxel, lane), member);
    }

    /// Takes an object out, and fills its lane with the last one. The bounds are left as they are.
    #[inline(never)]
    pub(super) fn take(&mut self, at: Location) -> Member {
        self.departures += 1;
        let member = self.read_lane(at);
        let last = self.at(at.voxel, self.voxels[at.voxel].len() - 1);
        if at.lane != last.lane {
            self.write_lane(at, &self.read_lane(last));
        }
        self.lane_mut(last).set_id(Id::default());
        self.lane_mut(last).set_radius(f32::NEG_INFINITY);
        let entry = &mut self.voxels[at.voxel];
        entry.count -= 1;
        if last.lane.is_multiple_of(BLOCK_LANES) {
            self.blocks.release(core::mem::take(&mut entry.blocks[last.lane / BLOCK_LANES]), entry.tree);
        }
        let is_box = bits::swap_remove(&mut entry.boxes, at.lane, last.lane);
        Member { is_box, columns: self.bit_columns.take(at.voxel, at.lane, last.lane), ..member }
    }

    /// All but the object's bits.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn read_lane(&self, at: Location) -> Member {
        let plan_offset = self.blocks.plan_offsets(at.block)[at.lane % BLOCK_LANES];
        Member {
            lane: self.lane(at).read(),
            importance: self.importance(at),
            plan_offset,
            is_box: false,
            columns: 0,
        }
    }

    #[inline(always)]
    pub(super) fn write_lane(&mut self, at: Location, member: &Member) {
        self.lane_mut(at).write(&member.lane);
        self.blocks.set_importance(at, member.importance);
        self.blocks.set_plan_offset(at, member.plan_offset);
        *self.slots.of_mut(member.lane.id.0) = at.slot();
    }

    /// Marks a voxel's objects as edited, so that nobody trusts what they cached about its bucket.
    #[inline]
    pub fn touch(&mut self, voxel: usize) {
        let entry = &mut self.voxels[voxel];
        entry.activity = if entry.is_moving() { Activity::Moving } else { Activity::Edited };
        self.nodes[entry.bucket as usize].version += 1;
        self.revision += 1;
    }
}
