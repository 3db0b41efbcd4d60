//! What `World::updates` and `World::move_objects_to` ask of the allocator, and what they do when it refuses.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cullis::*;
use glam::{Vec2, Vec3, Vec3A};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    /// How many of the next allocations fail.
    static REFUSALS: Cell<u32> = const { Cell::new(0) };
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every block comes from the system's allocator, and goes back to it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        if REFUSALS.replace(REFUSALS.get().saturating_sub(1)) > 0 {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

fn place(i: usize) -> Vec3 {
    Vec3::new((i % 300) as f32, (i / 300) as f32, 0.0)
}

/// All are in view, and time stands still.
fn crowd(count: usize) -> (World, Vec<Id>) {
    let mut world = World::new(&WorldConfig::new()).unwrap();
    world.set_clock(|| 0.0);
    world.set_camera_2d_between(MAIN_VIEW, Vec2::ZERO, Vec2::splat(300.0)).unwrap();
    let mut add = |i| world.add_sphere(Sphere::at(place(i), 0.5), &ObjectOptions::new()).unwrap();
    let ids = (0..count).map(&mut add).collect();
    world.step(0.02).unwrap();
    (world, ids)
}

#[test]
fn loops_and_batch_moves_allocate_nothing() {
    let (mut world, ids) = crowd(1000);
    let packed: Vec<_> = (0..ids.len()).map(|i| place(i) + 0.1).collect();
    let padded: Vec<_> = (0..ids.len()).map(|i| Vec3A::from(place(i))).collect();
    for frame in 0..40 {
        if frame == 30 {
            ALLOCATIONS.set(0);
        }
        world.move_objects_to(&ids, &packed).unwrap();
        world.move_objects_to(&ids, &padded).unwrap();
        world.step(0.02).unwrap();
        assert_eq!(world.updates(0).unwrap().take(10).count(), 10);
        assert_eq!(world.updates(0).unwrap().count(), 990);
    }
    assert_eq!(ALLOCATIONS.get(), 0);
}

#[test]
fn a_first_pull_without_memory_is_an_error() {
    let (mut world, _) = crowd(100);
    REFUSALS.set(u32::MAX);
    let refusal = world.updates(0).err();
    REFUSALS.set(0);
    assert_eq!(refusal.map(|error| error.kind()), Some(ErrorKind::OutOfMemory));
    assert_eq!(world.updates(0).unwrap().count(), 100);
}

const LARGE: usize = 80_000;

/// The queue starts with a few objects that have waited long. It must grow to take the many that are new.
fn with_a_short_queue() -> World {
    let (mut world, old) = crowd(1000);
    for _ in 0..3 {
        world.updates(0).unwrap().take(10).for_each(drop);
        world.step(10.0).unwrap();
    }
    for i in old.len()..LARGE {
        world.add_sphere(Sphere::at(place(i), 0.5), &ObjectOptions::new()).unwrap();
    }
    world.step(0.02).unwrap();
    world
}

#[test]
fn try_next_returns_a_later_pulls_error_and_can_go_on() {
    let mut world = with_a_short_queue();
    let (mut updates, mut count) = (world.updates(0).unwrap(), 0);
    REFUSALS.set(u32::MAX);
    let end = loop {
        match updates.try_next() {
            Ok(Some(_)) => count += 1,
            end => break end,
        }
    };
    REFUSALS.set(0);
    assert_eq!(end.map_err(|error| error.kind()), Err(ErrorKind::OutOfMemory));
    assert_eq!(count + updates.count(), LARGE);
}

#[test]
fn a_for_loop_does_not_end_quietly_when_memory_does() {
    let (mut world, mut count) = (with_a_short_queue(), 0);
    let updates = world.updates(0).unwrap();
    REFUSALS.set(u32::MAX);
    updates.for_each(|_| count += 1);
    REFUSALS.set(0);
    assert!(count < LARGE);
    assert_eq!(world.updates(0).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(count + world.updates(0).unwrap().count(), LARGE);
}
