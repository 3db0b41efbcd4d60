//! What the scheduler keeps for each object. The index carries it, as a payload and two bit columns.

use core::hint::select_unpredictable;
use core::ops::Deref;

use crate::base::bits;
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{
    BitColumn, BlocksMut, FIRST_OWN_COLUMN, Index, LaneIn, LaneMut, Location, OctetLanes, Page, Payload,
    Place,
};
use crate::visibility::FIRST_FREE_COLUMN;

/// The objects that are in their layer's queue as visible or always active.
pub(super) const QUEUED: BitColumn = FIRST_FREE_COLUMN;
/// Those that are in it at the hidden rate. It is only opened once some layer has one.
pub(super) const QUEUED_HIDDEN: BitColumn = QUEUED + 1;
const _: () = assert!(QUEUED_HIDDEN < FIRST_OWN_COLUMN);

/// Waits are counted in ticks up to this many, which is more than any period: 68 minutes. Objects that have
/// waited longer are told apart by the times of their last updates.
pub(super) const LONGEST_WAIT: u32 = GameTime::MOST_TICKS_A_STEP - 1;

/// The time that an object has spent in the queue since its last update, above two flags.
///
/// While the object is in either column the wait *runs*, and this is the stamp at which it would have begun.
/// Otherwise it is *paused*, and this is its length in ticks.
#[derive(Clone, Copy)]
pub(super) struct Wait(pub u32);

impl Wait {
    /// It has come into view, and has had no update since. It is scored as having waited at least the worst
    /// period.
    pub const ENTERED: u32 = 1;
    /// With `ENTERED`: it came with no wait, so it is scored as having waited the worst period longer.
    const HEAD_START: u32 = 2;
    /// Paused, with no wait. The word holds the stamp of the step that added or updated the object, which
    /// must not queue it again.
    const FRESH: u32 = Self::HEAD_START;
    const FLAGS: u32 = 3;

    #[inline(always)]
    pub fn starting(time: GameTime) -> Self {
        Self(time.stamp)
    }

    #[inline(always)]
    pub fn has_entered(self) -> bool {
        self.0 & Self::ENTERED != 0
    }

    /// The length of a running wait.
    #[inline(always)]
    pub fn ticks(self, time: GameTime) -> u32 {
        time.ticks_since(self.0)
    }

    /// Whether a running wait ended with an update in this step.
    #[inline(always)]
    pub fn is_spent(self, time: GameTime) -> bool {
        self.0 == time.stamp
    }

    #[inline(always)]
    pub fn paused(self, time: GameTime) -> Self {
        match self.is_spent(time) {
            true => Self(time.stamp | Self::FRESH),
            false => Self(self.ticks(time).min(LONGEST_WAIT) << GameTime::SPARE_BITS | self.0 & Self::FLAGS),
        }
    }

    /// A paused wait, running again as the object comes into view. `None` if it must sit this step out.
    #[inline(always)]
    pub fn resumed_in_view(self, time: GameTime) -> Option<Self> {
        let is_fresh = self.0 & Self::FLAGS == Self::FRESH;
        let resumed =
            select_unpredictable(is_fresh, Self(time.stamp | Self::FLAGS), self.resumed(time).entered());
        (self.0 != time.stamp | Self::FRESH).then_some(resumed)
    }

    /// Likewise, out of view. A new object's wait counts from when it was added, up to `most_ticks`.
    #[inline]
    pub fn resumed_hidden(self, time: GameTime, most_ticks: u32) -> Option<Self> {
        match (self.0 & Self::FLAGS, self.ticks(time)) {
            (Self::FRESH, 0) => None,
            (Self::FRESH, ticks) => Some(Self(time.stamp_before(ticks.min(most_ticks)))),
            _ => Some(self.resumed(time)),
        }
    }

    #[inline(always)]
    fn resumed(self, time: GameTime) -> Self {
        Self(time.stamp_before(self.0 >> GameTime::SPARE_BITS) | self.0 & Self::FLAGS)
    }

