//! Commands on occluders and zones, and their model.

use std::collections::BTreeSet;

use cullis::ffi::{occluder::*, zone::*};
use cullis::*;

use crate::draw::Draw;
use crate::objects::valid_solid;
use crate::session::{Session, call, get};
use crate::support::solid::wide;

/// Of each kind. It is more than can cast a shadow in a view at once.
const MAX_SCENERY: usize = 40;

pub struct Zone {
    pub shape: OrientedBox,
    sees: BTreeSet<ZoneId>,
}

fn any_wall(draw: &mut Draw) -> OrientedBox {
    let half_extents = [draw.length(10.0, 90.0), draw.length(10.0, 90.0), draw.length(0.05, 15.0)];
    draw.cuboid_of(half_extents)
}

fn any_room(draw: &mut Draw) -> OrientedBox {
    let half_extents = [(); 3].map(|()| draw.length(40.0, 160.0));
    draw.cuboid_of(half_extents)
}

/// The same box a little aside, or a new one.
fn changed(draw: &mut Draw, shape: Option<OrientedBox>, any: fn(&mut Draw) -> OrientedBox) -> OrientedBox {
    let nudge = draw.dice.in_cube(draw.site.scale);
    match shape.filter(|_| draw.dice.chance(0.7)) {
        Some(shape) => OrientedBox { center: draw.point_at(wide(shape.center) + nudge), ..shape },
        None => any(draw),
    }
}

fn check_stored(given: OrientedBox, stored: OrientedBox) {
    valid_solid(given.into());
    assert_eq!((given.center, given.half_extents.map(f32::abs)), (stored.center, stored.half_extents));
}

impl Session {
    fn any_zone(&mut self) -> ZoneId {
        ZoneId::from_bits(self.draw.id(self.zones.keys().map(|zone| zone.to_bits()), &self.stale_ids))
    }

    pub fn add_occluders(&mut self) {
        for _ in 0..self.draw.dice.pick(&[1, 1, 3, 12, 40]).min(MAX_SCENERY - self.occluders.len()) {
            let shape = any_wall(&mut self.draw);
            let (input, id) = (self.draw.input(shape), self.draw.output());
            if call!(self, cullis_occluder_add(input, id.start)) {
                check_stored(shape, get!(self, cullis_occluder_get_box(id.value())));
                assert!(self.occluders.insert(id.value(), shape).is_none());
            }
        }
    }

    pub fn remove_occluder(&mut self, id: OccluderId) {
        if call!(self, cullis_occluder_remove(id)) {
            assert!(self.occluders.remove(&id).is_some() || self.surfaces.remove(&id).is_some());
            self.stale_ids.push(id.to_bits());
        }
    }

    pub fn edit_occluder(&mut self) {
        let live = self.occluders.keys().map(|occluder| occluder.to_bits());
        let id = OccluderId::from_bits(self.draw.id(live, &self.stale_ids));
        if self.draw.dice.chance(0.2) {
            return self.remove_occluder(id);
        }
        let shape = changed(&mut self.draw, self.occluders.get(&id).copied(), any_wall);
        let input = self.draw.input(shape);
        if call!(self, cullis_occluder_set_box(id, input)) {
            check_stored(shape, get!(self, cullis_occluder_get_box(id)));
            assert!(self.occluders.insert(id, shape).is_some());
        }
    }

    pub fn add_zones(&mut self) {
        for _ in 0..self.draw.dice.pick(&[1, 1, 3, 8]).min(MAX_SCENERY - self.zones.len()) {
            let shape = any_room(&mut self.draw);
            let (input, user_data, id) = (self.draw.input(shape), self.draw.dice.bits(), self.draw.output());
            if call!(self, cullis_zone_add(input, user_data, id.start)) {
                check_stored(shape, get!(self, cullis_zone_get_box(id.value())));
                assert!(self.zones.insert(id.value(), Zone { shape, sees: BTreeSet::new() }).is_none());
            }
        }
    }

    pub fn edit_zone(&mut self) {
        let id = self.any_zone();
        if self.draw.dice.chance(0.2) {
            if call!(self, cullis_zone_remove(id)) {
                assert!(self.zones.remove(&id).is_some());
                self.zones.values_mut().for_each(|zone| _ = zone.sees.remove(&id));
                self.stale_ids.push(id.to_bits());
            }
            return;
        }
        let shape = changed(&mut self.draw, self.zones.get(&id).map(|zone| zone.shape), any_room);
        let input = self.draw.input(shape);
        if call!(self, cullis_zone_set_box(id, input)) {
            check_stored(shape, get!(self, cullis_zone_get_box(id)));
            self.zones.get_mut(&id).unwrap().shape = shape;
        }
    }

    pub fn set_zone_sees(&mut self) {
        let id = self.any_zone();
        let seen: Vec<_> = (0..self.draw.dice.below(5)).map(|_| self.any_zone()).collect();
        let input = self.draw.strided_input(&seen);
        self.draw.must_fail |= !seen.iter().all(|zone| self.zones.contains_key(zone));
        if call!(self, cullis_zone_set_sees(id, input.start, input.stride, input.count)) {
            self.zones.get_mut(&id).unwrap().sees = seen.into_iter().collect();
        }
        let (id, (seen, count)) = (self.any_zone(), self.results());
        if call!(self, cullis_zone_get_sees(id, seen.start, seen.count, count.start))
            && count.value() <= seen.count
        {
            assert_eq!(BTreeSet::from_iter(seen.first(count.value())), self.zones[&id].sees);
        }
    }
}
