//! Random occluders with the flaws of real ones. Each is made around the origin, in a scene about 60 across with y up.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use cullis::OrientedBox;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::blocker::{Blocker, Form};
use super::ground::Ground;
use crate::support::dice::Dice;
use crate::support::solid::narrow;

/// Where a scene stands in the world.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub origin: DVec3,
    pub rotation: DQuat,
    pub scale: f64,
}

impl Site {
    pub fn to_world(self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), self.rotation, self.origin)
    }

    /// Somewhere in the scene, and often square to it.
    fn any_part(self, dice: &mut Dice) -> Self {
        let turns = [DQuat::IDENTITY, DQuat::from_rotation_y(dice.between(0.0, TAU)), dice.rotation()];
        let origin = self.to_world().transform_point3(dice.in_cube(14.0) * DVec3::new(1.0, 0.4, 1.0));
        Self { origin, rotation: self.rotation * dice.pick(&turns), ..self }
    }

    fn block(self, center: DVec3, half: DVec3, turn: DQuat) -> Blocker {
        let (center, rotation) = (self.to_world().transform_point3(center), self.rotation * turn);
        OrientedBox::new(narrow(center), narrow(half * self.scale), rotation.as_quat().to_array()).into()
    }
}

/// Mostly none. A pixel is about 0.3 wide.
fn any_slit(dice: &mut Dice, chance: f64) -> f64 {
    if dice.chance(chance) { dice.magnitude(1e-5, 0.2) } else { 0.0 }
}

pub fn loose_box(dice: &mut Dice, site: Site) -> Blocker {
    let half = DVec3::from_array([(); 3].map(|()| dice.magnitude(0.5, 12.0)));
    let half =
        half * dice.pick(&[DVec3::ONE, DVec3::ONE, DVec3::new(1.0, 1.0, 0.0), DVec3::new(90.0, 1.0, 0.1)]);
    site.any_part(dice).block(DVec3::ZERO, half, DQuat::IDENTITY)
}

/// Rows of panels, of which some are missing, short, out of line or askew.
pub fn wall(dice: &mut Dice, site: Site) -> Vec<Blocker> {
    let (site, mut panels) = (site.any_part(dice), Vec::new());
    let (columns, rows, flaws) = (2 + dice.below(7), 1 + dice.below(4), dice.pick(&[0.0, 0.05, 0.3]));
    let size = DVec3::new(36.0 / columns as f64, 20.0 / rows as f64, dice.pick(&[0.0, 0.0, 1e-3, 0.3, 4.0]));
    let (stagger, layers) = (dice.pick(&[0.0, 0.0, 0.5, 0.13]), dice.pick(&[1, 1, 1, 2]));
    for number in 0..columns * rows * layers {
        let [column, row, layer] = [number % columns, number / columns % rows, number / columns / rows];
        let place = DVec3::new(column as f64 + stagger * (row % 2) as f64, row as f64, layer as f64);
        let mut low = place * size - DVec3::new(18.0, 10.0, 0.0);
        let mut high = low + size;
        for axis in 0..3 {
            low[axis] += any_slit(dice, flaws) * dice.pick(&[1.0, 1.0, -3.0]);
            high[axis] = low[axis].max(high[axis] - any_slit(dice, flaws) * dice.pick(&[1.0, 1.0, -3.0]));
        }
        let (mut half, mut turn) = ((high - low) / 2.0, DQuat::IDENTITY);
        if dice.chance(0.2) {
            (half, turn) = (DVec3::new(half.y, half.x, half.z), DQuat::from_rotation_z(FRAC_PI_2));
        }
        if dice.chance(flaws / 2.0) {
            turn *= DQuat::from_axis_angle(dice.direction(), dice.magnitude(1e-7, 1e-2));
        }
        if !dice.chance(flaws / 3.0) {
            panels.push(site.block(low.midpoint(high), half, turn));
        }
    }
    panels
}

