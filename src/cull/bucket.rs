//! Resolves one bucket for one view. It allocates nothing and shares nothing, so any thread can run it.

use alloc::vec::Vec;

use super::coherence::{BoundarySet, Proof, SizeProofs};
use super::cull_tests::SWEPT_TESTS;
use super::leaf::{Lanes, LeafResult, Scene, list_lanes};
use super::sweep::Sweep;
use super::verdicts::Verdicts;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::index::{BitColumn, FANOUT, Index, Node, VOXEL_LANES};

/// Room in the boundary set, for each voxel. A proof that would need more gets narrower margins.
const BOUNDARY_OBJECTS_A_VOXEL: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    /// The proof holds, so only the boundary set is tested.
    Boundary,
    Search,
    /// The budget has ended, so every voxel that touches the view counts as visible.
    Fallback,
}

/// In this order, so that the `COMMON_BYTES` come first.
#[repr(C)]
pub(crate) struct Bucket {
    pub node: u32,
    /// The cull tests that the bucket's parent has not cleared for it.
    pub open: u64,
    pub task: Task,
    pub result: LeafResult,
    /// The voxels that a fallback left unresolved.
    pub unresolved: u32,
    /// Where the view's list has its ids, if it is to keep them there.
    pub listed_at: Option<usize>,
    pub(super) proof: Proof,
    /// The children that the latest search could not rule out.
    touching: u64,
    /// From 0 to 1. It halves when the boundary set overflows, and creeps back while it fits.
    margin_scale: f32,
    boundary: BoundarySet,
    size_proofs: SizeProofs,
}

impl Default for Bucket {
    fn default() -> Self {
        Self {
            node: 0,
            open: 0,
            task: Task::Search,
            result: LeafResult { lanes: [0; FANOUT], changed: 0, ids: Vec::new(), proven: 0, len: 0 },
            unresolved: 0,
            listed_at: None,
            proof: Proof::default(),
            touching: 0,
            margin_scale: 1.0,
            boundary: BoundarySet::default(),
            size_proofs: SizeProofs::default(),
        }
    }
}

impl Bucket {
    /// How much of it is worth prefetching in any view. Few have a least size.
    pub const COMMON_BYTES: usize = core::mem::offset_of!(Self, size_proofs);

    /// Makes room for a bucket of this many voxels.
    #[inline(always)]
    pub fn reserve(&mut self, voxels: usize) -> Allocation {
        if voxels * VOXEL_LANES < self.result.ids.len() { Ok(()) } else { self.grow(voxels) }
    }

    #[cold]
    fn grow(&mut self, voxels: usize) -> Allocation {
        // A bucket of some size swells and shrinks as objects move, which must not allocate.
        let voxels = if voxels > FANOUT / 4 { FANOUT } else { voxels.next_power_of_two().max(8) };
        self.boundary.reserve(voxels.max(16) * BOUNDARY_OBJECTS_A_VOXEL)?;
        self.result.ids.try_extend_to(voxels * VOXEL_LANES + 16, || 0)
    }

