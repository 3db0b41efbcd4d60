//! A replay gives what the game got, and recording leaves the game as it was.

use std::time::{Duration, Instant};

use cullis::replay::Ending;
use cullis::*;

use crate::support::busy_game::{BusyGame, Frame};
use crate::support::recordings::take_all;
use crate::support::replays::replay;
use crate::support::*;

struct Threads;

impl JobSystem for Threads {
    fn run(&self, workers: usize, task: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(task)));
    }
}

fn play(game: &mut BusyGame, frames: usize, dt: f64, work: &dyn Fn()) -> Vec<Frame> {
    (0..frames).map(|_| game.play_frame(dt, work).unwrap()).collect()
}

/// Returns how many regions fell back, and how many objects got a coarse priority.
fn assert_replays(mut game: BusyGame, [before, recorded]: [usize; 2], dt: f64, work: &dyn Fn()) -> [u32; 2] {
    play(&mut game, before, dt, work);
    game.world.start_recording(u64::MAX).unwrap();
    let (mut frames, mut times, mut file) = (Vec::new(), Vec::new(), Vec::new());
    for number in 0..recorded {
        frames.push(game.play_frame(dt, work).unwrap());
        let stats = game.world.stats();
        times.push([stats.search_time, stats.report_time, stats.ingest_time, stats.update_time]);
        if number % 3 == 0 {
            file.extend(take_all(&mut game.world));
        }
    }
    game.world.stop_recording();
    file.extend(take_all(&mut game.world));

    let replayed = replay(&file, &game.views).unwrap();
    assert_eq!((replayed.difference, &replayed.endings[..]), (None, &[Ending::Stopped][..]));
    assert!(replayed.frames == frames, "the digests missed a difference");
    assert!(frames.iter().any(|frame| !frame.updates.is_empty() && !frame.events.is_empty()));
    let timings = replayed.timings.iter();
    assert!(timings.clone().map(|all| [all.search, all.report, all.scoring, all.updates]).eq(times));
    timings.fold([0; 2], |[fallbacks, coarse], all| [fallbacks + all.fallbacks, coarse + all.coarse])
}

#[test]
fn a_replay_gives_what_the_game_got_wherever_recording_began() {
    for (before, rate) in (0..14).chain([45, 210]).zip([30.0, 60.0, 144.0].into_iter().cycle()) {
        let config = WorldConfig::new().with_search_budget(3e-5).with_capacity(before as u32 * 500);
        let mut game = BusyGame::new(config, 900, 2e-4).unwrap();
        let floating = ViewConfig::new().with_min_render_distance(40.0).with_max_render_distance(200.0);
        game.world.set_view_config(MAIN_VIEW, &floating.with_flags(ViewFlags::all())).unwrap();
        let clock = MadeUpClock::install(&mut game.world, if before % 4 == 3 { 1e-4 } else { 0.0 });
        clock.charge_each_reading(4e-6);
        assert_replays(game, [before, 30], 1.0 / rate, &|| clock.advance(3e-6));
    }
}

#[test]
fn a_replay_follows_the_real_clock_and_job_threads() {
    let config =
        WorldConfig::new().with_search_budget(2e-5).with_ingest_budget(1e-5).with_update_budget(1e-3);
    let mut game = BusyGame::new(config, 40_000, 6e-4).unwrap();
    game.world.set_job_system(Threads, 3).unwrap();
    let work = || {
        let start = Instant::now();
        while start.elapsed() < Duration::from_nanos(300) {}
    };
    // No machine searches that many in such a budget.
    let [fallbacks, _] = assert_replays(game, [9, 26], FRAME, &work);
    assert!(fallbacks > 0);
}

#[test]
fn starting_to_record_changes_no_result() {
    let [mut recorded, mut twin] = [(); 2].map(|()| {
        let mut game = BusyGame::new(unbudgeted(), 1500, INF).unwrap();
        // Which objects a capped rate lets go in a step depends on their order, which the index decides.
        game.world.set_layer_config(1, &unbudgeted_layer()).unwrap();
        game.heeds_order = false;
        game
    });
    let in_order = |mut frame: Frame| {
        frame.events.sort_by_key(|event| (event.view, event.id, event.kind));
        frame.updates.sort_by_key(|update| update.id);
        frame
    };
    for number in 0..60 {
        if number % 5 == 2 {
            recorded.world.start_recording(if number % 2 == 0 { u64::MAX } else { 2000 }).unwrap();
        }
        let [ours, theirs] =
            [&mut recorded, &mut twin].map(|game| in_order(game.play_frame(FRAME, &|| {}).unwrap()));
        assert!(ours == theirs, "frame {number} differs");
        assert_eq!(recorded.world.self_check(), Ok(()));
        take_all(&mut recorded.world);
    }
}

#[test]
fn starting_to_record_keeps_rates_and_budgets() {
    let mut world = world_with(LayerConfig::new().with_update_budget(1e-3));
    let capped = unbudgeted_layer().with_flags(LayerFlags::CAP_RATE).with_best_rate(20.0);
    world.set_layer_config(1, &capped).unwrap();
    add_crowd(&mut world, 3000);
    for id in add_crowd(&mut world, 300) {
        world.set_object_options(id, &ObjectOptions::new().with_layer(1)).unwrap();
    }
    // A browser's, under which only what was learnt before keeps a step within its budget.
    let clock = MadeUpClock::install(&mut world, 1e-3);
    let frame = |world: &mut World| {
        clock.advance(0.0137);
        world.step(FRAME).unwrap();
        [world.updates(0).unwrap().inspect(|_| clock.advance(2e-6)).count(), world.drain(1).len()]
    };
    let usual = (0..200).map(|_| frame(&mut world)).last().unwrap();
    for _ in 0..10 {
        world.start_recording(u64::MAX).unwrap();
        let counts = frame(&mut world);
        assert!(
            counts.iter().zip(usual).all(|(count, usual)| count.abs_diff(usual) <= usual / 10),
            "{counts:?}, {usual:?}"
        );
    }
}

