//! Shares the resolving of every view's buckets among workers, under one budget.

use alloc::vec::Vec;

use super::bucket::Task;
use super::culler::{Culler, Surroundings};
use super::leaf::Scene;
use super::sweep::Sweep;
use super::traversal::Visit;
use crate::base::jobs::Jobs;
use crate::base::memory::HeapSize;
use crate::index::{Index, VOXEL_LANES};

/// The clock is read once this many voxels have been searched: a few microseconds.
const VOXELS_A_READING: usize = 64;
/// With a budget of at least this many seconds, voxels that are near no occluder or zone count for less, so that several
/// buckets can share a sweep.
const AMPLE_BUDGET: f32 = 4e-4;
const QUICK_VOXELS_FOR_ONE: usize = 4;
/// Workers must all be woken again after each reading, so between readings they search what is likely to take
/// this share of the time that is left.
const SHARE_OF_TIME_LEFT: f32 = 0.7;

#[derive(Default)]
pub(crate) struct Search {
    /// Each view's visits are side by side.
    pub visits: Vec<Visit>,
    /// The view and bucket at which the budget last ended, and the next search starts.
    resume_at: Option<(usize, u32)>,
    /// What workers have taken to search a voxel, in seconds, waking and all. 0 until they have.
    seconds_a_voxel: f32,
}

impl Search {
    /// Resolves every visit: exactly while the deadline allows, and by the fallback after it.
    pub fn resolve(
        &mut self,
        views: &[impl AsRef<Culler> + Sync],
        index: &Index,
        &Surroundings { zones, stages, deadline, uses_proofs, .. }: &Surroundings,
        jobs: &Jobs,
    ) {
        let resolve = |visits: &mut [Visit]| {
            let view = views[visits[0].view].as_ref();
            let depth_buffer = view.drawn_buffer();
            let scene = &Scene {
                index,
                tests: &view.tests,
                stages,
                zones,
                view_zones: &view.zones,
                seen: index.bit_columns.lanes(view.seen),
                uses_proofs,
                depth_buffer,
            };
            resolve_together(scene, visits);
        };
        let voxels = |visit: &Visit| index.nodes[visit.bucket.node as usize].len();
        let workers = jobs.workers_for(|| self.visits.iter().map(voxels).sum::<usize>() * VOXEL_LANES / 4);
        let is_paced = deadline.is_limited() && workers > 1;
        let mut left = if is_paced { deadline.left() } else { 0.0 };
        let wave_for = |left: f32, seconds_a_voxel: f32| match (deadline.is_limited(), workers) {
            (false, _) => usize::MAX,
            (true, 1) => VOXELS_A_READING,
            (true, _) if seconds_a_voxel == 0.0 => 4 * VOXELS_A_READING * workers,
            (true, _) => {
                ((SHARE_OF_TIME_LEFT * left / seconds_a_voxel) as usize).max(VOXELS_A_READING * workers)
            }
        };
        let mut wave = wave_for(left, self.seconds_a_voxel);
        let has_tests =
            |visit: &Visit| visit.bucket.open != 0 || views[visit.view].as_ref().drawn_buffer().is_some();
        let is_quick = |visit: &Visit| {
            workers == 1
                && deadline.budget() >= AMPLE_BUDGET
                && visit.bucket.is_plain()
                && views[visit.view].as_ref().drawn_buffer().is_none()
        };
        let place = |visit: &Visit| (visit.view, visit.bucket.node);
        let start =
            self.resume_at.take().and_then(|at| self.visits.iter().position(|visit| place(visit) == at));
        let (earlier, later) = self.visits.split_at_mut(start.unwrap_or(0));
        let mut searched = 0;
        for mut rest in [later, earlier] {
            while !rest.is_empty() {
                let mut has_ended = self.resume_at.is_some();
                if searched >= wave && !has_ended {
                    let before = core::mem::replace(&mut left, deadline.left());
                    if is_paced {
                        // Never 0, since a coarse clock can show no time for a wave.
                        self.seconds_a_voxel =
                            ((before - left) / searched as f32).max(self.seconds_a_voxel / 2.0).max(1e-9);
                    }
                    (has_ended, wave) = (left <= 0.0, wave_for(left, self.seconds_a_voxel));
                    searched = 0;
                }
                let mut count = 0;
                while count < rest.len() && (has_ended || searched < wave) {
                    let visit = &mut rest[count];
                    match visit.bucket.task {
                        Task::Search if has_ended && has_tests(visit) => {
                            visit.bucket.task = Task::Fallback;
                            self.resume_at.get_or_insert(place(visit));
                        }
                        Task::Search if is_quick(visit) => {
                            searched += voxels(visit).div_ceil(QUICK_VOXELS_FOR_ONE)
                        }
                        Task::Search => searched += voxels(visit),
                        _ => {}
                    }
                    count += 1;
                }
                let now;
                (now, rest) = rest.split_at_mut(count);
                if workers > 1 {
                    jobs.for_each(workers, now, |visit| resolve(core::slice::from_mut(visit)));
                } else {
                    now.chunk_by_mut(|a, b| a.view == b.view).for_each(resolve);
                }
            }
        }
    }

    /// Gives the buckets back to their views.
    pub fn end(&mut self, views: &mut [impl AsMut<Culler>]) {
        for Visit { view, bucket, .. } in self.visits.drain(..) {
            views[view].as_mut().give_back(bucket);
        }
    }
}

/// The visits must all be the scene's view's.
#[inline(never)]
fn resolve_together(scene: &Scene, visits: &mut [Visit]) {
    // With a depth buffer each goes alone, so that its objects are still in the cache when that tests them.
    for visits in visits.chunks_mut(if scene.depth_buffer.is_some() { 1 } else { usize::MAX }) {
        {
            let sweep = &mut Sweep::new(scene);
            visits.iter_mut().for_each(|visit| visit.bucket.resolve(scene, sweep));
            sweep.finish();
        }
        visits[0].bucket.hide_behind_depth_buffer(scene);
    }
}

impl HeapSize for Search {
    fn heap_size(&self) -> usize {
        self.visits.heap_size()
    }
}
