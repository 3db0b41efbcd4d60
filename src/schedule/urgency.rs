//! Urgency: one number by which any two queued objects compare, in any layers. It is a tier above a score.

/// The tiers, least urgent first.
#[derive(Clone, Copy)]
pub(super) enum Tier {
    /// It has not waited the best period, and only takes room that is left over.
    Early,
    Due,
    /// It is so prominent that its share of the room is several updates a step.
    Leader,
    /// It is about to miss the worst rate, and there is room for all to keep that rate.
    Overdue,
    /// It is near the bound on waits. Here the score is the wait itself.
    Deadline,
    /// One of the few leaders that go ahead of the two tiers before.
    Promoted,
    EveryStep,
}

pub(super) const SCORE_BITS: u32 = 28;
pub(super) const SCORE: u32 = (1 << SCORE_BITS) - 1;
/// A score is the upper bits of a positive float, which order as the numbers do. The float is a square, so
/// the score rises by twice this each time a wait or a size doubles.
pub(super) const SCORE_PER_OCTAVE: u32 = 1 << 20;
pub(super) const FLOAT_TO_SCORE: u32 = 31 - SCORE_BITS;

impl Tier {
    /// The least urgency in the tier.
    pub const fn start(self) -> u32 {
        (self as u32) << SCORE_BITS
    }

    #[inline(always)]
    pub fn holds(self, urgency: u32) -> bool {
        urgency >> SCORE_BITS == self as u32
    }
}

/// The number that an urgency's score stands for.
pub(super) fn score_as_float(urgency: u32) -> f32 {
    f32::from_bits((urgency & SCORE) << FLOAT_TO_SCORE)
}
