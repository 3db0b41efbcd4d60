//! The second pass, which writes the page: figures for every step, and maps of as many as fit.

mod columns;
mod figures;
mod maps;
mod objects;
mod page;
mod scenery;
mod thinning;
mod updates;
mod verdicts;

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use cullis::replay::Moment;
use serde_json::json;

use self::figures::Figures;
use self::maps::Maps;
pub use self::page::Page;
use self::thinning::Thinning;
use crate::playback::Playback;
use crate::survey::{Survey, count_steps};

/// Only a range in full can be so large.
const UNWIELDY_BYTES: u64 = 100_000_000;

/// Returns sentences for the terminal.
pub fn write(
    recording: &Path,
    survey: &Survey,
    range: Option<&RangeInclusive<u64>>,
    page: Page,
) -> Result<Vec<String>> {
    ensure!(recording.is_file(), "a report reads the recording twice, so it must be a file and not a pipe");
    let steps = match range {
        None => 0..survey.steps,
        Some(range) if *range.start() < survey.steps => {
            *range.start()..range.end().min(&(survey.steps - 1)) + 1
        }
        Some(range) => bail!(
            "--frames begins at step {}, but the recording has {}, counted from 0",
            range.start(),
            count_steps(survey.steps)
        ),
    };
    let slowest: Vec<_> = survey.slowest.iter().map(|&(step, _)| step).collect();
    let differing = survey.difference.as_ref().map(|difference| difference.step);
    let thinning =
        range.is_none().then(|| Thinning::new(survey.steps, slowest.iter().copied().chain(differing)));

    let (mut figures, mut maps) = (Figures::new(), Maps::new(page.begin_maps()?, thinning));
    collect(recording, &steps, &mut figures, &mut maps).map_err(|error| page.explain(error))?;
    let (figure_bytes, figure_columns) = figures.finish()?;
    let (mapped, stride) = (maps.count, maps.greatest_stride);
    let contents = json!({
        "file": recording.file_name().unwrap_or_default().to_string_lossy(),
        "findings": survey.findings(),
        "firstStep": steps.start,
        "steps": steps.end - steps.start,
        "recordedSteps": survey.steps,
        "partStarts": survey.parts.iter().map(|&(first, _)| first).collect::<Vec<_>>(),
        "slowest": slowest,
        "differing": differing,
        "greatestStride": stride,
        "figureColumns": figure_columns,
        "mapColumns": maps.finish().with_context(|| page.cannot_write())?,
    });

    let name = page.name();
    let bytes = page.finish(&figure_bytes, &contents)?;
    let (megabytes, all) = (bytes as f64 / 1e6, steps.end - steps.start);
    let mut lines =
        vec![format!("Wrote {name}: {megabytes:.1} MB, with maps of {mapped} of {}.", count_steps(all))];
    if mapped < all || stride > 1 {
        lines.push("It is thinned. --frames A..B gives a range in full.".to_owned());
    }
    if bytes > UNWIELDY_BYTES {
        lines.push("A browser may not open so large a page. A shorter range makes it smaller.".to_owned());
    }
    Ok(lines)
}

fn collect(recording: &Path, steps: &Range<u64>, figures: &mut Figures, maps: &mut Maps) -> Result<()> {
    let mut playback = Playback::open(recording, "Writing the report", Some(steps.end))?;
    while let Some((step, moment)) = playback.advance()? {
        let (world, is_reported) = (playback.replay.world(), steps.contains(&step));
        match moment {
            Moment::Began(_) => maps.updates = Default::default(),
            Moment::Stepped { dt } => {
                maps.updates.begin_step(step, dt);
                if is_reported {
                    figures.begin_step(world, dt)?;
                    maps.begin_step(world, step, figures.packed_bytes())?;
                }
            }
            Moment::Pulled { layer } => {
                maps.updates.pull(layer, playback.replay.updates());
                figures.note_settings(world, layer)?;
            }
            Moment::Returned { layer, count } => maps.updates.give_back(layer, count),
            Moment::FrameEnded(timings) => {
                maps.updates.end_frame();
                if is_reported {
                    figures.end_frame(world, &timings)?;
                    maps.end_frame(step)?;
                }
            }
            Moment::Ended(_) => {}
        }
    }
    ensure!(playback.has_reached_end(), "{} changed while it was read", recording.display());
    Ok(())
}
