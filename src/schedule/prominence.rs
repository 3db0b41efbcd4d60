//! How prominent a layer's objects are on average, from a sample. Specks and leaders are known by it.

use arrayvec::ArrayVec;
use glam::Vec3A;

use super::members::Members;
use super::rules::MOST_SQUARED;
use super::state::QUEUED;
use super::viewer::Viewer;
use crate::api::MAX_VIEWS;
use crate::base::simd::*;
use crate::base::{bits, math};
use crate::index::Index;

/// How many octets are sampled.
const SAMPLES: usize = 24;
/// A queue that has not changed much is sampled once in this many steps.
const STEPS_A_SAMPLE: u32 = 4;
/// Samples are noisy, and each change of the mean reorders the queue, so they are averaged.
const SAMPLE_WEIGHT: f32 = 0.125;
/// An object counts for at most this many times the mean. Beyond that it tends to go in every step anyway,
/// and one hero in the sample would make all the others look like specks.
const MOST_OVER_MEAN: f32 = 12.0;
/// The least squared prominence that is told apart. Scores made from it cannot vanish.
const LEAST_SQUARED: f32 = 1e-18;

pub(super) struct Prominence {
    pub mean: f32,
    /// By view slot, `Viewer::nearness`.
    pub nearness: [f32; MAX_VIEWS as usize],
}

impl Default for Prominence {
    fn default() -> Self {
        // For layers that have only points, or no camera: about that of a person across a street.
        Self { mean: 1.0 / 32.0, nearness: [1.0; MAX_VIEWS as usize] }
    }
}

impl Prominence {
    pub fn follow(&mut self, index: &Index, members: &Members, viewers: &[Viewer], step: u32) {
        for viewer in viewers.iter().filter(|viewer| !viewer.ruler.is_perspective) {
            self.nearness[viewer.slot] = viewer.nearness(&[]);
        }
        let part = if members.visible.objects > 0 { &members.visible } else { &members.every_step };
        let starts_over = members.arrivals > members.visible.objects / 4;
        if viewers.is_empty() || part.objects == 0 || !starts_over && !step.is_multiple_of(STEPS_A_SAMPLE) {
            return;
        }
        let (voxels, queued) = (part.voxel_count(), index.bit_columns.lanes(QUEUED));
        let (stride, turn) = (voxels.div_ceil(SAMPLES), (step / STEPS_A_SAMPLE) as usize);
        let mut sampled = ArrayVec::<usize, SAMPLES>::new();
        part.sample(index, turn % stride, stride, |voxel| sampled.push(voxel));
        let centers: ArrayVec<Vec3A, SAMPLES> = sampled
            .iter()
            .map(|&voxel| index.at(voxel, queued[voxel].trailing_zeros() as usize))
            .map(|at| index.lane(at).center().into())
            .collect();
        for viewer in viewers {
            let (kept, sampled) = (&mut self.nearness[viewer.slot], viewer.nearness(&centers));
            if starts_over || !(0.4..2.5).contains(&(sampled / *kept)) {
                *kept = sampled;
            }
        }

        // Not for speed: processors that fuse a multiply and an add then agree, and replay each other's recordings.
        let mean = vectorized!(index.vectors, simd => {
            let (mut squares, mut count) = ([0; 8 * SAMPLES + 8], 0);
            for &voxel in &sampled {
                // Another octet each time, since a voxel's first may be unlike its others.
                let lanes_of = |octet: usize| (queued[voxel] >> (8 * octet)) as u8;
                let octets = (turn..turn + 8).map(|octet| octet % 8).filter(|&octet| lanes_of(octet) != 0);
                for octet in octets.take((SAMPLES / voxels).max(1)) {
                    let squared = self.in_best_view(simd, index, viewers, voxel, octet);
                    count = append(simd, &mut squares, count, squared.to_array(), lanes_of(octet));
                }
            }
            clipped_mean(simd, &mut squares, count)
        });
        if let Some(mean) = mean {
            let is_far_off = !(0.25..4.0).contains(&(mean / self.mean));
            self.mean += (mean - self.mean) * if starts_over || is_far_off { 1.0 } else { SAMPLE_WEIGHT };
            self.mean = self.mean.max(math::sqrt(LEAST_SQUARED));
        }
    }

    /// The bits of the greatest squared prominence of eight objects, among the viewers that see each.
    /// Objects that are always active count as seen by all.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn in_best_view<S: Simd>(
        &self,
        simd: S,
        index: &Index,
        viewers: &[Viewer],
        voxel: usize,
        octet: usize,
    ) -> u32x8<S> {
        let block = index.voxels[voxel].block_of(8 * octet);
        let spheres = index.blocks.at(block).spheres(simd, octet % 2);
        let importance = floats(simd, index.blocks.importance(block), octet % 2);
        let is_seen_by_all = viewers.len() == 1 || index.voxels[voxel].tree.is_always_active();
        let mut best = u32x8::splat(simd, 0);
        for viewer in viewers {
            let seen = if is_seen_by_all { u64::MAX } else { index.bit_columns.lanes(viewer.slot)[voxel] };
            let seen = seen >> (8 * octet) & bits::first(8);
            if seen != 0 {
                let squared = viewer.prominence::<S, false>(self.nearness[viewer.slot], &spheres, importance);
                best = mask32x8::from_bitmask(simd, seen).select(best.max(squared), best);
            }
        }
        best
    }
}

/// The mean of the roots of the first `count` squares, each clipped to `MOST_OVER_MEAN` times that mean.
/// `None` if all are 0.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn clipped_mean<S: Simd>(simd: S, squares: &mut [u32; 8 * SAMPLES + 8], count: usize) -> Option<f32> {
    squares[count..count + 8].fill(0);
    let (mut sum_of_logs, mut positive) = (0u64, 0);
    for square in &mut squares[..count] {
        *square = (*square).min(MOST_SQUARED.to_bits());
        (sum_of_logs, positive) = (sum_of_logs + u64::from(*square), positive + u64::from(*square > 0));
    }
    // It starts from the geometric mean, which no outlier sways, and rises or falls to the answer.
    let mut mean = math::sqrt(f32::from_bits(sum_of_logs.checked_div(positive)? as u32));
    let octets = &mut squares.as_chunks_mut::<8>().0[..count.div_ceil(8)];
    for octet in octets.iter_mut() {
        *octet = u32x8::load_array(simd, *octet).bitcast::<f32x8<S>>().sqrt().to_bits().to_array();
    }
    for _ in 0..4 {
        let mut sums = f32x8::splat(simd, 0.0);
        for &octet in octets.iter() {
            sums += u32x8::load_array(simd, octet).bitcast::<f32x8<S>>().min(MOST_OVER_MEAN * mean);
        }
        mean = sums.to_array().iter().sum::<f32>() / count as f32;
    }
    Some(mean)
}
