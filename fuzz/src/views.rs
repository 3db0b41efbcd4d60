//! Commands on views, and their model.

use std::collections::BTreeSet;

use cullis::ffi::{debug::*, view::*};
use cullis::*;
use glam::{DMat4, DQuat, DVec3, DVec4};

use crate::draw::{Draw, INF};
use crate::session::{Session, call, get};
use crate::support::camera::Camera;
use crate::support::history::History;
use crate::support::oracle::Sight;
use crate::support::solid::{Plane, wide};

/// The call that sets a camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    None,
    Matrices,
    Pose,
    Rectangle,
}

pub struct View {
    pub config: ViewConfig,
    pub lens: Lens,
    /// What the host means its camera to be, before any number is made odd.
    camera: Camera,
    pub sight: Sight,
    /// False after matrices that are no camera that the oracle knows.
    pub has_oracle: bool,
    /// The largest number that went into the planes, which limits double precision.
    pub span: f64,
    /// Given up once the exit delay or the flag for events changes under way.
    pub history: Option<History>,
    pub has_stepped: bool,
    pub shown_zones: BTreeSet<ZoneId>,
    /// The camera that it is a shadow view for.
    pub receiver: Option<ViewId>,
}

impl View {
    pub fn new(config: ViewConfig) -> Self {
        Self {
            config,
            lens: Lens::None,
            camera: Camera::PLAIN,
            sight: Sight::new(&Camera::PLAIN, None, &[]),
            has_oracle: false,
            span: 0.0,
            history: Some(History::default()),
            has_stepped: false,
            shown_zones: BTreeSet::new(),
            receiver: None,
        }
    }

    pub fn shift(&mut self, offset: DVec3) {
        self.sight.shift(offset);
        self.span += self.camera.eye.length() + offset.length();
        self.camera.eye += offset;
    }

    fn note_matrices(&mut self, view: DMat4, projection: DMat4, depth_range: u32, rounding: f64) {
        self.sight.entry_rounding = rounding;
        (self.sight.view, self.sight.projection, self.sight.depth_range) = (view, projection, depth_range);
        self.span = self.span.max(view.inverse().w_axis.truncate().length());
    }

    fn note_pose(&mut self, pose: CameraPose) {
        let rotation = DQuat::from_array(pose.rotation.map(f64::from)).normalize();
        let view = DMat4::from_quat(rotation.conjugate()) * DMat4::from_translation(-wide(pose.position));
        let (near, far) = (f64::from(pose.near_distance), f64::from(pose.far_distance));
        let height = (f64::from(pose.vertical_fov) / 2.0).tan();
        // Reversed depth, since it loses no precision at any ratio of far to near.
        let slope = near / (far - near);
        let projection = DMat4::from_cols(
            DVec4::X / (height * f64::from(pose.aspect)),
            DVec4::Y / height,
            DVec4::new(0.0, 0.0, slope, -1.0),
            DVec4::Z * near * (1.0 + slope),
        );
        self.note_matrices(view, projection, DEPTH_ZERO_TO_ONE | DEPTH_REVERSED, 0.0);
    }

    fn note_rectangle(&mut self, [min_x, min_y, max_x, max_y]: [f32; 4]) {
        let (min, max) = (wide([min_x, min_y, -1e30]), wide([max_x, max_y, 1e30]));
        let projection = DMat4::from_scale(2.0 / (max - min) * DVec3::new(1.0, 1.0, -1.0));
        self.note_matrices(
            DMat4::from_translation(-min.midpoint(max)),
            projection,
            DEPTH_MINUS_ONE_TO_ONE,
            0.0,
        );
    }
}

