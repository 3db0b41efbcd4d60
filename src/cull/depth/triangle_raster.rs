//! Finds the pixels that triangles cover together, though none covers them alone.
//!
//! Each triangle is turned so that its inside is to the right of its edges. Where two lie on either side of an edge, that
//! edge cancels, and the rest are *open*. No point of a pixel is under fewer triangles than its centre is, less the open
//! edges that touch the pixel and have its centre on their inner side. Where that leaves one, the pixel is covered, at
//! the least nearness of the triangles that touch it.

use alloc::boxed::Box;
use core::ops::Range;

use glam::{DVec2, DVec3, DVec4, Vec3, Vec4, Vec4Swizzles};

use super::buffer::DepthBuffer;
use super::lens::{HEIGHT, PIXEL_PAD, SIZE, WIDTH};
use super::pixels::{OPEN, TILE_HEIGHT, TILES_ACROSS, columns_of, least_in_pixel};
use crate::base::math;
use crate::base::memory::{Allocation, try_zeroed_box};
use crate::base::simd::*;

/// No corner is further than this from where exact arithmetic would put it, in pixels.
const CORNER_ERROR: f64 = 1e-3;
/// What comes this near to a pixel touches it.
const REACH: f64 = 2.0 * PIXEL_PAD;
/// In a triangle whose bounds have no more pixels than this, all get the nearness of its farthest corner.
const FEW_PIXELS: usize = 96;

/// Eight pixels of a row.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Octet {
    /// No point of the pixel is under fewer triangles.
    layers: [i32; 8],
    /// The open edges that touch it, and that a later triangle may yet close.
    edges: [i32; 8],
    /// How many more of the batch's triangles are over its centre than over that of the pixel above.
    steps: [i32; 8],
    farthest: [f32; 8],
}

/// A point on screen.
#[derive(Clone, Copy, Default)]
pub(crate) struct Corner {
    /// In screen coordinates.
    pub point: DVec4,
    pub place: DVec2,
    /// Its x and y and their negatives, each less its reach. So the least over some corners gives their bounds.
    bounds: Vec4,
    pub nearness: f32,
}

impl Corner {
    #[inline]
    pub fn new(point: DVec4) -> Self {
        let scale = point.z.recip();
        let place = point.xy() * scale;
        let rounded = place.as_vec2();
        let bounds = Vec4::from((rounded, -rounded)) - 1.1 * REACH as f32;
        Self { point, place, bounds, nearness: (point.w * scale) as f32 }
    }
}

/// What a triangle, or the part of one that the cuts leave, may touch.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    left: u8,
    right: u8,
    top: u8,
    bottom: u8,
    pub farthest: f32,
}

impl Footprint {
    /// `None` if it is off screen.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn of<'a>(outline: impl IntoIterator<Item = &'a Corner>) -> Option<Self> {
        const { assert!(WIDTH <= 256 && HEIGHT <= 256) };
        let (bounds, farthest) =
            outline.into_iter().fold((Vec4::INFINITY, f32::INFINITY), |(bounds, farthest), corner| {
                (bounds.min(corner.bounds), math::min(farthest, corner.nearness))
            });
        let [width, height] = SIZE;
        bounds.cmplt(Vec4::new(width, height, 0.0, 0.0)).all().then(|| {
            let last = Vec4::new(width, height, width, height) - 1.0;
            let sides = (bounds * Vec4::new(1.0, 1.0, -1.0, -1.0)).max(Vec4::ZERO).min(last);
            let simd = baseline();
            let sides =
                fearless_simd::f32x4::load_array(simd, sides.to_array()).to_int::<fearless_simd::i32x4<_>>();
            let [left, top, right, bottom] = sides.to_array().map(|side| side as u8);
            Self { left, right, top, bottom, farthest }
        })
    }

    #[inline(always)]
    pub fn pixels(&self) -> usize {
        (usize::from(self.right - self.left) + 1) * (usize::from(self.bottom - self.top) + 1)
    }

    #[inline(always)]
    fn tiles(&self) -> Range<usize> {
        usize::from(self.left / 8)..usize::from(self.right / 8) + 1
    }

    #[inline(always)]
    fn rows(&self) -> Range<usize> {
        self.top.into()..usize::from(self.bottom) + 1
    }
}

