//! Queries, against brute force.

use cullis::ffi::{query::*, rewinding::*};
use cullis::*;
use glam::DVec3;

use crate::host::Array;
use crate::objects::Object;
use crate::session::{Session, call};
use crate::support::solid::{Plane, Solid, narrow, wide};

/// The most objects whose every pair is tried.
const MAX_PAIRED: usize = 500;

/// The queries are exact, so this only leaves room for double precision.
fn doubt(solid: &Solid, from: DVec3) -> f64 {
    1e-10 * (solid.center.length() + solid.bounding_radius + from.length())
}

fn is_ranked(hits: &[Hit]) -> bool {
    hits.is_sorted_by(|a, b| (a.distance, a.id) < (b.distance, b.id))
}

impl Session {
    /// A buffer that may be short, and a place for the count.
    pub fn results<T>(&mut self) -> (Array<T>, Array<u32>) {
        let capacity = self.draw.dice.pick(&[0, 1, 7, 64, 65, 200, self.objects.len() as u32]);
        (self.draw.buffer(capacity), self.draw.output())
    }

    fn candidates(&self, layers: u32) -> impl Iterator<Item = &Object> + Clone {
        self.objects.iter().filter(move |object| object.is_enabled_in(layers))
    }

    /// Anywhere, or at an object.
    fn query_point(&mut self) -> [f32; 3] {
        self.work += self.objects.len();
        let place = self.draw.dice.below(2 * self.objects.len() + 1);
        match self.objects.iter().nth(place) {
            Some(object) => self.draw.point_at(object.solid.center),
            None => self.draw.point(),
        }
    }

    #[track_caller]
    fn compare(&self, layers: u32, found: Vec<Id>, count: u32, gap: impl Fn(&Solid) -> (f64, f64)) {
        self.compare_at(None, layers, found, count, gap);
    }

    /// `found` may be fewer than `count`. `gap` gives how far a solid is from a match, and its doubt.
    #[track_caller]
    fn compare_at(
        &self,
        ago: Option<f64>,
        layers: u32,
        mut found: Vec<Id>,
        count: u32,
        gap: impl Fn(&Solid) -> (f64, f64),
    ) {
        let past = ago.map_or(Vec::new(), |ago| self.objects_at(layers, ago));
        let present = self.candidates(if ago.is_some() { 0 } else { layers });
        found.sort_unstable();
        let (mut confirmed, mut fewest, mut most) = (0, 0, 0);
        for object in present.chain(&past) {
            let ((gap, doubt), is_found) = (gap(&object.solid), found.binary_search(&object.id).is_ok());
            let is_wrong = if is_found { gap > doubt } else { gap < -doubt && found.len() == count as usize };
            assert!(!is_wrong, "found: {is_found}, at a gap of {gap}: {object:?}");
            confirmed += usize::from(is_found);
            (fewest, most) = (fewest + u32::from(gap < -doubt), most + u32::from(gap <= doubt));
        }
        assert_eq!(confirmed, found.len(), "a result is stale, disabled or masked, or came twice");
        assert!((fewest..=most).contains(&count), "{count} results, not {fewest} to {most}");
        self.count(if ago.is_some() { "rewound results" } else { "query results" }, confirmed);
    }

    pub fn query_sphere(&mut self) {
        self.ask_sphere(None);
    }

    /// Of the past, if there is a time.
    pub fn ask_sphere(&mut self, ago: Option<f64>) {
        let (sphere, layers) =
            (Sphere::new(self.query_point(), self.draw.length(0.01, 400.0)), self.draw.layers());
        let (input, (ids, count)) = (self.draw.input(sphere), self.results());
        self.trace(format_args!("  {sphere:?}"));
        self.judge_moment(layers, ago);
        let is_answered = match ago {
            Some(ago) => {
                call!(self, cullis_query_sphere_at(input, layers, ago, ids.start, ids.count, count.start))
            }
            None => call!(self, cullis_query_sphere(input, layers, ids.start, ids.count, count.start)),
        };
        if is_answered {
            let (center, radius) = (wide(sphere.center), f64::from(sphere.radius));
            self.compare_at(ago, layers, ids.first(count.value().min(ids.count)), count.value(), |solid| {
                (solid.height(center) - radius, doubt(solid, center))
            });
        }
    }

