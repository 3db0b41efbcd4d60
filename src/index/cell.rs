//! The cells of a grid that halves along x, y and z in turn.

use glam::{Vec3, Vec3A};

use super::tree::TreeKey;
use crate::api::Id;
use crate::base::slots::INDEX_BITS;

/// Halvings of space: 63 along each axis. Objects at one spot are then told apart by their ids.
const SPATIAL_DEPTH: u32 = 189;
pub(super) const MAX_DEPTH: u32 = SPATIAL_DEPTH + INDEX_BITS;

/// Positions are in fixed point with this many fractional bits, which leaves room for `MAX_COORDINATE`.
const FRACTION_BITS: i32 = 20;
const FIXED_PER_UNIT: f32 = (1 << FRACTION_BITS) as f32;

/// A cell of one tree's grid. Bits past its depth are 0. At `MAX_DEPTH` it is one object's key.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    axes: [u64; 3],
    tie: u32,
    pub tree: TreeKey,
    depth: u16,
}

/// Compares word by word. The derived one loads vectors, which stalls on a cell whose words were just stored.
impl PartialEq for Cell {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let ([x, y, z], [u, v, w]) = (self.axes, other.axes);
        (x ^ u) | (y ^ v) | (z ^ w) == 0
            && (self.tie, self.tree, self.depth) == (other.tie, other.tree, other.depth)
    }
}

impl Cell {
    #[inline]
    pub fn depth(&self) -> u32 {
        self.depth.into()
    }

    /// The bits of an axis that a cell at `depth` fixes.
    #[inline]
    fn axis_mask(depth: u32, axis: usize) -> u64 {
        !(u64::MAX >> ((depth.min(SPATIAL_DEPTH) + 2 - axis as u32) / 3))
    }

    /// The cell at `depth` that holds this one.
    #[inline]
    pub fn at_depth(&self, depth: u32) -> Self {
        Self {
            axes: core::array::from_fn(|axis| self.axes[axis] & Self::axis_mask(depth, axis)),
            tie: self.tie & !(u32::MAX >> depth.saturating_sub(SPATIAL_DEPTH)),
            tree: self.tree,
            depth: depth as u16,
        }
    }

    /// The depth of the smallest cell that holds both.
    #[inline]
    pub fn shared_depth(&self, other: &Self) -> u32 {
        let differs_at = |axis: usize| (self.axes[axis] ^ other.axes[axis]).leading_zeros() * 3 + axis as u32;
        let spatial = differs_at(0).min(differs_at(1)).min(differs_at(2));
        let depth = match spatial {
            0..SPATIAL_DEPTH => spatial,
            _ => SPATIAL_DEPTH + (self.tie ^ other.tie).leading_zeros(),
        };
        depth.min(self.depth()).min(other.depth())
    }

    /// The depth of the smallest cell that holds all these keys, of which there must be one.
    pub fn depth_shared_by(keys: &[Self]) -> u32 {
        let first = keys[0];
        let differences = keys.iter().fold(first.at_depth(0), |all, key| Self {
            axes: core::array::from_fn(|axis| all.axes[axis] | key.axes[axis] ^ first.axes[axis]),
            tie: all.tie | key.tie ^ first.tie,
            ..first
        });
        differences.shared_depth(&Self { axes: [0; 3], tie: 0, ..first })
    }

    #[inline]
    pub fn contains(&self, key: &Self) -> bool {
        self.shared_depth(key) == self.depth()
    }

    /// Whether this lies in the upper half of the cell at `depth` that holds it.
    #[inline]
    pub fn is_upper_at(&self, depth: u32) -> bool {
        match depth {
            0..SPATIAL_DEPTH => self.axes[depth as usize % 3] << (depth / 3) >> 63 != 0,
            _ => self.tie << (depth - SPATIAL_DEPTH) >> 31 != 0,
        }
    }

    /// Whether this cell holds `other` or comes before it, where lower halves come before upper ones.
    #[inline]
    pub fn starts_by(&self, other: &Self) -> bool {
        let depth = self.shared_depth(other);
        depth == self.depth() || other.is_upper_at(depth)
    }

    /// The nearest key inside this cell.
    #[inline]
    pub fn clamp(&self, mut key: Self) -> Self {
        for (axis, low) in self.axes.into_iter().enumerate() {
            key.axes[axis] = key.axes[axis].max(low).min(low | !Self::axis_mask(self.depth(), axis));
        }
        key
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
            product as u64 ^ (product >> 64) as u64
        };
        let rest = u64::from(self.tie) << 32 | (self.tree.index() as u64) << 16 | u64::from(self.depth);
        mix(mix(self.axes[0], self.axes[1]), mix(self.axes[2], rest))
    }
}

pub(super) struct Grid {
    origin: [u64; 3],
    /// No voxel may be shallower, because of the host's `voxel_size`.
    pub min_depth: u32,
}

impl Default for Grid {
    fn default() -> Self {
        // A third of the way through its cell at every depth, so that no cell wall runs through
        // the host's origin and cuts a thin world into two sheets.
        Self { origin: [u64::MAX / 3; 3], min_depth: 0 }
    }
}

impl Grid {
    #[inline]
    pub fn key(&self, center: Vec3A, id: Id, tree: TreeKey) -> Cell {
        let fixed = (center * FIXED_PER_UNIT).to_array();
        Cell {
            axes: core::array::from_fn(|axis| self.origin[axis].wrapping_add(fixed[axis] as i64 as u64) & !1),
            tie: id.0 << (32 - INDEX_BITS),
            tree,
            depth: MAX_DEPTH as u16,
        }
    }

    /// The last eight halvings along each axis that lead to a point's cell at `depth`, in their order.
    #[inline]
    pub fn z_order(&self, center: Vec3A, depth: u32) -> u32 {
        self.key(center, Id(0), TreeKey::FIRST).axes.into_iter().fold(0, |order, axis| {
            let bits = (axis >> (64 - depth / 3).min(63)) as u32 & 0xff;
            let bits = (bits | bits << 8) & 0x00f00f;
            let bits = (bits | bits << 4) & 0x0c30c3;
            order << 1 | (bits | bits << 2) & 0x249249
        })
    }

    /// Moves the grid by the same offset as its objects, so that each stays in its cell.
    pub fn shift(&mut self, offset: Vec3) {
        for (origin, offset) in self.origin.iter_mut().zip(offset.to_array()) {
            *origin = origin.wrapping_sub((offset * FIXED_PER_UNIT) as i64 as u64);
        }
    }

    /// The shallowest depth whose cells have no edge longer than `size`, or 0 for a size of 0.
    pub fn depth_for(size: f32) -> u32 {
        let exponent = (size.to_bits() >> 23 & 0xff) as i32 - 127;
        if size == 0.0 { 0 } else { 3 * (64 - FRACTION_BITS - exponent).clamp(0, 63) as u32 }
    }

    /// The edge of a cube as large as a cell at `depth`.
    pub fn edge_at(depth: f32) -> f32 {
        libm::exp2f((64 - FRACTION_BITS) as f32 - depth / 3.0)
    }
}
