//! Turns objects into updates: restarts each one's wait and `dt`, and keeps what that overwrote.

use core::mem::{MaybeUninit, offset_of};

use super::select::Entry;
use super::state::Wait;
use crate::api::{Id, UPDATE_ENTERED, UPDATE_OVERDUE, Update};
use crate::base::math;
use crate::base::simd::*;
use crate::base::time::GameTime;
use crate::index::{BlocksMut, Index, LaneMut, Payload};
use crate::visibility::Ruler;

/// How many objects go through each loop together.
const AT_ONCE: usize = 32;
/// How many entries ahead their records are prefetched.
const LOOKAHEAD: usize = 40;
/// How many have their pages found before any is stored to. See "Vector code" in docs/architecture.md.
const GROUP: usize = 2;

/// The bits of their x, y, z, radius, wait and id.
#[repr(align(32))]
struct Columns([[u32; AT_ONCE]; 6]);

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
        let (wait, updated_at, user_data) = (object.wait(), object.updated_at(), object.record().user_data);
        object.set_wait(Wait::starting(self.time));
        object.set_updated_at(self.time.seconds);
        let is_overdue = wait.has_entered() | (wait.ticks(self.time) >= self.overdue_wait);
        let flags =
            (UPDATE_ENTERED * u32::from(wait.has_entered())) | (UPDATE_OVERDUE * u32::from(is_overdue));
        let update = Update { user_data, dt: self.dt_since(updated_at), id, flags, ..Update::default() };
        (update, Undo { position: position as u32, wait, updated_at })
    }

    /// Writes an update and an undo record for as many entries as there are `updates`. The first is at `position`.
    /// They must be visible and in their places.
    pub fn emit_many(
        &self,
        (index, ruler): (&mut Index, &Ruler),
        (entries, position): (&[Entry], usize),
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let done = vectorized!(index.vectors, simd => {
            let whole = if takes_shortcuts(simd) { updates.len() / 8 * 8 } else { 0 };
            if whole > 0 {
                self.emit_octets(simd, (index.blocks.as_mut(), *ruler), (entries, position), &mut updates[..whole], undos);
            }
            whole
        });
        for (i, room) in updates.iter_mut().enumerate().skip(done) {
            let mut object = index.blocks.lane_mut(entries[i].place);
            let (update, undo) = self.emit(&mut object, entries[i].id(), position + i);
            let (distance, screen_size) = ruler.measure(object.center(), object.radius());
            room.write(Update { distance, screen_size, ..update });
            undos[i].write(undo);
        }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn emit_octets<S: Simd>(
        self,
        simd: S,
        (mut blocks, ruler): (BlocksMut, Ruler),
        (entries, position): (&[Entry], usize),
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let (mut columns, whole) = (Columns([[0; AT_ONCE]; 6]), updates.len());
        for start in (0..whole).step_by(AT_ONCE) {
            let len = AT_ONCE.min(whole - start);
            let (updates, undos) = (&mut updates[start..][..len], &mut undos[start..][..len]);
            let later = &entries[(start + LOOKAHEAD).min(entries.len() - len)..][..len];
            self.restart(
                &mut blocks,
                (&entries[start..][..len], later, position + start),
                &mut columns,
                updates,
                undos,
            );
            self.write_rows(simd, &ruler, &columns, updates.as_chunks_mut().0);
        }
    }

    /// Writes the ids, flags, distances and screen sizes.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn write_rows<S: Simd>(
        &self,
        simd: S,
        ruler: &Ruler,
        Columns([x, y, z, radius, waits, ids]): &Columns,
        updates: &mut [[MaybeUninit<Update>; 8]],
    ) {
        for (octet, updates) in (0..AT_ONCE / 8).zip(updates) {
            let [distance, size] = ruler.measure_eight(&Spheres {
                x: words(simd, x, octet).bitcast(),
                y: words(simd, y, octet).bitcast(),
                z: words(simd, z, octet).bitcast(),
                radius: words(simd, radius, octet).bitcast(),
            });
            let (ids, flags) = (words(simd, ids, octet), self.flags(words(simd, waits, octet)));
            let rows = rows_of(simd, [ids, flags, distance.to_bits(), size.to_bits()]);
            for (update, row) in updates.iter_mut().zip(rows) {
                const { assert!(offset_of!(Update, screen_size) == offset_of!(Update, id) + 12) };
                // SAFETY: those four fields follow each other, and take any bits.
                unsafe { update.as_mut_ptr().byte_add(offset_of!(Update, id)).cast::<[u32; 4]>().write(row) };
            }
        }
    }

    /// Fills the columns, and writes the undo records and the updates' other fields. It is one loop, so that this work
    /// is done while memory is waited for. `later` are as many entries, whose turn is to come.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn restart(
        &self,
        blocks: &mut BlocksMut,
        (entries, later, position): (&[Entry], &[Entry], usize),
        Columns([x, y, z, radius, waits, ids]): &mut Columns,
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let fresh = Payload { hot: Wait::starting(self.time).0, cold: self.time.seconds.to_bits() };
        let outs = updates.as_chunks_mut::<GROUP>().0.iter_mut().zip(undos.as_chunks_mut::<GROUP>().0);
        let groups = entries.as_chunks::<GROUP>().0.iter().zip(later.as_chunks::<GROUP>().0).zip(outs);
        for (group, ((entries, later), (updates, undos))) in (0..AT_ONCE / GROUP).zip(groups) {
            for object in later.each_ref().map(|entry| blocks.as_ref().lane(entry.place)) {
                prefetch(object.record());
            }
            blocks.replace_payloads(
                entries.each_ref().map(|entry| entry.place),
                fresh,
                #[inline(always)]
                |own, object| {
                    let (i, wait, updated_at) = (GROUP * group + own, object.wait(), object.updated_at());
                    [x[i], y[i], z[i], radius[i]] = object.sphere().map(f32::to_bits);
                    (waits[i], ids[i]) = (wait.0, entries[own].visible_id());
                    undos[own].write(Undo { position: (position + i) as u32, wait, updated_at });
                    let update = updates[own].as_mut_ptr();
                    // SAFETY: these are fields of the update, and none is read or dropped.
                    unsafe {
                        ((*update).user_data, (*update).dt) =
                            (object.record().user_data, self.dt_since(updated_at));
                        ((*update).band, (*update).reserved) = (0, 0);
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn dt_since(&self, updated_at: f64) -> f64 {
        math::min(self.time.seconds - updated_at.abs(), self.max_dt)
    }

    #[inline(always)]
    fn flags<S: Simd>(&self, waits: u32x8<S>) -> u32x8<S> {
        let (none, ticks) = (u32x8::splat(waits.simd, 0), self.time.ticks_since_each(waits));
        let is_overdue = ticks.simd_gt(self.overdue_wait.min(i32::MAX as u32) as i32 - 1);
        let has_entered = (waits & Wait::ENTERED).simd_eq(Wait::ENTERED);
        has_entered
            .select(none | (UPDATE_ENTERED | UPDATE_OVERDUE), is_overdue.select(none | UPDATE_OVERDUE, none))
    }
}
