//! Commands that record, and the replay of all that they took.

use cullis::ffi::recording::*;
use cullis::replay::{Moment, Replay};

use crate::session::{Session, call};

impl Session {
    pub fn start_recording(&mut self) {
        let max_bytes = self.draw.dice.pick(&[u64::MAX, u64::MAX, u64::MAX, 1 << 32, 200_000, 3000, 0]);
        call!(self, cullis_world_start_recording(max_bytes));
    }

    pub fn stop_recording(&mut self) {
        if self.draw.dice.chance(0.3) && call!(self, cullis_world_stop_recording()) {
            // SAFETY: the world is live.
            assert!(!unsafe { cullis_world_is_recording(self.worlds[0]) });
        }
    }

    pub fn take_recording(&mut self) {
        let capacity = self.draw.dice.pick(&[0, 1, 100, 5000, 100_000]);
        self.take_up_to(capacity);
    }

    fn take_up_to(&mut self, capacity: u32) -> u32 {
        let (bytes, count) = (self.draw.buffer(capacity), self.draw.output());
        if !call!(self, cullis_world_take_recording(bytes.start, capacity, count.start)) {
            return 0;
        }
        self.recording.extend(bytes.first(count.value()));
        count.value()
    }

    /// No argument may be odd by now.
    pub fn check_recording(&mut self) {
        while self.take_up_to(100_000) > 0 {}
        if self.recording.is_empty() {
            return;
        }
        let (mut replay, mut steps) = (Replay::new(&self.recording[..]).unwrap(), 0);
        while let Some(moment) = replay.advance().unwrap() {
            steps += usize::from(matches!(moment, Moment::Stepped { .. }));
        }
        assert_eq!(replay.first_difference(), None);
        self.count("replayed steps", steps);
    }
}
