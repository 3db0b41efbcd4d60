//! Seeded scenes, camera paths and motions.

use std::f32::consts::{PI, TAU};

use cullis::{CameraPose, OrientedBox, Shape, Sphere};
use fastrand::Rng;
use glam::{Quat, Vec3, Vec4};

pub const FRAME: f32 = 1.0 / 60.0;

#[derive(Clone)]
pub struct Scene {
    pub shapes: Vec<Shape>,
    /// The objects' centres lie this far from the origin, at most.
    pub half: Vec3,
    /// What one unit of the plain scenes measures in this one.
    pub unit: f32,
}

pub fn within(rng: &mut Rng, half: Vec3) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * half
}

impl Scene {
    /// The bounding spheres of cubes with edges from 1 to 10, spread evenly over a slab.
    pub fn slab(count: usize, half_width: f32, half_height: f32) -> Self {
        let (mut rng, half) = (Rng::with_seed(1), Vec3::new(half_width, half_height, half_width));
        let sphere = |_| Sphere::new(within(&mut rng, half).into(), (1.0 + 9.0 * rng.f32()) * 0.866).into();
        Self { shapes: (0..count).map(sphere).collect(), half, unit: 1.0 }
    }

    pub fn small() -> Self {
        Self::slab(2048, 1000.0, 50.0)
    }

    pub fn cube() -> Self {
        Self::slab(50_000, 1000.0, 1000.0)
    }

    pub fn field() -> Self {
        Self::slab(40_000, 2000.0, 200.0)
    }

    /// The field, with 25 times the land.
    pub fn open_million() -> Self {
        Self::slab(1_000_000, 10_000.0, 200.0)
    }

    pub fn dense_million() -> Self {
        Self::slab(1_000_000, 1000.0, 1000.0)
    }

    /// A flat crowd of the same density at any size, in which each touches about two others.
    pub fn crowd(count: usize) -> Self {
        Self::slab(count, 6.6 * (count as f32).sqrt(), 0.0)
    }

    pub fn changed<T: Into<Shape>>(self, mut change: impl FnMut(usize, Vec3, f32) -> T) -> Self {
        let shapes = self.spheres().enumerate().map(|(i, s)| change(i, s.center.into(), s.radius).into());
        Self { shapes: shapes.collect(), ..self }
    }

    pub fn in_unit(self, unit: f32) -> Self {
        let scene = self.changed(|_, center, radius| Sphere::new((center * unit).into(), radius * unit));
        Self { half: scene.half * unit, unit, ..scene }
    }

    /// The same objects, gathered in 60 towns.
    pub fn in_towns(self) -> Self {
        let (mut rng, half) = (Rng::with_seed(2), self.half);
        let towns: Vec<_> = (0..60).map(|_| within(&mut rng, half)).collect();
        self.changed(|i, center, radius| Sphere::new((towns[i % 60] + center * 0.06).into(), radius))
    }

    pub fn with_a_stray(mut self) -> Self {
        self.shapes[0] = Sphere::new([1e6, -1e6, 1e6], 1.0).into();
        self
    }

    /// One object in fifty is thirty times as large.
    pub fn with_giants(self) -> Self {
        self.changed(|i, center, radius| {
            Sphere::new(center.into(), radius * if i % 50 == 0 { 30.0 } else { 1.0 })
        })
    }

    /// Turned cubes with the same bounding spheres.
    pub fn as_boxes(&self) -> Self {
        self.clone().changed(|i, center, radius| {
            let rotation = Quat::from_scaled_axis(center.normalize() * i as f32);
            OrientedBox::new(center.into(), [radius / 3f32.sqrt(); 3], rotation.into())
        })
    }

    /// A hundredth of the objects stand on one spot.
    pub fn with_a_pile(self) -> Self {
        self.changed(|i, center, radius| {
            Sphere::new(if i % 100 == 0 { [0.0; 3] } else { center.into() }, radius)
        })
    }

    /// Where an object is that bobs up and down by a unit around its place.
    pub fn bobbing(&self, object: usize, time: f32) -> [f32; 3] {
        let [x, y, z] = self.shapes[object].bounding_sphere().center;
        let phase = (0.5 * time + object as f32 * 0.37).fract();
        [x, y + 4.0 * (phase - 0.5).abs() - 1.0, z]
    }

    pub fn spheres(&self) -> impl Iterator<Item = Sphere> {
        self.shapes.iter().map(Shape::bounding_sphere)
    }
}

