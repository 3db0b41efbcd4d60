//! Draws the parts of a mesh that may be seen, the nearer first.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3, Vec4Swizzles};

use super::canvas::{Canvas, Scratch};
use super::mesh::{CORNERS_A_PART, Contents, Edge, Mesh, TRIANGLES_A_PART, Triangle};
use super::placement::Placement;
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::depth::{Coverage, DepthBuffer, EdgeChange, MOST_CUTS, Patch, ScreenTriangle, Sight};

/// A triangle whose bounds have more pixels than this is a batch of its own, so that it keeps its own depth.
const MANY_PIXELS: usize = 400;
/// The cuts, and one plane just before the eye.
const MOST_PLANES: usize = MOST_CUTS + 1;

pub(super) fn draw(mesh: &Mesh, placement: &Placement, canvas: &mut Canvas) -> Allocation {
    let (lens, scratch) = (&canvas.buffer.lens, &mut *canvas.scratch);
    // Where W is at least this, double precision puts a corner on screen to a thousandth of a pixel.
    let sizes = (placement.local(lens.eye).abs() + mesh.bounds.magnitude() as f64) * placement.units();
    let least_w = 1e-11 * f64::from(lens.scale) * sizes.element_sum();
    if mesh.nodes.is_empty() || !lens.is_perspective && least_w >= 1.0 {
        return Ok(());
    }
    let coverage = match &mut scratch.coverage {
        Some(coverage) => coverage,
        none => none.insert(Coverage::new()?),
    };
    if core::mem::take(&mut scratch.is_stale) {
        coverage.clear();
    }
    scratch.edge_sides.try_extend_to(mesh.edge_count, || 0)?;
    scratch.drawn_parts.try_room(mesh.parts.len())?;

    let (to_screen, viewpoint) = (placement.to_screen(lens), placement.viewpoint(lens));
    canvas.buffer.thicken_skin(placement.skin);
    MeshDrawing { mesh, placement, to_screen, viewpoint, least_w }.visit(0, canvas);
    let Scratch { edge_sides, drawn_parts, .. } = canvas.scratch;
    for part in drawn_parts.drain(..) {
        mesh.part(part).1.iter().for_each(|edge| edge_sides[edge.number as usize] = 0);
    }
    Ok(())
}

struct MeshDrawing<'a> {
    mesh: &'a Mesh,
    placement: &'a Placement,
    to_screen: DMat4,
    viewpoint: DVec3,
    least_w: f64,
}

impl MeshDrawing<'_> {
    fn visit(&self, node: usize, canvas: &mut Canvas) {
        let (bounds, buffer) = (&self.mesh.nodes[node].bounds, &*canvas.buffer);
        let solid = self.placement.skew_box(&buffer.lens, bounds.low.as_dvec3(), bounds.high.as_dvec3());
        let Sight::Open(patch) = buffer.sight(&solid) else { return };
        match self.mesh.nodes[node].contents {
            Contents::Part(part) if canvas.pace.allows(8) => self.draw_part(part, &patch, canvas),
            Contents::Fork { second, axis, place } if !canvas.pace.has_ended => {
                let (first, second) = (node + 1, second as usize);
                let is_beyond = self.viewpoint[axis.into()] > place.into();
                self.visit(if is_beyond { second } else { first }, canvas);
                self.visit(if is_beyond { first } else { second }, canvas);
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn draw_part(&self, part: u32, patch: &Patch, Canvas { buffer, scratch, .. }: &mut Canvas) {
        let Scratch { coverage: Some(coverage), edge_sides, drawn_parts, .. } = scratch else { return };
        drawn_parts.push(part);
        let (vertices, edges, triangles) = self.mesh.part(part);
        let mut pen =
            Pen { coverage, edge_sides, edges, planes: [DVec4::ZERO; _], plane_count: 0, added: [0; _] };
        let before_eye = DVec4::new(0.0, 0.0, 1.0, -self.least_w);
        for &plane in buffer.lens.cuts_across(patch).chain(buffer.lens.is_perspective.then_some(&before_eye))
        {
            (pen.planes[pen.plane_count], pen.plane_count) = (plane, pen.plane_count + 1);
        }
        let mut corners = [Corner::default(); CORNERS_A_PART];
        for (corner, &vertex) in corners.iter_mut().zip(vertices) {
            let point = self.to_screen * Vec3::from(vertex).as_dvec3().extend(1.0);
            let is_cut = pen.planes[..pen.plane_count].iter().any(|plane| plane.dot(point) < 0.0);
            *corner = Corner { is_cut, ..Corner::new(point) };
        }

        // The large ones go first, by their farthest corners.
        let (mut large, mut small, mut nearness) = (0u64, 0u64, [0.0; TRIANGLES_A_PART]);
        for (position, triangle) in triangles.iter().enumerate() {
            let own = triangle.vertices.map(|vertex| &corners[usize::from(vertex)]);
            let whole = on_screen(own.map(|corner| corner.point), own);
            let is_cut = own.iter().any(|corner| corner.is_cut);
            let is_large = is_cut || (whole.high - whole.low).element_product() > MANY_PIXELS as f64;
            *if is_large { &mut large } else { &mut small } |= 1 << position;
            nearness[position] = if is_cut { f64::INFINITY } else { whole.farthest };
        }
        while let Some(next) = bits::ones(large).reduce(|a, b| if nearness[b] > nearness[a] { b } else { a })
        {
            large ^= 1 << next;
            pen.add_alone(&triangles[next], &corners, buffer);
        }
        for triangle in bits::ones(small).map(|position| &triangles[position]) {
            pen.add_to_batch(triangle, &corners, buffer);
        }
        for (edge, &added) in edges.iter().zip(&pen.added) {
            if added != 0 {
                let [from, to] = edge.ends.map(|end| corners[usize::from(end)].place);
                let sides = &mut pen.edge_sides[edge.number as usize];
                let before = core::mem::replace(sides, *sides + i32::from(added));
                pen.coverage.add_edge(from, to, EdgeChange { before, added: added.into() });
            }
        }
        pen.coverage.resolve(buffer);
    }
}

#[derive(Clone, Copy, Default)]
struct Corner {
    /// In screen coordinates.
    point: DVec4,
    /// These two mean nothing if it `is_cut` away.
    place: DVec2,
    nearness: f64,
    is_cut: bool,
}

impl Corner {
    #[inline]
    fn new(point: DVec4) -> Self {
        let scale = point.z.recip();
        Self { point, place: point.xy() * scale, nearness: point.w * scale, is_cut: false }
    }
}

/// The part of a triangle that has this outline.
#[inline(always)]
fn on_screen<'a>(corners: [DVec4; 3], outline: impl IntoIterator<Item = &'a Corner>) -> ScreenTriangle {
    let mut part =
        ScreenTriangle { corners, low: DVec2::INFINITY, high: DVec2::NEG_INFINITY, farthest: f64::INFINITY };
    for corner in outline {
        (part.low, part.high) = (part.low.min(corner.place), part.high.max(corner.place));
        part.farthest = if corner.nearness < part.farthest { corner.nearness } else { part.farthest };
    }
    part
}

/// 1 if a triangle's inside is to the right of its edges as they come, else -1. A wrong answer only hides less.
#[inline(always)]
fn turn_of([a, b, c]: &[DVec4; 3]) -> i8 {
    if (b.xyz() - a.xyz()).cross(c.xyz() - a.xyz()).dot(a.xyz()) > 0.0 { 1 } else { -1 }
}

/// Draws the triangles of one part.
struct Pen<'a> {
    coverage: &'a mut Coverage,
    edge_sides: &'a mut [i32],
    edges: &'a [Edge],
    planes: [DVec4; MOST_PLANES],
    plane_count: usize,
    /// By the part's edge, the batch's triangles on its right less those on its left.
    added: [i8; CORNERS_A_PART],
}