    pub fn query_box(&mut self) {
        let (center, layers) = (wide(self.query_point()), self.draw.layers());
        let half = wide([(); 3].map(|()| self.draw.length(0.1, 400.0)));
        let corners = [center - half, center + half].map(|corner| self.draw.numbers(narrow(corner)));
        let ([min, max], (ids, count)) =
            (corners.map(|corner| self.draw.input(corner).cast()), self.results());
        self.trace(format_args!("  {corners:?}"));
        if call!(self, cullis_query_box(min, max, layers, ids.start, ids.count, count.start)) {
            // No object reaches that far, and the model keeps more of its precision.
            let [low, high] =
                corners.map(|corner| wide(corner).clamp(DVec3::splat(-4e12), DVec3::splat(4e12)));
            let region = Solid::between(low, high);
            self.compare(layers, ids.first(count.value().min(ids.count)), count.value(), |solid| {
                (region.gap(solid), doubt(solid, DVec3::ZERO) + 1e-14 * (low.length() + high.length()))
            });
        }
    }

    pub fn query_planes(&mut self) {
        let (inside, layers) = (wide(self.query_point()), self.draw.layers());
        let plane_count = self.draw.integer(&[0, 1, 2, 6, 6, MAX_QUERY_PLANES]).min(40);
        let planes = self.draw.list(plane_count as usize, |draw| {
            let normal = draw.dice.direction();
            let offset = draw.dice.between(-5.0, 200.0) * draw.site.scale - normal.dot(inside);
            draw.numbers(normal.extend(offset).as_vec4().to_array())
        });
        let (Array { start, stride, .. }, (ids, count)) = (self.draw.strided_input(&planes), self.results());
        self.draw.must_fail |= plane_count > MAX_QUERY_PLANES;
        self.trace(format_args!("  {planes:?}"));
        let start = start.cast();
        if call!(
            self,
            cullis_query_planes(start, stride, plane_count, layers, ids.start, ids.count, count.start)
        ) {
            assert!(planes.as_flattened().iter().all(|value| value.is_finite()), "accepted {planes:?}");
            let plane = |plane: [f32; 4]| Plane::new(plane.map(f64::from).into()).unwrap();
            let planes: Vec<_> = planes.into_iter().map(plane).collect();
            self.compare(layers, ids.first(count.value().min(ids.count)), count.value(), |solid| {
                (solid.gap_to_planes(&planes), doubt(solid, DVec3::ZERO))
            });
            self.work += self.objects.len() * planes.len() / 8;
        }
    }

    pub fn query_nearest(&mut self) {
        let (point, limit, layers) = (self.query_point(), self.draw.limit(0.1, 400.0), self.draw.layers());
        let (input, (hits, count)) = (self.draw.input(point).cast(), self.results());
        self.trace(format_args!("  {point:?} within {limit}"));
        if !call!(self, cullis_query_nearest(input, limit, layers, hits.start, hits.count, count.start)) {
            return;
        }
        let (point, found) = (wide(point), hits.first(count.value()));
        let slack =
            |solid: &Solid, distance: f32| doubt(solid, point) + f64::from(distance.next_up() - distance);
        assert!(is_ranked(&found));
        for hit in &found {
            let solid = &self.objects.live(hit.id).solid;
            let error = solid.height(point).max(0.0) - f64::from(hit.distance);
            assert!(error.abs() <= slack(solid, hit.distance), "{hit:?} is off by {error}: {solid:?}");
        }
        let reach = match found.last() {
            _ if count.value() < hits.count => limit.min(1e30),
            Some(last) => last.distance,
            None => return,
        };
        self.compare(layers, found.iter().map(|hit| hit.id).collect(), count.value(), |solid| {
            (solid.height(point).max(0.0) - f64::from(reach), slack(solid, reach))
        });
    }