#[test]
fn without_room_a_recording_ends_at_a_whole_step_and_the_world_goes_on() {
    let mut lengths = Vec::new();
    for max_bytes in [0, 100, 5000, 20_000, 23_000, 30_000, 60_000] {
        let mut game = BusyGame::new(unbudgeted(), 50, INF).unwrap();
        game.world.start_recording(max_bytes).unwrap();
        let frames = play(&mut game, 60, FRAME, &|| {});
        assert!(!game.world.is_recording());
        let file = take_all(&mut game.world);
        assert!(file.len() as u64 <= max_bytes.max(64), "{} bytes waited", file.len());
        let replayed = replay(&file, &game.views).unwrap();
        assert_eq!((replayed.difference, &replayed.endings[..]), (None, &[Ending::NoRoom][..]));
        assert!(frames.starts_with(&replayed.frames));
        lengths.push(replayed.frames.len());
    }
    assert!(lengths.is_sorted() && lengths[2] == 0 && lengths[6] > 10, "{lengths:?}");
}

#[test]
fn taking_makes_room_and_the_memory_goes_with_the_last_byte() {
    let [mut game, mut twin] = [(); 2].map(|()| BusyGame::new(unbudgeted(), 50, INF).unwrap());
    game.world.start_recording(30_000).unwrap();
    let mut file = Vec::new();
    for _ in 0..200 {
        game.play_frame(FRAME, &|| {}).unwrap();
        // Never all that waits.
        file.extend(game.world.take_recording(&mut vec![0; 1 + file.len().min(1) * 4000]));
    }
    assert!(game.world.is_recording());
    game.world.stop_recording();
    let held = game.world.stats().bytes_held;
    file.extend(take_all(&mut game.world));
    assert!(game.world.stats().bytes_held + 20_000 < held);
    assert_eq!(replay(&file, &[]).unwrap().frames.len(), 200);

    twin.world.stop_recording();
    assert_eq!((twin.world.is_recording(), take_all(&mut twin.world)), (false, vec![]));
}

#[test]
fn starting_again_loses_nothing_of_the_recording_before() {
    let (mut game, mut frames) = (BusyGame::new(unbudgeted(), 50, INF).unwrap(), Vec::new());
    for length in [4, 0, 7] {
        game.world.start_recording(u64::MAX).unwrap();
        assert!(game.world.is_recording());
        frames.extend(play(&mut game, length, FRAME, &|| {}));
    }
    let replayed = replay(&take_all(&mut game.world), &game.views).unwrap();
    assert_eq!(replayed.endings, [Ending::Stopped, Ending::Stopped, Ending::CutShort]);
    assert!(replayed.frames == frames && replayed.difference.is_none());
}

/// Records these frames, and replays them.
fn assert_frames_replay(world: &mut World, count: usize, mut frame: impl FnMut(&mut World)) {
    world.start_recording(u64::MAX).unwrap();
    (0..count).for_each(|_| frame(world));
    let replayed = replay(&take_all(world), &[]).unwrap();
    assert_eq!((replayed.difference, replayed.frames.len()), (None, count));
}

#[test]
fn the_room_that_the_game_set_aside_changes_no_update() {
    let mut world = world_with(unbudgeted_layer().with_hidden_rate(10.0));
    world.set_config(&world.config().with_capacity(200_000)).unwrap();
    world.look([0.0, 0.0, -900.0], 0.0);
    scatter(&mut world, 20_000, [300.0; 3]);
    let mut dice = dice::Dice::new(1);
    assert_frames_replay(&mut world, 30, |world| {
        world.step(FRAME).unwrap();
        world.next_updates(0, &mut [Update::default(); 64]).unwrap();
        (0..300).for_each(|_| _ = world.ball(dice.point([300.0; 3]), 0.5));
        world.drain(0);
    });
}

/// The standard library's order for ties depends on how it was built, so a phone's would differ from a desktop's.
#[test]
fn equal_waits_at_the_deadline_go_by_their_ids() {
    let mut world = world_with(room_for(200));
    add_crowd(&mut world, 2000);
    (0..60).for_each(|_| _ = world.frame(FRAME));
    let updates = world.frame(30.0);
    let ties = || updates.windows(2).filter(|pair| pair[0].dt == pair[1].dt);
    assert!(ties().count() > 100 && ties().all(|pair| pair[0].id < pair[1].id));
}

#[test]
fn scenery_at_the_limits_replays() {
    for (size, shift) in [(1e12, 0.0), (6e11, 6e11)] {
        let mut world = plain_world();
        let ground = [[-size, -1.0, size], [size, -1.0, size], [0.0, -1.0, -size]];
        world.add_occluder_mesh(&ground, &[0, 1, 2], None).unwrap();
        world.add_zone(OrientedBox::aligned([0.0; 3], [size; 3]), 0).unwrap();
        world.ball([0.0, -5.0, -20.0], 1.0);
        world.shift_origin([shift, 0.0, 0.0]).unwrap();
        assert_frames_replay(&mut world, 2, |world| _ = world.frame(FRAME));
    }
}
