//! Random edits of every kind, made to a play's worlds and to its model.

use cullis::*;
use glam::DVec3;

use super::dice::Dice;
use super::play::{LAYERS, Layout, Object, Play, Zone};
use super::solid::{narrow, wide};
use super::{INF, unbudgeted_layer, with};

impl Play {
    pub(super) fn populate(&mut self) {
        while self.objects.len() < self.setting.objects {
            let count = self.dice.below(200.min(self.setting.objects / 8 + 1)) + 1;
            self.add_objects(count.min(self.setting.objects - self.objects.len()));
        }
        // New dice, so that a failing play keeps its cameras and scenery while its objects are shrunk.
        self.dice = Dice::new(!self.setting.seed);
        (0..self.setting.views).for_each(|_| self.add_view());
        (0..self.setting.occluders).for_each(|_| self.add_occluder());
        (0..self.setting.zones).for_each(|_| self.add_zone());
        (0..self.setting.zones).for_each(|zone| self.relist_zone(zone));
        self.set_any_bands(LAYERS[1]);
    }

    fn set_any_bands(&mut self, layer: u32) {
        let edges = [30.0, 70.0, 150.0].map(|edge| (edge * self.setting.scale) as f32);
        let count = self.dice.pick(&[3, 3, 1, 0]);
        self.each(|world| world.set_bands(layer, &edges[..count], edges[0] / 10.0));
    }

    pub fn any_place(&mut self) -> DVec3 {
        let mut site = Dice::new(self.setting.seed ^ self.dice.below(40) as u64);
        let place = match self.setting.layout {
            _ if self.dice.chance(0.001) => self.dice.direction() * 1e6,
            Layout::Cube => self.dice.in_cube(200.0),
            Layout::Flat => self.dice.in_cube(200.0).with_y(0.0),
            Layout::Towns => site.in_cube(180.0) + self.dice.in_cube(20.0),
            Layout::Piles if self.dice.chance(0.7) => site.in_cube(150.0),
            Layout::Piles => self.dice.in_cube(200.0),
        };
        self.center + place * self.setting.scale
    }

    fn any_size(&mut self) -> f32 {
        let size = match self.dice.below(200) {
            0..4 => 0.0,
            4 => self.dice.magnitude(20.0, 5000.0),
            _ => self.dice.magnitude(0.1, 3.0),
        };
        (size * self.setting.scale) as f32
    }

    fn any_sphere(&mut self) -> Sphere {
        Sphere::new(narrow(self.any_place()), self.any_size())
    }

    fn any_box(&mut self) -> OrientedBox {
        let half_extents = [(); 3].map(|()| self.any_size());
        self.box_of(half_extents)
    }

    fn box_of(&mut self, half_extents: [f32; 3]) -> OrientedBox {
        let aligned = OrientedBox::aligned(narrow(self.any_place()), half_extents);
        let rotation = self.dice.rotation().to_array().map(|value| value as f32);
        if self.dice.chance(0.3) { aligned } else { OrientedBox { rotation, ..aligned } }
    }

    fn any_options(&mut self) -> ObjectOptions {
        let dice = &mut self.dice;
        with!(
            ObjectOptions::default(),
            layer = if dice.chance(0.5) { 0 } else { dice.pick(&LAYERS) },
            flags = if dice.chance(0.9) { 0 } else { dice.below(8) as u32 },
            importance = dice.pick(&[1.0, 1.0, 1.0, 0.0, 0.25, 8.0]),
            user_data = if dice.chance(0.5) { dice.bits() } else { 0 },
            cost = dice.pick(&[1.0, 1.0, 0.0, 300.0]),
            update_cost = dice.pick(&[1.0, 1.0, 1.0, 0.0, 0.01, 100.0]),
        )
    }

    pub fn add_objects(&mut self, count: usize) {
        let options = self.any_options();
        let user_data: Vec<_> = (0..count).map(|_| self.dice.bits()).collect();
        let user_data = self.dice.chance(0.5).then_some(&user_data[..]);
        let mut ids = vec![Id::default(); count];
        let shapes: Vec<Shape> = if self.dice.chance(0.6) {
            let spheres: Vec<_> = (0..count).map(|_| self.any_sphere()).collect();
            self.each(|world| {
                world.add_spheres(&spheres, user_data, &options, &mut ids).map(|()| ids[count - 1])
            });
            spheres.into_iter().map(Shape::from).collect()
        } else {
            let boxes: Vec<_> = (0..count).map(|_| self.any_box()).collect();
            self.each(|world| {
                world.add_boxes(&boxes, user_data, &options, &mut ids).map(|()| ids[count - 1])
            });
            boxes.into_iter().map(Shape::from).collect()
        };
        for (i, (id, shape)) in ids.into_iter().zip(shapes).enumerate() {
            self.remember(
                id,
                shape,
                with!(options, user_data = user_data.map_or(options.user_data, |all| all[i])),
            );
        }
    }

