//! Hands a queue's entries to the host, and takes them back.

use core::mem::MaybeUninit;

use super::emit::Emitter;
use super::queue::{Frame, Queue};
use super::select::Entry;
use super::state::Waits;
use super::viewer::Viewer;
use crate::api::{Error, Id, LAYER_STRICT, Result, UPDATE_HIDDEN, Update};
use crate::base::memory::Allocation;
use crate::base::simd::{prefetch, vectorized};
use crate::index::{Block, Index, Location};

/// Overdue objects may take a layer this far past its budget.
const OVERRUN: f64 = 1.15;

/// How many entries ahead their memory is asked for.
const LOOKAHEAD: usize = 10;

impl Queue {
    /// Returns how many elements at the front of `batch` it wrote.
    pub fn pull(
        &mut self,
        layer: usize,
        frame: &mut Frame,
        batch: &mut [MaybeUninit<Update>],
    ) -> Allocation<usize> {
        if !self.is_open {
            self.open(layer, frame)?;
        }
        if self.rates.config.update_budget.is_finite() {
            self.sizer.read(frame.clock.now(), self.undo.len());
            self.stats.update_time = self.stats.update_time.max(self.sizer.elapsed as f32);
        }
        let room = batch.len().min(self.allowance());
        let (batch, mut count) = (&mut batch[..room], 0);
        while count < room && self.has_quota() {
            count += self.hand_out(layer, frame, &mut batch[count..]);
            if count < room && self.has_quota() {
                let before = *frame.scoring_time;
                match self.refill(layer, frame) {
                    Ok(true) => self.sizer.skip(*frame.scoring_time - before),
                    Err(error) if count == 0 => return Err(error),
                    _ => break,
                }
            }
        }
        self.latest_pull = count;
        Ok(count)
    }

    fn has_quota(&self) -> bool {
        self.visible_quota.has_room() || self.rates.has_hidden() && self.hidden_quota.has_room()
    }

    /// How many updates the limits on count and time allow now.
    fn allowance(&mut self) -> usize {
        let config = &self.rates.config;
        let by_count = (config.max_updates as usize).saturating_sub(self.undo.len());
        let budget = f64::from(config.update_budget);
        if budget.is_infinite() {
            return by_count;
        }
        let in_time = if self.is_in_overtime { 0 } else { self.sizer.batch(budget) };
        self.is_in_overtime = in_time == 0;
        by_count.min(match in_time {
            0 if config.flags & LAYER_STRICT != 0 => usize::MAX,
            // The error in a cost that a coarse clock has taught takes up the room for an overrun.
            0 if !self.sizer.is_coarse(budget) => self.sizer.batch(budget * OVERRUN),
            _ => in_time,
        })
    }

    /// Goes through the entries until `batch` is full or they end.
    fn hand_out(&mut self, layer: usize, frame: &mut Frame, batch: &mut [MaybeUninit<Update>]) -> usize {
        let is_regrouped = frame.index.regroupings != self.regroupings;
        let has_rules =
            is_regrouped || self.is_in_overtime || self.rates.cap_period > 0.0 || self.rates.has_hidden();
        let viewer = match frame.viewers {
            [viewer] if frame.bands.edges().is_empty() => Some(*viewer),
            _ => None,
        };
        let (time, max_dt, overdue_wait) =
            (frame.time, self.rates.config.max_dt.into(), self.rates.overdue_wait);
        let emitter = Emitter { time, max_dt, overdue_wait };
        let mut count = 0;
        if let (Some(viewer), false) = (viewer, has_rules) {
            count = self.hand_out_plainly(frame.index, emitter, viewer, batch);
        }
        while let Some(out) = batch.get_mut(count)
            && let Some(&entry) = self.entries.get(self.cursor)
        {
            let position = self.cursor;
            self.cursor += 1;
            if let Some(ahead) = self.entries.get(position + LOOKAHEAD) {
                prefetch_lane(&frame.index.blocks[ahead.place.block()], ahead.place.lane());
                frame.index.slots.prefetch(ahead.id().0);
                frame.index.slots.prefetch_generation(ahead.id().0);
            }
            let Some(at) = frame.index.locate(entry.id()) else { continue };
            if has_rules && !self.admits(layer, frame, entry, at) {
                if self.has_quota() {
                    continue;
                }
                break;
            }
            let block = &mut frame.index.blocks[at.block];
            let (mut update, undo) = emitter.emit(block, at.lane, entry.id(), position);
            ((update.distance, update.screen_size), update.band) = match &viewer {
                Some(viewer) => (viewer.measure(block.center(at.lane), block.radius(at.lane)), 0),
                None => measure_in_best_view(frame, entry.id(), at),
            };
            out.write(Update {
                flags: if entry.is_hidden() { UPDATE_HIDDEN } else { update.flags },
                ..update
            });
            self.undo.push(undo);
            count += 1;
        }
        count
    }

