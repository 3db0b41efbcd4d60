//! The job system, on real threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cullis::*;
use glam::DVec3;

use crate::support::camera::Camera;
use crate::support::director::{Act, Edits, Motion};
use crate::support::play::{Play, Setting};
use crate::support::rays::blocker::Caster;
use crate::support::rays::samples::fusing_view;
use crate::support::rays::scene::{Kind, Scene};
use crate::support::solid::{narrow, wide};
use crate::support::*;

#[derive(Clone, Default)]
struct Threads {
    runs: Arc<AtomicUsize>,
    /// Makes none of the calls, as a pool that is too busy might.
    idle: bool,
}

impl JobSystem for Threads {
    fn run(&self, workers: usize, task: &(dyn Fn() + Sync)) {
        self.runs.fetch_add(1, Relaxed);
        std::thread::scope(|scope| (0..workers).filter(|_| !self.idle).for_each(|_| _ = scope.spawn(task)));
    }
}

#[test]
fn results_are_identical_for_any_number_of_workers() {
    let mut play = Play::new(Setting { objects: 110_000, views: 2, occluders: 2, ..Setting::PLAIN }, &[0; 4]);
    let pools = [false, false, true].map(|idle| Threads { idle, ..Threads::default() });
    for ((world, pool), workers) in play.worlds[1..].iter_mut().zip(&pools).zip([2, MAX_WORKERS, 3]) {
        world.set_job_system(pool.clone(), workers).unwrap();
    }
    play.set_rig(Camera { eye: DVec3::Z * 330.0, ..Camera::PLAIN }.into());
    play.set_layer(0, room_for(5000));
    let acts = [(Motion::Walk, Edits::None), (Motion::Turn, Edits::Many), (Motion::Drift, Edits::Movers)];
    for (motion, edits) in acts.into_iter().flat_map(|act| [act; 4]).chain([(Motion::Cut, Edits::Few); 3]) {
        play.act(Act { steps: 1, motion, edits });
        for (view, world) in
            play.views.iter().flat_map(|view| play.worlds.iter().map(|world| (view.id, world)))
        {
            assert!(
                world.visible(view) == play.worlds[0].visible(view),
                "the order of a visible list differs"
            );
            assert!(world.combined_visible() == play.worlds[0].combined_visible());
        }
    }
    assert!(pools.iter().all(|pool| pool.runs.load(Relaxed) >= 12), "the job system was hardly used");
}

/// A dense crowd among occluders of all kinds. A second view takes it all in, so that the workers always wake.
fn crowded_scene(pool: &Threads, workers: u32) -> (Scene, ViewId, Vec<Id>) {
    let mut scene = Scene::new(2, &[Kind::Boxes, Kind::Meshes, Kind::Fields]);
    let Scene { world, dice, site, .. } = &mut scene;
    let add = |_| world.ball(narrow(site.origin + dice.in_cube(40.0) * site.scale), 0.2 * site.scale as f32);
    let ids = (0..150_000).map(add).collect();
    let overview = world.add_view(&fusing_view()).unwrap();
    let [min, max] = [-41.0, 41.0].map(|side| (site.origin + side * site.scale).truncate().as_vec2());
    world.set_camera_2d_between(overview, min, max).unwrap();
    world.set_job_system(pool.clone(), workers).unwrap();
    (scene, overview, ids)
}

#[test]
fn fused_occluders_hide_the_same_for_any_number_of_workers() {
    let (pool, mut fused) = (Threads::default(), 0);
    let mut scenes = [1, 2, MAX_WORKERS].map(|workers| crowded_scene(&pool, workers));
    for _ in 0..10 {
        let [alone, few, most] = scenes.each_mut().map(|(scene, overview, _)| {
            scene.cut();
            scene.stir();
            scene.world.step(FRAME).unwrap();
            [MAIN_VIEW, *overview].map(|view| scene.world.visible(view).unwrap().to_vec())
        });
        assert!(alone == few && alone == most, "the visible lists differ");
        let (scene, _, ids) = &scenes[2];
        // In so dense a crowd, whole regions are hidden at once.
        let viewer = scene.viewer();
        let caster = Caster::new(&viewer, &scene.blockers, 0.0);
        for &id in ids.iter().step_by(20) {
            let why = scene.world.why_hidden(MAIN_VIEW, id).unwrap();
            assert_eq!(Ok(why.is_none()), scene.world.is_visible(MAIN_VIEW, id), "{why:?}");
            let center = wide(scene.world.shape(id).unwrap().bounding_sphere().center);
            assert!(why.is_none() || caster.sees(center) != Some(true), "{why:?} hides {center}");
            fused += usize::from(why == Some(Hidden::FusedOccluders));
        }
    }
    let runs = pool.runs.load(Relaxed);
    assert!(fused > 1000 && runs >= 10, "{fused} were hidden, in {runs} runs of the workers");
}

#[test]
fn a_small_world_does_not_wake_the_workers() {
    let (mut world, pool) = (plain_world(), Threads::default());
    world.set_job_system(pool.clone(), 8).unwrap();
    add_crowd(&mut world, 2000);
    assert_eq!((world.frame(FRAME).len(), pool.runs.load(Relaxed)), (2000, 0));
}

#[test]
fn worlds_on_separate_threads_give_the_same_answers() {
    let play = || {
        let mut play = Play::new(Setting::PLAIN, &[0]);
        play.act(Act { steps: 40, motion: Motion::Cut, edits: Edits::Many });
        play.worlds.remove(0)
    };
    let mut worlds =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(play)).map(|run| run.join().unwrap()));
    let [a, b, c] = worlds.each_mut().map(|world| world.frame(FRAME));
    assert!(!a.is_empty() && a == b && b == c);
}
