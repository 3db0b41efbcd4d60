//! Sorts a node's children under a view's cull tests.

use glam::Vec2;

use super::cull_tests::{CullTests, TESTS, in_order};
use super::kernels;
use super::kernels::Kept;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{Index, Node};

/// The cull tests to run, and how far from each a verdict must be to count as sure.
pub(super) struct Margins {
    /// The node's parent must have cleared all others.
    pub open: u64,
    /// By cull test, how much further clearances may fall (x) and rise (y).
    pub by_limit: [Vec2; TESTS],
}

/// Where a node's children stand.
pub(super) struct Verdicts {
    /// The children that no cull test surely hides.
    pub touching: u64,
    /// By cull test, the children that it does not surely keep. Only valid for the touching children,
    /// and the open tests.
    pub crossing: [u64; TESTS],
}

impl Default for Verdicts {
    fn default() -> Self {
        Self { touching: 0, crossing: [0; TESTS] }
    }
}

impl Verdicts {
    #[inline(never)]
    pub fn judge(&mut self, index: &Index, node: &Node, tests: &CullTests, margins: &Margins) {
        vectorized!(index.vectors, simd => self.judge_with(simd, index, node, tests, margins));
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn judge_with<S: Simd>(
        &mut self,
        simd: S,
        index: &Index,
        node: &Node,
        tests: &CullTests,
        margins: &Margins,
    ) {
        self.touching = node.all();
        for test in in_order(margins.open) {
            if self.touching == 0 {
                break;
            }
            let Kept { sure, maybe } = kernels::measure_children(
                simd,
                (index, node),
                self.touching,
                tests,
                test,
                margins.by_limit[test],
            );
            self.touching &= maybe;
            self.crossing[test] = !sure;
        }
    }

    /// Those of `tests` that a child has not cleared.
    #[inline(always)]
    pub fn open_for(&self, child: usize, tests: u64) -> u64 {
        bits::ones(tests).fold(0, |open, test| open | (self.crossing[test] >> child & 1) << test)
    }
}
