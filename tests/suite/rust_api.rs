//! Builders, typed flags, and the calls for any vector type: each gives what its plain form gives.

use cullis::*;
use glam::{Mat4, Quat, Vec2, Vec3, Vec3A};

use crate::support::*;

#[test]
fn each_builder_sets_its_own_field() {
    const WORLD: WorldConfig = WorldConfig::new()
        .with_flags(WorldFlags::COMBINE_VIEWS)
        .with_capacity(3)
        .with_voxel_size(4.0)
        .with_search_budget(5.0)
        .with_ingest_budget(6.0);
    let WorldConfig { flags, capacity, voxel_size, search_budget, ingest_budget, .. } = WORLD;
    assert_eq!((flags, capacity), (WORLD_COMBINE_VIEWS, 3));
    assert_eq!([voxel_size, search_budget, ingest_budget], [4.0, 5.0, 6.0]);

    const OBJECT: ObjectOptions = ObjectOptions::new()
        .with_flags(ObjectFlags::DISABLED)
        .with_layer(3)
        .with_importance(4.0)
        .with_user_data(5)
        .with_cost(6.0);
    let ObjectOptions { flags, layer, importance, user_data, cost, .. } = OBJECT;
    assert_eq!((flags, layer, importance, user_data, cost), (OBJECT_DISABLED, 3, 4.0, 5, 6.0));

    const VIEW: ViewConfig = ViewConfig::new()
        .with_flags(ViewFlags::ZONES)
        .with_layers(2)
        .with_max_occluders(3)
        .with_min_render_distance(4.0)
        .with_max_render_distance(5.0)
        .with_exit_delay(6.0)
        .with_margin(7.0)
        .with_cost_budget(9.0);
    assert_eq!([VIEW.flags, VIEW.layers, VIEW.max_occluders], [VIEW_ZONES, 2, 3]);
    assert_eq!([VIEW.min_render_distance, VIEW.max_render_distance], [4.0, 5.0]);
    assert_eq!([VIEW.exit_delay, VIEW.margin, VIEW.cost_budget], [6.0, 7.0, 9.0]);

    const LAYER: LayerConfig = LayerConfig::new()
        .with_flags(LayerFlags::STRICT)
        .with_max_updates(2)
        .with_best_rate(5.0)
        .with_worst_rate(4.0)
        .with_hidden_rate(3.0)
        .with_update_budget(6.0)
        .with_max_distance(7.0)
        .with_max_dt(8.0);
    assert_eq!([LAYER.flags, LAYER.max_updates], [LAYER_STRICT, 2]);
    assert_eq!([LAYER.best_rate, LAYER.worst_rate, LAYER.hidden_rate], [5.0, 4.0, 3.0]);
    assert_eq!([LAYER.update_budget, LAYER.max_distance, LAYER.max_dt], [6.0, 7.0, 8.0]);

    assert_eq!(WORLD.flags(), WorldFlags::COMBINE_VIEWS);
    assert_eq!(OBJECT.flags(), ObjectFlags::DISABLED);
    assert_eq!((VIEW.flags(), LAYER.flags()), (ViewFlags::ZONES, LayerFlags::STRICT));
}

/// So a flag that is added without its typed form fails here.
#[test]
fn the_typed_flags_are_just_those_that_a_world_accepts() {
    let mut world = plain_world();
    let id = world.ball([0.0; 3], 1.0);
    let mut accepted = |accepts: &dyn Fn(&mut World, u32) -> Result<(), Error>| {
        (0..32).map(|bit| 1 << bit).filter(|&flag| accepts(&mut world, flag).is_ok()).sum::<u32>()
    };
    assert_eq!(
        accepted(&|world, flag| world
            .set_config(&WorldConfig::new().with_flags(WorldFlags::from_bits_retain(flag)))),
        WorldFlags::all().bits()
    );
    let options = |flag| ObjectOptions::new().with_flags(ObjectFlags::from_bits_retain(flag));
    assert_eq!(
        accepted(&|world, flag| world.set_object_options(id, &options(flag))),
        ObjectFlags::all().bits()
    );
    let view = |flag| ViewConfig::new().with_flags(ViewFlags::from_bits_retain(flag));
    assert_eq!(
        accepted(&|world, flag| world.set_view_config(MAIN_VIEW, &view(flag))),
        ViewFlags::all().bits()
    );
    let layer = |flag| LayerConfig::new().with_flags(LayerFlags::from_bits_retain(flag));
    assert_eq!(accepted(&|world, flag| world.set_layer_config(0, &layer(flag))), LayerFlags::all().bits());
    assert_eq!(LineFlags::all().bits(), LINES_ALL);
    assert_eq!(ViewFlags::default().bits(), ViewConfig::default().flags);
}

