//! Where an object is among the blocks, and how its slot records that.

use super::block::{BLOCK_LANES, BLOCKS_A_PAGE, Block};
use crate::api::MAX_OBJECTS;
use crate::base::memory::PagedMut;
use crate::base::slots::Slot;

/// Where an object is. Any edit of the index may change it.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub voxel: usize,
    /// From 0 to 63.
    pub lane: usize,
    pub block: u32,
}

/// A lane of a block, where an object was last known to be: the block times 16, plus the lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline(always)]
    pub fn new(block: u32, lane: usize) -> Self {
        Self(block * BLOCK_LANES as u32 + (lane % BLOCK_LANES) as u32)
    }

    #[inline(always)]
    pub fn block(self) -> u32 {
        self.0 / BLOCK_LANES as u32
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % BLOCK_LANES
    }
}

/// A slot's link is the object's voxel. Its word is laid out so that a move finds the lane's x with one mask.
/// From the top it holds `MOBILE`, a spare bit, the page, and the offset of that x in the page, in floats.
/// Bits 2 and 3 of such an offset are always 0, so they hold which of its voxel's four blocks the lane is in.
impl Location {
    /// The object is in a mobile tree.
    pub(super) const MOBILE: u32 = 1 << 31;
    const OFFSET_BITS: u32 = 14;
    const OFFSET: u32 = (1 << Self::OFFSET_BITS) - 1 - Self::POSITION;
    const POSITION: u32 = 0b1100;
    const FLOATS_A_BLOCK: u32 = (size_of::<Block>() / size_of::<f32>()) as u32;

    #[inline(always)]
    fn page(word: u32) -> u32 {
        (word >> Self::OFFSET_BITS) & 0xffff
    }

    #[inline(always)]
    pub fn of(slot: Slot) -> Self {
        let offset = slot.word & Self::OFFSET;
        let (in_page, in_block) = (offset / Self::FLOATS_A_BLOCK, offset % Self::FLOATS_A_BLOCK);
        Self {
            voxel: slot.link as usize,
            lane: ((slot.word & Self::POSITION) << 2 | (in_block >> 2 & 0b1100) | in_block & 3) as usize,
            block: Self::page(slot.word) * BLOCKS_A_PAGE as u32 + in_page,
        }
    }

    #[inline(always)]
    pub fn place(self) -> Place {
        Place::new(self.block, self.lane)
    }

    #[inline(always)]
    pub(super) fn store(self, slot: &mut Slot, mobile: bool) {
        const { assert!(BLOCKS_A_PAGE as u32 * Location::FLOATS_A_BLOCK <= 1 << Location::OFFSET_BITS) };
        const { assert!(MAX_OBJECTS as usize + 64 <= BLOCKS_A_PAGE << 16) };
        let (page, in_page, lane) =
            (self.block / BLOCKS_A_PAGE as u32, self.block % BLOCKS_A_PAGE as u32, self.lane as u32);
        let offset = in_page * Self::FLOATS_A_BLOCK + ((lane & 0b1100) << 2 | lane & 3);
        slot.link = self.voxel as u32;
        slot.word = (Self::MOBILE * u32::from(mobile))
            | page << Self::OFFSET_BITS
            | offset
            | lane >> 2 & Self::POSITION;
    }
}

/// The blocks, for a loop that moves objects.
pub(super) struct Centers<'a>(pub PagedMut<'a, Block, BLOCKS_A_PAGE>);

impl Centers<'_> {
    /// A lane's x, y and z are elements 0, 4 and 8.
    ///
    /// # Safety
    /// The slot must be that of a live object of the same index, as `Location::store` last wrote it. Its page
    /// and offset are trusted, since checking them would make a batch of moves half as slow again.
    #[inline(always)]
    pub unsafe fn of(&mut self, slot: Slot) -> &mut [f32; 9] {
        const { assert!(Block::SPHERES_AT == 0 && size_of::<Block>().is_multiple_of(size_of::<[f32; 16]>())) };
        let offset = slot.word & Location::OFFSET;
        debug_assert!(offset / Location::FLOATS_A_BLOCK < BLOCKS_A_PAGE as u32);
        debug_assert!(offset % Location::FLOATS_A_BLOCK < 4 * BLOCK_LANES as u32 && offset % 16 < 4);
        // SAFETY: `Location::store` made the word from a block in use, so the page exists. A block starts
        // with its quads of 16 floats, and the offset is that of an x in one, so nine floats lie there.
        unsafe {
            let page = self.0.page_unchecked(Location::page(slot.word) as usize);
            &mut *page.as_mut_ptr().cast::<f32>().add(offset as usize).cast()
        }
    }
}
