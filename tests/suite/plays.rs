//! Long random plays against the oracle, in twin worlds with and without the proof cache.

use cullis::{MAIN_VIEW, WORLD_NO_PROOF_CACHE};
use glam::DVec3;
use proptest::prelude::*;

use crate::support::camera::Camera;
use crate::support::director::{Act, EDITS, Edits, MOTIONS, Motion};
use crate::support::play::{Layout, Play, Setting, Tally};
use crate::support::script::{Scene, scenes, scripts, settings};
use crate::support::{FRAME, property, unbudgeted, with};

const CALM: [Edits; 5] = [Edits::None, Edits::None, Edits::None, Edits::Few, Edits::Scenery];

/// Gives a tally for each play.
#[track_caller]
fn run(
    cases: u32,
    settings: impl Strategy<Value = Setting>,
    scenes: impl Strategy<Value = Vec<Scene>>,
) -> Vec<Tally> {
    property::check(cases, scripts(settings, scenes), |script| script.perform().tally)
}

fn total(tallies: &[Tally], field: fn(&Tally) -> u64) -> u64 {
    tallies.iter().map(field).sum()
}

#[track_caller]
fn assert_proofs_were_used(tallies: &[Tally]) {
    let (proven, tested) = (total(tallies, |tally| tally.proven), total(tallies, |tally| tally.tested));
    assert!(proven * 4 > tested, "only {proven} verdicts came from proofs, and {tested} from tests");
}

#[test]
fn tiny_worlds_match_the_oracle() {
    let tallies = run(60, settings(1..=60, Setting::PLAIN), scenes(10, 1..=40, &EDITS));
    assert!(total(&tallies, |tally| tally.visible) > 10_000);
}

#[test]
fn busy_worlds_match_the_oracle() {
    let tallies = run(24, settings(200..=2500, Setting::PLAIN), scenes(10, 5..=50, &EDITS));
    assert!(total(&tallies, |tally| tally.updates) > 100_000);
    assert!(total(&tallies, |tally| tally.band_changes) > 100);
    assert!(total(&tallies, |tally| tally.rewound) > 10_000);
}

#[test]
fn large_calm_worlds_match_the_oracle() {
    let tallies = run(8, settings(5000..=30_000, Setting::PLAIN), scenes(8, 15..=50, &CALM));
    assert_proofs_were_used(&tallies);
}

#[test]
fn large_busy_worlds_match_the_oracle() {
    let tallies = run(4, settings(5000..=15_000, Setting::PLAIN), scenes(10, 10..=40, &EDITS));
    assert!(total(&tallies, |tally| tally.proven) > 0);
}

#[test]
fn spent_budgets_lose_no_object() {
    let base = Setting { spent_budgets: true, views: 2, occluders: 2, zones: 2, ..Setting::PLAIN };
    let tallies = run(5, settings(3000..=12_000, base), scenes(8, 5..=25, &EDITS));
    assert!(total(&tallies, |tally| tally.fallback) > 1000);
    assert!(total(&tallies, |tally| tally.compared) > 100, "the twins were hardly compared");
}

#[test]
fn several_views_match_the_oracle() {
    let tallies =
        run(10, settings(100..=3000, Setting { views: 4, ..Setting::PLAIN }), scenes(8, 5..=30, &EDITS));
    assert!(total(&tallies, |tally| tally.visible) > 100_000);
}

#[test]
fn sizes_bands_shadow_views_and_draw_lists_match_the_oracle() {
    let base = Setting { renders: true, views: 3, ..Setting::PLAIN };
    let busy = run(12, settings(100..=2000, base), scenes(8, 5..=25, &EDITS));
    let calm = run(3, settings(5000..=12_000, Setting { views: 2, ..base }), scenes(8, 10..=30, &CALM));
    for tallies in [&busy, &calm] {
        assert!(total(tallies, |tally| tally.skipped) > 10_000);
        assert!(total(tallies, |tally| tally.band_changes) > 100);
    }
    assert!(total(&calm, |tally| tally.proven) > 1000);
}

#[test]
fn occluders_hide_what_one_covers_and_nothing_with_a_sightline() {
    let base = Setting { occluders: 10, ..Setting::PLAIN };
    let busy = run(14, settings(300..=1500, base), scenes(8, 5..=30, &EDITS));
    let calm = run(3, settings(5000..=9000, base), scenes(8, 10..=30, &CALM));
    for tallies in [&busy, &calm] {
        let (occluded, covered) =
            (total(tallies, |tally| tally.occluded), total(tallies, |tally| tally.covered));
        assert!(covered > 10_000 && covered * 2 > occluded, "{covered} of {occluded} had to be hidden");
    }
    assert_proofs_were_used(&calm);
}

#[test]
fn zones_match_the_oracle() {
    let base = Setting { zones: 7, views: 2, ..Setting::PLAIN };
    let tallies = run(9, settings(300..=5000, base), scenes(8, 5..=25, &EDITS));
    assert!(total(&tallies, |tally| tally.zoned_out) > 10_000);
}

