//! Containers that grow without aborting when an allocation fails.

use alloc::boxed::Box;
use alloc::collections::{TryReserveError, VecDeque};
use alloc::vec::Vec;
use core::alloc::Layout;
use core::ops::{Index, IndexMut};

/// An allocation failed. It has no size, so that passing it up costs the hot paths nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory;

pub(crate) type Allocation<T = ()> = Result<T, OutOfMemory>;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> Self {
        Self
    }
}

pub(crate) fn try_box<T>(value: T) -> Allocation<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout's size is not zero.
    let pointer = unsafe { alloc::alloc::alloc(Layout::new::<T>()) }.cast::<T>();
    if pointer.is_null() {
        return Err(OutOfMemory);
    }
    // SAFETY: the pointer is a fresh global allocation with the layout of a `T`, as `Box` needs.
    unsafe {
        pointer.write(value);
        Ok(Box::from_raw(pointer))
    }
}

/// For a value that is too large to be built on the stack.
///
/// # Safety
/// Bytes that are all 0 must be a valid `T`.
pub(crate) unsafe fn try_zeroed_box<T>() -> Allocation<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout's size is not zero.
    let pointer = unsafe { alloc::alloc::alloc_zeroed(Layout::new::<T>()) }.cast::<T>();
    // SAFETY: the pointer is a fresh global allocation with the layout of a `T`, and holds one.
    if pointer.is_null() { Err(OutOfMemory) } else { Ok(unsafe { Box::from_raw(pointer) }) }
}

pub(crate) trait HeapSize {
    /// Bytes held outside the value itself.
    fn heap_size(&self) -> usize;
}

impl<T> HeapSize for Vec<T> {
    fn heap_size(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

impl<T> HeapSize for VecDeque<T> {
    fn heap_size(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

pub(crate) trait TryGrow<T> {
    /// Makes room for `total` elements. Large vectors grow by an eighth, as they hold the world's data.
    fn try_room(&mut self, total: usize) -> Allocation;

    /// As `try_room`, for a list that is refilled each step: it takes twice the need, so that a
    /// steady game soon stops allocating.
    fn try_headroom(&mut self, total: usize) -> Allocation;

    fn try_push(&mut self, value: T) -> Allocation;

    /// Lengthens the vector to `len`, if it is shorter.
    fn try_extend_to(&mut self, len: usize, fill: impl FnMut() -> T) -> Allocation;
}

#[derive(Clone, Copy)]
enum Growth {
    Gradual,
    Double,
}

impl Growth {
    /// It is not generic, so that the many kinds of vector share one copy.
    #[inline(never)]
    fn next_capacity(self, capacity: usize, total: usize, element_size: usize) -> usize {
        match self {
            Self::Gradual => total.max(capacity + capacity.min(16_384 / element_size).max(capacity / 8)),
            Self::Double => (2 * total).max(4096 / element_size),
        }
    }
}

#[cold]
#[inline(never)]
fn grow<T>(vector: &mut Vec<T>, total: usize, growth: Growth) -> Allocation {
    let capacity = growth.next_capacity(vector.capacity(), total, size_of::<T>());
    Ok(vector.try_reserve_exact(capacity - vector.len())?)
}

#[cold]
#[inline(never)]
fn lengthen<T>(vector: &mut Vec<T>, len: usize, mut fill: impl FnMut() -> T) -> Allocation {
    vector.try_room(len)?;
    // Unlike `resize_with`, this brings no code to grow or shorten the vector.
    let missing = len - vector.len();
    for element in &mut vector.spare_capacity_mut()[..missing] {
        element.write(fill());
    }
    // SAFETY: every element up to there has been written.
    unsafe { vector.set_len(len) };
    Ok(())
}

impl<T> TryGrow<T> for Vec<T> {
    #[inline]
    fn try_room(&mut self, total: usize) -> Allocation {
        if total <= self.capacity() { Ok(()) } else { grow(self, total, Growth::Gradual) }
    }

    #[inline]
    fn try_headroom(&mut self, total: usize) -> Allocation {
        if total <= self.capacity() { Ok(()) } else { grow(self, total, Growth::Double) }
    }

    #[inline]
    fn try_push(&mut self, value: T) -> Allocation {
        self.try_headroom(self.len() + 1)?;
        // SAFETY: there is room now. Saying so spares each caller the code that would make it.
        unsafe { core::hint::assert_unchecked(self.len() < self.capacity()) };
        self.push(value);
        Ok(())
    }

    #[inline]
    fn try_extend_to(&mut self, len: usize, fill: impl FnMut() -> T) -> Allocation {
        if len > self.len() { lengthen(self, len, fill) } else { Ok(()) }
    }
}

fn try_page<T: Copy, const N: usize>(fill: T) -> Allocation<Box<[T; N]>> {
    let mut page = Vec::new();
    page.try_reserve_exact(N)?;
    page.resize(N, fill);
    page.into_boxed_slice().try_into().map_err(|_| OutOfMemory)
}

/// An array in pages of `N`, so that growing never copies it or leaves much of it unused.
pub(crate) struct Paged<T, const N: usize>(Vec<Box<[T; N]>>);

impl<T, const N: usize> Default for Paged<T, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default, const N: usize> Paged<T, N> {
    #[inline]
    pub fn extend_to(&mut self, len: usize) -> Allocation {
        while self.0.len() * N < len {
            self.add_page()?;
        }
        Ok(())
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        (self[a], self[b]) = (self[b], self[a]);
    }

    #[cold]
    fn add_page(&mut self) -> Allocation {
        self.0.try_room(self.0.len() + 1)?;
        self.0.push(try_page(T::default())?);
        Ok(())
    }
}

impl<T, const N: usize> Index<usize> for Paged<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.0[index / N][index % N]
    }
}

impl<T, const N: usize> IndexMut<usize> for Paged<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index / N][index % N]
    }
}