fn any_config(draw: &mut Draw) -> ViewConfig {
    let mut config = ViewConfig::default();
    config.flags &=
        !draw.dice.pick(&[0, 0, 0, 0, VIEW_EVENTS, VIEW_DRIVES_UPDATES, VIEW_OCCLUSION, VIEW_ZONES]);
    config.flags |= draw.dice.pick(&[0, 0, VIEW_FUSE_OCCLUDERS]);
    config.flags = draw.integer(&[config.flags]);
    config.layers = draw.layers();
    config.max_render_distance = draw.limit(60.0, 400.0);
    config.min_render_distance = config.max_render_distance * draw.number_among(&[1.0, 1.0, 0.3]);
    config.exit_delay = draw.number_among(&[config.exit_delay, config.exit_delay, 0.0]);
    config.margin = if draw.dice.chance(0.6) { 0.0 } else { draw.length(0.1, 10.0) };
    config.cost_budget = draw.number_among(&[INF, INF, 100.0]);
    config.max_occluders = draw.integer(&[8, 8, 1, MAX_VIEW_OCCLUDERS]);
    config.detail_scale = draw.number_among(&[1.0, 1.0, 0.4, 3.0]);
    config
}

impl Session {
    pub fn any_view(&mut self) -> ViewId {
        ViewId::from_bits(self.draw.id(self.views.keys().map(|view| view.to_bits()), &self.stale_ids))
    }

    #[track_caller]
    pub fn live_view(&mut self, id: ViewId) -> &mut View {
        self.views.get_mut(&id).expect("a call accepted a view that is not live")
    }

    pub fn add_view(&mut self) {
        for _ in 0..if self.draw.is_odd() && self.objects.len() < 500 { MAX_VIEWS } else { 1 } {
            let config = any_config(&mut self.draw);
            let (pointer, config) = self.draw.sized_input(config, ViewConfig::default());
            let id = self.draw.output();
            self.draw.must_fail |= self.views.len() == MAX_VIEWS as usize;
            if call!(self, cullis_view_add(pointer, id.start)) {
                assert!(self.views.insert(id.value(), View::new(config)).is_none());
                if self.draw.dice.chance(0.9) {
                    self.cut(id.value());
                }
            }
        }
    }

    pub fn remove_view(&mut self) {
        let id = self.any_view();
        self.draw.must_fail |= id == MAIN_VIEW;
        if call!(self, cullis_view_remove(id)) {
            assert!(self.views.remove(&id).is_some());
            for view in self.views.values_mut() {
                view.receiver.take_if(|camera| *camera == id);
            }
            self.stale_ids.push(id.to_bits());
        }
    }

    pub fn set_view_config(&mut self) {
        let (id, config) = (self.any_view(), any_config(&mut self.draw));
        let before = self.views.get(&id).map_or(config, |view| view.config);
        let (pointer, config) = self.draw.sized_input(config, before);
        if call!(self, cullis_view_set_config(id, pointer)) {
            self.trace(format_args!("  {id:?}: {config:?}"));
            assert_eq!(config, get!(self, sized cullis_view_get_config(id)));
            let (view, terms) = (self.live_view(id), |c: ViewConfig| (c.exit_delay, c.flags & VIEW_EVENTS));
            view.history.take_if(|_| view.has_stepped && terms(config) != terms(before));
            view.config = config;
        }
    }

    pub fn set_camera(&mut self) {
        let id = self.any_view();
        self.cut(id);
    }

    fn cut(&mut self, id: ViewId) {
        let (site, dice) = (self.draw.site, &mut self.draw.dice);
        let lens = dice.pick(&[Lens::Matrices, Lens::Matrices, Lens::Pose, Lens::Pose, Lens::Rectangle]);
        let eye = dice.in_cube(150.0);
        let inward = DQuat::from_rotation_arc(DVec3::NEG_Z, (dice.in_cube(80.0) - eye).normalize());
        let rotation = dice.pick(&[inward, inward, inward, DQuat::IDENTITY]);
        let stand = Camera { eye: site.center + eye * site.scale, rotation, ..Camera::PLAIN };
        let suits =
            |camera: &Camera| lens == Lens::Matrices || camera.orthographic == (lens == Lens::Rectangle);
        let camera = std::iter::repeat_with(|| stand.with_any_lens(dice, site.scale)).find(suits).unwrap();
        self.aim(id, lens, camera);
    }

