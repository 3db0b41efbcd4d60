//! Outlines of a view's voxels, frustum, occluders, shadow volumes and zones.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use crate::api::debug::*;
use crate::api::{Result, check};
use crate::base::bits;
use crate::cull::cull_tests::{ALL_OWN_PLANES, ALL_VOLUMES};
use crate::cull::{Occluder, Zone};
use crate::geometry::{Cuboid, Plane};
use crate::index::Index;
use crate::query::Results;
use crate::visibility::View;

const GREEN: u32 = 0x3fb950ff;
const YELLOW: u32 = 0xe3c33bff;
const GREY: u32 = 0x6e7681ff;
const WHITE: u32 = 0xffffffff;
const ORANGE: u32 = 0xff9a3cff;
const BROWN: u32 = 0x8a6240ff;
const RED: u32 = 0xf85149ff;
const CYAN: u32 = 0x39c5e0ff;
const PURPLE: u32 = 0x8957e5ff;

/// Planes at a smaller angle count as parallel, and an edge this small a share outside a plane as on it.
const TOLERANCE: f64 = 1e-9;

/// A convex volume. It holds a view's planes, two that cut it off, and a shadow's.
type Hull = ArrayVec<Plane, 40>;

pub(crate) fn draw(
    index: &Index,
    view: &View,
    occluders: &[Occluder],
    zones: &[Zone],
    flags: u32,
    max_distance: f32,
    lines: &mut Results<Line>,
) -> Result {
    check::known_flags("flags", flags, LINES_ALL)?;
    check::magnitude("max_distance", max_distance)?;
    let (tests, mut pen) = (&view.culler.tests, Pen { flags, lines });
    if flags & (LINES_VOXELS | LINES_HIDDEN_VOXELS) != 0 {
        index.trees.roots(view.config.layers).for_each(|root| pen.voxels_under(index, view, root));
    }
    for zone in zones {
        pen.cuboid(
            LINES_ZONES,
            if view.culler.zones.was_shown(zone.id) { CYAN } else { PURPLE },
            &zone.solid,
        );
    }
    let volumes = bits::ones(tests.active & ALL_VOLUMES).map(|test| tests.volume(test));
    for occluder in occluders {
        let is_casting = volumes.clone().any(|volume| volume.occluder == occluder.id);
        pen.cuboid(LINES_OCCLUDERS, if is_casting { ORANGE } else { BROWN }, &occluder.solid);
    }
    let mut hull = Hull::new();
    if fill_with_frustum(&mut hull, view, max_distance.into()) {
        let sides = hull.len();
        for volume in volumes {
            for plane in volume.planes() {
                hull.push(Plane { normal: -plane.normal, offset: -plane.offset });
            }
            pen.hull(LINES_SHADOWS, RED, &hull);
            hull.truncate(sides);
        }
        pen.hull(LINES_FRUSTUM, WHITE, &hull);
    }
    Ok(())
}

/// Returns whether the view has a frustum.
fn fill_with_frustum(hull: &mut Hull, view: &View, max_distance: f64) -> bool {
    let tests = &view.culler.tests;
    let Some(camera) = view.camera.as_ref().filter(|_| tests.active & ALL_OWN_PLANES != 0) else {
        return false;
    };
    // The normals of a perspective view's four sides lean the way that it looks.
    let leaning = || tests.planes[..4].iter().map(|plane| plane.normal).sum::<DVec3>().normalize_or_zero();
    let ahead = camera.direction.unwrap_or_else(leaning);
    bits::ones(tests.active & ALL_OWN_PLANES).for_each(|test| hull.push(tests.planes[test]));
    [ahead, -ahead]
        .into_iter()
        .for_each(|way| hull.push(Plane::through(camera.standpoint, way).widened(max_distance)));
    true
}

struct Pen<'a, 'b> {
    flags: u32,
    lines: &'a mut Results<'b, Line>,
}

impl Pen<'_, '_> {
    #[inline(never)]
    fn line(&mut self, kind: u32, color: u32, start: DVec3, finish: DVec3) {
        let (start, finish) = (start.as_vec3(), finish.as_vec3());
        // An extreme camera can have corners that single precision cannot hold.
        if start.is_finite() && finish.is_finite() {
            self.lines.push(Line { start: start.into(), finish: finish.into(), color, kind });
        }
    }

    fn voxels_under(&mut self, index: &Index, view: &View, node: u32) {
        let node = &index.nodes[node as usize];
        for (position, &child) in node.children().iter().enumerate() {
            if !node.is_bucket() {
                self.voxels_under(index, view, child);
                continue;
            }
            let (kind, color) = match index.bit_columns.lanes(view.slot)[child as usize] {
                0 => (LINES_HIDDEN_VOXELS, GREY),
                seen if seen == index.voxels[child as usize].all() => (LINES_VOXELS, GREEN),
                _ => (LINES_VOXELS, YELLOW),
            };
            let bounds = node.child_bounds(position);
            let (low, half) = (bounds.low.as_dvec3(), bounds.size().as_dvec3() / 2.0);
            self.cuboid(kind, color, &Cuboid { center: low + half, axes: DMat3::IDENTITY, half });
        }
    }

    #[inline(never)]
    fn cuboid(&mut self, kind: u32, color: u32, solid: &Cuboid) {
        if self.flags & kind == 0 {
            return;
        }
        let arm = |axis: usize| solid.axes.col(axis % 3) * solid.half[axis % 3];
        for edge in 0..12 {
            let (axis, sign) = (edge / 4, |bit: usize| if edge & bit == 0 { 1.0 } else { -1.0 });
            let middle = solid.center + arm(axis + 1) * sign(1) + arm(axis + 2) * sign(2);
            self.line(kind, color, middle - arm(axis), middle + arm(axis));
        }
    }

    #[inline(never)]
    fn hull(&mut self, kind: u32, color: u32, planes: &[Plane]) {
        if self.flags & kind == 0 {
            return;
        }
        for (position, a) in planes.iter().enumerate() {
            for (start, finish) in planes[..position].iter().filter_map(|b| edge(a, b, planes)) {
                self.line(kind, color, start, finish);
            }
        }
    }
}

/// The part of the line where two planes meet that all the planes keep.
fn edge(a: &Plane, b: &Plane, planes: &[Plane]) -> Option<(DVec3, DVec3)> {
    let across = a.normal.cross(b.normal);
    let sine = Some(across.length()).filter(|&sine| sine > TOLERANCE)?;
    let way = across / sine;
    let point = (a.normal * b.offset - b.normal * a.offset).cross(way) / sine;
    let slack = TOLERANCE * point.abs().element_sum();
    let (mut start, mut finish) = (f64::NEG_INFINITY, f64::INFINITY);
    for plane in planes {
        let (depth, slope) = (plane.distance(point), plane.normal.dot(way));
        if slope > TOLERANCE {
            start = start.max(-depth / slope);
        } else if slope < -TOLERANCE {
            finish = finish.min(-depth / slope);
        } else if depth < -slack {
            return None;
        }
    }
    (finish - start > slack && (finish - start).is_finite())
        .then(|| (point + way * start, point + way * finish))
}
