//! Sorts draw items where they are, by distribution. The bins divide the range of the keys at hand evenly, and each
//! bin is then sorted in the same way. It compares only the last few.

use core::mem::MaybeUninit;

use crate::api::{DrawItem, DrawOrder, Id};
use crate::base::math;
use crate::base::simd::prefetch;
use crate::geometry::Shape;
use crate::index::Index;

/// Up to this many are sorted by insertion.
const FEW: usize = 12;
/// Up to this many are distributed by way of the stack. More are swapped into place, which is slower.
const STAGED: usize = 512;
const MOST_BINS: usize = 1024;

/// An item in the host's buffer, at any alignment.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct DrawSlot(pub DrawItem);

impl DrawSlot {
    /// While it is sorted, an item holds its bin in the upper half of its layer.
    #[inline(always)]
    fn bin(&self) -> usize {
        (self.0.layer >> 16) as usize % MOST_BINS
    }

    #[inline(always)]
    fn set_bin(&mut self, bin: usize) {
        self.0.layer = self.0.layer & 0xffff | (bin as u32) << 16;
    }

    /// Puts another key in the depth's place. The depth waits in the band's, and the band in the layer's second byte.
    #[inline(always)]
    fn lend_depth(&mut self, key: f32) {
        let DrawItem { layer, band, depth, .. } = self.0;
        (self.0.layer, self.0.band, self.0.depth) = (layer | band << 8, depth.to_bits(), key);
    }

    #[inline(always)]
    fn restore_depth(&mut self) {
        let DrawItem { layer, band, .. } = self.0;
        (self.0.layer, self.0.band, self.0.depth) = (layer & 0xff, layer >> 8, f32::from_bits(band));
    }
}

/// What the bins go by, until all have the same.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// With the bits of `flips` flipped, which reverses it or not.
    Depth {
        flips: u32,
        then_user_data: bool,
    },
    UserData,
    Index,
}

impl Field {
    /// Orders as the field does.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn key(self, slot: &DrawSlot) -> u64 {
        let item = slot.0;
        match self {
            Self::Depth { flips, .. } => (turn_negatives(item.depth.to_bits()) ^ 1 << 31 ^ flips).into(),
            Self::UserData => item.user_data,
            Self::Index => item.id.index() as u64,
        }
    }

    /// What equals go by.
    #[inline(always)]
    fn next(self) -> Self {
        if let Self::Depth { then_user_data: true, .. } = self { Self::UserData } else { Self::Index }
    }
}

/// Makes a float's bits order as signed numbers, and back.
#[inline(always)]
fn turn_negatives(bits: u32) -> u32 {
    bits ^ (bits.cast_signed() >> 31).cast_unsigned() >> 1
}

/// No depth may be minus zero.
pub(super) fn sort(slots: &mut [DrawSlot], order: DrawOrder, index: &Index) {
    use DrawOrder::*;
    let flips = if matches!(order, FarFirst | FarThenUserData) { u32::MAX } else { 0 };
    let depth = Field::Depth { flips, then_user_data: !matches!(order, NearFirst | FarFirst) };
    match order {
        Any => {}
        UserData => sort_by(slots, Field::UserData, true),
        NearFirst | FarFirst | NearThenUserData | FarThenUserData => sort_by(slots, depth, true),
        RisingY | FallingY => {
            let way = if order == RisingY { 1.0 } else { -1.0 };
            slots.iter_mut().for_each(|slot| slot.lend_depth(furthest_y(index, slot.0.id, way)));
            sort_by(slots, depth, true);
            slots.iter_mut().for_each(DrawSlot::restore_depth);
        }
    }
}

/// How far an object reaches along +y, or with a `way` of -1 along -y. Never minus zero.
fn furthest_y(index: &Index, id: Id, way: f32) -> f32 {
    let shape = index.shape_of(id);
    let reach = match shape {
        Shape::Sphere(sphere) => sphere.radius,
        Shape::Box(shape) => shape.reaches().y,
    };
    shape.center()[1] * way + reach + 0.0
}

fn sort_by(slots: &mut [DrawSlot], field: Field, is_first_level: bool) {
    if slots.len() <= FEW {
        return insert_each(slots, field);
    }
    match distribute(slots, field, is_first_level) {
        None if field != Field::Index => sort_by(slots, field.next(), false),
        None | Some(0..=FEW) => insert_each(slots, field),
        Some(_) => slots.chunk_by_mut(|a, b| a.bin() == b.bin()).for_each(|run| sort_by(run, field, false)),
    }
}

