//! Past shapes against the model, and rewound queries against a fresh world of those shapes.

use std::collections::BTreeMap;

use cullis::*;

use super::play::Play;
use crate::support::dice::Dice;
use crate::support::play::LAYERS;
use crate::support::solid::{narrow, wide};
use crate::support::workload::in_layer;
use crate::support::{INF, sorted, unbudgeted};

/// A world without history. Each object's user data is the id that it stands for.
struct Replica(World);

impl Replica {
    fn add(&mut self, id: Id, shape: Shape, layer: u32) {
        let options = in_layer(layer).with_user_data(id.to_bits().into());
        match shape {
            Shape::Box(shape) => self.0.add_box(shape, &options).unwrap(),
            _ => self.0.add_sphere(shape.bounding_sphere(), &options).unwrap(),
        };
    }

    fn original(&self, id: Id) -> Id {
        Id::from_bits(self.0.object_options(id).unwrap().user_data as u32)
    }

    fn hits(&self, ray: Ray, layers: u32) -> Vec<Hit> {
        let mut hits = vec![Hit::default(); self.0.count_objects(layers)];
        let count = self.0.query_ray_all(ray, layers, &mut hits).unwrap();
        hits.truncate(count);
        hits.iter_mut().for_each(|hit| hit.id = self.original(hit.id));
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id)));
        hits
    }

    fn ids(&self, sphere: Sphere, layers: u32) -> Vec<Id> {
        let mut ids = vec![Id::default(); self.0.count_objects(layers)];
        let count = self.0.query_sphere(sphere, layers, &mut ids).unwrap();
        sorted(&ids[..count].iter().map(|&id| self.original(id)).collect::<Vec<_>>())
    }
}

impl Play {
    pub(super) fn check_present(&self) {
        assert_eq!(self.world.self_check(), Ok(()));
        assert_eq!(self.world.count_objects(u32::MAX), self.model.objects.len());
        for (&id, object) in &self.model.objects {
            assert_eq!(self.world.shape(id), Ok(object.shape));
            assert_eq!(self.world.object_options(id), Ok(object.options));
        }
    }

    pub(super) fn check_sometimes(&mut self) {
        let dice = &mut Dice::new(self.dice.bits());
        if dice.chance(0.4) {
            let history = f64::from(self.model.layers[0].history);
            let at_a_step = self.model.times.iter().rev().nth(dice.below(12));
            let at_a_step = at_a_step.map_or(0.0, |time| self.model.now() - time);
            let [recent, any] = [0.06, 1.1 * history].map(|most| dice.between(0.0, most));
            self.check_moment(dice.pick(&[0.0, history, at_a_step, at_a_step, recent, any, any]), dice);
        }
    }

