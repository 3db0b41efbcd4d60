//! Planes, in double precision.

use glam::{DVec3, DVec4, Quat, Vec3};

use super::rounding::EXACT_ERROR;
use super::shape::Shape;
use crate::api::{Error, ErrorKind, Result, check};
use crate::base::plain::plain;

plain!(Plane: [f64; 4]);

/// Keeps the points where `normal . point + offset >= 0`. The normal has length 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    /// `None` if the first three coefficients are 0, as for an infinite far plane.
    #[inline(never)]
    pub fn from_coefficients(coefficients: DVec4) -> Option<Self> {
        let scaled = coefficients * coefficients.truncate().length_recip();
        scaled.is_finite().then(|| Self { normal: scaled.truncate(), offset: scaled.w })
    }

    /// One of the host's `planes`.
    pub fn checked(coefficients: [f32; 4]) -> Result<Self> {
        check::finite("planes", &coefficients)?;
        Self::from_coefficients(coefficients.map(f64::from).into())
            .ok_or_else(|| Error::new(ErrorKind::ZeroLength, "planes", "must have a normal"))
    }

    /// For one that was loaded.
    pub fn is_valid(&self) -> bool {
        self.normal.is_normalized() && self.offset.is_finite()
    }

    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: -normal.dot(point) }
    }

    pub fn coefficients(&self) -> DVec4 {
        self.normal.extend(self.offset)
    }

    #[inline]
    pub fn rounded(&self) -> [f32; 4] {
        self.coefficients().as_vec4().to_array()
    }

    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }

    /// Keeps `margin` more.
    pub fn widened(self, margin: f64) -> Self {
        Self { offset: self.offset + margin, ..self }
    }

    pub fn shifted(self, by: DVec3) -> Self {
        self.widened(-self.normal.dot(by))
    }

    /// The exact test: whether any of the shape is on the kept side.
    #[inline]
    pub fn keeps_any_of(&self, shape: &Shape) -> bool {
        let (center, reach) = match shape {
            Shape::Sphere(sphere) => (Vec3::from(sphere.center).as_dvec3(), f64::from(sphere.radius)),
            Shape::Box(shape) => {
                // Turning the normal is cheaper than turning the box. It scales by the squared length.
                let rotation = Quat::from_array(shape.rotation).as_dquat();
                let (axis, angle) = (-rotation.xyz(), rotation.w);
                let local = self.normal * (angle * angle - axis.length_squared())
                    + axis * (2.0 * self.normal.dot(axis))
                    + axis.cross(self.normal) * (2.0 * angle);
                let reach =
                    local.abs().dot(Vec3::from(shape.half_extents).into()) / rotation.length_squared();
                (Vec3::from(shape.center).as_dvec3(), reach)
            }
        };
        self.distance(center) + reach >= -EXACT_ERROR * (center.abs().element_sum() + reach)
    }
}
