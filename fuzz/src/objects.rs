//! Commands on objects, and their model.

use cullis::ffi::{object::*, objects::*};
use cullis::*;

use crate::draw::Draw;
use crate::host::Array;
use crate::rewinding::Past;
use crate::session::{Session, call, get};
use crate::support::placed::Placed;
use crate::support::solid::{Solid, wide};

/// Enough for buckets to split, and few enough for brute force.
const MAX_POPULATION: usize = 9000;

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub id: Id,
    pub shape: Shape,
    pub solid: Solid,
    pub options: ObjectOptions,
    pub last_update: f64,
    /// The step in which it was last handed out.
    pub updated_in: Option<u64>,
    /// The step in which a restart made the views forget it, unless its options have changed since.
    pub forgotten_in: Option<u64>,
    pub time_restarts: u32,
    /// A queue that is open goes by the flag as it was.
    pub was_ever_every_step: bool,
    /// `None` until a step has seen it.
    pub past: Option<Past>,
}

impl Object {
    pub fn center(&self) -> [f32; 3] {
        match self.shape {
            Shape::Box(shape) => shape.center,
            shape => shape.bounding_sphere().center,
        }
    }

    pub fn is_in(&self, layers: u32) -> bool {
        layers >> self.options.layer & 1 != 0
    }

    pub fn is_enabled_in(&self, layers: u32) -> bool {
        self.is_in(layers) && self.options.flags & OBJECT_DISABLED == 0
    }

    pub fn move_to(&mut self, center: [f32; 3]) {
        self.reshape(match self.shape {
            Shape::Box(shape) => OrientedBox { center, ..shape }.into(),
            shape => Sphere { center, ..shape.bounding_sphere() }.into(),
        });
    }

    fn set_options(&mut self, options: ObjectOptions) {
        let is_valid = options.flags & !(OBJECT_DISABLED | OBJECT_ALWAYS_ACTIVE | OBJECT_EVERY_STEP) == 0
            && (0.0..=MAX_COORDINATE).contains(&options.update_cost);
        assert!(is_valid, "accepted {options:?}");
        self.past.take_if(|_| options.layer != self.options.layer);
        if let Some(past) = &mut self.past {
            past.is_broken |= options.flags & OBJECT_DISABLED != 0;
        }
        (self.options, self.forgotten_in) = (options, None);
        self.was_ever_every_step |= options.flags & OBJECT_EVERY_STEP != 0;
    }

    fn reshape(&mut self, shape: Shape) {
        (self.shape, self.solid) = (shape, valid_solid(shape));
    }
}

pub fn valid_solid(shape: Shape) -> Solid {
    let (solid, limit) = (Solid::from(shape), f64::from(MAX_COORDINATE));
    let is_valid = solid.center.abs().cmple(glam::DVec3::splat(limit)).all()
        && (0.0..2.0 * limit).contains(&solid.reach(glam::DVec3::X));
    assert!(is_valid, "accepted {shape:?}");
    solid
}

