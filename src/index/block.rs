//! Sixteen lanes of a page: the unit in which voxels take room.

use super::lane::LaneRef;
use super::page::{BLOCK_LANES, BLOCKS_A_PAGE, Page, Record, SearchBlock};
use crate::api::MAX_COORDINATE;
use crate::base::simd::*;

/// In its calls, `half` is 0 for the first eight lanes and 1 for the others.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(super) page: &'a Page,
    /// In the pool.
    pub(super) number: u32,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn position(self) -> usize {
        self.number as usize % BLOCKS_A_PAGE
    }

    /// Takes a voxel's lane number, whose lowest four bits are the lane in the block.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> LaneRef<'a> {
        LaneRef::new(self.page, self.position() * BLOCK_LANES + lane % BLOCK_LANES)
    }

    #[inline(always)]
    pub fn searched(self) -> &'a SearchBlock {
        &self.page.searched[self.position()]
    }

    #[inline(always)]
    pub fn ids(self) -> &'a [u32; BLOCK_LANES] {
        &self.searched().ids
    }

    #[inline(always)]
    pub fn records(self) -> &'a [Record; BLOCK_LANES] {
        &self.page.records.as_chunks().0[self.position()]
    }

    #[inline(always)]
    pub fn spheres<S: Simd>(self, simd: S, half: usize) -> Spheres<S> {
        self.searched().octets[half].load(simd)
    }

    #[inline(always)]
    pub fn prefetch_spheres(self) {
        self.searched().prefetch_spheres();
    }

    pub(super) fn prefetch_all(self) {
        self.searched().prefetch();
        (0..BLOCK_LANES).step_by(4).for_each(|lane| self.lane(lane).prefetch_payload());
    }

    pub(super) fn read(self) -> Contents {
        Contents {
            searched: *self.searched(),
            hot_payloads: self.page.hot_payloads.as_chunks().0[self.position()],
            records: *self.records(),
        }
    }
}

pub(super) struct BlockMut<'a> {
    pub page: &'a mut Page,
    pub number: u32,
}

impl BlockMut<'_> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.number as usize % BLOCKS_A_PAGE
    }

    /// The x, y and z of eight lanes.
    #[inline(always)]
    pub fn centers_mut(&mut self, half: usize) -> [&mut [f32; 8]; 3] {
        let position = self.position();
        let [x, y, z, _] = &mut self.page.searched[position].octets[half].0;
        [x, y, z]
    }

    /// Moves every lane. Those that are not in use only need to stay finite.
    pub fn shift(&mut self, offset: [f32; 3]) {
        for half in 0..2 {
            for (column, offset) in self.centers_mut(half).into_iter().zip(offset) {
                column
                    .iter_mut()
                    .for_each(|value| *value = (*value + offset).clamp(-MAX_COORDINATE, MAX_COORDINATE));
            }
        }
    }

    pub fn write(&mut self, contents: &Contents) {
        let position = self.position();
        self.page.searched[position] = contents.searched;
        self.page.hot_payloads.as_chunks_mut().0[position] = contents.hot_payloads;
        self.page.records.as_chunks_mut().0[position] = contents.records;
    }
}

/// All of a block's values.
pub(super) struct Contents {
    searched: SearchBlock,
    hot_payloads: [u32; BLOCK_LANES],
    records: [Record; BLOCK_LANES],
}
