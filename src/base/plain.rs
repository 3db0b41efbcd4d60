//! Values that are stored as their own bytes, with each number little-endian.

use glam::DVec3;

/// # Safety
/// It must be a row of numbers of `NUMBER_SIZE` bytes, with no padding, and any bits must be a value of it.
pub(crate) unsafe trait Plain: Copy + 'static {
    const NUMBER_SIZE: usize;

    fn zero() -> Self {
        // SAFETY: any bits are a value.
        unsafe { core::mem::zeroed() }
    }
}

/// Takes each type with the numbers that it is made of, which are part of the format of recordings.
macro_rules! plain {
    ($($type:ty: [$number:ty; $count:literal]),* $(,)?) => {$(
        // SAFETY: the types that are listed have C's layout, and their sizes leave no room for padding.
        unsafe impl $crate::base::plain::Plain for $type {
            const NUMBER_SIZE: usize = {
                assert!(size_of::<$type>() == size_of::<[$number; $count]>(), "this needs a new version of the format");
                size_of::<$number>()
            };
        }
        const _: usize = <$type as $crate::base::plain::Plain>::NUMBER_SIZE;
    )*};
}
pub(crate) use plain;

plain!(u8: [u8; 1], u16: [u16; 1], u32: [u32; 1], u64: [u64; 1], f32: [f32; 1], f64: [f64; 1], DVec3: [f64; 3]);

// SAFETY: an array adds no padding.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const NUMBER_SIZE: usize = T::NUMBER_SIZE;
}

/// In the processor's own order.
#[inline(always)]
pub(crate) fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: there is no padding.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Turns numbers from the processor's order to the stored one, or back.
#[inline(always)]
pub(crate) fn swap_if_big_endian<T: Plain>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_mut(T::NUMBER_SIZE).for_each(<[u8]>::reverse);
    }
}
