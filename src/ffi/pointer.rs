//! The host's pointers, checked before a call does anything. They may have any alignment.

use core::mem::MaybeUninit;

use super::status::{self, Failure, Outcome};
use crate::api::{Error, MAX_OBJECTS, Update};
use crate::base::strided::Strided;
use crate::query::Results;

#[inline(always)]
pub(super) fn not_null<T>(name: &'static str, pointer: *const T) -> Outcome {
    if pointer.is_null() {
        return Err(Failure::new(status::ERROR_NULL_POINTER, name, "must not be null"));
    }
    Ok(())
}

#[inline(always)]
pub(super) unsafe fn input<T: Copy>(name: &'static str, pointer: *const T) -> Outcome<T> {
    not_null(name, pointer)?;
    Ok(pointer.read_unaligned())
}

/// As `input`, but it is only copied, to `room`, if it is not aligned.
#[inline(always)]
pub(super) unsafe fn borrowed<'a, T: Copy>(
    name: &'static str,
    pointer: *const T,
    room: &'a mut MaybeUninit<T>,
) -> Outcome<&'a T> {
    not_null(name, pointer)?;
    Ok(if pointer.is_aligned() { &*pointer } else { room.write(pointer.read_unaligned()) })
}

/// Bulk input. `names` are those of the pointer and of its stride. An empty batch needs no pointer.
#[inline]
pub(super) unsafe fn batch<'a, T: Copy>(
    names: [&'static str; 2],
    start: *const T,
    stride: u32,
    count: u32,
) -> Outcome<Strided<'a, T>> {
    let step = checked_step(names, start, stride, count)?;
    Ok(Strided::from_raw(start, step, count as usize))
}

/// The bytes from one element of a host's array to the next.
#[inline]
pub(super) fn checked_step<T>(
    [name, stride_name]: [&'static str; 2],
    start: *const T,
    stride: u32,
    count: u32,
) -> Outcome<usize> {
    if count > 0 {
        not_null(name, start)?;
    }
    let step = if stride == 0 { size_of::<T>() } else { stride as usize };
    let problem = if step < size_of::<T>() {
        "must be 0 or at least the size of an element"
    } else if stride.cast_signed() < 0 {
        "must be below 2^31; it cannot be negative"
    } else if step.checked_mul(count as usize).and_then(|span| start.addr().checked_add(span)).is_none() {
        "times count runs past the end of memory"
    } else {
        return Ok(step);
    };
    Err(Failure::new(status::ERROR_INVALID_ARGUMENT, stride_name, problem).got(stride))
}

/// The host's room for a batch of updates. Unlike other memory of the host's, it must be aligned.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) unsafe fn update_room<'a>(
    updates: *mut Update,
    capacity: u32,
) -> Outcome<&'a mut [MaybeUninit<Update>]> {
    not_null("updates", updates)?;
    if !updates.is_aligned() {
        return Err(Error::invalid("updates", "must be aligned as a CullisUpdate").into());
    }
    // No pull gives more, and a longer slice might not fit a 32-bit address space.
    Ok(core::slice::from_raw_parts_mut(updates.cast(), capacity.min(MAX_OBJECTS) as usize))
}

/// A place for one result.
pub(super) struct Output<T>(*mut T);

impl<T> Output<T> {
    #[inline(always)]
    pub unsafe fn new(name: &'static str, pointer: *mut T) -> Outcome<Self> {
        not_null(name, pointer).map(|()| Self(pointer))
    }

    /// Cannot fail; it returns an outcome so that it can end a call.
    #[inline(always)]
    pub fn put(self, value: T) -> Outcome {
        // SAFETY: `new` was promised room for a `T` behind any pointer but null.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

/// Points the host at one of the world's own lists.
#[inline(always)]
pub(super) unsafe fn lend<T>(
    name: &'static str,
    list: &[T],
    start: *mut *const T,
    count: *mut u32,
) -> Outcome {
    let (start, count) = (Output::new(name, start)?, Output::new("count", count)?);
    start.put(list.as_ptr())?;
    count.put(list.len() as u32)
}

/// The host's room for a list of results, and for their count.
pub(super) struct Buffer<'a, T> {
    pub results: Results<'a, T>,
    count: Output<u32>,
}

impl<T> Buffer<'_, T> {
    /// With no capacity it needs no pointer, and only counts.
    #[inline(always)]
    pub unsafe fn new(name: &'static str, start: *mut T, capacity: u32, count: *mut u32) -> Outcome<Self> {
        if capacity > 0 {
            not_null(name, start)?;
        }
        Ok(Self { results: Results::from_raw(start, capacity as usize), count: Output::new("count", count)? })
    }

    /// Writes the count, and fails if it is above the capacity.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn finish(self) -> Outcome {
        self.count.put(self.results.count().try_into().unwrap_or(u32::MAX))?;
        if self.results.count() > self.results.capacity() {
            return Err(Failure::new(status::ERROR_BUFFER_TOO_SMALL, "capacity", "is too small"));
        }
        Ok(())
    }

    pub fn fill(mut self, values: impl IntoIterator<Item = T>) -> Outcome {
        values.into_iter().for_each(|value| self.results.push(value));
        self.finish()
    }
}
