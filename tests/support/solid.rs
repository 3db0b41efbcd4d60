//! Spheres, boxes and planes in double precision, written for plainness.

use cullis::{OrientedBox, Shape};
use glam::{DQuat, DVec3, DVec4};

pub fn wide(point: [f32; 3]) -> DVec3 {
    DVec3::from_array(point.map(f64::from))
}

pub fn narrow(point: DVec3) -> [f32; 3] {
    point.to_array().map(|value| value as f32)
}

/// Keeps the points whose height is 0 or more.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    /// `None` for a plane at infinity.
    pub fn new(coefficients: DVec4) -> Option<Self> {
        let length = coefficients.truncate().length();
        (length > 0.0)
            .then(|| Self { normal: coefficients.truncate() / length, offset: coefficients.w / length })
    }

    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }
}

/// A sphere has no `half` extents, and a box is not `round`.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub center: DVec3,
    pub bounding_radius: f64,
    round: bool,
    half: [f64; 3],
    axes: [DVec3; 3],
}

impl From<Shape> for Solid {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Sphere(sphere) => Self::ball(wide(sphere.center), sphere.radius.into()),
            Shape::Box(shape) => shape.into(),
            _ => unreachable!("a new kind of shape needs a model"),
        }
    }
}

impl From<OrientedBox> for Solid {
    fn from(shape: OrientedBox) -> Self {
        let rotation = DQuat::from_array(shape.rotation.map(f64::from)).normalize();
        let half = wide(shape.half_extents).abs();
        Self {
            center: wide(shape.center),
            bounding_radius: half.length(),
            round: false,
            half: half.to_array(),
            axes: DVec3::AXES.map(|axis| rotation * axis),
        }
    }
}

impl Solid {
    pub fn ball(center: DVec3, radius: f64) -> Self {
        Self { center, bounding_radius: radius, round: true, half: [0.0; 3], axes: DVec3::AXES }
    }

    /// The axis-aligned box with these corners.
    pub fn between(low: DVec3, high: DVec3) -> Self {
        let half = (high - low) / 2.0;
        Self { round: false, half: half.to_array(), ..Self::ball(low + half, half.length()) }
    }

    /// How far it reaches from its centre along a unit direction.
    pub fn reach(&self, direction: DVec3) -> f64 {
        if self.round {
            return self.bounding_radius;
        }
        let along = |i: usize| self.axes[i].dot(direction).abs() * self.half[i];
        along(0) + along(1) + along(2)
    }

    /// How far it gets along +y, or with a `way` of -1 along -y, rounded as a draw list's key is.
    pub fn furthest_y(&self, way: f32) -> f32 {
        self.center.y as f32 * way + self.reach(DVec3::Y) as f32
    }

