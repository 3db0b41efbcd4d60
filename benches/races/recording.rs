//! What recording adds to a frame, with its bytes taken after each. The rival is Cullis without it.

use cullis::*;

use crate::Culler;
use crate::common::scenes::{Camera, FRAME, Path, Scene};
use crate::harness::{Races, Rules, side, timed};
use crate::ours::Cullis;

type Frame = fn(&mut Cullis, &Scene, usize) -> usize;

pub fn all(races: &mut Races) {
    let rows: [(&str, Frame); 2] = [
        ("recording/spinning", spinning),
        ("recording/still", |ours, _, frame| ours.frame(&Camera::on(Path::Walk, frame, 1.0))),
    ];
    for (name, play) in rows {
        races.race(name, Rules::against("not recording"), || {
            [false, true].map(|records| {
                let (scene, mut buffer) = (Scene::cube().as_boxes(), vec![0; 1 << 16]);
                let mut ours = Cullis::new(&scene).with_events();
                if records {
                    ours.world.start_recording(u64::MAX).unwrap();
                }
                let mut frame_with_bytes = move |ours: &mut Cullis, frame| {
                    let updates = play(ours, &scene, frame);
                    let taken = || Some(ours.world.take_recording(&mut buffer).len()).filter(|&len| len > 0);
                    (updates, std::iter::from_fn(taken).sum::<usize>())
                };
                let [(_, first), (_, next)] = [0, 1].map(|frame| frame_with_bytes(&mut ours, frame));
                assert_eq!(ours.world.is_recording(), records);
                let side = side(ours, move |ours, frame| timed(|| frame_with_bytes(ours, frame + 2).0));
                if records {
                    side.with_note(format!("{first} bytes in the first frame, and {next} in the next"))
                } else {
                    side
                }
            })
        });
    }
}

/// Each block that is handed out drifts and turns, and is written back at once.
fn spinning(ours: &mut Cullis, scene: &Scene, frame: usize) -> usize {
    ours.cull(&Camera::on(Path::Walk, frame, 1.0));
    let (now, mut batch, mut count) = (frame as f32 * FRAME, [Update::default(); 256], 0);
    let (sine, cosine) = now.sin_cos();
    while let updates @ [_, ..] = ours.world.next_updates(0, &mut batch).unwrap() {
        for update in updates {
            // Ids were given out in the scene's order, from 1.
            let object = update.id.index() - 1;
            let Shape::Box(OrientedBox { half_extents, .. }) = scene.shapes[object] else { unreachable!() };
            let turned = OrientedBox::new(scene.bobbing(object, now), half_extents, [0.0, sine, 0.0, cosine]);
            ours.world.set_box(update.id, turned).unwrap();
        }
        count += updates.len();
    }
    count
}