    fn aim(&mut self, id: ViewId, lens: Lens, camera: Camera) {
        let draw = &mut self.draw;
        let is_remote = camera.eye.length() > 1e6 * camera.far.min(camera.near.abs() * 1e3);
        draw.may_fail |= is_remote || !(1e-6..1e6).contains(&camera.near.abs());
        match lens {
            Lens::None => return,
            Lens::Matrices => {
                let usual = [camera.view_matrix(), camera.projection()];
                let entries = usual.map(|matrix| {
                    let mut entries = matrix.into_iter();
                    let entries = draw.list(16, |draw| draw.number(entries.next().unwrap()));
                    <[f32; 16]>::try_from(entries).unwrap()
                });
                let [view, projection] = entries.map(|matrix| draw.input(matrix).cast());
                let depth_range = draw.integer(&[camera.depth_range]);
                if !call!(self, cullis_view_set_camera(id, view, projection, depth_range)) {
                    return;
                }
                self.trace(format_args!("  {id:?}: {entries:?} {depth_range}"));
                let [view, projection] = entries.map(|matrix| DMat4::from_cols_array(&matrix.map(f64::from)));
                let model = self.live_view(id);
                model.has_oracle = entries == usual && depth_range == camera.depth_range;
                if model.has_oracle {
                    model.note_matrices(view, projection, depth_range, f32::EPSILON.into());
                }
            }
            Lens::Pose => {
                let pose = CameraPose {
                    position: draw.point_at(camera.eye),
                    rotation: draw.numbers(camera.rotation.as_quat().to_array()),
                    vertical_fov: draw.number(2.0 * camera.half[1].atan() as f32),
                    aspect: draw.number((camera.half[0] / camera.half[1]) as f32),
                    near_distance: draw.number(camera.near as f32),
                    far_distance: draw.number(camera.far as f32),
                };
                let input = draw.input(pose);
                if !call!(self, cullis_view_set_camera_pose(id, input)) {
                    return;
                }
                self.trace(format_args!("  {id:?}: {pose:?}"));
                self.live_view(id).note_pose(pose);
            }
            Lens::Rectangle => {
                let (DVec3 { x, y, .. }, [width, height]) = (camera.eye, camera.half);
                let sides =
                    draw.numbers([x - width, y - height, x + width, y + height].map(|side| side as f32));
                // The model has no turned rectangle, so the plain call follows, with the same sides.
                if draw.dice.chance(0.5) {
                    let (angle, [a, b, c, d]) = (draw.number_among(&[0.0, 1.0, -40.0]), sides);
                    if !call!(self, cullis_view_set_camera_2d_turned(id, a, b, c, d, angle)) {
                        return;
                    }
                }
                if !call!(self, cullis_view_set_camera_2d(id, sides[0], sides[1], sides[2], sides[3])) {
                    return;
                }
                self.trace(format_args!("  {id:?}: {sides:?}"));
                self.live_view(id).note_rectangle(sides);
            }
        }
        let view = self.live_view(id);
        (view.lens, view.camera) = (lens, camera);
        view.has_oracle |= lens != Lens::Matrices;
    }