#[test]
fn events_updates_and_lines_read_with_their_types() {
    let mut world = world_with(unbudgeted_layer().with_hidden_rate(60.0));
    world.set_bands(0, &[20.0], 0.0).unwrap();
    let id = world.ball([0.0, 0.0, -10.0], 1.0);
    let mut frame_at = |z| {
        world.move_object(id, [0.0, 0.0, z]).unwrap();
        let updates = world.frame(FRAME);
        (world.events()[0].kind(), updates[0].flags())
    };
    assert_eq!(frame_at(-10.0), (EventKind::Entered, UpdateFlags::ENTERED | UpdateFlags::OVERDUE));
    assert_eq!(frame_at(-30.0), (EventKind::Band, UpdateFlags::empty()));
    assert_eq!(frame_at(30.0), (EventKind::Exited, UpdateFlags::HIDDEN));
    assert_eq!(
        (Event::default().kind(), ZoneEvent::default().kind()),
        (EventKind::Unknown, ZoneEventKind::Unknown)
    );

    world.add_zone(OrientedBox::at(Vec3::NEG_Z * 9.0, Vec3::ONE), 0).unwrap();
    world.see();
    assert_eq!(world.zone_events()[0].kind(), ZoneEventKind::Shown);
    let mut lines = [Line::default(); 12];
    assert_eq!(world.debug_lines_of(MAIN_VIEW, LineFlags::ZONES, 9.0, &mut lines), Ok(12));
    assert_eq!(lines.map(|line| line.kind()), [LineFlags::ZONES; 12]);
    world.add_zone(OrientedBox::at(Vec3::ZERO, Vec3::ONE), 0).unwrap();
    world.see();
    assert_eq!(world.zone_events()[1].kind(), ZoneEventKind::Hidden);
}

#[test]
fn shapes_rays_and_poses_take_glams_types() {
    let (a, b, turn) = (Vec3::new(1.0, 2.0, 3.0), Vec3A::new(4.0, 5.0, 6.0), Quat::from_rotation_y(1.0));
    assert_eq!(Sphere::at(b, 2.0), Sphere::new(b.into(), 2.0));
    assert_eq!(OrientedBox::at(a, b), OrientedBox::aligned(a.into(), b.into()));
    assert_eq!(OrientedBox::at(a, b).with_rotation(turn), OrientedBox::new(a.into(), b.into(), turn.into()));
    assert_eq!(Ray::along(a, b), Ray::new(a.into(), b.into()));
    assert_eq!(Ray::between(a, b), Ray::segment(a.into(), b.into()));
    const LENS: CameraPose = CameraPose::perspective(POSE.vertical_fov, 1.0, 0.1, 1000.0);
    assert_eq!(LENS, POSE);
    let moved = CameraPose { position: a.into(), rotation: turn.into(), ..POSE };
    assert_eq!(LENS.with_position(a).with_rotation(turn), moved);
}

#[test]
fn moves_queries_and_the_focus_take_glams_types() {
    let mut world = plain_world();
    let [id, _] = [world.ball([0.0; 3], 1.0), world.ball([50.0; 3], 1.0)];
    world.move_object_to(id, Vec3A::new(1.0, 2.0, 3.0)).unwrap();
    world.shift_origin_by(Vec3::X).unwrap();
    assert_eq!(world.shape(id), Ok(Sphere::new([2.0, 2.0, 3.0], 1.0).into()));

    let (mut ids, mut hits) = ([Id::default(); 2], [Hit::default()]);
    assert_eq!(world.query_box_between(Vec3::ZERO, Vec3A::splat(5.0), 1, &mut ids), Ok(1));
    assert_eq!(world.query_nearest_to(Vec3::new(2.0, 2.0, 0.0), INF, 1, &mut hits), Ok(1));
    assert_eq!((ids[0], hits[0]), (id, Hit { id, distance: 2.0 }));

    world.set_camera_2d_between(MAIN_VIEW, Vec2::ZERO, Vec2::splat(9.0)).unwrap();
    world.set_focus_at(MAIN_VIEW, Vec3::new(2.0, 6.0, 3.0)).unwrap();
    let updates = world.frame(FRAME);
    assert_eq!((ids_of(&updates), updates[0].distance), (vec![id], 4.0));
}

