//! Random plays as plain data, which proptest can draw, shrink and print.

use std::fmt;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::select;

use super::dice::Dice;
use super::director::{Act, Edits, MOTIONS};
use super::play::{LAYERS, Layout, Play, Setting};
use super::property::{Count, list_of};
use super::unbudgeted_layer;

#[derive(Clone, Copy, Debug)]
pub struct Scene {
    /// Its own, so that dropping one scene does not change the dice of the rest.
    pub seed: u32,
    pub refits_views: bool,
    pub act: Act,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub setting: Setting,
    pub scenes: Vec<Scene>,
}

impl Script {
    pub fn perform(&self) -> Play {
        let mut play = Play::twins(self.setting);
        if self.setting.seed.is_multiple_of(2) {
            LAYERS[..2].iter().for_each(|&layer| play.set_layer(layer, unbudgeted_layer().with_history(0.2)));
        }
        for scene in &self.scenes {
            play.dice = Dice::new(scene.seed.into());
            if scene.refits_views {
                play.refit_views();
            }
            play.act(scene.act);
        }
        play
    }
}

/// As Rust, to be pasted into a test.
impl fmt::Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let setting = format!("{:?}", self.setting).replace("layout: ", "layout: Layout::");
        writeln!(out, "Script {{\n    setting: {setting},\n    scenes: vec![")?;
        for scene in &self.scenes {
            let scene = format!("{scene:?}").replace("motion: ", "motion: Motion::");
            writeln!(out, "        {},", scene.replace("edits: ", "edits: Edits::"))?;
        }
        write!(out, "    ],\n}}.perform();")
    }
}

// `select` shrinks towards the front, so each list of choices starts with its simplest.

pub fn scripts(
    settings: impl Strategy<Value = Setting>,
    scenes: impl Strategy<Value = Vec<Scene>>,
) -> impl Strategy<Value = Script> {
    // Scenes shrink first, as that makes every later try quicker.
    (scenes, settings).prop_map(|(scenes, setting)| Script { setting, scenes })
}

pub fn settings(objects: RangeInclusive<usize>, base: Setting) -> impl Strategy<Value = Setting> {
    let down_from = |count, least| Count { drawn: count..=count, least };
    let counts = (
        Count { drawn: objects, least: 1 },
        down_from(base.views, 1),
        down_from(base.occluders, 0),
        down_from(base.zones, 0),
    );
    let layouts = select(&[Layout::Cube, Layout::Flat, Layout::Towns, Layout::Piles][..]);
    let (scales, distances) = (select(&[1.0, 0.3, 0.01, 100.0][..]), select(&[0.0, 0.0, 1e6][..]));
    (any::<u64>().no_shrink(), layouts, scales, distances, counts).prop_map(
        move |(seed, layout, scale, distance_from_origin, (objects, views, occluders, zones))| Setting {
            seed,
            objects,
            layout,
            scale,
            distance_from_origin,
            views,
            occluders,
            zones,
            ..base
        },
    )
}

pub fn scenes(
    count: usize,
    steps: RangeInclusive<usize>,
    edits: &'static [Edits],
) -> impl Strategy<Value = Vec<Scene>> {
    let act = (Count { drawn: steps, least: 1 }, select(&MOTIONS[..]), select(edits))
        .prop_map(|(steps, motion, edits)| Act { steps, motion, edits });
    let scene = (any::<u32>().no_shrink(), prop::bool::weighted(0.3), act)
        .prop_map(|(seed, refits_views, act)| Scene { seed, refits_views, act });
    list_of(scene, count)
}
