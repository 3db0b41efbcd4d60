//! Hands a queue's entries to the host, and takes them back.

use core::mem::MaybeUninit;

use super::order::Entry;
use super::{Frame, Queue};
use crate::config::LAYER_STRICT;
use crate::error::{Error, Result};
use crate::id::Id;
use crate::index::{GameTime, Index, Location};
use crate::memory::Allocation;
use crate::report::{UPDATE_ENTERED, UPDATE_HIDDEN, UPDATE_OVERDUE, Update};
use crate::simd::prefetch;

/// Overdue objects may take a layer this far past its budget.
const OVERRUN: f64 = 1.15;

/// How many entries ahead their memory is asked for. The slot comes first, as it tells where the rest is.
const LOOKAHEAD: usize = 8;

/// What an update overwrote.
pub(super) struct Undo {
    /// Its place among the entries.
    pub position: u32,
    pub waiting_since: u32,
    updated_at: f64,
}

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
            self.pace.read(frame.clock.now(), self.undo.len());
            self.stats.update_time = self.stats.update_time.max(self.pace.elapsed as f32);
        }
        let room = batch.len().min(self.allowance());
        let (batch, mut count) = (&mut batch[..room], 0);
        while count < room && self.has_quota() {
            count += self.hand_out(layer, frame, &mut batch[count..]);
            if count < room && self.has_quota() {
                let before = *frame.ingest_time;
                match self.refill(layer, frame) {
                    Ok(true) => self.pace.skip(*frame.ingest_time - before),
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
        let in_time = if self.is_in_overtime { 0 } else { self.pace.batch(budget) };
        self.is_in_overtime = in_time == 0;
        by_count.min(match in_time {
            0 if config.flags & LAYER_STRICT != 0 => usize::MAX,
            0 => self.pace.batch(budget * OVERRUN),
            _ => in_time,
        })
    }

    /// Goes through the entries until `batch` is full or they end.
    fn hand_out(&mut self, layer: usize, frame: &mut Frame, batch: &mut [MaybeUninit<Update>]) -> usize {
        let (time, max_dt) = (frame.time, f64::from(self.rates.config.max_dt));
        let is_regrouped = frame.index.regroupings != self.regroupings;
        let is_plain = !is_regrouped && !self.is_in_overtime && self.rates.cap_period == 0.0;
        let only_viewer = match frame.viewers {
            [viewer] if frame.bands.edges().is_empty() => Some(*viewer),
            _ => None,
        };
        let mut count = 0;
        while let Some(out) = batch.get_mut(count)
            && let Some(&entry) = self.entries.get(self.cursor)
        {
            let position = self.cursor;
            self.cursor += 1;
            prefetch_ahead(frame.index, &self.entries[position..]);
            let id = entry.id();
            let Some(at) = frame.index.locate(id) else { continue };
            if (!is_plain || entry.is_hidden()) && !self.admits(layer, frame, entry, at) {
                if self.has_quota() {
                    continue;
                }
                break;
            }

            let block = &mut frame.index.blocks[at.block];
            let waiting_since = core::mem::replace(block.waiting_since_mut(at.lane), time.stamp);
            let (center, radius) = (block.center(at.lane), block.radius(at.lane));
            let record = &mut frame.index.records[id.index()];
            let (user_data, updated_at) =
                (record.user_data, core::mem::replace(&mut record.updated_at, time.seconds));
            self.undo.push(Undo { position: position as u32, waiting_since, updated_at });

            let is_overdue = time.ticks_since(waiting_since) >= self.rates.overdue_wait;
            let flags = match entry.is_hidden() {
                true => UPDATE_HIDDEN,
                false => {
                    (UPDATE_ENTERED * (waiting_since & GameTime::ENTERED))
                        | (UPDATE_OVERDUE * u32::from(is_overdue))
                }
            };
            let ((distance, screen_size), band) = match &only_viewer {
                Some(viewer) => (viewer.measure(center, radius), 0),
                None => measure_in_best_view(frame, id, at),
            };
            let dt = crate::math::min(time.seconds - updated_at.abs(), max_dt);
            out.write(Update { user_data, dt, id, flags, distance, screen_size, band, reserved: 0 });
            count += 1;
        }
        count
    }

    /// The rules that only some layers and moments have. Spends the quota of an entry that passes.
    #[inline(never)]
    fn admits(&mut self, layer: usize, frame: &Frame, entry: Entry, at: Location) -> bool {
        let (index, time) = (&*frame.index, frame.time);
        let tree = index.voxels[at.voxel].tree;
        let wait = time.ticks_since(index.block(at).waiting_since[at.lane % 16]);
        let is_late_for_overtime =
            self.is_in_overtime && (entry.is_hidden() || wait < self.rates.overdue_wait);
        if tree.layer() != layer || tree.is_disabled() || wait == 0 || is_late_for_overtime {
            return false;
        }
        let updated_at = index.records[entry.id().index()].updated_at;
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
                index.records[entry.id().index()].updated_at = undo.updated_at;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn prefetch_ahead(index: &Index, entries: &[Entry]) {
    if let Some(entry) = entries.get(2 * LOOKAHEAD) {
        index.slots.prefetch(entry.id().0);
        prefetch(&index.records[entry.id().index()]);
    }
    if let Some(at) = entries.get(LOOKAHEAD).and_then(|entry| index.locate(entry.id())) {
        index.block(at).prefetch_sphere(at.lane);
        prefetch(&index.block(at).waiting_since);
    }
}

/// The distance, screen size and band of an object in the view where it is largest, among those that
/// see it if any does.
#[inline(never)]
fn measure_in_best_view(frame: &Frame, id: Id, at: Location) -> ((f32, f32), u32) {
    let block = frame.index.block(at);
    let measured = frame.viewers.iter().map(|viewer| {
        let (distance, size) = viewer.measure(block.center(at.lane), block.radius(at.lane));
        ((frame.index.sights.sees(viewer.seat, at), size, -distance), viewer.view)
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
