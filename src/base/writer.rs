//! Appends values to a buffer of limited length. Running short is noted rather than returned, which keeps callers small.

use alloc::vec::Vec;

use super::plain::{Plain, bytes_of, swap_if_big_endian};
use super::strided::Strided;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shortage {
    Room,
    Memory,
}

#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    pub limit: usize,
    /// Writes leave this much of the limit free, and of the buffer's capacity.
    pub spare: usize,
    /// Once there is one, the bytes from the first write that failed on mean nothing.
    pub shortage: Option<Shortage>,
}

impl Writer {
    #[inline(always)]
    pub fn put<T: Plain>(&mut self, value: &T) {
        self.put_all(core::slice::from_ref(value));
    }

    #[inline(always)]
    pub fn put_all<T: Plain>(&mut self, values: &[T]) {
        let start = self.bytes.len();
        self.put_bytes(bytes_of(values));
        swap_if_big_endian::<T>(self.bytes.get_mut(start..).unwrap_or_default());
    }

    /// Their number, and then the values.
    #[inline(always)]
    pub fn put_list<T: Plain>(&mut self, values: Strided<T>) {
        let start = self.bytes.len() + size_of::<u32>();
        let (first, stride) = values.layout();
        // SAFETY: a `Strided` has that many readable elements, and these have no padding.
        unsafe { self.put_elements(first, stride, values.len(), size_of::<T>()) };
        swap_if_big_endian::<T>(self.bytes.get_mut(start..).unwrap_or_default());
    }

    /// # Safety
    /// `size` bytes must be readable at each of `len` places, `stride` apart.
    #[inline(never)]
    unsafe fn put_elements(&mut self, first: *const u8, stride: usize, len: usize, size: usize) {
        self.put(&(len as u32));
        let (runs, size) = if stride == size { (len.min(1), len * size) } else { (len, size) };
        for run in 0..runs {
            // SAFETY: the caller's promise.
            self.put_bytes(unsafe { core::slice::from_raw_parts(first.add(run * stride), size) });
        }
    }

    #[inline(never)]
    fn put_bytes(&mut self, bytes: &[u8]) {
        if self.make_room(bytes.len()) {
            // SAFETY: there is room now. Saying so leaves out the code that would make it.
            unsafe { core::hint::assert_unchecked(bytes.len() <= self.bytes.capacity() - self.bytes.len()) };
            self.bytes.extend_from_slice(bytes);
        }
    }

    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> bool {
        let end = (self.bytes.len() + self.spare).saturating_add(count);
        end <= self.limit.min(self.bytes.capacity()) || self.grow(end)
    }

    #[cold]
    fn grow(&mut self, end: usize) -> bool {
        let capacity = end.saturating_add(end / 2 + 4096).min(self.limit);
        if end > self.limit {
            self.shortage = Some(Shortage::Room);
        } else if self.shortage.is_none()
            && self.bytes.try_reserve_exact(capacity - self.bytes.len()).is_err()
        {
            self.shortage = Some(Shortage::Memory);
        }
        self.shortage.is_none()
    }
}
