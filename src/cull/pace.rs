//! How fast a view's planes have moved lately. A trembling camera looks slow in some steps, and a proof that is made
//! then is lost before it has paid.

use glam::{DVec3, DVec4, Vec2, Vec3A, Vec4Swizzles};

use crate::geometry::Aabb;

const SEARCHES_TO_REMEMBER: usize = 4;

#[derive(Default)]
pub(super) struct Pace {
    /// The most that any plane turned (x) and moved at the pivot (y) in each search, the latest first.
    recent: [Vec2; SEARCHES_TO_REMEMBER],
    fastest: Vec2,
    pivot: Vec3A,
}

impl Pace {
    /// Takes the changes of the planes' coefficients since the last search.
    #[inline]
    pub fn follow(&mut self, changes: impl Iterator<Item = DVec4>, pivot: DVec3) {
        let speed = |change: DVec4| {
            Vec2::new(change.xyz().abs().max_element() as f32, change.dot(pivot.extend(1.0)).abs() as f32)
        };
        self.recent.copy_within(..SEARCHES_TO_REMEMBER - 1, 1);
        self.recent[0] = changes.map(speed).fold(Vec2::ZERO, Vec2::max);
        (self.fastest, self.pivot) = (self.recent.into_iter().fold(Vec2::ZERO, Vec2::max), pivot.as_vec3a());
    }

    /// About the furthest that a plane has swept over some bounds in a search. No proof rests on it.
    #[inline(always)]
    pub fn over(&self, bounds: &Aabb) -> f32 {
        let arm = (self.pivot - bounds.low).max(bounds.high - self.pivot).max_element();
        self.fastest.x * arm + self.fastest.y
    }
}
