//! The packed columns of objects, in blocks of 16 lanes that voxels take from one pool.

use crate::api::{Id, MAX_OBJECTS};
use crate::base::memory::{Allocation, HeapSize, Paged, PagedMut, PagedRef};
use crate::base::simd::*;
use crate::base::slots::Slot;

pub(crate) const BLOCK_LANES: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    /// The x, y, z and radius of four lanes share a cache line, so that a move writes only one.
    quads: [[[f32; 4]; 4]; 4],
    /// 0 in every lane that is not in use.
    pub ids: [u32; BLOCK_LANES],
    /// When each object's wait for an update began, as a `GameTime` stamp.
    pub waiting_since: [u32; BLOCK_LANES],
    records: [Record; BLOCK_LANES],
}

/// What is only read when an object is reported to the host. It is here rather than by id, since what
/// is reported together lies together, and a large world's other pages are slow to reach.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub user_data: u64,
    /// The game time at which it was last handed out, or the negative of that at which it was added.
    pub updated_at: f64,
}

impl Block {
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
    pub fn waiting_since_mut(&mut self, lane: usize) -> &mut u32 {
        &mut self.waiting_since[lane % BLOCK_LANES]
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
            waiting_since: self.waiting_since[lane % BLOCK_LANES],
        }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, lane: usize, values: &Lane) {
        self.set_center(lane, values.center);
        self.set_radius(lane, values.radius);
        self.ids[lane % BLOCK_LANES] = values.id.0;
        *self.record_mut(lane) = values.record;
        self.waiting_since[lane % BLOCK_LANES] = values.waiting_since;
    }
}

/// One object's values in a block.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub center: [f32; 3],
    pub radius: f32,
    pub id: Id,
    pub record: Record,
    pub waiting_since: u32,
}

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

/// A slot's link is its voxel. Its word is laid out for moves, which then need no arithmetic to find a
/// lane. From the top it holds `MOBILE`, `MARK`, the page, and the offset of the lane's x in that page, in
/// floats. Two bits of such an offset are always 0, and there it holds which of its voxel's blocks the
/// lane is in.
impl Location {
    /// The object is in a mobile tree.
    pub(super) const MOBILE: u32 = 1 << 31;
    /// A scratch mark, clear between calls.
    pub(super) const MARK: u32 = 1 << 30;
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
pub(super) struct Centers<'a>(PagedMut<'a, Block, BLOCKS_A_PAGE>);

impl Centers<'_> {
    /// A lane's x, y and z are elements 0, 4 and 8.
    ///
    /// # Safety
    /// The slot must be that of a live object of the same index.
    #[inline(always)]
    pub unsafe fn of(&mut self, slot: Slot) -> &mut [f32; 9] {
        // SAFETY: `Location::store` made the word from a block in use, so the page exists, and the
        // offset is that of an x in a quad, with twelve more floats behind it.
        unsafe {
            let page = self.0.page_unchecked(Location::page(slot.word) as usize);
            &mut *page.as_mut_ptr().cast::<f32>().add((slot.word & Location::OFFSET) as usize).cast()
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Importance([f32; BLOCK_LANES]);

impl Default for Importance {
    fn default() -> Self {
        Self([1.0; BLOCK_LANES])
    }
}

const BLOCKS_A_PAGE: usize = 64;

pub(crate) type BlocksRef<'a> = PagedRef<'a, Block, BLOCKS_A_PAGE>;

/// Block 0 is never given out. Voxels name it for the blocks that they lack, so that a kernel can run
/// over all four without a branch.
#[derive(Default)]
pub(crate) struct Blocks {
    pages: Paged<Block, BLOCKS_A_PAGE>,
    /// By block. It is only kept once some object's importance is not 1.
    importance: Paged<Importance, 256>,
    has_importance: bool,
    highest: u32,
    /// Free blocks are linked through their first `waiting_since`.
    first_free: u32,
    free_count: usize,
    /// Calls of `take` since the last step.
    pub(super) taken_lately: usize,
}

impl Blocks {
    /// Makes room for `count` calls of `take`.
    #[inline]
    pub(super) fn reserve(&mut self, count: usize) -> Allocation {
        self.reserve_total(self.highest as usize + count.saturating_sub(self.free_count))
    }

    #[inline]
    pub(super) fn reserve_total(&mut self, total: usize) -> Allocation {
        if self.has_importance {
            self.importance.extend_to(total + 1)?;
        }
        self.pages.extend_to(total + 1)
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

    #[inline(always)]
    pub(super) fn centers(&mut self) -> Centers<'_> {
        Centers(self.pages.as_mut())
    }

    #[inline(always)]
    pub fn as_ref(&self) -> BlocksRef<'_> {
        self.pages.as_ref()
    }

    #[inline(always)]
    pub fn as_mut(&mut self) -> PagedMut<'_, Block, BLOCKS_A_PAGE> {
        self.pages.as_mut()
    }

    pub(super) fn in_use(&self) -> usize {
        self.highest as usize - self.free_count
    }

    /// One more than the highest block number.
    pub(super) fn span(&self) -> usize {
        self.highest as usize + 1
    }

    /// Moves each block to its number in `targets`, which are 1 to `count` for those in use and else 0.
    pub(super) fn rearrange(&mut self, targets: &mut [u32], count: u32) {
        for block in 1..=self.highest {
            loop {
                let target = targets[block as usize];
                if target == 0 || target == block {
                    break;
                }
                self.pages.swap(block as usize, target as usize);
                if self.has_importance {
                    self.importance.swap(block as usize, target as usize);
                }
                targets.swap(block as usize, target as usize);
            }
        }
        (self.highest, self.free_count) = (count, 0);
    }

    pub(super) fn take(&mut self) -> u32 {
        self.taken_lately += 1;
        if self.free_count == 0 {
            self.highest += 1;
            return self.highest;
        }
        self.free_count -= 1;
        let next = self[self.first_free].waiting_since[0];
        core::mem::replace(&mut self.first_free, next)
    }

    pub(super) fn release(&mut self, block: u32) {
        self[block].waiting_since[0] = self.first_free;
        self.first_free = block;
        self.free_count += 1;
    }
}

impl core::ops::Index<u32> for Blocks {
    type Output = Block;

    #[inline(always)]
    fn index(&self, block: u32) -> &Block {
        &self.pages[block as usize]
    }
}

impl core::ops::IndexMut<u32> for Blocks {
    #[inline(always)]
    fn index_mut(&mut self, block: u32) -> &mut Block {
        &mut self.pages[block as usize]
    }
}

impl HeapSize for Blocks {
    fn heap_size(&self) -> usize {
        self.pages.heap_size() + self.importance.heap_size()
    }
}
