//! A radix sort of 128-bit numbers at any alignment, in room that the caller provides.

/// At most so many bits make a digit, so that its counts fit in the first-level cache.
const MOST_DIGIT_BITS: u32 = 11;
/// Up to this many are sorted by insertion.
const FEW: usize = 24;

#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct Key(pub u128);

/// Sorts by the highest two digits in which the keys differ, and then each run that those leave equal. `spare` is at
/// least as long.
pub(crate) fn sort(keys: &mut [Key], spare: &mut [Key]) {
    if keys.len() <= FEW {
        return insert_each(keys);
    }
    let differing = keys.iter().fold(0, |all, key| all | key.0 ^ keys[0].0);
    let Some(highest) = differing.checked_ilog2() else { return };
    let width = (keys.len().ilog2() * 3 / 4 + 1).min(MOST_DIGIT_BITS);
    let shift = (highest + 1).saturating_sub(2 * width);
    let spare = &mut spare[..keys.len()];
    scatter(keys, spare, shift, width);
    scatter(spare, keys, shift + width, width);
    let mask = u128::MAX << shift;
    for run in keys.chunk_by_mut(|a, b| (a.0 ^ b.0) & mask == 0).filter(|run| run.len() > 1) {
        sort(run, spare);
    }
}

/// One stable pass. It is a function of its own so that its counts are not on the stack of each level of `sort`.
#[inline(never)]
fn scatter(from: &[Key], to: &mut [Key], shift: u32, width: u32) {
    let mut starts = [core::mem::MaybeUninit::uninit(); 1 << MOST_DIGIT_BITS];
    let starts = &mut starts[..1 << width];
    starts.fill(core::mem::MaybeUninit::new(0u32));
    // SAFETY: they have just been filled, and the layouts are the same.
    let starts = unsafe { &mut *(&raw mut *starts as *mut [u32]) };
    let digit = |key: Key| (key.0 >> shift) as usize & ((1 << width) - 1);
    from.iter().for_each(|&key| starts[digit(key)] += 1);
    starts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for &key in from {
        let start = &mut starts[digit(key)];
        to[*start as usize] = key;
        *start += 1;
    }
}

#[inline]
fn insert_each(keys: &mut [Key]) {
    for end in 1..keys.len() {
        let (key, mut place) = (keys[end], end);
        while place > 0 && { keys[place - 1].0 } > { key.0 } {
            keys[place] = keys[place - 1];
            place -= 1;
        }
        keys[place] = key;
    }
}
