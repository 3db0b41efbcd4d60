//! Four orthographic shadow cascades beside the main view, under a mouse. The rivals are a sweep for each, and
//! the same views without receivers.

use cullis::{DEPTH_ZERO_TO_ONE, DrawItem, DrawOrder, MAIN_VIEW, ViewConfig, ViewFlags};
use glam::{Mat4, Quat, Vec3};

use crate::common::scenes::{Camera, Path, Scene};
use crate::common::worlds::ALL_LAYERS;
use crate::harness::{Races, Rules, Side, side, timed};
use crate::ours::Cullis;
use crate::sweep::Sweep;
use crate::{Culler, MakeScene, SWEEP};

/// The depths of the camera's frustum that each cascade serves.
const SLICES: [(f32, f32); 4] = [(0.0, 20.0), (20.0, 60.0), (60.0, 180.0), (180.0, 500.0)];
/// A cascade is as wide as its slice's far end, whose half diagonal is this many times its depth.
const HALF_WIDTH: f32 = 1.43;
/// So far towards the sun that the near plane hides nothing, since the sweep has none.
const SUN_DISTANCE: f32 = 4000.0;

struct Cascade {
    view: Mat4,
    projection: Mat4,
    as_planes: Camera,
}

fn cascades(camera: &Camera) -> [Cascade; 4] {
    let ahead = Quat::from_array(camera.pose.rotation) * Vec3::NEG_Z;
    let sun = Quat::from_rotation_y(0.6) * Quat::from_rotation_x(-1.0);
    SLICES.map(|(_, far)| {
        let (center, half) = (Vec3::from(camera.pose.position) + ahead * far, HALF_WIDTH * far);
        let planes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::NEG_Z]
            .map(|outward| (sun * outward).extend(-(sun * outward).dot(center) - half));
        Cascade {
            view: Mat4::from_rotation_translation(sun, center + sun * Vec3::Z * SUN_DISTANCE).inverse(),
            projection: Mat4::from_scale(Vec3::new(half, half, -SUN_DISTANCE - half).recip()),
            as_planes: Camera { pose: camera.pose, planes },
        }
    })
}

pub fn all(races: &mut Races) {
    races.race("cull/mouse-cascades", SWEEP, || {
        let scene = Scene::cube();
        let sweeping = side(Sweep::new(&scene), |sweep, frame| {
            let camera = Camera::on(Path::Mouse, frame, 1.0);
            let lights = cascades(&camera);
            timed(|| {
                sweep.cull(&camera) + lights.iter().map(|light| sweep.cull(&light.as_planes)).sum::<usize>()
            })
        });
        [sweeping, culling(&scene, false, false)]
    });
    let rows: [(&str, MakeScene, bool); 3] = [
        ("shadows/cube", Scene::cube, false),
        ("shadows/cube-drawn", Scene::cube, true),
        ("shadows/dense-1M", Scene::dense_million, false),
    ];
    for (name, scene, draws) in rows {
        races.race(name, Rules::against("no receivers").with_other_answers(), || {
            let scene = scene();
            [false, true].map(|has_receivers| culling(&scene, has_receivers, draws))
        });
    }
}

/// If it `draws`, the time includes a draw list for each cascade.
fn culling(scene: &Scene, has_receivers: bool, draws: bool) -> Side {
    let mut ours = Cullis::new(scene);
    let views = SLICES.map(|(near, far)| {
        let view = ours.world.add_view(&ViewConfig::new().with_flags(ViewFlags::empty())).unwrap();
        if has_receivers {
            ours.world.set_receiver(view, MAIN_VIEW, near, far).unwrap();
        }
        view
    });
    let mut items = vec![DrawItem::default(); if draws { ours.ids.len() } else { 0 }];
    side(ours, move |ours, frame| {
        let camera = Camera::on(Path::Mouse, frame, 1.0);
        let lights = cascades(&camera)
            .map(|light| [light.view, light.projection].map(|matrix| matrix.to_cols_array()));
        timed(|| {
            for (&id, [view, projection]) in views.iter().zip(&lights) {
                ours.world.set_camera(id, view, projection, DEPTH_ZERO_TO_ONE).unwrap();
            }
            let seen = ours.cull(&camera);
            let casters = views.iter().map(|&id| match draws {
                true => ours.world.draw_list(id, ALL_LAYERS, DrawOrder::Any, &mut items).unwrap(),
                false => ours.world.visible(id).unwrap().len(),
            });
            seen + casters.sum::<usize>()
        })
    })
}
