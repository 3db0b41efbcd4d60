//! Copies what a view saw, with what a renderer needs for each object.

use core::mem::{MaybeUninit, offset_of};

use glam::Vec3;

use super::band_intervals::Scale;
use super::bands::LayerBands;
use super::draw_sort::{self, DrawSlot};
use super::ruler::Ruler;
use super::view::View;
use crate::api::{DrawItem, DrawOrder, Id};
use crate::base::simd::*;
use crate::base::{bits, math};
use crate::index::{Block, FANOUT, Index, Node, Voxel};

/// Twice what a bucket can have.
const LISTED_BLOCKS: usize = 2 * 4 * FANOUT;
/// How many go through each loop together.
const BLOCKS_AT_ONCE: usize = 4;
const BLOCKS_AHEAD: usize = 16;

#[derive(Clone, Copy, Default)]
struct SeenBlock {
    number: u32,
    lanes: u16,
    boxes: u16,
    layer: u16,
}

/// What a view saw of some layers, less what has been removed since.
pub(crate) struct DrawList<'a> {
    pub index: &'a Index,
    pub view: &'a View,
    pub layers: u32,
    /// The layers' bands, if they and all objects are as the view's step left them. Most objects' bands then follow from
    /// where they are, which spares a look-up by id, and in a large world a cache miss.
    pub unchanged_bands: Option<&'a LayerBands>,
}

impl DrawList<'_> {
    fn buckets(&self) -> impl Iterator<Item = &Node> {
        let buckets = self.index.bit_columns.non_empty(self.view.slot).iter();
        let nodes = buckets.map(|&bucket| &self.index.nodes[bucket as usize]);
        nodes.filter(|node| node.is_bucket() && bits::has(self.layers.into(), node.tree.layer()))
    }

    pub fn len(&self) -> usize {
        let seen = self.index.bit_columns.lanes(self.view.slot);
        self.buckets().flat_map(Node::voxels).map(|&voxel| seen[voxel as usize].count_ones() as usize).sum()
    }

    /// Fills `slots`, of which there must be at most `len`.
    pub fn copy_to(&self, slots: &mut [MaybeUninit<DrawSlot>], order: DrawOrder) {
        let seen = self.index.bit_columns.lanes(self.view.slot);
        // Blocks are listed ahead of their turn, so that they can be asked for in time, also across buckets.
        let (mut listed, mut len, mut count) = ([SeenBlock::default(); LISTED_BLOCKS], 0, 0);
        let magnitude = self.buckets().map(|bucket| bucket.bounds.magnitude()).fold(0.0, math::max);
        let scale = Scale::new(&self.view.stance.gauge, magnitude);
        let mut copy = |listed: &[SeenBlock], due: usize| {
            count += vectorized!(self.index.vectors, simd => self.copy_blocks(simd, scale, listed, due, &mut slots[count..]));
        };
        for bucket in self.buckets() {
            let layer = bucket.tree.layer() as u16;
            for &voxel in bucket.children() {
                let (Voxel { blocks, boxes, .. }, seen) =
                    (self.index.voxels[voxel as usize], seen[voxel as usize]);
                for (position, number) in blocks.into_iter().enumerate() {
                    let [lanes, boxes] = [seen, boxes].map(|word| (word >> (16 * position)) as u16);
                    listed[len % LISTED_BLOCKS] = SeenBlock { number, lanes, boxes, layer };
                    len += usize::from(lanes != 0);
                }
            }
            if len >= LISTED_BLOCKS / 2 {
                copy(&listed[..len], len - BLOCKS_AHEAD);
                listed.copy_within(len - BLOCKS_AHEAD..len, 0);
                len = BLOCKS_AHEAD;
            }
        }
        copy(&listed[..len], len);
        // SAFETY: that many have been written, and the layouts are the same.
        draw_sort::sort(unsafe { &mut *(&raw mut slots[..count] as *mut [DrawSlot]) }, order, self.index);
    }

    /// Copies the objects of the first `due` blocks, and returns how many it wrote.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn copy_blocks<S: Simd>(
        &self,
        simd: S,
        scale: Scale,
        listed: &[SeenBlock],
        due: usize,
        slots: &mut [MaybeUninit<DrawSlot>],
    ) -> usize {
        let stance = &self.view.stance;
        let (ruler, origin, ahead) =
            (Ruler::new(&stance.gauge), stance.origin.as_vec3(), stance.ahead.as_vec3());
        let (blocks, held, mut count) = (self.index.blocks.as_ref(), self.view.bands.by_index(), 0);
        let mut measured = [Measured { rows: [[0; 4]; 16], doubtful: 0 }; BLOCKS_AT_ONCE];
        for start in (0..due).step_by(BLOCKS_AT_ONCE) {
            let now = &listed[start..due.min(start + BLOCKS_AT_ONCE)];
            // A loop of its own, since its long chains only overlap if little else lies between them.
            for (turn, (&SeenBlock { number, lanes, boxes, layer }, measured)) in
                (start..).zip(now.iter().zip(&mut measured))
            {
                if let Some(later) = listed.get(turn + BLOCKS_AHEAD).map(|later| blocks.at(later.number)) {
                    later.searched().prefetch();
                    later.records().iter().step_by(4).for_each(|record| prefetch(record));
                }
                let (block, mut doubtful) = (blocks.at(number), 0);
                for (half, rows) in measured.rows.as_chunks_mut().0.iter_mut().enumerate() {
                    let at = block.spheres(simd, half);
                    let [distance, size] = ruler.measure_eight(&at);
                    let (band, own_doubtful) = match self.unchanged_bands.filter(|_| takes_shortcuts(simd)) {
                        _ if held.is_empty() => (u32x8::splat(simd, 0), 0),
                        Some(bands) => scale.evident_bands(
                            bands.of(layer.into()),
                            &at,
                            distance,
                            (boxes >> (8 * half)) as u8,
                        ),
                        None => (u32x8::splat(simd, 0), u8::MAX),
                    };
                    doubtful |= u16::from(own_doubtful) << (8 * half);
                    *rows = rows_of(
                        simd,
                        [band, distance.to_bits(), size.to_bits(), depths(&at, origin, ahead).to_bits()],
                    );
                }
                measured.doubtful = doubtful & lanes;
                for lane in bits::ones(measured.doubtful) {
                    prefetch(held.as_ptr().wrapping_add(Id(block.ids()[lane % 16]).index()));
                }
            }
            for (seen, measured) in now.iter().zip(&mut measured) {
                (256..272).step_by(2).for_each(|item| prefetch(slots.as_ptr().wrapping_add(count + item)));
                count += measured.write(simd, blocks.at(seen.number), seen, held, &mut slots[count..]);
            }
        }
        count
    }
}

