//! `cullis_world_*_recording`.

use super::handle::{Handle, edit, read};
use super::pointer::{Output, not_null};
use super::status::Status;

/// Records the world as the next step finds it, and from then on every call that changes it, the clock's readings and a
/// digest of the results, for the program cullis-replay. That step files the objects anew and drops the proofs, so it is a
/// long one. If more than `max_bytes` would wait to be taken, the recording ends at the last whole step, and the world
/// goes on. A recording that is under way is stopped first, and its bytes still wait. Errors: `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_start_recording(world: *mut Handle, max_bytes: u64) -> Status {
    edit(world, |world| Ok(world.start_recording(max_bytes)?))
}

/// Ends the recording, if there is one. Its bytes still wait to be taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_stop_recording(world: *mut Handle) -> Status {
    edit(world, |world| {
        world.stop_recording();
        Ok(())
    })
}

/// False after a stop, once a recording has ended for want of room or memory, and for a null or poisoned `world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_is_recording(world: *const Handle) -> bool {
    let mut is_recording = false;
    read(world, |world| {
        is_recording = world.is_recording();
        Ok(())
    });
    is_recording
}

/// Moves up to `capacity` of the recording's oldest bytes to `bytes`, and sets `count` to how many; a short buffer is no
/// error. Call it until `count` is 0, and append them all to one file. With no capacity, `bytes` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_world_take_recording(
    world: *mut Handle,
    bytes: *mut u8,
    capacity: u32,
    count: *mut u32,
) -> Status {
    edit(world, |world| {
        if capacity > 0 {
            not_null("bytes", bytes)?;
        }
        let (count, mut taken) = (Output::new("count", count)?, 0);
        world.give_recording(capacity as usize, &mut |waiting| {
            taken = waiting.len();
            bytes.copy_from_nonoverlapping(waiting.as_ptr(), taken);
        });
        count.put(taken as u32)
    })
}
