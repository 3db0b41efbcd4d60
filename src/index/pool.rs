//! The pool from which voxels take their blocks.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::block::{Block, BlockMut};
use super::lane::{LaneMut, LaneRef};
use super::location::{Location, Place};
use super::octet_lanes::OctetLanes;
use super::page::{BLOCK_LANES, BLOCKS_A_PAGE, Octet, PAGE_LANES, Page, Payload};
use super::tree::{NONE, TreeKey};
use crate::base::memory::{Allocation, HeapSize, Paged, PagedRef, TryGrow};

const PAGE_OCTETS: usize = PAGE_LANES / 8;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Importance([f32; BLOCK_LANES]);

impl Default for Importance {
    fn default() -> Self {
        Self([1.0; BLOCK_LANES])
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct PlanOffsets(pub [u32; BLOCK_LANES]);

/// The borrowed blocks, for a loop that would otherwise find their table of pages again after each store.
#[derive(Clone, Copy)]
pub(crate) struct BlocksRef<'a>(&'a [Box<Page>]);

impl<'a> BlocksRef<'a> {
    #[inline(always)]
    pub fn at(self, block: u32) -> Block<'a> {
        Block { page: &self.0[block as usize / BLOCKS_A_PAGE], number: block }
    }

    #[inline(always)]
    pub fn lane(self, place: Place) -> LaneRef<'a> {
        LaneRef::new(&self.0[place.0 as usize / PAGE_LANES], place.0 as usize)
    }

    #[inline(always)]
    pub fn octet(self, octet: OctetLanes) -> OctetColumns<'a> {
        let (page, position) = (&self.0[octet.number() / PAGE_OCTETS], octet.number() % PAGE_OCTETS);
        let (block, half) = (&page.searched[position / 2], octet.half());
        OctetColumns {
            spheres: &block.octets[half],
            hot_payloads: &page.hot_payloads.as_chunks().0[position],
            ids: &block.ids.as_chunks().0[half],
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct OctetColumns<'a> {
    pub spheres: &'a Octet,
    pub hot_payloads: &'a [u32; 8],
    pub ids: &'a [u32; 8],
}

/// As `BlocksRef`.
pub(crate) struct BlocksMut<'a>(&'a mut [Box<Page>]);

impl BlocksMut<'_> {
    #[inline(always)]
    pub fn as_ref(&self) -> BlocksRef<'_> {
        BlocksRef(self.0)
    }

    #[inline(always)]
    pub(super) fn at(&mut self, block: u32) -> BlockMut<'_> {
        BlockMut { page: &mut self.0[block as usize / BLOCKS_A_PAGE], number: block }
    }

    #[inline(always)]
    pub fn lane(&mut self, place: Place) -> LaneMut<'_> {
        LaneMut::new(&mut self.0[place.0 as usize / PAGE_LANES], place.0 as usize)
    }

    #[inline(always)]
    pub fn hot_payloads(&mut self, octet: OctetLanes) -> &mut [u32; 8] {
        &mut self.0[octet.number() / PAGE_OCTETS].hot_payloads.as_chunks_mut().0[octet.number() % PAGE_OCTETS]
    }

    /// Shows each lane to `read`, with its position among them, and then gives it the payload. It finds every page
    /// before it stores anything. See "Vector code" in docs/architecture.md.
    #[inline(always)]
    pub fn replace_payloads<const N: usize>(
        &mut self,
        places: [Place; N],
        payload: Payload,
        mut read: impl FnMut(usize, LaneRef),
    ) {
        let (pages, len) = (self.0.as_mut_ptr(), self.0.len());
        let pages = places.map(|place| {
            let page = place.0 as usize / PAGE_LANES;
            assert!(page < len);
            // SAFETY: that is one of the pages, and no reference to it is made.
            unsafe { &raw mut **pages.add(page) }
        });
        for (position, (page, place)) in pages.into_iter().zip(places).enumerate() {
            // SAFETY: the pages are borrowed alone, and this reference ends before the next is made.
            let page = unsafe { &mut *page };
            read(position, LaneRef::new(page, place.0 as usize));
            let mut lane = LaneMut::new(page, place.0 as usize);
            lane.set_hot_payload(payload.hot);
            lane.record_mut().cold_payload = payload.cold;
        }
    }
}