/// A block's lanes, by their items' last four fields.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Measured {
    /// The bits of the band, the distance, the screen size and the depth.
    rows: [[u32; 4]; 16],
    /// The lanes whose bands must be looked up.
    doubtful: u16,
}

impl Measured {
    /// Writes as many of the seen lanes as fit, and counts them. It may overwrite the room behind them.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        block: Block,
        seen: &SeenBlock,
        held: &[u8],
        room: &mut [MaybeUninit<DrawSlot>],
    ) -> usize {
        for lane in bits::ones(self.doubtful).map(|lane| lane % 16) {
            self.rows[lane][0] = held.get(Id(block.ids()[lane]).index()).copied().unwrap_or(0).into();
        }
        let (lanes, layer, ids, records) = (seen.lanes, seen.layer.into(), block.ids(), block.records());
        let write = |slot: &mut MaybeUninit<DrawSlot>, lane: usize| {
            const { assert!(offset_of!(DrawItem, band) == 16 && offset_of!(DrawItem, depth) == 28) };
            let slot = slot.as_mut_ptr();
            // SAFETY: these are the slot's fields, of which the last four take any bits. A slot has no alignment.
            unsafe {
                ((*slot).0.user_data, (*slot).0.id, (*slot).0.layer) =
                    (records[lane].user_data, Id(ids[lane]), layer);
                slot.byte_add(offset_of!(DrawItem, band)).cast::<[u32; 4]>().write_unaligned(self.rows[lane]);
            }
        };
        match room.first_chunk_mut::<16>() {
            // Most blocks have no gaps, and a loop that ended with their lanes would be mispredicted.
            Some(all) if takes_shortcuts(simd) && lanes & lanes.wrapping_add(1) == 0 => {
                all.iter_mut().zip(0..).for_each(|(slot, lane)| write(slot, lane))
            }
            _ => room.iter_mut().zip(bits::ones(lanes)).for_each(|(slot, lane)| write(slot, lane % 16)),
        }
        room.len().min(lanes.count_ones() as usize)
    }
}

#[inline(always)]
fn depths<S: Simd>(at: &Spheres<S>, origin: Vec3, ahead: Vec3) -> f32x8<S> {
    // Never minus zero.
    (at.x - origin.x) * ahead.x + (at.y - origin.y) * ahead.y + (at.z - origin.z) * ahead.z + 0.0
}
