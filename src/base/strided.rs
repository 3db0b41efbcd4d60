//! Arrays with any stride and alignment, so that batches read a host's components in place.

use core::marker::PhantomData;

#[derive(Clone, Copy)]
pub(crate) struct Strided<'a, T> {
    start: *const u8,
    stride: usize,
    len: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T: Copy> Strided<'a, T> {
    /// A `stride` of 0 means packed.
    ///
    /// # Safety
    /// For each `i` below `len`, a `T` must be readable, at any alignment, `i * stride` bytes past
    /// `start`, and must not change during `'a`.
    pub unsafe fn from_raw(start: *const T, stride: usize, len: usize) -> Self {
        let stride = if stride == 0 { size_of::<T>() } else { stride };
        Self { start: start.cast(), stride, len, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        assert!(index < self.len);
        // SAFETY: `from_raw` promises a readable element at each index below `len`.
        unsafe { self.start.add(index * self.stride).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = T> + Clone {
        // SAFETY: as in `get`; the range ends at `len`.
        (0..self.len)
            .map(move |index| unsafe { self.start.add(index * self.stride).cast::<T>().read_unaligned() })
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        super::simd::prefetch(self.start.wrapping_add(index.wrapping_mul(self.stride)));
    }

    /// # Safety
    /// Every `T` must be a valid `U`.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Strided<'a, U> {
        const { assert!(size_of::<T>() == size_of::<U>()) };
        Strided { start: self.start, stride: self.stride, len: self.len, borrow: PhantomData }
    }

    /// Where the first element is, and the bytes from one to the next.
    #[inline(always)]
    pub fn layout(&self) -> (*const u8, usize) {
        (self.start, self.stride)
    }

    /// The elements as a slice, if they are packed and aligned.
    pub fn as_slice(&self) -> Option<&'a [T]> {
        let start = self.start.cast::<T>();
        let packed = self.len > 0 && self.stride == size_of::<T>() && start.is_aligned();
        // SAFETY: `from_raw` promises `len` readable elements, which here are aligned and adjacent.
        packed.then(|| unsafe { core::slice::from_raw_parts(start, self.len) })
    }
}

impl<'a, T: Copy> From<&'a [T]> for Strided<'a, T> {
    fn from(slice: &'a [T]) -> Self {
        // SAFETY: a slice is packed, and borrowed for `'a`.
        unsafe { Self::from_raw(slice.as_ptr(), 0, slice.len()) }
    }
}
