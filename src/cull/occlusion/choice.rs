//! Finds the most prominent occluders in a view, without looking at the rest.

use arrayvec::ArrayVec;

use super::occluder::{Occluder, Occluders};
use super::stage::Stage;
use crate::api::MAX_VIEW_OCCLUDERS;
use crate::base::bits;
use crate::cull::scenery::BoxNode;

/// Prominence, and then the inverse of the position. No two occluders tie, so the order of the walk
/// cannot change the choice.
type Rank = (f64, u32);

/// Best first.
pub(super) type Chosen<'a> = ArrayVec<(Rank, &'a Occluder), { MAX_VIEW_OCCLUDERS as usize }>;

pub(super) fn most_prominent<'a>(
    occluders: &'a Occluders,
    stage: &Stage,
    most: usize,
    chosen: &mut Chosen<'a>,
) {
    if let Some(root) = occluders.tree().root().filter(|_| most > 0) {
        let mut choice = Choice { occluders, stage, most, chosen, to_beat: (-1.0, 0) };
        choice.search(root, bits::first(stage.planes.len()));
    }
}

struct Choice<'a, 'b> {
    occluders: &'a Occluders,
    stage: &'b Stage<'b>,
    most: usize,
    chosen: &'b mut Chosen<'a>,
    /// The rank of the last of the chosen, once there are enough.
    to_beat: Rank,
}

impl<'a> Choice<'a, '_> {
    /// `planes` are those of the stage that cross the node's parent.
    fn search(&mut self, node: &BoxNode, planes: u64) {
        let Some(planes) = self.stage.planes_across(node, planes) else { return };
        if node.is_leaf() {
            return self.consider(node.position);
        }
        let [a, b] = self.occluders.tree().children(node);
        let (a, b) = ((self.best_under(a), a), (self.best_under(b), b));
        // The more promising first, since what it yields may rule the other out.
        for (best, child) in if a.0 > b.0 { [a, b] } else { [b, a] } {
            if best > self.to_beat {
                self.search(child, planes);
            }
        }
    }

    /// No occluder under the node ranks higher.
    #[inline(always)]
    fn best_under(&self, node: &BoxNode) -> Rank {
        let nearest = self.stage.camera.eye.max(node.bounds.low.as_dvec3()).min(node.bounds.high.as_dvec3());
        (self.stage.prominence(nearest, node.radius.into()), !node.position)
    }

    #[inline(never)]
    fn consider(&mut self, position: u32) {
        let occluder: &'a Occluder = &self.occluders[position as usize];
        let rank = (self.stage.prominence(occluder.solid.center, occluder.radius), !position);
        if rank > self.to_beat && self.stage.may_be_hidden_by(occluder) {
            self.chosen.truncate(self.most - 1);
            self.chosen.insert(self.chosen.partition_point(|&(other, _)| other > rank), (rank, occluder));
            if let Some(&(last, _)) = self.chosen.get(self.most - 1) {
                self.to_beat = last;
            }
        }
    }
}
