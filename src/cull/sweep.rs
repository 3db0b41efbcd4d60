//! Resolves a bucket without a proof, where no occluder or zone is near. That is all the work under a
//! mouse or among moving objects, so each pass over its voxels is one loop without branches.
//!
//! It always takes all eight octets of a voxel. A lane that is not in use has a radius of minus infinity and is
//! never kept, and a branch on their number would cost more than the octets that it saved.

use glam::Vec2;

use super::cull_tests::{ALL_PLANES, DISTANCE, SIZE, in_order};
use super::kernels::{self, Range, SignedDistance};
use super::leaf::{LeafResult, Scene};
use super::verdicts::Verdicts;
use crate::api::Id;
use crate::base::bits::{self, ByBit};
use crate::base::simd::*;
use crate::index::{BlocksRef, FANOUT, Node, Octet, VOXEL_LANES, Voxel};

/// The tests that a sweep can run.
pub(super) const SWEPT_TESTS: u64 = ALL_PLANES | 1 << DISTANCE | 1 << SIZE;

/// A voxel that some test crosses.
#[derive(Clone, Copy)]
struct Crossed<'a> {
    octets: [&'a [Octet; 2]; 4],
    ids: [&'a [u32; 16]; 4],
    boxes: u64,
    /// The lanes that no test has surely hidden.
    maybe: u64,
    /// The lanes that some test left to the exact one.
    unsure: u64,
}

impl<'a> Crossed<'a> {
    #[inline(always)]
    fn new(voxel: &Voxel, pool: BlocksRef<'a>) -> Self {
        let [a, b, c, d] = voxel.blocks_in(pool);
        let (octets, ids) =
            ([a.octets(), b.octets(), c.octets(), d.octets()], [a.ids(), b.ids(), c.ids(), d.ids()]);
        Self { octets, ids, boxes: voxel.boxes, maybe: u64::MAX, unsure: 0 }
    }
}

/// Sets the result's lanes and ids. `open` are the tests that `verdicts` were made for.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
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
    let crossing = bits::ones(open).fold(0, |all, test| all | verdicts.crossing[test]) & touching;

    // Everything is asked for before anything is read, so that cold misses overlap.
    let mut crossed = ByBit::new();
    for child in bits::ones(crossing) {
        let voxel = Crossed::new(&voxels[node.child(child) as usize], pool);
        // Every other line is enough, since processors fetch them in pairs.
        voxel.octets.into_iter().flatten().for_each(|octet| prefetch(octet));
        voxel.ids.into_iter().step_by(2).for_each(|ids| prefetch(ids));
        crossed.insert(child, voxel);
    }

    result.lanes = [0; FANOUT];
    let (ids, mut len) = (&mut result.ids[..], 0);
    for child in bits::ones(touching & !crossing) {
        let voxel = &voxels[node.child(child) as usize];
        for (room, block) in
            ids[len..len + VOXEL_LANES].as_chunks_mut().0.iter_mut().zip(voxel.blocks_in(pool))
        {
            *room = *block.ids();
        }
        (result.lanes[child], len) = (voxel.all(), len + voxel.len());
    }

    let (magnitude, mut left) = (node.bounds.magnitude(), crossing);
    for test in in_order(open) {
        let doubt = kernels::doubt(Vec2::splat(scene.tests.rounding(test)), magnitude).x;
        let children = bits::ones(verdicts.crossing[test] & left);
        let mut drop_if_empty = |child: usize, voxel: &Crossed| left ^= u64::from(voxel.maybe == 0) << child;
        if let Some(&[x, y, z, offset]) = scene.tests.rounded_planes.get(test) {
            for child in children {
                let voxel = crossed.get(child);
                narrow(simd, voxel, &[x, y, z, offset + doubt], 2.0 * doubt);
                drop_if_empty(child, voxel);
            }
        } else if test == SIZE {
            for child in children {
                let (voxel, kept) =
                    (crossed.get(child), scene.measure_sizes(node, child, Vec2::splat(doubt)));
                (voxel.maybe, voxel.unsure) = (voxel.maybe & kept.maybe, voxel.unsure | !kept.sure);
            }
        } else {
            let range = Range::new(&scene.tests.gauge.focus, scene.tests.reach[node.tree.layer()] + doubt);
            for child in children {
                let voxel = crossed.get(child);
                narrow(simd, voxel, &range, 2.0 * doubt);
                drop_if_empty(child, voxel);
            }
        }
    }

    let (mut has_sure, mut has_unsure) = (0u64, 0u64);
    for child in bits::ones(left) {
        let voxel = crossed.get(child);
        result.lanes[child] = voxel.maybe & !voxel.unsure;
        has_sure |= u64::from(result.lanes[child] != 0) << child;
        if voxel.maybe & voxel.unsure != 0 {
            has_unsure |= 1 << child;
            for lane in bits::ones(voxel.maybe & voxel.unsure & voxel.boxes) {
                index.prefetch_box(Id(voxel.ids[lane / 16][lane % 16]));
            }
        }
    }
    for child in bits::ones(has_sure) {
        len += pack_voxel(simd, &mut ids[len..], crossed.get(child).ids, result.lanes[child]);
    }

    for child in bits::ones(has_unsure) {
        let (voxel, tests) = (crossed.get(child), verdicts.open_for(child, open));
        for lane in bits::ones(voxel.maybe & voxel.unsure) {
            let is_kept = scene.keeps(node, child, lane, tests);
            result.lanes[child] |= u64::from(is_kept) << lane;
            ids[len] = voxel.ids[lane / 16][lane % 16];
            len += usize::from(is_kept);
        }
    }
    (result.proven, result.len) = (len, len);
}

/// Runs one test, which has been widened so that a clearance below 0 surely hides, and one above `doubt` surely keeps.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn narrow<S: Simd>(simd: S, voxel: &mut Crossed, test: &impl SignedDistance, doubt: f32) {
    // As unsigned bits, the least clearance that is not negative.
    let (mut clearances, mut closest) = ([f32x8::splat(simd, 0.0); 8], u32x8::splat(simd, u32::MAX));
    for (octet, clearance) in clearances.iter_mut().enumerate() {
        *clearance = test.clearance(&voxel.octets[octet / 2][octet % 2].load(simd));
        closest = closest.min(clearance.to_bits());
    }
    voxel.maybe &= !signs(simd, clearances);
    // Nearly always no lane is a close call, and the signs tell all.
    if !closest.max(doubt.to_bits()).simd_eq(closest).all_true() {
        voxel.unsure |= below(simd, clearances, doubt);
    }
    if voxel.boxes != 0 {
        // A box may fall short of its bounding sphere, so only its centre can make it sure.
        for (octet, clearance) in clearances.iter_mut().enumerate() {
            *clearance -= voxel.octets[octet / 2][octet % 2].load(simd).radius;
        }
        voxel.unsure |= below(simd, clearances, doubt) & voxel.boxes;
    }
}

/// A bit for each lane that is less than `limit`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn below<S: Simd>(simd: S, mut octets: [f32x8<S>; 8], limit: f32) -> u64 {
    for octet in &mut octets {
        *octet -= f32x8::splat(simd, limit);
    }
    signs(simd, octets)
}
