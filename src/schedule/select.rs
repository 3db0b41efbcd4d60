//! Puts scored objects in order.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::MaybeUninit;

use super::bins::sort_into_bins;
use super::priority::{HIDDEN, Job};
use super::scoring::Scored;
use super::state::LONGEST_WAIT;
use super::urgency::{SCORE, Tier};
use crate::api::Id;
use crate::base::simd::vectorized;
use crate::index::{Index, Place};

/// Up to this many objects are put in exact order.
const FEW: usize = 128;

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(super) struct Entry {
    pub urgency: u32,
    tagged_id: u32,
    /// Where the object was when it was scored.
    pub place: Place,
    /// Which of the queue's rows is its own, if it has one.
    pub row: u32,
}

impl Entry {
    #[inline(always)]
    pub fn id(self) -> Id {
        Id(self.tagged_id & !HIDDEN)
    }

    /// The bits of the id of one that is not hidden.
    #[inline(always)]
    pub fn visible_id(&self) -> u32 {
        self.tagged_id
    }

    #[inline(always)]
    pub fn is_hidden(self) -> bool {
        self.tagged_id & HIDDEN != 0
    }
}

/// Replaces the entries from `first` on with those that are at least as urgent as the job's cut-off, the most
/// urgent in front. Up to `promotions` leaders go ahead of their tier. `entries` must have room.
pub(super) fn put_in_order(
    job: &Job,
    scored: &mut Scored,
    promotions: usize,
    entries: &mut Vec<Entry>,
    first: usize,
) {
    let (index, cutoff, count) = (job.index, job.cutoff, scored.len());
    entries.truncate(first);
    if count == 0 {
        return;
    }
    let room = &mut entries.spare_capacity_mut()[..count];
    // SAFETY: an entry is four words, in the order of the columns, and any bits are valid for them.
    let room = unsafe { &mut *(core::ptr::from_mut(room) as *mut [MaybeUninit<[u32; 4]>]) };
    vectorized!(index.vectors, simd => sort_into_bins(simd, scored, room));
    // SAFETY: the sort has filled that room.
    unsafe { entries.set_len(first + count) };
    let ordered = &mut entries[first..];
    for end in (1..count).take_while(|_| count <= FEW) {
        let entry = ordered[end];
        let later = ordered[..end].iter().rev().take_while(|other| other.urgency < entry.urgency).count();
        ordered.copy_within(end - later..end, end - later + 1);
        ordered[end - later] = entry;
    }
    let above = |tier: Tier| ordered.partition_point(|entry| entry.urgency > tier.start() | SCORE);
    let [deadlines, overdue, leaders, due] =
        [Tier::Deadline, Tier::Overdue, Tier::Leader, Tier::Due].map(above);
    let promoted = promotions.min(due - leaders);
    ordered[deadlines..leaders + promoted].rotate_right(promoted);
    for entry in &mut ordered[deadlines..deadlines + promoted] {
        entry.urgency = Tier::Promoted.start() | entry.urgency & SCORE;
    }
    let late = late_leaders_first(job, &mut ordered[leaders + promoted..due]);
    ordered[overdue + promoted..leaders + promoted + late].rotate_right(late);
    sort_by_wait(index, &mut ordered[deadlines + promoted..overdue + promoted + late]);
    // Leaders were kept whatever the cut-off. The rest of them must not pass objects that it left out.
    if cutoff > Tier::Leader.start() {
        let kept = ordered.partition_point(|entry| entry.urgency >= cutoff);
        entries.truncate(first + kept);
    }
}

/// Gives the leaders that are at their deadline that tier, moves them to the front, and counts them.
fn late_leaders_first(job: &Job, leaders: &mut [Entry]) -> usize {
    let mut others = leaders.len();
    for position in (0..leaders.len()).rev() {
        let place = leaders[position].place;
        let ticks = job.index.blocks.lane(place).wait().ticks(job.time);
        if let Some(urgency) = job.rules.visible.at_deadline(ticks) {
            leaders[position].urgency = urgency;
        } else {
            others -= 1;
            leaders.swap(position, others);
        }
    }
    others
}

/// The bound on waits needs the exact order at the deadline, which bins do not give.
fn sort_by_wait(index: &Index, entries: &mut [Entry]) {
    entries.sort_unstable_by(|a, b| compare_waits(index, a, b));
}

/// Not inlined, since a sort compares in dozens of places.
#[inline(never)]
fn compare_waits(index: &Index, a: &Entry, b: &Entry) -> Ordering {
    let updated_at = |entry: &Entry| index.blocks.lane(entry.place).updated_at().abs().to_bits();
    match b.urgency.cmp(&a.urgency) {
        // Too long to count.
        Ordering::Equal if a.urgency & SCORE == LONGEST_WAIT => updated_at(a).cmp(&updated_at(b)),
        order => order,
    }
    // Builds of the standard library sort ties differently, and a replay must not.
    .then(a.tagged_id.cmp(&b.tagged_id))
}
