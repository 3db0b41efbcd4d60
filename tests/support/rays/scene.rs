//! A world of random occluders and a random view of it, beside the model that rays are cast at.

use cullis::*;
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

use super::blocker::{Blocker, Form};
use super::makers::{self, Site};
use super::targets::point_on;
use super::viewer::Viewer;
use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::Rig;
use crate::support::oracle::Sight;
use crate::support::solid::{narrow, wide};
use crate::support::{plain_world, prompt_view, with};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Boxes,
    Meshes,
    Fields,
}

pub struct Scene {
    pub dice: Dice,
    pub site: Site,
    pub world: World,
    pub blockers: Vec<Blocker>,
    pub ids: Vec<OccluderId>,
    pub config: ViewConfig,
    pub rig: Rig,
    /// The corners of a 2D camera, which replaces the rig's.
    pub rectangle: Option<[[f32; 2]; 2]>,
    sight: Sight,
    /// How far the origin has been shifted in all.
    pub shifted: f64,
}

impl Scene {
    pub fn new(seed: u64, kinds: &[Kind]) -> Self {
        let mut dice = Dice::new(seed);
        let scale = dice.pick(&[1.0, 1.0, 1.0, 0.01, 100.0]);
        let origin = dice.in_cube(scale) * dice.pick(&[0.0, 0.0, 50.0, 2e3, 1e5]);
        let rotations =
            [DQuat::IDENTITY, DQuat::IDENTITY, DQuat::from_rotation_x(90f64.to_radians()), dice.rotation()];
        let (site, mut blockers) = (Site { origin, rotation: dice.pick(&rotations), scale }, Vec::new());
        for kind in kinds {
            for _ in 0..dice.pick(&[1, 1, 2, 3]) {
                match kind {
                    Kind::Boxes => {
                        blockers.extend(makers::wall(&mut dice, site));
                        blockers.push(makers::loose_box(&mut dice, site));
                    }
                    Kind::Meshes => blockers.push(makers::mesh(&mut dice, site)),
                    Kind::Fields => blockers.push(makers::field(&mut dice, site)),
                }
            }
        }
        let mut world = plain_world();
        let ids = blockers.iter().map(|blocker| blocker.add_to(&mut world)).collect();
        let (rig, sight, config) =
            (Camera::PLAIN.into(), Sight::new(&Camera::PLAIN, None, &[]), prompt_view());
        let mut scene =
            Self { dice, site, world, blockers, ids, config, rig, rectangle: None, sight, shifted: 0.0 };
        scene.cut();
        scene
    }

    pub fn viewer(&self) -> Viewer {
        Viewer::new(&self.sight, self.rectangle.is_some())
    }

    /// Gives the view another camera, clip planes and settings.
    pub fn cut(&mut self) {
        let Self { dice, site, blockers, .. } = self;
        let (scale, up) = (site.scale, site.rotation * DVec3::Y);
        let on_an_occluder = |dice: &mut Dice| {
            let (blocker, is_on_edge) = (&blockers[dice.below(blockers.len())], dice.chance(0.2));
            point_on(dice, blocker, is_on_edge)
        };
        let around =
            site.rotation * (dice.direction() * DVec3::new(1.0, 0.3, 1.0) + DVec3::Y * 0.15).normalize();
        let eye = match dice.below(8) {
            0 => on_an_occluder(dice) + dice.direction() * dice.pick(&[0.0, 1e-4, 0.05, 1.0]) * scale,
            1 | 2 => on_an_occluder(dice) + up * dice.magnitude(0.05, 10.0) * scale,
            _ => site.origin + around * dice.between(20.0, 70.0) * scale,
        };
        let back = (eye - site.origin + dice.in_cube(8.0) * scale).normalize();
        let right = up.cross(back).normalize();
        let level = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
        let rolled = level * DQuat::from_rotation_z(dice.between(-3.2, 3.2));
        let mut camera = Camera { eye, rotation: dice.pick(&[level, level, rolled]), ..Camera::PLAIN };
        if dice.chance(0.2) {
            // Square to the scene, so that sightlines run along slits and grid lines.
            let turn = dice.pick(&[DQuat::IDENTITY, DQuat::from_rotation_x(-90f64.to_radians())]);
            camera.rotation = site.rotation * turn;
            camera.eye = on_an_occluder(dice) + camera.rotation * DVec3::Z * 35.0 * scale;
        }
        camera = camera.with_any_lens(dice, scale * 0.25);
        camera.far *= 4.0;
        if dice.chance(0.15) {
            camera.near = dice.between(5.0, 45.0) * scale;
        }
        if !camera.orthographic && camera.far.is_finite() && dice.chance(0.2) {
            (camera.blend, camera.slant) = (dice.between(0.05, 0.95), [0.0; 2]);
        }
        let clip_plane = |dice: &mut Dice| {
            let normals = [dice.direction(), (dice.direction() - back).normalize(), up];
            (dice.pick(&normals), on_an_occluder(dice) + dice.in_cube(scale) * dice.pick(&[0.01, 3.0]))
        };
        let clip_planes = (0..dice.pick(&[0, 0, 0, 0, 1, 1, 3])).map(|_| clip_plane(dice)).collect();
        self.rig = Rig { camera, focus: None, clip_planes };
        let corner = |side: f64| [site.origin.x + side * 30.0 * scale, site.origin.y + side * 20.0 * scale];
        self.rectangle =
            dice.chance(0.08).then(|| [-1.0, 1.0].map(|side| corner(side).map(|value| value as f32)));
        self.config = with!(
            prompt_view(),
            flags = prompt_view().flags | VIEW_FUSE_OCCLUDERS,
            margin = (dice.pick(&[0.0, 0.0, 0.0, 0.02, 1.0]) * scale) as f32,
            max_occluders = dice.pick(&[0, 0, 8]),
        );
        self.sight = aim(&mut self.world, &self.config, &self.rig, self.rectangle);
    }

