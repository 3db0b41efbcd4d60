//! The pairs of two voxels' objects whose shapes touch.
//!
//! It goes by each shape's own bounds, which for a long floor are far tighter than its bounding sphere.

use glam::{Vec3, Vec3A};

use super::kernels;
use super::results::Results;
use crate::api::{Id, Pair};
use crate::base::bits;
use crate::geometry::{Aabb, Cuboid, Outline, Shape, Sphere};
use crate::index::{Index, Node, VOXEL_LANES};

/// Where shapes must touch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contact {
    InSpace,
    /// Their outlines do, in the xy plane.
    AtAnyZ,
}

impl Contact {
    /// What bounds are padded by.
    #[inline(always)]
    pub(super) fn pad(self) -> Vec3A {
        Vec3A::new(0.0, 0.0, if self == Self::AtAnyZ { kernels::ANY_Z } else { 0.0 })
    }
}

/// One of two voxels whose objects are paired.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub voxel: usize,
    pub bounds: Aabb,
    /// Whether its objects go first in their pairs.
    pub is_first: bool,
}

impl Side {
    pub fn new(bucket: &Node, position: usize, is_first: bool) -> Self {
        Self { voxel: bucket.child(position) as usize, bounds: bucket.child_bounds(position), is_first }
    }
}

/// The objects of a voxel that reach some bounds.
struct Near {
    len: usize,
    ids: [Id; VOXEL_LANES],
    bounds: [Aabb; VOXEL_LANES],
}

impl Near {
    /// Returns bounds that cover them all.
    #[inline(never)]
    fn gather(&mut self, index: &Index, voxel: usize, around: Aabb, pad: Vec3A) -> Aabb {
        let (around, entry, mut all) = (around.padded(pad), &index.voxels[voxel], Aabb::EMPTY);
        self.len = 0;
        for lane in 0..entry.len() {
            let object = index.blocks.at(entry.block_of(lane)).lane(lane);
            let mut bounds = kernels::bounds_of(Sphere::new(object.center(), object.radius()));
            if !bounds.touches(&around) {
                continue;
            }
            if bits::has(entry.boxes, lane) {
                bounds = index.box_at(object.id(), object.center()).bounds();
            }
            if bounds.touches(&around) {
                let place = self.len % VOXEL_LANES;
                (self.ids[place], self.bounds[place], all) = (object.id(), bounds, all.union(bounds));
                self.len += 1;
            }
        }
        all
    }
}

/// Room that one query uses for all its voxels.
pub(super) struct Touching {
    contact: Contact,
    near: [Near; 2],
}

impl Touching {
    pub fn new(contact: Contact) -> Self {
        const NONE: Aabb = Aabb { low: Vec3A::ZERO, high: Vec3A::ZERO };
        let near = || Near { len: 0, ids: [Id(0); VOXEL_LANES], bounds: [NONE; VOXEL_LANES] };
        Self { contact, near: [near(), near()] }
    }

    #[inline(never)]
    pub fn pair_voxels(&mut self, index: &Index, small: &Side, large: &Side, found: &mut Results<Pair>) {
        let ([guests, hosts], pad) = (&mut self.near, self.contact.pad());
        let (reached, is_same) =
            (guests.gather(index, large.voxel, small.bounds, pad), small.voxel == large.voxel);
        if guests.len == 0 {
            return;
        }
        if !is_same {
            hosts.gather(index, small.voxel, reached, pad);
        }
        let hosts: &Near = if is_same { guests } else { hosts };
        for (place, (bounds, &guest)) in guests.bounds.iter().zip(&guests.ids).take(guests.len).enumerate() {
            let (bounds, count) = (bounds.padded(pad), if is_same { place } else { hosts.len });
            for (other, &host) in hosts.bounds.iter().zip(&hosts.ids).take(count) {
                if other.touches(&bounds)
                    && touch(&index.shape_of(guest), &index.shape_of(host), self.contact)
                {
                    let (first, second) = if large.is_first { (guest, host) } else { (host, guest) };
                    found.push(Pair { first, second });
                }
            }
        }
    }
}

fn touch(a: &Shape, b: &Shape, contact: Contact) -> bool {
    let is_flat = contact == Contact::AtAnyZ;
    match (a, b) {
        (Shape::Sphere(a), Shape::Sphere(b)) => {
            let [x, y, z] = b.center;
            kernels::are_within(*a, Sphere::new([x, y, if is_flat { a.center[2] } else { z }], b.radius), 0.0)
        }
        (Shape::Box(a), Shape::Box(b)) if a.is_aligned() && b.is_aligned() => {
            let wide = |values: [f32; 3]| Vec3::from(values).as_dvec3();
            let gap = (wide(a.center) - wide(b.center)).abs() - (wide(a.half_extents) + wide(b.half_extents));
            gap.x <= 0.0 && gap.y <= 0.0 && (is_flat || gap.z <= 0.0)
        }
        (Shape::Box(shape), other) | (other, Shape::Box(shape)) => {
            let solid = Cuboid::of(shape);
            if is_flat { Outline::new(&solid).touches(other) } else { solid.touches(other) }
        }
    }
}
