//! Every shape of every step, and the rules for which of them a world blends.

use std::collections::BTreeMap;

use cullis::*;

use super::blending::{is_between, moved_to};

const INSTANT: f64 = 1e-7;

#[derive(Default)]
pub struct Layer {
    pub history: f32,
    rate: f64,
    /// The steps that are samples. None is ever dropped for its age.
    samples: Vec<usize>,
    /// Earlier times must be refused.
    known_since: f64,
    /// Earlier times may be refused.
    kept_since: f64,
    /// The most samples that a history of this layer has had room for.
    most_samples: usize,
}

/// Steps in which an object was there throughout.
#[derive(Debug)]
struct Stretch {
    first_step: usize,
    shapes: Vec<Shape>,
    /// The steps after which it began to move from rest, and whether the world is sure to know that.
    starts: Vec<(usize, bool)>,
    /// The last step that saw a change.
    stirred_in: Option<usize>,
    is_over: bool,
}

impl Stretch {
    fn last_step(&self) -> usize {
        self.first_step + self.shapes.len() - 1
    }

    fn shape(&self, step: usize) -> Shape {
        self.shapes[step - self.first_step]
    }

    /// A world notices rest a few samples late, the more so while others set off, and does not see what happens between samples.
    fn note_change(&mut self, layer: &Layer, times: &[f64], shape: Shape) {
        let (last, first) = (self.last_step(), self.first_step);
        let latest_first = layer.samples.iter().rev().copied();
        let is_long_still =
            |step| latest_first.clone().take_while(|&sample| sample > step).count() > layer.most_samples + 8;
        let has_moved = (latest_first.clone())
            .take_while(|&sample| sample >= first && times[sample] >= layer.kept_since)
            .skip(1)
            .map(|sample| self.shape(sample))
            .collect::<Vec<_>>()
            .windows(2)
            .any(|pair| pair[0] != pair[1]);
        if !has_moved {
            self.starts.push((last, self.stirred_in.is_none_or(is_long_still) && shape != self.shape(last)));
        }
        self.stirred_in = Some(last + 1);
    }
}

#[derive(Debug)]
pub struct Object {
    pub options: ObjectOptions,
    pub shape: Shape,
    is_changed: bool,
    stretches: Vec<Stretch>,
}

impl Object {
    pub fn is_disabled(&self) -> bool {
        self.options.flags & OBJECT_DISABLED != 0
    }

    pub fn reshape(&mut self, shape: Shape) {
        self.is_changed |= std::mem::replace(&mut self.shape, shape) != shape;
    }

    pub fn restart(&mut self) {
        self.stretches.clear();
    }

    pub fn set_options(&mut self, options: ObjectOptions) {
        if std::mem::replace(&mut self.options, options).layer != options.layer {
            self.restart();
        }
        if self.is_disabled() {
            self.stretches.iter_mut().for_each(|stretch| stretch.is_over = true);
        }
    }
}

#[derive(Default)]
pub struct Model {
    /// Of each step.
    pub times: Vec<f64>,
    pub layers: [Layer; MAX_LAYERS as usize],
    pub objects: BTreeMap<Id, Object>,
}

impl Model {
    pub fn now(&self) -> f64 {
        self.times.last().copied().unwrap_or(0.0)
    }

    pub fn add(&mut self, id: Id, shape: Shape, options: ObjectOptions) {
        self.objects.insert(id, Object { options, shape, is_changed: false, stretches: Vec::new() });
    }

    pub fn object(&mut self, id: Id) -> &mut Object {
        self.objects.get_mut(&id).unwrap()
    }

    pub fn configure(&mut self, number: u32, config: &LayerConfig) {
        let (has_begun, layer) = (self.now() > 0.0, &mut self.layers[number as usize]);
        if layer.history == 0.0 {
            let members = self.objects.values_mut().filter(|object| object.options.layer == number);
            let has_past = members.map(Object::restart).count() > 0 && has_begun;
            let known_since = if has_past { f64::INFINITY } else { f64::NEG_INFINITY };
            *layer = Layer { known_since, kept_since: f64::NEG_INFINITY, ..Layer::default() };
        }
        (layer.history, layer.rate) = (config.history, config.history_rate.into());
        layer.most_samples = layer.most_samples.max((config.history * config.history_rate) as usize + 3);
    }

