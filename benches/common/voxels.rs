//! The bounds of a world's voxels, read from its debug lines, by which a set-up checks its scene.

use cullis::{LINES_HIDDEN_VOXELS, LINES_VOXELS, Line, MAIN_VIEW, World};
use glam::{BVec3, Vec3};

const EDGES_OF_A_BOX: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        (0..8).map(move |i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.high, self.low))
    }

    pub fn contains(self, point: Vec3) -> bool {
        point.clamp(self.low, self.high) == point
    }
}

pub fn bounds(world: &World) -> Vec<Bounds> {
    let mut lines = vec![Line::default(); EDGES_OF_A_BOX * world.stats().voxels as usize];
    let count = world.debug_lines(MAIN_VIEW, LINES_VOXELS | LINES_HIDDEN_VOXELS, 0.0, &mut lines).unwrap();
    assert!(count > 0 && count == lines.len(), "the lines must outline every voxel");
    let around = |edges: &[Line]| {
        let ends = || edges.iter().flat_map(|edge| [edge.start, edge.finish]).map(Vec3::from);
        Bounds { low: ends().fold(Vec3::MAX, Vec3::min), high: ends().fold(Vec3::MIN, Vec3::max) }
    };
    lines.chunks(EDGES_OF_A_BOX).map(around).collect()
}

/// A voxel's objects are tested one by one only if a limit crosses its bounds.
#[track_caller]
pub fn assert_most_are_crossed(world: &World, is_crossed: impl Fn(Bounds) -> bool) {
    let all = bounds(world);
    let crossed = all.iter().filter(|&&bounds| is_crossed(bounds)).count();
    assert!(crossed * 10 >= all.len() * 9, "only {crossed} of {} voxels are crossed", all.len());
}
