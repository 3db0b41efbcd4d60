//! Least sizes, bands by size and from the surface, draw lists and shadow views. The random plays check them too.

use cullis::*;
use glam::{DQuat, DVec3};

use crate::support::camera::Camera;
use crate::support::detail::casts_on;
use crate::support::dice::Dice;
use crate::support::solid::{Solid, wide};
use crate::support::*;

fn items_of(world: &World, view: ViewId, order: DrawOrder) -> Vec<DrawItem> {
    let mut items = vec![DrawItem::default(); world.draw_list(view, u32::MAX, order, &mut []).unwrap()];
    world.draw_list(view, u32::MAX, order, &mut items).unwrap();
    items
}

fn only_band(world: &mut World) -> u32 {
    world.step(FRAME).unwrap();
    items_of(world, MAIN_VIEW, DrawOrder::Any)[0].band
}

fn aim(world: &mut World, view: ViewId, camera: &Camera) {
    world.set_camera(view, &camera.view_matrix(), &camera.projection(), camera.depth_range).unwrap();
}

#[test]
fn a_speck_appears_at_the_least_size_and_stays_down_to_nine_tenths() {
    let mut world = world_with(unbudgeted_layer().with_min_screen_size(0.01));
    let id = world.ball([0.0; 3], 1.0);
    for (distance, is_seen) in
        [(105.0, false), (100.0, true), (111.0, true), (112.0, false), (101.0, false), (99.0, true)]
    {
        world.look([0.0, 0.0, distance], 0.0);
        assert_eq!(world.see() == [id], is_seen, "at {distance}");
        assert_eq!(world.why_hidden(MAIN_VIEW, id), Ok((!is_seen).then_some(Hidden::Size)));
    }
}

#[test]
fn the_least_size_is_exact_without_proofs_and_far_from_the_origin() {
    let mut dice = Dice::new(1);
    for offset in [0.0, 3e3, 1e6] {
        let (mut world, eye) =
            (world_with(unbudgeted_layer().with_min_screen_size(0.01)), DVec3::splat(offset + 0.015625));
        world.set_config(&with!(world.config(), flags = WORLD_NO_PROOF_CACHE)).unwrap();
        // The shift leaves the eye between two numbers of single precision.
        world.look([0.015625; 3], 0.0);
        world.shift_origin([offset as f32; 3]).unwrap();
        let mut large_enough = Vec::new();
        for _ in 0..3000 {
            let center = (eye + (dice.in_cube(0.5) - DVec3::Z) * dice.magnitude(5.0, 500.0)).as_vec3();
            let (offset, excess) =
                (center.as_dvec3() - eye, dice.pick(&[-1.0, 1.0]) * dice.magnitude(1e-6, 1e-2));
            if offset.truncate().abs().max_element() < -offset.z {
                let id = world.ball(center.into(), (0.01 * offset.length() * (1.0 + excess)) as f32);
                large_enough.extend((excess > 0.0).then_some(id));
            }
        }
        assert!(large_enough.len() > 1000 && world.see() == sorted(&large_enough), "at {offset}");
    }
}

#[test]
fn no_speck_flickers_under_a_shaking_camera() {
    let mut world = world_with(unbudgeted_layer().with_min_screen_size(0.01));
    let (mut dice, mut exits) = (Dice::new(1), 0);
    for _ in 0..20_000 {
        let [x, y, z] = dice.point([20.0, 20.0, 100.0]);
        world.ball([x, y, z - 200.0], dice.between(1.0, 3.0) as f32);
    }
    for _ in 0..300 {
        world.look(dice.point([1.0; 3]), dice.between(-0.02, 0.02) as f32);
        world.step(FRAME).unwrap();
        exits += world.events().iter().filter(|event| event.kind == EVENT_EXITED).count();
    }
    assert!((5000..15_000).contains(&world.see().len()));
    assert_eq!(exits, 0);
}

