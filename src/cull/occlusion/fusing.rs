//! Draws the occluders that a view may see into its depth buffer, the nearest first, and skips those that are hidden.

use alloc::boxed::Box;
use alloc::collections::BinaryHeap;
use alloc::vec::Vec;

use glam::{DMat3, DVec3, DVec4};

use super::occluder::{Occluder, Occluders, PlacedSurface};
use super::stage::Stage;
use super::welds::{Extents, Welded, Welds};
use crate::api::{VIEW_FUSE_OCCLUDERS, VIEW_OCCLUSION, ViewConfig};
use crate::base::clock::Deadline;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::Vectors;
use crate::cull::depth::{DepthBuffer, Lens, ScreenBox, Sight};
use crate::cull::scenery::BoxNode;
use crate::cull::surfaces::{Canvas, Pace, Scratch};
use crate::geometry::Aabb;

/// What a world keeps for drawing its occluders.
#[derive(Default)]
pub(crate) struct Fusing {
    pub welds: Welds,
    /// How many of the occluders are meshes or heightfields, and the ids of the latter.
    pub surfaces: usize,
    pub terrains: Vec<u32>,
    /// What those hold.
    pub surface_bytes: usize,
    /// The nodes to visit, as in `rank`.
    queue: BinaryHeap<u64>,
    scratch: Scratch,
}

/// What a view's occluders are drawn under.
pub(crate) struct Sitting<'a> {
    pub occluders: &'a Occluders,
    pub stage: &'a Stage<'a>,
    pub config: &'a ViewConfig,
    pub deadline: &'a Deadline<'a>,
    pub vectors: Vectors,
}

impl Fusing {
    /// As if these occluders had just been added, and nothing had been drawn.
    pub fn restart(&mut self, occluders: &Occluders) -> Allocation {
        let mut fresh = Self::default();
        for (id, placed) in
            occluders.iter().filter_map(|occluder| Some((occluder.id, occluder.surface.as_ref()?)))
        {
            if placed.surface.is_terrain() {
                fresh.terrains.try_push(id.0)?;
            }
            fresh.surfaces += 1;
            fresh.surface_bytes += placed.surface.heap_size();
        }
        *self = fresh;
        Ok(())
    }

    /// The buffer must be clear. Returns whether the budget let it finish.
    pub fn draw(&mut self, buffer: &mut Option<Box<DepthBuffer>>, sitting: &Sitting) -> Allocation<bool> {
        let &Sitting { occluders, stage, config, deadline, vectors } = sitting;
        let fuses_boxes = config.flags & VIEW_FUSE_OCCLUDERS != 0;
        let has_work = config.flags & VIEW_OCCLUSION != 0 && (fuses_boxes || self.surfaces > 0);
        let Some(root) = occluders.tree().root_number().filter(|_| has_work) else { return Ok(true) };
        let Some(lens) = Lens::new(stage.camera, stage.clip_planes, stage.reach()) else { return Ok(true) };
        let buffer = match buffer {
            Some(buffer) => buffer,
            none => none.insert(DepthBuffer::new(vectors)?),
        };
        buffer.begin(&lens, config.margin);
        self.queue.clear();
        self.scratch.is_stale = true;

        let (mut is_underground, mut may_weld) = (false, true);
        for eye in stage.eyes() {
            let mut terrains = self.terrains.iter().filter_map(|&id| occluders.get(id)?.surface.as_ref());
            is_underground |= terrains.any(|placed| placed.surface.buries(placed.placement.local(eye)));
            // A box around the eye hides nothing, so none may be stretched into it.
            occluders.tree().for_each_near(Aabb::point(eye.as_vec3a()), |position| {
                may_weld &=
                    occluders[position].surface.is_some() || occluders[position].solid.distance(eye) > 0.0;
            });
        }
        let mut canvas = Canvas {
            buffer,
            scratch: &mut self.scratch,
            pace: Pace::new(deadline),
            is_alone: occluders.len() == 1,
            is_underground,
        };
        self.queue.try_reserve(1)?;
        self.queue.push(root.into());
        while let Some(number) = self.queue.pop().map(|rank| rank as u32 & NUMBER) {
            let node = occluders.tree().node(number);
            let leaf = node.is_leaf().then(|| &occluders[node.position as usize]);
            if !canvas.pace.allows(1) {
                break;
            }
            let Some(is_large) = sight_of(canvas.buffer, node) else { continue };
            match leaf {
                Some(Occluder { surface: Some(placed), .. }) => {
                    placed.surface.draw(&placed.placement, &mut canvas)?
                }
                Some(occluder) if fuses_boxes => {
                    let alone = Welded { stretched: [Some(Extents::of(occluder)), None], skin: DVec3::ZERO };
                    let welded = if may_weld { self.welds.of(occluders, occluder)? } else { &alone };
                    draw_box(canvas.buffer, stage, occluder, welded);
                }
                None if is_large => {
                    self.queue.try_reserve(2)?;
                    for child in node.children {
                        self.queue.push(rank(&lens, occluders.tree().node(child), child));
                    }
                }
                _ => {}
            }
        }
        Ok(!canvas.pace.has_ended)
    }
}

