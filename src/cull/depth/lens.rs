//! Projects the world onto a depth buffer.
//!
//! A point has screen coordinates X, Y, W and D. It lies in pixel (X / W, Y / W), and its *nearness* is D / W: one over
//! its depth in perspective, and minus its depth otherwise. Either way, nearness is linear across a plane.

use glam::{DMat3, DMat4, DVec3, DVec4, Mat3, Vec3, Vec4, Vec4Swizzles};

use crate::api::{DEPTH_BUFFER_HEIGHT, DEPTH_BUFFER_WIDTH, MAX_CLIP_PLANES};
use crate::base::simd::*;
use crate::cull::camera::{Camera, NEAR};
use crate::geometry::{KERNEL_ERROR, Plane};

pub(super) const WIDTH: usize = DEPTH_BUFFER_WIDTH as usize;
pub(super) const HEIGHT: usize = DEPTH_BUFFER_HEIGHT as usize;
pub(super) const SIZE: [f32; 2] = [WIDTH as f32, HEIGHT as f32];

/// A pixel only counts as covered if it is so this far beyond its sides. That is more than any rounding on screen.
pub(super) const PIXEL_PAD: f64 = 0.01;

/// The near plane and the clip planes.
pub(crate) const MOST_CUTS: usize = MAX_CLIP_PLANES as usize + 1;

/// A box, perhaps sheared, relative to the eye.
#[derive(Clone, Copy)]
pub(crate) struct SkewBox {
    pub center: Vec3,
    /// From the centre to three faces.
    pub arms: Mat3,
}

/// The pixels that something touches, the last ones included, and its greatest nearness.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub left: usize,
    pub right: usize,
    pub top: usize,
    pub bottom: usize,
    pub nearest: f32,
    /// Whether it goes on beyond the screen.
    pub is_cropped: bool,
}

impl Patch {
    /// For what reaches behind the eye.
    pub const EVERYWHERE: Self = Self {
        left: 0,
        right: WIDTH - 1,
        top: 0,
        bottom: HEIGHT - 1,
        nearest: f32::INFINITY,
        is_cropped: true,
    };

    pub fn longest_side(&self) -> usize {
        (self.right - self.left).max(self.bottom - self.top) + 1
    }

    /// Whether it may hold a whole pixel.
    pub fn can_cover(&self) -> bool {
        self.is_cropped || (self.right - self.left).min(self.bottom - self.top) >= 2
    }
}

/// The patches of eight spheres.
pub(super) struct Patches {
    /// Left, right, top and bottom.
    sides: [[i32; 8]; 4],
    nearest: [f32; 8],
    /// The lanes that are wholly before the eye, and whose patches are therefore valid.
    pub valid: u8,
    pub cropped: u8,
}

