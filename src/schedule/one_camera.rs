//! Scores a queue that one perspective camera drives, with no focus, importance, cap or sleep, where lanes can be packed in
//! one instruction. It keeps the same objects as `priority`, in the same order.
//!
//! A prominence then follows from the sphere alone, and so does all that an update says of the view. So octets are sifted
//! without a division, the spheres that pass are packed, and their updates' `Row`s are made eight at a time.

use super::part::BucketVoxels;
use super::row::{Row, RowMaker};
use super::sieve::{LANES_AT_ONCE, SPARE_ROOM, Sieve, SphereSieve, drop_unkept};
use super::viewer::Viewer;
use crate::base::bits;
use crate::base::simd::*;
use crate::index::{BlocksRef, FANOUT, Index, OctetLanes};

const OCTETS_AT_ONCE: usize = LANES_AT_ONCE / 8;

#[derive(Clone, Copy)]
pub(super) struct OneCamera {
    pub viewer: Viewer,
    pub nearness: f32,
    pub sieve: Sieve,
    pub row_maker: RowMaker,
}

/// Where the kept objects go.
pub(super) struct Kept<'a> {
    /// Each one's urgency, id, `Place` and the number of its row, if it has one. The last is spare.
    pub columns: [&'a mut [u32]; 5],
    /// As many, where rows are made, and the number of the first.
    pub rows: &'a mut [Row],
    pub first_row: usize,
}

/// The bits of the packed objects' x, y, z, radius and wait, and their ids and places.
type Packed<'a> = [&'a mut [u32; SPARE_ROOM]; 7];

impl OneCamera {
    /// Returns how many it kept, and how many objects those voxels have.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        (index, queued): (&Index, &[u64]),
        buckets: &[BucketVoxels],
        mut kept: Kept,
    ) -> (usize, usize) {
        let (blocks, sieve) =
            (index.blocks.as_ref(), self.sieve.for_spheres(&self.viewer.ruler, self.nearness));
        let (mut octets, mut spare) = ([0; 8 * FANOUT], [[0; SPARE_ROOM]; 2]);
        let (mut len, mut rows_made, mut objects, mut buckets) = (0, 0, 0, buckets.iter().peekable());
        while buckets.len() > 0 {
            let mut listed = 0;
            while let Some(entry) =
                buckets.next_if(|entry| listed + 8 * entry.children.count_ones() as usize <= octets.len())
            {
                let node = &index.nodes[entry.bucket as usize];
                for voxel in bits::ones(entry.children).map(|child| node.child(child) as usize) {
                    (listed, _) = OctetLanes::list(
                        simd,
                        index.voxels[voxel].blocks,
                        queued[voxel],
                        u8::MAX,
                        &mut octets,
                        listed,
                    );
                    objects += queued[voxel].count_ones() as usize;
                }
            }
            if let Some(sieve) = sieve {
                listed = sift(simd, blocks, sieve, &mut octets[..listed]);
            }
            for octets in octets[..listed].chunks(OCTETS_AT_ONCE) {
                let [urgencies, ids, places, numbers, waits] = (kept.columns.each_mut())
                    .map(|column| column[len..].first_chunk_mut().expect("the columns have spare room"));
                let ([x, y], rows) =
                    (&mut spare, kept.rows[rows_made..].first_chunk_mut().expect("the rows have spare room"));
                // Until they are judged, z and radius stand in the places of the urgencies and row numbers.
                let mut packed = [x, y, urgencies, numbers, waits, ids, places];
                let count = pack(simd, blocks, octets, &mut packed);
                len += self.judge(simd, count, packed, (rows, kept.first_row + rows_made));
                rows_made += count;
            }
        }
        (len, objects)
    }

    /// Gives the packed objects their rows and urgencies, drops those that are below the cut-off, and counts the rest.
    #[inline(always)]
    fn judge<S: Simd>(
        self,
        simd: S,
        count: usize,
        [x, y, z, radii, waits, ids, places]: Packed,
        (rows, first_row): (&mut [Row; SPARE_ROOM], usize),
    ) -> usize {
        let Self { viewer, nearness, sieve, row_maker } = self;
        let (octets, mut kept) = (count.min(LANES_AT_ONCE).div_ceil(8), [u8::MAX; OCTETS_AT_ONCE]);
        for (octet, rows) in rows.as_chunks_mut::<8>().0[..octets].iter_mut().enumerate() {
            let at = Spheres::from_bits(simd, [x, y, z, radii], octet);
            *rows = row_maker.make(
                words(simd, ids, octet),
                words(simd, waits, octet),
                viewer.ruler.measure_plainly(&at),
            );
            let prominence = viewer.prominence::<S, true>(nearness, &at, f32x8::splat(simd, 1.0));
            x.as_chunks_mut().0[octet] = sieve.rule.weight(prominence).to_bits().to_array();
        }
        let (weights, urgencies, numbers): (_, _, &mut [u32; SPARE_ROOM]) = (x, z, radii);
        let offset = sieve.rule.offset_with(f32x8::splat(simd, 0.0));
        let mut own_numbers = lane_numbers(simd, u8::MAX) + first_row as u32;
        for (octet, kept) in kept[..octets].iter_mut().enumerate() {
            let weight = words(simd, weights, octet).bitcast();
            (urgencies.as_chunks_mut().0[octet], *kept) =
                sieve.judge(weight, words(simd, waits, octet), offset);
            (numbers.as_chunks_mut().0[octet], own_numbers) = (own_numbers.to_array(), own_numbers + 8);
        }
        drop_unkept(simd, count, kept, [urgencies, ids, places, numbers])
    }
}

/// Packs the lanes of up to `OCTETS_AT_ONCE` octets, and counts them.
#[inline(always)]
fn pack<S: Simd>(simd: S, blocks: BlocksRef, octets: &[u32], packed: &mut Packed) -> usize {
    let ([xs, ys, zs, radii, waits, ids, places], mut count) = (packed, 0);
    for octet in octets.iter().map(|&octet| OctetLanes(octet)) {
        let (own, lanes) = (blocks.octet(octet), octet.lanes());
        // It is never more, but this spares the checks of bounds.
        let (Spheres { x, y, z, radius }, len) = (own.spheres.load(simd), count % LANES_AT_ONCE);
        let (own_waits, own_ids) = (*own.hot_payloads, *own.ids);
        places[len..len + 8].copy_from_slice(&octet.places(simd));
        for (column, values) in [(&mut *xs, x), (ys, y), (zs, z), (radii, radius)] {
            append(simd, *column, len, values.to_bits().to_array(), lanes);
        }
        append(simd, *waits, len, own_waits, lanes);
        count = append(simd, *ids, len, own_ids, lanes);
    }
    count
}

/// Narrows each octet to the lanes that pass, drops those that have none, and counts the rest.
#[inline(always)]
fn sift<S: Simd>(simd: S, blocks: BlocksRef, sieve: SphereSieve, octets: &mut [u32]) -> usize {
    for octet in octets.iter_mut() {
        let own = blocks.octet(OctetLanes(*octet));
        *octet &= !0xff
            | u32::from(sieve.passes(&own.spheres.load(simd), u32x8::load_array(simd, *own.hot_payloads)));
    }
    let mut len = 0;
    for position in 0..octets.len() {
        octets[len] = octets[position];
        len += usize::from(OctetLanes(octets[len]).lanes() != 0);
    }
    len
}
