//! Checks a host's triangles, welds them, and splits them into the parts of a mesh.

use alloc::vec::Vec;

use glam::{Vec3, Vec3A};
use hashbrown::HashTable;

use super::mesh::{Contents, Edge, Mesh, MeshNode, Part, TRIANGLES_A_PART, Triangle};
use crate::api::{Error, ErrorKind, MAX_MESH_TRIANGLES, MAX_MESH_VERTICES, Result, check};
use crate::base::memory::{Allocation, OutOfMemory, TryGrow};
use crate::base::strided::Strided;
use crate::geometry::Aabb;

/// Below this many forks, triangles are halved by their number, so that no spread of them makes the tree deep.
const DEEPEST_SPATIAL_FORK: u32 = 40;

#[derive(Clone, Copy)]
pub(crate) enum Indices<'a> {
    Short(Strided<'a, u16>),
    Long(Strided<'a, u32>),
}

impl Indices<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Short(indices) => indices.len(),
            Self::Long(indices) => indices.len(),
        }
    }

    #[inline(never)]
    fn get(&self, position: usize) -> u32 {
        match self {
            Self::Short(indices) => indices.get(position).into(),
            Self::Long(indices) => indices.get(position),
        }
    }
}

/// Gives each distinct key a number, in the order in which they first come.
#[derive(Default)]
struct Numbering {
    keys: Vec<[u32; 3]>,
    numbers: HashTable<u32>,
}

impl Numbering {
    #[inline(never)]
    fn number(&mut self, key: [u32; 3]) -> Allocation<u32> {
        let hash = |key: [u32; 3]| {
            key.iter().fold(0u64, |hash, &word| {
                (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
            })
        };
        let Self { keys, numbers } = self;
        if let Some(&number) = numbers.find(hash(key), |&number| keys[number as usize] == key) {
            return Ok(number);
        }
        keys.try_push(key)?;
        let hash_of = |number: &u32| hash(keys[*number as usize]);
        numbers.try_reserve(1, hash_of).map_err(|_| OutOfMemory)?;
        Ok(*numbers.insert_unique(hash(key), keys.len() as u32 - 1, hash_of).get())
    }
}

impl Mesh {
    /// The bounds of a host's mesh, if it is valid. It is quick, and allocates nothing.
    pub fn check(vertices: Strided<[f32; 3]>, indices: Indices) -> Result<Aabb> {
        if vertices.len() > MAX_MESH_VERTICES as usize {
            return Err(Error::new(ErrorKind::Limit, "vertex_count", "is past the limit of 12000000")
                .got(vertices.len()));
        }
        if indices.len() > 3 * MAX_MESH_TRIANGLES as usize {
            let problem = "is past the limit of 4000000 triangles";
            return Err(Error::new(ErrorKind::Limit, "index_count", problem).got(indices.len()));
        }
        if !indices.len().is_multiple_of(3) {
            return Err(Error::invalid("index_count", "must be a multiple of 3").got(indices.len()));
        }
        for (position, vertex) in vertices.iter().enumerate() {
            check::coordinates("vertices", &vertex).map_err(|error| error.at(position))?;
        }
        let mut bounds = if indices.len() == 0 { Aabb::point(Vec3A::ZERO) } else { Aabb::EMPTY };
        for (position, index) in (0..indices.len()).map(|position| (position, indices.get(position))) {
            if index as usize >= vertices.len() {
                return Err(Error::invalid("indices", "must be below vertex_count").got(index).at(position));
            }
            bounds = bounds.union(Aabb::point(vertices.get(index as usize).into()));
        }
        Ok(bounds)
    }

    /// `bounds` are from `check`. A mesh's own triangles, in their order, give the same mesh again.
    pub fn new(vertices: Strided<[f32; 3]>, indices: Indices, bounds: Aabb) -> Allocation<Self> {
        let (mut points, mut triangles) = (Numbering::default(), Numbering::default());
        for first in (0..indices.len()).step_by(3) {
            let mut numbers = [0; 3];
            for (corner, number) in numbers.iter_mut().enumerate() {
                // The sum turns minus zero into zero.
                let point = Vec3::from(vertices.get(indices.get(first + corner) as usize)) + 0.0;
                *number = points.number(point.to_array().map(f32::to_bits))?;
            }
            // In one order, since a triangle that comes again, from either side, hides no more.
            for low in [0, 1, 0] {
                if points.keys[numbers[low] as usize] > points.keys[numbers[low + 1] as usize] {
                    numbers.swap(low, low + 1);
                }
            }
            let [a, b, c] =
                numbers.map(|number| Vec3::from(points.keys[number as usize].map(f32::from_bits)).as_dvec3());
            if (b - a).cross(c - a) != glam::DVec3::ZERO {
                triangles.number(numbers)?;
            }
        }
        let (points, mut triangles) = (points.keys, triangles.keys);
        let mesh = Self {
            bounds,
            nodes: Vec::new(),
            parts: Vec::new(),
            vertices: Vec::new(),
            edges: Vec::new(),
            triangles: Vec::new(),
            edge_count: 0,
        };
        let mut builder =
            Builder { points: &points, edges: Numbering::default(), triangles_by_edge: Vec::new(), mesh };
        if !triangles.is_empty() {
            builder.add_node(&mut triangles, 0)?;
        }
        for edge in &mut builder.mesh.edges {
            edge.triangles = builder.triangles_by_edge[edge.number as usize];
        }
        Ok(Self { edge_count: builder.edges.keys.len(), ..builder.mesh })
    }
}

struct Builder<'a> {
    /// The bits of each distinct vertex.
    points: &'a [[u32; 3]],
    edges: Numbering,
    triangles_by_edge: Vec<u16>,
    mesh: Mesh,
}

