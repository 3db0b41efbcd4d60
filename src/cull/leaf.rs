//! Tests the objects of a bucket, which is a leaf of the index's tree.

use alloc::vec::Vec;

use glam::{Vec2, Vec3A, Vec4};

use super::cull_tests::{ALL_PLANES, ALL_VOLUMES, CullTests, DISTANCE, SIZE, ZONES};
use super::depth::DepthBuffer;
use super::kernels;
use super::kernels::{Kept, Range};
use super::stages::Stages;
use super::verdicts::{Margins, Verdicts};
use super::zones::{ViewZones, Zones};
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{FANOUT, Index, Node};

/// All that resolving a bucket reads.
pub(super) struct Scene<'a> {
    pub index: &'a Index,
    pub tests: &'a CullTests,
    pub stages: &'a Stages,
    pub depth_buffer: Option<&'a DepthBuffer>,
    pub zones: &'a Zones,
    pub view_zones: &'a ViewZones,
    /// By voxel, the lanes that the view saw in the last step.
    pub seen: &'a [u64],
    pub uses_proofs: bool,
}

impl Scene<'_> {
    /// Sorts a bucket's voxels under the cull tests and the depth buffer.
    #[inline]
    pub fn judge(&self, bucket: &Node, margins: &Margins, verdicts: &mut Verdicts) {
        verdicts.judge(self.index, bucket, self.tests, margins);
        verdicts.touching = self.unhidden(bucket, verdicts.touching);
    }

    /// Those of some voxels that the depth buffer does not hide.
    #[inline]
    pub fn unhidden(&self, bucket: &Node, children: u64) -> u64 {
        self.depth_buffer
            .map_or(children, |buffer| children ^ (self.stages.hidden_children)(buffer, bucket, children))
    }

    /// The exact test of one object.
    #[inline(never)]
    pub fn keeps(&self, bucket: &Node, child: usize, lane: usize, tests: u64) -> bool {
        let voxel = bucket.child(child) as usize;
        let shape = self.index.shape(self.index.at(voxel, lane));
        self.tests.keep(tests, bucket.tree.layer(), &shape, bits::has(self.seen[voxel], lane))
    }

    #[inline(always)]
    pub fn measure_sizes(&self, bucket: &Node, child: usize, doubt: Vec2) -> Kept {
        let voxel = bucket.child(child) as usize;
        kernels::measure_sizes(self.index, &self.index.voxels[voxel], self.seen[voxel], self.tests, doubt)
    }
}

/// What a view sees of a bucket.
pub(crate) struct LeafResult {
    /// By child, the visible lanes.
    pub lanes: [u64; FANOUT],
    /// The children whose lanes may differ from the last search's.
    pub changed: u64,
    /// The first `len` are visible. The first `proven` of those stay so while the proof holds, and are not
    /// rewritten.
    pub ids: Vec<u32>,
    pub proven: usize,
    pub len: usize,
}

/// By child, how far the search has got with each lane.
pub(super) struct Lanes {
    pub sure: [u64; FANOUT],
    pub maybe: [u64; FANOUT],
    /// The cull tests under which some lane is in doubt.
    pub near: [u64; FANOUT],
}

impl Lanes {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn keep_all(&mut self, index: &Index, node: &Node, children: u64) {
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
    fn narrow(&mut self, child: usize, test: usize, kept: Kept) {
        self.sure[child] &= kept.sure;
        self.maybe[child] &= kept.maybe;
        self.near[child] |= u64::from(self.maybe[child] & !kept.sure != 0) << test;
    }

    /// Tests the objects of each voxel against the cull tests that cross it.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        node: &Node,
        verdicts: &Verdicts,
        margins: &Margins,
    ) {
        let Scene { index, tests, .. } = *scene;
        let crossing = |test: usize| bits::ones(verdicts.crossing[test] & verdicts.touching);
        let voxels = &index.voxels[..];
        let voxel = |child: usize| &voxels[node.child(child) as usize];
        let margin = |test: usize| margins.by_limit[test] + tests.rounding(test);
        for test in bits::ones(margins.open & ALL_PLANES) {
            let (plane, margin) = (tests.rounded_planes[test], margin(test));
            for child in crossing(test) {
                let doubt = kernels::doubt(margin, node.magnitude[child]);
                self.narrow(child, test, kernels::measure_voxel(simd, index, voxel(child), &plane, doubt));
            }
        }
        if bits::has(margins.open, DISTANCE) {
            let (range, margin) =
                (Range::new(&tests.gauge.focus, tests.reach[node.tree.layer()]), margin(DISTANCE));
            for child in crossing(DISTANCE) {
                let doubt = kernels::doubt(margin, node.magnitude[child]);
                self.narrow(
                    child,
                    DISTANCE,
                    kernels::measure_voxel(simd, index, voxel(child), &range, doubt),
                );
            }
        }
        if bits::has(margins.open, SIZE) {
            for child in crossing(SIZE) {
                if self.maybe[child] != 0 {
                    let doubt = kernels::doubt(margin(SIZE), node.magnitude[child]);
                    self.narrow(child, SIZE, scene.measure_sizes(node, child, doubt));
                    // One that another test hides for a step may then be too small to come back.
                    self.near[child] |= 1 << SIZE;
                }
            }
        }
        for test in bits::ones(margins.open & ALL_VOLUMES) {
            for child in crossing(test) {
                if self.maybe[child] == 0 {
                    continue;
                }
                let (bounds, doubt) =
                    (node.child_bounds(child), kernels::doubt(margin(test), node.magnitude[child]));
                let mut unoccluded = Kept::default();
                for plane in tests.volume(test).rounded() {
                    let normal = Vec3A::from_vec4(Vec4::from_array(*plane));
                    let deepest = Vec3A::select(normal.cmpge(Vec3A::ZERO), bounds.high, bounds.low);
                    if normal.dot(deepest) + plane[3] >= -doubt.y {
                        let kept = kernels::measure_voxel(simd, index, voxel(child), plane, doubt);
                        unoccluded =
                            Kept { sure: unoccluded.sure | kept.sure, maybe: unoccluded.maybe | kept.maybe };
                    }
                }
                self.narrow(child, test, unoccluded);
            }
        }
        if bits::has(margins.open, ZONES) {
            bits::ones(node.all() & !verdicts.touching).for_each(|child| self.maybe[child] = 0);
            (scene.stages.hide_in_zones)(scene.zones, scene.view_zones, index, node, &mut self.maybe);
        }
    }
}

/// Writes the ids of some of a voxel's lanes at `out[len..]`, and returns the new length. A whole voxel's
/// must fit there.
#[inline(always)]
pub(crate) fn list_lanes<S: Simd>(
    simd: S,
    index: &Index,
    voxel: usize,
    lanes: u64,
    out: &mut [u32],
    len: usize,
) -> usize {
    let blocks = index.voxels[voxel].blocks_in(index.blocks.as_ref());
    len + pack_voxel(simd, &mut out[len..], blocks.map(|block| block.ids()), lanes)
}