#[derive(Default)]
pub struct Objects {
    all: Vec<Object>,
    /// Each id's place in `all`, by its index.
    places: Vec<usize>,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Object> {
        self.all.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Object> {
        self.all.iter_mut()
    }

    pub fn find(&self, id: Id) -> Option<&Object> {
        self.places.get(id.index()).and_then(|&place| self.all.get(place)).filter(|object| object.id == id)
    }

    #[track_caller]
    pub fn place(&self, id: Id) -> usize {
        assert!(self.find(id).is_some(), "{id:?} is not a live object");
        self.places[id.index()]
    }

    #[track_caller]
    pub fn live(&mut self, id: Id) -> &mut Object {
        let place = self.place(id);
        &mut self.all[place]
    }

    fn insert(&mut self, object: Object) {
        let index = object.id.index();
        self.places.resize(self.places.len().max(index + 1), usize::MAX);
        assert!(index > 0 && self.places[index] == usize::MAX, "the index of {object:?} is in use");
        self.places[index] = self.all.len();
        self.all.push(object);
    }

    fn remove(&mut self, id: Id) {
        let place = self.place(id);
        self.places[self.all[self.all.len() - 1].id.index()] = place;
        self.places[id.index()] = usize::MAX;
        self.all.swap_remove(place);
    }
}

fn any_options(draw: &mut Draw) -> ObjectOptions {
    let mut options = ObjectOptions::default();
    options.layer = draw.layer();
    options.flags = draw.integer(&[0, 0, 0, 0, 0, 0, OBJECT_ALWAYS_ACTIVE, OBJECT_DISABLED]);
    options.flags |= draw.dice.pick(&[0, 0, 0, 0, 0, OBJECT_EVERY_STEP]);
    options.importance = draw.number_among(&[1.0, 1.0, 0.0, 8.0]);
    options.user_data = draw.dice.bits() * draw.dice.below(2) as u64;
    options.cost = draw.number_among(&[1.0, 1.0, 0.0, 300.0]);
    options.update_cost = draw.number_among(&[1.0, 1.0, 1.0, 1.0, 0.0, 0.2, 100.0]);
    options
}

fn shapes<T: Into<Shape>>(shapes: Vec<T>) -> Vec<Shape> {
    shapes.into_iter().map(Into::into).collect()
}

impl Session {
    pub fn any_object(&mut self) -> Id {
        let place = self.draw.dice.below(self.objects.len().max(1));
        let live = self.objects.all.get(place).map(|object| object.id.to_bits());
        Id::from_bits(self.draw.id(live.into_iter(), &self.stale_ids))
    }

    /// Different live objects, unless one is odd.
    fn any_objects(&mut self) -> Vec<Id> {
        let (count, step) = (self.draw.dice.pick(&[0, 2, 9, 70, 600, 9000]), self.draw.dice.pick(&[1, 1, 3]));
        let start = self.draw.dice.below(self.objects.len() / 4 + 1);
        let mut ids: Vec<_> =
            self.objects.iter().skip(start).step_by(step).take(count).map(|o| o.id).collect();
        if self.draw.is_odd() {
            let (place, id) = (self.draw.dice.below(ids.len() + 1), self.any_object());
            ids.insert(place, id);
        }
        self.work += ids.len();
        ids
    }

    fn remember(&mut self, id: Id, shape: Shape, options: ObjectOptions) {
        let mut object = Object {
            id,
            shape,
            solid: valid_solid(shape),
            options,
            last_update: self.time,
            updated_in: None,
            forgotten_in: None,
            time_restarts: 0,
            was_ever_every_step: false,
            past: None,
        };
        object.set_options(options);
        self.objects.insert(object);
    }

    fn forget(&mut self, id: Id) {
        self.objects.remove(id);
        self.stale_ids.push(id.to_bits());
        self.forget_sight(id);
    }

    pub fn forget_sight(&mut self, id: Id) {
        self.views.values_mut().flat_map(|view| &mut view.history).for_each(|history| history.forget(id));
    }

    pub fn add_object(&mut self) {
        let options = any_options(&mut self.draw);
        let (pointer, options) = self.draw.sized_input(options, ObjectOptions::default());
        let id = self.draw.output();
        let added = if self.draw.dice.chance(0.5) {
            let sphere = self.draw.sphere();
            let input = self.draw.input(sphere);
            call!(self, cullis_object_add_sphere(input, pointer, id.start)).then_some(sphere.into())
        } else {
            let cuboid = self.draw.cuboid();
            let input = self.draw.input(cuboid);
            call!(self, cullis_object_add_box(input, pointer, id.start)).then_some(cuboid.into())
        };
        added.into_iter().for_each(|shape| self.remember(id.value(), shape, options));
    }

