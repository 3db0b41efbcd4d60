//! The shapes of a timeline's rows at one step.

use alloc::vec::Vec;

use glam::{DQuat, Quat, Vec3, Vec3A, Vec4};

use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::geometry::{Aabb, OrientedBox, Shape, Sphere};

/// Rows in a group, and groups in a cluster.
pub(super) const GROUP: usize = 16;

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
    #[inline]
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
    /// The rows, in groups that lie close together.
    pub order: Vec<u32>,
    /// Around all that each group passed through since the sample before, and the same for each cluster.
    pub groups: Vec<Aabb>,
    pub clusters: Vec<Aabb>,
}

impl Sample {
    pub fn reserve_like(&mut self, shapes: &Shapes) -> Allocation {
        let rows = shapes.spheres.len();
        self.shapes.reserve_like(shapes)?;
        self.order.try_room(rows)?;
        self.groups.try_room(rows.div_ceil(GROUP))?;
        self.clusters.try_room(rows.div_ceil(GROUP * GROUP))
    }

    /// Sets the bounds from its shapes and its order. With no sample `before`, they are of its own shapes.
    #[inline(never)]
    pub fn fit_bounds(&mut self, before: Option<&Shapes>) {
        let after = &self.shapes.spheres[..self.order.len()];
        let before = &before.unwrap_or(&self.shapes).spheres[..after.len()];
        self.groups.clear();
        self.groups.extend(self.order.chunks(GROUP).map(|rows| {
            let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for &row in rows {
                let (from, to) = (before[row as usize], after[row as usize]);
                (low, high) = (low.min(from.min(to)), high.max(from.max(to)));
            }
            around(low, high)
        }));
        self.clusters.clear();
        self.clusters
            .extend(self.groups.chunks(GROUP).map(|all| all.iter().copied().fold(Aabb::EMPTY, Aabb::union)));
    }
}

impl HeapSize for Sample {
    fn heap_size(&self) -> usize {
        self.shapes.heap_size() + self.order.heap_size() + self.groups.heap_size() + self.clusters.heap_size()
    }
}

/// Bounds of the spheres whose centres and radii are from `low` to `high`.
#[inline(always)]
pub(super) fn around(low: Vec4, high: Vec4) -> Aabb {
    // A blended box is rounded anew, and a rotation is only nearly a unit.
    let radius = Vec3A::splat(high.w * (1.0 + 4e-6));
    Aabb { low: Vec3A::from_vec4(low), high: Vec3A::from_vec4(high) }.padded(radius)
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
