//! The packed columns of objects, in blocks of 16 lanes.

use crate::api::Id;
use crate::base::simd::*;

pub(crate) const BLOCK_LANES: usize = 16;
pub(super) const BLOCKS_A_PAGE: usize = 64;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    /// The x, y, z and radius of four lanes share a cache line, so that a move writes only one.
    quads: [[[f32; 4]; 4]; 4],
    /// 0 in every lane that is not in use.
    pub ids: [u32; BLOCK_LANES],
    /// Each object's `Payload::hot`, side by side for a client's vector code.
    pub hot_payloads: [u32; BLOCK_LANES],
    records: [Record; BLOCK_LANES],
}

/// What is only read when an object is reported to the host. It is stored by lane and not by id, because
/// objects that are reported together are neighbours, and so share cache lines.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub user_data: u64,
    pub cold_payload: u64,
}

/// Two numbers that a client keeps for an object. They lie beside its sphere, and move when it does.
#[derive(Clone, Copy)]
pub(crate) struct Payload {
    /// For what the client scans.
    pub hot: u32,
    /// For what it reads along with the user data.
    pub cold: u64,
}

impl Block {
    pub(super) const SPHERES_AT: usize = core::mem::offset_of!(Self, quads);

    /// The bounding spheres of lanes `8 * half..8 * half + 8`.
    #[inline(always)]
    pub fn spheres<S: Simd>(&self, simd: S, half: usize) -> Spheres<S> {
        let (low, high) = (&self.quads[2 * half], &self.quads[2 * half + 1]);
        Spheres {
            x: simd.combine_f32x4(f32x4::load_array(simd, low[0]), f32x4::load_array(simd, high[0])),
            y: simd.combine_f32x4(f32x4::load_array(simd, low[1]), f32x4::load_array(simd, high[1])),
            z: simd.combine_f32x4(f32x4::load_array(simd, low[2]), f32x4::load_array(simd, high[2])),
            radius: simd.combine_f32x4(f32x4::load_array(simd, low[3]), f32x4::load_array(simd, high[3])),
        }
    }

    // These take a voxel's lane number, whose lowest four bits are the lane in the block.

    #[inline(always)]
    pub(super) fn quad(&self, lane: usize) -> &[[f32; 4]; 4] {
        &self.quads[lane / 4 % 4]
    }

    #[inline(always)]
    pub fn center(&self, lane: usize) -> [f32; 3] {
        let quad = self.quad(lane);
        [quad[0][lane % 4], quad[1][lane % 4], quad[2][lane % 4]]
    }

    #[inline(always)]
    pub fn radius(&self, lane: usize) -> f32 {
        self.quad(lane)[3][lane % 4]
    }

    #[inline(always)]
    pub fn id(&self, lane: usize) -> Id {
        Id(self.ids[lane % BLOCK_LANES])
    }

    #[inline(always)]
    pub fn record(&self, lane: usize) -> &Record {
        &self.records[lane % BLOCK_LANES]
    }

    #[inline(always)]
    pub fn record_mut(&mut self, lane: usize) -> &mut Record {
        &mut self.records[lane % BLOCK_LANES]
    }

    #[inline(always)]
    pub fn prefetch_sphere(&self, lane: usize) {
        prefetch(self.quad(lane));
    }

    #[inline(always)]
    pub fn prefetch_spheres(&self) {
        self.quads.iter().for_each(|quad| prefetch(quad));
    }

    /// How far the spheres of lanes `8 * half..8 * half + 8` reach along a plane's normal. It takes the
    /// quads as they lie, which costs a third less than `spheres`. `weights` are from `plane_weights`.
    #[inline(always)]
    pub fn reach_along<S: Simd>(&self, [xy, zr]: [f32x8<S>; 2], half: usize) -> f32x8<S> {
        let (simd, low, high) =
            (xy.simd, self.quads[2 * half].as_flattened(), self.quads[2 * half + 1].as_flattened());
        let (low_front, low_back) = floats(simd, low, 0).mul_add(xy, floats(simd, low, 1) * zr).split();
        let (high_front, high_back) = floats(simd, high, 0).mul_add(xy, floats(simd, high, 1) * zr).split();
        low_front.combine(high_back) + low_back.combine(high_front)
    }

    #[inline(always)]
    pub fn plane_weights<S: Simd>(simd: S, &[x, y, z, _]: &[f32; 4]) -> [f32x8<S>; 2] {
        [
            f32x8::load_array(simd, [x, x, x, x, y, y, y, y]),
            f32x8::load_array(simd, [z, z, z, z, 1.0, 1.0, 1.0, 1.0]),
        ]
    }

    #[inline(always)]
    pub(super) fn set_center(&mut self, lane: usize, center: [f32; 3]) {
        let quad = &mut self.quads[lane / 4 % 4];
        [quad[0][lane % 4], quad[1][lane % 4], quad[2][lane % 4]] = center;
    }

    #[inline(always)]
    pub(super) fn set_radius(&mut self, lane: usize, radius: f32) {
        self.quads[lane / 4 % 4][3][lane % 4] = radius;
    }

    #[inline(always)]
    pub(super) fn read(&self, lane: usize) -> Lane {
        Lane {
            center: self.center(lane),
            radius: self.radius(lane),
            id: self.id(lane),
            record: *self.record(lane),
            hot_payload: self.hot_payloads[lane % BLOCK_LANES],
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, lane: usize, values: &Lane) {
        self.set_center(lane, values.center);
        self.set_radius(lane, values.radius);
        self.ids[lane % BLOCK_LANES] = values.id.0;
        *self.record_mut(lane) = values.record;
        self.hot_payloads[lane % BLOCK_LANES] = values.hot_payload;
    }
}

/// One object's values in a block.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub center: [f32; 3],
    pub radius: f32,
    pub id: Id,
    pub record: Record,
    pub hot_payload: u32,
}
