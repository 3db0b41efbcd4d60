//! The one reader of a clock, and deadlines over it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ffi::c_void;

use super::memory::TryGrow;

/// A C host's pointer, which it gets back in its callbacks.
#[derive(Clone, Copy)]
pub(crate) struct HostContext(pub *mut c_void);

// SAFETY: the library never reads through the pointer, and the header tells hosts that callbacks run
// on whichever thread calls the world.
unsafe impl Send for HostContext {}
// SAFETY: as above; calls that share a world run no callback.
unsafe impl Sync for HostContext {}

#[derive(Default)]
pub(crate) enum TimeSource {
    #[default]
    System,
    Closure(Box<dyn Fn() -> f64 + Send + Sync>),
    #[cfg_attr(not(feature = "ffi"), expect(dead_code, reason = "only a C host sets one"))]
    Foreign(unsafe extern "C" fn(*mut c_void) -> f64, HostContext),
}

#[derive(Default)]
pub(crate) struct Clock {
    pub source: TimeSource,
    /// While the world records, the readings of the call under way. They are dropped if there is no memory for one.
    pub tape: Cell<Option<Vec<f64>>>,
}

// SAFETY: only `now` uses the tape through a shared reference. A step or a pull calls it, which has the world alone, and
// never from a job thread.
unsafe impl Sync for Clock {}

impl Clock {
    /// Seconds since some fixed moment.
    #[inline(never)]
    pub fn now(&self) -> f64 {
        let now = match &self.source {
            TimeSource::System => system_seconds(),
            TimeSource::Closure(seconds) => seconds(),
            // SAFETY: the host that set the clock promised that it can be called with its context.
            TimeSource::Foreign(seconds, context) => unsafe { seconds(context.0) },
        };
        if let Some(mut tape) = self.tape.take()
            && tape.try_push(now).is_ok()
        {
            self.tape.set(Some(tape));
        }
        now
    }

    pub fn since(&self, start: f64) -> f32 {
        seconds_between(start, self.now()) as f32
    }
}

/// A clock that runs backwards or gives NaN counts as stopped.
pub(crate) fn seconds_between(start: f64, end: f64) -> f64 {
    let elapsed = end - start;
    if elapsed > 0.0 { elapsed.min(1e6) } else { 0.0 }
}

pub(crate) struct Deadline<'a> {
    clock: &'a Clock,
    start: f64,
    budget: f32,
}

impl<'a> Deadline<'a> {
    pub fn new(clock: &'a Clock, start: f64, budget: f32) -> Self {
        Self { clock, start, budget }
    }

    pub fn elapsed(&self) -> f32 {
        self.clock.since(self.start)
    }

    pub fn is_limited(&self) -> bool {
        self.budget.is_finite()
    }

    pub fn budget(&self) -> f32 {
        self.budget
    }

    /// Seconds, which may be negative.
    pub fn left(&self) -> f32 {
        self.budget - self.elapsed()
    }

    pub fn has_passed(&self) -> bool {
        self.is_limited() && self.elapsed() >= self.budget
    }
}

#[cfg(all(feature = "std", not(feature = "ffi"), not(all(target_family = "wasm", target_os = "unknown"))))]
fn system_seconds() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_secs_f64()
}

/// Without a clock no time passes, so no positive time budget binds. Bare WebAssembly has none even with
/// `std`: `Instant::now` panics there, and any other clock would be an import that every host must supply.
#[cfg(any(not(any(feature = "std", feature = "ffi")), all(target_family = "wasm", target_os = "unknown")))]
fn system_seconds() -> f64 {
    0.0
}

// The C libraries ask the platform directly, so that they keep time alike with and without `std`.

#[cfg(all(
    feature = "ffi",
    not(any(windows, target_os = "emscripten", all(target_family = "wasm", target_os = "unknown")))
))]
fn system_seconds() -> f64 {
    // Apple's CLOCK_MONOTONIC only ticks in microseconds.
    #[cfg(target_vendor = "apple")]
    use libc::CLOCK_UPTIME_RAW as CLOCK;

    #[cfg(not(target_vendor = "apple"))]
    use libc::CLOCK_MONOTONIC as CLOCK;

    // SAFETY: a `timespec` is plain numbers. If the call fails it stays 0, which is a stopped clock.
    let time = unsafe {
        let mut time = core::mem::zeroed();
        libc::clock_gettime(CLOCK, &mut time);
        time
    };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

#[cfg(all(feature = "ffi", windows))]
fn system_seconds() -> f64 {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn QueryPerformanceCounter(ticks: &mut i64) -> i32;
        safe fn QueryPerformanceFrequency(ticks_per_second: &mut i64) -> i32;
    }
    let (mut ticks, mut ticks_per_second) = (0, 1);
    QueryPerformanceCounter(&mut ticks);
    QueryPerformanceFrequency(&mut ticks_per_second);
    ticks as f64 / ticks_per_second as f64
}

#[cfg(all(feature = "ffi", target_os = "emscripten"))]
fn system_seconds() -> f64 {
    unsafe extern "C" {
        safe fn emscripten_get_now() -> f64;
    }
    emscripten_get_now() * 1e-3
}
