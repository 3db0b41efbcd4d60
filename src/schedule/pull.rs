//! Hands an open queue's entries to the host, and takes them back.

use core::mem::MaybeUninit;

use super::budget::Budgets;
use super::emit::Emitter;
use super::queue::{Context, Ending, Queue, Shared};
use super::row::RowMaker;
use super::select::Entry;
use super::state::{self};
use super::urgency::Tier;
use super::viewer::Viewer;
use crate::api::{Error, Id, LAYER_STRICT, Result, UPDATE_HIDDEN, Update};
use crate::base::memory::Allocation;
use crate::index::{Index, Location};

/// How many entries ahead their memory is prefetched.
const LOOKAHEAD: usize = 10;

/// How large the next batch may be.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Of its first entry.
    pub urgency: u32,
    updates: usize,
    work: f64,
    /// It ends before the first entry that is less urgent.
    pub least_urgency: u32,
}

impl Queue {
    /// What the limits on count and time allow now, or `None` if the layer has nothing to give.
    pub fn allowance(
        &mut self,
        context: &Context,
        shared: &mut Shared,
        budgets: &Budgets,
    ) -> Allocation<Option<Allowance>> {
        let (max_updates, is_strict) =
            (self.rates.config.max_updates as usize, self.rates.config.flags & LAYER_STRICT != 0);
        loop {
            let every_step = self.every_step.saturating_sub(self.cursor);
            let updates = max_updates.saturating_sub(self.undo.len() + every_step);
            if every_step + updates == 0 {
                self.ending = Ending::OwnLimit;
                return Ok(None);
            }
            // A refill is only worth its time if something could still go.
            let has_time = budgets.least().is_infinite()
                || is_strict
                || !self.is_in_overtime && self.meter.work_in_time(budgets, 0.0).is_some();
            let Some(head) = self.peek(context, shared, has_time)? else {
                self.note_budget_ending(budgets);
                return Ok(None);
            };
            if every_step > 0 && self.cursor + every_step != self.every_step {
                // Some that were counted above have been removed since.
                continue;
            }
            let mut allowance = Allowance {
                urgency: head.urgency,
                updates: every_step + updates,
                work: f64::INFINITY,
                least_urgency: 0,
            };
            if budgets.least().is_infinite() && updates > 0 {
                return Ok(Some(allowance));
            } else if every_step > 0 {
                // A batch of their own, so that their time is known before any other is given, and no other
                // passes `max_updates` in the place of one that has been removed.
                allowance.least_urgency = Tier::EveryStep.start();
                return Ok(Some(allowance));
            }
            let first = f64::from(context.index.update_costs.get(head.id().index()));
            let work = match (self.is_in_overtime, is_strict) {
                (false, _) => self.meter.work_in_time(budgets, first),
                (true, false) => self.meter.work_in_overtime(budgets, first),
                (true, true) => return Ok(Some(allowance)),
            };
            if let Some(work) = work {
                return Ok(Some(Allowance {
                    work,
                    updates: updates.min(self.meter.most_updates(budgets)),
                    ..allowance
                }));
            }
            self.note_budget_ending(budgets);
            if core::mem::replace(&mut self.is_in_overtime, true) {
                return Ok(None);
            }
        }
    }

    fn note_budget_ending(&mut self, budgets: &Budgets) {
        if self.ending == Ending::None
            && budgets.layer <= budgets.world - budgets.spent_by_others
            && budgets.layer.is_finite()
        {
            self.ending = Ending::OwnLimit;
        }
    }

    /// Moves the cursor to the next entry that may go, and gives that.
    fn peek(
        &mut self,
        context: &Context,
        shared: &mut Shared,
        may_refill: bool,
    ) -> Allocation<Option<Entry>> {
        while self.has_quota(false) || self.has_quota(true) {
            match self.entries.get(self.cursor) {
                Some(&entry) if self.is_still_queued(context.index, &shared.carries, entry) => {
                    return Ok(Some(entry));
                }
                Some(_) => self.cursor += 1,
                None if !self.has_more() => break,
                None if may_refill => self.refill(context, shared)?,
                None => return Ok(None),
            }
        }
        if !self.is_in_overtime {
            self.ending = Ending::Drained;
        }
        Ok(None)
    }

    fn is_still_queued(&self, index: &Index, carries: &[f32], entry: Entry) -> bool {
        match self.has_rules(index) {
            true => index.locate(entry.id()).is_some_and(|at| self.admits(index, carries, entry, at)),
            false => index.departures == self.departures || index.follow(entry.id(), entry.place).is_some(),
        }
    }

