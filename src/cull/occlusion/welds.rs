//! Stretches a box into the neighbours that it adjoins, since a pixel on a seam is covered by neither alone.
//!
//! What a box is stretched to lies wholly inside it and the boxes that touch it, and depends on nothing else.

use alloc::vec::Vec;

use glam::{DMat3, DVec3};

use super::occluder::{Occluder, Occluders};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::geometry::Aabb;

/// Any further ones are left out.
const MOST_NEIGHBOURS: usize = 32;
/// A gap counts as none if the rounding of the two boxes explains it, and it is at most this share of the box's length.
const WIDEST_SEAM: f64 = 1e-5;

/// Along a box's own axes, from its centre.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Extents {
    pub low: DVec3,
    pub high: DVec3,
}

impl Extents {
    pub fn of(occluder: &Occluder) -> Self {
        Self { low: -occluder.solid.half, high: occluder.solid.half }
    }

    fn holds(&self, other: &Self) -> bool {
        (self.low.cmple(other.low) & self.high.cmpge(other.high)).all()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Welded {
    /// The box stretched along its axes in one order, and unless that gives no more, in the opposite one.
    pub stretched: [Option<Extents>; 2],
    /// Along its axes, the thickest of any of the boxes.
    pub skin: DVec3,
}

/// By an id's index. A box is welded when it is first drawn.
#[derive(Default)]
pub(crate) struct Welds(Vec<Option<Welded>>);

impl Welds {
    #[inline]
    pub(super) fn of(&mut self, occluders: &Occluders, occluder: &Occluder) -> Allocation<&Welded> {
        self.0.try_extend_to(occluders.end(), || None)?;
        Ok(self.0[occluder.id.index()].get_or_insert_with(|| weld(occluders, occluder)))
    }

    /// For a box that has just come to its place, or is about to leave it.
    pub fn forget_around(&mut self, occluders: &Occluders, id: u32) {
        if let Some(occluder) =
            occluders.get(id).filter(|occluder| !self.0.is_empty() && occluder.surface.is_none())
        {
            occluders.tree().for_each_near(surroundings(occluder, 2.0), |position| {
                self.0.get_mut(occluders[position].id.index()).map(Option::take);
            });
        }
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }
}

impl HeapSize for Welds {
    fn heap_size(&self) -> usize {
        self.0.heap_size()
    }
}

/// At a `reach` of 1, it touches the bounds of all that the box may be welded to.
fn surroundings(occluder: &Occluder, reach: f32) -> Aabb {
    let bounds = occluder.solid.bounds();
    bounds.padded(glam::Vec3A::splat(4.0 * reach * f32::EPSILON * bounds.magnitude()))
}

#[inline(never)]
fn weld(occluders: &Occluders, occluder: &Occluder) -> Welded {
    let (solid, own) = (&occluder.solid, Extents::of(occluder));
    let mut skin = occluder.skin.across(solid);
    let widest = DVec3::splat(2.0 * WIDEST_SEAM * solid.half.max_element());
    let mut around =
        Neighbours { extents: [own; _], count: 0, flush: skin.min(widest), seam: (skin / 2.0).min(widest) };
    occluders.tree().for_each_near(surroundings(occluder, 1.0), |position| {
        let other = &occluders[position];
        let turn = (solid.axes.transpose() * other.solid.axes).abs();
        let square = DMat3::from_cols_array(&turn.to_cols_array().map(|entry| f64::from(entry > 0.5)));
        // Less what it may lose by being slightly askew.
        let half = square * other.solid.half - (turn - square).abs() * other.solid.half;
        let center = solid.local(other.solid.center - solid.center);
        let is_neighbour = other.surface.is_none()
            && other.id != occluder.id
            // Or its leaving would not undo the weld.
            && surroundings(other, 2.0).touches(&solid.bounds())
            && turn.abs_diff_eq(square, 1e-6)
            && (center.abs() - half - solid.half).cmple(around.seam).all();
        if is_neighbour && around.count < MOST_NEIGHBOURS {
            around.extents[around.count] = Extents { low: center - half, high: center + half };
            (around.count, skin) = (around.count + 1, skin.max(other.skin.across(solid)));
        }
    });
    let [first, second] =
        [[0, 2, 1], [1, 2, 0]].map(|axes| axes.into_iter().fold(own, |all, axis| around.stretch(all, axis)));
    let stretched = match (first.holds(&second), second.holds(&first)) {
        (true, _) => [Some(first), None],
        (_, true) => [Some(second), None],
        _ => [Some(first), Some(second)],
    };
    Welded { stretched, skin: if stretched == [Some(own), None] { around.flush } else { skin } }
}

struct Neighbours {
    extents: [Extents; MOST_NEIGHBOURS],
    count: usize,
    /// A neighbour may fall this short of a side. A later stretch may make that a seam, so it has the same limit.
    flush: DVec3,
    /// The widest gap that is none.
    seam: DVec3,
}

impl Neighbours {
    #[inline(never)]
    fn stretch(&self, mut stretched: Extents, axis: usize) -> Extents {
        for sign in [-1.0, 1.0] {
            // How far along that way something starts and ends.
            let ends = |of: &Extents| {
                if sign > 0.0 { [of.low[axis], of.high[axis]] } else { [-of.high[axis], -of.low[axis]] }
            };
            let face = ends(&stretched)[1];
            let beyond = (0..self.count).fold(0u64, |beyond, other| {
                let [start, end] = ends(&self.extents[other]);
                beyond | u64::from(start <= face + self.seam[axis] && end > face) << other
            });
            let covering = [[1, 2], [2, 1]].into_iter().find_map(|[along, across]| {
                self.cover(&stretched, beyond, (axis + along) % 3, (axis + across) % 3)
            });
            if let Some(covering) = covering {
                let end = bits::ones(covering)
                    .map(|other| ends(&self.extents[other])[1])
                    .fold(f64::INFINITY, f64::min);
                *if sign > 0.0 { &mut stretched.high[axis] } else { &mut stretched.low[axis] } = sign * end;
            }
        }
        stretched
    }

    /// Some of the `candidates` that each span a face `across`, and that leave no gap in it `along`.
    #[inline(never)]
    fn cover(&self, face: &Extents, candidates: u64, along: usize, across: usize) -> Option<u64> {
        let (mut covering, mut reached) = (0, face.low[along] + self.flush[along] - self.seam[along]);
        while covering == 0 || reached < face.high[along] - self.flush[along] {
            let fitting = bits::ones(candidates & !covering).filter(|&other| {
                let Extents { low, high } = &self.extents[other];
                low[across] <= face.low[across] + self.flush[across]
                    && high[across] >= face.high[across] - self.flush[across]
                    && low[along] <= reached + self.seam[along]
                    && high[along] >= reached.min(face.high[along] - self.flush[along])
            });
            let next = fitting.reduce(|a, b| {
                if self.extents[b].high[along] > self.extents[a].high[along] { b } else { a }
            })?;
            (covering, reached) = (covering | 1 << next, self.extents[next].high[along]);
        }
        Some(covering)
    }
}
