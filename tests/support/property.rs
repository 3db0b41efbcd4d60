//! The runner of every property test: seeded cases, and failures shrunk within a time limit.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use proptest::num::usize::BinarySearch;
use proptest::prelude::*;
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner, basic_result_cache};

use super::from_environment;

pub fn config(cases: u32) -> Config {
    Config {
        cases: cases * from_environment("CULLIS_TEST_EFFORT", 1),
        rng_seed: RngSeed::Fixed(u64::from(from_environment("CULLIS_TEST_SEED", 1)) << 32 | u64::from(cases)),
        failure_persistence: None,
        // Only time ends the shrinking. To proptest, `u32::MAX` means four tries a case, and 0 ms no limit.
        max_shrink_iters: u32::MAX - 1,
        max_shrink_time: from_environment("CULLIS_TEST_SHRINK_SECONDS", 30).saturating_mul(1000).max(1),
        // Shrinking a part that has been dropped gives the same case again.
        result_cache: basic_result_cache,
        ..Config::default()
    }
}

/// Gives what `test` returned for each case, or panics with the smallest case that fails.
#[track_caller]
pub fn check<V: Display, T>(cases: u32, strategy: impl Strategy<Value = V>, test: impl Fn(V) -> T) -> Vec<T> {
    match try_check(config(cases), strategy, test) {
        Ok(results) => results,
        Err((smallest, why)) => panic!("the smallest failing case found:\n{smallest}\n{why}"),
    }
}

/// A failure is the smallest case that was found, and its panic's message.
pub fn try_check<V, T>(
    config: Config,
    strategy: impl Strategy<Value = V>,
    test: impl Fn(V) -> T,
) -> Result<Vec<T>, (V, String)> {
    let results = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config).run(&strategy, |case| {
        let result = catch_quietly(|| test(case)).map_err(TestCaseError::fail)?;
        results.borrow_mut().push(result);
        Ok(())
    });
    match outcome {
        Ok(()) => Ok(results.into_inner()),
        Err(TestError::Fail(why, smallest)) => Err((smallest, why.to_string())),
        Err(TestError::Abort(why)) => panic!("proptest gave up: {why}"),
    }
}

/// Shrinking panics many times, and those messages would bury the one that matters.
fn catch_quietly<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    thread_local! {
        static IS_QUIET: Cell<bool> = const { Cell::new(false) };
        static MESSAGE: Cell<String> = const { Cell::new(String::new()) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(
            move |panic| {
                if IS_QUIET.get() { MESSAGE.set(panic.to_string()) } else { print(panic) }
            },
        ));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_QUIET.set(false);
    result.map_err(|_| MESSAGE.take())
}

/// A count that is drawn from a range, and may shrink below it.
#[derive(Clone, Debug)]
pub struct Count {
    pub drawn: RangeInclusive<usize>,
    pub least: usize,
}

impl Strategy for Count {
    type Tree = BinarySearch;
    type Value = usize;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new_above(self.least, self.drawn.new_tree(runner)?.current()))
    }
}

/// A list that is drawn at its full length, and shrinks first by losing any of its elements.
pub fn list_of<S: Strategy>(element: S, length: usize) -> impl Strategy<Value = Vec<S::Value>> {
    let kept = prop::collection::vec(prop::bool::weighted(1.0), length);
    (kept, prop::collection::vec(element, length)).prop_map(|(kept, elements)| {
        elements.into_iter().zip(kept).filter_map(|(element, is_kept)| is_kept.then_some(element)).collect()
    })
}
