//! What lies on the surface of an occluder or a zone, as nearly as single precision can put it there.

use cullis::*;
use glam::{DQuat, DVec3};

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::Rig;
use crate::support::oracle::lies_in_shown_zone;
use crate::support::solid::{Solid, narrow};
use crate::support::*;

/// A frame whose plane z = 0 is the surface, anywhere and turned any way.
#[derive(Debug)]
struct Site {
    origin: DVec3,
    rotation: DQuat,
}

impl Site {
    fn any(dice: &mut Dice) -> Self {
        let rotations = [DQuat::IDENTITY, DQuat::from_rotation_y(180f64.to_radians()), dice.rotation()];
        Self {
            origin: dice.in_cube(1.0) * dice.pick(&[0.0, 30.0, 1e3, 5e4]),
            rotation: dice.pick(&rotations),
        }
    }

    fn at(&self, point: [f64; 3]) -> DVec3 {
        self.origin + self.rotation * DVec3::from(point)
    }

    fn block(&self, center: [f64; 3], half: [f64; 3]) -> OrientedBox {
        OrientedBox::new(narrow(self.at(center)), narrow(half.into()), self.rotation.as_quat().to_array())
    }

    /// Flat boxes and points, at this height above the surface.
    fn strew(&self, world: &mut World, dice: &mut Dice, z: f64) -> Vec<Id> {
        let add = |i| {
            let center = [dice.between(-2.0, 2.0), dice.between(-2.0, 2.0), z];
            match i % 2 {
                0 => world.ball(narrow(self.at(center)), 0.0),
                _ => world.add_box(self.block(center, [0.5, 0.3, 0.0]), &ObjectOptions::default()).unwrap(),
            }
        };
        (0..20).map(add).collect()
    }

    /// Creeps along above the surface, so that proofs are made, and then shifts the origin here.
    fn assert_sees_only(&self, world: &mut World, dice: &mut Dice, ids: &[Id]) {
        let orthographic = dice.chance(0.3);
        let half = [if orthographic { 9.0 } else { 1.0 }; 2];
        let margin = dice.pick(&[0.0, 0.0, 0.1]);
        world.set_view_config(MAIN_VIEW, &with!(prompt_view(), margin = margin)).unwrap();
        for frame in 0..4 {
            let eye = self.at([0.01 * f64::from(frame), 0.5, 6.0]);
            Rig::from(Camera { eye, rotation: self.rotation, orthographic, half, ..Camera::PLAIN })
                .aim(world, MAIN_VIEW);
            assert_eq!(world.see(), ids, "{self:?}");
        }
        world.shift_origin(narrow(-self.origin)).unwrap();
        assert_eq!(world.see(), ids, "after a shift from {self:?}");
        ids.iter().for_each(|&id| assert_eq!(world.why_hidden(MAIN_VIEW, id), Ok(None)));
    }
}

#[test]
fn what_lies_on_an_occluder_is_in_front_of_it() {
    let mut dice = Dice::new(1);
    for _ in 0..400 {
        let (mut world, site, depth) = (plain_world(), Site::any(&mut dice), dice.pick(&[0.0, 0.2, 7.3]));
        let (length, aside) = dice.pick(&[(8.0, 0.0), (900.0, 850.0)]);
        let wall = world.add_occluder(site.block([aside, 0.0, -depth], [length, 6.0, depth])).unwrap();
        let [signs, behind] = [0.0, -0.3].map(|z| site.strew(&mut world, &mut dice, z));
        site.assert_sees_only(&mut world, &mut dice, &signs);
        assert_eq!(world.why_hidden(MAIN_VIEW, behind[0]), Ok(Some(Hidden::Occluder(wall))));
    }
}

#[test]
fn what_lies_between_two_zones_is_in_both() {
    let mut dice = Dice::new(2);
    for _ in 0..400 {
        let (mut world, site, half) = (plain_world(), Site::any(&mut dice), dice.between(3.5, 9.0));
        let (length, aside) = dice.pick(&[(8.0, 0.0), (900.0, 850.0)]);
        let [_, cellar] = [half, -half]
            .map(|z| world.add_zone(site.block([aside, 0.0, z], [length, 6.0, half]), 0).unwrap());
        let [rugs, below] = [0.0, -0.3].map(|z| site.strew(&mut world, &mut dice, z));
        site.assert_sees_only(&mut world, &mut dice, &rugs);
        assert_eq!(world.why_hidden(MAIN_VIEW, below[0]), Ok(Some(Hidden::Zone(cellar))));
    }
}

#[test]
fn the_oracle_too_asks_for_what_rounding_has_sunk() {
    let slab = OrientedBox::aligned([0.0, 0.0, -10.2], [8.0, 4.0, 0.2]).into();
    let oracle = Rig::from(Camera::PLAIN).aim(&mut plain_world(), MAIN_VIEW).oracle(0.0);
    for (sunk, is_on_it) in [(5e-7, true), (1e-3, false)] {
        let speck = |z| Solid::ball(DVec3::Z * z, 0.0);
        assert_eq!(oracle.has_sightline(&speck(-10.0 - sunk), &[slab]), is_on_it);
        assert_eq!(lies_in_shown_zone(&[(slab, true)], &speck(-10.0 + sunk)), is_on_it);
    }
}

#[test]
fn a_box_that_is_endless_one_way_is_precise_in_the_others() {
    let tall = |z: f32, half| OrientedBox::aligned([0.0, 0.0, z], [8.0, 1e7, half]);
    let (mut walled, mut zoned) = (plain_world(), plain_world());
    walled.add_occluder(tall(-11.0, 1.0)).unwrap();
    zoned.add_zone(tall(0.0, 10.0), 0).unwrap();
    zoned.add_zone(tall(-20.0, 10.0), 0).unwrap();
    for mut world in [walled, zoned] {
        let ids = [-10.0, -10.001].map(|z| world.ball([0.0, 0.0, z], 0.0));
        assert_eq!(world.see(), ids[..1]);
    }
}
