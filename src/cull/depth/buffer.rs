//! One view's depth buffer and horizons, and what they hide.

use alloc::boxed::Box;

use glam::{DMat3, Vec3};

use super::box_raster::{BoxSpans, ScreenBox};
use super::horizon::Horizon;
use super::lens::{Lens, Patch, SkewBox, WIDTH};
use super::pixels::{OPEN, Pixels, Tiles};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, try_box, try_zeroed_box};
use crate::base::simd::*;
use crate::geometry::{Cuboid, Shape};
use crate::index::{FANOUT, Index, Node};

/// Further terrains only hide through the pixels.
const MOST_HORIZONS: usize = 4;

/// An object may be off the surface that it was laid on by this share of its coordinates.
const OBJECT_SKIN: f32 = 2.0 * f32::EPSILON;

pub(crate) enum Sight {
    Outside,
    Hidden(Patch),
    Open(Patch),
}

pub(crate) struct DepthBuffer {
    pub(in crate::cull) lens: Lens,
    pub(in crate::cull) vectors: Vectors,
    /// They hold the last frame's until something is drawn.
    pub(super) pixels: Box<Pixels>,
    is_blank: bool,
    horizons: [Horizon; MOST_HORIZONS],
    horizon_count: usize,
    /// Where sightlines may have got under a terrain without meeting it, so that no terrain hides there.
    barred: Tiles,
    has_barred: bool,
    margin: f32,
    /// The thickest skin of the meshes and terrains that were drawn. Objects are grown by it.
    skin: f32,
}

impl DepthBuffer {
    pub(in crate::cull) fn new(vectors: Vectors) -> Allocation<Box<Self>> {
        try_box(Self {
            lens: Lens::default(),
            vectors,
            // SAFETY: they are only numbers.
            pixels: unsafe { try_zeroed_box() }?,
            is_blank: true,
            horizons: Default::default(),
            horizon_count: 0,
            barred: Tiles::NONE,
            has_barred: false,
            margin: 0.0,
            skin: 0.0,
        })
    }

    /// Until the next `begin`, it hides nothing.
    pub(in crate::cull) fn clear(&mut self) {
        (self.is_blank, self.horizon_count) = (true, 0);
    }

    pub(in crate::cull) fn begin(&mut self, lens: &Lens, margin: f32) {
        self.clear();
        (self.lens, self.margin, self.skin) = (*lens, margin, 0.0);
        (self.barred, self.has_barred) = (Tiles::NONE, false);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.is_blank && self.horizon_count == 0
    }

    /// The depth behind which a pixel is hidden. They are counted by row from the top.
    pub fn depth(&self, pixel: usize) -> f32 {
        self.lens.depth(if self.is_blank { OPEN } else { self.pixels.rows[pixel / WIDTH][pixel % WIDTH] })
    }

    pub(super) fn pixels_to_draw(&mut self) -> &mut Pixels {
        if core::mem::take(&mut self.is_blank) {
            self.pixels.clear();
        }
        &mut self.pixels
    }

    /// `patch` is the box's own.
    pub(in crate::cull) fn draw_box(&mut self, solid: &ScreenBox, patch: &Patch, is_terrain: bool) {
        if let Some(spans) = BoxSpans::new(&self.lens, solid, patch) {
            self.pixels_to_draw();
            let barred = if is_terrain { &self.barred } else { &Tiles::NONE };
            vectorized!(self.vectors, simd => spans.draw(simd, &mut self.pixels, patch, barred));
        }
    }

    pub(in crate::cull) fn thicken_skin(&mut self, skin: f32) {
        self.skin = self.skin.max(skin);
    }

    /// `fill` is not called if there is no room for another.
    pub(in crate::cull) fn add_horizon(
        &mut self,
        fill: &mut dyn FnMut(&mut Horizon) -> Allocation,
    ) -> Allocation<bool> {
        let Some(horizon) = self.horizons.get_mut(self.horizon_count) else { return Ok(false) };
        fill(horizon)?;
        self.horizon_count += 1;
        Ok(true)
    }

    pub(in crate::cull) fn drop_last_horizon(&mut self) {
        self.horizon_count -= 1;
    }

    pub(in crate::cull) fn bar(&mut self, patch: &Patch) {
        self.has_barred = true;
        Tiles::down(patch).for_each(|row| self.barred.0[row] |= Tiles::across(patch));
    }

    pub(in crate::cull) fn is_all_barred(&self, patch: &Patch) -> bool {
        self.has_barred && Tiles::down(patch).all(|row| Tiles::across(patch) & !self.barred.0[row] == 0)
    }

    #[inline(never)]
    fn is_partly_barred(&self, patch: &Patch) -> bool {
        Tiles::down(patch).any(|row| Tiles::across(patch) & self.barred.0[row] != 0)
    }

