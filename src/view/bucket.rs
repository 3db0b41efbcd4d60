//! Resolves one bucket for one view. It allocates nothing and shares nothing, so any thread can run it.

use alloc::vec::Vec;

use glam::{Vec3A, Vec4};

use super::kernels;
use super::kernels::{Kept, Range};
use super::limits::{ALL_PLANES, ALL_SHADOWS, DISTANCE, Limits, ZONES};
use super::proof::{Proof, Verdicts};
use super::watch::Watch;
use super::zones::{ViewZones, Zone};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::index::{Block, FANOUT, Index, Node, VOXEL_LANES};

/// Room to watch this many objects a voxel. A proof that would need more gets narrower margins.
const WATCHED_A_VOXEL: usize = 16;

pub(super) struct Scene<'a> {
    pub index: &'a Index,
    pub limits: &'a Limits,
    pub zones: &'a [Zone],
    pub view_zones: &'a ViewZones,
    pub uses_proofs: bool,
}

impl Scene<'_> {
    /// The exact test of one object.
    #[inline(never)]
    pub fn keeps(&self, bucket: &Node, child: usize, lane: usize, limits: u64) -> bool {
        let shape = self.index.shape(self.index.at(bucket.child(child) as usize, lane));
        self.limits.first_to_hide(limits, bucket.tree.layer(), &shape).is_none()
    }
}

/// What a view sees of a bucket.
pub(super) struct Sighting {
    /// By child, the visible lanes.
    pub lanes: [u64; FANOUT],
    /// The children whose lanes may differ from the last search's.
    pub changed: u64,
    /// The first `len` are visible, and the first `proven` of those by the proof.
    pub ids: Vec<u32>,
    pub proven: usize,
    pub len: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// The proof holds, so only the watched objects are tested.
    Watch,
    Search,
    /// The budget has ended, so every voxel that touches the view counts as visible.
    Fallback,
}

pub(super) struct Bucket {
    pub node: u32,
    /// The limits that the bucket's parent has not cleared for it.
    pub open: u64,
    pub task: Task,
    pub sighting: Sighting,
    /// The voxels that a fallback left unresolved.
    pub unresolved: u32,
    pub proof: Proof,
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

    pub fn resolve(&mut self, scene: &Scene) {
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
            verdicts.judge(simd, node, scene.limits, &self.proof);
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
            lanes.measure(simd, scene, node, &verdicts, &self.proof);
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

/// Writes the ids of some of a voxel's lanes at `out[len..]`, and returns the new length. A whole voxel's
/// must fit there.
#[inline(always)]
pub(super) fn list_lanes<S: Simd>(
    simd: S,
    index: &Index,
    voxel: usize,
    mut lanes: u64,
    out: &mut [u32],
    len: usize,
) -> usize {
    let (blocks, room, mut added) = (index.blocks.as_ref(), &mut out[len..len + VOXEL_LANES], 0);
    // All four blocks, so that the loop unrolls without a branch or a check on the room.
    for block in index.voxels[voxel].blocks {
        let ids = blocks.at(block).ids.as_chunks::<8>().0;
        added = append(simd, room, added, ids[0], lanes as u8);
        added = append(simd, room, added, ids[1], (lanes >> 8) as u8);
        lanes >>= 16;
    }
    len + added
}

/// By child, how far the search has got with each lane.
pub(super) struct Lanes {
    sure: [u64; FANOUT],
    maybe: [u64; FANOUT],
    /// The limits under which some lane is in doubt.
    pub near: [u64; FANOUT],
}

impl Lanes {
    #[inline(always)]
    fn keep_all(&mut self, index: &Index, node: &Node, children: u64) {
        let voxels = &index.voxels[..];
        for child in bits::ones(children) {
            let all = voxels[node.child(child) as usize].all();
            (self.sure[child], self.maybe[child], self.near[child]) = (all, all, 0);
        }
    }

    #[inline(always)]
    pub fn unsure(&self, child: usize) -> u64 {
        self.maybe[child] & !self.sure[child]
    }

    #[inline(always)]
    fn narrow(&mut self, child: usize, limit: usize, kept: Kept) {
        self.sure[child] &= kept.sure;
        self.maybe[child] &= kept.maybe;
        self.near[child] |= u64::from(self.maybe[child] & !kept.sure != 0) << limit;
    }

    /// Tests the objects of each voxel against the limits that cross it.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, scene: &Scene, node: &Node, verdicts: &Verdicts, proof: &Proof) {
        let Scene { index, limits, .. } = *scene;
        let crossing = |limit: usize| bits::ones(verdicts.crossing[limit] & verdicts.touching);
        let (voxels, blocks) = (&index.voxels[..], index.blocks.as_ref());
        let voxel = |child: usize| &voxels[node.child(child) as usize];
        let margin = |limit: usize| proof.margins[limit] + limits.rounding(limit);
        for limit in bits::ones(proof.open & ALL_PLANES) {
            let (plane, margin) = (limits.rounded_planes[limit], margin(limit));
            let weights = Block::plane_weights(simd, &plane);
            for child in crossing(limit) {
                let doubt = kernels::doubt(margin, node.magnitude[child]);
                self.narrow(
                    child,
                    limit,
                    kernels::measure_voxel_by_plane(blocks, voxel(child), &plane, weights, doubt),
                );
            }
        }
        if bits::has(proof.open, DISTANCE) {
            let (range, margin) =
                (Range::new(&limits.focus, limits.reach[node.tree.layer()]), margin(DISTANCE));
            for child in crossing(DISTANCE) {
                let doubt = kernels::doubt(margin, node.magnitude[child]);
                self.narrow(
                    child,
                    DISTANCE,
                    kernels::measure_voxel(simd, index, voxel(child), &range, doubt),
                );
            }
        }
        for limit in bits::ones(proof.open & ALL_SHADOWS) {
            for child in crossing(limit) {
                if self.maybe[child] == 0 {
                    continue;
                }
                let (bounds, doubt) =
                    (node.child_bounds(child), kernels::doubt(margin(limit), node.magnitude[child]));
                let mut lit = Kept::default();
                for plane in limits.shadow(limit).rounded() {
                    let normal = Vec3A::from_vec4(Vec4::from_array(*plane));
                    let deepest = Vec3A::select(normal.cmpge(Vec3A::ZERO), bounds.high, bounds.low);
                    if normal.dot(deepest) + plane[3] >= -doubt.y {
                        let kept = kernels::measure_voxel_by_plane(
                            blocks,
                            voxel(child),
                            plane,
                            Block::plane_weights(simd, plane),
                            doubt,
                        );
                        lit = Kept { sure: lit.sure | kept.sure, maybe: lit.maybe | kept.maybe };
                    }
                }
                self.narrow(child, limit, lit);
            }
        }
        if bits::has(proof.open, ZONES) {
            bits::ones(node.all() & !verdicts.touching).for_each(|child| self.maybe[child] = 0);
            scene.view_zones.hide(scene.zones, index, node, &mut self.maybe);
        }
    }
}

impl HeapSize for Bucket {
    fn heap_size(&self) -> usize {
        self.sighting.ids.heap_size() + self.watch.heap_size()
    }
}
