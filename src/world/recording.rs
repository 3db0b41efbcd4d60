//! Recording a world's calls, for `cullis-replay`.

use alloc::vec::Vec;

use super::state::{Recorder, World};
use crate::api::{Result, Update};
use crate::base::memory::{Allocation, try_box};
use crate::base::strided::Strided;
use crate::recording::format::{Ending, Timings};
use crate::recording::{Log, Record, digest};
use crate::schedule::Pull;

impl World {
    /// Records the world as the next step finds it, and from then on every call that changes it, the clock's readings and
    /// a digest of the results. That step files the objects anew and drops the proofs, so it is a long one.
    ///
    /// If more than `max_bytes` would wait for [`take_recording`](Self::take_recording), the recording ends at the last
    /// whole step, and the world goes on. A recording that is under way is stopped first, and its bytes still wait.
    pub fn start_recording(&mut self, max_bytes: u64) -> Result {
        let fuses = self.index.vectors.fuses();
        let recorder = match &mut self.recorder {
            Some(recorder) => recorder,
            none => none.insert(try_box(Recorder {
                log: Log::default(),
                has_snapshot: false,
                note: Self::note,
                before_step: Self::before_step,
                after_step: Self::after_step,
                after_pull: Self::after_pull,
                end_for_memory: |world| world.end_recording(Ending::NoMemory),
            })?),
        };
        recorder.log.reserve_beginning()?;
        self.stop_recording();
        self.recorder.iter_mut().for_each(|recorder| recorder.log.begin(max_bytes, fuses));
        Ok(())
    }

    /// Ends the recording, if there is one. Its bytes still wait to be taken.
    pub fn stop_recording(&mut self) {
        self.end_recording(Ending::Stopped);
    }

    /// False after a stop, and once a recording has ended for want of room or memory.
    pub fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.log.is_recording)
    }

    /// Moves the oldest bytes of the recording to the front of `buffer`, and returns that part. Call it until that is empty,
    /// and append them all to one file.
    pub fn take_recording<'a>(&mut self, buffer: &'a mut [u8]) -> &'a [u8] {
        let mut count = 0;
        self.give_recording(buffer.len(), &mut |bytes| {
            count = bytes.len();
            buffer[..count].copy_from_slice(bytes);
        });
        &buffer[..count]
    }

    /// Calls `receive` once at most.
    pub(crate) fn give_recording(&mut self, most: usize, receive: &mut dyn FnMut(&[u8])) {
        self.close_chunk();
        if let Some(recorder) = &mut self.recorder {
            recorder.log.take(most, receive);
            if recorder.log.is_drained() && !recorder.log.is_recording {
                (self.recorder, *self.clock.tape.get_mut()) = (None, None);
            }
        }
    }

    #[inline(never)]
    fn end_recording(&mut self, ending: Ending) {
        self.close_chunk();
        if let Some(recorder) = &mut self.recorder {
            recorder.log.end(ending);
            (recorder.has_snapshot, *self.clock.tape.get_mut()) = (false, None);
        }
    }

    #[inline(never)]
    fn close_chunk(&mut self) {
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| recorder.log.has_open_chunk()) {
            let (updates, coarse) = self.scheduler.update_time_and_coarse();
            recorder.log.close_chunk(Timings {
                search: self.search_time,
                report: self.report_time,
                scoring: self.scheduler.scoring_time(),
                updates: updates.min(f32::MAX),
                fallbacks: self.views.iter().map(|view| view.stats.regions_fallback).sum(),
                coarse,
            });
        }
    }

    #[inline(never)]
    fn note(&mut self, record: &Record) {
        if let Some(recorder) = self.recorder.as_mut().filter(|recorder| recorder.has_snapshot) {
            recorder.log.write(record);
        }
    }

    fn before_step(&mut self) {
        self.close_chunk();
        let Some(mut recorder) =
            self.recorder.take_if(|recorder| recorder.log.is_recording && !recorder.has_snapshot)
        else {
            return;
        };
        recorder.log.write(&Record::Snapshot {});
        if recorder.log.is_recording && self.transfer(&mut recorder.log.writer).is_err() {
            recorder.log.end(Ending::NoMemory);
        }
        recorder.log.end_if_short();
        recorder.log.seal();
        recorder.has_snapshot = true;
        (self.recorder, *self.clock.tape.get_mut()) = (Some(recorder), Some(Vec::new()));
    }

    fn after_step(&mut self, dt: f64) {
        self.note_with_readings(&|world, readings| {
            let [visible, events] = world.digests();
            Record::Step { dt, readings, visible, events }
        });
    }

    fn after_pull(&mut self, from: Pull, capacity: usize, (layer, updates): (usize, &[Update])) {
        let (layers, is_mask) = match from {
            Pull::Layer(layer) => (layer as u32, 0),
            Pull::MostUrgent(layers) => (layers, 1),
        };
        let capacity = capacity.try_into().unwrap_or(u32::MAX);
        self.note_with_readings(&|_, readings| Record::Pull {
            layers,
            is_mask,
            capacity,
            readings,
            updates: digest::of_updates(layer, updates),
        });
    }

    #[inline(never)]
    fn note_with_readings(&mut self, record: &dyn for<'a> Fn(&Self, Strided<'a, f64>) -> Record<'a>) {
        match self.clock.tape.take().filter(|_| self.is_recording() && !self.index.has_run_short) {
            Some(mut tape) => {
                self.note(&record(self, tape[..].into()));
                tape.clear();
                self.clock.tape.set(Some(tape));
            }
            None if self.recorder.as_ref().is_some_and(|recorder| recorder.has_snapshot) => {
                self.end_recording(Ending::NoMemory);
            }
            None => {}
        }
    }

    /// Of the latest step's visible lists, and of its events.
    pub(crate) fn digests(&self) -> [u32; 2] {
        let lists = self.views.iter().map(|view| &view.visible).chain([&self.combined.visible]);
        let events = digest::of_events(&self.events)
            .wrapping_add(digest::of_events(&self.combined.events))
            .wrapping_add(digest::of_zone_events(&self.zone_events));
        [lists.fold(0, |all, list| digest::with_visible(all, list)), events]
    }

    /// For each call that has changed the world.
    #[inline(never)]
    pub(super) fn record(&mut self, record: &Record) {
        if let Some(recorder) = &self.recorder {
            (recorder.note)(self, record);
        }
    }

    /// The same, for a call that is made for each object in each frame.
    #[inline(always)]
    pub(super) fn record_quickly<'a>(&mut self, record: impl FnOnce() -> Record<'a>) {
        if let Some(recorder) = &self.recorder {
            (recorder.note)(self, &record());
        }
    }

    /// For work that may have reordered the index before it ran out of memory, which no replay could follow.
    #[inline(always)]
    pub(super) fn end_recording_if_failed<T>(&mut self, outcome: Allocation<T>) -> Allocation<T> {
        if let (Err(_), Some(recorder)) = (&outcome, &self.recorder)
            && recorder.has_snapshot
        {
            (recorder.end_for_memory)(self);
        }
        outcome
    }
}
