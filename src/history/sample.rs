//! The shapes of a timeline's rows at one step.

use alloc::vec::Vec;

use glam::{DQuat, Quat, Vec3, Vec4};

use super::swept_tree::SweptTree;
use crate::base::memory::HeapSize;
use crate::geometry::{OrientedBox, Shape, Sphere};

/// What a box has besides its bounding sphere. A sphere's rotation is all 0.
#[derive(Clone, Copy, Default)]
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
    pub fn get(&self, row: usize) -> Shape {
        self.get_with_box_parts_of(self, row)
    }

    #[inline(never)]
    pub fn get_with_box_parts_of(&self, owner: &Self, row: usize) -> Shape {
        let [x, y, z, radius] = self.spheres[row].to_array();
        match owner.box_parts.get(row).filter(|part| part.rotation != [0.0; 4]) {
            Some(part) => OrientedBox::new([x, y, z], part.half_extents, part.rotation).into(),
            None => Sphere::new([x, y, z], radius).into(),
        }
    }

    #[inline(always)]
    pub fn set_sphere(&mut self, row: usize, shape: &Shape) {
        let Sphere { center, radius } = shape.bounding_sphere();
        self.spheres[row] = Vec3::from(center).extend(radius);
    }

    /// A box needs its place in `box_parts`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn set_box_part(&mut self, row: usize, shape: &Shape) {
        if let Some(part) = self.box_parts.get_mut(row) {
            *part = match *shape {
                Shape::Box(OrientedBox { half_extents, rotation, .. }) => BoxPart { half_extents, rotation },
                Shape::Sphere(_) => BoxPart::default(),
            };
        }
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
    /// While no box turns or changes size, it shares the box parts of the sample this many before it, or of the oldest.
    pub box_parts_age: usize,
    /// From the sample before to this one. It is empty until this one is sure to be kept.
    pub tree: SweptTree,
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