    /// Whether anything but its removal could keep an entry from going.
    fn has_rules(&self, index: &Index) -> bool {
        index.regroupings != self.regroupings
            || self.is_in_overtime
            || self.rates.cap.period > 0.0
            || self.rates.hidden_period.is_some()
    }

    /// The rules that only some layers and moments have.
    #[inline(never)]
    fn admits(&self, index: &Index, carries: &[f32], entry: Entry, at: Location) -> bool {
        let (tree, time, wait) = (index.voxels[at.voxel].tree, self.rates.time, index.lane(at).wait());
        if tree.layer() != self.layer
            || tree.is_disabled()
            || state::column_of(index, at).is_none()
            || wait.is_spent(time)
        {
            return false;
        }
        let is_overdue =
            !entry.is_hidden() && (wait.has_entered() || wait.ticks(time) >= self.rates.overdue_wait);
        let updated_at = index.lane(at).updated_at();
        let (is_first, carry) = (updated_at.is_sign_negative(), carries.get(entry.id().index()));
        // A cap does not hold back the first update of all.
        let is_due = is_first && !entry.is_hidden()
            || (self.rates.fixed(entry.is_hidden()))
                .allows(time.seconds - updated_at.abs(), carry.filter(|_| !is_first).copied().unwrap_or(0.0));
        let has_turn =
            self.quotas[usize::from(entry.is_hidden())].has_room() || entry.urgency >= Tier::Deadline.start();
        Tier::EveryStep.holds(entry.urgency) || is_due && has_turn && (is_overdue || !self.is_in_overtime)
    }

    /// Fills the front of `batch`, and returns how much of it that is: at least one.
    pub fn pull(
        &mut self,
        context: &mut Context,
        shared: &mut Shared,
        mut allowance: Allowance,
        batch: &mut [MaybeUninit<Update>],
    ) -> usize {
        let is_plain = context.index.update_costs.is_unused();
        // Half an update more, since the allowance is half of what fits, and that is rounded up.
        let most =
            if is_plain { allowance.updates.min((allowance.work + 0.5) as usize) } else { allowance.updates };
        let (room, mut count) = (batch.len().min(most), 0);
        loop {
            let (first, costs) = (self.undo.len(), &context.index.update_costs);
            let cost_of = |entry: &Entry| f64::from(costs.get(entry.id().index()));
            let mut end = self.entries.len();
            if !is_plain || allowance.least_urgency > 0 {
                let mut work = 0.0;
                let fitting = self.entries[self.cursor..].iter().take(room - count).take_while(|entry| {
                    work += if is_plain { 0.0 } else { cost_of(entry) };
                    work <= allowance.work && entry.urgency >= allowance.least_urgency
                });
                end = self.cursor + fitting.count();
            }
            if end == self.cursor {
                break;
            }
            count += self.hand_out(context, shared, end, &mut batch[count..room]);
            let work = self.work_of(context.index, first);
            self.work += work;
            allowance.work -= work;
            // A refill that fails is tried again by the next pull, which reports it.
            let may_refill = !self.is_in_overtime && allowance.least_urgency < self.cutoff;
            if count == room || !matches!(self.peek(context, shared, may_refill), Ok(Some(_))) {
                break;
            }
        }
        self.has_given |= self.undo.last().is_some_and(|undo| undo.position as usize >= self.every_step);
        count
    }

    /// The work of this step's updates from the `first` on.
    fn work_of(&self, index: &Index, first: usize) -> f64 {
        if index.update_costs.is_unused() {
            return (self.undo.len() - first) as f64;
        }
        let ids = self.undo[first..].iter().map(|undo| self.entries[undo.position as usize].id());
        ids.map(|id| f64::from(index.update_costs.get(id.index()))).sum()
    }

