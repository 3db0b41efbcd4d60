//! Resolves buckets without a proof, where no occluder or zone is near. That is all the work under a
//! mouse or among moving objects.
//!
//! A bucket has only a dozen voxels that cross a test, so those of several are listed and then go through each pass
//! together. Few loops end, and memory is asked for well ahead.

use arrayvec::ArrayVec;

use super::crossed::{Crossed, doubt_of};
use super::cull_tests::{ALL_PLANES, DISTANCE, SIZE};
use super::leaf::{LeafResult, Scene};
use super::verdicts::Verdicts;
use crate::api::Id;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{FANOUT, Node, VOXEL_LANES};

/// The tests that a sweep can run.
pub(super) const SWEPT_TESTS: u64 = ALL_PLANES | 1 << DISTANCE | 1 << SIZE;
const _: () = assert!(SWEPT_TESTS <= u32::MAX as u64);

const MOST_BUCKETS: usize = 16;
/// How many voxels ahead their blocks are prefetched.
const LOOKAHEAD: usize = 10;

struct SweptBucket<'a> {
    node: &'a Node,
    result: &'a mut LeafResult,
    magnitude: f32,
    /// The children that every test keeps.
    inside: u64,
}

/// A bit for each crossed voxel.
#[derive(Default)]
struct Standing {
    /// Those that may have a visible lane.
    alive: u64,
    /// Those that may have one that needs the exact test.
    unsure: u64,
    /// Those that had tests left after their first.
    unfinished: u64,
}

