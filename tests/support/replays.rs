//! Replays a recording to its end.

use cullis::replay::*;
use cullis::*;

use super::busy_game::Frame;

#[derive(Debug, Default)]
pub struct Replayed {
    pub makers: Vec<Maker>,
    pub frames: Vec<Frame>,
    pub timings: Vec<Timings>,
    pub endings: Vec<Ending>,
    pub difference: Option<Difference>,
}

/// Frames have the lists of those of `views` that are there at the time.
pub fn replay(file: &[u8], views: &[ViewId]) -> Result<Replayed, Unreadable> {
    let (mut replay, mut all) = (Replay::new(file)?, Replayed::default());
    while let Some(moment) = replay.advance()? {
        match moment {
            Moment::Began(maker) => all.makers.push(maker),
            Moment::Stepped { .. } => all.frames.push(Frame::after_step(replay.world(), views)),
            Moment::Pulled { .. } => all.frames.last_mut().unwrap().updates.extend(replay.updates()),
            Moment::Returned { .. } => {}
            Moment::FrameEnded(timings) => all.timings.push(timings),
            Moment::Ended(ending) => all.endings.push(ending),
        }
    }
    assert_eq!(all.timings.len(), all.frames.len());
    Ok(Replayed { difference: replay.first_difference(), ..all })
}
