//! The sightlines of a view.

use cullis::{DEPTH_BUFFER_HEIGHT, DEPTH_BUFFER_WIDTH, DEPTH_REVERSED, DEPTH_ZERO_TO_ONE};
use glam::{DMat3, DVec2, DVec3, DVec4};

use crate::support::oracle::Sight;

/// Places on screen are in the depth buffer's pixels.
pub const SCREEN: DVec2 = DVec2::new(DEPTH_BUFFER_WIDTH as f64, DEPTH_BUFFER_HEIGHT as f64);

/// Its points go by their depth, as in a draw item.
#[derive(Clone, Copy, Debug)]
pub struct Sightline {
    pub origin: DVec3,
    pub way: DVec3,
    /// The depth of the eye.
    pub start: f64,
    /// What the near, far and clip planes keep.
    pub kept: [f64; 2],
}

impl Sightline {
    pub fn at(&self, depth: f64) -> DVec3 {
        self.origin + self.way * depth
    }
}

pub struct Viewer {
    /// The rows of the matrix to clip space, for x, y and w.
    rows: [DVec4; 3],
    /// From x, y and depth.
    inverse: DMat3,
    planes: Vec<DVec4>,
    is_perspective: bool,
    pub ahead: DVec3,
    /// The apex, or a point of the centre line, and then where the camera stands.
    pub eyes: [DVec3; 2],
    /// A 2D camera is infinitely far back.
    pub is_2d: bool,
}

impl Viewer {
    pub fn new(sight: &Sight, is_2d: bool) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| (sight.projection * sight.view).row(row));
        let low = if sight.depth_range & DEPTH_ZERO_TO_ONE == 0 { w + z } else { z };
        let (near, far) = if sight.depth_range & DEPTH_REVERSED == 0 { (low, w - z) } else { (w - z, low) };
        let is_perspective = w.truncate() != DVec3::ZERO;
        let third = if is_perspective { w } else { near }.truncate();
        let position = sight.view.inverse().w_axis.truncate();
        let ahead = match is_perspective {
            true => third.normalize(),
            false => x.truncate().cross(y.truncate()).normalize(),
        };
        let ahead = ahead * ahead.dot(third).signum();
        let inverse = DMat3::from_cols(x.truncate(), y.truncate(), ahead).transpose().inverse();
        let level = if is_perspective { -w.w / third.length() } else { ahead.dot(position) };
        let eye = inverse * DVec3::new(-x.w, -y.w, level);
        let clip_planes = sight.clip_planes.iter().map(|plane| plane.normal.extend(plane.offset));
        let planes = clip_planes.chain([near, far].into_iter().filter(|_| !is_2d)).collect();
        let eyes = [eye, if is_perspective { position } else { eye }];
        Self { rows: [x, y, w], inverse, planes, is_perspective, ahead, eyes, is_2d }
    }

    /// `None` off screen.
    pub fn line_at(&self, place: DVec2) -> Option<Sightline> {
        if !(place.cmpge(DVec2::ZERO) & place.cmplt(SCREEN)).all() {
            return None;
        }
        let across = (place / SCREEN * 2.0 - 1.0) * DVec2::new(1.0, -1.0);
        let ([eye, standpoint], w) = (self.eyes, self.rows[2]);
        let (origin, way, start) = if self.is_perspective {
            let way = self.inverse * (across * w.truncate().length()).extend(1.0);
            let start = self.ahead.dot(eye - standpoint);
            (eye - way * start, way, start)
        } else {
            (eye + self.inverse * (across * w.w).extend(0.0), self.ahead, -1e9)
        };
        let mut kept = [start, f64::INFINITY];
        for plane in &self.planes {
            let (height, rise) = (plane.dot(origin.extend(1.0)), plane.dot(way.extend(0.0)));
            if rise >= 0.0 {
                kept[0] = kept[0].max(-height / rise.abs());
            } else {
                kept[1] = kept[1].min(-height / rise);
            }
        }
        Some(Sightline { origin, way, start, kept })
    }

    /// Off screen for a point behind the eye.
    pub fn place_of(&self, point: DVec3) -> DVec2 {
        let [x, y, w] = self.rows.map(|row| row.dot(point.extend(1.0)));
        if w > 0.0 { (DVec2::new(x, -y) / w + 1.0) / 2.0 * SCREEN } else { DVec2::NEG_ONE }
    }

    pub fn depth_of(&self, point: DVec3) -> f64 {
        self.ahead.dot(point - self.eyes[1])
    }
}