    /// The usual case: one view, and every entry goes. It stops at an object that has been removed.
    fn hand_out_plainly(
        &mut self,
        index: &mut Index,
        emitter: Emitter,
        viewer: Viewer,
        batch: &mut [MaybeUninit<Update>],
    ) -> usize {
        let first = self.cursor;
        let (entries, undos) = (&mut self.entries[first..], self.undo.spare_capacity_mut());
        let mut count = batch.len().min(entries.len()).min(undos.len());
        if index.departures != self.departures {
            let mut follow =
                |entry: &mut Entry| index.follow(entry.id(), entry.place).map(|place| entry.place = place);
            count = entries[..count].iter_mut().map_while(&mut follow).count();
        }
        vectorized!(index.vectors, _simd => {
            emitter.emit_many(&mut index.blocks, viewer, (&entries[..count], first), batch, undos)
        });
        // SAFETY: `emit_many` wrote the first `count` elements of the spare capacity.
        unsafe { self.undo.set_len(self.undo.len() + count) };
        self.cursor += count;
        count
    }

    /// The rules that only some layers and moments have. Spends the quota of an entry that passes.
    #[inline(never)]
    fn admits(&mut self, layer: usize, frame: &Frame, entry: Entry, at: Location) -> bool {
        let (index, time) = (&*frame.index, frame.time);
        let tree = index.voxels[at.voxel].tree;
        let wait = time.ticks_since(index.block(at).waiting_since()[at.lane % 16]);
        let is_late_for_overtime =
            self.is_in_overtime && (entry.is_hidden() || wait < self.rates.overdue_wait);
        if tree.layer() != layer || tree.is_disabled() || wait == 0 || is_late_for_overtime {
            return false;
        }
        let updated_at = index.block(at).updated_at(at.lane);
        let (quota, period) = match entry.is_hidden() {
            true => (&mut self.hidden_quota, self.rates.hidden_period),
            // A cap does not hold back the first update of all.
            false => (
                &mut self.visible_quota,
                if updated_at.is_sign_negative() { 0.0 } else { self.rates.cap_period },
            ),
        };
        let is_due =
            time.seconds - updated_at.abs() + f64::from(time.dt) / 2.0 >= f64::from(period) * (1.0 - 1e-6);
        let passes = is_due && quota.has_room();
        quota.spend(f64::from(u8::from(passes)));
        passes
    }

    /// Undoes the last `count` updates of the latest pull.
    pub fn undo(&mut self, index: &mut Index, count: usize) -> Result {
        if count > self.latest_pull {
            return Err(Error::invalid("count", "is more than the latest pull has left to return").got(count));
        }
        self.latest_pull -= count;
        for undo in self.undo.drain(self.undo.len() - count..).rev() {
            self.cursor = undo.position as usize;
            let entry = self.entries[self.cursor];
            (if entry.is_hidden() { &mut self.hidden_quota } else { &mut self.visible_quota }).spend(-1.0);
            if let Some(at) = index.locate(entry.id()) {
                *index.blocks[at.block].waiting_since_mut(at.lane) = undo.waiting_since;
                index.blocks[at.block].set_updated_at(at.lane, undo.updated_at);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn prefetch_lane(block: &Block, lane: usize) {
    block.prefetch_sphere(lane);
    prefetch(block.waiting_since());
    prefetch(block.record(lane));
}

/// The distance, screen size and band of an object in the view where it is largest, among those that
/// see it if any does.
#[inline(never)]
fn measure_in_best_view(frame: &Frame, id: Id, at: Location) -> ((f32, f32), u32) {
    let block = frame.index.block(at);
    let measured = frame.viewers.iter().map(|viewer| {
        let (distance, size) = viewer.measure(block.center(at.lane), block.radius(at.lane));
        ((frame.index.bit_columns.is_set(viewer.slot, at), size, -distance), viewer.view)
    });
    let Some(((is_seen, size, nearness), view)) =
        measured.reduce(|best, next| if next.0 > best.0 { next } else { best })
    else {
        return ((0.0, 0.0), 0);
    };
    let band = match frame.views.get(view.0) {
        Some(view) if is_seen && !frame.bands.edges().is_empty() => view.band(id),
        _ => frame.bands.at(-nearness).into(),
    };
    ((-nearness, size), band)
}
