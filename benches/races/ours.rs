//! Cullis as a contender.

use cullis::*;
use fastrand::Rng;
use glam::Vec3;

use crate::common::scenes::{Camera, FRAME, Scene, Traffic, within};
use crate::common::worlds::{Shorthand, load};
use crate::harness::Contender;
use crate::{Culler, Finder};

pub struct Cullis {
    pub world: World,
    pub ids: Vec<Id>,
    moving: Vec<Id>,
    found: Vec<Id>,
    pairs: Vec<Pair>,
    batch: [Update; 256],
    now: f32,
}

impl Cullis {
    pub fn new(scene: &Scene) -> Self {
        let (world, ids) = load(scene);
        Self {
            world,
            ids,
            moving: Vec::new(),
            found: Vec::new(),
            pairs: Vec::new(),
            batch: [Update::default(); _],
            now: 0.0,
        }
    }

    pub fn add_all(&mut self, spheres: &[Sphere]) {
        self.ids = vec![Id::default(); spheres.len()];
        self.world.add_spheres(spheres, None, &ObjectOptions::default(), &mut self.ids).unwrap();
    }

    pub fn with_events(mut self) -> Self {
        self.world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
        self
    }

    pub fn without_proofs(mut self) -> Self {
        self.world.turn_proofs_off();
        self
    }

    pub fn with_walls(mut self, walls: impl Iterator<Item = OrientedBox>) -> Self {
        walls.for_each(|wall| _ = self.world.add_occluder(wall).unwrap());
        self
    }

    /// The objects as they are now.
    pub fn scene(&self, like: &Scene) -> Scene {
        Scene { shapes: self.ids.iter().map(|&id| self.world.shape(id).unwrap()).collect(), ..*like }
    }

    /// Nudges `moves` objects and replaces `replacements` by new ones elsewhere. The frame picks which.
    pub fn churn(&mut self, frame: usize, half: Vec3, moves: usize, replacements: usize) {
        let mut rng = Rng::with_seed(frame as u64);
        for change in 0..moves + replacements {
            let place = rng.usize(..self.ids.len());
            let id = &mut self.ids[place];
            let Sphere { center, radius } = self.world.shape(*id).unwrap().bounding_sphere();
            if change < moves {
                let center = (Vec3::from(center) + within(&mut rng, Vec3::splat(5.0))).clamp(-half, half);
                self.world.move_object(*id, center.into()).unwrap();
            } else {
                self.world.remove_object(*id).unwrap();
                *id = self.world.add(Sphere::new(within(&mut rng, half).into(), radius).into());
            }
        }
    }
}

impl Contender for Cullis {
    fn world(&self) -> Option<&World> {
        Some(&self.world)
    }
}

impl Culler for Cullis {
    fn follow(&mut self, traffic: &Traffic) {
        if self.moving.is_empty() {
            self.moving.extend(self.ids.iter().step_by(traffic.nth));
        }
        self.world.move_objects(&self.moving, &traffic.centers).unwrap();
    }

    fn cull(&mut self, camera: &Camera) -> usize {
        self.world.set_camera_pose(MAIN_VIEW, &camera.pose).unwrap();
        self.world.advance()
    }

    fn frame(&mut self, camera: &Camera) -> usize {
        self.cull(camera);
        self.world.drain(&mut self.batch)
    }

    fn frame_and_move(&mut self, camera: &Camera, scene: &Scene) -> usize {
        self.cull(camera);
        self.now += FRAME;
        let (mut ids, mut centers, mut count) = ([Id::default(); 256], [[0.0; 3]; 256], 0);
        while let updates @ [_, ..] = self.world.next_updates(0, &mut self.batch).unwrap() {
            for (i, update) in updates.iter().enumerate() {
                // Ids were given out in the scene's order, from 1.
                (ids[i], centers[i]) = (update.id, scene.bobbing(update.id.index() - 1, self.now));
            }
            self.world.move_objects(&ids[..updates.len()], &centers[..updates.len()]).unwrap();
            count += updates.len();
        }
        count
    }
}

impl Finder for Cullis {
    fn around(&mut self, sphere: Sphere) -> usize {
        self.found.resize(self.ids.len(), Id::default());
        self.world.query_sphere(sphere, u32::MAX, &mut self.found).unwrap()
    }

    /// The step is for the index's upkeep.
    fn move_and_pair(&mut self, traffic: &Traffic) -> usize {
        self.pairs.resize(8 * self.ids.len(), Pair::default());
        self.follow(traffic);
        self.world.step(FRAME.into()).unwrap();
        self.world.query_pairs(1, 1, 0.0, &mut self.pairs).unwrap()
    }
}