    /// Prefetches the start of what `resolve` reads, since a game's other work will have emptied the caches.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.result.ids.as_ptr());
        prefetch(self.result.ids.as_ptr().wrapping_add(self.result.proven));
        self.boundary.prefetch();
    }

    /// The children whose lanes may differ from those in a view's bit column.
    #[inline(always)]
    pub fn changed(&self, index: &Index, column: BitColumn) -> u64 {
        self.result.changed
            & if index.bit_columns.lists(column, self.node) { u64::MAX } else { self.touching }
    }

    pub fn reset(&mut self) {
        self.proof.reset();
        self.size_proofs.reset();
        self.margin_scale = 1.0;
    }

    /// Whether no occluder or zone is near, so that a search is quick.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.open & !SWEPT_TESTS == 0
    }

    /// Its result is complete once the sweep has finished, and `hide_behind_depth_buffer` has run.
    pub(super) fn resolve<'a>(&'a mut self, scene: &'a Scene, sweep: &mut Sweep<'a>) {
        let node = &scene.index.nodes[self.node as usize];
        self.result.changed = 0;
        if self.task != Task::Boundary {
            let may_prove = scene.uses_proofs && scene.depth_buffer.is_none() && self.task == Task::Search;
            let margin_scale = if may_prove { self.margin_scale } else { 0.0 };
            let is_unchanged = self.proof.has_seen(node);
            let proves = self.proof.restart(self.node, node, scene.tests, self.open, margin_scale);
            // An edit can carry an object's visibility bit to any voxel.
            let before = if is_unchanged { self.touching } else { node.all() };
            if !proves && self.task == Task::Search && self.is_plain() {
                self.boundary.clear();
                self.result.changed = before;
                self.touching = sweep.add(node, self.open, &mut self.result, &mut self.size_proofs);
                return;
            }
            let mut verdicts = Verdicts::default();
            vectorized!(scene.index.vectors, simd => self.search(simd, scene, node, proves, &mut verdicts));
            (self.touching, self.result.changed) = (verdicts.touching, before | verdicts.touching);
        }
        if !self.boundary.is_empty() {
            vectorized!(scene.index.vectors, simd => self.boundary.test(simd, scene, node, &mut self.result));
        }
    }

    pub(super) fn hide_behind_depth_buffer(&mut self, scene: &Scene) {
        if let Some(buffer) = scene.depth_buffer.filter(|_| self.task == Task::Search) {
            let LeafResult { lanes, ids, proven, len, .. } = &mut self.result;
            *len = (scene.stages.hide_objects)(
                buffer,
                scene.index,
                &scene.index.nodes[self.node as usize],
                lanes,
                ids,
            );
            *proven = *len;
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        node: &Node,
        mut proves: bool,
        verdicts: &mut Verdicts,
    ) {
        let mut lanes = Lanes { sure: [0; FANOUT], maybe: [0; FANOUT], near: [0; FANOUT] };
        loop {
            if !proves {
                self.proof.abandon();
            }
            scene.judge(node, &self.proof.margins, verdicts);
            let crossing = bits::ones(self.open).fold(0, |all, test| all | verdicts.crossing[test]);
            lanes.keep_all(scene.index, node, verdicts.touching);
            prefetch_voxels(scene.index, node, verdicts.touching, crossing);
            if self.task == Task::Fallback {
                let doubtful = if scene.depth_buffer.is_some() { u64::MAX } else { crossing };
                self.unresolved = (doubtful & verdicts.touching).count_ones();
                break;
            }
            lanes.measure(simd, scene, node, verdicts, &self.proof.margins);
            if !proves || self.boundary.fill(scene, node, &lanes, crossing & verdicts.touching) {
                self.margin_scale = crate::base::math::min(self.margin_scale * 1.1, 1.0);
                break;
            }
            (proves, self.margin_scale) = (false, self.margin_scale * 0.5);
        }

        if !proves {
            self.boundary.clear();
        }
        self.result.lanes = [0; FANOUT];
        let (ids, mut len) = (&mut self.result.ids[..], 0);
        for child in bits::ones(verdicts.touching) {
            let mut visible = lanes.sure[child] & lanes.maybe[child];
            for lane in bits::ones(if proves { 0 } else { lanes.unsure(child) }) {
                visible |= u64::from(scene.keeps(node, child, lane, lanes.near[child])) << lane;
            }
            if visible != 0 {
                self.result.lanes[child] = visible;
                len = list_lanes(simd, scene.index, node.child(child) as usize, visible, ids, len);
            }
        }
        (self.result.proven, self.result.len) = (len, len);
    }
}

/// Prefetches the ids of some of a bucket's voxels, and the spheres of those that are `crossing`.
#[inline(never)]
fn prefetch_voxels(index: &Index, node: &Node, children: u64, crossing: u64) {
    let blocks = index.blocks.as_ref();
    for child in bits::ones(children) {
        for block in index.voxels[node.child(child) as usize].blocks {
            prefetch(blocks.at(block).ids());
            if bits::has(crossing, child) {
                blocks.at(block).prefetch_spheres();
            }
        }
    }
}

impl HeapSize for Bucket {
    fn heap_size(&self) -> usize {
        self.result.ids.heap_size() + self.boundary.heap_size()
    }
}
