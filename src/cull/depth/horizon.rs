//! What a terrain hides from an eye, to far less than a pixel in height.
//!
//! All is in the terrain's own space, and relative to the eye. Each *quadrant* holds the sightlines that run mostly
//! along one of the grid's four directions, in 256 upright wedges called *columns*. For each grid line across it and
//! each column, the table has the slope below which every sightline has met the ground by that line.

use alloc::vec::Vec;

use glam::{Mat3, Vec3};

use super::lens::{SkewBox, dot};
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::base::{bits, math};

/// A column's width, over the distance ahead.
pub(crate) const COLUMN_ANGLE: f64 = 1.0 / 128.0;
/// The column that starts straight ahead. Quadrants overlap, so that an object between two needs only one.
const MIDDLE: i32 = 144;

/// Every grid line has a row up to the 128th from the eye. From there on, each doubling of the distance has 64.
fn row_of_line(line: u32) -> u32 {
    let level = level_of_line(line);
    (line >> level) + 64 * level
}

fn line_of_row(row: u32) -> u32 {
    let level = (row / 64).saturating_sub(1);
    (row - 64 * level) << level
}

/// At this line, a column is no wider than two to this power of cells.
#[inline(always)]
pub(crate) fn level_of_line(line: u32) -> u32 {
    (line | 64).ilog2() - 6
}

/// A grid line to be entered in the table.
pub(crate) struct LineOfGround<'a> {
    /// Counted from the first beyond the eye.
    pub number: u32,
    /// Where its first column starts, over the distance ahead.
    pub start: f64,
    /// By column, what is to be raised.
    pub slopes: &'a mut [f32],
}

/// Each is by quadrant: along +x, -x, +z and -z. One that was not made has no columns.
#[derive(Clone, Copy, Default)]
struct Quadrants {
    /// The distance to the first line beyond the eye.
    to_first_line: [f32; 4],
    first_row: [u32; 4],
    /// Counted from the first.
    last_row: [u32; 4],
    first_column: [u32; 4],
    columns: [u32; 4],
    /// Of its rows, in `slopes`.
    start: [u32; 4],
}

#[derive(Default)]
pub(crate) struct Horizon {
    /// The rows of the matrix from the world, and their lengths.
    to_local: [Vec3; 3],
    stretch: Vec3,
    quadrants: Quadrants,
    slopes: Vec<f32>,
}

impl Horizon {
    /// Starts over, with no quadrant.
    pub fn begin(&mut self, to_local: Mat3) {
        self.to_local = [0, 1, 2].map(|axis| to_local.row(axis));
        self.stretch = self.to_local.map(Vec3::length).into();
        self.quadrants = Default::default();
        self.slopes.clear();
    }

    /// Makes the rows of some `lines`, for the sightlines that go aside by between these shares of the distance ahead.
    pub fn add_quadrant(
        &mut self,
        quadrant: usize,
        to_first_line: f64,
        [first_line, last_line]: [u32; 2],
        aside: [f64; 2],
        raise: &mut dyn FnMut(LineOfGround),
    ) -> Allocation {
        // With some to spare, for what is partly off screen.
        let [first_column, end] = [(aside[0], -6), (aside[1], 7)]
            .map(|(aside, more)| (aside.clamp(-2.0, 2.0) / COLUMN_ANGLE) as i32 + more);
        let (first_column, end) = (first_column.max(-MIDDLE), end.min(MIDDLE));
        let first_row = first_line.checked_sub(1).map_or(0, |before| row_of_line(before) + 1);
        let rows = (row_of_line(last_line) + 1).saturating_sub(first_row);
        if first_column >= end || rows == 0 {
            return Ok(());
        }
        let (start, columns) = (self.slopes.len(), (end - first_column) as usize);
        // With room to read a vector from the last place.
        self.slopes.try_headroom(start + rows as usize * columns + 8)?;
        self.slopes.resize(start + columns, f32::NEG_INFINITY);
        for row in first_row..first_row + rows {
            let len = self.slopes.len();
            if row > first_row {
                self.slopes.extend_from_within(len - columns..);
            }
            let len = self.slopes.len();
            let (number, start) = (line_of_row(row), f64::from(first_column) * COLUMN_ANGLE);
            raise(LineOfGround { number, start, slopes: &mut self.slopes[len - columns..] });
        }
        self.slopes.extend_from_slice(&[0.0; 8]);
        let all = &mut self.quadrants;
        (all.to_first_line[quadrant], all.start[quadrant]) = (to_first_line as f32, start as u32);
        (all.first_row[quadrant], all.last_row[quadrant]) = (first_row, rows - 1);
        (all.first_column[quadrant], all.columns[quadrant]) =
            ((first_column + MIDDLE) as u32, columns as u32);
        Ok(())
    }

