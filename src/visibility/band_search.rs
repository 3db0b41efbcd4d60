//! Finds the objects of a bucket whose band may have changed, eight at a time.
//!
//! An object's band suited its distance at the last search, and only changes when the distance passes a
//! *threshold*: an edge plus or minus the hysteresis. Nothing here decides a band. It only rules objects out,
//! and leaves every close call to the exact test.

use glam::{Vec3, Vec3A};

use super::bands::{Bands, INWARD};
use crate::api::Id;
use crate::base::simd::*;
use crate::base::{bits, math};
use crate::cull::{Visit, squared_distance};
use crate::geometry::KERNEL_ERROR;
use crate::index::{FANOUT, Index, Voxel};

/// The squares of shorter distances underflow.
const LEAST_DOUBT: f32 = 1e-18;

/// No voxel's slack is more than this share of its bucket's size, so only thresholds that near it count.
const MOST_SLACK: f32 = 1.0 / 64.0;

/// A view's focus, in single precision.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub point: Vec3,
    pub axis: Vec3,
}

impl Origin {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn distances<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
        squared_distance(self.point, self.axis, x, y, z).sqrt()
    }

    /// No point's distances from the two differ by more.
    #[inline(always)]
    fn travel_to(&self, other: &Self) -> f32 {
        if self.axis == other.axis { self.point.distance(other.point) + LEAST_DOUBT } else { f32::INFINITY }
    }
}

/// By child, how far the focus can go from `origin` before any of its objects reaches a threshold.
#[derive(Clone, Copy, Default)]
pub(super) struct Slack {
    origin: Origin,
    left: [[f32; 8]; FANOUT / 8],
}

/// What may have happened to a bucket's objects since the last search.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Since {
    /// They have kept still, so the old focus gives their old distances.
    Still,
    /// They have moved within their voxels' bounds.
    Moved,
    /// Anything.
    Edited,
}

pub(super) struct BandSearch<'a> {
    pub index: &'a Index,
    /// By an id's index.
    pub held: &'a [u8],
    pub before: Origin,
    pub now: Origin,
}

