//! Copies what a view saw, with what a renderer needs for each object.

use core::mem::{MaybeUninit, offset_of};

use glam::Vec3;

use super::band_intervals::{BandSpan, Scale};
use super::bands::LayerBands;
use super::draw_sort::{self, DrawSlot};
use super::ruler::Ruler;
use super::view::View;
use crate::api::{DrawItem, DrawOrder};
use crate::base::simd::*;
use crate::base::{bits, math};
use crate::index::{Block, FANOUT, Index, Node, Voxel};

/// Twice what a bucket can have.
const LISTED_BLOCKS: usize = 2 * 4 * FANOUT;
/// How many go through each loop together. Their lanes fill a word.
const BLOCKS_AT_ONCE: usize = 4;
const GROUPS_AHEAD: usize = 4;
/// So many bands are looked up together, so that their cache misses overlap.
const DOUBTS_AT_ONCE: usize = 64;

/// The default is the empty block, with no lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct SeenBlock {
    number: u32,
    lanes: u16,
    boxes: u16,
    layer: u16,
}

type Group = [SeenBlock; BLOCKS_AT_ONCE];

/// What a view saw of some layers, less what has been removed since.
pub(crate) struct DrawList<'a> {
    pub index: &'a Index,
    pub view: &'a View,
    pub layers: u32,
    /// The layers' bands, if they and all objects are as the view's step left them. Most objects' bands then follow from
    /// where they are, which spares a look-up by id, and in a large world a cache miss. The view's list is then
    /// as long as this one, too.
    pub unchanged_bands: Option<&'a LayerBands>,
}