    /// Makes the next step search anew, though nothing has changed.
    pub fn stir(&mut self) {
        let passing = self.world.add_occluder(OrientedBox::aligned([0.0; 3], [0.0; 3])).unwrap();
        self.world.remove_occluder(passing).unwrap();
    }

    /// Nudges, turns or removes a few occluders.
    pub fn edit(&mut self) {
        for _ in 0..3 {
            let (dice, which) = (&mut self.dice, &mut self.blockers);
            let position = dice.below(which.len());
            let (id, step) =
                (self.ids[position], dice.direction() * dice.magnitude(1e-4, 5.0) * self.site.scale);
            if which.len() > 1 && dice.chance(0.25) {
                self.world.remove_occluder(id).unwrap();
                which.swap_remove(position);
                self.ids.swap_remove(position);
            } else if let Form::Box(shape) = which[position].form {
                let moved = with!(shape, center = narrow(wide(shape.center) + step));
                self.world.set_occluder_box(id, moved).unwrap();
                which[position] = moved.into();
            } else {
                let turn = DAffine3::from_axis_angle(dice.direction(), dice.magnitude(1e-3, 0.3));
                let [to, from] = [self.site.origin + step, -self.site.origin].map(DAffine3::from_translation);
                let Blocker { form, to_world } = which[position].clone();
                which[position] = Blocker::new(form, to * turn * from * to_world);
                self.world.set_occluder_transform(id, Some(&which[position].matrix())).unwrap();
            }
        }
    }

    /// Brings the scene to the origin, or takes it away. Gives the offset.
    pub fn shift_origin(&mut self) -> DVec3 {
        let offsets = [-self.site.origin, self.dice.in_cube(3e3) * self.site.scale];
        let offset = wide(narrow(self.dice.pick(&offsets)));
        self.world.shift_origin(narrow(offset)).unwrap();
        for (blocker, &id) in self.blockers.iter_mut().zip(&self.ids) {
            match blocker.form {
                Form::Box(_) => *blocker = self.world.occluder_box(id).unwrap().into(),
                _ => blocker.to_world.translation += offset,
            }
        }
        self.sight.shift(offset);
        self.site.origin += offset;
        self.shifted += offset.length();
        offset
    }
}

fn aim(world: &mut World, config: &ViewConfig, rig: &Rig, rectangle: Option<[[f32; 2]; 2]>) -> Sight {
    world.set_view_config(MAIN_VIEW, config).unwrap();
    let sight = rig.aim(world, MAIN_VIEW);
    let Some([min, max]) = rectangle else { return sight };
    world.set_camera_2d(MAIN_VIEW, min, max).unwrap();
    let [min, max] = [min, max].map(|[x, y]| wide([x, y, 0.0]));
    let projection = DMat4::from_scale((2.0 / (max - min)).with_z(-1.0));
    Sight {
        view: DMat4::from_translation(-min.midpoint(max)),
        projection,
        depth_range: DEPTH_ZERO_TO_ONE,
        ..sight
    }
}