impl Pen<'_> {
    #[inline(always)]
    fn add_to_batch(&mut self, triangle: &Triangle, corners: &[Corner], buffer: &DepthBuffer) {
        let own = triangle.vertices.map(|vertex| &corners[usize::from(vertex)]);
        let whole = on_screen(own.map(|corner| corner.point), own);
        if let Some(patch) = whole.patch() {
            self.coverage.add_triangle(&whole, &patch, buffer);
            let turn = turn_of(&whole.corners);
            for (edge, side) in triangle.edges.into_iter().zip([turn, turn, -turn]) {
                self.added[usize::from(edge)] += side;
            }
        }
    }

    /// Clips a triangle, and makes it a batch of its own.
    #[inline(never)]
    fn add_alone(&mut self, triangle: &Triangle, corners: &[Corner], buffer: &mut DepthBuffer) {
        /// In place of one of the triangle's three edges, for a side that a cut made.
        const CUT: usize = 3;
        const ROOM: usize = 3 + 2 * MOST_PLANES;
        let points = triangle.vertices.map(|vertex| corners[usize::from(vertex)].point);
        // Each corner, with the side that starts there.
        let (mut outline, mut len) = ([(DVec4::ZERO, CUT); ROOM], 3);
        (0..3).for_each(|corner| outline[corner] = (points[corner], corner));
        for plane in &self.planes[..self.plane_count] {
            if outline[..len].iter().all(|&(point, _)| plane.dot(point) >= 0.0) {
                continue;
            }
            let (before, count) = (outline, core::mem::take(&mut len));
            for (position, &(from, side)) in before[..count].iter().enumerate() {
                let to = before[(position + 1) % count].0;
                let (is_kept, is_next_kept) = (plane.dot(from) >= 0.0, plane.dot(to) >= 0.0);
                // Only rounding could make it zigzag so, in a triangle that lies in the plane.
                if len + 2 > ROOM {
                    return;
                }
                (outline[len], len) = ((from, side), len + usize::from(is_kept));
                if is_kept != is_next_kept {
                    // Always from the kept end, so that the triangle on the other side gets the very same point.
                    let (kept, lost) = if is_kept { (from, to) } else { (to, from) };
                    let share = plane.dot(kept) / (plane.dot(kept) - plane.dot(lost));
                    (outline[len], len) =
                        ((kept + (lost - kept) * share, if is_kept { CUT } else { side }), len + 1);
                }
            }
        }
        let mut clipped = [Corner::default(); ROOM];
        clipped
            .iter_mut()
            .zip(&outline[..len])
            .for_each(|(corner, &(point, _))| *corner = Corner::new(point));
        let part = on_screen(points, &clipped[..len]);
        let Some(patch) = part.patch() else { return };
        self.coverage.add_triangle(&part, &patch, buffer);
        let turn = i32::from(turn_of(&points));
        for (position, &(_, side)) in outline[..len].iter().enumerate() {
            let (from, to) = (clipped[position].place, clipped[(position + 1) % len].place);
            let (from, to, added) = if side == 2 { (to, from, -turn) } else { (from, to, turn) };
            let before = triangle.edges.get(side).map_or(0, |&edge| {
                let sides = &mut self.edge_sides[self.edges[usize::from(edge)].number as usize];
                core::mem::replace(sides, *sides + added)
            });
            self.coverage.add_edge(from, to, EdgeChange { before, added });
        }
        self.coverage.resolve(buffer);
    }
}
