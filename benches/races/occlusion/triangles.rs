//! A tree of bounds over triangles, which rays and the rival both walk.

use glam::{DVec3, Vec3};

pub type Triangle = [Vec3; 3];

const TRIANGLES_A_LEAF: usize = 32;

pub struct TriangleTree {
    pub low: Vec3,
    pub high: Vec3,
    /// A node has two children, or else triangles.
    pub children: Vec<TriangleTree>,
    pub triangles: Vec<Triangle>,
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

impl TriangleTree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let (low, high) = bounds(triangles.iter().flatten().copied());
        if triangles.len() <= TRIANGLES_A_LEAF {
            return Self { low, high, children: Vec::new(), triangles };
        }
        let middle = |[a, b, c]: &Triangle| (a + b + c) / 3.0;
        let (first, last) = bounds(triangles.iter().map(middle));
        let axis = (last - first).max_position();
        triangles.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        // A floor or a ceiling would give its own size to every node above it.
        let (mut rest, mut apart): (Vec<_>, Vec<_>) = triangles.into_iter().partition(|triangle| {
            let (least, most) = bounds(triangle.iter().copied());
            (most - least).max_element() < 0.9 * (high - low).max_element()
        });
        if rest.is_empty() || apart.is_empty() {
            rest.append(&mut apart);
            apart = rest.split_off(rest.len() / 2);
        }
        Self { low, high, children: vec![Self::new(rest), Self::new(apart)], triangles: Vec::new() }
    }

    /// Whether any triangle lies between two points.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        const PADDING: f32 = 0.01;
        let [a, b] = [self.low - PADDING, self.high + PADDING].map(|corner| (corner - from) / (to - from));
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
            && (self.triangles.iter().any(|triangle| is_between(triangle, from.into(), to.into()))
                || self.children.iter().any(|child| child.blocks(from, to)))
    }
}

/// Two triangles get opposite values for an edge that they share, so no ray slips between them.
fn is_between(triangle: &Triangle, from: DVec3, to: DVec3) -> bool {
    let ([a, b, c], ray) = (triangle.map(|corner| corner.as_dvec3() - from), to - from);
    let sides = DVec3::new(a.cross(b).dot(ray), b.cross(c).dot(ray), c.cross(a).dot(ray));
    (sides.min_element() >= 0.0 || sides.max_element() <= 0.0)
        && (0.0..=1.0).contains(&(a.cross(b).dot(c) / sides.element_sum()))
}
