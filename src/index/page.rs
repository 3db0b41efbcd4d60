//! The packed columns of objects.
//!
//! A page keeps its blocks' spheres and ids apart from the rest, so that a search draws nothing else into the caches.

use alloc::boxed::Box;

use crate::base::memory::{Allocation, try_zeroed_box};
use crate::base::simd::*;

pub(crate) const BLOCK_LANES: usize = 16;
pub(super) const BLOCKS_A_PAGE: usize = 64;
pub(super) const PAGE_LANES: usize = BLOCK_LANES * BLOCKS_A_PAGE;

/// Eight spheres, by x, y, z and radius, and then lane. A lane that is not in use has a radius of minus infinity.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Octet(pub(super) [[f32; 8]; 4]);

impl Octet {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Spheres<S> {
        let [x, y, z, radius] = &self.0;
        let (x, y, z) =
            (f32x8::load_array(simd, *x), f32x8::load_array(simd, *y), f32x8::load_array(simd, *z));
        Spheres { x, y, z, radius: f32x8::load_array(simd, *radius) }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.0[0]);
        prefetch(&self.0[2]);
    }
}

/// All that a search reads of a block, behind one pointer.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct SearchBlock {
    pub octets: [Octet; 2],
    /// 0 in every lane that is not in use.
    pub ids: [u32; BLOCK_LANES],
}

impl SearchBlock {
    #[inline(always)]
    pub fn prefetch_spheres(&self) {
        self.octets.iter().for_each(Octet::prefetch);
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.prefetch_spheres();
        prefetch(&self.ids);
    }
}

#[repr(C, align(64))]
pub(crate) struct Page {
    pub(super) searched: [SearchBlock; BLOCKS_A_PAGE],
    pub(super) hot_payloads: [u32; PAGE_LANES],
    pub(super) records: [Record; PAGE_LANES],
}

impl Page {
    pub(super) fn new() -> Allocation<Box<Self>> {
        // SAFETY: a page holds only numbers.
        let mut page = unsafe { try_zeroed_box::<Self>() }?;
        let octets = page.searched.iter_mut().flat_map(|block| &mut block.octets);
        octets.for_each(|octet| octet.0[3] = [f32::NEG_INFINITY; 8]);
        Ok(page)
    }
}

/// What is only read when an object is reported to the host. It is stored by lane and not by id, because
/// objects that are reported together are neighbours, and so share cache lines.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub user_data: u64,
    pub cold_payload: u64,
}

/// Two numbers that a client keeps for an object. They move when it does.
#[derive(Clone, Copy)]
pub(crate) struct Payload {
    /// For what the client scans.
    pub hot: u32,
    /// For what it reads along with the user data.
    pub cold: u64,
}
