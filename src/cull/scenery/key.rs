//! Where a box is filed: a string of bits that begins alike for boxes that are near and of like size.

use glam::DVec3;

/// The most that lets every coordinate fit 64 bits.
const FIXED_PER_UNIT: f64 = (1 << 22) as f64;
/// How many bits come before the id's.
const SPATIAL_BITS: u32 = 4 * 64;

/// The words' bits in turn, highest first, and then the id's, so that no two keys are equal.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// The radius, so that a giant swells no bounds of small boxes, and the centre.
    words: [u64; 4],
    pub id: u32,
}

impl Key {
    pub fn bit(&self, depth: u32) -> usize {
        match depth.checked_sub(SPATIAL_BITS) {
            None => (self.words[depth as usize % 4] << (depth / 4) >> 63) as usize,
            Some(depth) => (self.id << depth >> 31) as usize,
        }
    }

    /// How many bits the two begin with alike.
    pub fn shared_bits(&self, other: &Self) -> u32 {
        let shared = |word: usize| 4 * (self.words[word] ^ other.words[word]).leading_zeros() + word as u32;
        match (0..4).map(shared).fold(SPATIAL_BITS, u32::min) {
            SPATIAL_BITS => SPATIAL_BITS + (self.id ^ other.id).leading_zeros(),
            shared => shared,
        }
    }
}

/// Gives out keys. It moves with the world's origin, so that a shift files nothing anew.
pub(super) struct Grid {
    origin: [u64; 3],
}

impl Default for Grid {
    fn default() -> Self {
        // A third of the way into a cell of every size, so that ground at height 0 is not split in two.
        Self { origin: [u64::MAX / 3; 3] }
    }
}

impl Grid {
    pub fn key(&self, center: DVec3, radius: f32, id: u32) -> Key {
        let [x, y, z] = self.place(center);
        Key { words: [fixed(radius.into()), x, y, z], id }
    }

    pub fn shift(&mut self, offset: DVec3) {
        self.origin = self.place(-offset);
    }

    fn place(&self, point: DVec3) -> [u64; 3] {
        core::array::from_fn(|axis| self.origin[axis].wrapping_add(fixed(point[axis])))
    }
}

fn fixed(length: f64) -> u64 {
    (length * FIXED_PER_UNIT) as i64 as u64
}
