//! Rays in random scenes of boxes, meshes and heightfields: nothing that one reaches is hidden.

use cullis::*;
use glam::{DVec2, DVec3};
use proptest::prelude::*;

use crate::support::property::check;
use crate::support::rays::blocker::Caster;
use crate::support::rays::scene::{Kind, Scene};
use crate::support::rays::targets::{Aim, nearest_point, point_on, shape_beside};
use crate::support::rays::viewer::SCREEN;
use crate::support::solid::{Solid, narrow};
use crate::support::*;

const ALL: [Kind; 3] = [Kind::Boxes, Kind::Meshes, Kind::Fields];
const MIXES: [&[Kind]; 4] = [&[Kind::Boxes], &[Kind::Meshes], &[Kind::Fields], &ALL];

#[derive(Clone, Copy, PartialEq, Debug)]
enum Role {
    /// It reaches to a point that can only just be seen.
    Hard,
    /// The host meant it to be at its point, on a surface.
    Laid,
    /// It is around a point that is well behind an occluder.
    Behind,
}

struct Target {
    id: Id,
    point: DVec3,
    role: Role,
}

#[derive(Default)]
struct Tally {
    hard_and_seen: usize,
    behind: usize,
    behind_and_hidden: usize,
}

fn add_targets(scene: &mut Scene) -> Vec<Target> {
    let (viewer, margin, scale) = (scene.viewer(), f64::from(scene.config.margin), scene.site.scale);
    let Scene { dice, world, blockers, shifted, .. } = scene;
    let caster = Caster::new(&viewer, blockers, *shifted);
    let (aim, options) = (Aim { caster: &caster, blockers, scale }, ObjectOptions::default());
    let target = |number: usize| {
        let role = [Role::Hard, Role::Hard, Role::Hard, Role::Laid, Role::Behind][number % 5];
        let blocker = &blockers[dice.below(blockers.len())];
        let point = match role {
            Role::Hard => aim.hard_point(dice)?,
            Role::Laid => point_on(dice, blocker, false),
            Role::Behind => aim.blocked_point(dice)?,
        };
        let id = match shape_beside(dice, point, margin, scale) {
            _ if role == Role::Laid => world.ball(narrow(point), 0.0),
            Shape::Box(shape) => world.add_box(shape, &options).unwrap(),
            shape => world.add_sphere(shape.bounding_sphere(), &options).unwrap(),
        };
        Some(Target { id, point, role })
    };
    (0..400).filter_map(target).collect()
}

/// Fails if the depth buffer has a depth for this place behind which something can be seen.
fn check_depth(scene: &Scene, caster: &Caster, depths: &[f32], place: DVec2) {
    let Some(line) = caster.viewer.line_at(place) else { return };
    let depth = f64::from(depths[place.y as usize * DEPTH_BUFFER_WIDTH as usize + place.x as usize]);
    assert!(!depth.is_nan());
    // The depth was rounded on its way out.
    let to_eye = caster.viewer.depth_of(caster.viewer.eyes[0]).abs();
    let behind = depth.max(line.kept[0]) + 3e-7 * (depth.abs() + to_eye) + 1e-9 * scene.site.scale;
    if behind < line.kept[1] {
        let hit = caster.hit(&line);
        assert!(
            hit <= behind,
            "{place} has the depth {depth}, but is open to {hit}: {line:?} {:?}",
            scene.rig
        );
    }
}

fn check_step(scene: &mut Scene, targets: &[Target], tally: &mut Tally) {
    let (visible, viewer, margin) = (scene.world.see(), scene.viewer(), f64::from(scene.config.margin));
    let caster = Caster::new(&viewer, &scene.blockers, scene.shifted);
    let depths: Vec<_> = scene.world.depth_buffer(MAIN_VIEW).unwrap().collect();
    assert_eq!(scene.world.self_check(), Ok(()));
    let is_spent = scene.world.view_stats(MAIN_VIEW).unwrap().regions_fallback > 0;
    for &Target { id, point, role } in targets {
        let (why, shape) = (scene.world.why_hidden(MAIN_VIEW, id).unwrap(), scene.world.shape(id).unwrap());
        let is_visible = visible.binary_search(&id).is_ok();
        assert!(why.is_none() == is_visible || is_spent && is_visible, "{why:?} for {shape:?}");
        check_depth(scene, &caster, &depths, viewer.place_of(point));
        let is_occluded = matches!(why, Some(Hidden::Occluder(_) | Hidden::FusedOccluders));
        let witness = match role {
            Role::Laid if scene.shifted == 0.0 => {
                point
                    - viewer
                        .line_at(viewer.place_of(point))
                        .map_or(DVec3::ZERO, |line| line.way * 1e-8 * scene.site.scale)
            }
            _ => nearest_point(shape, margin, point),
        };
        if is_occluded {
            let solid = Solid::from(shape);
            let others = solid.samples().step_by(2).filter(|_| role != Role::Laid);
            let seen = others.chain([witness]).find(|&point| caster.sees(point) == Some(true));
            assert!(
                seen.is_none(),
                "{why:?} hides {role:?} {shape:?}, seen at {seen:?}: {:?} {:?}",
                scene.rig,
                scene.rectangle
            );
        }
        tally.hard_and_seen += usize::from(role == Role::Hard && caster.sees(witness) == Some(true));
        tally.behind += usize::from(role == Role::Behind);
        tally.behind_and_hidden += usize::from(role == Role::Behind && is_occluded);
    }
}