/// A list, linked through each block's first hot payload.
#[derive(Clone, Copy, Default)]
struct FreeBlocks {
    first: u32,
    count: usize,
}

/// One kind of tree only takes the other's free blocks if there is more than one for this many in use. Movers would
/// else fill the gaps that they left among the still, and each of their blocks would lie in another page of memory.
const BLOCKS_FOR_A_GAP: usize = 8;

/// Block 0 is never given out. Voxels name it for the blocks that they lack, so that a kernel can run
/// over all four without a branch.
#[derive(Default)]
pub(crate) struct Blocks {
    /// In pages, so that growing never copies them or leaves much room unused.
    pages: Vec<Box<Page>>,
    /// By block. It is only kept once some object's importance is not 1.
    importance: Paged<Importance, 256>,
    has_importance: bool,
    /// By block, where in its batch a plan finds each lane's centre, in floats. It is only kept once there has been a plan.
    plan_offsets: Paged<PlanOffsets, BLOCKS_A_PAGE>,
    has_plan_offsets: bool,
    /// By block, its voxel, or `NONE`.
    pub(super) owners: Vec<u32>,
    highest: u32,
    /// Those that trees of still objects have released, and those of movers.
    free: [FreeBlocks; 2],
    /// How many more are in use than at the last step.
    pub(super) taken_lately: usize,
}