    pub fn add_objects(&mut self) {
        let draw = &mut self.draw;
        let count = draw.dice.pick(&[0, 3, 9, 40, 70, 150, 400, 400, 1200, 4000]);
        let count = count.min(MAX_POPULATION.saturating_sub(self.objects.len()));
        let options = any_options(draw);
        let (pointer, mut options) = draw.sized_input(options, ObjectOptions::default());
        let values = draw.list(count, |draw| draw.dice.bits());
        let (must_fail, data) = (draw.must_fail, draw.strided_input(&values));
        let data = if draw.dice.chance(0.5) { data } else { Array { start: std::ptr::null_mut(), ..data } };
        if data.start.is_null() {
            draw.must_fail = must_fail;
        }
        let ids = draw.strided_output(count as u32);
        macro_rules! add {
            ($function:ident, $shape:expr) => {{
                let list = draw.list(count, $shape);
                let Array { start, stride, count } = draw.strided_input(&list);
                call!(
                    self,
                    $function(start, stride, data.start, data.stride, count, pointer, ids.start, ids.stride)
                )
                .then(|| shapes(list))
            }};
        }
        let added = match draw.dice.chance(0.6) {
            true => add!(cullis_objects_add_spheres, Draw::sphere),
            false => add!(cullis_objects_add_boxes, Draw::cuboid),
        };
        self.work += 2 * count;
        let Some(added) = added else { return };
        self.trace(format_args!("  {count} with {options:?}"));
        for ((id, shape), value) in ids.first(ids.count).into_iter().zip(added).zip(values) {
            options.user_data = if data.start.is_null() { options.user_data } else { value };
            self.remember(id, shape, options);
        }
    }

    pub fn edit_object(&mut self) {
        let id = self.any_object();
        macro_rules! reshape {
            ($function:ident, $shape:expr) => {{
                let shape = $shape;
                let input = self.draw.input(shape);
                call!(self, $function(id, input)).then(|| self.objects.live(id).reshape(shape.into()))
            }};
        }
        match self.draw.dice.below(5) {
            0 => reshape!(cullis_object_set_sphere, self.draw.sphere()),
            1 => reshape!(cullis_object_set_box, self.draw.cuboid()),
            2 => call!(self, cullis_object_remove(id)).then(|| self.forget(id)),
            3 => {
                let [x, y, _] = self.draw.point();
                call!(self, cullis_object_move_2d(id, x, y)).then(|| {
                    let object = self.objects.live(id);
                    object.move_to([x, y, object.center()[2]])
                })
            }
            _ => {
                let [x, y, z] = self.draw.point();
                call!(self, cullis_object_move(id, x, y, z)).then(|| self.objects.live(id).move_to([x, y, z]))
            }
        };
    }

    pub fn edit_objects(&mut self) {
        let list = self.any_objects();
        let ids = self.draw.strided_input(&list);
        macro_rules! edit {
            ($function:ident, $value:expr, $note:expr) => {{
                let values = self.draw.list(list.len(), $value);
                let Array { start, stride, count } = self.draw.strided_input(&values);
                if call!(self, $function(ids.start, ids.stride, start.cast(), stride, count)) {
                    list.iter()
                        .zip(values)
                        .for_each(|(&id, value)| $note(self.objects.live(id), value.into()));
                }
            }};
        }
        let speed = self.draw.dice.pick(&[0.0, 0.02, 1.0, 15.0]) * self.draw.site.scale;
        let mut centers = list.iter().map(|&id| self.objects.find(id).map_or([0.0; 3], Object::center));
        let nudged = |draw: &mut Draw| {
            let center = wide(centers.next().unwrap()) + draw.dice.in_cube(1.0) * speed;
            draw.point_at(center)
        };
        match self.draw.dice.below(6) {
            0 => edit!(cullis_objects_set_spheres, Draw::sphere, Object::reshape),
            1 => edit!(cullis_objects_set_boxes, Draw::cuboid, Object::reshape),
            2 => edit!(cullis_objects_move, Draw::point, Object::move_to),
            _ => edit!(cullis_objects_move, nudged, Object::move_to),
        }
    }

