//! Everything that can hide an object from a view, and how far each has moved since the last search.
//!
//! An object's *clearance* under a test is how far its bounding sphere reaches into the side that the test
//! keeps. It is visible if no clearance is negative. Tests are numbered, and a set of them is a bit mask.

use alloc::vec::Vec;

use glam::{DVec2, DVec4, Quat, Vec3, Vec3A, Vec4};

use super::camera::CAMERA_PLANES;
use super::focus::Focus;
use super::gauge::Gauge;
use super::occlusion;
use super::occlusion::{Occluders, OcclusionVolume, Stage};
use super::pace::Pace;
use super::plane_columns::{MOST_PLANES, PlaneColumns};
use super::receiver::RECEIVER_PLANES;
use super::scenery::Changes;
use super::size_cutoff::{LeastSizes, SizeCutoff};
use crate::api::{MAX_CLIP_PLANES, MAX_LAYERS, MAX_VIEW_OCCLUDERS, ViewConfig};
use crate::base::memory::Allocation;
use crate::base::{bits, math};
use crate::geometry::{EXACT_ERROR, KERNEL_ERROR, Plane, Region, Shape};

/// Tests below this number are the camera's planes, and then the clip planes.
pub(crate) const OWN_PLANES: usize = CAMERA_PLANES + MAX_CLIP_PLANES as usize;
/// Below this one, a receiver's planes follow them.
pub(crate) const PLANES: usize = OWN_PLANES + RECEIVER_PLANES;
const _: () = assert!(PLANES <= MOST_PLANES);
pub(crate) const DISTANCE: usize = PLANES;
pub(crate) const SIZE: usize = DISTANCE + 1;
pub(crate) const ZONES: usize = SIZE + 1;
pub(crate) const FIRST_VOLUME: usize = ZONES + 1;
pub(crate) const TESTS: usize = FIRST_VOLUME + MAX_VIEW_OCCLUDERS as usize;

pub(crate) const ALL_PLANES: u64 = (1 << PLANES) - 1;
pub(crate) const ALL_OWN_PLANES: u64 = (1 << OWN_PLANES) - 1;
pub(crate) const ALL_VOLUMES: u64 = (1 << TESTS) - (1 << FIRST_VOLUME);
/// The cheap tests, which a sweep can run.
pub(crate) const SWEPT_TESTS: u64 = ALL_PLANES | 1 << DISTANCE | 1 << SIZE;
const _: () = assert!(SWEPT_TESTS <= u32::MAX as u64);

/// Some tests in the order in which to run them. A receiver's planes come first, since they hide the most.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn in_order(tests: u64) -> impl Iterator<Item = usize> {
    const { assert!(TESTS <= 64) };
    let planes = tests & ALL_PLANES;
    // The planes from `OWN_PLANES` on, then the others, and then the rest.
    let turned = planes >> OWN_PLANES | (planes & ALL_OWN_PLANES) << RECEIVER_PLANES | tests & !ALL_PLANES;
    bits::ones(turned).map(|turn| match turn {
        0..RECEIVER_PLANES => turn + OWN_PLANES,
        RECEIVER_PLANES..PLANES => turn - RECEIVER_PLANES,
        _ => turn,
    })
}

#[derive(Default)]
pub(crate) struct CullTests {
    /// The cull tests in force, apart from the distance and the size, which depend on the layer.
    pub active: u64,
    /// The tests that appeared, vanished or jumped, so that no proof under them can stand.
    pub broken: u64,

    pub planes: [Plane; PLANES],
    pub rounded_planes: [[f32; 4]; PLANES],
    pub(super) plane_columns: PlaneColumns,
    plane_changes: [DVec4; PLANES],
    pub(super) pace: Pace,

    pub gauge: Gauge,
    old_focus: Focus,
    /// By layer, the nearer of the render distance and the layer's own.
    pub reach: [f32; MAX_LAYERS as usize],
    old_reach: [f32; MAX_LAYERS as usize],

    pub size: SizeCutoff,
    old_size: SizeCutoff,
    /// Whether any layer has a least size.
    has_sizes: bool,

    pub zone_changes: Changes,

    /// By cull test, from `FIRST_VOLUME`.
    pub volumes: Vec<OcclusionVolume>,
}

impl CullTests {
    /// Starts a new search: every cull test must then be set once.
    pub fn begin(&mut self) {
        self.broken = 0;
    }

    pub fn set_active(&mut self, test: usize, active: bool) {
        self.broken |= u64::from(bits::has(self.active, test) != active) << test;
        bits::assign(&mut self.active, test, active);
    }

    #[inline]
    pub fn set_plane(&mut self, test: usize, plane: Option<Plane>) {
        self.set_active(test, plane.is_some());
        if let Some(plane) = plane {
            self.move_plane(test, &plane);
        }
    }

    /// Out of line, since its callers' loops are unrolled.
    #[inline(never)]
    fn move_plane(&mut self, test: usize, plane: &Plane) {
        self.plane_changes[test] = plane.coefficients() - self.planes[test].coefficients();
        (self.planes[test], self.rounded_planes[test]) = (*plane, plane.rounded());
        self.plane_columns.set(test, self.rounded_planes[test]);
    }

    /// The planes must be set first.
    pub fn set_distance(
        &mut self,
        gauge: Gauge,
        render_distance: f32,
        layer_reach: &[f32; MAX_LAYERS as usize],
    ) {
        self.old_focus = core::mem::replace(&mut self.gauge, gauge).focus;
        let moved = bits::ones(self.active & !self.broken & ALL_PLANES);
        self.pace.follow(moved.map(|test| self.plane_changes[test]), gauge.focus.point);
        let reach = layer_reach.map(|reach| math::min(reach, render_distance));
        self.old_reach = core::mem::replace(&mut self.reach, reach);
    }

