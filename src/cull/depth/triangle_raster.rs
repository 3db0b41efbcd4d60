//! Finds the pixels that triangles cover together, though none covers them alone.
//!
//! Each triangle is turned so that its inside is to the right of its edges. Where two lie on either side of an edge, that
//! edge cancels, and the rest are *open*. No point of a pixel is under fewer triangles than its centre is, less the open
//! edges that touch the pixel and have its centre on their inner side. Where that leaves one, the pixel is covered, at
//! the least nearness of the triangles that touch it.

use alloc::boxed::Box;

use glam::{DVec2, DVec3, DVec4, Vec3, Vec4Swizzles};

use super::buffer::DepthBuffer;
use super::lens::{HEIGHT, PIXEL_PAD, Patch, WIDTH};
use super::pixels::{OPEN, TILE_HEIGHT, TILES_ACROSS, Tiles, columns_of, least_in_pixel};
use crate::base::memory::{Allocation, try_zeroed_box};
use crate::base::simd::*;

/// No corner is further than this from where exact arithmetic would put it, in pixels.
const CORNER_ERROR: f64 = 1e-3;
/// What comes this near to a pixel touches it.
const REACH: f64 = 2.0 * PIXEL_PAD;
/// In a triangle whose bounds have no more pixels than this, all get the nearness of its farthest corner.
const FEW_PIXELS: usize = 32;

/// Eight pixels of a row.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Octet {
    /// No point of the pixel is under fewer triangles.
    layers: [i32; 8],
    /// The open edges that touch it.
    edges: [i32; 8],
    /// How many more of the batch's triangles are over its centre than over that of the pixel above.
    steps: [i32; 8],
    farthest: [f32; 8],
}

/// A triangle, or the part of one that the cuts leave.
pub(crate) struct ScreenTriangle {
    /// The whole triangle's, in screen coordinates.
    pub corners: [DVec4; 3],
    /// The part's bounds, in pixels, and its least nearness.
    pub low: DVec2,
    pub high: DVec2,
    pub farthest: f64,
}

impl ScreenTriangle {
    /// The pixels that it may touch, if any.
    #[inline]
    pub fn patch(&self) -> Option<Patch> {
        let ([left, right], [top, bottom]) =
            (span(self.low.x, self.high.x, WIDTH)?, span(self.low.y, self.high.y, HEIGHT)?);
        Some(Patch { left, right, top, bottom, nearest: f32::INFINITY, is_cropped: false })
    }

    /// Three functions of a pixel's column and row, of which one is negative only if the triangle misses the pixel, and
    /// one for its least nearness. `None` if it is seen too nearly edge on.
    #[inline(never)]
    fn functions(&self) -> Option<[Vec3; 4]> {
        let [a, b, c] = self.corners.map(|corner| corner.xyz());
        let [size_a, size_b, size_c] = [a, b, c].map(|corner| corner.abs().element_sum());
        let edges =
            [(b.cross(c), size_b * size_c), (c.cross(a), size_c * size_a), (a.cross(b), size_a * size_b)];
        let volume =
            Some(edges[0].0.dot(a)).filter(|volume| volume.abs() > 1e-14 * size_a * size_b * size_c)?;
        let (mut functions, mut nearness) = ([Vec3::ZERO; 4], DVec3::ZERO);
        for (corner, (edge, size)) in edges.into_iter().enumerate() {
            // This corner's share in each point, and more than its rounding anywhere on screen.
            let share = edge / volume;
            let error = 1e-15
                * (size + size * size_a.max(size_b).max(size_c) * share.abs().element_sum())
                * WIDTH as f64
                / volume.abs();
            functions[corner] = -least_in_pixel(-share - DVec3::Z * error)?;
            nearness += share * self.corners[corner].w - DVec3::Z * (error * self.corners[corner].w.abs());
        }
        functions[3] = least_in_pixel(nearness)?;
        Some(functions)
    }
}

