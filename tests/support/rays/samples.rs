//! A plain mesh and a plain terrain, for tests that are not random.

use cullis::*;
use glam::{Mat4, Quat, Vec3};

use crate::support::{prompt_view, with};

pub type AddOccluder<'a> = dyn Fn(&mut World) -> Result<OccluderId, Error> + 'a;

pub const SQUARE: [[f32; 3]; 4] =
    [[-10.0, -10.0, 0.0], [10.0, -10.0, 0.0], [10.0, 10.0, 0.0], [-10.0, 10.0, 0.0]];
pub const SQUARE_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

pub fn fusing_view() -> ViewConfig {
    with!(prompt_view(), flags = prompt_view().flags | VIEW_FUSE_OCCLUDERS)
}

pub fn moved(offset: [f32; 3]) -> [f32; 16] {
    Mat4::from_translation(offset.into()).to_cols_array()
}

pub fn add_square(world: &mut World, z: f32) -> OccluderId {
    world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, Some(&moved([0.0, 0.0, z]))).unwrap()
}

/// Nine by nine samples around the origin, 10 apart. They are at -2, but for a ridge at 8 along z = -20.
pub fn add_ridge(world: &mut World, change: fn(&mut [f32; 81])) -> OccluderId {
    let mut heights = std::array::from_fn(|sample| if sample / 9 == 2 { 8.0 } else { -2.0 });
    change(&mut heights);
    let (cell, corner) = (Vec3::new(10.0, 1.0, 10.0), Vec3::new(-40.0, 0.0, -40.0));
    let matrix = Mat4::from_scale_rotation_translation(cell, Quat::IDENTITY, corner).to_cols_array();
    world.add_occluder_heightfield(&heights, 9, 9, Some(&matrix)).unwrap()
}
