//! Four orthographic shadow cascades beside the main view, under a mouse. The rival sweeps once for each.

use cullis::{DEPTH_ZERO_TO_ONE, ViewConfig};
use glam::{Mat4, Quat, Vec3};

use crate::common::scenes::{Camera, Path, Scene};
use crate::harness::{Races, side, timed};
use crate::ours::Cullis;
use crate::sweep::Sweep;
use crate::{Culler, SWEEP};

/// How far ahead of the eye each cascade is centred, and its half width.
const SLICES: [(f32, f32); 4] = [(15.0, 30.0), (60.0, 90.0), (200.0, 270.0), (600.0, 700.0)];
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
    SLICES.map(|(depth, half)| {
        let center = Vec3::from(camera.pose.position) + ahead * depth;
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
        let mut ours = Cullis::new(&scene);
        let mut config = ViewConfig::default();
        config.flags = 0;
        let views = SLICES.map(|_| ours.world.add_view(&config).unwrap());
        let culling = side(ours, move |ours, frame| {
            let camera = Camera::on(Path::Mouse, frame, 1.0);
            let lights = cascades(&camera)
                .map(|light| [light.view, light.projection].map(|matrix| matrix.to_cols_array()));
            timed(|| {
                for (&id, [view, projection]) in views.iter().zip(&lights) {
                    ours.world.set_camera(id, view, projection, DEPTH_ZERO_TO_ONE).unwrap();
                }
                ours.cull(&camera)
                    + views.iter().map(|&id| ours.world.visible(id).unwrap().len()).sum::<usize>()
            })
        });
        [sweeping, culling]
    });
}
