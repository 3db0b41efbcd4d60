//! A play's least sizes, kinds of band, shadow views and draw lists, and their plain model.

use cullis::*;
use glam::DVec3;

use super::camera::Camera;
use super::history::History;
use super::oracle::Oracle;
use super::play::{LAYERS, Object, Play, View};
use super::solid::Solid;
use super::{INF, sorted, with};

/// Whether the ray of light through a point goes on to meet a camera's frustum between two depths.
pub fn casts_on(light: &Camera, camera: &Camera, [near, far]: [f32; 2], point: DVec3) -> bool {
    let way =
        if light.orthographic { light.rotation * DVec3::NEG_Z } else { (point - light.eye).normalize() };
    let to_view = |vector: DVec3| camera.rotation.conjugate() * vector * camera.flip.with_z(-1.0);
    let (start, way) = (to_view(point - camera.eye), to_view(way));
    // Each is a height at the start, and its growth along the ray.
    let (near, far) = (camera.near.max(near.into()), camera.far.min(far.into()));
    let mut faces = vec![(start.z - near, way.z), (far - start.z, -way.z)];
    let (width, widening) = if camera.orthographic { (1.0, 0.0) } else { (start.z, way.z) };
    for (axis, side) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        let edge = camera.half[axis] * (1.0 + side * camera.skew[axis]);
        faces.push((edge * width - side * start[axis], edge * widening - side * way[axis]));
    }
    let slack = 1e-4 * start.length() + 1e-6 * point.length();
    let (mut enter, mut leave) = (0.0f64, 1e9f64);
    for (height, growth) in faces.into_iter().map(|(height, growth)| (height - slack, growth - 1e-4)) {
        if growth > 0.0 {
            enter = enter.max(-height / growth)
        } else {
            leave = leave.min(height / growth.abs())
        }
    }
    enter < leave
}

/// A view's way of measuring objects.
pub(super) struct Gauge<'a> {
    pub oracle: Oracle,
    view: &'a View,
}

impl Gauge<'_> {
    /// The least and the most that rounding allows.
    fn sizes(&self, solid: &Solid) -> [f64; 2] {
        let (camera, rounding) = (&self.view.rig.camera, self.oracle.rounding(solid));
        let distance = solid.center.distance(camera.eye);
        let distances =
            if camera.orthographic { [1.0; 2] } else { [distance + rounding, distance - rounding] };
        let [least, most] =
            distances.map(|distance| solid.bounding_radius / camera.half[1] / distance.max(1e-30));
        [least * 0.9999, most * 1.0001]
    }

    fn detail(&self) -> f64 {
        self.view.config.detail_scale.into()
    }

    fn distance_to_surface(&self, solid: &Solid) -> f64 {
        let camera = &self.view.rig.camera;
        if !camera.orthographic || self.view.rig.focus.is_some() {
            return solid.height(self.view.rig.focus.unwrap_or(camera.eye)).max(0.0);
        }
        let middle =
            DVec3::new(camera.skew[0] * camera.half[0], camera.skew[1] * camera.half[1], 0.0) * camera.flip;
        let (on_line, way) = (camera.eye + camera.rotation * middle, camera.rotation * DVec3::Z);
        let nearest = on_line + way * (solid.center - on_line).dot(way);
        // Height is convex along the line, so thirds can be dropped.
        let (mut low, mut high) = (-solid.bounding_radius, solid.bounding_radius);
        for _ in 0..40 {
            let third = (high - low) / 3.0;
            let [left, right] = [low + third, high - third].map(|along| solid.height(nearest + way * along));
            if left < right { high -= third } else { low += third }
        }
        solid.height(nearest + way * low).max(0.0)
    }
}

impl Play {
    /// Gives a layer any least size and any kind of bands.
    pub(super) fn set_any_detail(&mut self) {
        let (layer, scale) = (self.dice.pick(&LAYERS), self.setting.scale as f32);
        let config = &mut self.layers[layer as usize];
        config.min_screen_size = self.dice.pick(&[0.0, 0.004, 0.01, 0.03]);
        config.flags =
            config.flags & !LAYER_BANDS_FROM_SURFACE | self.dice.pick(&[0, LAYER_BANDS_FROM_SURFACE]);
        let (config, hysteresis) = (*config, self.dice.pick(&[0.0, 0.1]));
        self.each(|world| world.set_layer_config(layer, &config));
        match self.dice.below(3) {
            0 => self.each(|world| world.set_size_bands(layer, &[0.08, 0.03, 0.012], hysteresis)),
            1 => self.each(|world| {
                world.set_bands(layer, &[40.0 * scale, 110.0 * scale], 30.0 * hysteresis * scale)
            }),
            _ => {}
        }
    }

    /// Gives a view any detail scale, and may make it a shadow view of the main one.
    pub(super) fn set_any_rendering(&mut self, view: usize) {
        let (scale, id) = (self.setting.scale as f32, self.views[view].id);
        self.views[view].config.detail_scale = self.dice.pick(&[1.0, 1.0, 0.4, 3.0]);
        let depths = self
            .dice
            .pick(&[[0.0, 60.0], [40.0, 150.0], [100.0, INF], [-INF, INF]])
            .map(|depth| depth * scale);
        let receiver = (view > 0 && self.dice.chance(0.7)).then_some(depths);
        self.views[view].receiver = receiver;
        self.each(|world| match receiver {
            Some([near, far]) => world.set_receiver(id, MAIN_VIEW, near, far),
            None => world.reset_receiver(id),
        });
    }

