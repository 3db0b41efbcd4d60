//! The volume that a solid box hides.
//!
//! A point is hidden if some point of its sightline is inside all the box's faces and is kept by the
//! near and clip planes. Call such a plane a *front* if the eye is outside it, and a *back* otherwise.
//! The sightline is blocked exactly if it crosses every front, and crosses each before any back. Each
//! pair of a front and a back gives one plane through the eye; for two faces, a silhouette edge's.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, DVec4};

use super::occluder::Occluder;
use crate::api::OccluderId;
use crate::geometry::{Cuboid, Plane, Region, Shape};

/// Three faces and six silhouette edges, and room for what the near plane and clip planes cut. An occluder
/// that would need more hides nothing, which is safe.
const MOST_PLANES: usize = 20;

#[derive(Default)]
pub(crate) struct OcclusionVolume {
    pub occluder: OccluderId,
    /// Each keeps the side that is outside the volume.
    planes: ArrayVec<Plane, MOST_PLANES>,
    rounded: ArrayVec<[f32; 4], MOST_PLANES>,
    /// How each plane differs from the one in its place in the last search.
    changes: ArrayVec<DVec4, MOST_PLANES>,
}

impl OcclusionVolume {
    /// Casts the volume anew. `cuts` are the near and clip planes. Returns `None` if the box hides
    /// nothing, else whether the planes are as many as before, so that their drift can be measured.
    pub fn cast(
        &mut self,
        occluder: &Occluder,
        viewpoint: DVec4,
        cuts: &[Plane],
        margin: f64,
    ) -> Option<bool> {
        let Occluder { solid, skin, .. } = occluder;
        let side = |plane: &Plane| plane.coefficients().dot(viewpoint);
        let faces: [Plane; 6] = core::array::from_fn(|face| solid.face(face));
        let sides = faces.each_ref().map(side);
        let backs = (0..6).filter(|&face| sides[face] >= 0.0);

        let old_count = self.planes.len();
        let mut count = 0;
        let mut add = |inside: DVec4| {
            let plane = Plane::from_coefficients(-inside).filter(|_| count < MOST_PLANES)?;
            let plane = plane.widened(margin + skin.along(plane.normal));
            if count == self.planes.len() {
                self.planes.push(plane);
                self.rounded.push([0.0; 4]);
                self.changes.push(DVec4::ZERO);
            }
            self.changes[count] = plane.coefficients() - self.planes[count].coefficients();
            (self.planes[count], self.rounded[count]) = (plane, plane.rounded());
            count += 1;
            Some(())
        };
        let edge = |front: &Plane, back: usize| {
            front.coefficients() * sides[back] - faces[back].coefficients() * side(front)
        };

        let mut fronts = (0..6).filter(|&face| sides[face] < 0.0).peekable();
        fronts.peek()?;
        for front in fronts {
            add(faces[front].coefficients())?;
            backs
                .clone()
                .filter(|&back| back != front ^ 1)
                .try_for_each(|back| add(edge(&faces[front], back)))?;
        }
        for cut in cuts.iter().filter(|cut| side(cut) < 0.0) {
            backs
                .clone()
                .filter(|&back| is_cut(solid, back, cut))
                .try_for_each(|back| add(edge(cut, back)))?;
        }
        self.planes.truncate(count);
        self.rounded.truncate(count);
        self.changes.truncate(count);
        Some(count == old_count)
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    #[inline(always)]
    pub fn rounded(&self) -> &[[f32; 4]] {
        &self.rounded
    }

    /// The clearance is the largest of the planes', so it changes no more than the one that moved most.
    #[inline(always)]
    pub fn drift(&self, region: &Region) -> DVec2 {
        self.changes.iter().fold(DVec2::NEG_INFINITY, |most, &change| most.max(region.fall_and_rise(change)))
    }

    /// The exact test.
    pub fn hides(&self, shape: &Shape) -> bool {
        !self.planes().iter().any(|plane| plane.keeps_any_of(shape))
    }
}

/// Whether a plane cuts away any of a face.
fn is_cut(solid: &Cuboid, face: usize, cut: &Plane) -> bool {
    let along: DVec3 = solid.local(cut.normal) * solid.half;
    let to_face = if face.is_multiple_of(2) { -along[face / 2] } else { along[face / 2] };
    cut.distance(solid.center) + to_face - (along.abs().element_sum() - to_face.abs()) < 0.0
}
