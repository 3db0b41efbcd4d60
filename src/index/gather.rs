//! Fills a plan's lanes from the host's centres, voxel by voxel.

use alloc::vec::Vec;

use arrayvec::ArrayVec;
use glam::Vec3A;

use super::page::BLOCK_LANES;
use super::plan::Plans;
use super::store::Index;
use crate::base::bits;
use crate::base::simd::*;
use crate::base::strided::Strided;
use crate::geometry::Aabb;

/// This share of a batch moves to a tree of its own in one call, so that it costs no long frame.
const CALLS_TO_SET_APART: usize = 32;

pub(super) struct Gather {
    /// The positions whose centres are now outside their voxels' loose bounds, which the caller must mend.
    pub escapes: Vec<u32>,
    /// Voxels in which the plan moves only a few of the objects. Those are better off in a tree of their own.
    pub minorities: ArrayVec<u32, 256>,
    room_to_set_apart: usize,
}

impl Gather {
    /// `escapes` must have room for the whole batch.
    pub fn new(mut escapes: Vec<u32>, len: usize) -> Self {
        escapes.clear();
        Self { escapes, minorities: ArrayVec::new(), room_to_set_apart: len / CALLS_TO_SET_APART + 64 }
    }

    pub fn run(mut self, index: &mut Index, plan: usize, centers: Strided<[f32; 3]>) -> Self {
        let (column, nodes) = (Plans::column(plan), &index.nodes);
        index.bit_columns.retain_non_empty(column, |node, lanes| {
            nodes[node as usize].voxels().iter().any(|&voxel| lanes[voxel as usize] != 0)
        });
        for turn in 0..index.bit_columns.non_empty(column).len() {
            let bucket = index.bit_columns.non_empty(column)[turn] as usize;
            let [mut changed, mixed] = match centers.as_slice() {
                Some(packed) => {
                    vectorized!(index.vectors, simd => overwrite(simd, index, column, bucket, packed))
                }
                None => [0, index.nodes[bucket].all()],
            };
            if mixed != 0 {
                changed |=
                    vectorized!(index.vectors, simd => blend(simd, index, column, bucket, mixed, centers));
            }
            for child in bits::ones(changed) {
                self.note_change(index, column, index.nodes[bucket].child(child) as usize);
            }
            // Only a moving voxel can have changed unnoticed, so a batch that stands still lets frames be reused.
            index.revision += u64::from(index.nodes[bucket].has_motion());
        }
        self
    }

    fn note_change(&mut self, index: &mut Index, column: usize, voxel: usize) {
        index.mark_moving(voxel);
        index.pad_plan_offsets(voxel);
        let (entry, lanes) = (&index.voxels[voxel], index.bit_columns.lanes(column)[voxel]);
        let bounds = index.loose_bounds[voxel].centers();
        let inside = vectorized!(index.vectors, simd => {
            let (blocks, mut inside) = (entry.blocks_in(index.blocks.as_ref()), 0);
            for octet in (0..8).rev() {
                let Spheres { x, y, z, .. } = blocks[octet / 2].spheres(simd, octet % 2);
                inside = inside << 8 | are_within(&bounds, [x, y, z]).to_bitmask();
            }
            inside
        });
        for lane in bits::ones(lanes & !inside) {
            let at = index.at(voxel, lane);
            self.escapes.push(index.blocks.plan_offsets(at.block)[lane % BLOCK_LANES] / 3);
            // It is about to be filed anew.
            index.slots.prefetch(index.lane(at).id().0);
            index.lane(at).prefetch_payload();
            prefetch(&index.cold_voxels[voxel]);
        }
        let planned = lanes.count_ones() as usize;
        let has_room = planned <= self.room_to_set_apart && !self.minorities.is_full();
        if 2 * planned < entry.len() && !entry.tree.is_mobile() && has_room {
            self.room_to_set_apart -= planned;
            self.minorities.push(voxel as u32);
        }
    }
}

