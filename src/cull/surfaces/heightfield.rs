//! A grid of heights, and the least and greatest height in blocks of its cells.

use alloc::vec::Vec;

use glam::{DVec3, Vec3A};

use crate::api::{Error, ErrorKind, MAX_HEIGHTFIELD_SIDE, Result, check};
use crate::base::math;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::strided::Strided;
use crate::geometry::Aabb;

/// The least height where there is a hole. It is lower than any other, and still a number in sums.
pub(super) const HOLE: f32 = -1e30;

/// A square of 2 to the power `level` cells on a side. Below level 0 it is a part of one cell.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub level: i32,
    /// In blocks of that size.
    pub place: [u32; 2],
}

pub(crate) struct Heightfield {
    pub(super) bounds: Aabb,
    /// Along x and z.
    pub(super) cells: [usize; 2],
    /// By row and column.
    pub(super) heights: Vec<f32>,
    /// The least and greatest height of each block, by level from 1, row and column.
    ranges: Vec<[f32; 2]>,
    level_starts: [u32; 16],
}

impl Heightfield {
    /// How many heights a field of this size has, if it is valid.
    pub fn check_size(columns: u32, rows: u32) -> Result<u32> {
        for (subject, side) in [("columns", columns), ("rows", rows)] {
            if side < 2 {
                return Err(Error::invalid(subject, "must be at least 2").got(side));
            } else if side > MAX_HEIGHTFIELD_SIDE {
                return Err(Error::new(ErrorKind::Limit, subject, "is past the limit of 16385").got(side));
            }
        }
        Ok(columns * rows)
    }

    /// The bounds of a host's field, if it is valid. Its size must be.
    pub fn check(heights: Strided<f32>, columns: u32, rows: u32) -> Result<Aabb> {
        let (mut least, mut most) = (f32::INFINITY, f32::NEG_INFINITY);
        for (position, height) in heights.iter().enumerate().filter(|(_, height)| !height.is_nan()) {
            check::coordinates("heights", &[height]).map_err(|error| error.at(position))?;
            (least, most) = (math::min(least, height), math::max(most, height));
        }
        let (least, most) = if least <= most { (least, most) } else { (0.0, 0.0) };
        Ok(Aabb {
            low: Vec3A::new(0.0, least, 0.0),
            high: Vec3A::new((columns - 1) as f32, most, (rows - 1) as f32),
        })
    }

    /// `bounds` are from `check`.
    pub fn new(heights: Strided<f32>, bounds: Aabb) -> Allocation<Self> {
        let cells = [bounds.high.x as usize, bounds.high.z as usize];
        let mut field = Self { bounds, cells, heights: Vec::new(), ranges: Vec::new(), level_starts: [0; _] };
        field.heights.try_room(heights.len())?;
        field.heights.extend(heights.iter().map(|height| if height.is_nan() { HOLE } else { height }));
        for level in 1..=field.root().level {
            let (start, [columns, rows]) = (field.ranges.len(), field.blocks_at(level));
            field.level_starts[level as usize] = start as u32;
            field.ranges.try_room(start + (columns * rows) as usize)?;
            for number in 0..columns * rows {
                let mut range = [f32::INFINITY, HOLE];
                for child in
                    field.children(Block { level, place: [number % columns, number / columns] }, [0, 0])
                {
                    let [least, most] = field.range(child);
                    range = [math::min(range[0], least), math::max(range[1], most)];
                }
                field.ranges.push(range);
            }
        }
        Ok(field)
    }

    pub(super) fn root(&self) -> Block {
        Block { level: self.cells[0].max(self.cells[1]).next_power_of_two().ilog2() as i32, place: [0, 0] }
    }

    #[inline]
    pub(super) fn blocks_at(&self, level: i32) -> [u32; 2] {
        self.cells.map(|cells| if level < 0 { cells << -level } else { cells.div_ceil(1 << level) } as u32)
    }

    /// Starts with the child that has this place in the block, and ends with the opposite one.
    #[inline]
    pub(super) fn children(&self, block: Block, first: [u32; 2]) -> impl Iterator<Item = Block> + use<> {
        let (level, [columns, rows]) = (block.level - 1, self.blocks_at(block.level - 1));
        (0..4u32)
            .map(move |turn| {
                [2 * block.place[0] + (turn & 1 ^ first[0]), 2 * block.place[1] + (turn >> 1 ^ first[1])]
            })
            .filter(move |place| place[0] < columns && place[1] < rows)
            .map(move |place| Block { level, place })
    }

    /// The least and the greatest height, whichever way the cells are split. The least is `HOLE` if it has one.
    #[inline(never)]
    pub(super) fn range(&self, Block { level, place: [x, z] }: Block) -> [f32; 2] {
        if level > 0 {
            return self.ranges
                [(self.level_starts[level as usize] + z * self.blocks_at(level)[0] + x) as usize];
        }
        let (corners, parts) = (self.corners(x as usize >> -level, z as usize >> -level), 1u32 << -level);
        let [a, b, c, d] = corners;
        let whole =
            [math::min(math::min(a, b), math::min(c, d)), math::max(math::max(a, b), math::max(c, d))];
        if level == 0 || whole[0] == HOLE {
            return whole;
        }
        // Either diagonal passes through the corners of the parts that it crosses, so the extremes are at corners.
        let mut range = [f64::INFINITY, f64::NEG_INFINITY];
        for corner in 0..4 {
            let [u, v] = [x % parts + corner % 2, z % parts + corner / 2]
                .map(|step| f64::from(step) / f64::from(parts));
            for height in both_splits(corners, u, v) {
                range = [range[0].min(height), range[1].max(height)];
            }
        }
        [(range[0] as f32).next_down(), (range[1] as f32).next_up()]
    }

    fn corners(&self, column: usize, row: usize) -> [f32; 4] {
        let (first, stride) = (row * (self.cells[0] + 1) + column, self.cells[0] + 1);
        [first, first + 1, first + stride, first + stride + 1].map(|sample| self.heights[sample])
    }

    pub(super) fn covers(&self, point: DVec3) -> bool {
        (0.0..=self.cells[0] as f64).contains(&point.x) && (0.0..=self.cells[1] as f64).contains(&point.z)
    }

    /// Whether a point is on or under the ground, however its cell is split, or deep in a hole.
    pub(super) fn is_over(&self, point: DVec3) -> bool {
        self.covers(point) && {
            let (column, row) =
                ((point.x as usize).min(self.cells[0] - 1), (point.z as usize).min(self.cells[1] - 1));
            let corners = self.corners(column, row);
            let [one, other] = both_splits(corners, point.x - column as f64, point.z - row as f64);
            point.y <= if corners.contains(&HOLE) { self.bounds.low.y.into() } else { one.max(other) }
        }
    }
}

/// The height at a place in a cell, if it is split along one diagonal and if along the other.
#[inline(never)]
fn both_splits(corners: [f32; 4], u: f64, v: f64) -> [f64; 2] {
    let [a, b, c, d] = corners.map(f64::from);
    [
        if u + v < 1.0 {
            a + u * (b - a) + v * (c - a)
        } else {
            d + (1.0 - u) * (c - d) + (1.0 - v) * (b - d)
        },
        if u > v { a + u * (b - a) + v * (d - b) } else { a + v * (c - a) + u * (d - c) },
    ]
}

impl HeapSize for Heightfield {
    fn heap_size(&self) -> usize {
        size_of::<Self>() + self.heights.heap_size() + self.ranges.heap_size()
    }
}
