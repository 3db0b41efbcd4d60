//! Turns objects into updates: restarts each one's wait and `dt`, and keeps what that overwrote.

use core::mem::MaybeUninit;
use core::ops::Deref;

use super::select::Entry;
use super::state::Wait;
use super::viewer::Viewer;
use crate::api::{Id, UPDATE_ENTERED, UPDATE_OVERDUE, Update};
use crate::base::math;
use crate::base::simd::prefetch;
use crate::base::time::GameTime;
use crate::index::{Blocks, LaneIn, LaneMut, Page, Payload};

/// How many objects go through each loop of `emit_many` together.
const AT_ONCE: usize = 32;

/// What an update overwrote.
pub(super) struct Undo {
    /// Its place among the entries.
    pub position: u32,
    pub wait: Wait,
    pub updated_at: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Emitter {
    pub time: GameTime,
    pub max_dt: f64,
    pub overdue_wait: u32,
}

impl Emitter {
    /// The update lacks what depends on a view.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn emit(&self, object: &mut LaneMut, id: Id, position: usize) -> (Update, Undo) {
        let emitted = self.read(object, id, position);
        object.set_wait(Wait::starting(self.time));
        object.set_updated_at(self.time.seconds);
        emitted
    }

    #[inline(always)]
    fn read(&self, object: &LaneIn<impl Deref<Target = Page>>, id: Id, position: usize) -> (Update, Undo) {
        let (wait, updated_at, user_data) = (object.wait(), object.updated_at(), object.record().user_data);
        let dt = math::min(self.time.seconds - updated_at.abs(), self.max_dt);
        let update = Update { user_data, dt, id, flags: self.flags(wait), ..Update::default() };
        (update, Undo { position: position as u32, wait, updated_at })
    }

    /// Writes an update and an undo record for each entry, the first of which is at `position`. They must
    /// be in their places. The arithmetic has a loop of its own, which compiles to vector code.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn emit_many(
        self,
        blocks: &mut Blocks,
        viewer: Viewer,
        (entries, position): (&[Entry], usize),
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let fresh = Payload { hot: Wait::starting(self.time).0, cold: self.time.seconds.to_bits() };
        let (mut spheres, mut waits) = ([[0.0; AT_ONCE]; 4], [Wait(0); AT_ONCE]);
        for start in (0..entries.len()).step_by(AT_ONCE) {
            let len = (entries.len() - start).min(AT_ONCE);
            let (entries, updates, undos) =
                (&entries[start..][..len], &mut updates[start..][..len], &mut undos[start..][..len]);
            // A short loop meets the cache misses, so that many overlap.
            let pool = blocks.as_ref();
            for i in 0..len {
                let object = pool.lane(entries[i].place);
                [spheres[0][i], spheres[1][i], spheres[2][i]] = object.center();
                (spheres[3][i], waits[i]) = (object.radius(), object.wait());
                prefetch(object.record());
            }

            let sphere = |i: usize| ([spheres[0][i], spheres[1][i], spheres[2][i]], spheres[3][i]);
            let (mut flags, mut measures) = ([0; AT_ONCE], [(0.0, 0.0); AT_ONCE]);
            for i in 0..AT_ONCE {
                (flags[i], measures[i]) =
                    (self.flags(waits[i]), viewer.ruler.measure_plainly(sphere(i).0, sphere(i).1));
            }
            if !viewer.ruler.is_plain {
                for (i, measure) in measures.iter_mut().enumerate() {
                    *measure = viewer.ruler.measure(sphere(i).0, sphere(i).1);
                }
            }

            for i in 0..len {
                let (update, undo) =
                    self.read(&pool.lane(entries[i].place), entries[i].id(), position + start + i);
                let (distance, screen_size) = measures[i];
                updates[i].write(Update { flags: flags[i], distance, screen_size, ..update });
                undos[i].write(Undo { wait: waits[i], ..undo });
            }
            let (groups, rest) = entries.as_chunks::<4>();
            groups.iter().for_each(|group| blocks.set_payloads(group.map(|entry| entry.place), fresh));
            rest.iter().for_each(|entry| blocks.set_payloads([entry.place], fresh));
        }
    }

    #[inline(always)]
    fn flags(&self, wait: Wait) -> u32 {
        let is_overdue = wait.has_entered() | (wait.ticks(self.time) >= self.overdue_wait);
        (UPDATE_ENTERED * u32::from(wait.has_entered())) | (UPDATE_OVERDUE * u32::from(is_overdue))
    }
}
