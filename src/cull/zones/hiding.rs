//! The objects that touch only hidden zones.

use glam::{Vec2, Vec3A};

use super::shown::ViewZones;
use super::store::Zones;
use super::zone::Zone;
use crate::base::bits;
use crate::base::simd::*;
use crate::cull::kernels;
use crate::geometry::Aabb;
use crate::index::{FANOUT, Index, Node};

/// Clears them in the lanes of each of a bucket's voxels.
pub(crate) fn hide_in_zones(
    zones: &Zones,
    view: &ViewZones,
    index: &Index,
    bucket: &Node,
    lanes: &mut [u64; FANOUT],
) {
    let mut hidden = [0; FANOUT];
    let mut occupied = those(bucket.all(), |child| lanes[child] != 0);
    // Hidden zones first, since shown ones only matter to what those have caught.
    for shown in [false, true] {
        zones.tree().walk(occupied, &mut |node, children| {
            let zone = node.is_leaf().then(|| &zones[node.position as usize]);
            if !node.bounds.touches(&bucket.bounds)
                || zone.is_some_and(|zone| view.is_showing(zone.id) != shown)
            {
                return 0;
            }
            let children = match node.bounds.covers(&bucket.bounds) {
                true => children,
                false => those(children, |child| node.bounds.touches(&bucket.child_bounds(child))),
            };
            let Some(zone) = zone else { return children };
            for child in bits::ones(children) {
                let undecided = if shown { hidden[child] } else { lanes[child] & !hidden[child] };
                if undecided != 0 {
                    hidden[child] ^= touching(zone, &node.bounds, index, bucket, child, undecided);
                }
            }
            0
        });
        occupied = those(occupied, |child| hidden[child] != 0);
        if occupied == 0 {
            return;
        }
    }
    bits::ones(occupied).for_each(|child| lanes[child] &= !hidden[child]);
}

#[inline(always)]
fn those(children: u64, is_kept: impl Fn(usize) -> bool) -> u64 {
    bits::ones(children).fold(0, |all, child| all | u64::from(is_kept(child)) << child)
}

/// Those of a voxel's `lanes` that touch a zone.
fn touching(zone: &Zone, bounds: &Aabb, index: &Index, bucket: &Node, child: usize, lanes: u64) -> u64 {
    let voxel = bucket.child(child) as usize;
    let magnitude = bucket.magnitude[child]
        + Vec3A::from(zone.shape.center).abs().element_sum()
        + bounds.size().element_sum();
    let field = kernels::Solid::new(&zone.solid);
    let found = vectorized!(index.vectors, simd => {
        kernels::measure_voxel(simd, index, &index.voxels[voxel], &field, kernels::doubt(Vec2::splat(1e-18), magnitude))
    });
    let unsure = bits::ones(lanes & found.maybe & !found.sure);
    let confirmed = unsure.filter(|&lane| zone.solid.touches(&index.shape(index.at(voxel, lane))));
    confirmed.fold(lanes & found.sure, |touching, lane| touching | 1 << lane)
}