    /// It holds only if it would for any sphere inside the box.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn hides_box<S: Simd>(&self, simd: S, solid: &SkewBox) -> bool {
        let [x, y, z] = self.to_local.map(|row| row.dot(solid.center));
        let [half_x, half_y, half_z] =
            self.to_local.map(|row| solid.arms.transpose_mul_vec3(row).abs().element_sum());
        let is_along_z = z.abs() > x.abs();
        let (ahead, depth, aside, width) =
            if is_along_z { (z, half_z, x, half_x) } else { (x, half_x, z, half_z) };
        let (near, far) = (ahead.abs() - depth, ahead.abs() + depth);
        let most = |value: f32| value / if value > 0.0 { near } else { far };
        let column = |aside: f32| aside / COLUMN_ANGLE as f32 + MIDDLE as f32;
        // A sphere in another quadrant would be looked up there.
        aside.abs() + width < near
            && self.blocks(
                simd,
                2 * usize::from(is_along_z) + usize::from(ahead < 0.0),
                near,
                [column(-most(width - aside)) - 2e-3, column(most(aside + width)) + 2e-3]
                    .map(|column| column as i32),
                most(y + half_y),
            )
    }

    /// Those of `lanes` that it hides. The spheres are relative to the eye.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn hidden_spheres<S: Simd>(&self, simd: S, at: &Spheres<S>, lanes: u8) -> u8 {
        let center = [at.x, at.y, at.z];
        let (x, y, z) =
            (dot(self.to_local[0], center), dot(self.to_local[1], center), dot(self.to_local[2], center));
        let (half_x, half_z, is_along_z) =
            (at.radius * self.stretch.x, at.radius * self.stretch.z, z.abs().simd_gt(x.abs()));
        let (ahead, depth) = (is_along_z.select(z, x), is_along_z.select(half_z, half_x));
        let (aside, width) = (is_along_z.select(x, z), is_along_z.select(half_x, half_z));
        let (one, near) = (f32x8::splat(simd, 1.0), ahead.abs() - depth);
        let (over_near, over_far) = (one / near, one / (ahead.abs() + depth));
        let (left, right, top) = (aside - width, aside + width, y + at.radius * self.stretch.y);
        let left =
            (left * over_near).min(left * over_far) * COLUMN_ANGLE.recip() as f32 + (MIDDLE as f32 - 1e-3);
        let right =
            (right * over_near).max(right * over_far) * COLUMN_ANGLE.recip() as f32 + (MIDDLE as f32 + 1e-3);
        let is_valid =
            near.simd_gt(1e-30) & near.simd_lt(1e30) & left.simd_ge(0.0) & right.simd_lt(2.0 * MIDDLE as f32);
        let zero = i32x8::splat(simd, 0);
        let quadrant = is_along_z.select(zero + 2, zero) + ahead.simd_lt(0.0).select(zero + 1, zero);
        let Quadrants { to_first_line, first_row, last_row, first_column, columns, start } = &self.quadrants;
        let beyond = near - each(simd, to_first_line.map(f32::to_bits), quadrant).bitcast::<f32x8<S>>();
        // As `row_of_line`, which keeps six digits after the first, as a float does before its last 17.
        let coarse = (beyond.bitcast::<i32x8<S>>() >> 17) + (128 - (128f32.to_bits() >> 17) as i32);
        let row = beyond.simd_lt(128.0).select(beyond.to_int::<i32x8<S>>(), coarse)
            - each(simd, *first_row, quadrant);
        let first_column = each(simd, *first_column, quadrant);
        let (left, right) =
            (left.to_int::<i32x8<S>>() - first_column, right.to_int::<i32x8<S>>() - first_column);
        let columns = each(simd, *columns, quadrant);
        let is_valid = is_valid
            & beyond.simd_gt(0.0)
            & (row | left | (columns - right - 1) | (right - left)).simd_gt(-1);
        let row_start = each(simd, *start, quadrant) + row.min(each(simd, *last_row, quadrant)) * columns;
        let (firsts, more) = ((row_start + left).to_array(), (right - left).to_array());
        let (slopes, mut hidden) = ((top * over_near).max(top * over_far).to_array(), 0);
        for lane in bits::ones(lanes & is_valid.to_bitmask() as u8).map(|lane| lane % 8) {
            hidden |=
                u8::from(self.are_above(simd, firsts[lane] as usize, more[lane] as usize, slopes[lane]))
                    << lane;
        }
        hidden
    }

    /// Whether the sightlines in some columns, up to a slope, all meet the ground before they are `near` ahead.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn blocks<S: Simd>(&self, simd: S, quadrant: usize, near: f32, sides: [i32; 2], slope: f32) -> bool {
        let (all, quadrant) = (&self.quadrants, quadrant % 4);
        let (beyond, columns) = (near - all.to_first_line[quadrant], all.columns[quadrant]);
        let row = row_of_line(math::min(beyond, 1e9) as i32 as u32).checked_sub(all.first_row[quadrant]);
        let [left, right] = sides.map(|side| (side as u32).wrapping_sub(all.first_column[quadrant]));
        row.is_some_and(|row| {
            let row_start = all.start[quadrant] + row.min(all.last_row[quadrant]) * columns;
            beyond > 0.0
                && left <= right
                && right < columns
                && self.are_above(simd, (row_start + left) as usize, (right - left) as usize, slope)
        })
    }

    /// Whether an entry and some `more` after it are all above a slope.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn are_above<S: Simd>(&self, simd: S, mut first: usize, mut more: usize, slope: f32) -> bool {
        loop {
            let open =
                (!f32x8::from_slice(simd, &self.slopes[first..first + 8]).simd_gt(slope)).to_bitmask() as u32;
            if more < 8 {
                return open << (31 - more) == 0;
            } else if open != 0 {
                return false;
            }
            (first, more) = (first + 8, more - 8);
        }
    }
}

/// For each lane, the entry of its quadrant.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn each<S: Simd>(simd: S, [a, b, c, d]: [u32; 4], quadrant: i32x8<S>) -> i32x8<S> {
    look_up(simd, [a, b, c, d, a, b, c, d], quadrant.bitcast()).bitcast()
}

impl HeapSize for Horizon {
    fn heap_size(&self) -> usize {
        self.slopes.heap_size()
    }
}
