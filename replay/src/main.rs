//! Replays a recording, says whether it gives the game's results, and writes a report on it.

mod playback;
mod progress;
mod range;
mod report;
mod survey;

use std::io::{Write, stderr, stdout};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, Command, arg, value_parser};

use crate::report::Page;
use crate::survey::Survey;

const DIFFERS: u8 = 1;
const FAILED: u8 = 2;

fn command() -> Command {
    Command::new("cullis-replay")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Replays a recording of a Cullis world, and checks that it gives the game's results")
        .arg(arg!(<FILE> "The recording").value_parser(value_parser!(PathBuf)))
        .arg(
            arg!(--report <PAGE> "Writes an HTML page with a chart and a map of the frames")
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(
            arg!(--frames <RANGE> "Reports steps A..B, both included, with nothing thinned; they count from 0")
                .value_parser(range::parse)
                .requires("report"),
        )
        .after_help(
            "Exit codes:\n  \
             0  The replay gives the recorded results\n  \
             1  It differs\n  \
             2  The recording cannot be read, the page cannot be written, or an argument is wrong",
        )
}

/// Unlike `println!`, it does not panic if the reader has gone.
fn say(line: &str) {
    _ = writeln!(stdout(), "{line}");
}

fn run(arguments: &ArgMatches) -> Result<ExitCode> {
    let recording: &PathBuf = arguments.get_one("FILE").expect("it is required");
    let range = arguments.get_one::<RangeInclusive<u64>>("frames");
    // First, so that a wrong path is not found at the end of a long replay.
    let page =
        arguments.get_one::<PathBuf>("report").map(|path| Page::create(path, recording)).transpose()?;

    let survey = Survey::of(recording, range)?;
    survey.findings().iter().for_each(|line| say(line));
    if let Some(page) = page {
        report::write(recording, &survey, range, page)?.iter().for_each(|line| say(line));
    }
    Ok(if survey.difference.is_some() { DIFFERS.into() } else { ExitCode::SUCCESS })
}

fn main() -> ExitCode {
    run(&command().get_matches()).unwrap_or_else(|error| {
        _ = writeln!(stderr(), "error: {error:#}");
        FAILED.into()
    })
}
