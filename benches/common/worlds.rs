//! Worlds that hold a scene, with default settings except that no time budget binds.

use cullis::*;

use super::scenes::{FRAME, Scene};

pub const UPDATES_A_FRAME: usize = 1000;
pub const ALL_LAYERS: u32 = u32::MAX;

/// Without events, which a sweep that only culls does not give either. The ids are in the scene's order.
pub fn load(scene: &Scene) -> (World, Vec<Id>) {
    let mut config = WorldConfig::default();
    (config.search_budget, config.ingest_budget) = (f32::INFINITY, f32::INFINITY);
    let mut world = World::new(&config).unwrap();
    world.edit_view(|view| view.flags &= !VIEW_EVENTS);
    world.edit_layer(|layer| {
        (layer.update_budget, layer.max_updates) = (f32::INFINITY, UPDATES_A_FRAME as u32);
    });
    let ids = scene.shapes.iter().map(|&shape| world.add(shape)).collect();
    (world, ids)
}

/// A world after its first steps, which put a fresh index in order.
pub fn settled(scene: &Scene) -> (World, Vec<Id>) {
    let (mut world, ids) = load(scene);
    (0..4).for_each(|_| _ = world.advance());
    (world, ids)
}

/// Short forms for the main view and layer 0, which panic on an error.
pub trait Shorthand {
    fn add(&mut self, shape: Shape) -> Id;
    fn edit_view(&mut self, edit: impl FnOnce(&mut ViewConfig));
    fn edit_layer(&mut self, edit: impl FnOnce(&mut LayerConfig));
    fn turn_proofs_off(&mut self);
    /// Steps a frame, and returns how many objects are visible.
    fn advance(&mut self) -> usize;
    /// Pulls until nothing is left, and returns how many updates there were.
    fn drain(&mut self, batch: &mut [Update]) -> usize;
}

impl Shorthand for World {
    fn add(&mut self, shape: Shape) -> Id {
        match shape {
            Shape::Box(shape) => self.add_box(shape, &ObjectOptions::default()).unwrap(),
            _ => self.add_sphere(shape.bounding_sphere(), &ObjectOptions::default()).unwrap(),
        }
    }

    fn edit_view(&mut self, edit: impl FnOnce(&mut ViewConfig)) {
        let mut config = self.view_config(MAIN_VIEW).unwrap();
        edit(&mut config);
        self.set_view_config(MAIN_VIEW, &config).unwrap();
    }

    fn edit_layer(&mut self, edit: impl FnOnce(&mut LayerConfig)) {
        let mut config = self.layer_config(0).unwrap();
        edit(&mut config);
        self.set_layer_config(0, &config).unwrap();
    }

    fn turn_proofs_off(&mut self) {
        let mut config = self.config();
        config.flags |= WORLD_NO_PROOF_CACHE;
        self.set_config(&config).unwrap();
    }

    fn advance(&mut self) -> usize {
        self.step(FRAME.into()).unwrap();
        self.visible(MAIN_VIEW).unwrap().len()
    }

    fn drain(&mut self, batch: &mut [Update]) -> usize {
        let mut total = 0;
        while let updates @ [_, ..] = self.next_updates(0, batch).unwrap() {
            total += updates.len();
        }
        total
    }
}
