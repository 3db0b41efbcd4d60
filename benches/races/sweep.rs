//! The rival without an index: packed columns, tested eight at a time against five planes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use glam::Vec3;

use crate::Culler;
use crate::common::scenes::{Camera, FRAME, Scene, Traffic};
use crate::common::worlds::UPDATES_A_FRAME;
use crate::harness::Contender;

pub struct Sweep {
    level: Level,
    /// The centres' x, y and z, and the radii.
    columns: [Vec<f32>; 4],
    visible: Vec<u32>,
    frames: u32,
    seen_in: Vec<u32>,
    seen_before: Vec<u32>,
    events: Vec<u32>,
    updated_at: Vec<f32>,
    queue: Vec<(f32, u32)>,
}

impl Sweep {
    pub fn new(scene: &Scene) -> Self {
        let len = scene.shapes.len().next_multiple_of(8);
        let mut columns = [0.0, 0.0, 0.0, f32::NEG_INFINITY].map(|padding| vec![padding; len]);
        for (i, sphere) in scene.spheres().enumerate() {
            [columns[0][i], columns[1][i], columns[2][i]] = sphere.center;
            columns[3][i] = sphere.radius;
        }
        Self {
            level: Level::new(),
            columns,
            visible: vec![0; len + 8],
            frames: 1,
            seen_in: vec![0; len],
            seen_before: Vec::new(),
            events: Vec::new(),
            updated_at: vec![0.0; len],
            queue: Vec::new(),
        }
    }
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, columns: &[Vec<f32>; 4], camera: &Camera, visible: &mut [u32]) -> usize {
    let [xs, ys, zs, radii] = columns.each_ref().map(|column| column.as_chunks::<8>().0);
    let planes = camera.planes.map(|plane| plane.to_array());
    let (mut ids, mut count) = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
    for (((&x, &y), &z), &radius) in xs.iter().zip(ys).zip(zs).zip(radii) {
        let (x, y, z) = (f32x8::load_array(simd, x), f32x8::load_array(simd, y), f32x8::load_array(simd, z));
        let mut outside = f32x8::splat(simd, f32::MIN);
        for [a, b, c, d] in planes {
            outside = outside.max(x.mul_add(a, y.mul_add(b, z.mul_add(c, d))));
        }
        let kept = outside.simd_le(f32x8::load_array(simd, radius));
        visible[count..][..8].copy_from_slice(&ids.compress(kept).to_array());
        count += kept.to_bitmask().count_ones() as usize;
        ids += 8;
    }
    count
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
        dispatch!(self.level, simd => sweep(simd, &self.columns, camera, &mut self.visible))
    }

    /// Culls, finds entries and exits, scores, and then selects and sorts the most urgent.
    fn frame(&mut self, camera: &Camera) -> usize {
        let count = self.cull(camera);
        self.frames += 1;
        let (now, eye, [xs, ys, zs, radii]) =
            (self.frames as f32 * FRAME, camera.pose.position, &self.columns);
        self.queue.clear();
        self.events.clear();
        for &id in &self.visible[..count] {
            let i = id as usize;
            if std::mem::replace(&mut self.seen_in[i], self.frames) != self.frames - 1 {
                self.events.push(id);
            }
            let distance = Vec3::new(xs[i], ys[i], zs[i]).distance(eye.into());
            self.queue.push(((now - self.updated_at[i]) * radii[i] / distance, id));
        }
        self.events.extend(self.seen_before.iter().filter(|&&id| self.seen_in[id as usize] != self.frames));
        self.seen_before.clear();
        self.seen_before.extend_from_slice(&self.visible[..count]);

        // Scores are not negative, so their bits sort as they do.
        let urgency = |entry: &(f32, u32)| !entry.0.to_bits();
        if count > UPDATES_A_FRAME {
            self.queue.select_nth_unstable_by_key(UPDATES_A_FRAME, urgency);
            self.queue.truncate(UPDATES_A_FRAME);
        }
        self.queue.sort_unstable_by_key(urgency);
        self.queue.iter().for_each(|&(_, id)| self.updated_at[id as usize] = now);
        self.queue.len()
    }
}
