//! Structs that start with `struct_size` and grow at the end, so that an old binary passes a short one.

use core::mem::offset_of;

use super::pointer::{input, not_null};
use super::status;
use super::status::{Failure, Outcome};
use crate::{LayerConfig, LayerStats, ObjectOptions, Stats, ViewConfig, ViewStats, WorldConfig};

/// # Safety
/// The struct is `repr(C)` without padding, starts with its size as a `u32`, and holds only numbers.
pub(super) unsafe trait Versioned: Copy + Default {
    /// Where its 8-byte fields start. The others have 4.
    const WIDE_FIELDS: &[usize];
}

macro_rules! versioned {
    ($($name:ident [$($wide:ident),*]),* $(,)?) => {$(
        // SAFETY: the header check compiles each of these with padding as an error.
        unsafe impl Versioned for $name {
            const WIDE_FIELDS: &[usize] = &[$(offset_of!($name, $wide)),*];
        }
    )*};
}

versioned! {
    WorldConfig [],
    ObjectOptions [user_data],
    ViewConfig [],
    LayerConfig [],
    Stats [bytes_held, time],
    ViewStats [visible_cost],
    LayerStats [],
}

/// `struct_size` and one field.
const MIN_SIZE: usize = 8;

fn checked_size<T: Versioned>(name: &'static str, size: u32) -> Outcome<usize> {
    let bytes = size as usize;
    let problem = if bytes > size_of::<T>() {
        "is larger than the struct of this version of the library"
    } else if bytes < MIN_SIZE || !bytes.is_multiple_of(4) || T::WIDE_FIELDS.contains(&(bytes - 4)) {
        "must be the sizeof the struct"
    } else {
        return Ok(bytes);
    };
    Err(Failure::new(status::ERROR_STRUCT_SIZE, name, problem).got(size))
}

/// Reads the host's struct. The fields that it lacks come from `base`. `names` are those of the pointer
/// and of its `struct_size`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) unsafe fn load<T: Versioned>(
    [name, size_name]: [&'static str; 2],
    source: *const T,
    base: impl FnOnce() -> crate::api::Result<T>,
) -> Outcome<T> {
    let size = input(name, source.cast::<u32>())?;
    if size as usize == size_of::<T>() {
        return Ok(source.read_unaligned());
    }
    let bytes = checked_size::<T>(size_name, size)?;
    let mut value = base()?;
    copy_fields(source, &raw mut value, bytes);
    Ok(value)
}

/// As `load`, over the defaults, which are also what null means.
#[inline(always)]
pub(super) unsafe fn load_or_default<T: Versioned>(names: [&'static str; 2], source: *const T) -> Outcome<T> {
    if source.is_null() { Ok(T::default()) } else { load(names, source, || Ok(T::default())) }
}

/// Writes the first `size` bytes of the host's struct, with `size` as its `struct_size`.
pub(super) unsafe fn store<T: Versioned>(value: T, target: *mut T, size: u32) -> Outcome {
    not_null("the struct", target)?;
    copy_fields(&raw const value, target, checked_size::<T>("size", size)?);
    target.cast::<u32>().write_unaligned(size);
    Ok(())
}

/// Copies the first `bytes` of a struct, all but `struct_size`.
unsafe fn copy_fields<T>(source: *const T, target: *mut T, bytes: usize) {
    let skipped = size_of::<u32>();
    target
        .cast::<u8>()
        .add(skipped)
        .copy_from_nonoverlapping(source.cast::<u8>().add(skipped), bytes - skipped);
}

pub(super) const CONFIG: [&str; 2] = ["config", "config.struct_size"];
pub(super) const OPTIONS: [&str; 2] = ["options", "options.struct_size"];
