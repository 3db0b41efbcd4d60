//! Tests the objects of one voxel for a sweep, without margins.
//!
//! It always takes all eight octets. A lane that is not in use has a radius of minus infinity and is never kept, and a
//! branch on their number would cost more than the octets that it saved.

use core::hint::black_box;

use glam::Vec2;

use super::coherence::SizeProofs;
use super::cull_tests::{ALL_PLANES, DISTANCE, PLANES, SIZE};
use super::kernels::{self, Range, SignedDistance, spheres};
use super::leaf::Scene;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{Node, SearchBlock, Voxel};

/// A voxel that touches the view, and the tests that cross it, if any.
pub(super) struct Crossed<'a> {
    pub voxel: &'a Voxel,
    pub blocks: [&'a SearchBlock; 4],
    /// The lanes that no test has surely hidden.
    pub maybe: u64,
    /// The lanes that some test left to the exact one.
    pub unsure: u64,
    pub tests: u32,
    /// Those for `run_planes_and_distance`.
    pub joint: u32,
    /// How far rounding can take a plane's verdict.
    pub doubt: f32,
    /// Its bucket's position in the sweep, and its own in the bucket.
    pub bucket: u8,
    pub child: u8,
}

impl Crossed<'_> {
    #[inline(always)]
    pub fn id(&self, lane: usize) -> u32 {
        self.blocks[lane / 16].ids[lane % 16]
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn prefetch_spheres(&self) {
        self.blocks.into_iter().for_each(SearchBlock::prefetch_spheres);
    }

    /// For a voxel that just one plane crosses.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn run_only_plane<S: Simd>(&mut self, simd: S, planes: &[[f32; 4]; PLANES]) {
        let [x, y, z, offset] = planes[self.tests.trailing_zeros() as usize];
        let (plane, mut clearances) = ([x, y, z, offset + self.doubt], [f32x8::splat(simd, 0.0); 8]);
        for (octet, clearance) in clearances.iter_mut().enumerate() {
            *clearance = plane.clearance(&spheres(simd, &self.blocks, octet));
        }
        self.narrow(simd, clearances, 2.0 * self.doubt);
    }

    /// Runs its `joint` tests together. `magnitude` is the bucket's.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn run_planes_and_distance<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        bucket: &Node,
        magnitude: f32,
    ) {
        let (mut least, mut doubt) = ([f32x8::splat(simd, f32::INFINITY); 8], self.doubt);
        for test in bits::ones(u64::from(self.joint) & ALL_PLANES) {
            self.lower(simd, &mut least, &scene.tests.rounded_planes[test]);
        }
        if bits::has(self.joint.into(), DISTANCE) {
            let range = Range::new(&scene.tests.gauge.focus, scene.tests.reach[bucket.tree.layer()]);
            self.lower(simd, &mut least, &range);
            // Never less than a plane's.
            doubt = doubt_of(scene, DISTANCE, magnitude);
        }
        for (octet, least) in least.iter_mut().enumerate() {
            *least += spheres(simd, &self.blocks, octet).radius + doubt;
        }
        self.narrow(simd, least, 2.0 * doubt);
    }

    /// With shortcuts, it may leave the verdicts in `proofs` instead.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn run_size_test<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        (bucket, magnitude): (&Node, f32),
        proofs: &mut SizeProofs,
    ) {
        let (child, doubt) = (usize::from(self.child), doubt_of(scene, SIZE, magnitude));
        if !(takes_shortcuts(simd) && proofs.prove(simd, child, &self.blocks, doubt)) {
            let kept = scene.measure_sizes(bucket, child, Vec2::splat(doubt));
            (self.maybe, self.unsure) = (self.maybe & kept.maybe, self.unsure | !kept.sure);
        }
    }

    /// Lowers each lane's `least` to its centre's depth under a test.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn lower<S: Simd>(&self, simd: S, least: &mut [f32x8<S>; 8], test: &impl SignedDistance) {
        // Hidden from the compiler, which would copy all the centres to the stack ahead of a loop over tests.
        let blocks = black_box(&self.blocks);
        for (octet, least) in least.iter_mut().enumerate() {
            let Spheres { x, y, z, .. } = spheres(simd, blocks, octet);
            *least = least.min(test.depth(x, y, z));
        }
    }

    /// Takes clearances that have been widened, so that one below 0 surely hides, and one above `doubt` surely keeps.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn narrow<S: Simd>(&mut self, simd: S, mut clearances: [f32x8<S>; 8], doubt: f32) {
        // As unsigned bits, the least clearance that is not negative.
        let mut closest = u32x8::splat(simd, u32::MAX);
        for clearance in &clearances {
            closest = closest.min(clearance.to_bits());
        }
        self.maybe &= !signs(simd, clearances);
        // Nearly always no lane is a close call, and the signs tell all.
        if !closest.max(doubt.to_bits()).simd_eq(closest).all_true() {
            self.unsure |= below(simd, clearances, doubt);
        }
        // A box may fall short of its bounding sphere, so only its centre can make it sure.
        if self.voxel.boxes != 0 {
            // The radii are read again, or the compiler would keep them on the stack for every voxel.
            let blocks = black_box(&self.blocks);
            for (octet, clearance) in clearances.iter_mut().enumerate() {
                *clearance -= spheres(simd, blocks, octet).radius;
            }
            self.unsure |= below(simd, clearances, doubt) & self.voxel.boxes;
        }
    }
}

/// How far rounding can take a test's verdict, among things of this magnitude.
#[inline(always)]
pub(super) fn doubt_of(scene: &Scene, test: usize, magnitude: f32) -> f32 {
    kernels::doubt(Vec2::splat(scene.tests.rounding(test)), magnitude).x
}

/// A bit for each lane that is less than `limit`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn below<S: Simd>(simd: S, mut octets: [f32x8<S>; 8], limit: f32) -> u64 {
    for octet in &mut octets {
        *octet -= f32x8::splat(simd, limit);
    }
    signs(simd, octets)
}