impl Builder<'_> {
    #[inline(never)]
    fn bounds_of(&self, triangle: [u32; 3]) -> Aabb {
        let corners =
            triangle.map(|point| Aabb::point(self.points[point as usize].map(f32::from_bits).into()));
        corners.into_iter().fold(Aabb::EMPTY, Aabb::union)
    }

    fn add_node(&mut self, triangles: &mut [[u32; 3]], depth: u32) -> Allocation {
        let (mut bounds, mut centers, node) = (Aabb::EMPTY, Aabb::EMPTY, self.mesh.nodes.len());
        for own in triangles.iter().map(|&triangle| self.bounds_of(triangle)) {
            (bounds, centers) = (bounds.union(own), centers.union(Aabb::point(own.low.midpoint(own.high))));
        }
        self.mesh.nodes.try_room(node + 1)?;
        self.mesh.nodes.push(MeshNode { bounds, contents: Contents::Part(self.mesh.parts.len() as u32) });
        if triangles.len() <= TRIANGLES_A_PART {
            return self.add_part(triangles);
        }
        let axis = centers.size().max_position();
        let (place, mut before) = (centers.low[axis].midpoint(centers.high[axis]), 0);
        for position in (0..triangles.len()).filter(|_| depth < DEEPEST_SPATIAL_FORK) {
            let own = self.bounds_of(triangles[position]);
            if own.low[axis].midpoint(own.high[axis]) < place {
                triangles.swap(position, before);
                before += 1;
            }
        }
        let is_spatial = (1..triangles.len()).contains(&before);
        let (first, second) = triangles.split_at_mut(if is_spatial { before } else { triangles.len() / 2 });
        self.add_node(first, depth + 1)?;
        self.mesh.nodes[node].contents =
            Contents::Fork { second: self.mesh.nodes.len() as u32, axis: axis as u8, place };
        self.add_node(second, depth + 1)
    }

    #[inline(never)]
    fn add_part(&mut self, triangles: &[[u32; 3]]) -> Allocation {
        let mesh = &mut self.mesh;
        let starts = [mesh.vertices.len(), mesh.edges.len(), mesh.triangles.len()];
        mesh.vertices.try_room(starts[0] + 3 * triangles.len())?;
        mesh.edges.try_room(starts[1] + 3 * triangles.len())?;
        mesh.triangles.try_room(starts[2] + triangles.len())?;
        for points in triangles {
            let mut triangle = Triangle::default();
            for (vertex, &point) in triangle.vertices.iter_mut().zip(points) {
                let point = self.points[point as usize].map(f32::from_bits);
                let known = &mesh.vertices[starts[0]..];
                *vertex = known.iter().position(|&other| other == point).unwrap_or(known.len()) as u8;
                if usize::from(*vertex) == known.len() {
                    mesh.vertices.push(point);
                }
            }
            // The bits of a triangle's points rise, so each edge goes from its lower one.
            for (edge, [from, to]) in triangle.edges.iter_mut().zip([[0, 1], [1, 2], [0, 2]]) {
                let (ends, known) =
                    ([triangle.vertices[from], triangle.vertices[to]], &mesh.edges[starts[1]..]);
                *edge = known.iter().position(|other| other.ends == ends).unwrap_or(known.len()) as u8;
                if usize::from(*edge) == known.len() {
                    mesh.edges.push(Edge {
                        ends,
                        triangles: 0,
                        number: self.edges.number([points[from], points[to], 0])?,
                    });
                }
                let number = mesh.edges[starts[1] + usize::from(*edge)].number as usize;
                self.triangles_by_edge.try_extend_to(number + 1, || 0)?;
                self.triangles_by_edge[number] = self.triangles_by_edge[number].saturating_add(1);
            }
            mesh.triangles.push(triangle);
        }
        let range = |list: usize, end: usize| starts[list] as u32..end as u32;
        let (vertices, edges) = (range(0, mesh.vertices.len()), range(1, mesh.edges.len()));
        mesh.parts.try_push(Part { vertices, edges, triangles: range(2, mesh.triangles.len()) })
    }
}