/// Fills those of a bucket's voxels that are seen to move, and of which the plan has every lane, so that the old
/// centres need not be read. Returns those of them that need `note_change`, and the voxels that it left to `blend`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn overwrite<S: Simd>(
    simd: S,
    index: &mut Index,
    column: usize,
    bucket: usize,
    centers: &[[f32; 3]],
) -> [u64; 2] {
    let (voxels, planned) = (&index.voxels[..], index.bit_columns.lanes(column));
    let (planned, loose_bounds) = (&planned[..voxels.len()], &index.loose_bounds[..voxels.len()]);
    let (mut blocks, all_offsets) = index.blocks.with_plan_offsets();
    // One load takes a centre and the start of the next, so the last cannot be read. No plan holds it.
    let (floats, mut changed, mut mixed) = (centers.as_flattened(), 0, 0);
    let highest = u32x8::splat(simd, floats.len() as u32 - 4);
    let children = index.nodes[bucket].voxels();
    for (child, &number) in children.iter().enumerate() {
        let (voxel, bounds) = (&voxels[number as usize], &loose_bounds[number as usize]);
        let first_has_moved = || {
            let position = all_offsets.at(voxel.blocks[0]).0[0] as usize / 3;
            blocks.as_ref().at(voxel.blocks[0]).lane(0).center() != centers[position]
        };
        if planned[number as usize] != voxel.all() || !bounds.are_open() && !first_has_moved() {
            mixed |= u64::from(planned[number as usize] != 0) << child;
            continue;
        }
        let (mut least, mut most) =
            (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::NEG_INFINITY));
        if let Some(&next) = children.get(child + 1) {
            // Prefetching the blocks too was measured to be slower.
            voxels[next as usize].blocks.into_iter().for_each(|block| prefetch_near(all_offsets.at(block)));
        }
        for &block in voxel.used_blocks() {
            let (offsets, mut block) = (&all_offsets.at(block).0, blocks.at(block));
            if !words(simd, offsets, 0).max(words(simd, offsets, 1)).max(highest).simd_eq(highest).all_true()
            {
                (changed, mixed) = (changed | 1 << child, mixed | 1 << child);
                break;
            }
            // Loading each offset is quicker than picking it out of those vectors.
            for (half, offsets) in core::hint::black_box(offsets).as_chunks::<8>().0.iter().enumerate() {
                let [a, b, c, d] = paired_rows(
                    simd,
                    #[inline(always)]
                    |lane| {
                        // SAFETY: no offset is above `highest`, which has four floats from it on.
                        unsafe { floats.as_ptr().add(offsets[lane] as usize).cast::<[f32; 4]>().read() }
                    },
                );
                (least, most) = (least.min(a.min(b).min(c.min(d))), most.max(a.max(b).max(c.max(d))));
                for (column, new) in block.centers_mut(half).into_iter().zip(columns_of(simd, [a, b, c, d])) {
                    *column = new.to_array();
                }
            }
        }
        let ((low, other_low), (high, other_high)) = (least.split(), most.split());
        let corner = |row: f32x4<S>| Vec3A::from_vec4(row.to_array().into());
        let filled = Aabb { low: corner(low.min(other_low)), high: corner(high.max(other_high)) };
        changed |= u64::from(!bounds.centers().covers(&filled) | !bounds.are_open()) << child;
    }
    [changed, mixed]
}

/// Fills the lanes that a plan has in some of a bucket's voxels. Returns those in which a centre has changed
/// unbeknown to the index, or has left the loose bounds.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn blend<S: Simd>(
    simd: S,
    index: &mut Index,
    column: usize,
    bucket: usize,
    children: u64,
    centers: Strided<[f32; 3]>,
) -> u64 {
    let (node, planned) = (&index.nodes[bucket], index.bit_columns.lanes(column));
    let (mut blocks, all_offsets) = index.blocks.with_plan_offsets();
    let mut changed = 0;
    for child in bits::ones(children) {
        let number = node.child(child) as usize;
        let (voxel, lanes, bounds) = (&index.voxels[number], planned[number], &index.loose_bounds[number]);
        let (mut is_same, mut is_inside) = (mask32x8::splat(simd, true), mask32x8::splat(simd, true));
        for octet in bits::ones(!from_bytes(simd, lanes.to_le_bytes()).simd_eq(0).to_bitmask() as u8) {
            let (block, is_planned) =
                (voxel.block_of(8 * octet), mask32x8::from_bitmask(simd, lanes >> (8 * octet) & 0xff));
            let offsets = is_planned
                .select(words(simd, &all_offsets.at(block).0, octet % 2), u32x8::splat(simd, 0))
                .to_array();
            let rows = paired_rows(
                simd,
                #[inline(always)]
                |lane| {
                    let [x, y, z] = centers.get(offsets[lane] as usize / 3);
                    [x, y, z, 0.0]
                },
            );
            let new = columns_of(simd, rows);
            is_inside &= are_within(&bounds.centers(), new) | !is_planned;
            for (column, new) in blocks.at(block).centers_mut(octet % 2).into_iter().zip(new) {
                let old = f32x8::load_array(simd, *column);
                is_same &= new.simd_eq(old) | !is_planned;
                *column = is_planned.select(new, old).to_array();
            }
        }
        let is_settled =
            bounds.are_open() && (voxel.tree.is_mobile() || 2 * lanes.count_ones() as usize >= voxel.len());
        changed |= u64::from(!is_inside.all_true() || !is_settled && !is_same.all_true()) << child;
    }
    changed
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn are_within<S: Simd>(bounds: &Aabb, centers: [f32x8<S>; 3]) -> mask32x8<S> {
    let mut all = mask32x8::splat(centers[0].simd, true);
    for (axis, centers) in centers.into_iter().enumerate() {
        all &= centers.simd_ge(bounds.low[axis]) & centers.simd_le(bounds.high[axis]);
    }
    all
}
