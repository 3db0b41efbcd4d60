//! The worlds of a play must give the same answers, but for what a spent budget has changed.

use cullis::*;

use super::play::Play;
use super::sorted;

impl Play {
    /// Visible sets depend on this step alone, and events on every step so far.
    pub(super) fn compare_views(&mut self) {
        let (first, step) = (&self.worlds[0], self.steps);
        for other in &self.worlds[1..] {
            for view in &self.views {
                let [ours, theirs] = [first, other].map(|world| world.view_stats(view.id).unwrap());
                let is_excused = self.setting.spent_budgets
                    && (ours.regions_fallback + theirs.regions_fallback > 0
                        || ours.render_distance != theirs.render_distance);
                let [ours, theirs] = [first, other].map(|world| sorted(world.visible(view.id).unwrap()));
                assert!(is_excused || ours == theirs, "visible sets differ in step {step}");
                self.have_parted |= ours != theirs;
                self.tally.compared += u64::from(!is_excused);
            }
            assert!(self.have_parted || other.events() == first.events(), "events differ in step {step}");
            assert_eq!(other.zone_events(), first.zone_events(), "zone events differ in step {step}");
        }
    }

    /// Each list is one world's.
    pub(super) fn compare_updates(&self, updates: &[Vec<Update>]) {
        for other in updates[1..].iter().filter(|_| !self.have_parted) {
            let difference = updates[0].iter().zip(other).find(|(a, b)| a != b);
            assert!(*other == updates[0], "updates differ in step {}: {difference:?}", self.steps);
        }
    }
}
