//! Number functions that `core` lacks, or whose versions there cost too much time or code.

#[inline(always)]
pub(crate) fn sqrt(value: f32) -> f32 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrtf(value);
}

/// Gives `b` if either is NaN.
#[inline(always)]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Gives `b` if either is NaN.
#[inline(always)]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// A float's bits rise by this much each time it doubles, so they serve as a rough logarithm.
pub(crate) const BITS_PER_OCTAVE: u32 = 1 << 23;

/// A heapsort. The standard sort of small items is 8 KB of sorting networks for each type.
pub(crate) fn sort_short_list<T: Ord>(list: &mut alloc::vec::Vec<T>) {
    if !list.is_sorted() {
        *list = alloc::collections::BinaryHeap::from(core::mem::take(list)).into_sorted_vec();
    }
}
