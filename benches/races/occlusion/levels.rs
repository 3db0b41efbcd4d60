//! Occluders around the walk's circle, and objects among them. The eye is at y = 0.

use cullis::{Error, OrientedBox, Sphere, World};
use fastrand::Rng;
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};

use super::triangles::Triangle;
use crate::common::scenes::{Camera, Path, Scene, within};

const OBJECTS: usize = 50_000;
const GROUND: f32 = -1.75;

/// A terrain has this many samples on a side, this far apart.
const SAMPLES: u32 = 257;
const CELL: f32 = 8.0;

pub struct Level {
    pub scene: Scene,
    occluders: Occluders,
}

enum Occluders {
    /// None is turned.
    Boxes(Vec<OrientedBox>),
    Heightfield(Vec<Vec3>),
    Mesh(Vec<Vec3>),
}

fn walk_radius() -> f32 {
    Vec3::from(Camera::on(Path::Walk, 0, 1.0).pose.position).length()
}

/// The points of a square grid with the origin at its middle, row by row.
fn grid(side: u32, pitch: f32) -> impl Iterator<Item = Vec2> {
    let middle = (side - 1) as f32 / 2.0;
    (0..side * side).map(move |cell| (Vec2::new((cell % side) as f32, (cell / side) as f32) - middle) * pitch)
}

fn standing(place: Vec2, half: Vec2, height: f32) -> OrientedBox {
    OrientedBox::at(place.extend(GROUND + height / 2.0).xzy(), half.extend(height / 2.0).xzy())
}

fn is_off_the_walk(solid: &OrientedBox) -> bool {
    let (center, half) = (Vec3::from(solid.center).xz().abs(), Vec3::from(solid.half_extents).xz() + 0.5);
    !((center - half).max(Vec2::ZERO).length()..(center + half).length()).contains(&walk_radius())
}

/// Rolling hills, which flatten towards the walk.
fn hills(place: Vec2) -> f32 {
    let wave = |x: f32, z: f32, phase: f32| (place.dot(Vec2::new(x, z)) + phase).sin();
    let height = 14.0 * wave(0.011, 0.004, 1.0) * wave(-0.003, 0.013, 2.0) + 4.0 * wave(0.031, -0.027, 0.0);
    GROUND + height * ((place.length() - walk_radius()).abs() / 120.0).min(1.0)
}

/// Spheres of radii from 0.25 to 1 on the ground, or up to `rise` above it.
fn scatter(half_width: f32, rise: f32, ground: fn(Vec2) -> f32, is_free: impl Fn(Vec3) -> bool) -> Scene {
    let (mut rng, half) = (Rng::with_seed(5), Vec3::splat(half_width));
    let spheres = std::iter::repeat_with(|| {
        let (place, radius) = (within(&mut rng, half).xz(), 0.25 + 0.75 * rng.f32());
        Sphere::at(place.extend(ground(place) + radius + rise * rng.f32()).xzy(), radius)
    });
    let shapes = spheres.filter(|sphere| is_free(sphere.center.into())).take(OBJECTS).map(Into::into);
    Scene { shapes: shapes.collect(), half, unit: 1.0 }
}

impl Level {
    /// A floor lies under the boxes, and no object's centre is inside one.
    fn of_boxes(mut boxes: Vec<OrientedBox>, half_width: f32, rise: f32) -> Self {
        boxes.push(OrientedBox::at([0.0, GROUND - 1.0, 0.0], [half_width, 1.0, half_width]));
        let holds = |solid: &OrientedBox, point: Vec3| {
            (point - Vec3::from(solid.center)).abs().cmplt(solid.half_extents.into()).all()
        };
        let scene =
            scatter(half_width, rise, |_| GROUND, |point| !boxes.iter().any(|solid| holds(solid, point)));
        Self { scene, occluders: Occluders::Boxes(boxes) }
    }

    /// About 1,600 buildings, from 10 to 60 high, along straight streets.
    pub fn city() -> Self {
        let mut rng = Rng::with_seed(6);
        let building =
            |place| standing(place, Vec2::new(rng.f32(), rng.f32()) * 6.0 + 10.0, 10.0 + 50.0 * rng.f32());
        Self::of_boxes(grid(40, 40.0).map(building).filter(is_off_the_walk).collect(), 800.0, 8.0)
    }

