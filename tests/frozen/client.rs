//! A shipped game: written against the released crate, and built on today's. Never edit it to make it pass.
//! It leans on inference, `const` and glob imports, which a change that looks harmless can break.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cullis::*;
use glam::*;

/// Stands for another crate's prelude. A name that Cullis exported too would be ambiguous.
mod engine {
    pub struct Camera(pub super::Vec3);
    pub struct Transform(pub super::Quat);
    pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
}
use engine::*;

const COIN: Sphere = Sphere::new([0.0, 0.0, -10.0], 1.0);
const CRATE: OrientedBox = OrientedBox::new([3.0, 0.0, -10.0], [1.0; 3], [0.0, 0.0, 0.0, 1.0]);
const WALL: OrientedBox = OrientedBox::aligned([0.0, 0.0, -50.0], [40.0, 40.0, 1.0]);
const AHEAD: Ray = Ray::new([0.0; 3], [0.0, 0.0, -1.0]);
const NOBODY: usize = Id::from_bits(Id::from_bits(0).to_bits()).index();
const FLAGS: [u32; 9] = [
    WORLD_COMBINE_VIEWS,
    OBJECT_ALWAYS_ACTIVE,
    VIEW_EVENTS | VIEW_ZONES,
    LAYER_STRICT | LAYER_CAP_RATE,
    UPDATE_ENTERED | UPDATE_OVERDUE | UPDATE_HIDDEN,
    DEPTH_ZERO_TO_ONE | DEPTH_REVERSED,
    LINES_FRUSTUM,
    EVENT_BAND,
    PLANE_FAR,
];

fn scene() -> Result<(World, [Id; 2])> {
    let mut config = WorldConfig::default();
    (config.flags, config.search_budget) = (WORLD_COMBINE_VIEWS, f32::INFINITY);
    let mut world = World::new(&config)?;
    world.set_clock(|| 0.0);
    let mut options = ObjectOptions::default();
    options.user_data = 7u8.into();
    let ids = [world.add_sphere(COIN, &options)?, world.add_box(CRATE, &Default::default())?];
    let (camera, transform) = (Camera(Vec3::ZERO), Transform(Quat::IDENTITY));
    let pose = CameraPose {
        position: camera.0.into(),
        rotation: transform.0.into(),
        vertical_fov: 1.5,
        aspect: 1.0,
        near_distance: 0.1,
        far_distance: 100.0,
    };
    world.set_camera_pose(MAIN_VIEW, &pose)?;
    Ok((world, ids))
}

#[test]
fn constants_keep_their_types_and_values() {
    assert_eq!((FLAGS, NOBODY), ([2, 2, 9, 3, 7, 3, 4, 3, 5], 0));
    // These compile only while a `u32` can be compared with, and combined with, nothing new.
    let update = Update::default();
    assert!(update.flags == Default::default() && update.flags == 0u8.into());
    assert_eq!(Event::default().kind, "0".parse().unwrap());
    assert_eq!([UPDATE_ENTERED, UPDATE_OVERDUE].iter().fold(0, |all, flag| all | flag), 3u32);
    assert!(Id::default() == Default::default());
}

