//! Draws a solid box whole, from the planes of the volume that it hides. So it has no seams, and needs no clipping.
//! `occlusion::volume` says what fronts and backs are.

use glam::{DVec3, DVec4, Vec3, Vec4Swizzles};

use super::lens::{Lens, MOST_CUTS, Patch, SIZE};
use super::pixels::{OPEN, Pixels, TILE_HEIGHT, TILES_DOWN, Tiles, columns_of, least_in_pixel};
use crate::base::simd::*;
use crate::base::{bits, math};

const MOST_EDGES: usize = 6 + 5 * MOST_CUTS;

/// A box in coordinates of its own, each of which is a linear function of those of the screen.
pub(crate) struct ScreenBox<'a> {
    pub coordinates: &'a [DVec4; 3],
    pub low: DVec3,
    pub high: DVec3,
    /// How far its faces may be off, along each axis.
    pub skin: DVec3,
}

/// The pixels that a box covers whole, and its least nearness in each.
pub(super) struct BoxSpans {
    /// Each gives a bound on a row's columns, as the row times the first number plus the second.
    lefts: [[f32; 2]; MOST_EDGES],
    rights: [[f32; 2]; MOST_EDGES],
    counts: [usize; 2],
    /// The least of these functions of column and row counts.
    fronts: [Vec3; 3],
}

impl BoxSpans {
    /// `None` if the box covers nothing.
    #[inline(never)]
    pub fn new(lens: &Lens, solid: &ScreenBox, patch: &Patch) -> Option<Self> {
        let mut spans = Self {
            lefts: [[0.0; 2]; _],
            rights: [[0.0; 2]; _],
            counts: [0; 2],
            fronts: [Vec3::Z * f32::MAX; 3],
        };
        // The function that is 1 everywhere in the world.
        let unit = if lens.is_perspective { DVec4::W } else { DVec4::Z };
        let inset = solid.skin.min((solid.high - solid.low) / 2.0);
        let (low, high) = (solid.low + inset, solid.high - inset);
        let (mut faces, mut fronts) = ([DVec4::ZERO; 6], 0u64);
        for (axis, &coordinate) in solid.coordinates.iter().enumerate() {
            faces[2 * axis] = coordinate - unit * low[axis];
            faces[2 * axis + 1] = unit * high[axis] - coordinate;
            if let Some(front) = (2 * axis..2 * axis + 2).find(|&face| faces[face].w < 0.0) {
                let deepest = faces[front] - unit * (solid.skin[axis] - inset[axis]);
                spans.fronts[axis] = least_in_pixel(deepest.xyz() / -deepest.w)?;
                fronts |= 1 << front;
            }
        }
        for back in bits::ones(!fronts & bits::first(6)) {
            for front in bits::ones(fronts & !(1 << (back ^ 1))) {
                spans.add_edge(faces[front], faces[back])?;
            }
        }
        for &cut in lens.cuts_across(patch) {
            bits::ones(!fronts & bits::first(6)).try_for_each(|back| spans.add_edge(cut, faces[back]))?;
        }
        (fronts != 0).then_some(spans)
    }

    /// Keeps the sightlines that enter `front` before they leave `back`.
    #[inline(never)]
    fn add_edge(&mut self, front: DVec4, back: DVec4) -> Option<()> {
        /// Lets a level edge be taken as a bound on columns too.
        const LEAST_SLANT: f32 = 1e-5;
        let line = front.xyz() * back.w - back.xyz() * front.w;
        let steepness = line.x.abs() + line.y.abs();
        if line.z.abs() >= 1000.0 * steepness || !line.is_finite() {
            // It passes the screen by.
            return (line.is_finite() && line.z > 0.0).then_some(());
        }
        let mut line = least_in_pixel(line / steepness)?;
        if line.x.abs() < LEAST_SLANT {
            (line.x, line.z) = (LEAST_SLANT, line.z - 2.0 * LEAST_SLANT * SIZE[0]);
        }
        let (bounds, count) = match line.x > 0.0 {
            true => (&mut self.lefts, &mut self.counts[0]),
            false => (&mut self.rights, &mut self.counts[1]),
        };
        bounds[*count] = [-line.y / line.x, -line.z / line.x];
        *count += 1;
        Some(())
    }

    /// Leaves out the `barred` tiles.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn draw<S: Simd>(&self, simd: S, pixels: &mut Pixels, patch: &Patch, barred: &Tiles) {
        let open = f32x8::splat(simd, OPEN);
        for band in patch.top / 8..(patch.bottom / 8 + 1).min(TILES_DOWN / 2) {
            let rows = columns_of(simd, band);
            let mut left = f32x8::splat(simd, patch.left as i32 as f32);
            let mut right = f32x8::splat(simd, patch.right as i32 as f32);
            for &[slope, offset] in &self.lefts[..self.counts[0]] {
                left = left.max(rows * slope + offset);
            }
            for &[slope, offset] in &self.rights[..self.counts[1]] {
                right = right.min(rows * slope + offset);
            }
            let is_covered = left.simd_le(right);
            let lefts = is_covered.select(left, f32x8::splat(simd, SIZE[0])).to_array();
            let rights = is_covered.select(right, f32x8::splat(simd, 0.0)).to_array();
            let mut starts = [[0.0; 8]; 3];
            for (starts, front) in starts.iter_mut().zip(self.fronts) {
                *starts = (rows * front.y + front.z).to_array();
            }
            for half in 0..2 {
                let (tile_row, first_row) = (2 * band + half, TILE_HEIGHT * half);
                let first = lefts[first_row..][..TILE_HEIGHT].iter().copied().fold(SIZE[0], math::min);
                let last = rights[first_row..][..TILE_HEIGHT].iter().copied().fold(0.0, math::max);
                for tile in first as i32 as usize / 8..last as i32 as usize / 8 + 1 {
                    if pixels.floors[tile_row][tile % 32] >= patch.nearest
                        || barred.0[tile_row] >> (tile % 32) & 1 != 0
                    {
                        continue;
                    }
                    let columns = columns_of(simd, tile);
                    let [a, b, c] = self.fronts;
                    let (a, b, c, mut new) =
                        (columns * a.x, columns * b.x, columns * c.x, [open; TILE_HEIGHT]);
                    for (row, new) in (first_row..).zip(&mut new) {
                        let nearness = (a + starts[0][row]).min(b + starts[1][row]).min(c + starts[2][row]);
                        *new = (columns.simd_ge(lefts[row]) & columns.simd_le(rights[row]))
                            .select(nearness, open);
                    }
                    pixels.raise(simd, tile_row, tile, new);
                }
            }
        }
    }
}