impl DrawList<'_> {
    fn buckets(&self) -> impl Iterator<Item = &Node> {
        let buckets = self.index.bit_columns.non_empty(self.view.slot).iter();
        let nodes = buckets.map(|&bucket| &self.index.nodes[bucket as usize]);
        nodes.filter(|node| node.is_bucket() && bits::has(self.layers.into(), node.tree.layer()))
    }

    pub fn len(&self) -> usize {
        let is_unchanged = self.unchanged_bands.is_some();
        if is_unchanged && self.index.trees.layers() & self.view.config.layers & !self.layers == 0 {
            return self.view.visible.len();
        }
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
        let mut copy = |listed: &[Group], due: usize| {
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
                let due = len / BLOCKS_AT_ONCE - GROUPS_AHEAD;
                copy(listed[..len].as_chunks().0, due);
                listed.copy_within(BLOCKS_AT_ONCE * due..len, 0);
                len -= BLOCKS_AT_ONCE * due;
            }
        }
        listed[len..len + BLOCKS_AT_ONCE].fill(SeenBlock::default());
        let due = len.div_ceil(BLOCKS_AT_ONCE);
        copy(&listed.as_chunks().0[..due], due);
        // SAFETY: that many have been written, and the layouts are the same.
        draw_sort::sort(unsafe { &mut *(&raw mut slots[..count] as *mut [DrawSlot]) }, order, self.index);
    }

    /// Copies the objects of the first `due` groups, and returns how many it wrote.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn copy_blocks<S: Simd>(
        &self,
        simd: S,
        scale: Scale,
        listed: &[Group],
        due: usize,
        slots: &mut [MaybeUninit<DrawSlot>],
    ) -> usize {
        let (blocks, mut count) = (self.index.blocks.as_ref(), 0);
        let (mut measured, mut latest) = ([Measured::default(); BLOCKS_AT_ONCE], (0, BandSpan::EMPTY));
        let (mut doubtful, mut doubts) = ([0; DOUBTS_AT_ONCE + 16 * BLOCKS_AT_ONCE], 0);
        for (turn, now) in listed[..due].iter().enumerate() {
            let later = listed.get(turn + GROUPS_AHEAD).unwrap_or(now);
            self.measure(simd, &scale.ruler, now, later, &mut measured);
            if self.view.bands.is_used() {
                let lanes = now.iter().rev().fold(0, |all, seen| all << 16 | u64::from(seen.lanes));
                for lane in bits::ones(self.find_bands(simd, &scale, now, &mut measured, &mut latest)) {
                    doubtful[doubts] = (count + (lanes & bits::first(lane)).count_ones() as usize) as u32;
                    doubts += 1;
                }
            }
            for (seen, measured) in now.iter().zip(&measured) {
                (256..272).step_by(2).for_each(|item| prefetch(slots.as_ptr().wrapping_add(count + item)));
                count += measured.write(simd, blocks.at(seen.number), seen, &mut slots[count..]);
            }
            if doubts >= DOUBTS_AT_ONCE || turn + 1 == due {
                // SAFETY: that many have been written, and the layouts are the same.
                let written = unsafe { &mut *(&raw mut slots[..count] as *mut [DrawSlot]) };
                self.look_up_bands(written, &doubtful[..core::mem::take(&mut doubts)]);
            }
        }
        count
    }

    /// Sets all but the bands. Distances and sizes have a loop of their own, since their long chains only overlap if little
    /// else lies between them. The `later` blocks are asked for meanwhile.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn measure<S: Simd>(
        &self,
        simd: S,
        ruler: &Ruler,
        now: &Group,
        later: &Group,
        all: &mut [Measured; BLOCKS_AT_ONCE],
    ) {
        let (blocks, stance) = (self.index.blocks.as_ref(), &self.view.stance);
        let (origin, ahead) = (stance.origin.as_vec3(), stance.ahead.as_vec3());
        let now = now.map(|seen| blocks.at(seen.number));
        for ((block, later), measured) in now.iter().zip(later).zip(&mut *all) {
            let later = blocks.at(later.number);
            later.searched().prefetch();
            later.records().as_chunks::<4>().0.iter().for_each(|line| prefetch(line));
            for (half, own) in measured.0.iter_mut().enumerate() {
                own.depths = depths(&block.spheres(simd, half), origin, ahead).to_bits().to_array();
            }
        }
        for octet in 0..2 * BLOCKS_AT_ONCE {
            let [distance, size] = ruler.measure_eight(&now[octet / 2].spheres(simd, octet % 2));
            let own = &mut all[octet / 2].0[octet % 2];
            (own.distances, own.sizes) = (distance.to_bits().to_array(), size.to_bits().to_array());
        }
    }

    /// Sets those that follow from the distances, which must be set. Returns 16 bits for each block: the lanes of the rest.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn find_bands<S: Simd>(
        &self,
        simd: S,
        scale: &Scale,
        now: &Group,
        all: &mut [Measured; BLOCKS_AT_ONCE],
        (layer, span): &mut (u16, BandSpan),
    ) -> u64 {
        let (blocks, mut doubtful) = (self.index.blocks.as_ref(), 0);
        for (turn, (seen, measured)) in now.iter().zip(all).enumerate() {
            let mut unknown = seen.lanes;
            if let Some(bands) = self.unchanged_bands.filter(|_| takes_shortcuts(simd)) {
                let (bands, block) = (bands.of(seen.layer.into()), blocks.at(seen.number));
                let [low, high] = &mut measured.0;
                let distances =
                    [u32x8::load_array(simd, low.distances), u32x8::load_array(simd, high.distances)];
                let distances = distances.map(Bytes::bitcast);
                // Most blocks lie wholly in the same band as the one before.
                if *layer == seen.layer && seen.lanes & !span.holds(distances) == 0 {
                    (low.bands, high.bands) = ([span.band; 8], [span.band; 8]);
                    continue;
                }
                let (own, lanes) = scale.evident_bands(bands, block, distances, seen.boxes);
                (low.bands, high.bands, unknown) = (own[0].to_array(), own[1].to_array(), unknown & lanes);
                (*layer, *span) = (seen.layer, scale.span_of(bands, low.bands[0]));
            }
            doubtful |= u64::from(unknown) << (16 * turn);
        }
        doubtful
    }

    /// Positions beyond the slots are of objects that did not fit.
    #[inline(never)]
    fn look_up_bands(&self, slots: &mut [DrawSlot], positions: &[u32]) {
        for &position in positions {
            if let Some(slot) = slots.get_mut(position as usize) {
                slot.0.band = self.view.bands.of(slot.0.id);
            }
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
        let (lanes, layer, ids, records) = (seen.lanes, u32::from(seen.layer), block.ids(), block.records());
        let write = |slot: &mut MaybeUninit<DrawSlot>, lane: usize, [names, row]: [[u32; 4]; 2]| {
            const { assert!(offset_of!(DrawItem, id) == 8 && offset_of!(DrawItem, band) == 16) };
            let [a, b, c, d, e, f, g, h] = records[lane].user_data.to_ne_bytes();
            let data = u32x4::load_array(
                simd,
                [u32::from_ne_bytes([a, b, c, d]), u32::from_ne_bytes([e, f, g, h]), 0, 0],
            );
            // Joined in a vector, which takes one store rather than three.
            let head = (data | u32x4::load_array(simd, names)).to_array();
            // SAFETY: these are the slot's fields, which take any bits. A slot has no alignment.
            unsafe { slot.as_mut_ptr().cast::<[[u32; 4]; 2]>().write_unaligned([head, row]) };
        };
        match room.first_chunk_mut::<16>() {
            // Most blocks have no gaps, and a loop that ended with their lanes would be mispredicted.
            Some(all) if takes_shortcuts(simd) && lanes & lanes.wrapping_add(1) == 0 => {
                for (half, slots) in all.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                    let none = u32x8::splat(simd, 0);
                    let names = rows_of(simd, [none, none, words(simd, ids, half), none | layer]);
                    let rows = slots.iter_mut().zip(names).zip(self.0[half].rows(simd));
                    rows.zip(8 * half..)
                        .for_each(|(((slot, names), row), lane)| write(slot, lane, [names, row]));
                }
            }
            _ => {
                let rows = [self.0[0].rows(simd), self.0[1].rows(simd)];
                for (slot, lane) in room.iter_mut().zip(bits::ones(lanes)) {
                    write(slot, lane % 16, [[0, 0, ids[lane % 16], layer], rows.as_flattened()[lane % 16]]);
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
