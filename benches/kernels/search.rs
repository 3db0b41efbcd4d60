//! The kernels of a step. Each iteration is one step.

use criterion::Criterion;
use cullis::{Hidden, Id, MAIN_VIEW, OrientedBox, PLANE_FIRST_CLIP, Sphere, World};

use crate::common::cases::{Cases, in_turn};
use crate::common::voxels::{Bounds, assert_most_are_crossed};
use crate::common::worlds::Shorthand;
use crate::scenes::{GAP, OBJECTS, Sheet, Shell, cloud, in_full_view};

/// A proof has room to watch only a part of its objects.
const ONE_WATCHED_IN: usize = 8;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "search");
    for (name, scene) in
        [("plane_spheres", Sheet::scene as fn() -> _), ("plane_boxes", || Sheet::scene().as_boxes())]
    {
        cases.whole(name, OBJECTS, || {
            hiding(in_full_view(&scene()), Sheet::crosses, |world| {
                world.set_clip_planes(MAIN_VIEW, &[Sheet::plane(GAP)]).unwrap();
                Hidden::Plane(PLANE_FIRST_CLIP)
            })
        });
    }
    cases.whole("distance", OBJECTS, || {
        hiding(in_full_view(&Shell::scene()), Shell::crosses, |world| {
            world.set_focus(MAIN_VIEW, [0.0; 3]).unwrap();
            world.edit_layer(|layer| layer.max_distance = Shell::HOLLOW);
            Hidden::Distance
        })
    });
    cases.whole("occlusion", OBJECTS, || {
        hiding(in_full_view(&Sheet::scene()), Sheet::crosses, |world| {
            Hidden::Occluder(world.add_occluder(Sheet::case()).unwrap())
        })
    });
    cases.whole("zones", OBJECTS, || {
        hiding(in_full_view(&Sheet::scene()), Sheet::crosses, |world| {
            world.add_zone(OrientedBox::aligned(Sheet::eye().into(), [1.0; 3]), 0).unwrap();
            Hidden::Zone(world.add_zone(Sheet::case(), 0).unwrap())
        })
    });
    cases.whole("proof_boundary", OBJECTS / ONE_WATCHED_IN, watching);
    cases.whole("list_ids", OBJECTS, || {
        let (mut world, _) = in_full_view(&cloud());
        world.turn_proofs_off();
        assert_searches_anew(&mut world, OBJECTS);
        move || world.advance()
    });
}

/// Steps without proofs, under the one limit that `add_limit` adds and names, which must hide every object.
fn hiding(
    (mut world, ids): (World, Vec<Id>),
    crosses: fn(Bounds) -> bool,
    add_limit: impl FnOnce(&mut World) -> Hidden,
) -> impl FnMut() -> usize {
    world.turn_proofs_off();
    assert_searches_anew(&mut world, OBJECTS);
    let limit = add_limit(&mut world);
    assert_searches_anew(&mut world, 0);
    ids.iter().for_each(|&id| assert_eq!(world.why_hidden(MAIN_VIEW, id).unwrap(), Some(limit)));
    assert_most_are_crossed(&world, crosses);
    move || world.advance()
}

fn assert_searches_anew(world: &mut World, visible: usize) {
    world.advance();
    assert_eq!(world.advance(), visible);
    let stats = world.view_stats(MAIN_VIEW).unwrap();
    assert_eq!([stats.reused, stats.regions_proven, stats.regions_fallback], [0; 3]);
    assert!(stats.regions_tested * 10 >= world.stats().voxels * 9, "the search must reach most voxels");
}

/// Some objects graze a clip plane, and the rest are far behind it. The plane trembles, so that no step can
/// reuse the last, but too little to end a proof.
fn watching() -> impl FnMut() -> usize {
    // Well outside the band of doubt, or the exact test would take much of the time.
    const GRAZE: f32 = 0.1;
    let scene = Sheet::scene().changed(|i, center, _| {
        let grazing = match i / ONE_WATCHED_IN % 64 {
            0 => GAP,
            1..32 => GAP + 2.0 * GRAZE,
            _ => GAP - 2.0 * GRAZE,
        };
        Sphere::new(center.into(), if i % ONE_WATCHED_IN == 0 { grazing } else { 1.0 })
    });
    let (mut world, _) = in_full_view(&scene);
    let mut next = in_turn([GAP - GRAZE, GAP + GRAZE].map(Sheet::plane).into());
    let mut step = move |world: &mut World| {
        world.set_clip_planes(MAIN_VIEW, &[next()]).unwrap();
        world.advance()
    };
    let mut before = (0..30).fold(0, |_, _| step(&mut world));
    for _ in 0..100 {
        let visible = step(&mut world);
        let stats = world.view_stats(MAIN_VIEW).unwrap();
        assert!(stats.regions_proven > 0 && stats.regions_tested == 0, "every proof must hold: {stats:?}");
        assert_ne!(visible, before, "the watched objects must be tested");
        assert!(visible.abs_diff(OBJECTS / ONE_WATCHED_IN / 2) < 50, "half of them must be visible");
        before = visible;
    }
    move || step(&mut world)
}
