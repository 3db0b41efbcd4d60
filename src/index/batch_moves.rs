//! Moves many objects at once: by a plan if the host repeats the batch, or else one by one.

use alloc::vec::Vec;

use super::gather::Gather;
use super::plan::Plans;
use super::store::Index;
use crate::api::Id;
use crate::api::check::is_coordinate;
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::base::simd::*;
use crate::base::strided::Strided;

/// A plan takes on this share of its batch in one call, so that making it costs no long frame.
const CALLS_TO_PLAN: usize = 4;
/// How many moves ahead a slot is prefetched. Its lane is prefetched half as far ahead.
const LOOKAHEAD: usize = 16;

impl Index {
    /// Moves nothing, and returns false, unless every id is live and every centre valid. If they are, it
    /// calls `before` first, and moves nothing if that fails.
    pub fn move_many(
        &mut self,
        ids: Strided<Id>,
        centers: Strided<[f32; 3]>,
        before: impl FnOnce(&Self) -> Allocation,
    ) -> Allocation<bool> {
        // Without the memory for its plan, a batch goes one by one.
        let plan =
            self.plans.find(ids).filter(|&plan| self.attempt(|index| index.reserve_plan(plan, ids.len())));
        let mut misses = core::mem::take(&mut self.plans.misses);
        let is_valid = vectorized!(self.vectors, simd => {
            let are_live = match plan {
                // What a plan holds is live, since removal takes it out.
                Some(plan) => {
                    list_misses(simd, ids, &self.plans.plans[plan].ids, &mut misses);
                    misses.iter().all(|&position| self.slots.is_live(ids.get(position as usize).0))
                }
                None => self.slots.are_live(Id::strided_words(ids)),
            };
            are_live && are_coordinates(centers)
        });
        let outcome = if is_valid { before(self) } else { Ok(()) };
        if is_valid && outcome.is_ok() {
            self.moves.this_step += ids.len();
            match plan {
                Some(plan) => self.move_by_plan(plan, ids, centers, &mut misses),
                None => self.move_each(ids, centers, ids.len(), |turn| turn),
            }
            self.plans.remember(ids, self.steps);
        }
        self.plans.misses = misses;
        outcome.map(|()| is_valid)
    }

    fn reserve_plan(&mut self, plan: usize, len: usize) -> Allocation {
        self.open_column(Plans::column(plan))?;
        self.blocks.reserve_plan_offsets()?;
        self.plans.misses.try_room(len)?;
        self.plans.escapes.try_room(len)?;
        self.plans.plans[plan].ids.try_extend_to(len, Id::default)
    }