    /// Above 0 if this and `other` are apart, and below 0 if they overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        let between = other.center - self.center;
        if self.round && other.round {
            return between.length() - self.bounding_radius - other.bounding_radius;
        }
        if self.round {
            return other.gap(self);
        }
        if other.round {
            let past = DVec3::from_array([0, 1, 2].map(|i| self.axes[i].dot(between).abs() - self.half[i]));
            return past.max(DVec3::ZERO).length() + past.max_element().min(0.0) - other.bounding_radius;
        }
        let crossed = self.axes.iter().flat_map(|a| other.axes.map(|b| a.cross(b)));
        let crossed = crossed.filter(|axis| axis.length() > 1e-6).map(DVec3::normalize);
        let axes = self.axes.into_iter().chain(other.axes).chain(crossed);
        axes.map(|axis| axis.dot(between).abs() - self.reach(axis) - other.reach(axis))
            .fold(f64::MIN, f64::max)
    }

    /// The segment between two points of the xy plane.
    pub fn segment(from: DVec3, to: DVec3) -> Self {
        let (way, half) = ((to - from).normalize_or(DVec3::X), from.distance(to) / 2.0);
        let axes = [way, DVec3::Z.cross(way), DVec3::Z];
        Self { round: false, half: [half, 0.0, 0.0], axes, ..Self::ball(from.midpoint(to), half) }
    }

    /// As `gap`, between the outlines in the xy plane. The widest gap is across an edge, or between two corners.
    pub fn flat_gap(&self, other: &Self) -> f64 {
        let between = (other.center - self.center).with_z(0.0);
        let apart = between.length() - self.bounding_radius - other.bounding_radius;
        if apart > 1e-6 * between.length() {
            return apart;
        }
        let tips =
            |solid: Self| solid.corners(0.0).map(move |at| if solid.round { solid.center } else { at });
        let joins = tips(*self).flat_map(|from| tips(*other).map(move |to| to - from));
        let normals = self.axes.into_iter().chain(other.axes).map(|axis| axis.cross(DVec3::Z));
        let ways = joins.chain(normals).filter_map(|way| way.with_z(0.0).try_normalize());
        ways.map(|way| way.dot(between).abs() - self.reach(way) - other.reach(way)).fold(f64::MIN, f64::max)
    }

    /// Above 0 if some plane has it wholly outside.
    pub fn gap_to_planes(&self, planes: &[Plane]) -> f64 {
        planes
            .iter()
            .map(|plane| -plane.height(self.center) - self.reach(plane.normal))
            .fold(f64::MIN, f64::max)
    }

    /// How far one step of single precision, in each of its numbers, can move a face of this box.
    fn play(&self, axis: usize) -> f64 {
        f64::from(f32::EPSILON) * (self.axes[axis].abs().dot(self.center.abs()) + self.half[axis])
    }

    /// This box, grown by as much as rounding could have shrunk it.
    pub fn loosened(&self) -> Self {
        Self { half: [0, 1, 2].map(|axis| self.half[axis] + self.play(axis)), ..*self }
    }

    /// Whether a point is, up to rounding, not behind some face that is turned to the eye. An eye at
    /// infinity has w = 0.
    pub fn has_before_it(&self, point: DVec3, eye: DVec4) -> bool {
        (0..3).any(|axis| {
            [self.axes[axis], -self.axes[axis]].into_iter().any(|outward| {
                let face = outward.extend(-outward.dot(self.center) - self.half[axis]);
                face.dot(eye) > 0.0 && face.dot(point.extend(1.0)) > -self.play(axis)
            })
        })
    }

    /// From a point to the surface, and below 0 inside.
    pub fn height(&self, point: DVec3) -> f64 {
        self.gap(&Self::ball(point, 0.0))
    }

    /// The least height over a stretch of a ray. Height is convex along it, so thirds can be dropped.
    pub fn lowest(&self, origin: DVec3, way: DVec3, length: f64) -> f64 {
        let nearest = (self.center - origin).dot(way);
        let at = |along: f64| self.height(origin + way * along);
        let aside = (origin + way * nearest.clamp(0.0, length)).distance(self.center) - self.bounding_radius;
        if aside > 0.0 {
            return aside;
        }
        let [mut low, mut high] =
            [-1.0, 1.0].map(|side| (nearest + side * self.bounding_radius).clamp(0.0, length));
        for _ in 0..80 {
            let third = (high - low) / 3.0;
            if at(low + third) < at(high - third) { high -= third } else { low += third }
        }
        at(low)
    }

    /// The centre and 26 points of the surface, which for a box include its corners.
    pub fn samples(&self) -> impl Iterator<Item = DVec3> + Clone {
        (0..27).map(|n| [n % 3, n / 3 % 3, n / 9].map(|digit| f64::from(digit) - 1.0)).map(|signs| {
            let offset = match self.round {
                true => DVec3::from_array(signs).normalize_or_zero() * self.bounding_radius,
                false => (0..3).map(|i| self.axes[i] * signs[i] * self.half[i]).sum(),
            };
            self.center + offset
        })
    }

    /// The corners of a box that holds this solid with `pad` to spare on every side.
    pub fn corners(self, pad: f64) -> impl Iterator<Item = DVec3> {
        let half = if self.round { [self.bounding_radius; 3] } else { self.half };
        let offset =
            move |corner: usize, i: usize| self.axes[i] * (half[i] + pad) * [-1.0, 1.0][corner >> i & 1];
        (0..8).map(move |corner| self.center + offset(corner, 0) + offset(corner, 1) + offset(corner, 2))
    }

    /// Whether the segment meets this box, grown by `pad`.
    pub fn blocks(&self, from: DVec3, to: DVec3, pad: f64) -> bool {
        let (mut enter, mut leave) = (0.0f64, 1.0f64);
        for (axis, half) in self.axes.iter().zip(self.half) {
            let (start, run) = (axis.dot(from - self.center), axis.dot(to - from));
            let (a, b) = ((-half - pad - start) / run, (half + pad - start) / run);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        enter <= leave
    }
}
