//! A view's planes side by side, so that one voxel is tested against eight at once.

use super::camera::CAMERA_PLANES;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::Node;

/// A plane's lane is this much above its number, so that the camera's fill the first octet, and those of other
/// kinds start their own.
const FIRST_LANE: usize = 8 - CAMERA_PLANES;
pub(super) const MOST_PLANES: usize = 32 - FIRST_LANE;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Octet {
    /// By axis, the normals where they are positive, and else 0. A box is shallowest at its low side there.
    rising: [[f32; 8]; 3],
    falling: [[f32; 8]; 3],
    offsets: [f32; 8],
}

#[derive(Default)]
pub(super) struct PlaneColumns([Octet; 4]);

/// Some of the planes.
#[derive(Clone, Copy)]
pub(super) struct Chosen {
    planes: u32,
    /// Those that hold any of them.
    octets: u8,
}

impl Chosen {
    #[inline(always)]
    pub fn new(planes: u32) -> Self {
        let [a, b, c, d] = (planes << FIRST_LANE).to_le_bytes().map(|lanes| u8::from(lanes != 0));
        Self { planes, octets: a | b << 1 | c << 2 | d << 3 }
    }
}

impl PlaneColumns {
    #[inline]
    pub fn set(&mut self, number: usize, plane: [f32; 4]) {
        let (octet, lane) = (&mut self.0[(number + FIRST_LANE) / 8], (number + FIRST_LANE) % 8);
        for (axis, &normal) in plane[..3].iter().enumerate() {
            let rising = if normal > 0.0 { normal } else { 0.0 };
            (octet.rising[axis][lane], octet.falling[axis][lane]) = (rising, normal - rising);
        }
        octet.offsets[lane] = plane[3];
    }

    /// Those of the chosen planes that a child's bounds are not inside by more than `doubt`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn crossing<S: Simd>(&self, simd: S, chosen: Chosen, node: &Node, child: usize, doubt: f32) -> u32 {
        let mut lanes = 0;
        for position in bits::ones(chosen.octets) {
            let Octet { rising, falling, offsets } = &self.0[position % 4];
            // Two sums, since one would be a long chain of waits.
            let (mut at_low, mut at_high) = (f32x8::load_array(simd, *offsets), f32x8::splat(simd, 0.0));
            for axis in 0..3 {
                at_low = f32x8::load_array(simd, rising[axis]).mul_add(node.low[axis][child], at_low);
                at_high = f32x8::load_array(simd, falling[axis]).mul_add(node.high[axis][child], at_high);
            }
            let least = at_low + at_high;
            lanes |= (least.simd_le(doubt).to_bitmask() as u32) << (8 * position);
        }
        lanes >> FIRST_LANE & chosen.planes
    }
}
