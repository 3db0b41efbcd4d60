//! Fills a horizon table from a heightfield. Along a grid line the ground is the same however the cells are split.

use alloc::vec::Vec;

use glam::{DVec2, DVec3};

use super::canvas::Pace;
use super::heightfield::{Block, HOLE, Heightfield};
use super::placement::Placement;
use crate::base::memory::{Allocation, TryGrow};
use crate::base::simd::*;
use crate::cull::depth::{COLUMN_ANGLE, Horizon, Lens, LineOfGround, level_of_line};

/// An eye that is further from the field than this many cells gets no horizon.
pub(super) const FURTHEST_EYE: f64 = 1e6;

/// At a line that is nearer than this many cells, columns are too narrow for single precision.
const NEAREST_LINE: f64 = 0.05;

/// `line` is room to work in.
pub(super) fn fill(
    horizon: &mut Horizon,
    (field, placement): (&Heightfield, &Placement),
    (lens, vectors): (&Lens, Vectors),
    line: &mut Vec<f32>,
    pace: &mut Pace,
) -> Allocation {
    horizon.begin(placement.to_local.as_mat3());
    // A line has at most one sample for each column, and some to spare.
    line.try_extend_to(320, || 0.0)?;
    let eye = placement.local(lens.eye);
    let edges = placement.edges_of_view(lens);
    for quadrant in 0..4 {
        let (axis, sign) = (quadrant / 2, if quadrant % 2 == 0 { 1.0 } else { -1.0 });
        let turned = |point: DVec3| {
            if axis == 0 { DVec2::new(point.x, point.z) } else { DVec2::new(point.z, point.x) }
        };
        let (place, cells) = (turned(eye), field.cells[axis] as f64);
        // Lines are counted from the side of the field that the quadrant runs away from.
        let from_start = if sign > 0.0 { place.x } else { cells - place.x };
        let first = libm::floor(from_start) + 1.0;
        if first > cells {
            continue;
        }
        let to_first_line = first - from_start;
        let aside = range_aside(edges.map(|edge| turned(edge) * DVec2::new(sign, 1.0)));
        horizon.add_quadrant(
            quadrant,
            to_first_line,
            [-first as u32, (cells - first) as u32],
            aside,
            &mut |ground| {
                let from_start = first + f64::from(ground.number);
                let crossing = Crossing {
                    axis,
                    line: if sign > 0.0 { from_start } else { cells - from_start } as usize,
                    distance: to_first_line + f64::from(ground.number),
                    eye: DVec2::new(place.y, eye.y),
                };
                if crossing.distance >= NEAREST_LINE && pace.allows(1) {
                    crossing.raise(field, ground, line, vectors);
                }
            },
        )?;
    }
    Ok(())
}

/// The least and greatest share by which a sightline goes aside, given the view's four edges as ahead and aside.
fn range_aside(edges: [DVec2; 4]) -> [f64; 2] {
    let mut range = [f64::INFINITY, f64::NEG_INFINITY];
    for (position, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.x > 0.0) {
        for other in [0, 1, 3].map(|turn| edges[(position + turn) % 4]) {
            // On the way to an edge that points back, sightlines run straight to one side.
            let aside = if other.x > 0.0 { other.y / other.x } else { edge.perp_dot(other) * f64::INFINITY };
            range = [range[0].min(aside), range[1].max(aside)];
        }
    }
    range
}

/// A grid line that sightlines cross.
struct Crossing {
    /// 0 if they run along x, and 1 if along z.
    axis: usize,
    line: usize,
    distance: f64,
    /// Its place along the line, and its height.
    eye: DVec2,
}

impl Crossing {
    /// Raises each column to the least slope of the ground in it.
    #[inline(never)]
    fn raise(&self, field: &Heightfield, ground: LineOfGround, samples: &mut [f32], vectors: Vectors) {
        let level = (level_of_line(ground.number) as i32).min(field.root().level.max(1));
        let (unit, length) = (f64::from(1 << level), field.cells[1 - self.axis] as f64);
        let (start, width) = (self.eye.x + ground.start * self.distance, COLUMN_ANGLE * self.distance);
        // Only the columns that lie wholly on the field.
        let first = (1.0 - start / width) as usize;
        let end = (((length - start) / width - 1e-6) as usize).min(ground.slopes.len());
        let Some(slopes) = ground.slopes.get_mut(first..end).filter(|slopes| slopes.len() >= 8) else {
            return;
        };

        // From here on, places are in samples or blocks, from the first that is needed.
        let (start, width) = ((start + first as f64 * width) / unit, width / unit);
        let (skipped, last) = (start as usize, (start + slopes.len() as f64 * width) as usize + 2);
        let Some(needed) = samples.get_mut(..=last - skipped) else { return };
        self.read(field, level, skipped, needed);
        let (start, width) = ((start - skipped as f64) as f32, width as f32);
        vectorized!(vectors, simd => for first in (0..slopes.len()).step_by(8) {
            let (first, one) = (first.min(slopes.len() - 8), f32x8::splat(simd, 1.0));
            let places = (lane_numbers(simd, u8::MAX) + first as u32).bitcast::<i32x8<_>>().to_float::<f32x8<_>>() * width + start;
            let before = places.to_int::<i32x8<_>>();
            let from = places - before.to_float::<f32x8<_>>();
            // No column is wider than a sample, so it lies within three, and all eight within ten.
            let (to, base) = (from + width, before.to_array()[0]);
            let (steps, near) = ((before - base).bitcast(), &samples[base as usize..][..10]);
            let (a, b, c) = (chosen(simd, near, steps), chosen(simd, &near[1..], steps), chosen(simd, &near[2..], steps));
            let least = if level == 0 {
                let at_end = to.simd_gt(1.0).select(b.min(b * (one + one - to) + c * (to - one)), a * (one - to) + b * to);
                at_end.min(a * (one - from) + b * from)
            } else {
                to.simd_ge(1.0).select(a.min(b), a)
            };
            let slopes = &mut slopes[first..first + 8];
            slopes.copy_from_slice(&f32x8::from_slice(simd, slopes).max(least).to_array());
        });
    }

    /// Writes the slopes to the line's samples from the `first` on, or above level 0 to the least of each block that it
    /// passes through.
    fn read(&self, field: &Heightfield, level: i32, first: usize, samples: &mut [f32]) {
        let stride = field.cells[0] + 1;
        let (line_start, step) = if self.axis == 0 { (self.line, stride) } else { (self.line * stride, 1) };
        let (blocks, scale) = (field.blocks_at(level), self.distance.recip());
        let across = (self.line as u32 >> level).min(blocks[self.axis] - 1);
        for (along, sample) in (first..).zip(samples) {
            let height = match level {
                0 if along <= field.cells[1 - self.axis] => field.heights[line_start + along * step],
                1.. if along < blocks[1 - self.axis] as usize => {
                    let place = if self.axis == 0 { [across, along as u32] } else { [along as u32, across] };
                    field.range(Block { level, place })[0]
                }
                _ => HOLE,
            };
            *sample = ((f64::from(height) - self.eye.y) * scale) as f32;
        }
    }
}

#[inline(always)]
fn chosen<S: Simd>(simd: S, samples: &[f32], lanes: u32x8<S>) -> f32x8<S> {
    look_up(simd, floats(simd, samples, 0).to_bits().to_array(), lanes).bitcast()
}
