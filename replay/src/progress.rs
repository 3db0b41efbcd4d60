//! Shows how far a long replay has come: in place on a terminal, and line by line in a log.

use std::io::Write;
use std::time::Duration;

/// A replay that is over sooner shows nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const TERMINAL_PERIOD: Duration = Duration::from_millis(100);
const LOG_PERIOD: Duration = Duration::from_secs(2);

pub struct Progress<W: Write> {
    task: &'static str,
    out: W,
    is_terminal: bool,
    next_time: Duration,
    /// Of the line that stands on the terminal.
    width: usize,
}

impl<W: Write> Progress<W> {
    pub fn new(task: &'static str, out: W, is_terminal: bool) -> Self {
        Self { task, out, is_terminal, next_time: QUIET_START, width: 0 }
    }

    /// `share` is only called if a line is due.
    pub fn show(&mut self, elapsed: Duration, step: u64, share: impl FnOnce() -> f64) {
        if elapsed < self.next_time {
            return;
        }
        let line = format!("{}: {:.0}%, step {step}", self.task, 100.0 * share().clamp(0.0, 1.0));
        // A closed stream is no reason to stop the replay.
        if self.is_terminal {
            _ = write!(self.out, "\r{line}");
            (self.width, self.next_time) = (line.len(), elapsed + TERMINAL_PERIOD);
        } else {
            _ = writeln!(self.out, "{line}");
            self.next_time = elapsed + LOG_PERIOD;
        }
    }
}

impl<W: Write> Drop for Progress<W> {
    fn drop(&mut self) {
        if self.width > 0 {
            _ = write!(self.out, "\r{:1$}\r", "", self.width);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(is_terminal: bool, milliseconds: &[u64]) -> String {
        let mut out = Vec::new();
        let mut progress = Progress::new("Replaying", &mut out, is_terminal);
        for &time in milliseconds {
            progress.show(Duration::from_millis(time), time / 10, || time as f64 / 4000.0);
        }
        drop(progress);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_short_replay_shows_nothing() {
        assert_eq!(shown(true, &[0, 900]) + &shown(false, &[0, 900]), "");
    }

    #[test]
    fn a_log_gets_few_whole_lines() {
        let expected = "Replaying: 25%, step 100\nReplaying: 75%, step 300\n";
        assert_eq!(shown(false, &[500, 1000, 2000, 3000, 4000]), expected);
    }

    #[test]
    fn a_terminal_gets_one_line_which_is_wiped_at_the_end() {
        let expected = format!("\rReplaying: 25%, step 100\rReplaying: 30%, step 120\r{:24}\r", "");
        assert_eq!(shown(true, &[1000, 1050, 1200]), expected);
    }
}
