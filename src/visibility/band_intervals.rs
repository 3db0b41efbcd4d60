//! Finds the objects of a bucket whose band may have changed, where bands go by screen size or by the distance to the
//! surface. Both depend on each object's radius, so bounds rule out little, and the visible objects are measured eight
//! at a time. As in `band_search`, nothing here decides a band. The same intervals spare a draw list most look-ups.

use super::band_search::Since;
use super::bands::{Bands, INWARD, Measure};
use super::ruler::Ruler;
use crate::api::Id;
use crate::base::bits;
use crate::base::simd::*;
use crate::cull::{Gauge, Visit, squared_distance};
use crate::geometry::KERNEL_ERROR;
use crate::index::{Block, FANOUT, Index};

/// The squares of shorter distances underflow.
const LEAST_DOUBT: f32 = 1e-18;

#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub ruler: Ruler,
    detail: f32,
    /// What makes a radius a measure of size, unless that could leave the range of single precision.
    size_factor: Option<f32>,
    /// How far a distance may be off.
    doubt: f32,
}

#[derive(Clone, Copy)]
pub(super) struct BandSpan {
    pub band: u32,
    above: f32,
    below: f32,
}

impl BandSpan {
    pub const EMPTY: Self = Self { band: 0, above: 0.0, below: 0.0 };

    /// A bit for each of a block's distances that is in it.
    #[inline(always)]
    pub fn holds<S: Simd>(&self, [low, high]: [f32x8<S>; 2]) -> u16 {
        let (low, high) = (
            low.simd_gt(self.above) & low.simd_lt(self.below),
            high.simd_gt(self.above) & high.simd_lt(self.below),
        );
        (low.to_bitmask() | high.to_bitmask() << 8) as u16
    }
}

impl Scale {
    /// For objects whose bounds have at most this magnitude.
    pub fn new(gauge: &Gauge, magnitude: f32) -> Self {
        let ruler = Ruler::new(gauge);
        let size = magnitude + ruler.eye.abs().element_sum() + ruler.focus.abs().element_sum();
        let size_factor = Some((gauge.size_scale * gauge.detail_scale) as f32)
            .filter(|factor| (1e-20..1e20).contains(factor));
        Self {
            ruler,
            detail: gauge.detail_scale as f32,
            size_factor,
            doubt: size * KERNEL_ERROR + LEAST_DOUBT,
        }
    }

    /// The least and the most that the measures of eight objects can be.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn interval<S: Simd>(&self, measure: Measure, at: &Spheres<S>, boxes: u8) -> [f32x8<S>; 2] {
        let (Self { ruler, detail, size_factor, doubt }, simd) = (self, at.x.simd);
        if measure == Measure::Size {
            let Some(factor) = size_factor else {
                return [f32x8::splat(simd, f32::NEG_INFINITY), f32x8::splat(simd, f32::INFINITY)];
            };
            let size = at.radius * -factor;
            let (least, most) = (
                size.mul_add(1.0 + KERNEL_ERROR, -f32::MIN_POSITIVE),
                size.mul_add(1.0 - KERNEL_ERROR, f32::MIN_POSITIVE),
            );
            if !ruler.is_perspective {
                return [least, most];
            }
            let distance = squared_distance(ruler.eye, glam::Vec3::ZERO, at.x, at.y, at.z).sqrt();
            return [least / (distance - *doubt).max(f32::MIN_POSITIVE), most / (distance + *doubt)];
        }
        // A box's nearest point lies between its bounding sphere and its centre.
        let distance = squared_distance(ruler.focus, ruler.axis, at.x, at.y, at.z).sqrt();
        let nearest = distance - at.radius;
        let furthest = mask32x8::from_bitmask(simd, boxes.into()).select(distance, nearest);
        [(nearest - *doubt).max(0.0) / *detail, (furthest + *doubt).max(0.0) / *detail]
    }

    /// The distances at which `band` is evident. There are none unless the bands go by the centre.
    #[inline(always)]
    pub fn span_of(&self, bands: &Bands, band: u32) -> BandSpan {
        let (edge, margin) = (band as usize, 2.0 * self.doubt);
        let above = edge
            .checked_sub(1)
            .map_or(f32::NEG_INFINITY, |edge| bands.threshold(edge) * self.detail + margin);
        let below = match bands.measure {
            Measure::DistanceToCenter if edge < bands.edges().len() => {
                bands.threshold(INWARD + edge) * self.detail - margin
            }
            Measure::DistanceToCenter => f32::INFINITY,
            _ => f32::NEG_INFINITY,
        };
        BandSpan { band, above, below }
    }

    /// The bands of a block's objects at these `distances`, and a bit for each that could hold another: one that is
    /// within the hysteresis of an edge. Their bands must have been given under this gauge, where they are now.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn evident_bands<S: Simd>(
        &self,
        bands: &Bands,
        block: Block,
        distances: [f32x8<S>; 2],
        boxes: u16,
    ) -> ([u32x8<S>; 2], u16) {
        let (simd, mut stretch) = (distances[0].simd, self.detail);
        let [low, high] = distances;
        let mut intervals = [[low - self.doubt, low + self.doubt], [high - self.doubt, high + self.doubt]];
        if bands.measure != Measure::DistanceToCenter {
            for (half, interval) in intervals.iter_mut().enumerate() {
                *interval =
                    self.interval(bands.measure, &block.spheres(simd, half), (boxes >> (8 * half)) as u8);
            }
            stretch = 1.0;
        }
        let none = u32x8::splat(simd, 0);
        let (mut passed, mut are_evident) = ([none; 2], [mask32x8::splat(simd, true); 2]);
        for edge in 0..bands.edges().len() {
            let [outward, inward] = [edge, INWARD + edge].map(|which| bands.threshold(which) * stretch);
            for (half, [least, most]) in intervals.into_iter().enumerate() {
                let is_beyond = least.simd_gt(outward);
                are_evident[half] &= is_beyond | most.simd_lt(inward);
                passed[half] -= is_beyond.select(!none, none);
            }
        }
        (passed, !(are_evident[0].to_bitmask() | are_evident[1].to_bitmask() << 8) as u16)
    }
}