/// Three functions of a pixel's column and row, of which one is negative only if the triangle misses the pixel, and
/// one for its least nearness. `None` if it is seen too nearly edge on.
#[inline(never)]
fn functions_of(corners: [DVec4; 3]) -> Option<[Vec3; 4]> {
    let [a, b, c] = corners.map(|corner| corner.xyz());
    let [size_a, size_b, size_c] = [a, b, c].map(|corner| corner.abs().element_sum());
    let edges = [(b.cross(c), size_b * size_c), (c.cross(a), size_c * size_a), (a.cross(b), size_a * size_b)];
    let volume = Some(edges[0].0.dot(a)).filter(|volume| volume.abs() > 1e-14 * size_a * size_b * size_c)?;
    let (mut functions, mut nearness) = ([Vec3::ZERO; 4], DVec3::ZERO);
    for (corner, (edge, size)) in edges.into_iter().enumerate() {
        // This corner's share in each point, and more than its rounding anywhere on screen.
        let share = edge / volume;
        let error =
            1e-15 * (size + size * size_a.max(size_b).max(size_c) * share.abs().element_sum()) * WIDTH as f64
                / volume.abs();
        functions[corner] = -least_in_pixel(-share - DVec3::Z * error)?;
        nearness += share * corners[corner].w - DVec3::Z * (error * corners[corner].w.abs());
    }
    functions[3] = least_in_pixel(nearness)?;
    Some(functions)
}

/// The first and last of `count` pixels that a range touches.
#[inline(always)]
fn span(low: f64, high: f64, count: usize) -> Option<[usize; 2]> {
    let (low, high, last) = (low - REACH, high + REACH, (count - 1) as f64);
    let pixel =
        |place: f64| if place > 0.0 { (if place < last { place } else { last }) as i32 as usize } else { 0 };
    (high >= 0.0 && low < count as f64).then(|| [pixel(low), pixel(high)])
}

/// The triangles at an edge that have been drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct EdgeState {
    /// Those on its right, less those on its left.
    pub sides: i32,
    /// Whether it has others.
    pub awaits_more: bool,
}

/// It holds what one view has drawn, and views take turns with it.
pub(crate) struct Coverage {
    /// By tile across, and row.
    octets: Box<[[Octet; HEIGHT]; TILES_ACROSS]>,
    /// What the batch under way has touched.
    batch: Option<Footprint>,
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
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn add_triangle(&mut self, corners: [&Corner; 3], own: &Footprint, buffer: &DepthBuffer) {
        let batch = self.batch.get_or_insert(*own);
        (batch.left, batch.right) = (batch.left.min(own.left), batch.right.max(own.right));
        (batch.top, batch.bottom) = (batch.top.min(own.top), batch.bottom.max(own.bottom));
        let farthest = own.farthest - own.farthest.abs() * f32::EPSILON;
        if own.pixels() > FEW_PIXELS && self.touch_exactly(corners, own, farthest, buffer.vectors) {
            return;
        }
        let simd = baseline();
        for tile in own.tiles() {
            let columns = columns_of(simd, tile);
            let is_touched = columns.simd_ge(f32::from(own.left)) & columns.simd_le(f32::from(own.right));
            let new = is_touched.select(f32x8::splat(simd, farthest), f32x8::splat(simd, f32::INFINITY));
            for octet in &mut self.octets[tile][own.rows()] {
                octet.farthest = f32x8::load_array(simd, octet.farthest).min(new).to_array();
            }
        }
    }

