//! A panic on a C host's job thread poisons the world.

use alloc::boxed::Box;
use core::ffi::c_void;
use core::ptr::null_mut;
use std::thread::{self, JoinHandle};

use super::handle::Handle;
use super::status::{ERROR_POISONED, OK, Status};
use super::world::{Task, cullis_world_set_job_system, cullis_world_step};
use crate::base::panics::THREAD_IS_FAULTY;
use crate::{MAIN_VIEW, ObjectOptions, Sphere, World, WorldConfig};

/// `is_faulty` points at a `bool`.
unsafe extern "C" fn enqueue(
    task: Task,
    task_context: *mut c_void,
    _: u32,
    is_faulty: *mut c_void,
) -> *mut c_void {
    let (is_faulty, task_context) = (*is_faulty.cast::<bool>(), task_context.expose_provenance());
    let worker = thread::spawn(move || {
        THREAD_IS_FAULTY.set(is_faulty);
        task(core::ptr::with_exposed_provenance_mut(task_context));
    });
    // Or the calling thread might take all the work first.
    while !worker.is_finished() {
        thread::yield_now();
    }
    Box::into_raw(Box::new(worker)).cast()
}

unsafe extern "C" fn finish(worker: *mut c_void, _: *mut c_void) {
    Box::from_raw(worker.cast::<JoinHandle<()>>()).join().unwrap();
}

/// Steps a world that is large enough to share its search, first with a worker and then without.
fn two_steps(mut worker_is_faulty: bool) -> [Status; 2] {
    let mut world = World::new(&WorldConfig::default()).unwrap();
    world.set_clock(|| 0.0);
    for i in 0..100_000 {
        let center = [(i % 400) as f32, (i / 400) as f32, 0.0];
        world.add_sphere(Sphere::new(center, 0.5), &ObjectOptions::default()).unwrap();
    }
    world.set_camera_2d(MAIN_VIEW, [0.0; 2], [400.0; 2]).unwrap();
    let (handle, context) = (&mut Handle::new(world), (&raw mut worker_is_faulty).cast());
    // SAFETY: the handle and the context are live, and the callbacks keep the header's contract.
    unsafe {
        assert_eq!(cullis_world_set_job_system(handle, Some(enqueue), Some(finish), context, 2), OK);
        let first = cullis_world_step(handle, 0.01);
        cullis_world_set_job_system(handle, None, None, null_mut(), 0);
        [first, cullis_world_step(handle, 0.01)]
    }
}

#[test]
fn a_panic_on_a_job_thread_poisons_the_world() {
    assert_eq!(two_steps(false), [OK; 2]);
    assert_eq!(two_steps(true), [ERROR_POISONED; 2]);
}
