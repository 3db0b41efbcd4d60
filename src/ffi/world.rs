//! `cullis_world_*`.

use alloc::boxed::Box;
use core::ffi::{c_char, c_void};

use super::handle::{Handle, catch_panic, edit, read, refusal};
use super::pointer::{Output, lend, update_room};
use super::status;
use super::status::{Failure, Status, fine_status};
use super::versioned::{CONFIG, load, load_or_default, store};
use crate::base::clock::{HostContext, TimeSource};
use crate::base::float_mode::in_default_mode;
use crate::base::jobs::{ForeignJobs, Runner};
use crate::base::memory::try_box;
use crate::schedule::Pull;
use crate::{Error, Event, Id, Stats, Update, World, WorldConfig, ZoneEvent};

/// A share of the library's work, for a thread of the host's to call with its `task_context`.
pub type Task = unsafe extern "C" fn(task_context: *mut c_void);

/// Starts `count` calls of `task(task_context)` on other threads, and returns a handle for the finish
/// callback. Each call takes work until none is left, so fewer calls, or none, are only slower. Return
/// null if no call is running or still to come.
pub type EnqueueFn = Option<
    unsafe extern "C" fn(
        task: Task,
        task_context: *mut c_void,
        count: u32,
        context: *mut c_void,
    ) -> *mut c_void,
>;

/// Returns once every call of `handle` has returned or been cancelled. It may make them itself.
pub type FinishFn = Option<unsafe extern "C" fn(handle: *mut c_void, context: *mut c_void)>;

/// Fills the first `size` bytes of `config` with the defaults. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_config_init(config: *mut WorldConfig, size: u32) -> Status {
    fine_status(|| store(WorldConfig::default(), config, size))
}

/// Makes an empty world with its main view, which lives until cullis_world_destroy. `config` may be null
/// for the defaults. Errors: `ERROR_STRUCT_SIZE`, `ERROR_UNKNOWN_FLAG`,
/// `ERROR_NOT_FINITE`, `ERROR_NEGATIVE`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_create(config: *const WorldConfig, world: *mut *mut Handle) -> Status {
    let create = || {
        let output = Output::new("world", world)?;
        let handle = Handle::new(World::new(&load_or_default(CONFIG, config)?)?);
        output.put(Box::into_raw(try_box(handle).map_err(Error::from)?))
    };
    in_default_mode(|| catch_panic(|| fine_status(create)).unwrap_or(status::ERROR_POISONED))
}

/// Frees a world, poisoned or not, with every array borrowed from it. `world` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_destroy(world: *mut Handle) {
    if refusal(world).is_none() {
        catch_panic(|| drop(Box::from_raw(world)));
    }
}

/// Reads the world's settings into the first `size` bytes of `config`. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_get_config(
    world: *const Handle,
    config: *mut WorldConfig,
    size: u32,
) -> Status {
    read(world, |world| store(world.config(), config, size))
}

/// Replaces the world's settings. A new voxel size takes hold over the following steps.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_set_config(world: *mut Handle, config: *const WorldConfig) -> Status {
    edit(world, |world| Ok(world.set_config(&load(CONFIG, config, || Ok(world.config()))?)?))
}

/// Advances game time by `dt` seconds, 0 for a pause, finds what each view sees, makes the events and opens
/// the update queues. It ends the life of every borrowed array, even if it runs out of memory.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_step(world: *mut Handle, dt: f64) -> Status {
    edit(world, |world| Ok(world.step(dt)?))
}

/// As cullis_layer_next_updates, for the most urgent of a mask of layers. A batch is of one layer, which is
/// written to `layer`, or 0 with a count of 0; give updates back to that layer. Each layer's own limits hold
/// too, and its budget counts its own batches only: to let layers share the world's `update_budget`, raise
/// theirs. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_next_updates(
    world: *mut Handle,
    layers: u32,
    updates: *mut Update,
    capacity: u32,
    count: *mut u32,
    layer: *mut u32,
) -> Status {
    edit(world, |world| {
        let room = update_room(updates, capacity)?;
        let (count, layer) = (Output::new("count", count)?, Output::new("layer", layer)?);
        let pulled = world.pull_from(Pull::MostUrgent(layers), room)?;
        count.put(pulled.0 as u32)?;
        layer.put(pulled.1 as u32)
    })
}

