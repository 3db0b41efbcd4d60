//! One object's values in a page's columns.

use core::ops::Deref;

use super::page::{BLOCK_LANES, Octet, PAGE_LANES, Page, Record, SearchBlock};
use crate::api::Id;
use crate::base::simd::prefetch_near;

/// A lane of a borrowed page.
#[derive(Clone, Copy)]
pub(crate) struct LaneIn<P> {
    page: P,
    /// Only its remainder in the page counts.
    number: usize,
}

pub(crate) type LaneRef<'a> = LaneIn<&'a Page>;
pub(crate) type LaneMut<'a> = LaneIn<&'a mut Page>;

/// A lane's values, copied out.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub center: [f32; 3],
    pub radius: f32,
    pub id: Id,
    pub record: Record,
    pub hot_payload: u32,
}

/// Where a lane's x is among a page's `SearchBlock`s, in floats. Indexing takes twice the instructions.
#[inline(always)]
fn x_offset(position: usize) -> usize {
    const { assert!(size_of::<SearchBlock>() == 4 * 5 * BLOCK_LANES && size_of::<Octet>() == 4 * 32) };
    position + 4 * (position & !(BLOCK_LANES - 1)) + 3 * (position & 8)
}

impl<P: Deref<Target = Page>> LaneIn<P> {
    #[inline(always)]
    pub(super) fn new(page: P, number: usize) -> Self {
        Self { page, number }
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.number % PAGE_LANES
    }

    #[inline(always)]
    fn block(&self) -> &SearchBlock {
        &self.page.searched[self.position() / BLOCK_LANES]
    }

    /// The spheres of the eight lanes that it is among.
    #[inline(always)]
    pub fn octet(&self) -> &Octet {
        &self.block().octets[self.number / 8 % 2]
    }

    #[inline(always)]
    pub fn ids_of_octet(&self) -> &[u32; 8] {
        &self.block().ids.as_chunks().0[self.number / 8 % 2]
    }

    #[inline(always)]
    pub fn hot_payloads_of_octet(&self) -> &[u32; 8] {
        &self.page.hot_payloads.as_chunks().0[self.position() / 8]
    }

    /// The x, y, z and radius of the four lanes that it is among.
    #[inline(always)]
    pub(super) fn quad(&self) -> [[f32; 4]; 4] {
        self.octet().0.each_ref().map(|column| column.as_chunks().0[self.number / 4 % 2])
    }

    /// Its x, y, z and radius.
    #[inline(always)]
    pub fn sphere(&self) -> [f32; 4] {
        let x = self.page.searched.as_ptr().cast::<f32>().wrapping_add(x_offset(self.position()));
        // SAFETY: that is a lane of the first column of one of the page's octets, whose other columns follow it.
        [0, 1, 2, 3].map(|column| unsafe { *x.add(8 * column) })
    }

    #[inline(always)]
    pub fn center(&self) -> [f32; 3] {
        let [x, y, z, _] = self.sphere();
        [x, y, z]
    }

    #[inline(always)]
    pub fn radius(&self) -> f32 {
        self.sphere()[3]
    }

    #[inline(always)]
    pub fn id(&self) -> Id {
        Id(self.block().ids[self.number % BLOCK_LANES])
    }

    #[inline(always)]
    pub fn hot_payload(&self) -> u32 {
        self.page.hot_payloads[self.position()]
    }

    #[inline(always)]
    pub fn record(&self) -> &Record {
        &self.page.records[self.position()]
    }

    #[inline(always)]
    pub fn prefetch_id(&self) {
        prefetch_near(&self.block().ids);
    }

    #[inline(always)]
    pub fn prefetch_payload(&self) {
        prefetch_near(&self.page.hot_payloads[self.position()]);
        prefetch_near(self.record());
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn read(&self) -> Lane {
        Lane {
            center: self.center(),
            radius: self.radius(),
            id: self.id(),
            record: *self.record(),
            hot_payload: self.hot_payload(),
        }
    }
}

impl LaneMut<'_> {
    #[inline(always)]
    fn block_mut(&mut self) -> &mut SearchBlock {
        &mut self.page.searched[self.position() / BLOCK_LANES]
    }

    #[inline(always)]
    pub(super) fn set_center(&mut self, center: [f32; 3]) {
        let x = self.page.searched.as_mut_ptr().cast::<f32>().wrapping_add(x_offset(self.position()));
        // SAFETY: as in `sphere`.
        (0..3).for_each(|axis| unsafe { *x.add(8 * axis) = center[axis] });
    }

    #[inline(always)]
    pub(super) fn set_radius(&mut self, radius: f32) {
        let (half, lane) = (self.number / 8 % 2, self.number % 8);
        self.block_mut().octets[half].0[3][lane] = radius;
    }

    #[inline(always)]
    pub(super) fn set_id(&mut self, id: Id) {
        let lane = self.number % BLOCK_LANES;
        self.block_mut().ids[lane] = id.0;
    }

    #[inline(always)]
    pub fn set_hot_payload(&mut self, payload: u32) {
        self.page.hot_payloads[self.position()] = payload;
    }

    #[inline(always)]
    pub fn record_mut(&mut self) -> &mut Record {
        &mut self.page.records[self.position()]
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn write(&mut self, values: &Lane) {
        self.set_center(values.center);
        self.set_radius(values.radius);
        self.set_id(values.id);
        *self.record_mut() = values.record;
        self.set_hot_payload(values.hot_payload);
    }
}
