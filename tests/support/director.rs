//! Acts of a play: stretches of steps with one kind of camera motion and one kind of edit.

use cullis::*;
use glam::{DQuat, DVec3};

use super::camera::Camera;
use super::dice::Dice;
use super::oracle::Sight;
use super::play::{Layout, Play, View};
use super::solid::{narrow, wide};
use super::{FRAME, INF, with};

/// All but `Walk` and `Cut` change one thing alone, so that no other motion expires a proof for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Still,
    Creep,
    Drift,
    Turn,
    Walk,
    Zoom,
    Depth,
    ClipPlanes,
    Focus,
    Reach,
    Margin,
    Cut,
}

pub const MOTIONS: [Motion; 12] = {
    use Motion::*;
    [Still, Creep, Drift, Turn, Walk, Zoom, Depth, ClipPlanes, Focus, Reach, Margin, Cut]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edits {
    None,
    Few,
    Many,
    Movers,
    Scenery,
    Upheavals,
}

pub const EDITS: [Edits; 6] =
    [Edits::None, Edits::Few, Edits::Many, Edits::Movers, Edits::Scenery, Edits::Upheavals];

#[derive(Clone, Copy, Debug)]
pub struct Act {
    pub steps: usize,
    pub motion: Motion,
    pub edits: Edits,
}

#[derive(Clone, Debug)]
pub struct Rig {
    pub camera: Camera,
    pub focus: Option<DVec3>,
    /// A normal and a point for each.
    pub clip_planes: Vec<(DVec3, DVec3)>,
}

impl Rig {
    pub fn shift(&mut self, offset: DVec3) {
        self.camera.eye += offset;
        self.focus = self.focus.map(|focus| focus + offset);
        self.clip_planes.iter_mut().for_each(|(_, point)| *point += offset);
    }

    /// Hands the rig to a world, and gives the oracle's record of the same numbers.
    pub fn aim(&self, world: &mut World, view: ViewId) -> Sight {
        let coefficients = |&(normal, point): &(DVec3, DVec3)| {
            normal.extend(-normal.dot(point)).to_array().map(|value| value as f32)
        };
        let (camera, focus) = (&self.camera, self.focus.map(narrow));
        let clip_planes: Vec<_> = self.clip_planes.iter().map(coefficients).collect();
        world.set_camera(view, &camera.view_matrix(), &camera.projection(), camera.depth_range).unwrap();
        match focus {
            Some(focus) => world.set_focus(view, focus).unwrap(),
            None => world.reset_focus(view).unwrap(),
        }
        world.set_clip_planes(view, &clip_planes).unwrap();
        Sight::new(camera, focus.map(wide), &clip_planes)
    }
}

impl From<Camera> for Rig {
    fn from(camera: Camera) -> Self {
        Self { camera, focus: None, clip_planes: Vec::new() }
    }
}

impl Play {
    pub(super) fn add_view(&mut self) {
        let mut config = ViewConfig::default();
        let id = if self.views.is_empty() {
            config.exit_delay = self.dice.pick(&[0.0, 0.2, 0.2, 1.0]);
            MAIN_VIEW
        } else {
            config.exit_delay = self.views[0].config.exit_delay * self.dice.pick(&[0.0, 0.5, 1.0]);

            self.each(|world| world.add_view(&config))
        };
        let (rig, sight) = (Camera::PLAIN.into(), Sight::new(&Camera::PLAIN, None, &[]));
        self.views.push(View { id, config, rig, sight, shown_zones: <_>::default(), receiver: None });
        self.cut(self.views.len() - 1);
        self.refit(self.views.len() - 1);
    }

    fn cut(&mut self, view: usize) {
        let mut eye = self.dice.in_cube(150.0);
        if self.setting.layout == Layout::Flat {
            eye.y /= 10.0;
        }
        let rig = &mut self.views[view].rig;
        rig.shift(self.center + eye * self.setting.scale - rig.camera.eye);
        let inward = DQuat::from_rotation_arc(DVec3::NEG_Z, (self.dice.in_cube(80.0) - eye).normalize());
        rig.camera.rotation = if self.dice.chance(0.1) { DQuat::IDENTITY } else { inward };
    }

    pub fn refit_views(&mut self) {
        (0..self.views.len()).for_each(|view| self.refit(view));
    }

    /// Gives a view another lens, focus, clip planes and settings.
    fn refit(&mut self, view: usize) {
        let (dice, scale, View { rig, config, .. }) =
            (&mut self.dice, self.setting.scale, &mut self.views[view]);
        let camera = rig.camera.with_any_lens(dice, scale);
        let ahead = camera.eye + camera.rotation * DVec3::NEG_Z * 60.0 * scale;
        let focus = dice.chance(0.3).then(|| ahead + dice.in_cube(60.0 * scale));
        let clip_planes = (0..dice.pick(&[0, 0, 0, 1, 1, 2, MAX_CLIP_PLANES])).map(|i| {
            let normal = dice.direction();
            (
                normal * dice.magnitude(0.1, 10.0),
                ahead - normal * dice.between(0.0, 40.0) * f64::from(i + 1) * scale,
            )
        });
        *rig = Rig { camera, focus, clip_planes: clip_planes.collect() };
        let reach = if dice.chance(0.5) { INF } else { (dice.between(60.0, 300.0) * scale) as f32 };
        config.min_render_distance = reach * dice.pick(&[1.0, 1.0, 0.5]);
        config.max_render_distance = reach;
        config.layers = if dice.chance(0.7) { u32::MAX } else { dice.bits() as u32 | 1 };
        config.margin = (dice.pick(&[0.0, 0.0, 0.5, 8.0]) * scale) as f32;
        let idle = if view == 0 { 0 } else { VIEW_DRIVES_UPDATES };
        config.flags =
            ViewConfig::default().flags & !dice.pick(&[0, 0, 0, 0, idle, idle, VIEW_OCCLUSION, VIEW_ZONES]);
        config.max_occluders = dice.pick(&[8, 8, 2, MAX_VIEW_OCCLUDERS]);
        if self.setting.renders {
            self.set_any_rendering(view);
        }
        self.send_view(view);
    }

    /// Replaces the main view's rig, with nothing to limit what it sees but the rig itself.
    pub fn set_rig(&mut self, rig: Rig) {
        let view = &mut self.views[0];
        (view.rig, view.config) = (rig, with!(ViewConfig::default(), exit_delay = view.config.exit_delay));
        self.send_view(0);
    }

    pub fn send_view(&mut self, view: usize) {
        let view = &mut self.views[view];
        for world in &mut self.worlds {
            world.set_view_config(view.id, &view.config).unwrap();
            view.sight = view.rig.aim(world, view.id);
        }
    }

    /// `course` is the same in each step of an act, so that small motions add up.
    fn move_view(&mut self, view: usize, motion: Motion, mut course: Dice) {
        let (scale, View { rig, config, .. }) = (self.setting.scale, &mut self.views[view]);
        let travel = course.direction() * course.magnitude(0.05, 2.0) * scale;
        let turn = DQuat::from_axis_angle(course.direction(), course.magnitude(0.0005, 0.02));
        let growth = 1.0 + course.magnitude(0.001, 0.01) * course.pick(&[1.0, -1.0]);
        let camera = &mut rig.camera;
        match motion {
            Motion::Still => return,
            Motion::Creep => camera.eye += travel * 0.01,
            Motion::Drift => camera.eye += travel,
            Motion::Turn => camera.rotation = (turn * camera.rotation).normalize(),
            Motion::Walk => {
                camera.rotation = (DQuat::from_rotation_y(0.002) * camera.rotation).normalize();
                camera.eye += camera.rotation * DVec3::NEG_Z * 0.05 * scale;
            }
            Motion::Zoom => camera.half = camera.half.map(|half| half * growth),
            Motion::Depth => (camera.near, camera.far) = (camera.near * growth, camera.far * growth),
            Motion::ClipPlanes => {
                rig.clip_planes.iter_mut().for_each(|plane| *plane = (turn * plane.0, plane.1 + travel));
            }
            Motion::Focus => rig.focus = Some(rig.focus.unwrap_or(camera.eye) + travel),
            Motion::Reach => {
                let reach = config.max_render_distance.min((400.0 * scale) as f32) * growth as f32;
                (config.min_render_distance, config.max_render_distance) = (reach, reach);
            }
            Motion::Margin => config.margin = (config.margin + (travel.x * 0.5) as f32).max(0.0),
            Motion::Cut if self.dice.chance(0.4) => self.cut(view),
            Motion::Cut => camera.eye += travel,
        }
        self.send_view(view);
    }

    pub fn act(&mut self, Act { steps, motion, edits }: Act) {
        (0..if self.setting.renders { 2 } else { 0 }).for_each(|_| self.set_any_detail());
        let course = self.dice.bits();
        let (stride, speed) = (self.dice.pick(&[1, 7, 50]), self.dice.pick(&[0.02, 0.5, 4.0]));
        for _ in 0..steps {
            (0..self.views.len())
                .for_each(|view| self.move_view(view, motion, Dice::new(course ^ view as u64)));
            match edits {
                Edits::Few if self.dice.chance(0.2) => self.edit_objects(),
                Edits::Many => (0..12).for_each(|_| self.edit_objects()),
                Edits::Movers => self.advance_movers(stride, speed),
                Edits::Scenery if self.dice.chance(0.3) => self.edit_scenery(),
                Edits::Upheavals if self.dice.chance(0.25) => self.upheave(),
                Edits::Upheavals => self.edit_objects(),
                _ => {}
            }
            if self.setting.spent_budgets && self.dice.chance(0.3) {
                let [search, ingest] = [(); 2].map(|()| self.dice.pick(&[0.0, 2e-5, 6e-5, 3e-4, INF]));
                self.each(|world| {
                    world.set_config(&with!(world.config(), search_budget = search, ingest_budget = ingest))
                });
            }
            let dt = if self.dice.chance(0.95) { FRAME } else { self.dice.pick(&[0.0, 1e-4, 0.3]) };
            self.step(dt);
        }
    }
}
