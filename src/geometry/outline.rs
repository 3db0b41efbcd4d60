//! Exact tests on outlines: what shapes cover of the xy plane, seen along z. A sphere's is a circle, and a
//! box's has up to six sides.

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::cuboid::Cuboid;
use super::rounding::EXACT_ERROR;
use super::shape::{Shape, Sphere};

/// Three slabs that are endless along z, and meet in a box's outline.
pub(crate) struct Outline<'a> {
    solid: &'a Cuboid,
    /// Its axes are the slabs' normals, which are not square to each other. An edge along z leaves one at 0.
    pub slabs: Cuboid,
}

impl<'a> Outline<'a> {
    #[inline(never)]
    pub fn new(solid: &'a Cuboid) -> Self {
        let mut slabs = Cuboid { axes: DMat3::ZERO, ..*solid };
        for axis in rolled(3) {
            let normal = solid.axes.col(axis).truncate().perp().normalize_or_zero().extend(0.0);
            (*slabs.axes.col_mut(axis), slabs.half[axis]) = (normal, solid.reach(normal));
        }
        Self { solid, slabs }
    }

    /// Touching counts.
    #[inline(never)]
    pub fn touches(&self, shape: &Shape) -> bool {
        let offset = (Vec3::from(shape.center()).as_dvec3() - self.solid.center).with_z(0.0);
        let size = offset.abs().element_sum() + self.slabs.half.element_sum();
        match shape {
            Shape::Sphere(Sphere { radius, .. }) => {
                let slack = EXACT_ERROR * (size + f64::from(*radius));
                let (past, reach) = (self.gap(offset, None), f64::from(*radius) + slack);
                past <= slack || past <= reach && self.has_edge_within(offset.truncate(), reach)
            }
            Shape::Box(shape) => {
                let solid = Cuboid::of(shape);
                let other = Outline::new(&solid);
                let slack = EXACT_ERROR * (size + other.slabs.half.element_sum());
                self.gap(offset, Some(&solid)) <= slack && other.gap(offset, Some(self.solid)) <= slack
            }
        }
    }

    /// The most by which a slab misses a point at `offset`, or a box around it.
    #[inline(never)]
    fn gap(&self, offset: DVec3, around: Option<&Cuboid>) -> f64 {
        rolled(3).fold(f64::MIN, |most, axis| {
            let normal = self.slabs.axes.col(axis);
            most.max(
                normal.dot(offset).abs()
                    - self.slabs.half[axis]
                    - around.map_or(0.0, |solid| solid.reach(normal)),
            )
        })
    }

    /// Tries all twelve edges of the box, since the outline's own are among them.
    fn has_edge_within(&self, point: DVec2, reach: f64) -> bool {
        let arm = |axis: usize| self.solid.axes.col(axis % 3).truncate() * self.solid.half[axis % 3];
        rolled(12).any(|edge| {
            let (axis, sign) = (edge / 4, |bit: usize| if edge & bit == 0 { 1.0 } else { -1.0 });
            let (along, from_middle) = (arm(axis), point - arm(axis + 1) * sign(1) - arm(axis + 2) * sign(2));
            let share = from_middle.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
            (from_middle - along * share.clamp(-1.0, 1.0)).length_squared() <= reach * reach
        })
    }
}

/// Counts up to `len`, which is hidden from the compiler, since it would unroll the loop.
fn rolled(len: usize) -> impl Iterator<Item = usize> {
    (0..core::hint::black_box(len)).map(move |index| index % len)
}
