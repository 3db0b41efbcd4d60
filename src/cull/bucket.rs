//! Resolves one bucket for one view. It allocates nothing and shares nothing, so any thread can run it.

use alloc::vec::Vec;

use super::coherence::{Proof, Watch};
use super::leaf::{Lanes, Scene, Sighting, list_lanes};
use super::verdicts::Verdicts;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::index::{FANOUT, Index, Node, VOXEL_LANES};

/// Room to watch this many objects a voxel. A proof that would need more gets narrower margins.
const WATCHED_A_VOXEL: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    /// The proof holds, so only the watched objects are tested.
    Watch,
    Search,
    /// The budget has ended, so every voxel that touches the view counts as visible.
    Fallback,
}

pub(crate) struct Bucket {
    pub node: u32,
    /// The limits that the bucket's parent has not cleared for it.
    pub open: u64,
    pub task: Task,
    pub sighting: Sighting,
    /// The voxels that a fallback left unresolved.
    pub unresolved: u32,
    pub(super) proof: Proof,
    boldness: f32,
    watch: Watch,
}

impl Default for Bucket {
    fn default() -> Self {
        Self {
            node: 0,
            open: 0,
            task: Task::Search,
            sighting: Sighting { lanes: [0; FANOUT], changed: 0, ids: Vec::new(), proven: 0, len: 0 },
            unresolved: 0,
            proof: Proof::default(),
            boldness: 1.0,
            watch: Watch::default(),
        }
    }
}

impl Bucket {
    /// Makes room for a bucket of this many voxels.
    #[inline(always)]
    pub fn reserve(&mut self, voxels: usize) -> Allocation {
        if voxels * VOXEL_LANES < self.sighting.ids.len() { Ok(()) } else { self.grow(voxels) }
    }

    #[cold]
    fn grow(&mut self, voxels: usize) -> Allocation {
        let voxels = voxels.next_power_of_two().max(8);
        self.watch.reserve(voxels.max(16) * WATCHED_A_VOXEL)?;
        self.sighting.ids.try_extend_to(voxels * VOXEL_LANES + 8, || 0)
    }

    /// Asks for the start of what `resolve` reads, after a game's other work has emptied the caches.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.sighting.ids.as_ptr());
        prefetch(self.sighting.ids.as_ptr().wrapping_add(self.sighting.proven));
        self.watch.prefetch();
    }

    pub fn reset(&mut self) {
        self.proof.reset();
        self.boldness = 1.0;
    }

    pub(super) fn resolve(&mut self, scene: &Scene) {
        let node = &scene.index.nodes[self.node as usize];
        self.sighting.changed = 0;
        if self.task != Task::Watch {
            vectorized!(scene.index.vectors, simd => self.search(simd, scene, node));
        }
        if !self.watch.is_empty() {
            vectorized!(scene.index.vectors, simd => self.watch.test(simd, scene, node, &mut self.sighting));
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, scene: &Scene, node: &Node) {
        let boldness = if scene.uses_proofs && self.task == Task::Search { self.boldness } else { 0.0 };
        let mut proves = self.proof.restart(self.node, node, scene.limits, self.open, boldness);
        let mut lanes = Lanes { sure: [0; FANOUT], maybe: [0; FANOUT], near: [0; FANOUT] };
        let mut verdicts = Verdicts::default();
        loop {
            verdicts.judge(simd, node, scene.limits, &self.proof.margins);
            let crossing = bits::ones(self.open).fold(0, |all, limit| all | verdicts.crossing[limit]);
            lanes.keep_all(scene.index, node, verdicts.touching);
            // A search that is repeated every step finds a small world's blocks in the cache.
            if proves || scene.index.outgrows_caches() {
                prefetch_voxels(scene.index, node, verdicts.touching, crossing);
            }
            if self.task == Task::Fallback {
                self.unresolved = (crossing & verdicts.touching).count_ones();
                break;
            }
            lanes.measure(simd, scene, node, &verdicts, &self.proof.margins);
            if !proves || self.watch.fill(scene, node, &lanes, crossing & verdicts.touching) {
                self.boldness = crate::base::math::min(self.boldness * 1.1, 1.0);
                break;
            }
            self.proof.abandon();
            (proves, self.boldness) = (false, self.boldness * 0.5);
        }

        if !proves {
            self.watch.clear();
        }
        self.sighting.lanes = [0; FANOUT];
        let (ids, mut len) = (&mut self.sighting.ids[..], 0);
        for child in bits::ones(verdicts.touching) {
            let mut visible = lanes.sure[child] & lanes.maybe[child];
            for lane in bits::ones(if proves { 0 } else { lanes.unsure(child) }) {
                visible |= u64::from(scene.keeps(node, child, lane, lanes.near[child])) << lane;
            }
            if visible != 0 {
                self.sighting.lanes[child] = visible;
                len = list_lanes(simd, scene.index, node.child(child) as usize, visible, ids, len);
            }
        }
        (self.sighting.proven, self.sighting.len, self.sighting.changed) = (len, len, node.all());
    }
}

/// Asks for the ids of some of a bucket's voxels, and for the spheres of those that are `crossing`.
#[inline(never)]
fn prefetch_voxels(index: &Index, node: &Node, children: u64, crossing: u64) {
    let blocks = index.blocks.as_ref();
    for child in bits::ones(children) {
        for block in index.voxels[node.child(child) as usize].blocks {
            prefetch(&blocks.at(block).ids);
            if bits::has(crossing, child) {
                blocks.at(block).prefetch_spheres();
            }
        }
    }
}

impl HeapSize for Bucket {
    fn heap_size(&self) -> usize {
        self.sighting.ids.heap_size() + self.watch.heap_size()
    }
}