#[test]
fn each_motion_alone_expires_proofs_in_time() {
    // Small voxels make a deep index, where limits come to cross regions that their parents had cleared.
    for (orthographic, voxel_size) in [(false, 0.0), (true, 0.0), (false, 4.0)] {
        let mut play = Play::twins(Setting { objects: 8000, layout: Layout::Flat, ..Setting::PLAIN });
        play.each(|world| world.set_config(&with!(world.config(), voxel_size = voxel_size)));
        for motion in MOTIONS {
            let half = if orthographic { [90.0; 2] } else { [0.8; 2] };
            let eye = DVec3::new(0.0, 3.0, 120.0);
            play.set_rig(Camera { eye, orthographic, half, near: 30.0, far: 250.0, ..Camera::PLAIN }.into());
            play.views[0].rig.clip_planes.push((DVec3::new(1.0, 0.0, 0.3), DVec3::new(-60.0, 0.0, 0.0)));
            play.views[0].config.min_render_distance = if orthographic { 70.0 } else { 220.0 };
            play.views[0].config.max_render_distance = play.views[0].config.min_render_distance;
            play.send_view(0);
            play.tally = Tally::default();
            (0..2).for_each(|_| play.act(Act { steps: 25, motion, edits: Edits::None }));
            assert!(motion == Motion::Cut || play.tally.proven + play.tally.reused > 0, "{motion:?}");
        }
    }
}

#[test]
fn movers_come_to_rest_and_set_off_again() {
    let mut play = Play::twins(Setting { objects: 5000, layout: Layout::Towns, ..Setting::PLAIN });
    play.set_rig(Camera { eye: DVec3::Z * 150.0, half: [0.5; 2], ..Camera::PLAIN }.into());
    for _ in 0..2 {
        (0..3).for_each(|_| play.act(Act { steps: 15, motion: Motion::Walk, edits: Edits::Movers }));
        play.act(Act { steps: 350, motion: Motion::Walk, edits: Edits::None });
        play.tally = Tally::default();
        play.act(Act { steps: 50, motion: Motion::Walk, edits: Edits::None });
        assert_proofs_were_used(&[play.tally]);
    }
}

#[test]
fn proofs_settle_four_verdicts_in_five_for_a_walking_camera() {
    for layout in [Layout::Cube, Layout::Flat, Layout::Towns] {
        let mut play = Play::new(Setting { objects: 30_000, layout, ..Setting::PLAIN }, &[0]);
        play.set_rig(Camera { eye: DVec3::new(0.0, 2.0, 60.0), half: [0.9, 0.5], ..Camera::PLAIN }.into());
        play.act(Act { steps: 10, motion: Motion::Walk, edits: Edits::None });
        play.tally = Tally::default();
        play.act(Act { steps: 80, motion: Motion::Walk, edits: Edits::None });
        let Tally { proven, tested, .. } = play.tally;
        assert!(tested > 0 && proven >= 4 * tested, "{layout:?}: {proven} proven and {tested} tested");
    }
}

#[test]
fn only_a_world_with_the_cache_reuses_a_still_frame() {
    let mut play = Play::twins(Setting { objects: 5000, ..Setting::PLAIN });
    play.set_rig(Camera::PLAIN.into());
    play.act(Act { steps: 20, motion: Motion::Still, edits: Edits::None });
    let stats = |play: &Play, world: usize| play.worlds[world].view_stats(MAIN_VIEW).unwrap();
    assert_eq!((stats(&play, 0).reused, stats(&play, 0).regions_tested, stats(&play, 1).reused), (1, 0, 0));
    play.act(Act { steps: 5, motion: Motion::Creep, edits: Edits::None });
    assert_eq!((stats(&play, 0).reused, stats(&play, 1).regions_proven), (0, 0));
}

#[test]
fn the_cache_can_be_turned_off_and_on_while_the_camera_moves() {
    let mut play = Play::twins(Setting { objects: 6000, ..Setting::PLAIN });
    for flags in [0, WORLD_NO_PROOF_CACHE].repeat(4) {
        play.worlds[0].set_config(&with!(unbudgeted(), flags = flags)).unwrap();
        play.act(Act { steps: 8, motion: Motion::Drift, edits: Edits::None });
    }
    assert!(play.tally.proven > 0);
}

#[test]
fn a_level_loaded_during_play_is_put_in_order_and_loses_nothing() {
    let mut play = Play::twins(Setting { objects: 4000, views: 2, ..Setting::PLAIN });
    for _ in 0..2 {
        // Cuts leave objects waiting to exit, and removals leave free voxels and blocks.
        play.act(Act { steps: 4, motion: Motion::Cut, edits: Edits::Movers });
        (0..8).for_each(|_| play.remove_objects(play.objects.len()));
        (0..4).for_each(|_| play.add_objects(5000));
        let order = |play: &Play| play.worlds[0].list_objects(u32::MAX).collect::<Vec<_>>();
        let before = order(&play);
        // The work is spread over steps.
        (0..3).for_each(|_| play.step(FRAME));
        let kept = before.iter().zip(order(&play)).filter(|(before, now)| *before == now).count();
        assert!(kept < before.len() / 2, "the steps left {kept} objects in their places");
        play.act(Act { steps: 16, motion: Motion::Walk, edits: Edits::Few });
    }
}
