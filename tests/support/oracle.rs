//! What a view must and must not report, by brute force in double precision.

use cullis::{DEPTH_REVERSED, DEPTH_ZERO_TO_ONE};
use glam::{DMat4, DVec3, DVec4};

use super::camera::Camera;
use super::solid::{Plane, Solid};

/// The single-precision numbers that the library was given, and shifts of the origin since.
#[derive(Clone, Debug)]
pub struct Sight {
    pub view: DMat4,
    pub projection: DMat4,
    pub depth_range: u32,
    /// The share by which the projection's depth row may be off: its own rounding, and the w row's.
    pub entry_rounding: f64,
    pub focus: Option<DVec3>,
    pub clip_planes: Vec<Plane>,
}

impl Sight {
    pub fn new(camera: &Camera, focus: Option<DVec3>, clip_planes: &[[f32; 4]]) -> Self {
        let double = |matrix: [f32; 16]| DMat4::from_cols_array(&matrix.map(f64::from));
        let plane = |plane: &[f32; 4]| Plane::new(DVec4::from_array(plane.map(f64::from))).unwrap();
        Self {
            view: double(camera.view_matrix()),
            projection: double(camera.projection()),
            depth_range: camera.depth_range,
            entry_rounding: f32::EPSILON.into(),
            focus,
            clip_planes: clip_planes.iter().map(plane).collect(),
        }
    }

    pub fn shift(&mut self, offset: DVec3) {
        self.view *= DMat4::from_translation(-offset);
        self.focus = self.focus.map(|focus| focus + offset);
        self.clip_planes.iter_mut().for_each(|plane| plane.offset -= plane.normal.dot(offset));
    }

    pub fn oracle(&self, margin: f64) -> Oracle {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.projection.row(row));
        let low = if self.depth_range & DEPTH_ZERO_TO_ONE == 0 { w + z } else { z };
        let (near, far) = if self.depth_range & DEPTH_REVERSED == 0 { (low, w - z) } else { (w - z, low) };
        let in_world = |plane: DVec4| Plane::new(self.view.transpose() * plane);
        let orthographic = w.truncate() == DVec3::ZERO;
        // The depth row, with each entry off in the way that takes the far plane furthest.
        let ahead = if orthographic { near.z } else { w.z }.signum();
        // A far plane at depth 0 is that row alone, and no less exact than the sides.
        let outward = if far == z { DVec4::ZERO } else { DVec4::new(0.0, 0.0, z.z.abs() * ahead, z.w.abs()) };
        let planes = |rounding: f64, margin: f64| {
            let sides = [near, far + outward * rounding, w + x, w - x, w + y, w - y];
            let pushed_out = |plane: Plane| Plane { offset: plane.offset + margin, ..plane };
            sides
                .into_iter()
                .filter_map(in_world)
                .map(pushed_out)
                .chain(self.clip_planes.iter().copied())
                .collect()
        };
        let near = in_world(near).unwrap();
        let level = if orthographic { 0.0 } else { -w.w / w.z };
        let eye_in_view = DVec3::new(-(x.z * level + x.w) / x.x, -(y.z * level + y.w) / y.y, level);
        let to_world = self.view.inverse();
        Oracle {
            planes: planes(self.entry_rounding, margin),
            // The library also allows for a host that rounds at each step of working an entry out.
            widest: planes(2.5 * self.entry_rounding, margin),
            screen: planes(self.entry_rounding, 0.0),
            cuts: self.clip_planes.iter().copied().chain([near]).collect(),
            eye: to_world.transform_point3(eye_in_view),
            place: to_world.transform_point3(if orthographic { eye_in_view } else { DVec3::ZERO }),
            axis: orthographic.then_some(near.normal),
            focus: self.focus,
            margin,
            shifted: 0.0,
        }
    }
}

pub struct Oracle {
    planes: Vec<Plane>,
    /// The same with the furthest far plane that a view may use.
    widest: Vec<Plane>,
    /// The first without the margin.
    screen: Vec<Plane>,
    /// The planes that cut occluders away.
    cuts: Vec<Plane>,
    /// The apex. In an orthographic view, a point of the centre line.
    eye: DVec3,
    /// Where the camera stands, which a blended projection's apex does not.
    place: DVec3,
    /// The way that an orthographic view looks.
    axis: Option<DVec3>,
    focus: Option<DVec3>,
    margin: f64,
    /// How far the origin has been shifted in all. What was placed far away keeps the rounding of that place.
    pub shifted: f64,
}

impl Oracle {
    /// The points that look into zones. If the first is in none, all are shown.
    pub fn standpoints(&self) -> Vec<DVec3> {
        self.focus.into_iter().chain(self.axis.is_none().then_some(self.place)).collect()
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        match (self.focus, self.axis) {
            (Some(focus), _) => point.distance(focus),
            (None, Some(axis)) => (point - self.eye).cross(axis).length(),
            (None, None) => point.distance(self.place),
        }
    }

    /// How far the solid is inside its nearest limit; below 0 if it is wholly outside one.
    pub fn clearance(&self, solid: &Solid, reach: f64) -> f64 {
        self.clearance_within(&self.planes, solid, reach)
    }

