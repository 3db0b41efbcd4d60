//! Commands on the past, and a model of when it must answer. The test suite has the model of its blending.

use cullis::ffi::object::{FlatShape, SHAPE_BOX};
use cullis::ffi::rewinding::*;
use cullis::ffi::status::{ERROR_NOT_THERE, OK};
use cullis::*;

use crate::objects::Object;
use crate::session::{Session, call};

/// A world takes times that are a little closer than this for the same.
const INSTANT: f64 = 2e-7;

/// What the steps have seen of an object.
#[derive(Clone, Copy, Debug)]
pub struct Past {
    first_seen: f64,
    /// Whether it has been disabled since.
    pub is_broken: bool,
    /// `None` if it was disabled in the latest step.
    pub latest_center: Option<[f32; 3]>,
}

impl Session {
    fn history_of(&self, layer: u32) -> f32 {
        self.layers.get(&layer).map_or(0.0, |layer| layer.config.history)
    }

    /// After a layer's config was set.
    pub fn note_history(&mut self, layer: u32, history_before: f32) {
        let LayerConfig { history, history_rate, .. } = self.live_layer(layer).config;
        let is_valid = (0.0..=MAX_COORDINATE).contains(&history) && (1e-4..=1e6).contains(&history_rate);
        assert!(is_valid, "accepted {history} s at {history_rate} Hz");
        self.live_layer(layer).kept_since.take_if(|_| history != history_before);
        let members = self.objects.iter_mut().filter(|object| object.options.layer == layer);
        members.filter(|_| history_before == 0.0).for_each(|object| object.past = None);
    }

    /// After a step.
    pub fn note_sample(&mut self) {
        self.layers.values_mut().for_each(|layer| _ = layer.kept_since.get_or_insert(self.time));
        for object in self.objects.iter_mut() {
            let latest_center = object.is_enabled_in(u32::MAX).then(|| object.center());
            let new = latest_center.map(|_| Past { first_seen: self.time, is_broken: false, latest_center });
            object.past = object.past.map(|past| Past { latest_center, ..past }).or(new);
        }
    }

    fn any_seconds_ago(&mut self) -> f64 {
        let ago = self.draw.seconds(&[0.0, 0.0, 0.005, 0.016, 0.03, 0.05, 0.4, 1.0, 1.5]);
        self.trace(format_args!("  {ago} s ago"));
        ago
    }

    /// Notes whether the coming call may or must refuse that moment.
    pub fn judge_moment(&mut self, layers: u32, ago: Option<f64>) {
        let Some(ago) = ago else { return };
        self.draw.must_fail |= ago < 0.0 || !(ago as f32).is_finite();
        for (number, layer) in &self.layers {
            if layers >> number & 1 != 0 && layer.config.history > 0.0 {
                self.draw.must_fail |= ago as f32 > layer.config.history;
                self.draw.may_fail |= layer.kept_since.is_none_or(|since| self.time - ago < since);
            }
        }
    }

    pub fn read_past_shapes(&mut self) {
        for _ in 0..self.draw.dice.pick(&[1, 60]) {
            let (id, ago, shape) = (self.any_object(), self.any_seconds_ago(), self.draw.output());
            let object = self.objects.find(id).copied();
            self.draw.must_fail |= object.is_none();
            self.judge_moment(object.map_or(0, |object| 1 << object.options.layer), Some(ago));
            let mut expected = object.map(|object| object.center());
            if let Some(Object { past, .. }) = object.filter(|own| self.history_of(own.options.layer) > 0.0) {
                let time = self.time - ago;
                self.draw.must_fail |= past.is_none_or(|past| time + INSTANT < past.first_seen);
                self.draw.may_fail |= past.is_none_or(|past| past.is_broken || time < past.first_seen);
                expected = past.and_then(|past| past.latest_center).filter(|_| ago == 0.0);
            }
            if call!(self, cullis_object_get_shape_at(id, ago, shape.start)) {
                let found = shape.value();
                assert!(expected.is_none_or(|center| center == found.center), "{found:?} for {object:?}");
                self.count("past shapes", 1);
            }
        }
    }

    /// Those that were there, with the shapes that the world says they had. The layers must keep that much.
    pub fn objects_at(&self, layers: u32, ago: f64) -> Vec<Object> {
        let rewound = |object: &Object| {
            if self.history_of(object.options.layer) == 0.0 {
                return object.is_enabled_in(layers).then_some(*object);
            }
            let mut flat = FlatShape::from(object.shape);
            // SAFETY: the world is live, and the output is a local.
            let statuses = self
                .worlds
                .map(|world| unsafe { cullis_object_get_shape_at(world, object.id, ago, &mut flat) });
            assert!(statuses == [OK; 2] || statuses == [ERROR_NOT_THERE; 2], "{statuses:?} for {object:?}");
            let shape: Shape = match flat.kind {
                SHAPE_BOX => OrientedBox::new(flat.center, flat.half_extents, flat.rotation).into(),
                _ => Sphere::new(flat.center, flat.radius).into(),
            };
            (statuses[0] == OK).then(|| Object { shape, solid: shape.into(), ..*object })
        };
        self.objects.iter().filter(|object| object.is_in(layers)).filter_map(rewound).collect()
    }

    pub fn query_sphere_at(&mut self) {
        let ago = self.any_seconds_ago();
        self.ask_sphere(Some(ago));
    }

    pub fn query_ray_at(&mut self) {
        let ago = self.any_seconds_ago();
        self.ask_ray(Some(ago));
    }
}
