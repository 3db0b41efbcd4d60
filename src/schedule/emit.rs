//! Turns objects into updates: restarts each one's wait and `dt`, and keeps what that overwrote.

use core::mem::MaybeUninit;

use super::select::Entry;
use super::state::{Schedule, Wait};
use super::viewer::Viewer;
use crate::api::{Id, UPDATE_ENTERED, UPDATE_OVERDUE, Update};
use crate::base::math;
use crate::base::time::GameTime;
use crate::index::{Block, Blocks};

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
    #[inline(always)]
    pub fn emit(&self, block: &mut Block, lane: usize, id: Id, position: usize) -> (Update, Undo) {
        let (user_data, wait, updated_at) = self.restart(block, lane);
        let (dt, flags) = (self.dt(updated_at), self.flags(wait));
        let update = Update { user_data, dt, id, flags, ..Update::default() };
        (update, Undo { position: position as u32, wait, updated_at })
    }

    /// Writes an update and an undo record for each entry, the first of which is at `position`. They must
    /// be in their places. The arithmetic has loops of its own, which compile to vector code.
    #[inline(always)]
    pub fn emit_many(
        self,
        blocks: &mut Blocks,
        viewer: Viewer,
        (entries, position): (&[Entry], usize),
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let mut blocks = blocks.as_mut();
        let [mut x, mut y, mut z, mut radius] = [[0.0; AT_ONCE]; 4];
        let (mut waits, mut times) = ([Wait(0); AT_ONCE], [0.0; AT_ONCE]);
        let mut user_data = [0; AT_ONCE];
        for start in (0..entries.len()).step_by(AT_ONCE) {
            let len = (entries.len() - start).min(AT_ONCE);
            let (entries, updates, undos) =
                (&entries[start..][..len], &mut updates[start..][..len], &mut undos[start..][..len]);
            for i in 0..len {
                let (block, lane) = (blocks.at(entries[i].place.block()), entries[i].place.lane());
                ([x[i], y[i], z[i]], radius[i]) = (block.center(lane), block.radius(lane));
                (user_data[i], waits[i], times[i]) = self.restart(block, lane);
            }

            let (mut flags, mut measures) = ([0; AT_ONCE], [(0.0, 0.0); AT_ONCE]);
            for i in 0..AT_ONCE {
                flags[i] = self.flags(waits[i]);
                measures[i] = viewer.measure_plainly([x[i], y[i], z[i]], radius[i]);
            }
            if !viewer.is_plain {
                for i in 0..AT_ONCE {
                    measures[i] = viewer.measure([x[i], y[i], z[i]], radius[i]);
                }
            }

            for i in 0..len {
                let (id, user_data, (distance, screen_size)) = (entries[i].id(), user_data[i], measures[i]);
                let (flags, dt, position) = (flags[i], self.dt(times[i]), (position + start + i) as u32);
                updates[i].write(Update {
                    user_data,
                    dt,
                    id,
                    flags,
                    distance,
                    screen_size,
                    band: 0,
                    reserved: 0,
                });
                undos[i].write(Undo { position, wait: waits[i], updated_at: times[i] });
            }
        }
    }

    /// Returns the object's user data, and its wait and time as they were.
    #[inline(always)]
    fn restart(&self, block: &mut Block, lane: usize) -> (u64, Wait, f64) {
        let (wait, updated_at) = (block.wait(lane), block.updated_at(lane));
        block.set_wait(lane, Wait::starting(self.time));
        block.set_updated_at(lane, self.time.seconds);
        (block.record(lane).user_data, wait, updated_at)
    }

    #[inline(always)]
    fn flags(&self, wait: Wait) -> u32 {
        let is_overdue = wait.has_entered() | (wait.ticks(self.time) >= self.overdue_wait);
        (UPDATE_ENTERED * u32::from(wait.has_entered())) | (UPDATE_OVERDUE * u32::from(is_overdue))
    }

    #[inline(always)]
    fn dt(&self, updated_at: f64) -> f64 {
        math::min(self.time.seconds - updated_at.abs(), self.max_dt)
    }
}
