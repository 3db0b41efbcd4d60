//! Copies what a view saw, with what a renderer needs for each object, in an order of its choice.

use core::mem::MaybeUninit;

use glam::Vec3;

use super::ruler::Ruler;
use super::view::View;
use crate::api::{DrawItem, DrawOrder};
use crate::base::bits;
use crate::base::radix::{self, Key};
use crate::base::simd::prefetch;
use crate::index::{Index, LaneRef, Node, Place};

/// The host's room for one item, at any alignment.
#[repr(C, packed)]
pub(crate) struct DrawSlot(MaybeUninit<DrawItem>);

/// How many items ahead a sorted list prefetches.
const LOOKAHEAD: usize = 16;

struct Lister<'a> {
    index: &'a Index,
    view: &'a View,
    layers: u32,
    ruler: Ruler,
    origin: Vec3,
    ahead: Vec3,
}

/// Fills the front of `slots`, and returns how many items there are, which may be more.
pub(crate) fn list(
    index: &Index,
    view: &View,
    layers: u32,
    order: DrawOrder,
    slots: &mut [DrawSlot],
) -> usize {
    let (origin, ahead) = (view.stance.origin.as_vec3(), view.stance.ahead.as_vec3());
    let lister = Lister { index, view, layers, ruler: Ruler::new(&view.stance.gauge), origin, ahead };
    if order == DrawOrder::Any {
        return lister.for_each(slots.len(), |position, object, _, layer| {
            slots[position] = DrawSlot(MaybeUninit::new(lister.item(object, layer)));
        });
    }

    // An item's room holds two keys, so the sort needs no other.
    const { assert!(size_of::<DrawSlot>() == 2 * size_of::<Key>()) };
    let count = lister.count();
    let len = slots.len().min(count);
    let room = slots.as_mut_ptr();
    // SAFETY: the first `len` slots are ours and are zeroed, and neither type needs any alignment.
    let (spare, keys) = unsafe {
        room.write_bytes(0, len);
        core::slice::from_raw_parts_mut(room.cast::<Key>(), 2 * len).split_at_mut(len)
    };
    lister.for_each(len, |position, object, place, layer| {
        let first = match order {
            DrawOrder::NearFirst => rank(lister.depth(object)).into(),
            DrawOrder::FarFirst => (!rank(lister.depth(object))).into(),
            _ => object.record().user_data,
        };
        let rest = (object.id().index() as u64) << 42 | u64::from(layer) << 32 | u64::from(place.0);
        keys[position] = Key(u128::from(first) << 64 | u128::from(rest));
    });
    radix::sort(keys, spare);

    // SAFETY: key number `position` is in the upper half of the room. The items before it end at or below its start.
    let key_at = |position: usize| unsafe { room.cast::<Key>().add(len + position).read() }.0 as u64;
    let blocks = index.blocks.as_ref();
    for position in 0..len {
        let later = blocks.lane(Place(key_at((position + LOOKAHEAD).min(len - 1)) as u32));
        later.octet().prefetch();
        later.prefetch_id();
        prefetch(later.record());
        let key = key_at(position);
        let item = lister.item(blocks.lane(Place(key as u32)), (key >> 32) as u32 & 31);
        // SAFETY: it is one of the first `len` slots.
        unsafe { room.add(position).write(DrawSlot(MaybeUninit::new(item))) };
    }
    count
}

/// Orders as the numbers do.
#[inline(always)]
fn rank(value: f32) -> u32 {
    value.to_bits() ^ ((value.to_bits().cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

impl Lister<'_> {
    fn buckets(&self) -> impl Iterator<Item = &Node> {
        let buckets = self.index.bit_columns.non_empty(self.view.slot).iter();
        let nodes = buckets.map(|&bucket| &self.index.nodes[bucket as usize]);
        nodes.filter(|node| bits::has(self.layers.into(), node.tree.layer()))
    }

    fn count(&self) -> usize {
        let seen = self.index.bit_columns.lanes(self.view.slot);
        self.buckets().flat_map(Node::voxels).map(|&voxel| seen[voxel as usize].count_ones() as usize).sum()
    }

    /// Visits the first `most` objects, with a position, a place and a layer, and counts them all.
    #[inline(always)]
    fn for_each(&self, most: usize, mut visit: impl FnMut(usize, LaneRef, Place, u32)) -> usize {
        let (blocks, seen, mut count) =
            (self.index.blocks.as_ref(), self.index.bit_columns.lanes(self.view.slot), 0);
        for bucket in self.buckets() {
            let layer = bucket.tree.layer() as u32;
            for &voxel in bucket.voxels() {
                let (lanes, mut position) = (seen[voxel as usize], count);
                count += lanes.count_ones() as usize;
                for (&block, first) in self.index.voxels[voxel as usize].blocks.iter().zip([0, 16, 32, 48]) {
                    let (lanes, whole) = (bits::ones((lanes >> first) as u16), blocks.at(block));
                    for lane in lanes.take(most.saturating_sub(position)) {
                        visit(position, whole.lane(lane), Place::new(block, lane), layer);
                        position += 1;
                    }
                }
            }
        }
        count
    }

    #[inline(always)]
    fn depth(&self, object: LaneRef) -> f32 {
        // Never minus zero, which would sort before zero.
        (Vec3::from(object.center()) - self.origin).dot(self.ahead) + 0.0
    }

    #[inline(always)]
    fn item(&self, object: LaneRef, layer: u32) -> DrawItem {
        let (id, center, radius) = (object.id(), object.center(), object.radius());
        let (distance, screen_size) = match self.ruler.is_plain {
            true => self.ruler.measure_plainly(center, radius),
            false => self.ruler.measure(center, radius),
        };
        let (user_data, band, depth) = (object.record().user_data, self.view.band(id), self.depth(object));
        DrawItem { user_data, id, layer, band, distance, screen_size, depth }
    }
}
