//! Why an object is hidden, and the lines that show a view.

use cullis::*;
use glam::Vec3;

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::{Act, Edits, MOTIONS};
use crate::support::play::{Play, Setting};
use crate::support::*;

fn why(world: &World, id: Id) -> Option<Hidden> {
    world.why_hidden(MAIN_VIEW, id).unwrap()
}

fn lines(world: &World, flags: u32, max_distance: f32) -> Vec<Line> {
    let count = world.debug_lines(MAIN_VIEW, flags, max_distance, &mut []).unwrap();
    let mut lines = vec![Line::default(); count];
    assert_eq!(world.debug_lines(MAIN_VIEW, flags, max_distance, &mut lines), Ok(count));
    assert!(lines.iter().all(|line| line.kind & flags != 0 && line.kind.is_power_of_two()));
    lines
}

/// Checks that the lines are the twelve edges between the corners `(±x, ±y, z)` of two rectangles.
#[track_caller]
fn assert_outline(lines: &[Line], rectangles: [[f32; 3]; 2]) {
    assert_eq!(lines.len(), 12);
    for [x, y, z] in rectangles {
        for corner in [[x, y, z], [-x, y, z], [x, -y, z], [-x, -y, z]].map(Vec3::from) {
            let ends = lines.iter().flat_map(|line| [line.start, line.finish]);
            assert_eq!(
                ends.filter(|&end| corner.distance(end.into()) < 1e-3).count(),
                3,
                "{corner} in {lines:?}"
            );
        }
    }
}

#[test]
fn each_plane_is_named() {
    let mut world = plain_world();
    world.set_clip_planes(MAIN_VIEW, &[[0.0, 0.0, 1.0, 2000.0], [0.0, -1.0, 0.0, 50.0]]).unwrap();
    let places = [
        ([-20.0, 0.0, -10.0], PLANE_LEFT),
        ([20.0, 0.0, -10.0], PLANE_RIGHT),
        ([0.0, -20.0, -10.0], PLANE_BOTTOM),
        ([0.0, 20.0, -10.0], PLANE_TOP),
        ([0.0, 0.0, -0.05], PLANE_NEAR),
        ([0.0, 0.0, -1001.0], PLANE_FAR),
        ([0.0, 60.0, -100.0], PLANE_FIRST_CLIP + 1),
    ];
    world.see();
    for (center, plane) in places {
        let id = world.ball(center, 0.01);
        assert_eq!(why(&world, id), Some(Hidden::Plane(plane)));
    }
}

#[test]
fn reasons_come_in_order_as_each_is_lifted() {
    let mut world = World::new(&unbudgeted()).unwrap();
    let id = world.ball([0.0, 0.0, -100.0], 1.0);
    world.set_object_options(id, &with!(ObjectOptions::default(), flags = OBJECT_DISABLED)).unwrap();
    world.set_view_config(MAIN_VIEW, &with!(prompt_view(), layers = 2)).unwrap();
    world.set_layer_config(0, &with!(unbudgeted_layer(), max_distance = 50.0)).unwrap();
    world.add_occluder(OrientedBox::aligned([9.0, 0.0, -10.0], [2.0; 3])).unwrap();
    let wall = world.add_occluder(OrientedBox::aligned([0.0, 0.0, -20.0], [5.0, 5.0, 1.0])).unwrap();
    let here = world.add_zone(OrientedBox::aligned([0.0; 3], [10.0; 3]), 0).unwrap();
    let there = world.add_zone(OrientedBox::aligned([0.0, 0.0, -100.0], [10.0; 3]), 0).unwrap();
    let mut lift = |reason: Hidden, change: &dyn Fn(&mut World) -> Result<(), Error>| {
        assert_eq!((world.see(), why(&world, id)), (vec![], Some(reason)));
        change(&mut world).unwrap();
    };
    lift(Hidden::NoCamera, &|world| world.set_camera_pose(MAIN_VIEW, &POSE));
    lift(Hidden::Disabled, &|world| world.set_object_options(id, &ObjectOptions::default()));
    lift(Hidden::Layer, &|world| world.set_view_config(MAIN_VIEW, &prompt_view()));
    lift(Hidden::Distance, &|world| world.set_layer_config(0, &unbudgeted_layer()));
    lift(Hidden::Occluder(wall), &|world| world.remove_occluder(wall));
    lift(Hidden::Zone(there), &|world| world.set_zone_sees(here, &[there]));
    assert_eq!((world.see(), why(&world, id)), (vec![id], None));
}

