//! What one world of a play has told its host so far. Twins may differ, so each has its own.

use std::collections::BTreeMap;

use cullis::{Id, ViewId};

use super::history::History;

#[derive(Default)]
pub struct Ledger {
    pub views: BTreeMap<ViewId, History>,
    pub combined: History,
    /// By an id's index, when it was last handed out, or added.
    pub last_updates: Vec<f64>,
}

impl Ledger {
    pub fn add(&mut self, id: Id, now: f64) {
        self.last_updates.resize(self.last_updates.len().max(id.index() + 1), 0.0);
        self.last_updates[id.index()] = now;
    }

    pub fn forget(&mut self, id: Id) {
        self.views.values_mut().for_each(|history| history.forget(id));
        self.combined.forget(id);
    }
}
