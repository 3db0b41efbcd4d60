//! Sets what occluders hide from a view: its occlusion volumes, and its depth buffer.

use alloc::boxed::Box;

use arrayvec::ArrayVec;

use super::camera::{CAMERA_PLANES, Camera};
use super::cull_tests::{ALL_OWN_PLANES, ALL_VOLUMES, CullTests, OWN_PLANES};
use super::depth::DepthBuffer;
use super::occlusion::{Fusing, Occluders, Sitting, Stage};
use crate::api::ViewConfig;
use crate::base::bits;
use crate::base::clock::Deadline;
use crate::base::memory::Allocation;
use crate::base::simd::Vectors;
use crate::geometry::Plane;

pub(super) struct ViewOcclusion<'a> {
    pub occluders: &'a Occluders,
    pub fusing: &'a mut Fusing,
    pub camera: &'a Camera,
    pub config: &'a ViewConfig,
    pub render_distance: f32,
    pub deadline: &'a Deadline<'a>,
    pub vectors: Vectors,
}

impl ViewOcclusion<'_> {
    /// The planes and the distance must be set, and the buffer clear. Returns whether the budget let it finish.
    pub fn set(self, tests: &mut CullTests, buffer: &mut Option<Box<DepthBuffer>>) -> Allocation<bool> {
        let Self { occluders, fusing, camera, config, render_distance, deadline, vectors } = self;
        if occluders.is_empty() && tests.active & ALL_VOLUMES == 0 {
            return Ok(true);
        }
        let planes: ArrayVec<Plane, OWN_PLANES> =
            bits::ones(tests.active & ALL_OWN_PLANES).map(|test| tests.planes[test]).collect();
        let clip_planes = &planes[(tests.active & bits::first(CAMERA_PLANES)).count_ones() as usize..];
        let stage =
            &Stage { camera, planes: &planes, clip_planes, focus: tests.gauge.focus, render_distance };
        tests.set_volumes(occluders, stage, config)?;
        fusing.draw(buffer, &Sitting { occluders, stage, config, deadline, vectors })
    }
}