/// The first and last of `count` pixels that a range touches.
#[inline(always)]
fn span(low: f64, high: f64, count: usize) -> Option<[usize; 2]> {
    let (low, high, last) = (low - REACH, high + REACH, (count - 1) as f64);
    let pixel =
        |place: f64| if place > 0.0 { (if place < last { place } else { last }) as i32 as usize } else { 0 };
    (high >= 0.0 && low < count as f64).then(|| [pixel(low), pixel(high)])
}

/// How the triangles at an edge change. Each number counts those on its right, less those on its left.
#[derive(Clone, Copy)]
pub(crate) struct EdgeChange {
    pub before: i32,
    pub added: i32,
}

/// It holds what one view has drawn, and views take turns with it.
pub(crate) struct Coverage {
    /// By tile across, and row.
    octets: Box<[[Octet; HEIGHT]; TILES_ACROSS]>,
    /// What the batch under way has touched.
    batch: Option<Patch>,
    is_clear: bool,
}

impl Coverage {
    pub const BYTES: usize = size_of::<[[Octet; HEIGHT]; TILES_ACROSS]>();

    pub fn new() -> Allocation<Self> {
        // SAFETY: they are only numbers.
        Ok(Self { octets: unsafe { try_zeroed_box() }?, batch: None, is_clear: false })
    }

    pub fn clear(&mut self) {
        if !core::mem::replace(&mut self.is_clear, true) {
            let blank = Octet { layers: [0; 8], edges: [0; 8], steps: [0; 8], farthest: [f32::INFINITY; 8] };
            self.octets.as_flattened_mut().fill(blank);
        }
    }

    /// Adds a triangle to the batch. Its edges must be added too.
    #[inline]
    pub fn add_triangle(&mut self, triangle: &ScreenTriangle, patch: &Patch, buffer: &DepthBuffer) {
        let batch = self.batch.get_or_insert(*patch);
        (batch.left, batch.right) = (batch.left.min(patch.left), batch.right.max(patch.right));
        (batch.top, batch.bottom) = (batch.top.min(patch.top), batch.bottom.max(patch.bottom));
        let farthest = (triangle.farthest as f32).next_down();
        let is_small = (patch.right - patch.left + 1) * (patch.bottom - patch.top + 1) <= FEW_PIXELS;
        if let Some(functions) = if is_small { None } else { triangle.functions() } {
            return vectorized!(buffer.vectors, simd => self.touch(simd, patch, functions, farthest));
        }
        let simd = baseline();
        for tile in patch.left / 8..=patch.right / 8 {
            let columns = columns_of(simd, tile);
            let is_touched =
                columns.simd_ge(patch.left as i32 as f32) & columns.simd_le(patch.right as i32 as f32);
            let new = is_touched.select(f32x8::splat(simd, farthest), f32x8::splat(simd, f32::INFINITY));
            for octet in &mut self.octets[tile][patch.top..=patch.bottom] {
                octet.farthest = f32x8::load_array(simd, octet.farthest).min(new).to_array();
            }
        }
    }

    #[inline(always)]
    fn touch<S: Simd>(&mut self, simd: S, patch: &Patch, [a, b, c, depth]: [Vec3; 4], farthest: f32) {
        for tile in patch.left / 8..=patch.right / 8 {
            let (columns, mut row) = (columns_of(simd, tile), f32x8::splat(simd, patch.top as i32 as f32));
            let starts =
                [columns * a.x + a.z, columns * b.x + b.z, columns * c.x + c.z, columns * depth.x + depth.z];
            for octet in &mut self.octets[tile][patch.top..=patch.bottom] {
                let inside = (starts[0] + row * a.y).min(starts[1] + row * b.y).min(starts[2] + row * c.y);
                let (old, new) =
                    (f32x8::load_array(simd, octet.farthest), (starts[3] + row * depth.y).max(farthest));
                octet.farthest = inside.simd_ge(0.0).select(old.min(new), old).to_array();
                row += 1.0;
            }
        }
    }

