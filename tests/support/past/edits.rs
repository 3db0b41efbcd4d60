//! Every call that changes what a history keeps.

use cullis::*;

use super::blending::moved_to;
use super::play::Play;
use crate::support::placed::Placed;
use crate::support::play::LAYERS;
use crate::support::solid::{narrow, wide};
use crate::support::with;
use crate::support::workload::in_layer;

/// A centre that cannot be read in place.
struct Boxed(Box<[f32; 3]>);

impl AsRef<[f32; 3]> for Boxed {
    fn as_ref(&self) -> &[f32; 3] {
        &self.0
    }
}

impl Play {
    pub(super) const WAYS_TO_CHANGE: usize = 12;

    pub(super) fn any_place(&mut self) -> [f32; 3] {
        narrow(self.center + self.dice.in_cube(30.0 * self.scale))
    }

    fn any_size(&mut self) -> f32 {
        (self.dice.magnitude(0.2, 3.0) * self.dice.pick(&[1.0, 1.0, 1.0, 1.0, 0.0, 5.0]) * self.scale) as f32
    }

    fn any_box(&mut self, center: [f32; 3]) -> OrientedBox {
        let rotation = self.dice.rotation().as_quat().to_array();
        OrientedBox::new(center, [(); 3].map(|()| self.any_size()), rotation)
    }

    fn any_layer(&mut self) -> u32 {
        if self.dice.chance(0.5) { 0 } else { self.dice.pick(&LAYERS) }
    }

    fn note_added(&mut self, id: Id, options: ObjectOptions) {
        self.model.add(id, self.world.shape(id).unwrap(), options);
    }

    pub(super) fn add_batch(&mut self, count: usize, layer: u32) {
        let (options, mut ids) = (in_layer(layer), vec![Id::default(); count]);
        let places: Vec<_> = (0..count).map(|_| self.any_place()).collect();
        if self.dice.chance(0.5) {
            let spheres: Vec<_> = places.iter().map(|&at| Sphere::new(at, self.any_size())).collect();
            self.call(|world| world.add_spheres(&spheres, None, &options, &mut ids));
        } else {
            let boxes: Vec<_> = places.iter().map(|&at| self.any_box(at)).collect();
            self.call(|world| world.add_boxes(&boxes, None, &options, &mut ids));
        }
        ids.into_iter().for_each(|id| self.note_added(id, options));
    }

    fn add_one(&mut self) {
        let flags = self.dice.pick(&[0, 0, 0, OBJECT_DISABLED]);
        let (options, place) = (with!(in_layer(self.any_layer()), flags = flags), self.any_place());
        let (sphere, cuboid) = (Sphere::new(place, self.any_size()), self.any_box(place));
        let id = match self.dice.chance(0.5) {
            true => self.call(|world| world.add_sphere(sphere, &options)),
            false => self.call(|world| world.add_box(cuboid, &options)),
        };
        self.note_added(id, options);
    }

    /// Moves or reshapes the objects in one of the `WAYS_TO_CHANGE`.
    pub(super) fn change(&mut self, ids: &[Id], way: usize) {
        let speed = self.dice.pick(&[0.0, 0.3, 0.3, 2.0, 30.0]) * self.scale;
        let shapes: Vec<_> = ids.iter().map(|id| self.model.objects[id].shape).collect();
        let mut nudged = |shape: &Shape| {
            let travel = self.dice.in_cube(speed) * self.dice.pick(&[1.0, 1.0, 1.0, 0.0]);
            narrow(wide(shape.bounding_sphere().center) + travel)
        };
        let centers: Vec<_> = shapes.iter().map(&mut nudged).collect();
        let spheres: Vec<_> = centers.iter().map(|&at| Sphere::new(at, self.any_size())).collect();
        let mut boxes: Vec<_> = centers.iter().map(|&at| self.any_box(at)).collect();
        if way == 7 {
            // They only turn, which their bounding spheres do not show.
            for (new, old) in boxes.iter_mut().zip(&shapes) {
                if let Shape::Box(old) = old {
                    *new = old.with_rotation(new.rotation);
                }
            }
        }
        match way {
            0..3 => self.call(|world| world.move_objects(ids, &centers)),
            3 => {
                let boxed: Vec<_> = centers.iter().map(|&center| Boxed(center.into())).collect();
                self.call(|world| world.move_objects_to(ids, &boxed));
            }
            4 => self.call(|world| world.set_spheres(ids, &spheres)),
            5 => {
                let placed = |&at: &_| Placed::any(&mut self.dice, wide(at), self.scale, false);
                let (bounds, matrices): (Vec<_>, Vec<_>) =
                    centers.iter().map(placed).map(|placed| (placed.bounds, placed.matrix)).unzip();
                self.call(|world| world.set_transforms(ids, &bounds, &matrices));
            }
            6 | 7 => self.call(|world| world.set_boxes(ids, &boxes)),
            _ => {}
        }
        for (i, &id) in ids.iter().enumerate() {
            match way {
                8 => self.call(|world| world.move_object(id, centers[i])),
                9 => self.call(|world| world.move_object_2d(id, [centers[i][0], centers[i][1]])),
                10 => self.call(|world| world.set_sphere(id, spheres[i])),
                11 => self.call(|world| world.set_box(id, boxes[i])),
                _ => {}
            }
            // An id that comes twice may move and come back, which the world's last shape would not show.
            let shape = match way {
                0..4 => moved_to(shapes[i], centers[i]),
                4 => spheres[i].into(),
                6 | 7 => boxes[i].into(),
                _ => self.world.shape(id).unwrap(),
            };
            self.model.object(id).reshape(shape);
        }
    }

