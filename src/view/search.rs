//! Finds the buckets that each view touches, and shares their resolving among workers under a budget.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::View;
use super::bucket::{Bucket, Scene, Task};
use super::cache::Cache;
use super::limits::Limits;
use super::proof::{Proof, Verdicts};
use super::zones::Zone;
use crate::api::ViewStats;
use crate::base::bits;
use crate::base::clock::Deadline;
use crate::base::jobs::Jobs;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::{prefetch, vectorized};
use crate::index::{Index, VOXEL_LANES};

/// The clock is read once this many voxels have been searched: a few microseconds.
const VOXELS_A_READING: usize = 64;
/// The same for each worker, when waking them costs far more than a reading.
const VOXELS_A_SHARED_READING: usize = 2048;

/// A node above the buckets.
#[derive(Default)]
pub(super) struct Group {
    proof: Proof,
    verdicts: Verdicts,
}

/// One bucket of one view, lent by the view for the length of a step.
pub(crate) struct Visit {
    /// The view's position among the world's.
    pub(super) view: usize,
    /// Where the bucket's ids go in the view's list.
    pub(super) offset: usize,
    pub(super) bucket: Box<Bucket>,
}

#[derive(Default)]
pub(crate) struct Search {
    /// Each view's visits are side by side.
    pub visits: Vec<Visit>,
    /// The view and bucket at which the budget last ended, and the next search starts.
    resume_at: Option<(usize, u32)>,
}

/// The walk from a view's roots down to its buckets, which no budget cuts short.
pub(super) struct Walk<'a> {
    pub index: &'a Index,
    pub limits: &'a Limits,
    pub uses_proofs: bool,
    pub view: usize,
    pub groups: &'a mut Cache<Group>,
    pub buckets: &'a mut Cache<Bucket>,
    pub visits: &'a mut Vec<Visit>,
    pub stats: &'a mut ViewStats,
}

impl Walk<'_> {
    pub fn run(&mut self, layers: u32) -> Allocation {
        let (nodes, first_visit) = (&self.index.nodes, self.visits.len());
        self.groups.begin(nodes.capacity())?;
        self.buckets.begin(nodes.capacity())?;
        for root in self.index.trees.roots(layers) {
            self.reach(root, self.limits.for_layer(nodes[root as usize].tree.layer()))?;
        }
        self.groups.end(nodes.len() / 8 + 1, |_| Ok(()))?;
        let largest =
            || self.visits[first_visit..].iter().map(|visit| nodes[visit.bucket.node as usize].len()).max();
        self.buckets.end(nodes.len(), |bucket| bucket.reserve(largest().unwrap_or(0)))
    }

    fn reach(&mut self, id: u32, open: u64) -> Allocation {
        let node = &self.index.nodes[id as usize];
        if node.is_bucket() {
            let mut bucket = self.buckets.take(id, Bucket::reset)?;
            bucket.reserve(node.len())?;
            bucket.prefetch();
            let holds = self.uses_proofs && bucket.proof.renew(node, self.limits, open);
            (bucket.node, bucket.open, bucket.task) =
                (id, open, if holds { Task::Watch } else { Task::Search });
            self.count(holds, node.len());
            return self.visits.try_push(Visit { view: self.view, offset: 0, bucket });
        }
        let mut group = self.groups.take(id, |group| group.proof.reset())?;
        let Group { proof, verdicts } = &mut *group;
        let holds = self.uses_proofs && proof.renew(node, self.limits, open);
        if !holds {
            proof.restart(id, node, self.limits, open, if self.uses_proofs { 1.0 } else { 0.0 });
            vectorized!(self.index.vectors, simd => verdicts.judge(simd, node, self.limits, proof));
        }
        self.count(holds, node.len());
        for child in bits::ones(verdicts.touching).map(|child| node.child(child)) {
            prefetch(&self.index.nodes[child as usize]);
            self.buckets.prefetch(child);
        }
        for child in bits::ones(verdicts.touching) {
            self.reach(node.child(child), verdicts.open_for(child, open))?;
        }
        self.groups.give_back(id, group);
        Ok(())
    }

    fn count(&mut self, is_proven: bool, regions: usize) {
        *if is_proven { &mut self.stats.regions_proven } else { &mut self.stats.regions_tested } +=
            regions as u32;
    }
}

impl Search {
    /// Resolves every visit: exactly while the deadline allows, and by the fallback after it.
    pub fn resolve(
        &mut self,
        views: &[View],
        index: &Index,
        zones: &[Zone],
        uses_proofs: bool,
        jobs: &Jobs,
        deadline: &Deadline,
    ) {
        let resolve = |visit: &mut Visit| {
            let view = &views[visit.view];
            visit.bucket.resolve(&Scene {
                index,
                limits: &view.limits,
                zones,
                view_zones: &view.zones,
                uses_proofs,
            });
        };
        let voxels = |visit: &Visit| index.nodes[visit.bucket.node as usize].len();
        let workers = jobs.workers_for(|| self.visits.iter().map(voxels).sum::<usize>() * VOXEL_LANES / 4);
        let wave = match (deadline.is_limited(), workers) {
            (false, _) => usize::MAX,
            (true, 1) => VOXELS_A_READING,
            (true, _) => VOXELS_A_SHARED_READING * workers,
        };
        let place = |visit: &Visit| (visit.view, visit.bucket.node);
        let start =
            self.resume_at.take().and_then(|at| self.visits.iter().position(|visit| place(visit) == at));
        let (earlier, later) = self.visits.split_at_mut(start.unwrap_or(0));
        let mut searched = 0;
        for mut rest in [later, earlier] {
            while !rest.is_empty() {
                let has_ended = self.resume_at.is_some() || searched >= wave && deadline.has_passed();
                if searched >= wave {
                    searched = 0;
                }
                let mut count = 0;
                while count < rest.len() && searched < wave {
                    let visit = &mut rest[count];
                    match visit.bucket.task {
                        Task::Search if has_ended && visit.bucket.open != 0 => {
                            visit.bucket.task = Task::Fallback;
                            self.resume_at.get_or_insert(place(visit));
                        }
                        Task::Search => searched += voxels(visit),
                        _ => {}
                    }
                    count += 1;
                }
                let now;
                (now, rest) = rest.split_at_mut(count);
                jobs.for_each(workers, now, resolve);
            }
        }
    }
}

impl HeapSize for Search {
    fn heap_size(&self) -> usize {
        self.visits.heap_size()
    }
}
