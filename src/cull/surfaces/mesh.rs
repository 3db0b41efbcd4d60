//! A mesh as it is drawn: a tree of bounds over small parts, each with its own vertices and edges.

use alloc::vec::Vec;
use core::ops::Range;

use crate::base::memory::HeapSize;
use crate::geometry::Aabb;

pub(super) const TRIANGLES_A_PART: usize = 64;
/// The most vertices of a part, and the most edges.
pub(super) const CORNERS_A_PART: usize = 3 * TRIANGLES_A_PART;

#[derive(Clone, Copy, Default)]
pub(super) struct Triangle {
    /// Among its part's. Edge `i` joins vertex `i` to the next, and only the last has its ends the other way round.
    pub vertices: [u8; 3],
    pub edges: [u8; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// Among its part's vertices. Every part that has the edge has them in the same order.
    pub ends: [u8; 2],
    /// How many triangles of the whole mesh have it. The greatest number stands for any more.
    pub triangles: u16,
    /// Among the whole mesh's.
    pub number: u32,
}

pub(super) struct Part {
    pub vertices: Range<u32>,
    pub edges: Range<u32>,
    pub triangles: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Contents {
    Part(u32),
    /// The first child is the next node. The second holds what lies beyond `place` along `axis`.
    Fork {
        second: u32,
        axis: u8,
        place: f32,
    },
}

pub(super) struct MeshNode {
    pub bounds: Aabb,
    pub contents: Contents,
}

pub(crate) struct Mesh {
    pub(super) bounds: Aabb,
    /// The root is the first, if there is any triangle.
    pub(super) nodes: Vec<MeshNode>,
    pub(super) parts: Vec<Part>,
    pub(super) vertices: Vec<[f32; 3]>,
    pub(super) edges: Vec<Edge>,
    pub(super) triangles: Vec<Triangle>,
    pub(super) edge_count: usize,
}

impl Mesh {
    pub(super) fn part(&self, part: u32) -> (&[[f32; 3]], &[Edge], &[Triangle]) {
        let Part { vertices, edges, triangles } = &self.parts[part as usize];
        let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
        (&self.vertices[wide(vertices)], &self.edges[wide(edges)], &self.triangles[wide(triangles)])
    }
}

impl HeapSize for Mesh {
    fn heap_size(&self) -> usize {
        let lists: [&dyn HeapSize; 5] =
            [&self.nodes, &self.parts, &self.vertices, &self.edges, &self.triangles];
        size_of::<Self>() + lists.iter().map(|list| list.heap_size()).sum::<usize>()
    }
}
