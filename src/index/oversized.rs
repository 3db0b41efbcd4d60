//! Moves an object that would swell its voxel's bounds to the tree of the next size class.

use super::store::Index;
use crate::base::math::BITS_PER_OCTAVE;

/// In a voxel with fewer objects, too few suffer from a large one to be worth another tree.
const WORTH_EVICTING: usize = 12;

impl Index {
    /// Sends objects that are large both for their voxel and beside their neighbours up a size class.
    #[inline]
    pub(super) fn evict_oversized(&mut self) {
        while let Some(voxel) = self.maybe_oversized.pop() {
            self.evict_from(voxel as usize);
        }
    }

    #[inline(never)]
    fn evict_from(&mut self, voxel: usize) {
        let count = self.voxels[voxel].len();
        let Some(size_class) = self.voxels[voxel].tree.next_size_class().filter(|_| count >= WORTH_EVICTING)
        else {
            return;
        };
        let radii = (0..count).map(|lane| self.lane(self.at(voxel, lane)).radius());
        let typical_bits =
            radii.clone().map(|radius| u64::from(radius.to_bits())).sum::<u64>() / count as u64;
        let limit =
            f32::from_bits(typical_bits as u32 + 2 * BITS_PER_OCTAVE).max(self.swelling_radius(voxel));
        if self.loose_bounds[voxel].radius() > limit {
            let lanes = radii.rev().fold(0, |lanes, radius| lanes << 1 | u64::from(radius > limit));
            self.attempt(|index| index.refile(voxel, size_class, lanes));
            self.shrink(voxel);
        }
    }
}