    /// 576 rooms under a ceiling. Each wall is three boxes, and half of the walls lack one, for a door.
    pub fn rooms() -> Self {
        let (mut rng, mut walls) = (Rng::with_seed(7), Vec::new());
        for corner in grid(25, 12.0) {
            for along in [Vec2::X, Vec2::Y] {
                let door = rng.u32(..6);
                let piece =
                    |piece| standing(corner + along * (4 * piece + 2) as f32, along * 1.875 + 0.125, 4.0);
                walls.extend((0..3).filter(|&piece| piece != door).map(piece).filter(is_off_the_walk));
            }
        }
        walls.push(OrientedBox::at([0.0, GROUND + 5.0, 0.0], [144.0, 1.0, 144.0]));
        Self::of_boxes(walls, 144.0, 2.0)
    }

    /// A yard whose four walls are of panels 4 by 4, of which one in fifty is missing.
    pub fn panels() -> Self {
        let (mut rng, mut panels) = (Rng::with_seed(8), Vec::new());
        for outward in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            for panel in (0..40 * 6).filter(|_| rng.u32(..50) != 0) {
                let place = outward * 80.0 + outward.perp() * (4 * (panel % 40) - 78) as f32;
                let center = place.extend(GROUND + (4 * (panel / 40) + 2) as f32).xzy();
                panels.push(OrientedBox::at(center, (outward.perp().abs() * 1.75 + 0.25).extend(2.0).xzy()));
            }
        }
        Self::of_boxes(panels, 600.0, 40.0)
    }

    fn of_terrain(occluders: fn(Vec<Vec3>) -> Occluders) -> Self {
        let samples = grid(SAMPLES, CELL).map(|place| place.extend(hills(place)).xzy());
        Self { scene: scatter(1000.0, 2.0, hills, |_| true), occluders: occluders(samples.collect()) }
    }

    pub fn heightfield() -> Self {
        Self::of_terrain(Occluders::Heightfield)
    }

    /// The same hills, as 131,072 triangles.
    pub fn terrain_mesh() -> Self {
        Self::of_terrain(Occluders::Mesh)
    }

    pub fn add_occluders(&self, world: &mut World) -> Result<(), Error> {
        match &self.occluders {
            Occluders::Boxes(boxes) => {
                boxes.iter().try_for_each(|&solid| world.add_occluder(solid).map(drop))
            }
            Occluders::Heightfield(samples) => {
                let heights: Vec<_> = samples.iter().map(|sample| sample.y).collect();
                let matrix = Mat4::from_translation(samples[0].with_y(0.0))
                    * Mat4::from_scale(Vec3::new(CELL, 1.0, CELL));
                world.add_occluder_heightfield(&heights, SAMPLES, SAMPLES, Some(matrix.as_ref())).map(drop)
            }
            Occluders::Mesh(samples) => {
                let vertices: Vec<_> = samples.iter().map(Vec3::to_array).collect();
                let indices: Vec<_> = terrain_indices().flatten().collect();
                world.add_occluder_mesh(&vertices, &indices, None).map(drop)
            }
        }
    }

    /// Each is anticlockwise from the outside.
    pub fn triangles(&self) -> Vec<Triangle> {
        match &self.occluders {
            Occluders::Boxes(boxes) => boxes.iter().flat_map(faces).collect(),
            Occluders::Heightfield(samples) | Occluders::Mesh(samples) => {
                terrain_indices().map(|corners| corners.map(|index| samples[index as usize])).collect()
            }
        }
    }
}

fn terrain_indices() -> impl Iterator<Item = [u32; 3]> {
    let corners = (0..SAMPLES * (SAMPLES - 1)).filter(|sample| sample % SAMPLES != SAMPLES - 1);
    corners.flat_map(|at| [[at, at + SAMPLES, at + 1], [at + 1, at + SAMPLES, at + SAMPLES + 1]])
}

fn faces(solid: &OrientedBox) -> impl Iterator<Item = Triangle> {
    let (center, half) = (Vec3::from(solid.center), Vec3::from(solid.half_extents));
    (0..6).flat_map(move |face| {
        let outward = Vec3::AXES[face % 3] * if face < 3 { 1.0 } else { -1.0 };
        let across = Vec3::AXES[(face + 1) % 3];
        let up = outward.cross(across);
        let [a, b, c, d] = [-across - up, across - up, across + up, up - across]
            .map(|corner| center + (outward + corner) * half);
        [[a, b, c], [a, c, d]]
    })
}
