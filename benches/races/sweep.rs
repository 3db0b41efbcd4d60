//! The rival without an index: packed columns, tested eight at a time against five planes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};

use crate::Culler;
use crate::common::scenes::{Camera, FRAME, Scene, Traffic};
use crate::common::worlds::UPDATES_A_FRAME;
use crate::harness::Contender;

/// Scores are sorted by their top bits: 32 bins an octave.
const BIN_SHIFT: u32 = 18;
const BINS: usize = 1024;

pub struct Sweep {
    level: Level,
    /// The centres' x, y and z, and the radii.
    columns: [Vec<f32>; 4],
    visible: Vec<u32>,
    /// For each of `visible`.
    scores: Vec<u32>,
    now: f32,
    /// A bit for each object, in this frame and in the one before.
    seen: [Vec<u8>; 2],
    events: Vec<u32>,
    updated_at: Vec<f32>,
    /// The latest frame's updates, the most urgent first.
    picked: Vec<u32>,
}

impl Sweep {
    pub fn new(scene: &Scene) -> Self {
        let len = scene.shapes.len().next_multiple_of(64);
        let mut columns = [0.0, 0.0, 0.0, f32::NEG_INFINITY].map(|padding| vec![padding; len]);
        for (i, sphere) in scene.spheres().enumerate() {
            [columns[0][i], columns[1][i], columns[2][i]] = sphere.center;
            columns[3][i] = sphere.radius;
        }
        Self {
            level: Level::new(),
            columns,
            visible: vec![0; len + 8],
            scores: vec![0; len + 8],
            now: 0.0,
            seen: [vec![0; len / 8], vec![0; len / 8]],
            events: Vec::new(),
            updated_at: vec![0.0; len],
            picked: Vec::new(),
        }
    }

    /// The numbers of the objects in the frustum, rising.
    pub fn visible(&mut self, camera: &Camera) -> &[u32] {
        let count = self.cull(camera);
        &self.visible[..count]
    }

    /// Lists the visible objects. With `SCORES` it also scores them, and sets their bits.
    #[inline(always)]
    fn sweep<S: Simd, const SCORES: bool>(&mut self, simd: S, camera: &Camera) -> usize {
        let [xs, ys, zs, radii] = self.columns.each_ref().map(|column| column.as_chunks::<8>().0);
        let (planes, eye, now) =
            (camera.planes.map(|plane| plane.to_array()), camera.pose.position, self.now);
        let (visible, scores) = (&mut self.visible[..], &mut self.scores[..]);
        let states = self.updated_at.as_chunks::<8>().0.iter().zip(&mut self.seen[0]);
        let (mut ids, mut count) = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
        for ((((&x, &y), &z), &radius), (&updated_at, seen)) in
            xs.iter().zip(ys).zip(zs).zip(radii).zip(states)
        {
            let (x, y, z) =
                (f32x8::load_array(simd, x), f32x8::load_array(simd, y), f32x8::load_array(simd, z));
            let (radius, mut outside) = (f32x8::load_array(simd, radius), f32x8::splat(simd, f32::MIN));
            for [a, b, c, d] in planes {
                outside = outside.max(x.mul_add(a, y.mul_add(b, z.mul_add(c, d))));
            }
            let kept = outside.simd_le(radius);
            let lanes = kept.to_bitmask() as u8;
            visible[count..][..8].copy_from_slice(&ids.compress(kept).to_array());
            if SCORES {
                // The square of screen size times wait, which orders alike and needs no root.
                let (x, y, z) = (x - eye[0], y - eye[1], z - eye[2]);
                let size = radius * (f32x8::load_array(simd, updated_at) - now);
                let score = size * size / x.mul_add(x, y.mul_add(y, z * z));
                scores[count..][..8].copy_from_slice(&score.bitcast::<u32x8<S>>().compress(kept).to_array());
                *seen = lanes;
            }
            count += lanes.count_ones() as usize;
            ids += 8;
        }
        count
    }

    fn find_events(&mut self) {
        self.events.clear();
        let [now, before] = self.seen.each_ref().map(|bytes| bytes.as_chunks::<8>().0);
        for (first, (&now, &before)) in (0..).step_by(64).zip(now.iter().zip(before)) {
            let mut changed = u64::from_le_bytes(now) ^ u64::from_le_bytes(before);
            while changed != 0 {
                self.events.push(first + changed.trailing_zeros());
                changed &= changed - 1;
            }
        }
    }

    /// A counting sort of the `count` visible objects.
    fn pick_most_urgent(&mut self, count: usize) {
        let top = 1.0f32.to_bits() >> BIN_SHIFT;
        let bin = |score: u32| (top.saturating_sub(score >> BIN_SHIFT) as usize).min(BINS - 1);
        let mut starts = [0; BINS];
        self.scores[..count].iter().for_each(|&score| starts[bin(score)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        // What has no room is written to one spare place, which saves a branch.
        self.picked.resize(UPDATES_A_FRAME + 1, 0);
        for (&score, &id) in self.scores[..count].iter().zip(&self.visible) {
            let start: &mut usize = &mut starts[bin(score)];
            self.picked[UPDATES_A_FRAME.min(*start)] = id;
            *start += 1;
        }
        self.picked.truncate(count.min(UPDATES_A_FRAME));
    }
}

impl Contender for Sweep {}

impl Culler for Sweep {
    fn follow(&mut self, traffic: &Traffic) {
        let [xs, ys, zs, _] = &mut self.columns;
        for (i, center) in (0..).step_by(traffic.nth).zip(&traffic.centers) {
            [xs[i], ys[i], zs[i]] = *center;
        }
    }

    fn cull(&mut self, camera: &Camera) -> usize {
        dispatch!(self.level, simd => self.sweep::<_, false>(simd, camera))
    }

    fn frame(&mut self, camera: &Camera) -> usize {
        self.now += FRAME;
        self.seen.swap(0, 1);
        let count = dispatch!(self.level, simd => self.sweep::<_, true>(simd, camera));
        self.find_events();
        self.pick_most_urgent(count);
        self.picked.iter().for_each(|&id| self.updated_at[id as usize] = self.now);
        self.picked.len()
    }

    fn frame_and_move(&mut self, camera: &Camera, scene: &Scene) -> usize {
        let count = self.frame(camera);
        let [xs, ys, zs, _] = &mut self.columns;
        for i in self.picked.iter().map(|&id| id as usize) {
            [xs[i], ys[i], zs[i]] = scene.bobbing(i, self.now);
        }
        count
    }
}
