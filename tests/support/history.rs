//! A model of events: what a host that followed them believes, checked against the visible sets.

use std::collections::BTreeMap;

use cullis::{EVENT_BAND, EVENT_ENTERED, EVENT_EXITED, Event, Id};

/// Exit delays may be kept in a coarser unit than game time.
const TIME_SLACK: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
struct Shown {
    last_seen: f64,
    first_missed: Option<f64>,
    band: u32,
}

#[derive(Default)]
pub struct History {
    shown: BTreeMap<Id, Shown>,
}

impl History {
    pub fn forget(&mut self, id: Id) {
        self.shown.remove(&id);
    }

    pub fn band(&self, id: Id) -> u32 {
        self.shown[&id].band
    }

    /// `visible` is sorted. A delay may run from the last step that saw an object or the first that did not.
    pub fn follow<'a>(
        &mut self,
        events: impl Iterator<Item = &'a Event>,
        visible: &[Id],
        now: f64,
        delay: f32,
    ) {
        let delay = f64::from(delay);
        let mut latest_rank = 0;
        for event in events {
            let rank = [EVENT_ENTERED, EVENT_BAND, EVENT_EXITED].iter().position(|&kind| kind == event.kind);
            assert!(rank.unwrap() >= latest_rank, "out of order: {event:?}");
            latest_rank = rank.unwrap();
            let is_visible = visible.binary_search(&event.id).is_ok();
            assert_eq!(is_visible, event.kind != EVENT_EXITED, "against the visible set: {event:?}");
            self.apply(event, now, delay);
        }
        let mut visible = visible.iter().peekable();
        for (id, shown) in &mut self.shown {
            if visible.next_if_eq(&id).is_some() {
                (shown.last_seen, shown.first_missed) = (now, None);
            } else {
                let missed_for = now - *shown.first_missed.get_or_insert(now);
                assert!(delay > 0.0 && missed_for < delay + TIME_SLACK, "{id:?} has not exited: {shown:?}");
            }
        }
        assert_eq!(visible.next(), None, "visible, but never entered");
    }

    fn apply(&mut self, event: &Event, now: f64, delay: f64) {
        let before = match event.kind {
            EVENT_EXITED => self.shown.remove(&event.id),
            _ => self.shown.insert(event.id, Shown { last_seen: now, first_missed: None, band: event.band }),
        };
        assert_eq!(before.is_none(), event.kind == EVENT_ENTERED, "does not alternate: {event:?}");
        assert_eq!(event.band != event.previous_band, event.kind == EVENT_BAND, "{event:?}");
        if let Some(before) = before {
            assert_eq!(event.previous_band, before.band, "{event:?}");
            let is_early = event.kind == EVENT_EXITED && now - before.last_seen < delay - TIME_SLACK;
            assert!(!is_early, "exits early at {now}: {event:?} {before:?}");
        }
    }
}
