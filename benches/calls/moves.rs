//! Moving objects, singly and in batches. Every object goes to and fro between two places.

use std::time::Duration;

use criterion::Criterion;
use cullis::{Id, World};

use crate::common::cases::{Cases, ROUND, in_turn, time};
use crate::common::scenes::Scene;
use crate::common::voxels;
use crate::common::worlds::{Shorthand, settled};

const BATCH: usize = ROUND;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "moves");
    cases.whole("inside_voxel", 1, || {
        let mut shuttle = Shuttle::inside_voxels();
        let mut next = in_turn(shuttle.moves());
        move || {
            let (id, center) = next();
            shuttle.world.move_object(id, center).unwrap();
        }
    });
    cases.in_rounds("across_voxels", || {
        let mut shuttle = Shuttle::across_voxels();
        let mut next = in_turn(shuttle.moves());
        move |count| {
            shuttle.time_between_steps(|world| {
                for (id, center) in (0..count).map(|_| next()) {
                    world.move_object(id, center).unwrap();
                }
            })
        }
    });
    cases.whole("batch_inside_voxels", BATCH, || {
        let mut shuttle = Shuttle::inside_voxels();
        let mut next = in_turn((0..shuttle.ids.len()).step_by(BATCH).collect());
        move || {
            let first = next();
            let (ids, centers) = (&shuttle.ids[first..][..BATCH], &shuttle.centers[first..][..BATCH]);
            shuttle.world.move_objects(ids, centers).unwrap();
        }
    });
    cases.part("batch_across_voxels", BATCH, || {
        let mut shuttle = Shuttle::across_voxels();
        let (ids, centers) = (shuttle.ids.clone(), shuttle.centers.clone());
        let mut next = in_turn((0..ids.len()).step_by(BATCH).collect());
        move || {
            let first = next();
            let (ids, centers) = (&ids[first..][..BATCH], &centers[first..][..BATCH]);
            shuttle.time_between_steps(|world| world.move_objects(ids, centers).unwrap())
        }
    });
}

/// A world, and moves that take all its objects away and then all of them home.
struct Shuttle {
    world: World,
    ids: Vec<Id>,
    centers: Vec<[f32; 3]>,
}

impl Shuttle {
    fn along_x(away: impl Fn(f32) -> f32) -> Self {
        let scene = Scene::cube();
        let (world, ids) = settled(&scene);
        let homes = || scene.spheres().map(|sphere| sphere.center);
        let centers = homes().map(|[x, y, z]| [away(x), y, z]).chain(homes()).collect();
        let mut shuttle = Self { world, ids: ids.repeat(2), centers };
        // An object's first move files it among the moving ones, which no later move does.
        shuttle.go_and_return();
        shuttle
    }

    fn inside_voxels() -> Self {
        let mut shuttle = Self::along_x(|x| x + 0.01);
        shuttle.go_and_return();
        let before = voxels::bounds(&shuttle.world);
        for (id, center) in shuttle.moves().into_iter().take(shuttle.ids.len() / 2) {
            assert_ne!(shuttle.world.shape(id).unwrap().bounding_sphere().center, center);
            shuttle.world.move_object(id, center).unwrap();
        }
        assert!(voxels::bounds(&shuttle.world) == before, "the moves must change no voxel");
        shuttle.go_and_return();
        shuttle
    }

    /// The cube's halves change places, so its density stays the same.
    fn across_voxels() -> Self {
        const JUMP: f32 = 1000.0;
        let shuttle = Self::along_x(|x| x - JUMP.copysign(x));
        let is_narrow = |bounds: &voxels::Bounds| bounds.high.x - bounds.low.x < JUMP;
        assert!(voxels::bounds(&shuttle.world).iter().all(is_narrow), "no voxel may span a jump");
        shuttle
    }

    fn go_and_return(&mut self) {
        self.world.move_objects(&self.ids, &self.centers).unwrap();
    }

    fn moves(&self) -> Vec<(Id, [f32; 3])> {
        self.ids.iter().copied().zip(self.centers.iter().copied()).collect()
    }

    /// Without the steps' upkeep, the voxels that objects leave would never shrink or merge.
    fn time_between_steps(&mut self, work: impl FnOnce(&mut World)) -> Duration {
        self.world.advance();
        time(|| work(&mut self.world))
    }
}