    /// The same, where rounding leaves the far plane in doubt, for what a view may report.
    pub fn widest_clearance(&self, solid: &Solid, reach: f64) -> f64 {
        self.clearance_within(&self.widest, solid, reach)
    }

    fn clearance_within(&self, planes: &[Plane], solid: &Solid, reach: f64) -> f64 {
        let mut clearance = reach + solid.bounding_radius - self.distance(solid.center);
        for plane in planes {
            clearance = clearance.min(plane.height(solid.center) + solid.reach(plane.normal));
        }
        clearance
    }

    /// How far outside a solid may be and still be reported: a few steps of single precision.
    pub fn rounding(&self, solid: &Solid) -> f64 {
        let arm = solid.center.distance(self.place) + self.distance(solid.center) + solid.bounding_radius;
        1e-5 * arm + 1e-6 * (solid.center.length() + self.shifted)
    }

    /// Whether an occluder stands between a point and the eye, in the part that is not cut away.
    pub fn is_behind(&self, occluder: &Solid, point: DVec3) -> bool {
        self.blocks(occluder, point, &self.cuts, 1e-6)
    }

    /// The occluder is grown by `growth` times its radius.
    fn blocks(&self, occluder: &Solid, point: DVec3, cuts: &[Plane], growth: f64) -> bool {
        let past_occluder = || point.distance(occluder.center) + occluder.bounding_radius;
        let mut end = self.axis.map_or(self.eye, |axis| point - axis * past_occluder());
        for cut in cuts {
            let (from, to) = (cut.height(point), cut.height(end));
            if from < 0.0 {
                return false;
            } else if to < 0.0 {
                end = point.lerp(end, from / (from - to));
            }
        }
        occluder.blocks(point, end, growth * occluder.bounding_radius)
            && (self.axis.is_some() || occluder.height(self.eye).min(occluder.height(self.place)) >= 0.0)
    }

    /// Whether some of the solid is behind no occluder. Cuts only matter on the screen.
    pub fn has_sightline(&self, solid: &Solid, occluders: &[Solid]) -> bool {
        let eye = self.axis.map_or(self.eye.extend(1.0), |axis| -axis.extend(0.0));
        solid.samples().any(|point| {
            let is_on_screen = self.screen.iter().all(|plane| plane.height(point) >= 0.0);
            let cuts = if is_on_screen { &self.cuts[..] } else { &[] };
            !occluders.iter().any(|occluder| {
                self.blocks(occluder, point, cuts, 1e-6) && !occluder.has_before_it(point, eye)
            })
        })
    }

    /// The occluders that must cast a shadow, in a view that picks the `most` prominent within `reach`.
    pub fn sure_to_cast(&self, occluders: &[Solid], most: usize, reach: f64) -> Vec<Solid> {
        let prominence = |occluder: &Solid| match self.axis {
            Some(_) => occluder.bounding_radius,
            None => occluder.bounding_radius / occluder.center.distance(self.eye),
        };
        let is_sure = |occluder: &&Solid| {
            let rounding = self.rounding(occluder);
            let rank = occluders.iter().filter(|other| prominence(other) >= 0.999 * prominence(occluder));
            let cuts = self
                .cuts
                .iter()
                .filter(|cut| cut.height(occluder.center) < occluder.reach(cut.normal) + rounding);
            rank.count() <= most
                && self.clearance(occluder, reach) > rounding
                && occluder.height(self.eye).min(occluder.height(self.place)) > rounding
                // A shadow has room for the planes of three cuts, and with more it may be given up.
                && cuts.count() <= 3
        };
        occluders.iter().filter(is_sure).copied().collect()
    }

    /// Whether the solid is clearly inside one shadow. Shadows are convex, so the corners of a box decide.
    pub fn is_covered(&self, solid: &Solid, casting: &[Solid]) -> bool {
        casting.iter().any(|occluder| {
            let mut corners = solid.corners(self.margin + self.rounding(solid) + surface_doubt(occluder));
            corners.all(|corner| self.blocks(occluder, corner, &self.cuts, -1e-6))
        })
    }
}

/// Each zone comes with whether it is shown. A positive `benefit` settles doubts in favour of showing.
pub fn zones_show(zones: &[(Solid, bool)], solid: &Solid, benefit: f64) -> bool {
    let benefit = |zone: &Solid| benefit + surface_doubt(zone).copysign(benefit);
    !zones.iter().any(|(zone, shown)| !shown && zone.gap(solid) < -benefit(zone))
        || zones.iter().any(|(zone, shown)| *shown && zone.gap(solid) <= benefit(zone))
}

/// Whether the solid touches a shown zone, up to rounding. No zone may hide it then.
pub fn lies_in_shown_zone(zones: &[(Solid, bool)], solid: &Solid) -> bool {
    zones.iter().any(|(zone, shown)| *shown && zone.loosened().gap(solid) < 0.0)
}

/// How far from a box's surface something may count as lying on it, for the box's own size.
pub fn surface_doubt(scenery: &Solid) -> f64 {
    4e-6 * scenery.bounding_radius
}
