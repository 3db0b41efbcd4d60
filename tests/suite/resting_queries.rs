//! Small queries among spheres at rest read only the octets that they touch. No edit may leave those bounds stale.

use cullis::*;
use glam::DVec3;

use crate::support::dice::Dice;
use crate::support::solid::{narrow, wide};
use crate::support::*;

struct Field {
    world: World,
    ids: Vec<Id>,
    dice: Dice,
}

impl Field {
    /// Enough objects for the first step to sort them.
    fn load(half_extents: DVec3, center: DVec3) -> Self {
        let (mut world, mut dice) = (plain_world(), Dice::new(7));
        let mut add = |_| {
            let place = narrow(center + dice.in_cube(1.0) * half_extents);
            world
                .add_sphere(Sphere::new(place, dice.between(0.0, 3.0) as f32), &ObjectOptions::new())
                .unwrap()
        };
        let ids = (0..20_000).map(&mut add).collect();
        world.step(FRAME).unwrap();
        Self { world, ids, dice }
    }

    fn sphere(&self, id: Id) -> Sphere {
        self.world.shape(id).unwrap().bounding_sphere()
    }

    /// Asks with a sphere and a box that just reach an object's side, where stale or rounded bounds would lose it.
    fn check_beside(&mut self, id: Id) {
        let (target, side) = (self.sphere(id), self.dice.pick(&DVec3::AXES) * self.dice.pick(&[-1.0, 1.0]));
        let center = narrow(wide(target.center) + side * (f64::from(target.radius) + 6.0));
        let gap = |other: Sphere| wide(other.center).distance(wide(center)) - f64::from(other.radius);
        let radius = (gap(target) as f32).next_up();
        let expected: Vec<_> =
            self.ids.iter().copied().filter(|&id| gap(self.sphere(id)) <= radius.into()).collect();
        assert!(expected.contains(&id));
        let [short, others @ ..] = [0, 7, 300].map(|spare| {
            let mut found = vec![Id::default(); expected.len() + spare];
            let count = self.world.query_sphere(Sphere::new(center, radius), u32::MAX, &mut found).unwrap();
            found[..count].to_vec()
        });
        assert_eq!(sorted(&short), sorted(&expected));
        assert!(others.iter().all(|found| *found == short), "the order depends on the room");
        let (min, max) =
            (center.map(|at| (at - radius).next_down()), center.map(|at| (at + radius).next_up()));
        let mut found = [Id::default(); 300];
        let count = self.world.query_box(min, max, u32::MAX, &mut found).unwrap();
        assert!(expected.iter().all(|id| found[..count].contains(id)));
    }

    fn check(&mut self) {
        self.world.self_check().unwrap();
        for _ in 0..40 {
            let id = self.dice.pick(&self.ids);
            self.check_beside(id);
        }
    }

    /// Returns an object that the edit has given another shape or lane.
    fn edit(&mut self, kind: usize) -> Id {
        let position = self.dice.below(self.ids.len());
        let (id, old) = (self.ids[position], self.sphere(self.ids[position]));
        let nearby = narrow(wide(old.center) + self.dice.in_cube(8.0));
        match kind {
            0 => self.world.move_objects(&[id], &[nearby]).unwrap(),
            1 => self.world.set_sphere(id, Sphere::new(old.center, 2.9)).unwrap(),
            2 => self.world.set_object_options(id, &ObjectOptions::new().with_layer(1)).unwrap(),
            3 => {
                self.ids.push(self.world.add_sphere(Sphere::new(nearby, 1.0), &ObjectOptions::new()).unwrap())
            }
            _ => {
                self.world.remove_object(id).unwrap();
                self.ids[position] =
                    self.world.add_sphere(Sphere::new(nearby, 2.0), &ObjectOptions::new()).unwrap();
            }
        }
        if kind == 3 { self.ids[self.ids.len() - 1] } else { self.ids[position] }
    }
}