/// Puts the items in the order of their bins, and returns the length of the longest. `None` if all have the same key.
/// It is not inlined, so that its arrays are not on the stack at each level.
#[inline(never)]
fn distribute(slots: &mut [DrawSlot], field: Field, is_first_level: bool) -> Option<usize> {
    let keys = slots.iter().map(|slot| field.key(slot));
    let (least, most) = keys.fold((u64::MAX, 0), |(least, most), key| (least.min(key), most.max(key)));
    let bins = if slots.len() <= STAGED { 2 * slots.len() } else { slots.len() / 64 };
    let bins = bins.next_power_of_two().min(MOST_BINS);
    let shift = ((most - least).checked_ilog2()? + 1).saturating_sub(bins.ilog2());

    let mut starts = [0u32; MOST_BINS];
    let mut label = |slot: &mut DrawSlot, bin: usize| {
        slot.set_bin(bin);
        starts[bin % MOST_BINS] += 1;
    };
    match field {
        // The bits of floats crowd most depths into a few bins, so this goes by the numbers. The later levels are
        // sure to make progress.
        Field::Depth { flips, .. } if is_first_level => {
            let [first, last] =
                [least, most].map(|key| f32::from_bits(turn_negatives(key as u32 ^ flips ^ 1 << 31)));
            let (scale, last_bin) = (bins as f32 / (last - first), (bins - 1) as f32);
            for slot in slots.iter_mut() {
                label(
                    slot,
                    math::min(math::max((slot.0.depth - first) * scale, 0.0), last_bin) as i32 as usize,
                );
            }
        }
        _ => slots.iter_mut().for_each(|slot| label(slot, ((field.key(slot) - least) >> shift) as usize)),
    }
    let (mut start, mut longest) = (0, 0);
    for count in &mut starts[..bins] {
        longest = longest.max(*count);
        start += core::mem::replace(count, start);
    }
    if slots.len() <= STAGED {
        move_by_stack(slots, &mut starts)
    } else {
        swap_into_bins(slots, &mut starts, bins)
    }
    Some(longest as usize)
}

#[inline(never)]
fn move_by_stack(slots: &mut [DrawSlot], starts: &mut [u32; MOST_BINS]) {
    let mut room = [const { MaybeUninit::<DrawSlot>::uninit() }; STAGED];
    room.iter_mut().zip(&*slots).for_each(|(room, &slot)| _ = room.write(slot));
    for slot in &room[..slots.len()] {
        // SAFETY: as many were written just above.
        let slot = unsafe { slot.assume_init_ref() };
        let start = &mut starts[slot.bin()];
        slots[core::mem::replace(start, *start + 1) as usize] = *slot;
    }
}

/// Each swap puts one item in its bin for good. What comes back in its place waits for the next round, so no swap
/// depends on the one before.
#[inline(never)]
fn swap_into_bins(slots: &mut [DrawSlot], next: &mut [u32; MOST_BINS], bins: usize) {
    let (mut ends, mut left) = ([slots.len() as u32; MOST_BINS], slots.len());
    ends[..bins - 1].copy_from_slice(&next[1..bins]);
    while left > 0 {
        for bin in 0..bins {
            let unsettled = next[bin] as usize..ends[bin] as usize;
            left -= unsettled.len();
            for position in unsettled {
                let start = &mut next[slots[position].bin()];
                let target = core::mem::replace(start, *start + 1) as usize;
                prefetch(slots.as_ptr().wrapping_add(target + 2));
                slots.swap(position, target);
            }
        }
    }
}

/// The last thing done to every item, so it also clears their bins.
#[inline(never)]
fn insert_each(slots: &mut [DrawSlot], field: Field) {
    let user_bits = if field.next() == Field::UserData { u64::MAX } else { 0 };
    let key = |slot: &DrawSlot| (field.key(slot), slot.0.user_data & user_bits, Field::Index.key(slot));
    let mut greatest = (0, 0, 0);
    for end in 0..slots.len() {
        let (mut slot, mut place) = (slots[end], end);
        let own = key(&slot);
        if own >= greatest {
            greatest = own;
            slots[end].set_bin(0);
            continue;
        }
        while place > 0 && key(&slots[place - 1]) > own {
            slots[place] = slots[place - 1];
            place -= 1;
        }
        slot.set_bin(0);
        slots[place] = slot;
    }
}
