//! Resolves buckets without a proof, where no occluder or zone is near. That is all the work under a
//! mouse or among moving objects.
//!
//! A bucket has only a dozen voxels that touch the view, so those of several are listed and then go through each pass
//! together. Few loops end, and memory can be asked for in time.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::coherence::SizeProofs;
use super::crossed::{Crossed, doubt_of};
use super::cull_tests::{ALL_PLANES, CullTests, DISTANCE, SIZE};
use super::kernels::{self, Kept};
use super::leaf::{LeafResult, Scene};
use super::plane_columns::Chosen;
use crate::api::Id;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{FANOUT, Node, VOXEL_LANES};

const MOST_BUCKETS: usize = 16;
/// Spheres are asked for this many voxels before their turn. Asking for all at once would stall, with no work done meanwhile.
const VOXELS_AHEAD: usize = 4;

struct SweptBucket<'a> {
    node: &'a Node,
    result: &'a mut LeafResult,
    magnitude: f32,
    size_proofs: &'a mut SizeProofs,
}

/// The listed voxels, as the tests run.
struct Standing<'a, 'b> {
    voxels: &'a mut [Crossed<'b>],
    /// A bit for each that may have a visible lane.
    alive: u64,
    /// Those that may have one that needs the exact test.
    unsure: u64,
    /// Those that no test has read.
    unfetched: u64,
}

impl Standing<'_, '_> {
    /// Runs a test on those of some voxels that are alive.
    #[inline(always)]
    fn narrow(&mut self, positions: u64, mut test: impl FnMut(&mut Crossed)) {
        let mut later = prefetch_first(self.voxels, positions & self.unfetched);
        self.unfetched &= !positions;
        for position in bits::ones(positions & self.alive) {
            later.next().inspect(|&position| self.voxels[position].prefetch_spheres());
            let voxel = &mut self.voxels[position];
            test(voxel);
            self.alive ^= u64::from(voxel.maybe == 0) << position;
            self.unsure |= u64::from(voxel.unsure != 0) << position;
        }
    }
}

/// Asks for the spheres of the first of some voxels, and gives the rest.
#[inline(never)]
fn prefetch_first(voxels: &[Crossed], positions: u64) -> bits::Ones {
    let mut rest = bits::ones(positions);
    rest.by_ref().take(VOXELS_AHEAD).for_each(|position| voxels[position].prefetch_spheres());
    rest
}