    /// Returns whether it could.
    #[inline(never)]
    fn touch_exactly(
        &mut self,
        corners: [&Corner; 3],
        own: &Footprint,
        farthest: f32,
        vectors: Vectors,
    ) -> bool {
        let Some(functions) = functions_of(corners.map(|corner| corner.point)) else { return false };
        vectorized!(vectors, simd => self.touch(simd, own, functions, farthest));
        true
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn touch<S: Simd>(&mut self, simd: S, own: &Footprint, [a, b, c, depth]: [Vec3; 4], farthest: f32) {
        for tile in own.tiles() {
            let (columns, mut row) = (columns_of(simd, tile), f32x8::splat(simd, f32::from(own.top)));
            let starts =
                [columns * a.x + a.z, columns * b.x + b.z, columns * c.x + c.z, columns * depth.x + depth.z];
            for octet in &mut self.octets[tile][own.rows()] {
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
    pub fn add_edge(
        &mut self,
        [from, to]: [DVec2; 2],
        [before, after]: [EdgeState; 2],
        buffer: &DepthBuffer,
    ) {
        let change = |of: fn(EdgeState) -> i32| of(after) - of(before);
        let (rightward, leftward) =
            (change(|state| state.sides.max(0)), change(|state| (-state.sides).max(0)));
        let waiting = change(|state| if state.awaits_more { state.sides.abs() } else { 0 });
        let (low, high) = (from.min(to), from.max(to));
        let Some([left, right]) = span(low.x, high.x, WIDTH) else { return };
        let scale = ((to - from).abs().element_sum() + 1e-9).recip();
        let (way, doubt) = ((to - from) * scale, (4.0 * CORNER_ERROR * (1.0 + 2.0 * scale)) as f32);
        let step = (rightward - leftward) * if way.x > 0.0 { 1 } else { -1 };
        // The columns whose centres it passes. Edges that share an end agree on that one exactly.
        let [first, end] = [low.x, high.x].map(|x| math::max(math::min(x as f32, 1e6), -1.0));
        vectorized!(buffer.vectors, simd => for tile in left / 8..right / 8 + 1 {
            let (x, mut top, mut bottom) = ((8 * tile) as i32 as f64 - from.x, low.y, high.y);
            if right - left >= 8 {
                let [a, b] = [x - REACH, x + 8.0 + REACH].map(|x| DVec2::splat(from.y + x * way.y / way.x));
                (top, bottom) = (a.min(b).max(low).min(high).y, a.max(b).max(low).min(high).y);
            }
            // What is above the screen steps in its first row.
            let Some([top, last]) = span(top, if bottom > 0.0 { bottom } else { 0.0 }, HEIGHT) else { continue };
            let (columns, lanes, zero) = (columns_of(simd, tile), columns_of(simd, 0), i32x8::splat(simd, 0));
            let is_near = columns.simd_ge(left as i32 as f32) & columns.simd_le(right as i32 as f32);
            let is_near = is_near.select(i32x8::splat(simd, -1), zero) & -i32::from(bottom >= -REACH);
            let passes = ((columns + 0.5).simd_ge(first) & (columns + 0.5).simd_lt(end)).select(i32x8::splat(simd, step), zero);
            let corner = way.x * (top as i32 as f64 + 0.5 - from.y) - way.y * (x + 0.5);
            let (start, rise) = (lanes * -way.y as f32 + corner as f32, way.x as f32);
            let (mut stepped, mut row) = (zero, 0.0);
            for octet in &mut self.octets[tile][top..last + 1] {
                // How far each centre is to the right of the edge.
                let side = start + row * rise;
                let touches = side.abs().simd_le(0.5 + 2.0 * REACH as f32).select(is_near, zero);
                // A centre that is too close to call may be counted wrongly too.
                let threats = side.simd_gt(-doubt).select(i32x8::splat(simd, rightward), zero)
                    + side.simd_lt(doubt).select(i32x8::splat(simd, leftward), zero)
                    + side.abs().simd_lt(doubt).select(i32x8::splat(simd, rightward + leftward), zero);
                let below = (side * rise.signum()).simd_gt(0.0).select(passes, zero);
                octet.layers = (i32x8::load_array(simd, octet.layers) - (threats & touches)).to_array();
                octet.edges = (i32x8::load_array(simd, octet.edges) + (touches & waiting)).to_array();
                octet.steps = (i32x8::load_array(simd, octet.steps) + below - stepped).to_array();
                (stepped, row) = (below, row + 1.0);
            }
            if let Some(octet) = self.octets[tile].get_mut(last + 1) {
                octet.steps = (i32x8::load_array(simd, octet.steps) + passes - stepped).to_array();
            }
        });
    }

    /// Ends a batch, and draws the pixels that are covered now.
    #[inline(never)]
    pub fn resolve(&mut self, buffer: &mut DepthBuffer) {
        let Some(batch) = self.batch.take() else { return };
        // Its lowest edges step back in the row below.
        let last_row = (usize::from(batch.bottom) + 1).min(HEIGHT - 1);
        self.is_clear = false;
        let (vectors, pixels) = (buffer.vectors, buffer.pixels_to_draw());
        vectorized!(vectors, simd => for tile in batch.tiles() {
            let (zero, open) = (i32x8::splat(simd, 0), f32x8::splat(simd, OPEN));
            let mut over_center = zero;
            for tile_row in usize::from(batch.top) / TILE_HEIGHT..last_row / TILE_HEIGHT + 1 {
                let mut new = [open; TILE_HEIGHT];
                for (octet, new) in self.octets[tile].as_chunks_mut::<TILE_HEIGHT>().0[tile_row].iter_mut().zip(&mut new) {
                    over_center += i32x8::load_array(simd, core::mem::take(&mut octet.steps));
                    let layers = i32x8::load_array(simd, octet.layers) + over_center;
                    let farthest = f32x8::load_array(simd, octet.farthest);
                    *new = (layers.simd_gt(0) & farthest.simd_lt(f32::INFINITY)).select(farthest, open);
                    // With no edge left to close, a pixel starts anew, so that what is far does not spoil what is nearer.
                    let is_settled = i32x8::load_array(simd, octet.edges).simd_eq(0);
                    octet.layers = is_settled.select(zero, layers).to_array();
                    octet.farthest = is_settled.select(-open, farthest).to_array();
                }
                pixels.raise(simd, tile_row, tile, new);
            }
        });
    }
}
