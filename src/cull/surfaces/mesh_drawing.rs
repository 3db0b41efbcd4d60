//! Draws the parts of a mesh that may be seen, the nearer first.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3, Vec4Swizzles};

use super::canvas::{Canvas, Scratch};
use super::mesh::{CORNERS_A_PART, Contents, Edge, Mesh, TRIANGLES_A_PART, Triangle};
use super::placement::Placement;
use crate::base::bits;
use crate::base::memory::{Allocation, TryGrow};
use crate::cull::depth::{Corner, Coverage, DepthBuffer, EdgeState, Footprint, MOST_CUTS, Patch, Sight};

/// A triangle whose bounds have more pixels than this is a batch of its own, so that it keeps its own depth.
const MANY_PIXELS: usize = 1000;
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
    scratch.edge_sides.try_extend_to(mesh.edge_count, || [0; 2])?;
    scratch.drawn_parts.try_room(mesh.parts.len())?;

    let (to_screen, viewpoint) = (placement.matrix_to_screen(lens), placement.viewpoint(lens));
    canvas.buffer.thicken_skin(placement.skin);
    MeshDrawing { mesh, placement, to_screen, viewpoint, least_w, corners: [Corner::default(); _] }
        .visit(0, canvas);
    let Scratch { edge_sides, drawn_parts, .. } = canvas.scratch;
    for part in drawn_parts.drain(..) {
        mesh.part(part).1.iter().for_each(|edge| edge_sides[edge.number as usize] = [0; 2]);
    }
    Ok(())
}

struct MeshDrawing<'a> {
    mesh: &'a Mesh,
    placement: &'a Placement,
    to_screen: DMat4,
    viewpoint: DVec3,
    least_w: f64,
    /// Those of the part being drawn.
    corners: [Corner; CORNERS_A_PART],
}

impl MeshDrawing<'_> {
    fn visit(&mut self, node: usize, canvas: &mut Canvas) {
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
    fn draw_part(&mut self, part: u32, patch: &Patch, Canvas { buffer, scratch, .. }: &mut Canvas) {
        let Scratch { coverage: Some(coverage), edge_sides, drawn_parts, .. } = scratch else { return };
        drawn_parts.push(part);
        let (vertices, edges, triangles) = self.mesh.part(part);
        let (mut planes, mut count) = ([DVec4::ZERO; MOST_PLANES], 0);
        let before_eye = DVec4::new(0.0, 0.0, 1.0, -self.least_w);
        let is_at_eye = buffer.lens.is_perspective && f64::from(patch.nearest) * self.least_w >= 0.5;
        // Off screen too, so that two parts cut an edge that they share at the very same point.
        let patch = if patch.is_cropped { &Patch::EVERYWHERE } else { patch };
        for &plane in buffer.lens.cuts_across(patch).chain(is_at_eye.then_some(&before_eye)) {
            (planes[count], count) = (plane, count + 1);
        }
        let (planes, mut is_cut) = (&planes[..count], [false; CORNERS_A_PART]);
        for ((corner, is_cut), &vertex) in self.corners.iter_mut().zip(&mut is_cut).zip(vertices) {
            let point = self.to_screen * Vec3::from(vertex).as_dvec3().extend(1.0);
            (*corner, *is_cut) = (Corner::new(point), planes.iter().any(|plane| plane.dot(point) < 0.0));
        }
        let corners_of =
            |triangle: &Triangle| triangle.vertices.map(|vertex| &self.corners[usize::from(vertex)]);
        let mut pen = Pen { coverage, edge_sides, edges, buffer };

        // The large ones go first, by their farthest corners.
        let (mut large, mut nearness, mut small) =
            (0u64, [f32::INFINITY; TRIANGLES_A_PART], [None; TRIANGLES_A_PART]);
        for (position, triangle) in triangles.iter().enumerate() {
            if !planes.is_empty() && triangle.vertices.iter().any(|&vertex| is_cut[usize::from(vertex)]) {
                large |= 1 << position;
            } else if let Some(footprint) = Footprint::of(corners_of(triangle)) {
                let is_large = footprint.pixels() > MANY_PIXELS;
                large |= u64::from(is_large) << position;
                (nearness[position], small[position]) =
                    (footprint.farthest, (!is_large).then_some(footprint));
            }
        }
        while let Some(next) = bits::ones(large).reduce(|a, b| if nearness[b] > nearness[a] { b } else { a })
        {
            large ^= 1 << next;
            pen.draw_alone(&triangles[next], corners_of(&triangles[next]), planes);
        }

        let mut added = [[0u8; 2]; CORNERS_A_PART];
        for (triangle, footprint) in triangles.iter().zip(&small) {
            let Some(footprint) = footprint else { continue };
            let corners @ [a, b, c] = corners_of(triangle);
            pen.coverage.add_triangle(corners, footprint, pen.buffer);
            let is_left = (b.place - a.place).perp_dot(c.place - a.place) < 0.0;
            for (edge, is_left) in triangle.edges.into_iter().zip([is_left, is_left, !is_left]) {
                added[usize::from(edge)][usize::from(is_left)] += 1;
            }
        }
        for (edge, &added) in edges.iter().zip(&added) {
            // Most lie between two of these triangles, and have no other.
            if added != [0; 2] && (added != [1; 2] || edge.triangles != 2) {
                pen.add_edge(edge, edge.ends.map(|end| self.corners[usize::from(end)].place), added);
            }
        }
        pen.coverage.resolve(pen.buffer);
    }
}

