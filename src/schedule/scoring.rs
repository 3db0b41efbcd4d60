//! Shares the scoring of a queue among workers under the scoring budget, and holds what it keeps.

use alloc::vec::Vec;

use super::members::Members;
use super::one_camera::Kept;
use super::priority::{Job, Out, Scoring};
use super::row::Row;
use super::sieve::SPARE_ROOM;
use super::sleep::WakeTimes;
use crate::base::clock::Deadline;
use crate::base::jobs::{Disjoint, Jobs};
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::index::{FANOUT, VOXEL_LANES};

/// A worker takes up to this many voxels at a time, and the clock is read between such shares. They take tens of
/// microseconds, so under a budget of less than `SHORT_BUDGET` seconds a share is one bucket's worth.
const VOXELS_A_SHARE: usize = 4 * FANOUT;
const SHORT_BUDGET: f32 = 5e-4;
/// When workers share the scoring, each takes this many shares between readings of the clock.
const SHARES_A_READING: usize = 8;

type Octets = [[u32; 8]];

struct Share {
    scoring: Scoring,
    buckets: core::ops::Range<usize>,
    /// Its part of the columns, less the spare room, and how much of that it filled.
    start: usize,
    room: usize,
    len: usize,
    /// How many objects it has, once it has run.
    objects: usize,
}

impl Share {
    #[inline(always)]
    fn octets(&self) -> core::ops::Range<usize> {
        self.start..self.start + self.len.next_multiple_of(8)
    }

    #[inline(always)]
    fn octets_of<'a>(&self, column: &'a [u32]) -> &'a Octets {
        column[self.octets()].as_chunks().0
    }
}

#[derive(Default)]
pub(super) struct Scored {
    shares: Vec<Share>,
    /// As in `Kept`.
    columns: [Vec<u32>; 5],
    /// By voxel. Empty until a queue is long.
    wake_times: Vec<WakeTimes>,
}

impl Scored {
    pub fn len(&self) -> usize {
        self.shares.iter().map(|share| share.len).sum()
    }

    /// How many runs the kept objects lie in.
    #[inline(always)]
    pub fn runs(&self) -> usize {
        self.shares.len()
    }

    /// A run's length, its part of the columns, and as much of the spare one. The last octet is filled up with copies of
    /// an urgency, and with any other values.
    #[inline(always)]
    pub fn run(&mut self, run: usize) -> (usize, [&Octets; 4], &mut Octets) {
        let ([columns @ .., spare], share) = (&mut self.columns, &self.shares[run]);
        (
            share.len,
            columns.each_ref().map(|column| share.octets_of(column)),
            spare[share.octets()].as_chunks_mut().0,
        )
    }

    /// Those of each run.
    #[inline(always)]
    pub fn urgencies(&self) -> impl Iterator<Item = &Octets> {
        self.shares.iter().map(|share| share.octets_of(&self.columns[0]))
    }

    /// Returns how many objects got a coarse priority.
    pub fn score(
        &mut self,
        job: &Job,
        members: &Members,
        jobs: &Jobs,
        deadline: &Deadline,
        (rotation, rows): (&mut usize, &mut Vec<Row>),
    ) -> Allocation<usize> {
        let buckets_of = |scoring: Scoring| match scoring {
            Scoring::Full | Scoring::Coarse => &members.visible.buckets[..],
            Scoring::EveryStep => &members.every_step.buckets,
            Scoring::Hidden => &members.hidden.buckets,
        };
        self.shares.clear();
        let (mut start, most_voxels) =
            (0, if deadline.budget() < SHORT_BUDGET { FANOUT } else { VOXELS_A_SHARE });
        for scoring in [Scoring::Full, Scoring::EveryStep, Scoring::Hidden] {
            for (first, entry) in buckets_of(scoring).iter().enumerate() {
                let room = entry.children.count_ones() as usize * VOXEL_LANES;
                match self.shares.last_mut() {
                    Some(last) if first > 0 && last.room + room <= most_voxels * VOXEL_LANES => {
                        (last.buckets.end, last.room) = (first + 1, last.room + room);
                    }
                    _ => {
                        let buckets = first..first + 1;
                        self.shares.try_push(Share { scoring, buckets, start, room, len: 0, objects: 0 })?;
                        start += SPARE_ROOM;
                    }
                }
                start += room;
            }
        }
        for column in &mut self.columns {
            column.try_headroom(start)?;
            column.try_extend_to(start, || 0)?;
        }
        let makes_rows = job.makes_rows();
        if makes_rows {
            rows.try_headroom(start)?;
            rows.try_extend_to(start, Row::default)?;
        }
        let rows = Disjoint::new(rows);
        if job.alarm.is_some() {
            self.wake_times.try_extend_to(job.index.voxels.capacity(), || WakeTimes::AWAKE)?;
        }

        let (columns, wake_times) = (
            self.columns.each_mut().map(|column| Disjoint::new(column)),
            Disjoint::new(&mut self.wake_times),
        );
        let all_urgencies = &columns[0];
        let work = |share: &mut Share| {
            // SAFETY: each share starts where the spare room of the one before ends, and runs once.
            let columns = columns
                .each_ref()
                .map(|column| unsafe { column.range(share.start, share.room + SPARE_ROOM) });
            let rows = match makes_rows {
                // SAFETY: likewise.
                true => unsafe { rows.range(share.start, share.room + SPARE_ROOM) },
                false => &mut [],
            };
            let out = Out { kept: Kept { columns, rows, first_row: share.start }, wake_times: &wake_times };
            let buckets = &buckets_of(share.scoring)[share.buckets.clone()];
            // SAFETY: the lists of the visible hold each voxel once, and shares are disjoint parts of them.
            (share.len, share.objects) = unsafe { job.run(share.scoring, buckets, out) };
            // SAFETY: as for the columns, which are no longer borrowed.
            let urgencies = unsafe { all_urgencies.range(share.start, share.len + 8) };
            let first = urgencies[0];
            urgencies[share.len..].fill(first);
        };
        let workers = jobs.workers_for(|| 2 * members.visible.objects + members.hidden.objects / 4);
        let wave = match (deadline.is_limited(), workers) {
            (false, _) => usize::MAX,
            (true, 1) => 1,
            (true, _) => SHARES_A_READING * workers,
        };
        let visible = self.shares.partition_point(|share| share.scoring == Scoring::Full);
        let (shares, other_shares) = self.shares.split_at_mut(visible);
        let first = if deadline.is_limited() { *rotation % shares.len().max(1) } else { 0 };
        let (earlier, later) = shares.split_at_mut(first);
        let (mut scored, mut coarse) = (0, 0);
        for shares in later.chunks_mut(wave).chain(earlier.chunks_mut(wave)) {
            let has_ended = coarse > 0 || scored > 0 && deadline.has_passed();
            shares.iter_mut().filter(|_| has_ended).for_each(|share| share.scoring = Scoring::Coarse);
            jobs.for_each(workers, shares, work);
            match has_ended {
                true => coarse += shares.iter().map(|share| share.objects).sum::<usize>(),
                false => scored += shares.len(),
            }
        }
        jobs.for_each(workers, other_shares, work);
        *rotation = first + scored;
        Ok(coarse)
    }
}

impl HeapSize for Scored {
    fn heap_size(&self) -> usize {
        self.shares.heap_size()
            + self.wake_times.heap_size()
            + self.columns.iter().map(Vec::heap_size).sum::<usize>()
    }
}