    #[inline(never)]
    pub(in crate::cull) fn sight(&self, solid: &SkewBox) -> Sight {
        vectorized!(self.vectors, simd => {
            let Some(patch) = self.lens.project_box(simd, solid) else { return Sight::Outside };
            if patch.nearest == f32::INFINITY {
                return Sight::Open(patch);
            }
            for horizon in &self.horizons[..self.horizon_count] {
                if horizon.hides_box(simd, solid) && !(self.has_barred && self.is_partly_barred(&patch)) {
                    return Sight::Hidden(patch);
                }
            }
            if !self.is_blank && self.pixels.hide(simd, &patch) { Sight::Hidden(patch) } else { Sight::Open(patch) }
        })
    }

    /// For objects, or bounds around them. `magnitude` is their largest sum of absolute coordinates.
    fn hides_box(&self, solid: &Cuboid, magnitude: f32) -> bool {
        let pad = self.margin + self.skin + 2.0 * OBJECT_SKIN * magnitude;
        match self.sight(&self.lens.skew_box(solid.center, &solid.axes, solid.half, pad)) {
            // A margin is for what may come into view, and nothing is known beyond the screen.
            Sight::Hidden(patch) => !patch.is_cropped || self.margin == 0.0,
            _ => false,
        }
    }

    /// Those of a node's `children` in which `hidden_lanes` would hide every object.
    pub(in crate::cull) fn hidden_children(&self, node: &Node, children: u64) -> u64 {
        bits::ones(children).fold(0, |hidden, child| {
            let bounds = node.child_bounds(child);
            let (low, high) = (bounds.low.as_dvec3(), bounds.high.as_dvec3());
            // The bounds themselves were rounded.
            let half = (high - low) / 2.0 + f64::from(f32::EPSILON * node.magnitude[child]);
            let solid = Cuboid { center: low.midpoint(high), axes: DMat3::IDENTITY, half };
            hidden | u64::from(self.hides_box(&solid, node.magnitude[child])) << child
        })
    }

    /// Clears what it hides in the lanes of each of a bucket's voxels. Lists the ids of the rest, and counts them.
    pub(in crate::cull) fn hide_objects(
        &self,
        index: &Index,
        bucket: &Node,
        lanes: &mut [u64; FANOUT],
        ids: &mut [u32],
    ) -> usize {
        let mut len = 0;
        for (&voxel, lanes) in bucket.children().iter().zip(lanes).filter(|(_, lanes)| **lanes != 0) {
            *lanes ^= self.hidden_lanes(index, voxel as usize, *lanes);
            let blocks = index.voxels[voxel as usize].blocks_in(index.blocks.as_ref());
            for lane in bits::ones(*lanes) {
                (ids[len], len) = (blocks[lane / 16].lane(lane).id().0, len + 1);
            }
        }
        len
    }

    /// Those of a voxel's `lanes` that it hides.
    #[inline(never)]
    pub fn hidden_lanes(&self, index: &Index, voxel: usize, lanes: u64) -> u64 {
        let entry = &index.voxels[voxel];
        let mut hidden = vectorized!(self.vectors, simd => {
            let (mut hidden, mut left) = (0, lanes);
            while left != 0 {
                let first = left.trailing_zeros() as usize / 8 * 8;
                let at = index.blocks.at(entry.block_of(first)).spheres(simd, first / 8 % 2);
                hidden |= u64::from(self.hidden_spheres(simd, at, (left >> first) as u8)) << first;
                left &= !(0xff << first);
            }
            hidden
        });
        // A long box may be hidden where its bounding sphere is not.
        for lane in bits::ones(lanes & entry.boxes & !hidden) {
            if let Shape::Box(shape) = index.shape(index.at(voxel, lane)) {
                let magnitude = Vec3::from(shape.center).abs().element_sum() + 2.0 * shape.bounding_radius();
                hidden |= u64::from(self.hides_box(&Cuboid::new(&shape), magnitude)) << lane;
            }
        }
        hidden
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn hidden_spheres<S: Simd>(&self, simd: S, mut at: Spheres<S>, lanes: u8) -> u8 {
        at.radius += (at.x.abs() + at.y.abs() + at.z.abs()) * OBJECT_SKIN;
        let at = self.lens.relative(&at, self.margin + self.skin);
        let patches = self.lens.project_spheres(simd, &at);
        let (lanes, mut hidden) =
            (lanes & patches.valid & if self.margin == 0.0 { !0 } else { !patches.cropped }, 0);
        for horizon in &self.horizons[..self.horizon_count] {
            hidden |= horizon.hidden_spheres(simd, &at, lanes & !hidden);
        }
        for lane in bits::ones(if self.has_barred { hidden } else { 0 }) {
            hidden ^= u8::from(self.is_partly_barred(&patches.get(lane))) << lane;
        }
        for lane in bits::ones(if self.is_blank { 0 } else { lanes & !hidden }) {
            hidden |= u8::from(self.pixels.hide(simd, &patches.get(lane))) << lane;
        }
        hidden
    }
}

impl HeapSize for DepthBuffer {
    fn heap_size(&self) -> usize {
        size_of::<Self>() + size_of::<Pixels>() + self.horizons.iter().map(Horizon::heap_size).sum::<usize>()
    }
}
