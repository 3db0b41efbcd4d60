//! Lists sets of lanes by octet. A loop over a voxel's lanes ends unpredictably, while such a list is made without a
//! branch and gone through in one loop.

use super::location::Place;
use crate::base::simd::*;

/// An octet's number, which is twice its block plus its half, above a bit for each of some of its lanes.
#[derive(Clone, Copy)]
pub(crate) struct OctetLanes(pub u32);

impl OctetLanes {
    /// Appends to `list[..len]` each octet of a voxel's blocks that has any of `lanes`, and is among `octets`. Eight must fit.
    /// Returns the new length, and those that it listed.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn list<S: Simd>(
        simd: S,
        [a, b, c, d]: [u32; 4],
        lanes: u64,
        octets: u8,
        list: &mut [u32],
        len: usize,
    ) -> (usize, u8) {
        let lanes = from_bytes(simd, lanes.to_le_bytes());
        let listed = !lanes.simd_eq(0).to_bitmask() as u8 & octets;
        let numbers =
            u32x8::load_array(simd, [a, a, b, b, c, c, d, d]) << 1 | lane_numbers(simd, u8::MAX) & 1;
        (append(simd, list, len, (numbers << 8 | lanes).to_array(), listed), listed)
    }

    #[inline(always)]
    pub(super) fn number(self) -> usize {
        self.0 as usize >> 8
    }

    #[inline(always)]
    pub fn first_place(self) -> Place {
        Place(self.0 >> 8 << 3)
    }

    #[inline(always)]
    pub fn half(self) -> usize {
        self.number() % 2
    }

    #[inline(always)]
    pub fn lanes(self) -> u8 {
        self.0 as u8
    }

    /// The places of its lanes, and then any.
    #[inline(always)]
    pub fn places<S: Simd>(self, simd: S) -> [u32; 8] {
        (lane_numbers(simd, self.lanes()) + self.first_place().0).to_array()
    }
}