    /// Does `count` moves of a batch, in order.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn move_each(
        &mut self,
        ids: Strided<Id>,
        centers: Strided<[f32; 3]>,
        count: usize,
        position_of: impl Fn(usize) -> usize,
    ) {
        for turn in 0..count {
            if turn + LOOKAHEAD < count {
                self.slots.prefetch(ids.get(position_of(turn + LOOKAHEAD)).0);
                let at = self.location(ids.get(position_of(turn + LOOKAHEAD / 2)));
                self.lane(at).octet().prefetch();
            }
            let (id, center) = (ids.get(position_of(turn)), centers.get(position_of(turn)));
            let at = self.location(id);
            if self.lane(at).center() != center {
                self.place(id, at, center, 0.0);
            }
        }
    }

    fn move_by_plan(
        &mut self,
        plan: usize,
        ids: Strided<Id>,
        centers: Strided<[f32; 3]>,
        misses: &mut Vec<u32>,
    ) {
        self.follow_batch(plan, ids, misses);
        let escapes = core::mem::take(&mut self.plans.escapes);
        let Gather { escapes, minorities, .. } = Gather::new(escapes, ids.len()).run(self, plan, centers);
        for position in escapes.iter().map(|&position| position as usize) {
            self.place(ids.get(position), self.location(ids.get(position)), centers.get(position), 0.0);
        }
        self.plans.escapes = escapes;
        // The misses come last, since one of them may repeat an id that the plan has moved.
        self.move_each(ids, centers, misses.len(), |turn| misses[turn] as usize);

        for voxel in minorities.into_iter().map(|voxel| voxel as usize) {
            let (lanes, tree) = (self.bit_columns.lanes(Plans::column(plan))[voxel], self.voxels[voxel].tree);
            if !tree.is_mobile() {
                self.attempt(|index| index.refile(voxel, tree.with_mobile(true), lanes));
                if self.voxels[voxel].len() > 0 && self.planned_lanes(voxel) == 0 {
                    // Those that are left are likely to be still, and their bucket can be cached again at once.
                    self.loose_bounds[voxel].set_open(false);
                    self.set_moving(voxel, false);
                    self.shrink(voxel);
                }
                self.evict_oversized();
            }
        }
    }

    /// Brings a plan up to date with its batch, and leaves in `misses` the moves that it will still not do.
    fn follow_batch(&mut self, plan: usize, ids: Strided<Id>, misses: &mut Vec<u32>) {
        // The last position is never in the plan, so that a centre can be read as four floats.
        let last = ids.len() - 1;
        (last..self.plans.plans[plan].ids.len()).for_each(|position| self.vacate(plan, position));
        self.plans.plans[plan].ids.truncate(ids.len());
        misses.iter().for_each(|&position| self.vacate(plan, position as usize));
        let mut room = ids.len() / CALLS_TO_PLAN;
        misses.retain(|&position| {
            let (position, id) = (position as usize, ids.get(position as usize));
            let at = self.location(id);
            match self.binding(at) {
                // The id comes twice, and its last centre counts.
                Some((other_plan, other)) if other_plan == plan => other < position,
                _ if room == 0 || position == last => true,
                _ => {
                    self.unbind(at);
                    self.bind(plan, position, id, at);
                    room -= 1;
                    false
                }
            }
        });
    }
}

/// Lists the positions at which a batch differs from its plan, and always the last. `misses` must have room.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn list_misses<S: Simd>(simd: S, ids: Strided<Id>, planned: &[Id], misses: &mut Vec<u32>) {
    misses.clear();
    let (last, mut done) = (ids.len() - 1, 0);
    if let Some(packed) = ids.as_slice() {
        for (given, planned) in packed[..last].as_chunks::<32>().0.iter().zip(planned.as_chunks::<32>().0) {
            // A vacancy is 0, which a host could pass too.
            let mut is_alike = mask32x8::splat(simd, true);
            for (given, planned) in given.as_chunks::<8>().0.iter().zip(planned.as_chunks::<8>().0) {
                let planned = u32x8::load_array(simd, planned.map(|id| id.0));
                is_alike &=
                    u32x8::load_array(simd, given.map(|id| id.0)).simd_eq(planned) & !planned.simd_eq(0);
            }
            if !is_alike.all_true() {
                let differs = |(given, planned): (&Id, &Id)| given != planned || *planned == Id::default();
                let differing =
                    given.iter().zip(planned).rev().fold(0, |all, pair| all << 1 | u32::from(differs(pair)));
                bits::ones(differing).for_each(|lane| misses.push((done + lane) as u32));
            }
            done += 32;
        }
    }
    let differs =
        |&position: &usize| ids.get(position) != planned[position] || planned[position] == Id::default();
    misses.extend((done..last).filter(differs).chain([last]).map(|position| position as u32));
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn are_coordinates(centers: Strided<[f32; 3]>) -> bool {
    // The bits of sizes order as the sizes do, with NaN above all.
    let largest = |most: u32, value: &f32| most.max(value.abs().to_bits());
    let most = match centers.as_slice() {
        Some(packed) => packed.as_flattened().iter().fold(0, largest),
        None => centers.iter().fold(0, |most, center| center.iter().fold(most, largest)),
    };
    is_coordinate(f32::from_bits(most))
}
