//! One query of each kind, each time from another place.

use std::ops::Range;

use criterion::Criterion;
use cullis::{Hit, Id, ObjectOptions, OrientedBox, Pair, Ray, Sphere, World, WorldConfig};
use fastrand::Rng;
use glam::Vec3;

use crate::common::cases::{Cases, in_turn};
use crate::common::scenes::{Scene, within};
use crate::common::worlds::{ALL_LAYERS, settled};

const REACH: f32 = 60.0;
const ROOM: usize = 64;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "queries");
    cases.whole("sphere", 1, || {
        let mut ids = [Id::default(); ROOM];
        asking(4.0..12.0, move |world, at, _| {
            world.query_sphere(Sphere::new(at.into(), REACH), ALL_LAYERS, &mut ids).unwrap()
        })
    });
    cases.whole("box", 1, || {
        let mut ids = [Id::default(); ROOM];
        asking(8.0..20.0, move |world, at, _| {
            world.query_box((at - REACH).into(), (at + REACH).into(), ALL_LAYERS, &mut ids).unwrap()
        })
    });
    cases.whole("nearest_8", 1, || {
        let mut hits = [Hit::default(); 8];
        asking(8.0..8.1, move |world, at, _| {
            world.query_nearest(at.into(), f32::INFINITY, ALL_LAYERS, &mut hits).unwrap()
        })
    });
    cases.whole("ray", 1, || {
        asking(0.2..0.8, |world, at, way| {
            world.query_ray(Ray::new(at.into(), way.into()), ALL_LAYERS).unwrap().is_some().into()
        })
    });
    cases.whole("ray_all", 1, || {
        let mut hits = [Hit::default(); ROOM];
        asking(0.3..2.0, move |world, at, way| {
            world.query_ray_all(Ray::new(at.into(), way.into()), ALL_LAYERS, &mut hits).unwrap()
        })
    });
    cases.whole("pairs", 1, || {
        let (world, ids) = settled(&Scene::cube());
        let mut pairs = vec![Pair::default(); ids.len()];
        let mut ask = move || world.query_pairs(ALL_LAYERS, ALL_LAYERS, 0.0, &mut pairs).unwrap();
        assert!((1..ids.len()).contains(&ask()), "there must be pairs, and room for them");
        ask
    });
    cases.whole("platformer_pairs", 1, || {
        in_platformer(|world, pairs| world.query_pairs(1, 1, 0.0, pairs).unwrap())
    });
    cases.whole("platformer_overlaps", 1, || in_platformer(|world, pairs| world.query_overlaps(1, 1, pairs)));
}

/// 5,000 small boxes among 50 floors that are 4,000 long.
fn in_platformer(ask: fn(&World, &mut [Pair]) -> usize) -> impl FnMut() -> usize {
    let (mut world, mut rng) = (World::new(&WorldConfig::default()).unwrap(), Rng::with_seed(5));
    for i in 0..5050 {
        let half = if i % 101 == 0 { [2000.0, 8.0, 0.0] } else { [8.0, 8.0, 0.0] };
        let shape = OrientedBox::at(within(&mut rng, Vec3::new(4000.0, 2000.0, 0.0)), half);
        world.add_box(shape, &ObjectOptions::default()).unwrap();
    }
    let mut pairs = vec![Pair::default(); 200_000];
    assert!((500..pairs.len()).contains(&ask(&world, &mut pairs)), "there must be pairs, and room for them");
    move || ask(&world, &mut pairs)
}

/// `ask` takes a place and a direction, and returns a count of matches whose mean must be `expected`.
fn asking(expected: Range<f32>, mut ask: impl FnMut(&World, Vec3, Vec3) -> usize) -> impl FnMut() -> usize {
    const PLACES: usize = 4096;
    let (scene, mut rng) = (Scene::cube(), Rng::with_seed(5));
    let (world, _) = settled(&scene);
    let mut next =
        in_turn((0..PLACES).map(|_| [scene.half, Vec3::ONE].map(|half| within(&mut rng, half))).collect());
    let mut ask_next = move || {
        let [at, way] = next();
        ask(&world, at, way)
    };
    let mean = (0..PLACES).map(|_| ask_next()).sum::<usize>() as f32 / PLACES as f32;
    assert!(expected.contains(&mean), "a query finds {mean} objects, and not {expected:?}");
    ask_next
}