    /// The gauge must be set first.
    #[inline]
    pub fn set_sizes(&mut self, sizes: &LeastSizes, is_shadow: bool) {
        if core::mem::replace(&mut self.has_sizes, sizes.layers != 0) || self.has_sizes {
            self.old_size =
                core::mem::replace(&mut self.size, SizeCutoff::new(&self.gauge, sizes, is_shadow));
        }
    }

    pub fn set_volumes(&mut self, occluders: &Occluders, stage: &Stage, config: &ViewConfig) -> Allocation {
        let before = self.active >> FIRST_VOLUME;
        self.active &= !ALL_VOLUMES;
        let cast = occlusion::cast(&mut self.volumes, before, occluders, stage, config)?;
        self.active |= cast.active << FIRST_VOLUME;
        self.broken |= ALL_VOLUMES & !(cast.continued << FIRST_VOLUME);
        Ok(())
    }

    /// The cull tests in force for a layer.
    #[inline]
    pub fn for_layer(&self, layer: usize) -> u64 {
        self.active
            | u64::from(self.reach[layer].is_finite()) << DISTANCE
            | u64::from(self.size.applies_to(layer)) << SIZE
    }

    #[inline(always)]
    pub fn volume(&self, test: usize) -> &OcclusionVolume {
        &self.volumes[test - FIRST_VOLUME]
    }

    /// A plane or an occlusion volume as a list of planes, of which any one is enough to keep an object.
    #[inline(always)]
    pub fn planes_of(&self, test: usize) -> &[[f32; 4]] {
        match self.rounded_planes.get(test) {
            Some(plane) => core::slice::from_ref(plane),
            None => self.volume(test).rounded(),
        }
    }

    /// The part of the kernels' rounding error that does not come from the object's own size and place.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn rounding(&self, test: usize) -> f32 {
        // Where squares underflow, the exact test decides.
        const SMALLEST: f32 = 1e-18;
        SMALLEST
            + match test {
                DISTANCE => KERNEL_ERROR * self.gauge.focus.point.abs().element_sum() as f32,
                SIZE => self.size.rounding(),
                _ => 0.0,
            }
    }

    /// The most by which the clearance of anything inside `region` has fallen (x) and risen (y) since the
    /// last search. Where all have risen, the fall is negative.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn drift(&self, test: usize, layer: usize, region: &Region) -> DVec2 {
        if bits::has(self.broken, test) {
            return DVec2::INFINITY;
        }
        match self.plane_changes.get(test) {
            Some(&change) => region.fall_and_rise(change),
            None => self.drift_of_others(test, layer, region),
        }
    }

    #[inline(never)]
    fn drift_of_others(&self, test: usize, layer: usize, region: &Region) -> DVec2 {
        match test {
            DISTANCE => {
                let (reach, old_reach) = (self.reach[layer], self.old_reach[layer]);
                let stretch = if reach == old_reach { 0.0 } else { f64::from(reach) - f64::from(old_reach) };
                let (new, old) = (self.gauge.focus, self.old_focus);
                let swing = if new.axis == old.axis {
                    0.0
                } else {
                    2.0 * new.axis.distance(old.axis) * region.arm(new.point)
                };
                DVec2::new(-stretch, stretch) + (new.point.distance(old.point) + swing)
            }
            SIZE if self.size.applies_to(layer) => self.size.drift(&self.old_size, layer, region),
            SIZE => DVec2::INFINITY,
            ZONES if self.zone_changes.touch(region) => DVec2::INFINITY,
            ZONES => DVec2::ZERO,
            _ => self.volume(test).drift(region),
        }
    }

    /// Whether `first_to_hide` would find none.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn keep(&self, tests: u64, layer: usize, shape: &Shape, was_seen: bool) -> bool {
        if let (Shape::Box(shape), 0) = (shape, tests & !ALL_PLANES) {
            // Every box that a plane cuts near comes here, so single precision settles most, without a branch.
            let (center, half) = (Vec3A::from(shape.center), Vec3A::from(shape.half_extents));
            let (to_local, mut least) = (Quat::from_array(shape.rotation).conjugate(), f32::INFINITY);
            for plane in bits::ones(tests).map(|test| Vec4::from_array(self.rounded_planes[test])) {
                let normal = Vec3A::from_vec4(plane);
                least = math::min(
                    least,
                    (normal * center + (to_local * normal).abs() * half).element_sum() + plane.w,
                );
            }
            // The rotation is a unit only to within a millionth, which adds to the rounding.
            if least.abs() > (center.abs() + 4.0 * half).element_sum() * KERNEL_ERROR + self.rounding(0) {
                return least > 0.0;
            }
        }
        self.first_to_hide(tests, layer, shape, was_seen).is_none()
    }

    /// The exact test, which defines visibility: the first of `tests` that hides the shape. Zones are
    /// not looked at. `was_seen` tells whether the view saw the object in the last step.
    pub fn first_to_hide(&self, tests: u64, layer: usize, shape: &Shape, was_seen: bool) -> Option<usize> {
        bits::ones(tests).find(|&test| match test {
            0..PLANES => !self.planes[test].keeps_any_of(shape),
            DISTANCE => {
                let sphere = shape.bounding_sphere();
                let center = Vec3::from(sphere.center).as_dvec3();
                let slack = EXACT_ERROR * center.abs().element_sum();
                self.gauge.focus.distance(center)
                    > f64::from(self.reach[layer]) + f64::from(sphere.radius) + slack
            }
            SIZE => self.size.hides(layer, shape.bounding_sphere(), was_seen),
            ZONES => false,
            _ => self.volume(test).hides(shape),
        })
    }
}