    fn add_object(&mut self) {
        let (options, sphere, cuboid) = (self.any_options(), self.any_sphere(), self.any_box());
        let (id, shape) = match self.dice.chance(0.5) {
            true => (self.each(|world| world.add_sphere(sphere, &options)), sphere.into()),
            false => (self.each(|world| world.add_box(cuboid, &options)), cuboid.into()),
        };
        self.remember(id, shape, options);
    }

    fn remember(&mut self, id: Id, shape: Shape, options: ObjectOptions) {
        self.places.resize(self.places.len().max(id.index() + 1), usize::MAX);
        assert_eq!(self.places[id.index()], usize::MAX, "the index of {id:?} is in use");
        self.places[id.index()] = self.objects.len();
        self.objects.push(Object { id, shape, solid: shape.into(), options });
        self.ledgers.iter_mut().for_each(|ledger| ledger.add(id, self.time));
    }

    fn forget(&mut self, id: Id) {
        let place = self.places[id.index()];
        self.places[self.objects.last().unwrap().id.index()] = place;
        self.places[id.index()] = usize::MAX;
        self.objects.swap_remove(place);
        self.ledgers.iter_mut().for_each(|ledger| ledger.forget(id));
    }

    fn note_shape(&mut self, id: Id, shape: Shape) {
        let object = &mut self.objects[self.places[id.index()]];
        (object.shape, object.solid) = (shape, shape.into());
    }

    pub fn note_center(&mut self, id: Id, center: [f32; 3]) {
        match self.object(id).shape {
            Shape::Box(shape) => self.note_shape(id, OrientedBox { center, ..shape }.into()),
            shape => self.note_shape(id, Sphere { center, ..shape.bounding_sphere() }.into()),
        }
    }

    /// Up to `count` different objects.
    fn any_ids(&mut self, count: usize) -> Vec<Id> {
        let start = self.dice.below(self.objects.len());
        self.objects.iter().skip(start).step_by(3).take(count).map(|object| object.id).collect()
    }

    fn move_all(&mut self, ids: &[Id], centers: &[[f32; 3]]) {
        match self.dice.chance(0.5) {
            true => self.each(|world| world.move_objects(ids, centers)),
            false => self
                .each(|world| ids.iter().zip(centers).try_for_each(|(&id, &to)| world.move_object(id, to))),
        }
        ids.iter().zip(centers).for_each(|(&id, &center)| self.note_center(id, center));
    }

    /// Moves every `stride`th object, each along a line of its own.
    pub fn advance_movers(&mut self, stride: usize, speed: f64) {
        let step =
            |object: &Object| Dice::new(object.id.to_bits().into()).in_cube(speed * self.setting.scale);
        let movers = self.objects.iter().step_by(stride);
        let (ids, centers): (Vec<_>, Vec<_>) =
            movers.map(|object| (object.id, narrow(object.solid.center + step(object)))).unzip();
        self.move_all(&ids, &centers);
    }

    pub fn remove_object(&mut self, id: Id) {
        self.each(|world| world.remove_object(id));
        self.forget(id);
    }

    pub fn remove_objects(&mut self, count: usize) {
        let ids = self.any_ids(count);
        match ids[..] {
            [id] => self.each(|world| world.remove_object(id)),
            _ => self.each(|world| world.remove_objects(&ids)),
        }
        ids.into_iter().for_each(|id| self.forget(id));
    }

    pub fn edit_objects(&mut self) {
        if self.objects.len() <= self.setting.objects / 2 {
            return self.add_objects(self.setting.objects / 8 + 1);
        }
        let count = self.dice.pick(&[1, 1, 1, 2, 9, 40]);
        let ids = self.any_ids(count);
        match self.dice.below(10) {
            0 if count == 1 => self.add_object(),
            0 => self.add_objects(count),
            1 => self.remove_objects(count),
            2 => {
                let centers: Vec<_> = ids.iter().map(|_| narrow(self.any_place())).collect();
                self.move_all(&ids, &centers);
            }
            3 | 4 => {
                let nudge =
                    self.dice.direction() * self.dice.pick(&[0.0, 0.01, 1.0, 15.0]) * self.setting.scale;
                let centers: Vec<_> =
                    ids.iter().map(|&id| narrow(self.object(id).solid.center + nudge)).collect();
                self.move_all(&ids, &centers);
            }
            5 | 6 => self.reshape(&ids),
            7 => ids.into_iter().for_each(|id| self.restart(id)),
            _ => {
                for id in ids {
                    let options = self.any_options();
                    self.each(|world| world.set_object_options(id, &options));
                    self.objects[self.places[id.index()]].options = options;
                }
            }
        }
    }

