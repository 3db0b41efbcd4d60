//! Objects that are aimed at the hard places: each has a point that can only just be seen.

use cullis::{OrientedBox, Shape, Sphere};
use glam::{DQuat, DVec2, DVec3};

use super::blocker::{Blocker, Caster, Form};
use super::viewer::{SCREEN, Sightline};
use crate::support::dice::Dice;
use crate::support::solid::{narrow, wide};

/// A point of an occluder's surface, which may be asked to be on an edge or a corner.
pub fn point_on(dice: &mut Dice, blocker: &Blocker, is_on_edge: bool) -> DVec3 {
    let pinned = if is_on_edge { dice.pick(&[1, 1, 1, 2]) } else { 0 };
    let local = match &blocker.form {
        Form::Box(shape) => {
            let (mut shares, first) = (dice.in_cube(1.0), dice.below(3));
            (first..=first + pinned).for_each(|axis| shares[axis % 3] = shares[axis % 3].signum());
            shares * wide(shape.half_extents)
        }
        Form::Mesh(_, indices) if indices.is_empty() => DVec3::ZERO,
        Form::Mesh(vertices, indices) => {
            let (first, turn) = (dice.below(indices.len() / 3) * 3, dice.below(3));
            let [a, b, c] =
                [0, 1, 2].map(|corner| wide(vertices[indices[first + (corner + turn) % 3] as usize]));
            let [u, v] = [2, 1].map(|fewest| if pinned >= fewest { 0.0 } else { dice.between(0.0, 1.0) });
            a.lerp(b, u).lerp(c, v)
        }
        Form::Field(ground) => {
            let [x, z] = [ground.columns, ground.rows].map(|samples| dice.between(0.0, (samples - 1) as f64));
            let (mut point, first) = (DVec3::new(x, 0.0, z), dice.below(2));
            (first..first + pinned).for_each(|axis| point[axis % 2 * 2] = point[axis % 2 * 2].round());
            let height = ground.heights_at(point)[dice.below(2)];
            point.with_y(if height.is_nan() { 0.0 } else { height })
        }
    };
    blocker.to_world.transform_point3(local)
}

pub fn any_place(dice: &mut Dice) -> DVec2 {
    DVec2::new(dice.between(0.0, 1.0), dice.between(0.0, 1.0)) * SCREEN
}

pub struct Aim<'a> {
    pub caster: &'a Caster<'a>,
    pub blockers: &'a [Blocker],
    /// The scene's unit of length.
    pub scale: f64,
}

impl Aim<'_> {
    /// The line at a place, and the depths between which it is seen. Those are kept to the scene's surroundings.
    fn open_stretch(&self, place: DVec2) -> Option<(Sightline, [f64; 2])> {
        let line = self.caster.viewer.line_at(place)?;
        let end = self.caster.hit(&line).min(line.kept[1]).min(400.0 * self.scale);
        Some((line, [line.kept[0].max(-100.0 * self.scale), end])).filter(|(_, [start, end])| start < end)
    }

    /// Of several lines that pass very near an edge, the one that gets furthest. So it finds slits.
    fn past_an_edge(&self, dice: &mut Dice) -> Option<DVec3> {
        let blocker = &self.blockers[dice.below(self.blockers.len())];
        let edge = point_on(dice, blocker, true);
        let (place, depth) = (self.caster.viewer.place_of(edge), self.caster.viewer.depth_of(edge));
        let near = |_| self.open_stretch(place + dice.direction().truncate() * dice.magnitude(1e-5, 0.3));
        let (line, [_, end]) = (0..6).filter_map(near).max_by(|a, b| a.1[1].total_cmp(&b.1[1]))?;
        (end > depth).then(|| line.at(depth + (end - depth) * dice.magnitude(0.01, 0.999)))
    }

    /// Halves the way between a line that gets to some depth and one that does not.
    fn on_a_silhouette(&self, dice: &mut Dice) -> Option<DVec3> {
        let first = any_place(dice);
        let mut places = [first, first.lerp(any_place(dice), dice.magnitude(0.05, 1.0))];
        let ends = [self.open_stretch(places[0])?.1[1], self.open_stretch(places[1])?.1[1]];
        places.rotate_left(usize::from(ends[0] < ends[1]));
        let depth = ends[0].min(ends[1]) + (ends[0] - ends[1]).abs() * dice.magnitude(0.01, 0.99);
        for _ in 0..10 + dice.below(14) {
            let middle = places[0].midpoint(places[1]);
            let is_open = self.open_stretch(middle).is_some_and(|(_, [_, end])| end > depth);
            places[usize::from(!is_open)] = middle;
        }
        Some(self.caster.viewer.line_at(places[0])?.at(depth))
    }

    fn before_a_surface(&self, dice: &mut Dice) -> Option<DVec3> {
        let (line, [start, end]) = self.open_stretch(any_place(dice))?;
        Some(line.at(end - (end - start) * dice.magnitude(1e-8, 0.1)))
    }

    /// A point that is likely to be seen, but only just.
    pub fn hard_point(&self, dice: &mut Dice) -> Option<DVec3> {
        match dice.below(5) {
            0..3 => self.past_an_edge(dice),
            3 => self.on_a_silhouette(dice),
            _ => self.before_a_surface(dice),
        }
    }

    /// A point that an occluder hides, if the line at some place meets one.
    pub fn blocked_point(&self, dice: &mut Dice) -> Option<DVec3> {
        let (line, [_, end]) = self.open_stretch(any_place(dice))?;
        let point = line.at(end + dice.between(3.0, 40.0) * self.scale);
        (self.caster.sees(point) == Some(false)).then_some(point)
    }
}

/// A speck, a sphere or a box that is `margin` from a point.
pub fn shape_beside(dice: &mut Dice, point: DVec3, margin: f64, scale: f64) -> Shape {
    let (way, size) = (dice.direction(), dice.magnitude(1e-4, 3.0) * scale);
    match dice.below(4) {
        0 => Shape::Sphere(Sphere::new(narrow(point + way * margin), 0.0)),
        1 | 2 => Shape::Sphere(Sphere::new(narrow(point + way * (size + margin)), size as f32)),
        _ => {
            let (half, rotations) = (dice.in_cube(size).abs(), [DQuat::IDENTITY, dice.rotation()]);
            let rotation = dice.pick(&rotations);
            let center = point + rotation * (way.signum() * half + way * margin);
            Shape::Box(OrientedBox::new(narrow(center), narrow(half), rotation.as_quat().to_array()))
        }
    }
}

/// The point of a shape, grown by `margin`, that is nearest to another.
pub fn nearest_point(shape: Shape, margin: f64, to: DVec3) -> DVec3 {
    match shape {
        Shape::Sphere(sphere) => wide(sphere.center).move_towards(to, f64::from(sphere.radius) + margin),
        Shape::Box(shape) => {
            let (to_world, half) = (Blocker::from(shape).to_world, wide(shape.half_extents));
            let inside = to_world.inverse().transform_point3(to).clamp(-half, half);
            to_world.transform_point3(inside).move_towards(to, margin)
        }
        _ => unreachable!("a new kind of shape needs a model"),
    }
}