/// Stretches, mirrors and shears.
fn any_warp(dice: &mut Dice) -> DAffine3 {
    let mut warp = DMat3::IDENTITY;
    if dice.chance(0.4) {
        warp = DMat3::from_diagonal(DVec3::new(
            dice.pick(&[-1.0, 1.3]),
            dice.between(0.5, 1.5),
            dice.pick(&[-0.7, 1.0]),
        ));
    }
    if dice.chance(0.25) {
        warp += DMat3::from_cols(dice.in_cube(0.2), dice.in_cube(0.2), dice.in_cube(0.2));
    }
    DAffine3::from_mat3(warp)
}

/// Two triangles for each cell of a grid of points.
fn quilt(dice: &mut Dice, [columns, rows]: [usize; 2], points: &[DVec3]) -> Vec<[DVec3; 3]> {
    let cell = |number: usize| {
        let first = number / columns * (columns + 1) + number % columns;
        let [a, b, c, d] = [0, 1, columns + 1, columns + 2].map(|step| points[first + step]);
        dice.pick(&[[[a, b, c], [b, d, c]], [[a, b, d], [a, d, c]]])
    };
    (0..columns * rows).flat_map(cell).collect()
}

fn any_triangles(dice: &mut Dice) -> Vec<[DVec3; 3]> {
    let cells = [(); 2].map(|()| dice.magnitude(1.0, 26.0) as usize);
    let shares = (0..=cells[1]).flat_map(|row| {
        (0..=cells[0]).map(move |column| (column as f64 / cells[0] as f64, row as f64 / cells[1] as f64))
    });
    match dice.below(7) {
        // A sheet, perhaps so rough that it folds over.
        0..3 => {
            let (rough, size) = (dice.pick(&[0.0, 0.0, 0.3, 3.0]), dice.pick(&[1.0, 1.0, 1.0, 0.3, 40.0]));
            let point =
                |(u, v)| DVec3::new(u * 36.0 - 18.0, v * 24.0 - 12.0, 0.0) * size + dice.in_cube(rough);
            let points: Vec<_> = shares.map(point).collect();
            quilt(dice, cells, &points)
        }
        // A ball, whose poles have triangles of no area.
        3..5 => {
            let radius = dice.pick(&[4.0, 12.0, 12.0, 45.0]);
            let point = |(u, v): (f64, f64)| {
                let ((east, north), ring) = ((u.fract() * TAU).sin_cos(), (v.fract() * PI).sin());
                DVec3::new(east * ring, (v * PI).cos(), north * ring) * radius
            };
            let points: Vec<_> = shares.map(point).collect();
            quilt(dice, cells, &points)
        }
        // A fan of slivers, which may go round more than once.
        5 => {
            let (hub, mut angle) = (dice.in_cube(3.0), 0.0f64);
            let mut spoke = |_| {
                angle += dice.magnitude(1e-5, 1.5);
                DVec3::new(angle.cos(), angle.sin(), angle / 50.0) * 16.0
            };
            let rim: Vec<_> = (0..30 + 3 * cells[0]).map(&mut spoke).collect();
            rim.windows(2).map(|ends| [hub, ends[0], ends[1]]).collect()
        }
        // Any three of a few points, so that many triangles share each edge.
        _ => {
            let points: Vec<_> = (0..4 + cells[0] / 2).map(|_| dice.in_cube(18.0)).collect();
            (0..4 + 3 * cells[1]).map(|_| [(); 3].map(|()| dice.pick(&points))).collect()
        }
    }
}

