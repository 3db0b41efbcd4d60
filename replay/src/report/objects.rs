//! The objects of a map: which row each has, and its shape.

use anyhow::Result;
use cullis::{Id, OrientedBox, Shape, World};

use super::columns::{Columns, halves};
use super::thinning::is_sampled;

#[derive(Default)]
pub struct Objects {
    /// The row of each id's index. Rows are given out in the world's order, so neighbours change together.
    rows: Vec<Option<u32>>,
    /// The object in each row of the latest map.
    pub ids: Vec<Option<Id>>,
}

impl Objects {
    pub fn row_of(&self, id: Id) -> Option<usize> {
        let row = (*self.rows.get(id.index())?)? as usize;
        (self.ids[row] == Some(id)).then_some(row)
    }

    /// Returns the corners of a box around their centres.
    pub fn put(&mut self, world: &World, stride: u32, columns: &mut Columns) -> Result<[[f32; 3]; 2]> {
        self.ids.fill(None);
        for id in world.list_objects(u32::MAX).filter(|id| is_sampled(id.index(), stride)) {
            self.rows.resize(self.rows.len().max(id.index() + 1), None);
            let row = *self.rows[id.index()].get_or_insert_with(|| {
                self.ids.push(None);
                self.ids.len() as u32 - 1
            });
            self.ids[row as usize] = Some(id);
        }

        let (mut names, mut shapes) = (vec![[0; 5]; self.ids.len()], vec![[0; 10]; self.ids.len()]);
        let (mut low, mut high) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        for (row, id) in self.ids.iter().enumerate().filter_map(|(row, id)| Some((row, (*id)?))) {
            let (options, solid) = (world.object_options(id)?, as_box(world.shape(id)?));
            let [user_low, user_high] = halves(options.user_data);
            names[row] = [id.to_bits(), options.layer, options.flags, user_low, user_high];
            shapes[row] = shape_row(&solid);
            for (axis, place) in solid.center.into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(place), high[axis].max(place));
            }
        }
        let identity = ["object.id", "object.layer", "object.flags", "object.userLow", "object.userHigh"];
        columns.put(identity, 0, 0, &names);
        columns.put(SHAPE_COLUMNS, OBJECT_SHAPES, 0, &shapes);
        Ok([low, high])
    }
}

pub const SHAPE_COLUMNS: [&str; 10] =
    ["x", "y", "z", "halfX", "halfY", "halfZ", "turnX", "turnY", "turnZ", "turnW"];

/// The owners of those columns.
const OBJECT_SHAPES: usize = 0;
pub const OCCLUDER_SHAPES: usize = 1;
pub const ZONE_SHAPES: usize = 2;

pub fn shape_row(solid: &OrientedBox) -> [u32; 10] {
    let ([x, y, z], [a, b, c], [i, j, k, w]) = (solid.center, solid.half_extents, solid.rotation);
    [x, y, z, a, b, c, i, j, k, w].map(f32::to_bits)
}

/// A sphere has its radius along x, and a rotation of length 0, which no box has.
fn as_box(shape: Shape) -> OrientedBox {
    if let Shape::Box(solid) = shape {
        return solid;
    }
    let sphere = shape.bounding_sphere();
    OrientedBox { center: sphere.center, half_extents: [sphere.radius, 0.0, 0.0], rotation: [0.0; 4] }
}
