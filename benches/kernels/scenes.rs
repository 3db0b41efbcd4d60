//! Scenes that hug a surface. It cuts the bounds of their voxels but touches no object, so a kernel must
//! test every object, and no time goes to listing any.

use cullis::{CameraPose, Id, MAIN_VIEW, OrientedBox, Sphere, World};
use glam::{Quat, Vec3};

use crate::common::scenes::Scene;
use crate::common::voxels::Bounds;
use crate::common::worlds::load;

/// Few enough to stay in the second-level cache, so that the kernel is measured and not the memory.
pub const OBJECTS: usize = 8192;
/// From the objects' centres to the surface: a little more than the largest radius.
pub const GAP: f32 = 9.0;
const HALF_WIDTH: f32 = 1000.0;

/// A world whose camera has any of these scenes wholly in view, and faces the sheet.
pub fn in_full_view(scene: &Scene) -> (World, Vec<Id>) {
    let (mut world, ids) = load(scene);
    let pose = CameraPose {
        position: Sheet::eye().into(),
        rotation: Sheet::tilt().into(),
        vertical_fov: 90f32.to_radians(),
        aspect: 1.0,
        near_distance: 1.0,
        far_distance: f32::INFINITY,
    };
    world.set_camera_pose(MAIN_VIEW, &pose).unwrap();
    (world, ids)
}

pub fn cloud() -> Scene {
    Scene::slab(OBJECTS, HALF_WIDTH, HALF_WIDTH)
}

/// Objects on a plane through the origin, which is tilted so that their voxels stick out of it.
pub struct Sheet;

impl Sheet {
    pub const NORMAL: Vec3 = Vec3::new(0.48, 0.6, 0.64);

    fn tilt() -> Quat {
        Quat::from_rotation_arc(Vec3::Z, Self::NORMAL)
    }

    pub fn eye() -> Vec3 {
        Self::NORMAL * 5.0 * HALF_WIDTH
    }

    pub fn scene() -> Scene {
        cloud().changed(|_, center, radius| Sphere::new((Self::tilt() * center.with_z(0.0)).into(), radius))
    }

    /// A clip plane that keeps what is more than `height` in front of the sheet.
    pub fn plane(height: f32) -> [f32; 4] {
        Self::NORMAL.extend(-height).into()
    }

    /// A box that just holds the objects.
    pub fn case() -> OrientedBox {
        OrientedBox::new([0.0; 3], [2.0 * HALF_WIDTH, 2.0 * HALF_WIDTH, GAP], Self::tilt().into())
    }

    pub fn crosses(bounds: Bounds) -> bool {
        bounds.corners().any(|corner| corner.dot(Self::NORMAL) > GAP)
    }
}

/// Objects all round a ball at the origin.
pub struct Shell;

impl Shell {
    pub const HOLLOW: f32 = HALF_WIDTH - GAP;

    pub fn scene() -> Scene {
        cloud().changed(|_, center, radius| Sphere::new((center.normalize() * HALF_WIDTH).into(), radius))
    }

    pub fn crosses(bounds: Bounds) -> bool {
        Vec3::ZERO.clamp(bounds.low, bounds.high).length() < Self::HOLLOW
    }
}

/// Objects all round a line along x.
pub struct Tube;

impl Tube {
    /// Away from the round coordinates at which voxels divide, so that each voxel surrounds the line.
    pub const START: Vec3 = Vec3::new(-10.0 * HALF_WIDTH, 21.0, 21.0);

    pub fn scene() -> Scene {
        cloud().changed(|_, center, radius| {
            let on_line = Self::START.with_x(8.0 * center.x);
            Sphere::new((on_line + center.with_x(0.0).normalize() * GAP).into(), radius)
        })
    }

    pub fn crosses(bounds: Bounds) -> bool {
        bounds.contains(Self::START.with_x(bounds.low.x))
    }
}