    pub fn restart(&mut self, id: Id) {
        let flags = RestartFlags::from_bits_retain(self.dice.below(8) as u32);
        self.each(|world| world.restart_object(id, flags));
        for ledger in &mut self.ledgers {
            if flags.contains(RestartFlags::SIGHT) {
                ledger.forget(id);
            }
            if flags.contains(RestartFlags::TIME) {
                ledger.add(id, self.time);
            }
        }
    }

    fn reshape(&mut self, ids: &[Id]) {
        let in_place = self.dice.chance(0.7);
        let (mut spheres, mut boxes) = (Vec::new(), Vec::new());
        for &id in ids {
            let center = narrow(if in_place { self.object(id).solid.center } else { self.any_place() });
            spheres.push(Sphere { center, ..self.any_sphere() });
            boxes.push(OrientedBox { center, ..self.any_box() });
        }
        let round = self.dice.chance(0.5);
        if !round && ids.len().is_multiple_of(2) {
            return self.set_transforms(ids, &boxes);
        }
        self.each(|world| match (round, ids) {
            (true, &[id]) => world.set_sphere(id, spheres[0]),
            (false, &[id]) => world.set_box(id, boxes[0]),
            (true, _) => world.set_spheres(ids, &spheres),
            (false, _) => world.set_boxes(ids, &boxes),
        });
        for (i, &id) in ids.iter().enumerate() {
            self.note_shape(id, if round { spheres[i].into() } else { boxes[i].into() });
        }
    }

    /// Gives the boxes as a cube under matrices. Rounding widens them, so the oracle is told the results.
    fn set_transforms(&mut self, ids: &[Id], boxes: &[OrientedBox]) {
        let matrix = |shape: &OrientedBox| {
            let rotation = glam::Quat::from_array(shape.rotation).normalize();
            glam::Mat4::from_scale_rotation_translation(
                shape.half_extents.into(),
                rotation,
                shape.center.into(),
            )
        };
        let matrices: Vec<_> = boxes.iter().map(matrix).collect();
        let bounds = vec![[-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]; ids.len()];
        self.each(|world| world.set_transforms_from(ids, &bounds, &matrices));
        for &id in ids {
            self.note_shape(id, self.worlds[0].shape(id).unwrap());
        }
    }

