//! Goes through a file's records in order, and stops at each moment that a report can show.

use std::io::Read;

use super::chunks::{Chunks, Piece};
use super::playback::{Playback, Results};
use super::unreadable::{Flaw, Unreadable};
use crate::api::Update;
use crate::base::archive::Fault;
use crate::base::reader::Reader;
use crate::recording::format::{EDITION, Ending, Timings};
use crate::recording::{Record, Tag};
use crate::world::World;

/// What made a recording. Unless both flags are set, the replay may give other results that are just as valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Maker {
    /// Major, minor and patch.
    pub library_version: [u32; 3],
    /// Whether that release gives the same results as this one.
    pub same_edition: bool,
    /// Whether this processor can round as the game's did.
    pub same_arithmetic: bool,
}

/// The first results that are not as the game got them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    /// From 0, through the whole file.
    pub step: u64,
    /// Their kind.
    pub what: Results,
}

/// Where a replay has got to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the fields are those of the calls")]
pub enum Moment {
    /// A recording begins. A file may hold several, each with a world of its own.
    Began(Maker),
    /// Just after a step.
    Stepped { dt: f64 },
    /// Just after a pull, whose batch is [`Replay::updates`].
    Pulled { layer: u32 },
    /// The last `count` updates of the layer's latest pull were given back.
    Returned { layer: u32, count: usize },
    /// Just before the next step, or the end.
    FrameEnded(Timings),
    /// Each recording that began ends once.
    Ended(Ending),
}

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Beginning,
    Snapshot,
    FirstStep,
    Calls,
    AnotherRecording,
    Nothing,
}

/// A recording that is being played again.
pub struct Replay<R> {
    chunks: Chunks<R>,
    /// How much of the latest chunk has been played.
    played: usize,
    /// A recording's ending that the file gives by ending, or by starting another, and what follows it.
    cut_short: Option<Stage>,
    progress: Progress,
}

struct Progress {
    playback: Playback,
    stage: Stage,
    steps: u64,
    /// Those of the latest step, until its frame has ended.
    timings: Option<Timings>,
    first_difference: Option<Difference>,
}

impl<R: Read> Replay<R> {
    /// Reads as far as the version.
    pub fn new(file: R) -> Result<Self, Unreadable> {
        let (chunks, playback) = (Chunks::new(file)?, Playback::new(true).map_err(|flaw| flaw.at(0))?);
        let (stage, timings, first_difference) = (Stage::Beginning, None, None);
        let progress = Progress { playback, stage, steps: 0, timings, first_difference };
        Ok(Self { played: chunks.contents.len(), chunks, cut_short: None, progress })
    }

    /// Plays on to the next moment. There is none after the file's end, or after an error.
    pub fn advance(&mut self) -> Result<Option<Moment>, Unreadable> {
        self.find_moment().inspect_err(|_| self.progress.stage = Stage::Nothing)
    }

    /// As it is at the latest moment.
    pub fn world(&self) -> &World {
        &self.progress.playback.world
    }

    /// The batch of the latest pull.
    pub fn updates(&self) -> &[Update] {
        self.progress.playback.updates()
    }

    /// Up to the latest moment.
    pub fn first_difference(&self) -> Option<Difference> {
        self.progress.first_difference
    }

    fn find_moment(&mut self) -> Result<Option<Moment>, Unreadable> {
        let Self { chunks, played, cut_short, progress } = self;
        while progress.stage != Stage::Nothing {
            if let Some(stage) = *cut_short {
                return Ok(progress.timings.take().map(Moment::FrameEnded).or_else(|| {
                    (progress.stage, *cut_short) = (stage, None);
                    Some(Moment::Ended(Ending::CutShort))
                }));
            }
            if *played < chunks.contents.len() {
                let (len, offset) = (chunks.contents.len(), chunks.offset);
                let mut reader = Reader(&mut chunks.contents[*played..]);
                let moment = progress.play_record(&mut reader).map_err(|flaw| flaw.at(offset))?;
                *played = len - reader.0.len();
                if moment.is_some() {
                    return Ok(moment);
                }
                continue;
            }
            let has_ended = progress.stage == Stage::AnotherRecording;
            let next = match chunks.next(has_ended)? {
                Piece::Chunk => {
                    *played = 0;
                    continue;
                }
                Piece::FileHeader => Stage::Beginning,
                Piece::EndOfFile => Stage::Nothing,
            };
            *played = usize::MAX;
            if has_ended { progress.stage = next } else { *cut_short = Some(next) }
        }
        Ok(None)
    }
}

impl Progress {
    /// Or else ends the frame, and leaves the record to be read.
    fn play_record(&mut self, reader: &mut Reader) -> Result<Option<Moment>, Flaw> {
        if [Tag::Step as u8, Tag::End as u8].contains(&reader.0[0])
            && let Some(timings) = self.timings.take()
        {
            return Ok(Some(Moment::FrameEnded(timings)));
        }
        let (record, stage) = (Record::read(reader)?, self.stage);
        match (stage, &record) {
            (Stage::Beginning, &Record::Begin { edition, library_version, fuses }) => {
                (self.playback, self.stage) = (Playback::new(fuses != 0)?, Stage::Snapshot);
                let same_arithmetic = self.playback.world.index.vectors.fuses() == (fuses != 0);
                return Ok(Some(Moment::Began(Maker {
                    library_version,
                    same_edition: edition == EDITION,
                    same_arithmetic,
                })));
            }
            (Stage::Snapshot, Record::Snapshot {}) => {
                self.stage = Stage::FirstStep;
                let mut snapshot = Reader(core::mem::take(&mut reader.0));
                return self.playback.load(&mut snapshot).map(|()| None);
            }
            (Stage::Snapshot | Stage::FirstStep | Stage::Calls, &Record::End { ending }) => {
                self.stage = Stage::AnotherRecording;
                let ending =
                    [Ending::Stopped, Ending::NoRoom, Ending::NoMemory].get(usize::from(ending)).copied();
                return Ok(Some(Moment::Ended(ending.ok_or(Fault::Damage("it ends for no known reason"))?)));
            }
            (Stage::FirstStep | Stage::Calls, Record::Step { .. }) => {
                (self.stage, self.steps, self.timings) =
                    (Stage::Calls, self.steps + 1, Some(Timings::default()));
            }
            (Stage::Calls, &Record::Timings { timings }) => {
                let times = [timings.search, timings.report, timings.scoring, timings.updates];
                if !times.iter().all(|time| (0.0..f32::INFINITY).contains(time)) {
                    return Err(Fault::Damage("a step's timings are out of range").into());
                }
                self.timings = Some(timings);
            }
            (Stage::Calls, record) if !matches!(record, Record::Begin { .. } | Record::Snapshot {}) => {}
            _ => return Err(Fault::Damage("a record is out of its place").into()),
        }
        let difference = self.playback.apply(&record)?;
        if let Some(what) = difference {
            self.first_difference.get_or_insert(Difference { step: self.steps - 1, what });
        }
        Ok(match record {
            Record::Step { dt, .. } => Some(Moment::Stepped { dt }),
            Record::Pull { .. } => Some(Moment::Pulled { layer: self.playback.layer }),
            Record::ReturnUpdates { layer, count } if difference.is_none() => {
                Some(Moment::Returned { layer, count: count as usize })
            }
            _ => None,
        })
    }
}