    /// Many steps of small motion, which is what proofs settle, with one kind of edit between them.
    pub fn drift(&mut self) {
        let (id, scale, dice) = (self.any_view(), self.draw.site.scale, &mut self.draw.dice);
        let travel = dice.direction() * dice.pick(&[0.0, 0.01, 0.1, 2.0]) * scale;
        let turn = DQuat::from_axis_angle(dice.direction(), dice.pick(&[0.0, 0.0, 0.001, 0.02]));
        let zoom = dice.pick(&[1.0, 1.0, 1.0, 1.005, 0.995]);
        let edits: [fn(&mut Self); 9] = [
            |_| {},
            |_| {},
            Self::edit_object,
            Self::edit_objects,
            Self::add_object,
            Self::set_options,
            Self::edit_occluder,
            Self::edit_surface,
            Self::edit_zone,
        ];
        let (edit, pulls) = (dice.pick(&edits), dice.chance(0.5));
        for _ in 0..dice.pick(&[3, 8, 20, 60]) {
            let Some(&View { lens, camera, .. }) =
                self.views.get(&id).filter(|_| self.work < crate::MAX_WORK)
            else {
                break;
            };
            let (rotation, half) =
                ((turn * camera.rotation).normalize(), camera.half.map(|half| half * zoom));
            self.aim(id, lens, Camera { eye: camera.eye + travel, rotation, half, ..camera });
            edit(self);
            self.step();
            if pulls {
                self.pull();
            }
        }
    }

    pub fn set_focus(&mut self) {
        let id = self.any_view();
        if self.draw.dice.chance(0.3) {
            call!(self, cullis_view_reset_focus(id)).then(|| self.live_view(id).sight.focus = None);
            return;
        }
        let [x, y, z] = self.draw.point();
        if call!(self, cullis_view_set_focus(id, x, y, z)) {
            let (view, focus) = (self.live_view(id), wide([x, y, z]));
            (view.sight.focus, view.span) = (Some(focus), view.span.max(focus.length()));
        }
    }

    pub fn set_clip_planes(&mut self) {
        let (id, count) = (self.any_view(), self.draw.integer(&[0, 1, 1, 2, MAX_CLIP_PLANES]).min(40));
        let planes = self.draw.list(count as usize, |draw| {
            let normal = draw.dice.direction();
            let point = draw.site.center - normal * draw.dice.between(-20.0, 200.0) * draw.site.scale;
            draw.may_fail |= draw.site.is_extreme;
            draw.numbers(normal.extend(-normal.dot(point)).as_vec4().to_array())
        });
        let input = self.draw.strided_input(&planes);
        self.draw.must_fail |= count > MAX_CLIP_PLANES;
        if call!(self, cullis_view_set_clip_planes(id, input.start.cast(), input.stride, count)) {
            self.trace(format_args!("  {id:?}: {planes:?}"));
            let plane = |plane: [f32; 4]| Plane::new(DVec4::from_array(plane.map(f64::from))).unwrap();
            self.live_view(id).sight.clip_planes = planes.into_iter().map(plane).collect();
        }
    }

    pub fn explain(&mut self) {
        let (view, id, reason, culprit) =
            (self.any_view(), self.any_object(), self.draw.output(), self.draw.output());
        if call!(self, cullis_view_why_hidden(view, id, reason.start, culprit.start)) {
            let is_disabled = self.objects.live(id).options.flags & OBJECT_DISABLED != 0;
            let reason = reason.value();
            assert!(reason <= HIDDEN_BY_RECEIVER);
            assert!(reason == HIDDEN_BY_NO_CAMERA || is_disabled == (reason == HIDDEN_BY_DISABLED));
        }
        let (view, id, visible) = (self.any_view(), self.any_object(), self.draw.output());
        call!(self, cullis_view_is_visible(view, id, visible.start)).then(|| self.objects.place(id));
    }

    pub fn draw_lines(&mut self) {
        let (view, flags) = (self.any_view(), self.draw.integer(&[LINES_ALL, LINES_FRUSTUM | LINES_SHADOWS]));
        let (distance, (lines, count)) = (self.draw.length(1.0, 1000.0), self.results());
        self.work += self.objects.len();
        if call!(self, cullis_view_debug_lines(view, flags, distance, lines.start, lines.count, count.start))
        {
            for line in lines.first(count.value().min(lines.count)) {
                let is_finite = wide(line.start).is_finite() && wide(line.finish).is_finite();
                assert!(is_finite && line.kind & flags != 0, "{line:?}");
            }
        }
    }
}