/// A borrowed `Paged`, for a loop that would otherwise find its table of pages again after each store.
#[derive(Clone, Copy)]
pub(crate) struct PagedRef<'a, T, const N: usize>(&'a [Box<[T; N]>]);

impl<'a, T, const N: usize> PagedRef<'a, T, N> {
    #[inline(always)]
    pub fn at(self, index: u32) -> &'a T {
        &self.0[index as usize / N][index as usize % N]
    }
}

impl<T, const N: usize> Paged<T, N> {
    #[inline(always)]
    pub fn as_ref(&self) -> PagedRef<'_, T, N> {
        PagedRef(&self.0)
    }
}

impl<T, const N: usize> HeapSize for Paged<T, N> {
    fn heap_size(&self) -> usize {
        self.0.heap_size() + self.0.len() * size_of::<[T; N]>()
    }
}

/// An array for what only some objects have. A page that nobody wrote costs one pointer.
pub(crate) struct Sparse<T> {
    pages: Vec<Option<Box<[T; SPARSE_PAGE]>>>,
    default: T,
}

const SPARSE_PAGE: usize = 512;

impl<T: Copy> Sparse<T> {
    pub fn new(default: T) -> Self {
        Self { pages: Vec::new(), default }
    }

    pub fn is_unused(&self) -> bool {
        self.pages.is_empty()
    }

    #[inline]
    pub fn reserve(&mut self, index: usize) -> Allocation {
        if matches!(self.pages.get(index / SPARSE_PAGE), Some(Some(_))) {
            Ok(())
        } else {
            self.add_page(index)
        }
    }

    #[cold]
    fn add_page(&mut self, index: usize) -> Allocation {
        self.pages.try_extend_to(index / SPARSE_PAGE + 1, || None)?;
        self.pages[index / SPARSE_PAGE] = Some(try_page(self.default)?);
        Ok(())
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        match self.pages.get(index / SPARSE_PAGE) {
            Some(Some(page)) => page[index % SPARSE_PAGE],
            _ => self.default,
        }
    }

    /// `None` if its page was never reserved.
    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        Some(&mut self.pages.get_mut(index / SPARSE_PAGE)?.as_mut()?[index % SPARSE_PAGE])
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        if let Some(Some(page)) = self.pages.get(index / SPARSE_PAGE) {
            super::simd::prefetch(&page[index % SPARSE_PAGE]);
        }
    }

    /// Any value but the default needs `reserve` first.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        if let Some(own) = self.get_mut(index) {
            *own = value;
        }
    }
}

impl<T> HeapSize for Sparse<T> {
    fn heap_size(&self) -> usize {
        self.pages.heap_size() + self.pages.iter().flatten().count() * size_of::<[T; SPARSE_PAGE]>()
    }
}
