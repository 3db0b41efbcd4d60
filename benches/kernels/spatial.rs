//! The kernels of the queries. Each iteration is one query that must look at every object.

use criterion::Criterion;
use cullis::{Id, Pair, Ray, Sphere};

use crate::common::cases::Cases;
use crate::common::scenes::Scene;
use crate::common::voxels::assert_most_are_crossed;
use crate::common::worlds::{ALL_LAYERS, settled};
use crate::scenes::{OBJECTS, Shell, Tube};

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "spatial");
    cases.whole("sphere_overlap", OBJECTS, || {
        let ((world, _), mut ids) = (settled(&Shell::scene()), [Id::default(); 64]);
        assert_most_are_crossed(&world, Shell::crosses);
        let hollow = Sphere::new([0.0; 3], Shell::HOLLOW);
        let mut ask = move || world.query_sphere(hollow, ALL_LAYERS, &mut ids).unwrap();
        assert_eq!(ask(), 0);
        ask
    });
    cases.whole("ray", OBJECTS, || {
        let (world, _) = settled(&Tube::scene());
        assert_most_are_crossed(&world, Tube::crosses);
        let ask = move || world.query_ray(Ray::new(Tube::START.into(), [1.0, 0.0, 0.0]), ALL_LAYERS).unwrap();
        assert_eq!(ask(), None, "a hit would end the ray early");
        ask
    });
    cases.whole("pairs", OBJECTS, || {
        let ((world, _), mut pairs) = (settled(&Scene::crowd(OBJECTS)), vec![Pair::default(); 2 * OBJECTS]);
        let mut ask = move || world.query_pairs(ALL_LAYERS, ALL_LAYERS, 0.0, &mut pairs).unwrap();
        assert!((OBJECTS / 2..2 * OBJECTS).contains(&ask()), "each object must touch about two others");
        ask
    });
}