    pub fn query_ray(&mut self) {
        self.ask_ray(None);
    }

    /// Of the past, if there is a time.
    pub fn ask_ray(&mut self, ago: Option<f64>) {
        let (origin, target, layers) = (self.query_point(), self.query_point(), self.draw.layers());
        let aimed = wide(target) - wide(origin);
        let axis = self.draw.dice.pick(&DVec3::AXES);
        let direction = if aimed == DVec3::ZERO { axis } else { self.draw.dice.pick(&[aimed, aimed, -axis]) };
        let (direction, max_distance) = (self.draw.numbers(narrow(direction)), self.draw.limit(0.1, 400.0));
        let ray = Ray { origin, direction, max_distance };
        let (input, (hits, count)) = (self.draw.input(ray), self.results());
        self.trace(format_args!("  {ray:?}"));
        self.judge_moment(layers, ago);
        let may_fail = self.draw.may_fail;
        let has_hits = match ago {
            Some(ago) => {
                call!(self, cullis_query_ray_all_at(input, layers, ago, hits.start, hits.count, count.start))
            }
            None => call!(self, cullis_query_ray_all(input, layers, hits.start, hits.count, count.start)),
        };
        let first = self.draw.output();
        let ask_first = |session: &mut Self| match ago {
            Some(ago) => call!(session, cullis_query_ray_at(input, layers, ago, first.start)),
            None => call!(session, cullis_query_ray(input, layers, first.start)),
        };
        if !has_hits {
            self.draw.may_fail |= may_fail;
            self.judge_moment(layers, ago);
            ask_first(self);
            return;
        }
        let found = hits.first(count.value().min(hits.count));
        assert!(is_ranked(&found) && found.iter().all(|hit| (0.0..=max_distance).contains(&hit.distance)));
        if ask_first(self) {
            assert_eq!(first.value().id == Id::default(), count.value() == 0);
            assert!(found.first().is_none_or(|&hit| hit == first.value()));
        }
        let (origin, way) = (wide(origin), wide(direction).normalize_or_zero());
        self.compare_at(ago, layers, found.iter().map(|hit| hit.id).collect(), count.value(), |solid| {
            // A hit that rounds to the ray's very end counts.
            let [gap, longer] =
                [max_distance, max_distance.next_up()].map(|length| solid.lowest(origin, way, length.into()));
            (gap, doubt(solid, origin) + (gap - longer).abs())
        });
        self.work += 20 * count.value() as usize;
    }

    pub fn query_pairs(&mut self) {
        let (first, second, distance) =
            (self.draw.layers(), self.draw.layers(), self.draw.length(0.01, 30.0));
        let (pairs, count) = self.results();
        self.trace(format_args!("  {first:x} and {second:x} within {distance}"));
        if !call!(self, cullis_query_pairs(first, second, distance, pairs.start, pairs.count, count.start)) {
            return;
        }
        let ball = |object: &Object| Solid::from(Shape::from(object.shape.bounding_sphere()));
        self.compare_pairs([first, second], (pairs, count), ball, |a, b| a.gap(b) - f64::from(distance));
    }

    pub fn query_overlaps(&mut self) {
        let (first, second, is_flat) = (self.draw.layers(), self.draw.layers(), self.draw.dice.chance(0.5));
        let (pairs, count) = self.results();
        self.trace(format_args!("  {first:x} and {second:x}, at any z: {is_flat}"));
        let is_answered = match is_flat {
            true => {
                call!(self, cullis_query_overlaps_2d(first, second, pairs.start, pairs.count, count.start))
            }
            false => call!(self, cullis_query_overlaps(first, second, pairs.start, pairs.count, count.start)),
        };
        if is_answered {
            let gap = if is_flat { Solid::flat_gap } else { Solid::gap };
            self.compare_pairs([first, second], (pairs, count), |object| object.solid, gap);
        }
    }

