//! The objects that no plane has wholly outside.
//!
//! Kernels allow for rounding by the size of the bounds alone: a plane that is a close call passes through
//! them, so its offset is no larger than they are.

use super::results::Results;
use crate::api::{Error, ErrorKind, Id, MAX_QUERY_PLANES, Result};
use crate::base::bits;
use crate::base::simd::*;
use crate::base::strided::Strided;
use crate::geometry::{KERNEL_ERROR, Plane, Shape, Sphere};
use crate::index::{Index, Node, Voxel};

/// A set of planes is a `u32`.
const MOST: usize = MAX_QUERY_PLANES as usize;
const _: () = assert!(MOST <= u32::BITS as usize);

/// Covers what is lost to underflow, also on a processor that flushes tiny numbers to zero.
const LEAST_ERROR: f32 = 1e-36;

pub(crate) fn in_planes(
    index: &Index,
    planes: Strided<[f32; 4]>,
    layers: u32,
    found: &mut Results<Id>,
) -> Result {
    if planes.len() > MOST {
        return Err(Error::new(ErrorKind::Limit, "planes", "are past the limit of 32").got(planes.len()));
    }
    let mut search = Search { index, exact: [Plane::default(); MOST], rounded: [[0.0; 4]; MOST], found };
    for (i, plane) in planes.iter().enumerate() {
        search.exact[i] = Plane::checked(plane).map_err(|error| error.at(i))?;
        search.rounded[i] = search.exact[i].rounded();
    }
    for root in index.trees.roots(layers) {
        search.descend(&index.nodes[root as usize], bits::first(planes.len()) as u32);
    }
    Ok(())
}

struct Search<'a, 'b> {
    index: &'a Index,
    exact: [Plane; MOST],
    rounded: [[f32; 4]; MOST],
    found: &'a mut Results<'b, Id>,
}

impl Search<'_, '_> {
    /// `planes` are those that the node's parents have not cleared.
    fn descend(&mut self, node: &Node, planes: u32) {
        let index = self.index;
        vectorized!(index.vectors, simd => {
            let (mut kept, mut crossed) = (node.all(), [0; MOST]);
            for plane in bits::ones(planes) {
                let (outside, inside) = sides_of_children(simd, node, self.rounded[plane]);
                (kept, crossed[plane]) = (kept & !outside, !inside);
            }
            for position in bits::ones(kept) {
                let child = node.child(position) as usize;
                let left = bits::ones(planes)
                    .fold(0, |left, plane| left | u32::from(bits::has(crossed[plane], position)) << plane);
                if node.is_bucket() {
                    self.collect(simd, &index.voxels[child], left, node.magnitude[position]);
                } else {
                    self.descend(&index.nodes[child], left);
                }
            }
        });
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn collect<S: Simd>(&mut self, simd: S, voxel: &Voxel, planes: u32, magnitude: f32) {
        let blocks = voxel.blocks_in(self.index.blocks.as_ref());
        let mut lanes = voxel.all();
        if planes != 0 {
            let error = magnitude * KERNEL_ERROR + LEAST_ERROR;
            let (mut outside, mut spheres_kept, mut centers_kept) = (0, 0, 0);
            for octet in 0..voxel.len().div_ceil(8) {
                let at = blocks[octet / 2].spheres(simd, octet % 2);
                let mut lowest = f32x8::splat(simd, f32::INFINITY);
                for plane in bits::ones(planes) {
                    lowest = lowest.min(height(self.rounded[plane], [at.x, at.y, at.z]));
                }
                outside |= (lowest + at.radius).simd_lt(-error).to_bitmask() << (8 * octet);
                spheres_kept |= (lowest + at.radius).simd_ge(error).to_bitmask() << (8 * octet);
                centers_kept |= lowest.simd_ge(error).to_bitmask() << (8 * octet);
            }
            lanes &= !outside;
            // A box may be outside although its bounding sphere is not.
            let doubtful = lanes & !(centers_kept | spheres_kept & !voxel.boxes);
            if doubtful != 0 {
                lanes &= !self.exactly_outside(voxel, doubtful, planes);
            }
        }
        self.found.push_lanes(simd, blocks.map(|block| block.ids()), lanes);
    }

    #[inline(never)]
    fn exactly_outside(&self, voxel: &Voxel, lanes: u64, planes: u32) -> u64 {
        bits::ones(lanes).fold(0, |outside, lane| {
            let object = self.index.blocks.at(voxel.block_of(lane)).lane(lane);
            let shape = match bits::has(voxel.boxes, lane) {
                true => Shape::Box(self.index.box_at(object.id(), object.center())),
                false => Shape::Sphere(Sphere::new(object.center(), object.radius())),
            };
            let is_kept = bits::ones(planes).all(|plane| self.exact[plane].keeps_any_of(&shape));
            outside | u64::from(!is_kept) << lane
        })
    }
}

/// The children that are surely wholly outside a plane, and those that are surely wholly inside.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn sides_of_children<S: Simd>(simd: S, node: &Node, plane: [f32; 4]) -> (u64, u64) {
    let ends = |axis: usize| match plane[axis] < 0.0 {
        true => (&node.high[axis], &node.low[axis]),
        false => (&node.low[axis], &node.high[axis]),
    };
    let (x, y, z) = (ends(0), ends(1), ends(2));
    let (mut outside, mut inside) = (0, 0);
    for octet in 0..node.len().div_ceil(8) {
        let error = floats(simd, &node.magnitude, octet).mul_add(KERNEL_ERROR, LEAST_ERROR);
        let lowest = [floats(simd, x.0, octet), floats(simd, y.0, octet), floats(simd, z.0, octet)];
        let highest = [floats(simd, x.1, octet), floats(simd, y.1, octet), floats(simd, z.1, octet)];
        outside |= height(plane, highest).simd_lt(-error).to_bitmask() << (8 * octet);
        inside |= height(plane, lowest).simd_ge(error).to_bitmask() << (8 * octet);
    }
    (outside, inside)
}

#[inline(always)]
fn height<S: Simd>([a, b, c, d]: [f32; 4], [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x.mul_add(a, y.mul_add(b, z.mul_add(c, d)))
}