/// The scene is seen from three cameras, with edits or a shift of the origin between them.
fn play(seed: u64, kinds: &[Kind]) -> Tally {
    let (mut scene, mut tally) = (Scene::new(seed, kinds), Tally::default());
    for _ in 0..3 {
        let mut targets = add_targets(&mut scene);
        check_step(&mut scene, &targets, &mut tally);
        if scene.dice.chance(0.2) {
            let offset = scene.shift_origin();
            targets.iter_mut().for_each(|target| target.point += offset);
            check_step(&mut scene, &targets, &mut tally);
        }
        scene.world.clear_objects(u32::MAX);
        scene.edit();
        if scene.dice.chance(0.3) {
            let targets = add_targets(&mut scene);
            check_step(&mut scene, &targets, &mut tally);
            scene.world.clear_objects(u32::MAX);
        }
        scene.cut();
    }
    tally
}

fn assert_sound(cases: u32, kinds: &[Kind], least_share_hidden: f64) {
    let tallies = check(cases, any::<u64>().no_shrink(), |seed| play(seed, kinds));
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>() as f64;
    let share = sum(|tally| tally.behind_and_hidden) / sum(|tally| tally.behind);
    assert!(share > least_share_hidden, "only {share} of what is behind occluders was hidden");
    assert!(sum(|tally| tally.hard_and_seen) > 150.0 * tallies.len() as f64, "few hard places were found");
}

#[test]
fn boxes_hide_nothing_that_a_ray_reaches() {
    assert_sound(300, &[Kind::Boxes], 0.7);
}

#[test]
fn meshes_hide_nothing_that_a_ray_reaches() {
    assert_sound(301, &[Kind::Meshes], 0.7);
}

#[test]
fn heightfields_hide_nothing_that_a_ray_reaches() {
    assert_sound(70, &[Kind::Fields], 0.5);
}

#[test]
fn all_kinds_together_hide_nothing_that_a_ray_reaches() {
    assert_sound(35, &ALL, 0.7);
}

#[test]
fn every_pixel_of_the_depth_buffer_is_blocked_by_its_depth() {
    let finite = check(40, any::<u64>().no_shrink(), |seed| {
        let mut scene = Scene::new(seed, MIXES[seed as usize % 4]);
        scene.world.see();
        let (viewer, depths) =
            (scene.viewer(), scene.world.depth_buffer(MAIN_VIEW).unwrap().collect::<Vec<_>>());
        let caster = Caster::new(&viewer, &scene.blockers, 0.0);
        for pixel in (0..depths.len()).filter(|&pixel| depths[pixel] != INF) {
            let corner = DVec2::new((pixel % SCREEN.x as usize) as f64, (pixel / SCREEN.x as usize) as f64);
            let inside = [(); 2].map(|()| scene.dice.between(-1.0, 2.0).clamp(0.0, 1.0 - 1e-9));
            check_depth(&scene, &caster, &depths, corner + DVec2::from(inside));
        }
        depths.iter().filter(|depth| depth.is_finite()).count()
    });
    assert!(finite.iter().sum::<usize>() > 5000 * finite.len(), "few pixels were covered");
}

#[test]
fn a_spent_budget_hides_less_and_never_more() {
    let cut_short = check(60, any::<u64>().no_shrink(), |seed| {
        let mut scene = Scene::new(seed, MIXES[seed as usize % 4]);
        let (targets, clock) = (add_targets(&mut scene), MadeUpClock::install(&mut scene.world, 0.0));
        let (fewest, mut cut_short) = (scene.world.see(), 0);
        clock.charge_each_reading(1e-6);
        for readings in [0.0, 3.0, 4.0, 6.0, 12.0] {
            scene.world.set_config(&with!(unbudgeted(), search_budget = readings * 1e-6)).unwrap();
            scene.stir();
            check_step(&mut scene, &targets, &mut Tally::default());
            let visible = sorted(scene.world.visible(MAIN_VIEW).unwrap());
            assert!(fewest.iter().all(|id| visible.binary_search(id).is_ok()), "in {readings} readings");
            let is_spent = scene.world.view_stats(MAIN_VIEW).unwrap().regions_fallback > 0;
            assert!(is_spent || visible == fewest, "less is hidden, and the stats do not say why");
            let has_drawn = scene.world.depth_buffer(MAIN_VIEW).unwrap().any(f32::is_finite);
            cut_short += usize::from(has_drawn && visible != fewest);
        }
        cut_short
    });
    let times = cut_short.iter().sum::<usize>();
    assert!(times > cut_short.len() / 2, "drawing ended half way only {times} times");
}
