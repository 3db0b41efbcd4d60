//! The nearness behind which each pixel is hidden, and the least of each tile of pixels.

use glam::{DVec3, Vec3};

use super::lens::{HEIGHT, PIXEL_PAD, Patch, WIDTH};
use crate::base::bits;
use crate::base::simd::*;

pub(super) const TILE_HEIGHT: usize = 4;
pub(super) const TILES_ACROSS: usize = WIDTH / 8;
pub(super) const TILES_DOWN: usize = HEIGHT / TILE_HEIGHT;

/// The nearness of a pixel that nothing covers.
pub(super) const OPEN: f32 = f32::NEG_INFINITY;

/// For each row of tiles, a bit for each tile.
#[derive(Clone, Copy)]
pub(super) struct Tiles(pub [u32; TILES_DOWN]);

impl Tiles {
    pub const NONE: Self = Self([0; _]);

    #[inline(always)]
    pub fn across(patch: &Patch) -> u32 {
        u32::MAX << (patch.left / 8 % 32) & u32::MAX >> (31 - patch.right / 8 % 32)
    }

    #[inline(always)]
    pub fn down(patch: &Patch) -> core::ops::Range<usize> {
        patch.top / TILE_HEIGHT..(patch.bottom / TILE_HEIGHT + 1).min(TILES_DOWN)
    }
}

/// Each row has room for eight more, so that a vector can be read from any place in it.
#[repr(C, align(32))]
pub(super) struct Pixels {
    pub rows: [[f32; WIDTH + 8]; HEIGHT],
    /// By tile, its least nearness.
    pub floors: [[f32; TILES_ACROSS + 8]; TILES_DOWN],
}

impl Pixels {
    pub fn clear(&mut self) {
        self.rows.as_flattened_mut().fill(OPEN);
        self.floors.as_flattened_mut().fill(OPEN);
    }

    /// Whether every pixel of the patch is covered by something nearer.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn hide<S: Simd>(&self, simd: S, patch: &Patch) -> bool {
        let &Patch { left, right, top, bottom, nearest, .. } = patch;
        if right - left < 8 && bottom - top < TILE_HEIGHT {
            return self.open_lanes(simd, left, top, bottom, nearest) << (31 - (right - left)) == 0;
        }
        for tile_row in Tiles::down(patch) {
            let mut open = 0;
            for first in (left / 8..=right / 8).step_by(8) {
                let floors = f32x8::from_slice(simd, &self.floors[tile_row][first % TILES_ACROSS..][..8]);
                open |= (!floors.simd_gt(nearest)).to_bitmask() << first;
            }
            let first_row = tile_row * TILE_HEIGHT;
            let (top, bottom) = (top.max(first_row), bottom.min(first_row + TILE_HEIGHT - 1));
            for tile in bits::ones(open as u32 & Tiles::across(patch)) {
                let (first, last) = (left.max(8 * tile), right.min(8 * tile + 7));
                if self.open_lanes(simd, first, top, bottom, nearest) << (31 - (last - first)) != 0 {
                    return false;
                }
            }
        }
        true
    }

    /// A bit for each of eight columns that is not nearer in all of up to four rows.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn open_lanes<S: Simd>(&self, simd: S, left: usize, top: usize, bottom: usize, nearest: f32) -> u32 {
        let (bottom, mut least) = (bottom.min(HEIGHT - 1), f32x8::splat(simd, f32::INFINITY));
        for row in 0..TILE_HEIGHT {
            least =
                least.min(f32x8::from_slice(simd, &self.rows[(top + row).min(bottom)][left % WIDTH..][..8]));
        }
        (!least.simd_gt(nearest)).to_bitmask() as u32
    }

    /// Raises a tile's pixels to at least these.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn raise<S: Simd>(&mut self, simd: S, tile_row: usize, tile: usize, rows: [f32x8<S>; TILE_HEIGHT]) {
        let (tile, mut least) = (tile % TILES_ACROSS, f32x8::splat(simd, f32::INFINITY));
        for (pixels, new) in self.rows.as_chunks_mut::<TILE_HEIGHT>().0[tile_row].iter_mut().zip(rows) {
            let raised = floats(simd, pixels, tile).max(new);
            pixels.as_chunks_mut().0[tile] = raised.to_array();
            least = least.min(raised);
        }
        self.floors[tile_row][tile] = least.reduce_min();
    }
}

/// The numbers of a tile's eight columns.
#[inline(always)]
pub(super) fn columns_of<S: Simd>(simd: S, tile: usize) -> f32x8<S> {
    f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (8 * tile) as i32 as f32
}

/// Takes a linear function of the place on screen. Gives one of a pixel's column and row that is nowhere above it in
/// that pixel, though it is worked out in single precision. `None` if that could overflow.
#[inline(never)]
pub(super) fn least_in_pixel(function: DVec3) -> Option<Vec3> {
    let (slopes, size) =
        (function.truncate(), function.abs().dot(DVec3::new(WIDTH as f64, HEIGHT as f64, 1.0)));
    let slack = PIXEL_PAD * slopes.abs().element_sum() + 4.0 * f64::from(f32::EPSILON) * size + 1e-36;
    let least = function.z + slopes.min(glam::DVec2::ZERO).element_sum() - slack;
    (size < 1e36).then(|| function.with_z(least).as_vec3())
}
