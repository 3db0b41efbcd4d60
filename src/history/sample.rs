//! The shapes of a timeline's rows at one step.

use alloc::vec::Vec;

use glam::{DQuat, Quat, Vec3, Vec4};

use super::swept_tree::SweptTree;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::geometry::{OrientedBox, Shape, Sphere};

/// What a box has besides its bounding sphere. A sphere's rotation is all 0.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct BoxPart {
    half_extents: [f32; 3],
    rotation: [f32; 4],
}

/// By row.
#[derive(Default)]
pub(super) struct Shapes {
    /// Bounding spheres: a centre, and a radius.
    pub spheres: Vec<Vec4>,
    /// It may be shorter, and is empty where there are only spheres.
    pub box_parts: Vec<BoxPart>,
}

impl Shapes {
    /// Makes room to be as long as `other`.
    pub fn reserve_like(&mut self, other: &Self) -> Allocation {
        self.spheres.try_room(other.spheres.len())?;
        self.box_parts.try_room(other.box_parts.len())
    }

    /// Needs `reserve_like` first.
    pub fn lengthen_like(&mut self, other: &Self) {
        self.spheres.extend_from_slice(&other.spheres[self.spheres.len()..]);
        self.box_parts.resize(other.box_parts.len(), BoxPart::default());
    }

    #[inline(always)]
    pub fn box_part(&self, row: usize) -> BoxPart {
        self.box_parts.get(row).copied().unwrap_or_default()
    }

    #[inline(never)]
    pub fn get(&self, row: usize) -> Shape {
        let ([x, y, z, radius], part) = (self.spheres[row].to_array(), self.box_part(row));
        match part.rotation == [0.0; 4] {
            true => Sphere::new([x, y, z], radius).into(),
            false => OrientedBox::new([x, y, z], part.half_extents, part.rotation).into(),
        }
    }

    /// A box needs its place in `box_parts`.
    #[inline(always)]
    pub fn set(&mut self, row: usize, shape: &Shape) {
        let Sphere { center, radius } = shape.bounding_sphere();
        self.spheres[row] = Vec3::from(center).extend(radius);
        if let Some(part) = self.box_parts.get_mut(row) {
            *part = match *shape {
                Shape::Box(OrientedBox { half_extents, rotation, .. }) => BoxPart { half_extents, rotation },
                Shape::Sphere(_) => BoxPart::default(),
            };
        }
    }

    #[inline]
    pub fn agrees_with(&self, other: &Self, row: usize) -> bool {
        self.spheres.get(row) == other.spheres.get(row) && self.box_part(row) == other.box_part(row)
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.spheres.iter_mut().for_each(|sphere| *sphere += offset.extend(0.0));
    }
}

impl HeapSize for Shapes {
    fn heap_size(&self) -> usize {
        self.spheres.heap_size() + self.box_parts.heap_size()
    }
}

#[derive(Default)]
pub(super) struct Sample {
    pub time: f64,
    pub shapes: Shapes,
    /// From the sample before to this one. It is empty until this one is sure to be kept.
    pub tree: SweptTree,
}

impl Sample {
    pub fn reserve_like(&mut self, shapes: &Shapes) -> Allocation {
        self.shapes.reserve_like(shapes)?;
        self.tree.reserve(shapes.spheres.len())
    }
}

impl HeapSize for Sample {
    fn heap_size(&self) -> usize {
        self.shapes.heap_size() + self.tree.heap_size()
    }
}

/// The shape a `share` of the way from one to the other. Between a sphere and a box it is the nearer of the two.
#[inline(never)]
pub(super) fn blend(from: &Shape, to: &Shape, share: f64) -> Shape {
    if !(share > 0.0 && share < 1.0) {
        return if share <= 0.0 { *from } else { *to };
    }
    let between = |from: [f32; 3], to: [f32; 3]| {
        let (from, to) = (Vec3::from(from).as_dvec3(), Vec3::from(to).as_dvec3());
        (from + (to - from) * share).as_vec3().to_array()
    };
    let center = between(from.center(), to.center());
    match (from, to) {
        (Shape::Sphere(from), Shape::Sphere(to)) => {
            Sphere::new(center, between([from.radius; 3], [to.radius; 3])[0]).into()
        }
        (Shape::Box(from), Shape::Box(to)) => {
            let half_extents = between(from.half_extents, to.half_extents);
            OrientedBox::new(center, half_extents, turn_between(from.rotation, to.rotation, share)).into()
        }
        _ => (if share < 0.5 { from } else { to }).with_center(center),
    }
}

/// At a steady speed, along the shorter arc.
fn turn_between(from: [f32; 4], to: [f32; 4], share: f64) -> [f32; 4] {
    if from == to {
        return from;
    }
    let [from, to]: [DQuat; 2] = [from, to].map(|rotation| Quat::from_array(rotation).as_dquat().normalize());
    from.slerp(to, share).as_quat().to_array()
}
