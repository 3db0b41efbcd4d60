//! The shapes that hosts pass, and their checks.

use glam::{DQuat, Quat, Vec3, Vec3A};

use crate::api::{Error, ErrorKind, MAX_COORDINATE, Result, check};
use crate::base::plain::plain;

plain!(Sphere: [f32; 4], OrientedBox: [f32; 10]);

/// A sphere. With radius 0 it is a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sphere {
    /// Its centre.
    pub center: [f32; 3],
    /// Its radius, 0 or more.
    pub radius: f32,
}

/// An oriented box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct OrientedBox {
    /// Its centre.
    pub center: [f32; 3],
    /// Half its size along its own axes. A negative one mirrors the box, which leaves it the same.
    pub half_extents: [f32; 3],
    /// A quaternion, x, y, z, w, of any length but 0.
    pub rotation: [f32; 4],
}

/// The shape of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Sphere(Sphere),
    /// An oriented box.
    Box(OrientedBox),
}

impl Sphere {
    /// A sphere from its parts.
    pub const fn new(center: [f32; 3], radius: f32) -> Self {
        Self { center, radius }
    }

    /// As [`new`](Self::new), from any vector type.
    pub fn at(center: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self::new(center.into(), radius)
    }

    #[inline]
    pub(crate) fn checked(self) -> Result<Self> {
        check::coordinates("sphere.center", &self.center)?;
        check::magnitude("sphere.radius", self.radius)?;
        Ok(Self { radius: self.radius.abs(), ..self })
    }
}

impl OrientedBox {
    /// A box from its parts.
    pub const fn new(center: [f32; 3], half_extents: [f32; 3], rotation: [f32; 4]) -> Self {
        Self { center, half_extents, rotation }
    }

    /// A box that is not rotated.
    pub const fn aligned(center: [f32; 3], half_extents: [f32; 3]) -> Self {
        Self::new(center, half_extents, [0.0, 0.0, 0.0, 1.0])
    }

    /// As [`aligned`](Self::aligned), from any vector type.
    pub fn at(center: impl Into<[f32; 3]>, half_extents: impl Into<[f32; 3]>) -> Self {
        Self::aligned(center.into(), half_extents.into())
    }

    /// Replaces [`rotation`](Self::rotation), from any quaternion type.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// The same box with a unit rotation and no negative extent.
    #[inline(always)]
    pub(crate) fn checked(self) -> Result<Self> {
        self.if_plain().map_or_else(|| self.checked_slowly(), Ok)
    }

    /// What `checked` gives, if the box is right and its rotation is a unit already.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(crate) fn if_plain(self) -> Option<Self> {
        let half_extents = Vec3A::from(self.half_extents).abs();
        let is_in_range = |size: Vec3A| size.cmple(Vec3A::splat(MAX_COORDINATE));
        let are_in_range = (is_in_range(Vec3A::from(self.center).abs()) & is_in_range(half_extents)).all();
        (are_in_range && self.has_unit_rotation())
            .then_some(Self { half_extents: half_extents.into(), ..self })
    }

    /// One that is a unit to single precision is kept, so that it reads back as it was given.
    #[inline(always)]
    pub(crate) fn has_unit_rotation(&self) -> bool {
        // In a fixed order, so that each platform keeps the same ones.
        let [x, y, z, w] = self.rotation.map(|part| part * part);
        ((x + z) + (y + w) - 1.0).abs() < 1e-6
    }

    /// For a box that is wrong, or whose rotation is no unit.
    #[inline(never)]
    fn checked_slowly(self) -> Result<Self> {
        check::coordinates("box.center", &self.center)?;
        check::coordinates("box.half_extents", &self.half_extents)?;
        let rotation = unit_rotation("box.rotation", self.rotation)?;
        Ok(Self::new(self.center, self.half_extents.map(f32::abs), rotation.as_quat().to_array()))
    }

    /// Never less than the true radius.
    #[inline]
    pub(crate) fn bounding_radius(&self) -> f32 {
        let exact = Vec3::from(self.half_extents).as_dvec3().length();
        let rounded = exact as f32;
        // The next float up has the next bits. A branch here would be mispredicted half the time.
        f32::from_bits(rounded.to_bits() + u32::from(f64::from(rounded) < exact))
    }

    #[inline]
    pub(crate) fn is_aligned(&self) -> bool {
        self.rotation[..3] == [0.0; 3]
    }

    pub(crate) fn shifted(self, offset: Vec3) -> Self {
        Self { center: (Vec3::from(self.center) + offset).into(), ..self }
    }
}

pub(crate) fn unit_rotation(subject: &'static str, rotation: [f32; 4]) -> Result<DQuat> {
    check::finite(subject, &rotation)?;
    if rotation == [0.0; 4] {
        return Err(Error::new(ErrorKind::ZeroLength, subject, "must not have length 0"));
    }
    Ok(Quat::from_array(rotation).as_dquat().normalize())
}

impl Shape {
    /// The smallest sphere around the shape.
    #[inline]
    pub fn bounding_sphere(&self) -> Sphere {
        match self {
            Self::Sphere(sphere) => *sphere,
            Self::Box(shape) => Sphere::new(shape.center, shape.bounding_radius()),
        }
    }

    #[inline]
    pub(crate) fn center(&self) -> [f32; 3] {
        match self {
            Self::Sphere(Sphere { center, .. }) | Self::Box(OrientedBox { center, .. }) => *center,
        }
    }

    pub(crate) fn with_center(self, center: [f32; 3]) -> Self {
        match self {
            Self::Sphere(sphere) => Self::Sphere(Sphere { center, ..sphere }),
            Self::Box(shape) => Self::Box(OrientedBox { center, ..shape }),
        }
    }

    /// What `checked` gives, for a shape that is known to pass.
    #[inline]
    pub(crate) fn normalized(self) -> Self {
        match self {
            Self::Sphere(sphere) => Self::Sphere(Sphere::new(sphere.center, sphere.radius.abs())),
            Self::Box(shape) => shape.checked().map_or(self, Self::Box),
        }
    }

    #[inline(always)]
    pub(crate) fn checked(self) -> Result<Self> {
        match self {
            Self::Sphere(sphere) => sphere.checked().map(Self::Sphere),
            Self::Box(shape) => shape.checked().map(Self::Box),
        }
    }
}

impl From<Sphere> for Shape {
    fn from(sphere: Sphere) -> Self {
        Self::Sphere(sphere)
    }
}

impl From<OrientedBox> for Shape {
    fn from(shape: OrientedBox) -> Self {
        Self::Box(shape)
    }
}
