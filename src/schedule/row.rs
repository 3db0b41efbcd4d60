//! The fields of an update that are worked out for eight objects at once.

use core::mem::{MaybeUninit, offset_of};

use super::state::Wait;
use crate::api::{UPDATE_ENTERED, UPDATE_OVERDUE, Update};
use crate::base::simd::*;
use crate::base::time::GameTime;

/// The bits of an update's id, flags, distance and screen size.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Row([u32; 4]);

impl Row {
    #[inline(always)]
    pub fn write_to(self, update: &mut MaybeUninit<Update>) {
        const { assert!(offset_of!(Update, screen_size) == offset_of!(Update, id) + 12) };
        // SAFETY: those four fields follow each other, and take any bits.
        unsafe { update.as_mut_ptr().byte_add(offset_of!(Update, id)).cast::<[u32; 4]>().write(self.0) };
    }
}

#[derive(Clone, Copy)]
pub(super) struct RowMaker {
    pub time: GameTime,
    pub overdue_wait: u32,
}

impl RowMaker {
    #[inline(always)]
    pub fn flags(&self, wait: Wait) -> u32 {
        let is_overdue = wait.has_entered() | (wait.ticks(self.time) >= self.overdue_wait);
        (UPDATE_ENTERED * u32::from(wait.has_entered())) | (UPDATE_OVERDUE * u32::from(is_overdue))
    }

    #[inline(always)]
    pub fn make<S: Simd>(&self, ids: u32x8<S>, waits: u32x8<S>, [distance, size]: [f32x8<S>; 2]) -> [Row; 8] {
        let (none, ticks) = (u32x8::splat(waits.simd, 0), self.time.ticks_since_each(waits));
        let is_overdue = ticks.simd_gt(self.overdue_wait.min(i32::MAX as u32) as i32 - 1);
        let has_entered = (waits & Wait::ENTERED).simd_eq(Wait::ENTERED);
        let flags = has_entered
            .select(none | (UPDATE_ENTERED | UPDATE_OVERDUE), is_overdue.select(none | UPDATE_OVERDUE, none));
        rows_of(waits.simd, [ids, flags, distance.to_bits(), size.to_bits()]).map(Row)
    }
}
