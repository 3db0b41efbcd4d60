//! An oriented box with its axes worked out, in double precision, for the exact tests.

use glam::{DMat3, DVec3, Quat, Vec3, Vec3A};

use super::aabb::Aabb;
use super::plane::Plane;
use super::rounding::EXACT_ERROR;
use super::shape::{OrientedBox, Shape};

impl OrientedBox {
    /// How far it extends from its centre along x, y and z.
    #[inline]
    pub(crate) fn reaches(&self) -> Vec3A {
        if self.is_aligned() { self.half_extents.into() } else { self.turned_reaches() }
    }

    #[inline(never)]
    fn turned_reaches(&self) -> Vec3A {
        let solid = Cuboid::of(self);
        (solid.axes.abs() * solid.half).as_vec3a()
    }

    /// Rounding is monotonic, so two of these touch if the boxes do.
    #[inline]
    pub(crate) fn bounds(&self) -> Aabb {
        Aabb::point(self.center.into()).padded(self.reaches() * (1.0 + 2.0 * f32::EPSILON))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cuboid {
    pub center: DVec3,
    /// Its own x, y and z, as columns.
    pub axes: DMat3,
    pub half: DVec3,
}

impl Cuboid {
    #[inline(never)]
    pub fn new(shape: &OrientedBox) -> Self {
        Self {
            center: Vec3::from(shape.center).into(),
            axes: DMat3::from_quat(Quat::from_array(shape.rotation).as_dquat().normalize()),
            half: Vec3::from(shape.half_extents).into(),
        }
    }

    /// As `new`, for callers that would rather be small than fast.
    #[inline(never)]
    pub fn of(shape: &OrientedBox) -> Self {
        Self::new(shape)
    }

    /// A direction in the box's own frame.
    #[inline]
    pub fn local(&self, direction: DVec3) -> DVec3 {
        self.axes.transpose() * direction
    }

    /// How far the box extends from its centre along `direction`, times that vector's length.
    #[inline]
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.local(direction).abs().dot(self.half)
    }

    /// 0 inside.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        (self.local(point - self.center).abs() - self.half).max(DVec3::ZERO).length()
    }

    /// The plane of a face, keeping the box's side. Faces `2 * axis` and `2 * axis + 1` are opposite.
    pub fn face(&self, face: usize) -> Plane {
        let axis = self.axes.col(face / 2);
        Plane::through(self.center, if face.is_multiple_of(2) { axis } else { -axis })
            .widened(self.half[face / 2])
    }

    /// Bounds that cover the box in spite of rounding.
    pub fn bounds(&self) -> Aabb {
        let reach = self.axes.abs() * self.half;
        let reach = reach + (reach + self.center.abs()) * f64::from(f32::EPSILON);
        Aabb { low: (self.center - reach).as_vec3a(), high: (self.center + reach).as_vec3a() }
    }

    /// The exact test. Touching counts.
    pub fn touches(&self, shape: &Shape) -> bool {
        let slack = |center: DVec3, size: f64| {
            EXACT_ERROR * ((center - self.center).abs().element_sum() + size + self.half.element_sum())
        };
        match shape {
            Shape::Sphere(sphere) => {
                let (center, radius) = (Vec3::from(sphere.center).as_dvec3(), f64::from(sphere.radius));
                self.distance(center) <= radius + slack(center, radius)
            }
            Shape::Box(shape) => {
                let other = Self::new(shape);
                !self.is_apart_from(&other, slack(other.center, other.half.element_sum()))
            }
        }
    }

    #[inline(never)]
    fn gap_along(&self, other: &Self, axis: DVec3) -> f64 {
        (other.center - self.center).dot(axis).abs() - (self.reach(axis) + other.reach(axis))
    }

    /// Two boxes are apart exactly if a face normal, or the cross product of two edges, separates them.
    fn is_apart_from(&self, other: &Self, slack: f64) -> bool {
        let separates = |axis: DVec3| self.gap_along(other, axis) > slack;
        (0..3).any(|i| {
            let own = self.axes.col(i);
            separates(own)
                || separates(other.axes.col(i))
                || (0..3).any(|j| separates(own.cross(other.axes.col(j))))
        })
    }
}
