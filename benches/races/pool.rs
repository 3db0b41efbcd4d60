//! A job system with one thread besides the caller's. Like an engine's, it spins between close tasks.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{hint, ptr};

use cullis::JobSystem;

/// After this long without a task the thread sleeps, so that it does not slow the other contender.
const SPIN: Duration = Duration::from_millis(1);

#[derive(Default)]
struct Shared {
    /// Points at a `&(dyn Fn() + Sync)` that nobody has taken yet.
    offer: AtomicPtr<()>,
    is_done: AtomicBool,
    is_closed: AtomicBool,
}

pub struct SpinningPool {
    shared: Arc<Shared>,
    worker: JoinHandle<()>,
}

impl SpinningPool {
    pub fn start() -> Self {
        let shared = Arc::new(Shared::default());
        Self { shared: shared.clone(), worker: thread::spawn(move || serve(&shared)) }
    }
}

fn serve(shared: &Shared) {
    let mut idle_since = Instant::now();
    while !shared.is_closed.load(Acquire) {
        let task = shared.offer.swap(ptr::null_mut(), AcqRel);
        if !task.is_null() {
            // SAFETY: `run` does not return, once its offer is taken, until `is_done` is set.
            unsafe { (*task.cast::<&(dyn Fn() + Sync)>())() };
            shared.is_done.store(true, Release);
            idle_since = Instant::now();
        } else if idle_since.elapsed() > SPIN {
            thread::park();
            idle_since = Instant::now();
        }
    }
}

impl JobSystem for SpinningPool {
    fn run(&self, _workers: usize, task: &(dyn Fn() + Sync)) {
        self.shared.offer.store((&raw const task).cast_mut().cast(), Release);
        self.worker.thread().unpark();
        task();
        let was_taken = self.shared.offer.swap(ptr::null_mut(), AcqRel).is_null();
        while was_taken && !self.shared.is_done.swap(false, AcqRel) {
            hint::spin_loop();
        }
    }
}

impl Drop for SpinningPool {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Release);
        self.worker.thread().unpark();
    }
}