impl Blocks {
    /// Makes room for `count` calls of `take`.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize) -> Allocation {
        self.reserve_total(
            self.highest as usize + count.saturating_sub(self.free[0].count.min(self.free[1].count)),
        )
    }

    #[inline]
    pub(super) fn reserve_total(&mut self, total: usize) -> Allocation {
        if self.has_importance {
            self.importance.extend_to(total + 1)?;
        }
        if self.has_plan_offsets {
            self.plan_offsets.extend_to(total + 1)?;
        }
        self.owners.try_extend_to(total + 1, || NONE)?;
        while self.pages.len() * BLOCKS_A_PAGE <= total {
            self.add_page()?;
        }
        Ok(())
    }

    #[cold]
    fn add_page(&mut self) -> Allocation {
        self.pages.try_room(self.pages.len() + 1)?;
        self.pages.push(Page::new()?);
        Ok(())
    }

    /// Makes room for an importance to be set.
    #[inline]
    pub(super) fn reserve_importance(&mut self, importance: f32) -> Allocation {
        if importance != 1.0 && !self.has_importance {
            self.importance.extend_to(self.highest as usize + 1)?;
            self.has_importance = true;
        }
        Ok(())
    }

    /// Whether any object's importance has ever been other than 1.
    #[inline(always)]
    pub fn has_importance(&self) -> bool {
        self.has_importance
    }

    #[inline(always)]
    pub fn importance(&self, block: u32) -> &[f32; BLOCK_LANES] {
        if self.has_importance { &self.importance[block as usize].0 } else { &[1.0; BLOCK_LANES] }
    }

    #[inline(always)]
    pub(super) fn set_importance(&mut self, at: Location, importance: f32) {
        if self.has_importance {
            self.importance[at.block as usize].0[at.lane % BLOCK_LANES] = importance;
        }
    }

    pub(super) fn reserve_plan_offsets(&mut self) -> Allocation {
        self.plan_offsets.extend_to(self.end())?;
        self.has_plan_offsets = true;
        Ok(())
    }

    /// A lane that no plan fills has any offset.
    #[inline(always)]
    pub(super) fn plan_offsets(&self, block: u32) -> &[u32; BLOCK_LANES] {
        if self.has_plan_offsets { &self.plan_offsets[block as usize].0 } else { &[0; BLOCK_LANES] }
    }

    /// Needs `reserve_plan_offsets` first.
    #[inline(always)]
    pub(super) fn with_plan_offsets(&mut self) -> (BlocksMut<'_>, PagedRef<'_, PlanOffsets, BLOCKS_A_PAGE>) {
        (BlocksMut(&mut self.pages), self.plan_offsets.as_ref())
    }

    #[inline(always)]
    pub(super) fn set_plan_offset(&mut self, at: Location, offset: u32) {
        if self.has_plan_offsets {
            self.plan_offsets[at.block as usize].0[at.lane % BLOCK_LANES] = offset;
        }
    }

    /// To the end of the lane's block. Needs `reserve_plan_offsets` first.
    #[inline]
    pub(super) fn fill_plan_offsets_after(&mut self, at: Location, offset: u32) {
        self.plan_offsets[at.block as usize].0[at.lane % BLOCK_LANES + 1..].fill(offset);
    }

    #[inline(always)]
    pub fn as_ref(&self) -> BlocksRef<'_> {
        BlocksRef(&self.pages)
    }

    #[inline(always)]
    pub fn as_mut(&mut self) -> BlocksMut<'_> {
        BlocksMut(&mut self.pages)
    }

    #[inline(always)]
    pub fn at(&self, block: u32) -> Block<'_> {
        self.as_ref().at(block)
    }

    #[inline(always)]
    pub fn lane(&self, place: Place) -> LaneRef<'_> {
        self.as_ref().lane(place)
    }

    #[inline(always)]
    pub fn lane_mut(&mut self, place: Place) -> LaneMut<'_> {
        LaneMut::new(&mut self.pages[place.0 as usize / PAGE_LANES], place.0 as usize)
    }

    pub(super) fn in_use(&self) -> usize {
        self.highest as usize - self.free[0].count - self.free[1].count
    }

    /// One more than the highest block number.
    pub(super) fn end(&self) -> usize {
        self.highest as usize + 1
    }

    /// Both must be in use.
    pub(super) fn swap(&mut self, a: u32, b: u32) {
        let (of_a, of_b) = (self.at(a).read(), self.at(b).read());
        self.as_mut().at(a).write(&of_b);
        self.as_mut().at(b).write(&of_a);
        let (a, b) = (a as usize, b as usize);
        self.owners.swap(a, b);
        if self.has_importance {
            self.importance.swap(a, b);
        }
        if self.has_plan_offsets {
            self.plan_offsets.swap(a, b);
        }
    }

    pub(super) fn take(&mut self, owner: usize, tree: TreeKey) -> u32 {
        let own = usize::from(tree.is_mobile());
        let kind = if self.free[own].count > 0 { own } else { 1 - own };
        let FreeBlocks { first, count } = self.free[kind];
        let block = if kind == own || count > self.in_use() / BLOCKS_FOR_A_GAP {
            self.free[kind] = FreeBlocks { first: self.at(first).lane(0).hot_payload(), count: count - 1 };
            first
        } else {
            self.highest += 1;
            self.highest
        };
        self.taken_lately += 1;
        self.owners[block as usize] = owner as u32;
        block
    }

    pub(super) fn release(&mut self, block: u32, tree: TreeKey) {
        self.taken_lately = self.taken_lately.saturating_sub(1);
        let free = &mut self.free[usize::from(tree.is_mobile())];
        free.count += 1;
        let next = core::mem::replace(&mut free.first, block);
        self.lane_mut(Place::new(block, 0)).set_hot_payload(next);
        self.owners[block as usize] = NONE;
    }
}

impl HeapSize for Blocks {
    fn heap_size(&self) -> usize {
        self.pages.heap_size()
            + self.pages.len() * size_of::<Page>()
            + self.owners.heap_size()
            + self.importance.heap_size()
            + self.plan_offsets.heap_size()
    }
}