/// As `BandSearch::run`. `gauges` are those of the last search and of this one.
pub(super) fn find_suspects(
    index: &Index,
    held: &[u8],
    gauges: [&Gauge; 2],
    visit: &Visit,
    (bands, since): (&Bands, Since),
    suspects: &mut [u64; FANOUT],
) -> u64 {
    let (node, visible) = (&index.nodes[visit.bucket.node as usize], &visit.bucket.result.lanes);
    let [before, now] = gauges.map(|gauge| Scale::new(gauge, node.bounds.magnitude()));
    let mut found = 0;
    vectorized!(index.vectors, simd => {
        for (child, &voxel) in node.children().iter().enumerate().filter(|&(child, _)| visible[child] != 0) {
            let (voxel, mut lanes) = (&index.voxels[voxel as usize], 0);
            for octet in bits::ones(!from_bytes(simd, visible[child].to_le_bytes()).simd_eq(0).to_bitmask() as u8) {
                let first = index.blocks.at(voxel.block_of(8 * octet)).lane(8 * octet);
                let (at, boxes) = (first.octet().load(simd), (voxel.boxes >> (8 * octet)) as u8);
                let ([least, most], mut misfits) = (now.interval(bands.measure, &at, boxes), mask32x8::splat(simd, false));
                if since == Since::Still {
                    // The bands that they hold lie scattered, and suited their old measures.
                    let [old_least, old_most] = before.interval(bands.measure, &at, boxes);
                    for edge in 0..bands.edges().len() {
                        let [outward, inward] = [bands.threshold(edge), bands.threshold(INWARD + edge)];
                        misfits |= old_least.simd_le(outward) & most.simd_ge(outward);
                        misfits |= old_most.simd_ge(inward) & least.simd_le(inward);
                    }
                } else {
                    let held = i32x8::load_array(simd, first.ids_of_octet().map(|id| held[Id(id).index()].into()));
                    misfits = held.simd_gt(bands.edges().len() as i32);
                    for edge in 0..bands.edges().len() {
                        misfits |= held.simd_le(edge as i32) & most.simd_ge(bands.threshold(edge));
                        misfits |= held.simd_gt(edge as i32) & least.simd_le(bands.threshold(INWARD + edge));
                    }
                }
                lanes |= misfits.to_bitmask() << (8 * octet);
            }
            suspects[child] |= lanes & visible[child];
            found |= u64::from(lanes & visible[child] != 0) << child;
        }
    });
    found
}