pub(super) struct Sweep<'a> {
    scene: &'a Scene<'a>,
    buckets: ArrayVec<SweptBucket<'a>, MOST_BUCKETS>,
    crossed: ArrayVec<Crossed<'a>, FANOUT>,
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Self { scene, buckets: ArrayVec::new(), crossed: ArrayVec::new() }
    }

    /// Has the result's lanes and ids set, by the time that `finish` returns. `open` are the tests that `verdicts` were
    /// made for.
    pub fn add(&mut self, node: &'a Node, verdicts: &Verdicts, open: u64, result: &'a mut LeafResult) {
        let index = self.scene.index;
        vectorized!(index.vectors, simd => {
            let (crossing, tests_of) = tests_by_child(simd, verdicts, open);
            if self.buckets.is_full() || crossing.count_ones() as usize > self.crossed.remaining_capacity() {
                self.finish();
            }
            let (magnitude, inside) = (node.bounds.magnitude(), verdicts.touching & !crossing);
            let (bucket, doubt) = (self.buckets.len() as u8, doubt_of(self.scene, 0, magnitude));
            let (blocks, mut room) = ([index.blocks.at(0).searched(); 4], result.ids.as_ptr());
            for child in bits::ones(crossing) {
                let (voxel, tests) = (&index.voxels[node.child(child) as usize], tests_of[child]);
                prefetch(voxel);
                prefetch(room);
                room = room.wrapping_add(VOXEL_LANES / 2);
                let (untried, child) = (tests, child as u8);
                self.crossed.push(Crossed { voxel, blocks, maybe: u64::MAX, unsure: 0, tests, untried, doubt, bucket, child });
            }
            bits::ones(inside).for_each(|child| prefetch(&index.voxels[node.child(child) as usize]));
            (result.lanes, result.len) = ([0; FANOUT], 0);
            self.buckets.push(SweptBucket { node, result, magnitude, inside });
        });
    }

    #[inline(never)]
    pub fn finish(&mut self) {
        if self.buckets.is_empty() {
            return;
        }
        vectorized!(self.scene.index.vectors, simd => {
            if takes_shortcuts(simd) {
                self.prefetch_inside();
            }
            let standing = self.run_first_planes(simd);
            let Standing { alive, unsure, .. } = self.run_other_tests(simd, standing);
            self.prefetch_boxes(unsure);
            self.list_inside();
            self.list_sure(simd, alive);
            self.list_unsure(unsure);
        });
        self.buckets.drain(..).for_each(|SweptBucket { result, .. }| result.proven = result.len);
        self.crossed.clear();
    }

    /// Runs one plane over each voxel. Most have no more, and a branch on that would be mispredicted.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn run_first_planes<S: Simd>(&mut self, simd: S) -> Standing {
        let (pool, planes) = (self.scene.index.blocks.as_ref(), &self.scene.tests.rounded_planes);
        let (crossed, mut standing) = (&mut self.crossed[..], Standing::default());
        crossed.iter_mut().take(LOOKAHEAD).for_each(|voxel| voxel.fetch(pool));
        for position in 0..crossed.len() {
            if let Some(ahead) = crossed.get_mut(position + LOOKAHEAD) {
                ahead.fetch(pool);
            }
            let voxel = &mut crossed[position];
            voxel.run_one_plane(simd, planes);
            standing.unfinished |= u64::from(voxel.untried != 0) << position;
            standing.alive |= u64::from(voxel.maybe != 0) << position;
            standing.unsure |= u64::from(voxel.maybe & voxel.unsure != 0) << position;
        }
        standing
    }

    /// Runs all of a voxel's other tests together.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn run_other_tests<S: Simd>(&mut self, simd: S, mut standing: Standing) -> Standing {
        let scene = self.scene;
        for position in bits::ones(standing.unfinished & standing.alive) {
            let voxel = &mut self.crossed[position];
            let SweptBucket { node, magnitude, .. } = self.buckets[usize::from(voxel.bucket)];
            if voxel.untried != 1 << SIZE {
                voxel.run_planes_and_distance(simd, scene, node, magnitude);
            }
            if bits::has(voxel.untried.into(), SIZE) && voxel.maybe != 0 {
                voxel.run_size_test(simd, scene, node, magnitude);
            }
            standing.alive ^= u64::from(voxel.maybe == 0) << position;
            standing.unsure |= u64::from(voxel.maybe & voxel.unsure != 0) << position;
        }
        standing
    }

    #[inline(always)]
    fn prefetch_inside(&self) {
        let (voxels, pool) = (&self.scene.index.voxels[..], self.scene.index.blocks.as_ref());
        for SweptBucket { node, inside, .. } in &self.buckets {
            for voxel in bits::ones(*inside).map(|child| &voxels[node.child(child) as usize]) {
                voxel.blocks_in(pool).into_iter().for_each(|block| prefetch(block.ids()));
            }
        }
    }

    #[inline(always)]
    fn prefetch_boxes(&self, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.crossed[position]) {
            for lane in bits::ones(voxel.maybe & voxel.unsure & voxel.voxel.boxes) {
                self.scene.index.prefetch_box(Id(voxel.id(lane)));
            }
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn list_inside(&mut self) {
        let (voxels, pool) = (&self.scene.index.voxels[..], self.scene.index.blocks.as_ref());
        for SweptBucket { node, result, inside, .. } in &mut self.buckets {
            let (ids, mut len) = (&mut result.ids[..], 0);
            for child in bits::ones(*inside) {
                let voxel = &voxels[node.child(child) as usize];
                for (room, block) in
                    ids[len..len + VOXEL_LANES].as_chunks_mut().0.iter_mut().zip(voxel.blocks_in(pool))
                {
                    *room = *block.ids();
                }
                (result.lanes[child], len) = (voxel.all(), len + voxel.len());
            }
            result.len = len;
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn list_sure<S: Simd>(&mut self, simd: S, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.crossed[position]) {
            let (result, lanes) =
                (&mut *self.buckets[usize::from(voxel.bucket)].result, voxel.maybe & !voxel.unsure);
            result.lanes[usize::from(voxel.child) % FANOUT] = lanes;
            result.len +=
                pack_voxel(simd, &mut result.ids[result.len..], voxel.blocks.map(|block| &block.ids), lanes);
        }
    }

    #[inline(always)]
    fn list_unsure(&mut self, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.crossed[position]) {
            let SweptBucket { node, result, .. } = &mut self.buckets[usize::from(voxel.bucket)];
            for lane in bits::ones(voxel.maybe & voxel.unsure) {
                let is_kept = self.scene.keeps(node, voxel.child.into(), lane, voxel.tests.into());
                result.lanes[usize::from(voxel.child)] |= u64::from(is_kept) << lane;
                result.ids[result.len] = voxel.id(lane);
                result.len += usize::from(is_kept);
            }
        }
    }
}

/// The touching children that some test crosses, and for each of them, those tests.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn tests_by_child<S: Simd>(simd: S, verdicts: &Verdicts, open: u64) -> (u64, [u32; FANOUT]) {
    let (mut any, mut octets) = (0, [u32x8::splat(simd, 0); FANOUT / 8]);
    for test in bits::ones(open) {
        let (children, own_bit) = (verdicts.crossing[test], u32x8::splat(simd, 1 << (test % 32)));
        any |= children;
        for (octet, tests) in octets.iter_mut().enumerate() {
            *tests |= octet_of(simd, children, octet).select(own_bit, u32x8::splat(simd, 0));
        }
    }
    let mut tests_of = [0; FANOUT];
    for (room, tests) in tests_of.as_chunks_mut().0.iter_mut().zip(octets) {
        *room = tests.to_array();
    }
    (any & verdicts.touching, tests_of)
}