/// Draws the triangles of one part.
struct Pen<'a> {
    coverage: &'a mut Coverage,
    edge_sides: &'a mut [[i32; 2]],
    edges: &'a [Edge],
    buffer: &'a mut DepthBuffer,
}

impl Pen<'_> {
    /// For triangles that were `added` on its right and on its left. The wrong side would only hide less.
    #[inline(never)]
    fn add_edge(&mut self, edge: &Edge, ends: [DVec2; 2], added: [u8; 2]) {
        let sides = &mut self.edge_sides[edge.number as usize];
        let before = *sides;
        *sides = [before[0] + i32::from(added[0]), before[1] + i32::from(added[1])];
        let state = |[right, left]: [i32; 2]| EdgeState {
            sides: right - left,
            awaits_more: right + left < edge.triangles.into() || edge.triangles == u16::MAX,
        };
        self.coverage.add_edge(ends, [state(before), state(*sides)], self.buffer);
    }

    /// Clips a triangle, and makes it a batch of its own.
    #[inline(never)]
    fn draw_alone(&mut self, triangle: &Triangle, corners: [&Corner; 3], planes: &[DVec4]) {
        /// In place of one of the triangle's three edges, for a side that a cut made.
        const CUT: usize = 3;
        const ROOM: usize = 3 + 2 * MOST_PLANES;
        // Each corner, with the side that starts there.
        let (mut outline, mut len) = ([(DVec4::ZERO, CUT); ROOM], 3);
        (0..3).for_each(|corner| outline[corner] = (corners[corner].point, corner));
        for plane in planes {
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
        let Some(footprint) = Footprint::of(&clipped[..len]) else { return };
        self.coverage.add_triangle(corners, &footprint, self.buffer);
        let [a, b, c] = corners.map(|corner| corner.point.xyz());
        let is_left = (b - a).cross(c - a).dot(a) < 0.0;
        for (position, &(_, side)) in outline[..len].iter().enumerate() {
            let (from, to) = (clipped[position].place, clipped[(position + 1) % len].place);
            let (ends, is_left) = if side == 2 { ([to, from], !is_left) } else { ([from, to], is_left) };
            if let Some(&edge) = triangle.edges.get(side) {
                self.add_edge(&self.edges[usize::from(edge)], ends, [!is_left, is_left].map(u8::from));
            } else {
                let after = EdgeState { sides: if is_left { -1 } else { 1 }, awaits_more: false };
                self.coverage.add_edge(ends, [EdgeState::default(), after], self.buffer);
            }
        }
        self.coverage.resolve(self.buffer);
    }
}
