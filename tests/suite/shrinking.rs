//! Planted failures, which the runner of the property tests must shrink.

use std::cell::Cell;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::Config;

use crate::support::director::{EDITS, Edits, Motion};
use crate::support::play::{Layout, Setting};
use crate::support::property::{config, try_check};
use crate::support::script::{Script, scenes, scripts, settings};

fn large_scripts() -> impl Strategy<Value = Script> {
    let base = Setting { views: 3, occluders: 4, zones: 2, ..Setting::PLAIN };
    scripts(settings(200..=400, base), scenes(8, 10..=20, &EDITS))
}

#[test]
fn a_failing_play_shrinks_to_the_least_that_fails() {
    let planted = |script: Script| {
        let has_motion = script.scenes.iter().any(|scene| scene.act.motion != Motion::Still);
        let play = script.perform();
        assert!(!(has_motion && play.steps >= 3 && script.setting.objects >= 7), "planted");
    };
    let unhurried = Config { max_shrink_time: 600_000, ..config(20) };
    let (smallest, why) = try_check(unhurried, large_scripts(), planted).unwrap_err();
    assert!(why.contains("shrinking.rs") && why.ends_with("planted"), "{why}");

    let Setting { objects, views, occluders, zones, layout, scale, distance_from_origin, .. } =
        smallest.setting;
    assert_eq!((objects, views, occluders, zones), (7, 1, 0, 0), "{smallest}");
    assert_eq!((layout, scale, distance_from_origin), (Layout::Cube, 1.0, 0.0), "{smallest}");
    let [scene] = smallest.scenes[..] else { panic!("one scene is enough: {smallest}") };
    assert_eq!((scene.refits_views, scene.act.edits), (false, Edits::None), "{smallest}");
    let act = "Act { steps: 3, motion: Motion::Creep, edits: Edits::None }";
    assert!(smallest.to_string().contains(act), "{smallest}");
}

#[test]
fn shrinking_ends_when_its_time_is_up_and_gives_a_case_that_fails() {
    assert!(config(1).max_shrink_time > 0, "0 is no limit");
    let tries = Cell::new(0);
    let slow = |script: Script| {
        tries.set(tries.get() + 1);
        std::thread::sleep(Duration::from_millis(20));
        assert!(script.scenes.len() < 4);
    };
    let hurried = Config { max_shrink_time: 10, ..config(1) };
    let (smallest, _) = try_check(hurried, large_scripts(), slow).unwrap_err();
    assert!(tries.get() <= 2 && smallest.scenes.len() >= 7, "after {} tries: {smallest}", tries.get());
}