    /// One of the rare changes that touch a whole world, layer or view.
    pub fn upheave(&mut self) {
        let (scale, layer) = (self.setting.scale, self.dice.pick(&LAYERS));
        match self.dice.below(9) {
            0 => {
                let size = (self.dice.pick(&[0.0, 0.0, 0.5, 7.0, 40.0, 3000.0]) * scale) as f32;
                // A budget that is never reached, so that batches are timed and every update still goes.
                let budget = self.dice.pick(&[INF, 1e6]);
                self.each(|world| {
                    world.set_config(&with!(world.config(), voxel_size = size, update_budget = budget))
                });
            }
            1 => {
                let offset = self.dice.in_cube(1.0) * self.dice.pick(&[3.0, 4096.0]) * scale;
                let offset = if self.dice.chance(0.3) { -self.center } else { offset };
                self.shift_origin(narrow(offset));
            }
            2 if layer != 0 => {
                self.each(|world| {
                    world.clear_objects(1 << layer);
                    Ok(())
                });
                let cleared = self.objects.iter().filter(|object| object.options.layer == layer);
                cleared
                    .map(|object| object.id)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|id| self.forget(id));
            }
            3 | 4 => {
                let dice = &mut self.dice;
                let config = with!(
                    unbudgeted_layer(),
                    flags = dice.pick(&[0, 0, LAYER_CAP_RATE]),
                    history = self.layers[layer as usize].history,
                    hidden_rate = dice.pick(&[0.0, 0.0, 2.0]),
                    max_updates = dice.pick(&[u32::MAX, 0, 5, 200]),
                    max_distance =
                        if dice.chance(0.5) { INF } else { (dice.between(20.0, 300.0) * scale) as f32 },
                );
                self.set_layer(layer, config);
            }
            5 if self.views.len() > 1 => {
                let view = self.views.swap_remove(1 + self.dice.below(self.setting.views - 1)).id;
                self.each(|world| world.remove_view(view));
                self.ledgers.iter_mut().for_each(|ledger| _ = ledger.views.remove(&view));
                self.add_view();
            }
            6 => self.set_any_bands(layer),
            _ => self.refit_views(),
        }
    }

    pub fn set_layer(&mut self, layer: u32, config: LayerConfig) {
        self.each(|world| world.set_layer_config(layer, &config));
        self.layers[layer as usize] = config;
    }

    pub fn shift_origin(&mut self, offset: [f32; 3]) {
        self.each(|world| world.shift_origin(offset));
        let shifted = |center: [f32; 3]| [0, 1, 2].map(|i| center[i] + offset[i]);
        for place in 0..self.objects.len() {
            let object = self.objects[place];
            self.note_center(object.id, shifted(narrow(object.solid.center)));
        }
        let occluders = self.occluders.iter_mut().map(|occluder| &mut occluder.1);
        let scenery = occluders.chain(self.zones.iter_mut().map(|zone| &mut zone.shape));
        scenery.for_each(|shape| shape.center = shifted(shape.center));
        self.center += wide(offset);
        self.shifted += wide(offset).length();
        for view in &mut self.views {
            view.sight.shift(wide(offset));
            view.rig.shift(wide(offset));
        }
    }

    /// Half of them stand so near an eye that they hold it, or its near plane cuts them.
    fn any_wall(&mut self) -> OrientedBox {
        let half =
            [self.dice.between(5.0, 70.0), self.dice.between(5.0, 70.0), self.dice.magnitude(0.05, 15.0)];
        let wall = self.box_of(half.map(|half| (half * self.setting.scale) as f32));
        let near_eye = self.views[0].rig.camera.eye + self.dice.in_cube(30.0 * self.setting.scale);
        if self.dice.chance(0.5) { wall } else { OrientedBox { center: narrow(near_eye), ..wall } }
    }

    fn add_occluder(&mut self) {
        let shape = self.any_wall();
        let id = self.each(|world| world.add_occluder(shape));
        self.occluders.push((id, shape));
    }

    fn add_zone(&mut self) {
        let half_extents = [(); 3].map(|()| (self.dice.between(30.0, 130.0) * self.setting.scale) as f32);
        let shape = self.box_of(half_extents);
        let id = self.each(|world| world.add_zone(shape, 0));
        self.zones.push(Zone { id, shape, sees: Vec::new() });
    }

    fn relist_zone(&mut self, zone: usize) {
        let sees: Vec<_> = self.zones.iter().map(|zone| zone.id).filter(|_| self.dice.chance(0.25)).collect();
        let id = self.zones[zone].id;
        self.each(|world| world.set_zone_sees(id, &sees));
        self.zones[zone].sees = sees;
    }

    pub fn edit_scenery(&mut self) {
        let nudge = self.dice.direction() * self.dice.pick(&[0.02, 1.0, 20.0]) * self.setting.scale;
        let nudged = |shape: OrientedBox| OrientedBox { center: narrow(wide(shape.center) + nudge), ..shape };
        let replaces = self.dice.chance(0.2);
        if !self.occluders.is_empty() {
            let place = self.dice.below(self.occluders.len());
            let (id, shape) = self.occluders[place];
            if replaces {
                self.each(|world| world.remove_occluder(id));
                self.occluders.swap_remove(place);
                self.add_occluder();
            } else {
                self.each(|world| world.set_occluder_box(id, nudged(shape)));
                self.occluders[place].1 = nudged(shape);
            }
        }
        if !self.zones.is_empty() {
            let place = self.dice.below(self.zones.len());
            let Zone { id, shape, .. } = self.zones[place];
            if replaces {
                self.each(|world| world.remove_zone(id));
                self.zones.swap_remove(place);
                self.zones.iter_mut().for_each(|zone| zone.sees.retain(|&seen| seen != id));
                self.views.iter_mut().for_each(|view| view.shown_zones.retain(|&shown| shown != id));
                self.add_zone();
            } else if self.dice.chance(0.5) {
                self.relist_zone(place);
            } else {
                self.each(|world| world.set_zone_box(id, nudged(shape)));
                self.zones[place].shape = nudged(shape);
            }
        }
    }
}
