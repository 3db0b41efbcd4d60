//! The tool as its user runs it: exit codes, messages, and what becomes of the page.

mod support;

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use cullis::{World, WorldConfig};
use serde_json::{Value, json};
use support::{chunks, yard};
use tempfile::TempDir;

static YARD: LazyLock<Vec<u8>> = LazyLock::new(|| yard::record(|_, _| {}).unwrap());
const EQUALLY_VALID: &str = "other, equally valid results";

/// A folder with a recording named `game`, and an old `page.html`.
struct Desk(TempDir);

impl Desk {
    fn with(recording: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("game"), recording).unwrap();
        fs::write(folder.path().join("page.html"), "old").unwrap();
        Self(folder)
    }

    /// Returns what it printed: on standard error for code 2, and else on standard output.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32, words: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cullis-replay"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let said =
            String::from_utf8_lossy(if code == 2 { &output.stderr } else { &output.stdout }).into_owned();
        assert!(
            output.status.code() == Some(code) && said.contains(words),
            "no {code} or {words:?}: {output:?}"
        );
        assert_eq!(self.0.path().read_dir().unwrap().count(), 2, "a draft was left behind");
        said
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, words: &str) {
        self.run(arguments, 2, words);
        assert_eq!(self.read("page.html"), b"old");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn contents(&self) -> Value {
        let page = String::from_utf8(self.read("page.html")).unwrap();
        let json = page.split_once("id=\"contents\">").unwrap().1.strip_suffix("</script>\n").unwrap();
        serde_json::from_str(json).unwrap()
    }
}

#[test]
fn a_true_recording_passes_and_its_report_has_every_step() {
    let desk = Desk::with(&YARD);
    assert_eq!(desk.run("game", 0, ""), "The replay gives the recorded results: 90 steps, 1.5 s of play.\n");
    assert!(!desk.run("game --report page.html", 0, "maps of 90 of 90 steps").contains("thinned"));
    assert_eq!(desk.contents()["slowest"][0], yard::SLOW_STEP);
}

#[test]
fn the_first_difference_is_named_and_the_report_is_still_written() {
    let desk = Desk::with(&chunks::with_other_visible_set(&chunks::with_other_visible_set(&YARD, 70), 33));
    let said = desk.run("game --report page.html", 1, "first differs at step 33, in its visible");
    assert!(!said.contains(EQUALLY_VALID));
    assert_eq!(desk.contents()["differing"], 33);
    desk.run("game --report page.html --frames 0..5", 1, "step 33");
}

#[test]
fn another_release_is_only_mentioned_if_the_results_differ() {
    let later = chunks::from_another_edition(&YARD);
    assert!(!Desk::with(&later).run("game", 0, "gives the recorded results").contains(EQUALLY_VALID));
    let desk = Desk::with(&chunks::with_other_visible_set(&later, 8));
    desk.run("game --report page.html", 1, &format!("Cullis, 9.8.7, which may give {EQUALLY_VALID}"));
    assert!(desk.contents()["findings"][1].as_str().unwrap().contains(EQUALLY_VALID));
}

#[test]
fn a_file_that_was_cut_short_opens_up_to_its_last_whole_step() {
    // The last chunk only says that the recording was stopped.
    for (lost, steps) in [(1, 90), (30, 89), (YARD.len() - 100, 0), (YARD.len() - 12, 0)] {
        let desk = Desk::with(&YARD[..YARD.len() - lost]);
        let said = desk.run("game --report page.html", 0, "cut short");
        assert!(steps == 0 || said.contains(&format!("whole up to step {}.", steps - 1)), "{said}");
        assert_eq!(desk.contents()["steps"], steps);
    }
}

#[test]
fn a_recording_that_ran_out_of_room_says_so() {
    let mut world = World::new(&WorldConfig::new()).unwrap();
    world.start_recording(100_000).unwrap();
    while world.is_recording() {
        world.step(0.01).unwrap();
    }
    Desk::with(&support::finish(&mut world)).run("game --report page.html", 0, "than its limit allows");
}

#[test]
fn steps_count_on_through_the_parts_of_a_file() {
    let desk = Desk::with(&[&YARD[..], &chunks::with_other_visible_set(&YARD, 4)].concat());
    assert!(desk.run("game --report page.html", 1, "at step 94").contains("in 2 parts"));
    assert_eq!(desk.contents()["partStarts"], json!([0, 90]));
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_its_cause_and_the_old_page_stays() {
    let with = |at: usize, byte: u8| [&YARD[..at], &[byte], &YARD[at + 1..]].concat();
    let late = YARD.len() - 200;
    for (file, cause) in [
        (Vec::new(), "not a Cullis recording"),
        (b"<!doctype html><title>A report</title>".to_vec(), "not a Cullis recording"),
        (with(8, 200), "version 200"),
        (with(late, !YARD[late]), "damaged at byte"),
        ([&YARD[..], b"and more"].concat(), "damaged at byte"),
    ] {
        let desk = Desk::with(&file);
        desk.refuses("game", "cannot read game: ");
        desk.refuses("game --report page.html", cause);
        desk.refuses("game --report page.html --frames 0..1", cause);
    }
    Desk::with(&YARD).refuses("absent --report page.html", "cannot read absent: ");
    Desk::with(&YARD).refuses(". --report page.html", "cannot read .: ");
}

#[test]
fn a_page_that_cannot_be_written_is_refused_and_never_replaces_the_recording() {
    let desk = Desk::with(&YARD);
    desk.refuses("game --report absent/page.html", "cannot write absent/page.html: ");
    desk.refuses("game --report .", "not an ordinary file");
    desk.refuses("game --report ./game", "it is the recording");
    assert_eq!(desk.read("game"), *YARD);
}

#[test]
fn a_range_includes_both_ends_and_stops_at_the_last_step() {
    let desk = Desk::with(&YARD);
    for (range, first, steps) in [
        ("10..20", 10, 11),
        ("89..89", 89, 1),
        ("7", 7, 1),
        ("80..", 80, 10),
        ("..2", 0, 3),
        ("85..999", 85, 5),
    ] {
        desk.run(
            &format!("game --report page.html --frames {range}"),
            0,
            &format!("maps of {steps} of {steps} "),
        );
        let contents = desk.contents();
        assert_eq!([&contents["firstStep"], &contents["steps"]], [first, steps], "{range}");
        assert!((first..first + steps).contains(&contents["slowest"][0].as_u64().unwrap()));
    }
}

#[test]
fn a_wrong_range_is_refused() {
    let desk = Desk::with(&YARD);
    for (range, words) in [
        ("9..3", "ends before it begins"),
        ("a..b", "such as 100..160"),
        ("-1..4", "such as 100..160"),
        ("", "such as 100..160"),
        ("1..99999999999999999999", "such as 100..160"),
        ("90..95", "the recording has 90 steps"),
    ] {
        desk.refuses(&format!("game --report page.html --frames={range}"), words);
    }
    desk.refuses("game --frames 1..2", "--report");
}
