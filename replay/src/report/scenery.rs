//! The rest of a map: occluders, zones, and each view's camera.

use anyhow::Result;
use cullis::replay::scene::{self, Viewpoint};
use cullis::{LINES_FRUSTUM, Line, MAX_COORDINATE, World};

use super::columns::{Columns, halves};
use super::objects::{OCCLUDER_SHAPES, SHAPE_COLUMNS, ZONE_SHAPES, shape_row};

/// A frustum has at most 16 faces, and so 42 edges.
const MOST_EDGES: usize = 64;

/// Returns how many pieces there are.
pub fn put_pieces(world: &World, columns: &mut Columns) -> usize {
    let (occluders, shapes): (Vec<_>, Vec<_>) = scene::occluders(world)
        .map(|(id, is_surface, solid)| ([id.to_bits(), is_surface.into()], shape_row(&solid)))
        .unzip();
    columns.put(["occluder.id", "occluder.isSurface"], 0, 0, &occluders);
    columns.put(SHAPE_COLUMNS, OCCLUDER_SHAPES, 0, &shapes);

    let (mut zones, mut shapes) = (Vec::new(), Vec::new());
    for (id, user_data, solid) in scene::zones(world) {
        let [user_low, user_high] = halves(user_data);
        zones.push([id.to_bits(), user_low, user_high]);
        shapes.push(shape_row(&solid));
    }
    columns.put(["zone.id", "zone.userLow", "zone.userHigh"], 0, 0, &zones);
    columns.put(SHAPE_COLUMNS, ZONE_SHAPES, 0, &shapes);
    occluders.len() + zones.len()
}

/// `bounds` are those of the objects, beyond which an endless frustum is cut off.
pub fn put_view(
    world: &World,
    view: &Viewpoint,
    position: usize,
    bounds: [[f32; 3]; 2],
    columns: &mut Columns,
) -> Result<()> {
    let stats = world.view_stats(view.id)?;
    let flags =
        u32::from(view.has_camera) | u32::from(view.is_orthographic) << 1 | u32::from(view.is_shadow) << 2;
    let row = [view.id.to_bits(), flags, stats.render_distance.to_bits()];
    columns.put(["view.id", "view.flags", "view.renderDistance"], position, 0, &[row]);
    let axes = [0, 1, 2].map(|axis| [view.eye[axis], view.ahead[axis], view.focus[axis]].map(f32::to_bits));
    columns.put(["view.eye", "view.ahead", "view.focus"], position, 0, &axes);

    let mut lines = [Line::default(); MOST_EDGES];
    let count = world.debug_lines(view.id, LINES_FRUSTUM, reach(view.eye, bounds), &mut lines)?;
    let ends = lines.iter().take(count).flat_map(|line| [line.start, line.finish]);
    let mut corners: Vec<_> = ends.map(|[x, y, z]| [1, x.to_bits(), y.to_bits(), z.to_bits()]).collect();
    corners.sort_unstable();
    corners.dedup();
    columns.put(["corner.isUsed", "corner.x", "corner.y", "corner.z"], position, 0, &corners);

    let casting: Vec<_> = scene::casting_occluders(world, view.id).map(|id| [id.to_bits()]).collect();
    columns.put(["view.casting"], position, 0, &casting);
    let shown =
        scene::zones(world).map(|(id, ..)| world.is_zone_shown(view.id, id).map(|shown| [shown.into()]));
    columns.put(["zone.isShown"], position, 0, &shown.collect::<Result<Vec<_>, _>>()?);
    Ok(())
}

/// From the eye to the farthest corner, rounded up so that it stays the same from map to map.
fn reach(eye: [f32; 3], [low, high]: [[f32; 3]; 2]) -> f32 {
    let along = |axis: usize| (eye[axis] - low[axis]).max(high[axis] - eye[axis]).max(0.0);
    along(0).hypot(along(1)).hypot(along(2)).log2().ceil().exp2().clamp(1.0, MAX_COORDINATE)
}
