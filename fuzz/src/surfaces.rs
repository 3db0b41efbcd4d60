//! Commands on meshes, heightfields and the depth buffer, and their model.

use std::ptr::null;

use cullis::ffi::{debug::*, occluder::*};
use cullis::*;
use glam::{DAffine3, DMat4, DVec3, Mat4};

use crate::draw::Draw;
use crate::session::{Session, call};
use crate::support::rays::blocker::{Blocker, Caster, Form};
use crate::support::rays::ground::Ground;
use crate::support::rays::viewer::Viewer;
use crate::support::solid::{Solid, narrow, wide};
use crate::views::{Lens, View};

const MAX_SURFACES: usize = 5;
const PIXELS: u32 = DEPTH_BUFFER_WIDTH * DEPTH_BUFFER_HEIGHT;

pub struct Surface {
    pub blocker: Blocker,
    /// Whether it ever had an odd number, which rays in double precision may not follow.
    is_odd: bool,
}

/// A matrix for a surface about 1 across, or null. Also gives what the library should make of it.
fn any_matrix(draw: &mut Draw, form: &Form) -> (*const f32, DAffine3) {
    if draw.dice.chance(0.1) {
        return (null(), DAffine3::IDENTITY);
    }
    let size = DVec3::from_array([(); 3].map(|()| draw.dice.between(80.0, 300.0))) * draw.site.scale;
    let scale = match form {
        Form::Field(ground) => size / DVec3::new(ground.columns as f64, 4.0, ground.rows as f64),
        _ => size * draw.dice.pick(&[1.0, 1.0, -1.0]),
    };
    let rotations = [glam::DQuat::IDENTITY, draw.dice.rotation()];
    let place = draw.site.center + draw.dice.in_cube(80.0) * draw.site.scale;
    let usual = DMat4::from_scale_rotation_translation(scale, draw.dice.pick(&rotations), place);
    draw.may_fail |= draw.site.is_extreme;
    let mut usual = usual.as_mat4().to_cols_array().into_iter();
    let entries: [f32; 16] = draw.list(16, |draw| draw.number(usual.next().unwrap())).try_into().unwrap();
    let start = draw.optional_input(entries);
    draw.must_fail |= !start.is_null() && !entries.iter().all(|entry| entry.is_finite());
    let matrix = if start.is_null() { Mat4::IDENTITY } else { Mat4::from_cols_array(&entries) };
    (start.cast(), DAffine3::from_mat4(matrix.as_dmat4()))
}

fn is_coordinate(value: f32) -> bool {
    value.abs() <= MAX_COORDINATE
}

impl Session {
    fn file_surface(&mut self, id: OccluderId, form: Form, to_world: DAffine3, is_odd: bool) {
        let surface = Surface { blocker: Blocker { form, to_world }, is_odd };
        assert!(!self.occluders.contains_key(&id) && self.surfaces.insert(id, surface).is_none());
    }

    pub fn add_mesh(&mut self) {
        if self.surfaces.len() == MAX_SURFACES {
            return self.edit_surface();
        }
        let draw = &mut self.draw;
        let count = draw.dice.pick(&[3, 4, 9, 60]);
        let vertices = draw.list(count, |draw| {
            let usual = narrow(draw.dice.in_cube(0.5));
            draw.numbers(usual)
        });
        let index_count = 3 * draw.dice.pick(&[0, 1, 4, 20, 150]) + usize::from(draw.is_odd());
        let indices = draw.list(index_count, |draw| {
            let usual = draw.dice.below(count) as u32;
            draw.integer(&[usual])
        });
        let index_size = draw.integer(&[2, 4]);
        let short: Vec<_> = indices.iter().map(|&index| index as u16).collect();
        let (start, indices) = match index_size {
            2 => (draw.packed_input(&short).cast(), short.into_iter().map(u32::from).collect()),
            _ => (draw.packed_input(&indices).cast(), indices),
        };
        draw.must_fail |= ![2, 4].contains(&index_size)
            || !index_count.is_multiple_of(3)
            || indices.iter().any(|&index| index as usize >= count)
            || !vertices.as_flattened().iter().copied().all(is_coordinate);
        let (input, form) = (draw.strided_input(&vertices), Form::Mesh(vertices, indices));
        let ((matrix, to_world), id) = (any_matrix(draw, &form), draw.output());
        let (is_odd, points, index_count) = (draw.may_fail, input.start.cast(), index_count as u32);
        self.work += index_count as usize;
        if call!(
            self,
            cullis_occluder_add_mesh(
                points,
                input.stride,
                input.count,
                start,
                index_size,
                index_count,
                matrix,
                id.start
            )
        ) {
            self.file_surface(id.value(), form, to_world, is_odd);
        }
    }

