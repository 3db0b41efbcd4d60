//! Adds many objects at once: all or none, and neighbours together.

use alloc::vec::Vec;

use glam::Vec3A;

use super::cell::{Cell, Grid};
use super::page::Payload;
use super::store::Index;
use super::voxel::VOXEL_LANES;
use crate::api::{ID_INDEX_MASK, Id, ObjectOptions};
use crate::base::memory::{Allocation, TryGrow};
use crate::base::slots::INDEX_BITS;
use crate::geometry::{Aabb, Shape};

/// A smaller batch is added as it comes, and its list of ids is kept for the next.
const LARGE: usize = 16_384;
/// Sorted objects lie scattered in the host's arrays, so they are prefetched this many objects ahead.
const LOOKAHEAD: usize = 8;

/// A batch of objects that have passed their checks.
pub(crate) trait Source {
    fn center(&self, position: usize) -> Vec3A;
    fn prefetch(&self, position: usize);
    fn shape(&self, position: usize) -> Shape;
    fn user_data(&self, position: usize) -> Option<u64>;
}

impl Index {
    /// `give_id` is called for each position, and only once all have been added.
    pub fn add_batch(
        &mut self,
        count: usize,
        source: &dyn Source,
        options: &ObjectOptions,
        payload: Payload,
        give_id: &mut dyn FnMut(usize, Id),
    ) -> Allocation {
        self.reserve_ids(count)?;
        self.batch.try_room(count)?;
        let mut ids = core::mem::take(&mut self.batch);
        ids.extend((0..count).map(|_| Id(self.slots.insert())));
        // Without the memory to sort them, they go in as they come.
        let (order, sorted_depth) = if count >= LARGE {
            self.spatial_order(&ids, source).inspect_err(|_| self.has_run_short = true).unwrap_or_default()
        } else {
            (Vec::new(), 0)
        };
        let turn_of = |turn: usize| order.get(turn).copied().unwrap_or_else(|| Turn::new(0, turn, ids[turn]));

        let (mut filed, mut own_options, taken_before) = (0, *options, self.blocks.taken_lately);
        let mut cell = None::<Cell>;
        let outcome = (0..count).try_for_each(|turn| {
            if let Some(ahead) = order.get(turn + LOOKAHEAD) {
                source.prefetch(ahead.position());
                self.slots.prefetch(ahead.index() as u32);
                self.slots.prefetch_generation(ahead.index() as u32);
            }
            let (later, turn) = (order.get(turn + VOXEL_LANES), turn_of(turn));
            let (id, shape) = (Id(self.slots.id_at(turn.index())), source.shape(turn.position()));
            own_options.user_data = source.user_data(turn.position()).unwrap_or(options.user_data);
            let (key, least_depth) = (self.key_for(id.index(), &shape, options), self.grid.min_depth);
            if let Some(later) = later.filter(|_| !cell.is_some_and(|cell| cell.contains(&key))) {
                // A cell that also held that object would overflow, and splitting it moves half of them again.
                let later = self.grid.key(source.center(later.position()), id, key.tree);
                self.grid.min_depth = least_depth.max((key.shared_depth(&later) + 1).min(sorted_depth));
            }
            let voxel = self.prepare_for(id.index(), &key, &shape, options);
            self.grid.min_depth = least_depth;
            let voxel = voxel?;
            cell = Some(self.cold_voxels[voxel].cell);
            self.file(id, voxel, &shape, &own_options, payload);
            filed += 1;
            Ok(())
        });
        if outcome.is_ok() {
            ids.iter().enumerate().for_each(|(position, &id)| give_id(position, id));
        } else {
            (0..filed).for_each(|turn| self.remove(ids[turn_of(turn).position()]));
            (filed..count).for_each(|turn| self.slots.remove(ids[turn_of(turn).position()].0));
        }
        if count < LARGE {
            ids.clear();
            self.batch = ids;
        } else if !order.is_empty() {
            // Blocks that were taken in order need no compacting.
            self.blocks.taken_lately = taken_before;
        }
        outcome
    }

    /// The batch in the order of its cells, and their depth, which has up to 256 across it. The voxel being
    /// filled is then nearly always the one before. It is a radix sort of two digits.
    fn spatial_order(&self, ids: &[Id], source: &dyn Source) -> Allocation<(Vec<Turn>, u32)> {
        const DIGITS: u32 = 1 << 12;
        let count = ids.len();
        // The extent comes from a sample. An object outside it wraps around, which costs only a little
        // locality.
        let sample = (0..count).step_by(count / 256).map(|position| Aabb::point(source.center(position)));
        let depth = Grid::depth_for(sample.fold(Aabb::EMPTY, Aabb::union).size().max_element() / 128.0);
        let (mut keys, mut starts) = (Vec::new(), Vec::new());
        keys.try_room(count)?;
        keys.extend((0..count).map(|position| self.grid.z_order(source.center(position), depth)));
        starts.try_extend_to(2 * DIGITS as usize, || 0u32)?;
        let (low_starts, high_starts) = starts.split_at_mut(DIGITS as usize);
        for key in &keys {
            low_starts[(key % DIGITS) as usize] += 1;
            high_starts[(key / DIGITS) as usize] += 1;
        }
        let turns = keys.iter().zip(ids).enumerate();
        let by_low = scatter(
            low_starts,
            turns.map(|(position, (key, &id))| (key % DIGITS, Turn::new(key / DIGITS, position, id))),
        )?;
        drop(keys);
        Ok((scatter(high_starts, by_low.iter().map(|&turn| (turn.digit(), turn)))?, depth))
    }
}

/// A digit to sort by, a position in the batch, and the dense index of the id given to it.
#[derive(Clone, Copy)]
struct Turn(u64);

impl Turn {
    fn new(digit: u32, position: usize, id: Id) -> Self {
        Self((u64::from(digit) << INDEX_BITS | position as u64) << INDEX_BITS | id.index() as u64)
    }

    fn digit(self) -> u32 {
        (self.0 >> (2 * INDEX_BITS)) as u32
    }

    fn position(self) -> usize {
        ((self.0 >> INDEX_BITS) as u32 & ID_INDEX_MASK) as usize
    }

    fn index(self) -> usize {
        (self.0 as u32 & ID_INDEX_MASK) as usize
    }
}

/// One pass of a counting sort, given how many turns have each digit.
fn scatter(counts: &mut [u32], turns: impl ExactSizeIterator<Item = (u32, Turn)>) -> Allocation<Vec<Turn>> {
    let mut sorted = Vec::new();
    sorted.try_extend_to(turns.len(), || Turn(0))?;
    counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for (digit, turn) in turns {
        sorted[counts[digit as usize] as usize] = turn;
        counts[digit as usize] += 1;
    }
    Ok(sorted)
}
