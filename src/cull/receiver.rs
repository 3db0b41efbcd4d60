//! The space from which a shadow can fall on a slice of a camera's frustum.
//!
//! That is the convex hull of the slice and the light. It is bounded by the slice's faces that have the light on their
//! inner side, and by a plane through the light for each edge between such a face and another.

use arrayvec::ArrayVec;
use glam::{DVec3, DVec4};

use super::camera::{Camera, NEAR};
use super::focus::Focus;
use super::gauge::Gauge;
use crate::geometry::Plane;

/// The most that a hull has: four faces, and the eight edges around the two others.
pub(crate) const RECEIVER_PLANES: usize = 12;

pub(super) type Hull = ArrayVec<Plane, RECEIVER_PLANES>;

/// What a shadow view takes from the view that receives its shadows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Receiver {
    pub gauge: Gauge,
    /// In opposite pairs. Where the slice is endless, it is the plane at infinity.
    faces: [DVec4; 6],
}

impl Receiver {
    /// `margin` is that of the camera's view.
    pub fn new(camera: &Camera, gauge: Gauge, margin: f32, [near, far]: [f32; 2]) -> Self {
        let origin = Focus::of(camera, None).point;
        let end = |own: Option<Plane>, inward: DVec3, room: f32| {
            // The host's depths run from an eye that only it knows, so any slice could lose a caster.
            let is_known = room.is_finite() && !camera.has_guessed_eye;
            let chosen = is_known.then(|| Plane::through(origin, inward).widened(room.into()));
            let own = own.map(|plane| plane.widened(margin.into()));
            // An oblique plane of the camera's own is tighter only here and there.
            let is_tighter = |own: &Plane| {
                chosen.is_none_or(|chosen| {
                    own.normal.dot(inward) > 1.0 - 1e-9 && own.distance(origin) < chosen.distance(origin)
                })
            };
            own.filter(is_tighter).or(chosen)
        };
        let mut faces = camera.planes.map(|plane| plane.map(|plane| plane.widened(margin.into())));
        faces[NEAR] = end(camera.planes[NEAR], camera.ahead, -near);
        faces[NEAR + 1] = end(camera.planes[NEAR + 1], -camera.ahead, far);
        Self { gauge, faces: faces.map(|face| face.map_or(DVec4::W, |face| face.coefficients())) }
    }

    /// The planes of the hull, for a light at this homogeneous point. Each is a sum of faces with weights that are
    /// not negative, so it keeps the slice whatever the rounding, and it keeps the light by the choice of them.
    pub(super) fn hull(&self, light: DVec4) -> Hull {
        let (sides, mut hull) = (self.faces.map(|face| face.dot(light)), ArrayVec::new());
        for back in (0..6).filter(|&face| sides[face] >= 0.0) {
            hull.extend(Plane::from_coefficients(self.faces[back]));
            for front in (0..6).filter(|&face| sides[face] < 0.0 && face != back ^ 1) {
                hull.extend(Plane::from_coefficients(
                    self.faces[front] * sides[back] - self.faces[back] * sides[front],
                ));
            }
        }
        hull
    }
}
