//! Reads the history at one moment.

use glam::{Vec3, Vec4};

use super::entries::State;
use super::layers::History;
use super::sample::blend;
use super::swept_tree::{FourBounds, Searcher, Sweep};
use super::timeline::{INSTANT, Timeline};
use crate::api::{Error, ErrorKind, Id, Result, check};
use crate::base::bits;
use crate::geometry::Shape;
use crate::index::Index;

/// A query of the objects that have moved.
pub(crate) trait Probe {
    /// How far along the query each is reached, or infinity.
    fn distances(&self, bounds: &FourBounds) -> Vec4;

    /// What lies further no longer matters. It is finite.
    fn limit(&self) -> f32;

    fn test(&mut self, id: Id, shape: &Shape);
}

/// The world at a moment that all the layers of a mask remember.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    history: Option<&'a History>,
    layers: u32,
    time: f64,
}

impl<'a> Past<'a> {
    /// `now` is the time of the latest step.
    pub fn new(history: Option<&'a History>, layers: u32, now: f64, seconds_ago: f64) -> Result<Self> {
        check::duration("seconds_ago", seconds_ago)?;
        let past = Self { history, layers, time: now - seconds_ago };
        for timeline in past.timelines() {
            let problem = if seconds_ago as f32 > timeline.length {
                "is more than the layer's history"
            } else if past.time + INSTANT < timeline.known_since {
                "is before the layer began to keep that much history"
            } else {
                continue;
            };
            return Err(Error::new(ErrorKind::BeyondHistory, "seconds_ago", problem).got(seconds_ago as f32));
        }
        Ok(past)
    }

    fn timelines(&self) -> impl Iterator<Item = &'a Timeline> + use<'a> {
        let history = self.history;
        let layers = self.layers & history.map_or(0, |history| history.layers);
        bits::ones(layers).filter_map(move |layer| history?.timelines[layer].as_deref())
    }

    /// The layers in which some object may have had the shape that the index has for it.
    pub fn unchanged_layers(&self) -> u32 {
        let is_restless =
            |layer: &usize| self.history.is_some_and(|history| history.entries.resting[*layer] == 0);
        self.timelines()
            .map(|timeline| timeline.layer)
            .filter(is_restless)
            .fold(self.layers, |all, layer| all ^ 1 << layer)
    }

    /// Whether an object of the index was there, with the shape that it has now.
    #[inline]
    pub fn is_unchanged(&self, id: Id) -> bool {
        let Some(history) = self.history else { return true };
        let entry = history.entries.get(id);
        match (entry.state(), &history.timelines[entry.layer()]) {
            (State::Resting, Some(timeline)) => timeline.arrival_time(entry.number()) <= self.time + INSTANT,
            (state, _) => state == State::Unkept,
        }
    }

    /// `None` if it was not there. The mask must be the object's layer.
    pub fn shape(&self, index: &Index, id: Id) -> Option<Shape> {
        let (Some(history), Some(timeline)) = (self.history, self.timelines().next()) else {
            return Some(index.shape_of(id));
        };
        match history.entries.get(id).state() {
            State::Unkept => None,
            State::Resting => self.is_unchanged(id).then(|| index.shape_of(id)),
            _ => {
                let moment = Moment::new(history, timeline, self.time);
                moment.row_of(id).map(|row| moment.shape(row))
            }
        }
    }

    /// Offers a probe each object that has moved and that it may touch, once.
    #[inline(always)]
    pub fn search(&self, probe: &mut impl Probe) {
        for (history, timeline) in self.timelines().filter_map(|timeline| Some((self.history?, timeline))) {
            Moment::new(history, timeline, self.time).search(probe);
        }
    }
}

struct Moment<'a> {
    history: &'a History,
    timeline: &'a Timeline,
    time: f64,
    /// The samples before and after it, unless it is before all.
    samples: Option<[usize; 2]>,
}

impl<'a> Moment<'a> {
    #[inline(never)]
    fn new(history: &'a History, timeline: &'a Timeline, time: f64) -> Self {
        let all = &timeline.samples;
        let samples = match all.partition_point(|sample| sample.time <= time + INSTANT) {
            0 => None,
            passed => Some(passed.min(all.len() - 1)).map(|after| [after.saturating_sub(1), after]),
        };
        Self { history, timeline, time, samples }
    }

    /// Whether a row's time at rest has yet to end.
    fn is_before_moves(&self, row: usize) -> bool {
        self.time + INSTANT < self.timeline.rows[row].moves_from
    }

    /// The row of a live object for this moment.
    #[inline(never)]
    fn row_of(&self, id: Id) -> Option<usize> {
        let entry = self.history.entries.get(id);
        let mut number = entry.row().filter(|_| entry.layer() == self.timeline.layer)?;
        loop {
            let row = self.timeline.rows.get(number).filter(|row| row.id == id)?;
            if row.since <= self.time + INSTANT {
                let is_over = match row.ends_early {
                    true => self.time + INSTANT >= row.until,
                    false => self.time - INSTANT > row.until,
                };
                return (!is_over).then_some(number);
            } else if self.time - INSTANT > row.link_until {
                return None;
            }
            number = row.link as usize;
        }
    }

    #[inline(never)]
    fn shape(&self, number: usize) -> Shape {
        let row = &self.timeline.rows[number];
        let Some([before, after]) = self.samples.filter(|_| !self.is_before_moves(number)) else {
            return row.rest;
        };
        let samples = &self.timeline.samples;
        let (start, end) = (samples[before].time.max(row.moves_from), samples[after].time.min(row.until));
        let share = if end > start { (self.time - start) / (end - start) } else { 1.0 };
        blend(&self.timeline.shape(before, number), &self.timeline.shape(after, number), share)
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn search(&self, probe: &mut impl Probe) {
        let Timeline { rows, changed_rows, woken_rows, .. } = self.timeline;
        let woken = woken_rows.iter().rev().take_while(|&&row| self.is_before_moves(row as usize));
        for row in woken.chain(changed_rows.iter().filter(|&&row| rows[row as usize].is_new())) {
            let sphere = rows[*row as usize].rest.bounding_sphere();
            let sphere = Vec3::from(sphere.center).extend(sphere.radius);
            if probe.distances(&FourBounds::around([[sphere; 2]; 4])).x <= probe.limit() {
                self.offer(*row as usize, probe);
            }
        }

        if let Some([before, after]) =
            self.samples.map(|both| both.map(|sample| &self.timeline.samples[sample]))
        {
            let sweep = Sweep { from: &before.shapes.spheres, to: &after.shapes.spheres };
            after.tree.search(sweep, &mut (self, probe));
        }
    }

    fn offer(&self, row: usize, probe: &mut impl Probe) {
        let id = self.timeline.rows[row].id;
        if self.row_of(id) == Some(row) {
            probe.test(id, &self.shape(row));
        }
    }
}

impl<P: Probe> Searcher for (&Moment<'_>, &mut P) {
    #[inline(always)]
    fn distances(&self, bounds: &FourBounds) -> Vec4 {
        self.1.distances(bounds)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.1.limit()
    }

    #[inline]
    fn visit(&mut self, row: usize) {
        if !self.0.is_before_moves(row) {
            self.0.offer(row, self.1);
        }
    }
}