    /// The layers that answer for a moment.
    fn check_refusals(&mut self, ago: f64) -> u32 {
        let mut answering = u32::MAX;
        for layer in LAYERS {
            let answer = self.world.query_sphere_at(Sphere::default(), 1 << layer, ago, &mut []);
            let is_beyond =
                answer.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::BeyondHistory)).is_err();
            assert_ne!(self.model.is_beyond(layer, ago), Some(!is_beyond), "layer {layer}, {ago} s ago");
            answering ^= u32::from(is_beyond) << layer;
            self.tally.beyond += u64::from(is_beyond);
        }
        let of_all = self.world.query_ray_at(Ray::new([0.0; 3], [1.0; 3]), u32::MAX, ago);
        assert_eq!(of_all.is_ok(), answering == u32::MAX);
        answering
    }

    pub(super) fn check_moment(&mut self, ago: f64, dice: &mut Dice) {
        let answering = self.check_refusals(ago);
        let (mut replica, mut changed) = (Replica(World::new(&unbudgeted()).unwrap()), BTreeMap::new());
        let mut targets = vec![Sphere::new(narrow(self.center), 1.0)];
        for (&id, object) in &self.model.objects {
            let (found, layer) =
                (self.world.shape_at(id, ago).map_err(|error| error.kind()), object.options.layer);
            let has_history = self.model.layers[layer as usize].history > 0.0;
            let is_right = match found {
                _ if answering >> layer & 1 == 0 => found == Err(ErrorKind::BeyondHistory),
                _ if !has_history => found == Ok(object.shape),
                Ok(_) | Err(ErrorKind::NotThere) => self.model.allows(id, ago, found.ok()),
                Err(_) => false,
            };
            assert!(
                is_right,
                "{id:?} was {found:?}, {ago} s before the last of {:?}: {object:?}",
                self.model.times
            );
            self.tally.not_there += u64::from(found == Err(ErrorKind::NotThere));
            // Where it is now, it must not be found unless it was there.
            targets.push(object.shape.bounding_sphere());
            if let Some(shape) = found.ok().filter(|_| has_history || !object.is_disabled()) {
                replica.add(id, shape, layer);
                changed.extend((shape != object.shape).then(|| (id, shape.bounding_sphere())));
            }
        }
        let past_targets: Vec<_> = changed.values().copied().collect();
        for round in 0..8 {
            let target = dice.pick(if round < 5 && !changed.is_empty() { &past_targets } else { &targets });
            let layers = answering & dice.pick(&[u32::MAX, u32::MAX, u32::MAX, 1, !1]);
            let mut found = self.check_ray(&replica, target, (layers, ago), dice);
            let radius = dice.pick(&[0.0, 1.0, 8.0, 1e4]) * self.scale;
            let center = wide(target.center) + dice.in_cube(target.radius.into());
            found.extend(self.check_sphere(
                &replica,
                Sphere::new(narrow(center), radius as f32),
                (layers, ago),
            ));
            self.tally.rewound_hits += found.iter().filter(|id| changed.contains_key(id)).count() as u64;
        }
    }

    fn check_ray(
        &self,
        replica: &Replica,
        target: Sphere,
        (layers, ago): (u32, f64),
        dice: &mut Dice,
    ) -> Vec<Id> {
        let aim = wide(target.center) + dice.in_cube(target.radius.into()) * dice.pick(&[0.0, 0.5, 1.0]);
        let (any, distance) = (dice.direction(), dice.pick(&[0.0, 5.0, 80.0]) * self.scale);
        let way = dice.pick(&[any, any, glam::DVec3::X]);
        let max_distance = dice.pick(&[INF, INF, distance as f32]);
        let ray = Ray { origin: narrow(aim - way * distance), direction: narrow(way), max_distance };
        let expected = replica.hits(ray, layers);
        assert_eq!(
            self.world.query_ray_at(ray, layers, ago),
            Ok(expected.first().copied()),
            "{ray:?}, {ago} s ago"
        );
        for room in [0, 2, expected.len() + 1] {
            let (mut hits, kept) = (vec![Hit::default(); room], room.min(expected.len()));
            let count = self.world.query_ray_all_at(ray, layers, ago, &mut hits);
            assert_eq!(
                (count, &hits[..kept]),
                (Ok(expected.len()), &expected[..kept]),
                "{ray:?}, {ago} s ago"
            );
        }
        expected.iter().map(|hit| hit.id).collect()
    }

    fn check_sphere(&self, replica: &Replica, sphere: Sphere, (layers, ago): (u32, f64)) -> Vec<Id> {
        let expected = replica.ids(sphere, layers);
        for room in [expected.len() / 2, expected.len()] {
            let mut ids = vec![Id::default(); room];
            let count = self.world.query_sphere_at(sphere, layers, ago, &mut ids);
            assert_eq!(count, Ok(expected.len()), "{sphere:?}, {ago} s ago");
            let ids = sorted(&ids);
            assert!(
                ids.is_sorted_by(|a, b| a < b) && ids.iter().all(|id| expected.binary_search(id).is_ok())
            );
        }
        expected
    }
}