/// Tall walls around the walking camera, which cover a share of the horizon.
pub fn ring_of_walls(count: usize, cover: f32) -> impl Iterator<Item = OrientedBox> {
    const RADIUS: f32 = 200.0;
    (0..count).map(move |wall| {
        let rotation = Quat::from_rotation_y(TAU * wall as f32 / count as f32);
        let half_width = RADIUS * (cover * PI / count as f32).tan();
        OrientedBox::new((rotation * Vec3::Z * RADIUS).into(), [half_width, 300.0, 2.0], rotation.into())
    })
}

#[derive(Clone, Copy)]
pub enum Path {
    Parked,
    /// Round a circle, at 16 units and 20 degrees a second.
    Walk,
    /// The same walk, with a hand on the mouse.
    Mouse,
    /// Somewhere else in every frame.
    Cuts,
}

/// Every 45 frames it flicks to a new heading, up to 120 degrees away, in 12 frames. It also trembles by a degree.
fn mouse_yaw(frame: usize) -> f32 {
    let random = |seed: usize| Rng::with_seed(seed as u64).f32() * 2.0 - 1.0;
    let (flick, progress) = (frame / 45, ((frame % 45) as f32 / 12.0).min(1.0));
    let eased = progress * progress * (3.0 - 2.0 * progress);
    let heading = random(flick) + (random(flick + 1) - random(flick)) * eased;
    (60.0 * heading + random(!frame)).to_radians()
}

/// 70 degrees high, 16:9, and 1000 units deep.
pub struct Camera {
    pub pose: CameraPose,
    /// The four sides and the far plane, facing out.
    pub planes: [Vec4; 5],
}

impl Camera {
    pub fn on(path: Path, frame: usize, unit: f32) -> Self {
        let (yaw, eye) = match path {
            Path::Parked => (0.0, Vec3::ZERO),
            Path::Walk | Path::Mouse => {
                let yaw = ((frame % 1080) as f32 / 3.0).to_radians();
                let glance = if matches!(path, Path::Mouse) { mouse_yaw(frame) } else { 0.0 };
                (yaw + glance, Quat::from_rotation_y(yaw) * Vec3::X * 16.0 / 20f32.to_radians())
            }
            Path::Cuts => {
                ((frame % 1000) as f32 * 2.4, Vec3::X * 300.0 * ((frame % 1000) as f32 * 1.7).sin())
            }
        };
        let (eye, rotation, vertical_fov, aspect) =
            (eye * unit, Quat::from_rotation_y(yaw), 70f32.to_radians(), 16.0 / 9.0);
        let (high, far_distance) = ((vertical_fov / 2.0).tan(), 1000.0 * unit);
        let plane = |normal: [f32; 3], distance: f32| {
            let normal = rotation * Vec3::from(normal).normalize();
            normal.extend(-normal.dot(eye) - distance)
        };
        Self {
            pose: CameraPose {
                position: eye.into(),
                rotation: rotation.into(),
                vertical_fov,
                aspect,
                near_distance: 0.1 * unit,
                far_distance,
            },
            planes: [
                plane([1.0, 0.0, high * aspect], 0.0),
                plane([-1.0, 0.0, high * aspect], 0.0),
                plane([0.0, 1.0, high], 0.0),
                plane([0.0, -1.0, high], 0.0),
                plane([0.0, 0.0, -1.0], far_distance),
            ],
        }
    }
}

/// Every `nth` object of a scene travels straight, and turns back at the scene's edge.
pub struct Traffic {
    pub nth: usize,
    pub centers: Vec<[f32; 3]>,
    velocities: Vec<Vec3>,
    half: Vec3,
}

impl Traffic {
    /// `speed` is the most along each axis, in units a second.
    pub fn new(scene: &Scene, nth: usize, speed: f32) -> Self {
        let centers: Vec<_> = scene.spheres().step_by(nth).map(|sphere| sphere.center).collect();
        let (mut rng, limit) = (Rng::with_seed(3), scene.half.min(Vec3::splat(speed)));
        Self {
            nth,
            velocities: centers.iter().map(|_| within(&mut rng, limit)).collect(),
            centers,
            half: scene.half,
        }
    }

    pub fn advance(&mut self) {
        for (center, velocity) in self.centers.iter_mut().zip(&mut self.velocities) {
            let next = Vec3::from(*center) + *velocity * FRAME;
            *velocity = Vec3::select(next.abs().cmpgt(self.half), velocity.copysign(-next), *velocity);
            *center = next.into();
        }
    }
}