    pub fn query_circle(&mut self) {
        let ([x, y, _], radius, layers) =
            (self.flat_point(), self.draw.length(0.01, 400.0), self.draw.layers());
        let (input, (ids, count)) = (self.draw.input([x, y]).cast(), self.results());
        self.trace(format_args!("  {radius} around {x}, {y}"));
        if call!(self, cullis_query_circle(input, radius, layers, ids.start, ids.count, count.start)) {
            let circle = Solid::ball(wide([x, y, 0.0]), radius.into());
            self.compare(layers, ids.first(count.value().min(ids.count)), count.value(), |solid| {
                (solid.flat_gap(&circle), doubt(solid, circle.center) + 1e-10 * circle.bounding_radius)
            });
            self.work += 20 * count.value() as usize;
        }
    }

    pub fn query_segment(&mut self) {
        let (start, other, layers) = (self.flat_point(), self.flat_point(), self.draw.layers());
        let ends = [start, self.draw.dice.pick(&[other, other, start])];
        let ([from, to], (hits, count)) =
            (ends.map(|[x, y, _]| self.draw.input([x, y]).cast()), self.results());
        self.trace(format_args!("  {ends:?}"));
        if !call!(self, cullis_query_segment_2d(from, to, layers, hits.start, hits.count, count.start)) {
            return;
        }
        let (found, [from, to]) = (hits.first(count.value().min(hits.count)), ends.map(wide));
        assert!(is_ranked(&found) && found.iter().all(|hit| hit.distance <= from.distance(to) as f32));
        let segment = Solid::segment(from, to);
        self.compare(layers, found.iter().map(|hit| hit.id).collect(), count.value(), |solid| {
            // A hit that rounds to the very end counts.
            (solid.flat_gap(&segment), doubt(solid, from) + 3e-7 * segment.bounding_radius)
        });
        self.work += 20 * count.value() as usize;
    }

    fn flat_point(&mut self) -> [f32; 3] {
        let [x, y, _] = self.query_point();
        [x, y, 0.0]
    }

    fn compare_pairs(
        &mut self,
        [first, second]: [u32; 2],
        (pairs, count): (Array<Pair>, Array<u32>),
        solid_of: fn(&Object) -> Solid,
        gap: impl Fn(&Solid, &Solid) -> f64,
    ) {
        let is_close = |a: &Solid, b: &Solid, benefit: f64| {
            gap(a, b) <= benefit * (doubt(a, b.center) + 1e-10 * b.bounding_radius)
        };
        for pair in pairs.first(count.value().min(pairs.count)) {
            let [a, b] = [pair.first, pair.second].map(|id| *self.objects.live(id));
            let is_right = a.id != b.id && a.is_enabled_in(first) && b.is_enabled_in(second);
            assert!(is_right && is_close(&solid_of(&a), &solid_of(&b), 1.0), "{a:?} and {b:?}");
        }
        self.work += self.objects.len() + count.value() as usize / 16;
        if self.objects.len() <= MAX_PAIRED {
            let all: Vec<_> =
                self.candidates(first | second).map(|object| (object, solid_of(object))).collect();
            let (mut fewest, mut most) = (0, 0);
            for (place, (a, a_solid)) in all.iter().enumerate() {
                for (b, b_solid) in &all[..place] {
                    let can_pair = a.is_in(first) && b.is_in(second) || b.is_in(first) && a.is_in(second);
                    if can_pair && is_close(a_solid, b_solid, 1.0) {
                        (fewest, most) = (fewest + u32::from(is_close(a_solid, b_solid, -1.0)), most + 1);
                    }
                }
            }
            assert!(
                (fewest..=most).contains(&count.value()),
                "{} pairs, not {fewest} to {most}",
                count.value()
            );
            self.work += all.len() * all.len() / 16;
        }
    }
}
