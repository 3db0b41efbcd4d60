//! Proofs of the size test alone, for a bucket that is swept. Turning changes no object's size, so they last while the
//! planes move too fast for any proof of theirs.

use crate::base::bits;
use crate::base::simd::*;
use crate::cull::kernels::spheres;
use crate::cull::leaf::Scene;
use crate::cull::size_cutoff::LayerCutoff;
use crate::geometry::KERNEL_ERROR;
use crate::index::{FANOUT, Node, SearchBlock};

/// Builds without shortcuts make no such proofs.
const CHILDREN: usize = if WITH_SHORTCUTS { FANOUT } else { 0 };
/// Margins stay finite, so that an endless drift overdraws them.
const MOST_MARGIN: f32 = 1e30;

pub(in crate::cull) struct SizeProofs {
    /// The cutoff and the bucket's version at the last `renew`.
    cutoff: LayerCutoff,
    version: Option<u64>,
    /// The children that had nothing to keep when they were last proven.
    all_specks: u64,
    /// By child, how much further clearances may drift. A negative one has no proof.
    margins: [f32; CHILDREN],
    /// By child, the lanes that are large enough to appear, and those that are large enough to stay.
    lanes: [[u64; 2]; CHILDREN],
}

impl Default for SizeProofs {
    fn default() -> Self {
        Self {
            cutoff: LayerCutoff::default(),
            version: None,
            all_specks: 0,
            margins: [0.0; CHILDREN],
            lanes: [[0; 2]; CHILDREN],
        }
    }
}

impl SizeProofs {
    /// For another bucket.
    pub fn reset(&mut self) {
        self.version = None;
    }

    /// Charges the drift since the last call, however long ago that was. Returns the children whose proofs hold, and
    /// those of them that keep nothing.
    #[inline(always)]
    pub fn renew<S: Simd>(&mut self, simd: S, scene: &Scene, bucket: &Node) -> [u64; 2] {
        let cutoff = scene.tests.size.for_layer(bucket.tree.layer());
        let is_unchanged =
            self.version.replace(bucket.version) == Some(bucket.version) && !bucket.has_motion();
        let drift = cutoff.drift(&self.cutoff, bucket.largest_radius.into()) as f32;
        let charge =
            if is_unchanged && scene.uses_proofs { drift * (1.0 + KERNEL_ERROR) } else { f32::INFINITY };
        self.cutoff = cutoff;
        let mut left = [f32x8::splat(simd, 0.0); 8];
        for (left, margins) in left.iter_mut().zip(self.margins.as_chunks_mut().0) {
            // Shaved, so that rounding never gives margin back.
            *left = f32x8::load_array(simd, *margins).mul_add(1.0 - KERNEL_ERROR, -charge);
            *margins = left.to_array();
        }
        let proven = !signs(simd, left);
        [proven, proven & self.all_specks]
    }

    /// Measures a child's objects, whose clearances may be off by `doubt`. If one is too close to call, it returns
    /// false, and `kept` rules nothing out.
    #[inline(always)]
    pub fn prove<S: Simd>(&mut self, simd: S, child: usize, blocks: &[&SearchBlock; 4], doubt: f32) -> bool {
        let cutoff = self.cutoff.rounded();
        // All the square roots first, so that they overlap.
        let mut distances = [f32x8::splat(simd, 0.0); 8];
        for (octet, distance) in distances.iter_mut().enumerate() {
            *distance = cutoff.distance(&spheres(simd, blocks, octet));
        }
        let (mut to_appear, mut to_stay, mut closest) =
            (distances, distances, f32x8::splat(simd, MOST_MARGIN));
        for (octet, distance) in distances.into_iter().enumerate() {
            let [unseen, seen] = cutoff.clearances(spheres(simd, blocks, octet).radius, distance);
            closest = closest.min(unseen.abs().min(seen.abs()));
            (to_appear[octet], to_stay[octet]) = (unseen, seen);
        }
        let lanes = [!signs(simd, to_appear), !signs(simd, to_stay)];
        let margin = closest.reduce_min() * (1.0 - KERNEL_ERROR) - doubt;
        self.margins[child] = margin;
        self.lanes[child] = if margin >= 0.0 { lanes } else { [u64::MAX; 2] };
        bits::assign(&mut self.all_specks, child, lanes[1] == 0);
        margin >= 0.0
    }

    /// The lanes that pass, given those that the view saw in the last step. The child's proof must hold, or just have
    /// been tried.
    #[inline(always)]
    pub fn kept(&self, child: usize, seen: u64) -> u64 {
        let [may_appear, may_stay] = self.lanes[child];
        may_appear | may_stay & seen
    }
}
