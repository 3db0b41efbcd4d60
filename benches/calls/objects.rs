//! Adding, removing and reshaping one object.

use std::time::Duration;

use criterion::Criterion;
use cullis::{OrientedBox, Shape};
use fastrand::Rng;
use glam::Quat;

use crate::common::cases::{Cases, ROUND, in_turn, time};
use crate::common::scenes::Scene;
use crate::common::worlds::{ALL_LAYERS, Shorthand, settled};

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "objects");
    for (name, scene) in [("sphere", Scene::cube as fn() -> Scene), ("box", || Scene::cube().as_boxes())] {
        cases.in_rounds(&format!("add_{name}"), || {
            let mut round = replacing(scene());
            move |count| round(count).adding
        });
        cases.in_rounds(&format!("remove_{name}"), || {
            let mut round = replacing(scene());
            move |count| round(count).removing
        });
    }
    cases.whole("set_box", 1, turning);
}

struct Round {
    removing: Duration,
    adding: Duration,
}

/// Removes some objects and adds them again, so that the world stays the same however long it runs.
fn replacing(scene: Scene) -> impl FnMut(usize) -> Round {
    let (mut world, mut ids) = settled(&scene);
    let mut rng = Rng::with_seed(4);
    let mut round = move |count: usize| {
        let first = rng.usize(..=ids.len() - count);
        let (shapes, ids) = (&scene.shapes[first..][..count], &mut ids[first..][..count]);
        let removing = time(|| ids.iter().for_each(|&id| world.remove_object(id).unwrap()));
        assert_eq!(world.count_objects(ALL_LAYERS), scene.shapes.len() - count);
        let adding = time(|| ids.iter_mut().zip(shapes).for_each(|(id, &shape)| *id = world.add(shape)));
        assert_eq!(world.count_objects(ALL_LAYERS), scene.shapes.len());
        // For the index's upkeep.
        world.advance();
        Round { removing, adding }
    };
    round(ROUND);
    round
}

/// Turns each box in its place, one way and then back, as a spinning prop does.
fn turning() -> impl FnMut() {
    let scene = Scene::cube().as_boxes();
    let (mut world, ids) = settled(&scene);
    let turned_by = |angle| {
        ids.iter().zip(&scene.shapes).map(move |(&id, shape)| {
            let Shape::Box(shape) = *shape else { panic!("the scene must hold boxes") };
            let rotation = Quat::from_rotation_y(angle) * Quat::from_array(shape.rotation);
            (id, OrientedBox { rotation: rotation.into(), ..shape })
        })
    };
    let mut next = in_turn(turned_by(0.1).chain(turned_by(0.0)).collect());
    let (id, shape) = next();
    let before = world.shape(id).unwrap();
    world.set_box(id, shape).unwrap();
    assert_ne!(world.shape(id).unwrap(), before);
    move || {
        let (id, shape) = next();
        world.set_box(id, shape).unwrap();
    }
}
