//! What queries take and give. These layouts never change.

use glam::Vec3;

use super::ids::Id;

/// A ray, or with a finite `max_distance` a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// The way it runs. Its length does not matter, but may be 0 only if `max_distance` is.
    pub direction: [f32; 3],
    /// How far it runs, in the world's unit, or infinity.
    pub max_distance: f32,
}

impl Ray {
    /// A ray without an end.
    pub const fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { origin, direction, max_distance: f32::INFINITY }
    }

    /// The segment between two points.
    pub fn segment(from: [f32; 3], to: [f32; 3]) -> Self {
        let span = Vec3::from(to).as_dvec3() - Vec3::from(from).as_dvec3();
        Self { origin: from, direction: span.as_vec3().into(), max_distance: span.length() as f32 }
    }

    /// As [`new`](Self::new), from any vector type.
    pub fn along(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self::new(origin.into(), direction.into())
    }

    /// As [`segment`](Self::segment), from any vector type.
    pub fn between(from: impl Into<[f32; 3]>, to: impl Into<[f32; 3]>) -> Self {
        Self::segment(from.into(), to.into())
    }
}

/// An object that a ray or a search for the nearest found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Hit {
    /// The object.
    pub id: Id,
    /// From the query's point to the object's surface; 0 from inside it.
    pub distance: f32,
}

/// Two objects that are close to each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Pair {
    /// An object in the first mask of layers.
    pub first: Id,
    /// Another, in the second mask.
    pub second: Id,
}