#[test]
fn the_least_size_follows_zoom_and_the_detail_scale_in_2d() {
    let mut world = world_with(unbudgeted_layer().with_min_screen_size(0.01));
    let [small, large] = [1.0, 4.0].map(|radius| world.ball([0.0, 0.0, 1e6], radius));
    let mut seen_at = |half: f32, detail_scale: f32| {
        world.set_view_config(MAIN_VIEW, &prompt_view().with_detail_scale(detail_scale)).unwrap();
        world.set_camera_2d(MAIN_VIEW, [-half; 2], [half; 2]).unwrap();
        world.see()
    };
    assert_eq!(seen_at(100.0, 1.0), [small, large]);
    assert_eq!(seen_at(200.0, 1.0), [large]);
    assert_eq!(seen_at(200.0, 2.0), [small, large]);
    assert_eq!(seen_at(200.0, 0.4), []);
}

#[test]
fn size_bands_change_past_an_edge_by_their_fraction() {
    let mut world = plain_world();
    world.ball([0.0; 3], 1.0);
    world.set_size_bands(0, &[0.1, 0.01], 0.2).unwrap();
    for (distance, band) in
        [(9.0, 0), (12.0, 0), (13.0, 1), (8.5, 1), (8.0, 0), (500.0, 2), (90.0, 2), (80.0, 1)]
    {
        world.look([0.0, 0.0, distance], 0.0);
        assert_eq!(only_band(&mut world), band, "at {distance}");
        assert_eq!(world.drain(0)[0].band, band);
    }
    world
        .set_camera_pose(MAIN_VIEW, &CameraPose { vertical_fov: 0.1, ..pose([0.0, 0.0, 80.0], 0.0) })
        .unwrap();
    assert_eq!(only_band(&mut world), 0, "through a scope");
}

#[test]
fn a_layer_has_one_kind_of_band_at_a_time() {
    let (mut world, none) = (plain_world(), (&[][..], 0.0));
    world.set_bands(0, &[10.0], 1.0).unwrap();
    assert_eq!(world.size_bands(0), Ok(none));
    world.set_size_bands(0, &[0.5, 0.1], 0.1).unwrap();
    world.set_layer_config(0, &LayerConfig::new().with_flags(LayerFlags::BANDS_FROM_SURFACE)).unwrap();
    assert_eq!((world.bands(0), world.size_bands(0)), (Ok(none), Ok((&[0.5, 0.1][..], 0.1))));
    world.set_bands(0, &[20.0], 2.0).unwrap();
    assert_eq!((world.bands(0), world.size_bands(0)), (Ok((&[20.0][..], 2.0)), Ok(none)));
}

#[test]
fn a_bridge_is_near_while_the_player_stands_at_its_end() {
    let mut world = plain_world();
    let bridge = world.block([0.0, -2.0, -300.0], [3.0, 1.0, 295.0]);
    world.set_bands(0, &[50.0], 1.0).unwrap();
    assert_eq!(only_band(&mut world), 1);
    world.set_layer_config(0, &unbudgeted_layer().with_flags(LayerFlags::BANDS_FROM_SURFACE)).unwrap();
    assert_eq!(only_band(&mut world), 0);
    // It swings away about its centre, which keeps its bounding sphere.
    let across =
        OrientedBox::aligned([0.0, -2.0, -300.0], [3.0, 1.0, 295.0]).with_rotation([0.0, 1.0, 0.0, 1.0]);
    world.set_box(bridge, across).unwrap();
    assert_eq!(only_band(&mut world), 1);
}

#[test]
fn a_draw_list_has_the_steps_camera_and_the_present_objects() {
    let mut world = plain_world();
    let [removed, moved, kept] = [10.0, 20.0, 30.0].map(|depth| world.ball([0.0, 0.0, -depth], 1.0));
    world.see();
    world.look([0.0, 0.0, 500.0], 1.0);
    world.remove_object(removed).unwrap();
    world.ball([0.0, 0.0, -5.0], 1.0);
    world.move_object(moved, [0.0, 0.0, -900.0]).unwrap();
    world.set_object_options(kept, &ObjectOptions::new().with_user_data(7)).unwrap();
    world.shift_origin([64.0, 0.0, 128.0]).unwrap();
    let outline = |item: &DrawItem| (item.id, item.user_data, item.depth, item.distance);
    let items: Vec<_> = items_of(&world, MAIN_VIEW, DrawOrder::NearFirst).iter().map(outline).collect();
    assert_eq!(items, [(kept, 7, 30.0, 30.0), (moved, 0, 900.0, 900.0)]);
}

