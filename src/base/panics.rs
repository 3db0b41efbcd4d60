//! Carries a panic from a job thread to the thread that called the world. Left where it is, it would abort
//! in a C host's thread, and a Rust pool might swallow it and leave the work half done.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

/// Gives `run` a form of `task` that never unwinds, and afterwards resumes the first panic that it caught.
pub(super) fn relay(task: &(impl Fn() + Sync), run: impl FnOnce(&(dyn Fn() + Sync))) {
    let first_panic = Mutex::new(None);
    run(&|| {
        // Unwind safe, since the caller gets the panic before it can see what the task left.
        if let Err(payload) = catch_unwind(AssertUnwindSafe(task)) {
            first_panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
    });
    if let Some(payload) = first_panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(payload);
    }
}

#[cfg(test)]
std::thread_local! {
    /// Makes this thread's share of a job panic, which no input can.
    pub(crate) static THREAD_IS_FAULTY: core::cell::Cell<bool> = const { core::cell::Cell::new(false) };
}

#[cfg(test)]
pub(super) fn fail_if_thread_is_faulty() {
    assert!(!THREAD_IS_FAULTY.get(), "a fault on a job thread");
}
