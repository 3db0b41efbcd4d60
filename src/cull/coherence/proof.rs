//! Motion proofs: why a node's verdicts still hold after the camera has moved.
//!
//! Verdicts are made with a margin under each cull test that crosses the node. Every search then charges
//! each cull test's drift over the node's bounds to its margin. While none is overdrawn and the node is
//! unchanged, no verdict can have changed.

use glam::{DVec2, Vec2};

use crate::base::{bits, math};
use crate::cull::cull_tests::{ALL_PLANES, CullTests, DISTANCE, SWEPT_TESTS, TESTS, ZONES};
use crate::cull::verdicts::Margins;
use crate::geometry::Region;
use crate::index::Node;

/// A margin is chosen to last this many steps at its test's present speed, plus up to six so that neighbours
/// expire in different steps. Longer-lived proofs leave more objects in the boundary set.
const STEPS_TO_LAST: u32 = 10;
/// A proof that cannot last this many steps costs more to make than it saves.
const FEWEST_STEPS: f32 = 8.0;
/// A camera that is too fast for a proof is likely to stay so, and finding that out is a fifth of a search.
const SEARCHES_TO_SKIP: u32 = 3;
/// A trembling camera looks slow now and then, and loses each proof before it has spared this many searches.
const AGE_THAT_PAYS: u32 = 3;
const SEARCHES_TO_SKIP_AFTER_A_LOSS: u32 = 16;
/// The smallest and largest margin, as shares of a child's size. The smallest lets a camera start to move.
const LEAST_MARGIN: f32 = 0.015;
const MOST_MARGIN: f32 = 0.6;
/// Every margin lasts this many steps at the fastest test's speed, as cameras change direction.
const STEPS_IN_ANY_DIRECTION: f32 = 1.25;

pub(in crate::cull) struct Proof {
    holds: bool,
    /// The node's version at the last search.
    version: u64,
    pub margins: Margins,
    /// For how many more searches the camera is taken to be too fast, without a look.
    searches_to_skip: u32,
    /// How many searches the latest proof has spared.
    age: u32,
}

impl Default for Proof {
    fn default() -> Self {
        Self {
            holds: false,
            searches_to_skip: 0,
            age: 0,
            version: Self::NEVER,
            margins: Margins { open: 0, by_limit: [Vec2::ZERO; TESTS] },
        }
    }
}

impl Proof {
    const NEVER: u64 = u64::MAX;

    /// Charges the latest drift, and returns whether the proof still holds. It must be called in every
    /// search, or the proof be `reset`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn renew(&mut self, node: &Node, tests: &CullTests, open: u64) -> bool {
        self.holds &= self.version == node.version && open & !self.margins.open == 0;
        if self.holds {
            let region = Region::new(&node.bounds);
            for test in bits::ones(self.margins.open) {
                let drift = tests.drift(test, node.tree.layer(), &region);
                if drift != DVec2::ZERO {
                    // Shaved, so that rounding to single precision never gives margin back.
                    let left = (self.margins.by_limit[test].as_dvec2() - drift) * (1.0 - 1e-6);
                    self.margins.by_limit[test] = left.min(DVec2::splat(1e30)).as_vec2();
                    self.holds &= left.x >= 0.0 && left.y >= 0.0;
                }
            }
            // A test that jumped says nothing about the steps to come, and under any but the cheap ones a short proof pays.
            let are_cheap_and_steady =
                self.margins.open & (tests.broken | !(ALL_PLANES | 1 << DISTANCE)) == 0;
            if !self.holds && self.age < AGE_THAT_PAYS && are_cheap_and_steady {
                self.searches_to_skip = SEARCHES_TO_SKIP_AFTER_A_LOSS;
            }
            self.age = self.age.saturating_add(1);
        }
        self.holds
    }

    /// Starts over, with margins if a proof is likely to pay, and returns whether it is. Verdicts must then be made
    /// with `margins`; without a proof, those need `abandon` first. `margin_scale` scales the largest margin, and 0
    /// forbids a proof.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn restart(&mut self, id: u32, node: &Node, tests: &CullTests, open: u64, margin_scale: f32) -> bool {
        let is_being_edited = self.version != node.version && self.version != Self::NEVER;
        (self.margins.open, self.version, self.age) = (open, node.version, 0);
        self.holds =
            margin_scale > 0.0 && !is_being_edited && !node.has_motion() && self.searches_to_skip == 0;
        self.searches_to_skip = self.searches_to_skip.saturating_sub(1);
        if self.holds && open & !(1 << ZONES) != 0 {
            self.holds = self.choose_margins(id, node, tests, margin_scale);
        }
        self.holds
    }

    /// Returns whether a proof with them is likely to pay.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn choose_margins(&mut self, id: u32, node: &Node, tests: &CullTests, margin_scale: f32) -> bool {
        let (open, size) = (self.margins.open & !(1 << ZONES), typical_child_size(node));
        let most = MOST_MARGIN * margin_scale * size;
        let is_slow_enough = |speed: f32| speed * FEWEST_STEPS <= most;
        let mut fastest =
            if self.margins.open & !SWEPT_TESTS == 0 { tests.pace.over(&node.bounds) } else { 0.0 };
        if is_slow_enough(fastest) {
            let region = Region::new(&node.bounds);
            fastest = 0.0;
            for test in bits::ones(open) {
                self.margins.by_limit[test] = tests.drift(test, node.tree.layer(), &region).as_vec2();
                fastest = math::max(fastest, self.margins.by_limit[test].max_element());
            }
        }
        if !is_slow_enough(fastest) {
            self.searches_to_skip = if fastest.is_finite() { SEARCHES_TO_SKIP + id % 3 } else { 0 };
            return false;
        }
        let steps = (STEPS_TO_LAST + id % 7) as f32 + 0.5;
        let least = math::max(LEAST_MARGIN * size, STEPS_IN_ANY_DIRECTION * fastest);
        for test in bits::ones(open) {
            self.margins.by_limit[test] =
                (self.margins.by_limit[test] * steps).max(Vec2::splat(least)).min(Vec2::splat(most));
        }
        true
    }

    /// Whether the node is as it was at the last search.
    #[inline(always)]
    pub fn has_seen(&self, node: &Node) -> bool {
        self.version == node.version
    }

    /// Gives up the proof, and sets its margins to 0.
    #[inline(always)]
    pub fn abandon(&mut self) {
        self.holds = false;
        bits::ones(self.margins.open).for_each(|test| self.margins.by_limit[test] = Vec2::ZERO);
    }

    pub fn reset(&mut self) {
        (self.holds, self.version, self.searches_to_skip) = (false, Self::NEVER, 0);
    }
}

#[inline(always)]
fn typical_child_size(node: &Node) -> f32 {
    let size = |eighths: usize| node.child_bounds(eighths * node.len() / 8).size().max_element();
    // The mean of the middle two of four samples, so that one outlier does not skew it.
    let [a, b, c, d] = [size(1), size(3), size(5), size(7)];
    (math::max(math::min(a, b), math::min(c, d)) + math::min(math::max(a, b), math::max(c, d))) / 2.0
}
