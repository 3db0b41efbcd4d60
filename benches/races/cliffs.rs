//! Things that a game does and that should cost little. The rival is Cullis without them.

use cullis::{Id, ObjectOptions, OrientedBox, Sphere, World};

use crate::common::scenes::{Camera, Path, Scene};
use crate::common::worlds::Shorthand;
use crate::harness::{Races, Rules, side, timed};
use crate::ours::Cullis;
use crate::{Culler, MakeScene, culling, framing};

const WITHOUT: Rules = Rules::against("without it");

/// A square of boxes on the open million's land, but for those near the camera.
fn distant_boxes(across: usize) -> impl Iterator<Item = OrientedBox> {
    let place = move |i: usize| 20_000.0 * (i as f32 / across as f32 - 0.5);
    let centers = (0..across * across).map(move |i| [place(i % across), 0.0, place(i / across)]);
    centers.filter(|[x, _, z]| x.hypot(*z) > 2500.0).map(|center| OrientedBox::aligned(center, [20.0; 3]))
}

fn nudge_all(world: &mut World) {
    let ids: Vec<_> = world.list_objects(u32::MAX).collect();
    let nudged = |&id: &Id| world.shape(id).unwrap().bounding_sphere().center.map(|value| value + 0.01);
    let centers: Vec<_> = ids.iter().map(nudged).collect();
    world.move_objects(&ids, &centers).unwrap();
    (0..200).for_each(|_| world.step(1.0 / 60.0).unwrap());
}

type Change = fn(&mut World);

pub fn all(races: &mut Races) {
    let rows: [(&str, MakeScene, Change); 4] = [
        ("cliffs/nudged", Scene::open_million, nudge_all),
        ("cliffs/occluders", Scene::open_million, |world| {
            distant_boxes(256).for_each(|shape| _ = world.add_occluder(shape).unwrap());
        }),
        ("cliffs/zones", Scene::open_million, |world| {
            distant_boxes(128).for_each(|shape| _ = world.add_zone(shape, 0).unwrap());
        }),
        ("cliffs/bands", Scene::dense_million, |world| {
            world.set_bands(0, &[100.0, 300.0, 600.0], 5.0).unwrap();
        }),
    ];
    for (name, scene, change) in rows {
        races.race(name, WITHOUT, || {
            let scene = scene();
            let mut sides = [(); 2].map(|()| Cullis::new(&scene).with_events());
            change(&mut sides[1].world);
            sides.map(|ours| culling(ours, Path::Walk, &scene))
        });
    }
    // A whole frame. Once in ten seconds is more than the room allows, so every hidden object is due.
    races.race("cliffs/hidden-rate", WITHOUT, || {
        let scene = Scene::open_million();
        [0.0, 0.1].map(|rate| {
            let mut ours = Cullis::new(&scene).with_events();
            ours.world.edit_layer(|layer| layer.hidden_rate = rate);
            ours.world.step(10.0).unwrap();
            framing(ours, &scene)
        })
    });
    // Only the step is timed.
    races.race("cliffs/sparks", WITHOUT, || {
        let scene = Scene::cube();
        [0, 3000].map(|count| {
            let spark = |i: usize| Sphere::new([i as f32 * 0.01, (i % 50) as f32, (i % 7) as f32], 0.1);
            let (sparks, mut ids): (Vec<_>, _) =
                ((0..count).map(spark).collect(), vec![Id::default(); count]);
            side(Cullis::new(&scene).with_events(), move |ours, frame| {
                ours.world.add_spheres(&sparks, None, &ObjectOptions::default(), &mut ids).unwrap();
                ours.world.remove_objects(&ids).unwrap();
                let camera = Camera::on(Path::Walk, frame, 1.0);
                timed(|| ours.cull(&camera))
            })
        })
    });
}