    pub fn shift(&mut self, offset: [f32; 3]) {
        for object in self.objects.values_mut() {
            let past = object.stretches.iter_mut().flat_map(|stretch| &mut stretch.shapes);
            for shape in past.chain([&mut object.shape]) {
                let center = shape.bounding_sphere().center;
                *shape = moved_to(*shape, [0, 1, 2].map(|axis| center[axis] + offset[axis]));
            }
        }
    }

    pub fn step(&mut self, dt: f64) {
        let (step, now) = (self.times.len(), self.now() + dt);
        for object in self.objects.values_mut().filter(|object| !object.is_disabled()) {
            let (shape, is_changed) = (object.shape, std::mem::take(&mut object.is_changed));
            match object.stretches.last_mut() {
                Some(stretch) if !stretch.is_over => {
                    if is_changed {
                        stretch.note_change(&self.layers[object.options.layer as usize], &self.times, shape);
                    }
                    stretch.shapes.push(shape);
                }
                earlier => {
                    // One that is enabled again does not count as at rest.
                    let stirred_in = earlier.map(|_| step);
                    let (shapes, starts) = (vec![shape], Vec::new());
                    object.stretches.push(Stretch {
                        first_step: step,
                        shapes,
                        starts,
                        stirred_in,
                        is_over: false,
                    });
                }
            }
        }
        self.times.push(now);
        for layer in self.layers.iter_mut().filter(|layer| layer.history > 0.0) {
            let is_too_soon = matches!(layer.samples[..], [.., before, latest]
                if self.times[latest] - self.times[before] < (1.0 - 1e-4) / layer.rate);
            if dt == 0.0 || is_too_soon {
                layer.samples.pop();
            }
            layer.samples.push(step);
            layer.known_since = layer.known_since.min(now);
            layer.kept_since = layer.kept_since.max(now - f64::from(layer.history));
        }
    }

    /// `None` if it may go either way: a history that is lengthened may reach a little further than it had to.
    pub fn is_beyond(&self, layer: u32, seconds_ago: f64) -> Option<bool> {
        let (layer, time) = (&self.layers[layer as usize], self.now() - seconds_ago + INSTANT);
        if layer.history == 0.0 {
            Some(false)
        } else if seconds_ago as f32 > layer.history || time < layer.known_since {
            Some(true)
        } else {
            (time >= layer.kept_since).then_some(false)
        }
    }

    /// Whether that is a right answer for an object in a layer with history. `None` is that it was not there.
    pub fn allows(&self, id: Id, seconds_ago: f64, found: Option<Shape>) -> bool {
        let (object, time) = (&self.objects[&id], self.now() - seconds_ago);
        let passed = self.times.partition_point(|&own| own <= time + INSTANT);
        // Of the steps of one moment, the last decides.
        let stretch = object.stretches.iter().find(|stretch| {
            let last = stretch.last_step();
            stretch.first_step < passed
                && (passed <= last || passed == last + 1 && time - INSTANT <= self.times[last])
        });
        let (Some(stretch), Some(found)) = (stretch, found) else {
            return stretch.is_none() && found.is_none();
        };
        let samples = &self.layers[object.options.layer as usize].samples;
        let (earlier, later) = samples.split_at(samples.partition_point(|&sample| sample < passed));
        let before = stretch.first_step.max(*earlier.last().unwrap_or(&0));
        let after = stretch.last_step().min(*later.first().unwrap_or(&usize::MAX));
        let fits = |from: usize, to: usize| {
            let span = self.times[to] - self.times[from];
            let share = if span > 0.0 { ((time - self.times[from]) / span).clamp(0.0, 1.0) } else { 1.0 };
            is_between(found, [stretch.shape(from), stretch.shape(to)], share)
        };
        let fits_start = |start: usize| if start < passed { fits(start, after) } else { fits(start, start) };
        let mut starts = stretch.starts.iter().filter(|(step, _)| (before..after).contains(step));
        match starts.clone().find(|(_, is_sure)| *is_sure) {
            Some(&(start, _)) => fits_start(start),
            None => fits(before, after) || starts.any(|&(start, _)| fits_start(start)),
        }
    }
}
