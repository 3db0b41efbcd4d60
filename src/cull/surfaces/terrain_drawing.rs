//! Draws a heightfield: its horizon, and for hiding together with other occluders, boxes that fit under its ground.
//!
//! Both take the ground for solid. But a sightline may get under it without meeting it, through a hole or where a cut
//! takes it away. Blocks are visited in the order of every sightline, and such a place bars all ground behind it.

use core::cell::Cell;

use glam::{DVec3, DVec4};

use super::canvas::Canvas;
use super::heightfield::{Block, HOLE, Heightfield};
use super::placement::Placement;
use super::terrain_horizon::{self, FURTHEST_EYE};
use crate::base::memory::Allocation;
use crate::cull::depth::{DepthBuffer, Lens, Patch, ScreenBox, Sight, SkewBox};

/// A block is split while its ground may stand more pixels than this above its box.
const LARGEST_STEP: f32 = 12.0;
/// The same, where the boxes have nothing to hide together with, and the horizon does their work.
const LARGEST_STEP_ALONE: f32 = 48.0;
/// A hole or a cut is narrowed down to this many pixels.
const LARGEST_BAR: usize = 8;
/// The least level of a block: a 256th of a cell.
const FINEST_LEVEL: i32 = -8;
/// Far more than a screen has use for. It ends the work where rounding keeps patches from shrinking.
const MOST_SPLITS: u32 = 1 << 15;

pub(super) fn draw(field: &Heightfield, placement: &Placement, canvas: &mut Canvas) -> Allocation {
    if canvas.is_underground {
        return Ok(());
    }
    let Canvas { buffer, scratch, pace, .. } = canvas;
    let (lens, vectors, root) = (buffer.lens, buffer.vectors, field.root());
    let (eye, units) = (placement.local(lens.eye), placement.units());
    buffer.thicken_skin(placement.skin);
    // From outside, a sightline could pass under the bounds of a hole at the rim, or of ground that is cut away.
    let has_horizon = lens.is_perspective
        && eye.x.abs().max(eye.z.abs()) < FURTHEST_EYE
        // Single precision must hold their squares.
        && units.min_element() > 1e-12
        && units.max_element() < 1e12
        && (field.covers(eye) || field.range(root)[0] != HOLE && !may_cut_rim(field, placement, &lens))
        && buffer.add_horizon(&mut |horizon| {
            terrain_horizon::fill(horizon, (field, placement), (&lens, vectors), &mut scratch.line, pace)
        })?;

    let unit = if lens.is_perspective { DVec4::W } else { DVec4::Z };
    let to_world = lens.from_screen.transpose();
    let coordinates =
        [0, 1, 2].map(|axis| to_world * placement.to_local.row(axis).extend(0.0) + unit * eye[axis]);
    let viewpoint = placement.viewpoint(&lens);
    let largest_step = if has_horizon && canvas.is_alone { LARGEST_STEP_ALONE } else { LARGEST_STEP };
    let drawing = TerrainDrawing {
        field,
        placement,
        coordinates,
        viewpoint,
        units,
        has_horizon,
        largest_step,
        splits: Cell::new(0),
    };
    drawing.visit(root, field.bounds.low.y, canvas);
    // It has not found all that would bar the horizon.
    if has_horizon && canvas.pace.has_ended {
        canvas.buffer.drop_last_horizon();
    }
    Ok(())
}

/// Whether a cut may reach as far as the field's rim, at any height, from an eye that is outside it.
fn may_cut_rim(field: &Heightfield, placement: &Placement, lens: &Lens) -> bool {
    let eye = placement.local(lens.eye);
    let gap = (-eye).max(eye - field.bounds.high.as_dvec3()).with_y(0.0);
    let speed =
        placement.edges_of_view(lens).into_iter().fold(DVec3::ZERO, |most, edge| most.max(edge.abs()));
    let nearest = ((gap / speed).max_element().recip() as f32).next_up();
    lens.cuts_across(&Patch { nearest, ..Patch::EVERYWHERE }).next().is_some()
}

