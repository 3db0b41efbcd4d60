//! The packed columns of objects, in blocks of 16 lanes.

use crate::api::{Id, MAX_COORDINATE};
use crate::base::simd::*;

pub(crate) const BLOCK_LANES: usize = 16;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Block {
    /// By half, then x, y, z and radius, then lane. A lane that is not in use has a radius of minus infinity.
    octets: [[[f32; 8]; 4]; 2],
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

impl Default for Block {
    fn default() -> Self {
        let octet = [[0.0; 8], [0.0; 8], [0.0; 8], [f32::NEG_INFINITY; 8]];
        Self { octets: [octet; 2], ids: [0; _], hot_payloads: [0; _], records: [Record::default(); _] }
    }
}

impl Block {
    /// The bounding spheres of lanes `8 * half..8 * half + 8`.
    #[inline(always)]
    pub fn spheres<S: Simd>(&self, simd: S, half: usize) -> Spheres<S> {
        let [x, y, z, radius] = &self.octets[half];
        let (x, y, z) =
            (f32x8::load_array(simd, *x), f32x8::load_array(simd, *y), f32x8::load_array(simd, *z));
        Spheres { x, y, z, radius: f32x8::load_array(simd, *radius) }
    }

    /// Their x, y and z.
    #[inline(always)]
    pub(super) fn centers_mut(&mut self, half: usize) -> [&mut [f32; 8]; 3] {
        let [x, y, z, _] = &mut self.octets[half];
        [x, y, z]
    }

    /// Moves every lane. Those that are not in use only need to stay finite.
    pub(super) fn shift(&mut self, offset: [f32; 3]) {
        for half in 0..2 {
            for (column, offset) in self.centers_mut(half).into_iter().zip(offset) {
                column
                    .iter_mut()
                    .for_each(|value| *value = (*value + offset).clamp(-MAX_COORDINATE, MAX_COORDINATE));
            }
        }
    }

    // These take a voxel's lane number, whose lowest four bits are the lane in the block.

    /// The x, y, z and radius of a lane and its three neighbours.
    #[inline(always)]
    pub(super) fn quad(&self, lane: usize) -> [[f32; 4]; 4] {
        self.octets[lane / 8 % 2].each_ref().map(|column| column.as_chunks().0[lane / 4 % 2])
    }

    #[inline(always)]
    pub fn center(&self, lane: usize) -> [f32; 3] {
        let octet = &self.octets[lane / 8 % 2];
        [octet[0][lane % 8], octet[1][lane % 8], octet[2][lane % 8]]
    }

    #[inline(always)]
    pub fn radius(&self, lane: usize) -> f32 {
        self.octets[lane / 8 % 2][3][lane % 8]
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
        let [x, _, z, _] = &self.octets[lane / 8 % 2];
        prefetch(x);
        prefetch(z);
    }

    #[inline(always)]
    pub fn prefetch_spheres(&self) {
        self.prefetch_sphere(0);
        self.prefetch_sphere(8);
    }

    pub(super) fn prefetch_all(&self) {
        (0..size_of::<Self>() / 64)
            .for_each(|line| prefetch(core::ptr::from_ref(self).cast::<[u8; 64]>().wrapping_add(line)));
    }

    /// For a walk over the whole index, whose blocks lie mostly in order.
    #[inline(always)]
    pub(super) fn prefetch_later_spheres(&self) {
        let later = core::ptr::from_ref(self).wrapping_add(6).cast::<[u8; 64]>();
        (0..4).for_each(|line| prefetch(later.wrapping_add(line)));
    }

    #[inline(always)]
    pub fn prefetch_spheres_and_ids(&self) {
        self.prefetch_spheres();
        prefetch(&self.ids);
    }

    #[inline(always)]
    pub(super) fn set_center(&mut self, lane: usize, center: [f32; 3]) {
        let octet = &mut self.octets[lane / 8 % 2];
        [octet[0][lane % 8], octet[1][lane % 8], octet[2][lane % 8]] = center;
    }

    #[inline(always)]
    pub(super) fn set_radius(&mut self, lane: usize, radius: f32) {
        self.octets[lane / 8 % 2][3][lane % 8] = radius;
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
