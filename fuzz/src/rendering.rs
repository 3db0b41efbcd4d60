//! Commands for size bands, draw lists and shadow views.

use cullis::ffi::{debug::*, layer::*, rendering::*, view::*};
use cullis::*;

use crate::draw::INF;
use crate::session::{Session, call, get};

impl Session {
    pub fn set_size_bands(&mut self) {
        let (layer, count) = (self.draw.layer(), self.draw.integer(&[0, 1, 3, MAX_BAND_EDGES]).min(40));
        let mut size = 0.5;
        let sizes = self.draw.list(count as usize, |draw| {
            size /= 1.0 + 6.0 / count as f32;
            draw.number(size)
        });
        let (input, hysteresis) = (self.draw.strided_input(&sizes), self.draw.number_among(&[0.0, 0.1, 0.9]));
        self.draw.must_fail |=
            count > MAX_BAND_EDGES || !sizes.is_sorted_by(|a, b| a > b) || !(0.0..1.0).contains(&hysteresis);
        if !call!(self, cullis_layer_set_size_bands(layer, input.start, input.stride, count, hysteresis)) {
            return;
        }
        let ((found, total), slack) = (self.results(), self.draw.output());
        if call!(self, cullis_layer_get_size_bands(layer, found.start, found.count, total.start, slack.start))
        {
            assert_eq!((total.value(), slack.value()), (count, hysteresis));
            assert!(sizes.starts_with(&found.first(count.min(found.count))));
        }
    }

    pub fn set_receiver(&mut self) {
        if self.views.len() == 1 {
            self.add_view();
        }
        let (light, any) = (self.any_view(), self.any_view());
        let other = self.views.keys().copied().find(|&view| view != light).unwrap_or(any);
        let camera = self.draw.dice.pick(&[other, other, any, ViewId::default()]);
        let near = if self.draw.dice.chance(0.3) { -INF } else { self.draw.length(0.1, 50.0) };
        let far = self.draw.limit(60.0, 400.0);
        let receiver = (camera != ViewId::default()).then_some(camera);
        let is_valid = camera != light
            && near < far
            && self.views.get(&camera).is_some_and(|view| view.receiver.is_none())
            && self.views.values().all(|view| view.receiver != Some(light));
        self.draw.must_fail |= receiver.is_some() && !is_valid;
        if call!(self, cullis_view_set_receiver(light, camera, near, far)) {
            self.trace(format_args!("  {light:?}: {camera:?} from {near} to {far}"));
            self.live_view(light).receiver = receiver;
        }
    }

    pub fn draw_list(&mut self) {
        let (view, layers) = (self.any_view(), self.draw.layers());
        let order = self.draw.integer(&Vec::from_iter(ORDER_ANY..=ORDER_FAR_THEN_USER_DATA));
        let (room, count) = self.results::<DrawItem>();
        self.draw.must_fail |= order > ORDER_FAR_THEN_USER_DATA;
        if !call!(self, cullis_view_draw_list(view, layers, order, room.start, room.count, count.start)) {
            return;
        }
        self.work += self.objects.len();
        let is_seen = |id: Id| get!(self, cullis_view_is_visible(view, id));
        let seen = self.objects.iter().filter(|object| object.is_in(layers) && is_seen(object.id));
        assert_eq!(count.value() as usize, seen.count());

        let items = room.first(count.value().min(room.count));
        let mut is_listed = vec![false; self.objects.len()];
        for item in &items {
            assert!(!std::mem::replace(&mut is_listed[self.objects.place(item.id)], true), "{item:?} twice");
            let object = self.objects.find(item.id).unwrap();
            let is_right = (item.user_data, item.layer) == (object.options.user_data, object.options.layer)
                && object.is_in(layers)
                && is_seen(item.id)
                && item.band <= MAX_BAND_EDGES
                && item.distance >= 0.0
                && item.screen_size >= 0.0
                && !item.depth.is_nan();
            assert!(is_right, "{item:?} for {object:?}");
        }
        let furthest_y = |item: &DrawItem, way| self.objects.find(item.id).unwrap().solid.furthest_y(way);
        let rank = |item: &DrawItem| match order {
            ORDER_NEAR_FIRST => (item.depth, 0, item.id.index()),
            ORDER_FAR_FIRST => (-item.depth, 0, item.id.index()),
            ORDER_USER_DATA => (0.0, item.user_data, item.id.index()),
            ORDER_RISING_Y => (furthest_y(item, 1.0), item.user_data, item.id.index()),
            ORDER_FALLING_Y => (furthest_y(item, -1.0), item.user_data, item.id.index()),
            ORDER_NEAR_THEN_USER_DATA => (item.depth, item.user_data, item.id.index()),
            ORDER_FAR_THEN_USER_DATA => (-item.depth, item.user_data, item.id.index()),
            _ => (0.0, 0, 0),
        };
        assert!(items.is_sorted_by_key(rank), "not in order {order}");
        self.count("draw items", items.len());
    }

    /// Whether the library's exact tests hide an object for its size, or by what a shadow view takes from its camera.
    /// The oracle here knows neither, so this only shows that a step agrees with them.
    pub fn is_skipped(&self, view: ViewId, is_shadow_view: bool, id: Id, layer: u32) -> bool {
        let has_least_size = self.layers.get(&layer).is_some_and(|layer| layer.config.min_screen_size > 0.0);
        if !has_least_size && !is_shadow_view {
            return false;
        }
        // SAFETY: the world is live, and both outputs have room for a number.
        match self.get(|world, reason, _| unsafe { cullis_view_why_hidden(world, view, id, reason, &mut 0) })
        {
            HIDDEN_BY_SIZE => has_least_size,
            HIDDEN_BY_RECEIVER | HIDDEN_BY_DISTANCE => is_shadow_view,
            _ => false,
        }
    }
}
