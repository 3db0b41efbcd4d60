//! Sorts a node's children under a view's limits.

use glam::Vec2;

use super::cull_tests::{LIMITS, Limits};
use super::kernels;
use super::kernels::Kept;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::Node;

/// The limits to run, and how far from each a verdict must be to count as sure.
pub(super) struct Margins {
    /// The node's parent must have cleared all others.
    pub open: u64,
    /// By limit, how much further clearances may fall (x) and rise (y).
    pub by_limit: [Vec2; LIMITS],
}

/// Where a node's children stand.
pub(super) struct Verdicts {
    /// The children that no limit surely hides.
    pub touching: u64,
    /// By limit, the children that it does not surely keep. Only valid for the limits that were run.
    pub crossing: [u64; LIMITS],
}

impl Default for Verdicts {
    fn default() -> Self {
        Self { touching: 0, crossing: [0; LIMITS] }
    }
}

impl Verdicts {
    #[inline(always)]
    pub fn judge<S: Simd>(&mut self, simd: S, node: &Node, limits: &Limits, margins: &Margins) {
        self.touching = node.all();
        for limit in bits::ones(margins.open) {
            let Kept { sure, maybe } =
                kernels::measure_children(simd, node, self.touching, limits, limit, margins.by_limit[limit]);
            self.touching &= maybe;
            self.crossing[limit] = !sure;
        }
    }

    /// Those of `limits` that a child has not cleared.
    #[inline(always)]
    pub fn open_for(&self, child: usize, limits: u64) -> u64 {
        bits::ones(limits).fold(0, |open, limit| open | (self.crossing[limit] >> child & 1) << limit)
    }
}
