//! One pass through a recording, which counts its steps and shows its progress.

use std::fs::File;
use std::io::{BufReader, IsTerminal, Seek, Stderr, stderr};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use cullis::replay::{Moment, Replay};

use crate::progress::Progress;

pub struct Playback<'a> {
    pub replay: Replay<BufReader<File>>,
    path: &'a Path,
    /// Shares its position with the file that the replay reads.
    bookmark: File,
    /// The number of the step under way.
    step: u64,
    /// Where the pass will stop, if that is known.
    end: Option<u64>,
    progress: Progress<Stderr>,
    start: Instant,
}

impl<'a> Playback<'a> {
    /// With an `end`, the pass stops before that step.
    pub fn open(path: &'a Path, task: &'static str, end: Option<u64>) -> Result<Self> {
        let file = File::open(path).with_context(|| cannot_read(path))?;
        Ok(Self {
            bookmark: file.try_clone().with_context(|| cannot_read(path))?,
            replay: Replay::new(BufReader::new(file)).with_context(|| cannot_read(path))?,
            path,
            step: 0,
            end,
            progress: Progress::new(task, stderr(), stderr().is_terminal()),
            start: Instant::now(),
        })
    }

    pub fn has_reached_end(&self) -> bool {
        self.end == Some(self.step)
    }

    /// The next moment, and the step that it belongs to or comes before.
    pub fn advance(&mut self) -> Result<Option<(u64, Moment)>> {
        let step = self.step;
        if self.has_reached_end() {
            return Ok(None);
        }
        let moment = self.replay.advance().with_context(|| cannot_read(self.path))?;
        if let Some(Moment::FrameEnded(_)) = moment {
            self.step += 1;
            self.progress.show(self.start.elapsed(), step, || match self.end {
                Some(end) => step as f64 / end as f64,
                None => share_read(&self.bookmark).unwrap_or(0.0),
            });
        }
        Ok(moment.map(|moment| (step, moment)))
    }
}

fn share_read(mut file: &File) -> std::io::Result<f64> {
    Ok(file.stream_position()? as f64 / file.metadata()?.len().max(1) as f64)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
