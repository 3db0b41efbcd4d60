//! Shares work among the host's threads. The library starts none.

use alloc::boxed::Box;
use core::ffi::c_void;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::clock::HostContext;
use super::float_mode::in_default_mode;
#[cfg(feature = "std")]
use super::panics;

/// The host's threads, lent to a world by [`World::set_job_system`](crate::World::set_job_system).
pub trait JobSystem: Send + Sync {
    /// Calls `task` up to `workers` times, side by side, and returns when all the calls have. The
    /// calling thread may make one of them. Each call takes work until none is left, so fewer calls
    /// are only slower.
    ///
    /// With the `std` feature `task` never unwinds: a panic in it goes on in the thread that called the
    /// world, once `run` has returned.
    fn run(&self, workers: usize, task: &(dyn Fn() + Sync));
}

pub(crate) type Task = unsafe extern "C" fn(task_context: *mut c_void);

/// A C host's job system. `enqueue` starts `count` calls of a task on other threads and returns a
/// handle, or null if it has nothing to wait for; `finish` waits for a handle's calls.
pub(crate) struct ForeignJobs {
    pub enqueue: unsafe extern "C" fn(Task, *mut c_void, u32, *mut c_void) -> *mut c_void,
    pub finish: unsafe extern "C" fn(*mut c_void, *mut c_void),
    pub context: HostContext,
}

impl JobSystem for ForeignJobs {
    fn run(&self, workers: usize, task: &(dyn Fn() + Sync)) {
        unsafe extern "C" fn call(task: *mut c_void) {
            // SAFETY: the pointer is the one made below, whose target lives until `finish` returns.
            in_default_mode(unsafe { *task.cast::<&(dyn Fn() + Sync)>() });
        }
        /// Waits even if this thread's share unwinds, since the others borrow from its stack.
        struct Finish<'a>(&'a ForeignJobs, *mut c_void);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                if !self.1.is_null() {
                    // SAFETY: the handle came from the same host's `enqueue`, and is finished once.
                    unsafe { (self.0.finish)(self.1, self.0.context.0) }
                }
            }
        }
        let task_context = (&raw const task).cast_mut().cast();
        // SAFETY: the host that set the callbacks promised that they can be called with its context.
        let handle = unsafe { (self.enqueue)(call, task_context, workers as u32 - 1, self.context.0) };
        let _finish = Finish(self, handle);
        task();
    }
}

#[derive(Default)]
pub(crate) enum Runner {
    #[default]
    None,
    Boxed(Box<dyn JobSystem>),
    #[cfg_attr(not(feature = "ffi"), expect(dead_code, reason = "only a C host sets one"))]
    Foreign(ForeignJobs),
}

#[derive(Default)]
pub(crate) struct Jobs {
    pub runner: Runner,
    pub workers: usize,
}

pub(crate) const MOST_WORKERS: usize = 64;

/// Waking a thread costs about as much as searching or scoring this many objects.
const OBJECTS_PER_WORKER: usize = 16_384;

impl Jobs {
    /// How many workers a job over this many objects is worth.
    #[inline]
    pub fn workers_for(&self, objects: impl FnOnce() -> usize) -> usize {
        if self.workers > 1 { self.workers.min(objects() / OBJECTS_PER_WORKER).max(1) } else { 1 }
    }

    /// Calls `work` once for each item, on up to `workers` threads.
    pub fn for_each<T: Send>(&self, workers: usize, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        let system: &dyn JobSystem = match &self.runner {
            Runner::Boxed(system) if workers > 1 => system.as_ref(),
            Runner::Foreign(system) if workers > 1 => system,
            _ => return items.iter_mut().for_each(work),
        };
        let (count, items) = (items.len(), Disjoint::new(items));
        // SAFETY: each index is given to one thread, once.
        share_out(system, workers, count, &|index| work(unsafe { &mut items.range(index, 1)[0] }));
    }
}

/// Calls `work` once for each index below `count`. It is not generic, so that its callers share one copy.
#[inline(never)]
fn share_out(system: &dyn JobSystem, workers: usize, count: usize, work: &(dyn Fn(usize) + Sync)) {
    // Each worker starts on a share of its own, which its cache may still hold from the last
    // step, and then helps with the others'.
    let share = count.div_ceil(workers);
    let taken = [const { Counter(AtomicUsize::new(0)) }; MOST_WORKERS];
    let next_worker = AtomicUsize::new(0);
    let task = || {
        let first = next_worker.fetch_add(1, Ordering::Relaxed);
        for worker in (first..first + workers).map(|worker| worker % workers) {
            let indices = core::iter::repeat_with(|| taken[worker].0.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < share).map(|index| worker * share + index) {
                if index < count {
                    #[cfg(all(test, feature = "std"))]
                    panics::fail_if_thread_is_faulty();
                    work(index);
                }
            }
        }
    };
    #[cfg(feature = "std")]
    panics::relay(&task, |task| system.run(workers, task));
    #[cfg(not(feature = "std"))]
    system.run(workers, &task);
    // Finds nothing, unless the host made none of the calls.
    task();
}

/// On a cache line of its own, so that workers who keep to their shares do not slow each other.
#[repr(align(64))]
struct Counter(AtomicUsize);

/// A slice whose parts several threads write.
pub(crate) struct Disjoint<'a, T> {
    start: *mut T,
    len: usize,
    borrow: core::marker::PhantomData<&'a mut [T]>,
}

// SAFETY: `range` only gives a thread elements that no other holds, which is sending them.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { start: slice.as_mut_ptr(), len: slice.len(), borrow: core::marker::PhantomData }
    }

    /// # Safety
    /// No other live result of this function may overlap this one.
    pub unsafe fn range(&self, start: usize, len: usize) -> &'a mut [T] {
        assert!(start <= self.len && len <= self.len - start);
        // SAFETY: the range is inside the borrowed slice, and the caller holds it alone.
        unsafe { core::slice::from_raw_parts_mut(self.start.add(start), len) }
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
    use std::sync::Barrier;
    use std::thread;
    use std::vec::Vec;

    use super::*;

    /// Ignores how its threads end, as many pools do.
    struct ForgivingPool;

    impl JobSystem for ForgivingPool {
        fn run(&self, workers: usize, task: &(dyn Fn() + Sync)) {
            thread::scope(|scope| {
                let threads: Vec<_> = (0..workers).map(|_| scope.spawn(task)).collect();
                threads.into_iter().for_each(|thread| _ = thread.join());
            });
        }
    }

    #[test]
    fn a_workers_panic_reaches_the_caller_once_the_other_workers_have_finished() {
        const WORKERS: usize = 4;
        let jobs = Jobs { runner: Runner::Boxed(Box::new(ForgivingPool)), workers: WORKERS };
        for faulty in 1..=WORKERS {
            let mut items: Vec<_> = (0..WORKERS).map(|number| (number, false)).collect();
            // Each worker holds one item until all have one.
            let all_busy = Barrier::new(WORKERS);
            let work = |(number, is_done): &mut (usize, bool)| {
                all_busy.wait();
                if *number < faulty {
                    panic_any(*number);
                }
                *is_done = true;
            };
            let payload = catch_unwind(AssertUnwindSafe(|| jobs.for_each(WORKERS, &mut items, work)));
            assert!(payload.unwrap_err().downcast::<usize>().is_ok_and(|number| *number < faulty));
            assert!(items.iter().all(|&(number, is_done)| is_done == (number >= faulty)));
        }
    }
}