    pub fn set_transforms(&mut self) {
        let list = self.any_objects();
        let all = self.draw.list(list.len(), |draw| {
            let (place, is_sheared) = (wide(draw.point()), draw.dice.chance(0.3));
            let Placed { bounds, matrix } = Placed::any(&mut draw.dice, place, draw.site.scale, is_sheared);
            Placed { bounds: draw.numbers(bounds), matrix: draw.numbers(matrix) }
        });
        let (bounds, matrices): (Vec<_>, Vec<_>) =
            all.iter().map(|placed| (placed.bounds, placed.matrix)).unzip();
        let ids = self.draw.strided_input(&list);
        let (bounds, matrices) = (self.draw.strided_input(&bounds), self.draw.strided_input(&matrices));
        let (low, first) = (bounds.start.cast(), matrices.start.cast());
        if !call!(
            self,
            cullis_objects_set_transforms(
                ids.start,
                ids.stride,
                low,
                bounds.stride,
                first,
                matrices.stride,
                ids.count
            )
        ) {
            return;
        }
        // Of an id that comes twice, the last counts.
        for (id, placed) in list.into_iter().zip(all).collect::<std::collections::BTreeMap<_, _>>() {
            let found = get!(self, cullis_object_get_shape(id));
            let shape = OrientedBox::new(found.center, found.half_extents, found.rotation).into();
            placed.assert_covered_by(shape);
            self.objects.live(id).reshape(shape);
        }
    }

    pub fn remove_objects(&mut self) {
        let list = self.any_objects();
        let ids = self.draw.strided_input(&list);
        if call!(self, cullis_objects_remove(ids.start, ids.stride, ids.count)) {
            list.into_iter().for_each(|id| self.forget(id));
        }
    }

    /// Sometimes of many objects, since only one call at a time can change a layer or a flag.
    pub fn set_options(&mut self) {
        for _ in 0..self.draw.dice.pick(&[1, 1, 1, 60]) {
            let (id, options) = (self.any_object(), any_options(&mut self.draw));
            let before = self.objects.find(id).map_or(options, |object| object.options);
            let (pointer, options) = self.draw.sized_input(options, before);
            if call!(self, cullis_object_set_options(id, pointer)) {
                self.objects.live(id).set_options(options);
            }
        }
    }

    fn ids_in(&mut self, layers: u32) -> Vec<Id> {
        self.work += self.objects.len() / 4;
        self.objects.iter().filter(|object| object.is_in(layers)).map(|object| object.id).collect()
    }

    pub fn clear_objects(&mut self) {
        let layers = self.draw.integer(&[0b10, 1 << 7, !1, 1 << 31, u32::MAX]);
        assert!(call!(self, cullis_objects_clear(layers)));
        self.ids_in(layers).into_iter().for_each(|id| self.forget(id));
    }

    pub fn list_objects(&mut self) {
        let layers = self.draw.layers();
        let expected = self.ids_in(layers).len();
        let (ids, count) = self.results();
        if call!(self, cullis_objects_list(layers, ids.start, ids.count, count.start)) {
            assert_eq!(count.value() as usize, expected);
            let listed = ids.first(count.value().min(ids.count));
            assert!(listed.into_iter().all(|id| self.objects.live(id).is_in(layers)));
        }
        assert_eq!(get!(self, cullis_objects_count(layers)) as usize, expected);
    }

    pub fn read_object(&mut self) {
        let (id, shape) = (self.any_object(), self.draw.output());
        // SAFETY: the world is live.
        assert_eq!(unsafe { cullis_object_is_tracked(self.worlds[0], id) }, self.objects.find(id).is_some());
        if call!(self, cullis_object_get_shape(id, shape.start)) {
            let (shape, object) = (shape.value(), self.objects.live(id));
            assert_eq!(
                (shape.center, shape.radius),
                (object.center(), object.shape.bounding_sphere().radius)
            );
        }
    }

    pub fn check_objects(&self) {
        for object in self.objects.iter().step_by(self.objects.len() / 200 + 1) {
            assert_eq!(object.options, get!(self, sized cullis_object_get_options(object.id)));
            assert_eq!(object.center(), get!(self, cullis_object_get_shape(object.id)).center);
            self.check_elapsed(object, get!(self, cullis_object_get_elapsed(object.id)));
        }
    }
}