#[test]
fn a_draw_list_has_the_bands_that_events_told_whatever_is_edited_after_the_step() {
    let kinds: [fn(&mut World); 3] = [
        |world| world.set_bands(0, &[30.0, 60.0], 4.0).unwrap(),
        |world| {
            world.set_layer_config(0, &with!(unbudgeted_layer(), flags = LAYER_BANDS_FROM_SURFACE)).unwrap();
            world.set_bands(0, &[30.0, 60.0], 4.0).unwrap();
        },
        |world| world.set_size_bands(0, &[0.05, 0.02], 0.2).unwrap(),
    ];
    let edits: [fn(&mut World, &[Id]); 4] = [
        |_, _| {},
        |world, ids| world.move_objects(ids, &vec![[0.0, 0.0, -500.0]; ids.len()]).unwrap(),
        |world, _| world.set_bands(0, &[1.0], 0.0).unwrap(),
        |world, _| world.look([0.0, 0.0, 900.0], 0.0),
    ];
    for (set_bands, edit) in kinds.into_iter().flat_map(|kind| edits.map(|edit| (kind, edit))) {
        let (mut world, mut told) = (plain_world(), std::collections::HashMap::new());
        let ids = scatter(&mut world, 3000, [100.0; 3]);
        set_bands(&mut world);
        // There and back, so that objects within the hysteresis hold either band.
        for z in [0.0, 7.0, 2.0, 4.0] {
            world.look([0.0, 0.0, z], 0.0);
            world.see();
            told.extend(world.events().iter().map(|event| (event.id, event.band)));
        }
        edit(&mut world, &ids);
        let items = items_of(&world, MAIN_VIEW, DrawOrder::Any);
        assert!(items.iter().all(|item| item.band == told[&item.id]));
        assert!((0..3).all(|band| items.iter().any(|item| item.band == band)));
    }
}

#[test]
fn size_bands_hold_in_a_view_too_small_for_single_precision() {
    let mut world = plain_world();
    world.set_camera_2d(MAIN_VIEW, [0.0; 2], [1e-40; 2]).unwrap();
    world.set_size_bands(0, &[0.1], 0.0).unwrap();
    let id = world.ball([0.0; 3], 5e-41);
    assert_eq!(only_band(&mut world), 0);
    world.set_sphere(id, Sphere::new([0.0; 3], 1e-42)).unwrap();
    assert_eq!(only_band(&mut world), 1);
    world.set_sphere(id, Sphere::new([0.0; 3], 5e-41)).unwrap();
    assert_eq!(only_band(&mut world), 0);
}

#[test]
fn a_draw_list_leaves_the_rest_of_its_buffer_alone() {
    let mut world = plain_world();
    world.set_camera_2d(MAIN_VIEW, [-200.0; 2], [200.0; 2]).unwrap();
    let untouched = with!(DrawItem::default(), user_data = 7, depth = 3.0);
    for count in 1..40 {
        world.ball([count as f32, 0.0, 0.0], 1.0);
        world.see();
        let mut items = [untouched; 64];
        assert_eq!(world.draw_list(MAIN_VIEW, 1, DrawOrder::Any, &mut items), Ok(count));
        assert!(items[count..].iter().all(|item| *item == untouched));
    }
}

#[test]
fn sprites_at_one_depth_keep_their_order_and_a_short_buffer_is_filled() {
    let mut world = plain_world();
    let ids = scatter(&mut world, 30_000, [100.0, 100.0, 0.0]);
    world.set_camera_2d(MAIN_VIEW, [-200.0; 2], [200.0; 2]).unwrap();
    world.see();
    for order in [DrawOrder::NearFirst, DrawOrder::FarFirst, DrawOrder::UserData] {
        assert!(items_of(&world, MAIN_VIEW, order).iter().map(|item| item.id).eq(ids.iter().copied()));
        let mut few = [DrawItem::default(); 101];
        assert_eq!(world.draw_list(MAIN_VIEW, 1, order, &mut few), Ok(30_000));
        assert!(few.is_sorted_by(|a, b| a.id < b.id) && few.iter().all(|item| world.is_tracked(item.id)));
    }
}

