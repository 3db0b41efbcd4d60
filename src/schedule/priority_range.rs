//! Fits the range of prominence that earns a layer's rates to what is in view, so that the periods
//! spread even where every object is small.

use glam::{Vec2, Vec3A};
use smallvec::SmallVec;

use super::members::Members;
use super::viewer::Viewer;
use crate::api::MAX_VIEWS;
use crate::base::math::BITS_PER_OCTAVE;
use crate::base::simd::*;
use crate::base::{bits, math};
use crate::index::Index;

// Prominence is squared, so an octave here is half of one in screen size.

/// An object a quarter of the view's half height in radius earns the best rate, whatever else is in view.
const ALWAYS_BEST: f32 = -4.0;
/// The best and the worst rate are at least a factor of four in size apart.
const LEAST_RANGE: f32 = 4.0;
/// And at most a factor of 128, so that dust does not lift specks towards the best rate.
const MOST_RANGE: f32 = 14.0;
/// Nothing smaller is sampled, so that points and objects of no importance do not stretch the priority range.
const SMALLEST: f32 = -60.0;
/// How many vectors of objects are sampled.
const SAMPLES: usize = 24;
/// A long queue that has not changed much is sampled once in this many steps.
const STEPS_A_SAMPLE: u32 = 4;
/// Samples are noisy, and each change of the priority range reorders the queue and spoils its cut-off. So they
/// are averaged, and the priority range only follows once it is this many octaves off.
const SAMPLE_WEIGHT: f32 = 0.25;
const TOLERANCE: f32 = 0.75;

pub(super) struct PriorityRange {
    /// The octaves of prominence that earn the worst (x) and the best (y) rate.
    pub octaves: Vec2,
    averaged: Vec2,
    /// By slot, `Viewer::nearness`.
    pub nearness: [f32; MAX_VIEWS as usize],
}

impl Default for PriorityRange {
    fn default() -> Self {
        let octaves = Vec2::new(ALWAYS_BEST - LEAST_RANGE, ALWAYS_BEST);
        Self { octaves, averaged: octaves, nearness: [1.0; MAX_VIEWS as usize] }
    }
}

impl PriorityRange {
    pub fn follow(&mut self, index: &Index, members: &Members, viewers: &[Viewer], step: u32) {
        let voxels = members.visible_voxels();
        let starts_over = voxels.len() <= SAMPLES || members.arrivals > members.in_view / 4;
        if viewers.is_empty() || voxels.is_empty() || !starts_over && !step.is_multiple_of(STEPS_A_SAMPLE) {
            return;
        }
        let stride = voxels.len().div_ceil(SAMPLES);
        let sampled = voxels[(step / STEPS_A_SAMPLE) as usize % stride..].iter().step_by(stride);
        let centers: SmallVec<[Vec3A; SAMPLES]> = sampled
            .clone()
            .map(|entry| index.at(entry.voxel as usize, entry.lanes.trailing_zeros() as usize))
            .map(|at| index.block(at).center(at.lane).into())
            .collect();
        for viewer in viewers {
            let (kept, sampled) = (&mut self.nearness[viewer.slot], viewer.nearness(&centers));
            if starts_over || !(0.4..2.5).contains(&(sampled / *kept)) {
                *kept = sampled;
            }
        }

        let mut spread = Spread::default();
        for entry in sampled {
            let octets = (0..8).filter(|octet| (entry.lanes >> (8 * octet)) as u8 != 0);
            for octet in octets.take((SAMPLES / voxels.len()).max(1)) {
                let prominence = vectorized!(index.vectors, simd => {
                    best_prominence(simd, index, viewers, self, entry.voxel as usize, octet).to_array()
                });
                for lane in bits::ones((entry.lanes >> (8 * octet)) as u8) {
                    let octaves = prominence[lane % 8] as f32 / BITS_PER_OCTAVE as f32 - 127.0;
                    if octaves >= SMALLEST {
                        spread.add(octaves);
                    }
                }
            }
        }
        if spread.count == 0.0 {
            return;
        }
        self.averaged =
            self.averaged.lerp(spread.range().into(), if starts_over { 1.0 } else { SAMPLE_WEIGHT });
        if starts_over || (self.averaged - self.octaves).abs().max_element() > TOLERANCE {
            self.octaves = self.averaged;
        }
    }
}

/// The greatest prominence of eight objects among the viewers that see each. Objects that are always
/// active count as seen by all.
#[inline(always)]
pub(super) fn best_prominence<S: Simd>(
    simd: S,
    index: &Index,
    viewers: &[Viewer],
    range: &PriorityRange,
    voxel: usize,
    octet: usize,
) -> i32x8<S> {
    let block = index.voxels[voxel].block_of(8 * octet);
    let spheres = index.blocks[block].spheres(simd, octet % 2);
    let importance = floats(simd, index.blocks.importance(block), octet % 2);
    let is_seen_by_all = viewers.len() == 1 || index.voxels[voxel].tree.is_always_active();
    let mut best = i32x8::splat(simd, 0);
    for viewer in viewers {
        let seen = if is_seen_by_all { u64::MAX } else { index.bit_columns.lanes(viewer.slot)[voxel] }
            >> (8 * octet)
            & 0xff;
        if seen != 0 {
            let prominence = viewer.prominence::<S, false>(range.nearness[viewer.slot], &spheres, importance);
            best = mask32x8::from_bitmask(simd, seen).select(best.max(prominence), best);
        }
    }
    best
}

struct Spread {
    count: f32,
    sum: f32,
    squares: f32,
    least: f32,
    most: f32,
}

impl Default for Spread {
    fn default() -> Self {
        Self { count: 0.0, sum: 0.0, squares: 0.0, least: f32::INFINITY, most: f32::NEG_INFINITY }
    }
}

impl Spread {
    #[inline]
    fn add(&mut self, octaves: f32) {
        // An object around the eye is off any scale.
        let octaves = math::min(octaves, 0.0);
        self.count += 1.0;
        self.sum += octaves;
        self.squares += octaves * octaves;
        (self.least, self.most) = (math::min(self.least, octaves), math::max(self.most, octaves));
    }

    /// The octaves that earn the worst and the best rate.
    fn range(&self) -> (f32, f32) {
        let mean = self.sum / self.count;
        let deviation = math::sqrt((self.squares / self.count - mean * mean).max(1.0));
        let low = (mean - 1.25 * deviation).max(self.least);
        let high = (mean + 1.75 * deviation).min(self.most).max(low + LEAST_RANGE).min(ALWAYS_BEST);
        (low.min(high - LEAST_RANGE).max(high - MOST_RANGE), high)
    }
}