    fn set_options(&mut self, id: Id, edit: impl FnOnce(&mut ObjectOptions)) {
        let mut options = self.model.object(id).options;
        edit(&mut options);
        self.call(|world| world.set_object_options(id, &options));
        self.model.object(id).set_options(options);
    }

    /// Toggles or changes one of the objects.
    pub(super) fn flicker(&mut self, ids: &[Id]) {
        let (place, way) = (self.dice.below(ids.len().max(1)), self.dice.below(2 * Self::WAYS_TO_CHANGE));
        match ids.get(place) {
            Some(&id) if way < Self::WAYS_TO_CHANGE => self.change(&[id], way),
            Some(&id) => self.set_options(id, |options| options.flags ^= OBJECT_DISABLED),
            None => {}
        }
    }

    pub(super) fn edit(&mut self) {
        let all: Vec<_> = self.model.objects.keys().copied().collect();
        if all.is_empty() {
            return self.add_one();
        }
        // Half the edits go to a few objects, so that they follow one another closely.
        let all = &all[..if self.dice.chance(0.5) { all.len().min(4) } else { all.len() }];
        let (id, layer) = (self.dice.pick(all), self.any_layer());
        match self.dice.below(14) {
            0 => self.add_one(),
            1 => self.add_batch(3, layer),
            2 | 3 => {
                self.call(|world| world.remove_object(id));
                self.model.objects.remove(&id);
            }
            4 => {
                let flags = self.dice.pick(&[RestartFlags::all(), RestartFlags::HISTORY, RestartFlags::TIME]);
                self.call(|world| world.restart_object(id, flags));
                if flags.contains(RestartFlags::HISTORY) {
                    self.model.object(id).restart();
                }
            }
            5 => {
                let flags = self.dice.pick(&[0, 0, OBJECT_DISABLED]);
                self.set_options(id, |options| (options.layer, options.flags) = (layer, flags));
            }
            6 => self.set_options(id, |options| options.user_data += 1),
            7..10 => self.flicker(&[id]),
            _ => {
                let ids: Vec<_> = (0..self.dice.pick(&[1, 2, 12])).map(|_| self.dice.pick(all)).collect();
                let way = self.dice.below(Self::WAYS_TO_CHANGE);
                self.change(&ids, way);
            }
        }
    }

    pub(super) fn upheave(&mut self) {
        let layer = self.any_layer();
        match self.dice.below(8) {
            0..4 => self.configure(layer, &[0.0, 0.01, 0.1, 0.25, 0.5, 1.0]),
            4 if layer != 0 => {
                self.world.clear_objects(1 << layer);
                self.model.objects.retain(|_, object| object.options.layer != layer);
            }
            5 => self.add_batch(40, layer),
            _ => {
                let nudge = self.dice.in_cube(4096.0);
                let offset = narrow(self.dice.pick(&[nudge, nudge, -self.center]));
                self.call(|world| world.shift_origin(offset));
                self.model.shift(offset);
                self.center += wide(offset);
            }
        }
    }
}
