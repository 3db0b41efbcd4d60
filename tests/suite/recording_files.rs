//! The stored format: old files, short ones and damaged ones.

use cullis::replay::*;
use cullis::*;

use crate::support::busy_game::BusyGame;
use crate::support::recordings::{chunks_of, file_of, take_all};
use crate::support::replays::replay;
use crate::support::*;

/// Made by `script`. It must open in every later release, so it never changes.
const VERSION_1: &[u8] = include_bytes!("../recordings/version-1.cullis");
const STEPS: usize = 13;

/// Begins in the middle of play, and makes every kind of call.
fn script() -> Vec<u8> {
    let mut game = BusyGame::new(WorldConfig::new(), 20, 1e-4).unwrap();
    let clock = MadeUpClock::install(&mut game.world, 0.0);
    clock.charge_each_reading(2e-6);
    for frame in 0..8 + STEPS {
        match frame {
            8 => game.world.start_recording(u64::MAX).unwrap(),
            10 => game.world.reset_job_system(),
            _ => {}
        }
        game.play_frame(FRAME, &|| clock.advance(2e-5)).unwrap();
    }
    game.world.stop_recording();
    take_all(&mut game.world)
}

fn refusal(file: &[u8]) -> String {
    replay(file, &[]).unwrap_err().to_string()
}

#[test]
fn the_file_of_version_1_opens_whole() {
    let replayed = replay(VERSION_1, &[MAIN_VIEW]).unwrap();
    assert_eq!((replayed.frames.len(), &replayed.endings[..]), (STEPS, &[Ending::Stopped][..]));
    assert!(replayed.frames.iter().all(|frame| !frame.visible[0].is_empty()));
    let Maker { same_edition, same_arithmetic, .. } = replayed.makers[0];
    assert!(
        replayed.difference.is_none() || !same_edition || !same_arithmetic,
        "{:?}: if the new results are just as valid, raise EDITION",
        replayed.difference
    );
}

#[test]
fn the_script_gives_the_same_bytes_on_every_platform() {
    let (ours, stored) = (script(), chunks_of(VERSION_1));
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/script.cullis"), &ours).unwrap();
    assert!(file_of(&chunks_of(&ours)) == ours, "the container is not as the docs say");
    // The first chunk holds the edition, the library's version, and the arithmetic.
    let ours = chunks_of(&ours);
    if (&ours[0][..5], ours[0][17]) == (&stored[0][..5], stored[0][17]) {
        assert!(ours[1..] == stored[1..]);
    }
}

#[test]
fn a_file_cut_anywhere_opens_up_to_its_last_whole_step() {
    let (file, mut end) = (script(), 12);
    let whole = replay(&file, &[MAIN_VIEW]).unwrap().frames;
    assert!((0..end).all(|len| matches!(replay(&file[..len], &[]), Err(Unreadable::NotARecording))));
    // The two chunks before the steps say what made it, and hold the world.
    for (number, chunk) in chunks_of(&file).iter().enumerate() {
        for len in [0, 1, 8, 15, 16, 16 + chunk.len() / 2, 15 + chunk.len()] {
            let replayed = replay(&file[..end + len], &[MAIN_VIEW]).unwrap();
            assert_eq!((replayed.difference, &replayed.endings[..]), (None, &[Ending::CutShort][..]));
            assert!(replayed.frames == whole[..number.saturating_sub(2)]);
        }
        end += 16 + chunk.len();
    }
}

#[test]
fn a_change_to_any_byte_is_found() {
    let mut world = plain_world();
    world.ball([0.0, 0.0, -9.0], 1.0);
    world.start_recording(u64::MAX).unwrap();
    (0..3).for_each(|_| _ = world.frame(FRAME));
    world.stop_recording();
    let mut file = take_all(&mut world);
    for position in 0..file.len() {
        file[position] ^= 1 << (position % 8);
        assert!(replay(&file, &[]).is_err(), "byte {position}");
        file[position] ^= 1 << (position % 8);
    }
    assert_eq!(replay(&file, &[]).unwrap().frames.len(), 3);
}

#[test]
fn a_refusal_names_its_cause() {
    let (file, mut chunks) = (script(), chunks_of(&script()));
    let starts: Vec<_> = (0..5).map(|count| file_of(&chunks[..count]).len()).collect();
    assert!(refusal(b"<!doctype html><title>No</title>").contains("not a Cullis recording"));
    assert!(
        refusal(&[&file[..8], &[2, 0, 0, 0], &file[12..]].concat())
            .contains("version 2 of the format, which is newer")
    );
    assert!(refusal(&[&file[..], b"more"].concat()).contains("bytes follow the end"));
    let without_a_step = refusal(&[&file[..starts[3]], &file[starts[4]..]].concat());
    assert!(
        without_a_step.contains(&format!("at byte {}: a chunk does not match", starts[3])),
        "{without_a_step}"
    );

    let with_chunk = |contents: &[u8]| refusal(&file_of(&[&chunks[..3], &[contents.to_vec()]].concat()));
    assert!(with_chunk(&[200]).contains("no known kind"));
    assert!(with_chunk(&[22, 1]).contains("runs past the end"));
    assert!(with_chunk(&[22, 0, 0, 0, 0]).contains("id is stale"));
    // A batch of four billion moves.
    assert!(with_chunk(&[17, 255, 255, 255, 255, 0]).contains("runs past the end"));
    chunks.remove(1);
    assert!(refusal(&file_of(&chunks)).contains("out of its place"));
}

#[test]
fn the_first_step_that_differs_is_named() {
    let chunks = chunks_of(&script());
    let readings = |chunk: &[u8], at: usize| at + 4 + 8 * usize::from(chunk[at]);
    for (step, what) in [(0, Results::Visible), (5, Results::Events), (12, Results::Updates)] {
        let mut chunks = chunks.clone();
        for chunk in &mut chunks[2 + step..2 + STEPS] {
            let digests = readings(chunk, 9);
            let position = match what {
                Results::Visible => digests,
                Results::Events => digests + 4,
                Results::Updates => readings(chunk, digests + 8 + 10),
            };
            chunk[position] ^= 1;
        }
        chunks[0][1] += 1;
        let replayed = replay(&file_of(&chunks), &[]).unwrap();
        assert_eq!(replayed.difference, Some(Difference { step: step as u64, what }));
        assert_eq!((replayed.frames.len(), replayed.makers[0].same_edition), (STEPS, false));
    }
}