impl BandSearch<'_> {
    /// Adds to `suspects` those of the visible lanes that were seen in the last search, and whose band may
    /// have changed since. It may add other visible lanes too. Returns the children that it added to.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        visit: &Visit,
        bands: &Bands,
        since: Since,
        slack: &mut Slack,
        suspects: &mut [u64; FANOUT],
    ) -> u64 {
        let (node, visible) = (&self.index.nodes[visit.bucket.node as usize], &visit.bucket.result.lanes);
        if since != Since::Still {
            *slack = Slack::default();
        }
        let size = |origin: Origin| origin.point.abs().element_sum();
        let doubt =
            (node.bounds.magnitude() + size(self.before) + size(self.now)) * KERNEL_ERROR + LEAST_DOUBT;
        let [near, far] = self.span(splat(simd, node.bounds.low), splat(simd, node.bounds.high), doubt);
        let thresholds = bands.below(simd, far[0]) & !bands.below(simd, near[0]);
        if thresholds == 0 && since != Since::Edited {
            return 0;
        }

        // By way of the old focus, since the searches in between may not have come here.
        let travel = slack.origin.travel_to(&self.before) + self.before.travel_to(&self.now);
        slack.origin = self.now;
        let most_slack =
            if since == Since::Still { node.bounds.size().max_element() * MOST_SLACK } else { 0.0 };
        let (mut nears, mut fars) = ([[0.0; 8]; FANOUT / 8], [[0.0; 8]; FANOUT / 8]);
        let mut children = if since == Since::Edited { node.all() } else { 0 };
        for octet in 0..node.len().div_ceil(8) {
            let left = f32x8::load_array(simd, slack.left[octet]);
            let left = left.mul_add(1.0 - KERNEL_ERROR, -travel * (1.0 + 4.0 * KERNEL_ERROR));
            slack.left[octet] = left.to_array();
            let is_due = left.simd_le(2.0 * doubt);
            let [near, far] =
                self.span(corner(simd, &node.low, octet), corner(simd, &node.high, octet), doubt);
            (nears[octet], fars[octet]) = (near.to_array(), far.to_array());
            for threshold in bits::ones(thresholds).map(|which| bands.threshold(which)) {
                children |=
                    (is_due & near.simd_le(threshold) & far.simd_gt(threshold)).to_bitmask() << (8 * octet);
            }
        }
        for child in bits::ones(children) {
            if visible[child] == 0 {
                children ^= 1 << child;
                continue;
            }
            for &block in self.index.voxels[node.child(child) as usize].used_blocks() {
                match since {
                    Since::Still => self.index.blocks.at(block).prefetch_spheres(),
                    _ => prefetch(self.index.blocks.at(block).ids()),
                }
            }
        }

        let mut found = 0;
        for child in bits::ones(children) {
            let voxel = &self.index.voxels[node.child(child) as usize];
            let passed = bands.below(simd, nears.as_flattened()[child] - most_slack);
            let crossing = bands.below(simd, fars.as_flattened()[child] + most_slack) & !passed;
            let lanes = visible[child]
                & if since == Since::Still {
                    let (lanes, gap) = self.passing(simd, voxel, bands, crossing, doubt);
                    slack.left.as_flattened_mut()[child] = math::min(gap, most_slack);
                    lanes
                } else {
                    self.misfits(simd, voxel, bands, passed, crossing, doubt)
                };
            suspects[child] |= lanes;
            found |= u64::from(lanes != 0) << child;
        }
        found
    }

    /// The points of eight boxes are further than the first from both focuses, and nearer than the second.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn span<S: Simd>(&self, low: [f32x8<S>; 3], high: [f32x8<S>; 3], doubt: f32) -> [f32x8<S>; 2] {
        let (x, y, z) = (high[0] - low[0], high[1] - low[1], high[2] - low[2]);
        let radius = x.mul_add(x, y.mul_add(y, z * z)).sqrt().mul_add(0.5, 2.0 * doubt);
        let center = [x.mul_add(0.5, low[0]), y.mul_add(0.5, low[1]), z.mul_add(0.5, low[2])];
        let (before, now) = (self.before.distances(center), self.now.distances(center));
        [before.min(now) - radius, before.max(now) + radius]
    }

    /// The lanes that may have passed one of the `crossing` thresholds in the direction in which it counts,
    /// and the least gap between any lane and one of them.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn passing<S: Simd>(
        &self,
        simd: S,
        voxel: &Voxel,
        bands: &Bands,
        crossing: u32,
        doubt: f32,
    ) -> (u64, f32) {
        let (mut lanes, mut gap) = (0, f32x8::splat(simd, f32::INFINITY));
        for octet in 0..voxel.len().div_ceil(8) {
            let Spheres { x, y, z, .. } =
                self.index.blocks.at(voxel.block_of(8 * octet)).spheres(simd, octet % 2);
            let (before, now) = (self.before.distances([x, y, z]), self.now.distances([x, y, z]));
            for which in bits::ones(crossing) {
                let (inner, outer) = if which < INWARD { (before, now) } else { (now, before) };
                let threshold = bands.threshold(which);
                let passes = (inner - doubt).simd_le(threshold) & (outer + doubt).simd_ge(threshold);
                lanes |= passes.to_bitmask() << (8 * octet);
                gap = gap.min((now - threshold).abs());
            }
        }
        (lanes, gap.to_array().into_iter().fold(f32::INFINITY, math::min))
    }

    /// The lanes whose band may not suit their distance. All are beyond the thresholds in `passed`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn misfits<S: Simd>(
        &self,
        simd: S,
        voxel: &Voxel,
        bands: &Bands,
        passed: u32,
        crossing: u32,
        doubt: f32,
    ) -> u64 {
        let count = |thresholds: u32| (thresholds as u16).count_ones() as i32;
        let (lowest, highest) = (count(passed), count((passed | crossing) >> INWARD));
        let mut lanes = 0;
        for octet in 0..voxel.len().div_ceil(8) {
            let block = self.index.blocks.at(voxel.block_of(8 * octet));
            let mut held = [0; 8];
            for (band, &id) in held.iter_mut().zip(block.lane(8 * octet).ids_of_octet()) {
                *band = self.held[Id(id).index()].into();
            }
            let held = i32x8::load_array(simd, held);
            let mut misfits = held.simd_lt(lowest) | held.simd_gt(highest);
            if crossing != 0 {
                let Spheres { x, y, z, .. } = block.spheres(simd, octet % 2);
                let now = self.now.distances([x, y, z]);
                for which in bits::ones(crossing) {
                    let (threshold, edge) = (bands.threshold(which), (which % INWARD) as i32);
                    misfits |= match which < INWARD {
                        true => held.simd_le(edge) & (now + doubt).simd_ge(threshold),
                        false => held.simd_gt(edge) & (now - doubt).simd_le(threshold),
                    };
                }
            }
            lanes |= misfits.to_bitmask() << (8 * octet);
        }
        lanes
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, point: Vec3A) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, point.x), f32x8::splat(simd, point.y), f32x8::splat(simd, point.z)]
}

#[inline(always)]
fn corner<S: Simd>(simd: S, [x, y, z]: &[[f32; FANOUT]; 3], octet: usize) -> [f32x8<S>; 3] {
    [floats(simd, x, octet), floats(simd, y, octet), floats(simd, z, octet)]
}
