//! Declares criterion benchmarks whose set-up runs once, and only if the benchmark does.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{Bencher, BenchmarkGroup, Criterion, Throughput};

/// Shorter than criterion's defaults, as there are dozens of cases and none is slow. Arguments override it.
pub fn settings() -> Criterion {
    Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2))
}

pub struct Cases<'a>(BenchmarkGroup<'a, WallTime>);

impl<'a> Cases<'a> {
    pub fn new(criterion: &'a mut Criterion, group: &str) -> Self {
        Self(criterion.benchmark_group(group))
    }

    /// Times the whole of the work that `set_up` gives, which handles `elements` each time.
    pub fn whole<O, W: FnMut() -> O>(&mut self, name: &str, elements: usize, set_up: impl Fn() -> W) {
        self.add(name, elements, set_up, |bencher, work| bencher.iter(work));
    }

    /// For work that returns the time of the part that counts.
    pub fn part<W: FnMut() -> Duration>(&mut self, name: &str, elements: usize, set_up: impl Fn() -> W) {
        self.add(name, elements, set_up, |bencher, work| {
            bencher.iter_custom(|iterations| (0..iterations).map(|_| work()).sum());
        });
    }

    /// For a call that needs tidying up after, but is quicker than reading the clock. The work makes as many
    /// calls as it is asked for, up to `ROUND`, and returns their time.
    pub fn in_rounds<W: FnMut(usize) -> Duration>(&mut self, name: &str, set_up: impl Fn() -> W) {
        self.add(name, 1, set_up, |bencher, work| {
            bencher.iter_custom(|calls| {
                let calls = calls as usize;
                (0..calls).step_by(ROUND).map(|done| work(ROUND.min(calls - done))).sum()
            });
        });
    }

    fn add<W>(
        &mut self,
        name: &str,
        elements: usize,
        set_up: impl Fn() -> W,
        measure: impl Fn(&mut Bencher, &mut W),
    ) {
        // Criterion calls the closure anew for every sample.
        let mut work = None;
        self.0
            .throughput(Throughput::Elements(elements as u64))
            .bench_function(name, |bencher| measure(bencher, work.get_or_insert_with(&set_up)));
    }
}

pub const ROUND: usize = 1000;

pub fn time<O>(work: impl FnOnce() -> O) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

/// Gives the inputs in turn, for ever, so that neither the compiler nor the branch predictor learns one.
pub fn in_turn<T: Copy>(inputs: Vec<T>) -> impl FnMut() -> T {
    let mut next = 0;
    move || {
        let input = inputs[next];
        next = if next + 1 == inputs.len() { 0 } else { next + 1 };
        input
    }
}
