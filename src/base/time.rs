//! Game time, both exact and as wrapping ticks that fit in a word.

use super::simd::*;

#[derive(Clone, Copy, Default)]
pub(crate) struct GameTime {
    pub seconds: f64,
    /// The latest step's length.
    pub dt: f32,
    /// Wrapping ticks in the upper 31 bits, which span nine hours; the lowest bit is 0. Every step adds
    /// at least one, so a lane with this stamp was stamped in this step.
    pub stamp: u32,
    /// The part of a tick that has passed and is not in `stamp`.
    remainder: f64,
}

impl GameTime {
    pub const TICKS_PER_SECOND: f32 = 65536.0;

    /// Longer than any period, and short enough that a wait does not wrap at once.
    const MOST_TICKS_A_STEP: u32 = 1 << 28;

    pub fn after(self, dt: f64) -> Self {
        let ticks = self.remainder + dt * f64::from(Self::TICKS_PER_SECOND);
        let whole = (ticks as u32).min(Self::MOST_TICKS_A_STEP);
        Self {
            seconds: self.seconds + dt,
            dt: dt as f32,
            stamp: self.stamp.wrapping_add(whole.max(1) << 1),
            remainder: if whole < Self::MOST_TICKS_A_STEP { ticks - f64::from(whole) } else { 0.0 },
        }
    }

    #[inline(always)]
    pub fn ticks_since(&self, stamp: u32) -> u32 {
        (self.stamp | 1).wrapping_sub(stamp) >> 1
    }

    /// `ticks_since` for eight stamps.
    #[inline(always)]
    pub fn waits<S: Simd>(&self, stamps: u32x8<S>) -> i32x8<S> {
        ((u32x8::splat(stamps.simd, self.stamp | 1) - stamps) >> 1).bitcast()
    }
}