    #[inline(always)]
    pub fn entered(self) -> Self {
        Self(self.0 | Self::ENTERED)
    }

    /// For eight running waits, their lengths, and the lengths that they are scored by.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn lengths<S: Simd>(waits: u32x8<S>, time: GameTime, worst_period: i32) -> [i32x8<S>; 2] {
        let (ticks, flags) = (time.ticks_since_each(waits), waits.bitcast::<i32x8<S>>());
        let [head_start, least] = match has_permute(waits.simd) {
            true => [
                look_up_of_four(waits.simd, [0, 0, worst_period, worst_period], waits),
                look_up_of_four(waits.simd, [0, worst_period, 0, worst_period], waits),
            ],
            false => [flags << 30 >> 31 & worst_period, flags << 31 >> 31 & worst_period],
        };
        [ticks, (ticks + head_start).max(least)]
    }

    /// Eight of `paused`.
    #[inline(always)]
    fn each_paused<S: Simd>(waits: u32x8<S>, time: GameTime) -> u32x8<S> {
        let ticks = time.ticks_since_each(waits).bitcast::<u32x8<S>>().min(LONGEST_WAIT);
        waits
            .simd_eq(time.stamp)
            .select(waits | Self::FRESH, ticks << GameTime::SPARE_BITS | waits & Self::FLAGS)
    }

    /// Eight of `resumed_in_view`, for those that need not sit this step out.
    #[inline(always)]
    fn each_resumed_in_view<S: Simd>(waits: u32x8<S>, time: GameTime) -> u32x8<S> {
        let (flags, now) = (waits & Self::FLAGS, u32x8::splat(waits.simd, time.stamp));
        (now - (flags.simd_eq(Self::FRESH).select(flags, waits) ^ flags)) | flags | Self::ENTERED
    }
}

/// The state of an object that is being added.
pub(crate) fn new_payload(time: GameTime) -> Payload {
    Payload { hot: Wait::starting(time).paused(time).0, cold: (-time.seconds).to_bits() }
}

/// An object's payload, as the scheduler means it.
impl<P: Deref<Target = Page>> LaneIn<P> {
    #[inline(always)]
    pub(super) fn wait(&self) -> Wait {
        Wait(self.hot_payload())
    }

    /// The game time at which it was last handed out, or the negative of that at which it was added.
    #[inline(always)]
    pub(super) fn updated_at(&self) -> f64 {
        f64::from_bits(self.record().cold_payload)
    }
}

impl LaneMut<'_> {
    #[inline(always)]
    pub(super) fn set_wait(&mut self, wait: Wait) {
        self.set_hot_payload(wait.0);
    }

    #[inline(always)]
    pub(super) fn set_updated_at(&mut self, seconds: f64) {
        self.record_mut().cold_payload = seconds.to_bits();
    }
}

/// Seconds since an object was last handed out, or added.
pub(crate) fn elapsed(index: &Index, at: Location, time: GameTime) -> f64 {
    time.seconds - index.lane(at).updated_at().abs()
}

/// Makes an object's next `dt` count from now, as if it had just been added.
pub(crate) fn restart_time(index: &mut Index, at: Location, time: GameTime) {
    index.lane_mut(at).set_updated_at(-time.seconds);
}

/// The column that an object is in, if its wait is running.
pub(super) fn column_of(index: &Index, at: Location) -> Option<BitColumn> {
    let columns = &index.bit_columns;
    [QUEUED, QUEUED_HIDDEN].into_iter().find(|&column| columns.is_open(column) && columns.is_set(column, at))
}

/// For an index that was loaded. `queued` are the layers that are said to have objects in their queues.
pub(super) fn is_sound(index: &Index, queued: u32) -> bool {
    let columns = &index.bit_columns;
    let is_in = |column, at| columns.is_open(column) && columns.is_set(column, at);
    columns.opened() >> (QUEUED_HIDDEN + 1) == 0
        && (queued == 0 && !columns.is_open(QUEUED_HIDDEN) || columns.is_open(QUEUED))
        && index.ids(u32::MAX).map(|id| index.location(id)).all(|at| {
            index.lane(at).updated_at().is_finite() && !(is_in(QUEUED, at) && is_in(QUEUED_HIDDEN, at))
        })
}