pub(super) struct Sweep<'a> {
    scene: &'a Scene<'a>,
    buckets: ArrayVec<SweptBucket<'a>, MOST_BUCKETS>,
    voxels: ArrayVec<Crossed<'a>, FANOUT>,
    /// A bit for each of them that just one plane crosses.
    with_one_plane: u64,
    /// Those that several planes cross, or the distance.
    with_others: u64,
    /// Those that need the size test.
    with_size: u64,
    /// Those of them for which no proof has its verdicts.
    with_unproven_size: u64,
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    pub fn new(scene: &'a Scene<'a>) -> Self {
        Self {
            scene,
            buckets: ArrayVec::new(),
            voxels: ArrayVec::new(),
            with_one_plane: 0,
            with_others: 0,
            with_size: 0,
            with_unproven_size: 0,
        }
    }

    /// Has the result's lanes and ids set, by the time that `finish` returns. Returns the children that it could not
    /// rule out, and counts them as changed.
    pub fn add(
        &mut self,
        node: &'a Node,
        open: u64,
        result: &'a mut LeafResult,
        size_proofs: &'a mut SizeProofs,
    ) -> u64 {
        let scene = self.scene;
        vectorized!(scene.index.vectors, simd => {
            let (planes, magnitude) = (open & ALL_PLANES, node.bounds.magnitude());
            let doubt = doubt_of(scene, 0, magnitude);
            let mut touching = kernels::touching_children(simd, node, scene.tests, planes, doubt);
            let (mut in_part_range, mut of_proven_size) = (0, 0);
            if open != planes || scene.depth_buffer.is_some() {
                if takes_shortcuts(simd) && bits::has(open, SIZE) {
                    let [proven, all_specks] = size_proofs.renew(simd, scene, node);
                    (touching, of_proven_size) = (touching & !all_specks, proven);
                }
                [touching, in_part_range] = judge_by_others(scene, node, open, touching, of_proven_size);
            }
            if self.buckets.is_full() || touching.count_ones() as usize > self.voxels.remaining_capacity() {
                self.finish();
            }
            let listed = self.voxels.len();
            self.list_voxels(simd, (node, open, doubt), [touching, in_part_range], result.ids.as_ptr());
            (result.lanes, result.len, result.changed) = ([0; FANOUT], 0, result.changed | touching);
            if bits::has(open, SIZE) {
                self.note_sizes(listed, touching, of_proven_size);
            }
            self.buckets.push(SweptBucket { node, result, magnitude, size_proofs });
            touching
        })
    }

    /// Finds the tests that cross each of the next bucket's voxels, and asks for their ids. `room` is where those
    /// will go.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn list_voxels<S: Simd>(
        &mut self,
        simd: S,
        (node, open, doubt): (&Node, u64, f32),
        [touching, in_part_range]: [u64; 2],
        mut room: *const u32,
    ) {
        let Scene { index, tests: CullTests { plane_columns, .. }, .. } = self.scene;
        let (bucket, chosen) = (self.buckets.len() as u8, Chosen::new((open & ALL_PLANES) as u32));
        let (voxels, pool, size) = (&index.voxels[..], index.blocks.as_ref(), open as u32 & 1 << SIZE);
        let (mut with_one_plane, mut with_others) = (self.with_one_plane, self.with_others);
        for child in bits::ones(touching) {
            let voxel = &voxels[node.child(child) as usize];
            let blocks = voxel.blocks_in(pool).map(|block| block.searched());
            let planes = plane_columns.crossing(simd, chosen, node, child, doubt);
            let range = u32::from(bits::has(in_part_range, child)) << DISTANCE;
            blocks.into_iter().for_each(|block| prefetch(&block.ids));
            prefetch(room);
            room = room.wrapping_add(VOXEL_LANES / 2);
            let (tests, child) = (planes | range | size, child as u8);
            let joint = if planes.is_power_of_two() { range } else { planes | range };
            with_one_plane |= u64::from(planes.is_power_of_two()) << (self.voxels.len() % FANOUT);
            with_others |= u64::from(joint != 0) << (self.voxels.len() % FANOUT);
            self.voxels.push(Crossed {
                voxel,
                blocks,
                maybe: u64::MAX,
                unsure: 0,
                tests,
                joint,
                doubt,
                bucket,
                child,
            });
        }
        (self.with_one_plane, self.with_others) = (with_one_plane, with_others);
    }

    /// Notes that the voxels from `first` on need the size test. They are the `children` of one bucket.
    #[inline(always)]
    fn note_sizes(&mut self, first: usize, children: u64, proven: u64) {
        self.with_size |= bits::first(self.voxels.len()) ^ bits::first(first);
        for child in bits::ones(children & !proven) {
            self.with_unproven_size |= 1 << (first + (children & bits::first(child)).count_ones() as usize);
        }
    }

    #[inline(never)]
    pub fn finish(&mut self) {
        if self.buckets.is_empty() {
            return;
        }
        vectorized!(self.scene.index.vectors, simd => {
            let crossed = self.with_one_plane | self.with_others | self.with_size;
            // A loop for each, so that no branch on what a voxel needs is mispredicted.
            let (scene, buckets) = (self.scene, &mut self.buckets[..]);
            let mut standing = Standing { voxels: &mut self.voxels, alive: crossed, unsure: 0, unfetched: crossed };
            standing.narrow(self.with_one_plane, #[inline(always)] |voxel| {
                voxel.run_only_plane(simd, &scene.tests.rounded_planes);
            });
            standing.narrow(self.with_others, #[inline(always)] |voxel| {
                let SweptBucket { node, magnitude, .. } = buckets[usize::from(voxel.bucket)];
                voxel.run_planes_and_distance(simd, scene, node, magnitude);
            });
            standing.narrow(self.with_unproven_size, #[inline(always)] |voxel| {
                let SweptBucket { node, magnitude, size_proofs, .. } = &mut buckets[usize::from(voxel.bucket)];
                voxel.run_size_test(simd, scene, (node, *magnitude), size_proofs);
            });
            let Standing { alive, unsure, .. } = standing;
            let alive = if takes_shortcuts(simd) { self.hide_proven_specks(alive) } else { alive };
            self.prefetch_boxes(unsure & alive);
            self.list_inside(bits::first(self.voxels.len()) & !crossed);
            self.list_sure(simd, alive);
            self.list_unsure(unsure & alive);
        });
        self.buckets.drain(..).for_each(|SweptBucket { result, .. }| result.proven = result.len);
        self.voxels.clear();
        (self.with_one_plane, self.with_others, self.with_size, self.with_unproven_size) = (0, 0, 0, 0);
    }

    /// Applies the verdicts in the size proofs. Returns the voxels that are still `alive`.
    #[inline(always)]
    fn hide_proven_specks(&mut self, mut alive: u64) -> u64 {
        for position in bits::ones(self.with_size & alive) {
            let voxel = &mut self.voxels[position];
            let SweptBucket { node, size_proofs, .. } = &self.buckets[usize::from(voxel.bucket)];
            let child = usize::from(voxel.child) % FANOUT;
            voxel.maybe &= size_proofs.kept(child, self.scene.seen[node.child(child) as usize]);
            alive ^= u64::from(voxel.maybe == 0) << position;
        }
        alive
    }

    #[inline(always)]
    fn prefetch_boxes(&self, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.voxels[position]) {
            for lane in bits::ones(voxel.maybe & voxel.unsure & voxel.voxel.boxes) {
                self.scene.index.prefetch_box(Id(voxel.id(lane)));
            }
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn list_inside(&mut self, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.voxels[position]) {
            let result = &mut *self.buckets[usize::from(voxel.bucket)].result;
            for (room, block) in
                result.ids[result.len..][..VOXEL_LANES].as_chunks_mut().0.iter_mut().zip(voxel.blocks)
            {
                *room = block.ids;
            }
            result.lanes[usize::from(voxel.child) % FANOUT] = voxel.voxel.all();
            result.len += voxel.voxel.len();
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn list_sure<S: Simd>(&mut self, simd: S, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.voxels[position]) {
            let (result, lanes) =
                (&mut *self.buckets[usize::from(voxel.bucket)].result, voxel.maybe & !voxel.unsure);
            result.lanes[usize::from(voxel.child) % FANOUT] = lanes;
            result.len +=
                pack_voxel(simd, &mut result.ids[result.len..], voxel.blocks.map(|block| &block.ids), lanes);
        }
    }

    #[inline(always)]
    fn list_unsure(&mut self, positions: u64) {
        for voxel in bits::ones(positions).map(|position| &self.voxels[position]) {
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

/// Runs all but the planes. Returns the children that are still `touching`, and those that the distance crosses.
#[inline(never)]
fn judge_by_others(
    scene: &Scene,
    node: &Node,
    open: u64,
    mut touching: u64,
    of_proven_size: u64,
) -> [u64; 2] {
    let mut in_part_range = 0;
    if bits::has(open, DISTANCE) {
        let Kept { sure, maybe } = vectorized!(scene.index.vectors, simd => {
            kernels::measure_children(simd, (scene.index, node), touching, scene.tests, DISTANCE, Vec2::ZERO)
        });
        (touching, in_part_range) = (touching & maybe, !sure);
    }
    let unproven = touching & !of_proven_size;
    if bits::has(open, SIZE) && unproven != 0 {
        let doubt = doubt_of(scene, SIZE, 0.0);
        touching ^= unproven ^ kernels::may_be_large_enough(scene.index, node, unproven, scene.tests, doubt);
    }
    [scene.unhidden(node, touching), in_part_range]
}