pub fn mesh(dice: &mut Dice, site: Site) -> Blocker {
    let (flaws, mut triangles) = (dice.pick(&[0.0, 0.01, 0.05, 0.3]), Vec::new());
    for mut corners in any_triangles(dice) {
        corners.rotate_left(dice.below(3));
        corners.swap(0, dice.below(2));
        let [a, b, c] = corners;
        let on_edge = a.lerp(b, dice.pick(&[0.5, 0.3, 1e-4]));
        match if dice.chance(flaws) { dice.below(7) } else { 7 } {
            0 => {}
            // A T-junction, and one that gapes.
            1 => triangles.extend([[a, on_edge, c], [on_edge, b, c]]),
            2 => {
                let inside = on_edge.move_towards(c, any_slit(dice, 1.0));
                triangles.extend([[a, inside, c], [inside, b, c]]);
            }
            3 => triangles.push([a.move_towards(b.midpoint(c), any_slit(dice, 1.0)), b, c]),
            // Its other side, a fin, and a flap that lies on it.
            4 => triangles.extend([corners, [b, a, c]]),
            5 => triangles.extend([corners, [a, b, c + dice.in_cube(4.0)]]),
            6 => triangles.extend([corners, [a, b, on_edge.lerp(c, dice.magnitude(1e-4, 1.0))]]),
            _ => triangles.push(corners),
        }
    }
    let to_world = site.any_part(dice).to_world() * any_warp(dice);
    // A level's mesh often has the world's coordinates in its vertices.
    let (baked, to_world) = dice.pick(&[(DAffine3::IDENTITY, to_world), (to_world, DAffine3::IDENTITY)]);
    let vertices: Vec<_> =
        triangles.as_flattened().iter().map(|&point| narrow(baked.transform_point3(point))).collect();
    let indices = (0..vertices.len() as u32).collect();
    Blocker::new(Form::Mesh(vertices, indices), to_world)
}

pub fn field(dice: &mut Dice, site: Site) -> Blocker {
    let most = dice.pick(&[4.0, 4.0, 20.0, 20.0, 20.0, 70.0, 70.0, 70.0, 70.0, 500.0]);
    let [columns, rows] = [(); 2].map(|()| 2 + dice.between(most / 5.0, most) as usize);
    let (tall, rough) = (dice.pick(&[0.0, 2.0, 5.0, 5.0]), dice.pick(&[0.0, 0.0, 0.1, 2.0]));
    let [east, north, phase] = [(); 3].map(|()| dice.between(3.0, 20.0));
    let mut height = |sample: usize| {
        let (u, v) = ((sample % columns) as f64 / columns as f64, (sample / columns) as f64 / rows as f64);
        (tall * (u * east + phase).sin() * (v * north).cos() + dice.between(0.0, rough)) as f32
    };
    let mut heights: Vec<_> = (0..columns * rows).map(&mut height).collect();
    // Holes, pits and notches, from one sample to a whole line of them.
    for _ in 0..dice.pick(&[0, 0, 1, 3, 20]) {
        let (first, flaw) = (dice.below(heights.len()), dice.pick(&[f32::NAN, f32::NAN, -9.0, -4.0, 9.0]));
        let (step, count) = (dice.pick(&[1, columns]), dice.pick(&[1, 1, 4, 1000]));
        heights[first..].iter_mut().step_by(step).take(count).for_each(|height| *height = flaw);
    }
    let (width, sunk) = (dice.pick(&[40.0, 90.0, 130.0]), dice.between(2.0, 8.0));
    let cell = DVec3::new(width / (columns - 1) as f64, 1.0, width / (rows - 1) as f64);
    let corner = DVec3::new(-width / 2.0, -sunk, -width / 2.0);
    let turns = [DQuat::IDENTITY, DQuat::from_rotation_y(phase), dice.rotation()];
    let turn = DAffine3::from_quat(turns[dice.pick(&[0, 0, 0, 1, 1, 1, 2])]);
    let grid = DAffine3::from_scale_rotation_translation(cell, DQuat::IDENTITY, corner);
    Blocker::new(
        Form::Field(Ground::new(heights, columns, rows)),
        site.to_world() * turn * any_warp(dice) * grid,
    )
}
