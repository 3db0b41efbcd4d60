//! The search that rays and nearest neighbours share: the objects at the least distances, in order.
//!
//! It opens the nearest child first, and keeps the best hits so far as a heap in the caller's buffer.

use super::results::Results;
use crate::api::{Hit, Id};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::Shape;
use crate::index::{FANOUT, Index, Node, Voxel};

/// For each child or lane, a distance that is not above the true one, and not below 0.
pub(super) type LowerBounds = [f32; FANOUT];

/// Measures distances from a query. A lower bound of infinity is a miss.
pub(super) trait Metric {
    /// The lower bounds of eight of a node's children.
    fn to_children<S: Simd>(&self, simd: S, node: &Node, octet: usize) -> f32x8<S>;

    /// The lower bounds of eight objects.
    fn to_spheres<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S>;

    /// The exact distance, or `None` for a miss.
    fn to_shape(&self, shape: &Shape) -> Option<f64>;
}

/// A metric behind a pointer, so that the search is compiled once. The kernels return the children or
/// lanes that may be within `limit`.
pub(super) trait AnyMetric {
    fn measure_node(&self, index: &Index, node: &Node, limit: f32, lower_bounds: &mut LowerBounds) -> u64;

    fn measure_voxel(&self, index: &Index, voxel: &Voxel, limit: f32, lower_bounds: &mut LowerBounds) -> u64;

    fn measure_shape(&self, shape: &Shape) -> Option<f64>;
}

impl<R: Metric> AnyMetric for R {
    fn measure_node(&self, index: &Index, node: &Node, limit: f32, lower_bounds: &mut LowerBounds) -> u64 {
        let mut within = 0;
        vectorized!(index.vectors, simd => for octet in 0..node.len().div_ceil(8) {
            within |= store(self.to_children(simd, node, octet), octet, limit, lower_bounds);
        });
        within & node.all()
    }

    fn measure_voxel(&self, index: &Index, voxel: &Voxel, limit: f32, lower_bounds: &mut LowerBounds) -> u64 {
        let mut within = 0;
        vectorized!(index.vectors, simd => for octet in 0..voxel.len().div_ceil(8) {
            let at = index.blocks.at(voxel.block_of(8 * octet)).spheres(simd, octet % 2);
            within |= store(self.to_spheres(&at), octet, limit, lower_bounds);
        });
        within & voxel.all()
    }

    fn measure_shape(&self, shape: &Shape) -> Option<f64> {
        self.to_shape(shape)
    }
}

#[inline(always)]
fn store<S: Simd>(lower_bound: f32x8<S>, octet: usize, limit: f32, lower_bounds: &mut LowerBounds) -> u64 {
    lower_bounds.as_chunks_mut().0[octet] = lower_bound.max(0.0).to_array();
    lower_bound.simd_le(limit).to_bitmask() << (8 * octet)
}

/// What to do once the buffer is full.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surplus {
    Count,
    Ignore,
}

pub(super) fn rank(
    index: &Index,
    layers: u32,
    metric: &dyn AnyMetric,
    max_distance: f32,
    surplus: Surplus,
    hits: &mut Results<Hit>,
) {
    if hits.capacity() == 0 && surplus == Surplus::Ignore {
        return;
    }
    let mut ranking = Ranking::new(index, metric, max_distance, surplus, hits);
    ranking.search_layers(layers);
    ranking.finish();
}

/// Sorts by distance, and equal distances by id, so that no answer depends on the index's layout.
#[inline(always)]
fn order(distance: f32, id: u32) -> u64 {
    u64::from(distance.abs().to_bits()) << 32 | u64::from(id)
}

#[inline(always)]
fn order_of(hit: Hit) -> u64 {
    order(hit.distance, hit.id.0)
}

pub(super) struct Ranking<'a, 'b> {
    index: &'a Index,
    metric: &'a dyn AnyMetric,
    surplus: Surplus,
    /// Nothing later in the order matters.
    limit: u64,
    hits: &'a mut Results<'b, Hit>,
}

