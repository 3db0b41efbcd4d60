//! Recognises the batches of moves that a host repeats.
//!
//! A host tends to move the same ids in the same order in every step. Looking each one up scatters writes all
//! over the index. A *plan* turns that around: each lane knows its object's position in the batch, so the voxels
//! are filled in order, from the host's array.

use alloc::vec::Vec;

use super::bit_columns::BitColumn;
use crate::api::Id;
use crate::base::memory::HeapSize;
use crate::base::strided::Strided;

/// How many batches can have a plan at once. Each takes one of the last bit columns.
pub(super) const PLANS: usize = 6;
pub(crate) const FIRST_OWN_COLUMN: BitColumn = 64 - PLANS;
pub(super) const PLAN_COLUMNS: u64 = u64::MAX << FIRST_OWN_COLUMN;

/// A smaller batch is over before a plan would pay.
const SMALLEST_BATCH: usize = 256;
/// A batch is known by this many of its ids, of which most must be in their places again.
const SAMPLES: usize = 16;
const SAMPLES_TO_MATCH: usize = 11;
/// A batch that has come back this often is likely to keep coming.
const REPEATS_TO_PLAN: u32 = 2;
/// A plan that has not been used for this many steps is dropped.
const STEPS_TO_KEEP: u32 = 32;

#[derive(Default)]
pub(super) struct Plan {
    /// By position in the batch, the object whose lane takes its centre from there, or none.
    pub ids: Vec<Id>,
    samples: [Id; SAMPLES],
    /// How far apart they lay, or 0 if there are none.
    sample_stride: usize,
    repeats: u32,
    last_step: u32,
    /// Counts batches, so that the one that was seen longest ago makes way.
    last_turn: u64,
}

impl Plan {
    fn matches(&self, ids: Strided<Id>) -> bool {
        let is_in_place = |&(i, &id): &(usize, &Id)| {
            i * self.sample_stride < ids.len() && ids.get(i * self.sample_stride) == id
        };
        self.sample_stride > 0
            && self.samples.iter().enumerate().filter(is_in_place).count() >= SAMPLES_TO_MATCH
    }

    pub fn is_in_use(&self) -> bool {
        self.repeats >= REPEATS_TO_PLAN
    }

    pub fn has_lapsed(&self, step: u32) -> bool {
        self.is_in_use() && step.wrapping_sub(self.last_step) > STEPS_TO_KEEP
    }
}

#[derive(Default)]
pub(super) struct Plans {
    pub plans: [Plan; PLANS],
    turn: u64,
    /// The positions of a batch whose centres have left their voxels' loose bounds.
    pub escapes: Vec<u32>,
    /// Those that its plan has no lane for.
    pub misses: Vec<u32>,
}

impl Plans {
    /// The number of the plan to move a batch by, if it is one that keeps coming.
    pub fn find(&self, ids: Strided<Id>) -> Option<usize> {
        self.matching(ids).filter(|&number| self.plans[number].is_in_use())
    }

    fn matching(&self, ids: Strided<Id>) -> Option<usize> {
        self.plans.iter().position(|plan| ids.len() >= SMALLEST_BATCH && plan.matches(ids))
    }

    /// Notes that a batch was moved.
    pub fn remember(&mut self, ids: Strided<Id>, step: u32) {
        if ids.len() < SMALLEST_BATCH {
            return;
        }
        let known = self.matching(ids);
        let oldest = || {
            (0..PLANS)
                .filter(|&number| !self.plans[number].is_in_use())
                .min_by_key(|&number| self.plans[number].last_turn)
        };
        if let Some(number) = known.or_else(oldest) {
            let plan = &mut self.plans[number];
            self.turn += 1;
            plan.sample_stride = ids.len() / SAMPLES;
            plan.samples = core::array::from_fn(|i| ids.get(i * plan.sample_stride));
            plan.repeats = if known.is_some() { REPEATS_TO_PLAN.min(plan.repeats + 1) } else { 0 };
            (plan.last_step, plan.last_turn) = (step, self.turn);
        }
    }

    pub fn column(number: usize) -> BitColumn {
        FIRST_OWN_COLUMN + number
    }
}

impl HeapSize for Plans {
    fn heap_size(&self) -> usize {
        self.plans.iter().map(|plan| plan.ids.heap_size()).sum::<usize>()
            + self.escapes.heap_size()
            + self.misses.heap_size()
    }
}