    pub(super) fn gauge_of<'a>(&self, view: &'a View, main: &'a View) -> Gauge<'a> {
        let view = if view.receiver.is_some() { main } else { view };
        Gauge { oracle: self.oracle_of(view, 0.0), view }
    }

    pub(super) fn is_far_too_small(&self, gauge: &Gauge, object: &Object) -> bool {
        let least = f64::from(self.layers[object.options.layer as usize].min_screen_size);
        least > 0.0 && gauge.sizes(&object.solid)[1] * gauge.detail() < 0.86 * least
    }

    /// Whether a view may hide an object for its size, or as one that casts no shadow.
    pub(super) fn may_skip(&self, view: &View, gauge: &Gauge, object: &Object) -> bool {
        let least = f64::from(self.layers[object.options.layer as usize].min_screen_size);
        // A slanted near plane moves the far one, which the model does not follow.
        let is_plain = gauge.view.rig.camera.slant == [0.0; 2];
        let casts = |depths| {
            is_plain
                && object
                    .solid
                    .samples()
                    .any(|point| casts_on(&view.rig.camera, &gauge.view.rig.camera, depths, point))
        };
        least > 0.0 && gauge.sizes(&object.solid)[0] * gauge.detail() < least
            || !view.receiver.is_none_or(casts)
    }

    pub(super) fn check_band(&self, history: &History, gauge: &Gauge, object: &Object) {
        let (world, layer, solid) = (&self.worlds[0], object.options.layer, &object.solid);
        let (band, (sizes, share)) = (history.band(object.id) as usize, world.size_bands(layer).unwrap());
        if !sizes.is_empty() {
            let [least, most] = gauge.sizes(solid).map(|size| (size * gauge.detail()) as f32);
            let is_too_large =
                band > 0 && sizes.get(band - 1).is_none_or(|size| least > size * (1.0 + share));
            let is_too_small = sizes.get(band).is_some_and(|size| most < size * (1.0 - share));
            return assert!(
                !is_too_large && !is_too_small,
                "band {band} of {sizes:?} at {least}: {object:?}"
            );
        }
        let (edges, hysteresis) = world.bands(layer).unwrap();
        let is_to_surface =
            self.layers[layer as usize].flags & LAYER_BANDS_FROM_SURFACE != 0 && !edges.is_empty();
        let distance = if is_to_surface {
            gauge.distance_to_surface(solid)
        } else {
            gauge.oracle.distance(solid.center)
        };
        let distance = distance / gauge.detail();
        let slack = f64::from(hysteresis) + gauge.oracle.rounding(solid) / gauge.detail();
        let is_too_near =
            band > 0 && edges.get(band - 1).is_none_or(|&edge| distance < f64::from(edge) - slack);
        let is_too_far = edges.get(band).is_some_and(|&edge| distance > f64::from(edge) + slack);
        assert!(!is_too_near && !is_too_far, "band {band} of {edges:?} at {distance}: {object:?}");
    }

    /// Checks one list, in an order and with a mask that follow from the step.
    pub(super) fn check_draw_list(&self, world: &World, view: &View, gauge: &Gauge, history: &History) {
        let order = DrawOrder::try_from(self.steps as u32 % 8).unwrap();
        let layers = if self.steps.is_multiple_of(3) { 1 } else { u32::MAX };
        let mut expected = sorted(world.visible(view.id).unwrap());
        expected.retain(|&id| layers >> self.object(id).options.layer & 1 != 0);
        let mut items = vec![DrawItem::default(); expected.len()];
        assert_eq!(world.draw_list(view.id, layers, order, &mut items), Ok(expected.len()));
        assert!(sorted(&items.iter().map(|item| item.id).collect::<Vec<_>>()) == expected);

        let (camera, own) = (&view.rig.camera, self.oracle_of(view, 0.0));
        for item in &items {
            let Object { solid, options, .. } = self.object(item.id);
            let stated = with!(
                *item,
                user_data = options.user_data,
                layer = options.layer,
                band = history.band(item.id)
            );
            assert_eq!(*item, stated);
            let depth = (solid.center - camera.eye).dot(camera.rotation * DVec3::NEG_Z);
            assert!((f64::from(item.depth) - depth).abs() <= own.rounding(solid), "{item:?} at {depth}");
            let distance = gauge.oracle.distance(solid.center);
            assert!((f64::from(item.distance) - distance).abs() <= gauge.oracle.rounding(solid), "{item:?}");
            let [least, most] = gauge.sizes(solid);
            assert!((least.min(1e6)..=most).contains(&item.screen_size.into()), "{item:?} of size {least}");
        }
        let rank = |item: &DrawItem| match order {
            DrawOrder::NearFirst => (item.depth, 0, item.id.index()),
            DrawOrder::FarFirst => (-item.depth, 0, item.id.index()),
            DrawOrder::UserData => (0.0, item.user_data, item.id.index()),
            DrawOrder::NearThenUserData => (item.depth, item.user_data, item.id.index()),
            DrawOrder::FarThenUserData => (-item.depth, item.user_data, item.id.index()),
            DrawOrder::RisingY => {
                (self.object(item.id).solid.furthest_y(1.0), item.user_data, item.id.index())
            }
            DrawOrder::FallingY => {
                (self.object(item.id).solid.furthest_y(-1.0), item.user_data, item.id.index())
            }
            _ => (0.0, 0, 0),
        };
        assert!(items.is_sorted_by_key(rank), "not in the order {order:?}");
    }
}