#[test]
fn each_depth_range_finds_the_near_and_far_planes_of_its_matrix() {
    for (range, near, far) in [
        (DepthRange::MinusOneToOne, -1.0, 1.0),
        (DepthRange::ZeroToOne, 0.0, 1.0),
        (DepthRange::OneToMinusOne, 1.0, -1.0),
        (DepthRange::OneToZero, 1.0, 0.0),
    ] {
        let mut world = plain_world();
        let ids = [-9.5, -10.5, -10.9, -11.5].map(|z| world.ball([0.0, 0.0, z], 0.01));
        let projection =
            Mat4::from_translation(Vec3::Z * near) * Mat4::from_scale(Vec3::new(1.0, 1.0, near - far));
        world
            .set_camera_matrices(MAIN_VIEW, Mat4::from_translation(Vec3::Z * 10.0), projection, range)
            .unwrap();
        assert_eq!(world.see(), ids[1..3], "{range:?}");
        assert_eq!(world.why_hidden(MAIN_VIEW, ids[0]), Ok(Some(Hidden::Plane(PLANE_NEAR))), "{range:?}");
    }
}

/// Moves by `move_objects_to` and by `move_objects` must agree, in what they do and in what they refuse.
fn check_batch_moves<T: AsRef<[f32; 3]>>(element: impl Fn(usize, Vec3) -> T) {
    let [(mut world, ids), (mut twin, _)] = [(); 2].map(|()| {
        let mut world = plain_world();
        let ids = add_crowd(&mut world, 9);
        (world, ids)
    });
    let line = |step: Vec3| (0..9).map(|i| step * i as f32).collect::<Vec<_>>();
    let (good, other) = (line(Vec3::new(1.0, 2.0, 3.0)), line(Vec3::ONE));
    let (mut stale, mut not_finite) = (ids.clone(), other.clone());
    (stale[7], not_finite[5].z) = (Id::default(), f32::NAN);
    for (ids, centers, is_valid) in [
        (&ids[..], &good[..], true),
        (&[], &[], true),
        (&ids, &[], false),
        (&ids, &other[1..], false),
        (&stale, &not_finite, false),
        (&ids, &not_finite, false),
    ] {
        let elements: Vec<_> = centers.iter().enumerate().map(|(i, &center)| element(i, center)).collect();
        let arrays: Vec<_> = centers.iter().map(Vec3::to_array).collect();
        let result = world.move_objects_to(ids, &elements).map_err(|error| error.to_string());
        assert_eq!(result, twin.move_objects(ids, &arrays).map_err(|error| error.to_string()));
        assert_eq!(result.is_ok(), is_valid);
    }
    for (id, center) in ids.into_iter().zip(good) {
        assert_eq!(world.shape(id).unwrap().bounding_sphere().center, center.to_array());
    }
}

#[test]
fn batch_moves_read_vectors_of_any_stride() {
    check_batch_moves(|_, center| center);
    check_batch_moves(|_, center| Vec3A::from(center));
}

#[test]
fn batch_moves_read_a_centre_wherever_a_component_keeps_it() {
    struct Buffered([Vec3; 2], usize);
    impl AsRef<[f32; 3]> for Buffered {
        fn as_ref(&self) -> &[f32; 3] {
            self.0[self.1].as_ref()
        }
    }
    let buffered = |current: usize, center| {
        let mut both = [Vec3::NAN; 2];
        both[current] = center;
        Buffered(both, current)
    };
    check_batch_moves(|_, center| buffered(1, center));
    check_batch_moves(|i, center| buffered(i % 2, center));
    check_batch_moves(|_, center| Box::new(center.to_array()));
}
