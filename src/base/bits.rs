//! Sets of up to 64 things, as words.

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(word: impl Into<u64>) -> Ones {
    Ones(word.into())
}

#[derive(Clone, Copy)]
pub(crate) struct Ones(u64);

impl Iterator for Ones {
    type Item = usize;

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(position & 63)
    }
}

/// The lowest `count` bits, for a count of up to 64.
#[inline(always)]
pub(crate) fn first(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

#[inline(always)]
pub(crate) fn has(word: u64, position: usize) -> bool {
    word >> position & 1 != 0
}

#[inline(always)]
pub(crate) fn assign(word: &mut u64, position: usize, value: bool) {
    *word = *word & !(1 << position) | u64::from(value) << position;
}

/// Clears bit `last` after copying it to `position`, as a swap-remove does. Returns the bit replaced.
#[inline(always)]
pub(crate) fn swap_remove(word: &mut u64, position: usize, last: usize) -> bool {
    let removed = has(*word, position);
    assign(word, position, has(*word, last));
    *word &= !(1 << last);
    removed
}
