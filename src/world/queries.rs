//! Spatial queries, and the calls for debugging.

use super::state::World;
use crate::api::{DEPTH_BUFFER_HEIGHT, DEPTH_BUFFER_WIDTH, Hidden, Hit, Id, Line, Pair, Ray, Result, ViewId};
use crate::geometry::Sphere;
use crate::query::{Contact, Results};
use crate::{debug, query};

/// Queries see every edit at once, skip disabled objects, count touching as a match and allocate
/// nothing. Those that fill a buffer return the number of matches, **which may be above its length**:
/// the buffer is then full, and a longer one would get them all. Its unused part may be overwritten.
impl World {
    /// Finds the objects in a mask of layers that touch a sphere, in no set order.
    #[inline]
    pub fn query_sphere(&self, sphere: Sphere, layers: u32, ids: &mut [Id]) -> Result<usize> {
        fill(ids, |found| query::in_sphere(&self.index, sphere, layers, found))
    }

    /// Finds the objects in a mask of layers that touch an axis-aligned box, in no set order.
    pub fn query_box(&self, min: [f32; 3], max: [f32; 3], layers: u32, ids: &mut [Id]) -> Result<usize> {
        fill(ids, |found| query::in_box(&self.index, min, max, layers, found))
    }

    /// Finds the objects in a mask of layers that no plane has wholly outside, in no set order. There may be
    /// up to 32, and `[a, b, c, d]` keeps the points where `ax + by + cz + d >= 0`.
    pub fn query_planes(&self, planes: &[[f32; 4]], layers: u32, ids: &mut [Id]) -> Result<usize> {
        fill(ids, |found| query::in_planes(&self.index, planes.into(), layers, found))
    }

    /// Finds the `hits.len()` objects whose surfaces are nearest to a point, or fewer if fewer are within
    /// `max_distance`, which may be infinite. The nearest comes first, and of equals the lowest id.
    pub fn query_nearest(
        &self,
        point: [f32; 3],
        max_distance: f32,
        layers: u32,
        hits: &mut [Hit],
    ) -> Result<usize> {
        fill(hits, |found| query::nearest(&self.index, point, max_distance, layers, found))
    }

    /// The first object that a ray meets. One around its origin is met at distance 0.
    pub fn query_ray(&self, ray: Ray, layers: u32) -> Result<Option<Hit>> {
        query::first_hit(&self.index, &ray, layers)
    }

    /// Finds every object that a ray meets, the nearest first. A short buffer gets the nearest.
    pub fn query_ray_all(&self, ray: Ray, layers: u32, hits: &mut [Hit]) -> Result<usize> {
        fill(hits, |found| query::all_hits(&self.index, &ray, layers, found))
    }

    /// Finds the pairs of an object in `first_layers` and another in `second_layers` whose bounding
    /// spheres have a gap of at most `distance`. Each pair comes once, even if the masks overlap.
    pub fn query_pairs(
        &self,
        first_layers: u32,
        second_layers: u32,
        distance: f32,
        pairs: &mut [Pair],
    ) -> Result<usize> {
        fill(pairs, |found| query::pairs(&self.index, [first_layers, second_layers], distance, found))
    }

    /// As [`query_pairs`](Self::query_pairs), for the pairs whose shapes themselves touch.
    pub fn query_overlaps(&self, first_layers: u32, second_layers: u32, pairs: &mut [Pair]) -> usize {
        self.overlaps([first_layers, second_layers], Contact::InSpace, pairs)
    }

    fn overlaps(&self, layers: [u32; 2], contact: Contact, pairs: &mut [Pair]) -> usize {
        let mut found = Results::from(pairs);
        query::overlaps(&self.index, layers, contact, &mut found);
        found.count()
    }
}

/// These queries match at any z: they test each shape's outline in the xy plane. For a rectangle or a point, give
/// [`query_box`](Self::query_box) every z, from `f32::MIN` to `f32::MAX`.
impl World {
    /// Finds the objects in a mask of layers that touch a circle, in no set order.
    pub fn query_circle(&self, center: [f32; 2], radius: f32, layers: u32, ids: &mut [Id]) -> Result<usize> {
        fill(ids, |found| query::in_circle(&self.index, center, radius, layers, found))
    }

    /// Finds every object that a segment meets, in order from `from`, with distances in the plane. A short buffer
    /// gets the nearest. The ends may be the same point.
    pub fn query_segment_2d(
        &self,
        from: [f32; 2],
        to: [f32; 2],
        layers: u32,
        hits: &mut [Hit],
    ) -> Result<usize> {
        fill(hits, |found| query::segment_hits(&self.index, [from, to], layers, found))
    }

    /// As [`query_overlaps`](Self::query_overlaps), for the pairs whose outlines touch.
    pub fn query_overlaps_2d(&self, first_layers: u32, second_layers: u32, pairs: &mut [Pair]) -> usize {
        self.overlaps([first_layers, second_layers], Contact::AtAnyZ, pairs)
    }
}

/// These calls use the camera, distances, shadows and zones that the view had in the latest step.
impl World {
    /// The first thing that hides an object from a view, or `None` if nothing does.
    pub fn why_hidden(&self, view: ViewId, id: Id) -> Result<Option<Hidden>> {
        Ok(debug::why_hidden(&self.index, self.view(view)?, &self.zones, self.locate(id)?))
    }

    /// Outlines the `LINES_` kinds that `flags` names, and returns the number of lines, which may be above
    /// the buffer's length. The frustum and shadows are cut off `max_distance` ahead of the eye.
    pub fn debug_lines(
        &self,
        view: ViewId,
        flags: u32,
        max_distance: f32,
        lines: &mut [Line],
    ) -> Result<usize> {
        fill(lines, |lines| self.draw(view, flags, max_distance, lines))
    }

    /// The depth buffer that a view drew: [`DEPTH_BUFFER_HEIGHT`] rows from the top, each of [`DEPTH_BUFFER_WIDTH`] pixels
    /// from the left. A pixel has the depth, as in a draw item, behind which all of it is hidden, or infinity.
    pub fn depth_buffer(&self, view: ViewId) -> Result<impl ExactSizeIterator<Item = f32>> {
        let view = self.view(view)?;
        let (buffer, pixels) = (view.culler.drawn_buffer(), DEPTH_BUFFER_WIDTH * DEPTH_BUFFER_HEIGHT);
        Ok((0..pixels as usize).map(move |pixel| buffer.map_or(f32::INFINITY, |buffer| buffer.depth(pixel))))
    }

    pub(crate) fn draw(
        &self,
        view: ViewId,
        flags: u32,
        max_distance: f32,
        lines: &mut Results<Line>,
    ) -> Result {
        debug::draw(&self.index, self.view(view)?, &self.occluders, &self.zones, flags, max_distance, lines)
    }
}

#[inline(always)]
pub(super) fn fill<T: Copy>(buffer: &mut [T], find: impl FnOnce(&mut Results<T>) -> Result) -> Result<usize> {
    let mut results = Results::from(buffer);
    find(&mut results).map(|()| results.count())
}
