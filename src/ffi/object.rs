//! `cullis_object_*`: one object at a time.

use core::mem::MaybeUninit;

use super::handle::{Handle, edit, read};
use super::pointer::{Output, borrowed, input};
use super::status::{Status, fine_status};
use super::versioned::{OPTIONS, load, load_or_default, store};
use crate::{Id, ObjectOptions, OrientedBox, RestartFlags, Shape, Sphere};

/// Shape kind: a sphere.
pub const SHAPE_SPHERE: u32 = 1;
/// Shape kind: an oriented box.
pub const SHAPE_BOX: u32 = 2;

/// An object's shape as it is read back. Both the sphere and the box of these fields hold the object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct FlatShape {
    /// `SHAPE_SPHERE` or `SHAPE_BOX`.
    pub kind: u32,
    /// Its centre.
    pub center: [f32; 3],
    /// A sphere's radius, or that of the smallest sphere around a box.
    pub radius: f32,
    /// A box's half extents, never negative; a sphere's radius three times.
    pub half_extents: [f32; 3],
    /// A box's rotation, of length 1; for a sphere 0, 0, 0, 1.
    pub rotation: [f32; 4],
}

impl From<Shape> for FlatShape {
    fn from(shape: Shape) -> Self {
        let Sphere { center, radius } = shape.bounding_sphere();
        let (kind, OrientedBox { half_extents, rotation, .. }) = match shape {
            Shape::Sphere(_) => (SHAPE_SPHERE, OrientedBox::aligned(center, [radius; 3])),
            Shape::Box(shape) => (SHAPE_BOX, shape),
        };
        Self { kind, center, radius, half_extents, rotation }
    }
}

/// Fills the first `size` bytes of `options` with the defaults. Errors: `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_options_init(options: *mut ObjectOptions, size: u32) -> Status {
    fine_status(|| store(ObjectOptions::default(), options, size))
}

/// Adds a sphere. Queries see it at once, and views from the next step. `options` may be null for the
/// defaults. Errors: `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_add_sphere(
    world: *mut Handle,
    sphere: *const Sphere,
    options: *const ObjectOptions,
    id: *mut Id,
) -> Status {
    edit(world, |world| {
        let id = Output::new("id", id)?;
        id.put(world.add_sphere(input("sphere", sphere)?, &load_or_default(OPTIONS, options)?)?)
    })
}

/// As cullis_object_add_sphere, for an oriented box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_add_box(
    world: *mut Handle,
    r#box: *const OrientedBox,
    options: *const ObjectOptions,
    id: *mut Id,
) -> Status {
    edit(world, |world| {
        let id = Output::new("id", id)?;
        id.put(world.add_box(input("box", r#box)?, &load_or_default(OPTIONS, options)?)?)
    })
}

/// Moves an object's centre. Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, and only in a layer that
/// keeps history `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn cullis_object_move(world: *mut Handle, id: Id, x: f32, y: f32, z: f32) -> Status {
    edit(world, |world| Ok(world.move_object(id, [x, y, z])?))
}

/// As cullis_object_move, in x and y. The object's z stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_move_2d(world: *mut Handle, id: Id, x: f32, y: f32) -> Status {
    // Whatever is wrong, the move reports it.
    let mut z = 0.0;
    read(world, |world| {
        z = world.z_of(id);
        Ok(())
    });
    cullis_object_move(world, id, x, y, z)
}

/// Makes an object this sphere, whatever it was. Errors: `ERROR_STALE_ID`,
/// `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_set_sphere(
    world: *mut Handle,
    id: Id,
    sphere: *const Sphere,
) -> Status {
    edit(world, |world| Ok(world.set_sphere(id, input("sphere", sphere)?)?))
}

/// As cullis_object_set_sphere, for an oriented box.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_set_box(
    world: *mut Handle,
    id: Id,
    r#box: *const OrientedBox,
) -> Status {
    edit(world, |world| Ok(world.set_box_from(id, borrowed("box", r#box, &mut MaybeUninit::uninit())?)?))
}

/// Reads an object's shape. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_get_shape(
    world: *const Handle,
    id: Id,
    shape: *mut FlatShape,
) -> Status {
    read(world, |world| Output::new("shape", shape)?.put(world.shape(id)?.into()))
}

/// Reads an object's options into the first `size` bytes of `options`.
/// Errors: `ERROR_STALE_ID`, `ERROR_STRUCT_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_get_options(
    world: *const Handle,
    id: Id,
    options: *mut ObjectOptions,
    size: u32,
) -> Status {
    read(world, |world| store(world.object_options(id)?, options, size))
}

/// Replaces an object's layer, flags, importance, user data and costs. Errors: `ERROR_STALE_ID`,
/// `ERROR_INVALID_ARGUMENT`, `ERROR_LIMIT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_set_options(
    world: *mut Handle,
    id: Id,
    options: *const ObjectOptions,
) -> Status {
    edit(world, |world| {
        Ok(world.set_object_options(id, &load(OPTIONS, options, || world.object_options(id))?)?)
    })
}

/// Reads the `dt` that an update of the object would carry now, so that a host can draw it ahead of its last
/// update. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_get_elapsed(
    world: *const Handle,
    id: Id,
    seconds: *mut f64,
) -> Status {
    read(world, |world| Output::new("seconds", seconds)?.put(world.elapsed(id)?))
}

/// Makes an object new in the respects that the `RESTART_` flags name, under the same id. A pool wants all of
/// them, and a teleport `RESTART_HISTORY` alone. Borrowed arrays keep its id.
/// Errors: `ERROR_STALE_ID`, `ERROR_INVALID_ARGUMENT`, `ERROR_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_restart(world: *mut Handle, id: Id, flags: u32) -> Status {
    edit(world, |world| Ok(world.restart_object(id, RestartFlags::from_bits_retain(flags))?))
}

/// Whether the id names an object of this world. False for a null or poisoned `world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_is_tracked(world: *const Handle, id: Id) -> bool {
    let mut tracked = false;
    read(world, |world| {
        tracked = world.is_tracked(id);
        Ok(())
    });
    tracked
}

/// Removes an object, without an event. Borrowed arrays keep its id. Errors: `ERROR_STALE_ID`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cullis_object_remove(world: *mut Handle, id: Id) -> Status {
    edit(world, |world| Ok(world.remove_object(id)?))
}
