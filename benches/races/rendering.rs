//! Draw lists beside what a host would do without them, and steps that hide specks beside steps that do not.

use cullis::{DrawItem, DrawOrder, MAIN_VIEW, ObjectOptions};
use glam::Vec3;

use crate::common::scenes::{Camera, Path, Scene};
use crate::common::worlds::{ALL_LAYERS, Shorthand};
use crate::harness::{Lap, Races, Rules, Side, side, timed};
use crate::ours::Cullis;
use crate::{Culler, MakeScene, culling};

/// In the cube and in the dense million, a fifth of what is in view is this large.
const LEAST_SIZE: f32 = 0.012;

/// Each object's user data is one of 256 materials. Only `list` is timed, with room for all that is visible.
fn listing(scene: &Scene, mut list: impl FnMut(&Cullis, &Camera, &mut [DrawItem]) -> Lap + 'static) -> Side {
    let (mut ours, mut rng) = (Cullis::new(scene), fastrand::Rng::with_seed(1));
    ours.world.set_bands(0, &[100.0, 300.0, 600.0], 5.0).unwrap();
    for &id in &ours.ids {
        ours.world.set_object_options(id, &ObjectOptions::new().with_user_data(rng.u64(..256))).unwrap();
    }
    (0..40).for_each(|_| _ = ours.world.advance());
    let mut items = vec![DrawItem::default(); ours.ids.len()];
    side(ours, move |ours, frame| {
        let camera = Camera::on(Path::Walk, frame, 1.0);
        let count = ours.cull(&camera);
        list(ours, &camera, &mut items[..count])
    })
}

fn drawing(scene: &Scene, order: DrawOrder) -> Side {
    listing(scene, move |ours, _, items| {
        timed(|| ours.world.draw_list(MAIN_VIEW, ALL_LAYERS, order, items).unwrap())
    })
}

/// No getter gives a band, so the host keeps those by id, from the events.
fn getting(scene: &Scene) -> Side {
    let bands = vec![1u8; scene.shapes.len() + 1];
    listing(scene, move |Cullis { world, .. }, camera, items| {
        timed(|| {
            for (&id, item) in world.visible(MAIN_VIEW).unwrap().iter().zip(&mut *items) {
                let center = Vec3::from(world.shape(id).unwrap().bounding_sphere().center);
                (item.id, item.user_data) = (id, world.object_options(id).unwrap().user_data);
                (item.band, item.distance) =
                    (bands[id.index()].into(), center.distance(camera.pose.position.into()));
            }
            items.len()
        })
    })
}

/// Only the sort is timed.
fn sorting(scene: &Scene, order: DrawOrder) -> Side {
    listing(scene, move |ours, _, items| {
        ours.world.draw_list(MAIN_VIEW, ALL_LAYERS, DrawOrder::Any, items).unwrap();
        timed(|| {
            match order {
                DrawOrder::UserData => items.sort_unstable_by_key(|item| (item.user_data, item.id.index())),
                _ => items.sort_unstable_by(|a, b| {
                    a.depth.total_cmp(&b.depth).then(a.id.index().cmp(&b.id.index()))
                }),
            }
            items.len()
        })
    })
}

pub fn all(races: &mut Races) {
    let slow = |rival| Rules { frames_a_turn: 4, ..Rules::against(rival) };
    races.race("draw/unordered", slow("the getters"), || {
        let scene = Scene::dense_million();
        [getting(&scene), drawing(&scene, DrawOrder::Any)]
    });
    for (name, order) in [("draw/by-depth", DrawOrder::NearFirst), ("draw/by-material", DrawOrder::UserData)]
    {
        races.race(name, slow("a sort alone"), || {
            let scene = Scene::dense_million();
            [sorting(&scene, order), drawing(&scene, order)]
        });
    }
    let rows: [(&str, MakeScene, Path, bool); 7] = [
        ("specks/walk", Scene::cube, Path::Walk, true),
        ("specks/mouse", Scene::cube, Path::Mouse, true),
        ("specks/cuts", Scene::cube, Path::Cuts, true),
        ("specks/walk-dense-1M", Scene::dense_million, Path::Walk, true),
        ("specks/mouse-dense-1M", Scene::dense_million, Path::Mouse, true),
        ("specks/mouse-no-events", Scene::cube, Path::Mouse, false),
        ("specks/cuts-no-events", Scene::cube, Path::Cuts, false),
    ];
    for (name, scene, path, has_events) in rows {
        races.race(name, Rules::against("no least size").with_other_answers(), || {
            let scene = scene();
            [0.0, LEAST_SIZE].map(|size| {
                let ours = Cullis::new(&scene);
                let mut ours = if has_events { ours.with_events() } else { ours };
                ours.world.edit_layer(|layer| layer.min_screen_size = size);
                culling(ours, path, &scene)
            })
        });
    }
}
