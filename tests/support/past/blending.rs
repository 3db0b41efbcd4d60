//! The shape between two steps, in double precision.

use cullis::*;
use glam::{DVec3, DVec4, Vec4};

use crate::support::solid::{narrow, wide};

pub fn moved_to(shape: Shape, center: [f32; 3]) -> Shape {
    match shape {
        Shape::Box(shape) => OrientedBox { center, ..shape }.into(),
        _ => Sphere { center, ..shape.bounding_sphere() }.into(),
    }
}

/// A centre, a size, and a rotation if it is a box.
fn parts(shape: Shape) -> (DVec3, DVec3, Option<DVec4>) {
    let Sphere { center, radius } = shape.bounding_sphere();
    match shape {
        Shape::Box(shape) => {
            let rotation = Vec4::from(shape.rotation).as_dvec4().normalize();
            (wide(center), wide(shape.half_extents), Some(rotation))
        }
        _ => (wide(center), wide([radius; 3]), None),
    }
}

/// Of a half turn, either arc is the shorter.
fn is_on_shorter_arc(found: DVec4, [from, to]: [DVec4; 2], share: f64) -> bool {
    [to, -to].into_iter().filter(|&to| from.dot(to) > -1e-12).any(|to| {
        let angle = 2.0 * (from.distance(to) / 2.0).asin();
        let expected = (from * ((1.0 - share) * angle).sin() + to * (share * angle).sin()).normalize_or(from);
        found.distance(expected).min(found.distance(-expected)) < 1e-6
    })
}

/// Whether `found` is that `share` of the way, but for rounding.
pub fn is_between(found: Shape, [from, to]: [Shape; 2], share: f64) -> bool {
    let (found, from, to) = (parts(found), parts(from), parts(to));
    let nearer = if share < 0.5 { from } else { to };
    let size = if from.2.is_some() == to.2.is_some() { from.1.lerp(to.1, share) } else { nearer.1 };
    let is_near = |found: DVec3, expected: DVec3, span: DVec3| {
        let slack = expected.abs() * 1.3e-7 + span.abs() * 1e-8;
        (found - wide(narrow(expected))).abs().cmple(slack).all()
    };
    let is_turned_alike = match (found.2, from.2, to.2) {
        (Some(found), Some(from), Some(to)) => is_on_shorter_arc(found, [from, to], share),
        _ => found.2 == nearer.2,
    };
    is_near(found.0, from.0.lerp(to.0, share), to.0 - from.0)
        && is_near(found.1, size, to.1 - from.1)
        && is_turned_alike
}