    /// Goes through the entries until `batch` is full or they reach `end`.
    fn hand_out(
        &mut self,
        context: &mut Context,
        shared: &Shared,
        end: usize,
        batch: &mut [MaybeUninit<Update>],
    ) -> usize {
        let has_rules = self.has_rules(context.index);
        let viewer = match shared.viewers[..] {
            [viewer] if context.bands.layers.of(self.layer).edges().is_empty() => Some(viewer),
            _ => None,
        };
        let (time, max_dt, overdue_wait) =
            (context.time, self.rates.config.max_dt.into(), self.rates.overdue_wait);
        let emitter = Emitter { row_maker: RowMaker { time, overdue_wait }, max_dt };
        let mut count = 0;
        if let (Some(viewer), false) = (viewer, has_rules) {
            count = self.hand_out_plainly(context.index, emitter, viewer, end, batch);
        }
        while let Some(out) = batch.get_mut(count)
            && self.cursor < end
        {
            let (position, entry) = (self.cursor, self.entries[self.cursor]);
            self.cursor += 1;
            if let Some(ahead) = self.entries.get(position + LOOKAHEAD) {
                let object = context.index.blocks.lane(ahead.place);
                object.octet().prefetch();
                object.prefetch_payload();
                context.index.slots.prefetch(ahead.id().0);
                context.index.slots.prefetch_generation(ahead.id().0);
            }
            let Some(at) = context.index.locate(entry.id()) else { continue };
            if has_rules && !self.admits(context.index, &shared.carries, entry, at) {
                if self.has_quota(false) || self.has_quota(true) {
                    continue;
                }
                break;
            }
            self.spend_quota(entry, 1.0);
            let mut object = context.index.lane_mut(at);
            let (mut update, undo) = emitter.emit(&mut object, entry.id(), position);
            ((update.distance, update.screen_size), update.band) = match &viewer {
                Some(viewer) => (viewer.ruler.measure(object.center(), object.radius()), 0),
                None => measure_in_best_view(context, &shared.viewers, self.layer, entry.id(), at),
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
        end: usize,
        batch: &mut [MaybeUninit<Update>],
    ) -> usize {
        let first = self.cursor;
        let (entries, undos) = (&mut self.entries[first..end], self.undo.spare_capacity_mut());
        let mut count = batch.len().min(entries.len()).min(undos.len());
        if index.departures != self.departures {
            let mut follow =
                |entry: &mut Entry| index.follow(entry.id(), entry.place).map(|place| entry.place = place);
            count = entries[..count].iter_mut().map_while(&mut follow).count();
        }
        let rows = (self.rows_made)
            .filter(|made| {
                index.vectors.permutes() && made.revision == index.revision && made.first_entry <= first
            })
            .map(|_| &self.rows[..]);
        emitter.emit_many((index, &viewer.ruler), (entries, first, rows), &mut batch[..count], undos);
        if index.is_being_moved() {
            // The host is likely to write these objects back.
            entries[..count].iter().for_each(|entry| index.prefetch_for_edit(entry.id()));
        }
        // SAFETY: `emit_many` wrote the first `count` elements of the spare capacity.
        unsafe { self.undo.set_len(self.undo.len() + count) };
        self.cursor += count;
        count
    }

    #[inline]
    fn spend_quota(&mut self, entry: Entry, updates: f64) {
        if !Tier::EveryStep.holds(entry.urgency) {
            self.quotas[usize::from(entry.is_hidden())].spend(updates);
        }
    }

    /// Undoes the last `count` updates of the latest pull.
    pub fn undo(&mut self, index: &mut Index, count: usize) -> Result {
        if count > self.latest_pull {
            return Err(Error::invalid("count", "is more than the latest pull has left to return").got(count));
        }
        self.latest_pull -= count;
        let kept = self.undo.len() - count;
        self.work = (self.work - self.work_of(index, kept)).max(0.0);
        while self.undo.len() > kept
            && let Some(undo) = self.undo.pop()
        {
            (self.cursor, self.ending) = (undo.position as usize, Ending::None);
            let entry = self.entries[self.cursor];
            self.spend_quota(entry, -1.0);
            let Some(at) = index.locate(entry.id()) else { continue };
            // Since the update, a restart may have taken the object out of the queue, or set its time anew.
            let is_queued = state::column_of(index, at).is_some();
            let mut object = index.lane_mut(at);
            object.set_wait(if is_queued { undo.wait } else { undo.wait.paused(self.rates.time) });
            if object.updated_at().is_sign_positive() {
                object.set_updated_at(undo.updated_at);
            }
        }
        Ok(())
    }
}

/// The distance, screen size and band of an object in the view where it is largest, among those that
/// see it if any does.
#[inline(never)]
fn measure_in_best_view(
    context: &Context,
    viewers: &[Viewer],
    layer: usize,
    id: Id,
    at: Location,
) -> ((f32, f32), u32) {
    let (object, bands) = (context.index.lane(at), context.bands.layers.of(layer));
    let measured = viewers.iter().map(|viewer| {
        let (distance, size) = viewer.ruler.measure(object.center(), object.radius());
        ((context.index.bit_columns.is_set(viewer.slot, at), size, -distance), viewer.view)
    });
    let Some(((is_seen, size, nearness), view)) =
        measured.reduce(|best, next| if next.0 > best.0 { next } else { best })
    else {
        return ((0.0, 0.0), 0);
    };
    let band = match context.views.get(view.0).filter(|_| !bands.edges().is_empty()) {
        Some(view) if is_seen => view.band(id),
        Some(view) => context.bands.band_of_unseen(layer, context.index, &view.stance.gauge, at),
        None => 0,
    };
    ((-nearness, size), band)
}
