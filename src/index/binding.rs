//! Keeps a plan's ids and the lanes that it fills in step with each other.

use super::location::Location;
use super::plan::{PLAN_COLUMNS, PLANS, Plan, Plans};
use super::store::Index;
use crate::api::Id;
use crate::base::bits;

impl Index {
    /// The plan that fills a lane, and from which position.
    #[inline]
    pub(super) fn binding(&self, at: Location) -> Option<(usize, usize)> {
        let columns = bits::ones(self.bit_columns.opened() & PLAN_COLUMNS);
        let column = columns.into_iter().find(|&column| self.bit_columns.is_set(column, at))?;
        Some((column - Plans::column(0), self.blocks.plan_offsets(at.block)[at.lane % 16] as usize / 3))
    }

    /// The lanes of a voxel that any plan fills.
    pub(super) fn planned_lanes(&self, voxel: usize) -> u64 {
        bits::ones(self.bit_columns.opened() & PLAN_COLUMNS)
            .fold(0, |lanes, column| lanes | self.bit_columns.lanes(column)[voxel])
    }

    /// Has a voxel's unused lanes repeat its first, since a plan fills whole blocks. Stale ones do no harm, but
    /// make the voxel seem to have left its bounds.
    pub(super) fn pad_plan_offsets(&mut self, voxel: usize) {
        let (first, len) =
            (self.blocks.plan_offsets(self.voxels[voxel].blocks[0])[0], self.voxels[voxel].len());
        self.blocks.fill_plan_offsets_after(self.at(voxel, len - 1), first);
    }

    /// The object and the position must both be free.
    #[inline]
    pub(super) fn bind(&mut self, plan: usize, position: usize, id: Id, at: Location) {
        self.plans.plans[plan].ids[position] = id;
        self.blocks.set_plan_offset(at, 3 * position as u32);
        self.set_bits(Plans::column(plan), at.voxel, 1 << at.lane);
    }

    #[inline]
    pub(super) fn unbind(&mut self, at: Location) {
        if let Some((plan, position)) = self.binding(at) {
            self.plans.plans[plan].ids[position] = Id::default();
            self.clear_bit(Plans::column(plan), at);
        }
    }

    /// Frees a position of a plan, if an object has it.
    #[inline]
    pub(super) fn vacate(&mut self, plan: usize, position: usize) {
        let id = core::mem::take(&mut self.plans.plans[plan].ids[position]);
        if id != Id::default() {
            self.clear_bit(Plans::column(plan), self.location(id));
        }
    }

    pub(super) fn drop_lapsed_plans(&mut self) {
        for number in 0..PLANS {
            if self.plans.plans[number].has_lapsed(self.steps) {
                self.plans.plans[number] = Plan::default();
                if self.bit_columns.is_open(Plans::column(number)) {
                    self.bit_columns.remove(Plans::column(number));
                }
            }
        }
    }
}