    pub fn add_heightfield(&mut self) {
        if self.surfaces.len() == MAX_SURFACES {
            return self.edit_surface();
        }
        let draw = &mut self.draw;
        let [columns, rows] = [(); 2].map(|()| draw.integer(&[2, 3, 9, 40]));
        let is_valid = [columns, rows].iter().all(|side| (2..=MAX_HEIGHTFIELD_SIDE).contains(side));
        // A valid size that is too large to play with is cut down.
        let rows = if is_valid && columns * rows > 20_000 { 2 } else { rows };
        let (count, holes) =
            (if is_valid { columns * rows } else { 4 }, draw.dice.pick(&[0.0, 0.0, 0.02, 1.0]));
        let heights = draw.list(count as usize, |draw| {
            let usual = if draw.dice.chance(holes) { f32::NAN } else { draw.dice.between(0.0, 1.0) as f32 };
            draw.number(usual)
        });
        draw.must_fail |=
            !is_valid || !heights.iter().all(|&height| height.is_nan() || is_coordinate(height));
        let input = draw.strided_input(&heights);
        let form = Form::Field(Ground::new(heights, columns as usize, rows as usize));
        let ((matrix, to_world), id) = (any_matrix(draw, &form), draw.output());
        let is_odd = draw.may_fail;
        self.work += count as usize / 4;
        if call!(
            self,
            cullis_occluder_add_heightfield(input.start, input.stride, columns, rows, matrix, id.start)
        ) {
            self.file_surface(id.value(), form, to_world, is_odd);
        }
    }

    /// Now and then it takes a surface for a box, or a box for a surface.
    pub fn edit_surface(&mut self) {
        let action = self.draw.dice.below(10);
        let id = match self.draw.is_odd() != (action == 2) {
            true => self.draw.id(self.occluders.keys().map(|id| id.to_bits()), &self.stale_ids),
            false => self.draw.id(self.surfaces.keys().map(|id| id.to_bits()), &self.stale_ids),
        };
        let id = OccluderId::from_bits(id);
        let form = self.surfaces.get(&id).map(|surface| surface.blocker.form.clone());
        match action {
            0 | 1 => self.remove_occluder(id),
            2 => {
                let shape = self.draw.output();
                self.draw.must_fail |= !self.occluders.contains_key(&id);
                call!(self, cullis_occluder_get_box(id, shape.start))
                    .then(|| assert_eq!(shape.value().center, self.occluders[&id].center));
            }
            _ => {
                self.draw.must_fail |= form.is_none();
                let form = form.unwrap_or(Form::Mesh(Vec::new(), Vec::new()));
                let (matrix, to_world) = any_matrix(&mut self.draw, &form);
                self.draw.may_fail |= self.surfaces.get(&id).is_some_and(|surface| surface.is_odd);
                let is_odd = self.draw.may_fail;
                if call!(self, cullis_occluder_set_transform(id, matrix)) {
                    self.surfaces.insert(id, Surface { blocker: Blocker { form, to_world }, is_odd });
                }
            }
        }
    }

    pub fn read_depth_buffer(&mut self) {
        let (view, capacity) =
            (self.any_view(), self.draw.dice.pick(&[0, 7, PIXELS - 1, PIXELS, PIXELS + 1]));
        let (depths, count) = (self.draw.buffer::<f32>(capacity), self.draw.output());
        self.work += capacity as usize / 20;
        if call!(self, cullis_view_depth_buffer(view, depths.start, depths.count, count.start)) {
            assert_eq!(count.value(), PIXELS);
            let depths = depths.first(capacity.min(PIXELS));
            assert!(!depths.iter().any(|depth| depth.is_nan()), "a depth is NaN");
            self.count("covered pixels", depths.iter().filter(|depth| depth.is_finite()).count());
        }
    }

    /// For missing objects that the boxes do not cover. A depth buffer may hide them if no ray on screen reaches them.
    pub fn check_hidden_by_depth(&self, id: ViewId, view: &View, missing: &[(Id, Solid)]) {
        let boxes = self.occluders.values().map(|&shape| Blocker::from(shape));
        let blockers: Vec<_> =
            self.surfaces.values().map(|surface| surface.blocker.clone()).chain(boxes).collect();
        let viewer = Viewer::new(&view.sight, view.lens == Lens::Rectangle);
        let has_rays = !self.surfaces.values().any(|surface| surface.is_odd);
        let caster = has_rays.then(|| Caster::new(&viewer, &blockers, self.shifted));
        for &(object, solid) in missing {
            // SAFETY: the world is live, and both outputs have room for a number.
            let reason = self
                .get(|world, reason, _| unsafe { cullis_view_why_hidden(world, id, object, reason, &mut 0) });
            let is_seen = caster.as_ref().is_some_and(|caster| {
                solid.samples().step_by(5).any(|point| caster.sees(point) == Some(true))
            });
            assert!(!is_seen, "a ray reaches {solid:?}, which is missing from {id:?}: {:?}", view.sight);
            assert_eq!(reason, HIDDEN_BY_OCCLUDER, "{solid:?} is missing from {id:?}");
        }
        self.count("rays cast at surfaces", if has_rays { missing.len() } else { 0 });
    }

    pub fn shift_surfaces(&mut self, offset: [f32; 3]) {
        self.surfaces.values_mut().for_each(|surface| surface.blocker.to_world.translation += wide(offset));
    }
}