#[test]
fn keys_of_any_spread_are_put_in_order() {
    let mut dice = Dice::new(9);
    type DepthAndKey = fn(&mut Dice) -> (f64, u64);
    let spreads: [DepthAndKey; 4] = [
        |dice| (dice.between(-1e3, 1e3), dice.bits()),
        |dice| (dice.magnitude(1e-38, 1e12) * dice.pick(&[1.0, -1.0]), dice.bits() >> dice.below(64)),
        |dice| (dice.pick(&[0.0, -0.0, 1e-45, 3.0]), dice.pick(&[0, 1, u64::MAX])),
        |dice| (1e9 + dice.between(0.0, 200.0), u64::MAX - dice.below(300) as u64),
    ];
    for (spread, count) in
        spreads.into_iter().flat_map(|spread| [13, 500, 20_000].map(|count| (spread, count)))
    {
        let mut world = plain_world();
        for (z, user_data) in (0..count).map(|_| spread(&mut dice)) {
            world
                .add_sphere(
                    Sphere::new([0.0, 0.0, z as f32], 1.0),
                    &ObjectOptions::new().with_user_data(user_data),
                )
                .unwrap();
        }
        world.set_camera_2d(MAIN_VIEW, [-1.0; 2], [1.0; 2]).unwrap();
        assert_eq!(world.see().len(), count);
        let [near, far, by_data] = [DrawOrder::NearFirst, DrawOrder::FarFirst, DrawOrder::UserData]
            .map(|order| items_of(&world, MAIN_VIEW, order));
        assert!(near.is_sorted_by(|a, b| (a.depth, a.id) < (b.depth, b.id)));
        assert!(far.is_sorted_by(|a, b| (-a.depth, a.id) < (-b.depth, b.id)));
        assert!(by_data.is_sorted_by(|a, b| (a.user_data, a.id) < (b.user_data, b.id)));
    }
}

#[test]
fn a_shadow_view_reports_every_caster_and_few_others() {
    let (mut world, mut dice) = (plain_world(), Dice::new(4));
    let spheres: Vec<_> =
        (0..12_000).map(|_| Sphere::new(dice.point([200.0; 3]), dice.between(0.5, 4.0) as f32)).collect();
    let ids: Vec<_> = spheres.iter().map(|sphere| world.ball(sphere.center, sphere.radius)).collect();
    let view = world.add_view(&prompt_view()).unwrap();
    for case in 0..24 {
        let camera = Camera { rotation: dice.rotation(), half: [0.9, 0.5], ..Camera::PLAIN };
        let (rotation, depths) = (dice.rotation(), dice.pick(&[[0.0, 80.0], [50.0, 150.0], [100.0, INF]]));
        let light = match case % 3 {
            0 => Camera { eye: dice.in_cube(120.0), rotation, half: [3.0; 2], ..Camera::PLAIN },
            _ => Camera {
                eye: rotation * DVec3::Z * 500.0,
                rotation,
                orthographic: true,
                half: [400.0; 2],
                ..Camera::PLAIN
            },
        };
        aim(&mut world, MAIN_VIEW, &camera);
        aim(&mut world, view, &light);
        world.reset_receiver(view).unwrap();
        world.step(FRAME).unwrap();
        let in_frustum = world.visible(view).unwrap().to_vec();
        world.set_receiver(view, MAIN_VIEW, depths[0], depths[1]).unwrap();
        world.step(FRAME).unwrap();
        let mut casters = 0;
        for id in in_frustum {
            let sphere = spheres[ids.binary_search(&id).unwrap()];
            let solid = Solid::ball(wide(sphere.center), sphere.radius.into());
            let can_cast = solid.samples().any(|point| casts_on(&light, &camera, depths, point));
            let reason = world.why_hidden(view, id).unwrap();
            assert_eq!(reason.is_none(), world.is_visible(view, id).unwrap());
            assert!(
                reason.is_none() || reason == Some(Hidden::Receiver) && !can_cast,
                "{sphere:?} in case {case}"
            );
            casters += usize::from(can_cast);
        }
        let reported = world.visible(view).unwrap().len();
        assert!(reported <= casters * 115 / 100 + 3, "{reported} for {casters} in case {case}");
    }
}

