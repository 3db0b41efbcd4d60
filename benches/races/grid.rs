//! The rival for queries: a dense grid, packed by counting sort, whose cell is tuned to the query.

use std::ops::Range;

use cullis::Sphere;
use glam::Vec3A;

use crate::Finder;
use crate::common::scenes::{Scene, Traffic};
use crate::harness::Contender;

#[derive(Clone, Copy)]
struct Cell {
    x: i32,
    y: i32,
    z: i32,
}

impl Cell {
    /// Rounds towards 0.
    fn at(place: Vec3A) -> Self {
        Self { x: place.x as i32, y: place.y as i32, z: place.z as i32 }
    }
}

pub struct Grid {
    spheres: Vec<Sphere>,
    largest_radius: f32,
    low: Vec3A,
    cells_a_unit: f32,
    size: Cell,
    last: Vec3A,
    keys: Vec<u32>,
    starts: Vec<u32>,
    packed: Vec<Sphere>,
    ids: Vec<u32>,
    found: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

impl Grid {
    /// For queries of this radius; 0 suits pairs.
    pub fn new(scene: &Scene, query_radius: f32) -> Self {
        let spheres: Vec<_> = scene.spheres().collect();
        let largest_radius = spheres.iter().map(|sphere| sphere.radius).fold(0.0, f32::max);
        let (cells_a_unit, count) = (0.5 / (query_radius + largest_radius), spheres.len());
        let size = Cell::at(Vec3A::from(scene.half) * 2.0 * cells_a_unit + 1.0);
        let mut grid = Self {
            packed: spheres.clone(),
            spheres,
            largest_radius,
            low: (-scene.half).into(),
            cells_a_unit,
            size,
            last: Vec3A::new(size.x as f32, size.y as f32, size.z as f32) - 1.0,
            keys: vec![0; count],
            starts: vec![0; (size.x * size.y * size.z) as usize + 2],
            ids: vec![0; count],
            found: vec![0; count + 1],
            pairs: vec![[0; 2]; 8 * count],
        };
        grid.rebuild();
        grid
    }

    fn cell(&self, point: Vec3A) -> Cell {
        Cell::at(((point - self.low) * self.cells_a_unit).clamp(Vec3A::ZERO, self.last))
    }

    fn key(&self, x: i32, y: i32, z: i32) -> usize {
        ((z * self.size.y + y) * self.size.x + x) as usize
    }

    /// The objects in a run of cells along x.
    fn row(&self, from: i32, to: i32, y: i32, z: i32) -> Range<usize> {
        self.starts[self.key(from, y, z)] as usize..self.starts[self.key(to, y, z) + 1] as usize
    }

    fn rebuild(&mut self) {
        self.starts.fill(0);
        for i in 0..self.spheres.len() {
            let cell = self.cell(self.spheres[i].center.into());
            self.keys[i] = self.key(cell.x, cell.y, cell.z) as u32;
            self.starts[self.keys[i] as usize + 2] += 1;
        }
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        for ((id, &key), sphere) in (0..).zip(&self.keys).zip(&self.spheres) {
            let next = &mut self.starts[key as usize + 1];
            (self.ids[*next as usize], self.packed[*next as usize]) = (id, *sphere);
            *next += 1;
        }
    }
}

#[inline(always)]
fn touch(a: &Sphere, b: &Sphere) -> usize {
    let [x, y, z] = [0, 1, 2].map(|axis| a.center[axis] - b.center[axis]);
    usize::from(x * x + y * y + z * z <= (a.radius + b.radius) * (a.radius + b.radius))
}

impl Contender for Grid {}

impl Finder for Grid {
    fn around(&mut self, sphere: Sphere) -> usize {
        let (center, reach) = (Vec3A::from(sphere.center), sphere.radius + self.largest_radius);
        let (from, to, mut count) = (self.cell(center - reach), self.cell(center + reach), 0);
        for z in from.z..to.z + 1 {
            for y in from.y..to.y + 1 {
                let row = self.row(from.x, to.x, y, z);
                for (other, &id) in self.packed[row.clone()].iter().zip(&self.ids[row]) {
                    self.found[count] = id;
                    count += touch(&sphere, other);
                }
            }
        }
        count
    }

    /// Each object meets only those that are packed after it, so each pair is tested once.
    fn move_and_pair(&mut self, traffic: &Traffic) -> usize {
        self.spheres.iter_mut().zip(&traffic.centers).for_each(|(sphere, center)| sphere.center = *center);
        self.rebuild();
        let mut count = 0;
        for (i, (sphere, &id)) in self.packed.iter().zip(&self.ids).enumerate() {
            let cell = self.cell(sphere.center.into());
            let (from_x, to_x) = ((cell.x - 1).max(0), (cell.x + 1).min(self.size.x - 1));
            for z in cell.z..(cell.z + 2).min(self.size.z) {
                for y in (cell.y - 1).max(0)..(cell.y + 2).min(self.size.y) {
                    let row = self.row(from_x, to_x, y, z);
                    let row = row.start.max(i + 1).min(row.end)..row.end;
                    for (other, &other_id) in self.packed[row.clone()].iter().zip(&self.ids[row]) {
                        self.pairs[count] = [id, other_id];
                        count += touch(sphere, other);
                    }
                }
            }
        }
        count
    }
}