impl Patches {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn get(&self, lane: usize) -> Patch {
        let side = |side: usize| self.sides[side][lane % 8] as usize;
        let (left, right, top, bottom) = (side(0), side(1), side(2), side(3));
        Patch {
            left,
            right,
            top,
            bottom,
            nearest: self.nearest[lane % 8],
            is_cropped: self.cropped >> lane & 1 != 0,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Lens {
    pub eye: DVec3,
    pub is_perspective: bool,
    /// From a point relative to the eye, and back.
    pub to_screen: DMat4,
    pub from_screen: DMat4,
    /// The most pixels that a unit of length can take, at a W of 1.
    pub scale: f32,
    /// What is less near than this lies beyond the view.
    least_nearness: f32,
    /// The planes that cut away the start of each sightline, in screen coordinates.
    cuts: [DVec4; MOST_CUTS],
    cut_count: usize,
    standpoint_depth: f32,
    rows: [Vec4; 4],
    /// The eye, as the sum of two single-precision points.
    eye_parts: [Vec3; 2],
    /// For X and Y: the pixel that the view looks straight at, and the square of the focal length.
    axes: [[f32; 2]; 2],
}

impl Lens {
    /// Nothing is seen beyond `reach` from the eye. Gives `None` for a view too narrow for single precision.
    pub fn new(camera: &Camera, clip_planes: &[Plane], reach: f32) -> Option<Self> {
        let (eye, ahead, is_perspective) = (camera.eye, camera.ahead, camera.direction.is_none());
        let from_eye = |plane: &Plane| plane.normal.extend(plane.distance(eye));
        // From 0 at one plane to `size` at the other.
        let across = |first: usize, second: usize, size: f32| {
            let (first, second) = (from_eye(&camera.planes[first]?), from_eye(&camera.planes[second]?));
            let hinge = first.xyz().cross(second.xyz());
            let row = match is_perspective {
                true => {
                    (first.xyz() * ahead.cross(second.xyz()).dot(hinge) / hinge.length_squared()).extend(0.0)
                }
                false => first / (first.w + second.w),
            };
            Some(row * f64::from(size)).filter(|row| (1e-15..1e15).contains(&row.xyz().length()))
        };
        let (x, y) = (across(0, 1, SIZE[0])?, across(3, 2, SIZE[1])?);
        let (w, d) =
            if is_perspective { (ahead.extend(0.0), DVec4::W) } else { (DVec4::W, -ahead.extend(0.0)) };
        let to_screen = DMat4::from_cols(x, y, w, d).transpose();
        let far = camera.planes[NEAR + 1].filter(|far| far.normal.dot(ahead) < 1e-9 - 1.0);
        let far = far.map_or(f64::INFINITY, |far| far.distance(eye));
        let axis = |row: DVec4| {
            let middle = row.xyz().dot(w.xyz());
            [middle as f32, (row.xyz() - w.xyz() * middle).length_squared() as f32]
        };
        let mut lens = Self {
            eye,
            is_perspective,
            to_screen,
            from_screen: to_screen.inverse(),
            scale: x.xyz().length().max(y.xyz().length()) as f32,
            least_nearness: if is_perspective { far.min(reach.into()).recip() } else { -far } as f32,
            standpoint_depth: ahead.dot(camera.standpoint - eye) as f32,
            rows: [x.as_vec4(), y.as_vec4(), w.as_vec4(), d.as_vec4()],
            eye_parts: [eye.as_vec3(), (eye - eye.as_vec3().as_dvec3()).as_vec3()],
            axes: [axis(x), axis(y)],
            ..Self::default()
        };
        for plane in clip_planes.iter().chain(&camera.planes[NEAR]) {
            let cut = lens.from_screen.transpose() * from_eye(plane);
            // A plane that keeps the eye keeps all of each sightline to what it keeps.
            if cut.w < 0.0 {
                (lens.cuts[lens.cut_count], lens.cut_count) = (cut, lens.cut_count + 1);
            }
        }
        lens.from_screen.is_finite().then_some(lens)
    }

    /// The cuts that may take something away from what has this patch.
    #[inline]
    pub fn cuts_across<'a>(&'a self, patch: &'a Patch) -> impl Iterator<Item = &'a DVec4> {
        self.cuts[..self.cut_count].iter().filter(move |cut| {
            let x = if cut.x < 0.0 { patch.right as f64 + 2.0 } else { patch.left as f64 - 1.0 };
            let y = if cut.y < 0.0 { patch.bottom as f64 + 2.0 } else { patch.top as f64 - 1.0 };
            cut.dot(DVec4::new(x, y, 1.0, patch.nearest.into())) <= 0.0
        })
    }

    /// The depth from the camera's standpoint that has this nearness.
    pub fn depth(&self, nearness: f32) -> f32 {
        (if self.is_perspective { nearness.max(0.0).abs().recip() } else { -nearness })
            - self.standpoint_depth
    }

    /// A box of the world, grown by `pad` and by more than the rounding of all that is done with it.
    #[inline]
    pub fn skew_box(&self, center: DVec3, axes: &DMat3, half: DVec3, pad: f32) -> SkewBox {
        let (center, half) = ((center - self.eye).as_vec3(), half.as_vec3());
        let half = half + pad + 2.0 * KERNEL_ERROR * (center.abs().element_sum() + 2.0 * half.element_sum());
        SkewBox { center, arms: axes.as_mat3() * Mat3::from_diagonal(half) }
    }

    /// `None` if the box is outside the view.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn project_box<S: Simd>(&self, simd: S, solid: &SkewBox) -> Option<Patch> {
        const SIGNS: [[f32; 8]; 3] = [
            [-1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0],
            [-1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0, 1.0],
            [-1.0, -1.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0],
        ];
        let mut corners = [f32x8::splat(simd, 0.0); 3];
        for (axis, corners) in corners.iter_mut().enumerate() {
            let arms = solid.arms.row(axis);
            *corners = floats(simd, &SIGNS[0], 0) * arms.x
                + floats(simd, &SIGNS[1], 0) * arms.y
                + (floats(simd, &SIGNS[2], 0) * arms.z + solid.center[axis]);
        }
        let [x, y, w, d] = self.screen_coordinates(corners);
        let is_outside = x.simd_lt(0.0).all_true()
            | x.simd_gt(w * SIZE[0]).all_true()
            | y.simd_lt(0.0).all_true()
            | y.simd_gt(w * SIZE[1]).all_true()
            | w.simd_lt(0.0).all_true()
            | d.simd_lt(w * self.least_nearness).all_true();
        if is_outside {
            return None;
        }
        let scale = f32x8::splat(simd, 1.0) / w;
        let (x, y, nearness) = (x * scale, y * scale, d * scale);
        if !(w.simd_gt(0.0) & (x.abs() + y.abs() + nearness.abs()).simd_lt(f32::INFINITY)).all_true() {
            return Some(Patch::EVERYWHERE);
        }
        // A little more, so that it holds the patch of every sphere inside.
        let sides = Vec4::new(x.reduce_min(), x.reduce_max(), y.reduce_min(), y.reduce_max())
            + Vec4::new(-1e-3, 1e-3, -1e-3, 1e-3);
        let kept =
            sides.max(Vec4::ZERO).min(Vec4::new(SIZE[0], SIZE[0], SIZE[1], SIZE[1]).map(f32::next_down));
        let [left, right, top, bottom] = kept.to_array().map(|side| side as i32 as usize);
        Some(Patch { left, right, top, bottom, nearest: nearness.reduce_max(), is_cropped: kept != sides })
    }

    /// Eight spheres relative to the eye, grown as by `skew_box`, but by half as much for rounding.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn relative<S: Simd>(&self, at: &Spheres<S>, pad: f32) -> Spheres<S> {
        let [high, low] = self.eye_parts;
        let (x, y, z) = (at.x - high.x - low.x, at.y - high.y - low.y, at.z - high.z - low.z);
        Spheres {
            x,
            y,
            z,
            radius: (x.abs() + y.abs() + z.abs() + at.radius) * KERNEL_ERROR + (at.radius + pad),
        }
    }