#[test]
fn casters_have_the_bands_that_the_camera_gives_them() {
    let mut world = plain_world();
    scatter(&mut world, 8000, [150.0, 10.0, 150.0]);
    world.set_bands(0, &[40.0, 90.0], 15.0).unwrap();
    // The light is the first view, so that the order of views is not what makes this hold.
    let (light, camera) = (MAIN_VIEW, world.add_view(&prompt_view().with_detail_scale(0.8)).unwrap());
    let down = DQuat::from_rotation_x(-1.2);
    aim(
        &mut world,
        light,
        &Camera {
            eye: down * DVec3::Z * 400.0,
            rotation: down,
            orthographic: true,
            half: [300.0; 2],
            ..Camera::PLAIN
        },
    );
    world.set_layer_config(0, &unbudgeted_layer().with_min_screen_size(0.004)).unwrap();
    // It has bands of its own before it gets a receiver.
    world.step(FRAME).unwrap();
    world.set_camera_pose(camera, &POSE).unwrap();
    world.step(FRAME).unwrap();
    world.set_receiver(light, camera, 0.0, 120.0).unwrap();
    let mut compared = 0;
    for step in 0..200 {
        let phase = step as f32 * 0.05;
        world
            .set_camera_pose(camera, &pose([0.0, 0.0, 60.0 * phase.sin()], 0.7 * (1.7 * phase).sin()))
            .unwrap();
        world.step(FRAME).unwrap();
        let on_screen = items_of(&world, camera, DrawOrder::UserData);
        let mut in_slice = on_screen.iter().filter(|item| item.depth < 120.0);
        assert!(in_slice.all(|item| world.is_visible(light, item.id).unwrap()), "in step {step}");
        for caster in items_of(&world, light, DrawOrder::Any) {
            if let Ok(found) = on_screen.binary_search_by_key(&caster.id, |item| item.id) {
                assert_eq!(
                    with!(caster, depth = 0.0),
                    with!(on_screen[found], depth = 0.0),
                    "in step {step}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 100_000);

    world.remove_view(camera).unwrap();
    world.set_layer_config(0, &unbudgeted_layer()).unwrap();
    assert_eq!(world.see().len(), 8000);
}

#[test]
fn bad_values_are_named_and_change_nothing() {
    let mut world = plain_world();
    let [light, other] = [(); 2].map(|()| world.add_view(&prompt_view()).unwrap());
    world.set_receiver(light, MAIN_VIEW, 0.0, 10.0).unwrap();
    let refusals = [
        (world.set_layer_config(0, &LayerConfig::new().with_min_screen_size(-1.0)), "config.min_screen_size"),
        (
            world.set_layer_config(0, &LayerConfig::new().with_min_screen_size(f32::NAN)),
            "config.min_screen_size",
        ),
        (world.set_view_config(light, &ViewConfig::new().with_detail_scale(0.0)), "config.detail_scale"),
        (world.set_view_config(light, &ViewConfig::new().with_detail_scale(INF)), "config.detail_scale"),
        (world.set_size_bands(0, &[0.1, 0.1], 0.0), "must fall"),
        (world.set_size_bands(0, &[f32::NAN], 0.0), "sizes"),
        (world.set_size_bands(0, &[0.1], 1.0), "hysteresis"),
        (world.set_receiver(light, light, 0.0, 1.0), "camera"),
        (world.set_receiver(other, light, 0.0, 1.0), "camera"),
        (world.set_receiver(MAIN_VIEW, other, 0.0, 1.0), "light"),
        (world.set_receiver(other, MAIN_VIEW, f32::NAN, 1.0), "near_depth"),
        (world.set_receiver(other, MAIN_VIEW, 2.0, 1.0), "far_depth"),
        (DrawOrder::try_from(8).map(drop), "order"),
    ];
    for (refusal, name) in refusals {
        assert!(refusal.is_err_and(|error| error.to_string().contains(name)), "{name}: {refusal:?}");
    }
    assert_eq!(
        (world.layer_config(0), world.view_config(light)),
        (Ok(unbudgeted_layer()), Ok(prompt_view()))
    );
    assert_eq!(world.size_bands(0).unwrap().0, []);
}
