//! Resolves a bucket without a proof, where only planes and the distance cross it. That is all the work under a
//! mouse or among moving objects, so each voxel is tested and listed in one go, in registers.
//!
//! It always takes all eight octets of a voxel. A lane that is not in use has a radius of minus infinity and is
//! never kept, and a branch on their number would cost more than the octets that it saved.

use glam::Vec2;
use smallvec::SmallVec;

use super::cull_tests::{ALL_PLANES, DISTANCE};
use super::kernels::{self, Kept, Range, SignedDistance};
use super::leaf::{LeafResult, Scene};
use super::verdicts::Verdicts;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{Block, FANOUT, Node, VOXEL_LANES};

/// The tests that a sweep can run.
pub(super) const SWEPT_TESTS: u64 = ALL_PLANES | 1 << DISTANCE;

/// Sets the result's lanes and ids. `open` are the tests that `verdicts` were made for.
#[inline(always)]
pub(super) fn sweep<S: Simd>(
    simd: S,
    scene: &Scene,
    node: &Node,
    verdicts: &Verdicts,
    open: u64,
    result: &mut LeafResult,
) {
    let (index, touching) = (scene.index, verdicts.touching);
    let (voxels, pool) = (&index.voxels[..], index.blocks.as_ref());
    let tests_by_child = verdicts.by_child(simd, open, node.len());
    let crossing = bits::ones(open).fold(0, |all, test| all | verdicts.crossing[test]) & touching;

    // Everything is asked for before anything is read, so that cold misses overlap.
    bits::ones(touching).for_each(|child| prefetch(voxels.as_ptr().wrapping_add(node.child(child) as usize)));
    let mut crossed = [[pool.at(0); 4]; FANOUT];
    for child in bits::ones(crossing) {
        crossed[child] = voxels[node.child(child) as usize].blocks_in(pool);
        crossed[child].into_iter().for_each(Block::prefetch_spheres_and_ids);
    }

    result.lanes = [0; FANOUT];
    let (ids, mut len) = (&mut result.ids[..], 0);
    for child in bits::ones(touching & !crossing) {
        let voxel = &voxels[node.child(child) as usize];
        for (room, block) in
            ids[len..len + VOXEL_LANES].as_chunks_mut().0.iter_mut().zip(voxel.blocks_in(pool))
        {
            *room = block.ids;
        }
        (result.lanes[child], len) = (voxel.all(), len + voxel.len());
    }

    let range = Range::new(&scene.tests.focus, scene.tests.reach[node.tree.layer()]);
    let rounding = scene.tests.rounding(if bits::has(open, DISTANCE) { DISTANCE } else { 0 });
    let doubt = kernels::doubt(Vec2::splat(rounding), node.bounds.magnitude());
    let mut unsure = SmallVec::<[(usize, u64); FANOUT]>::new();
    for child in bits::ones(crossing) {
        let (blocks, tests) = (&crossed[child], u64::from(tests_by_child[child]));
        let mut planes = bits::ones(tests & ALL_PLANES).map(|test| &scene.tests.rounded_planes[test]);
        let mut depths = [f32x8::splat(simd, f32::INFINITY); 8];
        if let Some(plane) = planes.next() {
            for (octet, depth) in depths.iter_mut().enumerate() {
                let at = blocks[octet / 2].spheres(simd, octet % 2);
                *depth = plane.depth(at.x, at.y, at.z);
            }
        }
        for plane in planes {
            deepen(simd, &mut depths, blocks, plane);
        }
        if bits::has(tests, DISTANCE) {
            deepen(simd, &mut depths, blocks, &range);
        }
        let boxes = voxels[node.child(child) as usize].boxes;
        let Kept { sure, maybe } = sort_lanes(simd, depths, blocks, boxes, doubt);
        if maybe != sure {
            bits::ones(maybe & !sure & boxes).for_each(|lane| index.prefetch_box(blocks[lane / 16].id(lane)));
            unsure.push((child, maybe & !sure));
        }
        result.lanes[child] = sure;
        len += pack_voxel(simd, &mut ids[len..], blocks.map(|block| &block.ids), sure);
    }

    for (child, lanes) in unsure {
        for lane in bits::ones(lanes) {
            let is_kept = scene.keeps(node, child, lane, tests_by_child[child].into());
            result.lanes[child] |= u64::from(is_kept) << lane;
            ids[len] = index.id_at(node.child(child) as usize, lane).0;
            len += usize::from(is_kept);
        }
    }
    (result.proven, result.len) = (len, len);
}

/// Lowers each octet's depths to those of its centres under one more test.
#[cfg_attr(not(all(target_family = "wasm", debug_assertions)), inline(always))]
fn deepen<S: Simd>(simd: S, depths: &mut [f32x8<S>; 8], blocks: &[&Block; 4], test: &impl SignedDistance) {
    // Or the compiler loads all the centres once for every test, and spills them.
    let blocks = core::hint::black_box(blocks);
    for (octet, depth) in depths.iter_mut().enumerate() {
        let at = blocks[octet / 2].spheres(simd, octet % 2);
        *depth = depth.min(test.depth(at.x, at.y, at.z));
    }
}

#[inline(always)]
fn sort_lanes<S: Simd>(
    simd: S,
    depths: [f32x8<S>; 8],
    blocks: &[&Block; 4],
    boxes: u64,
    doubt: Vec2,
) -> Kept {
    // A box may fall short of its bounding sphere, so only its centre can make it sure.
    let centered = if boxes == 0 { u64::MAX } else { above(simd, depths, doubt.x) | !boxes };
    let (mut clearances, mut closest) = (depths, f32x8::splat(simd, f32::INFINITY));
    for (octet, clearance) in clearances.iter_mut().enumerate() {
        *clearance += blocks[octet / 2].spheres(simd, octet % 2).radius;
        closest = closest.min(clearance.abs());
    }
    // Nearly always no lane is a close call, and the signs tell all.
    if boxes == 0 && closest.simd_gt(doubt.x).all_true() {
        let kept = !signs(simd, clearances);
        return Kept { sure: kept, maybe: kept };
    }
    Kept { sure: above(simd, clearances, doubt.x) & centered, maybe: above(simd, clearances, -doubt.y) }
}

/// A bit for each lane that is at least at `least`.
#[inline(always)]
fn above<S: Simd>(simd: S, mut octets: [f32x8<S>; 8], least: f32) -> u64 {
    for octet in &mut octets {
        *octet -= f32x8::splat(simd, least);
    }
    !signs(simd, octets)
}
