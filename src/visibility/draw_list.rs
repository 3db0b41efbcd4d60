//! Copies what a view saw, with what a renderer needs for each object.

use core::mem::MaybeUninit;

use glam::Vec3;

use super::draw_sort::{self, DrawSlot};
use super::ruler::Ruler;
use super::view::View;
use crate::api::{DrawItem, DrawOrder, Id};
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{FANOUT, Index, Node};

/// Twice what a bucket can have.
const LISTED_BLOCKS: usize = 2 * 4 * FANOUT;
const BLOCKS_AHEAD: usize = 8;

#[derive(Clone, Copy, Default)]
struct SeenBlock {
    number: u32,
    lanes: u16,
    layer: u16,
}

/// What a view saw of some layers, less what has been removed since.
pub(crate) struct DrawList<'a> {
    pub index: &'a Index,
    pub view: &'a View,
    pub layers: u32,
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

    /// Fills the front of `slots`.
    pub fn copy_to(&self, slots: &mut [MaybeUninit<DrawSlot>], order: DrawOrder) {
        let seen = self.index.bit_columns.lanes(self.view.slot);
        // Blocks are listed ahead of their turn, so that they can be asked for in time, also across buckets.
        let (mut listed, mut len, mut count) = ([SeenBlock::default(); LISTED_BLOCKS], 0, 0);
        let mut copy = |listed: &[SeenBlock], due: usize| {
            count += vectorized!(self.index.vectors, simd => self.copy_blocks(simd, listed, due, &mut slots[count..]));
        };
        for bucket in self.buckets() {
            let layer = bucket.tree.layer() as u16;
            for &voxel in bucket.children() {
                for (position, number) in self.index.voxels[voxel as usize].blocks.into_iter().enumerate() {
                    let lanes = (seen[voxel as usize] >> (16 * position)) as u16;
                    listed[len % LISTED_BLOCKS] = SeenBlock { number, lanes, layer };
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
        listed: &[SeenBlock],
        due: usize,
        slots: &mut [MaybeUninit<DrawSlot>],
    ) -> usize {
        let stance = &self.view.stance;
        let (ruler, origin, ahead) =
            (Ruler::new(&stance.gauge), stance.origin.as_vec3(), stance.ahead.as_vec3());
        let (blocks, bands, mut count) = (self.index.blocks.as_ref(), self.view.bands.by_index(), 0);
        for (turn, &SeenBlock { number, lanes, layer }) in listed[..due].iter().enumerate() {
            if let Some(later) = listed.get(turn + BLOCKS_AHEAD).map(|later| blocks.at(later.number)) {
                later.prefetch_spheres();
                prefetch(later.ids());
                (0..16).step_by(4).for_each(|lane| prefetch(later.lane(lane).record()));
            }
            if let Some(next) = listed.get(turn + BLOCKS_AHEAD / 4).filter(|_| !bands.is_empty()) {
                for &id in blocks.at(next.number).ids() {
                    prefetch(bands.as_ptr().wrapping_add(Id(id).index()));
                }
            }
            (64..80).step_by(2).for_each(|item| prefetch(slots.as_ptr().wrapping_add(count + item)));
            let (block, mut measures) = (blocks.at(number), [[0.0; 16]; 3]);
            for half in 0..2 {
                let at = block.spheres(simd, half);
                let [distance, size] = ruler.measure_eight(&at);
                for (column, values) in measures.iter_mut().zip([distance, size, depths(&at, origin, ahead)])
                {
                    column.as_chunks_mut().0[half] = values.to_array();
                }
            }
            let room = &mut slots[count..];
            count += room.len().min(lanes.count_ones() as usize);
            for (lane, slot) in bits::ones(lanes).zip(room) {
                let (id, user_data) = (block.lane(lane).id(), block.lane(lane).record().user_data);
                let band = bands.get(id.index()).copied().unwrap_or(0).into();
                let [distance, screen_size, depth] =
                    [measures[0][lane % 16], measures[1][lane % 16], measures[2][lane % 16]];
                slot.write(DrawSlot(DrawItem {
                    user_data,
                    id,
                    layer: layer.into(),
                    band,
                    distance,
                    screen_size,
                    depth,
                }));
            }
        }
        count
    }
}

#[inline(always)]
fn depths<S: Simd>(at: &Spheres<S>, origin: Vec3, ahead: Vec3) -> f32x8<S> {
    // Never minus zero.
    (at.x - origin.x) * ahead.x + (at.y - origin.y) * ahead.y + (at.z - origin.z) * ahead.z + 0.0
}
