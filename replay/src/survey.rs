//! The first pass: whether the replay gives the recorded results, and which steps stand out.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use cullis::replay::{Difference, Ending, Maker, Moment, Timings};

use crate::playback::Playback;

/// How many of the slowest steps a report points out.
const SLOWEST: usize = 5;

#[derive(Default)]
pub struct Survey {
    pub steps: u64,
    /// Of game time.
    seconds: f64,
    /// Each part's first step, and the build that recorded it.
    pub parts: Vec<(u64, Maker)>,
    /// The first part that the game did not stop itself: the step after its last, and what ended it.
    mishap: Option<(u64, Ending)>,
    /// Steps in the range and their seconds, the slowest first.
    pub slowest: Vec<(u64, f64)>,
    pub difference: Option<Difference>,
}

impl Survey {
    pub fn of(recording: &Path, range: Option<&RangeInclusive<u64>>) -> Result<Self> {
        let (mut playback, mut survey) = (Playback::open(recording, "Replaying", None)?, Self::default());
        while let Some((step, moment)) = playback.advance()? {
            match moment {
                Moment::Began(maker) => survey.parts.push((step, maker)),
                Moment::Stepped { dt } => survey.seconds += dt,
                Moment::FrameEnded(timings) => {
                    survey.steps = step + 1;
                    if range.is_none_or(|range| range.contains(&step)) {
                        survey.rank(step, &timings);
                    }
                }
                Moment::Ended(Ending::Stopped) | Moment::Pulled { .. } | Moment::Returned { .. } => {}
                Moment::Ended(ending) => _ = survey.mishap.get_or_insert((step, ending)),
            }
        }
        survey.difference = playback.replay.first_difference();
        Ok(survey)
    }

    fn rank(&mut self, step: u64, timings: &Timings) {
        let phases = [timings.search, timings.report, timings.scoring, timings.updates];
        let seconds = phases.into_iter().map(f64::from).sum();
        self.slowest.insert(self.slowest.partition_point(|&(_, other)| other >= seconds), (step, seconds));
        self.slowest.truncate(SLOWEST);
    }

    /// Sentences for the terminal and for the page, the verdict first.
    pub fn findings(&self) -> Vec<String> {
        let length = format!("{}, {:.1} s of play", count_steps(self.steps), self.seconds);
        let verdict = match &self.difference {
            None => format!("The replay gives the recorded results: {length}."),
            Some(Difference { step, what }) => {
                format!("The replay first differs at step {step}, in its {what}. The recording has {length}.")
            }
        };
        let parts = (self.parts.len() > 1).then(|| format!("It is in {} parts.", self.parts.len()));
        [Some(verdict), self.excuse(), parts, self.describe_mishap()].into_iter().flatten().collect()
    }

    /// Why a difference need not be a fault.
    fn excuse(&self) -> Option<String> {
        let step = self.difference.as_ref()?.step;
        let (_, maker) = self.parts.iter().rfind(|(first, _)| *first <= step)?;
        let [major, minor, patch] = maker.library_version;
        let origin = match (maker.same_edition, maker.same_arithmetic) {
            (true, true) => return None,
            (true, false) => "on another kind of processor".to_owned(),
            (false, _) => format!("by another release of Cullis, {major}.{minor}.{patch}"),
        };
        Some(format!("It was recorded {origin}, which may give other, equally valid results."))
    }

    fn describe_mishap(&self) -> Option<String> {
        let (steps, ending) = self.mishap.as_ref()?;
        let cause = match ending {
            Ending::Stopped => return None,
            Ending::NoRoom => "ended when more bytes waited to be taken than its limit allows",
            Ending::NoMemory => "ended when the game ran out of memory",
            Ending::CutShort => "was cut short, as by a crash",
        };
        Some(match steps.checked_sub(1) {
            Some(last) => format!("The recording {cause}. It is whole up to step {last}."),
            None => format!("The recording {cause}, before its first whole step."),
        })
    }
}

pub fn count_steps(steps: u64) -> String {
    format!("{steps} step{}", if steps == 1 { "" } else { "s" })
}
