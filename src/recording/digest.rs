//! Digests of results. Those of lists that are in no set order do not depend on it.

use super::format::hash;
use crate::api::{Event, Id, Update, ZoneEvent};
use crate::base::plain::bytes_of;

#[inline(always)]
fn hash_words<const N: usize>(seed: u32, words: [u32; N]) -> u32 {
    hash(seed, bytes_of(&words.map(u32::to_le)))
}

#[inline(always)]
fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// Adds a visible list to a digest.
#[inline(never)]
pub(crate) fn with_visible(digest: u32, ids: &[Id]) -> u32 {
    // A hash of each would take longer than the search did. This is done four ids at a time.
    let spread = |id: &Id| id.0.wrapping_mul(0x9e37_79b1);
    let squares = ids.iter().map(spread).map(|word| u64::from(word ^ word >> 15).pow(2));
    hash_words(digest, halves(squares.fold(0, u64::wrapping_add)))
}

#[inline(never)]
pub(crate) fn of_events(events: &[Event]) -> u32 {
    events.iter().fold(0, |sum, &Event { user_data, id, kind, view, band, previous_band, .. }| {
        let [low, high] = halves(user_data);
        sum.wrapping_add(hash_words(0, [low, high, id.0, kind, view.0, band, previous_band]))
    })
}

pub(crate) fn of_zone_events(events: &[ZoneEvent]) -> u32 {
    events.iter().fold(0, |sum, &ZoneEvent { user_data, zone, kind, view, .. }| {
        let [low, high] = halves(user_data);
        sum.wrapping_add(hash_words(0, [low, high, zone.0, kind, view.0]))
    })
}

pub(crate) fn of_updates(layer: usize, updates: &[Update]) -> u32 {
    updates.iter().fold(0, |digest, &Update { user_data, dt, id, flags, distance, screen_size, band, .. }| {
        let ([low, high], [dt_low, dt_high]) = (halves(user_data), halves(dt.to_bits()));
        let (distance, size) = (distance.to_bits(), screen_size.to_bits());
        hash_words(
            digest,
            [low, high, dt_low, dt_high, id.0, flags | band << 8 | (layer as u32) << 16, distance, size],
        )
    })
}