    /// An edge must always come with its ends in the same order, so that closing it undoes just what opening it did.
    #[inline(never)]
    pub fn add_edge(&mut self, from: DVec2, to: DVec2, EdgeChange { before, added }: EdgeChange) {
        let after = before + added;
        let (rightward, leftward) = (after.max(0) - before.max(0), (-after).max(0) - (-before).max(0));
        let (way, low, high) = (to - from, from.min(to), from.max(to));
        let doubt = 4.0 * CORNER_ERROR * (way.abs().element_sum() + 2.0);
        let (slope, step) = (way.y / way.x, if way.x > 0.0 { added } else { -added });
        let Some([left, right]) = span(low.x, high.x, WIDTH) else { return };
        for column in left..=right {
            let (x, octets, lane) =
                (column as i32 as f64 + 0.5, &mut self.octets[column / 8 % TILES_ACROSS], column % 8);
            let (mut top, mut bottom) = (low.y, high.y);
            let mut crossing = low.y;
            if way.x != 0.0 {
                let (y, rise) = (from.y + (x - from.x) * slope, (0.5 + REACH) * slope.abs());
                crossing = if y > low.y { if y < high.y { y } else { high.y } } else { low.y };
                if way.x.abs() > REACH {
                    (top, bottom) = (
                        if y - rise > top { y - rise } else { top },
                        if y + rise < bottom { y + rise } else { bottom },
                    );
                }
            }
            // The first row whose centre is below the edge.
            if (from.x <= x) != (to.x <= x) && crossing + 0.5 < HEIGHT as f64 {
                octets[if crossing > 0.0 { (crossing + 0.5) as i32 as usize } else { 0 }].steps[lane] += step;
            }
            let Some([top, bottom]) = span(top, bottom, HEIGHT) else { continue };
            for (row, octet) in octets.iter_mut().enumerate().take(bottom + 1).skip(top) {
                let side = way.x * (row as i32 as f64 + 0.5 - from.y) - way.y * (x - from.x);
                // A centre that is too close to call may be counted wrongly too.
                let threats = i32::from(side > -doubt) + i32::from(side.abs() < doubt);
                let threats_from_behind = i32::from(side < doubt) + i32::from(side.abs() < doubt);
                octet.layers[lane] -= rightward * threats + leftward * threats_from_behind;
                octet.edges[lane] += rightward + leftward;
            }
        }
    }

    /// Ends a batch, and draws the pixels that are covered now.
    #[inline(never)]
    pub fn resolve(&mut self, buffer: &mut DepthBuffer) {
        let Some(batch) = self.batch.take() else { return };
        // Its lowest edges step back in the row below.
        let batch = Patch { bottom: (batch.bottom + 1).min(HEIGHT - 1), ..batch };
        self.is_clear = false;
        let (vectors, pixels) = (buffer.vectors, buffer.pixels_to_draw());
        vectorized!(vectors, simd => for tile in batch.left / 8..=batch.right / 8 {
            let (zero, open) = (i32x8::splat(simd, 0), f32x8::splat(simd, OPEN));
            let mut over_center = zero;
            for tile_row in Tiles::down(&batch) {
                let mut new = [open; TILE_HEIGHT];
                for (octet, new) in self.octets[tile].as_chunks_mut::<TILE_HEIGHT>().0[tile_row].iter_mut().zip(&mut new) {
                    over_center += i32x8::load_array(simd, core::mem::take(&mut octet.steps));
                    let layers = i32x8::load_array(simd, octet.layers) + over_center;
                    let farthest = f32x8::load_array(simd, octet.farthest);
                    *new = (layers.simd_gt(0) & farthest.simd_lt(f32::INFINITY)).select(farthest, open);
                    // With no open edge, a pixel starts anew, so that what is far does not spoil what is nearer.
                    let is_settled = i32x8::load_array(simd, octet.edges).simd_eq(0);
                    octet.layers = is_settled.select(zero, layers).to_array();
                    octet.farthest = is_settled.select(-open, farthest).to_array();
                }
                pixels.raise(simd, tile_row, tile, new);
            }
        });
    }
}
