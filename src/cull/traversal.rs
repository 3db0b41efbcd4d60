//! Walks from a view's roots down to the buckets that touch it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::bucket::{Bucket, Task};
use super::coherence::{Cache, Proof};
use super::cull_tests::CullTests;
use super::depth::DepthBuffer;
use super::stages::Stages;
use super::verdicts::Verdicts;
use crate::api::ViewStats;
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::base::simd::prefetch;
use crate::index::Index;

/// A node above the buckets.
#[derive(Default)]
pub(super) struct Group {
    proof: Proof,
    verdicts: Verdicts,
}

/// One bucket of one view, lent by the view for the length of a step.
pub(crate) struct Visit {
    /// The view's position among the world's.
    pub view: usize,
    pub bucket: Box<Bucket>,
}

/// No budget cuts it short, since a bucket that it missed could hold a visible object.
pub(super) struct Walk<'a> {
    pub index: &'a Index,
    pub tests: &'a CullTests,
    pub stages: &'a Stages,
    pub depth_buffer: Option<&'a DepthBuffer>,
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
            self.reach(root, self.tests.for_layer(nodes[root as usize].tree.layer()))?;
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
            let holds = self.uses_proofs && bucket.proof.renew(node, self.tests, open);
            if holds {
                bucket.prefetch()
            } else {
                node.prefetch_children()
            }
            (bucket.node, bucket.open, bucket.task) =
                (id, open, if holds { Task::Boundary } else { Task::Search });
            self.count(holds, node.len());
            return self.visits.try_push(Visit { view: self.view, bucket });
        }
        let mut group = self.groups.take(id, |group| group.proof.reset())?;
        let Group { proof, verdicts } = &mut *group;
        let holds = self.uses_proofs && proof.renew(node, self.tests, open);
        if !holds {
            if !proof.restart(id, node, self.tests, open, if self.uses_proofs { 1.0 } else { 0.0 }) {
                proof.abandon();
            }
            verdicts.judge(self.index, node, self.tests, &proof.margins);
            if let Some(buffer) = self.depth_buffer {
                verdicts.touching ^= (self.stages.hidden_children)(buffer, node, verdicts.touching);
            }
        }
        self.count(holds, node.len());
        for child in bits::ones(verdicts.touching).map(|child| node.child(child)) {
            prefetch(&self.index.nodes[child as usize]);
            self.buckets.prefetch(child, Bucket::COMMON_BYTES);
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