    /// Each side of a patch is where a plane through the eye touches the sphere, which is `relative`.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub(super) fn project_spheres<S: Simd>(&self, simd: S, at: &Spheres<S>) -> Patches {
        let [x, y, w, d] = self.screen_coordinates([at.x, at.y, at.z]);
        let (one, zero) = (f32x8::splat(simd, 1.0), f32x8::splat(simd, 0.0));
        let perspective = f32::from(u8::from(self.is_perspective));
        let (scale, least_w) = (one / w, w - at.radius * perspective);
        let nearest = (d + at.radius * (1.0 - perspective)) / least_w;
        let sine = at.radius * scale;
        let squared_cosine = least_w * scale * (sine * perspective + 1.0);
        let (spread, mut sides) = (sine / squared_cosine, [[0; 8]; 4]);
        let (mut is_valid, mut is_cropped) = (least_w.simd_gt(0.0), zero.simd_gt(0.0));
        for (axis, center) in [x * scale, y * scale].into_iter().enumerate() {
            let [middle, squared_focal_length] = self.axes[axis];
            let aside = (center - middle) * perspective;
            let reach = (aside * aside + squared_cosine * squared_focal_length).sqrt();
            let (low, high) =
                (center + (aside * sine - reach) * spread, center + (aside * sine + reach) * spread);
            is_valid &= (high - low).simd_lt(f32::INFINITY);
            is_cropped |= low.simd_lt(0.0) | high.simd_ge(SIZE[axis]);
            for (side, value) in [low, high].into_iter().enumerate() {
                let pixel = is_valid.select(value, zero).max(0.0).min(SIZE[axis] - 1.0);
                sides[2 * axis + side] = pixel.to_int::<i32x8<S>>().to_array();
            }
        }
        let (valid, cropped) = (is_valid.to_bitmask() as u8, is_cropped.to_bitmask() as u8);
        Patches { sides, nearest: nearest.to_array(), valid, cropped }
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn screen_coordinates<S: Simd>(&self, point: [f32x8<S>; 3]) -> [f32x8<S>; 4] {
        let [x, y, w, d] = &self.rows;
        [
            dot(x.xyz(), point) + x.w,
            dot(y.xyz(), point) + y.w,
            dot(w.xyz(), point) + w.w,
            dot(d.xyz(), point) + d.w,
        ]
    }
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn dot<S: Simd>(row: Vec3, [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x * row.x + y * row.y + z * row.z
}