/// Replaces the clock that measures budgets. `seconds` counts from any fixed moment, and is called only by
/// the thread that steps or pulls; null goes back to the system's clock. `context` may be null, and is
/// kept until the clock is replaced.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_set_clock(
    world: *mut Handle,
    seconds: Option<unsafe extern "C" fn(context: *mut c_void) -> f64>,
    context: *mut c_void,
) -> Status {
    edit(world, |world| {
        world.clock.source =
            seconds.map_or(TimeSource::System, |seconds| TimeSource::Foreign(seconds, HostContext(context)));
        Ok(())
    })
}

/// Lets up to `workers` threads, the calling one among them, share large searches and queues. Results are
/// the same for any number. The callbacks are called in pairs by the thread that steps or pulls; with both
/// null that thread does all the work again, and `workers` is ignored. `context` may be null, and is kept
/// until they are replaced. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_set_job_system(
    world: *mut Handle,
    enqueue: EnqueueFn,
    finish: FinishFn,
    context: *mut c_void,
    workers: u32,
) -> Status {
    edit(world, |world| match (enqueue, finish) {
        (Some(enqueue), Some(finish)) => {
            let jobs = ForeignJobs { enqueue, finish, context: HostContext(context) };
            Ok(world.set_runner(Runner::Foreign(jobs), workers)?)
        }
        (None, None) => {
            world.reset_job_system();
            Ok(())
        }
        _ => Err(Failure::new(
            status::ERROR_NULL_POINTER,
            "enqueue and finish",
            "must both be null or neither",
        )),
    })
}

/// Why the latest failed call that took a non-const world failed: the argument or field, its value and its
/// index in a batch. Empty before any has. Never null, even for a null `world`. The text lasts until the
/// next such failure or cullis_world_destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_last_error(world: *const Handle) -> *const c_char {
    match refusal(world) {
        None => (*world).last_error(),
        Some(status::ERROR_NULL_POINTER) => c"world must not be null".as_ptr(),
        Some(_) => c"world is not a pointer that cullis_world_create gave".as_ptr(),
    }
}

/// Adds an offset to every object, camera, focus, clip plane, occluder and zone, to keep a large world near
/// its origin. It causes no event and loses no wait. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_shift_origin(world: *mut Handle, x: f32, y: f32, z: f32) -> Status {
    edit(world, |world| Ok(world.shift_origin([x, y, z])?))
}

/// Borrows the latest step's events of objects, for every view: entries, then band changes, then exits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_events(
    world: *const Handle,
    events: *mut *const Event,
    count: *mut u32,
) -> Status {
    read(world, |world| lend("events", world.events(), events, count))
}

/// Borrows the latest step's events of zones, for every view: shown, then hidden. Zones start as hidden.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_zone_events(
    world: *const Handle,
    events: *mut *const ZoneEvent,
    count: *mut u32,
) -> Status {
    read(world, |world| lend("events", world.zone_events(), events, count))
}

/// Borrows the objects that any view that drives updates saw in the latest step, each once.
/// Errors: `ERROR_NOT_ENABLED` without `WORLD_COMBINE_VIEWS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_combined_visible(
    world: *const Handle,
    ids: *mut *const Id,
    count: *mut u32,
) -> Status {
    read(world, |world| lend("ids", world.combined_visible()?, ids, count))
}

/// Borrows the entries into that set and then the exits from it, which come after the longest `exit_delay`
/// of those views. Errors: `ERROR_NOT_ENABLED` without `WORLD_COMBINE_VIEWS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_combined_events(
    world: *const Handle,
    events: *mut *const Event,
    count: *mut u32,
) -> Status {
    read(world, |world| lend("events", world.combined_events()?, events, count))
}

/// Reads what the latest step did into the first `size` bytes of `stats`. Queues are scored at a layer's
/// first pull, so call it after the updates. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_get_stats(
    world: *const Handle,
    stats: *mut Stats,
    size: u32,
) -> Status {
    read(world, |world| store(world.stats(), stats, size))
}

/// Checks the world's own structures, in time proportional to its size, for tests and bug reports. It
/// changes only the last error, which names the broken rule. Errors: `ERROR_INTERNAL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_self_check(world: *mut Handle) -> Status {
    edit(world, |world| {
        world
            .self_check()
            .map_err(|rule| Failure::new(status::ERROR_INTERNAL, "the self-check failed:", rule))
    })
}
