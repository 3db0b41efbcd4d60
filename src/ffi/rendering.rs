//! Draw lists and shadow views.

use super::handle::{Handle, edit, read};
use super::pointer::{Output, not_null};
use super::status::{self, Failure, Status};
use crate::{DrawItem, ViewId};

/// Copies what a view saw in the latest step, in a mask of `layers`, less what was removed since. `order` is a
/// `ORDER_` value. Bands and the camera are that step's; shapes and user data are the present ones. A short buffer
/// holds any of them. It sorts within `items` and allocates nothing, so several threads may list views at once.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_draw_list(
    world: *const Handle,
    view: ViewId,
    layers: u32,
    order: u32,
    items: *mut DrawItem,
    capacity: u32,
    count: *mut u32,
) -> Status {
    read(world, |world| {
        if capacity > 0 {
            not_null("items", items)?;
        }
        let (count, list, order) =
            (Output::new("count", count)?, world.drawn_by(view, layers)?, order.try_into()?);
        // A host may pass the largest capacity for room that it knows to be enough.
        let total = list.len();
        if let len @ 1.. = total.min(capacity as usize) {
            list.copy_to(core::slice::from_raw_parts_mut(items.cast(), len), order);
        }
        count.put(total as u32)?;
        if total > capacity as usize {
            return Err(Failure::new(status::ERROR_BUFFER_TOO_SMALL, "capacity", "is too small"));
        }
        Ok(())
    })
}

/// Makes `light` a shadow view for the part of `camera`'s frustum between two depths, which may be infinite. Of what
/// is in its own frustum it keeps only what can cast a shadow there, and it takes distances, screen sizes and bands
/// from `camera`. A `camera` of 0 ends that, and so does its removal. A shadow view cannot be a `camera`.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_view_set_receiver(
    world: *mut Handle,
    light: ViewId,
    camera: ViewId,
    near_depth: f32,
    far_depth: f32,
) -> Status {
    edit(world, |world| match camera {
        ViewId(0) => Ok(world.reset_receiver(light)?),
        _ => Ok(world.set_receiver(light, camera, near_depth, far_depth)?),
    })
}
