//! Where a sightline meets a heightfield.

use glam::{DAffine3, DVec3};

use super::viewer::Sightline;

#[derive(Clone)]
pub struct Ground {
    pub heights: Vec<f32>,
    pub columns: usize,
    pub rows: usize,
    lowest: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Passage {
    Air,
    /// Under the surface, by way of the rim.
    Solid,
    /// Under it, by way of a hole or of a place that is cut away.
    Cave,
}

impl Ground {
    pub fn new(heights: Vec<f32>, columns: usize, rows: usize) -> Self {
        let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min).into();
        Self { heights, columns, rows, lowest }
    }

    fn cell_of(&self, point: DVec3) -> [usize; 2] {
        [(point.x as usize).min(self.columns - 2), (point.z as usize).min(self.rows - 2)]
    }

    /// By the cell's lower split and by its higher one. NaN in a hole.
    fn heights_in(&self, [column, row]: [usize; 2], point: DVec3) -> [f64; 2] {
        let corner = |x: usize, z: usize| f64::from(self.heights[(row + z) * self.columns + column + x]);
        let (u, v) = (point.x - column as f64, point.z - row as f64);
        let twist = corner(0, 0) + corner(1, 1) - corner(1, 0) - corner(0, 1);
        let plane = corner(0, 0) + u * (corner(1, 0) - corner(0, 0)) + v * (corner(0, 1) - corner(0, 0));
        let [one, other] = [u.min(v), (u + v - 1.0).max(0.0)].map(|share| plane + twist * share);
        if twist < 0.0 { [one, other] } else { [other, one] }
    }

    pub fn heights_at(&self, point: DVec3) -> [f64; 2] {
        self.heights_in(self.cell_of(point), point)
    }

    pub fn buries(&self, point: DVec3) -> bool {
        (0.0..(self.columns - 1) as f64).contains(&point.x)
            && (0.0..(self.rows - 1) as f64).contains(&point.z)
            && point.y < self.heights_at(point)[1] - 1e-7
    }

    /// The depth from which the line is blocked, whichever way the cells are split.
    pub fn hit(&self, to_local: &DAffine3, line: &Sightline) -> f64 {
        let (origin, way) = (to_local.transform_point3(line.origin), to_local.transform_vector3(line.way));
        let (mut from, mut end) = (line.start, line.kept[1].min(1e9));
        for (axis, samples) in [(0, self.columns), (2, self.rows)] {
            let [a, b] = [0.0, (samples - 1) as f64].map(|side| (side - origin[axis]) / way[axis]);
            (from, end) = (from.max(a.min(b)), end.min(a.max(b)));
        }
        let (mut passages, mut hits) = ([Passage::Solid; 2], [f64::INFINITY; 2]);
        while from < end && hits.contains(&f64::INFINITY) {
            // The ground is flat up to the next grid line or diagonal.
            let next = |across: DVec3| {
                let (start, speed) = (across.dot(origin), across.dot(way));
                let (start, speed) = (start * speed.signum(), speed.abs());
                let depth = ((start + from * speed + 1e-7).floor() + 1.0 - start) / speed;
                if depth > from { depth } else { f64::INFINITY }
            };
            let lines = [DVec3::X, DVec3::Z, DVec3::X + DVec3::Z, DVec3::X - DVec3::Z];
            let to = lines.map(next).into_iter().fold(end, f64::min);
            let cell = self.cell_of(origin + way * from.midpoint(to));
            let [first, last] = [from, to]
                .map(|depth| origin + way * depth)
                .map(|point| self.heights_in(cell, point).map(|height| point.y - height));
            // A hole is no way in for a line that stays below all the ground.
            let is_deep = [from, to].iter().all(|depth| origin.y + way.y * depth < self.lowest);
            for split in (0..2).filter(|&split| !(is_deep && first[split].is_nan())) {
                let hit = passages[split].follow([from, to], [first[split], last[split]], line.kept[0]);
                hits[split] = hits[split].min(hit);
            }
            from = to;
        }
        hits[0].max(hits[1])
    }
}

impl Passage {
    /// Takes a stretch, and its heights over the ground at both ends. Gives the depth at which it is blocked.
    fn follow(&mut self, [from, to]: [f64; 2], [first, last]: [f64; 2], kept_from: f64) -> f64 {
        let crossing = match first.abs() < last.abs() {
            true => from + (to - from) * first / (first - last),
            false => to + (from - to) * last / (last - first),
        };
        if first.is_nan() {
            *self = Self::Cave;
        } else if first > 0.0 {
            *self = Self::Air;
        }
        if *self == Self::Air && first.min(last) <= 0.0 {
            let entry = if first > 0.0 { crossing } else { from };
            if entry >= kept_from {
                return entry;
            }
            *self = Self::Cave;
        }
        let exit = if last > 0.0 { crossing } else { to };
        if *self == Self::Solid && exit >= kept_from { from.max(kept_from) } else { f64::INFINITY }
    }
}
