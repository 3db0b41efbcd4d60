//! A scene that uses most features, and the hash of all its results. `scene.cpp` and `scene.lua` play
//! it too, and `tools/checks/lua` requires the same hash from each. Every input is exact in a float.

use cullis::*;

const OBJECTS: u64 = 3000;
const ALL: u32 = u32::MAX;

struct Scene {
    world: World,
    ids: Vec<Id>,
    seed: u64,
    hash: u64,
}

impl Scene {
    /// A multiple of 1/4 from 0 to `limit`.
    fn random(&mut self, limit: u64) -> f32 {
        self.seed = self.seed * 48271 % 2147483647;
        (self.seed % (limit * 4)) as f32 / 4.0
    }

    fn point(&mut self) -> [f32; 3] {
        [self.random(400) - 200.0, self.random(20) - 10.0, self.random(400) - 200.0]
    }

    fn mix(&mut self, values: &[f64]) {
        for value in values {
            self.hash = (self.hash * 31 + (value * 1024.0) as u64) % 1_000_000_007;
        }
    }

    fn number(&self, id: Id) -> f64 {
        self.world.object_options(id).unwrap().user_data as f64
    }

    fn add(&mut self, number: u64) -> Result<Id, Error> {
        let mut options = ObjectOptions::default();
        (options.layer, options.user_data) = (number as u32 % 2, number);
        let (center, size) = (self.point(), self.random(4));
        match number % 3 {
            0 => {
                self.world.add_box(OrientedBox::new(center, [size, 1.0, 2.0], [1.0, 2.0, 3.0, 4.0]), &options)
            }
            _ => self.world.add_sphere(Sphere::new(center, size), &options),
        }
    }

    fn new(seed: u64) -> Result<Self, Error> {
        let mut config = WorldConfig::default();
        (config.search_budget, config.ingest_budget) = (f32::INFINITY, f32::INFINITY);
        let mut scene = Self { world: World::new(&config)?, ids: Vec::new(), seed, hash: 0 };
        let mut layer = LayerConfig::default();
        (layer.update_budget, layer.max_updates, layer.hidden_rate) = (f32::INFINITY, 150, 2.0);
        scene.world.set_layer_config(0, &layer)?;
        scene.world.set_bands(0, &[40.0, 90.0], 2.0)?;
        scene.world.add_occluder(OrientedBox::aligned([0.0, 0.0, -40.0], [20.0, 20.0, 1.0]))?;
        scene.ids = (0..OBJECTS).map(|number| scene.add(number)).collect::<Result<_, _>>()?;
        Ok(scene)
    }

    fn step(&mut self, frame: u64) -> Result<(), Error> {
        let replaced = frame * 37 % OBJECTS;
        self.world.remove_object(self.ids[replaced as usize])?;
        self.ids[replaced as usize] = self.add(replaced)?;
        let pose = CameraPose {
            position: [frame as f32 / 2.0, 0.0, 0.0],
            rotation: [0.0, frame as f32 / 64.0, 0.0, 1.0],
            vertical_fov: 1.0,
            aspect: 1.5,
            near_distance: 0.5,
            far_distance: 180.0,
        };
        self.world.set_camera_pose(MAIN_VIEW, &pose)?;
        self.world.step(1.0 / 64.0)?;

        for id in self.world.visible(MAIN_VIEW)?.to_vec() {
            self.mix(&[self.number(id)]);
        }
        let (bands, others): (Vec<Event>, _) = self.world.events().iter().partition(|e| e.kind == EVENT_BAND);
        for event in others.iter().chain(&bands) {
            self.mix(&[event.user_data as f64, event.kind.into(), event.band.into()]);
        }
        let mut batch = [Update::default(); 150];
        for update in self.world.next_updates(0, &mut batch)? {
            self.mix(&[
                update.user_data as f64,
                update.dt,
                update.distance.into(),
                update.screen_size.into(),
            ]);
        }
        for i in 0..20 {
            let center = self.point();
            self.world.move_object(self.ids[((frame * 20 + i) % OBJECTS) as usize], center)?;
        }
        Ok(())
    }

    fn query(&mut self) -> Result<(), Error> {
        let point = self.point();
        let (mut ids, mut hits, mut pairs) =
            ([Id::default(); 512], [Hit::default(); 512], [Pair::default(); 2048]);
        let count = self.world.query_sphere(Sphere::new(point, 25.0), 1 << 1, &mut ids)?;
        for &id in &ids[..count] {
            self.mix(&[self.number(id)]);
        }
        let count = self.world.query_ray_all(Ray::new(point, [1.0, 0.0, 2.0]), ALL, &mut hits)?;
        for hit in &hits[..count] {
            self.mix(&[self.number(hit.id), hit.distance.into()]);
        }
        let count = self.world.query_pairs(1, 1 << 1, 0.25, &mut pairs)?;
        for pair in &pairs[..count] {
            self.mix(&[self.number(pair.first), self.number(pair.second)]);
        }
        Ok(())
    }
}

fn play(seed: u64) -> u64 {
    let mut scene = Scene::new(seed).unwrap();
    for frame in 0..100 {
        scene.step(frame).unwrap();
        scene.query().unwrap();
    }
    scene.hash
}

#[test]
fn the_hash_depends_on_the_scene_alone() {
    let hash = play(1);
    assert_eq!(play(1), hash);
    assert_ne!(play(2), hash);
    println!("\nhash {hash}");
}