/// The bits of a rank that hold the node's number.
const NUMBER: u32 = (1 << 18) - 1;

/// Falls with the distance from the eye. Of equals, the earliest occluder comes first.
#[inline(never)]
fn rank(lens: &Lens, node: &BoxNode, number: u32) -> u64 {
    let (low, high) = (node.bounds.low.as_dvec3() - lens.eye, node.bounds.high.as_dvec3() - lens.eye);
    let nearness = match lens.is_perspective {
        true => -low.max(-high).max(DVec3::ZERO).length_squared(),
        false => {
            let back = lens.to_screen.row(3).truncate();
            (low * back).max(high * back).element_sum()
        }
    };
    let bits = (nearness as f32).to_bits();
    let rising = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
    u64::from(rising >> 2) << 34 | u64::from(!node.position as u16) << 18 | u64::from(number)
}

/// Whether a node may cover a pixel, or `None` if it cannot be seen.
fn sight_of(buffer: &DepthBuffer, node: &BoxNode) -> Option<bool> {
    let (low, high) = (node.bounds.low.as_dvec3(), node.bounds.high.as_dvec3());
    match buffer.sight(&buffer.lens.skew_box(low.midpoint(high), &DMat3::IDENTITY, (high - low) / 2.0, 0.0)) {
        Sight::Open(patch) => Some(patch.can_cover()),
        _ => None,
    }
}

#[inline(never)]
fn draw_box(buffer: &mut DepthBuffer, stage: &Stage, occluder: &Occluder, welded: &Welded) {
    let (solid, lens) = (&occluder.solid, &buffer.lens);
    let (skin, eye) = (welded.skin.max(occluder.skin.across(solid)), solid.local(lens.eye - solid.center));
    let (unit, to_world) =
        (if lens.is_perspective { DVec4::W } else { DVec4::Z }, lens.from_screen.transpose());
    let coordinates = [0, 1, 2].map(|axis| to_world * solid.axes.col(axis).extend(0.0) + unit * eye[axis]);
    for &Extents { low, high } in welded.stretched.iter().flatten() {
        let is_inside = |eye: DVec3| {
            let eye = solid.local(eye - solid.center);
            (eye.cmpge(low - skin) & eye.cmple(high + skin)).all()
        };
        let bounds = buffer.lens.skew_box(
            solid.center + solid.axes * low.midpoint(high),
            &solid.axes,
            (high - low) / 2.0,
            0.0,
        );
        if let Sight::Open(patch) = buffer.sight(&bounds)
            && patch.can_cover()
            && !stage.eyes().any(is_inside)
        {
            buffer.draw_box(&ScreenBox { coordinates: &coordinates, low, high, skin }, &patch, false);
        }
    }
}

impl HeapSize for Fusing {
    fn heap_size(&self) -> usize {
        self.welds.heap_size()
            + self.surface_bytes
            + self.surfaces * size_of::<PlacedSurface>()
            + self.terrains.heap_size()
            + self.queue.capacity() * size_of::<u64>()
            + self.scratch.heap_size()
    }
}