#[test]
fn a_query_sees_each_kind_of_edit_at_once_and_after_upkeep() {
    for half_extents in [DVec3::splat(200.0), DVec3::new(400.0, 0.0, 400.0)] {
        let mut field = Field::load(half_extents, DVec3::ZERO);
        field.check();
        for kind in 0..5 {
            for _ in 0..30 {
                let id = field.edit(kind);
                field.check_beside(id);
            }
            field.check();
            (0..260).for_each(|_| field.world.step(FRAME).unwrap());
            field.check();
        }
    }
}

#[test]
fn a_query_finds_what_it_grazes_after_the_origin_has_shifted() {
    let mut field = Field::load(DVec3::splat(200.0), DVec3::new(3e5, 0.0, -7e4));
    for offset in [[-3e5, 0.1, 7e4], [1e6, -333_333.3, 0.7], [-1e6, 333_333.0, 0.001]] {
        field.world.shift_origin(offset).unwrap();
        field.check();
    }
}

#[test]
fn a_second_load_renumbers_the_voxels_with_their_bounds() {
    let mut field = Field::load(DVec3::splat(200.0), DVec3::ZERO);
    // They come before the first in spatial order, and are more than one step sorts.
    for _ in 0..70_000 {
        let place = narrow(DVec3::splat(-900.0) + field.dice.in_cube(400.0));
        field.ids.push(field.world.ball(place, 1.0));
    }
    field.world.step(FRAME).unwrap();
    field.check();
}

/// One voxel at rest: eight points in its first octet, and `last` alone in the second.
fn two_octets(last: [f32; 3]) -> (World, Id) {
    let mut world = plain_world();
    (0..8).for_each(|i| _ = world.ball([1.0, 0.01 * i as f32, 0.0], 0.0));
    // A removal calls for upkeep, which fits the bounds.
    let (id, spare) = (world.ball(last, 0.0), world.ball([1.0; 3], 0.0));
    world.remove_object(spare).unwrap();
    world.step(FRAME).unwrap();
    (world, id)
}

#[test]
fn what_touches_within_the_exact_tests_slack_is_counted_whatever_the_room() {
    let (world, _) = two_octets([-6e-17, 0.0, 0.0]);
    for room in [0, 9, 64] {
        let found = &mut vec![Id::default(); room];
        assert_eq!(world.query_sphere(Sphere::new([1.0, 0.0, 0.0], 1.0), u32::MAX, found), Ok(9));
    }
}

#[test]
fn a_near_miss_is_no_match() {
    let (world, id) = two_octets([0.4, 0.8, 0.0]);
    let mut found = [Id::default(); 64];
    for (radius, is_found) in [(1.0f32.next_down(), false), (1.0f32.next_up(), true)] {
        let count = world.query_sphere(Sphere::new([-0.2, 1.6, 0.0], radius), u32::MAX, &mut found).unwrap();
        assert_eq!(found[..count].contains(&id), is_found);
    }
}

#[test]
fn a_repeated_batch_wakes_voxels_even_if_no_centre_leaves_their_bounds() {
    let (mut world, mut dice) = (plain_world(), Dice::new(5));
    // Pairs of unlike spheres, which will change places.
    let pair = |_| {
        let place = dice.in_cube(200.0);
        [narrow(place), narrow(place + 0.5 * DVec3::X)]
    };
    let mut centers: Vec<_> = (0..1000).flat_map(pair).collect();
    let ids: Vec<_> = centers.iter().enumerate().map(|(i, &at)| world.ball(at, [0.1, 2.0][i % 2])).collect();
    for steps in [10, 200, 1] {
        centers.chunks_mut(2).for_each(|pair| pair.swap(0, 1));
        for _ in 0..steps {
            world.move_objects(&ids, &centers).unwrap();
            world.self_check().unwrap();
            world.step(FRAME).unwrap();
        }
    }
    let mut field = Field { world, ids, dice };
    field.check();
}
