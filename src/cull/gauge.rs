//! What a view measures objects by: their distance, and their size on screen.

use glam::{DVec3, Vec3};

use super::camera::Camera;
use super::focus::Focus;
use crate::geometry::{Cuboid, Shape};

/// A shadow view has that of its receiver's camera.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Gauge {
    pub focus: Focus,
    /// The point from which sizes fall with distance. `None` in an orthographic view.
    pub apex: Option<DVec3>,
    /// As in `Camera`.
    pub size_scale: f64,
    pub detail_scale: f64,
}

impl Gauge {
    #[inline]
    pub fn new(camera: &Camera, focus: Option<DVec3>, detail_scale: f32) -> Self {
        Self {
            focus: Focus::of(camera, focus),
            apex: camera.direction.is_none().then_some(camera.eye),
            size_scale: camera.size_scale,
            detail_scale: detail_scale.into(),
        }
    }

    pub fn shift(&mut self, by: DVec3) {
        self.focus.point += by;
        self.apex = self.apex.map(|apex| apex + by);
    }

    /// An eye at the very centre gets a finite size.
    #[inline]
    pub fn screen_size(&self, center: [f32; 3], radius: f32) -> f64 {
        let distance = self.apex.map_or(1.0, |apex| apex.distance(Vec3::from(center).into()) + 1e-200);
        f64::from(radius) * self.size_scale / distance
    }

    /// From the focus to the shape's nearest point, or 0 inside it.
    pub fn distance_to_surface(&self, shape: &Shape) -> f64 {
        match shape {
            Shape::Sphere(sphere) => {
                (self.focus.distance(Vec3::from(sphere.center).into()) - f64::from(sphere.radius)).max(0.0)
            }
            Shape::Box(shape) if self.focus.axis == DVec3::ZERO => {
                Cuboid::new(shape).distance(self.focus.point)
            }
            Shape::Box(shape) => distance_to_line(&Cuboid::new(shape), &self.focus),
        }
    }
}

/// Seen along the line, the box is a polygon and the line a point.
fn distance_to_line(solid: &Cuboid, line: &Focus) -> f64 {
    let (point, axis) = (solid.local(line.point - solid.center), solid.local(line.axis));
    let is_apart = |normal: DVec3| normal.dot(point).abs() > normal.abs().dot(solid.half);
    if !DVec3::AXES.into_iter().any(|edge| is_apart(edge.cross(axis))) {
        return 0.0;
    }
    let flat = |vector: DVec3| vector - axis * vector.dot(axis);
    let to_edge = |edge: usize| {
        let [along, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(edge + turn) % 3] * solid.half);
        let middle = if edge & 1 == 0 { u } else { -u } + if edge < 6 { v } else { -v };
        let (offset, along) = (flat(point - middle), flat(along));
        let share = offset.dot(along) / (along.length_squared() + f64::MIN_POSITIVE);
        (offset - along * share.clamp(-1.0, 1.0)).length()
    };
    (0..12).map(to_edge).fold(f64::INFINITY, f64::min)
}