#[test]
fn exactly_the_objects_that_a_view_does_not_see_have_a_reason() {
    let mut reasons = std::collections::HashSet::new();
    for (seed, motion) in (0..).zip(MOTIONS) {
        let mut play = Play::new(Setting { seed, views: 2, occluders: 6, zones: 6, ..Setting::PLAIN }, &[0]);
        for edits in [Edits::None, Edits::Many, Edits::Scenery] {
            play.act(Act { steps: 4, motion, edits });
            let world = &play.worlds[0];
            for (view, object) in play.views.iter().flat_map(|view| play.objects.iter().map(|o| (view.id, o)))
            {
                let reason = world.why_hidden(view, object.id).unwrap();
                assert_eq!(
                    reason.is_none(),
                    world.is_visible(view, object.id).unwrap(),
                    "{reason:?}: {object:?}"
                );
                reasons.extend(reason.as_ref().map(std::mem::discriminant));
            }
            let drawn = lines(world, LINES_ALL, 500.0);
            assert!(drawn.iter().flat_map(|line| [line.start, line.finish]).flatten().all(f32::is_finite));
        }
    }
    assert_eq!(reasons.len(), 6, "every reason but the lack of a camera came up");
}

#[test]
fn the_frustum_ends_at_its_far_plane_or_where_it_is_cut_off() {
    let mut world = plain_world();
    assert_eq!(lines(&world, LINES_ALL, 100.0), []);
    world.see();
    assert_outline(&lines(&world, LINES_FRUSTUM, 5000.0), [[0.1, 0.1, -0.1], [1000.0, 1000.0, -1000.0]]);
    world.set_camera_pose(MAIN_VIEW, &CameraPose { far_distance: INF, ..POSE }).unwrap();
    world.see();
    assert_outline(&lines(&world, LINES_FRUSTUM, 30.0), [[0.1, 0.1, -0.1], [30.0, 30.0, -30.0]]);
    world.set_camera_2d(MAIN_VIEW, [-4.0, -3.0], [4.0, 3.0]).unwrap();
    world.see();
    assert_outline(&lines(&world, LINES_FRUSTUM, 7.0), [[4.0, 3.0, 7.0], [4.0, 3.0, -7.0]]);
}

#[test]
fn a_shadow_widens_from_its_occluders_face() {
    let mut world = plain_world();
    world.add_occluder(OrientedBox::aligned([0.0, 0.0, -11.0], [2.0, 1.0, 1.0])).unwrap();
    world.add_occluder(OrientedBox::aligned([0.0, 0.0, 50.0], [1.0; 3])).unwrap();
    world.see();
    let occluders = lines(&world, LINES_OCCLUDERS, 100.0);
    assert_outline(&occluders[..12], [[2.0, 1.0, -10.0], [2.0, 1.0, -12.0]]);
    assert_ne!(occluders[0].color, occluders[12].color);
    assert_outline(&lines(&world, LINES_SHADOWS, 100.0), [[2.0, 1.0, -10.0], [20.0, 10.0, -100.0]]);
}

