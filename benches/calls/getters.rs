//! Reading a world. Those that take an id go through all the objects, in no spatial order.

use std::hint::black_box;

use criterion::Criterion;
use cullis::{Id, MAIN_VIEW, Update, VIEW_EVENTS, World};

use crate::common::cases::{Cases, in_turn};
use crate::common::worlds::{ALL_LAYERS, Shorthand, UPDATES_A_FRAME};
use crate::filmed;

pub fn bench(criterion: &mut Criterion) {
    let mut cases = Cases::new(criterion, "getters");
    let cases = &mut cases;
    get(cases, "shape", |world, id| world.shape(id).unwrap(), |shape| shape.bounding_sphere().radius > 0.0);
    get(cases, "object_options", |world, id| world.object_options(id).unwrap(), |got| got.importance > 0.0);
    get(cases, "is_tracked", |world, id| world.is_tracked(id), |is_tracked| is_tracked);
    get(cases, "is_visible", |world, id| world.is_visible(MAIN_VIEW, id).unwrap(), |is_visible| is_visible);
    get(cases, "why_hidden", |world, id| world.why_hidden(MAIN_VIEW, id).unwrap(), |why| why.is_some());
    get(cases, "count_objects", |world, _| world.count_objects(ALL_LAYERS), |count| count > 0);
    get(cases, "visible", |world, _| world.visible(MAIN_VIEW).unwrap().len(), |count| count > 0);
    get(cases, "events", |world, _| world.events().len(), |count| count > 0);
    get(cases, "stats", |world, _| world.stats(), |stats| stats.handed_out > 0);
    get(cases, "view_stats", |world, _| world.view_stats(MAIN_VIEW).unwrap(), |stats| stats.visible > 0);
    get(cases, "layer_stats", |world, _| world.layer_stats(0).unwrap(), |stats| stats.queued > 0);
}

/// Reads a world at the end of a whole frame. For some object, the answer must be one that `has_content`.
fn get<O>(cases: &mut Cases, name: &str, read: impl Fn(&World, Id) -> O, has_content: fn(O) -> bool) {
    cases.whole(name, 1, || {
        let (mut world, ids) = filmed();
        world.edit_view(|view| view.flags |= VIEW_EVENTS);
        world.advance();
        assert_eq!(world.drain(&mut [Update::default(); 256]), UPDATES_A_FRAME);
        assert!(ids.iter().any(|&id| has_content(read(&world, id))), "{name} has nothing to read");
        let (mut next, read) = (in_turn(ids), &read);
        move || read(black_box(&world), next())
    });
}
