//! `cullis_layer_*`.

use super::handle::{Handle, edit, read};
use super::pointer::{Buffer, Output, batch, update_room};
use super::status::{Outcome, Status, fine_status};
use super::versioned::{CONFIG, load, store};
use crate::{LayerConfig, LayerStats, Update};

/// Fills the first `size` bytes of `config` with the defaults. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_config_init(config: *mut LayerConfig, size: u32) -> Status {
    fine_status(|| store(LayerConfig::default(), config, size))
}

/// Reads a layer's settings into the first `size` bytes of `config`.
/// Errors: `ERROR_UNKNOWN_LAYER`, `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_get_config(
    world: *const Handle,
    layer: u32,
    config: *mut LayerConfig,
    size: u32,
) -> Status {
    read(world, |world| store(world.layer_config(layer)?, config, size))
}

/// Replaces a layer's settings. Rates count from the next step if its queue is already being read.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, and only if it starts a history `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_set_config(
    world: *mut Handle,
    layer: u32,
    config: *const LayerConfig,
) -> Status {
    edit(world, |world| {
        Ok(world.set_layer_config(layer, &load(CONFIG, config, || world.layer_config(layer))?)?)
    })
}

/// Gives a layer distance bands: band 0 lies inside the first edge, band 1 from there to the second, and so
/// on. An object changes band once it is more than `hysteresis` past an edge. The edges must rise;
/// none turns bands off. They replace any size bands. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_set_bands(
    world: *mut Handle,
    layer: u32,
    edges: *const f32,
    edge_stride: u32,
    count: u32,
    hysteresis: f32,
) -> Status {
    edit(world, |world| {
        let edges = batch(["edges", "edge_stride"], edges, edge_stride, count)?;
        Ok(world.set_bands_strided(layer, edges, hysteresis)?)
    })
}

/// Copies a layer's edges of distance, at most `MAX_BAND_EDGES`, and their hysteresis. There are none while it has
/// size bands.
/// Errors: `ERROR_UNKNOWN_LAYER`, `ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_get_bands(
    world: *const Handle,
    layer: u32,
    edges: *mut f32,
    capacity: u32,
    count: *mut u32,
    hysteresis: *mut f32,
) -> Status {
    read(world, |world| {
        copy_bands(Buffer::new("edges", edges, capacity, count)?, world.bands(layer)?, hysteresis)
    })
}

/// Gives a layer bands by screen size, in place of any by distance: band 0 lies above the first size, and so on. An
/// object changes band once it is past an edge by the fraction `hysteresis`, which is below 1. The sizes must fall;
/// none turns bands off. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_set_size_bands(
    world: *mut Handle,
    layer: u32,
    sizes: *const f32,
    size_stride: u32,
    count: u32,
    hysteresis: f32,
) -> Status {
    edit(world, |world| {
        let sizes = batch(["sizes", "size_stride"], sizes, size_stride, count)?;
        Ok(world.set_size_bands_strided(layer, sizes, hysteresis)?)
    })
}

/// As cullis_layer_get_bands, for edges of screen size. There are none while the layer has distance bands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_get_size_bands(
    world: *const Handle,
    layer: u32,
    sizes: *mut f32,
    capacity: u32,
    count: *mut u32,
    hysteresis: *mut f32,
) -> Status {
    read(world, |world| {
        copy_bands(Buffer::new("sizes", sizes, capacity, count)?, world.size_bands(layer)?, hysteresis)
    })
}

unsafe fn copy_bands(buffer: Buffer<f32>, bands: (&[f32], f32), hysteresis: *mut f32) -> Outcome {
    Output::new("hysteresis", hysteresis)?.put(bands.1)?;
    buffer.fill(bands.0.iter().copied())
}

/// Writes the layer's most urgent objects to the front of `updates`, which must be aligned, with a
/// `capacity` of 1 or more. Call it until `count` is 0, doing each batch's work in between: that work is
/// what the budget measures. It may give fewer than `capacity` to keep within the budget.
/// Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_next_updates(
    world: *mut Handle,
    layer: u32,
    updates: *mut Update,
    capacity: u32,
    count: *mut u32,
) -> Status {
    edit(world, |world| {
        let room = update_room(updates, capacity)?;
        Output::new("count", count)?.put(world.pull(layer, room)? as u32)
    })
}

/// Undoes the last `count` updates of the layer's latest pull, for a loop that ends early. They keep their
/// place and their `dt`. Errors: `ERROR_INVALID_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_return_updates(world: *mut Handle, layer: u32, count: u32) -> Status {
    edit(world, |world| Ok(world.return_updates(layer, count as usize)?))
}

/// For a host that works elsewhere, such as on other threads: what this step's updates of the layer really
/// cost. Later steps size their batches from it. Errors: `ERROR_INVALID_ARGUMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_report_cost(world: *mut Handle, layer: u32, seconds: f64) -> Status {
    edit(world, |world| Ok(world.report_cost(layer, seconds)?))
}

/// Reads what the latest step did for one layer into the first `size` bytes of `stats`.
/// Errors: `ERROR_UNKNOWN_LAYER`, `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_layer_get_stats(
    world: *const Handle,
    layer: u32,
    stats: *mut LayerStats,
    size: u32,
) -> Status {
    read(world, |world| store(world.layer_stats(layer)?, stats, size))
}