#[test]
fn voxels_and_zones_show_what_the_view_sees() {
    let mut world = plain_world();
    scatter(&mut world, 4000, [100.0; 3]);
    let visible = world.see();
    let (seen, unseen) = (lines(&world, LINES_VOXELS, 0.0), lines(&world, LINES_HIDDEN_VOXELS, 0.0));
    assert_eq!(seen.len() + unseen.len(), 12 * world.stats().voxels as usize);
    assert!(!visible.is_empty() && seen.len() < unseen.len());
    for center in visible.iter().map(|&id| Vec3::from(world.shape(id).unwrap().bounding_sphere().center)) {
        let holds = |edges: &[Line]| {
            let some = |side: fn(Vec3, Vec3) -> glam::BVec3| {
                edges
                    .iter()
                    .flat_map(|line| [line.start, line.finish])
                    .any(|end| side(end.into(), center).all())
            };
            some(Vec3::cmple) && some(Vec3::cmpge)
        };
        assert!(seen.chunks(12).any(holds));
    }

    for z in [0.0, -50.0] {
        world.add_zone(OrientedBox::aligned([0.0, 0.0, z], [3.0, 2.0, 1.0]), 0).unwrap();
    }
    world.see();
    let zones = lines(&world, LINES_ZONES, 0.0);
    assert_outline(&zones[12..], [[3.0, 2.0, -49.0], [3.0, 2.0, -51.0]]);
    assert_ne!(zones[0].color, zones[12].color);
}

#[test]
fn lines_are_finite_whatever_the_camera() {
    const ODD: [f32; 7] = [0.0, 1e-44, 1e-20, 1.0, 1e12, 1e30, f32::MAX];
    let (mut world, mut dice, mut drawn) = (plain_world(), Dice::new(1), 0);
    world.add_occluder(OrientedBox::new([0.0, 0.0, -9.0], [2.0; 3], [0.0, 0.0, 0.0, 1.0])).unwrap();
    for _ in 0..20_000 {
        let camera = Camera { orthographic: dice.chance(0.5), ..Camera::PLAIN };
        let (mut matrices, mut plane) = ([camera.view_matrix(), camera.projection()], [0.0, 1.0, 0.0, 5.0]);
        let odd = |dice: &mut Dice| dice.pick(&ODD) * dice.pick(&[1.0, -1.0]);
        for _ in 0..2 {
            matrices[dice.below(2)][dice.below(16)] = odd(&mut dice);
            plane[dice.below(4)] = odd(&mut dice);
        }
        // Whatever is refused leaves an earlier odd value in force.
        let _ = world.set_camera(MAIN_VIEW, &matrices[0], &matrices[1], camera.depth_range);
        let _ = world.set_clip_planes(MAIN_VIEW, &[plane][..dice.below(2)]);
        world.step(FRAME).unwrap();
        for line in lines(&world, LINES_ALL, dice.pick(&ODD[..5])) {
            assert!(Vec3::from(line.start).is_finite() && Vec3::from(line.finish).is_finite(), "{line:?}");
            drawn += usize::from(line.kind == LINES_FRUSTUM);
        }
    }
    assert!(drawn > 20_000, "too few cameras drew a frustum: {drawn} lines");
}

#[test]
fn bad_input_is_refused() {
    let mut world = plain_world();
    let (id, no_view) = (world.ball([0.0; 3], 1.0), ViewId::from_bits(77));
    let refusal =
        |view, flags, distance| world.debug_lines(view, flags, distance, &mut []).unwrap_err().kind();
    assert_eq!(refusal(no_view, LINES_ALL, 1.0), ErrorKind::StaleId);
    assert_eq!(refusal(MAIN_VIEW, LINES_ALL + 1, 1.0), ErrorKind::UnknownFlag);
    assert_eq!(refusal(MAIN_VIEW, LINES_ALL, INF), ErrorKind::NotFinite);
    assert_eq!(refusal(MAIN_VIEW, LINES_ALL, -1.0), ErrorKind::Negative);
    assert_eq!(world.why_hidden(no_view, id).unwrap_err().kind(), ErrorKind::StaleId);
    world.remove_object(id).unwrap();
    assert_eq!(world.why_hidden(MAIN_VIEW, id).unwrap_err().kind(), ErrorKind::StaleId);
}
