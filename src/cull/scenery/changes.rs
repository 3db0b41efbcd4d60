//! Where scenery has changed, so that proofs elsewhere can stand.

use crate::geometry::{Aabb, Region};

/// Every proof is compared with each, so further changes are merged into them.
const MOST_BOXES: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Changes {
    boxes: [Aabb; MOST_BOXES],
    len: usize,
}

impl Default for Changes {
    fn default() -> Self {
        Self { boxes: [Aabb::EMPTY; MOST_BOXES], len: 0 }
    }
}

impl Changes {
    #[inline]
    pub fn touch(&self, region: &Region) -> bool {
        self.boxes[..self.len].iter().any(|bounds| region.may_touch(bounds))
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(never)]
    pub fn add(&mut self, bounds: Aabb) {
        let girth = |bounds: Aabb| bounds.size().element_sum();
        let (mut nearest, mut least) = (0, f32::INFINITY);
        for (i, &other) in self.boxes[..self.len].iter().enumerate() {
            let growth = girth(other.union(bounds)) - girth(other);
            if growth < least {
                (nearest, least) = (i, growth);
            }
        }
        // Neighbours share a box, which leaves the others for changes that are far apart.
        if least > girth(bounds) && self.len < MOST_BOXES {
            self.boxes[self.len] = bounds;
            self.len += 1;
        } else {
            self.boxes[nearest] = self.boxes[nearest].union(bounds);
        }
    }
}
