//! Game time, both exact and as wrapping ticks that fit in a word.

use super::archive::{Archive, Transfer};
use super::simd::*;

#[derive(Clone, Copy, Default)]
pub(crate) struct GameTime {
    pub seconds: f64,
    /// The latest step's length.
    pub dt: f32,
    /// Wrapping ticks, above `SPARE_BITS` zeros. They span four and a half hours. Every step adds at least
    /// one, so whatever has this stamp was stamped in this step.
    pub stamp: u32,
    /// The part of a tick that has passed and is not in `stamp`.
    remainder: f64,
}

impl GameTime {
    pub const TICKS_PER_SECOND: f32 = 65536.0;

    /// The lowest bits of a stamp, which are its holder's to use.
    pub const SPARE_BITS: u32 = 2;
    const SPARE: u32 = (1 << Self::SPARE_BITS) - 1;
    /// A quarter of the stamps' range, so that one step cannot wrap a recent stamp.
    pub const MOST_TICKS_A_STEP: u32 = 1 << 28;

    pub fn after(self, dt: f64) -> Self {
        let ticks = self.remainder + dt * f64::from(Self::TICKS_PER_SECOND);
        let whole = (ticks as u32).min(Self::MOST_TICKS_A_STEP);
        Self {
            seconds: self.seconds + dt,
            dt: dt as f32,
            stamp: self.stamp.wrapping_add(whole.max(1) << Self::SPARE_BITS),
            remainder: if whole < Self::MOST_TICKS_A_STEP { ticks - f64::from(whole) } else { 0.0 },
        }
    }

    pub fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        archive.fields([&mut self.seconds, &mut self.remainder])?;
        archive.value(&mut self.stamp)?;
        let is_valid = || {
            (0.0..1e60).contains(&self.seconds)
                && (0.0..1.0).contains(&self.remainder)
                && self.stamp & Self::SPARE == 0
        };
        archive.require(is_valid, "the game time is out of range")
    }

    /// Rounded down.
    #[inline(always)]
    pub fn ticks(seconds: f32) -> u32 {
        (seconds * Self::TICKS_PER_SECOND) as u32
    }

    /// Which stretch of `MOST_TICKS_A_STEP` the stamp is in, from 0 to 3.
    pub fn quarter(&self) -> u32 {
        self.stamp >> 30
    }

    #[inline(always)]
    pub fn stamp_before(&self, ticks: u32) -> u32 {
        self.stamp.wrapping_sub(ticks << Self::SPARE_BITS)
    }

    #[inline(always)]
    pub fn ticks_since(&self, stamp: u32) -> u32 {
        (self.stamp | Self::SPARE).wrapping_sub(stamp) >> Self::SPARE_BITS
    }

    #[inline(always)]
    pub fn ticks_since_each<S: Simd>(&self, stamps: u32x8<S>) -> i32x8<S> {
        ((u32x8::splat(stamps.simd, self.stamp | Self::SPARE) - stamps) >> Self::SPARE_BITS).bitcast()
    }
}