/// Changes the waits of some of a voxel's lanes, and returns those for which `change` gave none.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn change_waits(
    index: &mut Index,
    voxel: usize,
    lanes: u64,
    change: impl Fn(Wait) -> Option<Wait>,
) -> u64 {
    // Copies, which the stores cannot make it read again.
    let (entry, mut blocks, mut refused) = (index.voxels[voxel], index.blocks.as_mut(), 0);
    for lane in bits::ones(lanes) {
        let mut object = blocks.lane(Place::new(entry.block_of(lane), lane));
        match change(object.wait()) {
            Some(wait) => object.set_wait(wait),
            None => refused |= 1 << lane,
        }
    }
    refused
}

/// As `change_waits`, for paused waits that `resume` starts again unless they must sit this step out.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn resume_waits(
    index: &mut Index,
    voxel: usize,
    lanes: u64,
    time: GameTime,
    resume: impl Fn(Wait) -> Option<Wait>,
) -> u64 {
    let mut refused = change_waits(index, voxel, lanes, &resume);
    for lane in bits::ones(refused) {
        // Nothing keeps a fresh wait's stamp from coming round again, hours later.
        let mut object = index.lane_mut(index.at(voxel, lane));
        if object.updated_at().abs() < time.seconds
            && let Some(wait) = resume(Wait(time.stamp_before(LONGEST_WAIT) | Wait::FRESH))
        {
            object.set_wait(wait);
            refused ^= 1 << lane;
        }
    }
    refused
}

/// Pauses the waits of some octets' lanes, or resumes those that are `wanted`. Returns whether it left any as it was, since
/// it may have to sit this step out.
#[inline(always)]
pub(super) fn flip_waits<S: Simd>(
    simd: S,
    mut blocks: BlocksMut,
    [octets, wanted]: [&[u32]; 2],
    time: GameTime,
) -> bool {
    let mut any_left = mask32x8::splat(simd, false);
    for (&octet, &wanted) in octets.iter().zip(wanted) {
        let stored = blocks.hot_payloads(OctetLanes(octet));
        let (waits, is_wanted) =
            (u32x8::load_array(simd, *stored), mask32x8::from_bitmask(simd, wanted.into()));
        let (flips, is_new) = (
            mask32x8::from_bitmask(simd, OctetLanes(octet).lanes().into()),
            waits.simd_eq(time.stamp | Wait::FRESH),
        );
        let flipped =
            is_wanted.select(Wait::each_resumed_in_view(waits, time), Wait::each_paused(waits, time));
        let is_left = flips & is_wanted & is_new;
        (*stored, any_left) = ((flips ^ is_left).select(flipped, waits).to_array(), any_left | is_left);
    }
    any_left.any_true()
}

/// Those of a voxel's lanes whose waits say that they may have to sit this step out.
#[cold]
pub(super) fn new_among(index: &Index, voxel: usize, lanes: u64, time: GameTime) -> u64 {
    let is_new = |&lane: &usize| index.lane(index.at(voxel, lane)).wait().0 == time.stamp | Wait::FRESH;
    bits::ones(lanes).filter(is_new).fold(0, |all, lane| all | 1 << lane)
}

/// Cuts every running wait down to `LONGEST_WAIT`. Done once in each such stretch of time, it keeps them
/// from wrapping.
pub(super) fn shorten_long_waits(index: &mut Index, time: GameTime) {
    for column in [QUEUED, QUEUED_HIDDEN] {
        let count = if index.bit_columns.is_open(column) { index.voxels.len() } else { 0 };
        for voxel in 0..count {
            let lanes = index.bit_columns.lanes(column)[voxel];
            change_waits(index, voxel, lanes, |wait| {
                (wait.ticks(time) > LONGEST_WAIT).then(|| wait.paused(time).resumed(time))
            });
        }
    }
}