#[test]
fn arguments_infer_their_types() -> Result<()> {
    let (mut world, ids) = scene()?;
    assert_eq!(Sphere::new(Vec3::X.into(), 1.0), Sphere { center: [1.0, 0.0, 0.0], radius: 1.0 });
    assert_eq!(
        OrientedBox::new(Default::default(), Vec3A::ONE.into(), Quat::IDENTITY.into()),
        OrientedBox::aligned(Vec3::ZERO.into(), Vec3::ONE.into())
    );
    assert_eq!(Ray::new(Default::default(), Vec3::NEG_Z.into()), AHEAD);
    assert_eq!(Ray::segment(Default::default(), Vec3::X.into()).max_distance, 1.0);

    world.move_object(ids[0], Default::default())?;
    world.move_objects(&[], &[])?;
    world.move_objects(&ids, &[Vec3::X.into(), Vec3::Y.into()])?;
    world.move_objects(&ids, &[Vec3::X, Vec3::Y * 9.0].map(Into::into))?;
    world.shift_origin(Vec3::X.into())?;
    assert_eq!(world.shape(ids[0])?, Sphere::new([2.0, 0.0, 0.0], 1.0).into());

    let matrix = Mat4::IDENTITY;
    world.set_camera(MAIN_VIEW, matrix.as_ref(), &matrix.to_cols_array(), Default::default())?;
    world.set_camera_2d(MAIN_VIEW, Default::default(), Vec2::splat(4.0).into())?;
    world.set_focus(MAIN_VIEW, Vec3::ZERO.into())?;
    world.set_clip_planes(MAIN_VIEW, &[Vec4::X.into()])?;
    world.step(0.25f32.into())?;
    assert_eq!(world.visible(MAIN_VIEW)?, [ids[0]]);

    let (mut found, mut hits) = ([Default::default(); 4], [Default::default(); 1]);
    assert_eq!(world.query_box(Default::default(), Vec3::splat(3.0).into(), !0, &mut found)?, 1);
    assert_eq!(world.query_nearest(Vec3::ZERO.into(), f32::INFINITY, !0, &mut hits)?, 1);
    assert_eq!((found[0], hits[0]), (ids[0], Hit { id: ids[0], distance: 1.0 }));
    assert_eq!(world.debug_lines(MAIN_VIEW, Default::default(), 1.0, &mut [])?, 0);

    let as_pointer: fn(&mut World, Id, [f32; 3]) -> std::result::Result<(), Error> = World::move_object;
    let refusal = as_pointer(&mut world, Id::default(), [0.0; 3]).unwrap_err();
    assert_eq!((refusal.kind(), refusal.batch_index()), (ErrorKind::StaleId, None));
    Ok(())
}

struct Inline(Arc<AtomicU32>);

impl JobSystem for Inline {
    fn run(&self, _workers: usize, task: &(dyn Fn() + Sync)) {
        self.0.fetch_add(1, Relaxed);
        task();
    }
}

#[test]
fn a_frame_gives_what_it_did() -> Result<()> {
    let (mut world, ids) = scene()?;
    let runs = Arc::new(AtomicU32::new(0));
    world.set_job_system(Inline(runs.clone()), 2)?;
    let wall = world.add_occluder(WALL)?;
    let behind = world.add_sphere(Sphere::new([0.0, 0.0, -80.0], 1.0), &ObjectOptions::default())?;
    let zone = world.add_zone(OrientedBox::aligned([0.0; 3], [99.0; 3]), 5)?;
    let (mut layer, mut view) = (world.layer_config(0)?, world.view_config(MAIN_VIEW)?);
    layer.flags |= LAYER_STRICT;
    (layer.update_budget, view.exit_delay) = (f32::INFINITY, 0.0);
    world.set_layer_config(0, &layer)?;
    world.set_view_config(MAIN_VIEW, &view)?;
    world.step(0.5)?;

    assert!(matches!(world.events(), [Event { kind: EVENT_ENTERED, .. }, Event { kind: EVENT_ENTERED, .. }]));
    assert!(matches!(world.zone_events(), [ZoneEvent { kind: EVENT_ZONE_SHOWN, user_data: 5, .. }]));
    assert!(world.is_zone_shown(MAIN_VIEW, zone)?);
    assert_eq!(world.why_hidden(MAIN_VIEW, behind)?, Some(Hidden::Occluder(wall)));
    assert_eq!(world.combined_visible()?.len(), 2);

    let (mut batch, mut updated) = ([Update::default(); 8], Vec::new());
    assert_eq!(world.next_updates(0, &mut batch)?.len(), 2);
    world.return_updates(0, 2)?;
    while let updates @ [_, ..] = world.next_updates(0, &mut batch)? {
        assert!(updates.iter().all(|update| update.flags & UPDATE_ENTERED != 0 && update.dt == 0.5));
        updated.extend(updates.iter().map(|update| (update.id, update.user_data)));
    }
    updated.sort();
    assert_eq!(updated, [(ids[0], 7), (ids[1], 0)]);
    assert_eq!((world.stats().handed_out, runs.load(Relaxed)), (2, 0));

    assert_eq!(world.query_ray(AHEAD, 1)?, Some(Hit { id: ids[0], distance: 9.0 }));
    assert_eq!(world.query_sphere(COIN, 1, &mut [])?, 1);
    assert_eq!(world.query_pairs(1, 1, 1.0, &mut [Pair::default()])?, 1);
    world.remove_objects(&ids)?;
    assert_eq!(world.list_objects(1).collect::<Vec<_>>(), [behind]);
    Ok(())
}
