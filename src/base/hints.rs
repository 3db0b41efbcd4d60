//! Prefetch hints.

/// Hints that memory will be read soon. Any address is allowed. It asks for the second-level cache, which can wait for
/// several times as many lines at once as the first.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    prefetch_to::<2>(address.cast());
}

/// As `prefetch`, for memory that is likely to be in that cache already.
#[inline(always)]
pub(crate) fn prefetch_near<T>(address: *const T) {
    prefetch_to::<1>(address.cast());
}

#[inline(always)]
fn prefetch_to<const LEVEL: u32>(address: *const i8) {
    #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse"))]
    // SAFETY: a prefetch never faults, and the target has SSE.
    unsafe {
        #[cfg(target_arch = "x86")]
        use core::arch::x86::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        #[cfg(target_arch = "x86_64")]
        use core::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if LEVEL == 1 { _mm_prefetch::<_MM_HINT_T0>(address) } else { _mm_prefetch::<_MM_HINT_T1>(address) }
    }
    // ARM's intrinsics for this are not stable, and Miri runs no assembly. No other level has been measured there.
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
    }
    // Stable Rust does not tell the version of 32-bit ARM. Android and hard floats both imply one with PLD.
    #[cfg(all(target_arch = "arm", any(target_os = "android", target_abi = "eabihf"), not(miri)))]
    // SAFETY: as above.
    unsafe {
        core::arch::asm!("pld [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
    }
    let _ = address;
}
