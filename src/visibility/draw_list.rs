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
/// How many go through each loop together. Their lanes fill a word.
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
            let children = bucket.children();
            let is_seen = |&voxel: &u32| u64::from(seen[voxel as usize] != 0);
            for child in bits::ones(children.iter().rev().fold(0, |all, voxel| all << 1 | is_seen(voxel))) {
                let voxel = children[child];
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
        let (blocks, mut count) = (self.index.blocks.as_ref(), 0);
        let mut measured = [Measured::default(); BLOCKS_AT_ONCE];
        for start in (0..due).step_by(BLOCKS_AT_ONCE) {
            let now = &listed[start..due.min(start + BLOCKS_AT_ONCE)];
            let later = listed.get(start + BLOCKS_AHEAD..).unwrap_or_default();
            self.measure(simd, &scale.ruler, now, later, &mut measured);
            if self.view.bands.is_used() {
                self.find_bands(simd, &scale, now, &mut measured);
            }
            for (seen, measured) in now.iter().zip(&measured) {
                (256..272).step_by(2).for_each(|item| prefetch(slots.as_ptr().wrapping_add(count + item)));
                count += measured.write(simd, blocks.at(seen.number), seen, &mut slots[count..]);
            }
        }
        count
    }

    /// Sets all but the bands. It is a loop of its own, since its long chains only overlap if little else lies between
    /// them. The `later` blocks are asked for meanwhile.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn measure<S: Simd>(
        &self,
        simd: S,
        ruler: &Ruler,
        now: &[SeenBlock],
        later: &[SeenBlock],
        all: &mut [Measured],
    ) {
        let (blocks, stance) = (self.index.blocks.as_ref(), &self.view.stance);
        let (origin, ahead) = (stance.origin.as_vec3(), stance.ahead.as_vec3());
        for (turn, (seen, measured)) in now.iter().zip(all).enumerate() {
            if let Some(later) = later.get(turn).map(|later| blocks.at(later.number)) {
                later.searched().prefetch();
                later.records().iter().step_by(4).for_each(|record| prefetch(record));
            }
            let block = blocks.at(seen.number);
            for (half, own) in measured.0.iter_mut().enumerate() {
                let at = block.spheres(simd, half);
                let [distance, size] = ruler.measure_eight(&at);
                (own.distances, own.sizes) = (distance.to_bits().to_array(), size.to_bits().to_array());
                own.depths = depths(&at, origin, ahead).to_bits().to_array();
            }
        }
    }

    /// The distances must be set.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn find_bands<S: Simd>(&self, simd: S, scale: &Scale, now: &[SeenBlock], all: &mut [Measured]) {
        let (blocks, held) = (self.index.blocks.as_ref(), &self.view.bands);
        let mut doubtful = 0u64;
        for (turn, (seen, measured)) in now.iter().zip(&mut *all).enumerate() {
            let mut unknown = seen.lanes;
            if let Some(bands) = self.unchanged_bands.filter(|_| takes_shortcuts(simd)) {
                let (bands, block) = (bands.of(seen.layer.into()), blocks.at(seen.number));
                let [low, high] = &mut measured.0;
                let distances =
                    [u32x8::load_array(simd, low.distances), u32x8::load_array(simd, high.distances)];
                let (own, lanes) =
                    scale.evident_bands(bands, block, distances.map(Bytes::bitcast), seen.boxes);
                (low.bands, high.bands, unknown) = (own[0].to_array(), own[1].to_array(), unknown & lanes);
            }
            doubtful |= u64::from(unknown) << (16 * turn);
        }
        let id = |lane: usize| Id(blocks.at(now[lane / 16].number).ids()[lane % 16]);
        for lane in bits::ones(doubtful) {
            all[lane / 16].0[lane / 8 % 2].bands[lane % 8] = held.of(id(lane));
        }
    }
}

/// The bits of the last four fields of eight items.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Columns {
    bands: [u32; 8],
    distances: [u32; 8],
    sizes: [u32; 8],
    depths: [u32; 8],
}

impl Columns {
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S) -> [[u32; 4]; 8] {
        let load = |column| u32x8::load_array(simd, column);
        rows_of(simd, [load(self.bands), load(self.distances), load(self.sizes), load(self.depths)])
    }
}

/// By half of a block.
#[derive(Clone, Copy, Default)]
struct Measured([Columns; 2]);

impl Measured {
    /// Writes as many of the seen lanes as fit, and counts them. It may overwrite the room behind them.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn write<S: Simd>(
        &self,
        simd: S,
        block: Block,
        seen: &SeenBlock,
        room: &mut [MaybeUninit<DrawSlot>],
    ) -> usize {
        let (lanes, layer, ids, records) = (seen.lanes, seen.layer.into(), block.ids(), block.records());
        let write = |slot: &mut MaybeUninit<DrawSlot>, lane: usize, row: [u32; 4]| {
            const { assert!(offset_of!(DrawItem, id) == 8 && offset_of!(DrawItem, band) == 16) };
            let [a, b, c, d, e, f, g, h] = records[lane].user_data.to_ne_bytes();
            let data = u32x4::load_array(
                simd,
                [u32::from_ne_bytes([a, b, c, d]), u32::from_ne_bytes([e, f, g, h]), 0, 0],
            );
            // Joined in a vector, which takes one store rather than three.
            let head = (data | u32x4::load_array(simd, [0, 0, ids[lane], layer])).to_array();
            // SAFETY: these are the slot's fields, which take any bits. A slot has no alignment.
            unsafe { slot.as_mut_ptr().cast::<[[u32; 4]; 2]>().write_unaligned([head, row]) };
        };
        match room.first_chunk_mut::<16>() {
            // Most blocks have no gaps, and a loop that ended with their lanes would be mispredicted.
            Some(all) if takes_shortcuts(simd) && lanes & lanes.wrapping_add(1) == 0 => {
                for (half, slots) in all.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                    let rows = slots.iter_mut().zip(self.0[half].rows(simd));
                    rows.zip(8 * half..).for_each(|((slot, row), lane)| write(slot, lane, row));
                }
            }
            _ => {
                let rows = [self.0[0].rows(simd), self.0[1].rows(simd)];
                for (slot, lane) in room.iter_mut().zip(bits::ones(lanes)) {
                    write(slot, lane % 16, rows.as_flattened()[lane % 16]);
                }
            }
        }
        room.len().min(lanes.count_ones() as usize)
    }
}

#[inline(always)]
fn depths<S: Simd>(at: &Spheres<S>, origin: Vec3, ahead: Vec3) -> f32x8<S> {
    // Never minus zero.
    (at.x - origin.x) * ahead.x + (at.y - origin.y) * ahead.y + (at.z - origin.z) * ahead.z + 0.0
}