impl<'a, 'b> Ranking<'a, 'b> {
    #[inline]
    pub fn new(
        index: &'a Index,
        metric: &'a dyn AnyMetric,
        max_distance: f32,
        surplus: Surplus,
        hits: &'a mut Results<'b, Hit>,
    ) -> Self {
        Self { index, metric, surplus, limit: order(max_distance.min(f32::MAX), u32::MAX), hits }
    }

    #[inline]
    pub fn search_layers(&mut self, layers: u32) {
        let index = self.index;
        index.trees.roots(layers).for_each(|root| self.search(&index.nodes[root as usize]));
    }

    /// Turns the heap into a sorted list.
    #[inline]
    pub fn finish(self) {
        for end in (1..self.hits.kept()).rev() {
            let last = self.hits.get(end);
            self.hits.set(end, self.hits.get(0));
            replace_worst(self.hits, end, last);
        }
    }

    #[inline]
    pub fn max_distance(&self) -> f32 {
        f32::from_bits((self.limit >> 32) as u32)
    }

    fn search(&mut self, node: &Node) {
        let mut lower_bounds = [0.0; FANOUT];
        let mut open = self.metric.measure_node(self.index, node, self.max_distance(), &mut lower_bounds);
        loop {
            let mut nearest = u64::MAX;
            for child in bits::ones(open) {
                open &= !(u64::from(lower_bounds[child] > self.max_distance()) << child);
                nearest = nearest.min(order(lower_bounds[child], child as u32));
            }
            if open == 0 {
                return;
            }
            let position = nearest as usize % FANOUT;
            open &= !(1 << position);
            let child = node.child(position) as usize;
            if node.is_bucket() { self.search_voxel(child) } else { self.search(&self.index.nodes[child]) }
        }
    }

    fn search_voxel(&mut self, number: usize) {
        let (index, mut lower_bounds) = (self.index, [0.0; FANOUT]);
        let voxel = &index.voxels[number];
        for lane in
            bits::ones(self.metric.measure_voxel(index, voxel, self.max_distance(), &mut lower_bounds))
        {
            if lower_bounds[lane] > self.max_distance() {
                continue;
            }
            let id = index.id_at(number, lane);
            if order(lower_bounds[lane], id.0) <= self.limit {
                self.test(id, &index.shape(index.at(number, lane)));
            }
        }
    }

    #[inline]
    pub fn test(&mut self, id: Id, shape: &Shape) {
        if let Some(distance) = self.metric.measure_shape(shape) {
            self.offer(Hit { id, distance: (distance as f32).abs() });
        }
    }

    fn offer(&mut self, hit: Hit) {
        let hits = &mut *self.hits;
        if order_of(hit) > self.limit {
            return;
        }
        if hits.room() > 0 {
            push_on_heap(hits, hit);
        } else {
            hits.count_more(usize::from(self.surplus == Surplus::Count));
            if hits.capacity() > 0 && order_of(hit) < order_of(hits.get(0)) {
                replace_worst(hits, hits.capacity(), hit);
            }
        }
        if hits.room() == 0 && self.surplus == Surplus::Ignore {
            self.limit = order_of(hits.get(0));
        }
    }
}

fn push_on_heap(heap: &mut Results<Hit>, hit: Hit) {
    let mut hole = heap.kept();
    heap.push(hit);
    while hole > 0 && order_of(heap.get((hole - 1) / 2)) < order_of(hit) {
        heap.set(hole, heap.get((hole - 1) / 2));
        hole = (hole - 1) / 2;
    }
    heap.set(hole, hit);
}

/// The heap is the first `len` hits.
fn replace_worst(heap: &mut Results<Hit>, len: usize, hit: Hit) {
    let mut hole = 0;
    while 2 * hole + 1 < len {
        let (left, right) = (2 * hole + 1, (2 * hole + 2).min(len - 1));
        let child = left + usize::from(order_of(heap.get(right)) > order_of(heap.get(left)));
        if order_of(heap.get(child)) <= order_of(hit) {
            break;
        }
        heap.set(hole, heap.get(child));
        hole = child;
    }
    heap.set(hole, hit);
}
