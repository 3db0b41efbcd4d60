//! Turns objects into updates: restarts each one's wait and `dt`, and keeps what that overwrote.

use core::mem::MaybeUninit;

use super::row::{Row, RowMaker};
use super::select::Entry;
use super::state::Wait;
use crate::api::{Id, Update};
use crate::base::math;
use crate::base::simd::*;
use crate::index::{BlocksMut, Index, LaneMut, Payload};
use crate::visibility::Ruler;

/// How many objects go through each loop together.
const AT_ONCE: usize = 32;
/// How many entries ahead their records are prefetched.
const LOOKAHEAD: usize = 40;
/// In a world of fewer objects, they are likely to be in the second-level cache.
const WORTH_PREFETCHING: usize = 16_384;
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
    pub row_maker: RowMaker,
    pub max_dt: f64,
}

impl Emitter {
    /// The update lacks what depends on a view.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn emit(&self, object: &mut LaneMut, id: Id, position: usize) -> (Update, Undo) {
        let (wait, updated_at, user_data) = (object.wait(), object.updated_at(), object.record().user_data);
        object.set_wait(Wait::starting(self.row_maker.time));
        object.set_updated_at(self.row_maker.time.seconds);
        let flags = self.row_maker.flags(wait);
        let update = Update { user_data, dt: self.dt_since(updated_at), id, flags, ..Update::default() };
        (update, Undo { position: position as u32, wait, updated_at })
    }

    /// Writes an update and an undo record for as many entries as there are `updates`. The first is at `position`.
    /// They must be visible and in their places. Without the `rows` that scoring made, it measures them.
    pub fn emit_many(
        &self,
        (index, ruler): (&mut Index, &Ruler),
        (entries, position, rows): (&[Entry], usize, Option<&[Row]>),
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let done = vectorized!(index.vectors, simd => {
            if let Some(rows) = rows.filter(|_| has_permute(simd)) {
                let later = entries.get(LOOKAHEAD..).filter(|_| index.len() >= WORTH_PREFETCHING);
                let blocks = index.blocks.as_mut();
                // Two copies, since even the test for an entry to prefetch slows a small world.
                match later {
                    Some(later) => self.emit_rows(blocks, (entries, later, position), rows, updates, undos),
                    None => self.emit_rows(blocks, (entries, &[], position), rows, updates, undos),
                }
                return updates.len();
            }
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

    /// `later` are the entries whose records to ask for meanwhile.
    #[inline(always)]
    fn emit_rows(
        self,
        mut blocks: BlocksMut,
        (entries, later, position): (&[Entry], &[Entry], usize),
        rows: &[Row],
        updates: &mut [MaybeUninit<Update>],
        undos: &mut [MaybeUninit<Undo>],
    ) {
        let mut later = later.iter();
        for (((entry, update), undo), position) in
            entries.iter().zip(updates).zip(undos).zip(position as u32..)
        {
            later.next().inspect(|later| prefetch(blocks.as_ref().lane(later.place).record()));
            let mut object = blocks.lane(entry.place);
            let (wait, updated_at, user_data) =
                (object.wait(), object.updated_at(), object.record().user_data);
            rows[entry.row as usize].write_to(update);
            object.set_wait(Wait::starting(self.row_maker.time));
            object.set_updated_at(self.row_maker.time.seconds);
            undo.write(Undo { position, wait, updated_at });
            self.write_around_row(update, user_data, updated_at);
        }
    }

    /// Writes the fields that its `Row` lacks.
    #[inline(always)]
    fn write_around_row(&self, update: &mut MaybeUninit<Update>, user_data: u64, updated_at: f64) {
        let update = update.as_mut_ptr();
        // SAFETY: these are fields of the update, and none is read or dropped.
        unsafe {
            ((*update).user_data, (*update).dt) = (user_data, self.dt_since(updated_at));
            ((*update).band, (*update).reserved) = (0, 0);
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
            let measures = ruler.measure_eight(&Spheres::from_bits(simd, [x, y, z, radius], octet));
            let rows = self.row_maker.make(words(simd, ids, octet), words(simd, waits, octet), measures);
            updates.iter_mut().zip(rows).for_each(|(update, row)| row.write_to(update));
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
        let fresh = Payload {
            hot: Wait::starting(self.row_maker.time).0,
            cold: self.row_maker.time.seconds.to_bits(),
        };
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
                    self.write_around_row(&mut updates[own], object.record().user_data, updated_at);
                },
            );
        }
    }

    #[inline(always)]
    fn dt_since(&self, updated_at: f64) -> f64 {
        math::min(self.row_maker.time.seconds - updated_at.abs(), self.max_dt)
    }
}
