//! Adds many objects at once: all or none, and neighbours together.

use alloc::vec::Vec;

use glam::Vec3A;

use super::{GameTime, Index};
use crate::config::ObjectOptions;
use crate::geometry::{Aabb, Shape};
use crate::id::Id;
use crate::memory::{Allocation, TryGrow};

/// A smaller batch is added as it comes, and its list of ids is kept for the next.
const LARGE: usize = 16_384;
/// A large one is sorted into this many bins along each axis, so that the voxels being filled stay cached.
const BINS: u32 = 32;
/// Sorted objects lie scattered in the host's arrays, so this many are fetched at a time.
const FETCHED: usize = 16;

/// The checked shape and the user data at a position of the batch.
pub(crate) type Source<'a> = &'a dyn Fn(usize) -> (Shape, u64);

impl Index {
    /// `give_id` is called for each position, and only once all have been added.
    pub fn add_batch(
        &mut self,
        count: usize,
        source: Source,
        options: &ObjectOptions,
        time: GameTime,
        give_id: &mut dyn FnMut(usize, Id),
    ) -> Allocation {
        let order = if count >= LARGE { spatial_order(count, source)? } else { Vec::new() };
        let position = |turn: usize| order.get(turn).map_or(turn, |&position| position as usize);
        self.slots.reserve(count)?;
        self.batch.try_room(count)?;
        let mut ids = core::mem::take(&mut self.batch);
        ids.extend((0..count).map(|_| Id(self.slots.insert())));

        let mut filed = 0;
        let outcome = (0..count).step_by(FETCHED).try_for_each(|first| {
            let fetch = |turn: usize| (ids[position(turn)], source(position(turn)));
            let fetched: [_; FETCHED] = core::array::from_fn(|i| fetch((first + i).min(count - 1)));
            fetched.iter().for_each(|(id, _)| self.slots.prefetch(id.0));
            for (id, (shape, user_data)) in fetched.into_iter().take(count - first) {
                let voxel = self.prepare_for(id.index(), &shape, options)?;
                self.file(id, voxel, &shape, &ObjectOptions { user_data, ..*options }, time);
                filed += 1;
            }
            Ok(())
        });
        if outcome.is_ok() {
            ids.iter().enumerate().for_each(|(position, &id)| give_id(position, id));
        } else {
            (0..filed).for_each(|turn| self.remove(ids[position(turn)]));
            (filed..count).for_each(|turn| self.slots.remove(ids[position(turn)].0));
        }
        if count < LARGE {
            ids.clear();
            self.batch = ids;
        }
        outcome
    }
}

/// The batch's positions, by a counting sort of their centres along a Z-order curve.
fn spatial_order(count: usize, source: Source) -> Allocation<Vec<u32>> {
    let center = |position: usize| Vec3A::from(source(position).0.center());
    // From a sample, since the bins at the edges take whatever lies outside.
    let bounds = (0..count).step_by(count / 256).map(center).map(Aabb::point).fold(Aabb::EMPTY, Aabb::union);
    let scale = BINS as f32 / bounds.size().max_element();
    let spread = |at: f32| {
        let bin = (at as u32).min(BINS - 1);
        (0..BINS.ilog2()).fold(0, |spread, bit| spread | (bin >> bit & 1) << (3 * bit)) as u16
    };
    let (mut bins, mut starts, mut order) = (Vec::new(), Vec::new(), Vec::new());
    bins.try_room(count)?;
    starts.try_extend_to(BINS.pow(3) as usize, || 0u32)?;
    order.try_extend_to(count, || 0)?;
    for at in (0..count).map(|position| (center(position) - bounds.low) * scale) {
        let bin = spread(at.x) << 2 | spread(at.y) << 1 | spread(at.z);
        starts[usize::from(bin)] += 1;
        bins.push(bin);
    }
    starts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for (position, bin) in (0..).zip(bins) {
        order[starts[usize::from(bin)] as usize] = position;
        starts[usize::from(bin)] += 1;
    }
    Ok(order)
}