struct TerrainDrawing<'a> {
    field: &'a Heightfield,
    placement: &'a Placement,
    /// Its own, as functions of the screen's.
    coordinates: [DVec4; 3],
    viewpoint: DVec3,
    units: DVec3,
    has_horizon: bool,
    largest_step: f32,
    splits: Cell<u32>,
}

impl TerrainDrawing<'_> {
    /// The ground below `floor` is drawn by a larger block.
    fn visit(&self, block: Block, floor: f32, canvas: &mut Canvas) {
        let (field, side) =
            (self.field, f64::from(1u32 << (block.level - FINEST_LEVEL)) / f64::from(1 << -FINEST_LEVEL));
        let [least, most] = field.range(block);
        let has_hole = least == HOLE;
        let heights = if has_hole { [field.bounds.low.y, field.bounds.high.y] } else { [least, most] };
        let low =
            DVec3::new(f64::from(block.place[0]) * side, heights[0].into(), f64::from(block.place[1]) * side);
        let high = (low + side).min(field.bounds.high.as_dvec3()).with_y(heights[1].into());
        let buffer = &mut *canvas.buffer;
        let solid = self.placement.skew_box(&buffer.lens, low, high);
        let Sight::Open(patch) = buffer.sight(&solid) else { return };
        if buffer.is_all_barred(&patch) || !canvas.pace.allows(1) {
            return;
        }

        let is_cut = buffer.lens.cuts_across(&patch).next().is_some();
        let is_split = match has_hole || is_cut {
            true => {
                patch.longest_side() > LARGEST_BAR && (is_cut && !has_hole || block.level > 0 && most != HOLE)
            }
            false => {
                let pixels_a_unit =
                    buffer.lens.scale * if buffer.lens.is_perspective { patch.nearest } else { 1.0 };
                (most - least) * self.units.y as f32 * pixels_a_unit > self.largest_step
                    && patch.longest_side() > LARGEST_BAR
                    // Thinner boxes would cover no pixel, so nothing would end the splitting.
                    && (side * (self.units.x + self.units.z)) as f32 * pixels_a_unit > 2.0
                    && !(self.has_horizon && is_before_more_ground(buffer, solid))
            }
        };
        if is_split && block.level > FINEST_LEVEL && self.splits.get() < MOST_SPLITS {
            self.splits.set(self.splits.get() + 1);
            let middle = low + side / 2.0;
            let nearest = [self.viewpoint.x > middle.x, self.viewpoint.z > middle.z].map(u32::from);
            field.children(block, nearest).for_each(|child| self.visit(child, heights[0], canvas));
        } else if has_hole || is_cut {
            return buffer.bar(&patch);
        }
        // After its children, whose seams it closes. Then all that could bar it has been found.
        if !has_hole && !canvas.pace.has_ended {
            let depth = side * self.units.x.max(self.units.z) / self.units.y / 4.0;
            self.draw_box(low.with_y(f64::from(floor) - depth), high.with_y(least.into()), canvas);
        }
    }

    #[inline(never)]
    fn draw_box(&self, low: DVec3, high: DVec3, Canvas { buffer, .. }: &mut Canvas) {
        if let Sight::Open(patch) = buffer.sight(&self.placement.skew_box(&buffer.lens, low, high)) {
            buffer.draw_box(
                &ScreenBox { coordinates: &self.coordinates, low, high, skin: DVec3::ZERO },
                &patch,
                true,
            );
        }
    }
}

/// Whether all that is seen of a block would be hidden at twice the distance. Then it is on no skyline, and its own shape
/// matters little.
fn is_before_more_ground(buffer: &DepthBuffer, solid: SkewBox) -> bool {
    !matches!(buffer.sight(&SkewBox { center: solid.center * 2.0, arms: solid.arms * 2.0 }), Sight::Open(_))
}
